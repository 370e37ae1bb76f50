"""Both sides of the approximations between the statistics (Text S1, Eq. 29–49), by module."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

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
from modpres_widgets.work import Memo, checkpoint, single_threaded_blas

FEWEST_GENES = 3

Rows = dict[tuple[int, str], tuple[float, float, float, float]]
"""A module's position and a relationship → left, right, the error and the factorizability."""
_Sides = tuple[float, float, float]

_ADJACENCY = {"adj", "adj_squared"}
# Correlations within modules are kept for the next β, if there are no more than this many.
_KEPT_NUMBERS = 8_000_000

_cor_kim = formulas.GeneCorrelationOf(formulas.kim)
_cor_adj = formulas.PairCorrelationOf("adj")
_cor_kme = formulas.AbsoluteCorrelationOf("kme")


def of_adjacencies(study: Preservation) -> Rows:
    """Those about the adjacencies within a module, at the study's threshold."""
    rows: Rows = {}
    derive = [study.reference.adjacencies, study.test.adjacencies]
    for position, first, second in _modules_with_sides(study, _ADJACENCY):
        conformity = formulas.conformity(second)
        factors = [[formulas.conformity(first)], [conformity]]
        if isinstance(study.test, CorrelationNetwork):
            # A gene's adjacency to the eigengene: |kME|^β in an unsigned network.
            before, after = (study.test.adjacency(kme[position]) for kme in _own_kme(study))
            factors[1].append(after)
        with single_threaded_blas():
            product, fits = _fit(_pairs(study, position), derive, factors)
        second = second | {"adj_product": product}
        cor_kim, cor_adj = _cor_kim(first, second), _cor_adj(first, second)
        shares = [float(1 - measures.ratio(error, left) ** 2) for (left, _, error), *_ in fits]
        rows[position, "adjacency_conformity"] = (*fits[1][0], shares[1])
        rows[position, "cor_adj_kim"] = (*_numbers(cor_adj, cor_kim), float(np.min(shares)))
        if not isinstance(study.test, CorrelationNetwork):
            continue
        predicted = _cor_kim({"adj": before}, {"adj": after})
        in_test = {
            "mean_adj": _numbers(formulas.PairMeanOf("adj")(first, second), after.mean() ** 2),
            "conformity": (_rms(conformity), _rms(after), _rms(conformity - after)),
            "adjacency": fits[1][1],
        }
        in_both = {"cor_kim": _numbers(cor_kim, predicted), "cor_adj": _numbers(cor_adj, predicted)}
        rows |= _with_factorizability(study, position, in_test, in_both)
    return rows


def of_correlations(study: Preservation) -> Rows:
    """Those about the correlations within a module, or about a fixed β."""
    rows: Rows = {}
    modules, own = study.modules, _own_kme(study)
    every = [measures.all_kme(network.profiles, modules) for network in _networks(study)]
    reference, test = _networks(study, beta=1)
    linear = (
        GeneSets(reference, modules.members, ()).sides(_ADJACENCY),
        GeneSets(test, modules.members, (), reference=reference).sides(
            {*_ADJACENCY, "adj_product"}
        ),
    )
    needs = {"cor", "cor_squared", "cor_product", "sign_product"}
    for position, first, second in _modules_with_sides(study, needs):
        first, second = first | {"kme": own[0][position]}, second | {"kme": own[1][position]}
        kme, mean_cor = second["kme"], formulas.mean_cor(first, second)
        variance = formulas.prop_var_explained(first, second)
        # θ is from the reference's signs, which are all 1 in the paper's positive module.
        cosine_squared = measures.ratio(np.mean(np.sign(first["kme"]) * kme) ** 2, variance)
        squared = formulas.PairMeanOf("cor_squared")(first, second)
        pairs = test.pairs(modules.members[position], np.float64)
        in_test = {
            "correlation": _fit([pairs], [lambda r: r], [[kme]])[1][0][0],
            "mean_cor_variance": _numbers(mean_cor, cosine_squared * variance),
            "mean_cor": _numbers(mean_cor, formulas.mean_kme(first, second) ** 2),
            "mean_adj_beta_2": _numbers(squared, variance**2),
        }
        at_beta_1 = [sides[position] for sides in linear]
        like_cor_kme = {
            "cor_kim_beta_1": _cor_kim(*at_beta_1),
            "cor_adj_beta_1": _cor_adj(*at_beta_1),
            "cor_kme_all": _cor_kme(*({"kme": each[:, position]} for each in every)),
            "cor_cor": formulas.PairCorrelationOf("cor")(first, second),
        }
        in_both = {name: _numbers(x, _cor_kme(first, second)) for name, x in like_cor_kme.items()}
        rows |= _with_factorizability(study, position, in_test, in_both)
    return rows


def of_separability(study: Preservation) -> Rows:
    return _separability(study, _networks(study)[1], "separability")


def of_separability_at_beta_1(study: Preservation) -> Rows:
    return _separability(study, _networks(study, beta=1)[1], "separability_beta_1")


def _separability(study: Preservation, network: CorrelationNetwork, name: str) -> Rows:
    r = measures.eigengene_correlations(network.profiles, study.modules)
    average = average_separability(network, study.modules)
    share = measures.factorizabilities(network.profiles, study.modules)
    closeness = np.where(np.isnan(r + average) | np.eye(len(r), dtype=bool), -1, np.abs(r))
    rows: Rows = {}
    for position in np.flatnonzero(study.modules.sizes >= FEWEST_GENES).tolist():
        other = closeness[position].argmax()
        if closeness[position, other] >= 0:
            predicted = 1 - network.adjacency(r[position, [other]])[0]
            sides = _numbers(average[position, other], predicted)
            rows[position, name] = (*sides, min(share[position], share[other]))
    return rows


def _networks(study: Preservation, beta: float | None = None) -> list[CorrelationNetwork]:
    """The study's two correlation networks, or unsigned ones at `beta`."""
    own = [each for each in (study.reference, study.test) if isinstance(each, CorrelationNetwork)]
    if beta is None:
        return own
    return [CorrelationNetwork(each.profiles, Adjacency("unsigned", beta)) for each in own]


def _own_kme(study: Preservation) -> list[list[Floats]]:
    return [measures.own_kme(network.profiles, study.modules) for network in _networks(study)]


def _modules_with_sides(study: Preservation, needs: set[str]) -> Iterator[tuple[int, Side, Side]]:
    sides = (measures.whole_modules(study, data).sides(needs) for data in measures.DATA_SETS)
    for position, (first, second) in enumerate(zip(*sides, strict=True)):
        if len(study.modules.members[position]) >= FEWEST_GENES:
            yield position, first, second


def _with_factorizability(
    study: Preservation, position: int, in_test: dict[str, _Sides], in_both: dict[str, _Sides]
) -> Rows:
    reference, test = (
        measures.factorizabilities(network.profiles, study.modules)[position]
        for network in _networks(study)
    )
    groups = (in_test, test), (in_both, min(reference, test))
    return {
        (position, name): (*sides, share) for each, share in groups for name, sides in each.items()
    }


def _pairs(study: Preservation, position: int) -> list[Pairs]:
    """One module's pairs in each set, in the same order."""
    modules, pairs = study.modules, []
    keeps = np.square(modules.sizes).sum() <= _KEPT_NUMBERS
    for network in study.reference, study.test:
        keep = None
        if keeps and network.profiles is not None:
            keep = measures.memo_for(modules, network.profiles).recall(("pairs", position), Memo)
        pairs.append(network.pairs(modules.members[position], keep=keep))
    return pairs


def _fit(
    pairs: Sequence[Pairs],
    derive: Sequence[Callable[[Any], Any]],
    factors: Sequence[Sequence[Floats]],
) -> tuple[Floats, list[list[_Sides]]]:
    """Compare matrices, each derived from its pairs, with factor × factor for each of its factors.

    Gives Σ first matrix × last matrix, and the root mean squares of a matrix, of factor × factor
    and of their difference. All are over pairs of distinct genes.
    """
    size, strips = pairs[0].size, min(pairs, key=lambda each: each.tile).strips
    stacks = [np.array(each) for each in factors]
    product, squares = np.zeros(()), np.zeros(len(pairs))
    fitted = [np.zeros(len(stack)) for stack in stacks]
    for start, rows in enumerate(strips):
        checkpoint()
        for columns in strips[start:]:
            copies, matrices = 1 if rows == columns else 2, []
            for index, stack in enumerate(stacks):
                # Double precision, because a good fit is a small difference of these sums.
                matrix = derive[index](pairs[index].between(rows, columns)).astype(np.float64)
                if rows == columns:
                    clear_diagonal(matrix)
                squares[index] += copies * _inner(matrix, matrix)
                fitted[index] += copies * np.vecdot(
                    stack[:, rows], (matrix @ stack[:, columns].T).T
                )
                matrices.append(matrix)
            product += copies * _inner(matrices[0], matrices[-1])
    fits = []
    for stack, observed, across in zip(stacks, squares, fitted, strict=True):
        predicted = np.vecdot(stack, stack) ** 2 - (stack**4).sum(axis=1)
        sums = np.broadcast_arrays(observed, predicted, observed - 2 * across + predicted)
        roots = np.sqrt(np.maximum(sums, 0) / (size * (size - 1)))
        fits.append([(left, right, error) for left, right, error in roots.T.tolist()])
    return product, fits


def _inner(first: Any, second: Any) -> float:
    dense = isinstance(first, np.ndarray) and isinstance(second, np.ndarray)
    return float(np.vdot(first, second) if dense else (first * second).sum())


def _numbers(left: Any, right: Any) -> _Sides:
    return float(left), float(right), abs(float(left) - float(right))


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values * values)))
