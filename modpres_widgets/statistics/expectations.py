"""Two yardsticks for each Zsummary: random gene sets, and the module within the reference."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.display import Displayed
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.statistics.gene_sets import random_stream
from modpres_widgets.statistics.module_measures import check_study, profiles_of
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.scores import Scores
from modpres_widgets.statistics.settings import whole_number
from modpres_widgets.statistics.summary import notes
from modpres_widgets.work import run_batches

MIN_PART_SIZE = 4
# Sets and splits differ from one another by far more than this Monte Carlo error.
_PRECISION = 0.2
# Small sets are cheap and vary most, so each size gets about this many genes' worth of sets.
_GENES_A_SIZE = 1200
_FEWEST_SETS, _MOST_SETS = 3, 12


@dataclass(frozen=True)
class _Sampling:
    """What was scored, kept with the data so that another threshold samples nothing."""

    study: Preservation
    random: Scores
    splits: list[Preservation]


class Expectations(Displayed):
    """What Zsummary could have been expected of each module, at the least and at best.

    `z_random` is the mean Zsummary, from reference to test, of random gene sets of the module's
    size. It is above 0, and can be above 10, because any genes tend to correlate alike in related
    data sets; the null of Zsummary (Langfelder et al. 2011, PLoS Comput Biol 7(1): e1001057) is
    the weaker claim that the test genes are *other* genes.

    `z_split` is the module's mean Zsummary between two disjoint parts of the reference. One has as
    many samples as the test set, or half the reference's if that is fewer; the other has the rest.
    It is optimistic for modules found in the reference, since both parts helped to find them.

    `table` has both beside `z_summary`, each with its range as `_low` and `_high`, over 3 to 12
    sets of each size (more for small ones) and `n_splits` splits. The same study at another β or
    τ samples nothing again.

    >>> import modpres_widgets as mp
    >>> expected = mp.Expectations(mp.Preservation(*mp.simulate([60], test_samples=20)))
    >>> row = expected.table.loc["M1"]
    >>> bool(row["z_random_high"] < row["z_summary"]), expected.split_sizes
    (True, (40, 20))
    """

    split_sizes: tuple[int, int] | None
    """The samples in the two parts, or None if the reference cannot be split."""

    def __init__(self, study: Preservation, *, n_splits: int = 3) -> None:
        self.study = check_study(study, "Expectations")
        self.n_splits = whole_number("n_splits", n_splits, 1)
        self.split_sizes = _split_sizes(study)
        z_summary = study.scores[0].summary()["z"]
        sizes = [len(genes) for genes in study.rows[0].members]
        sets = _random_sets(sizes, len(study.data.genes), study.seed)

        earlier: _Sampling | None = study.test.steady_memo.get("expectations")
        known = earlier.random if earlier else None
        random = study.score(sets, precision=_PRECISION, earlier=known)
        splits = self._splits(earlier)
        every = [random, *(split.scores[0] for split in splits)]
        z_random, *z_splits = run_batches(_z_summary, None, every, label="Scoring yardsticks")
        study.test.steady_memo["expectations"] = _Sampling(study, random, splits)

        by_size = _spread("z_random", z_random, [len(genes) for genes in sets]).reindex(sizes)
        rows = np.arange(len(sizes))
        by_row = _spread("z_split", np.ravel(z_splits), np.tile(rows, len(splits))).reindex(rows)
        own = pd.DataFrame({"size": study.rows[0].sizes, "z_summary": z_summary})
        parts = [part.set_axis(study.rows[0].index) for part in (own, by_size, by_row)]
        table = pd.concat(parts, axis=1).assign(note=notes(study.scores[0], study.rows[0]))
        unsplit = table["z_split"].isna() & (table["note"] == "")
        self.table = table.assign(note=table["note"].mask(unsplit, "the reference cannot be split"))

    def at(self, **changes: Any) -> "Expectations":
        """The expectations of `study.at(**changes)`."""
        return Expectations(self.study.at(**changes), n_splits=self.n_splits)

    def _splits(self, earlier: _Sampling | None) -> list[Preservation]:
        study, data = self.study, self.study.data
        if self.split_sizes is None or data.reference is None:
            return []
        if (
            earlier
            and earlier.study.data is data
            and len(earlier.splits) == self.n_splits
            and earlier.study.seed == study.seed
        ):
            names = ("network", "beta", "tau", "max_module_size")
            settings = {name: getattr(study, name) for name in names}
            return [split.at(**settings) for split in earlier.splits]
        coarse, splits = study.at(precision=_PRECISION), []
        for number in range(self.n_splits):
            order = random_stream(study.seed, "split", number).permutation(len(data.reference))
            first, second = (
                data.reference.iloc[np.sort(rows)] for rows in np.split(order, self.split_sizes[:1])
            )
            splits.append(coarse.with_data(replace(data, reference=first, test=second)))
        return splits

    @property
    def note(self) -> str:
        """What the two yardsticks are, and how far to trust the second."""
        random = "Random gene sets of a module's size show what any genes score in these data."
        if self.split_sizes is None:
            return f"{random} The reference has too few samples, or none, to be split in two."
        first, second = self.split_sizes
        fewer = second < profiles_of(self.study.test, "A split").n_samples
        return (
            f"{random} The split compares {first} and {second} samples of "
            f"{self.study.data.names[0]}. It is optimistic if the modules were found there, since "
            "both parts helped to find them and come from one experiment"
            + (", but it has fewer samples than the real comparison." if fewer else ".")
        )

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        return f"What to expect, {' → '.join(self.study.data.names)}", self.table, [self.note]


def _split_sizes(study: Preservation) -> tuple[int, int] | None:
    reference, test = study.reference.profiles, study.test.profiles
    if reference is None or test is None:
        return None
    second = min(test.n_samples, reference.n_samples // 2)
    return (reference.n_samples - second, second) if second >= MIN_PART_SIZE else None


def _random_sets(sizes: Sequence[int], total: int, seed: int) -> list[Positions]:
    sets: list[Positions] = []
    for size in sorted(set(sizes) - {0}):
        rng = random_stream(seed, "random sets", size)
        count = np.clip(_GENES_A_SIZE // size, _FEWEST_SETS, _MOST_SETS)
        sets += [np.sort(rng.choice(total, size, replace=False)) for _ in range(count)]
    return sets


def _z_summary(_: None, scores: Scores) -> Floats:
    return scores.summary()["z"]


def _spread(name: str, z: Floats, groups: Any) -> pd.DataFrame:
    table = pd.Series(z, dtype=float).groupby(np.asarray(groups, int)).agg(["mean", "min", "max"])
    return table.set_axis([name, f"{name}_low", f"{name}_high"], axis=1)
