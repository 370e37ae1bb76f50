"""Module labels in any in-memory form, as one Series from gene to module."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_ids, listed

NEEDS_IDS = (
    "Labels are matched to genes by id, never by position. Pass a Series indexed by gene "
    "(pd.Series(labels, index=gene_ids)), a dict from gene to module or from module to genes, "
    "or the result of read_labels(path)."
)


def as_labels(labels: Any) -> pd.Series:
    """Text labels by text gene id. A gene in several sets has a row for each; no label is ""."""
    if isinstance(labels, Mapping):
        labels = _from_mapping(labels)
    elif isinstance(labels, pd.DataFrame):
        if labels.shape[1] != 1:
            raise InputError(
                f"The labels are a table with the columns {listed(labels.columns)}. Pass one "
                "column, indexed by gene: table.set_index(gene_column)[module_column]."
            )
        labels = labels.iloc[:, 0]
    if not isinstance(labels, pd.Series):
        if hasattr(labels, "recut"):
            raise InputError("The labels are a whole ModuleTree. Pass its .labels.")
        raise InputError(f"The labels ({type(labels).__name__}) carry no gene ids. {NEEDS_IDS}")
    if labels.empty:
        raise InputError("The labels are empty. Give each gene of a module its label.")
    try:
        codes, values = pd.factorize(labels, use_na_sentinel=False)
    except TypeError:
        return as_labels(labels.to_dict())  # a Series of gene lists
    genes = as_ids(labels.index).rename("gene")
    text = pd.Series(as_ids(values).take(codes), index=genes, name="module")
    text.attrs = labels.attrs
    if genes.has_duplicates:
        text = text[~text.reset_index().duplicated().to_numpy()]
    return text[text.index != ""] if "" in genes else text


def doubt_spellings(names: pd.Index) -> str | None:
    """A sentence on labels that look like slips for one another, if there are any."""
    plain = names.str.normalize("NFKC").str.lower().str.rstrip(".,;")
    alike = names[plain.duplicated(keep=False) & (plain != "")]
    if alike.empty:
        return None
    return f"The labels {listed(alike)} look alike, but count as different modules."


def _from_mapping(labels: Mapping[Any, Any]) -> pd.Series:
    are_sets = [is_list_like(value) for value in labels.values()]
    if not any(are_sets):
        return pd.Series(list(labels.values()), index=as_ids(labels), dtype=object)
    if not all(are_sets):
        raise InputError(
            "The labels mix lists with single values. Map each gene to its module, or each "
            "module to a list of its genes."
        )
    sets = {name: list(genes) for name, genes in labels.items()}
    if empty := [name for name, genes in sets.items() if not genes]:
        raise InputError(f"No genes are listed for {listed(empty)}. Remove the empty sets.")
    names = [name for name, genes in sets.items() for _ in genes]
    return pd.Series(names, index=as_ids(g for genes in sets.values() for g in genes), dtype=object)
