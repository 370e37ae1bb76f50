"""How a result shows itself in a notebook and at a prompt."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd

_MOST_ROWS = 60


def _formats(table: pd.DataFrame) -> dict[Any, Callable[[float], str]]:
    """For each column of floats, the decimals that give its typical value three digits."""
    formats: dict[Any, Callable[[float], str]] = {}
    for name, column in table.select_dtypes("floating").items():
        sizes = column[np.isfinite(column) & (column != 0)].abs()
        decimals = max(2 - int(np.floor(np.log10(sizes.median()))), 0) if len(sizes) else 0
        while decimals and np.allclose(sizes, sizes.round(decimals - 1), rtol=1e-12, atol=0):
            decimals -= 1  # ranks and counts
        # P-values span too many powers of ten for that.
        spread = len(sizes) and (decimals > 5 or (sizes.max() <= 1 and sizes.min() < 10**-decimals))
        formats[name] = ("{:.3g}" if spread else f"{{:,.{decimals}f}}").format
    return formats


class Displayed(ABC):
    """A title, a table and some lines of explanation, as HTML or as text."""

    @abstractmethod
    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        """The title, the table and the notes, all as plain text."""

    def __repr__(self) -> str:
        title, table, notes = self._display()
        body = table.to_string(formatters=_formats(table), max_rows=_MOST_ROWS, na_rep="–")
        return "\n".join([title, body, *notes])

    def _repr_html_(self) -> str:
        title, table, notes = self._display()
        body = table.to_html(
            formatters=_formats(table), max_rows=_MOST_ROWS, na_rep="–", border=0, escape=True
        )
        small_print = "".join(f"<p><small>{escape(note)}</small></p>" for note in notes)
        # The class keeps MathJax from reading dollar signs in names as formulas.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(title)}</strong></p>{body}{small_print}</div>"
        )
