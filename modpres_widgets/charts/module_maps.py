"""Modules against something else: cohorts, and sample traits."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from . import grid
from .figure import Figure, definition
from .style import BLUE, IS_SELECTED, PAPER, diverging, tooltip

_STARS = np.array(["***", "**", "*", ""])


def _matrix(
    long: pd.DataFrame, rows: Sequence[object], column: np.ndarray, columns: int, value: str
) -> np.ndarray:
    values = np.full((len(rows), columns), np.nan)
    values[pd.Index(rows).get_indexer(long["module"]), column] = long[value].to_numpy(float)
    return values.ravel()


def cohorts(
    table: pd.DataFrame,
    *,
    cutoffs: tuple[float, float] = (2, 10),
    current: tuple[str, str] | None = None,
    name: str = "cohorts",
    title: str = "Zsummary in each cohort",
) -> Figure:
    """``Cohorts.table`` as modules × comparisons, with the comparison ``current`` in bold."""
    modules = list(dict.fromkeys(table["module"]))
    keys = list(zip(table["reference"], table["test"], strict=True))
    pairs = list(dict.fromkeys(keys))
    column = np.array([pairs.index(key) for key in keys], dtype=int)
    several = len({reference for reference, _ in pairs}) > 1
    labels = [f"{reference} → {test}" if several else str(test) for reference, test in pairs]
    z, rank = (_matrix(table, modules, column, len(pairs), c) for c in ("z_summary", "median_rank"))
    targets = [list(pair) for pair in pairs]
    is_current = [pair == current for pair in pairs]
    cells = pd.DataFrame(
        grid.positions((len(modules), len(pairs)))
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
        "rows": grid.headings(modules, modules=True),
        "columns": grid.headings(labels, modules=False, set_cohort=targets, current=is_current),
    }
    return Figure(
        definition=_cohorts(grid.grid_height(len(modules))),
        name=name,
        title=title,
        description="Z grows with the number of samples and of genes, so cohorts of different"
        " sizes are not on one scale.",
        signals=grid.grid_signals(tables) | {"cutoff_low": cutoffs[0], "cutoff_high": cutoffs[1]},
        **grid.layout(tables, cell=60),
    )


@definition(**grid.SIGNALS)
def _cohorts(height: int) -> alt.LayerChart:
    classes = ["strong", "moderate", "no evidence"]
    fill = alt.Fill(
        "verdict:N",
        scale=alt.Scale(domain=classes, range=[f"{BLUE}cc", f"{BLUE}4d", PAPER]),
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
    return alt.layer(*filled, *layers[2:], height=height)


def traits(table: pd.DataFrame, data: str = "reference", *, name: str | None = None) -> Figure:
    """``TraitCorrelation.table`` for the ``"reference"`` or ``"test"`` data, called ``name``."""
    modules, columns = list(dict.fromkeys(table["module"])), list(dict.fromkeys(table["trait"]))
    long = table[table["data"] == data]
    column = pd.Index(columns).get_indexer(long["trait"])
    r, p, fdr, samples = (
        _matrix(long, modules, column, len(columns), value)
        for value in ("correlation", "p_value", "fdr", "n_samples")
    )
    stars = _STARS[np.searchsorted([0.001, 0.01, 0.05], fdr, side="right")].tolist()
    labels = [str(trait) for trait in columns]
    cells = pd.DataFrame(
        grid.positions((len(modules), len(columns)))
        | {
            "module": np.repeat(modules, len(columns)),
            "trait": labels * len(modules),
            "value": r,
            "p": p,
            "fdr": fdr,
            "samples": samples,
            "text": [text + star for text, star in zip(grid.numbers(r, 2), stars, strict=True)],
            "sign": stars,
        }
    )
    tables = {
        "cells": cells,
        "rows": grid.headings(modules, modules=True),
        "columns": grid.headings(labels, modules=False),
    }
    return Figure(
        definition=_traits(grid.grid_height(len(modules), most=22)),
        name=f"traits_{data}",
        title=f"Eigengenes and traits in {name or data}",
        description="FDR: * below 0.05, ** below 0.01, *** below 0.001.",
        signals=grid.grid_signals(tables),
        **grid.layout(tables, cell=46),
    )


@definition(**grid.SIGNALS, colour_domain=[-1, 0, 1])
def _traits(height: int) -> alt.LayerChart:
    tips = tooltip(
        module="Module",
        trait="Trait",
        value=("Correlation", ".2f"),
        p=("p", ".2~g"),
        fdr=("FDR", ".2~g"),
        samples=("Samples", ",d"),
    )
    fill = alt.Fill("value:Q", scale=diverging(), legend=grid.legend("Correlation", height))
    return alt.layer(*grid.grid_layers(fill, tips, picked="false"), height=height)
