"""The steps from a network to its modules, on plain arrays."""

from collections.abc import Iterable

import numpy as np

from modpres_widgets.detection.cut_settings import CutSettings
from modpres_widgets.detection.expression import Expression
from modpres_widgets.detection.height_cuts import constant_cut, dynamic_tree_cut
from modpres_widgets.detection.hybrid_cut import default_cut_height, hybrid_cut
from modpres_widgets.detection.refine import drop_low_kme, merge_close
from modpres_widgets.detection.similarity import similarity_matrix
from modpres_widgets.detection.tree import GeneTree
from modpres_widgets.network.arrays import Positions
from modpres_widgets.network.networks import Network
from modpres_widgets.work import progress, single_threaded_blas


def grow(network: Network, dissimilarity: str) -> GeneTree:
    similarity, genes = similarity_matrix(network, dissimilarity)
    with progress("Clustering", 1):
        return GeneTree.of(similarity, genes)


def height_of_cut(tree: GeneTree, settings: CutSettings) -> float:
    """The cut height that was asked for, or else the default for this tree and kind of cut."""
    height, top = settings.cut_height, float(tree.linkage[-1, 2])
    # As in R, the dynamic tree cut never starts from the whole tree.
    if height is None or (settings.cut == "tree" and height >= top):
        return default_cut_height(tree) if settings.cut == "hybrid" else 0.99 * top
    return height


def cut_branches(tree: GeneTree, settings: CutSettings) -> list[Positions]:
    """The modules before merging."""
    size, split, height = settings.min_size, settings.deep_split, height_of_cut(tree, settings)
    if settings.cut == "hybrid":
        modules = hybrid_cut(
            tree, min_size=size, deep_split=split, cut_height=height, assign=settings.assign
        )
    elif settings.cut == "tree":
        modules = dynamic_tree_cut(tree, min_size=size, deep=split > 0, cut_height=height)
    else:
        modules = constant_cut(tree, min_size=size, cut_height=height)
    return _by_size(map(np.sort, modules))


def refine(
    modules: list[Positions], expression: Expression, settings: CutSettings, *, signed: bool
) -> list[Positions]:
    """The modules after merging, and after the removal of genes with low kME."""
    with single_threaded_blas():
        if settings.merge_height:
            modules = merge_close(modules, expression, settings.merge_height)
        if settings.min_kme:
            modules = drop_low_kme(modules, expression, min_kme=settings.min_kme, signed=signed)
    return _by_size(members for members in modules if len(members) >= settings.min_size)


def _by_size(modules: Iterable[Positions]) -> list[Positions]:
    return sorted(modules, key=len, reverse=True)
