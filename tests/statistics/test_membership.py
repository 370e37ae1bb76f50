import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import modpres_widgets as mp
from modpres_widgets.statistics import module_measures
from tests.statistics.analysis_data import (
    SETS,
    adjacencies,
    awkward_study,
    flipped_study,
    forbid,
    from_r,
    matrix_study,
    r_study,
)


@pytest.mark.parametrize("data", SETS)
def test_eigengenes_kme_and_hubs_match_r(data):
    found = getattr(mp.Membership(r_study()), data)
    for ours, name in (found.eigengenes, "eigengenes"), (found.kme, "kme"):
        expected = from_r(f"{data}_{name}")
        assert_allclose(ours.loc[expected.index, expected.columns], expected, atol=1e-7)
    expected = from_r(f"{data}_modules")
    assert_allclose(found.table["prop_var_explained"], expected["prop_var_explained"], rtol=1e-7)
    assert found.table["hub_gene"].tolist() == expected["hub"].tolist()


@pytest.mark.parametrize("network", ["unsigned", "signed", "signed hybrid"])
@pytest.mark.parametrize("data", SETS)
def test_connectivity_matches_r(network, data):
    expected = from_r(f"{data}_genes")
    genes = mp.Membership(r_study().at(network=network)).genes.set_index("gene")
    for name in "kim", "mar":
        found = genes.loc[expected.index, f"{name}_{data}"]
        assert_allclose(found, expected[f"{name} {network}"], rtol=1e-5)


def test_factorizability_is_from_the_singular_values():
    table = mp.Membership(r_study()).table
    for name in "blue", "green":  # more genes than samples, and fewer
        values = r_study().data.test.iloc[:, r_study().modules[name]]
        d = np.linalg.svd((values - values.mean()) / values.std(), compute_uv=False)
        assert table.loc[name, "factorizability_test"] == pytest.approx(d[0] ** 4 / (d**4).sum())


@pytest.mark.parametrize("settings", [{"beta": 3}, {"tau": 0.6}, {"max_module_size": 50}])
def test_awkward_modules_match_brute_force(settings):
    study = awkward_study(**settings)
    membership, a = mp.Membership(study), adjacencies(study, "test")
    for name in "large", "shared", "pair":
        genes = membership.test.genes.query("module == @name")
        kim = a[np.ix_(study.modules[name], study.modules[name])].sum(axis=1)
        assert_allclose(genes["kim"], kim, rtol=1e-4)
        assert_allclose(genes["conformity"], kim / np.sqrt(kim.sum() or 1), rtol=1e-4)
        kme = study.data.test.corrwith(membership.test.eigengenes[name])
        assert_allclose(membership.test.kme[name], kme, atol=1e-9)
        assert_allclose(genes["kme"], kme[genes["gene"]], atol=1e-9)
    table = membership.table
    assert "only one" in table.loc["single", "note"]
    assert "none of its genes" in table.loc["absent", "note"]
    assert table.loc[["single", "absent"], "prop_var_explained_test"].isna().all()
    assert ("no links" in table.loc["pair", "note"]) == ("tau" in settings)


def test_factorizability_with_gaps_is_of_the_filled_profiles():
    study = awkward_study()
    d = np.linalg.svd(study.test.profiles.filled[study.modules["small"]], compute_uv=False)
    found = mp.Membership(study).table.loc["small", "factorizability_test"]
    assert found == pytest.approx(d[0] ** 4 / (d**4).sum())


def test_one_table_equals_the_reference_of_a_study():
    alone = mp.Membership(from_r("reference"), from_r("labels")["reference"], beta=5)
    reference = mp.Membership(r_study()).reference
    pd.testing.assert_frame_equal(alone.table, reference.table)
    pd.testing.assert_frame_equal(alone.genes, reference.genes)
    assert alone.test is None


def test_hubs_are_the_best_of_each_module():
    membership = mp.Membership(r_study())
    for by in "kim", "kme":
        strength = membership.genes.set_index("gene").query("module == 'yellow'")[f"{by}_reference"]
        hubs = membership.hubs(4, by=by).query("module == 'yellow'")
        assert hubs["gene"].tolist() == strength.abs().nlargest(4).index.tolist()


def test_side_by_side_kme_share_a_direction():
    membership = mp.Membership(flipped_study()[0])
    assert membership.table.loc["mixed", "test_sign"] == -1
    assert membership.genes["kme_reference"].corr(membership.genes["kme_test"]) > 0.9


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_adjacency_matrices_give_connectivity_alone(convert):
    membership = mp.Membership(matrix_study(r_study(), convert))
    expected = mp.Membership(r_study()).genes
    assert_allclose(membership.genes["mar_test"], expected["mar_test"], rtol=1e-5)
    assert "hub_gene_test" in repr(membership)
    with pytest.raises(mp.InputError, match="needs expression data"):
        membership.kme  # noqa: B018


def test_a_new_beta_finds_no_eigengene_again(monkeypatch):
    before = mp.Membership(r_study()).table
    forbid(monkeypatch, module_measures, "eigengene", "kme", "sweep")
    after = mp.Membership(r_study().at(beta=2)).table
    assert after["factorizability_test"].equals(before["factorizability_test"])


def test_kept_results_go_with_the_study():
    study = awkward_study(max_module_size=50)
    for analysis in mp.Membership, mp.Separability, mp.Relationships, mp.InGroupProportion:
        repr(analysis(study))
    owners = [weakref.ref(each) for each in (study, study.modules, study.test.profiles)]
    del study
    gc.collect()
    assert [owner() for owner in owners] == [None] * 3


def test_bad_input():
    with pytest.raises(mp.InputError, match=r"study\.at"):
        mp.Membership(r_study(), beta=3)
    with pytest.raises(mp.InputError, match="labels"):
        mp.Membership(from_r("reference"))
