"""What a study promises its user."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse, stats
from threadpoolctl import threadpool_limits

import modpres_widgets as mp
from modpres_widgets.statistics import scores
from tests.statistics import brute_force


@pytest.fixture(scope="module")
def data():
    return mp.simulate(
        [80, 40, 25], samples=30, test_correlation=[0.5, 0.15, 0], background=100, missing=0.02
    )


@pytest.fixture(scope="module")
def study(data):
    return mp.Preservation(*data)


def test_summary_follows_from_z_and_ranks(study):
    summary, z = study.summary, study.z
    assert np.allclose(z, (study.observed - study.null_mean) / study.null_sd)
    assert np.allclose(summary["z_density"], z.iloc[:, :4].median(axis=1))
    assert np.allclose(summary["z_connectivity"], z.iloc[:, 4:].median(axis=1))
    assert np.allclose(summary["z_summary"], summary[["z_density", "z_connectivity"]].mean(axis=1))
    assert np.allclose(summary["median_rank"], study.observed.rank(ascending=False).median(axis=1))
    assert summary["verdict"].tolist() == ["strong", "moderate", "no evidence"]
    assert study.controls["kind"].to_dict() == {"grey": "unassigned", "random": "random"}


def test_a_cutoff_within_the_error_is_borderline(study):
    z, error = study.summary.loc["M2", ["z_summary", "z_summary_se"]]
    moved = study.at(cutoffs=(z + error / 2, 50)).summary
    assert moved["borderline"].tolist() == [False, True, False]
    assert moved["verdict"].tolist() == ["moderate", "no evidence", "no evidence"]


def test_order_orientation_and_threads_change_nothing(data, study):
    reference, test, labels = data
    shuffled = [
        table.sample(frac=1, random_state=1).T.sample(frac=1, random_state=2)
        for table in (reference, test)
    ]
    for threads in 1, 3:
        with threadpool_limits(threads):
            other = mp.Preservation(shuffled[0], shuffled[1].T, labels[::-1])
            assert_frame_equal(other.summary, study.summary, check_exact=True)
    assert not study.at(seed=1).summary.equals(study.summary)


@pytest.mark.parametrize(
    "changes",
    [
        {"beta": 9.5},
        {"tau": 0.3},
        {"network": "signed", "beta": 12},
        {"correlation": "bicor"},
        {"seed": 4},
        {"max_module_size": 30},
    ],
)
def test_at_equals_a_fresh_study_and_leaves_the_old_one(data, study, changes):
    before = study.summary
    moved, fresh = study.at(**changes), mp.Preservation(*data, **changes)
    assert_frame_equal(moved.summary, fresh.summary)
    assert_frame_equal(moved.controls, fresh.controls)
    assert_frame_equal(moved.statistics("all"), fresh.statistics("all"))
    assert_frame_equal(study.summary, before)


def test_new_labels_equal_a_fresh_study(data, study):
    labels = data[2].replace("M3", "M2")
    assert_frame_equal(study.at(labels=labels).summary, mp.Preservation(*data[:2], labels).summary)


def test_a_new_threshold_samples_nothing(study, monkeypatch):
    before = study.summary
    monkeypatch.setattr(scores, "sample_moments", None)
    monkeypatch.setattr(scores.exact_nulls, "mean_row_ratios", None)
    assert not study.at(beta=11).summary.equals(before)
    assert_frame_equal(study.at(tau=0.4).at(beta=6).summary, before)


def test_changing_a_table_does_not_change_the_study(study):
    before, table = study.summary, study.summary
    table.loc[:, "z_summary"] = 0.0
    assert_frame_equal(study.summary, before)


def test_a_pickled_study_gives_the_same_numbers(study):
    assert_frame_equal(pickle.loads(pickle.dumps(study)).summary, study.summary)


def test_small_and_absent_modules_keep_their_rows_with_the_reason(data):
    reference, test, labels = data
    labels = labels.copy()
    labels.iloc[-6:] = ["one", "two", "two", "three", "three", "three"]
    study = mp.Preservation(reference, test.drop(columns=labels.index[labels == "M3"]), labels)
    summary = study.summary
    assert summary.loc[["M3", "one", "two"], "verdict"].eq("not scored").all()
    assert "none of its 25 genes" in summary.loc["M3", "note"]
    assert "needs 3 genes" in summary.loc["two", "note"]
    assert np.isfinite(summary.loc["three", "z_summary"])
    long = study.statistics("all")
    assert (long["z"].notna() == (long["note"] == "")).all()
    assert study.permutation_test(20, statistics="all").p_values.loc["M3"].isna().all()


def test_a_module_of_all_genes_says_why_it_has_no_density_z(data):
    study = mp.Preservation(*data[:2], dict.fromkeys(data[0].columns, "everything"))
    assert "all score the same" in study.summary.loc["everything", "note"]
    assert study.z.loc["everything", ["prop_var_explained", "mean_adj"]].isna().all()


def test_a_module_may_be_called_gold_or_random(data):
    study = mp.Preservation(*data[:2], data[2].replace({"M1": "gold", "M2": "random"}))
    table = study.to_wgcna()
    assert table["moduleSize"][["gold", "random", "(gold)"]].tolist() == [80, 40, 122]
    assert list(study.controls.index) == ["grey", "(random)"]


def test_max_module_size_caps_and_says_so(study):
    capped = study.at(max_module_size=30)
    assert capped.to_wgcna()["moduleSize"].tolist()[:4] == [30, 30, 25, 30]
    assert "scored on 30" in capped.summary.loc["M1", "note"]
    assert capped.summary.loc["M1", "z_summary"] < study.summary.loc["M1", "z_summary"]


def test_cor_kme_all_and_separability_equal_brute_force(study):
    sides = [brute_force.Dense(table, beta=6) for table in (study.data.reference, study.data.test)]
    ours = study.statistics(["cor_kme_all", "separability"]).set_index(["statistic", "module"])
    everything, members = np.arange(len(study.data.genes)), study.modules.members
    expected = [
        abs(brute_force.correlation(*(s.kme(g, everything) for s in sides))) for g in members
    ]
    assert np.allclose(ours.loc["cor_kme_all", "observed"], expected)
    similar = np.corrcoef([sides[1].eigengene(genes) for genes in members]) - np.eye(3)
    assert np.allclose(ours.loc["separability", "observed"], 1 - similar.max(axis=1))


def test_p_values_do_not_underflow(study):
    table = study.statistics(["mean_cor"])
    assert np.allclose(table["log10_p"], stats.norm.logsf(table["z"]) / np.log(10))
    assert table["log10_p"].min() < -310
    assert np.allclose(table["log10_p_bonferroni"], np.minimum(table["log10_p"] + np.log10(3), 0))
    assert np.allclose(
        10 ** table["log10_fdr"], stats.false_discovery_control(10 ** table["log10_p"])
    )


def test_quality_alone_equals_that_of_the_study(data, study):
    assert_frame_equal(mp.Quality(data[0], data[2]).summary, study.quality.summary)


def test_a_high_beta_on_noise_stays_accurate():
    data = mp.simulate([30], samples=400, correlation=0.02, background=50)
    study = mp.Preservation(*data, beta=40)
    sides = [brute_force.Dense(table, beta=40) for table in (study.data.reference, study.data.test)]
    expected = brute_force.statistics(*sides, *[study.modules["M1"]] * 2).iloc[0]
    assert np.allclose(study.observed.loc["M1"], expected[study.observed.columns], 1e-4, 0)


@pytest.mark.parametrize(
    "option",
    [
        {"beta": -1},
        {"network": "both"},
        {"correlation": "kendall"},
        {"seed": 1.5},
        {"cutoffs": (10, 2)},
        {"precision": 0},
        {"max_module_size": 1},
    ],
)
def test_bad_options_are_named(data, study, option):
    for make in (lambda: mp.Preservation(*data, **option), lambda: study.at(**option)):
        with pytest.raises(mp.InputError, match=next(iter(option))):
            make()


def test_unknown_names_are_refused(study):
    with pytest.raises(TypeError, match="power"):
        study.at(power=6)
    with pytest.raises(mp.InputError, match="mean_adj"):
        study.statistics(["density"])


def test_names_stay_text_in_the_display(data):
    study = mp.Preservation(*data[:2], data[2].replace("M1", "<img src=x>"))
    assert "<img" not in study._repr_html_()
    assert "<img src=x>" in repr(study)


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_no_gene_by_gene_matrix_is_held():
    data = mp.simulate([100, 50], samples=12, background=11_850, missing=0.01)
    with threadpool_limits(2):
        assert peak_bytes(lambda: mp.Preservation(*data).summary) < 12_000**2 * 4 / 6


def planted_graph(size, seed):
    rng = np.random.default_rng(seed)
    links = np.hstack(
        [rng.integers(0, size, (2, 3 * size)), rng.integers(0, 60, (2, 400)) ** 2 // 60]
    )
    a = sparse.coo_array((np.ones(links.shape[1]), tuple(links)), (size, size))
    return ((a + a.T) > 0).astype(float)


def test_sparse_networks_stay_sparse_and_equal_dense_ones():
    def study(size, form):
        genes = [f"p{number}" for number in range(size)]
        labels = pd.Series(["planted"] * 60 + ["loose"] * 200, genes[:260])
        matrices = [form(planted_graph(size, seed)) for seed in (0, 1)]
        return mp.Preservation.from_adjacency(*matrices, labels, genes=genes)

    small, dense = study(400, lambda a: a), study(400, lambda a: a.toarray())
    assert_frame_equal(small.statistics("all"), dense.statistics("all"))
    assert_frame_equal(small.permutation_test(60).table, dense.permutation_test(60).table)
    assert small.summary["verdict"].to_dict() == {"loose": "no evidence", "planted": "strong"}
    kim = planted_graph(400, 1).toarray()[:60, :60]
    kim = kim.sum(axis=1) - kim.diagonal()
    conformity = small.statistics("mean_conformity").set_index("module")["observed"]
    assert conformity["planted"] == pytest.approx(np.mean(kim / np.sqrt(kim.sum())))
    assert peak_bytes(lambda: repr(study(30_000, lambda a: a))) < 100e6
    with pytest.raises(mp.InputError, match="beta"):
        small.at(beta=3)
