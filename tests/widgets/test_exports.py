"""What leaves a view, from Python and from its menu, and what shows where widgets do not run."""

import html
import io
import json

import altair as alt
import nbclient
import nbformat
import pandas as pd
import pytest

import modpres_widgets as mp
from tests.widgets.fake_page import FakePage

HOSTILE = "</script><img src=x onerror=alert(1)>"


def test_a_chart_is_plain_altair_with_what_is_on_screen(explorer, tmp_path):
    explorer.update(beta=9, selected="M2", cutoffs=(3, 7))
    figure = explorer.figures()["z_summary"]
    assert figure.tables["points"]["value"].tolist() == explorer.study.summary["z_summary"].tolist()
    assert (figure.signals["selected"], figure.signals["cutoff_high"]) == (["M2"], 7)
    assert isinstance(explorer.to_altair(tab="separability"), alt.LayerChart)
    assert "M2" in explorer.save_figure(tmp_path / "z.svg", "z_summary").read_text()
    with pytest.raises(mp.InputError, match="z_summary, median_rank"):
        explorer.to_altair("nothing")


def test_files_hold_the_current_results(explorer, tmp_path):
    explorer.update(beta=9, selected="M3")
    z = explorer.study.summary["z_summary"].tolist()
    assert pd.read_csv(explorer.save_table(tmp_path / "a.csv"))[
        "z_summary"
    ].tolist() == pytest.approx(z)
    sheets = pd.read_excel(explorer.save_workbook(tmp_path / "a.xlsx"), sheet_name=None)
    assert sheets["summary"]["z_summary"].tolist() == pytest.approx(z)
    assert sorted(explorer.save_genes(tmp_path / "a.txt").read_text().split()) == explorer.genes
    edges = pd.read_csv(explorer.save_edges(tmp_path / "a.tsv", data="test"), sep="\t")
    assert set() < set(edges.iloc[:, 0]) <= set(explorer.genes)
    assert "β = 9" in explorer.methods()


def test_every_menu_entry_delivers_its_file(study):
    page = FakePage(mp.ModuleTable(study, selected="M3"))
    names = [entry["key"] for entry in page.read("_menu")]
    for name in names:
        assert page.send(save=name).settle().status["error"] == ""
    assert list(page.files) == names
    assert {name.rpartition(".")[2] for name in names} == {"csv", "xlsx", "txt", "tsv", "html"}
    assert sorted(page.files["genes.txt"].decode().split()) == page.view.genes
    assert len(pd.read_csv(io.BytesIO(page.files["modules.csv"]))) == 3


def test_names_cannot_break_out_of_the_saved_page_or_the_fallback(data, tmp_path):
    reference, test, labels = data
    reference = reference.copy()
    reference.attrs["name"] = HOSTILE
    table = mp.ModuleTable(mp.Preservation(reference, test, labels.replace("M1", HOSTILE)))
    text = table.to_html(tmp_path / "page.html", betas=[4]).read_text("utf-8")
    assert html.escape(HOSTILE) in text
    assert "<img" not in text + table._repr_mimebundle_()[0]["text/html"]


def test_to_html_refuses_before_it_computes(explorer, tmp_path):
    with pytest.raises(mp.InputError, match="no folder"):
        explorer.to_html(tmp_path / "missing" / "page.html")
    for betas in ([-2], [0], 8):
        with pytest.raises(mp.InputError, match="beta"):
            explorer.to_html(tmp_path / "page.html", betas=betas)


def test_nbclient_gets_finished_results_and_a_fallback(study):
    code = """
import modpres_widgets as mp
data = mp.simulate([80, 50, 30], test_correlation=[0.5, 0, 0.5], background=120, samples=40)
explorer = mp.Explorer(mp.Preservation(*data))
explorer.beta = 9
explorer"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    nbclient.execute(notebook, kernel_name="python3")
    output = notebook.cells[0].outputs[-1].data
    z = f"{study.at(beta=9).summary['z_summary'].max():.3g}"
    for fallback in (output["text/plain"], output["text/html"]):
        assert "β = 9" in fallback
        assert z in fallback
    states = notebook.metadata.widgets["application/vnd.jupyter.widget-state+json"]["state"]
    state = states[output["application/vnd.jupyter.widget-view+json"]["model_id"]]["state"]
    assert json.loads(state["_heading"])["beta"] == 9
    assert not json.loads(state["_status"])["busy"]
