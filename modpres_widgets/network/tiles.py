"""The pairs of a list of genes, a tile at a time, so that no whole matrix is ever held."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from modpres_widgets.network.profiles import Profiles, correlate
from modpres_widgets.work import checkpoint

# A few float32 tiles stay in cache, and each NumPy call on one dwarfs its overhead.
TILE = 384
STACKED_TILE = 128


@dataclass(frozen=True)
class Pairs:
    """A symmetric matrix over `size` genes, or a stack of them, computed on demand."""

    size: int
    between: Callable[[slice, slice], Any]
    """Rows, columns → a new array: dense, or sparse for a sparse network."""
    tile: int = TILE

    @classmethod
    def of(cls, profiles: Profiles) -> "Pairs":
        """The correlations among `profiles`."""
        return cls(
            profiles.n_genes,
            lambda rows, columns: correlate(profiles.take(rows), profiles.take(columns)),
            TILE if profiles.z.ndim == 2 else STACKED_TILE,
        )

    @property
    def strips(self) -> list[slice]:
        """The row ranges into which the matrix is cut."""
        starts = range(0, self.size, self.tile)
        return [slice(start, min(start + self.tile, self.size)) for start in starts]

    def tiles(self, strips: Sequence[slice] | None = None) -> Iterator[tuple[slice, slice, Any]]:
        """Rows, columns and values of each tile on or above the diagonal, in these strips."""
        every_strip = self.strips
        for rows in every_strip if strips is None else strips:
            checkpoint()
            for columns in every_strip[rows.start // self.tile :]:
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
