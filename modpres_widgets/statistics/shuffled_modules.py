"""A module's mean correlation in both groups, for many shuffles of the samples at once.

A shuffled group is a row of sample weights, so every step is one matrix product over a batch of
shuffles. No data is moved and no genes × genes matrix is formed.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.eigengenes import eigengene
from modpres_widgets.network.profiles import Profiles, unit_length
from modpres_widgets.statistics.pooled_samples import PooledSamples
from modpres_widgets.work import checkpoint

_SEARCH_STEPS = 3
_POWER_STEPS = 4
_ALL = slice(None)


@dataclass(frozen=True)
class _Group:
    """One group in each shuffle (rows): its sample weights and its genes' scales."""

    weights: Floats
    inverse_sd: Floats
    present: Floats

    @classmethod
    def of(cls, pool: PooledSamples, members: NDArray[np.bool_]) -> "_Group":
        weights = pool.weights(members)
        variance = weights @ pool.squares - (weights @ pool.values) ** 2
        present = np.ones_like(variance)
        present[:, : pool.gaps.shape[1]] = weights @ (1 - pool.gaps)
        present *= variance > 1e-5  # a gene can be constant in a shuffled group
        return cls(weights, np.sqrt(present / np.maximum(variance, 1e-5)), present)


class _GeneSet:
    """Some columns of the pool, seen from the groups of a batch of shuffles."""

    def __init__(self, pool: PooledSamples, columns: Positions | slice = _ALL) -> None:
        self.columns = columns
        self.values = pool.values[:, columns]
        gappy = columns if isinstance(columns, slice) else columns[columns < pool.gaps.shape[1]]
        self.gaps = pool.gaps[:, gappy]

    def summary(self, group: _Group, loadings: Floats) -> Floats:
        """Shuffles × samples: the centred, weighted sum of the standardised genes."""
        total = (loadings * group.inverse_sd[:, self.columns]) @ self.values.T
        return total - np.vecdot(total, group.weights)[:, None]

    def likeness(self, group: _Group, summary: Floats) -> Floats:
        """Shuffles × genes: each gene's correlation with the summary."""
        checkpoint()
        weighted = summary * group.weights
        weighted /= np.sqrt(np.vecdot(weighted, summary))[:, None] + 1e-30
        return weighted @ self.values * group.inverse_sd[:, self.columns]

    def mean_correlation(self, group: _Group, signs: Floats, summary: Floats) -> Floats:
        """Σ s_i s_j x_i x_j over pairs and samples, by the number of products that are present."""
        chosen = np.abs(signs)
        products = np.vecdot(summary**2, group.weights)
        products -= np.vecdot(chosen, group.present[:, self.columns])
        present = chosen.sum(axis=1, keepdims=True) - chosen[:, : self.gaps.shape[1]] @ self.gaps.T
        return products / np.maximum(np.vecdot(present * (present - 1), group.weights), 1e-6)

    def compare(self, own: _Group, other: _Group, signs: Floats) -> tuple[Floats, Floats]:
        """The mean correlations in the two groups (2 × shuffles), and the summary in the first."""
        summary = self.summary(own, signs)
        here = self.mean_correlation(own, signs, summary)
        there = self.mean_correlation(other, signs, self.summary(other, signs))
        return np.stack([here, there]), summary

    def orient(self, group: _Group, start: Floats) -> Floats:
        """Each gene's sign on the group's first component."""
        loadings = start
        for _ in range(_POWER_STEPS):
            loadings = self.likeness(group, self.summary(group, loadings))
        return np.copysign(np.float32(1), loadings)


@dataclass(frozen=True)
class ShuffledModule:
    """A module's columns in the pool, ascending, and its first component over all samples."""

    columns: Positions
    start: Floats

    @classmethod
    def of(cls, pool: PooledSamples, genes: Positions) -> "ShuffledModule":
        columns = np.sort(pool.column_of[genes])
        z = unit_length(pool.values[:, columns].T)
        return cls(columns, z @ eigengene(Profiles(z)))


def fisher_drop(correlations: Floats) -> Floats:
    """atanh(first) − atanh(second), for correlations stacked on the second-last axis."""
    transformed = np.arctanh(correlations.clip(-0.9999, 0.9999))
    return transformed[..., 0, :] - transformed[..., 1, :]


class Shuffles:
    """A batch of assignments of the pooled samples to reference and test."""

    def __init__(self, pool: PooledSamples, in_reference: NDArray[np.bool_]) -> None:
        self._pool = pool
        self._reference = _Group.of(pool, in_reference)
        self._test = _Group.of(pool, ~in_reference)

    def correlations(self, module: ShuffledModule) -> Floats:
        """Mean correlations of the module's genes, 2 × 2 × shuffles.

        First (reference, test) with the reference's signs, whose drop is the module's loss; then
        (test, reference) with the test's, whose drop is its gain.
        """
        genes = _GeneSet(self._pool, module.columns)
        sides = (self._reference, self._test), (self._test, self._reference)
        return np.stack(
            [genes.compare(own, other, genes.orient(own, module.start))[0] for own, other in sides]
        )

    def drops(self, modules: Sequence[ShuffledModule]) -> Floats:
        """Modules × (loss, gain) × shuffles."""
        return fisher_drop(np.stack([self.correlations(module) for module in modules]))

    def searched_losses(self, modules: Sequence[ShuffledModule]) -> Floats:
        """Modules × steps × shuffles: how much more each loses once found anew in the reference.

        A step takes as many genes as the module has, by their likeness to the last step's summary.
        One search takes the most like. Being greedy, it fits the noise of the reference about as
        well as clustering can. As in clustering, a gene that is more like another module is taken
        last, unless modules overlap. The other search takes the genes at the module's own ranks,
        and so follows a cut that left it only some of a cluster: the weaker part tends to gain.
        """
        reference, test = self._reference, self._test
        as_given = Shuffles(self._pool, self._pool.in_reference[None])
        listed = []
        for module in modules:
            own = _GeneSet(self._pool, module.columns)
            listed.append(own.compare(reference, test, own.orient(reference, module.start)))
        columns = np.concatenate([module.columns for module in modules])
        disjoint = len(np.unique(columns)) == len(columns)
        nearest, best, second = self._nearest([summary for _, summary in listed if disjoint])

        losses = []
        for number, (module, (as_listed, start)) in enumerate(zip(modules, listed, strict=True)):
            rival = np.where(nearest == number, second, best)
            rival[:, module.columns] = 0
            steps = self._search(start, partial(_most_like, len(module.columns), rival))
            steps += self._search(start, partial(_at, as_given._ranks(module)))
            losses.append(fisher_drop(np.stack(steps)) - fisher_drop(as_listed))
        return np.stack(losses)

    def _search(
        self, summary: Floats, choose: Callable[[Floats], NDArray[np.bool_]]
    ) -> list[Floats]:
        """The mean correlations in both groups, of the genes chosen at each step."""
        genes, steps = _GeneSet(self._pool), []
        for _ in range(_SEARCH_STEPS):
            likeness = genes.likeness(self._reference, summary)
            signs = np.sign(likeness) * choose(np.abs(likeness))
            found, summary = genes.compare(self._reference, self._test, signs)
            steps.append(found)
        return steps

    def _ranks(self, module: ShuffledModule) -> Positions:
        """Where its genes stand among all, by rising likeness to it in the first reference."""
        own = _GeneSet(self._pool, module.columns)
        summary = own.summary(self._reference, own.orient(self._reference, module.start))
        order = np.argsort(np.abs(_GeneSet(self._pool).likeness(self._reference, summary)[0]))
        return np.flatnonzero(np.isin(order, module.columns))

    def _nearest(self, summaries: Sequence[Floats]) -> tuple[Positions, Floats, Floats]:
        """Shuffles × genes: which summary a gene is most like, how like, and the runner-up's."""
        genes = _GeneSet(self._pool)
        best = second = np.zeros_like(self._reference.inverse_sd)
        nearest = np.zeros(best.shape, np.intp)
        for number, summary in enumerate(summaries):
            strength = np.abs(genes.likeness(self._reference, summary))
            nearest[strength > best] = number
            best, second = np.maximum(best, strength), np.clip(strength, second, best)
        return nearest, best, second


def _most_like(count: int, rival: Floats, strength: Floats) -> NDArray[np.bool_]:
    claim = strength - (strength < rival)
    return claim >= np.partition(claim, -count)[:, -count, None]


def _at(ranks: Positions, strength: Floats) -> NDArray[np.bool_]:
    chosen = np.zeros(strength.shape, bool)
    np.put_along_axis(chosen, np.argsort(strength)[:, ranks], True, axis=1)
    return chosen
