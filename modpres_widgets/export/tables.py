"""Tables as CSV and xlsx. Text stays text: a spreadsheet never runs it as a formula."""

import math
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError

Destination = str | PathLike[str]

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?[0-9]*\.?[0-9]+")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH, _TITLE_LENGTH = 1_048_576, 16_384, 32_767, 31


def write_table(table: pd.DataFrame, path: Destination) -> Path:
    """Write ``.csv``, ``.tsv``, ``.txt`` or ``.xlsx``, with the index unless it only counts rows.

    A text file has no types, so there a text such as ``=1+1`` gets a leading apostrophe, and a
    spreadsheet may still read the gene ``MARCH1`` as a date. In xlsx every text is kept as it is.

    >>> import tempfile
    >>> table = pd.DataFrame({"module": ["blue", "=1+1"], "z": [12.5, -0.5]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_table(table, f"{folder}/z.csv").read_text().split()
    ['module,z', 'blue,12.5', "'=1+1,-0.5"]
    """
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        return write_workbook({path.stem: table}, path)
    if suffix not in _SEPARATORS:
        raise InputError(f"End the name {path.name!r} in .csv, .tsv, .txt or .xlsx.")
    flat = _flat(table)
    columns = [
        column if column.dtype.kind in "biuf" else column.astype(object).map(_inert)
        for _, column in flat.items()
    ]
    inert = pd.concat(columns, axis=1) if columns else flat
    header = [_inert(str(name)) for name in flat.columns]
    text = inert.to_csv(sep=_SEPARATORS[suffix], header=header, index=False, lineterminator="\r\n")
    # Excel needs the byte order mark to read UTF-8; other programs are better off without it.
    path.write_bytes(
        text.encode("utf-8-sig" if suffix == ".csv" and not text.isascii() else "utf-8")
    )
    return path


def write_workbook(tables: Mapping[str, pd.DataFrame], path: Destination) -> Path:
    """Write an xlsx workbook with a sheet for each table."""
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter

    path = Path(path)
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"End the name {path.name!r} in .xlsx.")
    if not tables:
        raise InputError("There is no table to write.")
    flat = {name: _flat(table) for name, table in tables.items()}
    for name, table in flat.items():
        if len(table) >= _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS:
            raise InputError(
                f"{name!r} has {len(table):,} rows and {table.shape[1]:,} columns, more than a "
                "sheet holds. Write it as .csv."
            )
    book = Workbook(write_only=True)
    for name, table in flat.items():
        sheet = book.create_sheet(_sheet_title(str(name), book.sheetnames))
        sheet.freeze_panes = "B2"
        for position, (heading, column) in enumerate(table.items(), 1):
            texts = [heading, *(value for value in column.iloc[:200] if isinstance(value, str))]
            width = min(max(9, *(len(str(text)) for text in texts)) + 2, 50)
            sheet.column_dimensions[get_column_letter(position)].width = width
        cell = _Cells(sheet)
        sheet.append([cell.heading(str(heading)) for heading in table.columns])
        for row in table.itertuples(index=False, name=None):
            sheet.append([cell(value) for value in row])
    book.save(path)
    return path


class _Cells:
    """Values as openpyxl must get them: left alone, it takes "=..." and "#N/A" for code."""

    def __init__(self, sheet: Any) -> None:
        from openpyxl.cell import cell

        self._sheet, self._new, self._illegal = (
            sheet,
            cell.WriteOnlyCell,
            cell.ILLEGAL_CHARACTERS_RE,
        )

    def __call__(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        if pd.isna(value) is True or value == "":
            return None
        if isinstance(value, int | float) and math.isfinite(value):
            return value
        return self._text(str(_joined(value)))

    def _text(self, text: str) -> Any:
        if len(text) > _CELL_LENGTH:
            text = text[: _CELL_LENGTH - 1] + "…"
        cell = self._new(self._sheet, self._illegal.sub("\N{REPLACEMENT CHARACTER}", text))
        cell.data_type, cell.number_format = "s", "@"
        return cell

    def heading(self, text: str) -> Any:
        from openpyxl.styles import Font

        cell = self._text(text)
        cell.font = Font(bold=True)
        return cell


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    counts_rows = table.index.names == [None] and table.index.dtype.kind in "iu"
    return table.reset_index(drop=counts_rows, allow_duplicates=True)


def _joined(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else value


def _inert(value: Any) -> Any:
    value = _joined(value)
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if risky else value


def _sheet_title(name: str, taken: list[str]) -> str:
    """A name that Excel accepts, and that differs from the others in more than case."""
    stem = re.sub(r"[\\/*?:\[\]'\x00-\x1f]", "_", name) or "table"
    title, number = stem[:_TITLE_LENGTH], 1
    while title.lower() in {other.lower() for other in taken}:
        number += 1
        title = f"{stem[: _TITLE_LENGTH - 5]} {number}"
    return title
