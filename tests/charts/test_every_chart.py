import json
import math
import re
from xml.etree import ElementTree

import altair as alt
import pytest
import vl_convert

from modpres_widgets import charts
from tests.charts.drawn import live_spec, paper_marks
from tests.charts.gallery import MODULES, awkward_study, gallery

FUNCTIONS = sorted(set(charts.__all__) - {"Figure", "module_colour"})
every_chart = pytest.mark.parametrize(
    "name", [*FUNCTIONS, "median_rank", "difference", "connectivity"]
)
USERS_TEXT = re.compile(r"onerror|a\.b|1\+1|模块|it\\*'s|ref</b>|e\\*\"st|gene</i>")


def code_in(node, key=""):
    """Every expression and field name in compiled Vega."""
    if isinstance(node, dict):
        for name, item in node.items():
            if name not in ("values", "value"):
                yield from code_in(item, name)
    elif isinstance(node, list):
        for item in node:
            yield from code_in(item, key)
    elif key in ("signal", "expr", "update", "init", "test", "field", "fields", "as"):
        yield str(node)


def svg_texts(spec):
    root = ElementTree.fromstring(vl_convert.vegalite_to_svg(spec))
    assert "NaN" not in "".join(element.get("transform", "") for element in root.iter())
    assert not [element for element in root.iter() if element.tag.endswith(("}img", "}b", "}i"))]
    return [element.text for element in root.iter() if element.tag.endswith("}text")]


@every_chart
def test_live_and_paper_forms_are_valid_and_draw_the_same_text(name):
    figure = gallery()[name]
    alt.LayerChart.validate(figure.spec() | {"data": {"values": []}})
    paper = figure.to_altair().to_dict()
    json.dumps(paper, allow_nan=False)
    live = live_spec(figure, figure.width) | {"autosize": "pad"}
    *on_paper, title = svg_texts(paper)
    assert title == figure.title
    assert on_paper == svg_texts(live)
    assert len(on_paper) >= 4


@every_chart
def test_users_text_is_never_code(name):
    figure = gallery()[name]
    for spec in (live_spec(figure), figure.to_altair(selected=MODULES).to_dict(validate=False)):
        code = list(code_in(vl_convert.vegalite_to_vega(spec)))
        assert code
        assert not [line for line in code if USERS_TEXT.search(line)]


def test_awkward_names_are_drawn_as_they_are():
    drawn = svg_texts(gallery()["separability"].to_altair().to_dict(validate=False))
    assert set(MODULES) <= set(drawn)


def test_a_new_beta_changes_the_data_and_not_the_definition():
    study = awkward_study()
    before, after = (charts.preservation(study.at(beta=beta).summary) for beta in (3, 9))
    assert before.definition is after.definition
    assert before.datasets() != after.datasets()
    assert "onerror" not in before.definition.text


def test_charts_join_side_by_side_without_disturbing_each_other():
    first, second = gallery()["preservation"], gallery()["median_rank"]
    joined = first.to_altair(cutoff_high=5) | second.to_altair()
    scene = vl_convert.vegalite_to_scenegraph(joined.to_dict())["scenegraph"]["items"][0]
    for group, figure in zip(scene["items"], (first, second), strict=True):
        symbols = [mark for mark in group["items"][0]["items"] if mark["marktype"] == "symbol"]
        places = [(item["x"], item["y"]) for mark in symbols for item in mark["items"]]
        assert places == [(item["x"], item["y"]) for item in paper_marks(figure, "symbol")]


def test_missing_and_infinite_values_become_null():
    summary = awkward_study().summary.assign(z_summary_se=[math.nan, math.inf, 1, 1, 1, 1])
    errors = [row["error"] for row in charts.preservation(summary).datasets()["points"]]
    assert errors == [None, None, 1, 1, 1, 1]


def test_saving_images(tmp_path):
    figure = gallery()["preservation"]
    for suffix, start in {"svg": b"<svg", "png": b"\x89PNG", "pdf": b"%PDF", "json": b"{"}.items():
        figure.save(tmp_path / f"z.{suffix}")
        assert (tmp_path / f"z.{suffix}").read_bytes().startswith(start)
    pixels_wide = int.from_bytes((tmp_path / "z.png").read_bytes()[16:20])
    assert pixels_wide > figure.width * 300 / 72


def test_a_notebook_gets_an_image_that_needs_no_network():
    ((kind, image),) = gallery()["median_rank"]._repr_mimebundle_().items()
    assert kind == "image/svg+xml"
    assert "medianRank" in image


def test_an_unknown_option_is_refused():
    with pytest.raises(TypeError, match="selcted"):
        gallery()["preservation"].to_altair(selcted=["white"])
