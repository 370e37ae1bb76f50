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
_RING_HEIGHT = 280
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
            "sides": _sides(names),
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
    *,
    names: tuple[str, str] = _DATA,
    symbols: dict[str, str] | None = None,
) -> Figure:
    """``ModuleGenes.hub_network()``: a ring for each data set, with the same places and scales."""
    genes = pd.Index(nodes["gene"])
    turn = 2 * np.pi * (np.arange(len(genes)) + 0.5) / max(len(genes), 1)
    across, down = np.sin(turn).round(4), -np.cos(turn).round(4)
    labels = [(symbols or {}).get(gene, gene) for gene in genes]
    short = short_names(labels, longest=11)
    kim = np.concatenate([nodes[f"kim_{data}"].to_numpy(float) for data in _DATA])
    hubs = _twice(gene=genes, label=labels, short=short, x=across, y=down)
    hubs |= {"kim": kim, "share": _share(kim)}

    by_correlation = bool(edges["cor_reference"].notna().any())
    measure = "cor" if by_correlation else "adjacency"
    value = np.concatenate([edges[f"{measure}_{data}"].to_numpy(float) for data in _DATA])
    first, second = genes.get_indexer(edges["gene"]), genes.get_indexer(edges["gene_b"])
    pairs = [f"{labels[a]} – {labels[b]}" for a, b in zip(first, second, strict=True)]
    links = _twice(pair=pairs, x=across[first], y=down[first], x2=across[second], y2=down[second])
    strength = np.abs(value) ** 3 if by_correlation else _share(value)
    links |= {"value": value, "strength": strength.round(3)}
    return Figure(
        definition=_hub_network("Correlation" if by_correlation else "Adjacency"),
        name="hubs",
        title=f"The top {len(genes)} hubs of {names[0]}",
        description="A disc's area is the gene's kIM. Heavier lines are stronger "
        + ("correlations; dashed blue ones are negative." if by_correlation else "links."),
        tables={"links": pd.DataFrame(links), "hubs": pd.DataFrame(hubs), "sides": _sides(names)},
        signals={"label_room": round(12 + 0.88 * max(map(text_width, short), default=0))},
        renderer="canvas",
        width=2 * _RING_HEIGHT,
        min_width=520,
        max_width=2 * _RING_HEIGHT + 60,
    )


def _twice(**columns: Any) -> dict[str, np.ndarray]:
    """The same rows for ``side`` 0 and for ``side`` 1."""
    doubled = {name: np.tile(values, 2) for name, values in columns.items()}
    return doubled | {"side": np.repeat([0, 1], len(columns["x"]))}


def _share(values: np.ndarray) -> np.ndarray:
    known = np.nan_to_num(values)
    return known / (known.max(initial=0) or 1)


def _sides(names: tuple[str, str]) -> pd.DataFrame:
    return pd.DataFrame({"side": [0, 1], "name": names})


@definition(gene="", label_room=60)
def _hub_network(measure: str) -> alt.LayerChart:
    radius = "(min(width / 2, height) / 2 - label_room)"
    middle = "width * (0.25 + datum.side / 2)"

    def place(x: str, y: str, beyond: int = 0) -> tuple[str, str]:
        reach = f"({radius} + {beyond})"
        return f"{middle} + datum.{x} * {reach}", f"height / 2 + datum.{y} * {reach}"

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
        table("sides")
        .mark_text(fontSize=12, baseline="top", limit=expr("width / 2"))
        .encode(**at(x=middle, y="height + 2"), text="name:N"),
        height=_RING_HEIGHT,
    )
