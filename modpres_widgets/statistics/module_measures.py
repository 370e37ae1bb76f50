"""What the analyses of a study share: eigengenes and kME of its modules, each computed once."""

import threading
from numbers import Real
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.modules import Modules
from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.eigengenes import eigengene, kme
from modpres_widgets.network.networks import Network
from modpres_widgets.network.profiles import Profiles
from modpres_widgets.network.sweep import sweep
from modpres_widgets.network.tiles import Pairs
from modpres_widgets.statistics.gene_sets import GeneSets
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.work import Memo, run_batches

DATA_SETS = ("reference", "test")

_memos: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()
_memos_lock = threading.Lock()


def memo_for(*owners: Any) -> Memo:
    """Results that are kept while all the `owners` live. A result must not refer to an owner."""
    with _memos_lock:
        memo, further = Memo(), _memos
        for owner in owners:
            memo, further = further.setdefault(owner, (Memo(), WeakKeyDictionary()))
        return memo


def check_between(name: str, value: Any, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(f"{name} must be a number from {least} to {most}, not {value!r}.")
    return float(value)


def check_study(study: Any, analysis: str) -> Preservation:
    if not isinstance(study, Preservation):
        raise InputError(
            f"{analysis} takes a study, not {type(study).__name__}. "
            "Make one with Preservation(reference, test, labels)."
        )
    return study


def profiles_of(network: Network, need: str) -> Profiles:
    if network.profiles is None:
        raise InputError(
            f"{need} needs expression data, and this study was made from adjacency matrices. "
            "Use Preservation(reference, test, labels)."
        )
    return network.profiles


def module_index(modules: Modules) -> pd.Index:
    return pd.Index(modules.names, name="module", dtype=str)


def size_notes(modules: Modules) -> list[str]:
    """Why a module has too few genes to measure, or ""."""
    reasons = {0: "none of its genes is in the data", 1: "only one of its genes is in the data"}
    return [reasons.get(len(genes), "") for genes in modules.members]


def ratio(above: Any, below: Any) -> Floats:
    """`above / below`, missing where `below` is 0."""
    return np.asarray(above, dtype=float) / np.where(below == 0, np.nan, below)


def module_eigengenes(profiles: Profiles, modules: Modules) -> Floats:
    """Modules × samples; missing for a module of fewer than two genes."""

    def compute() -> Floats:
        vectors = np.full((len(modules), profiles.n_samples), np.nan)
        scored = np.flatnonzero(modules.sizes > 1).tolist()
        members = [modules.members[position] for position in scored]
        found = run_batches(lambda whole, genes: eigengene(whole.take(genes)), profiles, members)
        for position, vector in zip(scored, found, strict=True):
            vectors[position] = vector
        return vectors

    return memo_for(modules, profiles).recall("eigengenes", compute)


def eigengene_correlations(profiles: Profiles, modules: Modules) -> Floats:
    """Modules × modules, by Pearson."""

    def compute() -> Floats:
        vectors = module_eigengenes(profiles, modules)
        centred = vectors - vectors.mean(axis=1, keepdims=True)
        unit = ratio(centred, np.linalg.norm(centred, axis=1, keepdims=True))
        return np.clip(unit @ unit.T, -1, 1)

    return memo_for(modules, profiles).recall("eigengene correlations", compute)


def own_kme(profiles: Profiles, modules: Modules) -> list[Floats]:
    """For each module, the correlation of its genes with its eigengene."""

    def compute() -> list[Floats]:
        vectors = module_eigengenes(profiles, modules)
        return [
            kme(profiles.take(genes), vector) if len(genes) > 1 else np.full(len(genes), np.nan)
            for genes, vector in zip(modules.members, vectors, strict=True)
        ]

    return memo_for(modules, profiles).recall("own kME", compute)


def all_kme(profiles: Profiles, modules: Modules) -> Floats:
    """Genes × modules: the correlation of every gene with every eigengene."""

    def compute() -> Floats:
        values = kme(profiles, np.nan_to_num(module_eigengenes(profiles, modules)))
        values[:, modules.sizes < 2] = np.nan
        return values

    return memo_for(modules, profiles).recall("all kME", compute)


def agreeing_signs(reference: Profiles, test: Profiles, modules: Modules) -> Floats:
    """For each module, the ±1 that turns its test eigengene to agree with the reference's kME.

    An eigengene follows the mean of its genes. Where about half run against the rest, that mean
    may point one way in the reference and the other way in the test.
    """
    pairs = zip(own_kme(reference, modules), own_kme(test, modules), strict=True)
    return np.array([-1.0 if first @ second < 0 else 1.0 for first, second in pairs])


def factorizabilities(profiles: Profiles, modules: Modules) -> Floats:
    """d₁⁴ / Σ dⱼ⁴ over the singular values of each module's profiles (Eq. 28)."""

    def of_module(z: Floats, vector: Floats) -> float:
        if len(z) < 2:
            return np.nan
        # Σ d⁴ is the sum of squares of either Gram matrix; the smaller is quicker.
        short = z if len(z) < z.shape[1] else np.ascontiguousarray(z.T)
        off_diagonal = sweep(Pairs.of(Profiles(short)), lambda gram: [gram * gram]).sum()
        total = off_diagonal + np.square(np.vecdot(short, short)).sum()
        return float(ratio(np.square(z @ vector).sum() ** 2, total))

    def compute() -> Floats:
        pairs = zip(modules.members, module_eigengenes(profiles, modules), strict=True)
        complete = profiles.z if profiles.filled is None else profiles.filled
        return np.array([of_module(complete[genes], vector) for genes, vector in pairs])

    return memo_for(modules, profiles).recall("factorizability", compute)


def whole_modules(study: Preservation, data: str) -> GeneSets:
    """The study's measurements in one set, or new ones if it scores only part of a module."""
    if study.max_module_size is None:
        return getattr(study.scores[0], data)
    network, partner = getattr(study, data), study.reference if data == "test" else None
    return memo_for(study).recall(
        data, lambda: GeneSets(network, study.modules.members, (), reference=partner)
    )
