import pickle

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

import modpres_widgets as mp
from modpres_widgets.data.errors import InputWarning
from modpres_widgets.detection.names import colour_names
from modpres_widgets.work import Cancelled, watch
from tests.detection.oracles import example, from_r, partition


@pytest.fixture(scope="module")
def expression():
    return from_r("simulated")


@pytest.fixture(scope="module")
def tree(expression):
    return mp.detect_modules(expression, min_size=15)


def assert_equals_r(tree, cut, merged):
    assert tree.unmerged_labels.to_dict() == cut.to_dict()
    assert partition(tree.labels) == partition(merged)


def test_equals_r_on_the_example():
    expected = from_r("modules_b_cell")
    assert_equals_r(mp.detect_modules(example("b_cell")), expected["cut"], expected["merged"])


def test_equals_r_with_gaps(tree):
    expected = from_r("modules_simulated")
    assert_equals_r(tree, expected["cut"], expected["merged"])
    assert tree.table["branches"].max() > 1


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("signed", {"network": "signed"}),
        ("hybrid", {"network": "signed hybrid", "beta": 5}),
        ("adjacency", {"dissimilarity": "adjacency", "beta": 3}),
    ],
)
def test_equals_r_in_other_networks(name, options):
    expected = from_r("modules_t_cell")
    found = mp.detect_modules(example("t_cell", 3), min_size=15, **options)
    assert_equals_r(found, expected[f"{name}.cut"], expected[f"{name}.merged"])


@pytest.mark.parametrize("correlation", ["bicor", "spearman"])
def test_robust_correlations_equal_r_before_merging(correlation):
    found = mp.detect_modules(example("t_cell", 3), min_size=15, correlation=correlation)
    expected = from_r("modules_t_cell")[f"{correlation}.cut"]
    assert found.unmerged_labels.to_dict() == expected.to_dict()


def test_equals_the_tutorial(reference_data):
    folder = reference_data / "mouse_liver"
    found = mp.detect_modules(pd.read_csv(folder / "tutorial_female.csv.gz", index_col=0).T)
    expected = pd.read_csv(folder / "tutorial_modules.csv", index_col=0)
    assert partition(found.unmerged_labels) == partition(expected["cut"])
    assert partition(found.labels) == partition(expected["merged"])


@pytest.mark.parametrize("options", [{}, {"tau": 0.6}, {"cut": "tree"}])
def test_order_and_thread_count_change_nothing(options):
    expression = example("t_cell", 2)
    shuffled = expression.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    with threadpool_limits(1):
        labels = mp.detect_modules(expression, **options).labels
    with threadpool_limits(3):
        again = mp.detect_modules(shuffled, **options).labels
    assert list(again.index) == list(shuffled.columns)
    assert again.to_dict() == labels.to_dict()


@pytest.mark.parametrize(
    "change",
    [
        {"min_size": 40},
        {"deep_split": 4},
        {"cut_height": 0.9},
        {"merge_height": 0},
        {"min_kme": 0.6},
        {"cut": "height", "cut_height": 0.9},
        {"assign": "none"},
    ],
)
def test_recut_equals_a_fresh_detection(expression, tree, change):
    before, recut = tree.labels, tree.recut(**change)
    fresh = mp.detect_modules(expression, **{"min_size": 15} | change)
    pd.testing.assert_series_equal(recut.labels, fresh.labels)
    assert not recut.labels.equals(before)
    assert tree.labels.equals(before)


def test_recut_does_not_change_the_network(tree):
    with pytest.raises(TypeError, match="not 'beta'"):
        tree.recut(beta=8)


def test_labels_carry_the_settings_that_repeat_them(expression):
    found = mp.detect_modules(expression, network="signed", min_size=12, min_kme=0.5)
    for labels in (found.labels, found.unmerged_labels):
        settings = labels.attrs["detection"]
        assert mp.detect_modules(expression, **settings).labels.equals(labels)


def test_eigengenes_are_first_components():
    expression = example("t_cell", 3)
    found = mp.detect_modules(expression)
    assert list(found.eigengenes) == list(found.table.index)
    for name, eigengene in found.eigengenes.items():
        genes = expression.loc[eigengene.index, found.labels == name]
        scaled = (genes - genes.mean()) / genes.std()
        first = np.linalg.svd(scaled, full_matrices=False)[0][:, 0]
        np.testing.assert_allclose(eigengene, first * np.sign(first @ scaled.mean(axis=1)), 0, 1e-7)


def test_eigengenes_with_gaps_equal_r(tree):
    expected = from_r("eigengenes_simulated").rename(columns=lambda name: name.removeprefix("ME"))
    found = tree.recut(merge_height=0).eigengenes
    np.testing.assert_allclose(found, expected[found.columns], atol=1e-6)


def test_a_sample_that_a_whole_module_lacks():
    expression, _, labels = mp.simulate([120, 40, 8], correlation=0.7, background=0, missing=0.02)
    expression.loc[expression.index[0], labels == "M2"] = np.nan
    found = mp.detect_modules(expression, min_size=6)
    assert partition(found.labels) == partition(labels)
    assert np.isfinite(found.eigengenes).all(axis=None)


def test_low_kme_genes_are_unassigned():
    expression = mp.simulate([100, 80], background=100)[0]
    found = mp.detect_modules(expression)
    kept = found.recut(min_kme=0.4).labels
    assert (kept != found.labels).any()
    for name, eigengene in found.eigengenes.items():
        kme = expression.loc[:, found.labels == name].corrwith(eigengene)
        assert frozenset(kme.index[kme.abs() >= 0.4]) in partition(kept)


def test_modules_are_named_after_their_best_match():
    _, test, labels = mp.simulate([120, 90, 60, 40], background=0)
    # M1 is the larger part of the reference's "blue", M2 the smaller, and M4 is unknown to it.
    reference = labels.replace({"M1": "blue", "M2": "blue", "M3": "turquoise", "M4": "grey"})
    renamed = mp.detect_modules(test).named_after(reference)
    sizes = {"blue": 120, "brown": 90, "turquoise": 60, "yellow": 40}
    assert renamed.labels.value_counts().to_dict() == sizes
    assert list(renamed.recut(min_size=50).eigengenes) == ["blue", "brown", "turquoise"]


def test_names_never_run_out():
    names = colour_names(1000)
    assert len(set(names)) == 1000
    assert names[435] == "turquoise.1"


def test_unusable_genes_are_grey_and_counted(expression, tree):
    with pytest.warns(InputWarning, match="flat"):
        found = mp.detect_modules(expression.copy().assign(flat=1.0, empty=np.nan), min_size=15)
    assert found.labels.to_dict() == tree.labels.to_dict() | {"flat": "grey", "empty": "grey"}
    assert "2 unusable genes" in repr(found)


def test_unlinked_genes_form_no_module():
    expression, _, labels = mp.simulate([35], correlation=0.9, background=900)
    assert partition(mp.detect_modules(expression, tau=0.7).labels) == partition(labels)


def test_no_module_at_all(tree):
    empty = tree.recut(min_size=600)
    assert set(empty.labels) == {"grey"}
    assert empty.eigengenes.shape == (30, 0)
    assert empty.named_after(tree).table.empty
    assert "No branch qualifies" in empty._repr_html_()


def test_survives_pickling(tree):
    assert (
        pickle.loads(pickle.dumps(tree))
        .recut(min_size=40)
        .table.equals(tree.recut(min_size=40).table)
    )


def test_reports_progress_and_can_be_cancelled():
    seen = []
    with (
        watch(
            on_progress=lambda label, *_: seen.append(label),
            cancelled=lambda: "Topological overlap" in seen,
        ),
        pytest.raises(Cancelled),
    ):
        mp.detect_modules(example("t_cell", 2))
    assert seen[0] == "Adjacency"
    assert "Clustering" not in seen
