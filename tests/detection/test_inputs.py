import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import modpres_widgets as mp
from tests.detection.oracles import example, from_r, partition


@pytest.fixture(scope="module")
def expression():
    return from_r("simulated")


@pytest.fixture(scope="module")
def adjacency(expression):
    return expression.corr() ** 6


def test_a_ready_adjacency_gives_the_modules_of_r(expression, adjacency):
    expected = from_r("modules_simulated")
    alone = mp.detect_modules(adjacency=adjacency.iloc[::-1], min_size=15)
    assert alone.labels.to_dict() == expected["cut"].to_dict()
    assert "not merged" in repr(alone)
    assert "detection" not in alone.labels.attrs
    merged = mp.detect_modules(expression, adjacency=adjacency, min_size=15)
    assert partition(merged.labels) == partition(expected["merged"])


@pytest.mark.parametrize("form", [np.array, sparse.coo_matrix])
def test_arrays_take_their_ids_from_genes(adjacency, form):
    tree = mp.detect_modules(adjacency=form(adjacency), genes=adjacency.index, min_size=15)
    assert tree.labels.to_dict() == from_r("modules_simulated")["cut"].to_dict()


def test_an_array_without_ids_is_labelled_in_its_order(adjacency):
    labels = mp.detect_modules(adjacency=adjacency.to_numpy(), min_size=15).labels
    assert list(labels.index) == [str(row) for row in range(500)]
    assert partition(labels.set_axis(adjacency.index)) == partition(
        from_r("modules_simulated")["cut"]
    )


def test_mistakes_with_a_ready_adjacency(expression, adjacency):
    with pytest.raises(mp.InputError, match="adjacency=matrix"):
        mp.detect_modules(adjacency)
    with pytest.raises(mp.InputError, match="leave out beta"):
        mp.detect_modules(adjacency=adjacency, beta=6)
    with pytest.raises(mp.InputError, match="'g001'"):
        mp.detect_modules(expression.iloc[:, 1:], adjacency=adjacency)
    with pytest.raises(mp.InputError, match="between 0 and 1"):
        mp.detect_modules(adjacency=expression.corr())
    with pytest.raises(mp.InputError, match="need the expression"):
        mp.detect_modules(adjacency=adjacency).recut(min_kme=0.3)
    with pytest.raises(mp.InputError, match="Give an expression table"):
        mp.detect_modules()


@pytest.mark.parametrize("analysis", [mp.detect_modules, mp.SoftThreshold])
def test_a_transposed_table_is_never_clustered_by_sample(analysis):
    upright = example("b_cell", 2)
    nameless = pd.DataFrame(upright.to_numpy().T)
    with pytest.raises(mp.InputError, match="transposed"):
        analysis(nameless)
    expected = analysis(upright).table
    pd.testing.assert_frame_equal(analysis(upright.T).table, expected)
    pd.testing.assert_frame_equal(analysis(nameless, genes_in="rows").table, expected)


@pytest.mark.parametrize(
    "options",
    [
        {"min_size": 1},
        {"min_size": 20.5},
        {"min_size": 500},
        {"deep_split": 5},
        {"deep_split": "2"},
        {"cut": "static"},
        {"assign": True},
        {"cut_height": 99},
        {"merge_height": -0.1},
        {"merge_height": np.nan},
        {"min_kme": 2},
        {"dissimilarity": "euclidean"},
        {"beta": 0},
        {"genes": ["g001"]},
    ],
)
def test_a_bad_setting_is_named(expression, options):
    with pytest.raises(mp.InputError, match=next(iter(options))):
        mp.detect_modules(expression, **options)
