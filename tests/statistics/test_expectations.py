import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp
from modpres_widgets.statistics import scores
from modpres_widgets.statistics.verdicts import verdict_sentence


@pytest.fixture(scope="module")
def data():
    return mp.simulate(
        [150, 60, 60, 2],
        samples=80,
        test_samples=25,
        correlation=[0.5, 0.5, 0, 0.5],
        test_correlation=[0.5, 0, 0, 0.5],
    )


@pytest.fixture(scope="module")
def expected(data):
    return mp.Expectations(mp.Preservation(*data))


def test_yardsticks_agree_with_studies_made_by_hand(data, expected):
    reference, test, labels = data
    rng = np.random.default_rng(5)
    sets = {f"set {n}": list(rng.choice(labels.index, 150, replace=False)) for n in range(10)}
    random = mp.Preservation(reference, test, sets, precision=0.1).summary["z_summary"]
    shuffled = [reference.sample(frac=1, random_state=rng) for _ in range(4)]
    splits = [
        mp.Preservation(x[:55], x[55:], labels, precision=0.1).summary["z_summary"]["M1"]
        for x in shuffled
    ]
    row = expected.table.loc["M1"]
    assert expected.split_sizes == (55, 25)
    assert row["z_random"] == pytest.approx(random.mean(), abs=1.5 * random.std())
    assert row["z_split"] == pytest.approx(np.mean(splits), rel=0.25)
    assert row["z_random_low"] < row["z_random"] < row["z_random_high"] < row["z_summary"]
    assert "optimistic" in repr(expected)


def test_a_new_beta_samples_nothing_and_equals_a_fresh_start(data, expected, monkeypatch):
    fresh = mp.Expectations(mp.Preservation(*data, beta=9)).table
    monkeypatch.setattr(scores, "sample_moments", None)
    pd.testing.assert_frame_equal(expected.at(beta=9).table, fresh)
    assert not fresh.equals(expected.table)


@pytest.mark.parametrize("change", [{"seed": 3}, {"tau": 0.5}, {"max_module_size": 40}])
def test_nothing_stale_is_reused(data, change):
    first = mp.Expectations(mp.Preservation(*data))
    fresh = mp.Expectations(mp.Preservation(*data, **change))
    pd.testing.assert_frame_equal(first.at(**change).table, fresh.table)


def test_a_reference_too_small_to_split():
    study = mp.Preservation(*mp.simulate([40], samples=7, test_samples=30, background=80))
    expected = mp.Expectations(study)
    assert expected.split_sizes is None
    assert expected.table[["z_random", "z_split"]].notna().to_numpy().tolist() == [[True, False]]
    assert "parts of" not in verdict_sentence(study, "M1", expected)


def test_adjacency_matrices_get_random_sets_only(data):
    matrices = [table.corr().abs() ** 6 for table in data[:2]]
    table = mp.Expectations(mp.Preservation.from_adjacency(*matrices, data[2])).table
    assert table.loc["M1", "z_random"] < table.loc["M1", "z_summary"]
    assert table["z_split"].isna().all()


@pytest.mark.parametrize(
    ("module", "phrases"),
    [
        ("M1", ["strong evidence", "more than random gene sets", "optimistic"]),
        ("M2", ["no evidence", "only a change test can show"]),
        ("M3", ["no evidence", "could hardly have shown"]),
        ("M4", ["was not scored", "too small"]),
    ],
)
def test_verdict_sentences(expected, module, phrases):
    sentence = verdict_sentence(expected.study, module, expected)
    assert [phrase for phrase in phrases if phrase not in sentence] == []
    assert sentence.endswith(".")
    assert ". " not in sentence


def test_verdict_warns_of_a_strong_score_that_any_genes_reach():
    reference, test, labels = mp.simulate([300, 300], background=0)
    study = mp.Preservation(reference, test, {"any": list(labels.index[::2])})
    sentence = verdict_sentence(study, "any", mp.Expectations(study))
    assert "but no more than random gene sets" in sentence


def test_verdict_alone_and_with_the_wrong_expectations(expected):
    study = expected.study
    assert verdict_sentence(study, "M2").endswith("does not show that it has changed.")
    assert "weak to moderate" in verdict_sentence(study.at(cutoffs=(2, 999)), "M1", expected)
    with pytest.raises(mp.InputError, match="another study"):
        verdict_sentence(study.at(seed=1), "M1", expected)
