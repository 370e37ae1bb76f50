"""Settings: each is a value in the state, a trait of the views and a control on the page."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from math import inf, isfinite
from numbers import Real
from typing import Any

import numpy as np
from traitlets import TraitError

from modpres_widgets.data.errors import InputError


class SettingError(InputError, TraitError):
    """A value that a setting cannot take."""


@dataclass(frozen=True, eq=False)
class Setting:
    """A value with no control of its own. `name` is also the name of its trait and its input."""

    name: str
    label: str
    default: Any
    _: KW_ONLY
    help: str = ""

    def validate(self, value: Any) -> Any:
        """The value as the state keeps it: plain and immutable."""
        return tuple(value) if isinstance(value, list) else value

    def export(self, value: Any) -> Any:
        """The value as its trait gives it."""
        return value

    def describe(self) -> dict[str, Any]:
        """What the page needs to draw the control."""
        kind = type(self).__name__.lower()
        return {"kind": kind, "name": self.name, "label": self.label, "help": self.help}

    def refuse(self, value: Any, expected: str) -> SettingError:
        return SettingError(f"{self.name} must be {expected}, not {value!r}.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Slider(Setting):
    """A number, or with `whole` an integer.

    `low` and `high` are the ends of the track, and `limits` what Python may set beyond them. With a
    default of None the value may be None, and the thumb then rests at `automatic`.
    """

    low: float
    high: float
    step: float
    limits: tuple[float, float] | None = None
    whole: bool = False
    automatic: float | None = None

    def validate(self, value: Any) -> Any:
        return None if value is None and self.default is None else self.number(value)

    def number(self, value: Any) -> float:
        low, high = self.limits or (self.low, self.high)
        kind = "a whole number" if self.whole else "a number"
        span = f"of at least {low:g}" if high == inf else f"from {low:g} to {high:g}"
        if isinstance(value, bool) or not isinstance(value, Real) or not isfinite(value):
            raise self.refuse(value, kind)
        number = float(value)
        if not low <= number <= high or (self.whole and not number.is_integer()):
            raise self.refuse(value, f"{kind} {span}")
        return int(number) if number.is_integer() else number

    def describe(self) -> dict[str, Any]:
        track = {"low": self.low, "high": self.high, "step": self.step}
        return super().describe() | track | {"automatic": self.automatic}


class Interval(Slider):
    """A lower and a higher number on one track."""

    def validate(self, value: Any) -> Any:
        if not isinstance(value, list | tuple | np.ndarray) or len(value) != 2:
            raise self.refuse(value, "a pair of numbers")
        low, high = map(self.number, value)
        if low >= high:
            raise self.refuse(value, "a lower number and then a higher one")
        return low, high


@dataclass(frozen=True, eq=False, kw_only=True)
class Choice(Setting):
    """One of `options`, a mapping from value to label.

    Declare it without options if they depend on the data, and fill them in `Panel.controls`.
    """

    options: Mapping[Any, str] | None = None

    def validate(self, value: Any) -> Any:
        value = super().validate(value)
        if self.options is not None and value not in list(self.options):
            raise self.refuse(value, "one of " + ", ".join(map(repr, self.options)))
        return value

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"options": list((self.options or {}).items())}


class Toggle(Setting):
    """A check box."""

    def validate(self, value: Any) -> Any:
        if not isinstance(value, bool | np.bool_):
            raise self.refuse(value, "True or False")
        return bool(value)


class Search(Setting):
    """Text to look for."""

    def validate(self, value: Any) -> Any:
        return "" if value is None else str(value).strip()


@dataclass(frozen=True, eq=False, kw_only=True)
class Names(Setting):
    """Any number of names, without repeats. One name alone stands for a list of one."""

    options: tuple[str, ...] | None = None

    def validate(self, value: Any) -> Any:
        names = () if value is None else [value] if np.isscalar(value) else value
        if not isinstance(names, Iterable):
            raise self.refuse(value, "a list of names")
        unique = tuple(dict.fromkeys(map(str, names)))
        for name in unique:
            if self.options is not None and name not in self.options:
                raise self.refuse(name, "among " + ", ".join(self.options))
        return unique

    def export(self, value: Any) -> Any:
        return list(value)
