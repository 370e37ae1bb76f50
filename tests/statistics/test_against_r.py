"""Preservation against R's WGCNA: committed output (tests/r/preservation.R) and public data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import modpres_widgets as mp

R = Path(__file__).parents[1] / "r" / "preservation"
PAIRWISE = ["meanSignAwareCorDat.pres", "meanAdj.pres", "meanMAR.pres", "meanAdj.qual"]
COMPARING = ["cor.kIM", "cor.cor", "cor.MAR"]
EIGENGENE = ["propVarExplained.pres", "meanSignAwareKME.pres", "cor.kME", "propVarExplained.qual"]


def read(path):
    return pd.read_csv(path, index_col=0).drop("gold", errors="ignore")


def simulated():
    return read(R / "reference.csv").T, read(R / "test.csv").T, read(R / "labels.csv")["module"]


def observed_columns(expected):
    # Ranks depend on the random row; R counts that row's genes twice in cor.kMEall.
    return [c for c in expected if not c.startswith(("Z", "log.p", "medianRank", "cor.kMEall"))]


def assert_equal(table, expected, columns, tolerance=1e-5):
    difference = (table.loc[expected.index, columns] - expected[columns]).abs()
    assert (difference < tolerance).all(axis=None), difference.max(skipna=False)


def assert_z_agrees(table, expected, columns=("Zsummary.pres", "Zsummary.qual")):
    expected = expected.drop("grey")[list(columns)]
    difference = (table.loc[expected.index, expected.columns] - expected).abs()
    assert (difference <= np.maximum(0.15 * expected.abs(), 2)).all(axis=None), difference


@pytest.mark.parametrize("network", ["unsigned", "signed", "signed hybrid"])
@pytest.mark.parametrize("data", ["simulated", "leukemia"])
def test_observed_values_and_zsummary(data, network):
    expected = read(R / f"{data}_{network.replace(' ', '_')}.csv")
    inputs = simulated() if data == "simulated" else mp.datasets.leukemia()
    table = mp.Preservation(*inputs, network=network).to_wgcna()
    columns = observed_columns(expected)
    # R lets the separability of the unassigned genes exceed 1.
    expected.update(expected.filter(regex="^separability").clip(upper=1))
    assert_equal(table, expected, columns)
    if "Zsummary.pres" in expected:
        assert_z_agrees(table, expected)


def test_every_column_of_r_is_filled_and_every_z_agrees():
    expected = read(R / "simulated_unsigned.csv")
    table = mp.Preservation(*simulated()).to_wgcna(n_resamples=400)
    assert table[expected.columns].notna().all(axis=None)
    assert_z_agrees(table, expected, [c for c in expected if c.startswith("Z")])


@pytest.mark.parametrize("correlation", ["bicor", "spearman"])
def test_robust_correlations(correlation):
    table = mp.Preservation(*simulated(), correlation=correlation).to_wgcna()
    assert_equal(table, read(R / f"simulated_{correlation}.csv"), PAIRWISE)


def test_missing_values():
    def with_gaps(table):
        row, column = np.indices(table.shape) + 1
        return table.mask(((row * 7 + column * 3) % 23 == 0) & (column % 3 == 0))

    reference, test, labels = simulated()
    study = mp.Preservation(with_gaps(reference), with_gaps(test), labels)
    assert_equal(study.to_wgcna(), read(R / "simulated_gaps.csv"), PAIRWISE + COMPARING)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_adjacency_matrices(form):
    *tables, labels = simulated()
    matrices = [form(table.corr().abs().to_numpy() ** 3) for table in tables]
    study = mp.Preservation.from_adjacency(*matrices, labels, genes=tables[0].columns)
    table, expected = study.to_wgcna(), read(R / "simulated_adjacency.csv")
    assert_equal(table, expected, observed_columns(expected))
    assert_z_agrees(table, expected)

    coefficients = read(R / "cluster_coeff.csv").groupby(labels.to_numpy())
    expected = pd.DataFrame(
        {
            "meanClusterCoeff.qual": coefficients["reference"].mean(),
            "meanClusterCoeff.pres": coefficients["test"].mean(),
            "cor.clusterCoeff": coefficients.corr()["test"][:, "reference"],
        }
    )
    assert_equal(table, expected, list(expected))


def test_human_and_chimpanzee(reference_data):
    folder = reference_data / "human_chimp"
    human, chimp = (mp.read_expression(folder / f"{name}.csv.gz") for name in ("human", "chimp"))
    labels = [mp.read_labels(folder / "modules.csv", column=name) for name in ("human", "chimp")]
    table = mp.Preservation(human, chimp, labels[0], test_labels=labels[1]).to_wgcna(n_resamples=50)
    expected = read(folder / "r_preservation.csv")
    assert table.loc[expected.index, expected.columns].notna().all(axis=None)
    table["minusLogFisherP"] = table["minusLogFisherP"].clip(upper=200)  # where R stops
    assert_equal(table, expected, observed_columns(expected))
    assert_equal(table, expected, ["cor.kMEall"], 0.01)
    assert_equal(table, expected, [c for c in expected if c.startswith("medianRank")], 1.01)
    assert_z_agrees(table, expected)


def test_mouse_liver(reference_data):
    folder = reference_data / "mouse_liver"
    female = mp.read_expression(folder / "female.xls.bz2", samples="F2_*")
    male = mp.read_expression(folder / "male.csv.bz2", samples="F2_*")
    labels = mp.read_labels(folder / "female.xls.bz2", column="module")
    table = mp.Preservation(female, male, labels).to_wgcna()
    expected = read(folder / "r_preservation.csv")
    assert_equal(table, expected, PAIRWISE + COMPARING)
    # Salmon has no clear first component in males, so its eigengene hangs on how gaps are filled.
    assert_equal(table, expected.drop("salmon"), EIGENGENE, 0.01)
    assert_z_agrees(table, expected)
