"""Expression tables in files."""

from contextlib import closing
from typing import Any

import pandas as pd

from modpres_widgets.data import forms
from modpres_widgets.data.errors import InputError, check_choice, warn
from modpres_widgets.data.files import FilePath, existing_file, format_of, stem_of
from modpres_widgets.data.ids import as_ids
from modpres_widgets.data.mismatch import warn_of_dates
from modpres_widgets.data.orientation import Orientation, find_orientation
from modpres_widgets.data.table import UNCOMPUTED, Source, Table, read_table
from modpres_widgets.data.tidy import Tidy


def read_expression(
    path: FilePath,
    *,
    samples: Any = None,
    genes: Any = None,
    genes_in: str | None = None,
    id_column: str | None = None,
    duplicates: str | None = None,
    header_line: int | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    layer: str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read an expression table as floats, samples × genes, with ids as text and NaN for gaps.

    Reads delimited text under any ending, xlsx, GCT, GEO series matrix and SOFT tables, and h5ad;
    text may be compressed (gz, bz2, xz, zip). Other columns are kept: see `gene_annotation`. Values
    are never transformed. Where a file can be read in two ways, the error names the option below
    that settles it.

    Parameters
    ----------
    samples, genes : which to take: a list, a pattern such as "F2_*", or a compiled regex.
    genes_in : "rows" or "columns".
    id_column : the column that names the rows, by default the first.
    duplicates : what to do when a gene id has several rows: "mean", "sum", "highest mean",
        "most variable" or "drop".
    header_line : the line with the column names, counted from 1.
    decimal : "." or ",". The other sign then separates thousands.
    sheet : the name of a workbook's sheet, or its position from 0.
    layer : the layer of an h5ad file to take instead of X.
    encoding : that of a text file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "liver.csv")
    ...     _ = path.write_text("gene;symbol;s1;s2\\n0869;Alb;1,5;2\\nNA;Ttr;NA;4,25\\n")
    ...     read_expression(path).to_dict("list")
    {'0869': [1.5, 2.0], 'NA': [nan, 4.25]}
    """
    check_choice("genes_in", genes_in, [None, "rows", "columns"])
    file = existing_file(path)
    if format_of(file) == ".h5ad":
        data = forms.open_h5ad(file)
        with closing(data.file):
            cells = forms.from_anndata(data, file.name, layer, samples, genes)
        orientation = Orientation(genes_in == "rows", "as in AnnData")
        tidy = Tidy(cells, Source(file.name), orientation, "*", "*", duplicates)
    elif layer is not None:
        raise InputError(f"layer= is for .h5ad files, and {file.name} is not one.")
    else:
        table = read_table(
            file,
            id_column=id_column,
            header_line=header_line,
            sheet=sheet,
            encoding=encoding,
            decimal=decimal,
        )
        tidy = _tidy(table, samples, genes, genes_in, duplicates)

    expression = tidy.finished()
    if expression.isna().all(axis=None):
        raise InputError(f"{file.name} has ids but no values. {UNCOMPUTED}")
    expression.attrs["name"] = stem_of(file)
    for note in tidy.notes:
        warn(note)
    warn_of_dates(file.name, expression.columns)
    return expression


def _tidy(
    table: Table, samples: Any, genes: Any, genes_in: str | None, duplicates: str | None
) -> Tidy:
    cells, framed, name = table.cells, table.framed, table.source.name
    if not table.has_header:
        raise InputError(
            f"{table.source.row(0)} holds numbers, so the table seems to have no "
            "header. Add a row of names, or if these numbers are the names, pass header_line=."
        )
    if not table.has_ids:
        cells.index = as_ids(range(len(cells)))
    if framed.size:
        found = (len(cells), int((cells.columns != "").sum()) - framed.annotation_columns)
        if found != framed.size:
            raise InputError(
                f"{name} announces {framed.size[0]:,} genes and {framed.size[1]:,} samples, but "
                f"has {found[0]:,} and {found[1]:,}. It may be truncated; if not, correct line 2."
            )
        if samples is None:
            samples = cells.columns[framed.annotation_columns :][: found[1]]
    if framed.format == "GEO" and samples is None and cells.columns.str.match(r"GSM\d").any():
        samples = "GSM*"
    if framed.format and genes_in is None:
        orientation = Orientation(True, f"as in any {framed.format} file")
    else:
        orientation = find_orientation(
            cells, from_file=True, genes_in=genes_in, samples=samples, genes=genes
        )
    if orientation.genes_in_rows and not table.has_ids:
        raise InputError(
            f"{name} has no column of gene ids: the first, {cells.columns[0]!r}, holds "
            "measurements. Name the ids with id_column=, or pass genes_in='columns' if each row "
            "is a sample."
        )
    return Tidy(cells, table.source, orientation, samples, genes, duplicates)
