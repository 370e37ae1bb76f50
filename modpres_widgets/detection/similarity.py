"""The genes × genes similarity to cluster on: topological overlap, or the adjacency itself."""

import math
from collections.abc import Callable
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.networks import Network
from modpres_widgets.network.tiles import TILE, Pairs
from modpres_widgets.work import checkpoint, run_batches

DISSIMILARITIES = ("tom", "adjacency")

# Lost anyway in 1 − similarity, and products of less would be slow denormals.
_NEGLIGIBLE = 1e-18


def similarity_matrix(network: Network, dissimilarity: str) -> tuple[Floats, Positions]:
    """A symmetric float32 matrix with a zero diagonal, and the gene of each row, hubs first."""
    genes = network.quickest_order(np.arange(network.size))
    unsorted = np.empty((network.size, network.size), np.float32)
    pairs = network.pairs(genes)
    _run(_fill_adjacency, (network, pairs, unsorted), pairs.shares(), "Adjacency")

    strips = _strips(network.size, TILE)
    k = np.concatenate(list(run_batches(_row_sums, unsorted, strips)))
    order = np.argsort(-k, kind="stable")
    adjacency = np.empty_like(unsorted)
    _run(_reorder, (unsorted, order, adjacency), strips)
    if dissimilarity == "adjacency":
        return adjacency, genes[order]
    return topological_overlap(adjacency, k[order], out=unsorted), genes[order]


def topological_overlap(adjacency: Floats, k: Floats, *, out: Floats) -> Floats:
    """TOM_ij = (Σ_u a_iu·a_uj + a_ij) / (min(k_i, k_j) + 1 − a_ij), for a zero diagonal."""
    # Large blocks keep BLAS near its peak; enough of them keep threads busy and progress moving.
    blocks = _strips(len(k), min(max(len(k) // 6, 900), 2200))
    # The half-price diagonal blocks go last, to even out the threads' loads.
    tiles = [*combinations(blocks, 2), *zip(blocks, blocks, strict=True)]
    _run(_fill_overlap, (adjacency, k.astype(out.dtype), out), tiles, "Topological overlap")
    np.fill_diagonal(out, 0)
    return out


def _run(
    function: Callable[[Any, Any], None], shared: Any, items: list[Any], label: str | None = None
) -> None:
    for _ in run_batches(function, shared, items, label=label):
        pass


def _strips(size: int, most: int) -> list[slice]:
    edges = np.linspace(0, size, math.ceil(size / most) + 1).astype(int).tolist()
    return [slice(start, stop) for start, stop in pairwise(edges)]


def _fill_adjacency(shared: tuple[Network, Pairs, Floats], strips: list[slice]) -> None:
    network, pairs, out = shared
    for rows, columns, values in pairs.tiles(strips):
        a = network.adjacencies(values)
        if not isinstance(a, np.ndarray):
            a.astype(np.float32).toarray(out=out)  # a sparse network comes as one tile
            continue
        if a.dtype != np.float32:
            a = np.where(a < _NEGLIGIBLE, 0, a).astype(np.float32)
        if rows == columns:
            a = np.triu(a, 1)
            a += a.T
        out[rows, columns] = a
        out[columns, rows] = a.T


def _row_sums(matrix: Floats, rows: slice) -> Floats:
    return matrix[rows].sum(axis=1, dtype=np.float64)


def _reorder(shared: tuple[Floats, Positions, Floats], rows: slice) -> None:
    source, order, out = shared
    for start in range(rows.start, rows.stop, 16):
        few = slice(start, min(start + 16, rows.stop))
        # The default mode checks bounds through a buffer, at twice the time.
        source[order[few]].take(order, axis=1, out=out[few], mode="wrap")


def _fill_overlap(shared: tuple[Floats, Floats, Floats], tile: tuple[slice, slice]) -> None:
    (a, k, out), (rows, columns) = shared, tile
    # On the diagonal NumPy sees one matrix twice, and calls the symmetric product.
    np.matmul(a[rows], a[columns].T, out=out[rows, columns])
    checkpoint()
    for start in range(rows.start, rows.stop, 64):
        few = slice(start, min(start + 64, rows.stop))
        overlap, direct = out[few, columns], a[few, columns]
        denominator = np.minimum(k[few, None], k[columns])
        denominator -= direct
        denominator += 1
        overlap += direct
        overlap /= denominator
        if rows != columns:
            out[columns, few] = overlap.T
