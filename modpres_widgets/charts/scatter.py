"""One quantity against its counterpart: genes in two data sets, eigengenes, two sides of an ≈."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts.colours import module_columns
from modpres_widgets.charts.figure import Figure, definition
from modpres_widgets.charts.labels import CROWD, label_layers, place_labels, short_names
from modpres_widgets.charts.scales import (
    fraction,
    linear_domain,
    linear_x,
    linear_y,
    x_pixel,
    y_pixel,
)
from modpres_widgets.charts.style import (
    BLUE,
    GREY,
    INK,
    IS_ACTIVE,
    RED,
    expr,
    haloed,
    layered,
    module_points,
    rule,
    table,
    tooltip,
)

HEIGHT = 260
_SIGNALS = {"x_domain": [0, 1], "y_domain": [0, 1]}
_SQUARE: dict[str, Any] = {"width": HEIGHT + 20, "min_width": 260, "max_width": 440}
_STATUS = {
    "kept": (BLUE, "circle"),
    "weakened": ("#e0a030", "square"),
    "lost": (RED, "triangle-down"),
    "unclear": (GREY, "cross"),
}


def _diagonal() -> alt.Chart:
    low, high = "max(x_domain[0], y_domain[0])", "min(x_domain[1], y_domain[1])"
    return rule(x_pixel(low), y_pixel(low), x_pixel(high), y_pixel(high))


def _shared_domain(*values: np.ndarray, include: Sequence[float] = ()) -> dict[str, Any]:
    domain = linear_domain(np.concatenate(values), include=include)
    return {"x_domain": domain, "y_domain": domain}


def _key(field: str, looks: dict[str, tuple[str, str]]) -> dict[str, Any]:
    """Colour and shape for the same field, so that either alone tells the groups apart."""
    colours, shapes = zip(*looks.values(), strict=True)
    key = alt.Legend(title=None, orient="top", offset=4, symbolOpacity=1, columnPadding=8)
    return {
        "color": alt.Color(
            f"{field}:N", scale=alt.Scale(domain=list(looks), range=colours), legend=key
        ),
        "shape": alt.Shape(
            f"{field}:N", scale=alt.Scale(domain=list(looks), range=shapes), legend=key
        ),
    }


def relationship(
    table: pd.DataFrame,
    *,
    left: str = "Left side",
    right: str = "Right side",
    title: str = "Both sides of the approximation",
) -> Figure:
    """``Relationships.of(name)``, whose two sides are called ``left`` and ``right``."""
    known = table[np.isfinite(table[["left", "right"]].to_numpy(float)).all(axis=1)]
    y, x = known["left"].to_numpy(float), known["right"].to_numpy(float)
    summarised = not np.allclose(known["error"], np.abs(x - y))
    signals = _shared_domain(x, y)
    points = module_columns(known["module"])
    # Fields called x and y would take the names of the brush's own signals.
    points |= {"right": x, "left": y, "factorizability": known["factorizability"].to_numpy(float)}
    points |= place_labels(
        short_names(points["module"]),
        fraction(x, signals["x_domain"]),
        fraction(y, signals["y_domain"]),
        height=HEIGHT,
        order=np.argsort(-np.abs(x - y), kind="stable"),
        leftward=y > x,
    )
    return Figure(
        definition=_relationship(left, right, 36 if len(x) > CROWD else 90),
        name="relationship",
        title=title,
        description="The two sides are equal on the dashed line."
        + (" Each is a root mean square over genes or pairs." if summarised else ""),
        tables={"points": pd.DataFrame(points)},
        signals=signals,
        width=340,
        max_width=520,
    )


@definition(**_SIGNALS)
def _relationship(left: str, right: str, dot: int) -> alt.LayerChart:
    points = table("points").encode(linear_x("right", right), linear_y("left", left))
    tips = tooltip(
        module="Module",
        left=("Left side", ".3~g"),
        right=("Right side", ".3~g"),
        factorizability=("Factorizability", ".2f"),
    )
    brush = alt.selection_interval(name="brush", encodings=["x", "y"], translate=False, zoom=False)
    dots = module_points(points, dot).encode(tooltip=tips).add_params(brush)
    on_top = module_points(points.transform_filter(IS_ACTIVE), dot)
    return layered(_diagonal(), dots, on_top, *label_layers(points), height=HEIGHT)


def eigengenes(
    table: pd.DataFrame, modules: tuple[str, str], *, names: tuple[str, str] = ("reference", "test")
) -> Figure:
    """``Separability.eigengenes(*modules)``: a point a sample, in the data sets ``names``."""
    if names[0] == names[1]:
        names = ("reference", "test")
    x, y = table["eigengene"].to_numpy(float), table["eigengene_b"].to_numpy(float)
    data = np.where(table["data"] == "reference", *names)
    points = {"x": x, "y": y, "sample": table["sample"].astype(str).to_numpy(), "data": data}
    first, second = short_names(modules)
    return Figure(
        definition=_eigengenes(f"Eigengene of {first}", f"Eigengene of {second}", names),
        name="eigengenes",
        title=f"{first} and {second}",
        description="A point is a sample. Modules that are not separate fall on a line.",
        tables={"samples": pd.DataFrame(points)},
        signals={"x_domain": linear_domain(x), "y_domain": linear_domain(y)},
        renderer="svg" if len(x) < 1000 else "canvas",
        **_SQUARE,
    )


@definition(**_SIGNALS)
def _eigengenes(x_title: str, y_title: str, names: tuple[str, str]) -> alt.LayerChart:
    looks = {names[0]: (BLUE, "circle"), names[1]: (RED, "triangle-up")}
    points = table("samples").mark_point(filled=True, size=30, opacity=0.7)
    return layered(
        points.encode(
            linear_x("x", x_title),
            linear_y("y", y_title),
            tooltip=tooltip(sample="Sample", data="Data"),
            **_key("data", looks),
        ),
        height=HEIGHT,
    )


def _gene_points(genes: pd.Series, x: np.ndarray, y: np.ndarray, symbols: Any) -> dict[str, Any]:
    ids = [str(gene) for gene in genes]
    labels = ids if symbols is None else [symbols.get(gene, gene) for gene in ids]
    return {"gene": ids, "label": labels, "x": x, "y": y}


def membership(
    table: pd.DataFrame,
    measure: str = "kme",
    *,
    names: tuple[str, str] = ("reference", "test"),
    symbols: dict[str, str] | None = None,
) -> Figure:
    """``"kme"`` or ``"kim"`` from ``ModuleGenes.table``, test against reference, a point a gene.

    ``symbols`` gives genes other names than their ids.
    """
    label, meaning = {
        "kme": ("kME", "correlation with the module's eigengene"),
        "kim": ("kIM", "summed adjacency to the rest of the module"),
    }[measure]
    x, y = (table[f"{measure}_{data}"].to_numpy(float) for data in ("reference", "test"))
    return Figure(
        definition=_genes(label, names, by_status=False),
        name=measure,
        title=f"{label} in both data sets",
        description=f"A point is a gene, and {label} its {meaning}. Dashed: no change.",
        tables={"genes": pd.DataFrame(_gene_points(table.index, x, y, symbols))},
        signals=_shared_domain(x, y) | {"dot": _dot_size(len(x))},
        renderer="canvas",
        **_SQUARE,
    )


def gene_changes(
    table: pd.DataFrame,
    *,
    names: tuple[str, str] = ("reference", "test"),
    symbols: dict[str, str] | None = None,
) -> Figure:
    """``GeneChanges.genes(module)``, with names on the genes that lost the most."""
    known = table.dropna(subset=["membership_reference", "membership_test"])
    x, y = (known[f"membership_{data}"].to_numpy(float) for data in ("reference", "test"))
    signals = _shared_domain(x, y, include=(0, 1))
    points = _gene_points(known["gene"], x, y, symbols) | {"status": known["status"].to_numpy()}
    points |= place_labels(
        points["label"],
        fraction(x, signals["x_domain"]),
        fraction(y, signals["y_domain"]),
        height=HEIGHT,
        radius=3,
        order=np.flatnonzero(np.isin(points["status"], ["lost", "weakened"]))[:10],
    )
    return Figure(
        definition=_genes("Membership", names, by_status=True),
        name="gene_changes",
        title="Genes that keep or lose their membership",
        description="Membership is a gene's correlation with the rest of the module. Dashed: no"
        " change.",
        tables={"genes": pd.DataFrame(points)},
        signals=signals | {"dot": _dot_size(len(x))},
        renderer="canvas",
        **_SQUARE | {"min_width": 320},
    )


def _dot_size(count: int) -> float:
    return float(np.clip(400 / np.sqrt(max(count, 1)), 10, 44).round())


@definition(**_SIGNALS, gene="", dot=30)
def _genes(label: str, names: tuple[str, str], *, by_status: bool) -> alt.LayerChart:
    points = table("genes").encode(
        linear_x("x", f"{label} in {names[0]}"), linear_y("y", f"{label} in {names[1]}")
    )
    tips = tooltip(label="Gene", gene="Id", x=("Reference", ".3~g"), y=("Test", ".3~g"))
    dots = points.mark_point(filled=True, size=expr("dot"), opacity=0.65, cursor="pointer")
    found = points.transform_filter("datum.gene === gene")
    on_right = "datum.x > (x_domain[0] + x_domain[1]) / 2"
    return layered(
        _diagonal(),
        dots.encode(tooltip=tips, **_key("status", _STATUS))
        if by_status
        else dots.encode(tooltip=tips, color=alt.value(BLUE)),
        *(
            label_layers(points.transform_filter("datum.gene !== gene"), of_modules=False)
            if by_status
            else []
        ),
        found.mark_point(shape="circle", size=130, stroke=INK, strokeWidth=2, opacity=1),
        *haloed(
            found.encode(text="label:N"),
            align=expr(f"{on_right} ? 'right' : 'left'"),
            dx=expr(f"{on_right} ? -10 : 10"),
            fontWeight="bold",
            limit=120,
        ),
        height=HEIGHT,
    )
