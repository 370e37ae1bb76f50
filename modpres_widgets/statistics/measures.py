"""The quantities that statistics are made of, for a module or for many random draws at once.

A `Side` holds them by name, for one gene set in one network. Draws add a leading axis.

| name | value |
|---|---|
| `cor`, `abs_cor`, `sign`, `adj` | each gene's sum over the others of r, abs(r), sign(r), a |
| the same with `_squared` | the sums of the squares |
| `cor_product`, `sign_product`, `adj_product` | Σ r·r, Σ sign(r)·r, Σ a·a of reference × test |
| `kme`, `kme_all` | correlations with the eigengene, of the set's genes and of all genes |
| `clustering` | each gene's clustering coefficient within the set |
| `centrality`, `leading_share` | the adjacency block's first singular vector, and its share |
| `closeness` | the greatest similarity to a proper module other than itself |
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.eigengenes import first_component, kme, nested_eigengenes
from modpres_widgets.network.networks import Network
from modpres_widgets.network.profiles import Profiles
from modpres_widgets.network.sweep import RowSums
from modpres_widgets.network.tiles import Pairs, clear_diagonal
from modpres_widgets.work import Memo, checkpoint, run_batches

Side = dict[str, Floats]

PRODUCTS = {"cor_product": "cor", "sign_product": "cor", "adj_product": "adj"}
"""Each product's test factor. Its reference factor is the start of its name."""
ROW_SUMS = {name + end for name in ("cor", "abs_cor", "sign", "adj") for end in ("", "_squared")}
FROM_BLOCK = {"clustering", "centrality", "leading_share"}
ACROSS_SETS = {"kme_all", "closeness"}
FOLLOW_THRESHOLD = {"adj", "adj_squared", "adj_product", *FROM_BLOCK}

# The most numbers gathered at once for a stack of draws.
_STACK_LIMIT = 2**23


@dataclass(frozen=True)
class Partners:
    """Gene sets in the reference network, to be multiplied with those that are measured."""

    network: Network
    sets: Sequence[Positions]
    keep: Memo | None = None
    """Saves computing their correlations again for each batch of draws."""

    def pairs(self, dtype: DTypeLike) -> list[Pairs]:
        keep = self.keep
        return [
            self.network.pairs(genes, dtype, None if keep is None else keep.recall(index, Memo))
            for index, genes in enumerate(self.sets)
        ]


def measure(
    network: Network,
    orderings: Positions,
    sizes: Sequence[int],
    needs: Collection[str],
    *,
    partners: Partners | None = None,
    dtype: DTypeLike = np.float32,
    keep: Memo | None = None,
) -> list[Side]:
    """Measure the first n genes of each ordering, for each n in `sizes`.

    Products pair the i-th of these sets, gene by gene, with the i-th set of `partners`.
    """
    distinct = sorted(set(sizes))
    orderings = orderings[..., : distinct[-1]]
    width = distinct[-1] if network.profiles is None else network.profiles.n_samples
    if FROM_BLOCK & set(needs):
        width = max(width, distinct[-1])
    if orderings.ndim == 2 and len(orderings) > 1 and orderings.size * width > _STACK_LIMIT:
        halves = [
            measure(network, half, sizes, needs, partners=partners, dtype=dtype)
            for half in np.array_split(orderings, 2)
        ]
        return [
            {name: np.concatenate([first[name], second[name]]) for name in first}
            for first, second in zip(*halves, strict=True)
        ]

    by_size: dict[int, Side] = defaultdict(dict)
    profiles = None
    if "kme" in needs and network.profiles is not None:
        profiles = network.profiles.astype(dtype)
        guess = first_component(network.profiles) if orderings.ndim == 2 else None
        profiles = profiles.take(orderings)
        for size, vector in zip(
            distinct, nested_eigengenes(profiles, distinct, guess), strict=True
        ):
            by_size[size]["kme"] = kme(profiles.take(slice(size)), vector)
    if FROM_BLOCK & set(needs):
        block = network.block(orderings, dtype)
        for size in distinct:
            checkpoint()
            by_size[size].update(_from_block(block[..., :size, :size], needs))

    sides = [dict(by_size[size]) for size in sizes]
    if (ROW_SUMS | set(PRODUCTS)) & set(needs):
        # Row sums of one set can be taken in any order of its genes.
        free = orderings.ndim == 1 and len(distinct) == 1 and not set(PRODUCTS) & set(needs)
        order = network.quickest_order(orderings) if free else slice(None)
        pairs = network.pairs(orderings[..., order], dtype, keep)
        shares = pairs.shares() if orderings.ndim == 1 else [pairs.strips]
        job = _PairJob(network, pairs, sizes, needs, partners, dtype)
        label = "Summing the network" if pairs.size > 10_000 else None
        for parts in run_batches(_PairJob.sum_strips, job, shares, label=label):
            for side, part in zip(sides, parts, strict=True):
                for name, value in part.items():
                    side[name] = side[name] + value if name in side else value
        if free:
            for name in job.row_sums:
                sides[0][name][order] = sides[0][name].copy()
    return sides


class _Tile(dict[str, Any]):
    """The matrices that follow from one tile, each made when first asked for."""

    def __init__(self, network: Network, values: Any, on_diagonal: bool) -> None:
        self.network, self.base, self.on_diagonal = network, values, on_diagonal

    def __missing__(self, name: str) -> Any:
        if name.endswith("_squared"):
            root = self[name.removesuffix("_squared")]
            matrix = root * root
        elif name == "adj":
            matrix = self.network.adjacencies(self.base)
        elif name == "abs_cor":
            matrix = np.abs(self.base)
        elif name == "sign":
            rounding = 8 * np.finfo(self.base.dtype).eps  # ranks give exact zeros
            signs = (self.base > rounding).view(np.int8) - (self.base < -rounding).view(np.int8)
            matrix = signs.astype(self.base.dtype)
        else:
            matrix = self.base
        if self.on_diagonal:
            clear_diagonal(matrix)
        self[name] = matrix
        return matrix


class _PairJob:
    """One pass over the tiles, for every sum over pairs that is needed."""

    def __init__(
        self,
        network: Network,
        pairs: Pairs,
        sizes: Sequence[int],
        needs: Collection[str],
        partners: Partners | None,
        dtype: DTypeLike,
    ) -> None:
        self.network, self.pairs, self.sizes = network, pairs, sizes
        self.row_sums = [name for name in needs if name in ROW_SUMS]
        self.products = [name for name in needs if name in PRODUCTS]
        self.partners: list[tuple[Network, Pairs]] = []
        if self.products and partners:
            self.partners = [(partners.network, pairs) for pairs in partners.pairs(dtype)]

    def sum_strips(self, strips: list[slice]) -> list[Side]:
        distinct = sorted(set(self.sizes))
        sums = {name: RowSums(distinct) for name in self.row_sums}
        sides: list[Side] = [{} for _ in self.sizes]
        for rows, columns, values in self.pairs.tiles(strips):
            tile = _Tile(self.network, values, rows == columns)
            for name, total in sums.items():
                total.add(rows, columns, tile[name])
            for side, (network, partner) in zip(sides, self.partners, strict=False):
                if partner.size > columns.start:
                    own = (
                        slice(part.start, min(part.stop, partner.size)) for part in (rows, columns)
                    )
                    self._add_products(side, _Tile(network, partner.between(*own), False), tile)
        for side, size in zip(sides, self.sizes, strict=True):
            side.update({name: total.by_size[distinct.index(size)] for name, total in sums.items()})
        return sides

    def _add_products(self, side: Side, reference: _Tile, test: _Tile) -> None:
        for name in self.products:
            product = _inner(reference[name.removesuffix("_product")], test[PRODUCTS[name]])
            side[name] = side.get(name, 0) + np.float64(1 if test.on_diagonal else 2) * product


def _inner(weights: Any, values: Any) -> Any:
    """Σ weights × values over the corner of `values` that `weights` covers."""
    if not isinstance(values, np.ndarray):
        return values.multiply(weights).sum()
    weights = weights if isinstance(weights, np.ndarray) else weights.toarray()
    height, width = weights.shape
    if 2 * width < values.shape[-1]:
        return np.einsum("...ij,ij->...", values[..., :height, :width], weights)
    # Whole rows are contiguous, which makes this one BLAS product.
    if width < values.shape[-1]:
        padded = np.zeros((height, values.shape[-1]), weights.dtype)
        padded[:, :width] = weights
        weights = padded
    return values[..., :height, :].reshape(*values.shape[:-2], -1) @ weights.ravel()


def _from_block(a: Floats, needs: Collection[str]) -> Side:
    side = {}
    if "clustering" in needs:
        # Zhang and Horvath (2005). Float64, because products of three adjacencies underflow.
        a = a.astype(np.float64, copy=False)
        triangles = np.vecdot(a @ a.mT, a)
        # Σ over ordered pairs of neighbours; k² − Σa² would cancel when one link dominates.
        wedges = 2 * np.vecdot(a[..., 1:], np.cumsum(a[..., :-1], axis=-1))
        side["clustering"] = triangles / np.where(wedges > 0, wedges, np.inf)
    if "centrality" in needs or "leading_share" in needs:
        values, vectors = np.linalg.eigh(a + np.eye(a.shape[-1]))
        side["centrality"] = np.abs(vectors[..., -1])
        side["leading_share"] = values[..., -1] / np.abs(values).sum(axis=-1)
    return side


def measure_across_sets(
    network: Network,
    sets: Sequence[Positions],
    neighbours: Sequence[Positions],
    needs: Collection[str],
    *,
    permutations: Positions | None = None,
    dtype: DTypeLike = np.float32,
) -> list[Side]:
    """Measure what involves other genes too, after relabelling all genes by each permutation.

    `neighbours` are the sets to measure closeness to. A set is not its own neighbour.
    """
    relabel = np.arange(network.size) if permutations is None else permutations
    every = list({id(genes): genes for genes in (*sets, *neighbours)}.values())
    sides: list[Side] = [{} for _ in sets]
    if network.profiles is None:
        stack = [
            network.relative_densities([order[genes] for genes in every])
            for order in np.atleast_2d(relabel)
        ]
        similarity = np.reshape(stack, (*relabel.shape[:-1], len(every), len(every)))
    else:
        profiles = network.profiles.astype(dtype)
        guess = None if permutations is None else first_component(network.profiles)
        vectors = np.stack(
            [_eigengene(profiles, relabel[..., genes], guess) for genes in every], axis=-2
        )
        if "kme_all" in needs:
            own = vectors[..., : len(sets), :]
            of_all = kme(profiles, own.reshape(-1, own.shape[-1])).T.reshape(*own.shape[:-1], -1)
            for index, side in enumerate(sides):
                side["kme_all"] = np.take_along_axis(of_all[..., index, :], relabel, axis=-1)
        centred = vectors - vectors.mean(axis=-1, keepdims=True)
        centred /= np.linalg.norm(centred, axis=-1, keepdims=True)
        similarity = centred @ centred.mT

    if "closeness" in needs:
        ids = {id(genes) for genes in neighbours}
        is_neighbour = np.array([id(genes) in ids for genes in every])
        for index, side in enumerate(sides):
            others = is_neighbour & (np.arange(len(every)) != index)
            side["closeness"] = np.fmax.reduce(similarity[..., index, others], -1, initial=np.nan)
    return sides


def _eigengene(profiles: Profiles, genes: Positions, guess: Floats | None) -> Floats:
    checkpoint()
    return next(nested_eigengenes(profiles.take(genes), [genes.shape[-1]], guess))
