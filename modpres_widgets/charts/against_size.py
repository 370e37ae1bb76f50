"""A preservation statistic against module size."""

from typing import Literal

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts.colours import module_columns
from modpres_widgets.charts.cutoffs import cutoff_layers
from modpres_widgets.charts.figure import Figure, definition
from modpres_widgets.charts.labels import CROWD, label_layers, place_labels, short_names
from modpres_widgets.charts.scales import fraction, linear_domain, log_domain, log_ticks, scale_from
from modpres_widgets.charts.style import (
    FADE_OTHERS,
    GREY,
    INK,
    IS_ACTIVE,
    PAPER,
    expr,
    layered,
    module_points,
    table,
    tooltip,
)
from modpres_widgets.data.errors import InputError

HEIGHT = 290
_LABELS = {
    "z_summary": "Zsummary",
    "median_rank": "medianRank",
    "z_density": "Zdensity",
    "z_connectivity": "Zconnectivity",
    "z_quality": "Zsummary.qual",
}
Kind = Literal["z", "rank", "value"]


def preservation(
    summary: pd.DataFrame,
    statistic: str = "z_summary",
    *,
    controls: pd.DataFrame | None = None,
    cutoffs: tuple[float, float] = (2, 10),
    label: str | None = None,
) -> Figure:
    """One column of ``study.summary``, or of any table by module with a ``size``, against size.

    A column named ``z_...`` gets the cutoff bands, and error bars of two standard errors if the
    table has ``<column>_se``. ``controls`` is ``study.controls``, drawn as hollow diamonds.
    """
    if statistic not in summary:
        known = ", ".join(map(str, summary.select_dtypes("number").columns))
        raise InputError(f"There is no column {statistic!r} to plot. Choose from: {known}.")
    label = label or _LABELS.get(statistic, statistic)
    kind: Kind = "z" if statistic.startswith("z_") else "rank" if "rank" in statistic else "value"
    modules = _columns(summary, statistic)
    others = _columns(controls if controls is not None else summary.iloc[:0], statistic)
    count, crowded = len(modules["name"]), len(modules["name"]) > CROWD
    size, value, error = (np.append(modules[c], others[c]) for c in ("size", "value", "error"))

    # The random control is often the largest, and its label needs room to the right.
    x_domain = log_domain(np.append(size, 1.15 * others["size"]))
    extremes = np.concatenate([value, value - 2 * error, value + 2 * error])
    y_domain = linear_domain(extremes, include=(0, *cutoffs) if kind == "z" else ())
    if kind == "rank":
        worst = value.max(initial=2)
        y_domain = [1 - 0.06 * worst, 1.06 * worst]
    placed = place_labels(
        short_names(modules["name"].tolist()) + others["name"].tolist(),
        fraction(size, x_domain, log=True),
        fraction(value, y_domain[::-1] if kind == "rank" else y_domain),
        height=HEIGHT,
        radius=4 if crowded else 6,
        order=_by_interest(value, count),
        lines=fraction(cutoffs, y_domain) if kind == "z" else (),
    )
    names = modules.pop("name")
    points = module_columns(names) | modules
    return Figure(
        definition=_define(label, kind, crowded),
        name=statistic,
        title=f"{label} against module size",
        description=_caption(kind, error, len(others["name"]), len(summary) - count),
        tables={
            "points": pd.DataFrame(points | {k: v[:count] for k, v in placed.items()}),
            "controls": pd.DataFrame(others | {k: v[count:] for k, v in placed.items()}),
        },
        signals={
            "x_domain": x_domain,
            "x_ticks": [tick for tick in log_ticks(x_domain) if tick.is_integer()],
            "y_domain": [float(end) for end in y_domain],
            "cutoff_low": cutoffs[0],
            "cutoff_high": cutoffs[1],
        },
    )


def _columns(rows: pd.DataFrame, statistic: str) -> dict[str, np.ndarray]:
    def numbers(name: str) -> np.ndarray:
        return rows[name].to_numpy(float) if name in rows else np.full(len(rows), np.nan)

    names = [str(name) for name in rows.index]
    if "kind" in rows:
        names = [str(kind) for kind in rows["kind"]]
    columns = {
        "name": np.array(names, dtype=object),
        "size": numbers("size"),
        "value": numbers(statistic),
        "error": numbers(f"{statistic}_se"),
    }
    scored = np.isfinite(columns["value"]) & (columns["size"] > 0)
    return {name: column[scored] for name, column in columns.items()}


def _by_interest(value: np.ndarray, modules: int) -> np.ndarray:
    """The controls, which mean nothing unlabelled, then modules from the extremes inwards."""
    rank = value[:modules].argsort().argsort()
    extreme_first = np.argsort(-np.abs(rank - (modules - 1) / 2), kind="stable")
    return np.append(np.arange(modules, len(value)), extreme_first)


def _caption(kind: Kind, error: np.ndarray, controls: int, unscored: int) -> str:
    parts = {
        "z": ["Evidence is strong above the upper line and absent below the lower."],
        "rank": ["Rank 1, at the top, is the best preserved. Ranks depend little on size."],
        "value": ["Observed values, not compared with chance."],
    }[kind]
    if np.isfinite(error).any():
        parts.append("Bars: ±2 Monte Carlo standard errors.")
    if controls:
        parts.append("Diamonds: controls, not modules.")
    if unscored:
        parts.append(f"Not shown: {unscored} without a value.")
    return " ".join(parts)


@definition(x_domain=[10, 1000], x_ticks=[], y_domain=[0, 1])
def _define(label: str, kind: Kind, crowded: bool) -> alt.LayerChart:
    x = alt.X(
        "size:Q",
        scale=scale_from("x_domain", type="log"),
        axis=alt.Axis(title="Module size (genes)", values=expr("x_ticks"), format=",d"),
    )
    y_axis = alt.Axis(title=label, tickCount=6, minExtent=26)
    if kind == "rank":
        y_axis.tickMinStep, y_axis.labelExpr = 1, "datum.value < 1 ? '' : datum.label"
    y = alt.Y("value:Q", scale=scale_from("y_domain", reverse=kind == "rank"), axis=y_axis)
    points, controls = table("points").encode(x, y), table("controls").encode(x, y)
    numbers = {"size": ("Genes", ",d"), "value": (label, ".3~g")}
    bars = (
        points.transform_filter("datum.error > 0")
        .transform_calculate(
            low="datum.value - 2 * datum.error", high="datum.value + 2 * datum.error"
        )
        .mark_rule(stroke=INK, opacity=FADE_OTHERS, aria=False)
        .encode(y="low:Q", y2="high:Q")
    )
    dot = 36 if crowded else 90
    brush = alt.selection_interval(name="brush", encodings=["x", "y"], translate=False, zoom=False)
    return layered(
        *(cutoff_layers() if kind == "z" else []),
        bars,
        controls.mark_point(shape="diamond", size=110, stroke=GREY, fill=PAPER, opacity=1).encode(
            tooltip=tooltip(name="Control", **numbers)
        ),
        *label_layers(controls, of_modules=False, fontStyle="italic", opacity=0.7),
        module_points(points, dot)
        .encode(tooltip=tooltip(module="Module", **numbers))
        .add_params(brush),
        module_points(points.transform_filter(IS_ACTIVE), dot),  # on top of the rest
        *label_layers(points),
        height=HEIGHT,
    )
