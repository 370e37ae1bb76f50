import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import modpres_widgets as mp
from modpres_widgets.data.match import match
from modpres_widgets.data.modules import match_labels
from tests.data.tables import saved

pytestmark = pytest.mark.filterwarnings("error::modpres_widgets.data.errors.InputWarning")


@pytest.fixture
def data():
    return mp.simulate([20, 10], background=10, samples=20)


def test_genes_and_labels_match_by_id(data):
    reference, test, labels = data
    matched = match(reference.iloc[::-1, ::-1], test.iloc[:, 3:].T, labels.iloc[::-1])
    np.testing.assert_array_equal(matched.reference, reference.iloc[:, 3:])
    np.testing.assert_array_equal(matched.test, test.iloc[:, 3:])
    assert matched.modules.labels().to_dict() == labels.iloc[3:].to_dict()
    assert matched.modules.listed_sizes == (20, 10)


def test_numeric_ids_match_their_text(data):
    reference, test, labels = data
    ids = np.arange(100, 140)
    sides = reference.set_axis(ids, axis=1), test.set_axis(ids.astype(str), axis=1)
    assert match(*sides, labels.set_axis(ids.astype(float))).modules.sizes.tolist() == [20, 10]


def test_labels_never_match_by_position(data):
    reference, test, labels = data
    with pytest.raises(mp.InputError, match="never by position"):
        match(reference, test, labels.tolist())
    entrez = reference.set_axis(range(1, 81, 2), axis=1)
    with pytest.raises(mp.InputError, match="never by position"):
        match(entrez, None, labels.reset_index(drop=True))


@pytest.mark.parametrize(
    ("values", "unassigned", "names", "outside"),
    [
        ([10, 2, 0, None], None, ("2", "10"), "0"),
        (["gold", "grey60", "Grey", np.nan], None, ("gold", "grey60"), "Grey"),
        ([0, 1, -1, -1], -1, ("0", "1"), "-1"),
        (["grey", "unassigned", "a", "a"], [], ("a", "grey", "unassigned"), "(unassigned)"),
    ],
)
def test_what_is_unassigned(values, unassigned, names, outside):
    genes = pd.Index(list("abcde"))
    modules = match_labels(pd.Series(values, index=genes[:4]), genes, unassigned=unassigned)
    assert (modules.names, modules.unassigned_name) == (names, outside)
    assert sorted([*modules.unassigned, *np.concatenate(modules.members)]) == [0, 1, 2, 3, 4]


def test_overlapping_and_absent_sets():
    modules = match_labels({"A": ["a", "b"], "B": {"b"}, "C": ["z"]}, pd.Index(list("abc")))
    assert modules.overlapping
    assert modules.indicator().toarray().tolist() == [[1, 0, 0], [1, 1, 0], [0, 0, 0]]
    with pytest.raises(mp.InputError, match="'A', 'B', 'C'"):
        modules["D"]


def test_unusable_genes_and_samples_are_dropped_and_named(data):
    reference, test, labels = data
    reference["g01"] = 0.1 + np.arange(20) % 2 * 1e-17
    reference["g05"] *= 1e-20
    test.iloc[:11, 1] = np.nan
    test.iloc[-1, 5:] = np.nan
    with pytest.warns(mp.InputWarning) as said:
        matched = match(reference, test, labels)
    assert all(name in str(said[0].message) for name in ["'g01'", "'g02'", "'t20'"])
    assert said[0].filename == __file__
    assert matched.test.shape == (19, 38)
    assert matched.report.dropped_genes.to_numpy().tolist() == [
        ["reference", "g01", "constant"],
        ["test", "g02", "mostly missing"],
    ]
    assert matched.report.dropped_samples["sample"].tolist() == ["t20"]


def test_a_module_that_loses_its_genes_stays_and_is_announced(data):
    reference, test, labels = data
    with pytest.warns(mp.InputWarning, match="'M2' keeps 0 of 10"):
        matched = match(
            reference.iloc[:, 1:], test.drop(columns=labels.index[labels == "M2"]), labels
        )
    assert matched.report.modules.to_numpy().tolist() == [
        [20, 19, 1, 1, 0, 0],
        [10, 0, 10, 0, 10, 0],
    ]


ENSEMBL = [f"ENSG{number:011}" for number in range(40)]
SYMBOLS = [f"Abc{number}" for number in range(40)]


@pytest.mark.parametrize(
    ("ours", "theirs", "cause"),
    [
        (SYMBOLS, [name.upper() for name in SYMBOLS], "40 ids would match.*case"),
        (ENSEMBL, [f"{name}.12" for name in ENSEMBL], "version suffix"),
        ([f"{n}-a_at" for n in range(40)], [f"X{n}.a_at" for n in range(40)], "X prefix"),
        (ENSEMBL, SYMBOLS, "different id types.*Ensembl human gene ids"),
        (SYMBOLS, ["1-Mar", *ENSEMBL[1:]], r"dates \('1-Mar'\)"),
    ],
)
def test_ids_that_do_not_match_are_diagnosed(data, ours, theirs, cause):
    reference, test, labels = data
    reference, other = reference.set_axis(ours, axis=1), test.set_axis(theirs, axis=1)
    with pytest.raises(mp.InputError, match=cause) as error:
        match(reference, other, labels.set_axis(ours))
    assert repr(ours[0]) in str(error.value)
    assert repr(theirs[0]) in str(error.value)
    with pytest.raises(mp.InputError, match=cause):
        match(reference, None, labels.set_axis(theirs))


def test_a_partial_match_is_diagnosed_too(data):
    reference, test, labels = data
    with pytest.warns(mp.InputWarning, match="14 ids would match.*case"):
        match(
            reference,
            test.rename(columns=lambda g: g if int(g[1:]) % 3 != 1 else g.upper()),
            labels,
        )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda r, t, m: (r, t.iloc[:3], m), "test has 3 samples"),
        (lambda r, t, m: (r, t.iloc[:, :3], m), "3 shared genes"),
        (lambda r, t, m: (r * 0, t, m), "constant"),
        (lambda r, t, m: (r * np.nan, t, m), "mostly missing"),
        (lambda r, t, m: (r.iloc[:0], t, m), "empty"),
        (
            lambda r, t, m: (r, t.assign(g03=np.inf), m),
            "test: gene 'g03' in sample 't01' is infinite",
        ),
        (lambda r, t, m: (r.assign(g03=["x"] + [1] * 19), t, m), "'g03' in sample 'r01' is 'x'"),
        (lambda r, t, m: (r.rename(columns={"g02": "g01"}), t, m), "duplicate gene ids.*'g01'"),
        (lambda r, t, m: (r, t, m.where(m == "grey")), "every gene is unassigned"),
        (lambda r, t, m: (r, t, {}), "empty"),
        (lambda r, t, m: (r, t, m.reset_index()), "one column"),
        (lambda r, t, m: (r, t, "module"), "neither a file nor"),
        (lambda r, t, m: (r["g01"], t, m), "cannot be a Series"),
    ],
)
def test_bad_input(data, spoil, cause):
    with pytest.raises(mp.InputError, match=cause):
        match(*spoil(*data))


def test_annotation_in_a_dataframe_never_becomes_a_sample_or_gene(data):
    reference, test, labels = data
    annotated = reference.T.assign(Start=np.arange(40) * 10**5)
    for table in (annotated, annotated.T, reference.assign(age=np.arange(20))):
        with pytest.warns(mp.InputWarning, match="'Start'|'age'"):
            np.testing.assert_array_equal(match(table, None, labels).reference, reference)
    with pytest.raises(mp.InputError, match=r"'tau'.*samples="):
        match(reference.T.assign(tau=np.linspace(-9, 9, 40)), test, labels)
    with pytest.warns(mp.InputWarning, match=r"'glucose'.*genes="):
        match(reference.assign(glucose=np.arange(20)), None, labels)


def test_labels_in_a_column_of_the_table(data):
    reference, test, labels = data
    table = reference.T.assign(module=labels).reset_index()
    assert match(table, test, "module").modules.sizes.tolist() == [20, 10]


def test_an_outlying_row_stays_a_sample(data):
    reference, test, labels = data
    reference.loc["outlier"] = reference.iloc[0] + 100
    with pytest.warns(mp.InputWarning, match="took 'outlier' as samples"):
        assert "outlier" in match(reference, test, labels).reference.index


def test_a_label_proves_a_gene(data):
    reference, test, labels = data
    sides = [side.rename(columns={"g01": "age"}) for side in (reference, test)]
    assert "age" in match(*sides, labels.rename({"g01": "age"})).genes


def test_without_labels_a_tall_table_is_never_taken_by_sample(tmp_path):
    tall = (
        pd.DataFrame(np.random.default_rng(0).normal(size=(50, 8)))
        .add_prefix("x")
        .add_prefix("y", axis=0)
    )
    with pytest.raises(mp.InputError, match=r"transposed.*genes_in="):
        match(tall, None, None)
    assert match(tall.T, None, None).reference.shape == (8, 50)
    assert match(tall, None, None, genes_in="rows").reference.shape == (8, 50)
    assert match(mp.as_expression(tall, genes_in="columns"), None, None).reference.shape == (50, 8)
    assert match(tall.rename(lambda y: f"{y}_at"), None, None).reference.shape == (8, 50)

    guessed = mp.read_expression(saved(tmp_path, tall.T.to_csv()))
    with pytest.raises(mp.InputError, match="genes_in="):
        match(guessed, None, None)
    assert match(guessed, None, dict.fromkeys(tall.columns, "A")).reference.shape == (50, 8)


def test_other_labels_share_the_data(data):
    matched = match(*data)
    other = matched.with_labels({"A": ["g01", "g02"]}, matched.modules)
    assert other.reference is matched.reference
    assert other.test_modules is matched.modules
    assert other.report.modules["used"].to_dict() == {"A": 2}


def test_too_much_is_refused_before_it_is_made_dense():
    with pytest.raises(mp.InputError, match="limit is 2,000,000,000"):
        mp.as_expression(sparse.csr_array((200_000, 60_000)), genes=range(60_000))
