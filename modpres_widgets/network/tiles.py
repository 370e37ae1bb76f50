"""The pairs of a list of genes, a tile at a time, so that no whole matrix is ever held."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np

from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.correlation import correlate
from modpres_widgets.network.profiles import Profiles
from modpres_widgets.work import Memo, checkpoint

# A few float32 tiles stay in cache, and each NumPy call on one dwarfs its overhead.
TILE = 480
STACKED_TILE = 136


@dataclass(frozen=True)
class Pairs:
    """A symmetric matrix over `size` genes, or a stack of them, computed on demand."""

    size: int
    between: Callable[[slice, slice], Any]
    """Rows, columns → an array: dense, or sparse for a sparse network."""
    tile: int = TILE
    """The largest side of a tile."""
    seam: int = 0
    """A row at which a strip must end."""

    @classmethod
    def of(cls, profiles: Profiles) -> "Pairs":
        """The correlations among `profiles`."""
        pieces = Memo()  # each remembers its own gap matrix

        def piece(genes: slice) -> Profiles:
            return pieces.recall((genes.start, genes.stop), lambda: profiles.take(genes))

        def between(rows: slice, columns: slice) -> Floats:
            return correlate(piece(rows), piece(columns))

        if profiles.z.ndim > 2:
            return cls(profiles.n_genes, between, STACKED_TILE)
        gappy = np.flatnonzero(profiles.gap_counts)
        seam = gappy[-1] + 1 if len(gappy) and profiles.n_genes - gappy[-1] > STACKED_TILE else 0
        return cls(profiles.n_genes, between, TILE, int(seam))

    def remembering(self) -> "Pairs":
        """The same pairs, keeping each tile once it is computed."""
        kept = Memo()

        def between(rows: slice, columns: slice) -> Any:
            key = (rows.start, rows.stop, columns.start, columns.stop)
            return kept.recall(key, lambda: self.between(rows, columns))

        return replace(self, between=between)

    @property
    def strips(self) -> list[slice]:
        """The row ranges into which the matrix is cut."""
        edges = [0]
        for start, stop in (0, self.seam), (self.seam, self.size):
            count = ceil((stop - start) / self.tile)
            edges += [start + (stop - start) * (step + 1) // count for step in range(count)]
        return [slice(start, stop) for start, stop in pairwise(edges)]

    def tiles(self, strips: Sequence[slice] | None = None) -> Iterator[tuple[slice, slice, Any]]:
        """Rows, columns and values of each tile on or above the diagonal, in these strips."""
        every_strip = self.strips
        for rows in every_strip if strips is None else strips:
            checkpoint()
            for columns in every_strip[every_strip.index(rows) :]:
                yield rows, columns, self.between(rows, columns)

    def shares(self) -> list[list[slice]]:
        """The strips dealt into equal loads. Sums over them do not depend on the thread count."""
        strips = self.strips
        count = min(max(len(strips) // 2, 1), 8 + len(strips) // 8)
        count -= count % 2 if count > 1 else 0
        lap = 2 * count
        return [strips[first::lap] + strips[lap - 1 - first :: lap] for first in range(count)]


def clear_diagonal(values: Any) -> None:
    """Zero the self-pairs of a diagonal tile in place. A sparse network has none."""
    if isinstance(values, np.ndarray):
        np.einsum("...ii->...i", values)[...] = 0
