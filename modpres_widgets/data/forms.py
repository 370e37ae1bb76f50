"""Expression data in any in-memory form, as a DataFrame with text on both axes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype, is_list_like

from modpres_widgets.data import layout
from modpres_widgets.data.annotation import attach
from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_ids, as_text, listed
from modpres_widgets.data.limits import check_shape, check_size
from modpres_widgets.data.selection import select_all
from modpres_widgets.data.table import find_column


def is_anndata(data: Any) -> bool:
    return all(hasattr(type(data), part) for part in ("obs", "var", "layers"))


def is_array(data: Any) -> bool:
    """A NumPy array, a sparse matrix or a list of lists."""
    return isinstance(data, np.ndarray | list | tuple) or hasattr(type(data), "toarray")


def is_symmetric(table: Any) -> bool:
    """Whether this is a network, not a table of samples × genes."""
    if not isinstance(table, pd.DataFrame | np.ndarray) or table.shape != table.shape[:1] * 2:
        return False
    corner = pd.DataFrame(table).iloc[:20, :20].to_numpy()
    return len(corner) > 3 and corner.dtype.kind in "biuf" and np.allclose(corner, corner.T, atol=0)


def open_h5ad(file: Path) -> Any:
    """An AnnData whose main matrix is still on disk. The caller closes its `.file`."""
    try:
        from anndata import read_h5ad
    except ImportError as error:
        raise InputError(f"Reading {file.name} needs AnnData: pip install anndata") from error
    try:
        return read_h5ad(file, backed="r")
    except (OSError, KeyError, TypeError) as error:
        raise InputError(
            f"{file.name} is truncated, damaged or not an AnnData file ({error}). Save it again."
        ) from error


def from_anndata(data: Any, name: str, layer: str | None, samples: Any, genes: Any) -> pd.DataFrame:
    """The chosen part of an AnnData. It is chosen first, since the whole may not fit when dense."""
    if (layer is None and data.X is None) or (layer is not None and layer not in data.layers):
        raise InputError(
            f"Choose a layer of {name} with layer=. It has {listed(data.layers) or 'none'}."
        )
    obs, var = (table.set_axis(as_ids(table.index)) for table in (data.obs, data.var))
    rows, columns = (
        np.ones(len(ids), dtype=bool) if wanted is None else select_all(ids, wanted, option, name)
        for option, ids, wanted in [("samples", obs.index, samples), ("genes", var.index, genes)]
    )
    check_size(name, int(columns.sum()), int(rows.sum()))
    matrix = data.X if layer is None else data.layers[layer]
    matrix = matrix[:] if rows.all() else matrix[np.flatnonzero(rows)]
    matrix = matrix if columns.all() else matrix[:, np.flatnonzero(columns)]
    obs, var = obs[rows].rename_axis("sample"), var[columns].rename_axis("gene")
    table = pd.DataFrame(_dense(matrix), obs.index, var.index, copy=False)
    attach(table, "gene_annotation", var)
    attach(table, "sample_annotation", obs)
    return table


def _dense(matrix: Any) -> np.ndarray:
    if isinstance(matrix, np.ma.MaskedArray):
        return np.ma.filled(matrix.astype(float), np.nan)
    return matrix.astype(float).toarray() if hasattr(matrix, "toarray") else np.asarray(matrix)


def from_array(
    data: Any, name: str, samples: Any, genes: Any, genes_in: str | None
) -> pd.DataFrame:
    """An array with the ids of its genes, and maybe of its samples, as samples × genes."""
    if not is_list_like(genes):
        raise InputError(
            f"{name} is an array, so it has no gene ids, and genes are never matched by position. "
            "Give them with as_expression(array, genes=ids)."
        )
    data = np.array(data, dtype=object) if isinstance(data, list | tuple) else data
    if data.ndim != 2:
        raise InputError(f"{name} must be a table of two dimensions, not of shape {data.shape}.")
    genes, shape = as_ids(genes).rename("gene"), data.shape
    sides = {"columns": shape[::-1], "rows": shape}
    fits = [
        side
        for side, (gene_count, sample_count) in sides.items()
        if genes_in in (None, side) and gene_count == len(genes)
        if samples is None or (is_list_like(samples) and sample_count == len(samples))
    ]
    if len(fits) != 1:
        problem = "both axes: pass genes_in='rows' or 'columns'" if fits else "neither axis"
        raise InputError(
            f"{name} has shape {shape}. genes= ({len(genes):,} ids) and samples= fit {problem}."
        )
    check_size(name, *sides[fits[0]])
    values = _dense(data).T if fits == ["rows"] else _dense(data)
    sample_ids = as_ids(range(len(values)) if samples is None else samples).rename("sample")
    return pd.DataFrame(values, sample_ids, genes, copy=False)


def from_table(data: Any, name: str, id_column: str | None) -> pd.DataFrame:
    """A DataFrame or a dict of columns. If its rows are only numbered, a column may name them."""
    if isinstance(data, Mapping):
        if any(isinstance(value, pd.DataFrame) for value in data.values()):
            raise InputError(f"{name} holds several tables. Pass one, or compare all with Cohorts.")
        try:
            data = pd.DataFrame(dict(data))
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{name} must map each gene to a value for every sample ({error})."
            ) from error
    if not isinstance(data, pd.DataFrame):
        raise InputError(
            f"Expression data cannot be a {type(data).__name__} ({name}). Pass a pandas DataFrame, "
            "an AnnData, a dict or the path of a file."
        )
    if data.empty:
        raise InputError(f"{name} is empty: {len(data)} rows and {data.shape[1]} columns.")
    check_shape(name, *data.shape)
    table = data.copy(deep=False)
    table.columns = as_ids(data.columns).rename(data.columns.name)
    position = _id_position(table, name, id_column)
    if position is None:
        table.index = as_ids(data.index).rename(data.index.name)
        return table
    ids = as_ids(table.iloc[:, position]).rename(table.columns[position])
    keep = (np.arange(table.shape[1]) != position) & (table.columns != "Unnamed: 0")
    return table.iloc[:, keep].set_axis(ids)


def _id_position(table: pd.DataFrame, name: str, id_column: str | None) -> int | None:
    if id_column is not None:
        return table.columns.tolist().index(find_column(name, table.columns, id_column))
    if not is_integer_dtype(table.index) or table.index.name is not None:
        return None
    head = table.iloc[:200, :2]
    rows = [list(map(as_text, row)) for row in head.to_numpy(object)]
    position = layout.find_id_column(head.columns.tolist(), rows)
    return (
        position
        if position is not None
        and layout.holds_ids(head.columns[position], [row[position] for row in rows])
        else None
    )
