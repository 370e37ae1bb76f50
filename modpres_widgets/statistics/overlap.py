"""Cross-tabulation of two sets of module labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError, warn
from modpres_widgets.data.findings import about_match
from modpres_widgets.data.ids import as_text
from modpres_widgets.data.labels import as_labels
from modpres_widgets.data.mismatch import explain_mismatch
from modpres_widgets.data.modules import Modules, match_labels
from modpres_widgets.display import Displayed
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.hypergeometric import log10_hypergeometric_tail
from modpres_widgets.statistics import module_measures as measures
from modpres_widgets.statistics.gene_sets import random_stream
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.settings import whole_number
from modpres_widgets.work import checkpoint

_STATISTICS = ("accuracy", "minus_log_p", "co_clustering")


class Overlap(Displayed):
    """How far each reference module reappears among the modules found in the test.

    With n genes in the reference module, and n' of them in a given proper test module::

        accuracy        the largest n' / n
        minus_log_p     the largest −log10 of Fisher's one-sided p
        co_clustering   Σ C(n', t) / C(n, t): the share of its tuplets of t genes that stay together

    The unassigned genes are compared only with the test's unassigned genes. (Langfelder et al.
    2011, PLoS Comput Biol 7(1): e1001057, Text S1, Eq. 1–5.) Each Z compares with `n_resamples`
    random gene sets of the module's size; they come from `seed`, or else the study's.

    Give a study that has `test_labels`, or two sets of labels, which are compared on the genes
    that both list.

    >>> reference = dict(zip("abcdefgh", ["red"] * 4 + ["blue"] * 3 + ["grey"]))
    >>> test = dict(zip("abcdefgh", [1, 1, 1, 2, 2, 2, 2, 0]))
    >>> overlap = Overlap(reference, test)
    >>> overlap.table.loc["red", ["best_match", "accuracy", "co_clustering"]].tolist()
    ['1', np.float64(0.75), np.float64(0.5)]
    >>> overlap.genes("red", 2)
    ['d']
    """

    def __init__(
        self,
        study: Any,
        test_labels: Any = None,
        *,
        tuplet_size: int = 2,
        n_resamples: int = 2000,
        seed: int | None = None,
        unassigned: Any = None,
    ) -> None:
        self.tuplet_size = whole_number("tuplet_size", tuplet_size, 2)
        self.n_resamples = whole_number("n_resamples", n_resamples, 2)
        self.study = study if isinstance(study, Preservation) else None
        if isinstance(study, Preservation):
            self._reference, self._test = _modules_of(study, test_labels, unassigned)
            seed = study.seed if seed is None else seed
        else:
            self._reference, self._test = _modules_from(study, test_labels, unassigned)
        self.seed = whole_number("seed", 0 if seed is None else seed, 0)
        self._memo = measures.memo_for(self._reference, self._test)
        self._rows = _names(self._reference, "module")
        self._columns = _names(self._test, "test_module")
        self._total = len(self._reference.genes)
        self._sizes = np.append(self._reference.sizes, len(self._reference.unassigned))
        self._test_sizes = np.append(self._test.sizes, len(self._test.unassigned))

    @property
    def _counts(self) -> Positions:
        def compute() -> Positions:
            return (_indicator(self._reference).T @ _indicator(self._test)).toarray()

        return self._memo.recall("counts", compute)

    @property
    def _log10_p(self) -> Floats:
        sizes = (self._sizes[:, None], self._test_sizes, self._total)
        return self._memo.recall("p", lambda: log10_hypergeometric_tail(self._counts, *sizes))

    @property
    def counts(self) -> pd.DataFrame:
        """Shared genes, reference modules × test modules, with the unassigned last on both."""
        return pd.DataFrame(self._counts, self._rows, self._columns, copy=True)

    @property
    def log10_p(self) -> pd.DataFrame:
        """log10 of Fisher's one-sided p for each of `counts`."""
        return pd.DataFrame(self._log10_p, self._rows, self._columns, copy=True)

    @property
    def cells(self) -> pd.DataFrame:
        """The matrices as one long table: `module, test_module, count, expected, log10_p`."""
        columns = {
            "count": self._counts.ravel(),
            "expected": np.outer(self._sizes, self._test_sizes).ravel() / self._total,
            "log10_p": self._log10_p.ravel(),
        }
        index = pd.MultiIndex.from_product([self._rows, self._columns])
        return pd.DataFrame(columns, index).reset_index()

    def genes(self, module: object, test_module: object) -> list[str]:
        """The genes that a reference module and a test module share."""
        first, second = (
            modules.unassigned if as_text(name) == modules.unassigned_name else modules[name]
            for modules, name in ((self._reference, module), (self._test, test_module))
        )
        return self._reference.genes[np.intersect1d(first, second)].tolist()

    @property
    def table(self) -> pd.DataFrame:
        """By reference module, the unassigned last: best matches, the statistics and their Z."""
        key = ("table", self.tuplet_size, self.n_resamples, self.seed)
        return self._memo.recall(key, self._tabulate).copy()

    def _tabulate(self) -> pd.DataFrame:
        is_proper = np.arange(len(self._columns)) < len(self._test)
        proper, unassigned = is_proper & (self._test_sizes > 0), ~is_proper
        null = _RandomOverlaps(self._test, self.n_resamples, self.seed)
        moments: dict[tuple[int, bool], tuple[Floats, Floats]] = {}
        rows = []
        for position, size in enumerate(self._sizes):
            checkpoint()
            is_module = position < len(self._reference)
            candidates = np.flatnonzero(proper if is_module else unassigned)
            if not size or not len(candidates):
                reason = (
                    "the test has no proper module" if size else "none of its genes is compared"
                )
                rows.append({"size": size, "note": reason})
                continue
            if (size, is_module) not in moments:
                draws = self._statistics(null.draw(size)[:, candidates], size, candidates)
                # Rounding leaves constant draws a spread, which would give a Z.
                spread = np.where(np.ptp(draws, axis=1) > 0, draws.std(axis=1, ddof=1), 0)
                moments[size, is_module] = draws.mean(axis=1), spread
            rows.append(self._row(position, candidates, *moments[size, is_module]))
        columns = ["size", "best_match", "overlap", "accuracy", "most_significant_match"]
        columns += [*_STATISTICS[1:], *(f"z_{name}" for name in _STATISTICS), "note"]
        table = pd.DataFrame(rows, self._rows, columns)
        return table.assign(overlap=table["overlap"].fillna(0).astype(int))

    def _row(
        self, position: int, candidates: Positions, mean: Floats, spread: Floats
    ) -> dict[str, Any]:
        size, names = self._sizes[position], self._columns[candidates]
        counts, log10_p = self._counts[position, candidates], self._log10_p[position, candidates]
        observed = self._statistics(counts[None], size, candidates)[:, 0]
        z = measures.ratio(observed - mean, spread)
        note = ""
        if size < self.tuplet_size:
            note = f"co-clustering needs {self.tuplet_size} genes, and it has {size}"
        elif np.isnan(z).any():
            note = "no Z where every random gene set scores the same"
        return {
            "size": size,
            "best_match": names[np.lexsort((log10_p, -counts))[0]] if counts.any() else None,
            "overlap": counts.max(),
            "most_significant_match": names[log10_p.argmin()] if counts.any() else None,
            **dict(zip(_STATISTICS, observed, strict=True)),
            **{f"z_{name}": value for name, value in zip(_STATISTICS, z, strict=True)},
            "note": note,
        }

    def _statistics(self, counts: Positions, size: int, candidates: Positions) -> Floats:
        """The three statistics × gene sets, from counts that are gene sets × candidates."""
        # Draws repeat a narrow range of counts, so each is worked out once.
        least = counts.min(axis=0)
        steps = counts - least
        possible = np.minimum(least + np.arange(steps.max() + 1)[:, None], counts.max(axis=0))
        log10_p = log10_hypergeometric_tail(
            possible, size, self._test_sizes[candidates], self._total
        )
        together = np.full(possible.shape, 1.0 if size >= self.tuplet_size else np.nan)
        for taken in range(min(self.tuplet_size, size)):
            together *= np.maximum(possible - taken, 0) / (size - taken)
        return np.array(
            [
                counts.max(axis=1) / size,
                0 - np.take_along_axis(log10_p, steps, axis=0).min(axis=1),
                np.take_along_axis(together, steps, axis=0).sum(axis=1),
            ]
        )

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        note = "The best match shares the most genes. The last row is the unassigned genes."
        return f"Overlap with the test's modules, on {self._total:,} genes", self.table, [note]


class _RandomOverlaps:
    """How many genes of a random set fall in each test module, and among the unassigned."""

    def __init__(self, test: Modules, n_resamples: int, seed: int) -> None:
        # Genes that are in the same modules are interchangeable, so only their number is drawn.
        indicator = _indicator(test)
        modules_of = np.split(indicator.indices, indicator.indptr[1:-1])
        kinds = pd.factorize(np.array([each.tobytes() for each in modules_of], dtype=object))[0]
        _, example, self._genes_of_kind = np.unique(kinds, return_index=True, return_counts=True)
        self._modules_of_kind = indicator[example]
        self._n_resamples, self._seed = n_resamples, seed

    def draw(self, size: int) -> Positions:
        rng = random_stream(self._seed, "overlap", int(size))
        quicker: Any = "count" if size < 10 * len(self._genes_of_kind) else "marginals"
        drawn = rng.multivariate_hypergeometric(
            self._genes_of_kind, size, self._n_resamples, method=quicker
        )
        return drawn @ self._modules_of_kind


def _indicator(modules: Modules) -> Any:
    """Sparse genes × modules, with a last column for the unassigned."""
    from scipy import sparse

    unassigned = np.zeros((len(modules.genes), 1))
    unassigned[modules.unassigned] = 1
    both = sparse.hstack([modules.indicator(), sparse.csr_array(unassigned)], format="csr")
    return both.astype(np.int64)


def _names(modules: Modules, axis: str) -> pd.Index:
    return pd.Index([*modules.names, modules.unassigned_name], name=axis, dtype=str)


def _modules_of(study: Preservation, test_labels: Any, unassigned: Any) -> tuple[Modules, Modules]:
    if test_labels is not None or unassigned is not None:
        raise InputError("A study has its own labels. Use Overlap(study.at(test_labels=...)).")
    if study.data.test_modules is None:
        raise InputError(
            "Overlap needs modules found in the test data. Use study.at(test_labels=...), "
            "for example with detect_modules(test).labels."
        )
    return study.modules, study.data.test_modules


def _modules_from(labels: Any, test_labels: Any, unassigned: Any) -> tuple[Modules, Modules]:
    if test_labels is None:
        raise InputError("Overlap takes a study with test_labels, or two sets of labels.")
    first, second = as_labels(labels), as_labels(test_labels)
    genes = first.index.unique().intersection(second.index.unique()).sort_values()
    sides = {"the reference labels": first.index.unique(), "the test labels": second.index.unique()}
    if genes.empty:
        raise InputError(f"The two sets of labels share no gene. {explain_mismatch(sides)}")
    shared = about_match("labels", f"The labels share {len(genes):,} genes.", len(genes), sides)
    if shared.level == "warning":
        warn(shared.text)
    return (
        match_labels(first, genes, unassigned=unassigned),
        match_labels(second, genes, unassigned=unassigned),
    )
