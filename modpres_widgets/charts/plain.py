"""From the live form of a chart to plain Altair, which can be edited and joined to other charts."""

import json
import re
import zlib
from typing import Any

import altair as alt

from modpres_widgets.charts.style import CONFIG

_CODE = {"expr", "filter", "calculate", "test", "labelExpr"}
_IDENTIFIER = re.compile(r"(?<![\w.'])[a-z_]+\b")


def plain_chart(
    spec: dict[str, Any], datasets: dict[str, list[dict[str, Any]]], signals: dict[str, Any]
) -> alt.LayerChart:
    """``spec`` with its data inside and its signals fixed. It shares no name with another chart."""
    params: dict[str, Any] = {}

    def in_code(match: re.Match[str]) -> str:
        name = match[0]
        if name not in signals:
            return name
        value = signals[name]
        if isinstance(value, int | float):
            return f"({json.dumps(value)})"
        # It may hold users' text, so it stays a value.
        unique = f"{name}_{zlib.crc32(json.dumps(value).encode()):08x}"
        params[unique] = value
        return unique

    def fixed(node: Any, key: str = "") -> Any:
        if isinstance(node, list):
            return [fixed(item) for item in node]
        if isinstance(node, dict):
            if node.get("expr") in signals:
                return signals[node["expr"]]
            return {name: fixed(item, name) for name, item in node.items()}
        return _IDENTIFIER.sub(in_code, node) if key in _CODE and isinstance(node, str) else node

    layers = []
    for layer in spec["layer"]:
        source = layer.get("data") or spec["data"]
        parts = fixed(_styled(layer))
        # Assembled by hand, as from_dict tries each layer against every kind of chart: seconds.
        layers.append(
            alt.Chart(
                {"values": datasets[source["name"]] if "name" in source else [{}]},
                mark=parts["mark"],
                encoding=alt.FacetedEncoding(**parts.get("encoding", {})),
                transform=parts.get("transform", alt.Undefined),
            )
        )
    return alt.LayerChart(
        layer=layers,
        params=[alt.VariableParameter(name=name, value=value) for name, value in params.items()],
        resolve=spec.get("resolve", alt.Undefined),
        view=CONFIG["view"],
        width=signals["width"],
        height=signals["height"],
    )


def _styled(layer: dict[str, Any]) -> dict[str, Any]:
    """Move the look out of the config, which joined charts cannot have. Sizes stay configurable."""

    def look(part: str) -> dict[str, Any]:
        return {name: value for name, value in CONFIG[part].items() if "FontSize" not in name}

    if layer["mark"]["type"] == "text":
        layer["mark"] = CONFIG["text"] | layer["mark"]
    for channel in layer.get("encoding", {}).values():
        for guide in ("axis", "legend"):
            if isinstance(channel, dict) and channel.get(guide):
                channel[guide] = look(guide) | channel[guide]
    return layer
