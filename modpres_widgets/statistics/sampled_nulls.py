"""Null moments of the eigengene statistics, sampled until the summary is precise enough.

Three things make a draw go far. One random ordering serves every module, each taking its first n
genes. Each draw is matched to many reshuffles of the reference's genes. And each statistic has a
control variate: a mean over the drawn genes, whose own moments are known exactly.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from math import ceil

import numpy as np

from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.eigengenes import first_component, kme
from modpres_widgets.network.networks import Network
from modpres_widgets.statistics.definitions import Sampled, Statistic
from modpres_widgets.statistics.gene_sets import random_orderings, random_stream
from modpres_widgets.statistics.measures import Side, measure
from modpres_widgets.work import run_batches

_BATCH = 48
_FIRST_BATCHES = 2
_MOST_BATCHES = 2000
_RESHUFFLES = 96


@dataclass(frozen=True)
class SampledMoments:
    """For one module, by statistic."""

    mean: Floats
    sd: Floats
    z_covariance: Floats
    """The Monte Carlo covariance of the statistics' Z."""
    draws: int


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
    wanted, is above 1.
    """
    sampler = _Sampler(network, statistics, references, seed)
    batches: dict[int, list[Floats]] = {index: [] for index in references}
    wanted = dict.fromkeys(references, _FIRST_BATCHES)
    moments: dict[int, SampledMoments] = {}
    numbers = count()
    while wanted:
        plan = [
            (next(numbers), [index for index, more in wanted.items() if more > step])
            for step in range(max(wanted.values()))
        ]
        for drawn in run_batches(_Sampler.draw, sampler, plan, label="Sampling the null"):
            for index, values in drawn.items():
                batches[index].append(values)
        latest = {i: _estimate(np.concatenate(batches[i], axis=-1), observed[i]) for i in wanted}
        moments |= latest
        # An error estimated from few draws is rough, so no round more than triples them.
        wanted = {
            index: ceil(len(batches[index]) * min(1.1 * excess**2 - 1, 2))
            for index, excess in zip(latest, excess_error(latest), strict=True)
            if excess > 1 and len(batches[index]) < _MOST_BATCHES
        }
    return moments


class _Sampler:
    def __init__(
        self,
        network: Network,
        statistics: Sequence[Statistic],
        references: dict[int, Side],
        seed: int,
    ) -> None:
        assert network.profiles is not None
        self.network, self.statistics, self.seed = network, statistics, seed
        loadings = kme(network.profiles, first_component(network.profiles))
        nulls = [each.null for each in statistics if isinstance(each.null, Sampled)]
        controls = np.array([null.control(loadings) for null in nulls])
        controls -= controls.mean(axis=1, keepdims=True)
        self.controls = controls / np.maximum(controls.std(axis=1, keepdims=True), 1e-12)
        self.references = references
        self.sizes = {index: len(side["kme"]) for index, side in references.items()}

    def draw(self, batch: tuple[int, list[int]]) -> dict[int, Floats]:
        """For each module, [mean, variance over the reshuffles, control] × statistics × draws."""
        number, indices = batch
        sizes, total = [self.sizes[index] for index in indices], self.network.size
        rng = random_stream(self.seed, "eigengenes", number)
        orderings = random_orderings(rng, _BATCH, max(sizes), total)
        running = np.cumsum(self.controls[:, orderings], axis=-1)
        results: dict[int, Floats] = {}
        sides = measure(self.network, orderings, sizes, ["kme"])
        for index, size, side in zip(indices, sizes, sides, strict=True):
            reshuffled = {"kme": _reshuffles(self.references[index]["kme"], rng)}
            results[index] = result = np.zeros((3, len(self.statistics), _BATCH))
            for row, statistic in enumerate(self.statistics):
                values = statistic.compute(reshuffled, side).reshape(_BATCH, -1)
                result[0, row], result[1, row] = values.mean(axis=1), values.var(axis=1)
            if size < total:
                result[2] = running[..., size - 1] / np.sqrt(size * (total - size) / (total - 1))
        return results


def _reshuffles(values: Floats, rng: np.random.Generator) -> Floats:
    """Rotations of shuffled copies: each a uniform reshuffle, for the price of a copy."""
    size = len(values)
    copies = rng.permuted(np.tile(values.astype(np.float32), (ceil(_RESHUFFLES / size), 1)), axis=1)
    rotations = np.lib.stride_tricks.sliding_window_view(np.hstack([copies, copies]), size, axis=1)
    return np.array(rotations[:, : min(size, _RESHUFFLES)]).reshape(-1, size)


def _estimate(draws: Floats, observed: Floats) -> SampledMoments:
    """Regress the first two moments on the control and its square, whose means are 0 and 1."""
    means, variances, control = draws
    defined = np.isfinite(means)
    means, variances = np.where(defined, means, 0), np.where(defined, variances, 0)
    centre = means.sum(axis=1) / np.maximum(defined.sum(axis=1), 1)
    deviations = (means - centre[:, None]) * defined
    powers = np.stack([deviations, deviations**2 + variances], axis=-1)

    square = (control**2 - 1) * control.any(axis=1, keepdims=True)
    design = np.stack([np.ones_like(control), control, square], axis=-1) * defined[..., None]
    solver = np.linalg.pinv(design.mT @ design, rcond=1e-9, hermitian=True) @ design.mT
    fitted = solver @ powers
    shift, second = fitted[:, 0].T
    variance = second - shift**2
    variance[~(variance > (1e-5 * centre) ** 2)] = np.nan  # every draw is the same

    # What leaving out each draw would do to each Z: the jackknife, in closed form.
    leverage = np.minimum(np.vecdot(design, solver.mT), 0.99)
    pull = (powers - design @ fitted) * (solver[:, 0] / (1 - leverage))[..., None]
    on_mean, on_variance = pull[..., 0].T, pull[..., 1].T - 2 * shift * pull[..., 0].T
    mean, sd = centre + shift, np.sqrt(variance)
    on_z = np.nan_to_num(on_mean / sd + (observed - mean) / sd * on_variance / (2 * variance))
    return SampledMoments(mean, sd, on_z.T @ on_z, means.shape[1])
