import tracemalloc

import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp
from benchmarks.change_test import ranking_auc


def changes_of(*data, **settings):
    return mp.GeneChanges(mp.Preservation(*data, **settings))


def fisher_z(reference, test, n_reference, n_test):
    spread = np.sqrt(1 / (n_reference - 3) + 1 / (n_test - 3))
    return (np.arctanh(test) - np.arctanh(reference)) / spread


@pytest.mark.parametrize("seed", range(3))
def test_ranking_finds_a_scrambled_third(seed):
    assert ranking_auc(*mp.simulate([100, 60], seed=seed), seed).min() > 0.95


def test_core_is_the_genes_that_were_left_alone():
    reference, test, labels = mp.simulate([90, 60], scrambled=[1 / 3, 1])
    changes = changes_of(reference, test, labels)
    core, scrambled = set(changes.core("M1")), set(test.attrs["scrambled"])
    assert len(core & scrambled) <= 1
    assert len(core) >= 55
    assert len(changes.core("M2")) <= 2
    assert changes.summary.sum(axis=1).tolist() == [90, 60]
    assert "descriptive" in repr(changes)


def test_membership_equals_brute_force():
    reference, test, labels = mp.simulate([12], test_samples=25, background=5)
    genes = changes_of(reference, test, labels).genes("M1").set_index("gene")
    scaled = [
        (table - table.mean())[genes.index] / table[genes.index].std()
        for table in (reference, test)
    ]
    weights = pd.Series(np.linalg.svd(scaled[0])[2][0], genes.index)
    for gene, row in genes.iterrows():
        r = [x[gene].corr(x.drop(columns=gene) @ weights.drop(gene)) for x in scaled]
        r = np.sign(r[0]) * np.array(r)
        found = row[["membership_reference", "membership_test", "z"]].tolist()
        assert found == pytest.approx([*r, fisher_z(*r, 60, 25)])
    assert genes["z"].is_monotonic_increasing


@pytest.mark.parametrize(("size", "missing", "top"), [(900, 0, 40), (420, 0.1, 40), (5, 0, 100)])
def test_pairs_equal_brute_force(size, missing, top):
    reference, test, labels = mp.simulate([size], test_samples=30, missing=missing, background=3)
    tables = [table.iloc[:, :size] for table in (reference, test)]
    a, b = upper = np.triu_indices(size, 1)
    r = [table.corr().to_numpy()[upper] for table in tables]
    counts = [(seen.T @ seen)[upper] for seen in (x.notna().to_numpy(float) for x in tables)]
    z = fisher_z(*r, *counts)
    best = np.argsort(-np.abs(z))[:top]
    pairs = changes_of(reference, test, labels).pairs("M1", top=top)
    assert pairs["gene_a"].tolist() == labels.index[a[best]].tolist()
    assert pairs["gene_b"].tolist() == labels.index[b[best]].tolist()
    expected = np.transpose([r[0][best], r[1][best], z[best]])
    assert pairs[["cor_reference", "cor_test", "z"]].to_numpy() == pytest.approx(expected, abs=1e-4)


def test_a_large_module_needs_no_square_matrix():
    changes = changes_of(*mp.simulate([10_000], samples=20, background=0))
    tracemalloc.start()
    sizes = len(changes.pairs("M1")), len(changes.genes("M1"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sizes == (100, 10_000)
    assert peak < 10_000**2  # a byte a pair


@pytest.mark.filterwarnings("ignore:.*lost most genes")
@pytest.mark.parametrize("correlation", ["pearson", "spearman", "bicor"])
def test_gaps_and_tiny_or_absent_modules(correlation):
    reference, test, labels = mp.simulate([30], missing=0.1, background=5)
    sets = {"real": list(labels.index[:30]), "one": [labels.index[0]], "absent": ["x", "y"]}
    changes = changes_of(reference, test, sets, correlation=correlation)
    assert len(changes.core("real")) >= 27
    assert changes.genes("one")["status"].tolist() == ["unclear"]
    for name in ("one", "absent"):
        assert changes.core(name) == []
        assert changes.pairs(name).empty
    assert len(changes.table) == 31


def test_bad_requests():
    changes = changes_of(*mp.simulate([10], background=5))
    with pytest.raises(mp.InputError, match="no module 'M9'"):
        changes.genes("M9")
    with pytest.raises(mp.InputError, match="top"):
        changes.pairs("M1", top=0)
