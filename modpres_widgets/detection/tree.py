"""The average-linkage tree of the genes, with the dissimilarities that it was built on."""

from dataclasses import dataclass

import numpy as np

from modpres_widgets.network.arrays import Floats, Positions

_CHUNK_CELLS = 1 << 18


@dataclass(frozen=True)
class GeneTree:
    """A tree on the dissimilarity D = 1 − similarity.

    The similarity is what is kept, because float32 resolves an overlap of 1e-9 but not 1 − 1e-9.

    Attributes
    ----------
    linkage
        The merges in scipy's format, the lower index first in each.
    similarity
        Symmetric, with a zero diagonal.
    rows
        Each gene's row, and column, of `similarity`.
    """

    linkage: Floats
    similarity: Floats
    rows: Positions

    @classmethod
    def of(cls, similarity: Floats, genes: Positions) -> "GeneTree":
        """Cluster a matrix whose i-th row is gene `genes[i]`.

        Any order gives the same tree, but hubs first is two to three times as fast: the clusters
        then grow along rows of the condensed matrix and not down its columns.
        """
        import fastcluster

        linkage = fastcluster.linkage(_Condensed(similarity), "average", preserve_input=False)
        nodes = np.concatenate([genes, np.arange(len(genes), 2 * len(genes) - 1)])
        linkage[:, :2] = np.sort(nodes[linkage[:, :2].astype(np.intp)], axis=1)
        return cls(linkage, similarity, np.argsort(genes))

    @property
    def n_genes(self) -> int:
        return len(self.rows)

    @property
    def leaf_order(self) -> Positions:
        """The genes from left to right in the dendrogram."""
        from scipy.cluster.hierarchy import leaves_list

        return leaves_list(self.linkage).astype(np.intp)

    def scatter(self, genes: list[int]) -> float:
        """The mean D over the pairs of `genes`."""
        rows = self.rows[genes]
        total = self.similarity[rows[:, None], rows].sum(dtype=np.float64)
        return 1 - float(total) / (len(rows) * (len(rows) - 1))

    def similarity_to(self, genes: Positions) -> Floats:
        """Every gene's summed similarity to `genes`."""
        rows = np.sort(self.rows[genes])
        step = max(1, _CHUNK_CELLS // self.n_genes)
        total = np.zeros(self.n_genes)
        for start in range(0, len(rows), step):
            total += self.similarity[rows[start : start + step]].sum(axis=0, dtype=np.float64)
        return total[self.rows]


@dataclass(frozen=True)
class _Condensed:
    """The upper triangle of 1 − similarity, made when NumPy asks for it.

    fastcluster copies an array even when told not to. This way its copy is the only one.
    """

    similarity: Floats

    def __array__(self, dtype: object = None, copy: bool | None = None) -> Floats:
        n = len(self.similarity)
        distances = np.empty(n * (n - 1) // 2)
        start = 0
        for row, values in enumerate(self.similarity):
            stop = start + n - 1 - row
            np.subtract(1, values[row + 1 :], out=distances[start:stop], dtype=np.float64)
            start = stop
        return distances
