"""Modules against modules: how separate they are, and how two sets of them overlap."""

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts import grid
from modpres_widgets.charts.figure import Figure, definition
from modpres_widgets.charts.style import IS_SELECTED, PAPER, RED, diverging, layered, tooltip


def separability(
    matrix: pd.DataFrame,
    *,
    cutoff: float = 0.25,
    difference: bool = False,
    title: str = "Separability of modules",
) -> Figure:
    """A matrix from ``Separability.matrix``, in the order given. Pairs under ``cutoff`` are marked.

    With ``difference`` the values are test − reference, and nothing is marked.
    """
    names = [str(name) for name in matrix.index]
    values = matrix.to_numpy(float, copy=True)
    np.fill_diagonal(values, np.nan)
    known = values[np.isfinite(values)]
    reach = max(float(np.ceil(np.abs(known).max(initial=0) * 10) / 10), 0.1)
    cells = pd.DataFrame(
        grid.positions(values.shape)
        | {
            "module": np.repeat(names, len(names)),
            "module_b": np.tile(names, len(names)),
            "value": values.ravel().round(6),
            "text": grid.numbers(values.ravel(), 2),
        }
    )
    heads = grid.headings(names, modules=True)
    tables = {"cells": cells, "rows": heads, "columns": heads}
    beyond_one = bool(known.max(initial=0) > 1)
    return Figure(
        definition=_separability(grid.grid_height(len(names)), difference, beyond_one),
        name="separability",
        title=title,
        description="Above 0, a pair is further apart in the test data than in the reference."
        if difference
        else "Near 0, two modules are hardly distinct. Outlined pairs are under the cutoff.",
        **grid.layout(tables, colour_domain=[-reach, 0, reach], separability_cutoff=cutoff),
    )


@definition(**grid.SIGNALS, colour_domain=[-1, 0, 1], separability_cutoff=0.25)
def _separability(height: int, difference: bool, beyond_one: bool) -> alt.LayerChart:
    title = "Test − reference" if difference else "Separability"
    scale = diverging()
    if not difference:
        stops = 3 if beyond_one else 2
        scale.domain, scale.range = [0, 1, 2][:stops], scale.range[::-1][:stops]
    pair = f"length(selected) == 2 && {IS_SELECTED} && indexof(selected, datum.module_b) >= 0"
    return layered(
        *grid.grid_layers(
            alt.Fill("value:Q", scale=scale, legend=grid.legend(title.split(" ", 1), height)),
            tooltip(module="Module", module_b="and", value=(title, ".3f")),
            picked=f"{pair} && datum.row != datum.column",
            marked="false"
            if difference
            else "(isValid(datum.value) && datum.value < separability_cutoff)",
        ),
        height=height,
    )


def overlap(
    counts: pd.DataFrame,
    log10_p: pd.DataFrame,
    *,
    names: tuple[str, str] = ("reference", "test"),
    picked: tuple[str, str] | None = None,
    unassigned: str | None = None,
) -> Figure:
    """``Overlap.counts`` shaded by ``Overlap.log10_p``, with the cell ``picked`` outlined.

    ``unassigned`` names the row that is no module, which a click then does not select.
    """
    rows, columns = [str(name) for name in counts.index], [str(name) for name in counts.columns]
    count = counts.to_numpy().ravel()
    strength = -log10_p.loc[counts.index, counts.columns].to_numpy(float).ravel()
    significant = strength > -np.log10(0.05 / max(count.size, 1))
    modules = np.array([None if row == unassigned else row for row in rows], dtype=object)
    pairs = [[row, column] for row in rows for column in columns]
    cells = pd.DataFrame(
        grid.positions(counts.shape)
        | {
            "module": np.repeat(modules, len(columns)),
            "reference_module": np.repeat(rows, len(columns)),
            "test_module": np.tile(columns, len(rows)),
            "set_overlap_cell": pairs,
            "count": count,
            "value": np.abs(strength).round(2),
            "text": [str(n) if n else "" for n in count.tolist()],
            "significant": significant,
            "picked": [tuple(pair) == picked for pair in pairs],
        }
    )
    # A test module is not the reference module of the same name, so its heading selects nothing.
    across = grid.headings(columns, modules=True).drop(columns="module")
    down = grid.headings(rows, modules=True, module=modules)
    tables = {"cells": cells, "rows": down, "columns": across}
    return Figure(
        definition=_overlap(grid.grid_height(len(rows)), names),
        name="overlap",
        title="Genes shared by reference and test modules",
        description="Shading is Fisher's one-sided p. Outlined counts have p < 0.05 after"
        " Bonferroni's correction for all cells.",
        **grid.layout(tables),
    )


@definition(**grid.SIGNALS)
def _overlap(height: int, names: tuple[str, str]) -> alt.LayerChart:
    scale = alt.Scale(domain=[0, 50], range=[PAPER, RED], interpolate="lab", clamp=True)
    bar = grid.legend(
        "−log10 p",
        height,
        values=[0, 10, 20, 30, 40, 50],
        labelExpr="datum.value == 50 ? '≥ 50' : datum.label",
    )
    tips = tooltip(
        reference_module="Reference module",
        test_module="Test module",
        count=("Shared genes", ",d"),
        value=("−log10 p", ".1f"),
    )
    return layered(
        *grid.grid_layers(
            alt.Fill("value:Q", scale=scale, legend=bar),
            tips,
            picked="datum.picked",
            marked="datum.significant",
            titles=(f"Modules in {names[0]}", f"Modules in {names[1]}"),
        ),
        height=height,
    )
