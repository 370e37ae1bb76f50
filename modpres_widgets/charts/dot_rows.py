"""A dot a row, with what chance gives as a band behind it: the form of a forest plot."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts import grid
from modpres_widgets.charts.labels import text_width
from modpres_widgets.charts.scales import linear_domain, linear_x, x_pixel
from modpres_widgets.charts.style import BLUE, GREY, INK, at, expr, module_points, rule, table

SIGNALS = {"n_rows": 1, "x_domain": [0, 1]}
TICK = "M-0.25,-1.2H0.25V1.2H-0.25Z"  # the legend's symbol for a band of no width
_Y = "(datum.position + 0.5) * height / n_rows"


def bands(series: str, low: Any, middle: Any, high: Any) -> pd.DataFrame:
    """One band a row, with a tick at ``middle``."""
    ends = {"low": low, "middle": middle, "high": high}
    columns = {name: np.asarray(values, dtype=float) for name, values in ends.items()}
    return pd.DataFrame({"position": np.arange(len(low)), "series": series, **columns})


def layout(
    rows: pd.DataFrame, behind: pd.DataFrame | None = None, *, include: Sequence[float] = (0,)
) -> dict[str, Any]:
    """Tables, signals and widths for a Figure. ``rows`` are headings with a value and a remark."""
    tables = {"rows": rows} if behind is None else {"rows": rows, "bands": behind}
    values = [rows["value"]] + ([] if behind is None else [behind["low"], behind["high"]])
    margins = sum(max(map(text_width, rows[side]), default=0) for side in ("label", "remark"))
    domain = linear_domain(np.concatenate(values), include=include)
    return {
        "tables": tables,
        "signals": {"n_rows": max(len(rows), 1), "x_domain": domain},
        "width": 340,
        "min_width": min(200 + 20 * int(margins / 20), 540),
    }


def row_layers(
    title: str,
    tips: list[alt.Tooltip],
    *,
    series: Sequence[str] = (),
    symbol: str = "square",
    of_modules: bool = True,
    guides: Sequence[tuple[str, str]] = (),
    **axis: Any,
) -> list[alt.Chart]:
    """Layers over ``rows`` and ``bands``. A guide is an expression for a value, and a colour."""
    rows = table("rows")
    dots = rows.encode(linear_x("value", title, **axis), **at(y=_Y), tooltip=tips)
    plain = dots.mark_point(
        shape="circle",
        size=70,
        stroke=INK,
        strokeWidth=1,
        opacity=1,
        fill=expr(f"datum.hollow ? paper : '{BLUE}'"),
    )
    return [
        rows.mark_rule(stroke=GREY, opacity=0.2, aria=False).encode(**at(x="0", x2="width", y=_Y)),
        *(_band_layers(series, symbol) if series else []),
        *(_guide(value, colour) for value, colour in guides),
        module_points(dots, 70) if of_modules else plain,
        *grid.row_headings(_Y),
        rows.mark_text(
            text=expr("datum.remark"),
            align="left",
            fontWeight=expr("datum.notable ? 'bold' : 'normal'"),
            opacity=expr("datum.notable ? 1 : 0.75"),
        ).encode(**at(x="width + 8", y=_Y)),
    ]


def _guide(value: str, colour: str) -> alt.Chart:
    x = f"clamp({x_pixel(value)}, 0, width)"
    inside = expr(f"inrange({value}, x_domain) ? 1 : 0")
    return rule(x, "0", x, "height", stroke=colour, opacity=inside)


def _band_layers(series: Sequence[str], symbol: str) -> list[alt.Chart]:
    # A second series is told from the first by its outline as well as its colour.
    second = "datum.outlined"
    half = "min(6, height / n_rows / 2 - 1)"
    known = table("bands").transform_filter("isValid(datum.low) && isValid(datum.high)")
    fill = alt.Fill(
        "series:N",
        scale=alt.Scale(domain=list(series), range=[f"{GREY}80", f"{BLUE}40"][: len(series)]),
        legend=alt.Legend(
            title=None,
            orient="bottom",
            direction="vertical",
            symbolType=symbol,
            symbolStrokeWidth=0,
            labelLimit=320,
        ),
    )
    tips = [
        alt.Tooltip("series:N", title="Band"),
        alt.Tooltip("low:Q", title="From", format=".3~g"),
        alt.Tooltip("high:Q", title="To", format=".3~g"),
    ]
    upright = at(y=f"{_Y} - {half}", y2=f"{_Y} + {half}")
    return [
        known.mark_rect(stroke=BLUE, strokeWidth=expr(f"{second} ? 1 : 0")).encode(
            **at(x=f"{x_pixel('datum.low')} - 1", x2=f"{x_pixel('datum.high')} + 1"),
            **upright,
            fill=fill,
            tooltip=tips,
        ),
        known.transform_filter("isValid(datum.middle)")
        .mark_rule(stroke=INK, opacity=0.55, aria=False)
        .encode(**at(x=x_pixel("datum.middle")), **upright),
    ]
