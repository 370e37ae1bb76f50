"""What detection works on: usable genes and samples, sorted by id, so that their order is moot."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import listed
from modpres_widgets.data.match import match
from modpres_widgets.data.matrices import match_adjacency
from modpres_widgets.detection.expression import Expression
from modpres_widgets.detection.memory import check_memory
from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.network.networks import CorrelationNetwork, MatrixNetwork, Network


@dataclass(frozen=True, eq=False)
class Ids:
    genes: pd.Index
    given_genes: pd.Index
    """Every gene of the input, usable or not, in its order."""
    samples: pd.Index


def from_expression(
    expression: Any, correlation: str, genes_in: str | None
) -> tuple[Ids, Expression]:
    data = match(expression, None, None, genes_in=genes_in)
    (table,) = data.tables
    values = Expression(np.ascontiguousarray(table.to_numpy().T), correlation)
    return Ids(data.genes, data.screenings[0].genes, table.index), values


def network_of(
    expression: tuple[Ids, Expression] | None, kind: Adjacency, matrix: Any, genes: Any
) -> tuple[Network, Ids, Expression | None]:
    """The network to cluster: the ready `matrix` if there is one, else that of the expression."""
    if matrix is None:
        if expression is None:
            raise InputError("Give an expression table, or a ready network as adjacency=.")
        if genes is not None:
            raise InputError(
                "genes= names the rows of adjacency=. To name or choose the genes of expression "
                "data, use as_expression(data, genes=...)."
            )
        return CorrelationNetwork(expression[1].profiles(), kind), *expression

    check_memory(min(getattr(matrix, "shape", ()), default=0))  # before the matrix is copied
    data = match_adjacency(matrix, None, None, genes=genes)
    samples, values = pd.Index([]), None
    if expression is not None:
        ids, whole = expression
        positions = ids.genes.get_indexer(data.genes)
        if len(lacking := data.genes[positions < 0]):
            raise InputError(
                f"The adjacency's genes {listed(lacking)} are absent from the expression table, or "
                "constant or mostly missing there. If the matrix has no ids, give them as genes=."
            )
        samples, values = ids.samples, replace(whole, values=whole.values[positions])
    ids = Ids(data.genes, data.screenings[0].genes, samples)
    return MatrixNetwork(data.matrices[0]), ids, values
