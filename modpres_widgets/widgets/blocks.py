"""What a panel is made of. All text in a block is shown as text, never as markup."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

import pandas as pd

from modpres_widgets.charts.figure import Figure

Kind = Literal["text", "number", "integer", "p", "module", "bar", "verdict", "evidence"]


@dataclass(frozen=True)
class Text:
    """A paragraph. A "verdict" is the large lead sentence, and "empty" stands in for content."""

    text: str
    tone: Literal["plain", "heading", "verdict", "note", "warning", "empty"] = "plain"


@dataclass(frozen=True)
class Column:
    """A table column. `meaning` and `formula` make the tooltip of its heading.

    A "module" gets a colour chip, a "bar" an inline bar (and "± error" from the column that `error`
    names), a "p" scientific notation, and a "verdict" a badge. "evidence" is the badge of the
    row's module, which follows the cutoffs in the page. By default the dtype decides.
    """

    name: str
    label: str = ""
    _: KW_ONLY
    kind: Kind | None = None
    digits: int = 2
    error: str | None = None
    meaning: str = ""
    formula: str = ""
    group: str = ""
    shown: bool = True


@dataclass(frozen=True)
class Table:
    """A table that can be sorted, filtered and used by keyboard; fluid at 10,000 rows.

    The index is not shown. The frame's columns follow those in `columns`, if not among them.
    `selects` names a column of module names: its rows then are the selection. `finds` names a
    column of gene ids: a click finds that gene, and the found gene is scrolled into view. `sets`
    maps a setting to the column that gives its value on a click. `footer` rows stay apart, below.
    With `chosen_by`, that setting lists the columns to show beside those that are `shown`, so the
    frame need hold only those.
    """

    name: str
    frame: pd.DataFrame
    columns: Sequence[Column] = ()
    _: KW_ONLY
    title: str = ""
    rows: int = 10
    noun: str = "rows"
    selects: str | None = None
    finds: str | None = None
    sets: Mapping[str, str] = field(default_factory=dict)
    footer: pd.DataFrame | None = None
    chosen_by: str | None = None
    descending_by: str | None = None
    min_width: int = 340


@dataclass(frozen=True)
class GeneList:
    """Gene ids to copy or save. A click on one finds it."""

    name: str
    genes: Sequence[str]
    _: KW_ONLY
    title: str = ""
    min_width: int = 260


class Row:
    """Blocks side by side, sharing the width by `min_width` or wrapping. A list is a stack."""

    def __init__(self, *blocks: "Block | list[Block]") -> None:
        self.blocks = blocks


Block = Text | Figure | Table | GeneList | Row
