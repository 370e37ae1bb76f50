"""Numeric annotation that hides among the samples, and traits that hide among the genes.

One sign (a telling name, a name out of line, values out of line) raises a doubt; two settle it.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modpres_widgets.data.vocabulary import names_annotation, names_trait, shape_of

Mask = NDArray[np.bool_]

_PROBE = 400  # values of each row or column that are looked at
_EDGE = 50  # genes at either end of a table that are looked at
_MOST_ANNOTATION = 100
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z]{3,}([ ._(].*)?|[A-Za-z]+([ _][A-Za-z%()]+)+")


@dataclass(frozen=True)
class Strangers:
    certain: Mask
    doubtful: Mask
    oddly_named: Mask
    telling: Mask  # by the name alone


def among_samples(names: pd.Index, values: NDArray[np.float64], cut_off: Mask) -> Strangers:
    """Judge the rows of `values`, samples × genes. Text columns part those `cut_off` from the rest."""
    shapes = pd.Series(list(map(shape_of, names.tolist())))
    kin = shapes.map(shapes.value_counts()).to_numpy()
    telling = shapes.map({s: names_annotation(s) for s in shapes.unique()}).to_numpy(dtype=bool)
    has_number = shapes.str.contains("#").to_numpy(dtype=bool)
    usual = ~telling if (~telling).sum() >= 2 else np.ones(len(names), dtype=bool)
    if kin.max() == len(names):
        return Strangers(*np.zeros((4, len(names)), dtype=bool))

    unlike, alien = _values_out_of_line(values[:, :: max(1, values.shape[1] // _PROBE)], usual)
    has_normal_kin = (kin > 1) & shapes.isin(shapes[~alien]).to_numpy()
    starts = Counter(name[:2] for name in names[has_number & usual])
    in_line = (kin > 1) | (has_number & usual & np.array([starts[n[:2]] > 1 for n in names]))
    odd = ~in_line & (in_line[usual].mean() >= 0.7) & (in_line.sum() >= 3)
    odd &= telling | _at_the_edges(~in_line)
    telling = (
        telling & (unlike | (kin < 2)) & (~usual | (kin < 2))
    )  # "Start_1", "Start_2" are samples

    certain = (telling & (odd | unlike)) | (odd & alien)
    doubtful = telling | (odd & unlike) | ((alien | cut_off) & ~has_normal_kin)
    return Strangers(certain, doubtful & ~certain, odd & ~has_number & ~doubtful & ~certain, telling)


def _at_the_edges(flagged: Mask) -> Mask:
    """The unbroken runs at either end."""
    return np.logical_and.accumulate(flagged) | np.logical_and.accumulate(flagged[::-1])[::-1]


def _is_whole(values: NDArray[np.float64]) -> Mask:
    return ~(np.abs(values - np.rint(values)) > 0).any(axis=1)


def _values_out_of_line(values: NDArray[np.float64], usual: Mask) -> tuple[Mask, Mask]:
    """Which rows differ from the usual ones in level or spread, and which in kind."""
    ordered = np.sort(values, axis=1)  # gaps go last
    present = (~np.isnan(values)).sum(axis=1)
    ranks = (np.array([[0.1], [0.5], [0.9]]) * np.maximum(present - 1, 0)).round().astype(int)
    low, middle, high = np.nan_to_num(ordered[np.arange(len(values)), ranks])
    spread, size = high - low, np.maximum(abs(low), abs(high))
    usual_spread, usual_size = np.median(spread[usual]), np.median(size[usual])
    shift = abs(middle - np.median(middle[usual]))
    alien = (size > 30 * usual_size) & (usual_size > 0)
    unlike = shift > 2 * usual_spread
    if values.shape[1] >= 10:
        levels = 1 + (np.diff(ordered, axis=1) > 0).sum(axis=1)
        whole = _is_whole(values)
        alien |= whole if whole[usual].mean() <= 0.5 else ~whole
        alien |= (levels <= 3) & (np.median(levels[usual]) >= 8)
        alien |= (30 * size < usual_size) | ((shift > 5 * usual_spread) & (usual_spread > 0))
        unlike |= (shift > usual_spread / 2) | (spread > 4 * usual_spread)
        unlike |= 4 * spread < usual_spread
    return (unlike | alien) & (present > 0), alien & (present > 0)


def among_genes(names: pd.Index, values: NDArray[np.float64], cut_off: Mask) -> Strangers:
    """Judge the columns of `values`, samples × genes. Traits are looked for at both ends."""
    count = len(names)
    certain = np.array(list(map(names_trait, names.tolist())), dtype=bool)
    probe = np.arange(0, count, max(1, count // 200))
    edges = np.unique(np.r_[: min(_EDGE, count), max(0, count - _EDGE) : count])
    block = values[:: max(1, len(values) // _PROBE)]
    usual, outer = block[:, probe].T, block[:, edges].T

    odd = np.zeros(len(edges), dtype=bool)
    if count >= 10:
        shape, share = Counter(map(shape_of, names[probe])).most_common(1)[0]
        if share > 0.8 * len(probe):
            odd |= np.array(
                [not re.search(r"\d{3}", n) and shape_of(n) != shape for n in names[edges]]
            )
        if np.mean([bool(_PLAIN_WORDS.fullmatch(name)) for name in names[probe]]) < 0.1:
            odd |= np.array([bool(_PLAIN_WORDS.fullmatch(name)) for name in names[edges]])
        if len(block) >= 8 and _is_whole(usual).mean() < 0.1:
            odd |= _is_whole(outer)
    doubtful = cut_off.copy()
    doubtful[edges] |= _at_the_edges(odd | certain[edges] | cut_off[edges])
    # What does not vary cannot mislead: it is dropped, and named, with the constant genes.
    suspects = values[:, doubtful]
    doubtful[doubtful] = np.fmax.reduce(suspects, axis=0) > np.fmin.reduce(suspects, axis=0)
    return Strangers(certain, doubtful & ~certain, np.zeros(count, dtype=bool), certain)


def resemble(names: pd.Index, chosen: pd.Index) -> Mask:
    """Which of the columns left out of a choice are more of the same, and not annotation."""
    shapes = Counter(map(shape_of, [*names.tolist(), *chosen.tolist()]))
    too_many = len(names) > _MOST_ANNOTATION
    return np.array(
        [
            shapes[shape_of(name)] > 2
            or (too_many and not (names_trait(name) or names_annotation(name)))
            for name in names.tolist()
        ],
        dtype=bool,
    )
