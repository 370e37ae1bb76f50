"""Eigengenes, and how firmly each gene belongs to its module."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError, check_choice
from modpres_widgets.data.match import match
from modpres_widgets.data.modules import Modules
from modpres_widgets.display import Displayed
from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.network.networks import CorrelationNetwork
from modpres_widgets.network.profiles import Profiles
from modpres_widgets.statistics import formulas
from modpres_widgets.statistics import module_measures as measures
from modpres_widgets.statistics.gene_sets import GeneSets
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.settings import whole_number


class MembershipInSet(Displayed):
    """The eigengenes and memberships of one data set: `Membership.reference` or `.test`."""

    def __init__(self, sets: GeneSets, modules: Modules, samples: pd.Index | None) -> None:
        self._sets, self._network = sets, sets.network
        self._modules, self._samples = modules, samples

    @property
    def eigengenes(self) -> pd.DataFrame:
        """Samples × modules. Each has length 1, and the sign of its genes' mean profile."""
        profiles = measures.profiles_of(self._network, "An eigengene")
        values = measures.module_eigengenes(profiles, self._modules).T
        return pd.DataFrame(values, self._samples, measures.module_index(self._modules), copy=True)

    @property
    def kme(self) -> pd.DataFrame:
        """Genes × modules: the correlation of every gene with every eigengene."""
        values = measures.all_kme(measures.profiles_of(self._network, "kME"), self._modules)
        index = measures.module_index(self._modules)
        return pd.DataFrame(values, self._modules.genes, index, copy=True)

    @property
    def genes(self) -> pd.DataFrame:
        """A row for each gene of each module: `module, gene, kme, kim, mar, conformity`."""
        network, modules = self._network, self._modules
        sides = list(zip(self._sets.sides({"adj", "adj_squared"}), modules.sizes, strict=True))
        values = {
            formula.__name__: [formula(side) if n > 1 else np.full(n, np.nan) for side, n in sides]
            for formula in (formulas.kim, formulas.mar, formulas.conformity)
        }
        if network.profiles is not None:
            values = {"kme": measures.own_kme(network.profiles, modules), **values}
        return pd.DataFrame(
            {
                "module": measures.module_index(modules).repeat(modules.sizes),
                "gene": modules.genes[np.concatenate([np.zeros(0, np.intp), *modules.members])],
                **{name: np.concatenate([np.zeros(0), *parts]) for name, parts in values.items()},
            }
        )

    def hubs(self, n: int = 10, *, by: str = "kim") -> pd.DataFrame:
        """The rows of `genes` for each module's `n` best, `by` "kim" or by the size of "kme"."""
        whole_number("n", n, 1)
        check_choice("by", by, ("kim", "kme"))
        if by == "kme":
            measures.profiles_of(self._network, "kME")
        genes = self.genes
        strength = genes[by].abs().to_numpy()
        module_of = np.repeat(np.arange(len(self._modules)), self._modules.sizes)
        order = np.lexsort((-strength, module_of))
        ranked = genes.iloc[order[strength[order] > 0]]
        return ranked.groupby("module", sort=False).head(n).reset_index(drop=True)

    @property
    def table(self) -> pd.DataFrame:
        """By module: `size, prop_var_explained, factorizability, hub_gene, note`."""
        profiles, modules = self._network.profiles, self._modules
        table = pd.DataFrame({"size": modules.sizes}, measures.module_index(modules))
        if profiles is not None:
            own = measures.own_kme(profiles, modules)
            table["prop_var_explained"] = measures.ratio([k @ k for k in own], modules.sizes)
            table["factorizability"] = measures.factorizabilities(profiles, modules)
        table["hub_gene"] = self.hubs(1).set_index("module")["gene"]
        table["note"] = [
            note or ("its genes have no links" if pd.isna(hub) else "")
            for note, hub in zip(measures.size_notes(modules), table["hub_gene"], strict=True)
        ]
        return table

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        return "Module membership", self.table, []


class Membership(Displayed):
    """Eigengenes, memberships and hub genes: of a study's two sets, or of one expression table.

    A module's eigengene E is the first singular vector of its standardised genes. With a the
    adjacency and j running over the module's other genes::

        kME_i = cor(gene i, E)              prop_var_explained = mean kME²
        kIM_i = Σ a_ij                      factorizability = d₁⁴ / Σ d⁴, over singular values
        MAR_i = Σ a_ij² / Σ a_ij            conformity_i = kIM_i / √Σ kIM

    (Langfelder et al. 2011, PLoS Comput Biol 7(1): e1001057, Text S1, Eq. 20–28 and 45.)

    `Membership(study)` follows the study's settings. `Membership(expression, labels)` takes
    `network`, `beta`, `tau`, `correlation` and `unassigned` as `Preservation` does.

    >>> import modpres_widgets as mp
    >>> reference, test, labels = mp.simulate([40, 30], background=10)
    >>> membership = mp.Membership(mp.Preservation(reference, test, labels))
    >>> membership.test.eigengenes.shape, membership.kme.shape, len(membership.hubs(3))
    ((60, 2), (80, 2), 6)
    >>> list(mp.Membership(reference, labels, beta=8).table)
    ['size', 'prop_var_explained', 'factorizability', 'hub_gene', 'note']
    """

    reference: MembershipInSet
    test: MembershipInSet | None

    def __init__(
        self,
        study: Preservation | pd.DataFrame,
        labels: Any = None,
        *,
        network: str | None = None,
        beta: float | None = None,
        tau: float | None = None,
        correlation: str | None = None,
        unassigned: Any = None,
    ) -> None:
        self.study = study if isinstance(study, Preservation) else None
        if isinstance(study, Preservation):
            if any(x is not None for x in (labels, network, beta, tau, correlation, unassigned)):
                raise InputError(
                    "A study has its own labels and settings. To change them, "
                    "use Membership(study.at(beta=...))."
                )
            self.reference, self.test = (
                MembershipInSet(
                    measures.whole_modules(study, data),
                    study.modules,
                    None if study.reference.profiles is None else getattr(study.data, data).index,
                )
                for data in measures.DATA_SETS
            )
            return
        if labels is None:
            raise InputError("Membership takes a study, or an expression table and its labels.")
        adjacency = Adjacency.of(network or "unsigned", beta, tau)
        matched = match(study, None, labels, unassigned=unassigned)
        assert matched.modules is not None
        assert matched.reference is not None
        profiles = Profiles.of(matched.reference, correlation or "pearson")
        only = GeneSets(CorrelationNetwork(profiles, adjacency), matched.modules.members, ())
        self.reference = MembershipInSet(only, matched.modules, matched.reference.index)
        self.test = None

    @property
    def eigengenes(self) -> pd.DataFrame:
        """The reference's eigengenes, samples × modules. The test's are `test.eigengenes`."""
        return self.reference.eigengenes

    @property
    def kme(self) -> pd.DataFrame:
        """The reference's kME, genes × modules. The test's is `test.kme`."""
        return self.reference.kme

    def hubs(self, n: int = 10, *, by: str = "kim") -> pd.DataFrame:
        """The rows of `genes` for each module's `n` best in the reference, `by` "kim" or "kme"."""
        return self.reference.hubs(n, by=by)[["module", "gene"]].merge(self.genes)

    @property
    def genes(self) -> pd.DataFrame:
        """A row for each gene of each module, with the two sets side by side.

        `kme_test` is to the test eigengene times `table["test_sign"]`, so that both compare.
        """
        if self.test is None:
            return self.reference.genes
        genes = _side_by_side(self.reference.genes, self.test.genes, ["module", "gene"])
        if (signs := self._test_signs) is not None:
            genes["kme_test"] *= signs[genes["module"]].to_numpy()
        return genes

    @property
    def table(self) -> pd.DataFrame:
        """By module: size, variance explained, factorizability and the top hub, in each set."""
        if self.test is None:
            return self.reference.table
        table = _side_by_side(self.reference.table, self.test.table, ["size"])
        if (signs := self._test_signs) is not None:
            table["test_sign"] = signs.astype(int)
        notes = zip(table.pop("note_reference"), table.pop("note_test"), strict=True)
        table["note"] = [
            first
            if first == second
            else f"{first or second} in the {'reference' if first else 'test'}"
            for first, second in notes
        ]
        return table

    @property
    def _test_signs(self) -> pd.Series | None:
        study = self.study
        if study is None or study.reference.profiles is None or study.test.profiles is None:
            return None
        signs = measures.agreeing_signs(
            study.reference.profiles, study.test.profiles, study.modules
        )
        return pd.Series(signs, measures.module_index(study.modules))

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        note = "A hub gene has the largest kIM. For every gene, see .genes, .kme and .hubs()."
        return "Module membership", self.table, [note]


def _side_by_side(reference: pd.DataFrame, test: pd.DataFrame, common: list[str]) -> pd.DataFrame:
    columns = {
        f"{name}_{data}": table[name]
        for name in reference.columns.drop(common)
        for data, table in zip(measures.DATA_SETS, (reference, test), strict=True)
    }
    return reference[common].assign(**columns)
