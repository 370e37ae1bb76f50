"""What travels with a table or with labels in their `attrs`: annotation of genes and samples."""

import json
from typing import Any, Self

import pandas as pd

from modpres_widgets.data.ids import as_ids


class _Packed(str):
    """JSON. pandas copies, compares and saves `attrs` at every turn; text is safe for all three."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<{len(self):,} characters of JSON>"


def pack(value: Any) -> str:
    return _Packed(json.dumps(value, default=lambda v: None if pd.isna(v) is True else str(v)))


def attach(expression: pd.DataFrame | pd.Series, key: str, table: pd.DataFrame) -> None:
    """Keep `table`, which has a row for each gene or for each sample, with `expression`."""
    if table.shape[1]:
        table = table[~table.index.duplicated()]
        columns = {str(name): column.tolist() for name, column in table.items()}
        expression.attrs[key] = pack([table.index.tolist(), columns])


def attached(expression: pd.DataFrame | pd.Series, key: str, ids: pd.Index) -> pd.DataFrame:
    """The table kept under `key`, with a row for each of `ids`."""
    known, columns = json.loads(expression.attrs.get(key, "[[], {}]"))
    return pd.DataFrame(columns, index=as_ids(known)).reindex(ids)


def gene_annotation(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """The annotation columns that came with an expression table or with labels, a row a gene.

    >>> import modpres_widgets as mp
    >>> table = pd.DataFrame({"symbol": ["Alb", "Ttr"], "s1": [1.0, 2.0]}, index=["p1", "p2"])
    >>> gene_annotation(mp.as_expression(table, genes_in="rows"))["symbol"].to_dict()
    {'p1': 'Alb', 'p2': 'Ttr'}
    """
    genes = table.index.unique() if isinstance(table, pd.Series) else table.columns
    return attached(table, "gene_annotation", genes)


def sample_annotation(expression: pd.DataFrame) -> pd.DataFrame:
    """The traits that came with an expression table, a row for each of its samples.

    >>> import modpres_widgets as mp
    >>> table = pd.DataFrame({"sex": ["F", "M"], "Alb": [1.0, 2.0]}, index=["s1", "s2"])
    >>> sample_annotation(mp.as_expression(table))["sex"].to_dict()
    {'s1': 'F', 's2': 'M'}
    """
    return attached(expression, "sample_annotation", expression.index)
