"""The two cuts that need only the tree: at one height, and the dynamic tree cut."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from modpres_widgets.detection.tree import GeneTree
from modpres_widgets.network.arrays import Floats, Positions


def constant_cut(tree: GeneTree, *, min_size: int, cut_height: float) -> list[Positions]:
    """The branches under `cut_height` with at least `min_size` genes, each in leaf order."""
    from scipy.cluster.hierarchy import fcluster

    order = tree.leaf_order
    branch = fcluster(tree.linkage, cut_height, "distance")[order]
    branches = np.split(order, np.flatnonzero(np.diff(branch)) + 1)
    return [genes for genes in branches if len(genes) >= min_size]


def dynamic_tree_cut(
    tree: GeneTree, *, min_size: int, deep: bool, cut_height: float
) -> list[Positions]:
    """Split the branches of a constant cut where their genes' joining heights rise again.

    Read from left to right, a module is a stretch of falling heights. With `deep`, the pieces are
    split in turn until none changes (Langfelder, Zhang and Horvath 2008, Bioinformatics 24: 719).
    The paper leaves the constants and the ends of a stretch open; they are set to give R's output.
    """
    joined_at = np.empty(2 * tree.n_genes - 1)
    joined_at[tree.linkage[:, :2].astype(np.intp)] = tree.linkage[:, 2:3]
    modules = []
    pending = constant_cut(tree, min_size=min_size, cut_height=cut_height)[::-1]
    while pending:
        genes = pending.pop()
        pieces = np.split(genes, _breaks(joined_at[genes], min_size))
        large = [piece for piece in pieces if len(piece) >= min_size]
        if deep and len(pieces) > 1:
            pending += reversed(large)
        else:
            modules += large
    return modules


def _breaks(heights: Floats, min_size: int) -> list[int]:
    """Where to split, judged against the mean height, or else against a level above or below."""
    mean = heights.mean()
    for level in (mean, (mean + heights.max()) / 2, (mean + heights.min()) / 2):
        if breaks := _without_slivers(_rises(heights < level, min_size), heights, min_size):
            return breaks
    return []


def _rises(low: NDArray[np.bool_], min_size: int) -> list[int]:
    """The ends of the long low runs, but for one that opens the branch."""
    changes = (np.flatnonzero(np.diff(low)) + 1).tolist()
    return [
        stop
        for start, stop in pairwise(changes)
        if low[start] and start > 1 and stop - start > min_size / 3
    ]


def _without_slivers(breaks: list[int], heights: Floats, min_size: int) -> list[int]:
    """Join leftward a small piece that lies lower, and a last one that is too small."""
    if len(breaks) > 1:
        starts = [1]  # the branch's first gene does not count
        for start, stop in pairwise([*breaks, len(heights)]):
            lower = heights[start:stop].mean() < heights[starts[-1] : start].mean()
            if not (lower and stop - start < 2 * min_size):
                starts.append(start)
        breaks = starts[1:]
    if breaks and len(heights) - breaks[-1] < min_size - 1:
        return breaks[:-1]
    return breaks
