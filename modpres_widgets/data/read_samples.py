"""Tables of sample traits in files."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from modpres_widgets.data import forms, layout
from modpres_widgets.data.errors import InputError, check_choice, warn
from modpres_widgets.data.files import FilePath, existing_file, format_of, open_lines
from modpres_widgets.data.ids import as_ids, listed
from modpres_widgets.data.numbers import NumberFormat, is_meant_as_numbers
from modpres_widgets.data.selection import select_all
from modpres_widgets.data.table import decimal_sign, named_rows, read_table

_NO_VALUE = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL")


def read_samples(
    path: FilePath,
    *,
    samples: Any = None,
    id_column: str | None = None,
    header_line: int | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read sample traits: a row a sample, with ids as text and numbers as floats.

    Reads any table, the sample descriptions of a GEO series matrix or SOFT data set, `obs` of an
    h5ad file, and CLS files. A CLS file names no samples, so `samples` must list them in its order;
    elsewhere `samples` chooses some. The other options are those of `read_expression`.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "traits.csv")
    ...     _ = path.write_text("mouse,sex,weight\\n007,F,36.9\\n008,M,NA\\n")
    ...     read_samples(path).loc["007"].to_dict()
    {'sex': 'F', 'weight': 36.9}
    """
    check_choice("decimal", decimal, [None, ".", ","])
    file = existing_file(path)
    if format_of(file) == ".cls":
        return _read_classes(file, samples, encoding)
    if format_of(file) == ".h5ad":
        data = forms.open_h5ad(file)
        with closing(data.file):
            traits = data.obs
    else:
        cells = _read_geo(file, encoding) if format_of(file) in (".txt", ".soft") else None
        if cells is None:
            options: dict[str, Any] = {
                "header_line": header_line,
                "sheet": sheet,
                "encoding": encoding,
            }
            table = read_table(file, id_column=id_column, all_text=True, **options)
            if not table.has_ids:
                raise InputError(
                    f"No column of {file.name} looks like sample ids. Name it with id_column=."
                )
            unnamed = table.cells.columns == ""
            if len(lost := [cell for cell in table.cells.loc[:, unnamed].to_numpy().flat if cell]):
                warn(
                    f"{file.name}: left out {listed(lost, 3)}, in a column with no name. Name it; "
                    "or, if the header is further down, pass header_line=."
                )
            cells = table.cells.loc[:, ~unnamed]
        traits = _typed(cells, file.name, decimal)

    traits = named_rows(traits, file.name, "sample")
    if samples is not None:
        traits = traits[select_all(traits.index, samples, "samples", file.name)]
    if len(repeated := traits.index[traits.index.duplicated()].unique()):
        raise InputError(
            f"{file.name} has several rows for {listed(repeated)}. Keep one row a sample, or name "
            f"the column of sample ids with id_column=, one of {listed(traits.columns, 20)}."
        )
    return traits


def _typed(cells: pd.DataFrame, name: str, decimal: str | None) -> pd.DataFrame:
    """Each column as numbers if all its cells are, else as text."""
    if len(repeated := cells.columns[cells.columns.duplicated()]):
        raise InputError(f"{name} has several columns called {listed(repeated)}. Rename them.")
    probe = [as_ids(row).tolist() for row in cells.iloc[:200].to_numpy()]
    numbers = NumberFormat(decimal or decimal_sign(name, probe, "\t"), stated=bool(decimal))
    columns = {}
    for heading, column in cells.items():
        text = pd.Series(as_ids(column), index=cells.index)
        values, is_text = numbers.read_column(text)
        is_code = text.str.fullmatch(r"0\d+").any()  # such as 007
        text = text.mask(text.isin(_NO_VALUE))
        if text.dropna().str.upper().isin(["TRUE", "FALSE"]).all():
            columns[heading] = text.map(lambda cell: cell.upper() == "TRUE", "ignore").astype(float)
        else:
            columns[heading] = text if is_text.any() or is_code else pd.Series(values, cells.index)
        if is_text.any() and is_meant_as_numbers(text):
            row = int(is_text.argmax())
            has_sign = any(sign in text.iloc[row] for sign in ".,")
            warn(
                f"{name}: {heading!r} is read as text, because sample {cells.index[row]!r} has "
                f"{text.iloc[row]!r}. Correct it, or "
                + ("state the decimal sign with decimal=." if has_sign else "write NA.")
            )
    return pd.DataFrame(columns, index=cells.index)


def _read_geo(file: Path, encoding: str) -> pd.DataFrame | None:
    """What the lines above a GEO table say of its samples. None for any other file."""
    entries = []
    with open_lines(file, encoding=encoding) as lines:
        for line in lines:
            if "_table_begin" in line or not (line.isspace() or line.lstrip('"')[0] in "^!#"):
                break
            entries.append(line)

    traits: dict[str, dict[str, str]] = defaultdict(dict)
    rows = [layout.split(line, "\t") for line in entries if line.lstrip('"').startswith("!Sample_")]
    ids = next((row[1:] for row in rows if row[0] == "!Sample_geo_accession"), [])
    for key, *cells in rows:
        for sample, cell in zip(ids, cells, strict=False):
            if key.startswith("!Sample_characteristics") and ": " in cell:
                trait, value = cell.split(": ", 1)
                traits[sample][trait] = value
            elif key.startswith(("!Sample_title", "!Sample_source_name")):
                traits[sample][key.removeprefix("!Sample_").removesuffix("_ch1")] = cell

    subset: dict[str, str] = {}
    for key, _, value in (line.strip().partition(" = ") for line in entries):
        subset[key] = value
        if key == "!subset_type":  # the last line of a subset
            for sample in subset.get("!subset_sample_id", "").split(","):
                traits[sample][value] = subset.get("!subset_description", "")
    return pd.DataFrame.from_dict(traits, orient="index") if traits else None


def _read_classes(file: Path, samples: Any, encoding: str) -> pd.DataFrame:
    with open_lines(file, encoding=encoding) as lines:
        rows = [line.replace("#", " ").split() for line in lines if line.strip()]
    if len(rows) != 3 or rows[0][:1] != [str(len(rows[2]))]:
        raise InputError(
            f"{file.name} is not a CLS file of classes: three lines, with the number of samples, "
            "the names of the classes, and a class for each sample."
        )
    names, marks = rows[1], rows[2]
    if not is_list_like(samples) or len(samples) != len(marks):
        raise InputError(
            f"{file.name} gives {len(marks)} classes but no sample ids. List the samples in its "
            "order with samples=, such as the index of its expression table."
        )
    if not set(marks) <= set(names):  # then classes are named in order of first appearance
        meaning = dict(zip(dict.fromkeys(marks), names, strict=False))
        marks = [meaning.get(mark, mark) for mark in marks]
    return pd.DataFrame({"class": marks}, index=as_ids(samples).rename("sample"))
