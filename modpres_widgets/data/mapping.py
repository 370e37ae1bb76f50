"""Translating gene ids: probes to genes, or one species to another."""

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from modpres_widgets.data.annotation import attach, gene_annotation, pack
from modpres_widgets.data.duplicates import RULES, collapse
from modpres_widgets.data.errors import InputError, check_choice, warn
from modpres_widgets.data.expression import prepare_table
from modpres_widgets.data.ids import as_ids, counted, listed
from modpres_widgets.data.labels import as_labels
from modpres_widgets.data.mismatch import UNMAPPED, explain_mismatch
from modpres_widgets.data.modules import unassigned_labels
from modpres_widgets.data.read_labels import read_labels

_NO_TARGET = ("", "0", "NA", "-", "--", "---")


def map_genes(data: Any, mapping: Any, *, many_to_one: str = "mean") -> pd.DataFrame | pd.Series:
    """Give an expression table, or labels, other gene ids.

    `mapping` goes from the present ids to the new: a Series or dict, a table or file of two
    columns, or the name of an annotation column of `data`. A target that is missing, "0" or "---"
    means none.

    In an expression table, a gene with no target or with several is left out. Genes with the same
    target become one by `many_to_one`: their "mean", their "sum" (for counts), the one with the
    "highest mean", the "most variable" one, or none ("drop").

    Labels (a Series, or a dict of labels or gene sets) pass to every target of a gene. A gene with
    none stays as "ID (unmapped)", so that its module's loss is counted. In a partition, a target
    whose genes disagree takes the commonest label, and is unassigned on a tie.

    >>> probes = pd.DataFrame({"p1": [1, 2], "p2": [3, 6], })
    >>> map_genes(probes, {"p1": "ALB", "p2": "TTR"}).to_dict("list")
    {'ALB': [1.0, 2.0], 'TTR': [3.0, 6.0]}
    """
    check_choice("many_to_one", many_to_one, RULES)
    is_column = isinstance(mapping, str) and not os.path.exists(mapping)
    pairs = None if is_column else _pairs(mapping)
    if _is_labels(data):
        labels = as_labels(data)
        return _map_labels(labels, _annotated(labels, mapping) if pairs is None else pairs)
    tidy = prepare_table(data, None, label_ids=None if pairs is None else pairs.index)
    table = tidy.finished()
    for note in tidy.notes:
        warn(note)
    return _map_table(table, _annotated(table, mapping) if pairs is None else pairs, many_to_one)


def _annotated(data: pd.DataFrame | pd.Series, column: str) -> pd.Series:
    annotation = gene_annotation(data)
    if column not in annotation:
        raise InputError(
            f"The mapping {column!r} is neither a file nor an annotation column of the table "
            f"({listed(annotation.columns, 20) or 'it has none'})."
        )
    return _pairs(annotation[column])


def _is_labels(data: Any) -> bool:
    if not isinstance(data, Mapping):
        return isinstance(data, pd.Series)
    first: Any = next(iter(data.values()), None)
    if isinstance(first, Mapping | pd.Series):
        return False
    return not is_list_like(first) or all(isinstance(gene, str) for gene in first)


def _pairs(mapping: Any) -> pd.Series:
    """New ids by old id, a row a pair."""
    if isinstance(mapping, str | os.PathLike):
        mapping = read_labels(mapping)
    elif isinstance(mapping, pd.DataFrame) and mapping.shape[1] in (1, 2):
        index = mapping.index if mapping.shape[1] == 1 else mapping.iloc[:, 0]
        mapping = mapping.iloc[:, -1].set_axis(index)
    elif isinstance(mapping, Mapping):
        mapping = pd.Series(dict(mapping), dtype=object)
    if not isinstance(mapping, pd.Series):
        raise InputError(
            "A mapping is a Series or dict from the present ids to the new, or a table of those "
            "two columns, such as table[['probe', 'symbol']]."
        )
    targets = mapping.explode()
    # Array makers list a probe's several genes as "A /// B".
    targets = pd.Series(as_ids(targets).str.split("///"), index=as_ids(targets.index)).explode()
    pairs = pd.DataFrame({"old": targets.index, "new": as_ids(targets)}).drop_duplicates()
    pairs = pairs[~pairs["new"].isin(_NO_TARGET)]
    return pairs.set_index("old")["new"]


def _require_overlap(ids: pd.Index, pairs: pd.Series) -> None:
    if not ids.isin(pairs.index).any():
        reason = explain_mismatch(
            {"the data": ids, "the mapping": pairs.index}, advise_mapping=False
        )
        if ids.isin(pairs).any():
            reason = "It runs the wrong way: the present ids must come first, and the new second."
        raise InputError(f"The mapping has none of the genes. {reason}")


def _map_table(table: pd.DataFrame, pairs: pd.Series, rule: str) -> pd.DataFrame:
    _require_overlap(table.columns, pairs)
    single = pairs[~pairs.index.duplicated(keep=False)]
    sources = table.columns[table.columns.isin(single.index)].sort_values()
    targets = as_ids(single[sources])
    values, genes = collapse(table.to_numpy()[:, table.columns.get_indexer(sources)], targets, rule)
    result = pd.DataFrame(values, table.index, genes.rename("gene"), copy=False)

    mapped = int(table.columns.isin(pairs.index).sum())
    merged = int(targets.duplicated(keep=False).sum())
    note = (
        f"{table.attrs.get('name', 'The table')}: mapped {counted(table.shape[1], 'id')} to "
        f"{counted(len(genes), 'gene')}. Left out "
        f"{table.shape[1] - mapped:,} with no target and {mapped - len(sources):,} with several; "
        f"{merged:,} shared a target (many_to_one={rule!r})."
    )
    result.attrs.update(table.attrs, checked_ids=pack([*table.index, *genes]))
    result.attrs["orientation_is_guess"] = False
    result.attrs.pop("gene_annotation", None)
    origin = pd.Series(sources).groupby(targets.to_numpy()).agg(", ".join)
    attach(result, "gene_annotation", origin.to_frame("mapped_from"))
    if len(genes) < table.shape[1]:
        result.attrs["notes"] = (*table.attrs["notes"], note)
        warn(note)
    return result


def _map_labels(labels: pd.Series, pairs: pd.Series) -> pd.Series:
    _require_overlap(labels.index, pairs)
    rows = labels.reset_index().join(pairs, on="gene")
    is_lost = rows["new"].isna()
    lost = rows.loc[is_lost, "gene"].unique()
    rows["new"] = rows["new"].astype(object).where(~is_lost, rows["gene"] + UNMAPPED)
    votes = rows.groupby(["new", "module"], sort=False).size().reset_index(name="votes")
    if not labels.index.has_duplicates:
        votes = votes[votes["votes"] == votes.groupby("new")["votes"].transform("max")]
        is_tied = votes["new"].duplicated(keep=False)
        if is_tied.any():
            tied = votes.loc[is_tied, "new"].unique()
            warn(f"{counted(len(tied), 'gene')} unassigned by a tie of labels: {listed(tied)}.")
        outside = unassigned_labels(pd.Index(labels.unique()), None)
        votes = votes.assign(module=votes["module"].mask(is_tied, [*outside, ""][0]))
        votes = votes.drop_duplicates("new")
    if len(lost):
        warn(f"{counted(len(lost), 'labelled gene')} had no target: {listed(lost)}.")
    modules = votes["module"].mask(votes["module"] == "")
    return pd.Series(modules.to_numpy(), index=as_ids(votes["new"]).rename("gene"), name="module")
