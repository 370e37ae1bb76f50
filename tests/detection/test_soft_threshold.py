import tracemalloc

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

import modpres_widgets as mp
from tests.detection.oracles import example, from_r

R_NAMES = {
    "SFT.R.sq": "r_squared",
    "slope": "slope",
    "truncated.R.sq": "truncated_r_squared",
    "mean.k.": "mean_k",
    "median.k.": "median_k",
    "max.k.": "max_k",
}


def assert_equals_r(table, expected):
    np.testing.assert_array_equal(table.index, expected["Power"])
    np.testing.assert_allclose(table[list(R_NAMES.values())], expected[list(R_NAMES)], atol=1e-8)
    np.testing.assert_allclose(table["fit"], -np.sign(expected["slope"]) * expected["SFT.R.sq"])


@pytest.mark.parametrize("network", ["unsigned", "signed", "signed hybrid"])
def test_equals_r_with_gaps(network):
    expected = from_r("soft_threshold").query("network == @network")
    choice = mp.SoftThreshold(from_r("simulated"), betas=expected["Power"][::-1], network=network)
    assert_equals_r(choice.table, expected)


def test_equals_the_tutorial(reference_data):
    folder = reference_data / "mouse_liver"
    choice = mp.SoftThreshold(pd.read_csv(folder / "tutorial_female.csv.gz", index_col=0).T)
    assert_equals_r(choice.table, pd.read_csv(folder / "tutorial_soft_threshold.csv"))
    assert choice.beta == 6


def test_spearman_connectivity():
    expression = example("t_cell", 6)
    table = mp.SoftThreshold(expression, betas=[2, 7], correlation="spearman").table
    k = (expression.corr("spearman").abs() ** 7).sum() - 1
    assert table.loc[7, "max_k"] == pytest.approx(k.max())


def test_suggests_the_lowest_beta_that_fits():
    choice = mp.SoftThreshold(example("b_cell", 3), min_fit=0.8)
    assert choice.beta == choice.table.query("fit >= 0.8").index.min()
    assert f"β = {choice.beta} " in repr(choice)


def test_says_so_when_none_fits():
    choice = mp.SoftThreshold(mp.simulate([300], background=0, spread=0.2)[0], betas=[1, 2, 3])
    assert choice.beta is None
    assert "No β reaches" in choice._repr_html_()


def test_identical_genes_have_no_fit():
    choice = mp.SoftThreshold(pd.DataFrame(np.tile(np.arange(8.0)[:, None], 20)))
    assert choice.table["fit"].isna().all()
    assert choice.beta is None


def test_holds_no_matrix_of_all_pairs():
    expression = mp.simulate([500], samples=10, background=7500)[0]
    tracemalloc.start()
    with threadpool_limits(2):
        mp.SoftThreshold(expression, betas=[1, 2])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2


@pytest.mark.parametrize(
    ("options", "message"),
    [({"betas": []}, "empty"), ({"betas": [2, -1]}, "beta"), ({"min_fit": 85}, "min_fit")],
)
def test_bad_settings(options, message):
    with pytest.raises(mp.InputError, match=message):
        mp.SoftThreshold(from_r("simulated"), **options)
