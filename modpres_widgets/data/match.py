"""Line up two data sets and their labels by gene id."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.annotation import gene_annotation
from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_ids
from modpres_widgets.data.labels import as_labels
from modpres_widgets.data.mismatch import explain_mismatch
from modpres_widgets.data.modules import Modules, match_labels
from modpres_widgets.data.usable import Screening, screen


@dataclass(frozen=True, eq=False, repr=False)
class Matched:
    genes: pd.Index
    reference: pd.DataFrame
    test: pd.DataFrame | None
    modules: Modules | None
    test_modules: Modules | None
    names: tuple[str, str]
    screenings: tuple[Screening, ...]
    unassigned: Any

    @cached_property
    def annotation(self) -> pd.DataFrame:
        return gene_annotation(self.reference)

    @cached_property
    def report(self) -> None:
        return None

    def with_labels(self, labels: Any, test_labels: Any = None) -> "Matched":
        modules, test_modules = (
            None if side is None else match_labels(side, self.genes, unassigned=self.unassigned)
            for side in (labels, test_labels)
        )
        return replace(self, modules=modules, test_modules=test_modules)


def match(
    reference: Any, test: Any, labels: Any, *, test_labels: Any = None, unassigned: Any = None
) -> Matched:
    """Line up two data sets and their labels by gene id."""
    ids = None if labels is None else as_labels(labels).index
    tables = []
    for table in [reference] if test is None else [reference, test]:
        table = table.set_axis(as_ids(table.index)).set_axis(as_ids(table.columns), axis=1)
        if ids is not None and table.index.isin(ids).sum() > table.columns.isin(ids).sum():
            table = table.T
        tables.append(table.astype(float))
    names = ("reference", "test")
    screenings = tuple(screen(table, name) for table, name in zip(tables, names, strict=False))
    genes = screenings[0].genes
    for side in screenings:
        genes = genes.intersection(side.genes).difference(side.dropped_genes.index)
    if genes.empty:
        sides = {"reference": screenings[0].genes, "test": screenings[-1].genes}
        raise InputError(f"No genes are shared. {explain_mismatch(sides)}")
    genes = genes.sort_values().rename("gene")
    frames = []
    for table, side in zip(tables, screenings, strict=True):
        samples = side.samples.difference(side.dropped_samples.index).sort_values()
        where = np.ix_(table.columns.get_indexer(genes), table.index.get_indexer(samples))
        frames.append(pd.DataFrame(table.to_numpy().T[where].T, samples.rename("sample"), genes))
    second = None if test is None else frames[1]
    matched = Matched(genes, frames[0], second, None, None, names, screenings, unassigned)
    return matched.with_labels(labels, test_labels)
