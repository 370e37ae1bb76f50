"""Networks that come as ready adjacency matrices."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.gather import gather, strips
from modpres_widgets.data.ids import as_ids, listed
from modpres_widgets.data.labels import as_labels
from modpres_widgets.data.limits import check_size
from modpres_widgets.data.match import ROLES, Matched, finish, shared_genes
from modpres_widgets.data.usable import Screening

_ROUNDING = 1e-5


def match_adjacency(
    reference: Any,
    test: Any,
    labels: Any,
    *,
    genes: Any = None,
    test_genes: Any = None,
    test_labels: Any = None,
    unassigned: Any = None,
) -> Matched:
    """Check one or two adjacency matrices, and cut them to their shared genes, sorted by id.

    A matrix is a square DataFrame, or an array (dense or sparse) whose ids are `genes`. Without any
    ids, rows are numbered from 0, and labels may be a plain list. Entries must be symmetric and
    between 0 and 1; the diagonal is ignored. `test` and `labels` may be None.

    >>> matched = match_adjacency(np.full((4, 4), 0.5), None, ["red", "red", "red", "grey"])
    >>> matched.matrices[0][0].tolist(), matched.modules["red"].tolist()
    ([0.0, 0.5, 0.5, 0.5], [0, 1, 2])
    """
    sides = [_Square(reference, genes, "reference")]
    if test is not None:
        inherits = test_genes is None and not isinstance(test, pd.DataFrame)
        sides.append(_Square(test, genes if inherits else test_genes, "test"))
        bare = [side.is_bare for side in sides]
        if any(bare) and not (all(bare) and len(sides[0].ids) == len(sides[1].ids)):
            raise InputError(
                "Matrices without gene ids must both lack them and have one size. Give the ids "
                "with genes= and test_genes=."
            )
    screenings = tuple(side.screening() for side in sides)
    shared = shared_genes(screenings)
    matrices = tuple(side.over(shared) for side in sides)
    matched = Matched(shared, None, None, ROLES, screenings, unassigned, matrices)
    return finish(matched, sides[0].by_id(labels), sides[-1].by_id(test_labels))


class _Square:
    """A caller's matrix, with the ids of its rows and columns."""

    def __init__(self, matrix: Any, genes: Any, name: str) -> None:
        self.name, self.is_sparse = name, hasattr(matrix, "tocsr")
        is_frame = isinstance(matrix, pd.DataFrame)
        try:
            self.values = matrix if self.is_sparse else np.asarray(matrix)
            if self.values.dtype.kind not in "biuf":
                self.values = self.values.astype(float)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The {name} adjacency must hold only numbers ({error}). Put the gene ids of a "
                "DataFrame in its index, as with pd.read_csv(path, index_col=0)."
            ) from error
        shape = self.values.shape
        if len(shape) != 2 or shape[0] != shape[1]:
            raise InputError(f"The {name} adjacency must be square, genes × genes, not {shape}.")
        check_size(f"The {name} adjacency", shape[0], 0)

        axes = (
            [axis for axis in matrix.axes if not isinstance(axis, pd.RangeIndex)]
            if is_frame
            else []
        )
        if axes and genes is not None:
            raise InputError(f"The {name} adjacency has its own gene ids. Leave out genes=.")
        self.is_bare = not axes and genes is None
        axes = axes or [range(shape[0]) if genes is None else genes]
        self.ids, self.columns = as_ids(axes[0]), as_ids(axes[-1])
        if len(self.ids) != shape[0]:
            raise InputError(
                f"The {name} adjacency has {shape[0]:,} rows, but {len(self.ids):,} gene ids."
            )
        if len(repeated := self.ids[self.ids.duplicated()]):
            raise InputError(f"The {name} adjacency has duplicate gene ids: {listed(repeated)}.")
        if len(lacking := self.ids.difference(self.columns)):
            raise InputError(
                f"The {name} adjacency has rows for {listed(lacking)}, but no columns. Both axes "
                "must have the same gene ids."
            )

    def screening(self) -> Screening:
        none = pd.Series(index=as_ids([]), dtype=object)
        carrier = pd.DataFrame(np.empty((0, len(self.ids))), columns=self.ids)
        orientation = f"{'sparse' if self.is_sparse else 'dense'} adjacency matrix"
        return Screening(self.name, self.ids, none.index, none, none, orientation, (), carrier)

    def by_id(self, labels: Any) -> Any:
        """With no ids anywhere, a plain list of labels can only mean position."""
        is_plain = is_list_like(labels) and not isinstance(
            labels, Mapping | pd.Series | pd.DataFrame
        )
        has_ids = isinstance(labels, Mapping | pd.Series)
        if self.is_bare and has_ids and not as_labels(labels).index.isin(self.ids).any():
            raise InputError(f"The {self.name} adjacency has no gene ids. Give them as genes=.")
        if not (self.is_bare and is_plain):
            return labels
        if len(labels) != len(self.ids):
            raise InputError(f"There are {len(labels):,} labels for {len(self.ids):,} genes.")
        return pd.Series(list(labels), index=self.ids)

    def over(self, genes: pd.Index) -> Any:
        """A checked copy over these genes."""
        rows, columns = self.ids.get_indexer(genes), self.columns.get_indexer(genes)
        return self._sparse(rows, genes) if self.is_sparse else self._dense(rows, columns, genes)

    def _dense(self, rows: NDArray[np.intp], columns: NDArray[np.intp], genes: pd.Index) -> Any:
        dtype = np.float32 if self.values.dtype == np.float32 else np.float64
        matrix = gather(self.values, rows, columns, dtype)
        np.fill_diagonal(matrix, 0)
        for strip in strips(*matrix.shape):
            block = matrix[strip]
            for row, column in np.argwhere(_out_of_range(block))[:1]:
                raise self._range_error(block[row, column], genes[strip][row], genes[column])
        for strip in strips(*matrix.shape):
            upper, lower = matrix[strip, strip.start :], matrix[strip.start :, strip].T
            for row, column in np.argwhere(abs(upper - lower) > _ROUNDING)[:1] + strip.start:
                raise self._symmetry_error(matrix, row, column, genes)
        return matrix.clip(0, 1, out=matrix)

    def _sparse(self, rows: NDArray[np.intp], genes: pd.Index) -> Any:
        from scipy.sparse import csr_array

        entries = csr_array(self.values, dtype=float)[rows][:, rows].tocoo()
        keep = entries.row != entries.col
        values, row, column = entries.data[keep], entries.row[keep], entries.col[keep]
        for entry in np.flatnonzero(_out_of_range(values))[:1]:
            raise self._range_error(values[entry], genes[row[entry]], genes[column[entry]])
        matrix = csr_array((values.clip(0, 1), (row, column)), shape=entries.shape)
        difference = (matrix - matrix.T).tocoo()
        for entry in np.flatnonzero(abs(difference.data) > _ROUNDING)[:1]:
            raise self._symmetry_error(matrix, difference.row[entry], difference.col[entry], genes)
        matrix.eliminate_zeros()
        return matrix

    def _range_error(self, value: float, gene: str, other: str) -> InputError:
        remedy = (
            "Use 0 for no edge." if np.isnan(value) else "For correlations, pass abs(r) ** beta."
        )
        return InputError(
            f"The {self.name} adjacency of {gene!r} and {other!r} is {value:.4g}; it must be a "
            f"number between 0 and 1. {remedy}"
        )

    def _symmetry_error(self, matrix: Any, row: int, column: int, genes: pd.Index) -> InputError:
        return InputError(
            f"The {self.name} adjacency is not symmetric: between {genes[row]!r} and "
            f"{genes[column]!r} it is {matrix[row, column]:.4g} one way and "
            f"{matrix[column, row]:.4g} the other. Make it so, as with (a + a.T) / 2."
        )


def _out_of_range(values: NDArray[np.floating]) -> NDArray[np.bool_]:
    return ~((values >= -_ROUNDING) & (values <= 1 + _ROUNDING))
