import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import modpres_widgets as mp
from modpres_widgets.data.matrices import match_adjacency

EXPRESSION, _, LABELS = mp.simulate([200, 100], background=50, samples=20)
ADJACENCY = EXPRESSION.corr().abs()
EXPECTED = ADJACENCY.to_numpy() * (1 - np.eye(350))
SHUFFLED = ADJACENCY.sample(frac=1, random_state=0)
REORDERED = SHUFFLED[SHUFFLED.index]


@pytest.mark.parametrize(
    ("matrix", "genes"),
    [
        (SHUFFLED, None),
        (np.ascontiguousarray(REORDERED), REORDERED.index),
        (np.asfortranarray(REORDERED), REORDERED.index),
        (sparse.coo_matrix(REORDERED), REORDERED.index),
    ],
)
def test_every_form_gives_the_sorted_matrix(matrix, genes):
    matched = match_adjacency(matrix, None, LABELS, genes=genes)
    result = matched.matrices[0]
    assert sparse.issparse(result) == sparse.issparse(matrix)
    np.testing.assert_array_equal(sparse.csr_array(result).toarray(), EXPECTED)
    assert matched.report.modules["used"].tolist() == [200, 100]
    assert "adjacency matrix" in str(matched.report)


def test_shared_genes_precision_and_the_callers_diagonal():
    single = ADJACENCY.astype(np.float32)
    matched = match_adjacency(single, ADJACENCY.iloc[5:, 5:], LABELS)
    assert matched.matrices[0].dtype == np.float32
    np.testing.assert_array_equal(matched.matrices[1], EXPECTED[5:, 5:])
    assert (np.diag(single) == 1).all()


def test_position_counts_only_where_there_are_no_ids():
    matched = match_adjacency(EXPECTED, EXPECTED, LABELS.tolist())
    assert sorted(map(int, matched.genes[matched.modules["M2"]])) == list(range(200, 300))
    with pytest.raises(mp.InputError, match="never by position"):
        match_adjacency(ADJACENCY, None, LABELS.tolist())
    with pytest.raises(mp.InputError, match="genes="):
        match_adjacency(ADJACENCY, EXPECTED, LABELS)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "nan"), (-0.2, "-0.2"), (0.999, "symmetric")]
)
def test_a_bad_entry_is_named(convert, value, cause):
    matrix = EXPECTED.copy()
    matrix[300, 340] = value
    with pytest.raises(mp.InputError, match=cause) as error:
        match_adjacency(convert(matrix), None, LABELS, genes=LABELS.index)
    assert "'g301' and 'g341'" in str(error.value)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (EXPRESSION, "square"),
        (ADJACENCY.rename(columns={"g001": "x"}), "'g001'"),
        (ADJACENCY.rename({"g001": "g002"}), "duplicate"),
        (ADJACENCY.reset_index(), "only numbers"),
        (pd.DataFrame(), "at least 4"),
    ],
)
def test_bad_matrices(matrix, cause):
    with pytest.raises(mp.InputError, match=cause):
        match_adjacency(matrix, None, LABELS)
