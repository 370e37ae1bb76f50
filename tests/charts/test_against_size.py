import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from modpres_widgets import InputError, charts
from modpres_widgets.charts.against_size import HEIGHT
from tests.charts.drawn import paper_marks, texts

# Helvetica's advance widths, in thousandths of the font size.
ADVANCE = dict.fromkeys("0123456789abdeghnopqu", 556) | dict.fromkeys("cksvxyz", 500)
ADVANCE |= {"i": 222, "l": 222, "r": 333, "t": 278, "m": 833, "M": 833, "w": 722}


def random_summary(count, seed):
    rng = np.random.default_rng(seed)
    size = np.exp(rng.uniform(3, 7, count)).round()
    z = np.sqrt(size) * rng.uniform(0, 2, count) + rng.normal(size=count)
    stems = rng.choice(["M", "midnightblue", "tan", "lightyellow"], count)
    names = [f"{stem}{number}" for number, stem in enumerate(stems)]
    return pd.DataFrame({"size": size, "z_summary": z, "z_summary_se": 0.5}, names)


def box(label):
    width = sum(ADVANCE[letter] for letter in label["text"]) * label["fontSize"] / 1000
    left = label["x"] + label["dx"] - width * {"left": 0, "center": 0.5, "right": 1}[label["align"]]
    middle = label["y"] + label["dy"]
    return left, left + width, middle - 5, middle + 5


def collide(a, b):
    return a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3]


@pytest.mark.parametrize(("count", "fewest"), [(12, 9), (40, 12), (500, 3)])
@pytest.mark.parametrize("width", [240, 700])
def test_labels_touch_no_label_point_or_edge(count, fewest, width):
    figure = charts.preservation(random_summary(count, seed=count))
    items = paper_marks(figure, "text", width=width)
    labels = [box(item) for item in items if "dx" in item and "stroke" not in item]
    points = paper_marks(figure, "symbol", width=width)
    discs = [(p["x"] - 3, p["x"] + 3, p["y"] - 3, p["y"] + 3) for p in points]
    assert len(points) == count
    assert len(labels) >= fewest
    assert not any(collide(a, b) for a, b in combinations(labels, 2))
    assert not any(collide(label, disc) for label in labels for disc in discs)
    assert all(left >= 0 and right <= width for left, right, *_ in labels)


def test_a_selected_or_hovered_module_is_named_even_in_a_crowd():
    summary = random_summary(500, seed=1)
    figure = charts.preservation(summary)
    hidden = sorted(set(summary.index) - set(texts(figure)))
    assert {hidden[0], hidden[1]} <= set(texts(figure, selected=hidden[:1], hovered=hidden[1]))


def test_cutoffs_and_error_bars_are_on_the_scale_of_the_points():
    summary = pd.DataFrame(
        {"size": [50, 100, 200], "z_summary": [3, 12, 16], "z_summary_se": [0, 0, 2]}, list("abc")
    )
    figure = charts.preservation(summary, cutoffs=(3, 12))
    low, high, top = (point["y"] for point in paper_marks(figure, "symbol"))
    *lines, bar = paper_marks(figure, "rule")
    assert [line["y"] for line in lines] == pytest.approx([low, high])
    assert (bar["y"], bar["y2"]) == pytest.approx((high, 2 * top - high))
    moved = paper_marks(figure, "rule", cutoff_high=16)
    assert moved[1]["y"] == pytest.approx(top)


def test_rank_one_is_at_the_top():
    summary = pd.DataFrame({"size": [50, 100], "median_rank": [1, 2]}, ["best", "worst"])
    best, worst = paper_marks(charts.preservation(summary, "median_rank"), "symbol")
    assert 0 < best["y"] < worst["y"] < HEIGHT


def test_controls_are_not_modules_and_unscored_modules_are_counted():
    summary = pd.DataFrame({"size": [50, 0], "z_summary": [5, np.nan]}, ["blue", "absent"])
    controls = pd.DataFrame({"size": [900], "z_summary": [12], "kind": ["random"]}, ["gold"])
    figure = charts.preservation(summary, controls=controls)
    assert [point["shape"] for point in paper_marks(figure, "symbol")] == ["diamond", "circle"]
    assert "module" not in figure.tables["controls"]
    assert "Not shown: 1" in figure.description


def test_no_modules_gives_empty_axes():
    assert paper_marks(charts.preservation(random_summary(0, seed=0)), "symbol") == []


def test_an_unknown_column_names_the_known_ones():
    with pytest.raises(InputError, match="z_summary"):
        charts.preservation(random_summary(3, seed=0), "Zsummary")


def test_white_and_black_modules_are_outlined_in_the_colour_of_the_text():
    summary = pd.DataFrame({"size": [50, 90], "z_summary": [5, 9]}, ["white", "black"])
    points = paper_marks(charts.preservation(summary), "symbol", ink="#eeeeee")
    assert [(p["fill"], p["stroke"]) for p in points] == [
        ("#ffffff", "#eeeeee"),
        ("#000000", "#eeeeee"),
    ]


def test_colours_are_those_of_r_and_otherwise_distinct():
    from_r = {"green": "#00ff00", "purple": "#a020f0", "grey60": "#999999", "sienna3": "#cd6839"}
    assert {name: charts.module_colour(name) for name in from_r} == from_r
    assert charts.module_colour("0") == charts.module_colour("grey")
    colours = [charts.module_colour(str(number)) for number in range(1, 21)]
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours])
    assert min(np.linalg.norm(a - b) for a, b in combinations(channels, 2)) > 30
    for name in ("", "模块", "<img>", "M" + "9" * 5000):
        assert re.fullmatch("#[0-9a-f]{6}", charts.module_colour(name))
