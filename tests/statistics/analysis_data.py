"""Data for the tests of the analyses: what R was run on (tests/r/analyses.R), and awkward cases."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp

R_FOLDER = Path(__file__).parents[1] / "r" / "analyses"
SETS = ("reference", "test")


def from_r(name):
    return pd.read_csv(R_FOLDER / f"{name}.csv", index_col=0)


@cache
def r_study():
    labels = from_r("labels")
    sets = [from_r(data) for data in SETS]
    return mp.Preservation(*sets, labels["reference"], test_labels=labels["test"], beta=5)


def awkward_study(**settings):
    """Gaps, overlapping sets, a set wider than a tile, and absent, one-gene and two-gene sets."""
    reference, test, labels = mp.simulate([400, 30], samples=30, background=40, missing=0.04)
    genes = list(labels.index)
    sets = {
        "large": genes[:400],
        "small": genes[400:430],
        "shared": genes[390:420],
        "pair": genes[440:442],
        "single": [genes[450], "unknown"],
        "absent": ["nowhere", "nothing"],
    }
    with pytest.warns(UserWarning, match="absent"):
        return mp.Preservation(reference, test, sets, **settings)


def correlations(study, data):
    return getattr(study.data, data).corr().to_numpy()


def adjacencies(study, data):
    """The whole matrix by brute force, for unsigned networks."""
    r = np.abs(correlations(study, data))
    a = (r >= study.tau) * 1.0 if study.tau else r**study.beta
    np.fill_diagonal(a, 0)
    return a


def matrix_study(study, convert=np.asarray):
    """The same networks, given as adjacency matrices."""
    matrices = [convert(adjacencies(study, data)) for data in SETS]
    labels = study.modules.labels()
    return mp.Preservation.from_adjacency(*matrices, labels, genes=study.modules.genes)


def flipped_study():
    """A module whose eigengene points one way in the reference and the other way in the test."""
    rng = np.random.default_rng(0)
    tables, signals = [], []
    for prefix, strengths in ("r", [3, -1]), ("t", [1, -3]):
        signal = pd.Series(rng.normal(size=40), [f"{prefix}{i}" for i in range(40)])
        values = np.outer(signal, np.repeat(strengths, 10)) + rng.normal(size=(40, 20))
        values = np.hstack([values, rng.normal(size=(40, 30))])
        tables.append(pd.DataFrame(values, signal.index, [f"g{i:02}" for i in range(50)]))
        signals.append(signal)
    return mp.Preservation(*tables, {"mixed": tables[0].columns[:20]}), pd.concat(signals)


def forbid(monkeypatch, module, *names):
    """Make these functions fail, to show that their results are reused."""

    def fail(*args, **kwargs):
        raise AssertionError("computed again")

    for name in names:
        monkeypatch.setattr(module, name, fail)
