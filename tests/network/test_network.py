"""Profiles, adjacency, the sweep and eigengenes against dense, textbook arithmetic."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from modpres_widgets.data.errors import InputError
from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.network.correlation import correlate
from modpres_widgets.network.eigengenes import eigengene, kme, nested_eigengenes
from modpres_widgets.network.hypergeometric import log10_hypergeometric_tail
from modpres_widgets.network.networks import CorrelationNetwork, MatrixNetwork
from modpres_widgets.network.profiles import Profiles


def expression(samples, genes, missing=0.0, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(samples, 3)) @ rng.normal(size=(3, genes))
    x += rng.normal(size=x.shape) + rng.normal(size=genes) * 10
    gappy = rng.random(genes) < 0.4
    x[(rng.random(x.shape) < missing) & gappy] = np.nan
    return x


@pytest.mark.parametrize(
    ("correlation", "missing"), [("pearson", 0), ("pearson", 0.3), ("spearman", 0)]
)
def test_correlations_are_pairwise_complete(correlation, missing):
    x = expression(25, 60, missing).round(1)
    profiles = Profiles.of(x, correlation)
    expected = pd.DataFrame(x).corr(correlation).to_numpy()
    complete = np.flatnonzero(~np.isnan(x).any(axis=0))
    whole = profiles.take(complete)
    assert np.allclose(correlate(profiles, profiles), expected, atol=1e-12)
    assert np.allclose(correlate(whole, profiles), expected[complete], atol=1e-12)
    assert np.allclose(correlate(profiles, whole), expected[:, complete], atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_pair_with_no_shared_variation_is_uncorrelated(dtype):
    nan = np.nan
    x = np.array([[1, 1, 1, 1, 1, 9], [1, 2, 4, 3, 7, nan], [nan, nan, nan, 1, 2, 3]]).T
    x = np.column_stack([x, [1, 3, 2, nan, nan, nan], [0.1] * 6])
    profiles = Profiles.of(x).astype(dtype)
    r = correlate(profiles, profiles)
    assert r[0, 1] == r[2, 3] == r[4, 1] == 0


def textbook(r, network, beta):
    base = {"unsigned": abs(r), "signed": (1 + r) / 2, "signed hybrid": np.maximum(r, 0)}
    return base[network] ** beta


@pytest.mark.parametrize("network", ["unsigned", "signed", "signed hybrid"])
@pytest.mark.parametrize("beta", [0.3, 0.5, 1, 2, 3, 4.5, 6, 7, 7.3, 12, 20, 31])
def test_adjacency_at_any_beta(network, beta):
    r = np.linspace(-1, 1, 41).round(2)
    assert np.allclose(Adjacency.of(network, beta)(r), textbook(r, network, beta), 1e-12, 1e-40)


@pytest.mark.parametrize(
    "settings",
    [{"beta": 0}, {"beta": np.nan}, {"beta": "6"}, {"tau": 2}, {"beta": 6, "tau": 0.5}],
)
def test_bad_thresholds_are_refused(settings):
    with pytest.raises(InputError, match=r"beta|tau"):
        Adjacency.of(**settings)


@pytest.mark.parametrize(("genes", "beta"), [(1, 6), (50, 6), (1700, 6), (500, 40)])
def test_the_sweep_equals_dense_sums(genes, beta):
    x = expression(30, genes, 0.1)
    a = pd.DataFrame(x).corr().abs().to_numpy() ** beta
    np.fill_diagonal(a, 0)
    groups = [np.arange(0, genes, 2), np.arange(0, genes, 3), np.arange(0)]
    between = [[a[np.ix_(one, other)].sum() for other in groups] for one in groups]
    for network in (
        CorrelationNetwork(Profiles.of(x), Adjacency.of(beta=beta)),
        MatrixNetwork(a),
        MatrixNetwork(sparse.csr_array(a)),
    ):
        k, squares = network.connectivity(np.arange(genes))
        assert np.allclose(k, a.sum(1), rtol=5e-5, atol=0)
        assert np.allclose(squares, (a * a).sum(1), rtol=1e-4, atol=0)
        assert np.allclose(network.totals_between(groups), between, rtol=1e-5)


@pytest.mark.parametrize(("samples", "genes"), [(8, 1), (8, 40), (90, 40), (40, 300), (1100, 1050)])
def test_the_eigengene_is_the_first_singular_vector(samples, genes):
    x = expression(samples, genes)
    profiles = Profiles.of(x)
    scaled = stats.zscore(x)
    expected = np.linalg.svd(scaled, full_matrices=False)[0][:, 0]
    expected *= np.sign(expected @ scaled.mean(axis=1))
    assert np.allclose(eigengene(profiles), expected, atol=1e-8)
    assert np.allclose(kme(profiles, expected), scaled.T @ expected / np.sqrt(samples))


def test_stacked_single_precision_eigengenes_converge_on_pure_noise():
    rng = np.random.default_rng(1)
    profiles = Profiles.of(rng.normal(size=(60, 900))).astype(np.float32)
    stack = profiles.take(np.array([rng.permutation(900)[:400] for _ in range(40)]))
    sizes = [3, 20, 59, 60, 400]
    for size, vectors in zip(sizes, nested_eigengenes(stack, sizes), strict=True):
        z = stack.z[:, :size]
        explained = np.square(z @ vectors[..., None]).sum(axis=(1, 2))
        largest = np.linalg.svd(z, compute_uv=False)[:, 0] ** 2
        assert np.mean(largest - explained) < 0.02 * largest.std()


def test_hypergeometric_tail_equals_scipy():
    rng = np.random.default_rng(0)
    total = rng.integers(1, 3000, 300)
    a, b = rng.integers(0, total + 1, (2, 300))
    k = rng.integers(np.maximum(a + b - total, 0), np.minimum(a, b) + 1)
    expected = stats.hypergeom.logsf(k - 1, total, a, b) / np.log(10)
    assert np.allclose(log10_hypergeometric_tail(k, a, b, total), expected, atol=1e-9)
