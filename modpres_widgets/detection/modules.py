"""Find modules in one data set, and cut the tree again."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError, check_choice
from modpres_widgets.data.ids import counted, listed
from modpres_widgets.data.modules import Modules, match_labels
from modpres_widgets.detection.cut_settings import CutSettings
from modpres_widgets.detection.expression import Expression
from modpres_widgets.detection.inputs import Ids, from_expression, network_of
from modpres_widgets.detection.memory import check_memory
from modpres_widgets.detection.names import UNASSIGNED, colour_names, label_numbers, names_after
from modpres_widgets.detection.similarity import DISSIMILARITIES
from modpres_widgets.detection.steps import cut_branches, grow, height_of_cut, refine
from modpres_widgets.detection.tree import GeneTree
from modpres_widgets.display import Displayed
from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.profiles import check_correlation

_NEEDS_EXPRESSION = "Eigengenes and min_kme need the expression table as well as the adjacency."


@dataclass(frozen=True, eq=False)
class _Source:
    """What every cut of one tree shares."""

    tree: GeneTree
    ids: Ids
    expression: Expression | None
    adjacency: Adjacency
    correlation: str
    dissimilarity: str
    ready_made: bool


class ModuleTree(Displayed):
    """The modules that `detect_modules` found, with the tree that they were cut from.

    Attributes
    ----------
    genes
        The leaves of the tree: the usable genes, sorted by id.
    cut, min_size, deep_split, assign, merge_height, min_kme
        The settings of this cut.
    cut_height
        The height at which the tree was cut, whether given or chosen.
    network, beta, tau, correlation, dissimilarity
        The settings of the tree.

    Examples
    --------
    >>> import modpres_widgets as mp
    >>> tree = mp.detect_modules(mp.simulate([120, 80, 40], background=0)[0])
    >>> tree.table["size"].to_dict()
    {'turquoise': 120, 'blue': 80, 'brown': 40}
    >>> list(tree.recut(min_size=60).table.index)
    ['turquoise', 'blue']
    """

    def __init__(self, source: _Source, cut: CutSettings, namesakes: Modules | None = None) -> None:
        self._source, self._cut, self._namesakes = source, cut, namesakes
        self.genes, self.dissimilarity = source.ids.genes, source.dissimilarity
        self.network, self.correlation = source.adjacency.network, source.correlation
        self.beta = None if source.ready_made else source.adjacency.beta
        self.tau = source.adjacency.tau
        self.cut, self.min_size, self.deep_split = cut.cut, cut.min_size, cut.deep_split
        self.assign, self.merge_height, self.min_kme = cut.assign, cut.merge_height, cut.min_kme
        self.cut_height = height_of_cut(source.tree, cut)

        self._members = self._unmerged = cut_branches(source.tree, cut)
        if source.expression is not None:
            signed = source.adjacency.signed
            self._members = refine(self._unmerged, source.expression, cut, signed=signed)
        elif cut.min_kme:
            raise InputError(_NEEDS_EXPRESSION)
        self._names = self._names_of(self._members)

    @property
    def labels(self) -> pd.Series:
        """Gene → module, for every gene of the table and in its order; "grey" is no module."""
        return self._labelled(self._members, self._names, self._cut)

    @property
    def unmerged_labels(self) -> pd.Series:
        """The labels as the tree was cut, before merging and the removal of genes with low kME."""
        unrefined = replace(self._cut, merge_height=0, min_kme=0)
        return self._labelled(self._unmerged, self._names_of(self._unmerged), unrefined)

    @property
    def table(self) -> pd.DataFrame:
        """A row a module, the largest first: its `size`, and the `branches` merged into it."""
        branch = label_numbers(self._unmerged, len(self.genes))
        columns = {
            "size": [len(members) for members in self._members],
            "branches": [len(np.unique(branch[members])) for members in self._members],
        }
        return pd.DataFrame(columns, pd.Index(self._names, name="module", dtype=str), dtype=int)

    @property
    def eigengenes(self) -> pd.DataFrame:
        """Samples × modules: each module's first principal component, of unit length."""
        expression, samples = self._source.expression, self._source.ids.samples
        if expression is None:
            raise InputError(_NEEDS_EXPRESSION)
        vectors = [expression.eigengene(members) for members in self._members]
        values = np.reshape(vectors, (len(vectors), len(samples))).T
        return pd.DataFrame(values, samples, pd.Index(self._names, name="module", dtype=str))

    @property
    def linkage(self) -> Floats:
        """The tree over `genes`, in the format of `scipy.cluster.hierarchy`."""
        return self._source.tree.linkage.copy()

    @property
    def leaf_order(self) -> Positions:
        """Positions in `genes`, from left to right in the dendrogram."""
        return self._source.tree.leaf_order

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords with which `detect_modules` gives these modules."""
        names = ("network", "beta", "tau", "correlation", "dissimilarity")
        return {name: getattr(self, name) for name in names} | asdict(self._cut)

    def recut(self, **changes: Any) -> "ModuleTree":
        """Cut the same tree with other settings, in a small fraction of the time.

        Takes `cut`, `min_size`, `deep_split`, `cut_height`, `assign`, `merge_height` and `min_kme`.
        What is not given stays as it is; `cut_height=None` goes back to the default.
        """
        if unknown := changes.keys() - asdict(self._cut).keys():
            raise TypeError(
                f"recut() takes {listed(asdict(self._cut), 10)}, not {listed(sorted(unknown))}. "
                "Another network needs another call of detect_modules()."
            )
        return ModuleTree(self._source, replace(self._cut, **changes), self._namesakes)

    def named_after(self, labels: Any, *, unassigned: Any = None) -> "ModuleTree":
        """The same modules, each named after its best match among the reference `labels`.

        Pairs are taken in order of Fisher's p, while that is under 0.05 after Bonferroni's
        correction, and no name is used twice. The other modules get colours that `labels` lacks.
        Later re-cuts are named in the same way.

        >>> import modpres_widgets as mp
        >>> _, test, labels = mp.simulate([120, 80], background=0)
        >>> list(mp.detect_modules(test).named_after(labels).table.index)
        ['M1', 'M2']
        """
        labels = labels.labels if isinstance(labels, ModuleTree) else labels
        namesakes = match_labels(labels, self.genes, unassigned=unassigned)
        return ModuleTree(self._source, self._cut, namesakes)

    def _names_of(self, modules: list[Positions]) -> list[str]:
        if self._namesakes is None:
            return colour_names(len(modules))
        return names_after(self._namesakes, modules)

    def _labelled(self, modules: list[Positions], names: list[str], cut: CutSettings) -> pd.Series:
        given = self._source.ids.given_genes
        # Position -1, of a gene that was left out, lands on the appended "no module".
        numbers = np.append(label_numbers(modules, len(self.genes)), -1)
        values = np.array([*names, UNASSIGNED])[numbers[self.genes.get_indexer(given)]]
        labels = pd.Series(values, given.rename("gene"), name="module", dtype=str)
        if not self._source.ready_made:
            labels.attrs["detection"] = self.settings | asdict(cut)
        return labels

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        source, table = self._source, self.table
        network = "Given adjacency" if source.ready_made else f"{source.adjacency}"
        measure = "topological overlap" if self.dissimilarity == "tom" else "1 − adjacency"
        split = "" if self.cut == "height" else f", split level {self.deep_split}"
        merging = f"merged at {self.merge_height:g}" if self.merge_height else "not merged"
        if source.expression is None:
            merging = "not merged, for lack of expression data"
        notes = [
            f"{network[0].upper()}{network[1:]}; {measure}; {self.cut} cut at "
            f"{self.cut_height:.4g}, minimum size {self.min_size}{split}; {merging}."
        ]
        if left_out := len(source.ids.given_genes) - len(self.genes):
            notes.append(f"Left out, and labelled grey: {counted(left_out, 'unusable gene')}.")
        if table.empty:
            notes.append("No branch qualifies. Try a smaller min_size or a higher deep_split.")
        unassigned = len(self.genes) - table["size"].sum()
        title = f"{counted(len(table), 'module')} in {len(self.genes):,} genes"
        return f"{title}, {unassigned:,} unassigned", table, notes


def detect_modules(
    expression: Any = None,
    *,
    network: str = "unsigned",
    beta: float | None = None,
    tau: float | None = None,
    correlation: str = "pearson",
    dissimilarity: str = "tom",
    cut: str = "hybrid",
    min_size: int = 30,
    deep_split: int = 2,
    cut_height: float | None = None,
    assign: str = "nearest",
    merge_height: float = 0.25,
    min_kme: float = 0,
    genes_in: str | None = None,
    adjacency: Any = None,
    genes: Any = None,
) -> ModuleTree:
    """Find modules of co-expressed genes, as WGCNA does.

    Genes are clustered by average linkage on 1 − TOM, where for adjacency a and connectivity k
    TOM_ij = (Σ_u a_iu·a_uj + a_ij) / (min(k_i, k_j) + 1 − a_ij). Branches of the tree become
    modules, and modules with close eigengenes are merged. Memory peaks at 8 bytes × genes².

    Parameters
    ----------
    expression
        Samples × genes; gaps are allowed.
    network, beta, tau, correlation
        As for `Preservation`. β defaults to 6, or to 12 in a signed network.
    dissimilarity
        "tom" for 1 − TOM, or "adjacency" for 1 − a.
    cut
        "hybrid" (dynamic hybrid), "tree" (dynamic tree) or "height" (constant height).
    min_size
        The fewest genes in a module.
    deep_split
        0 to 4: higher gives more and smaller modules. The "tree" cut tells only 0 from the rest.
    cut_height
        No branch reaches above it. By default just under the top of the tree.
    assign
        Where the hybrid cut may put genes outside the branches that it keeps: in the "nearest"
        module, in the nearest on their own "branch", or in "none".
    merge_height
        Modules whose eigengenes are closer than this in 1 − cor are merged; 0 merges none.
    min_kme
        Genes that correlate less with their module's eigengene are unassigned.
    genes_in
        "columns" or "rows", for a table whose shape leaves a doubt.
    adjacency, genes
        A ready network to cluster instead: a square DataFrame, or a dense or sparse array with its
        ids in `genes`. Modules are then merged only if `expression` is given too.

    References
    ----------
    Zhang and Horvath (2005), Stat Appl Genet Mol Biol 4: 17. Langfelder, Zhang and Horvath (2008),
    Bioinformatics 24: 719.

    Examples
    --------
    >>> import modpres_widgets as mp
    >>> expression, _, _ = mp.simulate([120, 80], background=0)
    >>> mp.detect_modules(expression, beta=6).labels.value_counts().to_dict()
    {'turquoise': 120, 'blue': 80}
    """
    settings = CutSettings(
        cut=cut,
        min_size=min_size,
        deep_split=deep_split,
        cut_height=cut_height,
        assign=assign,
        merge_height=merge_height,
        min_kme=min_kme,
    )
    kind, correlation = Adjacency.of(network, beta, tau), check_correlation(correlation)
    check_choice("dissimilarity", dissimilarity, DISSIMILARITIES)
    if adjacency is not None and (beta, tau) != (None, None):
        raise InputError("A ready adjacency is used as it is: leave out beta and tau.")
    if expression is None and settings.min_kme:
        raise InputError(_NEEDS_EXPRESSION)

    table = None if expression is None else from_expression(expression, correlation, genes_in)
    graph, ids, values = network_of(table, kind, adjacency, genes)
    if graph.size <= settings.min_size:
        raise InputError(
            f"There are only {graph.size} genes ({listed(ids.genes, 3)}), too few to divide "
            f"with min_size={settings.min_size}. Lower it; or, if these are samples, say where the "
            "genes are with genes_in='rows' or 'columns'."
        )
    check_memory(graph.size)
    tree = grow(graph, dissimilarity)
    source = _Source(tree, ids, values, kind, correlation, dissimilarity, adjacency is not None)
    return ModuleTree(source, settings)
