"""Themes, widths, hostile names, and closing."""

import pytest
from playwright.sync_api import expect

HOSTILE = ["<img src=x onerror=alert(1)>", "a.b[0]", "=1+1", "模块", "__proto__"]

CONTRAST = """(element, property) => {
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((value) => (value / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const paper = light(getComputedStyle(element.closest(".modpres")).backgroundColor);
  const ink = light(getComputedStyle(element)[property]);
  return Math.max(ink / paper, paper / ink);
}"""


@pytest.mark.parametrize(("theme", "width"), [("Dark", 700), ("Light", 1400)])
def test_it_follows_the_theme_and_fits_the_width(notebook, explorer, theme, width):
    notebook.set_theme(theme)
    notebook.resize(width)
    expect(explorer.root).to_have_attribute("data-theme", theme.lower())
    explorer.select("white")
    for module in ("white", "lightyellow", "black"):
        assert explorer.row(module).locator(".mp-chip").evaluate(CONTRAST, "borderColor") > 3
    pale_point = explorer.figure("z_summary").locator("path[fill='#ffffe0']")
    assert pale_point.evaluate(CONTRAST, "stroke") > 3
    assert explorer.figure("z_summary").locator("text").first.evaluate(CONTRAST, "fill") > 4.5
    for badge in explorer.locator("header .mp-badge").all():
        assert badge.evaluate(CONTRAST, "color") > 4.5
    frame = explorer.root.bounding_box()
    for part in explorer.locator(".mp-control, .mp-tab, .mp-plot > *, .mp-scroller").all():
        box = part.bounding_box()
        assert frame["x"] <= box["x"] < box["x"] + box["width"] <= frame["x"] + frame["width"]


def show_hostile(notebook):
    return notebook.show(
        f"""
names = {HOSTILE!r}
reference, test, labels = mp.simulate([40, 30, 20, 20, 20], background=40)
genes = dict(zip(reference.columns, names))
reference, test = (table.rename(columns=genes) for table in (reference, test))
reference.attrs["name"] = names[0]
labels = labels.rename(genes).replace({{f"M{{i}}": name for i, name in enumerate(names, 1)}})
explorer = mp.Explorer(mp.Preservation(reference, test, labels)); explorer"""
    )


def check_names_are_text(widget):
    assert sorted(widget.column("module")) == sorted(HOSTILE)
    for name in HOSTILE:
        widget.click_mark("median_rank", module=name)
        assert widget.selected() == [name]
        expect(widget.locator("[data-tone=verdict]")).to_contain_text(name)
    widget.control("gene").fill(HOSTILE[0])
    widget.control("gene").press("Enter")
    expect(widget.table("genes").locator("tr[aria-selected=true]")).to_contain_text(HOSTILE[0])
    widget.page.mouse.move(*widget.mark_position("z_summary", module=HOSTILE[0]))
    expect(widget.locator(".mp-tooltip")).to_contain_text(HOSTILE[0])
    expect(widget.locator("img")).to_have_count(0)


def test_names_stay_text_in_the_widget_and_the_saved_page(notebook, offline_tab, tmp_path):
    explorer = show_hostile(notebook)
    notebook.evaluate(f"explorer.to_html({str(tmp_path / 'page.html')!r}, betas=[])")
    check_names_are_text(explorer)
    check_names_are_text(offline_tab.open_file(tmp_path / "page.html"))


def test_closing_removes_the_widget_and_its_listeners(notebook, explorer):
    session = notebook.context.new_cdp_session(notebook.page)

    ours = set()
    session.on(
        "Debugger.scriptParsed",
        lambda script: script["url"].startswith("blob:") and ours.add(script["scriptId"]),
    )
    session.send("Debugger.enable")

    def listeners():
        window = session.send("Runtime.evaluate", {"expression": "window"})["result"]["objectId"]
        found = session.send("DOMDebugger.getEventListeners", {"objectId": window})["listeners"]
        return [listener["type"] for listener in found if listener["scriptId"] in ours]

    before = listeners()
    second = notebook.show("second = mp.Explorer(study, selected='blue'); second")
    assert len(listeners()) > len(before)
    notebook.evaluate("second.close()")
    expect(second.root).to_have_count(0)
    assert listeners() == before
    session.detach()
