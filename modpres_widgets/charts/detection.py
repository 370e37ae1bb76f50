"""Finding modules: the choice of β, and the tree that is cut."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts.colours import module_columns
from modpres_widgets.charts.figure import Figure, definition
from modpres_widgets.charts.labels import place_in_line, short_names
from modpres_widgets.charts.scales import (
    linear_domain,
    linear_x,
    linear_y,
    log_domain,
    scale_from,
    y_pixel,
)
from modpres_widgets.charts.style import (
    BLUE,
    GREY,
    INK,
    RED,
    at,
    expr,
    haloed,
    layered,
    rule,
    table,
    tooltip,
)
from modpres_widgets.charts.tree_lines import COLUMNS, tree_lines
from modpres_widgets.detection.names import UNASSIGNED

_TREE_HEIGHT = 230
_BAND = 22


def soft_threshold(
    table: pd.DataFrame,
    column: str = "fit",
    *,
    min_fit: float = 0.85,
    suggested: float | None = None,
    current: float | None = None,
) -> Figure:
    """The ``"fit"`` or the ``"mean_k"`` of ``SoftThreshold.table`` against β."""
    title, caption = {
        "fit": ("Scale-free fit", f"The dashed line is a fit of {min_fit:g}."),
        "mean_k": ("Mean connectivity", "A higher β leaves a sparser network."),
    }[column]
    betas, values = table.index.to_numpy(float), table[column].to_numpy(float)
    points = {"beta": betas, "value": values, "suggested": betas == suggested}
    points |= {name: table[name].to_numpy(float) for name in ("fit", "slope", "mean_k")}
    y_domain = linear_domain(values, include=(0, 1)) if column == "fit" else log_domain(values)
    return Figure(
        definition=_soft_threshold(column == "fit"),
        name=f"soft_threshold_{column}",
        title=title,
        description=caption + (" The ring is the current β." if current in betas else ""),
        tables={"points": pd.DataFrame(points)[np.isfinite(values)]},
        signals={
            "x_domain": [0, float(betas.max() + 1)],
            "y_domain": y_domain,
            "min_fit": min_fit,
            "current": current,
        },
    )


@definition(x_domain=[0, 21], y_domain=[0.1, 1], min_fit=0.85, current=None)
def _soft_threshold(fit: bool) -> alt.LayerChart:
    y = linear_y("value", "Scale-free fit (signed R²)")
    if not fit:
        axis = alt.Axis(title="Mean connectivity", tickCount=4, format=",~g", minExtent=28)
        y = alt.Y("value:Q", scale=scale_from("y_domain", type="log"), axis=axis)
    points = table("points").encode(linear_x("beta", "β", tickMinStep=1), y)
    tips = tooltip(
        beta=("β", "~g"), fit=("Fit", ".2f"), slope=("Slope", ".2f"), mean_k=("Mean k", ".3~g")
    )
    target = y_pixel("min_fit")
    return layered(
        *([rule("0", target, "width", target, stroke=RED)] if fit else []),
        points.mark_line(stroke=GREY, strokeWidth=1, aria=False),
        points.transform_filter("datum.beta == current").mark_point(
            shape="circle", size=220, stroke=INK, strokeWidth=2, opacity=1, aria=False
        ),
        points.mark_point(filled=True, size=70, color=BLUE, opacity=1, cursor="pointer").encode(
            tooltip=tips
        ),
        *haloed(
            points.transform_filter("datum.suggested"),
            text=expr("'suggested: ' + datum.beta"),
            align=expr("datum.beta < 0.6 * x_domain[1] ? 'left' : 'right'"),
            dx=expr("datum.beta < 0.6 * x_domain[1] ? 8 : -8"),
            dy=18 if fit else -14,
        ),
        height=260,
    )


def dendrogram(
    linkage: np.ndarray,
    bands: Mapping[str, Sequence[str] | pd.Series],
    *,
    cut_height: float | None = None,
) -> Figure:
    """A tree in scipy's format, over a band of colours for each set of labels.

    Each band gives a module for every leaf, in the order of the rows that were clustered:
    ``dendrogram(tree.linkage, {"Modules": tree.labels.loc[tree.genes]})``.
    """
    lines, order, domain = tree_lines(linkage)
    runs = []
    for band, labels in enumerate(bands.values()):
        codes, modules = pd.factorize(np.asarray(labels, dtype=object)[order])
        start, stop, code = _runs(codes)
        runs.append(
            pd.DataFrame(
                {"band": band, "start": start, "stop": stop} | module_columns(modules[code])
            )
        )
    stripes = pd.concat(runs, ignore_index=True)
    # Only the last band's names are modules of the study; earlier ones may have been merged away.
    stripes["name"] = stripes["module"]
    proper = (stripes["band"] == len(bands) - 1) & (stripes["name"] != UNASSIGNED)
    stripes["module"] = stripes["module"].astype(object).where(proper)
    caption = f"{len(order):,} genes." + (" The dashed line is the cut." if cut_height else "")
    return Figure(
        definition=_dendrogram(len(bands)),
        name="dendrogram",
        title="Gene tree and modules",
        description=caption,
        tables={
            "lines": lines,
            "stripes": stripes,
            "names": _names_under(stripes[proper]),
            "bands": pd.DataFrame({"band": range(len(bands)), "name": list(bands)}),
        },
        signals={"y_domain": domain, "cut": cut_height},
        renderer="canvas",
        width=640,
        min_width=420,
        max_width=1400,
    )


def _runs(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Stretches of one module, in columns. A column of many leaves takes their commonest module."""
    columns = min(COLUMNS, len(codes))
    votes = np.zeros((columns, codes.max() + 1), dtype=np.int32)
    np.add.at(votes, (np.arange(len(codes)) * columns // len(codes), codes), 1)
    winner = votes.argmax(axis=1)
    start = np.flatnonzero(np.diff(winner, prepend=-1))
    edges = (np.append(start, columns) / columns).round(4)
    return edges[:-1], edges[1:], winner[start]


@definition(y_domain=[0, 1], cut=None)
def _dendrogram(bands: int) -> alt.LayerChart:
    lines = table("lines").transform_flatten(["x", "x2", "y", "y2"])
    top = f"height + 8 + datum.band * {_BAND + 4}"
    cut = f"clamp({y_pixel('cut')}, 0, height)"
    active = "indexof(selected, datum.module) >= 0 || (hovered && datum.module === hovered)"
    stripes = table("stripes").encode(**at(x="datum.start * width", x2="datum.stop * width + 0.4"))
    return layered(
        lines.mark_rule(stroke=INK, strokeWidth=0.6, aria=False).encode(
            linear_y("y", "Height"),
            y2="y2:Q",
            **at(x=f"datum.x * width / {COLUMNS}", x2=f"datum.x2 * width / {COLUMNS}"),
        ),
        rule("0", cut, "width", cut, stroke=RED, strokeWidth=1.5, opacity=expr("cut ? 1 : 0")),
        stripes.mark_rect(fill=expr("datum.colour"), cursor="pointer", aria=False).encode(
            **at(y=top, y2=f"{top} + {_BAND}"), tooltip=tooltip(name="Module")
        ),
        stripes.mark_rect(fill=INK, opacity=expr(f"{active} ? 1 : 0"), aria=False)
        .encode(**at(y=f"{top} + {_BAND + 2}", y2=f"{top} + {_BAND + 6}"))
        .transform_filter("datum.module"),
        table("bands")
        .mark_rect(filled=False, stroke=GREY, strokeWidth=1, aria=False)
        .encode(**at(x="0", x2="width", y=top, y2=f"{top} + {_BAND}")),
        table("bands")
        .mark_text(align="right")
        .encode(**at(x="-6", y=f"{top} + {_BAND / 2}"), text="name:N"),
        table("names")
        .transform_filter("width >= datum.label_from")
        .mark_text(fontWeight=expr(f"{active} ? 'bold' : 'normal'"), cursor="pointer")
        .encode(
            **at(x="datum.x * width", y=f"height + {bands * (_BAND + 4) + 19}"), text="label:N"
        ),
        height=_TREE_HEIGHT,
    )


def _names_under(stripes: pd.DataFrame) -> pd.DataFrame:
    """Each module's name under its longest stretch, the longest first."""
    length = stripes["stop"] - stripes["start"]
    longest = stripes.loc[length.sort_values(ascending=False, kind="stable").index]
    longest = longest.drop_duplicates("module")
    x = ((longest["start"] + longest["stop"]) / 2).to_numpy()
    labels = short_names(list(longest["module"]))
    placed = place_in_line(labels, x)
    return pd.DataFrame(
        {"module": list(longest["module"]), "label": labels, "x": x, "label_from": placed}
    )
