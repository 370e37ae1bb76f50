"""Gene sets in one network, with what has been measured on them."""

import zlib
from collections.abc import Collection, Sequence

import numpy as np

from modpres_widgets.network.arrays import Positions
from modpres_widgets.network.networks import Network
from modpres_widgets.statistics.measures import (
    ACROSS_SETS,
    FOLLOW_THRESHOLD,
    FROM_BLOCK,
    PRODUCTS,
    ROW_SUMS,
    Partners,
    Side,
    measure,
    measure_across_sets,
)
from modpres_widgets.work import Memo, run_batches

LARGEST_BLOCK = 5000
"""The most genes for statistics that need a set's whole adjacency matrix, at n³ operations."""

# These are measured again at every β, and float32 tiles give them six digits.
_LINKS = {"adj", "adj_squared"}
# Above this size one set keeps all threads busy, and rounding in float32 averages out.
_LARGE_SET = 1500
# The smallest sets keep their correlations for the next β, up to this many numbers in all.
KEPT_NUMBERS = 8_000_000


def random_stream(seed: int, *purpose: str | int) -> np.random.Generator:
    """Random numbers that depend on the seed and their purpose, and on nothing else."""
    keys = [zlib.crc32(key.encode()) if isinstance(key, str) else key for key in purpose]
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=keys))


def random_orderings(rng: np.random.Generator, count: int, size: int, total: int) -> Positions:
    """`count` independent ordered samples of `size` genes out of `total`."""
    return np.array([rng.choice(total, size, replace=False) for _ in range(count)])


class GeneSets:
    """Measures each quantity once, and takes over from `earlier` whatever still holds.

    `neighbours` are the sets that these should be separate from. Given a `reference` network,
    products with the same genes there can be measured too.
    """

    def __init__(
        self,
        network: Network,
        members: Sequence[Positions],
        neighbours: Sequence[Positions],
        *,
        reference: Network | None = None,
        earlier: "GeneSets | None" = None,
    ) -> None:
        self.network, self.members, self.reference = network, members, reference
        self.neighbours = [genes for genes in neighbours if len(genes)]
        self.sizes = np.array([len(genes) for genes in members], dtype=int)
        samples = network.profiles.n_samples if network.profiles else 0
        order = np.argsort(self.sizes, kind="stable")
        numbers = np.cumsum(self.sizes[order] * (self.sizes[order] + 4 * samples))
        self._keeps_tiles = numbers[np.argsort(order)] <= KEPT_NUMBERS
        self.steady, self.current = Memo(), Memo()
        """Results that hold at any threshold, and at this one."""
        if earlier and self._same_genes_and_data(earlier):
            self.steady = earlier.steady
            if network is earlier.network and reference is earlier.reference:
                self.current = earlier.current

    def _same_genes_and_data(self, other: "GeneSets") -> bool:
        networks = [(self.network, other.network), (self.reference, other.reference)]
        lists = [(self.members, other.members), (self.neighbours, other.neighbours)]
        return all(
            a is b or (a and b and a.steady_memo is b.steady_memo) for a, b in networks
        ) and all(len(a) == len(b) and all(map(np.array_equal, a, b)) for a, b in lists)

    def sides(self, needs: Collection[str]) -> list[Side]:
        """For each set, those of these quantities that it has: none, if it is empty."""
        wanted = {name for name in needs if self.reference or name not in PRODUCTS}
        missing = {name for name in wanted if name not in self._memo(name)}
        if missing - ACROSS_SETS:
            self._keep(missing - ACROSS_SETS, self._measure_each(missing - ACROSS_SETS))
        if missing & ACROSS_SETS:
            present = {index: genes for index, genes in enumerate(self.members) if len(genes)}
            sets = list(present.values())
            found = measure_across_sets(
                self.network, sets, self.neighbours, missing, dtype=np.float64
            )
            self._keep(missing & ACROSS_SETS, dict(zip(present, found, strict=True)))
        kept = {name: self._memo(name)[name] for name in wanted}
        return [
            {name: values[index] for name, values in kept.items() if index in values}
            for index in range(len(self.members))
        ]

    def _memo(self, name: str) -> Memo:
        return self.current if name in FOLLOW_THRESHOLD else self.steady

    def _keep(self, names: set[str], sides: dict[int, Side]) -> None:
        for name in names:
            values = {index: side[name] for index, side in sides.items() if name in side}
            self._memo(name)[name] = values

    def _measure_each(self, needs: set[str]) -> dict[int, Side]:
        order = [int(index) for index in np.argsort(-self.sizes) if self.sizes[index]]
        # Links from kept tiles are such light work that threads would only wait for each other.
        in_turn = (self.sizes > _LARGE_SET) | (self._keeps_tiles & (needs <= _LINKS))
        sides = {index: self._measure_one(needs, index) for index in order if in_turn[index]}
        rest = [index for index in order if not in_turn[index]]
        return sides | dict(zip(rest, run_batches(self._measure_one, needs, rest), strict=True))

    def _measure_one(self, needs: set[str], index: int) -> Side:
        genes = self.members[index]
        if len(genes) > LARGEST_BLOCK:
            needs = needs - FROM_BLOCK
        partners = Partners(self.reference, [genes]) if self.reference else None
        # Each quantity always takes the same route, so its last digits never depend on history.
        links, pairs = needs & _LINKS, needs & {*ROW_SUMS, *PRODUCTS} - _LINKS
        keep = self.steady.recall(("tiles", index), Memo) if self._keeps_tiles[index] else None
        side: Side = {}
        for names, dtype, memo in (
            (links, np.float32, keep),
            (pairs, np.float32 if len(genes) > _LARGE_SET else np.float64, None),
            (needs - links - pairs, np.float64, None),
        ):
            if names:
                side |= measure(
                    self.network,
                    genes,
                    [len(genes)],
                    names,
                    partners=partners,
                    dtype=dtype,
                    keep=memo,
                )[0]
        return side
