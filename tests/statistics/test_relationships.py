from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import modpres_widgets as mp
from modpres_widgets.statistics import approximations
from modpres_widgets.statistics.relationships import RELATIONSHIPS
from tests.statistics.analysis_data import (
    SETS,
    awkward_study,
    correlations,
    forbid,
    from_r,
    matrix_study,
    r_study,
)


def cor(first, second):
    return np.corrcoef(first, second)[0, 1]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize("module", ["large", "shared"])
def test_both_sides_match_brute_force(module):
    beta = 3
    study = awkward_study(beta=beta)
    membership, genes = mp.Membership(study), study.modules[module]
    upper = np.triu_indices(len(genes), 1)
    blocks = [correlations(study, data)[np.ix_(genes, genes)] for data in SETS]
    r = np.array([block[upper] for block in blocks])
    every = np.array([getattr(membership, data).kme[module] for data in SETS])
    kme, a = every[:, genes], np.abs(r) ** beta
    kim, kim_1 = ((np.abs(blocks) ** power).sum(axis=1) - 1 for power in (beta, 1))
    powered, conformity = np.abs(kme) ** beta, kim[1] / np.sqrt(kim[1].sum())
    mean_cor, variance = np.mean(np.sign(r[0]) * r[1]), np.mean(kme[1] ** 2)
    cosine = np.sign(kme[0]) @ kme[1] / np.linalg.norm(kme[1]) / np.sqrt(len(genes))
    between = membership.test.eigengenes.corr()[module].drop(module).abs()

    def average(power):
        matrix = mp.Separability(study.at(beta=power)).matrix("average", "test")
        return matrix.loc[module, between.idxmax()], 1 - between.max() ** power

    expected = {
        "correlation": (r[1], np.outer(kme[1], kme[1])[upper]),
        "mean_cor_variance": (mean_cor, cosine**2 * variance),
        "mean_cor": (mean_cor, np.mean(np.sign(kme[0]) * kme[1]) ** 2),
        "mean_adj": (a[1].mean(), powered[1].mean() ** 2),
        "mean_adj_beta_2": (np.mean(r[1] ** 2), variance**2),
        "conformity": (conformity, powered[1]),
        "cor_kim": (cor(*kim), cor(*powered)),
        "cor_kim_beta_1": (cor(*kim_1), abs(cor(*kme))),
        "cor_kme_all": (abs(cor(*every)), abs(cor(*kme))),
        "cor_cor": (cor(*r), abs(cor(*kme))),
        "cor_adj": (cor(*a), cor(*powered)),
        "cor_adj_beta_1": (cor(*np.abs(r)), abs(cor(*kme))),
        "separability": average(beta),
        "separability_beta_1": average(1),
        "adjacency_conformity": (a[1], np.outer(conformity, conformity)[upper]),
        "cor_adj_kim": (cor(*a), cor(*kim)),
        "adjacency": (a[1], np.outer(powered[1], powered[1])[upper]),
    }
    table = mp.Relationships(study).table.query("module == @module").set_index("relationship")
    assert list(expected) == list(table.index)
    for name, (left, right) in expected.items():
        sides = [rms(left), rms(right)] if np.ndim(left) else [left, right]
        found = table.loc[name, ["left", "right", "error"]].tolist()
        assert_allclose(found, [*sides, rms(left - right)], atol=1e-5, err_msg=name)


@cache
def medians_by_strength():
    """Modules that are ever nearer to one factor. The factors correlate, so they are neighbours."""
    rng, medians = np.random.default_rng(0), []
    genes = [f"g{i:03}" for i in range(12 * 40)]
    labels = dict(zip(genes, np.repeat(np.arange(1, 13), 40), strict=True))
    spread = rng.uniform(0.5, 2, len(genes))
    samples = 400  # the correlations over pairs keep a sampling error of order 1 / samples
    for noise in 2.5, 0.8, 0.15:
        tables = []
        for _ in SETS:
            factors = rng.normal(size=(samples, 12)) + rng.normal(size=(samples, 1))
            own = noise * spread * rng.normal(size=(samples, len(genes)))
            tables.append(pd.DataFrame(factors.repeat(40, axis=1) + own, columns=genes))
        table = mp.Relationships(mp.Preservation(*tables, labels)).table
        medians.append(
            table.groupby("relationship")[["relative_error", "factorizability"]].median()
        )
    return medians


@pytest.mark.parametrize("name", RELATIONSHIPS)
def test_tightens_as_modules_become_factorizable(name):
    error, factorizability = np.array([each.loc[name] for each in medians_by_strength()]).T
    assert (np.diff(factorizability) > 0).all()
    assert (np.diff(error) < 0).all()
    assert error[-1] < 0.05


@pytest.mark.parametrize("settings", [{}, {"tau": 0.5}, {"tau": 0.999}, {"network": "signed"}])
def test_whatever_is_missing_has_a_reason(settings):
    table = mp.Relationships(awkward_study(**settings)).table
    assert len(table) == 6 * len(RELATIONSHIPS)
    assert (table.loc[table["error"].isna(), "note"] != "").all()
    assert table.query("module in ['absent', 'single', 'pair']")["left"].isna().all()
    note = table.set_index(["module", "relationship"]).loc[("large", "mean_adj"), "note"]
    assert ("unsigned weighted" in note) == bool(settings)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_adjacency_matrices_have_the_general_ones(convert):
    relationships = mp.Relationships(matrix_study(r_study(), convert))
    expected = mp.Relationships(r_study()).table.query("relationship in @relationships.names")
    columns = ["left", "right", "error", "factorizability"]
    assert len(expected) == 8
    assert_allclose(relationships.table[columns], expected[columns], atol=1e-5)
    assert "cor.adj ≈ cor.kIM" in repr(relationships)


def test_one_relationship_alone_equals_its_rows():
    for name, rows in mp.Relationships(r_study()).table.groupby("relationship"):
        alone = mp.Relationships(r_study().at(labels=from_r("labels")["reference"])).of(name)
        pd.testing.assert_frame_equal(alone, rows.reset_index(drop=True))


def test_a_new_beta_moves_only_what_depends_on_it(monkeypatch):
    before = mp.Relationships(r_study()).table
    forbid(monkeypatch, approximations, "Adjacency")  # made only for the rows at β = 1
    moved = mp.Relationships(r_study().at(beta=2)).table["left"] != before["left"]
    assert moved[before["relationship"] == "mean_adj"].all()
    assert not moved[before["relationship"] == "cor_cor"].any()
