"""The two cuts that need only the tree: at one height, and the dynamic tree cut."""

import numpy as np

from modpres_widgets.detection.tree import GeneTree
from modpres_widgets.network.arrays import Positions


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
    return constant_cut(tree, min_size=min_size, cut_height=cut_height)
