import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp


def pairs(table, genes):
    return table[genes].corr().to_numpy()[np.triu_indices(len(genes), 1)]


def test_modules_have_the_correlation_asked_for():
    reference, test, labels = mp.simulate(
        [40, 40], samples=4000, correlation=[0.3, 0.7], test_correlation=[0.3, 0], negative=0.25
    )
    first, second, rest = (labels.index[labels == name] for name in ["M1", "M2", "grey"])
    found = [
        abs(pairs(table, genes)).mean() for table in (reference, test) for genes in (first, second)
    ]
    assert found == pytest.approx([0.3, 0.7, 0.3, 0], abs=0.025)
    assert abs(pairs(reference, rest[:40])).mean() < 0.02
    assert (pairs(reference, first) < 0).sum() == 10 * 30
    assert np.corrcoef(pairs(reference, first), pairs(test, first))[0, 1] > 0.99


def test_scrambled_genes_are_known_and_leave_the_reference_alone():
    reference, test, labels = mp.simulate([40], samples=2000, scrambled=0.25, background=0)
    loose = (test.corr().abs().sum() - 1) / 39 < 0.1
    assert tuple(labels.index[loose]) == test.attrs["scrambled"]
    assert loose.sum() == 10
    pd.testing.assert_frame_equal(reference, mp.simulate([40], samples=2000, background=0)[0])


def test_the_seed_decides():
    first, again, other = (mp.simulate(missing=0.1, seed=seed)[1] for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize(
    "options", [{"sizes": 5}, {"samples": 0}, {"correlation": 2}, {"scrambled": [0.1, 0.2]}]
)
def test_bad_options(options):
    with pytest.raises(mp.InputError, match=next(iter(options))):
        mp.simulate(**options)
