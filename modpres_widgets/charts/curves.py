"""A line a module along a parameter: does the result hang on that choice?"""

from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts.colours import module_columns
from modpres_widgets.charts.cutoffs import cutoff_layers
from modpres_widgets.charts.figure import Figure, definition
from modpres_widgets.charts.labels import LINE_HEIGHT, short_names, text_width
from modpres_widgets.charts.scales import fraction, linear_domain, linear_x, linear_y, x_pixel
from modpres_widgets.charts.style import (
    INK,
    IS_ACTIVE,
    at,
    expr,
    haloed,
    layered,
    module_points,
    rule,
    table,
    tooltip,
)

HEIGHT = 290
_MOST_LABELS = HEIGHT // LINE_HEIGHT
_FEWEST_ASSIGNED = 5
_SIGNALS = {"x_domain": [0, 1], "y_domain": [0, 1], "label_room": 0}


def across_thresholds(
    table: pd.DataFrame, *, current: float | None = None, cutoffs: tuple[float, float] = (2, 10)
) -> Figure:
    """Zsummary along β or τ, from a long table of ``module, z_summary`` and ``beta`` or ``tau``."""
    setting = "beta" if "beta" in table else "tau"
    symbol = {"beta": "β", "tau": "τ"}[setting]
    y_domain = linear_domain(table["z_summary"], include=(0, *cutoffs))
    parts = _parts(table, setting, "z_summary", setting, y_domain)
    parts["signals"] |= {setting: current, "cutoff_low": cutoffs[0], "cutoff_high": cutoffs[1]}
    return Figure(
        definition=_across_thresholds(setting, symbol),
        name=f"z_summary_across_{setting}",
        title=f"Zsummary across {symbol}",
        description=f"Where a line crosses a cutoff, the verdict hangs on {symbol}. The genes of"
        " the modules are the same throughout.",
        **parts,
    )


@definition(**_SIGNALS, beta=None, tau=None)
def _across_thresholds(setting: str, symbol: str) -> alt.LayerChart:
    layers = _layers(setting, symbol, "Zsummary", ".1f")
    return layered(*cutoff_layers(values=False), *layers, height=HEIGHT)


def in_group_curve(curve: pd.DataFrame, *, cutoff: float | None = None) -> Figure:
    """``InGroupProportion.curve()``, with a line at ``cutoff``."""
    steady = curve[curve["assigned"] >= _FEWEST_ASSIGNED]
    parts = _parts(steady, "cutoff", "igp", "in_group_cutoff", [-0.03, 1.03])
    parts["signals"]["in_group_cutoff"] = cutoff
    return Figure(
        definition=_in_group_curve(),
        name="in_group_curve",
        title="In-group proportion across the cutoff",
        description="A gene is left out if it correlates with no centroid as much as c. A line"
        f" ends where fewer than {_FEWEST_ASSIGNED} genes remain.",
        **parts,
    )


@definition(**_SIGNALS, in_group_cutoff=None)
def _in_group_curve() -> alt.LayerChart:
    layers = _layers("in_group_cutoff", "Cutoff c", "In-group proportion", ".3f")
    return layered(*layers, height=HEIGHT)


def _parts(
    long: pd.DataFrame, x: str, y: str, setting: str, y_domain: list[float]
) -> dict[str, Any]:
    known = long[np.isfinite(long[y].to_numpy(float))].sort_values(x, kind="stable")
    along = known[x].to_numpy(float)
    points = module_columns(known["module"]) | {f"set_{setting}": along, "value": known[y].array}
    last = known.drop_duplicates("module", keep="last")
    down = (1 - fraction(last[y], y_domain)) * HEIGHT
    ends = module_columns(last["module"])
    fit = len(last) <= _MOST_LABELS
    ends |= {"label": short_names(ends["module"]), "y": _spread(down) if fit else down, "fits": fit}
    low, high = (along.min(), along.max()) if len(along) else (0, 1)
    margin = 0.02 * (high - low) or 1
    return {
        "tables": {"points": pd.DataFrame(points), "ends": pd.DataFrame(ends)},
        "signals": {
            "x_domain": [float(low - margin), float(high + margin)],
            "y_domain": y_domain,
            "label_room": 16 + max(map(text_width, ends["label"]), default=0),
        },
        "renderer": "svg" if fit else "canvas",
        "min_width": 320,
    }


def _spread(wanted: np.ndarray) -> np.ndarray:
    """Heights a line apart, within the plot, in the same order and near those wanted."""
    order = np.argsort(wanted, kind="stable")
    steps = LINE_HEIGHT * np.arange(len(wanted))
    slack = wanted[order] - steps
    even = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    spread = np.empty_like(wanted)
    spread[order] = np.clip(even, 4, HEIGHT + 6 - LINE_HEIGHT * len(wanted)) + steps
    return spread


def _layers(setting: str, x_title: str, y_title: str, digits: str) -> list[alt.Chart]:
    field = f"set_{setting}"
    ticks = {"tickMinStep": 1} if setting == "beta" else {}
    points = table("points").encode(linear_x(field, x_title, **ticks), linear_y("value", y_title))
    lines = points.encode(detail="module:N")

    def line(colour: Any, width: float, opacity: float) -> alt.Chart:
        return lines.mark_line(
            stroke=colour,
            strokeWidth=expr(f"{IS_ACTIVE} ? {width + 1.5} : {width}"),
            opacity=expr(f"!length(selected) || {IS_ACTIVE} ? {opacity} : {opacity * 0.5:.2f}"),
            aria=False,
        )

    tips = tooltip(module="Module", **{field: (x_title, "~g")}, value=(y_title, digits))
    now = f"clamp({x_pixel(setting)}, 0, width)"
    shown = expr(f"isValid({setting}) && inrange({setting}, x_domain) ? 0.6 : 0")
    ends = table("ends").transform_filter(f"datum.fits || (length(selected) <= 2 && {IS_ACTIVE})")
    return [
        rule(now, "0", now, "height", stroke=INK, strokeDash=[2, 2], opacity=shown),
        # Keeps room for labels that appear only on selection.
        rule("width", "0", "width + label_room", "0", opacity=0),
        # A dark casing under each line keeps the pale ones visible.
        line(INK, 2.6, 0.55),
        line(expr("datum.colour"), 1.6, 1),
        points.mark_point(filled=True, size=150, opacity=0, cursor="pointer").encode(tooltip=tips),
        module_points(points.transform_filter(f"datum.{field} == {setting}"), 40).encode(
            tooltip=tips
        ),
        module_points(ends, 36).encode(**at(x="width + 8", y="datum.y")),
        *haloed(
            ends.encode(**at(x="width + 16", y="datum.y"), text="label:N"),
            align="left",
            fontWeight=expr(f"{IS_ACTIVE} ? 'bold' : 'normal'"),
            cursor="pointer",
        ),
    ]
