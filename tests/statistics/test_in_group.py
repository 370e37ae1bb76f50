import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import modpres_widgets as mp
from modpres_widgets.statistics import in_group as in_group_module
from tests.statistics.analysis_data import (
    awkward_study,
    correlations,
    forbid,
    from_r,
    matrix_study,
    r_study,
)


def test_matches_cluster_repro_on_human_and_chimp(reference_data):
    human, chimp, labels, expected = (
        pd.read_csv(reference_data / "human_chimp" / name, index_col=0)
        for name in ("human.csv.gz", "chimp.csv.gz", "modules.csv", "r_in_group_proportion.csv")
    )
    study = mp.Preservation(human.T, chimp.T, labels["human"])
    table = mp.InGroupProportion(study, n_resamples=0).table
    assert_allclose(table[["assigned", "igp"]], expected, rtol=1e-12)


@pytest.mark.parametrize("cutoff", [None, 0.3, 0.7])
def test_matches_brute_force_with_gaps_and_overlap(cutoff):
    study = awkward_study()
    r = correlations(study, "test") - 3 * np.eye(len(study.modules.genes))
    centroids = mp.Membership(study).test.eigengenes.dropna(axis=1)
    kme = centroids.apply(study.data.test.corrwith)
    module = kme.idxmax(axis=1).where(kme.max(axis=1) >= (cutoff or -1))
    together = module == module.iloc[r.argmax(axis=1)].to_numpy()

    in_group = mp.InGroupProportion(study, n_resamples=20).at(cutoff=cutoff)
    table, expected = in_group.table, together.groupby(module).agg(["size", "mean"])
    assert_allclose(table.loc[expected.index, ["assigned", "igp"]], expected)
    assert table["assigned"].sum() == module.notna().sum()
    assert in_group.assignments["module"].fillna("").tolist() == module.fillna("").tolist()
    curve = in_group.curve([cutoff or -1]).set_index("module")
    assert_allclose(curve.loc[expected.index, ["assigned", "igp"]], expected)
    assert (table.loc[["absent", "single"], "note"] != "").all()


def test_nothing_is_assigned_at_a_cutoff_of_one():
    table = mp.InGroupProportion(r_study(), cutoff=1).table
    assert table[["igp", "p_value"]].isna().all(axis=None)
    assert (table["note"] == "no gene is assigned to it").all()


def test_the_null_is_the_statistic_of_shuffled_labels():
    study, labels = r_study(), from_r("labels")["reference"]
    rng = np.random.default_rng(0)
    shuffles = (labels.set_axis(rng.permutation(labels.index)) for _ in range(150))
    studies = (study.at(labels=each, test_labels=None) for each in shuffles)
    null = np.nan_to_num([mp.InGroupProportion(s, n_resamples=0).table["igp"] for s in studies])
    table = mp.InGroupProportion(study, n_resamples=2000).table
    assert_allclose(table["null_mean"], null.mean(axis=0), atol=3 * null.std() / np.sqrt(150))
    assert_allclose(table["p_value"], (null >= table["igp"].to_numpy()).mean(axis=0), atol=0.1)


def test_p_is_uniform_for_shuffled_labels():
    reference, test, labels = mp.simulate([30] * 5, samples=20, negative=0, background=50)
    study = mp.Preservation(reference, test, labels)
    rng, p = np.random.default_rng(1), []
    for seed in range(60):
        shuffled = study.at(labels=labels.set_axis(rng.permutation(labels.index)), seed=seed)
        p += mp.InGroupProportion(shuffled, n_resamples=39).table["p_value"].dropna().tolist()
    assert np.mean(p) == pytest.approx(0.5, abs=0.06)
    assert 0.02 <= np.mean(np.array(p) <= 0.05) <= 0.085


def test_a_new_cutoff_or_beta_only_counts(monkeypatch):
    in_group = mp.InGroupProportion(r_study())
    before = in_group.table
    forbid(monkeypatch, in_group_module, "nearest_neighbours", "kme", "run_batches")
    assert in_group.at(cutoff=0.5).table["assigned"].sum() < before["assigned"].sum()
    pd.testing.assert_frame_equal(mp.InGroupProportion(r_study().at(beta=9)).table, before)


def test_bad_input():
    with pytest.raises(mp.InputError, match="cutoff"):
        mp.InGroupProportion(r_study(), cutoff=2)
    with pytest.raises(mp.InputError, match="needs expression data"):
        mp.InGroupProportion(matrix_study(r_study()))
