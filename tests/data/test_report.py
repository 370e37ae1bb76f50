import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp
from modpres_widgets.data.match import match


def topics(report, level):
    return {finding.topic for finding in report.findings if finding.level == level}


@pytest.mark.parametrize("seed", range(5))
def test_clean_data_raise_no_warning(seed):
    report = match(*mp.simulate(missing=0.05, seed=seed)).report
    assert report.warnings == []
    assert report.sets["missing"].tolist() == pytest.approx([0.05, 0.05], abs=0.005)
    assert "'grey'" in next(f.text for f in report.findings if f.topic == "unassigned")


def test_orientation_is_reported():
    reference, test, labels = mp.simulate()
    orientation = match(reference, test.T, labels).report.sets["orientation"]
    assert orientation.str.split(",").str[0].tolist() == ["genes in columns", "genes in rows"]


def test_an_outlying_sample_is_named_and_kept():
    reference, test, labels = mp.simulate()
    test.loc["t07"] += 4
    matched = match(reference, test, labels)
    assert matched.report.outliers[["data", "sample"]].to_numpy().tolist() == [["test", "t07"]]
    assert "t07" in matched.test.index
    assert topics(matched.report, "warning") == {"outliers"}


def test_the_far_tail_of_a_large_cohort_is_no_outlier():
    assert match(*mp.simulate([30, 30], background=40, samples=5000)).report.outliers.empty


def test_samples_in_both_sets_are_found_by_value_and_by_id():
    reference, test, labels = mp.simulate(missing=0.02)
    test.loc["t01"] = reference.loc["r09"]
    reference.loc["r02"] = reference.loc["r01"]
    report = match(reference, test.rename({"t05": "r05"}), labels).report
    assert set(map(tuple, report.repeated_samples.to_numpy())) == {
        ("reference", "r01", "reference", "r02", "same values"),
        ("reference", "r09", "test", "t01", "same values"),
        ("reference", "r05", "test", "r05", "same id"),
    }
    assert len(report.warnings) == 2


def test_row_numbers_are_not_shared_samples():
    reference, test, labels = mp.simulate()
    sides = (side.reset_index(drop=True) for side in (reference, test))
    assert match(*sides, labels).report.repeated_samples.empty


def test_raw_counts_are_pointed_out_and_left_alone():
    reference, test, labels = mp.simulate()
    counts = np.exp(reference + 4).round()
    with pytest.warns(mp.InputWarning, match="reference looks like raw counts.*log_cpm"):
        np.testing.assert_array_equal(match(counts, test, labels).reference, counts)


def test_duplicates_reach_the_report():
    reference, test, labels = mp.simulate()
    labels = pd.concat([labels, pd.Series({"g001": "M2"})])
    with pytest.warns(mp.InputWarning):
        report = match(pd.concat([reference, reference[["g002"]]], axis=1), test, labels).report
    assert ["'g002'" in report.warnings[0], "'g001'" in report.warnings[1]] == [True, True]


def test_names_stay_text_in_html():
    reference, test, labels = mp.simulate()
    reference.attrs["name"] = "<i>mine"
    report = match(reference, test, labels.replace("M1", "<b>M1")).report
    html = report._repr_html_()
    assert "&lt;i&gt;mine" in html
    assert "<i>" not in html
    assert "<b>" not in html
    assert "<b>M1" in str(report)
