"""The sweep: one pass over a network's tiles that leaves only sums."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.tiles import Pairs, clear_diagonal
from modpres_widgets.work import run_batches


class RowSums:
    """Row sums of the leading n × n block of a symmetric matrix, for each n in `sizes`.

    Tiles are summed in their own precision, and added up in float64.
    """

    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = sizes
        """Distinct and ascending."""
        self.by_size: list[Floats] = []

    def add(self, rows: slice, columns: slice, values: Any) -> None:
        """Count a tile on or above the diagonal, and its mirror image."""
        if not self.by_size:
            self.by_size = [np.zeros((*values.shape[:-2], size)) for size in self.sizes]
        first = bisect_right(self.sizes, columns.start)
        # Every block that holds the whole tile gets the same sums.
        widths = [min(size, columns.stop) - columns.start for size in self.sizes[first:]]
        distinct = tuple(dict.fromkeys(widths))
        across = values @ _leading_ones(values.shape[-1], distinct, values.dtype)
        down = None if rows == columns else np.ones(values.shape[-2], values.dtype) @ values
        for index, (sums, width) in enumerate(zip(self.by_size[first:], widths, strict=True)):
            height = min(rows.stop, sums.shape[-1]) - rows.start
            sums[..., rows] += across[..., :height, min(index, len(distinct) - 1)]
            if down is not None:
                sums[..., columns] += down[..., :width]


@lru_cache(maxsize=256)
def _leading_ones(length: int, counts: tuple[int, ...], dtype: np.dtype[Any]) -> Floats:
    return (np.arange(length)[:, None] < counts).astype(dtype)


def sweep(
    pairs: Pairs, derive: Callable[[Any], Iterable[Any]], *, label: str | None = None
) -> Floats:
    """Row sums, diagonal left out, of each matrix that `derive` makes from a tile of `pairs`.

    `sweep(pairs, lambda r: (adjacency(r) for adjacency in several))` gives adjacencies × genes.
    """

    def sum_share(_: None, strips: list[slice]) -> Floats:
        sums: list[RowSums] = []
        for rows, columns, values in pairs.tiles(strips):
            for index, derived in enumerate(derive(values)):
                if index == len(sums):
                    sums.append(RowSums([pairs.size]))
                if rows == columns:
                    clear_diagonal(derived)
                sums[index].add(rows, columns, derived)
        return np.array([each.by_size[0] for each in sums])

    return np.asarray(sum(run_batches(sum_share, None, pairs.shares(), label=label)))


def group_totals(pairs: Pairs, derive: Callable[[Any], Any], groups: Any) -> Floats:
    """Hᵀ·A·H, diagonal of A left out, for a sparse genes × groups indicator H."""
    from scipy import sparse

    pieces = {rows.start: sparse.csr_array(groups[rows].T) for rows in pairs.strips}

    def sum_share(_: None, strips: list[slice]) -> Floats:
        totals = np.zeros((groups.shape[1],) * 2)
        for rows, columns, values in pairs.tiles(strips):
            a = derive(values)
            if rows == columns:
                clear_diagonal(a)
            left, right = (pieces[side.start].astype(a.dtype) for side in (rows, columns))
            part = right @ (left @ a).T
            totals += (part.toarray() if sparse.issparse(part) else part) / (1 + (rows == columns))
        return totals

    half = sum(run_batches(sum_share, None, pairs.shares()), np.zeros((groups.shape[1],) * 2))
    return half + half.T
