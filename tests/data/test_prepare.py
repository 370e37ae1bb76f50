import anndata
import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp
from tests.data.tables import assert_reads_as, saved, small_table

TABLE = small_table()
SEX = pd.Series(["F", "M"] * 6, index=TABLE.columns)


def test_every_way_to_split_one_table(tmp_path):
    with_column = TABLE.T.assign(sex=SEX).rename_axis("sample")
    ways = [
        (TABLE.T, SEX.iloc[::-1]),
        (TABLE.rename_axis(None), SEX.to_dict()),
        (with_column, "sex"),
        (with_column.reset_index(), "sex"),
        (mp.read_expression(saved(tmp_path, with_column.to_csv())), "sex"),
        (anndata.AnnData(TABLE.T, obs=SEX.to_frame("sex")), "sex"),
    ]
    for table, by in ways:
        female, male = mp.split_samples(table, by, reference="F", test="M")
        assert_reads_as(female, TABLE.iloc[:, ::2])
        assert_reads_as(male, TABLE.iloc[:, 1::2])
        assert (female.attrs["name"], male.attrs["name"]) == ("F", "M")


@pytest.mark.parametrize(
    ("by", "test", "cause"),
    [
        (SEX, "male", "No sample is 'male'.*'F', 'M'"),
        (SEX, "F", "both"),
        (SEX.tolist(), "M", "never by position"),
        (SEX.reset_index(drop=True), "M", "none of the table's samples"),
        ("sex", "M", "no sample column"),
    ],
)
def test_bad_splits(by, test, cause):
    with pytest.raises(mp.InputError, match=cause):
        mp.split_samples(TABLE, by, reference="F", test=test)


def test_samples_without_a_trait_are_named():
    with pytest.warns(mp.InputWarning, match="'F2_1'"):
        mp.split_samples(TABLE, SEX.iloc[1:], reference="F", test="M")


def test_log_cpm():
    counts = (2**TABLE).round()
    expected = np.log2(counts / counts.sum() * 1e6 + 0.5)
    np.testing.assert_allclose(mp.log_cpm(counts, pseudocount=0.5), expected.T)
    with pytest.raises(mp.InputError, match="log scale"):
        mp.log_cpm(TABLE - 8)
    with pytest.raises(mp.InputError, match="no counts in 'F2_3'"):
        mp.log_cpm(counts.assign(F2_3=0))


def test_most_variable():
    table = TABLE.copy()
    table.loc["Akc"] = [0, 100] + [np.nan] * 10
    expected = table.drop("Akc").var(axis=1).nlargest(7).index
    assert_reads_as(mp.most_variable(table, 7), table[table.index.isin(expected)])
    with pytest.raises(mp.InputError, match="whole number"):
        mp.most_variable(table, 0.1)
