"""The in-group proportion: do a module's genes keep their nearest neighbours with them?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modpres_widgets.data.modules import Modules
from modpres_widgets.display import Displayed
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.eigengenes import first_component, kme, nested_eigengenes
from modpres_widgets.network.profiles import Profiles
from modpres_widgets.network.tiles import Pairs
from modpres_widgets.statistics import module_measures as measures
from modpres_widgets.statistics.gene_sets import random_stream
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.settings import whole_number
from modpres_widgets.statistics.significance import fdr, permutation_p
from modpres_widgets.work import run_batches

_MOST_DRAWS_PER_BATCH = 25
_VALUES_AT_ONCE = 4_000_000


def nearest_neighbours(profiles: Profiles) -> Positions:
    """For each gene, the other gene with which it correlates most."""
    order = profiles.gappy_first()
    pairs = Pairs.of(profiles.take(order))

    def search(_: None, strips: list[slice]) -> tuple[Floats, Positions]:
        best, nearest = np.full(pairs.size, -np.inf), np.zeros(pairs.size, np.intp)
        for rows, columns, r in pairs.tiles(strips):
            if rows == columns:
                np.fill_diagonal(r, -np.inf)
            for own, others, values in ((rows, columns, r), (columns, rows, r.T)):
                largest = values.max(axis=1)
                better = np.flatnonzero(largest > best[own])
                best[own.start + better] = largest[better]
                nearest[own.start + better] = others.start + values[better].argmax(axis=1)
        return best, nearest

    best, nearest = np.full(pairs.size, -np.inf), np.zeros(pairs.size, np.intp)
    for largest, found in run_batches(search, None, pairs.shares(), label="Nearest neighbours"):
        best, nearest = np.maximum(largest, best), np.where(largest > best, found, nearest)
    return order[nearest][np.argsort(order)]


@dataclass(frozen=True)
class _Assignments:
    """Where each gene goes, for one or more sets of centroids. All are sets × genes."""

    module: Positions
    correlation: Floats
    """With that module's centroid: the highest cutoff at which the gene is assigned."""
    together: Floats
    """The highest cutoff at which its neighbour is there too; −∞ if it belongs elsewhere."""

    @classmethod
    def of(cls, profiles: Profiles, centroids: Floats, neighbours: Positions) -> "_Assignments":
        """From centroids that are sets × modules × samples."""
        count, n_modules, n_samples = centroids.shape
        r = kme(profiles, centroids.reshape(-1, n_samples)).reshape(-1, count, n_modules)
        module = r.argmax(axis=-1)
        correlation = np.clip(np.take_along_axis(r, module[..., None], -1)[..., 0], -1, 1)
        both = np.minimum(correlation, correlation[neighbours])
        together = np.where(module == module[neighbours], both, -np.inf)
        return cls(module.T.astype(np.min_scalar_type(n_modules)), correlation.T, together.T)

    def count(self, cutoff: float, n_modules: int) -> tuple[Positions, Positions]:
        """Sets × modules: the genes assigned, and those whose neighbour is there too."""
        sets = len(self.module)
        cell = self.module + n_modules * np.arange(sets)[:, None]
        assigned, kept = (
            np.bincount(cell[reach >= cutoff], minlength=sets * n_modules).reshape(sets, n_modules)
            for reach in (self.correlation, self.together)
        )
        return assigned, kept


def _random_assignments(
    shared: tuple[Profiles, Sequence[Positions], Positions, Floats, int], draws: range
) -> list[_Assignments]:
    """The assignments when the modules' genes are matched to random genes of the test."""
    profiles, members, neighbours, guess, seed = shared
    orders = np.array(
        [random_stream(seed, "in-group", draw).permutation(profiles.n_genes) for draw in draws]
    )
    centroids = [
        next(nested_eigengenes(profiles.take(orders[:, genes]), [len(genes)], guess))
        for genes in members
    ]
    stack = np.stack(centroids, axis=1)
    step = max(_VALUES_AT_ONCE // (len(members) * profiles.n_genes), 1)
    parts = (stack[start : start + step] for start in range(0, len(stack), step))
    return [_Assignments.of(profiles, part, neighbours) for part in parts]


class InGroupProportion(Displayed):
    """The share of each module's test genes whose nearest neighbour lands in the same module.

    A module's centroid is the eigengene of its genes in the test data. Every gene is assigned to
    the centroid with which it correlates most, or to none if that correlation is below `cutoff`::

        IGP = #{genes assigned to the module along with their nearest neighbour} / #{assigned}

    (Kapp and Tibshirani 2007, Biostatistics 8: 9–31, as given by Langfelder et al. 2011, PLoS
    Comput Biol 7(1): e1001057, Text S1, Eq. 51–52.) The p-value compares with `n_resamples`
    shuffles of the gene labels, from the study's seed, with new centroids for each; 0 skips it.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], negative=0, background=100))
    >>> in_group = mp.InGroupProportion(study)
    >>> int(in_group.table["assigned"].sum())
    200
    >>> in_group.at(cutoff=0.5).table["igp"].tolist()
    [1.0, 1.0]
    """

    def __init__(
        self, study: Preservation, *, cutoff: float | None = None, n_resamples: int = 200
    ) -> None:
        self.study = measures.check_study(study, "InGroupProportion")
        self.cutoff = -1.0 if cutoff is None else measures.check_between("cutoff", cutoff, -1, 1)
        self.n_resamples = whole_number("n_resamples", n_resamples, 0)
        self._profiles = measures.profiles_of(study.test, "The in-group proportion")
        self._modules: Modules = study.modules
        self._scored = np.flatnonzero(study.modules.sizes > 1)
        self._names = measures.module_index(study.modules)[self._scored]
        self._memo = measures.memo_for(study.modules, self._profiles)

    def at(self, *, cutoff: float | None) -> "InGroupProportion":
        """The same at another cutoff. Neighbours and shuffles are kept, so it only counts."""
        return InGroupProportion(self.study, cutoff=cutoff, n_resamples=self.n_resamples)

    @property
    def _neighbours(self) -> Positions:
        profiles = self._profiles
        return profiles.memo.recall("nearest neighbours", lambda: nearest_neighbours(profiles))

    @property
    def _observed(self) -> _Assignments:
        def compute() -> _Assignments:
            centroids = measures.module_eigengenes(self._profiles, self._modules)[self._scored]
            return _Assignments.of(self._profiles, centroids[None], self._neighbours)

        return self._memo.recall("in-group", compute)

    @property
    def _shuffled(self) -> list[_Assignments]:
        def compute() -> list[_Assignments]:
            profiles = self._profiles.astype(np.float32)
            members: Sequence[Positions] = [
                self._modules.members[position] for position in self._scored
            ]
            guess = first_component(self._profiles)
            shared = (profiles, members, self._neighbours, guess, self.study.seed)
            largest = max(map(len, members)) * len(guess)
            step = min(max(_VALUES_AT_ONCE // largest, 1), _MOST_DRAWS_PER_BATCH)
            draws = range(self.n_resamples)
            batches = [draws[start : start + step] for start in draws[::step]]
            label = "In-group shuffles"
            results = run_batches(_random_assignments, shared, batches, label=label)
            return [part for parts in results for part in parts]

        return self._memo.recall(("in-group", self.n_resamples, self.study.seed), compute)

    @property
    def assignments(self) -> pd.DataFrame:
        """By gene: its `module` (missing below the cutoff), `correlation` and `neighbour`."""
        genes = self._modules.genes
        table = pd.DataFrame({"module": None, "correlation": np.nan}, genes)
        if len(self._scored):
            table["correlation"] = correlation = self._observed.correlation[0]
            table["module"] = self._names[self._observed.module[0]].where(
                correlation >= self.cutoff
            )
        return table.assign(neighbour=genes[self._neighbours])

    @property
    def table(self) -> pd.DataFrame:
        """By module: `size, assigned, igp, null_mean, p_value, fdr, note`."""
        index = measures.module_index(self._modules)
        table = self._scores().reindex(index, columns=["assigned", "igp", "null_mean", "p_value"])
        table.insert(0, "size", self._modules.sizes)
        table["assigned"] = table["assigned"].fillna(0).astype(int)
        table["fdr"] = fdr(table["p_value"].to_numpy())
        table["note"] = [
            note or ("" if assigned else "no gene is assigned to it")
            for note, assigned in zip(
                measures.size_notes(self._modules), table["assigned"], strict=True
            )
        ]
        return table

    def _scores(self) -> pd.DataFrame:
        count = len(self._scored)
        if not count:
            return pd.DataFrame()
        (assigned,), (kept,) = self._observed.count(self.cutoff, count)
        igp = measures.ratio(kept, assigned)
        scores = pd.DataFrame({"assigned": assigned, "igp": igp}, self._names)
        if self.n_resamples:
            counts = [batch.count(self.cutoff, count) for batch in self._shuffled]
            null_assigned, null_kept = np.concatenate(counts, axis=1)
            null = null_kept / np.maximum(null_assigned, 1)  # a module that draws no gene scores 0
            scores["null_mean"], scores["p_value"] = null.mean(axis=0), permutation_p(igp, null)
        return scores

    def curve(self, cutoffs: Sequence[float] | None = None) -> pd.DataFrame:
        """`module, cutoff, assigned, igp` at each cutoff: by default 0, 0.05, ... 0.95."""
        chosen = np.arange(20) / 20 if cutoffs is None else cutoffs
        levels = [measures.check_between("cutoff", cutoff, -1, 1) for cutoff in chosen]
        counts = np.zeros((2, len(self._names), len(levels)), int)
        for step, cutoff in enumerate(levels if len(self._names) else []):
            counts[..., step] = np.concatenate(self._observed.count(cutoff, len(self._names)))
        assigned, kept = counts.reshape(2, -1)
        index = pd.MultiIndex.from_product([self._names, levels], names=["module", "cutoff"])
        columns = {"assigned": assigned, "igp": measures.ratio(kept, assigned)}
        return pd.DataFrame(columns, index).reset_index()

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        cutoff = "no cutoff" if self.cutoff == -1 else f"cutoff {self.cutoff:g}"
        note = f"p-values are from {self.n_resamples:,} shuffles of the gene labels."
        return f"In-group proportion, {cutoff}", self.table, [note] if self.n_resamples else []
