"""Null moments of the eigengene statistics, sampled until the summary is precise enough.

Three things make a draw go far. One random ordering serves every module, each taking its first n
genes. Each draw is matched to many reshuffles of the reference's genes. And each statistic has a
control variate: a mean over the drawn genes, whose own moments are known exactly.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.eigengenes import first_component, kme
from modpres_widgets.network.networks import Network
from modpres_widgets.statistics.gene_sets import random_orderings, random_stream
from modpres_widgets.statistics.measures import Side, measure
from modpres_widgets.statistics.statistic import Sampled, Statistic
from modpres_widgets.work import run_batches

_FIRST_DRAWS = 96
_MOST_DRAWS = 100_000
_SMALLEST_BATCH, _LARGEST_BATCH = 48, 512
_RESHUFFLES = 64


@dataclass(frozen=True)
class SampledMoments:
    """For one module, by statistic."""

    mean: Floats
    sd: Floats
    z_covariance: Floats
    """The Monte Carlo covariance of the statistics' Z."""
    draws: int


class _Draws(NamedTuple):
    """For the modules of one size. The last two axes are statistics × draws."""

    means: Floats
    """By module, over the reshuffles."""
    variances: Floats
    control: Floats
    """Standardised by its exact moments."""


def sample_moments(
    network: Network,
    statistics: Sequence[Statistic],
    references: dict[int, Side],
    observed: Floats,
    excess_error: Callable[[dict[int, SampledMoments]], Floats],
    seed: int,
) -> dict[int, SampledMoments]:
    """Moments for each module in `references`, whose keys are rows of `observed`.

    Sampling goes on for those modules whose `excess_error`, the error as a multiple of what is
    wanted, is above 1. Modules of one size share their draws.
    """
    rows: dict[int, list[int]] = {}
    for row, side in references.items():
        rows.setdefault(len(side["kme"]), []).append(row)
    kmes = {size: np.array([references[row]["kme"] for row in rows[size]], "f") for size in rows}
    sampler = _Sampler(network, statistics, kmes, seed)

    batches: dict[int, list[_Draws]] = {size: [] for size in rows}
    wanted: dict[int, float] = dict.fromkeys(rows, _FIRST_DRAWS)
    moments: dict[int, SampledMoments] = {}
    numbers, batch = count(), _SMALLEST_BATCH
    while wanted:
        plan = [
            (next(numbers), batch, [size for size, more in wanted.items() if more > done])
            for done in range(0, ceil(max(wanted.values())), batch)
        ]
        for drawn in run_batches(_Sampler.draw, sampler, plan, label="Sampling the null"):
            for size, draws in drawn.items():
                batches[size].append(draws)
        latest: dict[int, SampledMoments] = {}
        for size in wanted:
            draws = _Draws(*(np.concatenate(part, -1) for part in zip(*batches[size], strict=True)))
            latest |= zip(rows[size], _estimate(draws, observed[rows[size]]), strict=True)
        moments |= latest

        excess = dict(zip(latest, excess_error(latest), strict=True))
        worst = {size: max(excess[row] for row in rows[size]) for size in wanted}
        have = {size: moments[rows[size][0]].draws for size in wanted if worst[size] > 1}
        # An error estimated from few draws is rough, so no round more than triples them.
        wanted = {
            size: done * min(1.1 * worst[size] ** 2 - 1, 2)
            for size, done in have.items()
            if done < _MOST_DRAWS
        }
        batch = min(max(min(have.values(), default=0) // 3, _SMALLEST_BATCH), _LARGEST_BATCH)
    return moments


class _Sampler:
    def __init__(
        self, network: Network, statistics: Sequence[Statistic], kmes: dict[int, Any], seed: int
    ) -> None:
        """`kmes` are the reference's, modules × genes, for each size."""
        assert network.profiles is not None
        self.network, self.statistics, self.kmes, self.seed = network, statistics, kmes, seed
        loadings = kme(network.profiles, first_component(network.profiles))
        nulls = [each.null for each in statistics if isinstance(each.null, Sampled)]
        controls = np.array([null.control(loadings) for null in nulls])
        controls -= controls.mean(axis=1, keepdims=True)
        self.controls = controls / np.maximum(controls.std(axis=1, keepdims=True), 1e-12)

    def draw(self, batch: tuple[int, int, list[int]]) -> dict[int, _Draws]:
        number, draws, sizes = batch
        total = self.network.size
        rng = random_stream(self.seed, "eigengenes", number)
        orderings = random_orderings(rng, draws, max(sizes), total)
        running = np.cumsum(self.controls[:, orderings], axis=-1)
        results = {}
        for size, side in zip(sizes, measure(self.network, orderings, sizes, ["kme"]), strict=True):
            kmes = self.kmes[size]
            reshuffled = {"kme": kmes[:, _reshuffles(size, rng)].reshape(-1, size)}
            means, variances = np.zeros((2, len(kmes), len(self.statistics), draws), np.float32)
            for column, statistic in enumerate(self.statistics):
                values = statistic.compute(reshuffled, side)
                if values.ndim == 1:  # it does not look at the reference
                    means[:, column] = values
                    continue
                values = values.reshape(draws, len(kmes), _RESHUFFLES)
                mean = values @ np.full(_RESHUFFLES, 1 / _RESHUFFLES, values.dtype)
                values -= mean[..., None]
                means[:, column] = mean.T
                variances[:, column] = np.vecdot(values, values).T / _RESHUFFLES
            spread = (size * (total - size) / (total - 1)) ** 0.5
            results[size] = _Draws(means, variances, running[..., size - 1] / (spread or np.inf))
        return results


def _reshuffles(size: int, rng: np.random.Generator) -> Positions:
    """Rotations of a few shuffles: each a uniform reshuffle, for the price of a copy."""
    shuffles = rng.permuted(np.tile(np.arange(size), (ceil(_RESHUFFLES / size), 1)), axis=1)
    rotations = np.lib.stride_tricks.sliding_window_view(np.tile(shuffles, 2), size, axis=1)
    return rotations[:, : min(size, _RESHUFFLES)].reshape(-1, size)[:_RESHUFFLES]


def _estimate(draws: _Draws, observed: Floats) -> list[SampledMoments]:
    """Regress the first two moments on the control and its square, whose means are 0 and 1."""
    control, defined = draws.control, np.isfinite(draws.means).max(axis=0)
    means, variances = (np.where(defined, part, 0).astype(float) for part in draws[:2])
    centre = means.sum(axis=-1) / np.maximum(defined.sum(axis=-1), 1)
    deviations = (means - centre[..., None]) * defined
    powers = np.stack([deviations, deviations**2 + variances], axis=-2)

    square = (control**2 - 1) * control.any(axis=-1, keepdims=True)
    design = np.stack([np.ones_like(control), control, square], axis=-2) * defined[:, None]
    solver = np.linalg.pinv(design @ design.mT, rcond=1e-9, hermitian=True) @ design
    fitted = powers @ solver.mT
    shift, second = fitted[..., 0, 0], fitted[..., 1, 0]
    variance = second - shift**2
    variance[~(variance > (1e-5 * centre) ** 2)] = np.nan  # every draw is the same
    mean, sd = centre + shift, np.sqrt(variance)

    # What leaving out each draw would do to each Z: the jackknife, in closed form.
    leverage = np.minimum((design * solver).sum(axis=-2), 0.99)
    pull = (powers - fitted @ design) * (solver[:, 0] / (1 - leverage))[:, None]
    by_second = (observed - mean) / sd / (2 * variance)
    slopes = np.stack([1 / sd - 2 * shift * by_second, by_second], axis=-1)
    on_z = (slopes[..., None, :] @ pull)[..., 0, :]
    covariances = np.nan_to_num(on_z @ on_z.mT)
    total = control.shape[-1]
    return [SampledMoments(mean[i], sd[i], covariances[i], total) for i in range(len(mean))]
