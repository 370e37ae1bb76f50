"""The gene sets that a study scores: its proper modules, and the two control rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modpres_widgets.data.modules import Modules
from modpres_widgets.network.arrays import Positions
from modpres_widgets.statistics.gene_sets import random_stream
from modpres_widgets.statistics.settings import Settings

_MOST_RANDOM_GENES = 1000


@dataclass(frozen=True)
class Rows:
    names: list[str]
    members: list[Positions]
    """The genes that are scored: all of a set's, unless `max_module_size` caps it."""
    sizes: list[int]
    listed_sizes: list[int]

    @property
    def index(self) -> pd.Index:
        return pd.Index(self.names, name="module", dtype=object)


def proper_rows(modules: Modules, settings: Settings) -> Rows:
    names = list(modules.names)
    members = [_capped(*each, settings) for each in zip(names, modules.members, strict=True)]
    return Rows(names, members, modules.sizes.tolist(), list(modules.listed_sizes))


def control_rows(modules: Modules, settings: Settings) -> Rows:
    """The unassigned genes, if there are any, then a random sample of all genes."""
    total = len(modules.genes)
    rng = random_stream(settings.seed, "random row")
    sample: Positions = np.sort(
        rng.choice(total, min(_MOST_RANDOM_GENES, total // 2), replace=False)
    )
    names, members, sizes = [free_name("random", modules)], [sample], [len(sample)]
    if len(modules.unassigned):
        names.insert(0, modules.unassigned_name)
        members.insert(0, _capped("", modules.unassigned, settings))
        sizes.insert(0, len(modules.unassigned))
    return Rows(names, members, sizes, sizes)


def free_name(name: str, modules: Modules) -> str:
    """`name`, in brackets if a user's module already has it."""
    while name in modules or name == modules.unassigned_name:
        name = f"({name})"
    return name


def _capped(name: str, genes: Positions, settings: Settings) -> Positions:
    cap = settings.max_module_size
    if cap is None or len(genes) <= cap:
        return genes
    return np.sort(random_stream(settings.seed, "cap", name).choice(genes, cap, replace=False))
