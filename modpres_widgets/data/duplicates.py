"""Several rows for one gene."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

RULES = ("mean", "sum", "highest mean", "most variable", "drop")


def collapse(
    values: NDArray[np.float64], genes: pd.Index, rule: str
) -> tuple[NDArray[np.float64], pd.Index]:
    """One column of `values` (samples × genes) for each id, in order of first appearance."""
    repeated = genes.duplicated(keep=False)
    keep = ~repeated if rule == "drop" else ~genes.duplicated()
    result, kept = values[:, keep], genes[keep]
    if rule == "drop" or not repeated.any():
        return result, kept

    rows = pd.DataFrame(values[:, repeated].T, index=genes[repeated])
    if rule == "sum":
        merged = rows.groupby(level=0).sum().mask(rows.isna().groupby(level=0).any())
    elif rule == "mean":
        # Probes differ in level, so a gap in one must not shift the average of the rest.
        level = rows.mean(axis=1)
        merged = rows.sub(level, axis=0).groupby(level=0).mean()
        merged = merged.add(level.groupby(level=0).mean(), axis=0)
    else:
        score = rows.mean(axis=1) if rule == "highest mean" else rows.var(axis=1)
        ranked = rows.iloc[np.argsort(-score.to_numpy(), kind="stable")]
        merged = ranked[~ranked.index.duplicated()]
    result[:, kept.get_indexer(merged.index)] = merged.to_numpy().T
    return result, kept


def conflicting(values: NDArray[np.float64], genes: pd.Index) -> pd.Index:
    """The ids that come more than once, with different values."""
    repeated = genes.duplicated(keep=False)
    distinct = pd.DataFrame(values[:, repeated].T).assign(gene=genes[repeated]).drop_duplicates()
    return pd.Index(distinct["gene"][distinct["gene"].duplicated()].unique())
