"""How a result shows itself in a notebook and at a prompt."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from html import escape

import pandas as pd

_MOST_ROWS = 60


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


class Displayed(ABC):
    """A title, a table and some lines of explanation, as HTML or as text."""

    @abstractmethod
    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        """The title, the table and the notes, all as plain text."""

    def __repr__(self) -> str:
        title, table, notes = self._display()
        body = table.to_string(float_format=_number, max_rows=_MOST_ROWS, na_rep="–")
        return "\n".join([title, body, *notes])

    def _repr_html_(self) -> str:
        title, table, notes = self._display()
        body = table.to_html(
            float_format=_number, max_rows=_MOST_ROWS, na_rep="–", border=0, escape=True
        )
        small_print = "".join(f"<p><small>{escape(note)}</small></p>" for note in notes)
        # The class keeps MathJax from reading dollar signs in names as formulas.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(title)}</strong></p>{body}{small_print}</div>"
        )
