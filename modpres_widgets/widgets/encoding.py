"""Blocks as JSON for the page, cut into slots so that only what has changed is sent again."""

import json
from collections.abc import Sequence
from math import isfinite, isinf
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.charts.colours import module_colour
from modpres_widgets.charts.figure import Figure
from modpres_widgets.widgets.blocks import Block, Column, GeneList, Row, Table, Text

Slots = dict[str, str]

_SIGNIFICANT_DIGITS = 6


def to_json(value: Any) -> str:
    return _JSON.encode(value)


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


_JSON = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, default=_plain)


def cells(column: pd.Series) -> list[Any]:
    """A column as short JSON values, with null for what is missing or infinite."""
    if column.dtype.kind != "f":
        return [
            None if missing or (type(value) is float and isinf(value)) else value
            for value, missing in zip(column.tolist(), pd.isna(column.array).tolist(), strict=True)
        ]
    values = np.asarray(column.array, float)
    with np.errstate(all="ignore"):
        scale = 10.0 ** (_SIGNIFICANT_DIGITS - 1 - np.floor(np.log10(np.abs(values))))
        rounded = np.round(values * scale) / scale
    rounded = np.where(np.isfinite(rounded) & (scale >= 1), rounded, values)
    return [value if isfinite(value) else None for value in rounded.tolist()]


def _finite(value: Any) -> Any:
    """A signal without the NaN and Infinity that JSON lacks."""
    return json.loads(to_json(value), parse_constant=lambda _: None)


class Encoder:
    """Collects the slots of one panel. A slot is named by its place, so their number is bounded."""

    def __init__(self) -> None:
        self.slots: Slots = {}

    def put(self, slot: str, value: Any) -> str:
        self.slots[slot] = to_json(value)
        return slot

    def blocks(self, place: str, blocks: Sequence[Block | list[Block]]) -> list[dict[str, Any]]:
        return [self._block(f"{place}/{i}", block) for i, block in enumerate(blocks)]

    def _block(self, place: str, block: Block | list[Block]) -> dict[str, Any]:
        match block:
            case list():
                return {"kind": "stack", "blocks": self.blocks(place, block)}
            case Row():
                return {"kind": "row", "blocks": self.blocks(place, block.blocks)}
            case Text():
                return {"kind": "text", "text": block.text, "tone": block.tone}
            case GeneList():
                genes = self.put(place, [str(gene) for gene in block.genes])
                return {"kind": "genes", **_heading(block), "genes": genes}
            case Table():
                return self._table(place, block)
            case Figure():
                return self._figure(place, block)

    def _figure(self, place: str, figure: Figure) -> dict[str, Any]:
        self.slots[place] = figure.definition.text
        return {
            "kind": "figure",
            **_heading(figure),
            "description": figure.description,
            "maxWidth": figure.max_width,
            "renderer": figure.renderer,
            "spec": place,
            "signals": self.put(f"{place}/signals", _finite(figure.signals)),
            "tables": {
                name: {
                    field: self.put(f"{place}/{name}/{i}", cells(column))
                    for i, (field, column) in enumerate(table.items())
                }
                for name, table in figure.tables.items()
            },
        }

    def _table(self, place: str, table: Table) -> dict[str, Any]:
        frame = table.frame
        declared = {column.name: column for column in table.columns}
        errors = {column.error for column in table.columns}
        declared |= {
            name: Column(name, str(name)) for name in frame if name not in declared.keys() | errors
        }

        def data(name: str | None, slot: str) -> str | None:
            return self.put(slot, cells(frame[name])) if name in frame else None

        columns = []
        for i, (name, column) in enumerate(declared.items()):
            kind = column.kind or ("module" if name == table.selects else _kind(frame, name))
            described = vars(column) | {
                "name": str(name),
                "label": column.label or name.replace("_", " "),
                "kind": kind,
                "cells": data(name, f"{place}/{i}"),
                "error": data(column.error, f"{place}/{i}/error"),
            }
            if kind == "module" and name in frame:
                colours = [module_colour(str(module)) for module in frame[name]]
                described["colours"] = self.put(f"{place}/{i}/colours", colours)
            columns.append(described)
        footer = {} if table.footer is None else table.footer
        return {
            "kind": "table",
            **_heading(table),
            "columns": self.put(place, columns),
            "footer": {name: cells(column) for name, column in footer.items()},
            "length": len(frame),
            "rows": table.rows,
            "noun": table.noun,
            "selects": table.selects,
            "finds": table.finds,
            "sets": dict(table.sets),
            "chosenBy": table.chosen_by,
            "descendingBy": table.descending_by,
        }


def _heading(block: Figure | Table | GeneList) -> dict[str, Any]:
    return {"name": block.name, "title": block.title, "minWidth": block.min_width}


def _kind(frame: pd.DataFrame, name: str) -> str:
    if name not in frame:
        return "number"
    return {"f": "number", "i": "integer", "u": "integer"}.get(frame[name].dtype.kind, "text")
