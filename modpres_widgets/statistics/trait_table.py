"""A user's table of traits, as numbers by sample id."""

import re
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_ids, as_text, listed, natural_key
from modpres_widgets.data.mismatch import explain_mismatch
from modpres_widgets.data.numbers import NumberFormat
from modpres_widgets.data.read_samples import read_samples

_MOST_LEVELS = 8
# Fewer than among numbers, because "none" and "-" can be groups.
_MISSING_TEXT = ("", "na", "n/a", "nan", "#n/a", "<na>", "null", ".")


def traits_by_sample(traits: Any, samples: pd.Index, sample_column: str | None) -> pd.DataFrame:
    """The rows of `traits` for those of `samples` that have one, indexed by their ids."""
    if isinstance(traits, str | PathLike):
        traits = read_samples(traits, id_column=sample_column)
    if isinstance(traits, pd.Series):
        traits = traits.to_frame("trait" if traits.name is None else traits.name)
    if not isinstance(traits, pd.DataFrame):
        raise InputError(
            f"The traits ({type(traits).__name__}) carry no sample ids. Pass a file or a "
            "DataFrame with a row for each sample, and its id in the index or in a column."
        )
    names = [name or f"Unnamed: {place}" for place, name in enumerate(as_ids(traits.columns))]
    table = traits.set_axis(pd.Index(names, dtype=str), axis=1)
    if sample_column is not None and sample_column == table.index.name:
        table = table.assign(**{sample_column: table.index})
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()].unique()
        raise InputError(f"Several traits are called {listed(twice)}. Give each its own name.")
    if sample_column is not None and sample_column not in table:
        raise InputError(f"The traits have no column {sample_column!r}: {listed(table.columns)}.")

    # Row numbers come last, so that a column of numeric ids wins a tie with them.
    places: list[str | None] = [*table.columns]
    places.insert(len(places) if isinstance(table.index, pd.RangeIndex) else 0, None)
    candidates = {
        place: as_ids(table.index if place is None else table[place])
        for place in (places if sample_column is None else [sample_column])
    }
    wanted = set(_without_zeros(samples))
    place = max(candidates, key=lambda each: len(wanted & {*_without_zeros(candidates[each])}))
    ids = _spelled_as(candidates[place], samples)
    if not ids.isin(samples).any():
        sides = {"the traits": ids, "the data": samples}
        raise InputError(
            "No sample of the data is in the traits, which need a row for each sample and its id "
            f"in the index or in a column. {explain_mismatch(sides)}"
        )
    table = table.drop(columns=[] if place is None else place).set_axis(ids)[ids.isin(samples)]
    table = table[~table.astype(str).reset_index(allow_duplicates=True).duplicated().to_numpy()]
    if table.index.has_duplicates:
        twice = table.index[table.index.duplicated()].unique()
        raise InputError(f"The traits have different rows for {listed(twice)}. Keep one of each.")
    return table


def _without_zeros(ids: pd.Index) -> list[str]:
    return [name.lstrip("0") or "0" if name.isdecimal() else name for name in ids.tolist()]


def _spelled_as(ids: pd.Index, samples: pd.Index) -> pd.Index:
    """`ids` with the leading zeros of `samples`, which reading them as numbers drops."""
    spelling, bare = dict(zip(_without_zeros(samples), samples, strict=True)), _without_zeros(ids)
    if len(spelling) < len(samples) or len(set(bare)) < ids.nunique():
        return ids  # the zeros tell ids apart
    return as_ids(map(spelling.get, bare, ids))


def as_numbers(table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """The traits that can be correlated, and the reason for each of the others."""
    columns: dict[str, Any] = {}
    skipped = {}
    for name, values in table.items():
        coded = _coded(str(name), values)
        if isinstance(coded, str):
            skipped[str(name)] = coded
        else:
            columns |= coded
    numbers = pd.DataFrame({name: np.asarray(x, float) for name, x in columns.items()}, table.index)
    return numbers.where(np.isfinite(numbers)), skipped


def _coded(name: str, values: pd.Series) -> dict[str, Any] | str:
    """One trait as one or more columns of numbers, or else the reason why not."""
    if re.fullmatch(r"Unnamed: \d+", name):
        return "it has no name, as row numbers have none"
    if is_datetime64_any_dtype(values):
        return "it holds dates"
    if is_numeric_dtype(values) and values.notna().any():
        return {name: values.to_numpy(float, na_value=np.nan)}
    text = pd.Series([as_text(value) for value in values], dtype=object)
    folded = text.str.casefold()
    known = ~folded.isin(_MISSING_TEXT)
    if not known.any():
        return "it has no values for these samples"
    if folded[known].isin(["true", "false"]).all():
        return {name: folded.map({"true": 1.0, "false": 0.0})}
    numbers, is_word = NumberFormat().read_column(text)
    words = text[is_word].unique()
    if not len(words):
        return {name: numbers}

    spellings = text[known].groupby(folded[known]).min()
    levels = sorted(spellings.index, key=natural_key)
    if isinstance(values.dtype, pd.CategoricalDtype):
        given = as_ids(values.cat.categories).str.casefold().unique()
        levels = [level for level in given if level in levels]
    if len(levels) == 1:
        return f"its only value is {listed(spellings)}"
    if len(levels) > 2 and pd.Series(numbers).nunique() > 2 * len(words):
        return f"it mixes numbers with text, such as {listed(words, 3)}"
    if len(levels) > min(_MOST_LEVELS, max(known.sum() // 2, 2)):
        return f"it is text with {len(levels)} values, such as {listed(words, 3)}"
    contrasts = [(level, "the rest") for level in levels]
    if len(levels) == 2:
        contrasts = [(levels[1], spellings[levels[0]])]
    return {
        f"{name} ({spellings[level]} vs {other})": (folded == level).astype(float).where(known)
        for level, other in contrasts
    }
