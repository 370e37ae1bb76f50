"""The null moments against brute force, and Zsummary's behaviour and precision."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp
from tests.statistics import brute_force

DRAWS = 20_000


def dense_pair(study):
    network = {"network": study.network, "beta": study.beta, "tau": study.tau}
    return [
        brute_force.Dense(table, **network) for table in (study.data.reference, study.data.test)
    ]


@pytest.mark.parametrize(
    ("missing", "network"),
    [
        (0, {}),
        (0.05, {}),
        (0.25, {"network": "signed"}),
        (0, {"network": "signed hybrid", "beta": 2.5}),
        (0.05, {"tau": 0.2}),
    ],
)
def test_each_null_equals_brute_force(missing, network):
    data = mp.simulate([12, 60, 40], samples=20, background=60, missing=missing, seed=3)
    study = mp.Preservation(*data, precision=0.004, **network)
    reference, test = dense_pair(study)
    genes = study.modules["M1"]
    partners = brute_force.random_partners(DRAWS, len(genes), len(study.data.genes))
    null = brute_force.statistics(reference, test, genes, partners)
    ours = study.statistics(null.columns).query("module == 'M1'").set_index("statistic")

    observed = brute_force.statistics(reference, test, genes, genes).iloc[0]
    assert np.allclose(ours["observed"], observed, atol=1e-6)
    # Four standard errors of the brute force; the sampled nulls have an error of their own.
    sampled = null.columns.isin(["prop_var_explained", "mean_kme", "cor_kme", "cor_cor", "cor_adj"])
    sd_error = np.sqrt((null.kurt() + 2) / (4 * DRAWS))
    assert (
        abs(ours["null_mean"] - null.mean()) / null.std() < 4 / DRAWS**0.5 + 0.06 * sampled
    ).all()
    assert (abs(ours["null_sd"] / null.std() - 1) < 4 * sd_error + 0.04 * sampled).all()


@pytest.mark.parametrize("size", [2, 3, 4])
def test_closed_forms_equal_full_enumeration_for_tiny_modules(size):
    reference, test, _ = mp.simulate([5], samples=12, background=3, missing=0.1, seed=1)
    study = mp.Preservation(reference, test, dict.fromkeys(reference.columns[:size], "tiny"))
    every = np.array(list(permutations(range(8), size)))
    null = brute_force.statistics(*dense_pair(study), study.modules["tiny"], every)
    exact = ["mean_cor", "mean_adj", *["cor_kim"] * (size > 2), *["cor_cor"] * (size == 3)]
    assert np.allclose(study.null_mean.loc["tiny", exact], null[exact].mean(), atol=1e-6)
    assert np.allclose(study.null_sd.loc["tiny", exact], null[exact].std(ddof=0), rtol=1e-4)


def test_the_null_of_cor_cor_holds_beyond_the_sampled_block_sizes():
    data = mp.simulate([200, 150], samples=15, negative=0.1, background=150, seed=2)
    study = mp.Preservation(*data)
    test = study.permutation_test(3000, statistics=["cor_cor", "cor_adj"]).table
    assert np.allclose(study.statistics(["cor_cor", "cor_adj"])["null_sd"], test["null_sd"], 0.06)


def test_the_null_of_quality_equals_brute_force():
    table, _, labels = mp.simulate([15, 50], samples=20, background=80, missing=0.05)
    quality = mp.Quality(table, labels, precision=0.004)
    dense = brute_force.Dense(quality.data.reference, beta=6)
    genes = brute_force.random_partners(DRAWS, 15, table.shape[1])
    kme = dense.kme(genes)
    values = [kme**2, abs(kme), abs(dense.pairs(dense.r, genes)), dense.pairs(dense.a, genes)]
    null = np.array([each.mean(-1) for each in values])
    assert np.allclose(quality.null_mean.loc["M1"], null.mean(1), atol=0, rtol=0.02)
    assert np.allclose(quality.null_sd.loc["M1"], null.std(1), atol=0, rtol=0.06)


@pytest.mark.parametrize("spoil", ["noise", "shuffled ids"])
def test_nothing_is_preserved_in_noise_or_under_shuffled_ids(spoil):
    reference, test, labels = mp.simulate([40] * 25, samples=30, background=200)
    rng = np.random.default_rng(0)
    if spoil == "noise":
        test = pd.DataFrame(rng.normal(size=test.shape), test.index, test.columns)
    else:
        test = test.set_axis(rng.permutation(test.columns), axis=1)
    study = mp.Preservation(reference, test, labels)
    assert study.summary["z_summary"].max() < 3
    assert abs(study.summary["z_summary"].mean()) < 0.35
    assert 0.8 < study.z.to_numpy().std() < 1.2


def test_half_a_cohort_preserves_the_modules_of_the_other():
    patients, _, labels = mp.datasets.leukemia()
    summary = mp.Preservation(patients.iloc[::2], patients.iloc[1::2], labels).summary
    assert (summary["z_summary"] > 5).all()
    assert (summary.query("size >= 100")["verdict"] == "strong").all()


def test_the_reported_error_is_the_spread_from_seed_to_seed():
    data = mp.simulate([150, 60, 30, 20], samples=25, test_correlation=[0.5, 0.3, 0.15, 0])
    study = mp.Preservation(*data)
    runs = [study.at(seed=seed).summary for seed in range(30)]
    z, error = (np.array([run[name] for run in runs]) for name in ("z_summary", "z_summary_se"))
    spread = z.std(axis=0, ddof=1)
    assert (spread < 0.02 * np.maximum(abs(z.mean(axis=0)), 5)).all()
    assert np.allclose(spread / np.sqrt((error**2).mean(axis=0)), 1, atol=0.4)
