"""Filling gaps, for the eigengene alone: correlations and kME use only measured values."""

import numpy as np
from numpy.typing import NDArray

from modpres_widgets.network.arrays import Floats

_ROUNDS = 4
# The work grows as samples², while the weight of any one gap falls.
_MOST_SAMPLES = 1000


def predict_gaps(z: Floats, gaps: NDArray[np.bool_]) -> Floats:
    """Genes × samples, each gap predicted from the gene's other samples.

    This is ridge regression on the covariance between samples, taken over all genes. It does not
    depend on the module, so random gene sets get the same eigengene estimator as real ones.
    """
    filled, samples = z.copy(), z.shape[1]
    if samples > _MOST_SAMPLES:
        return filled  # at each gene's mean
    covariance = z.T @ z
    ridge = max(np.trace(covariance), 1) / samples * np.eye(samples)
    smoother = np.linalg.solve(covariance + ridge, covariance)
    gappy = gaps.any(axis=1)
    rows, missing = z[gappy], gaps[gappy]
    for _ in range(_ROUNDS):
        np.copyto(rows, rows @ smoother, where=missing)
    filled[gappy] = rows
    return filled
