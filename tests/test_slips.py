"""Slips that would give a plausible but wrong result must be refused or named."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import modpres_widgets as mp

REFERENCE, TEST, LABELS = mp.simulate([40, 30], samples=30, background=60)


def test_tables_without_ids_are_not_paired_in_silence():
    reference, test = (pd.DataFrame(table.to_numpy()) for table in (REFERENCE, TEST))
    labels = pd.Series(LABELS.to_numpy())
    with pytest.warns(mp.InputWarning, match="paired by position"):
        mp.Preservation(reference, test, labels)
    with pytest.raises(mp.InputError, match="counts differ"):
        mp.Preservation(reference, pd.DataFrame(TEST.to_numpy()[:, 5:]), labels)


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda: mp.Preservation(REFERENCE.corr(), TEST.corr(), LABELS), "from_adjacency"),
        (lambda: mp.Preservation(REFERENCE, {"a": TEST, "b": TEST}, LABELS), "Cohorts"),
        (lambda: mp.Preservation(REFERENCE, TEST, mp.detect_modules(REFERENCE)), r"\.labels"),
        (lambda: mp.Preservation.from_adjacency(np.eye(130), np.eye(130), LABELS), "genes="),
        (lambda: mp.Enrichment(mp.Preservation(REFERENCE, TEST, LABELS), ["g001"]), "name each"),
    ],
)
def test_the_wrong_kind_of_input_gets_its_remedy(call, remedy):
    with pytest.raises(mp.InputError, match=remedy):
        call()


def test_test_labels_that_hardly_match_are_diagnosed():
    other_case = LABELS.rename(lambda gene: gene if gene < "g010" else gene.upper())
    with pytest.warns(mp.InputWarning, match="test labels.*case"):
        study = mp.Preservation(REFERENCE, TEST, LABELS, test_labels=other_case)
    assert any("test labels" in text for text in study.at(labels=LABELS).report.warnings)
    with pytest.warns(mp.InputWarning, match="case"):
        mp.Overlap(LABELS, other_case)


def test_masked_values_are_missing():
    masked = np.ma.masked_greater(REFERENCE.to_numpy(), 2)
    table = mp.as_expression(masked, genes=REFERENCE.columns)
    assert np.array_equal(table.isna(), masked.mask)


@pytest.mark.parametrize("kind", ["estimated", "sparse", "unlogged"])
def test_counts_and_unlike_scales_are_named(kind):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(np.exp(TEST) / 3), TEST.index, TEST.columns)
    test = {
        "estimated": 40 * counts + 0.4 * (rng.random(counts.shape) < 0.2) * (counts > 0),
        "sparse": counts,
        "unlogged": 2 ** (TEST + 8),
    }[kind]
    with pytest.warns(mp.InputWarning, match="log scale" if kind == "unlogged" else "raw counts"):
        mp.Preservation(REFERENCE, test, LABELS)


def test_logging_twice_is_questioned():
    with pytest.warns(mp.InputWarning, match="already on a log scale"):
        mp.log_cpm(REFERENCE + 8)


@pytest.mark.parametrize(
    ("labels", "doubt"),
    [
        (LABELS.map({"M1": 0, "M2": 1, "grey": -1}), "unassigned='-1'"),
        (pd.Series(LABELS.index[::-1], LABELS.index), "label of its own"),
    ],
)
def test_doubtful_labels_are_named(labels, doubt):
    with pytest.warns(mp.InputWarning, match=doubt):
        mp.Preservation(REFERENCE, TEST, labels)


def test_modules_of_a_signed_network_are_not_scored_unsigned_in_silence():
    labels = mp.detect_modules(REFERENCE, network="signed", min_size=10).labels
    with pytest.warns(mp.InputWarning, match="network='signed'"):
        mp.Preservation(REFERENCE, TEST, labels)


def test_a_clique_is_scored_whether_it_is_kept_or_lost():
    reference = sparse.block_diag(list(map(sparse.coo_array, [np.ones((10, 10))] * 20)))
    test = sparse.block_diag(list(map(sparse.coo_array, [np.eye(10), *[np.ones((10, 10))] * 19])))
    study = mp.Preservation.from_adjacency(reference, test, np.repeat(np.arange(1, 21), 10))
    assert study.summary["verdict"].tolist() == ["no evidence", *["strong"] * 19]
    assert study.summary["note"].str.contains("density alone").all()


def test_every_missing_value_has_its_note():
    labels = LABELS.mask(LABELS.index.isin(LABELS.index[-2:]), "pair")
    study = mp.Preservation(REFERENCE, TEST, labels, tau=0.8)
    for result in study.permutation_test(30), mp.Expectations(study), mp.Relationships(study):
        gaps = result.table.isna().any(axis=1)
        assert gaps.any()
        assert (result.table.loc[gaps, "note"] != "").all()
