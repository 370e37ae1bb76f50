"""Has a module's co-expression changed? A test that shuffles samples between the groups."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import counted, listed
from modpres_widgets.data.match import Matched, match
from modpres_widgets.display import Displayed
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.eigengenes import eigengene
from modpres_widgets.network.profiles import Profiles
from modpres_widgets.statistics.module_measures import profiles_of
from modpres_widgets.statistics.pooled_samples import PooledSamples, Strata, stratum_codes
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.settings import whole_number
from modpres_widgets.statistics.shuffled_modules import ShuffledModule, Shuffles, fisher_drop
from modpres_widgets.statistics.significance import fdr, permutation_p
from modpres_widgets.work import progress, run_batches, single_threaded_blas

MIN_GENES = 3
_BATCH = 64
_SEARCHES = 128
_FIRST_ROUND = 256
# A module is settled once this many shuffles, and this share of them, outdo it both ways.
_SETTLED_COUNT = 40
_SETTLED_SHARE = 0.05
# An outlier holds this share of an eigengene's variance, and is 3.5 standard deviations out.
_OUTLIER_SHARE, _OUTLIER_SQUARE = 0.15, 3.5**2
_MEASURES = ["cor_reference", "cor_test", "effect", "optimism", "chance_low", "chance_high"]


class ChangeTest(Displayed):
    """Test whether each module is more, or less, tightly co-expressed in the test group.

    The statistic is atanh(r̄_reference) − atanh(r̄_test), where r̄ is the mean over the module's
    gene pairs of sᵢ·sⱼ·rᵢⱼ, and sᵢ is a gene's sign on the module's first component. Each gene is
    first turned into normal scores of its ranks within each group, so that a shift, a change of
    scale or an outlier is not read as a change. Samples are then shuffled between the groups.

    A module found in the reference fits that group's noise, and so looks weaker in any other. By
    default the test measures that optimism: in 128 shuffles it searches all genes for the module
    anew, and sees how much more the set so found loses. The observed loss must exceed chance by
    that much; likewise a gain, for the weaker part of a cluster that was cut in two. This needs no
    knowledge of how the modules were found, and errs towards "no evidence of change". Pass all the
    genes that they were found among, and as `reference` the group that they were found in.

    The p-value is two-sided: 2 · (1 + shuffles as extreme) / (1 + shuffles), for a loss (signs from
    the reference) or a gain (signs from the test group). Shuffling stops early for a module whose
    p-value is plainly above 0.1. For the 1, see Phipson and Smyth (2010), Stat Appl Genet Mol
    Biol 9: 39.

    Parameters
    ----------
    reference, test, labels, unassigned : as for `Preservation`; or else a study alone, whose
        data and modules are tested. Its β plays no part.
    n_resamples : the most shuffles. By default 1,999, or 100 a module up to 19,999, so that one
        changed module alone can pass the FDR.
    seed : the same seed gives the same table, on any number of threads or workers. By default
        the study's, or 0.
    independent : the modules owe nothing to these samples (pathways, say), so skip the search.
        Quicker and more sensitive, but not valid for modules found in either group.
    strata : sample id → batch, donor or the like, or a tuple of two (reference, test). Samples
        are shuffled within strata only, and weighted so that both groups have the same mix.
    alpha : the FDR at or below which a module is called changed.
    executor : a `concurrent.futures.Executor` or Dask client to shuffle on.

    Attributes
    ----------
    table : by module: `size`; r̄ as `cor_reference` and `cor_test`; their difference, `effect`;
        the `optimism` allowed for in `cor_reference`; `chance_low` and `chance_high`, between
        which 95% of effects lie when nothing has changed, optimism included;
        `p_value`, `fdr`, `verdict`; the `n_resamples` that it took, and a `note`.

    Examples
    --------
    >>> import modpres_widgets as mp
    >>> data = mp.simulate([60, 40], correlation=0.6, test_correlation=[0.6, 0.1], background=50)
    >>> mp.ChangeTest(*data, n_resamples=199).table["verdict"].to_dict()
    {'M1': 'no evidence of change', 'M2': 'weakened'}
    """

    def __init__(
        self,
        reference: Any,
        test: Any = None,
        labels: Any = None,
        *,
        n_resamples: int | None = None,
        seed: int | None = None,
        independent: bool = False,
        strata: Strata | None = None,
        alpha: float = 0.05,
        unassigned: Any = None,
        executor: Executor | None = None,
    ) -> None:
        data, usual_seed = _data_and_seed(reference, test, labels, unassigned)
        seed = usual_seed if seed is None else seed
        if data.reference is None or data.test is None or data.modules is None:
            raise InputError("ChangeTest needs a reference, a test set and module labels.")
        sizes = pd.Series(data.modules.sizes, pd.Index(data.modules.names, name="module"))
        scored = sizes.index[sizes >= MIN_GENES]
        if n_resamples is None:
            n_resamples = int(np.clip(100 * len(scored), 2000, 20_000)) - 1
        _check(n_resamples, seed, independent, alpha)
        self.n_resamples, self.seed, self.alpha = n_resamples, seed, alpha
        self.independent, self.names = independent, data.names

        stratum = stratum_codes(strata, data.reference.index, data.test.index)
        self._left_out = int((stratum < 0).sum())
        members = [data.modules[name] for name in scored]
        genes = np.arange(len(data.genes))
        if independent and members:
            genes = np.unique(np.concatenate(members))
        with single_threaded_blas():
            groups = data.reference.to_numpy()[:, genes], data.test.to_numpy()[:, genes]
            pool = PooledSamples.of(*groups, stratum)
            modules = [ShuffledModule.of(pool, np.searchsorted(genes, each)) for each in members]
            as_given = Shuffles(pool, pool.in_reference[None])
            observed = [as_given.correlations(module) for module in modules]
        optimism: Floats = np.zeros((len(modules), 2, 1))
        if modules and not independent:
            optimism = _optimism(pool, modules, seed, executor)
        # What a shuffle's loss and gain must reach.
        marks = [fisher_drop(r) - bias for r, bias in zip(observed, optimism, strict=True)]
        nulls = self._shuffle(pool, modules, marks, executor)
        rows = list(map(_measure, observed, optimism, marks, nulls))
        columns = [*_MEASURES, "p_value", "gained", "n_resamples"]
        measured = pd.DataFrame(rows, scored, columns, dtype=float)
        measured["note"] = _outlier_notes((data.reference, data.test), data.names, members)
        self.table = self._tabulate(sizes, measured)

    def _shuffle(
        self,
        pool: PooledSamples,
        modules: list[ShuffledModule],
        marks: Sequence[Floats],
        executor: Executor | None,
    ) -> list[Floats]:
        """Each module's losses and gains, 2 × shuffles, drawn in rounds until it is settled."""
        nulls: list[Floats] = [np.empty((2, 0), np.float32) for _ in modules]
        unsettled, done = list(range(len(modules))), 0
        with progress("Shuffling samples", self.n_resamples) as advance:
            while unsettled and done < self.n_resamples:
                stop = min(max(3 * done, _FIRST_ROUND), self.n_resamples)
                batches = [(at, min(_BATCH, stop - at)) for at in range(done, stop, _BATCH)]
                shared = pool, [modules[q] for q in unsettled], self.seed
                drawn = []
                for drops in run_batches(_draw, shared, batches, executor=executor):
                    drawn.append(drops)
                    advance(drops.shape[-1])
                for q, drops in zip(unsettled, np.concatenate(drawn, axis=-1), strict=True):
                    nulls[q] = np.hstack([nulls[q], drops])
                unsettled = [q for q in unsettled if not _settled(marks[q], nulls[q])]
                done = stop
            advance(self.n_resamples - done)
        return nulls

    def _tabulate(self, sizes: pd.Series, measured: pd.DataFrame) -> pd.DataFrame:
        measured = measured.reindex(sizes.index)
        table = measured[[*_MEASURES, "p_value"]].assign(fdr=fdr(measured["p_value"].to_numpy()))
        table.insert(0, "size", sizes)
        unscored, changed = sizes < MIN_GENES, table["fdr"] <= self.alpha * (1 + 1e-9)
        table["verdict"] = np.select(
            [unscored, ~changed, measured["gained"] == 1],
            ["not scored", "no evidence of change", "strengthened"],
            "weakened",
        )
        table["n_resamples"] = measured["n_resamples"].fillna(0).astype(int)
        table["note"] = np.select(
            [unscored, ~changed & (table["p_value"] < 2.5 / (self.n_resamples + 1))],
            [
                f"fewer than {MIN_GENES} of its genes are in both data sets",
                "no shuffle was as extreme: raise n_resamples",
            ],
            measured["note"].to_numpy(object),
        )
        return table

    @property
    def note(self) -> str:
        """What the verdicts rest on."""
        basis = (
            "The modules are taken to owe nothing to these samples."
            if self.independent
            else f"Modules found in {self.names[0]} look weaker anywhere else; the test allows "
            "for that, the effect does not."
        )
        left_out = f" {counted(self._left_out, 'sample')} left out: stratum in one group only."
        return (
            f"Verdicts at FDR {self.alpha:g}. {basis} No evidence of change does not show that "
            f"there is none.{left_out if self._left_out else ''}"
        )

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        title = f"Change in co-expression, {self.names[0]} → {self.names[1]}"
        return title, self.table, [self.note]


def _data_and_seed(reference: Any, test: Any, labels: Any, unassigned: Any) -> tuple[Matched, int]:
    if not isinstance(reference, Preservation):
        return match(reference, test, labels, unassigned=unassigned), 0
    if any(given is not None for given in (test, labels, unassigned)):
        raise InputError("A study has its own test data and labels: write ChangeTest(study).")
    profiles_of(reference.reference, "ChangeTest")
    return reference.data, reference.seed


def _check(n_resamples: object, seed: object, independent: object, alpha: Any) -> None:
    whole_number("n_resamples", n_resamples, 1)
    whole_number("seed", seed, 0)
    if not isinstance(independent, bool | np.bool_):
        raise InputError(f"independent must be True or False, not {independent!r}.")
    if not isinstance(alpha, Real) or not 0 < float(alpha) < 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha!r}.")


def _outlier_notes(
    tables: Sequence[pd.DataFrame], names: Sequence[str], members: Sequence[Positions]
) -> list[str]:
    """Why a module that is tight by Pearson's correlation can be loose here."""
    notes: list[list[str]] = [[] for _ in members]
    for name, table in zip(names, tables, strict=True):
        profiles = Profiles.of(table)
        for found, genes in zip(notes, members, strict=True):
            shares = eigengene(profiles.take(genes)) ** 2
            outliers = shares > max(_OUTLIER_SHARE, _OUTLIER_SQUARE / len(table))
            if shares[outliers].sum() > 0.5:
                found.append(f"{listed(table.index[outliers])} in {name}")
    template = "most of its variation is in {}; the test discounts outlying samples"
    return [template.format(" and ".join(found)) if found else "" for found in notes]


def _optimism(
    pool: PooledSamples, modules: list[ShuffledModule], seed: int, executor: Executor | None
) -> Floats:
    """Modules × (loss, gain) × 1: what being found in the reference adds, at the worst step."""
    count = _BATCH // 2
    batches = [(first, count) for first in range(0, _SEARCHES, count)]
    shared = pool, modules, seed
    label = "Finding the modules in shuffled samples"
    losses = list(run_batches(_search, shared, batches, label=label, executor=executor))
    by_step = np.concatenate(losses, axis=-1).mean(axis=-1)
    return np.stack([by_step, -by_step], axis=1).max(axis=-1, initial=0, keepdims=True)


def _measure_batch(
    measure: Callable[[Shuffles, list[ShuffledModule]], Floats],
    stream: int,
    shared: tuple[PooledSamples, list[ShuffledModule], int],
    batch: tuple[int, int],
) -> Floats:
    """One batch of shuffles, seeded by its place, so that it is the same whoever runs it."""
    pool, modules, seed = shared
    first, count = batch
    shuffles = Shuffles(pool, pool.shuffle(np.random.default_rng([seed, stream, first]), count))
    return measure(shuffles, modules)


_search = partial(_measure_batch, Shuffles.searched_losses, 0)
_draw = partial(_measure_batch, Shuffles.drops, 1)


def _settled(marks: Floats, null: Floats) -> bool:
    outdone = (null >= marks).sum(axis=1).min()
    return bool(outdone >= max(_SETTLED_COUNT, _SETTLED_SHARE * null.shape[1]))


def _measure(observed: Floats, optimism: Floats, marks: Floats, null: Floats) -> list[float]:
    """A module's `_MEASURES`, its p-value, whether that is for a gain, and its shuffles."""
    p_loss, p_gain = permutation_p(marks[:, 0], null.T)
    loss, gain = fisher_drop(observed)[:, 0]
    gained = gain > loss and p_gain < p_loss
    reference, test = (observed[1, ::-1, 0] if gained else observed[0, :, 0]).clip(-1, 1).tolist()
    chance_loss, chance_gain = np.quantile(null, 0.975, axis=1)
    level = np.arctanh(np.clip(reference, -0.9999, 0.9999))
    flattered, slighted = optimism[:, 0]
    shifts = [-flattered, -flattered - chance_loss, slighted + chance_gain]
    fair, low, high = np.tanh(level + np.array(shifts))
    sizes = [test - reference, np.tanh(level) - fair, low - reference, high - reference]
    p_value = min(2 * (p_gain if gained else p_loss), 1)
    return [reference, test, *sizes, p_value, gained, null.shape[1]]
