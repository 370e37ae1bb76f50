"""Parting a table's columns into measurements and text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_ids, as_text, listed
from modpres_widgets.data.numbers import is_meant_as_numbers
from modpres_widgets.data.table import Source
from modpres_widgets.data.vocabulary import names_annotation, names_trait, shape_of

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Cells:
    """A table with text on both axes, and where it came from."""

    table: pd.DataFrame
    source: Source
    genes_in_rows: bool

    @property
    def column_noun(self) -> str:
        return "sample" if self.genes_in_rows else "gene"

    @cached_property
    def _distinct_dtypes(self) -> set[Any]:
        return set(self.table.dtypes.tolist())

    @cached_property
    def is_numeric(self) -> Mask:
        if all(dtype.kind in "iuf" for dtype in self._distinct_dtypes):
            return np.ones(self.table.shape[1], dtype=bool)
        return np.array([dtype.kind in "iuf" for dtype in self.table.dtypes], dtype=bool)

    def refuse_second_table(self) -> None:
        """Tables pasted side by side would be joined by row, whatever the second one's ids say."""
        ids, headings, numeric = self.table.index, self.table.columns, self.is_numeric
        same_heading = headings == (ids.name or None)
        between = ~numeric & (numeric.cumsum() > 0) & (numeric[::-1].cumsum()[::-1] > 0)
        for position in np.flatnonzero(same_heading | between):
            others = as_ids(self.table.iloc[:, position])
            differs = (others != ids) & (others != "")
            if not same_heading[position]:
                differs &= others.isin(ids)
            if differs.any() and (same_heading[position] or differs.mean() > 0.5):
                row = int(differs.argmax())
                raise InputError(
                    f"{self.source.row(row)} has {ids[row]!r} and then, under "
                    f"{headings[position]!r}, {others[row]!r}. These seem to be two tables side by "
                    "side, in different orders. Give each its own sheet or file; or, if that "
                    "column is annotation, move it after the last column of numbers and give it "
                    "its own name."
                )

    def measurement_columns(self, rows: Mask) -> Mask:
        """The columns that hold numbers, or that should, judging by their neighbours."""
        measured, names = self.is_numeric.copy(), self.table.columns
        if measured.all():
            return measured
        is_aside = names_annotation if self.genes_in_rows else names_trait
        suspects = np.flatnonzero(~measured).tolist()
        for position in suspects:
            column = self.table.iloc[:, position][rows]
            is_text = column.dtype.kind in "bMm" or not is_meant_as_numbers(column)
            if not is_text and is_aside(names[position]):  # such as a chromosome, which may be X
                is_text = bool(self.source.numbers.read_column(column)[1].any())
            measured[position] = not is_text
        shapes = list(map(shape_of, names.tolist()))
        numbered = {shape for shape, kept in zip(shapes, measured, strict=True) if kept}
        for position in suspects:
            measured[position] |= "#" in shapes[position] and shapes[position] in numbered
        return measured

    def numbers(self, rows: Mask, columns: Mask) -> NDArray[np.float64]:
        """These cells as floats; a view of the table if it can be."""
        block = self.table if columns.all() else self.table.iloc[:, columns]
        block = block if rows.all() else block.iloc[rows]
        is_numeric = self.is_numeric[columns]
        if is_numeric.all():
            plain = all(isinstance(dtype, np.dtype) for dtype in self._distinct_dtypes)
            return block.to_numpy(float) if plain else block.to_numpy(float, na_value=np.nan)
        values = np.empty(block.shape, order="F")
        values[:, is_numeric] = block.iloc[:, is_numeric].to_numpy(float, na_value=np.nan)
        for position in np.flatnonzero(~is_numeric):
            values[:, position], is_text = self.source.numbers.read_column(block.iloc[:, position])
            if is_text.any():
                row = np.flatnonzero(rows)[is_text.argmax()]
                raise self._text_error(int(row), int(np.flatnonzero(columns)[position]))
        return values

    def name_cell(self, row: int, column: int) -> str:
        ids = [self.table.index[row], self.table.columns[column]]
        gene, sample = ids if self.genes_in_rows else reversed(ids)
        return f"{self.source.row(row)}: gene {gene!r} in sample {sample!r}"

    def _text_error(self, row: int, column: int) -> InputError:
        text = as_text(self.table.iat[row, column])
        in_row = self.source.numbers.read_column(self.table.iloc[row])[1]
        remedy = (
            "Correct it, or write NA if it is missing. If the column is annotation, choose the "
            f"{self.column_noun}s with {self.column_noun}s=."
        )
        if in_row.sum() > max(2, 0.8 * len(in_row)) and not any(map(str.isdigit, text[:2])):
            remedy = (
                "The whole row is text: remove it, or if it is the header, pass header_line=. "
                "samples= and genes= choose what to read."
            )
        elif self.source.lines and text.replace(",", "").replace(".", "").lstrip("-").isdigit():
            remedy = (
                "State the decimal sign with decimal='.' or decimal=',', and use one throughout."
            )
        return InputError(
            f"{self.name_cell(row, column)} is {listed([text])}, not a number. {remedy}"
        )


def cut_off(measured: Mask) -> Mask:
    """Of the measurement columns, a few that text columns part from the main block."""
    block = np.cumsum(~measured)[measured]
    sizes = np.bincount(block)
    return (block != sizes.argmax()) & (2 * sizes.max() > len(block))
