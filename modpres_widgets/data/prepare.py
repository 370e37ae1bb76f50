"""Small, explicit steps before an analysis. Each returns new tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from modpres_widgets.data.annotation import sample_annotation
from modpres_widgets.data.errors import InputError, warn
from modpres_widgets.data.expression import as_expression
from modpres_widgets.data.ids import as_ids, counted, listed


def split_samples(
    expression: Any, by: Any, *, reference: Any, test: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Split one table into `reference, test` by a trait of its samples.

    `by` is a Series or dict by sample id, or the name of a column of the table (of `obs`, for an
    AnnData). `reference` and `test` are each a value of the trait, or a list of values.

    >>> import modpres_widgets as mp
    >>> patients, traits = mp.datasets.leukemia()[0], mp.datasets.leukemia_traits()
    >>> early, late = split_samples(patients, traits["stage"], reference=[1, 2], test=[3, 4])
    >>> len(early), len(late)
    (55, 35)
    """
    table, groups = _table_and_groups(expression, by)
    wanted = [as_ids(side if is_list_like(side) else [side]) for side in (reference, test)]
    if len(both := wanted[0].intersection(wanted[1])):
        raise InputError(f"{listed(both)} cannot be both the reference and the test.")
    values = as_ids(groups.reindex(table.index))
    parts = []
    for side in wanted:
        if len(absent := side.difference(values)):
            known = values[values != ""].unique()
            raise InputError(f"No sample is {listed(absent)}. The values are {listed(known, 20)}.")
        parts.append(table[values.isin(side)].copy())
        parts[-1].attrs["name"] = " + ".join(side)
    if len(unknown := table.index[~table.index.isin(groups.index)]):
        warn(
            f"Left out {counted(len(unknown), 'sample')} that by= does not list: {listed(unknown)}."
        )
    return parts[0], parts[1]


def _table_and_groups(expression: Any, by: Any) -> tuple[pd.DataFrame, pd.Series]:
    if isinstance(by, str):
        if isinstance(expression, pd.DataFrame) and by in expression.columns:
            table = as_expression(expression.drop(columns=by), genes_in="columns")
            if len(table) == len(expression):
                return table, pd.Series(expression[by].to_numpy(), index=table.index)
        table = as_expression(expression)
        traits = sample_annotation(table)
        if by not in traits:
            known = listed(traits.columns, 20) or "none"
            raise InputError(
                f"The table has no sample column {by!r}; it has {known}. Pass a Series by sample "
                "id, such as read_samples(path)[column]."
            )
        return table, traits[by]

    if not isinstance(by, pd.Series | Mapping):
        raise InputError(
            "Samples are matched by id, never by position. by= must be a column's name, or a "
            "Series or dict by sample id."
        )
    groups = pd.Series(by)
    groups = groups.set_axis(as_ids(groups.index))
    genes_in = None
    if isinstance(expression, pd.DataFrame):
        in_rows, in_columns = (as_ids(axis).isin(groups.index).sum() for axis in expression.axes)
        genes_in = None if in_rows == in_columns else "columns" if in_rows > in_columns else "rows"
    table = as_expression(expression, genes_in=genes_in)
    groups = groups[groups.index.isin(table.index)]
    if groups.empty:
        raise InputError(
            f"by= lists none of the table's samples ({listed(table.index, 3)}). It is indexed by "
            f"{listed(pd.Series(by).index, 3)}."
        )
    if len(repeated := groups.index[groups.index.duplicated()]):
        raise InputError(f"by= lists {listed(repeated)} more than once. Keep one row a sample.")
    return table, groups


def log_cpm(counts: Any, *, pseudocount: float = 1.0) -> pd.DataFrame:
    """Counts as log2(10⁶ · count / the sample's total + pseudocount), samples × genes.

    Counts per million, as in Law et al. (2014), Genome Biol 15: R29, but with the pseudocount added
    after scaling, so that a gene that was never seen stays constant. Use it before removing genes,
    since totals run over the whole table.

    >>> log_cpm(pd.DataFrame({"Alb": [3, 0], "Ttr": [999_997, 5]}))["Alb"].tolist()
    [2.0, 0.0]
    """
    if not isinstance(pseudocount, int | float | np.number) or not 0 < pseudocount < np.inf:
        raise InputError(f"pseudocount={pseudocount!r} must be a number above 0.")
    table = as_expression(counts)
    values = table.to_numpy()
    for sample, gene in np.argwhere(values < 0)[:1]:
        raise InputError(
            f"Gene {table.columns[gene]!r} in sample {table.index[sample]!r} is "
            f"{values[sample, gene]:.4g}. Counts are never negative: is this a log scale?"
        )
    if np.nanmax(values) < 30 and np.mean(values[values > 0] % 1 > 0) > 0.9:
        warn("These values are small fractions, not counts. Are they already on a log scale?")
    totals = np.nansum(values, axis=1, keepdims=True)
    if len(empty := table.index[totals[:, 0] == 0]):
        raise InputError(f"There are no counts in {listed(empty)}. Remove such samples first.")
    scaled = values * (1e6 / totals)
    scaled += pseudocount
    result = pd.DataFrame(np.log2(scaled, out=scaled), table.index, table.columns, copy=False)
    result.attrs.update(table.attrs)
    return result


def most_variable(expression: Any, n: int) -> pd.DataFrame:
    """The `n` genes with the largest variance, in their order, samples × genes.

    Choose in the reference only: an analysis keeps just the genes that both sets have. Genes with
    more than half their values missing come last.

    >>> table = pd.DataFrame({"Alb": [1, 2, 3], "Ttr": [1, 5, 9], "Fos": [4, 4, 4]})
    >>> most_variable(table, 2).columns.tolist()
    ['Alb', 'Ttr']
    """
    if not isinstance(n, int | np.integer) or n < 1:
        raise InputError(f"n={n!r} must be a whole number of genes, at least 1.")
    table = as_expression(expression)
    variance = table.var().where(2 * table.count() >= len(table)).sort_index()
    chosen = variance.sort_values(ascending=False, kind="stable").index[:n]
    return table.loc[:, table.columns.isin(chosen)]
