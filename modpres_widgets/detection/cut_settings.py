"""How a tree is cut into modules."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from modpres_widgets.data.errors import InputError, check_choice

CUTS = ("hybrid", "tree", "height")
ASSIGNMENTS = ("nearest", "branch", "none")


@dataclass(frozen=True, kw_only=True)
class CutSettings:
    """Checked settings, which `detect_modules` describes."""

    cut: str = "hybrid"
    min_size: int = 30
    deep_split: int = 2
    cut_height: float | None = None
    assign: str = "nearest"
    merge_height: float = 0.25
    min_kme: float = 0

    def __post_init__(self) -> None:
        check_choice("cut", self.cut, CUTS)
        check_choice("assign", self.assign, ASSIGNMENTS)
        split = self.deep_split
        checked = {
            "min_size": _whole("min_size", self.min_size, 2, np.inf),
            # R takes TRUE for the hybrid cut's level 3, and users bring that habit.
            "deep_split": 3 * split
            if isinstance(split, bool)
            else _whole("deep_split", split, 0, 4),
            "merge_height": check_share("merge_height", self.merge_height or 0),
            "min_kme": check_share("min_kme", self.min_kme or 0),
        }
        if self.cut_height is not None:
            checked["cut_height"] = check_share("cut_height", self.cut_height)
        for name, value in checked.items():
            object.__setattr__(self, name, value)


def check_share(name: str, value: Any) -> float:
    if not _within(value, 0, 1):
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def _whole(name: str, value: Any, least: float, most: float) -> int:
    if not (_within(value, least, most) and float(value).is_integer()):
        limits = f"from {least} to {most}" if np.isfinite(most) else f"of at least {least}"
        raise InputError(f"{name} must be a whole number {limits}, not {value!r}.")
    return int(value)


def _within(value: Any, least: float, most: float) -> bool:
    return not isinstance(value, bool) and isinstance(value, Real) and least <= float(value) <= most
