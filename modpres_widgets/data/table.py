"""Any table in a file, as a DataFrame whose ids are text."""

import csv
import io
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import pandas as pd

from modpres_widgets.data import layout
from modpres_widgets.data.errors import InputError, check_choice, warn
from modpres_widgets.data.files import is_workbook, open_lines
from modpres_widgets.data.formats import Framed, NumberedLines, unframe
from modpres_widgets.data.ids import as_ids, counted, listed
from modpres_widgets.data.limits import MAX_LIST_ROWS, check_shape
from modpres_widgets.data.numbers import NumberFormat
from modpres_widgets.data.vocabulary import FAILED_FORMULAS, MISSING, names_summary

_HEAD_LINES = 200
_HEAD_CHARACTERS = 1_000_000
_EXACT_DIGITS = 15  # beyond these, pandas' quick parser can miss the nearest float
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_PARSER = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}  # now the default
_NOT_CONTENT = ' \t\n,;|"`'

UNCOMPUTED = "If they are formulas that a program wrote, open the file in Excel and save it."


@dataclass(frozen=True)
class Source:
    """Where a table came from, for reading its cells and for naming them in a message."""

    name: str
    lines: Sequence[int] | None = None  # the file's line for each row
    numbers: NumberFormat = field(default_factory=NumberFormat)

    def row(self, position: int) -> str:
        return self.name if self.lines is None else f"{self.name}, line {self.lines[position]}"


@dataclass(frozen=True)
class Table:
    """A file's cells, indexed by its id column if it has one."""

    cells: pd.DataFrame
    source: Source
    framed: Framed
    has_header: bool
    has_ids: bool


def read_table(
    file: Path,
    *,
    id_column: str | None,
    header_line: int | None,
    sheet: str | int | None,
    encoding: str,
    decimal: str | None = None,
    text_column: str | None = None,
    all_text: bool = False,
) -> Table:
    """Read a table. `text_column` is one that the caller wants, so it does not hold the ids."""
    check_choice("decimal", decimal, [None, ".", ","])
    name, ragged = file.name, is_workbook(file)
    wanted = [str(column) for column in (id_column, text_column) if column is not None]
    with open_lines(file, encoding=encoding, sheet=sheet) as text:
        framed = unframe(_starting_at(header_line, text), name)
        head = _head(framed.lines)
        content = [(number, line) for number, line in head if line.strip(_NOT_CONTENT)]
        if not content:
            raise InputError(f"{name} is empty. Download or save it again.")
        tabbed = ragged or framed.format
        delimiter = "\t" if tabbed else layout.find_delimiter([line for _, line in content])
        rows = [list(map(str.strip, layout.split(line, delimiter))) for _, line in content]
        if ragged:  # a sheet's rows end at their last value
            width = max(map(len, rows))
            rows = [row + [""] * (width - len(row)) for row in rows]
        known_header = bool(header_line or framed.format)
        start = 0 if known_header else layout.find_header(rows, wanted)
        names, rows = rows[start], rows[start + 1 :]
        has_header = known_header or bool({*wanted} & {*names}) or layout.is_header(names, rows)
        if not has_header:
            names, rows = [str(number + 1) for number in range(len(names))], [names, *rows]
        names = _align(names, rows)
        first_line = content[start][0] + has_header
        lines = chain((entry for entry in head if entry[0] >= first_line), framed.lines)
        body, numbers = _regular_rows(lines, name, delimiter, len(names), ragged, all_text)

    if not numbers:
        raise InputError(f"{name} has a header and no rows below it. Download or save it again.")
    if len(names) < 2:
        raise InputError(
            f"{name} has only one column. It needs ids and values, "
            "with tabs, commas, semicolons or spaces between them."
        )
    ids = _id_position(name, names, rows, id_column, text_column, framed)
    probe = [[cell for p, cell in enumerate(row[:200]) if p != ids] for row in rows]
    sign = decimal or ("." if all_text else decimal_sign(name, probe, delimiter))
    long_numbers = any(len(c) > _EXACT_DIGITS and layout.is_number(c) for c in chain(*probe))
    cells = _parse(body, delimiter, len(names), ids, sign, all_text, long_numbers)
    if ids is not None:
        index = as_ids(cells.pop(ids)).rename(names[ids])
        cells.index = index.where(~index.isin(["#N/A", *FAILED_FORMULAS]), "")
    if ids and names[0] in layout.ROW_NAMES:
        del cells[0]
    cells.columns = pd.Index([names[position] for position in cells.columns], dtype=str)
    source = Source(name, numbers, NumberFormat(sign, stated=decimal is not None))
    return Table(cells, source, framed, has_header, has_ids=ids is not None)


def named_rows(cells: pd.DataFrame, name: str, noun: str) -> pd.DataFrame:
    """The rows that stand for a gene or a sample: not those without an id, nor a last of totals."""
    ids = as_ids(cells.index).rename(noun)
    keep = ids != ""
    if not keep.any():
        raise InputError(f"{name} has no {noun} ids. Name their column with id_column=.")
    if not keep.all():
        warn(f"{name}: left out {counted(int((~keep).sum()), 'row')} with no {noun} id.")
    if names_summary(ids[-1]):
        warn(f"{name}: left out the last row, {ids[-1]!r}, which is no {noun}.")
        keep[-1] = False
    return cells.set_axis(ids)[keep]


def decimal_sign(name: str, rows: layout.Rows, delimiter: str) -> str:
    """The decimal sign that these cells use."""
    sign = layout.find_decimal(rows, delimiter)
    if sign is None:
        example = next(cell for cell in chain(*rows) if "." in cell and layout.is_number(cell))
        raise InputError(
            f"In {name}, the point in {example!r} may mark decimals or thousands. Pass "
            "decimal='.' for decimals, or decimal=',' for thousands."
        )
    return sign


def _starting_at(first: int | None, text: Iterator[str]) -> NumberedLines:
    if first is not None and (not isinstance(first, int) or first < 1):
        raise InputError(f"header_line={first!r} must be a line number, counted from 1.")
    return (entry for entry in enumerate(text, 1) if entry[0] >= (first or 1))


def _head(lines: NumberedLines) -> list[tuple[int, str]]:
    head, counted, size = [], 0, 0
    for number, line in lines:
        head.append((number, line))
        counted += not line.startswith("#") and not line.isspace()
        size += len(line)
        if counted >= _HEAD_LINES or (counted >= 12 and size > _HEAD_CHARACTERS):
            break
    return head


def _align(names: list[str], rows: layout.Rows) -> list[str]:
    """R's write.table leaves out the name of the id column; a trailing separator looks similar."""
    if layout.usual_width(rows) != len(names) + 1:
        return names
    return ["", *names] if any(row[-1] for row in rows if len(row) > len(names)) else names


def _regular_rows(
    lines: NumberedLines, name: str, delimiter: str, width: int, ragged: bool, is_list: bool
) -> tuple[io.BytesIO, list[int]]:
    """The rows with their line numbers, each checked for its width: pandas pads a short row."""
    body, numbers = io.BytesIO(), []
    for number, line in lines:
        if not line.strip(_NOT_CONTENT):
            continue
        if not _is_plain(line, delimiter, width):
            if line.startswith("#"):
                continue
            rest = (text for _, text in lines)
            line = _regular_row(line, rest, f"{name}, line {number}", delimiter, width, ragged)
        if "\0" in line:
            raise InputError(f"{name}, line {number} has a NUL character. Save the file again.")
        body.write(line.encode())
        numbers.append(number)
        if not is_list:
            check_shape(name, len(numbers), width - 1)
        elif len(numbers) > MAX_LIST_ROWS:
            raise InputError(f"{name} is past the limit of {MAX_LIST_ROWS:,} rows. Keep fewer.")
    body.seek(0)
    return body, numbers


def _is_plain(line: str, delimiter: str, width: int) -> bool:
    """Whether counting delimiters is enough to know that the line is one whole row."""
    if line.count(delimiter) != width - 1:
        return False
    if delimiter == " " and ("  " in line or line != line.strip() + "\n"):
        return False
    parts = line.split('"')
    return len(parts) % 2 == 1 and delimiter not in "".join(parts[1::2])


def _regular_row(
    line: str, rest: Iterator[str], where: str, delimiter: str, width: int, ragged: bool
) -> str:
    lines = chain([line.strip() + "\n" if delimiter == " " else line], rest)
    try:
        cells = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise InputError(
            f"{where} has a quotation mark that is not closed. Remove it, or check that the file "
            "is not truncated."
        ) from error
    if any(map(str.strip, cells[width:])) or (len(cells) < width and not ragged):
        remedy = (
            "The file may be truncated; if it is not, write NA for missing values."
            if len(cells) < width
            else f"Put quotes around any cell that has {delimiter!r} in it."
        )
        raise InputError(
            f"{where} ({listed(cells[:1])}) has {len(cells)} cells where the header has {width}. "
            f"{remedy} If the header is further down, pass header_line=."
        )
    row = io.StringIO()
    writer = csv.writer(row, delimiter=delimiter, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow((cells + [""] * width)[:width])
    return row.getvalue()


def _id_position(
    file: str,
    names: list[str],
    rows: layout.Rows,
    id_column: str | None,
    text_column: str | None,
    framed: Framed,
) -> int | None:
    if id_column is not None:
        return names.index(find_column(file, names, id_column))
    if framed.format:
        return 0
    return layout.find_id_column(names, rows, [] if text_column is None else [str(text_column)])


def find_column(file: str, names: Sequence[str], wanted: object) -> str:
    """The one column of this name, in any case."""
    wanted = str(wanted).strip()
    found = [name for name in names if name == wanted]
    found = found or [name for name in names if name.lower() == wanted.lower()]
    if len(found) != 1:
        problem = f"{len(found)} columns called" if found else "no column"
        raise InputError(f"{file} has {problem} {wanted!r}. Its columns are {listed(names, 20)}.")
    return found[0]


def _parse(
    body: io.BytesIO,
    delimiter: str,
    width: int,
    ids: int | None,
    decimal: str,
    all_text: bool,
    exact: bool,
) -> pd.DataFrame:
    options = {"sep": delimiter, "header": None, "names": range(width), "skipinitialspace": True}
    as_text = {"dtype": object, "na_filter": False}
    with body, warnings.catch_warnings():
        # Columns of mixed types are read cell by cell later.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        if all_text:
            return pd.read_csv(body, **as_text, **options)
        cells = pd.read_csv(
            body,
            converters={} if ids is None else {ids: str},
            na_values=[*MISSING, "nan", "NULL", "n/a", "na"],
            keep_default_na=False,
            decimal=decimal,
            **(_EXACT_PARSER if exact else {}),
            **options,
        )
        if ids is not None and cells[ids].isna().any():  # pandas took a gene called NA for a gap
            body.seek(0)
            cells[ids] = pd.read_csv(body, usecols=[ids], **as_text, **options)[ids]
        return cells
