"""Axis ranges, chosen here and not by Vega because placing labels needs them."""

import math
from collections.abc import Iterable
from typing import Any

import altair as alt
import numpy as np
from numpy.typing import ArrayLike, NDArray

from modpres_widgets.charts.style import expr


def linear_domain(values: ArrayLike, *, include: Iterable[float] = ()) -> list[float]:
    """A range with a margin, in round steps so that it holds still while a slider moves."""
    known = np.append(np.asarray(values, dtype=float), list(include))
    known = known[np.isfinite(known)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
    span = high - low if high - low > 1e-9 * abs(high) else abs(high) or 1.0
    step = 10 ** math.floor(math.log10(span / 2)) / 4
    margin = 0.04 * span
    return [math.floor((low - margin) / step) * step, math.ceil((high + margin) / step) * step]


def log_domain(values: ArrayLike) -> list[float]:
    """A range with a margin for a logarithmic axis."""
    numbers = np.asarray(values, dtype=float)
    known = numbers[np.isfinite(numbers) & (numbers > 0)]
    low, high = (float(known.min()), float(known.max())) if known.size else (10.0, 1000.0)
    margin = max(1.3, (high / low) ** 0.09)
    return [low / margin, high * margin]


def log_ticks(domain: list[float]) -> list[float]:
    """Round values within a logarithmic range: the coarsest series that gives at least three."""
    low, high = domain
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for series in ((1,), (1, 2, 5), (1, 1.5, 2, 3, 4, 5, 7)):
        ticks = [m * 10.0**p for p in powers for m in series if low <= m * 10.0**p <= high]
        if len(ticks) >= 3:
            break
    return ticks


def fraction(values: ArrayLike, domain: list[float], *, log: bool = False) -> NDArray[np.float64]:
    """How far along the axis each value lies, from 0 to 1."""
    numbers, ends = np.asarray(values, dtype=float), np.asarray(domain, dtype=float)
    if log:
        numbers, ends = np.log(numbers), np.log(ends)
    return (numbers - ends[0]) / (ends[1] - ends[0])


def scale_from(signal: str, **options: Any) -> alt.Scale:
    """A continuous scale over exactly the range that a signal holds."""
    zero = alt.Undefined if options.get("type") == "log" else False
    return alt.Scale(domain=expr(signal), nice=False, zero=zero, **options)


def y_pixel(value: str) -> str:
    """An expression for a place on a linear y axis. Joined charts rename their scales."""
    return f"(height * (y_domain[1] - ({value})) / span(y_domain))"


def x_pixel(value: str) -> str:
    """The same for a linear x axis."""
    return f"(width * (({value}) - x_domain[0]) / span(x_domain))"


def linear_x(field: str, title: str, **axis: Any) -> alt.X:
    """A horizontal axis over the signal ``x_domain``."""
    guide = alt.Axis(title=title, tickCount=5, labelFlush=False, **axis)
    return alt.X(field=field, type="quantitative", scale=scale_from("x_domain"), axis=guide)


def linear_y(field: str, title: str) -> alt.Y:
    """A vertical axis over the signal ``y_domain``, with room for its labels to change."""
    guide = alt.Axis(title=title, tickCount=6, minExtent=28)
    return alt.Y(field=field, type="quantitative", scale=scale_from("y_domain"), axis=guide)
