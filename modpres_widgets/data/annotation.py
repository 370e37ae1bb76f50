"""Gene annotation that travels with an expression table."""

import json
from typing import Any, Self

import pandas as pd


class _Packed(str):
    """A table as JSON. pandas copies, compares and saves `attrs`; text is safe for all three."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __repr__(self) -> str:
        return "<see modpres_widgets.gene_annotation>"


def attach_annotation(expression: pd.DataFrame, annotation: pd.DataFrame) -> None:
    """Keep `annotation`, a table by gene, with `expression`."""
    if annotation.shape[1]:
        columns = {str(name): column.tolist() for name, column in annotation.items()}
        packed = json.dumps([annotation.index.tolist(), columns], default=_plain)
        expression.attrs["annotation"] = _Packed(packed)


def _plain(value: Any) -> str | None:
    return None if pd.isna(value) is True else str(value)


def gene_annotation(expression: pd.DataFrame) -> pd.DataFrame:
    """The annotation columns that came with an expression table, a row for each of its genes.

    >>> import modpres_widgets as mp
    >>> table = pd.DataFrame({"symbol": ["Alb", "Ttr"], "s1": [1.0, 2.0]}, index=["p1", "p2"])
    >>> gene_annotation(mp.as_expression(table, genes_in="rows"))["symbol"].to_dict()
    {'p1': 'Alb', 'p2': 'Ttr'}
    """
    genes, columns = json.loads(expression.attrs.get("annotation", "[[], {}]"))
    return pd.DataFrame(columns, index=pd.Index(genes, dtype=str)).reindex(expression.columns)
