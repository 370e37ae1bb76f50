import pytest

import modpres_widgets as mp
from tests.data.tables import saved


@pytest.mark.parametrize(
    "text",
    [
        "mouse,sex,weight,sick\n007,F,36.5,TRUE\n008,M,NA,FALSE\n",
        "mouse;sex;weight;sick\n007;F;36,5;true\n008;M;;false\n",
        '"","mouse","sex","weight","sick"\n"1","007","F",36.5,TRUE\n"2","008","M",NA,FALSE\n',
    ],
)
def test_ids_stay_text_and_numbers_become_floats(tmp_path, text):
    traits = mp.read_samples(saved(tmp_path, text))
    assert traits.fillna(-1).to_dict("index") == {
        "007": {"sex": "F", "weight": 36.5, "sick": 1.0},
        "008": {"sex": "M", "weight": -1.0, "sick": 0.0},
    }


def test_text_among_numbers_is_named(tmp_path):
    with pytest.warns(mp.InputWarning, match="'age'.*'c' has '>90'"):
        mp.read_samples(saved(tmp_path, "sample,age\na,50\nb,61\nc,>90\n"))


def test_a_sample_has_one_row(tmp_path):
    with pytest.raises(mp.InputError, match="several rows for 'a'"):
        mp.read_samples(saved(tmp_path, "sample,age\na,50\na,61\n"))


def test_geo_characteristics(tmp_path):
    text = (
        '!Series_title\t"A"\n\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
        '!Sample_characteristics_ch1\t"age: 50"\t"sex: M"\n'
        '!Sample_characteristics_ch1\t"sex: F"\t"age: 61"\n!series_matrix_table_begin\n'
    )
    assert mp.read_samples(saved(tmp_path, text, "series_matrix.txt")).to_dict("index") == {
        "GSM1": {"age": 50, "sex": "F"},
        "GSM2": {"age": 61, "sex": "M"},
    }


@pytest.mark.parametrize("marks", ["ALL ALL AML", "0 0 1"])
def test_classes_need_the_sample_ids(tmp_path, marks):
    path = saved(tmp_path, f"3 2 1\n# ALL AML\n{marks}\n", "classes.cls")
    assert mp.read_samples(path, samples=list("abc"))["class"].tolist() == ["ALL", "ALL", "AML"]
    with pytest.raises(mp.InputError, match="samples="):
        mp.read_samples(path)


@pytest.mark.parametrize(
    "above", ["Animal,Clinical,\n", "Table S1,My data,\nDate:,2020-01-02,\n\n"]
)
def test_titles_nearly_as_wide_as_the_table(tmp_path, above):
    table = "sample,sex,weight\n" + "".join(f"S{n},F,2{n}.5\n" for n in range(6))
    clean = mp.read_samples(saved(tmp_path, table))
    assert clean.shape == (6, 2)
    assert mp.read_samples(saved(tmp_path, above + table)).equals(clean)


def test_values_with_no_heading_are_not_dropped_in_silence(tmp_path):
    with pytest.warns(mp.InputWarning, match="'check this', in a column with no name"):
        mp.read_samples(saved(tmp_path, "sample,sex,\nS1,F,\nS2,M,check this\nS3,F,\n"))
