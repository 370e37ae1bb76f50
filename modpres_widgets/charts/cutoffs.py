"""The evidence bands behind a vertical axis of Z. They follow the cutoff signals."""

import altair as alt

from .scales import y_pixel
from .style import BLUE, GREY, INK, RED, expr, once, rule

_LOW = f"clamp({y_pixel('cutoff_low')}, 0, height)"
_HIGH = f"clamp({y_pixel('cutoff_high')}, 0, height)"


def cutoff_layers() -> list[alt.Chart]:
    """Shading for moderate and for no evidence, a dashed line at each cutoff, and its value."""
    across = {"x": 0, "x2": expr("width"), "aria": False}
    layers = [
        once().mark_rect(**across, y=expr(_HIGH), y2=expr(_LOW), fill=GREY, opacity=0.1),
        once().mark_rect(**across, y=expr(_LOW), y2=expr("height"), fill=GREY, opacity=0.24),
    ]
    for signal, y, colour in (("cutoff_low", _LOW, RED), ("cutoff_high", _HIGH, BLUE)):
        inside = expr(f"inrange({signal}, y_domain) ? 1 : 0")
        layers += [
            rule("0", y, "width", y, stroke=colour, opacity=inside),
            once().mark_text(
                x=expr("width + 4"),
                y=expr(y),
                text=expr(f"format({signal}, '~g')"),
                align="left",
                fontSize=10,
                color=INK,
                opacity=inside,
                aria=False,
            ),
        ]
    return layers
