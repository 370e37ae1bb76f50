"""The arithmetic of the statistics, on a reference `Side` and a test `Side`.

Genes lie along the last axis. Draws on the test side, and reshuffles on the reference side, give
a result of draws × reshuffles. An undefined value is NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modpres_widgets.network.arrays import Floats
from modpres_widgets.statistics.measures import Side


def kim(side: Side) -> Floats:
    return side["adj"]


def mar(side: Side) -> Floats:
    """Maximum adjacency ratio. A gene with no link has none."""
    return _ratio(side["adj_squared"], side["adj"])


def conformity(side: Side) -> Floats:
    total = side["adj"].sum(axis=-1, keepdims=True)
    return side["adj"] / np.sqrt(np.where(total > 0, total, 1))


def clustering(side: Side) -> Floats:
    return side["clustering"]


def prop_var_explained(_: Side, test: Side) -> Floats:
    return np.square(test["kme"]).mean(axis=-1)


def mean_kme(reference: Side, test: Side) -> Floats:
    return np.abs(test["kme"] @ np.sign(reference["kme"]).T) / test["kme"].shape[-1]


def mean_absolute_kme(_: Side, test: Side) -> Floats:
    return np.abs(test["kme"]).mean(axis=-1)


def mean_cor(_: Side, test: Side) -> Floats:
    return test["sign_product"] / _pair_count(test["cor"])


def separability(_: Side, test: Side) -> Floats:
    return 1 - np.maximum(test["closeness"], 0)


def leading_share(_: Side, test: Side) -> Floats:
    return test["leading_share"]


@dataclass(frozen=True)
class PairMeanOf:
    quantity: str

    def __call__(self, _: Side, test: Side) -> Floats:
        return test[self.quantity].sum(axis=-1) / _pair_count(test[self.quantity])


@dataclass(frozen=True)
class GeneMeanOf:
    values: Callable[[Side], Floats]

    def __call__(self, _: Side, test: Side) -> Floats:
        values = self.values(test)
        return _ratio(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))


@dataclass(frozen=True)
class GeneCorrelationOf:
    """Over the genes that have a value on both sides."""

    values: Callable[[Side], Floats]

    def __call__(self, reference: Side, test: Side) -> Floats:
        x, y = self.values(reference), self.values(test)
        both = np.isfinite(x + y)
        if both.all():
            return _standardised(y) @ _standardised(x)
        counts = both.sum(axis=-1, keepdims=True)
        # A gene placed at the mean of the others adds nothing to the correlation.
        x, y = (
            np.where(both, v, _ratio(np.nansum(v * both, axis=-1, keepdims=True), counts))
            for v in (x, y)
        )
        return np.vecdot(_standardised(x), _standardised(y))


@dataclass(frozen=True)
class AbsoluteCorrelationOf:
    """For what comes from a singular vector, whose sign is arbitrary."""

    quantity: str

    def __call__(self, reference: Side, test: Side) -> Floats:
        x, y = reference[self.quantity], test[self.quantity]
        return np.abs(_standardised(y) @ _standardised(x).T)


@dataclass(frozen=True)
class PairCorrelationOf:
    quantity: str

    def __call__(self, reference: Side, test: Side) -> Floats:
        count = _pair_count(test[self.quantity])
        totals, spreads = [], []
        for side in (reference, test):
            total, squares = side[self.quantity].sum(-1), side[f"{self.quantity}_squared"].sum(-1)
            spread = squares - total**2 / count
            totals.append(total)
            spreads.append(np.sqrt(np.where(spread > 1e-7 * squares, spread, np.nan)))
        covariance = test[f"{self.quantity}_product"] - totals[0] * totals[1] / count
        return np.clip(covariance / (spreads[0] * spreads[1]), -1, 1)


def _pair_count(row_sums: Floats) -> int:
    return row_sums.shape[-1] * (row_sums.shape[-1] - 1)


def _ratio(top: Floats, bottom: NDArray[Any]) -> Floats:
    return top / np.where(bottom > 0, bottom, np.nan)


def _standardised(values: Floats) -> Floats:
    """Centred to unit length; NaN if the values differ by no more than rounding."""
    mean = values.mean(axis=-1, keepdims=True)
    centred = values - mean
    length = np.sqrt(np.vecdot(centred, centred))[..., None]
    rounding = 1e-6 * values.shape[-1] ** 0.5 * np.abs(mean)
    centred /= np.where(length > rounding, length, np.nan)
    return centred
