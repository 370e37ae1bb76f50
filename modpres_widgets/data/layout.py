"""How a table is laid out, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from modpres_widgets.data.vocabulary import (
    MISSING_IN_LOWER_CASE,
    names_ids,
    names_modules,
    shape_of,
)

Rows = Sequence[Sequence[str]]

ROW_NAMES = ("", "X", "Unnamed: 0")  # what R and pandas write above their own row names

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_FRACTION = re.compile(r"[-+]?\d*([.,])\d+([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_TITLE_ROWS = 20


def split(line: str, delimiter: str) -> list[str]:
    """The cells of one line."""
    if '"' in line or delimiter == " ":
        line = line.strip() if delimiter == " " else line
        try:
            return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        except csv.Error:
            pass  # a wrong delimiter can make a cell too long; a real fault is named later
    return line.rstrip("\n").split(delimiter)


def find_delimiter(lines: Sequence[str]) -> str:
    """The sign that cuts most lines into one number of cells."""
    probe = [line for line in lines[-30:] if not line.startswith("# ")]

    def agreement(delimiter: str) -> int:
        widths = Counter(len(split(line, delimiter)) for line in probe if delimiter in line)
        return max((count for width, count in widths.items() if width > 1), default=0)

    # On a tie the earlier wins, since commas are also decimal signs. Spaces are in any text.
    best = max("\t;,|", key=agreement)
    return best if 2 * agreement(best) >= min(len(probe), agreement(" ") + 1) else " "


def filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def usual_width(rows: Rows) -> int:
    """The number of cells in most rows."""
    widths = Counter(len(row) for row in reversed(rows) if filled(row) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def find_header(rows: Rows, wanted: Sequence[str] = ()) -> int:
    """The first row that is no title, comment or group name; or the one with any of `wanted`."""
    usual = sorted(map(filled, rows[-10:]))[-min(len(rows), 2)]
    full = [n for n, row in enumerate(rows[:-1]) if _could_be_header(row, usual, wanted)]
    for number in full[:_TITLE_ROWS]:
        row = rows[number]
        # In a narrow table "Exported on, Monday" is as full as the header.
        is_labels_header = usual <= 3 and any(map(names_ids, row)) and any(map(names_modules, row))
        if is_labels_header or not set(wanted).isdisjoint(row):
            return number
    candidates = [rows[number] for number in full[:6]]
    heads_ids = [names_ids(next(filter(None, row), "")) for row in candidates]
    for place, row in enumerate(candidates[1:-1], 1):
        if heads_ids[place] and not heads_ids[place + 1] and not any(map(is_number, row)):
            is_fuller = all(
                filled(row) > filled(above) and above[0] for above in candidates[:place]
            )
            if is_fuller or (place == 1 and not heads_ids[0]):
                return full[place]
    return full[0] if full else 0


def _could_be_header(row: Sequence[str], usual: int, wanted: Sequence[str]) -> bool:
    if row[0].startswith(("# ", "##")):  # numpy.savetxt comments out its header
        return filled(row) >= usual > 3 and names_ids(row[0][:10])
    if filled(row) == 1 and row[0]:  # R's write.table calls a lone vector "x"
        return len(row) == 1 and usual == 2 and row[0] in ("x", *wanted)
    return filled(row) >= min(usual - 1, 0.7 * usual)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_header(first: Sequence[str], rows: Rows) -> bool:
    """Whether the first row holds names, and not data like the rows below it."""
    if not rows or not first[0] or names_ids(first[0]) or len(first) < usual_width(rows):
        return True
    numbers = [cell for cell in first[1:] if is_number(cell)]
    if len(numbers) > 2 and all(map(str.isdecimal, numbers)):
        ascending = list(map(int, numbers)) == sorted(set(map(int, numbers)))
        long_ids = len(set(map(len, numbers))) == 1 and len(numbers[0]) > 4
        if ascending or long_ids:
            return True  # samples with numbers for names
    if len(first) == 2 and "#" in shape_of(first[0]) == shape_of(rows[0][0]):
        return False
    return not all(
        is_number(cell)
        or cell.lower() in MISSING_IN_LOWER_CASE
        or any(row[position : position + 1] == [cell] for row in rows)
        for position, cell in enumerate(first[1:], 1)
    )


def holds_ids(name: str, cells: Sequence[str]) -> bool:
    """Whether these are mostly distinct, and text or else headed like ids."""
    is_text = 2 * sum(map(_is_word, cells)) > len(cells)
    return 2 * len(set(cells)) > len(cells) and (is_text or names_ids(name) or name == "Unnamed: 0")


def _is_word(cell: str) -> bool:
    return not is_number(cell) and cell.lower() not in MISSING_IN_LOWER_CASE


def find_id_column(names: Sequence[str], rows: Rows, excluded: Sequence[str] = ()) -> int | None:
    """The column that names the rows: the first, unless it holds row numbers or measurements."""

    def cells(position: int) -> list[str]:
        present = (row[position] for row in rows if position < len(row))
        return [cell for cell in present if cell.lower() not in MISSING_IN_LOWER_CASE]

    def could_name_rows(position: int) -> bool:
        return holds_ids(names[position], cells(position))

    # A sheet's table may start right of its first column, and keeps that margin as CSV.
    margin = next((p for p, name in enumerate(names) if name or cells(p)), 0)
    eligible = [p for p, name in enumerate(names) if p >= margin and name not in excluded]
    if not eligible:
        return None
    first, *others = eligible
    values = cells(first)
    whole = all(map(str.isdecimal, values))
    if names[first] in ROW_NAMES:
        counts_rows = whole and all(int(value) <= 2 * len(rows) for value in values)
        return others[0] if counts_rows and others and could_name_rows(others[0]) else first
    if names_ids(names[first]) or not others or 2 * sum(map(is_number, values)) <= len(values):
        return first
    like_next = shape_of(names[first]) == shape_of(names[others[0]])
    if whole and len(set(values)) == len(values) and not like_next:
        return first
    at_the_edges = dict.fromkeys([*others[:20], *others[-20:]])
    candidates = [position for position in at_the_edges if could_name_rows(position)]
    # With the columns in reverse order the ids come last.
    return candidates[-1] if candidates and candidates[-1] == others[-1] else [*candidates, None][0]


def find_decimal(rows: Rows, delimiter: str) -> str | None:
    """The decimal sign, or None if these cells read both ways, as 1.234 may be 1234."""
    fractions = [found for row in rows for found in map(_FRACTION.fullmatch, row) if found]
    certain = Counter(found[1] for found in fractions if not _MAYBE_THOUSANDS.fullmatch(found[0]))
    if certain:
        return certain.most_common(1)[0][0]
    if not any(found[1] == "." for found in fractions):
        return "," if delimiter == ";" else "."
    # Three decimals throughout is a format. Beside whole numbers, they may be grouped counts.
    for column in zip(*rows, strict=False):
        has_counts = any(cell.isdecimal() and 0 < int(cell) < 1000 for cell in column)
        if has_counts and any(map(_MAYBE_THOUSANDS.fullmatch, column)):
            return None
    return "."
