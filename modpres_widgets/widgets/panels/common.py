"""What several panels need: room for many modules, gene symbols, and what a study can show."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from modpres_widgets.charts import Figure
from modpres_widgets.widgets.panels.base import Block, Column, Context, Sources, Text

if TYPE_CHECKING:
    from modpres_widgets.statistics.preservation import Preservation

MOST_MODULES = 40
MODULE = Column("module", "Module", kind="module")
P_VALUE = Column("p_value", "p", kind="p")
FDR = Column("fdr", "FDR", kind="p", meaning="Benjamini and Hochberg's false discovery rate.")

_SYMBOL_COLUMN = re.compile(r"(?i).*symbol|(external.)?gene.?name|identifier")
_NO_SYMBOL = {"", "0", "-", "---", "NA"}


def has_expression(sources: Sources) -> bool:
    return sources.study is not None and sources.study.reference.profiles is not None


def largest_first(study: Preservation) -> list[str]:
    modules = study.modules
    return [modules.names[position] for position in (-modules.sizes).argsort(kind="stable")]


def within_room(
    context: Context, ranked: Iterable[str], which: str = "the largest"
) -> tuple[list[str], list[Block]]:
    """The modules that a chart with a row for each has room for, and a note if any are left out."""
    names = list(ranked)
    if len(names) <= MOST_MODULES:
        return names, []
    selected = set(context["selected"])
    kept = set(sorted(names, key=lambda name: name not in selected)[:MOST_MODULES])
    note = f"The chart has {MOST_MODULES} of {len(names):,} modules: the selected, then {which}."
    return [name for name in names if name in kept], [Text(note, "note")]


def in_order(long: pd.DataFrame, modules: list[str]) -> pd.DataFrame:
    """The rows of a long table for these modules, in their order."""
    kept = long[long["module"].isin(modules)]
    return kept.iloc[pd.Index(modules).get_indexer(kept["module"]).argsort(kind="stable")]


def about_module(context: Context, figure: Figure) -> Figure:
    """With the module's name in its title, which an exported figure would otherwise lack."""
    return replace(figure, title=f"{context.module}: {figure.title}")


def symbol_column(annotation: pd.DataFrame) -> str | None:
    return next((name for name in annotation if _SYMBOL_COLUMN.fullmatch(str(name))), None)


def gene_symbols(context: Context) -> dict[str, str]:
    """Gene id → symbol, if the annotation has a column of symbols."""
    annotation = context.unscored.data.annotation
    column = symbol_column(annotation)
    if column is None:
        return {}
    symbols = annotation[column].dropna().astype(str)
    return symbols[~symbols.isin(_NO_SYMBOL)].to_dict()


def without_empty_note(table: pd.DataFrame) -> pd.DataFrame:
    return table if table["note"].any() else table.drop(columns="note")
