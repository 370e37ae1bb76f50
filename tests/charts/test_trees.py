import json

import numpy as np
import pytest
from scipy.cluster import hierarchy

from modpres_widgets import charts
from modpres_widgets.charts.tree_lines import COLUMNS, tree_lines
from tests.charts.drawn import paper_marks


@pytest.mark.parametrize("leaves", [2, 12, 1500])
def test_every_corner_of_scipys_dendrogram_is_on_a_line(leaves):
    linkage = hierarchy.linkage(np.random.default_rng(0).normal(size=(leaves, 4)), "average")
    packed, order, (low, high) = tree_lines(linkage)
    x, x2, y, y2 = (np.array(packed[name][0]) for name in ("x", "x2", "y", "y2"))
    expected = hierarchy.dendrogram(linkage, no_plot=True)
    assert order.tolist() == expected["leaves"]
    slack = (high - low) / 400
    for across, up in zip(expected["icoord"], expected["dcoord"], strict=True):
        for column, height in zip(np.array(across) * COLUMNS / 10 / leaves, up, strict=True):
            beside = (x - 0.51 <= column) & (column <= x2 + 0.51)
            level = (y - slack <= height) & (height <= y2 + slack)
            assert height == 0 or (beside & level).any()


def test_a_tree_of_20000_genes_makes_a_small_message():
    leaves, rng = 20_000, np.random.default_rng(0)
    # Like gene trees, mostly chains: a leaf at a time joins one of a few growing branches.
    branches, rows = list(range(40)), []
    for leaf in range(40, leaves):
        branch = rng.integers(40)
        rows.append((branches[branch], leaf))
        branches[branch] = leaves + len(rows) - 1
    while len(branches) > 1:
        rows.append((branches.pop(), branches.pop()))
        branches.append(leaves + len(rows) - 1)
    heights = np.sort(1 - 0.5 * rng.random(leaves - 1) ** 3)
    linkage = np.column_stack([rows, heights, np.full(leaves - 1, 2)])
    figure = charts.dendrogram(linkage, {"Modules": rng.integers(40, size=leaves).astype(str)})
    assert len(json.dumps(figure.datasets())) < 400_000


def test_stripes_lie_under_their_leaves():
    linkage = hierarchy.linkage([[0.0], [10], [0.1], [10.2], [10.3]], "average")
    figure = charts.dendrogram(linkage, {"Modules": ["red", "blue", "red", "blue", "blue"]})
    stripes = [rect for rect in paper_marks(figure, "rect") if rect.get("fill")]
    assert [stripe["fill"] for stripe in stripes] == ["#ff0000", "#0000ff"]
    assert stripes[1]["x"] == pytest.approx(0.4 * figure.width)
    assert {"red", "blue"} <= {item["text"] for item in paper_marks(figure, "text")}
