"""Expression data that is already in memory."""

import os
from typing import Any

import pandas as pd

from modpres_widgets.data import forms
from modpres_widgets.data.errors import InputError, check_choice, warn
from modpres_widgets.data.orientation import find_orientation
from modpres_widgets.data.read_expression import read_expression
from modpres_widgets.data.table import Source
from modpres_widgets.data.tidy import Tidy


def as_expression(
    data: Any,
    *,
    samples: Any = None,
    genes: Any = None,
    genes_in: str | None = None,
    id_column: str | None = None,
    layer: str | None = None,
    duplicates: str | None = None,
    name: str | None = None,
) -> pd.DataFrame:
    """A DataFrame, dict, array or AnnData as a new table of floats, samples × genes.

    Every analysis takes DataFrames, dicts and AnnData as they are. Use this function when one needs
    an option, which are those of `read_expression`. For an array, dense or sparse, `genes` and
    `samples` give the ids. `name` is what reports and charts call the data set.

    >>> as_expression([[1, 2], [3, 5], [4, 9]], genes=["Alb", "Ttr"], samples=["a", "b", "c"])
    gene    Alb  Ttr
    sample...
    a       1.0  2.0
    b       3.0  5.0
    c       4.0  9.0
    """
    tidy = prepare_table(
        data,
        name,
        samples=samples,
        genes=genes,
        genes_in=genes_in,
        id_column=id_column,
        layer=layer,
        duplicates=duplicates,
    )
    require_orientation(tidy)
    expression = tidy.finished().copy()
    if name is not None:
        expression.attrs["name"] = name
    for note in tidy.notes:
        warn(note)
    return expression


def prepare_table(
    data: Any,
    name: str | None,
    *,
    samples: Any = None,
    genes: Any = None,
    genes_in: str | None = None,
    id_column: str | None = None,
    layer: str | None = None,
    duplicates: str | None = None,
    label_ids: pd.Index | None = None,
) -> Tidy:
    """Any form of data, oriented and ready to be tidied. Messages call it `name`."""
    check_choice("genes_in", genes_in, [None, "rows", "columns"])
    if isinstance(data, str | os.PathLike):
        options: dict[str, Any] = {"id_column": id_column, "layer": layer, "duplicates": duplicates}
        data = read_expression(data, samples=samples, genes=genes, genes_in=genes_in, **options)
        return prepare_table(data, name, label_ids=label_ids)
    name = name or "The table"
    if layer is not None and not forms.is_anndata(data):
        raise InputError(f"layer= is for AnnData, and {name} is a {type(data).__name__}.")
    if forms.is_anndata(data):
        table = forms.from_anndata(data, name, layer, samples, genes)
        samples, genes = "*", "*"
    elif forms.is_array(data):
        table = forms.from_array(data, name, samples, genes, genes_in)
        samples, genes, genes_in = "*", "*", "columns"
    else:
        table = forms.from_table(data, name, id_column)
    orientation = find_orientation(
        table, from_file=False, genes_in=genes_in, samples=samples, genes=genes, label_ids=label_ids
    )
    return Tidy(table, Source(name), orientation, samples, genes, duplicates, trusted=label_ids)


def require_orientation(tidy: Tidy) -> None:
    """Refuse to go on with a guess."""
    if tidy.orientation.is_guess:
        rows, columns = tidy.table.index, tidy.table.columns
        raise InputError(
            f"{tidy.source.name} may be transposed: it has {len(rows):,} rows, such as "
            f"{rows[0]!r}, and {len(columns):,} columns, such as {columns[-1]!r}. Say where the "
            "genes are with genes_in='rows' or 'columns', as in "
            "as_expression(table, genes_in='rows')."
        )
