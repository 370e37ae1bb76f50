"""P-values and their corrections, in log space where they could underflow."""

import numpy as np
from numpy.typing import ArrayLike

from modpres_widgets.data.errors import InputError
from modpres_widgets.network.arrays import Floats

ALTERNATIVES = ("greater", "less", "two-sided")


def log10_normal_tail(z: ArrayLike) -> Floats:
    """log10 of the chance that a standard normal exceeds `z`."""
    from scipy.special import log_ndtr

    return log_ndtr(-np.asarray(z, dtype=float)) / np.log(10)


def log10_bonferroni(log10_p: ArrayLike) -> Floats:
    """Bonferroni's correction over the p-values that are not missing."""
    values = np.asarray(log10_p, dtype=float)
    return np.minimum(values + np.log10(max(int(np.sum(~np.isnan(values))), 1)), 0)


def log10_fdr(log10_p: ArrayLike) -> Floats:
    """Benjamini and Hochberg's correction over the p-values that are not missing."""
    values = np.asarray(log10_p, dtype=float)
    count = np.count_nonzero(~np.isnan(values))
    order = np.argsort(values, axis=None)[:count]
    scaled = values.ravel()[order] + np.log10(count / np.arange(1, count + 1))
    adjusted = np.full(values.size, np.nan)
    adjusted[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 0)
    return adjusted.reshape(values.shape)


def fdr(p: ArrayLike) -> Floats:
    """`log10_fdr` for plain p-values.

    >>> fdr([0.01, 0.04, 0.03]).round(3)
    array([0.03, 0.04, 0.04])
    """
    values = np.asarray(p, dtype=float)
    with np.errstate(divide="ignore"):
        return np.maximum(10 ** log10_fdr(np.log10(values)), values)


def check_alternative(alternative: str) -> str:
    if alternative not in ALTERNATIVES:
        raise InputError(f"alternative must be one of {ALTERNATIVES}, not {alternative!r}.")
    return alternative


def permutation_p(observed: ArrayLike, null: ArrayLike, alternative: str = "greater") -> Floats:
    """(1 + draws at least as extreme) / (1 + draws), with the draws along the first axis.

    The 1 is the observed arrangement itself (Phipson and Smyth 2010). Undefined draws are left
    out, and a draw within rounding of the observed value counts as reaching it.
    """
    check_alternative(alternative)
    value, draws = np.asarray(observed, dtype=float), np.asarray(null, dtype=float)
    rounding = 1e-5 * np.abs(value)
    total = 1 + (~np.isnan(draws)).sum(axis=0)
    greater = (1 + (draws >= value - rounding).sum(axis=0)) / total
    less = (1 + (draws <= value + rounding).sum(axis=0)) / total
    both = np.minimum(2 * np.minimum(greater, less), 1)
    p = {"greater": greater, "less": less, "two-sided": both}[alternative]
    return np.where(np.isnan(value), np.nan, p)
