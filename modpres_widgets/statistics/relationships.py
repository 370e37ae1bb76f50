"""The approximations that tie the preservation statistics to one another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import check_choice
from modpres_widgets.display import Displayed
from modpres_widgets.statistics import approximations
from modpres_widgets.statistics import module_measures as measures
from modpres_widgets.statistics.approximations import FEWEST_GENES, Rows
from modpres_widgets.statistics.preservation import Preservation


@dataclass(frozen=True)
class Relationship:
    """One approximation, `left` ≈ `right`, with its equation in the paper's Text S1."""

    name: str
    equation: int
    left: str
    right: str

    @property
    def label(self) -> str:
        return f"{self.left} ≈ {self.right}"


RELATIONSHIPS = {
    name: Relationship(name, equation, left, right)
    for name, equation, left, right in (
        ("correlation", 29, "cor(i, j)", "kME(i) · kME(j)"),
        ("mean_cor_variance", 31, "meanCor", "cos²θ · propVarExpl"),
        ("mean_cor", 32, "meanCor", "meanKME²"),
        ("mean_adj", 33, "meanAdj", "(mean |kME|^β)²"),
        ("mean_adj_beta_2", 33, "meanAdj at β = 2", "propVarExpl²"),
        ("conformity", 34, "kIM / √ΣkIM", "|kME|^β"),
        ("cor_kim", 36, "cor.kIM", "cor.|kME|^β"),
        ("cor_kim_beta_1", 37, "cor.kIM at β = 1", "cor.kME"),
        ("cor_kme_all", 38, "cor.kMEall", "cor.kME"),
        ("cor_cor", 39, "cor.cor", "cor.kME"),
        ("cor_adj", 42, "cor.adj", "cor.|kME|^β"),
        ("cor_adj_beta_1", 42, "cor.adj at β = 1", "cor.kME"),
        ("separability", 44, "average separability", "1 − |cor(E₁, E₂)|^β"),
        ("separability_beta_1", 44, "average separability at β = 1", "1 − |cor(E₁, E₂)|"),
        ("adjacency_conformity", 45, "adjacency(i, j)", "conformity(i) · conformity(j)"),
        ("cor_adj_kim", 46, "cor.adj", "cor.kIM"),
        ("adjacency", 48, "adjacency(i, j)", "|kME(i)|^β · |kME(j)|^β"),
    )
}
_GENERAL = ("adjacency_conformity", "cor_adj_kim")
_NEED_POSITIVE_KME = ("cor_kim_beta_1", "cor_adj_beta_1")
_OF_ADJACENCIES = (*_GENERAL, "mean_adj", "conformity", "cor_kim", "cor_adj", "adjacency")


class Relationships(Displayed):
    """Both sides of each approximation between the statistics, for each module.

    They follow from cor(i, j) ≈ kME(i) · kME(j), which holds as far as a module's eigennode
    factorizability, d₁⁴ / Σ d⁴ over its singular values, nears 1 (Langfelder et al. 2011, PLoS
    Comput Biol 7(1): e1001057, Text S1, Eq. 28–49). `RELATIONSHIPS` describes them.

    Those about one network are for the test network. Where one holds gene by gene or pair by pair,
    `left`, `right` and `error` are root mean squares. Separability is from the module whose
    eigengene correlates most, of either sign. `factorizability` is the least among the modules and
    sets involved. For Eq. 45 and 46, which are all that a study of adjacency matrices has, it is
    that of the adjacencies: 1 − Σ(a − CF·CF)² / Σa², with CF the conformity.

    >>> import modpres_widgets as mp
    >>> table = mp.Relationships(mp.Preservation(*mp.simulate([80], correlation=0.8))).table
    >>> bool(table.set_index("relationship").loc["mean_cor", "relative_error"] < 0.01)
    True
    """

    def __init__(self, study: Preservation) -> None:
        self.study = measures.check_study(study, "Relationships")
        self.names = _GENERAL if study.test.profiles is None else tuple(RELATIONSHIPS)

    @property
    def table(self) -> pd.DataFrame:
        """`module, relationship, left, right, error, relative_error, factorizability, note`."""
        return self._tabulate(self.names)

    def of(self, relationship: str) -> pd.DataFrame:
        """The rows of `table` for one relationship, without computing all the others."""
        check_choice("relationship", relationship, self.names)
        return self._tabulate([relationship])

    def _rows(self, name: str) -> Rows:
        study = self.study
        networks = (study.reference, study.test)
        if name in _OF_ADJACENCIES:
            compute, follows_beta = approximations.of_adjacencies, True
        elif name == "separability":
            compute, follows_beta = approximations.of_separability, True
        elif name == "separability_beta_1":
            compute, follows_beta = approximations.of_separability_at_beta_1, False
        else:
            compute, follows_beta = approximations.of_correlations, False
        owners = networks if follows_beta else (each.profiles for each in networks)
        return measures.memo_for(study.modules, *owners).recall(compute, lambda: compute(study))

    def _tabulate(self, names: Sequence[str]) -> pd.DataFrame:
        modules, rows = self.study.modules, {name: self._rows(name) for name in names}
        keys = [(position, name) for position in range(len(modules)) for name in names]
        values = np.array([rows[key[1]].get(key, [np.nan] * 4) for key in keys]).reshape(-1, 4)
        left, right, error, factorizability = values.T
        size_notes = measures.size_notes(modules)
        table = pd.DataFrame(
            {
                "module": [modules.names[position] for position, _ in keys],
                "relationship": [name for _, name in keys],
                "left": left,
                "right": right,
                "error": error,
                "relative_error": measures.ratio(error, np.maximum(abs(left), abs(right))),
                "factorizability": factorizability,
                "note": [
                    size_notes[position] or self._note(position, name, np.isnan(each))
                    for (position, name), each in zip(keys, error, strict=True)
                ],
            }
        )
        unexplained = table.isna().any(axis=1) & (table["note"] == "")
        return table.assign(note=table["note"].mask(unexplained, "its genes have no links"))

    def _note(self, position: int, name: str, missing: bool) -> str:
        study, modules = self.study, self.study.modules
        if len(modules.members[position]) < FEWEST_GENES:
            return f"it has fewer than {FEWEST_GENES} genes"
        if missing and name.startswith("separability"):
            return "it needs two modules whose genes have links"
        if missing:
            return "its genes do not differ in what is correlated"
        if name in _NEED_POSITIVE_KME and study.reference.profiles is not None:
            if (measures.own_kme(study.reference.profiles, modules)[position] < 0).any():
                return "derived for positive kME, and some are negative"
        elif "^β" in RELATIONSHIPS[name].right and (study.network != "unsigned" or study.tau):
            return "derived for unsigned weighted networks; this one's adjacency stands for |r|^β"
        return ""

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        groups = self.table.groupby("relationship", sort=False)
        table = groups[["left", "right", "relative_error", "factorizability"]].median()
        table.insert(0, "approximation", [RELATIONSHIPS[name].label for name in table.index])
        note = "Medians over the modules. For each module, see .table."
        return "Relationships between the statistics", table, [note]
