"""The colour of a module, from its name alone, so that it is the same in every view and session."""

import colorsys
import csv
import re
import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

_UNASSIGNED = {"0", "unassigned"}
_NUMBERED = re.compile(r"(.*?)([0-9]{1,6})")
_GOLDEN_TURN = 0.381966  # successive multiples of it stay far apart on the hue circle
_LIGHTNESS = (0.52, 0.38, 0.70)


@cache
def _named() -> dict[str, str]:
    """The X11 colour names as R defines them: its green and purple are not those of CSS."""
    lines = files(__package__).joinpath("named_colours.csv").read_text("utf-8").splitlines()
    return {row["name"]: row["hex"] for row in csv.DictReader(lines)}


@lru_cache(maxsize=8192)
def module_colour(name: str) -> str:
    """The fill of a module as ``#rrggbb``. Outline it, since white and black are modules too.

    WGCNA's colour names get R's colours, numbered names (``3``, ``M3``) well-spaced hues, and any
    other name a colour from its checksum.

    >>> module_colour("turquoise"), module_colour("green"), module_colour("MEgreen")
    ('#40e0d0', '#00ff00', '#00ff00')
    """
    plain = "grey" if name in _UNASSIGNED else name.removeprefix("ME").lower().replace(" ", "")
    if plain in _named():
        return _named()[plain]
    numbered = _NUMBERED.fullmatch(name)
    stem, number = (numbered[1], int(numbered[2])) if numbered else (name, 0)
    step = zlib.crc32(stem.encode()) % 100_003 + number
    channels = colorsys.hls_to_rgb((0.2 + step * _GOLDEN_TURN) % 1, _LIGHTNESS[step % 3], 0.68)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def module_columns(names: Iterable[object]) -> dict[str, Any]:
    """The two columns that make a row of a chart's table stand for a module."""
    modules = [str(name) for name in names]
    return {"module": modules, "colour": [module_colour(name) for name in modules]}
