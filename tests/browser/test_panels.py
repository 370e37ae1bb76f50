"""Every control and link of the panels, driven in JupyterLab."""

import pytest
from playwright.sync_api import expect

from tests.charts.gallery import MARKUP, NAMES

SETUP = """
import pandas as pd
reference, test, labels = mp.simulate(
    [90, 60, 40, 30], samples=40, test_correlation=[0.5, 0.5, 0, 0.5], scrambled=0.2, background=80
)
study = mp.Preservation(reference, test, labels, precision=0.1)
"""


@pytest.fixture
def explore(notebook):
    def show(source="study", **settings):
        notebook.evaluate(SETUP)
        return notebook.show(f"view = mp.Explorer({source}, **{settings!r}); view")

    return show


def data_of(widget, figure):
    """The data of the marks that are on the page."""
    return [mark["datum"] for mark in widget.figure(figure).evaluate("(it) => it.marks()")]


def values_of(widget, figure, field="value", by="module"):
    return {datum[by]: datum[field] for datum in data_of(widget, figure) if by in datum}


def brush_around(widget, figure, *modules):
    x, y = zip(*(widget.mark_position(figure, module=module) for module in modules), strict=True)
    widget.page.mouse.move(max(x) + 8, max(y) + 8)
    widget.page.mouse.down()
    widget.page.mouse.move(min(x) - 8, min(y) - 8, steps=4)
    widget.page.mouse.up()
    for module in modules:
        expect(widget.row(module)).to_have_attribute("aria-selected", "true")
    widget.wait()


def test_preservation_points_brush_and_second_chart(notebook, explore):
    explorer = explore()
    explorer.click_mark("median_rank", module="M2")
    assert explorer.selected() == ["M2"]

    brush_around(explorer, "z_summary", "M1", "M2")
    assert sorted(notebook.evaluate("view.selected")) == ["M1", "M2"]

    explorer.choose("statistic", "mean_adj").slide("beta", 3)
    expected = notebook.evaluate("study.at(beta=3).observed['mean_adj'].to_dict()")
    assert values_of(explorer, "mean_adj") == pytest.approx(expected, rel=1e-4)


def test_a_click_across_beta_sets_it_and_expectations_follow(notebook, explore):
    explorer = explore()
    explorer.choose("against", "threshold")
    explorer.click_mark("z_summary_across_beta", module="M3", set_beta=12)
    assert notebook.evaluate("view.beta, view.selected") == (12, ["M3"])
    expect(explorer.root).to_contain_text("random gene sets of its size")

    explorer.choose("against", "expected").click_mark("expectations", module="M1")
    assert explorer.selected() == ["M1"]
    expected = notebook.evaluate("view.study.summary['z_summary'].to_dict()")
    assert values_of(explorer, "expectations") == pytest.approx(expected, rel=1e-4)


def test_separability_controls_and_pair(notebook, explore):
    explorer = explore().open_tab("Separability")
    expect(explorer.root).to_contain_text("Pairs to merge: none")
    explorer.slide("separability_cutoff", 1)
    expect(explorer.root).not_to_contain_text("Pairs to merge: none")

    explorer.control("separability_clustered").uncheck()
    explorer.wait()
    assert values_of(explorer, "separability", "row") == {"M1": 0, "M2": 1, "M3": 2, "M4": 3}

    explorer.choose("separability_kind", "average").choose("separability_data", "difference")
    cells = {(d["module"], d["module_b"]): d["value"] for d in data_of(explorer, "separability")}
    expected = "float(mp.Separability(study).matrix('average', 'difference').loc['M1', 'M3'])"
    assert cells["M1", "M3"] == pytest.approx(notebook.evaluate(expected), abs=1e-5)

    explorer.click_mark("separability", module="M4", module_b="M2")
    assert notebook.evaluate("view.selected") == ["M4", "M2"]
    assert len(data_of(explorer, "eigengenes")) == 80


def test_overlap_detects_and_lists_the_genes_of_a_cell(notebook, explore):
    explorer = explore().open_tab("Overlap")
    explorer.control("detect_in_test").click()
    expect(explorer.figure("overlap")).to_be_visible()
    explorer.wait().click_mark("overlap", module="M2", test_module="M2")
    assert notebook.evaluate("view.overlap_cell, view.selected") == (("M2", "M2"), ["M2"])
    first = notebook.evaluate("labels.index[labels == 'M2'].difference(test.attrs['scrambled'])[0]")
    expect(explorer.locator(".mp-gene-list")).to_contain_text(first)

    explorer.click_mark("overlap", reference_module="grey", test_module="M1")
    assert notebook.evaluate("view.overlap_cell, view.error") == (("grey", "M1"), "")
    explorer.table("overlap").locator('tbody td[data-column="count"]').first.click()
    explorer.wait()
    assert notebook.evaluate("view.overlap_cell") == ("M1", "M1")


def test_in_group_relationships_and_soft_threshold(notebook, explore):
    explorer = explore().open_tab("In-group").slide("in_group_cutoff", 0.6)
    expected = "mp.InGroupProportion(study, cutoff=0.6).table.dropna().assigned.to_dict()"
    assert values_of(explorer, "in_group", "assigned") == notebook.evaluate(expected)
    explorer.click_mark("in_group", module="M4")
    assert explorer.selected() == ["M4"]

    explorer.open_tab("Choose β").click_mark("soft_threshold_mean_k", beta=2)
    expect(explorer.root).to_have_attribute("data-beta", "2")

    explorer.open_tab("Relationships")
    at_two = values_of(explorer, "relationship", "left")
    assert values_of(explorer.slide("beta", 5), "relationship", "left")["M1"] < at_two["M1"]
    explorer.choose("relationship", "mean_adj_beta_2")
    assert values_of(explorer, "relationship", "left") == pytest.approx(at_two, rel=1e-3)
    explorer.click_mark("relationship", module="M1")
    assert explorer.selected() == ["M1"]
    brush_around(explorer, "relationship", "M3")
    assert notebook.evaluate("view.selected") == ["M3"]


def test_the_change_test_can_be_cancelled_and_run(notebook, explore):
    notebook.evaluate("large = mp.Preservation(*mp.simulate([400] * 8), precision=0.3)")
    slow = notebook.show("slow = mp.ChangePlot(large); slow")
    slow.control("change_test").click()
    expect(slow.control("change_test")).to_have_text("Cancel")
    slow.control("change_test").click()
    expect(slow.control("change_test")).to_have_text("Run the change test")
    assert notebook.evaluate("list(slow.figures()), slow.error") == ([], "")

    explorer = explore().open_tab("Change")
    explorer.control("independent").check()
    explorer.wait().press_button("change_test")
    expect(explorer.figure("change")).to_contain_text("weakened")
    explorer.click_mark("change", module="M3", verdict="weakened")
    assert explorer.selected() == ["M3"]
    assert "independent" in notebook.evaluate("view.methods()")


def test_a_gene_links_the_detail_tabs(notebook, explore):
    explorer = explore(selected="M2")
    gene = max(data_of(explorer, "kim"), key=lambda datum: datum["x"])["gene"]
    explorer.open_tab("Network").slide("hubs", 6)
    assert len(values_of(explorer, "hubs", "kim", by="gene")) == 6
    assert len(data_of(explorer, "heat_maps")) == 2 * 60 * 60
    explorer.click_mark("hubs", gene=gene)
    assert notebook.evaluate("view.gene") == gene
    assert explorer.open_tab("Genes").column("gene", "genes")[0] == gene

    explorer.open_tab("Changed genes")
    lost = explorer.column("gene", "gene_changes")[0]
    assert lost in notebook.evaluate("list(test.attrs['scrambled'])")
    explorer.click_mark("gene_changes", gene=lost)
    assert notebook.evaluate("view.gene") == lost


def test_a_cohort_cell_drives_a_view_in_another_cell(notebook):
    notebook.evaluate(SETUP)
    notebook.evaluate(
        "cohorts = mp.Cohorts(reference, {'all of them': test, 'few': test[:12]}, labels)"
    )
    matrix = notebook.show("view = mp.CohortMatrix(cohorts); view")
    detail = notebook.show("mp.ModuleDetail(view)")
    matrix.click_mark("cohorts", module="M2", cohort="few")
    z = notebook.evaluate("float(cohorts.study('few').summary.loc['M2', 'z_summary'])")
    expect(detail.root).to_contain_text(f"preservation in few (Zsummary {z:.1f}")


def test_each_slider_of_the_tree_cuts_again_and_the_table_follows(notebook):
    notebook.evaluate(SETUP)
    explorer = notebook.show("view = mp.Explorer.from_data(reference, test); view").open_tab("Tree")
    assert len(explorer.column("module")) == 4
    explorer.click_mark("dendrogram", module="turquoise")
    assert explorer.selected() == ["turquoise"]
    cut = {"min_size": 50, "deep_split": 0, "merge_height": 0.1, "cut_height": 0.98}
    for name, value in cut.items():
        explorer.slide(name, value)
    expected = notebook.evaluate(f"mp.detect_modules(reference, **{cut}).table['size'].to_dict()")
    sizes = dict(zip(explorer.column("module"), map(int, explorer.column("size")), strict=True))
    assert sizes == expected
    assert 0 < len(expected) < 4
    assert {datum["module"] for datum in data_of(explorer, "dendrogram")} == {*expected, None}


@pytest.mark.parametrize(("theme", "width"), [("Dark", 700), ("Light", 1400)])
def test_every_tab_fits_and_keeps_awkward_names_as_text(notebook, request, theme, width):
    notebook.evaluate(
        f"import sys; sys.path.append({str(request.config.rootpath)!r})\n"
        "from tests.charts.gallery import *"
    )
    request.addfinalizer(lambda: (notebook.set_theme("Light"), notebook.resize(1400)))
    notebook.set_theme(theme)
    notebook.resize(width)
    explorer = notebook.show(
        "view = mp.Explorer(awkward_study(), traits=awkward_traits(), "
        "gene_sets=awkward_gene_sets(), selected=MARKUP); view"
    )
    expect(explorer.figure("z_summary")).to_contain_text(MARKUP)
    expect(explorer.root).to_contain_text(f"preservation in {NAMES[1]}")
    titles = explorer.root.get_by_role("tab").all_inner_texts()
    assert len(titles) == 13
    for title in titles:
        explorer.open_tab(title)
        assert notebook.evaluate("view.error") == ""
        assert explorer.locator("img, u, s").count() == 0
        spill = explorer.locator(".mp-figure").evaluate_all(
            """(all) => all.map((figure) => figure.querySelector('canvas, svg.marks')
                .getBoundingClientRect().right - figure.getBoundingClientRect().right)"""
        )
        assert max(spill, default=0) <= 1, title
    explorer.open_tab("Traits").click_mark("traits", module="模块", trait="<u>weight</u>")
    assert explorer.selected() == ["模块"]


def test_a_saved_page_does_not_take_another_cohorts_module_for_its_own(
    notebook, offline_tab, tmp_path
):
    notebook.evaluate(SETUP)
    notebook.evaluate(
        "both = mp.Cohorts.both_directions(dict(a=reference, b=test), dict(a=labels, b=labels))\n"
        f"mp.Explorer(both).to_html({str(tmp_path / 'page.html')!r}, betas=[6])"
    )
    page = offline_tab.open_file(tmp_path / "page.html")
    page.click_mark("cohorts_1", module="M1", cohort="b")
    assert page.selected() == ["M1"]
    page.click_mark("cohorts_2", module="M2", cohort="a")
    assert page.selected() == ["M1"]
