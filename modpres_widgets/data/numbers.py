"""Cells of text as numbers."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modpres_widgets.data.ids import as_text
from modpres_widgets.data.vocabulary import MISSING_IN_LOWER_CASE

_MEANT_AS_NUMBER = re.compile(r"[-+−(<>]?\s*\d[\d.,\s']*([eE][-+]?\d+)?[-)%]?( \S+)?")


class NumberFormat:
    """Reads numbers with one decimal sign.

    A lone group of thousands, as in "1,234", could be a stray decimal: it is read only when the
    user has `stated` the sign.
    """

    def __init__(self, decimal: str = ".", *, stated: bool = False) -> None:
        self.decimal = decimal
        other, point = "," if decimal == "." else ".", re.escape(decimal)
        group, lead = rf"[{other}]\d{{3}}", r"[-+]?[1-9]\d{0,2}"
        self._plain = re.compile(
            rf"[-+]?((\d+{point}?\d*|{point}\d+)([eE][-+]?\d+)?|(?i:inf(inity)?))"
        )
        self._grouped = re.compile(
            rf"{lead}(({group})+{point}\d+|({group}){{{1 if stated else 2},}}"
            rf"|([\s']\d{{3}})+({point}\d+)?)"
        )
        self._group_sign = re.compile(rf"[{other}\s']")

    def read(self, cell: object) -> float | None:
        """The number in a cell; NaN if it is missing, None if it is text."""
        if isinstance(cell, bool | np.bool_):
            return None
        if isinstance(cell, int | float | np.number):
            return float(cell)
        text = as_text(cell).replace("−", "-")
        if text.lower() in MISSING_IN_LOWER_CASE:
            return np.nan
        if not self._plain.fullmatch(text):
            if not self._grouped.fullmatch(text):
                return None
            text = self._group_sign.sub("", text)
        return float(text.replace(",", "."))

    def read_column(self, column: pd.Series) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """The numbers, and which cells hold text instead."""
        numbers = [self.read(cell) for cell in column.tolist()]
        return np.array(numbers, dtype=float), np.array([n is None for n in numbers], dtype=bool)


def is_meant_as_numbers(column: pd.Series) -> bool:
    """Whether the cells are numbers, be some badly written or replaced by a word such as "low"."""
    cells = map(as_text, column.iloc[:: max(1, len(column) // 400)].tolist())
    present = [cell for cell in cells if cell.lower() not in MISSING_IN_LOWER_CASE]
    words = [cell for cell in present if not _MEANT_AS_NUMBER.fullmatch(cell)]
    distinct_words = len(set(words))
    distinct_numbers = len(set(present)) - distinct_words
    return distinct_numbers >= distinct_words
