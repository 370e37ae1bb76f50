"""The table, and selecting by pointer and by keyboard."""

from playwright.sync_api import expect


def test_the_table_selects_one_several_or_a_range(notebook, explorer):
    order = explorer.column("module")
    explorer.select(order[0]).select(order[2], "Control")
    assert notebook.evaluate("explorer.selected") == [order[0], order[2]]
    explorer.select(order[4], "Shift")
    assert explorer.selected() == notebook.evaluate("explorer.selected") == order[2:]
    expect(explorer.control("module")).to_have_value(order[4])
    explorer.choose("module", "white")
    assert notebook.evaluate("explorer.selected, len(explorer.genes)") == (["white"], 80)


def test_the_table_sorts_filters_and_adds_columns(notebook, explorer):
    explorer.table().get_by_role("button", name="Genes").click()
    assert explorer.column("size") == ["30", "40", "60", "80", "120"]
    explorer.table().get_by_role("button", name="Genes").click()
    assert explorer.column("module")[0] == "blue"
    explorer.table().get_by_role("button", name="medianRank").hover()
    expect(explorer.locator(".mp-tooltip")).to_contain_text("median of the module's ranks")
    explorer.table().get_by_role("button", name="Columns").click()
    explorer.table().get_by_label("Correlation of kIM", exact=True).check()
    explorer.table().get_by_label("Genes", exact=True).uncheck()
    notebook.page.keyboard.press("Escape")
    observed = notebook.evaluate("study.observed['cor_kim'].to_dict()")
    expected = [f"{observed[name]:.3f}".replace("-", "−") for name in explorer.column("module")]
    assert (explorer.wait().column("cor_kim"), explorer.column("size")) == (expected, [])


def test_a_chart_selects_by_click_and_by_brush_and_shares_the_hover(notebook, explorer):
    explorer.click_mark("z_summary", module="white")
    assert explorer.selected() == notebook.evaluate("explorer.selected") == ["white"]
    mouse = notebook.page.mouse
    mouse.move(*explorer.mark_position("median_rank", module="red"))
    expect(explorer.row("red")).to_have_attribute("data-hovered", "")
    expect(explorer.locator(".mp-tooltip")).to_contain_text("red")
    (x1, y1), (x2, y2) = (explorer.mark_position("z_summary", module=m) for m in ("red", "black"))
    mouse.move(x1 - 14, max(y1, y2) + 10)
    mouse.down()
    mouse.move(x2 + 14, min(y1, y2) - 10, steps=4)
    mouse.up()
    expect(explorer.row("black")).to_have_attribute("aria-selected", "true")
    assert sorted(explorer.wait().selected()) == ["black", "red"]
    assert sorted(notebook.evaluate("explorer.selected")) == ["black", "red"]


def test_everything_works_by_keyboard(notebook, explorer):
    keyboard, order = notebook.page.keyboard, explorer.column("module")
    cells = notebook.page.locator(".jp-Cell").count()

    def tab_to(selector):
        for _ in range(40):
            keyboard.press("Tab")
            if explorer.locator(f"{selector}:focus").count():
                return
        raise AssertionError(f"Tab never reaches {selector}")

    explorer.root.get_by_role("button", name="Input report").focus()
    tab_to(".mp-opens")
    for key in ("Enter", "ArrowDown"):
        keyboard.press(key)
    expect(explorer.root.get_by_label("Zsummary against module size as SVG")).to_be_focused()
    keyboard.press("Escape")
    tab_to("[name=beta]")
    keyboard.press("ArrowLeft")
    tab_to("table")
    for key in ("ArrowDown", "ArrowDown", "Shift+ArrowDown", "Control+End", "Space", "b"):
        keyboard.press(key)
    assert explorer.wait().selected() == [order[1], order[2], order[4]]
    keyboard.press("Escape")
    assert explorer.wait().selected() == []
    tab_to(".mp-chart")
    keyboard.press("ArrowRight")
    expect(explorer.locator(".mp-tooltip")).to_contain_text("lightyellow")
    keyboard.press("ArrowRight")
    keyboard.press("Enter")
    assert explorer.wait().selected() == ["red"]
    tab_to("[data-place=detail] [role=tab]")
    keyboard.press("ArrowRight")
    explorer.wait()
    assert notebook.evaluate("explorer.beta, explorer.detail_tab") == (5, "network")
    assert notebook.page.locator(".jp-Cell").count() == cells


def test_searching_for_a_gene_finds_its_module_and_its_row(notebook, explorer):
    gene = notebook.evaluate("labels.index[labels == 'blue'][-1]")
    explorer.control("gene").fill(gene)
    explorer.control("gene").press("Enter")
    row = explorer.table("genes").locator("tr[aria-selected=true]")
    expect(row).to_contain_text(gene)
    assert explorer.selected() == ["blue"]
    explorer.control("gene").fill("nothing")
    explorer.control("gene").press("Enter")
    expect(explorer.wait().locator(".mp-banner")).to_contain_text("nothing")
    expect(explorer.locator(".mp-subject")).to_contain_text("Not in any module")


def test_a_table_of_500_modules_draws_only_its_window(notebook):
    table = notebook.show(
        "table = mp.ModuleTable(mp.Preservation(*mp.simulate([6] * 500, background=0, samples=12),"
        " precision=0.2)); table"
    )
    table.table().get_by_role("button", name="Module", exact=True).click()
    assert len(table.column("module")) < 50
    table.locator("table").press("End")
    expect(table.row("M500")).to_have_attribute("aria-selected", "true")
    notebook.evaluate("table.selected = 'M250'")
    expect(table.row("M250")).to_be_visible()
    table.control("filter").fill("m49")
    assert table.column("module") == ["M49", *(f"M49{digit}" for digit in range(10))]
    expect(table.table()).to_contain_text("11 of 500 modules")
