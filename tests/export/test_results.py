import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp
from modpres_widgets.export import edge_list, methods, write_edges, write_genes


@pytest.fixture(scope="module")
def data():
    return mp.simulate([40, 30], samples=30, test_samples=25, background=30)


@pytest.fixture(scope="module")
def study(data):
    return mp.Preservation(*data, beta=4, seed=7, cutoffs=(3, 12))


def test_gene_lists_in_each_form(study, data, tmp_path):
    labels = data[2][data[2] != "grey"]
    listed = write_genes(study, "M2", tmp_path / "g.txt").read_text().splitlines()
    assert sorted(listed) == sorted(labels.index[labels == "M2"])
    for suffix in ("gmt", "csv", "xlsx"):
        path = write_genes(study, None, tmp_path / f"g.{suffix}")
        read = mp.read_labels(path) if suffix == "gmt" else mp.read_labels(path, column="module")
        assert read.to_dict() == labels.to_dict()


@pytest.mark.parametrize("side", [0, 1])
def test_edges_are_the_strongest_adjacencies(study, data, tmp_path, side):
    adjacency = data[side].loc[:, data[2] == "M1"].corr().abs() ** 4
    strongest = np.sort(adjacency.to_numpy()[np.triu_indices(40, 1)])[::-1][:25]
    options = {"data": ("reference", "test")[side], "max_edges": 25}
    edges = pd.read_csv(write_edges(study, ["M1"], tmp_path / "e.tsv", **options), sep="\t")
    assert list(edges) == ["source", "target", "weight", "module"]
    assert edges["weight"].tolist() == pytest.approx(strongest)
    ends = zip(edges["source"], edges["target"], strict=True)
    assert [adjacency.loc[pair] for pair in ends] == pytest.approx(strongest)


def test_unknown_or_no_modules_are_refused(study, tmp_path):
    with pytest.raises(mp.InputError, match="M1"):
        write_genes(study, "blue", tmp_path / "g.txt")
    with pytest.raises(mp.InputError, match="no module to write"):
        edge_list(study, [])
    assert not list(tmp_path.iterdir())


def test_methods_state_the_settings_and_cite_only_what_was_used(study):
    text = methods(study)
    facts = ["2 modules", "30 samples", "25 samples", "100 genes", "β = 4", "unsigned", "Pearson"]
    for fact in [*facts, "seed 7", mp.__version__, "above 12", "below 3", "e1001057"]:
        assert fact in text
    assert "Kapp" not in text
    other = methods(study.at(tau=0.5, network="signed", correlation="bicor", max_module_size=35))
    for fact in ("τ = 0.5", "(signed", "biweight", "more than 35 genes"):
        assert fact in other
    assert "β" not in other


def test_methods_describe_detection_and_further_analyses(study, data):
    text = methods(
        study,
        tree=mp.detect_modules(data[0], beta=5, min_size=10, deep_split=1),
        permutation_test=study.permutation_test(64),
        analyses=[
            mp.ChangeTest(study, n_resamples=99, independent=True),
            mp.InGroupProportion(study, cutoff=0.4),
            mp.Expectations(study),
        ],
    )
    facts = ["β = 5", "minimum size 10", "split level 1", "64 random", "99 shuffles", "15 and 15"]
    for fact in [*facts, "independent", "cutoff of 0.4", "Biostatistics", "Dynamic Tree Cut"]:
        assert fact in text
    with pytest.raises(TypeError, match="DataFrame"):
        methods(study, analyses=[study.summary])


def test_methods_of_adjacency_matrices_claim_no_correlations(data):
    networks = (side.corr().abs() for side in data[:2])
    text = methods(mp.Preservation.from_adjacency(*networks, data[2]))
    assert "adjacency matrices" in text
    assert "Pearson" not in text
    assert "samples" not in text


def test_exporting_imports_no_charts_or_widgets():
    code = "import sys, modpres_widgets.export; print({'altair', 'ipywidgets'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
