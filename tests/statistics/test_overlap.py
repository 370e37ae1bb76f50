from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import modpres_widgets as mp
from modpres_widgets.statistics import overlap as overlap_module
from tests.statistics.analysis_data import awkward_study, forbid, from_r, r_study

STATISTICS = ["accuracy", "minus_log_p", "co_clustering"]
R_NAMES = ["accuracy", "minusLogFisherP", "coClustering"]


def test_matches_r():
    overlap = mp.Overlap(r_study())
    counts, p, expected = from_r("overlap_counts"), from_r("overlap_p"), from_r("preservation")
    assert_allclose(overlap.counts.loc[counts.index, counts.columns], counts)
    assert_allclose(10 ** overlap.log10_p.loc[p.index, p.columns], p, rtol=1e-7)
    assert_allclose(overlap.table.loc[expected.index, STATISTICS], expected[R_NAMES], rtol=1e-7)
    assert overlap.table.index[-1] == "grey"


def test_matches_r_on_human_and_chimp(reference_data):
    folder = reference_data / "human_chimp"
    labels, counts, expected = (
        pd.read_csv(folder / f"{name}.csv", index_col=0)
        for name in ("modules", "r_overlap_counts", "r_preservation")
    )
    overlap = mp.Overlap(labels["human"], labels["chimp"])
    table = overlap.table
    assert_allclose(overlap.counts.loc[counts.index, counts.columns], counts)
    assert_allclose(table[STATISTICS].clip(upper=200), expected.loc[table.index, R_NAMES], 1e-7)
    assert table.loc["turquoise", "minus_log_p"] > 350  # R stops at 200
    assert table.loc["red", ["best_match", "most_significant_match"]].tolist() == ["brown", "black"]


def test_labels_alone_equal_a_study_in_any_order():
    labels = from_r("labels")
    alone = mp.Overlap(labels["reference"].sample(frac=1, random_state=0), labels["test"][::-1])
    pd.testing.assert_frame_equal(alone.table, mp.Overlap(r_study()).table)


def test_cells_list_their_genes():
    labels, overlap = from_r("labels"), mp.Overlap(r_study())
    for cell in overlap.cells.itertuples():
        both = (labels["reference"] == cell.module) & (labels["test"] == cell.test_module)
        assert overlap.genes(cell.module, cell.test_module) == labels.index[both].tolist()
        assert cell.count == both.sum()


@pytest.mark.parametrize("size", [2, 3, 4])
def test_co_clustering_counts_tuplets(size):
    labels = from_r("labels")
    found = labels.loc[labels["reference"] == "brown", "test"]
    together = [len(set(each)) == 1 and each[0] != "grey" for each in combinations(found, size)]
    table = mp.Overlap(r_study(), tuplet_size=size).table
    assert table.loc["brown", "co_clustering"] == pytest.approx(np.mean(together))


@pytest.mark.parametrize("module", ["blue", "grey"])
def test_z_matches_shuffled_labels_with_overlapping_test_sets(module):
    labels = from_r("labels")
    sets = {name: list(genes) for name, genes in labels.groupby("test").groups.items()}
    sets["both"] = sets["red"][:20] + sets["black"][:10]
    compared = ["grey"] if module == "grey" else [name for name in sets if name != "grey"]
    member = np.array([labels.index.isin(sets[name]) for name in compared], dtype=int)
    own = (labels["reference"] == module).to_numpy(int)
    shuffled = np.random.default_rng(0).permuted(np.tile(own, (20_000, 1)), axis=1)
    counts, n = np.vstack([own, shuffled]) @ member.T, own.sum()
    log_p = stats.hypergeom.logsf(np.arange(n + 1)[:, None] - 1, 120, member.sum(axis=1), n)
    values = np.array(
        [
            counts.max(axis=1) / n,
            -np.take_along_axis(log_p, counts, axis=0).min(axis=1),
            (counts * (counts - 1)).sum(axis=1),
        ]
    )
    z = (values[:, 0] - values[:, 1:].mean(axis=1)) / values[:, 1:].std(axis=1)
    table = mp.Overlap(labels["reference"], sets, n_resamples=20_000).table
    assert_allclose(table.loc[module, [f"z_{name}" for name in STATISTICS]].tolist(), z, rtol=0.04)


def test_small_and_absent_modules_say_why():
    study = awkward_study()
    table = mp.Overlap(study.at(test_labels=study.modules.labels())).table
    assert table.loc["large", "accuracy"] == table.loc["single", "accuracy"] == 1
    assert "needs 2 genes" in table.loc["single", "note"]
    assert "none of its genes" in table.loc["absent", "note"]
    assert table.loc["absent", STATISTICS].isna().all()


def test_a_test_with_one_module_or_none():
    labels = from_r("labels")["reference"]
    table = mp.Overlap(labels, pd.Series("all", labels.index)).table
    assert table.loc["blue", STATISTICS].tolist() == [1, 0, 1]
    assert table["z_accuracy"].isna().all()
    assert "no Z" in table.loc["blue", "note"]
    assert (
        "no proper module" in mp.Overlap(labels, pd.Series(0, labels.index)).table["note"].iloc[0]
    )


def test_a_new_beta_draws_nothing(monkeypatch):
    table = mp.Overlap(r_study()).table
    forbid(monkeypatch, overlap_module, "_RandomOverlaps", "log10_hypergeometric_tail")
    pd.testing.assert_frame_equal(mp.Overlap(r_study().at(beta=3)).table, table)


def test_bad_input():
    with pytest.raises(mp.InputError, match="test_labels"):
        mp.Overlap(awkward_study())
    with pytest.raises(mp.InputError, match="share no gene"):
        mp.Overlap({"a": 1}, {"b": 1})
    with pytest.raises(mp.InputError, match="tuplet_size"):
        mp.Overlap(r_study(), tuplet_size=1)


def test_names_stay_text():
    labels = {"a": "<img>", "b": "<img>", "c": "x"}
    assert "&lt;img&gt;" in mp.Overlap(labels, labels)._repr_html_()
