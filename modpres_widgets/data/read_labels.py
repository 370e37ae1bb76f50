"""Module labels and gene sets in files."""

import re
from contextlib import closing
from pathlib import Path

import pandas as pd

from modpres_widgets.data import forms, layout
from modpres_widgets.data.annotation import attach
from modpres_widgets.data.errors import InputError, warn
from modpres_widgets.data.files import FilePath, existing_file, format_of, open_lines
from modpres_widgets.data.ids import as_ids, as_text, listed
from modpres_widgets.data.labels import doubt_spellings
from modpres_widgets.data.mismatch import warn_of_dates
from modpres_widgets.data.numbers import is_meant_as_numbers
from modpres_widgets.data.table import UNCOMPUTED, find_column, named_rows, read_table
from modpres_widgets.data.vocabulary import FAILED_FORMULAS, MISSING, names_ids, names_modules

_WHOLE_AS_FLOAT = r"^-?\d+(\.0+|(\.\d+)?[eE]\+\d+)$"  # 3 is saved as 3.0 once a column has gaps
_NO_LABEL = ("", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "-", "---", ".")


def read_labels(
    path: FilePath,
    *,
    column: str | None = None,
    id_column: str | None = None,
    header_line: int | None = None,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
) -> pd.Series:
    """Read gene → module as text, from a column of a table, a GMT file, or `var` of an h5ad file.

    A gene that is in several sets has a row for each. A gene with no label has NaN. `column` may be
    left out where only one can hold the labels. The other options are those of `read_expression`.
    Other columns of text or ids, such as gene symbols, travel with the labels as annotation.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "modules.csv")
    ...     _ = path.write_text("gene,symbol,module\\n0869,Alb,1\\nNA,Ttr,0\\n")
    ...     read_labels(path).to_dict()
    {'0869': '1', 'NA': '0'}
    """
    file = existing_file(path)
    if format_of(file) == ".gmt":
        if (column, id_column, header_line, sheet) != (None,) * 4:
            raise InputError(f"{file.name} is a GMT file, which has no columns to choose from.")
        return _read_gene_sets(file, encoding)
    if format_of(file) == ".h5ad":
        data = forms.open_h5ad(file)
        with closing(data.file):
            cells = (
                data.var
                if id_column is None
                else data.var.set_index(find_column(file.name, data.var.columns, id_column))
            )
    else:
        table = read_table(
            file,
            id_column=id_column,
            header_line=header_line,
            sheet=sheet,
            encoding=encoding,
            text_column=column,
            all_text=True,
        )
        cells = _with_gene_ids(
            table.cells, table.has_ids, id_column is None and column is None, file
        )

    name = (
        _label_column(cells, file)
        if column is None
        else find_column(file.name, cells.columns, column)
    )
    cells = named_rows(cells, file.name, "gene")
    text = as_ids(cells[name]).str.replace(
        _WHOLE_AS_FLOAT, lambda n: as_text(float(n[0])), regex=True
    )
    if (failed := text.isin(FAILED_FORMULAS)).any():
        row = int(failed.argmax())
        raise InputError(
            f"In {file.name}, gene {cells.index[row]!r} has {text[row]!r} under {name!r}: a "
            "formula has failed. Correct it, or clear the cell."
        )
    if (text == "").all():
        raise InputError(f"{file.name} has no labels under {name!r}. {UNCOMPUTED}")
    warn_of_dates(file.name, cells.index)
    if doubt := doubt_spellings(text.unique()):
        warn(f"{file.name}: {doubt}")
    labels = pd.Series(text, index=cells.index, name="module")
    labels = labels.mask(text.str.lower().isin(_NO_LABEL))
    attach(labels, "gene_annotation", _annotation(cells.drop(columns=name)))
    return labels


def _annotation(cells: pd.DataFrame) -> pd.DataFrame:
    """Text and other ids, but no measurements: this may be the expression file itself."""
    kept = [
        bool(heading) and (names_ids(heading) or not is_meant_as_numbers(column))
        for heading, column in cells.items()
    ]
    annotation = cells.loc[:, kept].astype(object)
    return annotation.mask(annotation.isin(MISSING))


def _with_gene_ids(cells: pd.DataFrame, has_ids: bool, may_swap: bool, file: Path) -> pd.DataFrame:
    """A list of modules and their genes may have the module first."""
    if not has_ids:
        raise InputError(
            f"No column of {file.name} ({listed(cells.columns)}) looks like gene ids. Name it with "
            "id_column=."
        )
    cells = cells.loc[:, (cells.columns != "") | (cells != "").any().to_numpy()]
    if may_swap and cells.shape[1] == 1 and not names_modules(cells.columns[0]):
        repeats_more = 2 * cells.index.nunique() < cells.iloc[:, 0].nunique()
        if names_modules(cells.index.name) or (repeats_more and not names_ids(cells.index.name)):
            return pd.DataFrame({"module": cells.index}, index=cells.iloc[:, 0])
    return cells


def _label_column(cells: pd.DataFrame, file: Path) -> str:
    if cells.shape[1] == 1:
        return cells.columns[0]
    named = [
        name for name in cells.columns if names_modules(name) and not _is_measured(cells[name])
    ]
    if len(named) != 1:
        raise InputError(
            f"Say which column of {file.name} holds the labels, with column=. It has "
            f"{listed(named or cells.columns, 20)}."
        )
    return named[0]


def _is_measured(column: pd.Series) -> bool:
    return any(
        layout.is_number(cell) and re.search(r"[.,]\d*[1-9]", cell) for cell in as_ids(column[:200])
    )


def _read_gene_sets(file: Path, encoding: str) -> pd.Series:
    """Each line has a name, a description and the genes, with tabs between."""
    sets: dict[str, list[str]] = {}
    with open_lines(file, encoding=encoding) as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip() or line.startswith("#"):
                continue
            name, *cells = map(str.strip, layout.split(line, "\t"))
            genes = list(dict.fromkeys(filter(None, cells[1:])))
            if not name or not genes:
                raise InputError(
                    f"{file.name}, line {number} ({listed([name])}) lists no genes. A GMT line has "
                    "a name, a description and the genes, with tabs between."
                )
            if sets.setdefault(name, genes) != genes:
                raise InputError(
                    f"{file.name}, line {number}: a second set is called {name!r}. Rename it."
                )
    if not sets:
        raise InputError(f"{file.name} is empty. Download or save it again.")
    genes_by_set = pd.Index([gene for genes in sets.values() for gene in genes], name="gene")
    names = [name for name, genes in sets.items() for _ in genes]
    return pd.Series(names, index=genes_by_set, name="module")
