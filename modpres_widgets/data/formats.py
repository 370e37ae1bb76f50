"""The frames that GEO and GCT files put around their tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.limits import check_shape

NumberedLines = Iterator[tuple[int, str]]

_GEO_START = re.compile(r'"?(\^(DATABASE|DATASET|SERIES|PLATFORM|SAMPLE|Annotation)\b|!Series_)')
_GEO_TABLE = re.compile(r'"?!(\w+)_table_(begin|end)')
_GCT_START = re.compile(r"#1\.[23]\s*$")


@dataclass(frozen=True)
class Framed:
    """The lines of a table, and what its format says of it."""

    lines: NumberedLines
    format: str | None = None
    size: tuple[int, int] | None = None  # genes, samples
    annotation_columns: int = 0


def unframe(lines: NumberedLines, name: str) -> Framed:
    """The table inside a GEO or GCT file. Any other file is all table."""
    first = list(islice(lines, 1))
    opening = first[0][1] if first else ""
    if _GEO_START.match(opening):
        return Framed(_geo_table(lines, name), "GEO")
    if _GCT_START.match(opening):
        return _gct_table(lines, name)
    return Framed(chain(first, lines))


def _geo_table(lines: NumberedLines, name: str) -> NumberedLines:
    begin = next(filter(None, (_GEO_TABLE.match(line) for _, line in lines)), None)
    count, ended = 0, False
    for number, line in lines:
        if ended := bool(_GEO_TABLE.match(line)):
            break
        count += bool(line.strip())
        yield number, line
    if begin is None or not ended:
        raise InputError(f"{name} is truncated: its table has no end mark. Download it again.")
    if any(_GEO_TABLE.match(line) for _, line in lines):
        raise InputError(
            f"{name} is a SOFT family file, with a table for each sample. Download the series "
            "matrix file from GEO instead."
        )
    if count < 2:
        raise InputError(
            f"The table in {name} is empty, as GEO's are for RNA-seq. The counts come in a "
            "supplementary file: download that from the series' page and read it instead."
        )


def _gct_table(lines: NumberedLines, name: str) -> Framed:
    sizes = next(lines, (0, ""))[1].split()
    if len(sizes) not in (2, 4) or not all(map(str.isdecimal, sizes)):
        raise InputError(f"{name}, line 2: a GCT file must give its numbers of rows and columns.")
    # Version 1.2 has one annotation column; 1.3 counts them, and its rows of sample traits.
    genes, samples, annotation_columns, trait_rows = map(int, [*sizes, "1", "0"][:4])
    check_shape(name, genes, samples)
    table = chain(islice(lines, 1), islice(lines, trait_rows, None))
    return Framed(table, "GCT", (genes, samples), annotation_columns)
