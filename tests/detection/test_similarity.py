import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

import modpres_widgets as mp
from modpres_widgets.detection import memory
from modpres_widgets.detection.similarity import similarity_matrix
from modpres_widgets.detection.steps import grow
from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.network.networks import CorrelationNetwork, MatrixNetwork
from modpres_widgets.network.profiles import Profiles
from tests.detection.oracles import overlap, without_diagonal


@pytest.fixture(scope="module")
def data():
    """More genes than one tile or one block holds, some with gaps."""
    expression = mp.simulate([400, 200], samples=25, background=403, missing=0.01)[0]
    return Profiles.of(expression), expression.corr().to_numpy()


@pytest.mark.parametrize(
    ("settings", "formula"),
    [
        (("unsigned", 6), lambda r: r**6),
        (("unsigned", 30), lambda r: r**30),
        (("signed", 12), lambda r: ((1 + r) / 2) ** 12),
        (("signed hybrid", 2.5), lambda r: np.maximum(r, 0) ** 2.5),
        (("unsigned", None, 0.5), lambda r: 1.0 * (abs(r) >= 0.5)),
    ],
)
@pytest.mark.parametrize("dissimilarity", ["tom", "adjacency"])
def test_similarity_follows_its_formula(data, settings, formula, dissimilarity):
    profiles, r = data
    network = CorrelationNetwork(profiles, Adjacency.of(*settings))
    similarity, genes = similarity_matrix(network, dissimilarity)
    expected = (overlap if dissimilarity == "tom" else without_diagonal)(formula(r))
    np.testing.assert_allclose(similarity, expected[np.ix_(genes, genes)], rtol=1e-4, atol=1e-9)
    np.testing.assert_array_equal(similarity, similarity.T)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_overlap_of_a_ready_matrix(data, form):
    a = without_diagonal(np.where(abs(data[1]) > 0.4, abs(data[1]), 0))
    similarity, genes = similarity_matrix(MatrixNetwork(form(a)), "tom")
    np.testing.assert_allclose(similarity, overlap(a)[np.ix_(genes, genes)], rtol=1e-5)


def test_memory_peaks_where_the_estimate_says():
    profiles = Profiles.of(mp.simulate([500], samples=20, background=2500)[0])
    grow(MatrixNetwork(1 - np.eye(3)), "tom")  # so that imports are not counted
    tracemalloc.start()
    with threadpool_limits(2):
        grow(CorrelationNetwork(profiles, Adjacency.of()), "tom")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak == pytest.approx(memory.BYTES_PER_PAIR * 3000**2, rel=0.15)


def test_too_many_genes_are_refused_with_the_number_that_fits(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 3.5e9)
    memory.check_memory(20_000)
    with pytest.raises(mp.InputError, match=r"30,000 genes needs 7\.2 GB.*enough for 20,000"):
        mp.detect_modules(mp.simulate([], samples=6, background=30_000)[0])


@pytest.mark.parametrize(
    ("membership", "limit_file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/job/memory.limit_in_bytes")],
)
def test_a_container_limit_counts(tmp_path, monkeypatch, membership, limit_file):
    (tmp_path / "cgroup").write_text(f"2:cpu:/\n{membership}\n")
    (tmp_path / "memory.max").write_text("max\n")
    (tmp_path / limit_file).parent.mkdir(parents=True)
    (tmp_path / limit_file).write_text("1000000\n")
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CONTROL_GROUPS", tmp_path)
    with pytest.raises(mp.InputError, match="memory"):
        memory.check_memory(1000)
