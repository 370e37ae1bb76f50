"""After the cut: merge modules whose eigengenes are close, and drop genes with low kME."""

from collections.abc import Sequence

import numpy as np

from modpres_widgets.detection.expression import Expression
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.correlation import correlate
from modpres_widgets.network.eigengenes import kme
from modpres_widgets.network.profiles import Profiles


def merge_close(
    modules: Sequence[Positions], expression: Expression, height: float
) -> list[Positions]:
    """Cluster the eigengenes on 1 − cor, join what lies under `height`, and repeat until stable."""
    modules = list(modules)
    vectors = [expression.eigengene(members) for members in modules]
    while len(modules) > 1:
        groups = _close_groups(np.array(vectors), height)
        if len(groups) == len(modules):
            break
        modules = [np.sort(np.concatenate([modules[i] for i in group])) for group in groups]
        vectors = [
            vectors[group[0]] if len(group) == 1 else expression.eigengene(members)
            for group, members in zip(groups, modules, strict=True)
        ]
    return modules


def _close_groups(eigengenes: Floats, height: float) -> list[list[int]]:
    import fastcluster

    profiles = Profiles.of(eigengenes.T)
    distances = 1 - correlate(profiles, profiles)[np.triu_indices(len(eigengenes), 1)]
    groups = {index: [index] for index in range(len(eigengenes))}
    merges = fastcluster.linkage(distances, "average")
    for node, (left, right, _, _) in enumerate(merges[merges[:, 2] <= height], len(eigengenes)):
        groups[node] = groups.pop(int(left)) + groups.pop(int(right))
    return list(groups.values())


def drop_low_kme(
    modules: Sequence[Positions], expression: Expression, *, min_kme: float, signed: bool
) -> list[Positions]:
    """Keep the genes whose kME, or its size in an unsigned network, reaches `min_kme`."""
    kept = []
    for members in modules:
        membership = kme(expression.profiles(members), expression.eigengene(members))
        kept.append(members[(membership if signed else np.abs(membership)) >= min_kme])
    return kept
