"""Numeric annotation that hides among the samples, and traits that hide among the genes.

A suspect name or suspect values raise a doubt; both together settle it.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modpres_widgets.data.vocabulary import names_annotation, names_summary, names_trait, shape_of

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
    """Judge the rows of `values`, samples × genes. Text parts those `cut_off` from the rest."""
    family, shapes = pd.factorize(np.array(list(map(shape_of, names.tolist())), dtype=object))
    if len(shapes) == 1:
        return Strangers(*np.zeros((4, len(names)), dtype=bool))
    has_kin = np.bincount(family)[family] > 1
    has_number = np.array(["#" in shape for shape in shapes])[family]
    telling = np.array(list(map(names_annotation, shapes)))[family]
    telling &= not telling.all()
    usual = ~telling

    starts = Counter(name[:2] for name in names[has_number & usual].tolist())
    shares_start = np.array([starts[name[:2]] > 1 for name in names.tolist()])
    in_line = has_kin | (has_number & usual & shares_start)
    odd = ~in_line & (in_line[usual].mean() >= 0.7) & (in_line.sum() >= 3)

    unlike, alien = _values_out_of_line(values[:, :: max(1, values.shape[1] // _PROBE)], usual)
    has_normal_kin = has_kin & np.isin(family, family[~alien])
    lone_telling = telling & ~has_kin  # "Start_1" and "Start_2" may well be samples
    certain = (lone_telling & unlike) | (odd & alien & ~has_number)
    certain |= lone_telling & np.array(list(map(names_summary, shapes)))[family]
    certain |= lone_telling & odd & certain.any()  # the table is known to carry annotation
    doubtful = lone_telling | ((telling | odd) & unlike) | ((alien | cut_off) & ~has_normal_kin)
    oddly_named = odd & ~has_number & _at_the_edges(~in_line)
    return Strangers(certain, doubtful & ~certain, oddly_named & ~doubtful & ~certain, lone_telling)


def _at_the_edges(flagged: Mask) -> Mask:
    """The unbroken runs at either end."""
    return (np.cumsum(~flagged) == 0) | (np.cumsum(~flagged[::-1])[::-1] == 0)


def _is_whole(values: NDArray[np.float64]) -> Mask:
    return np.asarray(~(np.abs(values - np.rint(values)) > 0).any(axis=1))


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
        alien |= (high < np.median(low[usual])) | (low > np.median(high[usual]))
        alien |= _strays_from_profile(values.clip(low[:, None], high[:, None]), usual)
        unlike |= (shift > usual_spread / 2) | (spread > 4 * usual_spread)
        unlike |= 4 * spread < usual_spread
    return (unlike | alien) & (present > 0), alien & (present > 0)


def _strays_from_profile(values: NDArray[np.float64], usual: Mask) -> Mask:
    """Samples agree on which genes are high and which low, unless the genes were centred."""
    gapless = np.where(np.isnan(values), np.fmin.reduce(values, axis=1, keepdims=True), values)
    centred = np.nan_to_num(gapless - gapless.mean(axis=1, keepdims=True))
    units = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)
    agreement = units @ units[usual].mean(axis=0)
    return (agreement < 0.2) & (np.median(agreement[usual]) > 0.7)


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
        wordy = np.mean([bool(_PLAIN_WORDS.fullmatch(name)) for name in names[probe]])
        least = 0 if wordy < 0.01 else 7  # mouse symbols such as Apoe are short words
        if wordy < 0.3:
            odd |= [len(n) >= least and bool(_PLAIN_WORDS.fullmatch(n)) for n in names[edges]]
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
