"""Each tutorial, run from top to bottom in JupyterLab."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.browser.harness import KERNEL_SETUP, Notebook, Widget
from tests.manual import NOTEBOOKS, ROOT

OUTPUTS = """() => [...jupyterapp.shell.currentWidget.content.model.cells]
  .flatMap((cell) => cell.outputs?.toJSON() ?? [])"""
WIDGET = "application/vnd.jupyter.widget-view+json"
# anywidget logs this if a busy machine needs over 2 s to load a widget, and then draws it anyway.
SLOW_START = "[anywidget] Failed to initialize model"


@contextmanager
def run_all(lab, path, **options):
    for folder in ("notebooks", "docs"):
        shutil.copytree(ROOT / folder, lab.folder / "project" / folder, dirs_exist_ok=True)
    notebook = Notebook(lab.browser, **options)
    try:
        place = f"workspaces/tutorial-{path.name[0]}/tree/project/notebooks/{path.name}"
        notebook.open(f"{lab.address}/lab/{place}?token={lab.token}")
        notebook.evaluate(KERNEL_SETUP)
        notebook.problems.clear()  # JupyterLab's own, from starting up
        notebook.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        yield notebook
        notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    finally:
        notebook.close()


def drag_the_simulation(page):
    yours = page.get_by_role("row").filter(has_text="yours")
    expect(yours).to_contain_text("strong")
    noise = page.locator(".widget-slider").filter(has_text="Noise").locator(".widget-readout")
    noise.fill("1")
    noise.press("Enter")
    expect(yours).to_contain_text("no evidence")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_widget_draws(lab, path):
    with run_all(lab, path) as notebook:
        outputs = notebook.page.evaluate(OUTPUTS)
        assert [one["evalue"] for one in outputs if one["output_type"] == "error"] == []
        # Ours are the widgets that bring a table for readers who have no kernel.
        ours = [one for one in outputs if {WIDGET, "text/html"} <= one.get("data", {}).keys()]
        assert ours
        roots = notebook.page.locator(".modpres")
        expect(roots).to_have_count(len(ours))
        for root in roots.all():
            root.scroll_into_view_if_needed()
            widget = Widget(root).wait()
            expect(widget.locator(".mp-alert:visible")).to_have_count(0)
            figures = widget.locator(".mp-figure:visible").all()
            assert figures
            for figure in figures:
                expect(figure.locator(".mp-plot").locator("svg, canvas").first).to_be_visible()
        if path.name.startswith("3"):
            drag_the_simulation(notebook.page)
        assert [problem for problem in notebook.problems if SLOW_START not in problem] == []
