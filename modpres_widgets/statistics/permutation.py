"""The permutation test: every statistic by brute force, on modules matched to random genes."""

import warnings
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from itertools import product
from math import ceil
from typing import Self

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_text, listed
from modpres_widgets.display import Displayed
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.networks import Network
from modpres_widgets.statistics.gene_sets import (
    KEPT_NUMBERS,
    LARGEST_BLOCK,
    random_orderings,
    random_stream,
)
from modpres_widgets.statistics.measures import (
    ACROSS_SETS,
    FROM_BLOCK,
    Partners,
    Side,
    measure,
    measure_across_sets,
)
from modpres_widgets.statistics.scores import Scores
from modpres_widgets.statistics.settings import whole_number
from modpres_widgets.statistics.significance import check_alternative, fdr, permutation_p
from modpres_widgets.statistics.statistic import Statistic
from modpres_widgets.statistics.summary import reason_missing
from modpres_widgets.work import Cancelled, Memo, progress, run_batches

# Each batch has its own random stream, so no number depends on where or when it is computed.
_BATCH = 50
MOST_NULL_VALUES = 500_000_000


@dataclass(frozen=True)
class _Job:
    """All that a worker needs. Keys are the rows that have genes."""

    reference: Network
    test: Network
    members: dict[int, Positions]
    neighbours: Sequence[Positions]
    reference_sides: Sequence[Side]
    statistics: Sequence[Statistic]
    seed: int
    reference_tiles: Memo = field(default_factory=Memo)

    def draw(self, batch: int) -> Floats:
        """Draws × rows × statistics."""
        shape = (_BATCH, len(self.reference_sides), len(self.statistics))
        null = np.full(shape, np.nan, np.float32)
        for row, side in self._measure(batch).items():
            for column, statistic in enumerate(self.statistics):
                enough = len(self.members[row]) >= statistic.fewest_genes
                if enough and side.keys() >= set(statistic.needs):
                    null[:, row, column] = statistic.compute(self.reference_sides[row], side)
        return null

    def _measure(self, batch: int) -> dict[int, Side]:
        needs = {name for statistic in self.statistics for name in statistic.needs}
        sides: dict[int, Side] = {row: {} for row in self.members}
        total, largest = self.test.size, max(map(len, self.members.values()))

        # One ordering serves all modules, each taking its first n genes.
        rng = random_stream(self.seed, "permutations", batch)
        orderings = random_orderings(rng, _BATCH, largest, total)
        for names, limit in (
            (needs - ACROSS_SETS - FROM_BLOCK, total),
            (needs & FROM_BLOCK, LARGEST_BLOCK),
        ):
            sets = {row: genes for row, genes in self.members.items() if len(genes) <= limit}
            if names and sets:
                sizes = [len(genes) for genes in sets.values()]
                fits = sum(size * size for size in sizes) <= KEPT_NUMBERS
                keep = self.reference_tiles.recall(limit, Memo) if fits else None
                partners = Partners(self.reference, [*sets.values()], keep)
                found = measure(self.test, orderings, sizes, names, partners=partners)
                for row, side in zip(sets, found, strict=True):
                    sides[row] |= side

        # Statistics that look beyond the module need all genes relabelled at once.
        if needs & ACROSS_SETS:
            rng = random_stream(self.seed, "relabellings", batch)
            found = measure_across_sets(
                self.test,
                list(self.members.values()),
                self.neighbours,
                needs,
                permutations=random_orderings(rng, _BATCH, total, total),
            )
            for row, side in zip(self.members, found, strict=True):
                sides[row] |= side
        return sides


class PermutationTest(Displayed):
    """The result of `study.permutation_test(n_resamples)`. Wide tables are modules × statistics.

    ::

        p = (1 + draws at least as extreme as the observed value) / (1 + draws)

    so p is never 0 (Phipson and Smyth 2010, Stat Appl Genet Mol Biol 9: 39).

    >>> import modpres_widgets as mp
    >>> test = mp.Preservation(*mp.simulate([60, 30])).permutation_test(99)
    >>> float(test.p_values.loc["M1", "mean_cor"])
    0.01
    >>> test.extend(900).n_resamples
    999
    """

    def __init__(
        self, scores: Scores, modules: pd.Index, statistics: Sequence[Statistic], alternative: str
    ) -> None:
        self.alternative = check_alternative(alternative)
        self.n_resamples = 0
        self.interrupted = False
        """Whether the last run stopped early. `extend` carries on from there."""
        self._scores, self._statistics, self._modules = scores, statistics, modules
        self._names = pd.Index([statistic.name for statistic in statistics], name="statistic")
        self._batches: list[Floats] = []

    def extend(self, n_resamples: int, *, executor: Executor | None = None) -> Self:
        """Add permutations to this test, and return it. The numbers equal those of one long run."""
        start = self.n_resamples
        goal = start + whole_number("n_resamples", n_resamples, 1)
        per_draw = len(self._modules) * len(self._names)
        if goal * per_draw > MOST_NULL_VALUES:
            raise InputError(
                f"At most {MOST_NULL_VALUES // per_draw:,} permutations of these modules and "
                "statistics fit in the 2 GB kept for the null. Ask for fewer, or fewer statistics."
            )
        job = self._job()
        batches = range(len(self._batches), ceil(goal / _BATCH))
        self.interrupted = False
        try:
            with progress("Permutations", goal - start) as advance:
                for null in run_batches(_Job.draw, job, batches, executor=executor):
                    self._batches.append(null)
                    before, self.n_resamples = self.n_resamples, self._available(goal)
                    advance(self.n_resamples - before)
        except (KeyboardInterrupt, Cancelled) as stop:
            self.interrupted = self._available(goal) < goal
            if isinstance(stop, KeyboardInterrupt):
                kept = f"{self._available(goal):,} of {goal:,}"
                warnings.warn(f"Interrupted: {kept} permutations are kept.", stacklevel=2)
        finally:
            self.n_resamples = self._available(goal)
        return self

    def _available(self, goal: int) -> int:
        return min(len(self._batches) * _BATCH, goal)

    def _job(self) -> _Job:
        scores = self._scores
        scores.observed(self._statistics)
        needs = {name for statistic in self._statistics for name in statistic.needs}
        return _Job(
            scores.reference.network,
            scores.test.network,
            {row: genes for row, genes in enumerate(scores.test.members) if len(genes)},
            scores.test.neighbours,
            scores.reference.sides(needs),
            self._statistics,
            scores.seed,
        )

    @property
    def null(self) -> Floats:
        """Every draw: permutations × modules × statistics."""
        nothing = np.empty((0, len(self._modules), len(self._names)), np.float32)
        return np.concatenate([nothing, *self._batches])[: self.n_resamples]

    def null_distribution(self, module: str, statistic: str) -> Floats:
        """The draws of one statistic for one module."""
        positions = []
        for kind, name, known in (
            ("module", module, self._modules),
            ("statistic", statistic, self._names),
        ):
            if as_text(name) not in known:
                raise InputError(f"This test has no {kind} {name!r}, only {listed(known, 30)}.")
            positions.append(known.get_loc(as_text(name)))
        return np.array(self.null[:, *positions], dtype=float)

    def _wide(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, self._modules, self._names)

    @property
    def observed(self) -> pd.DataFrame:
        return self._wide(self._scores.observed(self._statistics))

    @property
    def p_values(self) -> pd.DataFrame:
        return self._wide(permutation_p(self.observed, self.null, self.alternative))

    @property
    def fdr(self) -> pd.DataFrame:
        """Benjamini and Hochberg's correction, over the modules of each statistic."""
        return self.p_values.apply(fdr)

    def _draws(self) -> pd.DataFrame:
        return pd.DataFrame(self.null.reshape(self.n_resamples, self.observed.size))

    @property
    def null_mean(self) -> pd.DataFrame:
        return self._wide(self._draws().mean().to_numpy(float).reshape(self.observed.shape))

    @property
    def null_sd(self) -> pd.DataFrame:
        return self._wide(self._draws().std().to_numpy(float).reshape(self.observed.shape))

    @property
    def z(self) -> pd.DataFrame:
        """(observed − null mean) / null standard deviation; missing if the draws do not vary."""
        mean, sd = self.null_mean, self.null_sd
        return (self.observed - mean) / sd.where(sd > 1e-5 * mean.abs())

    @property
    def table(self) -> pd.DataFrame:
        """A long table, a row for each module and statistic."""
        columns = {
            "observed": self.observed,
            "null_mean": self.null_mean,
            "null_sd": self.null_sd,
            "z": self.z,
            "p_value": self.p_values,
            "fdr": self.fdr,
        }
        index = pd.MultiIndex.from_product([self._modules, self._names])
        flat = {name: wide.to_numpy().ravel() for name, wide in columns.items()}
        rows = zip(
            product(self._scores.test.sizes, self._statistics), flat["observed"], strict=True
        )
        notes = [reason_missing(each, size, value, value) for (size, each), value in rows]
        table = pd.DataFrame(flat, index).assign(note=notes)
        table.loc[table["z"].isna() & (table["note"] == ""), "note"] = "the draws do not vary"
        return table.reset_index()

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        title = f"Permutation p-values ({self.alternative}), {self.n_resamples:,} permutations"
        lines = [f"The smallest one-sided p that they allow is {1 / (self.n_resamples + 1):.2g}."]
        if self.interrupted:
            lines.append("The run stopped early; .extend(n) carries on.")
        return title, self.p_values, lines
