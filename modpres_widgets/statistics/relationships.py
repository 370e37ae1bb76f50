"""The approximations that tie the preservation statistics to one another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.modules import Modules
from modpres_widgets.display import Displayed
from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.networks import CorrelationNetwork
from modpres_widgets.network.tiles import Pairs, clear_diagonal
from modpres_widgets.statistics import formulas
from modpres_widgets.statistics import module_measures as measures
from modpres_widgets.statistics.gene_sets import GeneSets
from modpres_widgets.statistics.measures import Side
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.separability import average_separability

_FEWEST_GENES = 3
_ADJACENCY = {"adj", "adj_squared", "adj_product"}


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

_Sides = tuple[float, float, float]
"""Left, right and the error between them."""
_Rows = dict[tuple[int, str], tuple[float, float, float, float]]
"""Module's position and relationship → both sides, the error and the factorizability."""

_cor_kim = formulas.GeneCorrelationOf(formulas.kim)
_cor_adj = formulas.PairCorrelationOf("adj")
_mean_adj = formulas.PairMeanOf("adj")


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
        study = self.study
        memo = measures.memo_for(study.modules, study.reference, study.test)
        return memo.recall("relationships", self._tabulate).copy()

    def _tabulate(self) -> pd.DataFrame:
        study, modules = self.study, self.study.modules
        sets = [measures.whole_modules(study, data) for data in measures.DATA_SETS]
        rows = _general(modules, *sets)
        reference, test = study.reference.profiles, study.test.profiles
        if reference is not None and test is not None:
            memo = measures.memo_for(modules, reference, test)
            rows |= memo.recall("relationships", lambda: _free_of_beta(modules, *sets))
            rows |= _at_threshold(modules, *sets)
        keys = [(position, name) for position in range(len(modules)) for name in self.names]
        values = np.array([rows.get(key, [np.nan] * 4) for key in keys]).reshape(-1, 4)
        left, right, error, factorizability = values.T
        size_notes = measures.size_notes(modules)
        return pd.DataFrame(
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

    def _note(self, position: int, name: str, missing: bool) -> str:
        study, modules = self.study, self.study.modules
        if len(modules.members[position]) < _FEWEST_GENES:
            return f"it has fewer than {_FEWEST_GENES} genes"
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


def _modules_with_sides(
    modules: Modules, reference: GeneSets, test: GeneSets, needs: set[str]
) -> Iterator[tuple[int, Side, Side]]:
    sides = zip(reference.sides(needs), test.sides(needs), strict=True)
    for position, (first, second) in enumerate(sides):
        if len(modules.members[position]) >= _FEWEST_GENES:
            yield position, first, second


def _general(modules: Modules, reference: GeneSets, test: GeneSets) -> _Rows:
    rows: _Rows = {}
    for position, first, second in _modules_with_sides(modules, reference, test, _ADJACENCY):
        fits = [
            _fit_adjacency(sets, position, formulas.conformity(side))
            for sets, side in ((reference, first), (test, second))
        ]
        shares = [float(1 - measures.ratio(error, left) ** 2) for left, _, error in fits]
        rows[position, "adjacency_conformity"] = (*fits[1], shares[1])
        both = _numbers(_cor_adj(first, second), _cor_kim(first, second))
        rows[position, "cor_adj_kim"] = (*both, float(np.min(shares)))
    return rows


def _at_threshold(modules: Modules, reference: GeneSets, test: GeneSets) -> _Rows:
    network = _correlation_network(test)
    adjacency = network.adjacency
    in_test, in_both = _factorizabilities(modules, reference, test)
    kme = [measures.own_kme(_correlation_network(s).profiles, modules) for s in (reference, test)]
    rows = _separability(modules, network, "separability")
    for position, first, second in _modules_with_sides(modules, reference, test, _ADJACENCY):
        # A gene's adjacency to the eigengene: |kME|^β in an unsigned network.
        before, after = (adjacency(each[position]) for each in kme)
        predicted = _cor_kim({"adj": before}, {"adj": after})
        conformity = formulas.conformity(second)
        for name, sides in {
            "mean_adj": _numbers(_mean_adj(first, second), after.mean() ** 2),
            "conformity": (_rms(conformity), _rms(after), _rms(conformity - after)),
            "adjacency": _fit_adjacency(test, position, after),
        }.items():
            rows[position, name] = (*sides, in_test[position])
        for name, formula in (("cor_kim", _cor_kim), ("cor_adj", _cor_adj)):
            rows[position, name] = (*_numbers(formula(first, second), predicted), in_both[position])
    return rows


def _free_of_beta(modules: Modules, reference: GeneSets, test: GeneSets) -> _Rows:
    profiles = [_correlation_network(sets).profiles for sets in (reference, test)]
    in_test, in_both = _factorizabilities(modules, reference, test)
    own = [measures.own_kme(each, modules) for each in profiles]
    every = [measures.all_kme(each, modules) for each in profiles]
    linear = [CorrelationNetwork(each, Adjacency("unsigned", 1)) for each in profiles]
    at_one = GeneSets(linear[1], modules.members, (), reference=linear[0])
    linear_sides = (
        GeneSets(linear[0], modules.members, ()).sides(_ADJACENCY),
        at_one.sides(_ADJACENCY),
    )
    cor_kme = formulas.AbsoluteCorrelationOf("kme")

    rows = _separability(modules, linear[1], "separability_beta_1")
    needs = {"cor", "cor_squared", "cor_product", "sign_product"}
    for position, first, second in _modules_with_sides(modules, reference, test, needs):
        first, second = first | {"kme": own[0][position]}, second | {"kme": own[1][position]}
        kme, mean_cor = second["kme"], formulas.mean_cor(first, second)
        variance = formulas.prop_var_explained(first, second)
        # θ is from the reference's signs, which are all 1 in the paper's positive module.
        cosine_squared = measures.ratio(np.mean(np.sign(first["kme"]) * kme) ** 2, variance)
        squared = formulas.PairMeanOf("cor_squared")(first, second)
        pairs = Pairs.of(profiles[1].take(modules.members[position]))
        for name, sides in {
            "correlation": _fit(pairs, lambda r: r, kme),
            "mean_cor_variance": _numbers(mean_cor, cosine_squared * variance),
            "mean_cor": _numbers(mean_cor, formulas.mean_kme(first, second) ** 2),
            "mean_adj_beta_2": _numbers(squared, variance**2),
        }.items():
            rows[position, name] = (*sides, in_test[position])
        at_beta_1 = [sides[position] for sides in linear_sides]
        for name, left in {
            "cor_kim_beta_1": _cor_kim(*at_beta_1),
            "cor_adj_beta_1": _cor_adj(*at_beta_1),
            "cor_kme_all": cor_kme(*({"kme": each[:, position]} for each in every)),
            "cor_cor": formulas.PairCorrelationOf("cor")(first, second),
        }.items():
            rows[position, name] = (*_numbers(left, cor_kme(first, second)), in_both[position])
    return rows


def _separability(modules: Modules, network: CorrelationNetwork, name: str) -> _Rows:
    r = measures.eigengene_correlations(network.profiles, modules)
    average = average_separability(network, modules)
    share = measures.factorizabilities(network.profiles, modules)
    closeness = np.where(np.isnan(r + average) | np.eye(len(r), dtype=bool), -1, np.abs(r))
    rows: _Rows = {}
    for position in np.flatnonzero(modules.sizes >= _FEWEST_GENES).tolist():
        other = closeness[position].argmax()
        if closeness[position, other] >= 0:
            predicted = 1 - network.adjacency(r[position, [other]])[0]
            sides = _numbers(average[position, other], predicted)
            rows[position, name] = (*sides, min(share[position], share[other]))
    return rows


def _correlation_network(sets: GeneSets) -> CorrelationNetwork:
    assert isinstance(sets.network, CorrelationNetwork)
    return sets.network


def _factorizabilities(modules: Modules, *sets: GeneSets) -> tuple[Floats, Floats]:
    """In the test, and the lesser of the two sets'."""
    profiles = [_correlation_network(each).profiles for each in sets]
    reference, test = (measures.factorizabilities(each, modules) for each in profiles)
    return test, np.minimum(reference, test)


def _numbers(left: Any, right: Any) -> _Sides:
    return float(left), float(right), abs(float(left) - float(right))


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values * values)))


def _fit_adjacency(sets: GeneSets, position: int, factors: Floats) -> _Sides:
    network, genes = sets.network, sets.members[position]
    order = network.quickest_order(genes)
    return _fit(network.pairs(genes[order], np.float64), network.adjacencies, factors[order])


def _fit(pairs: Pairs, derive: Callable[[Any], Any], factors: Floats) -> _Sides:
    """Root mean squares over the pairs: of a matrix, of factor × factor, and of the difference."""
    squares = products = 0.0
    for rows, columns, values in pairs.tiles():
        matrix = derive(values)
        if rows == columns:
            clear_diagonal(matrix)
        copies = 1 if rows == columns else 2
        squares += copies * (matrix * matrix).sum()
        products += copies * (factors[rows] @ (matrix @ factors[columns]))
    predicted = (factors @ factors) ** 2 - (factors**4).sum()
    sums = np.array([squares, predicted, squares - 2 * products + predicted])
    left, right, error = np.sqrt(np.maximum(sums, 0) / (pairs.size * (pairs.size - 1))).tolist()
    return left, right, error
