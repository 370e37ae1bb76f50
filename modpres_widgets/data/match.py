"""Line up two data sets and their labels by gene id."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.annotation import gene_annotation
from modpres_widgets.data.errors import InputError, warn
from modpres_widgets.data.expression import prepare_table, require_orientation
from modpres_widgets.data.findings import (
    Finding,
    about_genes,
    about_labels,
    about_test_labels,
    about_values,
)
from modpres_widgets.data.forms import from_table, is_anndata, is_symmetric
from modpres_widgets.data.gather import gather
from modpres_widgets.data.ids import as_ids, counted, listed
from modpres_widgets.data.labels import NEEDS_IDS, as_labels
from modpres_widgets.data.mismatch import explain_mismatch
from modpres_widgets.data.modules import Modules, find_modules, match_labels
from modpres_widgets.data.read_labels import read_labels
from modpres_widgets.data.report import InputReport
from modpres_widgets.data.usable import Screening, screen

MIN_GENES = 4
ROLES = ("reference", "test")


@dataclass(frozen=True, eq=False, repr=False)
class Matched:
    """Data sets over the same genes, with genes and samples sorted by id."""

    genes: pd.Index
    reference: pd.DataFrame | None
    """Samples × genes. None where the input was ready networks."""
    test: pd.DataFrame | None
    names: tuple[str, str]
    screenings: tuple[Screening, ...]
    """What each set held before matching."""
    unassigned: Any = None
    matrices: tuple[Any, ...] = ()
    """Ready adjacency matrices over `genes`, with a zero diagonal."""
    labels: pd.Series | None = None
    """As given, before matching."""
    test_labels: pd.Series | None = None
    modules: Modules | None = None
    test_modules: Modules | None = None

    def __repr__(self) -> str:
        sets = " and ".join(side.name for side in self.screenings)
        return f"<Matched: {counted(len(self.genes), 'gene')} of {sets}>"

    @property
    def tables(self) -> list[pd.DataFrame]:
        """The expression tables that there are."""
        return [table for table in (self.reference, self.test) if table is not None]

    @cached_property
    def annotation(self) -> pd.DataFrame:
        """The annotation columns by gene: the reference's, then the test's, then the labels'."""
        carriers = [*(side.carrier for side in self.screenings), self.labels]
        known = [gene_annotation(one).reindex(self.genes) for one in carriers if one is not None]
        joined = pd.concat(known, axis=1)
        repeats_ids = joined.astype(object).eq(self.genes, axis=0).all().to_numpy(bool)
        return joined.loc[:, ~joined.columns.duplicated() & ~repeats_ids]

    @cached_property
    def report(self) -> InputReport:
        return InputReport(self)

    def with_labels(self, labels: Any, test_labels: Any = None) -> "Matched":
        """The same data, shared and not copied, under other labels."""
        matched = self._labelled(labels, test_labels)
        if not isinstance(labels, Modules):
            _announce(about_labels(matched))
        if not isinstance(test_labels, Modules):
            _announce(about_test_labels(matched))
        return matched

    def _labelled(self, labels: Any, test_labels: Any) -> "Matched":
        given, modules = self._modules(labels, self.screenings[0], "labels")
        if modules is not None and not modules.sizes.any():
            raise InputError(
                f"None of the genes of {listed(modules.names)} can be analysed. "
                + explain_mismatch({"the labels": given.index, "the data": self.genes})
                if len(modules)
                else f"The labels define no module: every gene is unassigned "
                f"({modules.unassigned_name!r}). If that label is a module, pass unassigned=[]."
            )
        test_given, test_modules = self._modules(test_labels, self.screenings[-1], "test labels")
        return replace(
            self, labels=given, test_labels=test_given, modules=modules, test_modules=test_modules
        )

    def _modules(self, labels: Any, side: Screening, role: str) -> tuple[Any, Modules | None]:
        if labels is None:
            return None, None
        if isinstance(labels, Modules):
            known = self.labels if labels is self.modules else self.test_labels
            given = known if labels in (self.modules, self.test_modules) else labels.labels()
            return given, match_labels(labels, self.genes)
        labels = _named_labels(labels, side.carrier)
        given = as_labels(labels)
        is_positional = isinstance(getattr(labels, "index", None), pd.RangeIndex)
        if is_positional and not given.index.isin(side.genes).all():
            raise InputError(f"The {role} are indexed 0, 1, 2, ..., not by gene. {NEEDS_IDS}")
        return given, find_modules(given, self.genes, self.unassigned, role)


def match(
    reference: Any,
    test: Any,
    labels: Any,
    *,
    test_labels: Any = None,
    unassigned: Any = None,
    genes_in: str | None = None,
) -> Matched:
    """Keep the genes that both sets have and can use, and find each module among them.

    `test` may be None (one network) and `labels` too (no modules yet). The label ids settle which
    way round a table is; without them, a table that may be transposed needs `genes_in`. Labels may
    also be the name of an annotation column, or a path. Whatever is dropped is announced in an
    `InputWarning`, and listed in `.report`.

    >>> import modpres_widgets as mp
    >>> reference, test, labels = mp.simulate([30, 20], background=10)
    >>> matched = match(reference, test.T.iloc[5:], labels)
    >>> matched.test.shape, matched.modules.sizes.tolist()
    ((60, 55), [25, 20])
    """
    labels = _named_labels(labels, reference)
    label_ids = _ids_of(labels)
    tables, screenings = [], []
    sides = [reference] if test is None else [reference, test]
    names = _distinct(
        [_own_name(data) or role for data, role in zip((reference, test), ROLES, strict=True)]
    )
    fresh_notes: list[str] = []
    for data, name in zip(sides, names, strict=False):
        if is_symmetric(data):
            raise InputError(
                "This is a symmetric matrix, not a table of samples × genes. For a ready network, "
                "use Preservation.from_adjacency or detect_modules(adjacency=matrix)."
            )
        tidy = prepare_table(data, name, genes_in=genes_in, label_ids=label_ids)
        if labels is None:
            require_orientation(tidy)
        tidy.lenient = True
        table = tidy.expression()
        orientation = str(tidy.orientation)
        if not tidy.orientation.genes_in_rows:  # so a reader's account of the file still holds
            orientation = table.attrs.get("orientation", orientation)
        notes = [*table.attrs.get("notes", ()), *tidy.notes]
        tables.append(table)
        screenings.append(screen(table, name, orientation, notes))
        fresh_notes += tidy.notes

    if len(screenings) == 2 and all(_only_numbered(side.genes) for side in screenings):
        if len(screenings[0].genes) != len(screenings[1].genes):
            raise InputError(
                "The genes of both tables are only numbered 0, 1, 2, ..., and their counts differ, "
                "so they cannot be paired. Give their ids with as_expression(array, genes=ids)."
            )
        fresh_notes.append(
            "The genes of both tables are only numbered 0, 1, 2, ..., so they are paired by "
            "position. That is right only if both list them in the same order."
        )
    genes = shared_genes(screenings)
    frames = [_aligned(table, side, genes) for table, side in zip(tables, screenings, strict=True)]
    second = None if test is None else frames[1]
    matched = Matched(genes, frames[0], second, names, tuple(screenings), unassigned)
    return finish(matched, labels, test_labels, fresh_notes)


def check_input(
    reference: Any,
    test: Any = None,
    labels: Any = None,
    *,
    unassigned: Any = None,
    genes_in: str | None = None,
) -> InputReport:
    """The input report, before there is a study: of one table or two, with or without labels.

    >>> import modpres_widgets as mp
    >>> reference, test, _ = mp.simulate([30, 20])
    >>> mp.check_input(reference, test.iloc[:, 5:]).sets["genes_used"].tolist()
    [445, 445]
    """
    return match(reference, test, labels, unassigned=unassigned, genes_in=genes_in).report


def finish(matched: Matched, labels: Any, test_labels: Any, notes: Sequence[str] = ()) -> Matched:
    """Add the labels, and say what was lost on the way."""
    matched = matched._labelled(labels, test_labels)
    findings = [Finding("warning", "reading", note) for note in notes]
    for about in about_genes, about_labels, about_test_labels, about_values:
        findings += about(matched)
    _announce(findings)
    return matched


def _announce(findings: Sequence[Finding]) -> None:
    if texts := [finding.text for finding in findings if finding.level == "warning"]:
        warn("\n".join(texts))


def _named_labels(labels: Any, data: Any) -> Any:
    """Labels given as the name of an annotation column of `data`, or as a path."""
    if not isinstance(labels, str | os.PathLike):
        return labels
    columns = pd.DataFrame()
    if is_anndata(data):
        columns = data.var
    elif isinstance(data, pd.DataFrame):
        is_own = labels in data.columns
        columns = from_table(data, "The table", None) if is_own else gene_annotation(data)
    if labels in columns:
        return columns[labels]
    if isinstance(labels, str) and not os.path.exists(os.path.expanduser(labels)):
        raise InputError(
            f"The labels {labels!r} are neither a file nor an annotation column of the data "
            f"({listed(columns.columns, 20) or 'it has none'})."
        )
    return read_labels(labels)


def _ids_of(labels: Any) -> pd.Index | None:
    if labels is None:
        return None
    if isinstance(labels, Modules):
        return labels.genes
    return as_ids(labels.index) if isinstance(labels, pd.Series) else as_labels(labels).index


def _only_numbered(genes: pd.Index) -> bool:
    return all(gene == str(position) for position, gene in enumerate(genes))


def _own_name(data: Any) -> str | None:
    if isinstance(data, str | os.PathLike):
        return os.path.basename(data).partition(".")[0]
    return str(data.attrs.get("name") or "") if isinstance(data, pd.DataFrame) else None


def _distinct(names: list[str]) -> tuple[str, str]:
    """Two parts of one table both carry its name."""
    return ROLES if names[0] == names[1] else (names[0], names[1])


def shared_genes(screenings: Sequence[Screening]) -> pd.Index:
    """The sorted ids that every set has and can use."""
    first, last = screenings[0], screenings[-1]
    common = first.genes[first.genes.isin(last.genes)]
    unusable = first.dropped_genes.index.append(last.dropped_genes.index)
    genes = pd.Index(sorted(common[~common.isin(unusable)].tolist()), dtype=str, name="gene")
    if len(genes) >= MIN_GENES:
        return genes
    if len(common) < MIN_GENES and first is not last:
        raise InputError(
            f"{first.name} and {last.name} have {len(common) or 'no'} shared genes, and at least "
            f"{MIN_GENES} are needed. "
            + explain_mismatch({first.name: first.genes, last.name: last.genes})
        )
    lost = f" The others ({listed(unusable.unique())}) are constant or mostly missing."
    raise InputError(
        f"Only {counted(len(genes), 'gene')} can be analysed, and at least {MIN_GENES} are needed."
        + (lost if len(unusable) else "")
    )


def _aligned(table: pd.DataFrame, side: Screening, genes: pd.Index) -> pd.DataFrame:
    """A copy in one memory layout, so that sums round alike however the input was arranged."""
    samples = side.samples.difference(side.dropped_samples.index).sort_values().rename("sample")
    rows, columns = table.columns.get_indexer(genes), table.index.get_indexer(samples)
    values = gather(table.to_numpy().T, rows, columns, np.float64)
    return pd.DataFrame(values.T, samples, genes, copy=False)
