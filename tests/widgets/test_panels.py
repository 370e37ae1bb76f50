"""The panels through their views, with no page: what they draw, and when they decline to."""

import json

import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp
from modpres_widgets.widgets.blocks import GeneList, Text
from modpres_widgets.widgets.drawing import draw
from modpres_widgets.widgets.panels import DETAIL, OVERVIEW
from modpres_widgets.widgets.panels.common import MOST_MODULES
from modpres_widgets.widgets.panels.preservation import STATISTIC
from modpres_widgets.widgets.panels.relationships import RELATIONSHIP


@pytest.fixture(scope="module")
def data():
    reference, test, labels = mp.simulate(
        [70, 40, 30], samples=40, test_correlation=[0.5, 0.5, 0], scrambled=0.2, background=60
    )
    return reference, test, labels


@pytest.fixture(scope="module")
def study(data):
    return mp.Preservation(*data, precision=0.1)


@pytest.fixture
def show():
    views = []

    def opened(kind, source, **settings):
        views.append(kind(source, **settings))
        return views[-1]

    yield opened
    for view in views:
        view.close()


def panels_of(view):
    return {panel.key: panel for region in view.regions[1:] for panel in region.panels}


def blocks(view, kind, tab=None):
    """Drawn directly, so that a failure is raised here and not kept as a message."""
    panel = panels_of(view)[tab] if tab else view.regions[-1].panels[0]
    leaves = draw(view.state.results.context(), panel).leaves()
    return [block for block in leaves if isinstance(block, kind)]


def said(view, tab=None):
    return " ".join(block.text for block in blocks(view, Text, tab))


def drawn(view, figure, table, column, by="module"):
    return view.figures()[figure].tables[table].set_index(by)[column].to_dict()


def test_the_preservation_charts_follow_beta_and_the_chosen_statistic(study, show):
    plot = show(mp.PreservationPlot, study, beta=9, statistic="z_cor_kim")
    at_nine = study.at(beta=9)
    assert drawn(plot, "z_summary", "points", "value") == at_nine.summary["z_summary"].to_dict()
    assert drawn(plot, "z_cor_kim", "points", "value") == at_nine.z["cor_kim"].to_dict()
    plot.statistic = "mean_adj"
    assert drawn(plot, "mean_adj", "points", "value") == at_nine.observed["mean_adj"].to_dict()


def test_every_statistic_on_offer_can_be_drawn(study, show):
    plot = show(mp.PreservationPlot, study)
    _, choice = panels_of(plot)["preservation"].controls(plot.state.results.context())
    assert {"median_rank", "cor_cor", "z_cor_cor", "separability"} <= choice.options.keys()
    assert choice.options.keys() <= STATISTIC.options.keys()
    for name in choice.options:
        plot.statistic = name
        assert len(plot.figures()[name].tables["points"]) == 3


@pytest.mark.parametrize(("setting", "value"), [("beta", 11), ("tau", 0.45)])
def test_the_curve_across_thresholds_passes_through_the_current_one(study, show, setting, value):
    plot = show(mp.PreservationPlot, study, against="threshold", **{setting: value})
    (figure,) = plot.figures().values()
    points = figure.tables["points"].set_index([f"set_{setting}", "module"])["value"]
    for each in (value, points.index[0][0]):
        expected = study.at(**{setting: each}).summary["z_summary"]
        assert points[each].to_dict() == pytest.approx(expected.dropna().to_dict())


def test_expectations_are_beside_each_zsummary_and_in_the_verdict(study, show):
    expected = mp.Expectations(study).table
    plot = show(mp.PreservationPlot, study, against="expected")
    tables = plot.figures()["expectations"].tables
    bands = tables["bands"].merge(tables["rows"], on="position").groupby("module")["middle"]
    assert bands.apply(list)["M2"] == expected.loc["M2", ["z_random", "z_split"]].tolist()
    sentence = said(show(mp.ModuleDetail, study, selected="M2"))
    assert f"{expected.loc['M2', 'z_random']:.1f} on average" in sentence
    assert f"{expected.loc['M2', 'z_split']:.1f}" in sentence


def test_separability_names_the_pairs_to_merge_and_plots_a_selected_pair(data, show):
    labels = data[2].copy()
    labels.iloc[:30] = "half"
    study = mp.Preservation(*data[:2], labels, precision=0.2)
    view = show(mp.SeparabilityMatrix, mp.Separability(study, cutoff=0.4), data="test")
    assert view.cutoff == 0.4
    assert "half + M1" in said(view)
    order = view.figures()["separability"].tables["rows"]["name"].tolist()
    assert abs(order.index("half") - order.index("M1")) == 1
    view.update(cutoff=0, clustered=False, selected=["M2", "half"])
    assert "none" in said(view)
    assert len(view.figures()["eigengenes"].tables["samples"]) == 80
    view.update(data="difference", kind="average", beta=3)
    cells = drawn(view, "separability", "cells", "value", by=["module", "module_b"])
    expected = mp.Separability(study.at(beta=3)).matrix("average", "difference")
    assert cells["half", "M1"] == pytest.approx(expected.loc["half", "M1"], abs=1e-6)


def test_overlap_lists_the_genes_of_a_cell_and_needs_no_study(show):
    reference = dict(zip("abcdefgh", ["red"] * 4 + ["blue"] * 3 + ["grey"], strict=True))
    test = dict(zip("abcdefgh", [2, 2, 2, 1, 1, 1, 1, 0], strict=True))
    view = show(mp.OverlapMatrix, mp.Overlap(reference, test), cell=("red", 1))
    assert [list(block.genes) for block in blocks(view, GeneList)] == [["d"]]
    tables = view.figures()["overlap"].tables
    assert tables["columns"]["name"].tolist() == ["2", "1", "0"]
    assert tables["rows"]["module"].dropna().tolist() == ["red", "blue"]
    with pytest.raises(mp.InputError, match="overlap_cell"):
        view.cell = "red"


def test_overlap_detects_the_test_modules_on_request(study, show):
    view = show(mp.OverlapMatrix, study)
    assert "test_labels=" in said(view)
    view.run("detect_in_test")
    view.beta = 8
    best = view.tables()["overlap"].iloc[0]
    assert (best["module"], best["test_module"]) == ("M1", "M1")


def test_in_group_follows_its_cutoff(study, show):
    view = show(mp.InGroupPlot, study, cutoff=0.6)
    expected = mp.InGroupProportion(study, cutoff=0.6).table["assigned"]
    assert drawn(view, "in_group", "rows", "assigned") == expected.to_dict()


def test_every_relationship_is_drawn_with_its_left_side_up(study, show):
    view = show(mp.RelationshipPlot, study, beta=3)
    table = mp.Relationships(study.at(beta=3)).table.set_index(["relationship", "module"])
    for name in RELATIONSHIP.options:
        view.relationship = name
        assert drawn(view, "relationship", "points", "left") == table.loc[name, "left"].to_dict()


def test_the_change_test_runs_only_on_request_and_outlasts_beta(study, show):
    view = show(mp.ChangePlot, study)
    assert not view.figures()
    view.run("change_test", independent=True)
    view.beta = 4
    assert drawn(view, "change", "rows", "verdict")["M3"] == "weakened"
    view.correlation = "spearman"
    assert not view.figures()


def test_gene_tables_and_charts_use_the_annotation(data, show):
    reference, test, labels = data
    table = reference.T.assign(gene_symbol=[f"Sym{i}" for i in range(reference.shape[1])])
    table.loc[table.index[1], "gene_symbol"] = "0"
    study = mp.Preservation(mp.as_expression(table, genes_in="rows"), test, labels, precision=0.2)
    view = show(mp.ModuleDetail, study, gene="sym75", tab="summary")
    assert (view.selected, view.gene) == (["M2"], labels.index[75])
    assert "Sym75" in view.tables("genes")["genes"]["gene_symbol"].tolist()
    view.update(selected="M1", tab="summary")
    names = drawn(view, "kme", "genes", "label", by="gene")
    assert [names[gene] for gene in labels.index[:2]] == ["Sym0", labels.index[1]]


def test_the_preserved_core_leaves_out_scrambled_genes(study, data, show):
    (core,) = blocks(show(mp.GeneChangePlot, mp.GeneChanges(study), selected="M1"), GeneList)
    assert len(core.genes) > 40
    assert len(set(core.genes) & set(data[1].attrs["scrambled"])) <= 1


def test_a_recut_changes_the_bands_and_not_the_tree(data, show):
    view = show(mp.Dendrogram, mp.detect_modules(data[0], min_size=20))
    before = view.figures()["dendrogram"].datasets()
    view.min_size = 60
    after = view.figures()["dendrogram"].datasets()
    assert (len(before["names"]), len(after["names"])) == (3, 1)
    assert before["lines"] == after["lines"]


def test_each_reference_has_its_own_cohort_map(data, show):
    reference, test, labels = data
    cohorts = mp.Cohorts.both_directions(
        {"a": reference, "b": test}, {"a": labels, "b": labels.replace("M3", "grey")}, precision=0.2
    )
    figures = show(mp.CohortMatrix, cohorts).figures().values()
    assert [len(figure.tables["rows"]) for figure in figures] == [3, 2]


def test_many_modules_are_cut_to_a_page_that_keeps_the_selected(show):
    sizes = [8] * (MOST_MODULES + 5) + [4]
    study = mp.Preservation(*mp.simulate(sizes, samples=20, background=0), precision=0.5)
    view, smallest = show(mp.SeparabilityMatrix, study), f"M{len(sizes)}"
    assert smallest not in drawn(view, "separability", "rows", "position")
    view.selected = smallest
    rows = drawn(view, "separability", "rows", "position")
    assert (smallest in rows, len(rows)) == (True, MOST_MODULES)
    assert f"{MOST_MODULES} of {len(sizes)}" in said(view)


def odd_studies():
    reference, test, labels = mp.simulate([20, 12], samples=12, background=14, missing=0.03)
    odd = labels.copy()
    odd.iloc[-3:] = ["one gene", "two genes", "two genes"]
    odd["not measured"] = "absent"
    sets = {"first": list(labels.index[:25]), "overlapping": list(labels.index[15:40])}
    networks = [side.corr().abs() ** 4 for side in (reference, test)]
    return {
        "tiny and absent modules": lambda: mp.Preservation(reference, test, odd, test_labels=odd),
        "one module": lambda: mp.Preservation(reference, test, labels.replace("M2", "grey")),
        "overlapping sets": lambda: mp.Preservation(reference, test, sets, test_labels=labels),
        "no links": lambda: mp.Preservation(reference, test, labels, tau=0.999),
        "four samples": lambda: mp.Preservation(reference[:4], test[:4], labels),
        "adjacency": lambda: mp.Preservation.from_adjacency(*networks, odd, test_labels=labels),
    }


@pytest.mark.filterwarnings("ignore::modpres_widgets.InputWarning")
@pytest.mark.parametrize("case", odd_studies())
def test_every_tab_draws_or_says_why_not(case, show):
    study, extras = odd_studies()[case]().at(precision=0.5), {}
    if case != "adjacency":
        samples = study.data.reference.index
        extras["traits"] = pd.DataFrame({"age": np.arange(len(samples)), "same": 1}, samples)
    view = show(mp.Explorer, study, gene_sets={"set": list(study.data.genes[:9])}, **extras)
    tabs = [kind.key for kind in (*OVERVIEW, *DETAIL) if kind.key in panels_of(view)]
    assert ("in_group" in tabs) == (case != "adjacency")
    assert not {"cohorts", "dendrogram"} & set(tabs)

    def check(tab):
        figures = view.figures(tab).values()
        assert figures or view.tables(tab) or said(view, tab)
        for figure in figures:
            json.dumps([figure.datasets(), figure.signals], allow_nan=False)

    for module in study.modules.names:
        view.selected = dict.fromkeys([study.modules.names[0], module])
        for tab in tabs:
            check(tab)
    for view.against in ("threshold", "expected"):
        check("preservation")
    if case != "adjacency":
        view.run("change_test", independent=True)
        check("change")
