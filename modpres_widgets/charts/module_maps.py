"""Modules against something else: cohorts, and sample traits."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts import grid
from modpres_widgets.charts.figure import Figure, definition
from modpres_widgets.charts.labels import short_names, text_width
from modpres_widgets.charts.style import (
    BLUE,
    GREY,
    IS_SELECTED,
    PAPER,
    at,
    diverging,
    layered,
    table,
    tooltip,
)

_DATA = ("reference", "test")
_STARS = np.array(["***", "**", "*", ""])


def _places(values: pd.Series, order: Sequence[object]) -> np.ndarray:
    return pd.Index(order).get_indexer(values)


def _matrix(
    values: pd.Series, row: np.ndarray, column: np.ndarray, shape: tuple[int, int]
) -> np.ndarray:
    matrix = np.full(shape, np.nan)
    matrix[row, column] = values.to_numpy(float)
    return matrix.ravel()


def cohorts(
    table: pd.DataFrame,
    *,
    cutoffs: tuple[float, float] = (2, 10),
    current: tuple[str, str] | None = None,
) -> Figure:
    """``Cohorts.table`` as modules × comparisons, with the comparison ``current`` in bold."""
    modules = list(dict.fromkeys(table["module"]))
    keys = list(zip(table["reference"], table["test"], strict=True))
    pairs = list(dict.fromkeys(keys))
    column = np.array([pairs.index(key) for key in keys], dtype=int)
    several = len({reference for reference, _ in pairs}) > 1
    labels = [f"{reference} → {test}" if several else str(test) for reference, test in pairs]
    row, shape = _places(table["module"], modules), (len(modules), len(pairs))
    z, rank = (_matrix(table[name], row, column, shape) for name in ("z_summary", "median_rank"))
    targets = [list(pair) for pair in pairs]
    is_current = [pair == current for pair in pairs]
    other_reference = {}
    if current and pairs and current not in pairs:
        # These are not the modules on screen, whatever their names: a click must switch to them.
        other_reference = {"elsewhere": True, "set_cohort": targets[:1] * len(modules)}
    cells = pd.DataFrame(
        grid.positions(shape)
        | {
            "module": np.repeat(modules, len(pairs)),
            "cohort": labels * len(modules),
            "set_cohort": targets * len(modules),
            "current": is_current * len(modules),
            "value": z,
            "rank": rank,
            "text": [text or "–" for text in grid.numbers(z, 1)],
        }
    )
    tables = {
        "cells": cells,
        "rows": grid.headings(modules, modules=True, **other_reference),
        "columns": grid.headings(labels, modules=False, set_cohort=targets, current=is_current),
    }
    return Figure(
        definition=_cohorts(grid.grid_height(len(modules))),
        name="cohorts",
        title="Zsummary in each cohort",
        description="Z grows with the number of samples and of genes, so cohorts of different"
        " sizes are not on one scale.",
        **grid.layout(tables, cell=60, cutoff_low=cutoffs[0], cutoff_high=cutoffs[1]),
    )


@definition(**grid.SIGNALS)
def _cohorts(height: int) -> alt.LayerChart:
    classes = ["strong", "moderate", "no evidence"]
    fill = alt.Fill(
        "verdict:N",
        scale=alt.Scale(domain=classes, range=[f"{BLUE}b0", f"{BLUE}40", PAPER]),
        legend=alt.Legend(title="Evidence", symbolType="square", symbolStrokeWidth=1),
    )
    tips = tooltip(
        module="Module",
        cohort="Cohort",
        value=("Zsummary", ".1f"),
        verdict="Evidence",
        rank=("medianRank", "~g"),
    )
    verdict = "datum.value > cutoff_high ? 'strong' : datum.value < cutoff_low ? 'no evidence'"
    layers = grid.grid_layers(fill, tips, picked=f"datum.current && {IS_SELECTED}")
    filled = [layer.transform_calculate(verdict=f"{verdict} : 'moderate'") for layer in layers[:2]]
    return layered(*filled, *layers[2:], height=height)


def traits(table: pd.DataFrame, *, names: tuple[str, str] = ("reference", "test")) -> Figure:
    """``TraitCorrelation.table``. Each module has a row for each data set, to read as a pair.

    For one data set alone, pass only its rows.
    """
    modules, columns = list(dict.fromkeys(table["module"])), list(dict.fromkeys(table["trait"]))
    present = set(table["data"])
    sides = {data: name for data, name in zip(_DATA, names, strict=True) if data in present}
    depth = max(len(sides), 1)
    row = depth * _places(table["module"], modules) + _places(table["data"], list(sides))
    shape = depth * len(modules), len(columns)
    r, p, fdr, samples = (
        _matrix(table[value], row, _places(table["trait"], columns), shape)
        for value in ("correlation", "p_value", "fdr", "n_samples")
    )
    stars = _STARS[np.searchsorted([0.001, 0.01, 0.05], fdr, side="right")].tolist()
    labels, row_names = [str(trait) for trait in columns], list(sides.values()) * len(modules)
    cells = pd.DataFrame(
        grid.positions(shape)
        | {
            "module": np.repeat(modules, depth * len(columns)),
            "data": np.repeat(row_names, len(columns)),
            "trait": labels * shape[0],
            "value": r,
            "p": p,
            "fdr": fdr,
            "samples": samples,
            "text": [text + star for text, star in zip(grid.numbers(r, 2), stars, strict=True)],
            "sign": stars,
        }
    )
    brief = [label.replace(" vs the rest)", ")") for label in labels]
    middles = depth * np.arange(len(modules)) + (depth - 1) / 2
    tables = {
        "cells": cells,
        "rows": grid.headings(modules, modules=True, position=middles),
        "columns": grid.headings(
            labels, modules=False, label=short_names(brief, longest=28, trim=False)
        ),
        "sides": pd.DataFrame({"row": np.arange(shape[0]), "name": row_names}),
    }
    name_room = min(round(0.85 * max(map(text_width, sides.values()), default=0)), 70)
    return Figure(
        definition=_traits(
            max(grid.grid_height(shape[0], most=18), 14 * shape[0]), depth, name_room
        ),
        name="traits",
        title="Correlation of eigengenes with traits",
        description="FDR: * below 0.05, ** below 0.01, *** below 0.001.",
        **grid.layout(tables, cell=46, beside=name_room, n_rows=max(shape[0], 1)),
    )


@definition(**grid.SIGNALS, colour_domain=[-1, 0, 1])
def _traits(height: int, depth: int, name_room: int) -> alt.LayerChart:
    tips = tooltip(
        module="Module",
        trait="Trait",
        data="Data",
        value=("Correlation", ".2f"),
        p=("p", ".2~g"),
        fdr=("FDR", ".2~g"),
        samples=("Samples", ",d"),
    )
    bar = grid.legend("r", height, offset=name_room + 18)
    sides, top = table("sides"), "datum.row * height / n_rows"
    return layered(
        *grid.grid_layers(alt.Fill("value:Q", scale=diverging(), legend=bar), tips, picked="false"),
        sides.transform_filter(f"datum.row % {depth} == 0")
        .mark_rule(stroke=GREY, strokeWidth=0.8, aria=False)
        .encode(**at(x="0", x2="width", y=top)),
        sides.mark_text(align="left", fontSize=9, opacity=0.8, limit=name_room + 6).encode(
            **at(x="width + 4", y=f"{top} + height / n_rows / 2"), text="name:N"
        ),
        height=height,
    )
