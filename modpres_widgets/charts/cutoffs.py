"""The evidence bands behind a vertical axis of Z. They follow the cutoff signals."""

from typing import Any

import altair as alt

from modpres_widgets.charts.scales import y_pixel
from modpres_widgets.charts.style import BLUE, GREY, RED, at, expr, once, rule

_LOW = f"clamp({y_pixel('cutoff_low')}, 0, height)"
_HIGH = f"clamp({y_pixel('cutoff_high')}, 0, height)"


def cutoff_layers(*, values: bool = True) -> list[alt.Chart]:
    """Shading for moderate and for no evidence, a dashed line at each cutoff, and its value."""
    layers = [
        once()
        .mark_rect(fill=GREY, opacity=opacity, aria=False)
        .encode(**at(x="0", x2="width", y=top, y2=bottom))
        for top, bottom, opacity in ((_HIGH, _LOW, 0.1), (_LOW, "height", 0.24))
    ]
    for signal, y, colour in (("cutoff_low", _LOW, RED), ("cutoff_high", _HIGH, BLUE)):
        inside = expr(f"inrange({signal}, y_domain) ? 1 : 0")
        layers.append(rule("0", y, "width", y, stroke=colour, opacity=inside))
        if values:
            style: dict[str, Any] = {"align": "left", "fontSize": 10, "opacity": inside}
            value = once().mark_text(text=expr(f"format({signal}, '~g')"), **style)
            layers.append(value.encode(**at(x="width + 4", y=y)))
    return layers
