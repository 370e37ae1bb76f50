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
    present = ~np.isnan(values)
    gappy = np.flatnonzero(~present.all(axis=1))
    if not len(gappy):
        return values
    # A common offset changes no distance, and would cost the products their precision.
    offset = values[0, present[0]].mean()
    x, seen = np.where(present, values - offset, 0), present.astype(float)
    # A gap that all the neighbours share gets the sample's mean, or failing that the gene's.
    counts = seen.sum(axis=0)
    gene_means = x.sum(axis=1, keepdims=True) / seen.sum(axis=1, keepdims=True)
    guess = np.where(counts > 0, x.sum(axis=0) / np.maximum(counts, 1), gene_means)

    terms = np.hstack([seen, x, x * x])
    step, k = max(_CHUNK_CELLS // max(x.shape), 1), min(_NEIGHBOURS, len(x) - 1)
    for genes in np.split(gappy, range(step, len(gappy), step)):
        shared = seen[genes] @ seen.T
        squares = np.hstack([x[genes] ** 2, -2 * x[genes], seen[genes]]) @ terms.T
        distance = np.divide(squares, shared, out=np.full_like(shared, np.inf), where=shared > 0)
        distance[np.arange(len(genes)), genes] = np.inf
        nearest = np.argpartition(distance, k - 1, axis=1)[:, :k]
        rows, samples = np.nonzero(~present[genes])
        donors = nearest[rows], samples[:, None]
        found = seen[donors].sum(axis=1)
        means = x[donors].sum(axis=1) / np.maximum(found, 1)
        guess[genes[rows[found > 0]], samples[found > 0]] = means[found > 0]
    return np.where(present, values, guess + offset)
