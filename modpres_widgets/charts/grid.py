"""A heat map with named rows and columns: the form that the matrices of modules share."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts.colours import module_columns
from modpres_widgets.charts.labels import short_names, text_width
from modpres_widgets.charts.style import GREY, INK, IS_ACTIVE, at, expr, table

SIGNALS = {"n_rows": 1, "n_columns": 1, "text_room": 0, "heading_angle": 0}
_CELL_WIDTH, _CELL_HEIGHT = "width / n_columns", "height / n_rows"


def grid_height(rows: int, *, most: int = 28) -> int:
    """Rows shrink to keep the grid on a screen, but never below the height of their labels."""
    return max(rows, 1) * int(np.clip(300 // max(rows, 1), 12, most))


def headings(names: Sequence[str], *, modules: bool, **more: Any) -> pd.DataFrame:
    """The table of rows or of columns. The headings of modules select them."""
    columns = {"position": np.arange(len(names)), "name": names, "label": short_names(names)}
    return pd.DataFrame(columns | (module_columns(names) if modules else {}) | more)


def positions(shape: tuple[int, ...]) -> dict[str, Any]:
    """The ``row`` and ``column`` of each cell of a matrix, in the order of ``ravel()``."""
    row, column = np.indices(shape).reshape(2, -1)
    return {"row": row, "column": column}


def layout(
    tables: dict[str, pd.DataFrame], *, cell: int = 34, beside: int = 0, **signals: Any
) -> dict[str, Any]:
    """A Figure's tables, signals and widths, for cells of about ``cell`` pixels.

    ``beside`` is room for anything more to the right than the legend.
    """
    count = max(len(tables["columns"]), 1)
    margins = 125 + beside + int(_widest(tables["rows"]["label"]))
    width = int(np.clip(count * cell, 100, max(560, 14 * count)))
    least = min(int(0.6 * width), 540 - margins)
    # Settled here and not by the live width, on which Vega has already based its margins.
    angle = 315 if least >= 13 * count else 270
    level_width = int(count * (1.1 * _widest(tables["columns"]["label"]) + 6))
    if level_width <= max(least, 330):
        angle, least, width = 0, max(least, level_width), max(width, level_width)
    shape = {"n_rows": max(len(tables["rows"]), 1), "n_columns": count, "heading_angle": angle}
    return {
        "tables": tables,
        "signals": shape | {"text_room": 0.88 * _widest(tables["cells"]["text"]) + 1} | signals,
        "renderer": "canvas",
        "width": width,
        "min_width": least + margins,
        "max_width": int(1.15 * width) + margins,
    }


def _widest(texts: pd.Series) -> float:
    return max(map(text_width, set(texts)), default=0)


def grid_layers(
    fill: alt.Fill,
    tips: list[alt.Tooltip],
    *,
    picked: str,
    marked: str = "false",
    titles: tuple[str, str] = ("", ""),
) -> list[alt.Chart]:
    """Layers over the tables ``cells``, ``rows`` and ``columns``.

    A cell shows its ``text``, or its ``sign`` where that does not fit. ``picked`` and ``marked``
    are expressions that outline it, heavily and lightly. ``titles`` name the rows and the columns.
    """
    cells = table("cells")
    box = at(
        x=f"datum.column * {_CELL_WIDTH}",
        x2=f"(datum.column + 1) * {_CELL_WIDTH}",
        y=f"datum.row * {_CELL_HEIGHT}",
        y2=f"(datum.row + 1) * {_CELL_HEIGHT}",
    )
    centre = at(x=f"(datum.column + 0.5) * {_CELL_WIDTH}", y=f"(datum.row + 0.5) * {_CELL_HEIGHT}")
    fits = f"{_CELL_WIDTH} >= text_room"
    outline: dict[str, Any] = {"filled": False, "stroke": INK, "aria": False}
    return [
        cells.transform_filter("isValid(datum.value)")
        .mark_rect(stroke=GREY, strokeOpacity=0.25, strokeWidth=0.5, cursor="pointer")
        .encode(**box, fill=fill, tooltip=tips),
        cells.transform_filter(f"{fits} ? datum.text : datum.sign")
        .mark_text(
            text=expr(f"{fits} ? datum.text : datum.sign"),
            # In narrow cells, three stars must not run into the next cell's.
            fontSize=expr(f"clamp(0.6 * {_CELL_WIDTH}, 6, 10)"),
            fontWeight=expr(f"{marked} ? 'bold' : 'normal'"),
            cursor="pointer",
            aria=False,
        )
        .encode(**centre, tooltip=tips),
        cells.transform_filter(marked).mark_rect(**outline, strokeWidth=1.2).encode(**box),
        cells.transform_filter(picked).mark_rect(**outline, strokeWidth=3).encode(**box),
        *row_headings(f"(datum.position + 0.5) * {_CELL_HEIGHT}"),
        *_column_headings(),
        *_titles(*titles),
    ]


_IS_CURRENT = f"(datum.current || (datum.module && !datum.elsewhere && {IS_ACTIVE}))"
_HEADING: dict[str, Any] = {
    "fontWeight": expr(f"{_IS_CURRENT} ? 'bold' : 'normal'"),
    "cursor": expr("datum.module || datum.set_cohort ? 'pointer' : 'default'"),
    "tooltip": expr("datum.name !== datum.label ? datum.name : null"),
    "text": expr("datum.label"),
    "align": "right",
    "baseline": "middle",
}


def _chips(headings: alt.Chart) -> alt.Chart:
    return headings.transform_filter("datum.colour").mark_point(
        shape="square",
        size=80,
        fill=expr("datum.colour"),
        stroke=INK,
        strokeWidth=expr(f"{_IS_CURRENT} ? 2 : 0.6"),
        opacity=1,
        cursor="pointer",
        aria=False,
    )


def row_headings(y: str) -> list[alt.Chart]:
    """The names in the table ``rows`` to the left of the plot, with a chip for a module."""
    rows = table("rows")
    return [
        _chips(rows).encode(**at(x="-9", y=y)),
        rows.mark_text(**_HEADING).encode(**at(x="datum.colour ? -18 : -6", y=y)),
    ]


def _column_headings() -> list[alt.Chart]:
    columns, x = table("columns"), f"(datum.position + 0.5) * {_CELL_WIDTH}"
    slant = {"angle": expr("heading_angle"), "align": expr("heading_angle ? 'right' : 'center'")}
    return [
        _chips(columns).encode(**at(x=x, y="height + 9")),
        columns.mark_text(**_HEADING | slant).encode(
            **at(x=x, y="height + (datum.colour ? 20 : 8) + (heading_angle ? 0 : 3)")
        ),
    ]


def _titles(rows: str, columns: str) -> list[alt.Chart]:
    """Titles above and to the right, where they are clear of headings of any length."""
    if not rows:
        return []
    bare: dict[str, Any] = {"labels": False, "ticks": False, "domain": False}
    return [
        table("rows")
        .mark_point(opacity=0, size=0, aria=False)
        .encode(
            x=alt.X("position:Q", axis=alt.Axis(title=columns, orient="top", **bare)),
            y=alt.Y("position:Q", axis=alt.Axis(title=rows, orient="right", **bare)),
        )
    ]


def legend(title: str | list[str], height: int, **options: Any) -> alt.Legend:
    """A colour bar beside a grid of this height."""
    return alt.Legend(title=title, gradientLength=int(np.clip(height - 30, 60, 140)), **options)


def numbers(values: np.ndarray, digits: int) -> list[str]:
    """Cell texts: a true minus sign, no negative zero, and nothing for what is missing."""
    return [
        f"{value:z.{digits}f}".replace("-", "−") if value == value else ""
        for value in values.tolist()
    ]
