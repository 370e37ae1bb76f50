"""The export menu, and the page that works with no kernel."""

import xml.etree.ElementTree as ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.test_controls import z_in_python, z_on_screen


def test_the_menu_saves_figures_tables_and_genes(notebook, explorer, tmp_path):
    def saved(label):
        download = explorer.export(label)
        download.save_as(path := tmp_path / download.suggested_filename)
        return path

    explorer.slide("beta", 9).select("red")
    figure = ElementTree.parse(saved("Zsummary against module size as SVG"))
    assert {"Zsummary against module size", "lightyellow"} <= set(figure.getroot().itertext())
    picture = saved("Zsummary against module size as PNG").read_bytes()
    assert picture.startswith(b"\x89PNG")
    assert int.from_bytes(picture[16:20]) > 900
    z = z_in_python(notebook, "study.at(beta=9)")
    assert pd.read_csv(saved("Modules as CSV"), index_col=0)["z_summary"].to_dict() == z
    assert pd.read_excel(saved("All results as XLSX"), index_col=0)["z_summary"].to_dict() == z
    genes = saved("Gene list as TXT").read_text().split()
    assert sorted(genes) == notebook.evaluate("explorer.genes")
    assert "β = 9" in saved("Methods paragraph as TXT").read_text("utf-8")


@pytest.mark.usefixtures("explorer")
def test_the_saved_page_works_with_no_kernel_and_no_network(notebook, offline_tab, tmp_path):
    notebook.evaluate(f"explorer.to_html({str(tmp_path / 'page.html')!r}, betas=[2, 12])")
    page = offline_tab.open_file(tmp_path / "page.html")
    assert z_on_screen(page) == z_in_python(notebook, "study")
    page.control("beta").press("ArrowLeft")
    expect(page.root).to_have_attribute("data-beta", "2")
    assert z_on_screen(page) == z_in_python(notebook, "study.at(beta=2)")

    page.click_mark("z_summary", module="black")
    z = notebook.evaluate("float(study.at(beta=2).summary.loc['black', 'z_summary'])")
    expect(page.locator("[data-tone=verdict]")).to_contain_text(f"{z:.1f}")
    page.slide("cutoff_high", 30).slide("cutoff_low", 12)
    verdicts = notebook.evaluate("study.at(beta=2, cutoffs=(12, 30)).summary['verdict'].to_dict()")
    shown = [text.rstrip("≈") for text in page.column("verdict")]
    assert shown == [verdicts[module] for module in page.column("module")]
    expect(page.locator("[data-tone=verdict]")).to_contain_text("At the saved cutoffs, 2 and 10")

    expect(page.control("network")).to_be_disabled()
    for title in page.root.get_by_role("tab").all_inner_texts():
        expect(page.open_tab(title).root).not_to_contain_text("was not saved")
