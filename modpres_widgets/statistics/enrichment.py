"""Over-representation of each module in the user's gene sets."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_ids, listed
from modpres_widgets.data.labels import as_labels
from modpres_widgets.data.mismatch import explain_mismatch
from modpres_widgets.data.read_labels import read_labels
from modpres_widgets.display import Displayed
from modpres_widgets.network.hypergeometric import log10_hypergeometric_tail
from modpres_widgets.statistics import module_measures as measures
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.settings import whole_number
from modpres_widgets.statistics.significance import log10_fdr
from modpres_widgets.work import Memo

_GENE_IDS = "gene"
_NO_NAME = ("", "0", "-", "--", "---", "NA", "N/A")


class Enrichment(Displayed):
    """Which gene sets each module holds more of than chance would give.

    With N analysed genes, n of them in the module and m in the set, the p-value of an overlap of
    k is the hypergeometric tail P(K ≥ k), Fisher's one-sided test. The FDR is Benjamini and
    Hochberg's (1995, J R Stat Soc B 57: 289–300) over all modules and sets. N counts the study's
    genes, never the genome: genes chosen for being expressed are enriched before any clustering.

    Parameters
    ----------
    gene_sets
        A GMT file, a dict from name to genes, or what `read_labels` returns.
    ids
        The annotation column that holds the sets' kind of id, or a Series or dict from gene to
        such an id. By default, the gene ids or the column that matches most. Probes of one gene
        count once, and those without an id are left out.
    ignore_case
        By default, case is ignored only if that more than doubles the matches, as it does for
        mouse symbols in human sets.
    min_size, max_size
        Test only the sets with this many analysed genes.

    Examples
    --------
    >>> import modpres_widgets as mp
    >>> reference, test, labels = mp.simulate([40, 30], background=100)
    >>> pathways = {"first": labels.index[:25], "last": labels.index[-25:]}
    >>> enrichment = mp.Enrichment(mp.Preservation(reference, test, labels), pathways)
    >>> enrichment.table.loc[0, ["module", "gene_set"]].tolist()
    ['M1', 'first']
    """

    def __init__(
        self,
        study: Preservation,
        gene_sets: Any,
        *,
        ids: Any = None,
        ignore_case: bool | None = None,
        min_size: int = 1,
        max_size: int | None = None,
    ) -> None:
        self.study = measures.check_study(study, "Enrichment")
        whole_number("min_size", min_size, 1)
        most = np.inf if max_size is None else whole_number("max_size", max_size, min_size)
        labels = _read(gene_sets)
        self.ids, self.ignore_case, names = _best_names(study, labels.index, ids, ignore_case)

        keys, listed_keys = (
            each.str.casefold() if self.ignore_case else each for each in (names, labels.index)
        )
        named = np.flatnonzero(names != "")
        codes, universe = pd.factorize(keys[named])
        self._universe = names[named[np.unique(codes, return_index=True)[1]]]
        self.n_genes = len(universe)
        gene_to_name = _incidence(codes, named, (len(universe), len(names)))
        self._in_module = ((gene_to_name @ study.modules.indicator()) > 0).astype(int).tocsc()

        set_codes, set_names = pd.factorize(labels, sort=True)
        found = universe.get_indexer(listed_keys)
        in_set = _incidence(
            found[found >= 0], set_codes[found >= 0], (len(universe), len(set_names))
        )
        sizes = in_set.sum(axis=0)
        tested = np.flatnonzero((sizes >= min_size) & (sizes <= most))
        if not len(tested):
            raise InputError(
                f"No gene set is within min_size and max_size: they have from {sizes.min()} to "
                f"{sizes.max()} of the analysed genes."
            )
        self._in_set, self._set_names = in_set.tocsc()[:, tested], set_names[tested]
        self.n_skipped = len(set_names) - len(tested)
        self._memo = Memo()

    @property
    def table(self) -> pd.DataFrame:
        """A row for each module and gene set, the most significant first."""
        return self._memo.recall("table", self._tabulate).copy()

    def _tabulate(self) -> pd.DataFrame:
        modules = self.study.modules
        overlap = (self._in_module.T @ self._in_set).toarray()
        module_size, set_size = self._in_module.sum(axis=0)[:, None], self._in_set.sum(axis=0)
        expected = module_size * set_size / self.n_genes
        log10_p = log10_hypergeometric_tail(overlap, module_size, set_size, self.n_genes)
        log10_p = np.where(module_size > 0, log10_p, np.nan)
        columns = {
            "overlap": overlap,
            "module_size": module_size,
            "set_size": set_size,
            "expected": expected,
            "fold_enrichment": measures.ratio(overlap, expected),
            "p_value": 10**log10_p,
            "log10_p": log10_p,
            "fdr": 10 ** log10_fdr(log10_p),
            "note": np.where(module_size > 0, "", "it has no analysed gene with an id").astype("O"),
        }
        index = pd.MultiIndex.from_product(
            [modules.names, self._set_names], names=["module", "gene_set"]
        )
        flat = {name: np.broadcast_to(x, overlap.shape).ravel() for name, x in columns.items()}
        table = pd.DataFrame(flat, index).reset_index()
        return table.sort_values("log10_p", kind="stable", ignore_index=True)

    def genes(self, module: object, gene_set: str) -> list[str]:
        """The genes that a module and a set share, under the ids by which they were matched."""
        if gene_set not in self._set_names:
            raise InputError(f"{gene_set!r} is not among the sets: {listed(self._set_names)}.")
        own = self._in_module[:, [self.study.modules.position(module)]].indices
        others = self._in_set[:, [self._set_names.get_loc(gene_set)]].indices
        return sorted(self._universe[np.intersect1d(own, others)])

    def top(self, module: object, n: int = 10) -> pd.DataFrame:
        """The `n` best rows of `table` in which this module has genes, with those `genes`."""
        modules, table = self.study.modules, self._memo.recall("table", self._tabulate)
        name = modules.names[modules.position(module)]
        best = table[(table["module"] == name) & (table["overlap"] > 0)]
        best = best.head(whole_number("n", n, 1)).reset_index(drop=True)
        return best.assign(genes=[", ".join(self.genes(name, each)) for each in best["gene_set"]])

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        best = self.table.drop_duplicates("module").set_index("module")
        matched = np.count_nonzero(self._in_set.sum(axis=1))
        note = (
            f"{len(self._set_names):,} sets were tested against {self.n_genes:,} analysed genes, "
            f"of which {matched:,} are in a set. They were matched by {self.ids!r}"
            f"{', ignoring case' if self.ignore_case else ''}. See .table and .top(module)."
        )
        shown = best[["gene_set", "overlap", "set_size", "fold_enrichment", "p_value", "fdr"]]
        return "The most enriched gene set of each module", shown, [note]


def _read(gene_sets: Any) -> pd.Series:
    if isinstance(gene_sets, str | PathLike):
        gene_sets = read_labels(gene_sets)
    if isinstance(gene_sets, list | tuple | set | pd.Index):
        raise InputError("gene_sets must name each set, as in {'my set': genes}, or be a GMT file.")
    labels = as_labels(gene_sets)
    return labels[labels != ""]


def _incidence(rows: Any, columns: Any, shape: tuple[int, int]) -> Any:
    from scipy import sparse

    return (sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape) > 0).astype(int)


def _best_names(
    study: Preservation, wanted: pd.Index, ids: Any, ignore_case: bool | None
) -> tuple[str, bool, pd.Index]:
    """Which ids to match by, whether to ignore case, and each gene's id of that kind, or ""."""
    wanted = wanted.unique()
    folded = wanted.str.casefold().unique()
    candidates, choices = _candidates(study, ids), []
    for source, names in candidates.items():
        exact, loose = wanted.isin(names).sum(), folded.isin(names.str.casefold()).sum()
        fold = bool(loose > 2 * exact) if ignore_case is None else ignore_case
        choices.append((loose if fold else exact, source, fold))
    count, source, fold = max(choices, key=lambda choice: choice[0])
    if not count:
        sides = {"the gene sets": wanted, "the data": candidates[source].drop("", errors="ignore")}
        raise InputError(
            f"No gene of the sets is in the data. {explain_mismatch(sides)} To translate the "
            "data's ids, pass ids= with an annotation column, or a Series from gene to id."
        )
    return source, fold, candidates[source]


def _candidates(study: Preservation, ids: Any) -> dict[str, pd.Index]:
    genes, annotation = study.modules.genes, study.data.annotation
    if ids is not None and not isinstance(ids, str):
        if not isinstance(ids, pd.Series | dict):
            raise InputError("ids must name an annotation column, or map each gene to an id.")
        given = as_labels(ids)
        return {"ids": _names(given[~given.index.duplicated()].reindex(genes))}
    columns = {str(name): _names(values) for name, values in annotation.reindex(genes).items()}
    candidates = {_GENE_IDS: genes} | columns
    if ids is not None and ids not in candidates:
        raise InputError(f"ids={ids!r} is no annotation column. Use {listed(candidates, 20)}.")
    return candidates if ids is None else {ids: candidates[ids]}


def _names(values: pd.Series) -> pd.Index:
    """An annotation as ids: the first of "A /// B", and "" for the usual marks of none."""
    names = as_ids(values).str.replace(r"\s*///.*", "", regex=True)
    return names.where(~names.isin(_NO_NAME), "")
