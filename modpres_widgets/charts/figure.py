"""A chart defined once: with named data sets it is the live view, with its tables a figure."""

import hashlib
import io
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from importlib.util import find_spec
from os import PathLike
from typing import Any, Literal, ParamSpec

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts.plain import plain_chart
from modpres_widgets.charts.style import CONFIG

Options = ParamSpec("Options")

# What the host of a live chart may set on any figure, with the values that a paper gets.
HOST_SIGNALS: dict[str, Any] = {
    "selected": [],
    "hovered": None,
    "cutoff_low": 2,
    "cutoff_high": 10,
    "ink": "#1f2328",
    "paper": "#ffffff",
}


@dataclass(frozen=True)
class Definition:
    """A chart without its data: Vega-Lite as JSON, and a key that changes only if that does."""

    key: str
    text: str


def definition(
    **signals: Any,
) -> Callable[[Callable[Options, alt.LayerChart]], Callable[Options, Definition]]:
    """Build the decorated chart once for each set of options, with ``signals`` and their defaults.

    Altair takes tens of milliseconds to build a chart, which a slider step cannot afford.
    """

    def decorate(build: Callable[Options, alt.LayerChart]) -> Callable[Options, Definition]:
        @wraps(build)
        def define(*args: Options.args, **kwargs: Options.kwargs) -> Definition:
            # As a part of a chart, it escapes the user's Altair theme and data transformer.
            spec = build(*args, **kwargs).to_dict(validate=False, context={"top_level": False})
            values = HOST_SIGNALS | signals
            declared = [{"name": name, "value": value} for name, value in values.items()]
            spec |= {
                "params": declared + spec.get("params", []),
                "width": "container",
                "autosize": {"type": "fit-x", "contains": "padding"},
                "background": "transparent",
                "config": CONFIG,
            }
            text = json.dumps(spec)
            return Definition(hashlib.sha256(text.encode()).hexdigest()[:16], text)

        return lru_cache(maxsize=64)(define)  # type: ignore[return-value]

    return decorate


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Figure:
    """A chart with its data. It displays in a notebook; ``to_altair()`` gives it to you to edit.

    ``name`` is fit for a file name, and ``description`` is a caption. ``width`` is that of the
    plotting area on paper; on a page the chart fills its container, from ``min_width`` to
    ``max_width`` pixels, axes included.
    """

    definition: Definition
    name: str
    title: str
    description: str
    tables: dict[str, pd.DataFrame]
    signals: dict[str, Any] = field(default_factory=dict)
    renderer: Literal["svg", "canvas"] = "svg"
    width: int = 400
    min_width: int = 300
    max_width: int = 760

    @property
    def key(self) -> str:
        """Equal for two figures if one becomes the other by swapping tables and signals."""
        return self.definition.key

    def spec(self) -> dict[str, Any]:
        """Vega-Lite without data, and with every signal at its default."""
        return json.loads(self.definition.text)

    def datasets(self) -> dict[str, list[dict[str, Any]]]:
        """The tables as JSON records, with ``None`` for what is missing or infinite."""
        return {name: _records(table) for name, table in self.tables.items()}

    def to_altair(self, *, width: int | None = None, **signals: Any) -> alt.LayerChart:
        """A plain Altair chart that holds its data, such as ``to_altair(selected=["blue"])``."""
        spec = self.spec()
        values = {p["name"]: p["value"] for p in spec["params"] if "select" not in p}
        if unknown := sorted(signals.keys() - values.keys()):
            raise TypeError(f"unknown option {unknown[0]!r}; this chart has {', '.join(values)}")
        size = {"width": width or self.width, "height": spec["height"]}
        values |= self.signals | signals | size
        title = alt.Title(self.title, color=values["ink"], anchor="start", frame="group", offset=8)
        chart = plain_chart(spec, self.datasets(), values)
        chart.title, chart.description = title, self.description
        return chart

    def save(self, path: str | PathLike[str], **options: Any) -> None:
        """Write ``.svg``, ``.pdf``, ``.png`` (at 300 dots an inch), ``.html`` or ``.json``.

        Images need the ``images`` extra. The options are those of ``to_altair``.
        """
        self.to_altair(**options).save(str(path), ppi=300)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        chart = self.to_altair()
        if find_spec("vl_convert") is None:
            return chart._repr_mimebundle_(include, exclude)
        # An image needs no network, and survives in a saved notebook.
        image = io.StringIO()
        chart.save(image, format="svg")
        return {"image/svg+xml": image.getvalue()}

    def __repr__(self) -> str:
        return f"<Figure: {self.title}>"


def with_nulls(values: np.ndarray, known: np.ndarray) -> list[Any]:
    """Nested lists for JSON, with ``None`` wherever ``known`` is false."""
    plain = values.astype(object)
    plain[~known] = None
    return plain.tolist()


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = []
    for _, column in table.items():
        values = column.to_numpy()
        known = np.isfinite(values) if values.dtype.kind == "f" else pd.notna(values)
        columns.append(with_nulls(values, known))
    names = list(table.columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
