import numpy as np
import pandas as pd
import pytest

from modpres_widgets import charts
from tests.charts.drawn import paper_marks, texts


def cell_texts(figure, **options):
    """(row heading, column heading) → text, matched by where they are drawn."""
    items = paper_marks(figure, "text", **options)
    height = figure.spec()["height"]
    rows = {round(item["y"]): item["text"] for item in items if item["x"] < 0}
    columns = {round(item["x"]): item["text"] for item in items if item["y"] > height}
    return {
        (rows[round(item["y"])], columns[round(item["x"])]): item["text"]
        for item in items
        if round(item["x"]) in columns and round(item["y"]) in rows
    }


def outlines(figure, width, **options):
    return [r for r in paper_marks(figure, "rect", **options) if r["strokeWidth"] == width]


def test_separability_marks_the_pairs_under_the_cutoff_and_the_selected_pair():
    names = ["a", "b", "c"]
    matrix = pd.DataFrame([[0, 0.1, 0.9], [0.1, 0, 0.4], [0.9, 0.4, 0]], names, names)
    figure = charts.separability(matrix, cutoff=0.25)
    drawn = cell_texts(figure)
    assert (drawn["a", "c"], drawn["c", "b"], len(drawn)) == ("0.90", "0.40", 6)
    assert len(outlines(figure, 1.2)) == 2
    assert len(outlines(figure, 1.2, separability_cutoff=0.5)) == 4
    assert len(outlines(figure, 3, selected=["a", "c"])) == 2
    assert not outlines(figure, 3, selected=["a"])


def test_overlap_has_the_reference_in_rows():
    counts = pd.DataFrame([[30, 2, 0], [1, 9, 7]], ["a", "b"], ["x", "y", "z"])
    log10_p = pd.DataFrame([[-400, 0, 0], [0, -1, -3]], ["a", "b"], ["x", "y", "z"])
    figure = charts.overlap(counts, log10_p.iloc[::-1])
    assert cell_texts(figure) == {pair: str(n) for pair, n in counts.stack().items() if n}
    assert len(outlines(figure, 1.2)) == 2


def test_cohort_cells_name_their_cohort_and_follow_the_cutoffs():
    table = pd.DataFrame(
        [("r", "one", "a", 15, 1), ("r", "one", "b", 1, 2), ("r", "two", "b", 5, 1)],
        columns=["reference", "test", "module", "z_summary", "median_rank"],
    )
    figure = charts.cohorts(table)
    expected = {("a", "one"): "15.0", ("a", "two"): "–", ("b", "one"): "1.0", ("b", "two"): "5.0"}
    assert cell_texts(figure) == expected
    assert figure.datasets()["cells"][3]["set_cohort"] == ["r", "two"]
    assert len({cell["fill"] for cell in paper_marks(figure, "rect")}) == 3
    assert len({cell["fill"] for cell in paper_marks(figure, "rect", cutoff_high=4)}) == 2


def test_the_modules_of_another_reference_switch_to_it_and_are_not_shown_as_selected():
    columns = ["reference", "test", "module", "z_summary", "median_rank"]
    table = pd.DataFrame([("chimp", "human", "blue", 15, 1)], columns=columns)
    figure = charts.cohorts(table, current=("human", "chimp"))
    assert figure.datasets()["rows"][0]["set_cohort"] == ["chimp", "human"]
    assert "bold" not in {it["fontWeight"] for it in paper_marks(figure, "text", selected=["blue"])}


def test_trait_stars_outlast_the_numbers_in_a_narrow_chart():
    table = pd.DataFrame(
        {
            "data": ["reference"] * 3 + ["test"],
            "module": "a",
            "trait": ["x", "y", "z", "x"],
            "correlation": [-0.5, 0.2, np.nan, 0.9],
            "n_samples": 50,
            "p_value": 0.001,
            "fdr": [0.005, 0.05, np.nan, 1e-9],
        }
    )
    figure = charts.traits(table[:3])
    assert cell_texts(figure) == {("a", "x"): "−0.50**", ("a", "y"): "0.20"}
    assert cell_texts(figure, width=45) == {("a", "x"): "**"}
    both = paper_marks(charts.traits(table, names=("female", "male")), "text")
    y = {item["text"]: item["y"] for item in both}
    assert y["−0.50**"] == y["female"] < y["a"] < y["male"] == y["0.90***"]


def test_heat_maps_put_each_data_set_on_its_side():
    index = pd.MultiIndex.from_product(
        [["reference", "test"], [0, 1], [0, 1]], names=["data", "row", "column"]
    )
    cells = pd.DataFrame({"value": [1, 1, 1, 1, 1, -1, np.nan, 1]}, index).reset_index()
    bins = pd.DataFrame({"size": [1, 1], "gene": ["g", "h"]})
    figure = charts.heat_maps(cells, bins, names=("female", "male"))
    filled = [cell for cell in paper_marks(figure, "rect") if cell.get("fill")]
    (negative,) = (cell for cell in filled if cell["fill"] != filled[0]["fill"])
    assert len(filled) == 7
    assert negative["x"] > 0.75 * figure.width
    assert negative["y"] == pytest.approx(0)
    assert texts(figure) == ["female", "male"]
