import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pandas as pd
import pytest

import modpres_widgets as mp


@pytest.fixture(scope="module")
def data():
    reference, same, labels = mp.simulate([60, 40], background=100)
    lost = mp.simulate([60, 40], test_correlation=[0.5, 0], background=100)[1][:40]
    return reference, {"same": same, "lost": lost, "fewer genes": same.iloc[:, 10:]}, labels


@pytest.fixture(scope="module")
def cohorts(data):
    return mp.Cohorts(*data, network="signed")


def rows_of(cohorts, reference, test):
    table = cohorts.table.set_index(["reference", "test", "module"]).sort_index()
    return table.loc[reference, test]


def assert_same_rows(found, study):
    pd.testing.assert_frame_equal(found, study.summary, check_index_type=False)


@pytest.mark.parametrize("beta", [12, 7])
def test_each_cohort_equals_a_study_of_its_own(data, cohorts, beta):
    reference, tests, labels = data
    moved = cohorts.at(beta=beta)
    for name, test in tests.items():
        alone = mp.Preservation(reference, test, labels, network="signed", beta=beta)
        assert_same_rows(rows_of(moved, "reference", name), alone)
        assert moved.study(name).data.names == ("reference", name)


def test_the_reference_is_shared_where_the_genes_are(data, cohorts):
    same, lost, fewer = cohorts.studies.values()
    assert same.reference is lost.reference
    assert same.quality.scores[0].summary() is lost.quality.scores[0].summary()
    assert "name" not in data[0].attrs
    assert fewer.reference.size == same.reference.size - 10


def test_matrix_keeps_the_order_given(cohorts):
    assert list(cohorts.matrix()) == ["same", "lost", "fewer genes"]
    assert cohorts.matrix("verdict").loc["M2", "lost"] == "no evidence"
    assert "fewer genes" in repr(cohorts)


def test_both_directions(data):
    a, b, labels = data[0], data[1]["lost"], data[2]
    own = {"a": labels, "b": labels.replace({"M1": "only", "M2": "grey"})}
    both = mp.Cohorts.both_directions({"a": a, "b": b}, own)
    assert list(both.studies) == [("a", "b"), ("b", "a")]
    assert_same_rows(rows_of(both, "b", "a"), mp.Preservation(b, a, own["b"]))
    assert both.study("b").data.test_modules.names == ("only",)
    assert both.matrix().index.tolist() == [("a", "M1"), ("a", "M2"), ("b", "only")]


def test_several_references_with_one_labelling(data):
    reference, tests, labels = data
    cohorts = mp.Cohorts([reference, tests["same"]], tests["lost"], labels.to_dict())
    assert list(cohorts.studies) == [("reference 1", "test"), ("reference 2", "test")]
    assert cohorts.study("test", "reference 2").data.reference.index[0] == "t01"
    with pytest.raises(mp.InputError, match="Several references"):
        cohorts.study("test")


def test_an_executor_gives_the_same_table(data, cohorts):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        remote = mp.Cohorts(*data, network="signed", executor=executor)
        moved = remote.at(beta=5, executor=executor)
    pd.testing.assert_frame_equal(remote.table, cohorts.table)
    pd.testing.assert_frame_equal(moved.table, cohorts.at(beta=5).table)


def test_bad_input_names_the_cohort(data):
    reference, tests, labels = data
    with pytest.raises(mp.InputError, match="reference → odd"):
        mp.Cohorts(reference, {**tests, "odd": tests["same"].add_prefix("x")}, labels)
    with pytest.raises(mp.InputError, match="at least one test"):
        mp.Cohorts(reference, {}, labels)
    with pytest.raises(mp.InputError, match="none for the reference 'lost'"):
        mp.Cohorts.both_directions(tests, {"same": labels})
    with pytest.raises(TypeError):
        mp.Cohorts(reference, tests, labels, power=6)
