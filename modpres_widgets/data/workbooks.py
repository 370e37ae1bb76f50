"""The table in an Excel workbook, as lines of text."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_text, listed


def sheet_lines(name: str, stream: IO[bytes], sheet: str | int | None) -> Iterator[str]:
    """The rows of the chosen sheet, or of the only one with a table, with tabs between cells."""
    try:
        with CalamineWorkbook.from_filelike(stream) as book:
            sheets = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
            pages = [
                book.get_sheet_by_name(one.name, load_merged_cells=True)
                for number, one in enumerate(sheets)
                if sheet in (number, one.name)
                or (sheet is None and one.visible == SheetVisibleEnum.Visible)
            ]
    except CalamineError as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). It may be truncated, have a password, "
            "or have a stray cell far from its table. Save the table again, as .xlsx or .csv."
        ) from error
    if sheet is None:
        pages = [page for page in pages if _holds_table(page)] or pages[:1]
    if len(pages) != 1:
        titles = listed([one.name for one in sheets], 20)
        raise InputError(f"{name} has the sheets {titles}. Choose one with sheet=.")
    return map(_tab_separated, _rows(pages[0]))


def _rows(page: Any) -> Iterator[list[Any]]:
    """A cell that is merged down over several rows holds for each, as a module's name would."""
    left = page.start[1] if page.start else 0
    as_above = defaultdict(list)
    for (top, column), (bottom, _) in page.merged_cell_ranges:
        if 0 <= column - left < page.width:
            for number in range(top + 1, min(bottom, page.end[0]) + 1):
                as_above[number].append(column - left)
    above: list[Any] = []
    for number, row in enumerate(page.iter_rows(preserve_errors=True)):
        for column in as_above.get(number, ()):
            row[column] = above[column]
        above = row
        yield row


def _holds_table(page: Any) -> bool:
    rows = islice(page.iter_rows(), 50)
    return sum(sum(cell != "" for cell in row) > 1 for row in rows) > 2


def _tab_separated(row: list[Any]) -> str:
    line = io.StringIO()
    cells = [cell.value if isinstance(cell, CellError) else as_text(cell) for cell in row]
    csv.writer(line, delimiter="\t", lineterminator="\n").writerow(cells)
    return line.getvalue()
