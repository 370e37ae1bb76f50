"""One module's network in both data sets: as heat maps, and as a ring of its hubs."""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts.figure import Figure, definition, with_nulls
from modpres_widgets.charts.labels import short_names, text_width
from modpres_widgets.charts.style import (
    BLUE,
    GREY,
    INK,
    PAPER,
    RED,
    at,
    diverging,
    expr,
    layered,
    table,
    tooltip,
)

_SIDE = 250
_RING_HEIGHT = 300
_DATA = ("reference", "test")


def heat_maps(
    cells: pd.DataFrame,
    bins: pd.DataFrame,
    *,
    names: tuple[str, str] = _DATA,
    measure: str = "Correlation",
    symbols: dict[str, str] | None = None,
) -> Figure:
    """``ModuleGenes.heat_maps()`` with its ``.bins()``: both data sets in one order of genes."""
    count, most = len(bins), int(bins["size"].max()) if len(bins) else 1
    values = np.full((2, count, count), np.nan)
    side = (cells["data"] == "test").to_numpy(int)
    values[side, cells["row"].to_numpy(int), cells["column"].to_numpy(int)] = cells["value"]
    labels = [
        (symbols or {}).get(gene, gene) + (f" and {size - 1} more" if size > 1 else "")
        for gene, size in zip(bins["gene"], bins["size"], strict=True)
    ]
    # A list a row keeps the message small; the chart unpacks it.
    stacked = values.reshape(2 * count, count)
    lists = with_nulls(stacked.round(3), np.isfinite(stacked))
    rows = {"side": np.repeat([0, 1], count), "row": np.tile(np.arange(count), 2), "value": lists}
    signed = measure == "Correlation"
    off_diagonal = values[:, ~np.eye(count, dtype=bool)]
    top = 1.0 if signed else float(off_diagonal[np.isfinite(off_diagonal)].max(initial=0)) or 1.0
    genes = f"{int(bins['size'].sum()):,} genes in the same order on both sides."
    return Figure(
        definition=_heat_maps(measure, signed),
        name="heat_maps",
        title=f"{measure} between genes",
        description=genes + (f" A cell is the mean over bins of up to {most}." if most > 1 else ""),
        tables={
            "cells": pd.DataFrame(rows),
            "sides": pd.DataFrame({"side": [0, 1], "name": names}),
        },
        signals={
            "n_bins": max(count, 1),
            "bin_labels": labels,
            "colour_domain": [-1, 0, 1] if signed else [0, top],
        },
        renderer="canvas",
        width=2 * _SIDE + 16,
        min_width=480,
        max_width=2 * _SIDE + 110,
    )


@definition(n_bins=1, bin_labels=[], colour_domain=[-1, 0, 1])
def _heat_maps(measure: str, signed: bool) -> alt.LayerChart:
    left, wide = "datum.side * (width + 16) / 2", "(width - 16) / 2"
    scale = diverging()
    if not signed:
        scale.range = [PAPER, RED]
    cells = (
        table("cells")
        .transform_calculate(column="sequence(0, n_bins)")
        .transform_flatten(["value", "column"])
        .transform_filter("isValid(datum.value)")
        .transform_calculate(first="bin_labels[datum.row]", second="bin_labels[datum.column]")
    )
    # Cells overlap a little, or the page would show through their seams.
    box = at(
        x=f"{left} + datum.column * {wide} / n_bins",
        x2=f"{left} + min((datum.column + 1) * {wide} / n_bins + 0.7, {wide})",
        y="datum.row * height / n_bins",
        y2="min((datum.row + 1) * height / n_bins + 0.7, height)",
    )
    sides = table("sides")
    return layered(
        cells.mark_rect(aria=False).encode(
            **box,
            fill=alt.Fill(
                "value:Q", scale=scale, legend=alt.Legend(title=measure, gradientLength=140)
            ),
            tooltip=tooltip(first="Row", second="Column", value=(measure, ".2f")),
        ),
        sides.mark_rect(filled=False, stroke=GREY, strokeWidth=1, aria=False).encode(
            **at(x=left, x2=f"{left} + {wide}", y="0", y2="height")
        ),
        sides.mark_text(fontSize=12, baseline="top", limit=expr(wide)).encode(
            **at(x=f"{left} + {wide} / 2", y="height + 6"), text="name:N"
        ),
        height=_SIDE,
    )


def hub_network(
    nodes: pd.DataFrame,
    edges: pd.DataFrame,
    data: str = "reference",
    *,
    name: str | None = None,
    symbols: dict[str, str] | None = None,
) -> Figure:
    """``ModuleGenes.hub_network()`` in the ``"reference"`` or ``"test"`` data, called ``name``.

    Both are drawn with the genes in the same places and on the same scales.
    """
    genes = pd.Index(nodes["gene"])
    turn = 2 * np.pi * (np.arange(len(genes)) + 0.5) / max(len(genes), 1)
    across, down = np.sin(turn).round(4), -np.cos(turn).round(4)
    kim = nodes[f"kim_{data}"].to_numpy(float)
    largest = np.nan_to_num(nodes[["kim_reference", "kim_test"]].to_numpy(float)).max(initial=0)
    labels = [(symbols or {}).get(gene, gene) for gene in genes]
    by_correlation = f"cor_{data}" in edges and bool(edges["cor_reference"].notna().any())
    measure = "cor" if by_correlation else "adjacency"
    value = edges[f"{measure}_{data}"].to_numpy(float)
    both = np.nan_to_num(edges[[f"{measure}_{side}" for side in _DATA]].to_numpy(float))
    strength = np.abs(value) ** 3 if by_correlation else value / (both.max(initial=0) or 1)
    first, second = genes.get_indexer(edges["gene"]), genes.get_indexer(edges["gene_b"])
    links = {
        "x": across[first],
        "y": down[first],
        "x2": across[second],
        "y2": down[second],
        "pair": [f"{labels[a]} – {labels[b]}" for a, b in zip(first, second, strict=True)],
        "value": value,
        "strength": strength.round(3),
    }
    hubs = {"gene": genes, "label": labels, "x": across, "y": down, "kim": kim}
    hubs["short"] = short = short_names(labels, longest=11)
    return Figure(
        definition=_hub_network("Correlation" if by_correlation else "Adjacency"),
        name=f"hubs_{data}",
        title=f"Top {len(genes)} hubs, in {name or data}",
        description="The hubs are the reference's. A disc's area is the gene's kIM. "
        "Heavier lines are stronger "
        + ("correlations; dashed blue ones are negative." if by_correlation else "links."),
        tables={
            "links": pd.DataFrame(links),
            "hubs": pd.DataFrame(hubs | {"share": np.nan_to_num(kim) / (largest or 1)}),
        },
        signals={"label_room": round(12 + 0.88 * max(map(text_width, short), default=0))},
        renderer="canvas",
        width=340,
        min_width=270,
        max_width=440,
    )


@definition(gene="", label_room=60)
def _hub_network(measure: str) -> alt.LayerChart:
    radius = "(min(width, height) / 2 - label_room)"

    def place(x: str, y: str, beyond: int = 0) -> tuple[str, str]:
        reach = f"({radius} + {beyond})"
        return f"width / 2 + datum.{x} * {reach}", f"height / 2 + datum.{y} * {reach}"

    def point(beyond: int = 0) -> dict[str, Any]:
        return at(**dict(zip(("x", "y"), place("x", "y", beyond), strict=True)))

    x2, y2 = place("x2", "y2")
    hubs = table("hubs").encode(tooltip=tooltip(label="Gene", gene="Id", kim=("kIM", ".3~g")))
    found = "datum.gene === gene"
    return layered(
        table("links")
        .transform_filter("datum.strength > 0.01")
        .mark_rule(
            stroke=expr(f"datum.value < 0 ? '{BLUE}' : '{RED}'"),
            strokeDash=expr("datum.value < 0 ? [4, 2] : [1, 0]"),
            strokeWidth=expr("0.3 + 1.7 * datum.strength"),
            opacity=expr("0.1 + 0.6 * datum.strength"),
            aria=False,
        )
        .encode(
            **point(), **at(x2=x2, y2=y2), tooltip=tooltip(pair="Genes", value=(measure, ".2f"))
        ),
        hubs.mark_point(
            shape="circle",
            size=expr("12 + 200 * datum.share"),
            fill=expr(f"{found} ? ink : '{GREY}'"),
            stroke=INK,
            strokeWidth=0.8,
            opacity=1,
            cursor="pointer",
        ).encode(**point()),
        hubs.mark_text(
            angle=expr("atan(datum.y / (datum.x || 1e-9)) * 180 / PI"),
            align=expr("datum.x >= 0 ? 'left' : 'right'"),
            fontWeight=expr(f"{found} ? 'bold' : 'normal'"),
            fontSize=10,
            cursor="pointer",
        ).encode(**point(11), text="short:N"),
        height=_RING_HEIGHT,
    )
