"""Fisher's one-sided test of an overlap, in log space."""

import numpy as np
from numpy.typing import ArrayLike

from modpres_widgets.network.arrays import Floats


def log10_hypergeometric_tail(
    overlap: ArrayLike, size_a: ArrayLike, size_b: ArrayLike, total: ArrayLike
) -> Floats:
    """log10 of the chance that random sets of these sizes share at least `overlap` genes.

    The arguments broadcast. The result never underflows.

    >>> round(float(log10_hypergeometric_tail(500, 500, 500, 10_000)), 2)
    -860.4
    """
    from scipy.special import gammaln

    arrays = np.broadcast_arrays(overlap, size_a, size_b, total)
    k, a, b, n = (np.array(array, dtype=float).ravel() for array in arrays)
    log_p = np.zeros(k.shape)
    uncertain = k > np.maximum(a + b - n, 0)
    k, a, b, n = k[uncertain], a[uncertain], b[uncertain], n[uncertain]

    # Sum whichever tail falls away from k, so that few terms matter.
    upper = k > a * b / np.maximum(n, 1)
    k = np.where(upper, k, k - 1)
    cells = np.array([k, a - k, b - k, n - a - b + k])
    margins = np.array([a, n - a, b, n - b])
    first = gammaln(margins + 1).sum(0) - gammaln(cells + 1).sum(0) - gammaln(n + 1)
    shrinking = np.where(upper, cells[[1, 2]], cells[[0, 3]])
    growing = np.where(upper, cells[[0, 3]], cells[[1, 2]]) + 1
    series = np.ones(k.shape)
    live, term, step = np.arange(len(k)), np.ones(k.shape), 0
    while len(live):
        term = term * (shrinking[:, live] - step).prod(0) / (growing[:, live] + step).prod(0)
        series[live] += term
        live, term, step = live[term > 1e-17], term[term > 1e-17], step + 1
    tail = first + np.log(series)
    tail[~upper] = np.log1p(-np.exp(tail[~upper]))
    log_p[uncertain] = np.minimum(tail, 0) / np.log(10)
    return log_p.reshape(arrays[0].shape)
