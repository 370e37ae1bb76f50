"""The look that all charts share, and the expressions by which they follow the selection."""

from typing import Any, cast

import altair as alt


def expr(code: str) -> Any:
    """A property that Vega computes. Users' text never goes into ``code``."""
    return {"expr": code}


INK = expr("ink")
PAPER = expr("paper")
HALO: dict[str, Any] = {"fill": PAPER, "stroke": PAPER, "strokeWidth": 3, "strokeJoin": "round"}
FONT = "Helvetica, Arial, sans-serif"

# Blue and vermilion differ under every common colour blindness, and show on both themes.
BLUE = "#2f7fc1"
RED = "#d6532b"
GREY = "#8b9096"

IS_SELECTED = "indexof(selected, datum.module) >= 0"
IS_ACTIVE = f"({IS_SELECTED} || datum.module === hovered)"
FADE_OTHERS = expr(f"!length(selected) || {IS_ACTIVE} ? 1 : 0.7")

_TEXT = {"labelColor": INK, "titleColor": INK, "labelFontSize": 11, "titleFontWeight": "normal"}
CONFIG: dict[str, Any] = {
    "font": FONT,
    # A label turns bold on selection, and the chart is not laid out again for that.
    "padding": {"left": 9, "top": 6, "right": 9, "bottom": 10},
    "view": {"stroke": None},
    "axis": _TEXT
    | {
        "titleFontSize": 12,
        "titlePadding": 6,
        "titleLimit": 300,
        "domainColor": GREY,
        "tickColor": GREY,
        "tickSize": 4,
        "grid": False,
        "gridColor": GREY,
        "gridOpacity": 0.2,
    },
    "legend": _TEXT | {"titleFontSize": 11, "gradientThickness": 9, "offset": 10},
    "text": {"color": INK, "font": FONT, "fontSize": 11},
}


def layered(*layers: alt.Chart, height: int) -> alt.LayerChart:
    """The layers from back to front, over a plotting area of this height."""
    return cast(alt.LayerChart, alt.layer(*layers, height=height))


def table(name: str) -> alt.Chart:
    """A layer over the figure's table of this name."""
    return alt.Chart(alt.NamedData(name=name))


def at(**places: str) -> dict[str, Any]:
    """Position channels from expressions in pixels."""
    return {channel: alt.value(expr(code)) for channel, code in places.items()}


def once() -> alt.Chart:
    """A layer of one mark, placed by signals."""
    return alt.Chart(alt.sequence(0, 1))


def rule(x: str, y: str, x2: str, y2: str, **style: Any) -> alt.Chart:
    """A dashed guide between two places, given as expressions in pixels."""
    style = {"stroke": GREY, "strokeDash": [5, 3], "aria": False, **style}
    return once().mark_rule(**style).encode(**at(x=x, y=y, x2=x2, y2=y2))


def tooltip(**titles: str | tuple[str, str]) -> list[alt.Tooltip]:
    """Field → title, or for a number field → (title, d3 format)."""
    return [
        alt.Tooltip(field=name, type="nominal", title=title)
        if isinstance(title, str)
        else alt.Tooltip(field=name, type="quantitative", title=title[0], format=title[1])
        for name, title in titles.items()
    ]


def haloed(layer: alt.Chart, **style: Any) -> list[alt.Chart]:
    """Text that stays readable over other marks."""
    return [
        layer.mark_text(**style, **HALO),
        layer.mark_text(**style),
    ]


def diverging(signal: str = "colour_domain") -> alt.Scale:
    """Blue through the page's own colour to red, so that ink reads on it in either theme."""
    return alt.Scale(domain=expr(signal), range=[BLUE, PAPER, RED], interpolate="lab", clamp=True)


def module_points(layer: alt.Chart, size: float = 90) -> alt.Chart:
    """A disc a module. The outline keeps white visible on paper and black on a dark page."""
    return layer.mark_point(
        shape="circle",
        fill=expr("datum.colour"),
        stroke=INK,
        strokeWidth=expr(f"{IS_ACTIVE} ? 2.2 : 0.8"),
        size=expr(f"{IS_ACTIVE} ? {max(1.8 * size, 90)} : {size}"),
        opacity=FADE_OTHERS,
        cursor="pointer",
    )
