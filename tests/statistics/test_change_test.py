import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import modpres_widgets as mp
from benchmarks import change_test as benchmark
from modpres_widgets import work
from modpres_widgets.statistics.pooled_samples import PooledSamples
from modpres_widgets.statistics.shuffled_modules import ShuffledModule, Shuffles

pytestmark = pytest.mark.filterwarnings("ignore:.*(Dropped|lost most genes)")

UNCHANGED = "no evidence of change"


@pytest.fixture(scope="module")
def data():
    before, after = [0.6, 0.6, 0.15], [0.6, 0.1, 0.7]
    return mp.simulate([40, 40, 40], correlation=before, test_correlation=after, background=60)


@pytest.fixture(scope="module")
def change(data):
    return mp.ChangeTest(*data)


def signed_mean_correlation(first, second):
    """Mean correlations in both tables, with the signs of the first's leading eigenvector."""
    matrices = [np.corrcoef(np.transpose(table)) for table in (first, second)]
    signs = np.sign(np.linalg.eigh(matrices[0])[1][:, -1])
    return [(signs @ r @ signs - len(r)) / len(r) / (len(r) - 1) for r in matrices]


def rejections(tables):
    return (pd.concat(tables)["p_value"] <= 0.05).mean()


def test_finds_a_loss_and_a_gain(change):
    table = change.table
    assert table["verdict"].tolist() == [UNCHANGED, "weakened", "strengthened"]
    assert table["effect"].tolist() == pytest.approx([0, -0.5, 0.55], abs=0.13)
    inside = table["effect"].between(table["chance_low"], table["chance_high"])
    assert inside.tolist() == [True, False, False]
    assert table["p_value"].min() == 2 / (change.n_resamples + 1)
    assert table["n_resamples"]["M1"] < table["n_resamples"]["M2"] == change.n_resamples
    assert "weakened" in repr(change)


def test_correlations_are_those_of_normal_scores(data, change):
    reference, test, labels = data
    scores = [
        norm.ppf((table.loc[:, labels == "M2"].rank() - 0.5) / 60) for table in (reference, test)
    ]
    found = change.table.loc["M2", ["cor_reference", "cor_test"]].tolist()
    assert found == pytest.approx(signed_mean_correlation(*scores), abs=1e-5)


def test_a_batch_of_shuffles_equals_brute_force(data):
    pool = PooledSamples.of(data[0].to_numpy(), data[1].to_numpy()[:45], np.zeros(105, int))
    module = ShuffledModule.of(pool, np.arange(40))
    groups = pool.shuffle(np.random.default_rng(0), 5)
    values = pool.values[:, module.columns]
    expected = [signed_mean_correlation(values[group], values[~group]) for group in groups]
    found = Shuffles(pool, groups).correlations(module)[0].T
    assert found == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize(("samples", "method"), [(20, "default"), (20, "k-means"), (47, "fine")])
def test_valid_for_modules_found_in_half_of_a_real_cohort(samples, method):
    cohort = mp.datasets.leukemia()[0]
    rates = benchmark.false_positives(cohort, samples, method, tests=60, seed=0, genes=500)
    assert rates["default"] == rates["shifted and rescaled"] <= 7.5


def test_valid_for_clusters_that_a_fine_cut_has_split():
    rates = benchmark.false_positives(benchmark.COHORTS["simulated"](), 60, "fine", 300, seed=1)
    assert rates["default"] <= 7.5 < 30 < rates["modules held fixed"]


def test_modules_found_in_pure_noise_fool_only_the_independent_test():
    noise = mp.simulate([], samples=200, background=400)[0]
    rates = benchmark.false_positives(noise, 20, "k-means", tests=36, seed=0, genes=300)
    assert rates["default"] <= 7.5 < 80 < rates["modules held fixed"]


def test_finds_halved_correlations():
    assert benchmark.power(runs=10, seed=0, detect=False)["called weakened"] >= 90


def test_shifts_scales_and_input_order_change_nothing(data, change):
    reference, test, labels = data
    rng = np.random.default_rng(0)
    moved = test * rng.lognormal(size=180) + rng.normal(0, 9, 180)
    again = mp.ChangeTest(reference.iloc[::-1], moved.iloc[:, ::-1], labels.iloc[::-1])
    pd.testing.assert_frame_equal(again.table, change.table)


@pytest.mark.parametrize(
    "options",
    [
        {"samples": 100, "test_samples": 12, "correlation": 0.95},
        {"samples": 12, "test_samples": 100, "correlation": 0.1},
    ],
)
def test_unequal_groups_are_not_a_change(options):
    data = mp.simulate([10] * 200, background=0, **options)
    assert 0.01 <= rejections([mp.ChangeTest(*data, independent=True, n_resamples=199).table]) < 0.1


def test_gaps_in_one_group_are_not_a_change():
    reference, _, labels = mp.simulate([20] * 100, background=0)
    test = mp.simulate([20] * 100, background=0, missing=0.3)[1]
    table = mp.ChangeTest(reference, test, labels, independent=True, n_resamples=199).table
    assert abs(table["effect"].mean()) < 0.025
    assert rejections([table]) < 0.1


def test_one_outlier_is_no_change_and_is_named():
    reference, test, labels = mp.simulate([40], correlation=0.1, negative=0, background=60)
    reference.loc["r07", labels == "M1"] += 30
    row = mp.ChangeTest(reference, test, labels, independent=True).table.loc["M1"]
    assert row["verdict"] == UNCHANGED
    assert "'r07' in reference" in row["note"]


def test_reversed_signs_weaken_and_new_mixed_signs_strengthen():
    reference, test, labels = mp.simulate(
        [40, 40], correlation=[0.6, 0], test_correlation=0.6, negative=0.5
    )
    test.iloc[:, :40:2] *= -1
    verdicts = mp.ChangeTest(reference, test, labels, independent=True).table["verdict"]
    assert verdicts.tolist() == ["weakened", "strengthened"]


def test_strata_remove_a_change_that_is_only_the_mix_of_batches():
    sizes, options = [20] * 10, {"samples": 120, "background": 0, "negative": 0}
    tight, _, labels = mp.simulate(sizes, correlation=0.7, **options)
    loose = mp.simulate(sizes, correlation=0.1, seed=1, **options)[1] + 0.3
    reference = pd.concat([tight[:100], loose[:20]])
    test = pd.concat([tight[100:], loose[20:]])
    batch = {sample: sample[0] for sample in [*tight.index, *loose.index]}
    plain, within = (
        mp.ChangeTest(reference, test, labels, strata=strata, n_resamples=399).table
        for strata in (None, batch)
    )
    assert (plain["verdict"] == "weakened").all()
    assert (within["verdict"] == UNCHANGED).all()
    assert abs(within["effect"].mean()) < 0.05


def test_paired_samples_with_the_same_ids(data):
    reference, test, labels = data
    donors = pd.Series(range(60), reference.index)
    paired = mp.ChangeTest(reference, test.set_axis(reference.index)[:55], labels, strata=donors)
    assert paired.table["verdict"].tolist() == [UNCHANGED, "weakened", "strengthened"]
    assert "5 samples left out" in paired.note


def test_shuffles_stay_within_strata(data):
    stratum = np.arange(120) % 7
    pool = PooledSamples.of(data[0].to_numpy(), data[1].to_numpy(), stratum)
    for group in pool.shuffle(np.random.default_rng(0), 10):
        assert np.array_equal(np.bincount(stratum[group]), np.bincount(stratum[:60]))
        assert not group[:60].all()


def test_one_changed_module_among_fifty_passes_the_fdr():
    data = mp.simulate([8] * 50, correlation=0.7, test_correlation=[0] + [0.7] * 49, background=0)
    assert mp.ChangeTest(*data).table.loc["M1", "verdict"] == "weakened"
    row = mp.ChangeTest(*data, n_resamples=99).table.loc["M1"]
    assert (row["verdict"], "raise n_resamples" in row["note"]) == (UNCHANGED, True)


def test_tiny_absent_and_overlapping_modules(data):
    reference, test, labels = data
    genes = list(labels.index[labels == "M2"])
    sets = {"all": genes, "part": genes[:20], "tiny": genes[:2], "absent": ["x", "y", "z"]}
    verdicts = mp.ChangeTest(reference, test, sets, n_resamples=399).table["verdict"]
    assert verdicts[list(sets)].tolist() == ["weakened"] * 2 + ["not scored"] * 2
    nothing = mp.ChangeTest(reference, test, {"tiny": genes[:2]}, independent=True)
    assert nothing.table["verdict"].tolist() == ["not scored"]


def test_sparse_counts_give_finite_results(data):
    reference, test = ((table > 1.6).astype(float) for table in data[:2])
    table = mp.ChangeTest(reference, test, data[2], n_resamples=199).table
    assert np.isfinite(table.select_dtypes("number")).all(axis=None)


def test_same_numbers_on_any_threads_or_workers(data, change, monkeypatch):
    spawn = multiprocessing.get_context("spawn")
    for executor in (ThreadPoolExecutor(3), ProcessPoolExecutor(1, spawn)):
        with executor:
            assert mp.ChangeTest(*data, executor=executor).table.equals(change.table)
    for threads in (1, 3):
        monkeypatch.setattr(work, "thread_count", lambda threads=threads: threads)
        assert mp.ChangeTest(mp.Preservation(*data)).table.equals(change.table)
    assert not mp.ChangeTest(*data, seed=1).table.equals(change.table)


def test_progress_and_cancel(data):
    seen = []
    with work.watch(on_progress=lambda *step: seen.append(step)):
        mp.ChangeTest(*data, n_resamples=500)
    assert seen[-1] == ("Shuffling samples", 500, 500)
    seen.clear()
    watching = work.watch(on_progress=lambda *s: seen.append(s), cancelled=lambda: len(seen) > 8)
    with watching, pytest.raises(work.Cancelled):
        mp.ChangeTest(*data, n_resamples=10**7)
    assert len(seen) < 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_resamples": 0}, "n_resamples"),
        ({"seed": -1}, "seed"),
        ({"alpha": 5}, "alpha"),
        ({"independent": "no"}, "True or False"),
        ({"strata": "batch"}, "Series or dict"),
        ({"strata": {"r01": "a"}}, "59 of 60 samples have no stratum"),
        ({"strata": pd.Series(["a", "b"], ["r01", "r01"])}, "two strata"),
        ({"strata": {f"{g}{n:02}": g for g in "rt" for n in range(1, 61)}}, "both groups have"),
    ],
)
def test_bad_options(data, options, message):
    with pytest.raises(mp.InputError, match=message):
        mp.ChangeTest(*data, **options)
