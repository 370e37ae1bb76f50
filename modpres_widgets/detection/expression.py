"""The eigengenes of detected modules, with gaps filled as R's WGCNA fills them.

Whether two modules merge can hang on the third decimal of their eigengenes' correlation, and so
on the filling. Hence nearest neighbours here, though they cost more than the statistics' filling.
"""

from dataclasses import dataclass, field

import numpy as np

from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.eigengenes import eigengene
from modpres_widgets.network.profiles import Profiles

_NEIGHBOURS = 10
_CHUNK_CELLS = 1 << 20
_MOST_REMEMBERED = 2000


@dataclass(frozen=True, eq=False)
class Expression:
    values: Floats
    """Genes × samples, with NaN for gaps."""
    correlation: str
    _eigengenes: dict[bytes, Floats] = field(default_factory=dict, init=False, repr=False)

    def profiles(self, genes: Positions | slice = slice(None)) -> Profiles:
        return Profiles.of(self.values[genes].T, self.correlation)

    def eigengene(self, genes: Positions) -> Floats:
        """Remembered, because a slider's next cut leaves most modules as they were."""
        vector = self._eigengenes.get(key := genes.tobytes())
        if vector is None:
            if len(self._eigengenes) >= _MOST_REMEMBERED:
                self._eigengenes.clear()
            filled = fill_from_neighbours(self.values[genes])
            vector = self._eigengenes[key] = eigengene(Profiles.of(filled.T, self.correlation))
        return vector


def fill_from_neighbours(values: Floats) -> Floats:
    """Genes × samples, each gap set to that sample's mean over the gene's ten nearest genes.

    Distance is the mean squared difference over shared samples (Troyanskaya et al. 2001).
    """
    gaps = np.isnan(values)
    gappy = np.flatnonzero(gaps.any(axis=1))
    if not len(gappy):
        return values
    # A common offset changes no distance, and would cost the products their precision.
    x = values - values[0, ~gaps[0]].mean()
    x[gaps] = 0
    squares, seen = x * x, (~gaps[gappy]).astype(float)
    filled, k = values.copy(), min(_NEIGHBOURS, len(x) - 1)
    step = max(_CHUNK_CELLS // max(x.shape), 1)
    for start in range(0, len(gappy), step):
        genes, own = gappy[start : start + step], seen[start : start + step]
        # As if the other gene were complete; then its own gaps are allowed for.
        distance = own @ squares.T - (2 * x[genes]) @ x.T
        with_gappy = distance[:, gappy] + squares[genes] @ seen.T
        distance += squares[genes].sum(axis=1, keepdims=True)
        distance /= own.sum(axis=1, keepdims=True)
        shared = own @ seen.T
        distance[:, gappy] = np.where(shared > 0, with_gappy / np.maximum(shared, 1), np.inf)
        distance[np.arange(len(genes)), genes] = np.inf

        nearest = np.argpartition(distance, k - 1, axis=1)[:, :k]
        rows, samples = np.nonzero(gaps[genes])
        filled[genes[rows], samples] = _mean(values[nearest[rows], samples[:, None]], axis=1)

    # A gap that all the neighbours share gets the sample's mean, or failing that the gene's.
    for axis in (0, 1):
        if (left := np.isnan(filled)).any():
            np.copyto(filled, np.expand_dims(_mean(values, axis), axis), where=left)
    return filled


def _mean(values: Floats, axis: int) -> Floats:
    """Over the values present; NaN, without `nanmean`'s warning, where there are none."""
    present = ~np.isnan(values)
    counts = present.sum(axis)
    return values.sum(axis, where=present) / np.where(counts > 0, counts, np.nan)
