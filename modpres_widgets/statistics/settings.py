"""A study's settings, checked before any work starts."""

from dataclasses import dataclass, replace
from math import isfinite
from numbers import Integral, Real
from typing import Any

from modpres_widgets.data.errors import InputError
from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.network.profiles import check_correlation

DEFAULT_CUTOFFS = (2, 10)
DEFAULT_PRECISION = 0.01
_NETWORK_SETTINGS = ("network", "beta", "tau", "correlation")


def whole_number(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


@dataclass(frozen=True)
class Settings:
    """`adjacency` and `correlation` are None for networks given as matrices."""

    adjacency: Adjacency | None = None
    correlation: str | None = None
    seed: int = 0
    precision: float = DEFAULT_PRECISION
    max_module_size: int | None = None
    cutoffs: tuple[float, float] = DEFAULT_CUTOFFS

    @classmethod
    def of(
        cls,
        network: str = "unsigned",
        beta: float | None = None,
        tau: float | None = None,
        correlation: str = "pearson",
        **others: Any,
    ) -> "Settings":
        """For a correlation network."""
        adjacency = Adjacency.of(network, beta, tau)
        return cls(adjacency, check_correlation(correlation)).changed(**others)

    def changed(self, **changes: Any) -> "Settings":
        """With some settings replaced. A new β ends a hard threshold, and a new τ a soft one."""
        checked: dict[str, Any] = {}
        for name, value in changes.items():
            if name in _NETWORK_SETTINGS:
                if self.adjacency is None:
                    raise InputError(
                        f"{name} does not apply to networks given as adjacency matrices. "
                        "Make new matrices instead."
                    )
            elif name in _CHECKS:
                checked[name] = _CHECKS[name](value)
            else:
                known = ", ".join([*_NETWORK_SETTINGS, *_CHECKS])
                raise TypeError(f"There is no setting {name!r}. The settings are {known}.")
        if self.adjacency is not None:
            beta, tau = changes.get("beta"), changes.get("tau")
            if beta is None and tau is None:
                beta = changes.get("beta", self.adjacency.beta)
                tau = changes.get("tau", self.adjacency.tau)
            network = changes.get("network", self.adjacency.network)
            checked["adjacency"] = Adjacency.of(network, beta, tau)
            checked["correlation"] = check_correlation(changes.get("correlation", self.correlation))
        return replace(self, **checked)


def _check_precision(value: object) -> float:
    if not isinstance(value, Real) or not 0.002 <= float(value) <= 0.5:
        raise InputError(f"precision is a share of Zsummary, from 0.002 to 0.5, not {value!r}.")
    return float(value)


def _check_cutoffs(value: Any) -> tuple[float, float]:
    try:
        low, high = map(float, value)
    except (TypeError, ValueError):
        low = high = float("nan")
    if not (isfinite(low) and isfinite(high) and low <= high):
        raise InputError(
            f"cutoffs must be two numbers, the lower first, such as (2, 10), not {value!r}."
        )
    return low, high


_CHECKS: dict[str, Any] = {
    "seed": lambda value: whole_number("seed", value, 0),
    "precision": _check_precision,
    "max_module_size": lambda n: n if n is None else whole_number("max_module_size", n, 3),
    "cutoffs": _check_cutoffs,
}
