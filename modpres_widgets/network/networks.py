"""The two sources of a network: expression profiles, or a ready adjacency matrix."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.profiles import Profiles
from modpres_widgets.network.sweep import group_totals, sweep
from modpres_widgets.network.tiles import STACKED_TILE, TILE, Pairs, clear_diagonal
from modpres_widgets.work import Memo


class Network(ABC):
    """A weighted network over `size` genes."""

    size: int
    profiles: Profiles | None
    memo: Memo
    """Results that hold for this network."""
    steady_memo: Memo
    """Results that hold for these data at any threshold."""

    @abstractmethod
    def pairs(
        self, genes: Positions, dtype: DTypeLike = np.float32, keep: Memo | None = None
    ) -> Pairs:
        """The correlations, or ready adjacencies, among `genes`. Leading axes give a stack.

        `keep`, a memo for these genes alone, saves computing their correlations again.
        """

    @abstractmethod
    def adjacencies(self, values: Any) -> Any:
        """The adjacencies for a tile of `pairs`."""

    def quickest_order(self, genes: Positions) -> Positions:
        """The order of `genes` in which to sweep them."""
        return np.arange(len(genes))

    def block(self, genes: Positions, dtype: DTypeLike = np.float64) -> Floats:
        """The dense adjacency matrix among a few genes, with a zero diagonal."""
        everything = slice(0, genes.shape[-1])
        a = self.adjacencies(self.pairs(genes, dtype).between(everything, everything))
        a = a if isinstance(a, np.ndarray) else a.toarray()
        clear_diagonal(a)
        return a

    def connectivity(self, genes: Positions) -> tuple[Floats, Floats]:
        """Σ a and Σ a² of each gene over the other `genes`: kIM, and kIM × MAR."""
        if not len(genes):
            return np.zeros(0), np.zeros(0)
        order = self.quickest_order(genes)
        sums = sweep(self.pairs(genes[order]), lambda tile: (a := self.adjacencies(tile), a * a))
        k, squares = sums[:, np.argsort(order)]
        return k, squares

    def totals_between(self, groups: Sequence[Positions]) -> Floats:
        """Groups × groups: Σ a over ordered pairs of distinct genes, one from each group."""
        indicator = _indicator(groups, self.size)
        genes = np.flatnonzero(indicator.sum(axis=1))
        if not len(genes):
            return np.zeros((len(groups),) * 2)
        genes = genes[self.quickest_order(genes)]
        return group_totals(self.pairs(genes), self.adjacencies, indicator[genes])

    def relative_densities(self, groups: Sequence[Positions]) -> Floats:
        """Mean adjacency between two groups, over the geometric mean of their own (Eq. 43)."""
        indicator = _indicator(groups, self.size)
        sizes = indicator.sum(axis=0)
        pairs = np.outer(sizes, sizes) - (indicator.T @ indicator).toarray()
        means = self.totals_between(groups) / np.where(pairs > 0, pairs, np.nan)
        root = np.sqrt(np.where(means.diagonal() > 0, means.diagonal(), np.nan))
        return means / np.outer(root, root)


def _indicator(groups: Sequence[Positions], size: int) -> Any:
    from scipy import sparse

    members = np.concatenate([np.zeros(0, np.intp), *groups])
    group_of = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    return sparse.csr_array((np.ones(len(members)), (members, group_of)), (size, len(groups)))


class CorrelationNetwork(Network):
    """The network that `adjacency` makes of the correlations among `profiles`."""

    profiles: Profiles

    def __init__(self, profiles: Profiles, adjacency: Adjacency) -> None:
        self.profiles, self.adjacency = profiles, adjacency
        self.size = profiles.n_genes
        self.memo, self.steady_memo = Memo(), profiles.memo
        self._double = adjacency.needs_double_precision(profiles.n_samples)

    def pairs(
        self, genes: Positions, dtype: DTypeLike = np.float32, keep: Memo | None = None
    ) -> Pairs:
        if self.adjacency.beta is None:
            dtype = np.float64  # at a hard threshold, rounding would add or drop whole links
        if keep is not None:
            return keep.recall(np.dtype(dtype), lambda: self.pairs(genes, dtype).remembering())
        return Pairs.of(self.profiles.astype(dtype).take(genes))

    def adjacencies(self, values: Floats) -> Floats:
        return self.adjacency(values.astype(np.float64, copy=False) if self._double else values)

    def quickest_order(self, genes: Positions) -> Positions:
        return np.argsort(self.profiles.gap_counts[genes] == 0, kind="stable")


class MatrixNetwork(Network):
    """A symmetric adjacency matrix with a zero diagonal: an array, or a sparse CSR array."""

    def __init__(self, matrix: Any) -> None:
        self.matrix, self.size, self.profiles = matrix, matrix.shape[0], None
        self.memo = self.steady_memo = Memo()

    def pairs(
        self, genes: Positions, dtype: DTypeLike = np.float32, keep: Memo | None = None
    ) -> Pairs:
        size = genes.shape[-1]
        if isinstance(self.matrix, np.ndarray):

            def gather(rows: slice, columns: slice) -> Floats:
                values = self.matrix[genes[..., rows, None], genes[..., None, columns]]
                return values.astype(np.float64, copy=False)

            return Pairs(size, gather, TILE if genes.ndim == 1 else STACKED_TILE)
        if genes.ndim == 1:
            among = self.matrix[genes][:, genes]
            return Pairs(size, lambda rows, columns: among[rows, columns], max(size, 1))
        stack = [self.matrix[each][:, each] for each in genes]
        return Pairs(
            size, lambda rows, columns: np.array([a[rows, columns].toarray() for a in stack])
        )

    def adjacencies(self, values: Any) -> Any:
        return values
