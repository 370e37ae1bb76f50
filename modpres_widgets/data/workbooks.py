"""The table in an Excel workbook, as lines of text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_text, listed


def sheet_lines(name: str, stream: IO[bytes], sheet: str | int | None) -> Iterator[str]:
    """The rows of the chosen sheet, or of the only one with a table, with tabs between cells."""
    try:
        with CalamineWorkbook.from_filelike(stream) as book:
            titles = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            pages = [
                book.get_sheet_by_name(title, load_merged_cells=False)
                for number, title in enumerate(titles)
                if sheet in (None, number, title)
            ]
    except CalamineError as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). It may be truncated, have a password, "
            "or have a stray cell far from its table. Save the table again, as .xlsx or .csv."
        ) from error
    if sheet is None:
        pages = [page for page in pages if _holds_table(page)] or pages[:1]
    if len(pages) != 1:
        raise InputError(f"{name} has the sheets {listed(titles, 20)}. Choose one with sheet=.")
    return map(_tab_separated, pages[0].iter_rows(preserve_errors=True))


def _holds_table(page: Any) -> bool:
    rows = islice(page.iter_rows(), 50)
    return sum(sum(cell != "" for cell in row) > 1 for row in rows) > 2


def _tab_separated(row: list[Any]) -> str:
    line = io.StringIO()
    cells = [cell.value if isinstance(cell, CellError) else as_text(cell) for cell in row]
    csv.writer(line, delimiter="\t", lineterminator="\n").writerow(cells)
    return line.getvalue()
