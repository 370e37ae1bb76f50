"""From a table as it came to samples × genes of floats, with the rest set aside."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modpres_widgets.data import strangers
from modpres_widgets.data.annotation import attach, pack
from modpres_widgets.data.cells import Cells, Mask, cut_off
from modpres_widgets.data.duplicates import RULES, collapse, conflicting
from modpres_widgets.data.errors import InputError, check_choice
from modpres_widgets.data.ids import counted, listed
from modpres_widgets.data.limits import check_size
from modpres_widgets.data.mismatch import dates_among
from modpres_widgets.data.orientation import Orientation
from modpres_widgets.data.selection import select_all
from modpres_widgets.data.table import Source
from modpres_widgets.data.vocabulary import names_trait


@dataclass
class _Axis:
    """The genes or the samples of a table, and which of them are still taken as such."""

    noun: str
    ids: pd.Index
    kept: Mask
    is_chosen: bool

    @classmethod
    def of(cls, noun: str, ids: pd.Index, wanted: Any, source: Source) -> "_Axis":
        if wanted is None:
            return cls(noun, ids, np.ones(len(ids), dtype=bool), is_chosen=False)
        return cls(noun, ids, select_all(ids, wanted, f"{noun}s", source.name), is_chosen=True)

    @cached_property
    def is_unnamed(self) -> Mask:
        return self.ids == "" if "" in self.ids else np.zeros(len(self.ids), dtype=bool)

    @property
    def kept_ids(self) -> pd.Index:
        return self.ids if self.kept.all() else self.ids[self.kept]


@dataclass
class Tidy:
    """Turns one table into an expression table. `notes` says what a user should know of that.

    `trusted` are ids known to be genes, such as those with a label. Doubt about a column is an
    error; with `lenient`, doubt about a gene is only a note.
    """

    table: pd.DataFrame
    source: Source
    orientation: Orientation
    samples: Any = None
    genes: Any = None
    duplicates: str | None = None
    trusted: pd.Index | None = None
    lenient: bool = False
    notes: list[str] = field(default_factory=list)

    def expression(self) -> pd.DataFrame:
        """Samples × genes. It may share memory with the table."""
        check_choice("duplicates", self.duplicates, [None, *RULES])
        in_rows, name = self.orientation.genes_in_rows, self.source.name
        cells = Cells(self.table, self.source, in_rows)
        axes = [self.table.index, self.table.columns]
        genes = _Axis.of("gene", axes[not in_rows], self.genes, self.source)
        samples = _Axis.of("sample", axes[in_rows], self.samples, self.source)
        rows, columns = (genes, samples) if in_rows else (samples, genes)
        check_size(name, int(genes.kept.sum()), int(samples.kept.sum()))
        cells.refuse_second_table()
        known = self._known()

        self._drop_unnamed(rows, columns)
        if in_rows and not genes.is_chosen:  # before reading numbers, as such rows may be text
            new = ~genes.ids.isin(known)
            new[new] = list(map(names_trait, genes.ids[new].tolist()))
            self._set_aside(genes, new[genes.kept])
        parted = np.zeros(columns.kept.sum(), dtype=bool)
        if not columns.is_chosen:
            named = ~columns.is_unnamed
            columns.kept &= cells.measurement_columns(rows.kept) | (
                columns.ids.isin(known) & (not in_rows)
            )
            parted = cut_off(columns.kept[named]) if columns.kept.any() else parted
        self._require_some(rows, columns)

        values = cells.numbers(rows.kept, columns.kept)
        values = values.T if in_rows else values
        values = values[self._sift(samples, values, parted if in_rows else None, known)]
        if not in_rows:
            values = values[:, self._sift(genes, values, parted, known)]
        self._require_some(rows, columns)
        if np.isinf(values).any():
            sample, gene = np.argwhere(np.isinf(values))[0]
            where = [int(np.flatnonzero(a.kept)[n]) for a, n in [(genes, gene), (samples, sample)]]
            raise InputError(
                f"{cells.name_cell(*(where if in_rows else where[::-1]))} is infinite, as the "
                "logarithm of 0 is. Take log(x + 1), or replace it with NA."
            )
        return self._labelled(values, genes, samples)

    def _known(self) -> pd.Index:
        """Ids that need no second look."""
        known = pd.Index(json.loads(self.table.attrs.get("checked_ids", "[]")), dtype=str)
        return known if self.trusted is None else known.append(self.trusted)

    def _drop_unnamed(self, rows: _Axis, columns: _Axis) -> None:
        for position in np.flatnonzero(columns.kept & columns.is_unnamed):
            columns.kept[position] = False
            if (present := self.table.iloc[:, position].notna().to_numpy()).any():
                row = int(present.argmax())
                raise InputError(
                    f"{self.source.row(row)} has {listed([self.table.iat[row, position]])} in a "
                    f"column with no name. Name it, or choose the {columns.noun}s with "
                    f"{columns.noun}s=."
                )
        if (unnamed := rows.kept & rows.is_unnamed).any():
            rows.kept &= ~unnamed
            where = self.source.row(int(unnamed.argmax()))
            if not rows.kept.any():
                raise InputError(
                    f"{where}: the rows have no ids. Name their column with id_column=."
                )
            self.notes.append(f"{where}: left out {counted(int(unnamed.sum()), 'row')} with no id.")

    def _require_some(self, *axes: _Axis) -> None:
        for axis in axes:
            if not axis.kept.any():
                raise InputError(
                    f"{self.source.name} has no {axis.noun}s with numbers. Its columns are "
                    f"{listed(self.table.columns)}. Is it an expression table?"
                )

    def _sift(
        self, axis: _Axis, values: NDArray[np.float64], parted: Mask | None, known: pd.Index
    ) -> Mask | slice:
        """Set aside what is surely no gene or sample, and speak up about what may be none."""
        ids = axis.kept_ids
        if axis.is_chosen or not (new := ~ids.isin(known)).any():
            return slice(None)
        is_word = new & ~ids.str.contains(r"\d") if parted is None else new
        if not is_word.any():
            return slice(None)
        judge = strangers.among_genes if axis.noun == "gene" else strangers.among_samples
        found = judge(ids, values, np.zeros(len(ids), dtype=bool) if parted is None else parted)
        certain, doubtful = found.certain & new, found.doubtful & new
        if parted is None:  # rows are seldom annotation, and an outlying sample must stay
            sure = certain & (certain & found.telling).any()
            certain, doubtful = sure, is_word & (doubtful | certain) & ~sure
        usual = ids[~(certain | doubtful)]
        settle = f"{axis.noun}s= (a list, or a pattern such as {_pattern(usual)!r})"
        settle += "" if self.source.lines else " in as_expression()"
        if doubtful.any() and parted is not None and not (self.lenient and axis.noun == "gene"):
            raise InputError(
                f"{self.source.name} has numeric columns that may not be {axis.noun}s: "
                f"{listed(ids[certain | doubtful], 20)}. Choose the {axis.noun}s with {settle}; "
                f"{axis.noun}s='*' takes every column."
            )
        if (odd := doubtful | (found.oddly_named & new & (parted is not None))).any():
            self.notes.append(
                f"{self.source.name}: took {listed(ids[odd], 20)} as {axis.noun}s, though unlike "
                f"the others. If that is wrong, choose the {axis.noun}s with {settle}."
            )
        self._set_aside(axis, certain)
        return ~certain if certain.any() else slice(None)

    def _set_aside(self, axis: _Axis, which: Mask) -> None:
        if which.any():
            self.notes.append(
                f"{self.source.name}: took {listed(axis.kept_ids[which], 20)} as annotation, not "
                f"as {axis.noun}s. To choose the {axis.noun}s yourself, use {axis.noun}s=."
            )
            axis.kept[np.flatnonzero(axis.kept)[which]] = False

    def _labelled(self, values: NDArray[np.float64], genes: _Axis, samples: _Axis) -> pd.DataFrame:
        sample_ids, gene_ids = samples.kept_ids, genes.kept_ids
        if sample_ids.has_duplicates:
            raise InputError(
                f"{self.source.name} has several samples called "
                f"{listed(sample_ids[sample_ids.duplicated()].unique())}. Give each sample its own "
                "name; if these are groups above the real header, pass header_line=."
            )
        if gene_ids.has_duplicates:
            values, gene_ids = self._merge_duplicates(values, gene_ids)
        result = pd.DataFrame(
            values, sample_ids.rename("sample"), gene_ids.rename("gene"), copy=False
        )
        result.attrs.update(self.table.attrs)
        for key, table in self._annotation(genes, samples):
            if key not in result.attrs:
                attach(result, key, table)
        return result

    def _annotation(self, genes: _Axis, samples: _Axis) -> Iterator[tuple[str, pd.DataFrame]]:
        """What was set aside: whole columns, and rows that name a trait."""
        in_rows = self.orientation.genes_in_rows
        rows, columns = (genes, samples) if in_rows else (samples, genes)
        aside = np.flatnonzero(~columns.kept & ~columns.is_unnamed)
        if columns.is_chosen:  # other samples or genes are left out, not kept as annotation
            aside = aside[~strangers.resemble(columns.ids[aside], columns.kept_ids)]
        if len(aside):
            yield f"{rows.noun}_annotation", self.table.iloc[:, aside][rows.kept]
        traits = [p for p in np.flatnonzero(~rows.kept) if in_rows and names_trait(rows.ids[p])]
        if traits:
            yield "sample_annotation", self.table.iloc[traits, columns.kept].T

    def _merge_duplicates(
        self, values: NDArray[np.float64], genes: pd.Index
    ) -> tuple[NDArray[np.float64], pd.Index]:
        repeated = genes[genes.duplicated()].unique()
        if self.duplicates is None and len(clashing := conflicting(values, genes)):
            dates = dates_among(clashing)
            raise InputError(
                f"{self.source.name} has duplicate gene ids with different values: "
                f"{listed(clashing)}. "
                + (
                    f"A spreadsheet made the dates ({listed(dates)}) from gene names. "
                    * bool(dates)
                )
                + f"Say what to do with duplicates= ({listed(RULES)}) in read_expression() or "
                "as_expression(), or take the ids from another column with id_column=."
            )
        how = (
            f"merged by the rule {self.duplicates!r}"
            if self.duplicates
            else "exact copies, kept once"
        )
        self.notes.append(f"{self.source.name}: duplicate gene ids ({how}): {listed(repeated)}.")
        return collapse(values, genes, self.duplicates or "highest mean")

    def finished(self) -> pd.DataFrame:
        """The expression table, with a record of how it was read."""
        result = self.expression()
        result.attrs.setdefault("orientation", str(self.orientation))
        result.attrs["orientation_is_guess"] = self.orientation.is_guess
        result.attrs["notes"] = (*result.attrs.get("notes", ()), *self.notes)
        result.attrs["checked_ids"] = pack([*result.index.tolist(), *result.columns.tolist()])
        return result


def _pattern(ids: pd.Index) -> str:
    """A pattern that fits these ids, by the start that they share."""
    shared = takewhile(lambda signs: len(set(signs)) == 1, zip(*ids.tolist(), strict=False))
    return f"{''.join(signs[0] for signs in shared) or 'S_'}*"
