import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import modpres_widgets as mp
from tests.statistics.analysis_data import (
    R_FOLDER,
    SETS,
    awkward_study,
    flipped_study,
    from_r,
    matrix_study,
    r_study,
)

COLUMNS = ["correlation", "n_samples", "p_value", "fdr"]


def table_for(traits, **options):
    return mp.TraitCorrelation(r_study(), traits, **options).table


@pytest.mark.parametrize("data", SETS)
def test_matches_r(data):
    found = table_for(from_r("traits")).query("data == @data").replace("sex (M vs F)", "sex")
    expected = from_r(f"{data}_traits").set_index(["module", "trait"])
    found = found.set_index(["module", "trait"]).loc[expected.index]
    assert_allclose(found[COLUMNS], expected[COLUMNS], rtol=1e-6)


def test_mouse_liver_from_its_files(reference_data):
    folder = reference_data / "mouse_liver"
    sets = [
        mp.read_expression(folder / f, samples="F2_*") for f in ("female.xls.bz2", "male.csv.bz2")
    ]
    study = mp.Preservation(*sets, mp.read_labels(folder / "female.xls.bz2", column="module"))
    traits = mp.TraitCorrelation(study, folder / "traits.csv")
    weight = pd.read_csv(folder / "traits.csv", index_col="Mice")["weight_g"]
    both = mp.Membership(study).eigengenes.join(weight).dropna()
    expected = stats.pearsonr(both["blue"], both["weight_g"])
    assert traits.matrix().loc["blue", "weight_g"] == pytest.approx(expected.statistic)
    assert traits.matrix(value="p_value").loc["blue", "weight_g"] == pytest.approx(expected.pvalue)
    assert {"Mouse_ID", "DOB", "Strain"} <= set(traits.skipped)


def test_the_table_may_come_in_any_usual_form(tmp_path):
    traits = from_r("traits")
    typed = traits.assign(sex=traits["sex"].mask(traits["weight"] > 30, traits["sex"].str.lower()))
    typed.rename_axis("id").to_csv(tmp_path / "traits.tsv", sep="\t", na_rep="NA")
    traits.to_csv(tmp_path / "german.csv", sep=";", decimal=",")
    typed.rename_axis("id").to_excel(tmp_path / "traits.xlsx")
    for form in (
        traits.sample(frac=1, random_state=0).reset_index(),
        pd.concat([traits, traits.head(), traits.head(2).rename(index=str.upper)]),
        traits.astype({"weight": "Float64", "sex": "category"}),
        R_FOLDER / "traits.csv",
        tmp_path / "german.csv",
        tmp_path / "traits.tsv",
        tmp_path / "traits.xlsx",
    ):
        pd.testing.assert_frame_equal(table_for(form), table_for(traits))
    separate = table_for(
        traits.filter(like="r", axis=0), test_traits=traits.filter(like="t", axis=0)
    )
    pd.testing.assert_frame_equal(separate, table_for(traits))


def test_ids_that_lost_their_leading_zeros_still_match():
    study, traits = mp.Preservation(*mp.datasets.leukemia()), mp.datasets.leukemia_traits()
    stripped = mp.TraitCorrelation(study, traits.rename(index=lambda name: name.lstrip("0")))
    pd.testing.assert_frame_equal(stripped.table, mp.TraitCorrelation(study, traits).table)


def test_text_is_coded_or_skipped_with_a_reason():
    traits = from_r("traits").assign(
        site=np.resize(["liver", "brain", "fat"], 52),
        dose=["<0.1", *map(str, range(51))],
        name=lambda table: table.index + "x",
        treated=pd.Categorical(np.resize(["drug", "vehicle"], 52), ["vehicle", "drug"]),
        cohort=[1] * 28 + [2] * 24,
    )
    found = mp.TraitCorrelation(r_study(), traits)
    fat = from_r("test_eigengenes").corrwith((traits["site"] == "fat").astype(float))
    assert_allclose(found.matrix("test")["site (fat vs the rest)"], fat, rtol=1e-6)
    assert "treated (drug vs vehicle)" in found.matrix()
    assert list(found.skipped) == ["dose", "name"]
    assert "&lt;0.1" in found._repr_html_()
    assert set(found.table.query("trait == 'cohort'")["note"]) == {"the trait does not vary"}


def test_a_sign_means_the_same_in_both_sets():
    study, signal = flipped_study()
    assert (mp.TraitCorrelation(study, signal).table["correlation"] > 0.9).all()


def test_samples_without_traits_are_named():
    with pytest.warns(UserWarning, match="'r01'"):
        table = table_for(from_r("traits").drop("r01"))
    assert table["n_samples"].max() == 27
    table = table_for(from_r("traits").filter(like="r", axis=0)).query("data == 'test'")
    assert table["note"].str.contains("fewer than 3 samples").all()


def test_tiny_modules_say_why():
    study = awkward_study()
    table = mp.TraitCorrelation(study, study.data.reference.iloc[:, :2]).table
    table = table.query("data == 'reference'").set_index("module")
    assert set(table.index[table["fdr"].isna()]) == {"absent", "single"}
    assert (table.loc[["absent", "single"], "note"] != "").all()


def test_bad_input():
    traits = from_r("traits")
    for bad, message in [
        (traits.reset_index(drop=True), "No sample"),
        (traits.to_numpy(), "no sample ids"),
        (pd.concat([traits, traits.head(1).assign(weight=0)]), "different rows for 'r01'"),
        (traits[[]].assign(strain="B6"), "only value is 'B6'"),
    ]:
        with pytest.raises(mp.InputError, match=message):
            table_for(bad)
    with pytest.raises(mp.InputError, match="needs expression data"):
        mp.TraitCorrelation(matrix_study(r_study()), traits)
