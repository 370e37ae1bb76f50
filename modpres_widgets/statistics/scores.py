"""Observed values, null moments and Z of a family of statistics, for a list of gene sets."""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from modpres_widgets.data.errors import InputError
from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.profiles import unit_length
from modpres_widgets.statistics import exact_nulls
from modpres_widgets.statistics.definitions import Family
from modpres_widgets.statistics.exact_nulls import MatrixSums
from modpres_widgets.statistics.gene_sets import GeneSets
from modpres_widgets.statistics.measures import Side
from modpres_widgets.statistics.sampled_nulls import SampledMoments, sample_moments
from modpres_widgets.statistics.statistic import (
    GeneCorrelation,
    PairCorrelation,
    PairMean,
    Sampled,
    Statistic,
)
from modpres_widgets.work import Memo, single_threaded_blas

SMALLEST_SCALE = 5
"""Precision is relative to the summary's Z, or to this if Z is smaller."""


class Table(NamedTuple):
    """Arrays of gene sets × statistics."""

    observed: Floats
    null_mean: Floats
    null_sd: Floats
    z: Floats
    z_error: Floats
    """The Monte Carlo error of a Z whose null has a sampled mean in it."""


class Scores:
    """For the quality of one network, `reference` and `test` are the same."""

    def __init__(
        self, reference: GeneSets, test: GeneSets, family: Family, seed: int, precision: float
    ) -> None:
        self.reference, self.test, self.family = reference, test, family
        self.seed, self.precision = seed, precision
        # Kept with the gene sets, which know how long their results hold.
        key = (tuple(self.choose("summary")), seed, precision)
        self._steady, self._current = test.steady.recall(key, Memo), test.current.recall(key, Memo)

    def choose(self, names: Iterable[str] | None) -> list[Statistic]:
        """The statistics with these names, ours or R's; by default all but the costly."""
        known = self.family.statistics
        if names is None:
            return [statistic for statistic in known.values() if not statistic.costly]
        groups = {"all": list(known), "summary": self.family.summarised}
        aliases = {statistic.r_name: [name] for name, statistic in known.items()}
        chosen: list[str] = []
        for name in [names] if isinstance(names, str) else names:
            if name not in known and name not in groups and name not in aliases:
                raise InputError(
                    f"This study has no statistic {name!r}. Choose from {', '.join(known)}; "
                    "or 'summary' or 'all'."
                )
            chosen += groups.get(name) or aliases.get(name) or [name]
        if not chosen:
            raise InputError("Name at least one statistic.")
        return [known[name] for name in dict.fromkeys(chosen)]

    def observed(self, statistics: Sequence[Statistic]) -> Floats:
        """Gene sets × statistics."""
        with single_threaded_blas():
            missing = [each for each in statistics if ("observed", each) not in self._memo(each)]
            sides = self._sides(missing)
            for statistic in missing:
                values = np.full(len(sides), np.nan)
                for index, (reference, test) in enumerate(sides):
                    enough = self.test.sizes[index] >= statistic.fewest_genes
                    if enough and test.keys() >= set(statistic.needs):
                        values[index] = statistic.compute(reference, test)
                self._memo(statistic)["observed", statistic] = values
        return np.column_stack([self._memo(each)["observed", each] for each in statistics])

    def table(self, statistics: Sequence[Statistic]) -> Table:
        """Observed values against their nulls. Where only a permutation test has one, NaN."""
        with single_threaded_blas():
            observed = self.observed(statistics)
            nulls = [each.null for each in statistics]
            swept = {n.quantity for n in nulls if isinstance(n, PairMean | PairCorrelation)}
            exact_nulls.network_sums(self.test.network, sorted(swept))
            mean, sd, relative_error = np.stack([self._null(each) for each in statistics], axis=-1)
        z = (observed - mean) / np.where(sd > 0, sd, np.nan)
        return Table(observed, mean, sd, z, np.abs(z) * relative_error)

    def summary(self) -> dict[str, Floats]:
        """Each group's median Z, their mean `z`, and its Monte Carlo error `se`."""
        return self._current.recall("summary", self._summarise)

    def _summarise(self) -> dict[str, Floats]:
        table = self.table(self.choose("summary"))
        sampled = self._sampled()
        covariance = self._z_covariance(table.z_error, sampled)
        medians = group_medians(table.z, self.family)
        z = np.where(self.test.sizes[:, None] >= self.family.fewest_genes, table.z, np.nan)
        error = self._error(z, covariance)
        return {**medians, "z": summary_z(z, self.family), "se": error}

    def _memo(self, statistic: Statistic) -> Memo:
        return self._current if statistic.follows_threshold else self._steady

    def _sides(self, statistics: Sequence[Statistic]) -> list[tuple[Side, Side]]:
        needs = {name for statistic in statistics for name in statistic.needs}
        weights = {getattr(statistic.null, "weights", None) for statistic in statistics} - {None}
        of_weights = {f"{name}{end}" for name in weights for end in ("", "_squared")}
        references = self.reference.sides(needs | of_weights)
        return list(zip(references, self.test.sides(needs), strict=True))

    def _null(self, statistic: Statistic) -> Floats:
        """[mean, standard deviation, the latter's relative error] × gene sets."""
        return self._memo(statistic).recall(("null", statistic), lambda: self._find_null(statistic))

    def _find_null(self, statistic: Statistic) -> Floats:
        null, sizes = statistic.null, self.test.sizes.tolist()
        sides = self._sides([statistic])
        scored = np.flatnonzero(np.isfinite(self.observed([statistic])[:, 0])).tolist()
        moments = np.full((len(sizes), 3), np.nan)
        if isinstance(null, PairMean):
            whole = exact_nulls.network_sums(self.test.network, [null.quantity])[null.quantity]
            for index in scored:
                weights = MatrixSums.of_ones(sizes[index])
                if null.weights:
                    weights = MatrixSums.of(sides[index][0], null.weights)
                mean, variance = exact_nulls.weighted_mean_moments(weights, whole)
                moments[index] = mean, variance**0.5, 0
        elif isinstance(null, GeneCorrelation):
            for index in scored:
                genes = np.isfinite(sum(null.values(side) for side in sides[index])).sum()
                moments[index] = 0, (genes - 1) ** -0.5, 0
        elif isinstance(null, PairCorrelation):
            ratios = exact_nulls.mean_row_ratios(
                self.test.network, null.quantity, [sizes[index] for index in scored], self.seed
            )
            for index in scored:
                alpha = float(exact_nulls.row_ratio(MatrixSums.of(sides[index][0], null.quantity)))
                gamma, error = ratios[sizes[index]]
                sd, shifted = (
                    max(exact_nulls.pair_correlation_variance(sizes[index], alpha, ratio), 0) ** 0.5
                    for ratio in (gamma, gamma + error)
                )
                moments[index] = 0, sd, abs(shifted / sd - 1) if sd else 0
        elif isinstance(null, Sampled):
            column = self._sampled_columns().index(self.family.summarised.index(statistic.name))
            sampled = self._sampled()
            for index in scored:
                moments[index] = sampled[index].mean[column], sampled[index].sd[column], 0
        return moments.T

    def _sampled_columns(self) -> list[int]:
        statistics = self.choose("summary")
        return [column for column, each in enumerate(statistics) if isinstance(each.null, Sampled)]

    def _sampled(self) -> dict[int, SampledMoments]:
        columns = self._sampled_columns()
        return self._steady.recall("sampled", self._sample) if columns else {}

    def _sample(self) -> dict[int, SampledMoments]:
        """Sample until the summary is precise at every threshold, so that none needs more."""
        statistics, columns = self.choose("summary"), self._sampled_columns()
        sampled = [statistics[column] for column in columns]
        observed = self.observed(sampled)
        moving = [column for column, each in enumerate(statistics) if each.follows_threshold]
        known = [column for column in range(len(statistics)) if column not in moving + columns]
        z = np.zeros((len(observed), len(statistics)))
        z[:, known] = self.table([statistics[column] for column in known]).z

        def excess_error(moments: dict[int, SampledMoments]) -> Floats:
            rows = list(moments)
            for row, found in moments.items():
                z[row, columns] = (observed[row] - found.mean) / found.sd
            covariance = self._z_covariance(np.zeros_like(z), moments)[rows]
            worst, trial = np.zeros(len(rows)), z[rows]
            # A Z that follows the threshold may end up below or above all the others.
            steady = trial[:, known + columns]
            lowest, highest = np.fmin.reduce(steady, axis=1), np.fmax.reduce(steady, axis=1)
            for extremes in product((lowest - 1, highest + 1), repeat=len(moving)):
                trial[:, moving] = np.transpose(extremes)
                scale = np.maximum(np.abs(summary_z(trial, self.family)), SMALLEST_SCALE)
                worst = np.fmax(worst, self._error(trial, covariance) / scale)
            return worst / self.precision

        references = {
            index: reference
            for index, (reference, _) in enumerate(self._sides(sampled))
            if np.isfinite(observed[index]).any()
        }
        network = self.test.network
        return sample_moments(network, sampled, references, observed, excess_error, self.seed)

    def _z_covariance(self, errors: Floats, sampled: dict[int, SampledMoments]) -> Floats:
        covariance = np.nan_to_num(errors)[..., None] ** 2 * np.eye(errors.shape[1])
        block = np.ix_(*[self._sampled_columns()] * 2)
        for index, moments in sampled.items():
            covariance[index][block] = moments.z_covariance
        return covariance

    def _error(self, z: Floats, covariance: Floats) -> Floats:
        """The summary's spread when the Z vary so. Medians have kinks, so try it out."""
        values, vectors = np.linalg.eigh(covariance)
        root = vectors * np.sqrt(np.maximum(values, 0))[:, None] @ vectors.mT
        return summary_z(z[:, None] + _normal_points(z.shape[1]) @ root, self.family).std(axis=1)


@cache
def _normal_points(dimensions: int) -> Floats:
    """A fixed, symmetric cloud with exactly the identity for its covariance."""
    half = np.linalg.qr(np.random.default_rng(0).standard_normal((48, dimensions)))[0]
    return unit_length(np.vstack([half, -half]).T).T * np.sqrt(96)


def median_of_known(values: Floats) -> Floats:
    """The median along the last axis of the values that are not NaN; NaN if there are none."""
    ordered = np.sort(values)
    counts = np.isfinite(values).sum(axis=-1, keepdims=True)
    middle = np.concatenate([(counts - 1) // 2, counts // 2], axis=-1)
    return np.take_along_axis(ordered, middle, axis=-1).mean(axis=-1)


def group_medians(values: Floats, family: Family) -> dict[str, Floats]:
    """Each group's median, from values whose last axis is `family.summarised`."""
    ends = np.cumsum([len(group) for group in family.groups.values()])
    parts = np.split(values, ends[:-1], axis=-1)
    return {name: median_of_known(part) for name, part in zip(family.groups, parts, strict=True)}


def summary_z(z: Floats, family: Family) -> Floats:
    """The mean of the groups' medians. A clique, or a set with no link, has only density."""
    return median_of_known(np.stack(list(group_medians(z, family).values()), axis=-1))
