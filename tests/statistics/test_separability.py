from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import modpres_widgets as mp
from tests.statistics.analysis_data import (
    SETS,
    adjacencies,
    awkward_study,
    from_r,
    matrix_study,
    r_study,
)


def test_eigengene_separability_matches_r():
    separability = mp.Separability(r_study())
    expected = from_r("preservation").drop("grey")[["separability.qual", "separability.pres"]]
    assert_allclose(separability.table[[f"eigengene_{s}" for s in SETS]], expected, rtol=1e-7)
    reference, test = (1 - from_r(f"{data}_eigengenes").corr() for data in SETS)
    assert_allclose(separability.matrix("eigengene", "test"), test, atol=1e-7)
    assert_allclose(separability.matrix(data="difference"), test - reference, atol=1e-7)


@pytest.mark.parametrize("settings", [{"beta": 2}, {"tau": 0.4}])
def test_average_separability_matches_brute_force(settings):
    study = awkward_study(**settings)
    a = adjacencies(study, "test")
    np.fill_diagonal(a, np.nan)
    separability = mp.Separability(study)
    matrix, pairs = separability.matrix("average", "test"), separability.pairs
    pairs = pairs.set_index(["module", "module_b"])

    def mean(first, second):
        return np.nanmean(a[np.ix_(study.modules[first], study.modules[second])])

    for x, y in combinations(["large", "shared", "small"], 2):
        expected = 1 - mean(x, y) / np.sqrt(mean(x, x) * mean(y, y))
        assert matrix.loc[y, x] == pytest.approx(expected, abs=1e-5)
        assert pairs.loc[(x, y), "average_test"] == matrix.loc[x, y]
    assert matrix.loc[["absent", "single"]].isna().all(axis=None)
    assert separability.table.loc[["absent", "single"], "note"].str.contains("genes").all()
    assert separability.order("average")[-1] == "single"


def test_names_the_pairs_to_merge():
    separability = mp.Separability(r_study())
    assert separability.to_merge()[["module", "module_b"]].to_numpy().tolist() == [
        ["blue", "brown"]
    ]
    assert separability.to_merge(data="test").empty
    assert len(separability.to_merge(2)) == 6
    assert separability.table.loc["brown", "closest_eigengene_test"] == "blue"
    assert "blue + brown" in repr(separability)


def test_order_puts_close_modules_together():
    labels = from_r("labels")["reference"].replace({"blue": "a", "brown": "z"})
    order = mp.Separability(r_study().at(labels=labels)).order()
    assert abs(order.index("a") - order.index("z")) == 1


def test_the_eigengenes_of_a_pair():
    found = mp.Separability(r_study()).eigengenes("blue", "green").query("data == 'test'")
    expected = from_r("test_eigengenes").loc[found["sample"], ["blue", "green"]]
    assert_allclose(found[["eigengene", "eigengene_b"]], expected, atol=1e-7)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_adjacency_matrices_have_the_average_kind(convert):
    separability = mp.Separability(matrix_study(r_study(), convert))
    expected = mp.Separability(r_study()).matrix("average")
    pd.testing.assert_frame_equal(separability.matrix(), expected, atol=1e-5)
    assert "average separability" in repr(separability)
    with pytest.raises(mp.InputError, match="needs expression data"):
        separability.matrix("eigengene")


def test_a_lone_module_says_why_it_has_none():
    separability = mp.Separability(mp.Preservation(*mp.simulate([30], background=30)))
    assert "no other module" in separability.table.loc["M1", "note"]
    assert separability.order() == ["M1"]


def test_bad_input():
    with pytest.raises(mp.InputError, match="takes a study"):
        mp.Separability(from_r("test"))
    with pytest.raises(mp.InputError, match="cutoff"):
        mp.Separability(r_study(), cutoff=-1)
    with pytest.raises(mp.InputError, match="kind"):
        mp.Separability(r_study()).matrix("mean")
