"""Whatever comes in, out comes a result with its gaps explained, or an InputError."""

import contextlib

import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp
from tests.data.tables import saved, small_table

pytestmark = pytest.mark.filterwarnings("ignore::modpres_widgets.data.errors.InputWarning")

NAMES = np.array(
    ["gold", "grey", 0, 1, 0.1, "random", "unassigned", "<b>", "é", None], dtype=object
)


def awkward_table(rng, genes):
    samples = rng.choice([3, 4, 5, 6, 12, 40], p=[0.04, 0.16, 0.2, 0.2, 0.2, 0.2])
    values = rng.normal(size=(samples, len(genes))) + rng.normal(size=(samples, 1)) * rng.random()
    values = rng.choice([lambda x: x, np.round, np.exp, lambda x: x * 1e-9, lambda x: x + 1e6])(
        values
    )
    for _ in range(rng.integers(3)):
        values[:, rng.integers(len(genes))] = values[:, 0] * rng.choice([0, 1, -2])
    values[rng.random(values.shape) < rng.choice([0, 0, 0.05, 0.35])] = np.nan
    table = pd.DataFrame(values, columns=genes).sample(
        frac=rng.choice([1, 0.8]), axis=1, random_state=rng
    )
    return table.T if rng.random() < 0.5 else table


def awkward_labels(rng, genes):
    names = rng.choice(NAMES, rng.integers(1, 7), replace=False)
    if rng.random() < 0.3:
        return {name: rng.choice([*genes, "absent"], rng.integers(1, len(genes))) for name in names}
    return pd.Series(
        rng.choice(names, len(genes), p=rng.dirichlet([0.7] * len(names))), index=genes
    )


def check_study(seed):
    """Whether the seed's input gave a result."""
    rng = np.random.default_rng(seed)
    genes = [f"p{number}" for number in range(rng.choice([4, 5, 8, 20, 60]))]
    try:
        study = mp.Preservation(
            awkward_table(rng, genes),
            awkward_table(rng, genes),
            awkward_labels(rng, genes),
            network=str(rng.choice(["unsigned", "signed", "signed hybrid"])),
            correlation=str(rng.choice(["pearson", "spearman", "bicor"])),
        )
    except mp.InputError:
        return False
    summary = study.summary
    assert summary.index.tolist() == list(study.modules.names)
    numbers = pd.concat([summary.select_dtypes("number"), study.observed, study.z], axis=1)
    assert not np.isinf(numbers.to_numpy(float)).any(), seed
    assert (summary.loc[numbers.isna().any(axis=1), "note"] != "").all(), seed
    assert ((summary["verdict"] == "not scored") == summary["z_summary"].isna()).all(), seed
    assert study.report.modules["used"].tolist() == summary["size"].tolist()
    assert "Input report" in study.report._repr_html_()
    return True


@pytest.mark.parametrize("start", range(0, 100, 20))
def test_shapes_gaps_and_label_sets(start):
    assert sum(map(check_study, range(start, start + 20))) >= 5


def damaged(rng, text):
    pieces = ["", ",", "\n", '"', " ", "\t", ";", "#", "NA", "inf", "é", "\0", "\r", "²", "-"]
    for _ in range(rng.integers(1, 4)):
        start = rng.integers(rng.choice([min(40, len(text)), len(text)]) + 1)
        text = text[:start] + rng.choice(pieces) + text[start + rng.choice([0, 1, 9, 400]) :]
    return text


def check_damaged_file(folder, seed):
    """How many of the readers took the seed's file."""
    rng = np.random.default_rng(seed)
    table = small_table().iloc[: rng.choice([1, 3, 12]), : rng.choice([1, 2, 5])]
    table = table.T if rng.random() < 0.3 else table
    path = saved(folder, damaged(rng, table.to_csv(sep=rng.choice(list(",\t; ")))))
    taken = 0
    for reader in (mp.read_expression, mp.read_labels, mp.read_samples):
        with contextlib.suppress(mp.InputError):
            taken += len(reader(path)) > 0
    return taken


def test_damaged_files(tmp_path):
    assert sum(check_damaged_file(tmp_path, seed) for seed in range(150)) > 75
