"""Closed-form moments under the null: a module's genes matched to random test genes.

Sums over pairs are Mantel statistics (Mantel 1967), whose permutation moments follow from three
sums of each matrix.
"""

from collections.abc import Collection, Sequence
from math import perm
from typing import NamedTuple

import numpy as np

from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.networks import Network
from modpres_widgets.statistics.gene_sets import random_orderings, random_stream
from modpres_widgets.statistics.measures import FOLLOW_THRESHOLD, Side, measure
from modpres_widgets.work import run_batches

# (Block size, draws) for the one sampled mean. Larger blocks vary less and cost more.
_BLOCK_DRAWS = ((8, 512), (16, 256), (32, 128), (64, 64), (128, 32))


class MatrixSums(NamedTuple):
    """Of a symmetric n × n matrix with a zero diagonal, or of a stack of them."""

    n: int
    total: Floats
    """Σ x"""
    squares: Floats
    """Σ x²"""
    row_squares: Floats
    """Σ over rows of (row sum)²"""

    @classmethod
    def of(cls, side: Side, quantity: str) -> "MatrixSums":
        rows, squares = side[quantity], side[f"{quantity}_squared"]
        return cls(rows.shape[-1], rows.sum(-1), squares.sum(-1), np.vecdot(rows, rows))

    @classmethod
    def of_ones(cls, n: int) -> "MatrixSums":
        return cls(n, *np.array([n * (n - 1), n * (n - 1), n * (n - 1) ** 2], dtype=float))

    @property
    def mean(self) -> Floats:
        return self.total / perm(self.n, 2)

    def centred(self) -> "MatrixSums":
        """The sums after subtracting the off-diagonal mean."""
        squares = self.squares - self.mean * self.total
        varies = squares > 1e-7 * self.squares  # less is rounding
        row_squares = self.row_squares - self.total**2 / self.n
        return MatrixSums(self.n, 0 * self.total, squares * varies, row_squares * varies)

    def pairs_of_pairs(self) -> Floats:
        """Σ x·x over two pairs that share both genes, one gene, and none."""
        apart = self.total**2 - 4 * self.row_squares + 2 * self.squares
        return np.array([2 * self.squares, 4 * (self.row_squares - self.squares), apart])

    def mean_pairs_of_pairs(self) -> Floats:
        """The means of the same three kinds of product."""
        counts = np.array([2 * perm(self.n, 2), 4 * perm(self.n, 3), perm(self.n, 4)], dtype=float)
        return self.pairs_of_pairs() / np.where(counts > 0, counts, np.inf)


def network_sums(network: Network, quantities: Collection[str]) -> dict[str, MatrixSums]:
    """The sums of whole-network matrices. Those not yet known share one sweep."""
    memos = {
        name: network.memo if name in FOLLOW_THRESHOLD else network.steady_memo
        for name in quantities
    }
    missing = [name for name, memo in memos.items() if ("sums", name) not in memo]
    if missing:
        needs = [name + end for name in missing for end in ("", "_squared")]
        [side] = measure(network, np.arange(network.size), [network.size], needs)
        for name in missing:
            memos[name]["sums", name] = MatrixSums.of(side, name)
    return {name: memo["sums", name] for name, memo in memos.items()}


def weighted_mean_moments(weights: MatrixSums, whole: MatrixSums) -> tuple[float, float]:
    """Mean and variance of the mean over pairs of weight × a random block of the whole matrix."""
    terms = weights.pairs_of_pairs() * whole.centred().mean_pairs_of_pairs()
    # The terms cancel when the block is the whole matrix.
    variance = terms.sum() if terms.sum() > 1e-9 * terms[0] else 0
    return float(weights.mean * whole.mean), float(variance / perm(weights.n, 2) ** 2)


def pair_correlation_variance(n: int, alpha: float, gamma: float) -> float:
    """Null variance of a correlation over pairs, given both blocks' `row_ratio`."""
    reference, test = (MatrixSums(n, *np.array([0, 1, ratio])) for ratio in (alpha, gamma))
    return float(reference.pairs_of_pairs() @ test.mean_pairs_of_pairs())


def row_ratio(block: MatrixSums) -> Floats:
    """How far a block's variation lines up by gene: centred Σ (row sum)² over centred Σ x²."""
    centred = block.centred()
    return centred.row_squares / np.where(centred.squares > 0, centred.squares, np.nan)


def mean_row_ratios(
    network: Network, quantity: str, sizes: Sequence[int], seed: int
) -> dict[int, tuple[float, float]]:
    """For each size, the mean `row_ratio` of random blocks and its standard error.

    The ratio of the expected sums is exact. Only the gap between it and the mean ratio is
    sampled, and that gap falls as 1/n − 1/N, so the largest sampled block stands for all beyond.
    """
    whole = network_sums(network, [quantity])[quantity].centred()
    if not whole.squares:
        return dict.fromkeys(sizes, (np.nan, 0.0))
    largest = _BLOCK_DRAWS[-1][0]
    levels: dict[int, set[int]] = {}
    for size in {min(size, largest) for size in sizes}:
        draws = next(draws for limit, draws in _BLOCK_DRAWS if size <= limit)
        levels.setdefault(draws, set()).add(size)

    def sample(_: None, draws: int) -> dict[int, Floats]:
        level = sorted(levels[draws])
        rng = random_stream(seed, "blocks", draws)
        orderings = random_orderings(rng, draws, level[-1], network.size)
        sides = measure(network, orderings, level, [quantity, f"{quantity}_squared"])
        blocks = (MatrixSums.of(side, quantity) for side in sides)
        return {block.n: _relative_gap(block, _expected_block(whole, block.n)) for block in blocks}

    gaps = {
        n: gap for found in run_batches(sample, None, sorted(levels)) for n, gap in found.items()
    }
    ratios = {}
    for size in sizes:
        shrink = 1.0
        if size > largest:
            shrink = (1 / size - 1 / network.size) / (1 / largest - 1 / network.size)
        gap, error = gaps[min(size, largest)] * shrink
        ratio = float(row_ratio(_expected_block(whole, size)))
        ratios[size] = ratio * (1 + gap), ratio * error
    return ratios


def _expected_block(whole: MatrixSums, n: int) -> MatrixSums:
    """The expected centred sums of a random n × n block of a centred matrix."""
    same, sharing, apart = MatrixSums.of_ones(n).pairs_of_pairs() * whole.mean_pairs_of_pairs()
    total_squared = same + sharing + apart
    squares = same / 2 - total_squared / perm(n, 2)
    return MatrixSums(n, *np.array([0, squares, same / 2 + sharing / 4 - total_squared / n]))


def _relative_gap(blocks: MatrixSums, expected: MatrixSums) -> Floats:
    """Mean ratio / expected sums' ratio − 1, and its error, by a control whose mean is 0."""
    centred, base = blocks.centred(), row_ratio(expected)
    defined = centred.squares > 0
    if defined.sum() < 4 or not base > 1e-9:
        return np.zeros(2)
    gaps = row_ratio(blocks)[defined] / base - 1
    control = gaps * centred.squares[defined] / expected.squares
    slope = np.cov(gaps, control)[0, 1] / max(control.var(ddof=1), 1e-12)
    residuals = gaps - np.clip(slope, 0, 1) * control
    return np.array([residuals.mean(), residuals.std(ddof=1) / np.sqrt(len(residuals))])
