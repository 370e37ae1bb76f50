"""Modules as positions in a list of genes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_ids, as_text, listed, natural_key
from modpres_widgets.data.labels import as_labels
from modpres_widgets.data.mismatch import explain_mismatch

if TYPE_CHECKING:
    from scipy.sparse import csr_array

UNASSIGNED_BY_DEFAULT = ("grey", "gray", "0", "unassigned")


@dataclass(frozen=True, eq=False, repr=False)
class Modules:
    """The proper modules, each as ascending positions in `genes`. They may overlap or be empty."""

    names: tuple[str, ...]
    members: tuple[NDArray[np.intp], ...]
    listed_sizes: tuple[int, ...]
    unassigned: NDArray[np.intp]
    unassigned_name: str
    genes: pd.Index

    def __getitem__(self, name: object) -> NDArray[np.intp]:
        return self.members[self.position(name)]

    def __contains__(self, name: object) -> bool:
        return as_text(name) in self._positions

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Modules: {len(self)} over {len(self.genes):,} genes>"

    def position(self, name: object) -> int:
        """Where the module stands in `names`."""
        if name not in self:
            raise InputError(f"There is no module {name!r}. Choose from {listed(self.names, 30)}.")
        return self._positions[as_text(name)]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @property
    def sizes(self) -> NDArray[np.intp]:
        """The number of matched genes in each module."""
        return np.array([len(members) for members in self.members], dtype=np.intp)

    @cached_property
    def overlapping(self) -> bool:
        """Whether any gene is in two modules."""
        return int(self.sizes.sum()) + len(self.unassigned) > len(self.genes)

    def indicator(self) -> csr_array:
        """Genes × modules, 1 where the gene is a member."""
        from scipy.sparse import csr_array

        rows = np.concatenate([np.empty(0, np.intp), *self.members])
        columns = np.repeat(np.arange(len(self)), self.sizes)
        return csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(self.genes), len(self)))

    def labels(self) -> pd.Series:
        """Gene → module, in the order of `genes`. A gene in several modules has a row for each."""
        rows = np.concatenate([*self.members, self.unassigned])
        names = np.array([*self.names, self.unassigned_name], dtype=object)
        names = np.repeat(names, [*self.sizes, len(self.unassigned)])
        order = np.argsort(rows, kind="stable")
        return pd.Series(names[order], index=self.genes[rows[order]].rename("gene"), name="module")


def unassigned_labels(found: pd.Index, unassigned: Any) -> list[str]:
    """Which of the labels `found` mean "in no module", besides a missing one."""
    if unassigned is None:
        return [name for name in found if name.lower() in UNASSIGNED_BY_DEFAULT]
    wanted = as_ids(unassigned if is_list_like(unassigned) else [unassigned])
    return [name for name in wanted.unique() if name and name in found]


def match_labels(labels: Any, genes: pd.Index, *, unassigned: Any = None) -> Modules:
    """Find each module's genes in `genes`, by id.

    `unassigned` is the label, or list of labels, that means "in no module". By default these are
    0, "grey", "gray" and "unassigned"; a missing label always does.

    >>> modules = match_labels({"b": "red", "c": 0, "z": "red"}, pd.Index(["a", "b", "c"]))
    >>> modules.names, modules["red"].tolist(), modules.listed_sizes, modules.unassigned.tolist()
    (('red',), [1], (2,), [0, 2])
    """
    if isinstance(labels, Modules):
        if labels.genes.equals(genes):
            return labels
        labels, unassigned = labels.labels(), labels.unassigned_name
    return find_modules(as_labels(labels), as_ids(genes).rename("gene"), unassigned, "labels")


def find_modules(labels: pd.Series, genes: pd.Index, unassigned: Any, role: str) -> Modules:
    """`match_labels` for labels and genes that are text already."""
    positions = genes.get_indexer(labels.index)
    if (positions < 0).all():
        sides = {f"the {role}": labels.index, "the data": genes}
        raise InputError(f"No gene of the {role} is in the data. {explain_mismatch(sides)}")

    codes, found = pd.factorize(labels.to_numpy())
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    groups = dict(zip(found, rows, strict=True))
    outside = unassigned_labels(pd.Index(sorted(groups)), unassigned)
    names = sorted(set(groups) - {"", *outside}, key=natural_key)
    members = [np.sort(found[found >= 0]) for found in (positions[groups[n]] for n in names)]
    is_free = np.ones(len(genes), dtype=bool)
    for found in members:
        is_free[found] = False

    unassigned_name = outside[0] if outside else "unassigned"
    while unassigned_name in names:
        unassigned_name = f"({unassigned_name})"
    return Modules(
        names=tuple(names),
        members=tuple(members),
        listed_sizes=tuple(len(groups[name]) for name in names),
        unassigned=np.flatnonzero(is_free),
        unassigned_name=unassigned_name,
        genes=genes,
    )
