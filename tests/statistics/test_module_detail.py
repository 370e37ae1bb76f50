import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import modpres_widgets as mp
from modpres_widgets.data.annotation import attach
from modpres_widgets.statistics import module_detail
from modpres_widgets.statistics.module_detail import ModuleGenes, find_gene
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


def annotated_study():
    reference = from_r("reference")
    symbols = {"g001": "Alb", "g060": "Alb", "g120": "Ttr"}
    attach(reference, "gene_annotation", pd.DataFrame({"symbol": symbols}))
    return mp.Preservation(reference, from_r("test"), from_r("labels")["reference"], beta=5)


def test_the_table_matches_r_with_hubs_first():
    table = ModuleGenes(annotated_study(), "blue").table
    for data in SETS:
        kim = from_r(f"{data}_genes").loc[table.index, "kim unsigned"]
        assert_allclose(table[f"kim_{data}"], kim, rtol=1e-5)
        assert_allclose(table[f"kme_{data}"], from_r(f"{data}_kme").loc[table.index, "blue"], 1e-6)
    assert table["kim_reference"].is_monotonic_decreasing
    assert table.loc["g001", "symbol"] == "Alb"


def test_kme_shares_a_direction():
    table = ModuleGenes(flipped_study()[0], "mixed").table
    assert table["kme_reference"].corr(table["kme_test"]) > 0.9


@pytest.mark.parametrize(("module", "bins"), [("small", 60), ("large", 7)])
def test_heat_maps_are_mean_correlations_in_one_order(module, bins):
    study = awkward_study()
    detail = ModuleGenes(study, module)
    order = detail.table["kme_reference"].sort_values(ascending=False).index
    groups = np.array_split(order.to_numpy(), min(bins, len(order)))
    assert detail.bins(bins)["last_gene"].tolist() == [group[-1] for group in groups]
    for data, cells in detail.heat_maps(bins).groupby("data"):
        r = getattr(study.data, data)[order].corr()
        if len(groups) < len(order):
            r = r.mask(np.eye(len(r), dtype=bool))
        expected = [[np.nanmean(r.loc[a, b]) for b in groups] for a in groups]
        found = cells.pivot(index="row", columns="column", values="value")
        assert_allclose(found, expected, atol=1e-5)


def test_the_hub_network_has_both_sets():
    detail = ModuleGenes(r_study(), "yellow")
    nodes, edges = detail.hub_network(5)
    assert nodes["gene"].tolist() == detail.table.index[:5].tolist()
    r = from_r("test").corr()
    expected = np.array([r.loc[a, b] for a, b in zip(edges["gene"], edges["gene_b"], strict=True)])
    assert len(expected) == 10
    assert_allclose(edges["cor_test"], expected)
    assert_allclose(edges["adjacency_test"], np.abs(expected) ** 5)


@pytest.mark.parametrize("convert", [None, np.asarray, sparse.csr_array])
def test_edges_are_the_strongest(convert):
    study = awkward_study()
    a = pd.DataFrame(adjacencies(study, "test"), study.modules.genes, study.modules.genes)
    strongest = np.sort(a.to_numpy()[:400, :400][np.triu_indices(400, 1)])[::-1]
    detail = ModuleGenes(matrix_study(study, convert) if convert else study, "large")
    edges = detail.edges("test", max_edges=500)
    assert_allclose(edges["adjacency"], strongest[:500])
    assert_allclose(edges["adjacency"], [a.loc[x, y] for x, y, _ in edges.to_numpy()])
    assert len(detail.edges("test", min_adjacency=0.5)) == (strongest >= 0.5).sum()


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_adjacency_matrices_show_adjacencies(convert):
    detail = ModuleGenes(matrix_study(r_study(), convert), "green")
    order = detail.table.index
    assert list(detail.table) == ["kim_reference", "kim_test"]
    expected = (from_r("test")[order].corr().abs() ** 5).mask(np.eye(len(order), dtype=bool))
    assert_allclose(detail.heat_maps().query("data == 'test'")["value"], np.ravel(expected), 1e-6)
    assert detail.hub_network(3)[1]["adjacency_test"][0] == pytest.approx(expected.iloc[0, 1])


@pytest.mark.parametrize(("module", "size"), [("absent", 0), ("single", 1)])
def test_tiny_modules(module, size):
    detail = ModuleGenes(awkward_study(), module)
    nodes, edges = detail.hub_network()
    assert len(detail.table) == len(detail.bins()) == len(nodes) == size
    assert len(detail.heat_maps()) == 2 * size
    assert edges.empty
    assert detail.edges().empty
    assert "in the data" in repr(detail)


def test_a_new_beta_keeps_the_heat_maps(monkeypatch):
    before = ModuleGenes(r_study(), "blue").heat_maps()
    forbid(monkeypatch, module_detail, "group_totals")
    pd.testing.assert_frame_equal(ModuleGenes(r_study().at(beta=2), "blue").heat_maps(), before)


def test_finds_genes_by_id_or_annotation():
    study = annotated_study()
    assert find_gene(study, " alb").to_numpy().tolist() == [["g001", "blue"], ["g060", "green"]]
    assert find_gene(study, "G120").to_numpy().tolist() == [["g120", "grey"]]
    assert find_gene(study, "nothing").empty
    assert find_gene(study, "").empty
