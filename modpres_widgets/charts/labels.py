"""Point labels that collide with nothing, at whatever width the page gives the chart.

Each label gets a side of its point and the least plot width from which it is clear of the edges,
the points and the labels before it. The chart hides it below that width, so resizing needs no
Python.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import altair as alt
import numpy as np
from numpy.typing import NDArray

from modpres_widgets.charts.style import FADE_OTHERS, HALO, IS_SELECTED, expr, haloed

NEVER = 1e6
CROWD = 60  # more points than this are drawn smaller
LINE_HEIGHT = 12
_MOST_LABELS = 60
_RETRIES = 2
# Any side that fits a plot this narrow is as good as another, so the preferred one wins.
_NARROW = 240
# The direction from a point to its label, best first; y runs down the page.
_SIDES = np.array([(1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1)])
_ALIGN = np.array(["right", "center", "left"])


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """The width in pixels of 11 px Helvetica, erring on the wide side."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter in "fijlrtI .,:;'()[]-":
        return 3.8
    if letter in "mwMW@%" or unicodedata.east_asian_width(letter) in "WF":
        return 11.0
    return 8.4 if letter.isupper() else 6.4


def short_names(names: Sequence[str], longest: int = 24, *, trim: bool = True) -> list[str]:
    """Names for a crowded chart: long ones lose a shared prefix if `trim`, then their middle.

    >>> short_names(["HALLMARK_HYPOXIA", "HALLMARK_APOPTOSIS"])
    ['HYPOXIA', 'APOPTOSIS']
    """
    prefix = ""
    if trim and len(names) > 1 and max(map(len, names)) > 14:
        ends = (end.end() for end in re.finditer("[_ :]", names[0]))
        for start in (names[0][:end] for end in ends):
            if all(name[:-1].startswith(start) for name in names):
                prefix = start
    rests = (name.removeprefix(prefix) for name in names)
    head, tail = longest // 2, (longest - 1) // 2
    return [rest if len(rest) <= longest else f"{rest[:head]}…{rest[-tail:]}" for rest in rests]


def place_labels(
    texts: Sequence[str],
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    *,
    height: float,
    radius: float = 6,
    order: Sequence[int] | NDArray[np.intp] | None = None,
    lines: Sequence[float] | NDArray[np.float64] = (),
    leftward: NDArray[np.bool_] | None = None,
) -> dict[str, Any]:
    """The columns that ``label_layers`` reads, for points at fractions ``x``, ``y`` of the axes.

    Points get their turn in ``order``; those left out of it are only obstacles. Labels keep off
    the horizontal ``lines`` where they can, and those of ``leftward`` points prefer the left.
    """
    turns = np.arange(len(texts)) if order is None else np.asarray(order, dtype=np.intp)
    tries = [_place_in_turn(texts, x, y, height, radius, turns, lines, leftward)]
    # Among few points, a label that found no room usually does if it goes first.
    for _ in range(_RETRIES if len(texts) <= _MOST_LABELS // 2 else 0):
        hidden = tries[-1]["label_from"][turns] > _NARROW
        if hidden.any():
            turns = np.concatenate([turns[hidden], turns[~hidden]])
            tries.append(_place_in_turn(texts, x, y, height, radius, turns, lines, leftward))
    return min(tries, key=lambda placed: np.sum(placed["label_from"] > _NARROW))


def _place_in_turn(
    texts: Sequence[str],
    x: NDArray[np.float64],
    y: NDArray[np.float64],
    height: float,
    radius: float,
    turns: NDArray[np.intp],
    lines: Sequence[float] | NDArray[np.float64],
    leftward: NDArray[np.bool_] | None,
) -> dict[str, Any]:
    count = len(texts)
    down, across = (1 - y) * height, (1 - np.asarray(lines, dtype=float)) * height
    reach = np.where(np.abs(_SIDES).sum(axis=1) == 2, 0.75, 1.0) * (radius + 2)
    dx, dy = _SIDES[:, 0] * reach, _SIDES[:, 1] * (reach + LINE_HEIGHT / 2)

    # Obstacles, points first: anchor, pixel offsets left and right, top, bottom, width shown from.
    boxes = np.zeros((6, count + _MOST_LABELS))
    # A label keeps further from other points than from its own, so that it is plain whose it is.
    boxes[0, :count], boxes[1, :count], boxes[2, :count] = x, -radius - 4, radius + 4
    boxes[3, :count], boxes[4, :count] = down - radius + 0.1, down + radius - 0.1
    filled = count
    side = np.where(x > 0.6, 1, 0)
    shown_from = np.full(count, NEVER)
    for point in turns[:_MOST_LABELS]:
        width = text_width(texts[point])
        left = dx + (_SIDES[:, 0] - 1) * width / 2
        top = down[point] + dy - LINE_HEIGHT / 2
        needed = _width_needed(x[point], left, left + width, top, boxes[:, :filled], point)
        needed = np.maximum(needed, -left / max(x[point], 1e-6))
        needed = np.maximum(needed, (left + width) / max(1 - x[point], 1e-6))
        needed[(top < -2) | (top + LINE_HEIGHT > height)] = NEVER
        crossed = (np.abs(top[:, None] + LINE_HEIGHT / 2 - across) < LINE_HEIGHT / 2).any(axis=1)
        wrong_way = (_SIDES[:, 0] > 0) & (leftward is not None and leftward[point])
        best = int(np.maximum(needed, _NARROW + 80 * (crossed | wrong_way)).argmin())
        if needed[best] < NEVER:
            side[point], shown_from[point] = best, np.ceil(needed[best])
            edges = left[best], left[best] + width, top[best], top[best] + LINE_HEIGHT
            boxes[:, filled] = x[point], *edges, shown_from[point]
            filled += 1
    return {
        "label": list(texts),
        "label_dx": dx[side],
        "label_dy": dy[side],
        "label_align": _ALIGN[_SIDES[side, 0] + 1],
        "label_from": shown_from,
        "label_crossed": (np.abs((down + dy[side])[:, None] - across) < LINE_HEIGHT / 2).any(
            axis=1
        ),
    }


def place_in_line(texts: Sequence[str], x: NDArray[np.float64]) -> NDArray[np.float64]:
    """The plot width from which each label, centred at ``x`` on one line, clears those before."""
    half = np.array([text_width(text) / 2 + 3 for text in texts])
    shown_from = (half - 12) / np.maximum(np.minimum(x, 1 - x), 1e-9)
    for label in range(1, len(texts)):
        apart_from = (half[:label] + half[label]) / np.maximum(np.abs(x[:label] - x[label]), 1e-9)
        shown_from[label] = apart_from[apart_from > shown_from[:label]].max(
            initial=shown_from[label]
        )
    return np.ceil(shown_from)


def _width_needed(
    x: float,
    left: NDArray[np.float64],
    right: NDArray[np.float64],
    top: NDArray[np.float64],
    boxes: NDArray[np.float64],
    own: int,
) -> NDArray[np.float64]:
    """For each candidate box, the plot width from which it clears every obstacle for good."""
    anchor, box_left, box_right, box_top, box_bottom, box_from = boxes
    level = (top[:, None] < box_bottom) & (top[:, None] + LINE_HEIGHT > box_top)
    level[:, own] = False
    overlap = np.where(anchor >= x, right[:, None] - box_left, box_right - left[:, None]) + 2
    apart_from = overlap / np.maximum(np.abs(anchor - x), 1e-9)
    return np.where(level & (apart_from > box_from), apart_from, 0).max(axis=1)


def label_layers(points: alt.Chart, *, of_modules: bool = True, **style: Any) -> list[alt.Chart]:
    """The labels of ``points``. A module that is hovered, or selected alone, always has one."""
    place: dict[str, Any] = {
        "dx": expr("datum.label_dx"),
        "dy": expr("datum.label_dy"),
        "align": expr("datum.label_align"),
        "baseline": "middle",
        "aria": False,
    }
    points = points.encode(text="label:N")
    fits = "width >= datum.label_from"
    halos = points.transform_filter(f"{fits} && datum.label_crossed").mark_text(**place, **HALO)
    if not of_modules:
        return [halos, points.transform_filter(fits).mark_text(**place, **style)]
    singled_out = f"(datum.module === hovered || (length(selected) <= 2 && {IS_SELECTED}))"
    raised = points.transform_filter(singled_out)
    return [
        halos,
        points.transform_filter(f"{fits} && !{singled_out}").mark_text(
            **place, opacity=FADE_OTHERS, cursor="pointer"
        ),
        *haloed(raised, **place, fontWeight="bold", cursor="pointer"),
    ]
