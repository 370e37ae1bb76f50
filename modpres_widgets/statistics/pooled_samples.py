"""Two groups of samples put on one scale, so that they can be shuffled."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_ids
from modpres_widgets.network.arrays import Floats, Positions

StratumOf: TypeAlias = pd.Series | Mapping[Any, Any]
Strata: TypeAlias = StratumOf | tuple[StratumOf, StratumOf]

MIN_GROUP_SIZE = 4


@dataclass(frozen=True)
class PooledSamples:
    """Samples × genes, the reference's rows first. Genes with gaps come first, as a slice."""

    values: Floats
    squares: Floats
    gaps: Floats
    column_of: Positions
    in_reference: NDArray[np.bool_]
    stratum: Positions

    @classmethod
    def of(cls, reference: Floats, test: Floats, stratum: Positions) -> "PooledSamples":
        """Pool two samples × genes arrays. A sample whose stratum is −1 is left out."""
        kept = stratum >= 0
        in_reference = (np.arange(len(stratum)) < len(reference))[kept]
        raw, stratum = np.vstack([reference, test])[kept], stratum[kept]
        has_gap = np.isnan(raw).any(axis=0)
        order = np.argsort(~has_gap, kind="stable")
        raw = raw[:, order]
        values = np.empty(raw.shape, np.float32)
        for group in (in_reference, ~in_reference):
            weights = _weights(group, stratum)
            for part in _parts(group, stratum):
                values[part] = _normal_scores(raw[part], weights[part])
        gaps = np.isnan(raw[:, : has_gap.sum()]).astype(np.float32)
        return cls(values, values**2, gaps, np.argsort(order), in_reference, stratum)

    def shuffle(self, rng: np.random.Generator, count: int) -> NDArray[np.bool_]:
        """Shuffles × samples: who plays the reference. Each stratum keeps its group sizes."""
        shuffled = np.tile(self.in_reference, (count, 1))
        for stratum in np.unique(self.stratum):
            rows = self.stratum == stratum
            shuffled[:, rows] = rng.permuted(shuffled[:, rows], axis=1)
        return shuffled

    def weights(self, groups: NDArray[np.bool_]) -> Floats:
        """Sample weights of shuffles of one group: each row sums to 1, and is 0 outside it."""
        return _weights(groups, self.stratum).astype(np.float32)


def _weights(groups: NDArray[np.bool_], stratum: Positions) -> Floats:
    """Weights that give both groups the same mix of strata, as Mantel and Haenszel's do.

    Without them a stratum that is commoner in one group would shift that group's centre, and
    its samples would no longer be exchangeable with the other group's.
    """
    inside = np.bincount(stratum, weights=np.atleast_2d(groups)[0])
    weights = groups * (1 - inside / np.bincount(stratum))[stratum]
    return weights / weights.sum(axis=-1, keepdims=True)


def _parts(group: NDArray[np.bool_], stratum: Positions) -> list[Positions]:
    """The group's rows, dealt into parts of about the smaller group's size.

    Ranks among few samples are coarse and lower a correlation. Ranking both groups equally
    coarsely keeps that from passing for a change.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(group))
    rows = rows[np.argsort(stratum[rows], kind="stable")]
    count = max(round(len(rows) / np.count_nonzero(~group)), 1)
    return [rows[first::count] for first in range(count)]


def _normal_scores(values: Floats, weights: Floats) -> Floats:
    """The normal quantiles of each gene's weighted mid-ranks, at mean 0 and variance 1; gaps 0.

    Plain scaling would not do: one outlier inflates a standard deviation and shrinks the rest of
    its group, and that alone tells the groups apart.
    """
    from scipy.special import ndtri

    present = ~np.isnan(values)
    share = weights[:, None] * present
    share /= np.maximum(share.sum(axis=0), 1e-300)
    below = np.take_along_axis(share, np.argsort(values, axis=0), axis=0).cumsum(axis=0)
    below = np.vstack([np.zeros(values.shape[1]), below])
    first, last = (
        pd.DataFrame(values).rank(method=end).fillna(1).to_numpy(np.intp) for end in ("min", "max")
    )
    middle = (np.take_along_axis(below, first - 1, 0) + np.take_along_axis(below, last, 0)) / 2
    scores = ndtri(np.where(present, middle, 0.5))
    scores = (scores - (share * scores).sum(axis=0)) * present
    spread = np.sqrt((share * scores**2).sum(axis=0))
    return scores / np.where(spread > 1e-9, spread, np.inf)


def stratum_codes(strata: Strata | None, reference: pd.Index, test: pd.Index) -> Positions:
    """A number for each sample's stratum, reference first; −1 where only one group has it."""
    if strata is None:
        return np.zeros(len(reference) + len(test), np.intp)
    pair = strata if isinstance(strata, tuple) and len(strata) == 2 else (strata, strata)
    names = np.concatenate([_look_up(pair[0], reference), _look_up(pair[1], test)])
    codes = pd.factorize(names)[0]
    groups = codes[: len(reference)], codes[len(reference) :]
    shared = np.intersect1d(*groups)
    if min(np.isin(group, shared).sum() for group in groups) < MIN_GROUP_SIZE:
        raise InputError(
            f"Fewer than {MIN_GROUP_SIZE} samples of a group are in strata that both groups have, "
            "so samples cannot be shuffled within strata. Give as strata something that varies "
            "inside both groups, such as batch or donor."
        )
    return np.where(np.isin(codes, shared), np.searchsorted(shared, codes), -1)


def _look_up(stratum_of: object, samples: pd.Index) -> NDArray[np.object_]:
    if not isinstance(stratum_of, pd.Series | Mapping):
        raise InputError(
            "strata must be a Series or dict from sample id to stratum, or a tuple of two "
            f"(reference, test), not {type(stratum_of).__name__}."
        )
    given = pd.Series(stratum_of).dropna()
    pairs = pd.DataFrame({"sample": as_ids(given.index), "stratum": as_ids(given)})
    by_sample = pairs[pairs["sample"].isin(samples)].drop_duplicates().set_index("sample")
    if by_sample.index.has_duplicates:
        raise InputError(
            f"Sample {by_sample.index[by_sample.index.duplicated()][0]!r} has two strata. If both "
            "groups use this id, give strata as a tuple of two (reference, test)."
        )
    if len(missing := samples.difference(by_sample.index)):
        raise InputError(
            f"{len(missing)} of {len(samples)} samples have no stratum, such as {missing[0]!r}. "
            "Index strata by sample id, or leave those samples out."
        )
    return by_sample.loc[samples, "stratum"].to_numpy(dtype=object)
