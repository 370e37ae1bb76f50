"""Ids of genes, samples and modules are always text."""

import datetime
import math
import re
import unicodedata
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

_TEXT = pd.Index([], dtype=str).dtype


def as_text(value: Any) -> str:
    """An id as it was typed: 7.0 is "7", and a missing id is empty."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip()  # macOS keeps accents apart
    if isinstance(value, float | np.floating):
        if float(value).is_integer():
            return str(int(value))
        return "" if math.isnan(value) else str(value)
    if isinstance(value, bytes):
        return as_text(value.decode(errors="replace"))
    if isinstance(value, tuple):
        return "_".join(map(as_text, value))
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def as_ids(values: Iterable[Any]) -> pd.Index:
    """An index of text ids."""
    items = values.tolist() if isinstance(values, pd.Index | pd.Series) else list(values)
    is_ascii = infer_dtype(items, skipna=False) == "string" and "".join(items).isascii()
    ids = list(map(str.strip if is_ascii else as_text, items))
    if is_ascii and isinstance(values, pd.Index) and values.dtype == _TEXT and ids == items:
        return values.rename(None)  # keeps its hash table
    return pd.Index(ids, dtype=str)


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sort key that puts "M2" before "M10"."""
    parts = re.split(r"([0-9]+)", name.lower())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], name


def listed(ids: Collection[Any], limit: int = 5) -> str:
    """The first few ids for a message: "'a', 'b' and 7 more"."""
    shown = ", ".join(repr(as_text(value)[:60]) for value in islice(ids, limit))
    return f"{shown} and {len(ids) - limit:,} more" if len(ids) > limit else shown


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 gene", "1,200 genes"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
