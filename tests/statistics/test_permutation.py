"""The permutation test against brute force, the closed forms and the uniform distribution."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats
from threadpoolctl import threadpool_limits

import modpres_widgets as mp
from modpres_widgets import work
from modpres_widgets.statistics import permutation
from tests.statistics import brute_force


@pytest.fixture(scope="module")
def study():
    data = mp.simulate(
        [150, 40, 12], samples=20, test_correlation=[0.4, 0.3, 0], background=150, missing=0.02
    )
    return mp.Preservation(*data)


def test_every_draw_equals_brute_force(study, monkeypatch):
    partners = brute_force.random_partners(50, 150, len(study.data.genes))
    monkeypatch.setattr(permutation, "random_orderings", lambda *_: partners)
    test = study.permutation_test(50)
    sides = [brute_force.Dense(table, beta=6) for table in (study.data.reference, study.data.test)]
    for module in study.modules.names:
        genes = study.modules[module]
        expected = brute_force.statistics(*sides, genes, partners[:, : len(genes)])
        for name in expected:
            tolerance = 0.05 * expected[name].std() if "kme" in name or "var" in name else 1e-5
            assert np.allclose(test.null_distribution(module, name), expected[name], atol=tolerance)


def test_z_agrees_with_the_closed_forms(study):
    test = study.permutation_test(4000, statistics="summary")
    assert_frame_equal(test.observed, study.observed, check_names=False)
    assert np.allclose(test.z, study.z, rtol=0.1, atol=0.15)
    assert test.p_values.min(axis=None) == 1 / 4001


def test_p_values_are_uniform_under_the_null():
    reference, test, labels = mp.simulate([15] * 40, samples=15, background=50)
    p_values = []
    for seed in range(4):
        shuffled = test.set_axis(np.random.default_rng(seed).permutation(test.columns), axis=1)
        study = mp.Preservation(reference, shuffled, labels, seed=seed)
        p_values.append(study.permutation_test(299, statistics="all").p_values)
    for name in p_values[0]:
        assert stats.kstest(np.concatenate([p[name] for p in p_values]), "uniform").pvalue > 0.001


def test_tails_and_fdr(study):
    greater, less, both = (
        study.permutation_test(200, alternative=tail) for tail in ("greater", "less", "two-sided")
    )
    null, observed = (
        greater.null_distribution("M3", "cor_cor"),
        greater.observed.loc["M3", "cor_cor"],
    )
    assert less.p_values.loc["M3", "cor_cor"] == (1 + (null <= observed).sum()) / 201
    assert np.allclose(
        both.p_values, np.minimum(2 * np.minimum(greater.p_values, less.p_values), 1)
    )
    assert np.allclose(greater.fdr, stats.false_discovery_control(greater.p_values))


def test_threads_and_extending_change_no_number(study):
    with threadpool_limits(1):
        whole = study.permutation_test(170, statistics="all")
    with threadpool_limits(3):
        pieces = study.permutation_test(30, statistics="all").extend(5).extend(135)
    assert np.array_equal(whole.null, pieces.null, equal_nan=True)


def test_an_interrupt_keeps_finished_work(study, monkeypatch):
    draw = permutation._Job.draw

    def interrupted(job, batch):
        if batch == 2:
            raise KeyboardInterrupt
        return draw(job, batch)

    with monkeypatch.context() as patch:
        patch.setattr(permutation._Job, "draw", interrupted)
        with pytest.warns(UserWarning, match="100 of 300"):
            test = study.permutation_test(300)
    assert (test.interrupted, test.n_resamples) == (True, 100)
    assert_frame_equal(test.extend(200).table, study.permutation_test(300).table)


def test_a_watcher_sees_progress_and_can_cancel(study):
    seen = []
    with work.watch(on_progress=lambda *step: seen.append(step), cancelled=lambda: len(seen) > 2):
        test = study.permutation_test(100_000)
    assert seen == [("Permutations", done, 100_000) for done in (0, 50, 100)]
    assert (test.interrupted, test.n_resamples) == (True, 100)


@pytest.mark.parametrize("n_resamples", [0, 2.5, 10**12])
def test_impossible_counts_are_refused(study, n_resamples):
    with pytest.raises(mp.InputError, match=r"n_resamples|At most"):
        study.permutation_test(n_resamples)
