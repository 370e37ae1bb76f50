"""Every shared control, from the page to Python and back."""

import re

import pytest
from playwright.sync_api import expect


def z_on_screen(widget):
    values = (float(text.replace("−", "-")) for text in widget.column("z_summary"))
    return dict(zip(widget.column("module"), values, strict=True))


def z_in_python(notebook, study):
    return pytest.approx(notebook.evaluate(f"{study}.summary['z_summary'].to_dict()"), abs=0.051)


def test_beta_moves_the_table_and_the_chart(notebook, explorer):
    before = z_on_screen(explorer), explorer.mark_position("z_summary", module="black")
    explorer.control("beta").press("ArrowRight")
    expect(explorer.root).to_have_attribute("data-beta", "7")
    explorer.slide("beta", 1)
    assert z_on_screen(explorer) == z_in_python(notebook, "study.at(beta=1)")
    assert z_on_screen(explorer) != before[0]
    assert explorer.mark_position("z_summary", module="black") != before[1]
    explorer.root.get_by_label("β, typed").fill("7.5")
    explorer.page.keyboard.press("Enter")
    expect(explorer.root).to_have_attribute("data-beta", "7.5")
    assert notebook.evaluate("explorer.beta") == 7.5


def test_a_drag_ends_on_its_last_value(notebook, explorer):
    box, mouse = explorer.control("beta").bounding_box(), notebook.page.mouse
    mouse.move(box["x"] + 5, box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(box["x"] + box["width"] + 20, box["y"], steps=40)
    mouse.up()
    expect(explorer.wait().root).to_have_attribute("data-beta", "30")
    assert z_on_screen(explorer) == z_in_python(notebook, "study.at(beta=30)")


def test_network_correlation_and_hard_threshold(notebook, explorer):
    explorer.choose("network", "signed").choose("correlation", "spearman")
    explorer.choose("threshold", "hard").slide("tau", 0.3)
    expect(explorer.control("beta")).to_have_count(0)
    expect(explorer.root).to_have_attribute("data-tau", "0.3")
    expected = "study.at(network='signed', correlation='spearman', tau=0.3)"
    assert z_on_screen(explorer) == z_in_python(notebook, expected)
    notebook.evaluate("explorer.update(beta=9, network='unsigned')")
    expect(explorer.control("beta")).to_have_value("9")
    expect(explorer.control("network")).to_have_value("unsigned")


def test_cutoffs_change_the_verdicts_even_while_python_is_slow(notebook, explorer):
    notebook.evaluate("import time; explorer.observe(lambda change: time.sleep(1.5), 'beta'); None")
    before = explorer.column("verdict")
    explorer.control("beta").fill("7")
    explorer.control("cutoff_high").fill("30")
    explorer.control("cutoff_low").fill("12")
    at_once = explorer.column("verdict")
    explorer.wait()
    verdicts = notebook.evaluate("study.at(beta=7, cutoffs=(12, 30)).summary['verdict'].to_dict()")
    expected = [verdicts[module] for module in explorer.column("module")]
    assert [text.rstrip("≈") for text in at_once] == expected
    assert [text.rstrip("≈") for text in explorer.column("verdict")] == expected != before
    expect(explorer.locator("header")).to_contain_text(
        f"{expected.count('no evidence')} no evidence"
    )
    explorer.slide("cutoff_high", 0)
    assert notebook.evaluate("explorer.cutoffs") == (12, 12.5)


def test_the_permutation_test_runs_shows_progress_and_cancels(notebook, explorer):
    explorer.choose("n_resamples", 200).press_button("permutation_test")
    assert explorer.column("p_largest")[0] == "0.0050"
    notebook.evaluate("explorer.n_resamples = 2_000_000")
    explorer.control("permutation_test").click()
    expect(explorer.locator("progress[aria-label=Permutations]")).to_have_attribute(
        "value", re.compile("^[1-9]")
    )
    assert notebook.evaluate("1 + 1") == 2
    explorer.root.get_by_role("button", name="Cancel").click()
    expect(explorer.root).to_contain_text("stopped early")
    assert notebook.evaluate("explorer.permutation_test.interrupted")


def test_a_failure_shows_and_the_last_good_result_stays(notebook, explorer):
    before = z_on_screen(explorer)
    notebook.evaluate("study.at = lambda **changes: 1 / 0")
    explorer.slide("beta", 20)
    expect(explorer.locator(".mp-banner")).to_contain_text("division by zero")
    expect(explorer.control("beta")).to_have_value("6")
    assert z_on_screen(explorer) == before
    notebook.evaluate("del study.at")
    explorer.slide("beta", 20)
    expect(explorer.locator(".mp-banner")).to_be_hidden()


def test_views_in_other_cells_and_ipywidgets_follow(notebook, explorer):
    table = notebook.show(
        "import ipywidgets; slider = ipywidgets.IntSlider(min=1, max=20)\n"
        "ipywidgets.link((explorer, 'beta'), (slider, 'value'))\n"
        "ipywidgets.VBox([slider, mp.ModuleTable(study)])"
    )
    table.select("red").slide("beta", 11)
    expect(explorer.root).to_have_attribute("data-beta", "11")
    assert explorer.selected() == ["red"]
    expect(notebook.page.locator(".widget-readout")).to_have_text("11")
    notebook.evaluate("slider.value = 3; explorer.selected = ['blue']")
    for widget in (explorer, table):
        expect(widget.root).to_have_attribute("data-beta", "3")
        expect(widget.row("blue")).to_have_attribute("aria-selected", "true")


def test_a_reloaded_page_and_a_second_output_pick_up_the_state(notebook, explorer):
    explorer.slide("beta", 9).select("red")
    again = notebook.show("explorer")
    notebook.page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    notebook.open(notebook.page.url)
    assert again.wait().selected() == ["red"]
    again.slide("beta", 4)
    expect(explorer.root).to_have_attribute("data-beta", "4")
    assert z_on_screen(explorer) == z_in_python(notebook, "study.at(beta=4)")


def test_a_recut_flows_on_and_detecting_again_is_explicit(notebook):
    notebook.evaluate("reference, test, _ = mp.simulate([120, 80, 40], background=0)")
    explorer = notebook.show("explorer = mp.Explorer.from_data(reference, test); explorer")
    assert len(explorer.column("module")) == 3
    explorer.open_tab("Tree").slide("min_size", 60)
    assert len(explorer.column("module")) == 2
    explorer.slide("beta", 9)
    expect(explorer.root).to_contain_text("Re-scoring fixed modules")
    assert notebook.evaluate("explorer.tree.beta") == 6
    explorer.press_button("detect")
    expect(explorer.root).not_to_contain_text("Re-scoring fixed modules")
    assert notebook.evaluate("explorer.tree.beta, explorer.tree.min_size") == (9, 60)


def test_the_input_report_is_one_click_away(notebook):
    notebook.evaluate("reference, test, labels = mp.simulate([40]); test[test.columns[3]] = 1.0")
    explorer = notebook.show("mp.Explorer(mp.Preservation(reference, test, labels))")
    explorer.root.get_by_role("button", name="Input report").click()
    constant = notebook.evaluate("test.columns[3]")
    expect(explorer.locator("[data-place=report]")).to_contain_text(constant)
