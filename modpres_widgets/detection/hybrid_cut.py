"""The dynamic hybrid cut of Langfelder, Zhang and Horvath (2008), Bioinformatics 24: 719.

The first stage walks up the tree and keeps the branches that are large, tight and well apart from
their surroundings. The second gives the remaining genes to the nearest of those.
"""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from modpres_widgets.detection.tree import GeneTree
from modpres_widgets.network.arrays import Positions

# By split level: how far from the floor to the cut a core's scatter may lie.
_SCATTER_SHARES = (0.64, 0.73, 0.82, 0.91, 0.95)


@dataclass(eq=False, slots=True)
class _Branch:
    """A basic branch lists its genes as they joined; a composite one lists its basic branches."""

    genes: list[int]
    size: int
    parts: list["_Branch"] = field(default_factory=list)
    strays: list[int] = field(default_factory=list)
    attached_at: float | None = None
    absorbed: bool = False


@dataclass(frozen=True)
class _Criteria:
    tree: GeneTree
    min_size: int
    floor: float
    max_scatter: float
    min_gap: float

    def is_distinct(self, branch: _Branch, height: float) -> bool:
        """Whether a basic branch has a tight core that lies well below `height`."""
        base = self.min_size / 2 + 1
        size = len(branch.genes)
        core = branch.genes if size <= base else branch.genes[: int(base + math.sqrt(size - base))]
        scatter = self.tree.scatter(core)
        return scatter <= self.max_scatter and height - scatter >= self.min_gap


def default_cut_height(tree: GeneTree) -> float:
    """99% of the way from the floor to the top of the tree."""
    floor = _floor(tree)
    # In a sparse network even the floor can be 1, the height at which unlinked genes meet.
    return min(floor + 0.99 * (float(tree.linkage[-1, 2]) - floor), 1 - 1e-12)


def hybrid_cut(
    tree: GeneTree, *, min_size: int, deep_split: int, cut_height: float, assign: str
) -> list[Positions]:
    """The modules' genes. `assign` is "nearest", "branch" or "none"."""
    heights = tree.linkage[:, 2]
    if np.count_nonzero(heights <= cut_height) < min_size:
        return []
    floor, top = _floor(tree), min(cut_height, float(heights[-1]))
    span, share = top - floor, _SCATTER_SHARES[deep_split]
    criteria = _Criteria(tree, min_size, floor, floor + share * span, 0.75 * (1 - share) * span)
    branches, groups = _walk(criteria, cut_height)
    kept = [
        branch
        for branch in branches
        if not (branch.parts or branch.absorbed)
        and branch.size >= min_size
        and criteria.is_distinct(branch, branch.attached_at or top)
    ]
    labels = np.full(tree.n_genes, -1)
    for label, branch in enumerate(kept):
        labels[branch.genes] = label
    if kept and assign != "none":
        allowed = _on_same_composite(branches, kept, tree.n_genes) if assign == "branch" else None
        _assign(tree, labels, groups, allowed, cut_height)
    return [np.flatnonzero(labels == label) for label in range(len(kept))]


def _floor(tree: GeneTree) -> float:
    heights = tree.linkage[:, 2]
    return float(heights[max(round(0.05 * len(heights)), 1) - 1])


def _walk(criteria: _Criteria, cut_height: float) -> tuple[list[_Branch], list[_Branch]]:
    """Every branch under the cut, and those of them that were absorbed though distinct."""
    n_genes, linkage = criteria.tree.n_genes, criteria.tree.linkage
    below = linkage[linkage[:, 2] <= cut_height]
    branches: list[_Branch] = []
    groups: set[_Branch] = set()
    at_merge: list[_Branch] = []
    for (left, right), height in zip(
        below[:, :2].astype(int).tolist(), below[:, 2].tolist(), strict=True
    ):
        if right < n_genes:
            branch = _Branch([left, right], 2)
            branches.append(branch)
        elif left < n_genes:
            branch = at_merge[right - n_genes]
            _append(branch, [left])
        else:
            pair = sorted((at_merge[left - n_genes], at_merge[right - n_genes]), key=_size)
            for candidate, branch in (pair, pair[::-1]):
                if candidate.parts:
                    continue
                distinct = criteria.is_distinct(candidate, height)
                if not distinct or candidate.size < criteria.min_size or height < criteria.floor:
                    candidate.absorbed = True
                    _append(branch, candidate.genes)
                    if distinct:
                        groups.add(candidate)
                    break
            else:
                branch = _join(pair[0], pair[1], height, branches)
        at_merge.append(branch)
    return branches, [branch for branch in branches if branch in groups]


def _size(branch: _Branch) -> int:
    return branch.size


def _append(branch: _Branch, genes: list[int]) -> None:
    (branch.strays if branch.parts else branch.genes).extend(genes)
    branch.size += len(genes)


def _join(small: _Branch, large: _Branch, height: float, branches: list[_Branch]) -> _Branch:
    small.attached_at = large.attached_at = height
    parts = [*(small.parts or [small]), *(large.parts or [large])]
    composite = _Branch([], small.size + large.size, parts)
    branches.append(composite)
    return composite


def _on_same_composite(
    branches: list[_Branch], kept: list[_Branch], n_genes: int
) -> NDArray[np.bool_]:
    """Modules × genes: whether the module is part of the composite that the gene landed on."""
    label_of = {branch: label for label, branch in enumerate(kept)}
    allowed = np.zeros((len(kept), n_genes), dtype=bool)
    for branch in branches:
        if branch.strays:
            labels = [label_of[part] for part in branch.parts if part in label_of]
            allowed[np.ix_(labels, branch.strays)] = True
    return allowed


def _assign(
    tree: GeneTree,
    labels: NDArray[np.int_],
    groups: list[_Branch],
    allowed: NDArray[np.bool_] | None,
    cut_height: float,
) -> None:
    """Give unlabelled genes, alone or in their groups, to the module of least mean D."""
    distance = np.empty((labels.max() + 1, tree.n_genes))
    reach = np.empty(len(distance))
    for label in range(len(distance)):
        members = np.flatnonzero(labels == label)
        similarity = tree.similarity_to(members)
        distance[label] = 1 - similarity / len(members)
        diameter = 1 - similarity[members].min() / (len(members) - 1)
        reach[label] = max(float(diameter), cut_height)
    if allowed is not None:
        distance[~allowed] = np.inf

    # A group inside another moves with whichever began later.
    group_of = np.full(tree.n_genes, -1)
    for index, group in enumerate(groups):
        group_of[group.genes] = index
    group_of[labels >= 0] = -1
    for index in np.unique(group_of[group_of >= 0]):
        genes = np.flatnonzero(group_of == index)
        distance[:, genes] = distance[:, genes].mean(axis=1, keepdims=True)

    nearest = distance.argmin(axis=0)
    moves = (labels < 0) & (distance.min(axis=0) < reach[nearest])
    labels[moves] = nearest[moves]
