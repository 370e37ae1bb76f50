"""One module up close: its genes, its correlation matrices and its hubs, in both sets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import check_choice
from modpres_widgets.data.ids import as_ids, as_text
from modpres_widgets.display import Displayed
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.correlation import correlate
from modpres_widgets.network.networks import Network
from modpres_widgets.network.sweep import group_totals
from modpres_widgets.statistics import module_measures as measures
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.settings import whole_number


class ModuleGenes(Displayed):
    """The genes of one module, in the reference and in the test.

    kME is a gene's correlation with the module's eigengene, and kIM the sum of its adjacencies
    to the module's other genes (Langfelder et al. 2011, PLoS Comput Biol 7(1): e1001057). The
    test eigengene is turned to agree with the reference's kME, so that the two compare.

    >>> import modpres_widgets as mp
    >>> genes = ModuleGenes(mp.Preservation(*mp.simulate([100, 60])), "M1")
    >>> list(genes.table)
    ['kme_reference', 'kme_test', 'kim_reference', 'kim_test']
    >>> len(genes.heat_maps(bins=20)), len(genes.edges(max_edges=50))
    (800, 50)
    """

    def __init__(self, study: Preservation, module: object) -> None:
        self.study = measures.check_study(study, "ModuleGenes")
        self._position = study.modules.position(module)
        self.module = study.modules.names[self._position]
        self._members = study.modules.members[self._position]
        self._ids = study.modules.genes[self._members]

    def _kim(self, data: str) -> Floats:
        if len(self._members) < 2:
            return np.full(len(self._members), np.nan)
        return measures.whole_modules(self.study, data).sides({"adj"})[self._position]["adj"]

    def _kme(self) -> dict[str, Floats]:
        reference, test = self.study.reference.profiles, self.study.test.profiles
        if reference is None or test is None:
            return {}
        modules, position = self.study.modules, self._position
        sign = measures.agreeing_signs(reference, test, modules)[position]
        return {
            "kme_reference": measures.own_kme(reference, modules)[position],
            "kme_test": measures.own_kme(test, modules)[position] * sign,
        }

    def _hubs_first(self) -> Positions:
        return np.argsort(-self._kim("reference"), kind="stable")

    @property
    def table(self) -> pd.DataFrame:
        """By gene, the reference's hubs first: kME and kIM in both sets, then the annotation."""
        values = self._kme() | {f"kim_{data}": self._kim(data) for data in measures.DATA_SETS}
        annotation = self.study.data.annotation.reindex(self._ids)
        annotation = annotation.rename(columns={name: f"{name} (annotation)" for name in values})
        table = pd.concat([pd.DataFrame(values, self._ids), annotation], axis=1)
        return table.iloc[self._hubs_first()]

    def _binned(self, bins: int) -> list[Positions]:
        """Runs of the genes, by falling kME in the reference: a bin's genes then share a sign."""
        count = min(whole_number("bins", bins, 1), len(self._members))
        kme = self._kme()
        order = np.argsort(-kme["kme_reference"], kind="stable") if kme else self._hubs_first()
        return np.array_split(self._members[order], count) if count else []

    def bins(self, bins: int = 60) -> pd.DataFrame:
        """The rows and columns of `heat_maps`: `bin, size, gene` (the first), `last_gene`."""
        groups, genes = self._binned(bins), self.study.modules.genes
        return pd.DataFrame(
            {
                "bin": np.arange(len(groups)),
                "size": np.array([len(group) for group in groups], int),
                "gene": genes[[group[0] for group in groups]],
                "last_gene": genes[[group[-1] for group in groups]],
            }
        )

    def heat_maps(self, bins: int = 60) -> pd.DataFrame:
        """Both correlation matrices in one order of genes: `data, row, column, value`.

        With more genes than `bins`, a value is the mean over pairs of distinct genes. A study of
        adjacency matrices gives adjacencies.
        """
        groups, values = self._binned(bins), []
        reference = self.study.reference
        for network in (reference, self.study.test):
            owners = (each.profiles or each for each in (reference, network))
            memo = measures.memo_for(self.study.modules, *owners)
            key = ("heat map", self._position, len(groups))
            if key not in memo:
                memo[key] = _mean_between(network, groups)
            values.append(memo[key].ravel())
        axis = range(len(groups))
        index = pd.MultiIndex.from_product(
            [measures.DATA_SETS, axis, axis], names=["data", "row", "column"]
        )
        return pd.DataFrame({"value": np.concatenate(values)}, index).reset_index()

    def hub_network(self, n: int = 20) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The reference's `n` hubs, and every pair of them with its strength in both sets."""
        hubs = self._hubs_first()[: whole_number("n", n, 1)]
        genes, ids = self._members[hubs], self._ids[hubs]
        nodes = {"gene": ids} | {f"kim_{s}": self._kim(s)[hubs] for s in measures.DATA_SETS}
        first, second = np.triu_indices(len(hubs), 1)
        edges: dict[str, Any] = {"gene": ids[first], "gene_b": ids[second]}
        for data in measures.DATA_SETS if len(hubs) else ():
            network = getattr(self.study, data)
            if network.profiles is not None:
                profiles = network.profiles.take(genes)
                edges[f"cor_{data}"] = correlate(profiles, profiles)[first, second]
            edges[f"adjacency_{data}"] = network.block(genes)[first, second]
        names = [f"{name}_{data}" for name in ("cor", "adjacency") for data in measures.DATA_SETS]
        return pd.DataFrame(nodes), pd.DataFrame(edges, columns=["gene", "gene_b", *names])

    def edges(
        self, data: str = "reference", *, min_adjacency: float = 0, max_edges: int = 10_000
    ) -> pd.DataFrame:
        """The strongest links, as Cytoscape imports them: `gene, gene_b, adjacency`."""
        check_choice("data", data, measures.DATA_SETS)
        least = measures.check_between("min_adjacency", min_adjacency, 0, 1)
        whole_number("max_edges", max_edges, 1)
        network = getattr(self.study, data)
        ends, weights = np.zeros((2, 0), np.intp), np.zeros(0)
        for rows, columns, values in network.pairs(self._members, np.float64).tiles():
            a = network.adjacencies(values)
            row, column = (a >= least if least else a > 0).nonzero()
            above = row + rows.start < column + columns.start
            row, column = row[above], column[above]
            if not len(row):
                continue
            ends = np.hstack([ends, [row + rows.start, column + columns.start]])
            weights = np.append(weights, a[row, column])
            if len(weights) > max_edges:
                kept = np.argsort(-weights, kind="stable")[:max_edges]
                ends, weights = ends[:, kept], weights[kept]
                least = weights[-1]
        table = {"gene": self._ids[ends[0]], "gene_b": self._ids[ends[1]], "adjacency": weights}
        return pd.DataFrame(table).sort_values(
            ["adjacency", "gene", "gene_b"], ascending=[False, True, True], ignore_index=True
        )

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        note = measures.size_notes(self.study.modules)[self._position]
        title = f"The genes of {self.module}, hubs first"
        return title, self.table, [f"{note.capitalize()}."] if note else []


def _mean_between(network: Network, groups: list[Positions]) -> Floats:
    """Groups × groups: the mean correlation, or ready adjacency, of their distinct genes."""
    from scipy import sparse

    if not groups:
        return np.zeros((0, 0))
    sizes = np.array([len(group) for group in groups])
    indicator = sparse.eye_array(len(groups), format="csr")[np.arange(len(groups)).repeat(sizes)]
    genes = np.concatenate(groups)
    order = network.quickest_order(genes)
    totals = group_totals(network.pairs(genes[order]), lambda tile: tile, indicator[order])
    means = measures.ratio(totals, np.outer(sizes, sizes) - np.diag(sizes))
    return means if network.profiles is None else np.nan_to_num(means, nan=1)


def find_gene(study: Preservation, text: object) -> pd.DataFrame:
    """`gene, module` of the gene with this id; failing that, by id or annotation, in any case.

    A gene has a row for each of its modules; one in no module has the unassigned label.

    >>> import modpres_widgets as mp
    >>> find_gene(mp.Preservation(*mp.datasets.leukemia()), "1005_AT").to_numpy().tolist()
    [['1005_at', 'blue']]
    """
    genes, wanted = study.modules.genes, as_text(text)
    found = genes == wanted
    if wanted and not found.any():
        names = measures.memo_for(study.modules).recall("searchable", lambda: _searchable(study))
        found = (names == wanted.casefold()).any(axis=0)
    labels = study.modules.labels()
    return labels[labels.index.isin(genes[found])].reset_index()


def _searchable(study: Preservation) -> np.ndarray:
    genes = study.modules.genes
    annotation = study.data.annotation.reindex(genes)
    # A chromosome or another set of labels names no one gene.
    naming = (c for _, c in annotation.items() if 10 * c.nunique() > c.count())
    columns = [genes, *naming]
    return np.array([as_ids(column).str.casefold() for column in columns], dtype=object)
