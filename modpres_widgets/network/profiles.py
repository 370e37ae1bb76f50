"""Genes as unit-length profiles, whose dot products are correlations."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from modpres_widgets.data.errors import InputError
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.work import Memo

CORRELATIONS = ("pearson", "spearman", "bicor")


def check_correlation(correlation: str) -> str:
    """The correlation's name in lower case, or an error that lists the choices."""
    name = str(correlation).strip().lower()
    if name not in CORRELATIONS:
        raise InputError(f"correlation must be one of {CORRELATIONS}, not {correlation!r}.")
    return name


@dataclass(frozen=True, eq=False)
class Profiles:
    """Genes × samples, possibly a stack of such tables along leading axes."""

    z: Floats
    """Unit-length rows, 0 at the gaps."""
    gaps: Floats | None = None
    """1 at the gaps, or None if there are none."""
    centred: bool = True
    """Whether rows are centred on their mean, and so again on the samples that a pair shares."""
    memo: Memo = field(default_factory=Memo, repr=False)

    @classmethod
    def of(cls, values: ArrayLike, correlation: str = "pearson") -> "Profiles":
        """From samples × genes, with NaN for gaps. A constant gene gets a profile of zeros."""
        correlation = check_correlation(correlation)
        x = np.array(np.asarray(values).T, dtype=np.float64, order="C")
        missing = np.isnan(x)
        if correlation == "spearman":
            x = _ranks(x)
        z = _biweighted(x, missing) if correlation == "bicor" else _centred(x, missing)
        gaps = missing.astype(z.dtype) if missing.any() else None
        return cls(unit_length(z), gaps, centred=correlation != "bicor")

    @property
    def n_genes(self) -> int:
        return self.z.shape[-2]

    @property
    def n_samples(self) -> int:
        return self.z.shape[-1]

    @property
    def gap_counts(self) -> Floats:
        """The number of gaps of each gene."""
        if self.gaps is None:
            return np.zeros(self.z.shape[:-1], self.z.dtype)
        gaps = self.gaps
        return self.memo.recall("gap counts", lambda: gaps @ np.ones(self.n_samples, gaps.dtype))

    def take(self, genes: Positions | slice) -> "Profiles":
        """Some of the genes. Positions with leading axes give a stack of tables."""
        z = self.z[..., genes, :]
        if self.gaps is not None:
            counts = self.gap_counts[..., genes]
            if counts.any():
                memo = Memo({"gap counts": counts})
                return Profiles(z, self.gaps[..., genes, :], self.centred, memo)
        return Profiles(z, None, self.centred)

    def astype(self, dtype: DTypeLike) -> "Profiles":
        if self.z.dtype == dtype:
            return self

        def convert() -> Profiles:
            gaps = None if self.gaps is None else self.gaps.astype(dtype)
            return Profiles(self.z.astype(dtype), gaps, self.centred)

        return self.memo.recall(np.dtype(dtype), convert)

    def __reduce__(self) -> tuple[Any, ...]:
        return Profiles, (self.z, self.gaps, self.centred)  # workers need no memo


def unit_length(vectors: Floats) -> Floats:
    """Vectors along the last axis scaled to length 1; zero stays zero."""
    length = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / np.where(length > 0, length, 1)


def correlate(a: Profiles, b: Profiles) -> Floats:
    """Correlations of the genes of `a` (rows) with those of `b`, over the samples both have.

    A pair of which one gene does not vary over those samples gets 0.
    """
    r = a.z @ b.z.mT
    if a.gaps is None and b.gaps is None:
        return r

    # Each gene loses the part of its unit sum of squares that lies in the other's gaps.
    lost_by_b = None if a.gaps is None else a.gaps @ np.square(b.z).mT
    lost_by_a = None if b.gaps is None else np.square(a.z) @ b.gaps.mT
    if a.centred:
        # Its sum over the shared samples is no longer 0, but minus its sum over those gaps.
        weight = _one_over_shared_samples(a, b)
        if a.gaps is not None and lost_by_b is not None:
            sum_b = a.gaps @ b.z.mT
            mean_b = sum_b * weight
            sum_b *= mean_b
            lost_by_b += sum_b
        if b.gaps is not None and lost_by_a is not None:
            sum_a = a.z @ b.gaps.mT
            if a.gaps is not None:
                mean_b *= sum_a
                r -= mean_b
            sum_a *= sum_a
            sum_a *= weight
            lost_by_a += sum_a

    kept, *other = [_kept(lost) for lost in (lost_by_a, lost_by_b) if lost is not None]
    if other:
        kept *= other[0]
    r /= np.sqrt(kept, out=kept)
    return r


def _one_over_shared_samples(a: Profiles, b: Profiles) -> Floats:
    if a.gaps is None:
        shared = a.n_samples - b.gap_counts[..., None, :]
    elif b.gaps is None:
        shared = a.n_samples - a.gap_counts[..., None]
    else:
        shared = (1 - a.gaps) @ (1 - b.gaps).mT
    if shared.size and shared.min() == 0:
        shared[shared == 0] = 1
    return np.reciprocal(shared, out=shared)


def _kept(lost: Floats) -> Floats:
    kept = np.subtract(1, lost, out=lost)
    rounding = 30 * np.finfo(kept.dtype).eps
    if kept.size and kept.min() < rounding:
        kept[kept < rounding] = np.inf
    return kept


def _centred(x: Floats, missing: Any) -> Floats:
    x = np.where(missing, 0, x)
    counts = np.maximum(x.shape[1] - missing.sum(axis=1, keepdims=True), 1)
    mean = x.sum(axis=1, keepdims=True) / counts
    x -= mean
    x[missing] = 0
    # Rounding leaves a constant gene a residue, which scaling would blow up into a profile.
    x[np.abs(x).max(axis=1) <= 1e-14 * np.abs(mean[:, 0])] = 0
    return x


def _ranks(x: Floats) -> Floats:
    import pandas as pd

    return np.ascontiguousarray(pd.DataFrame(x.T).rank().to_numpy().T)


def _median(x: Floats, counts: Positions) -> Floats:
    """Row medians. Sorting puts gaps last, and is far quicker than `nanmedian`."""
    middle = np.hstack([(counts - 1) // 2, counts // 2])
    return np.take_along_axis(np.sort(x), middle, axis=1).mean(axis=1, keepdims=True)


def _biweighted(x: Floats, missing: Any) -> Floats:
    """Tukey's biweight about the median (Langfelder and Horvath 2012); Pearson if the MAD is 0."""
    counts = x.shape[1] - missing.sum(axis=1, keepdims=True)
    deviation = x - _median(x, counts)
    mad = _median(np.abs(deviation), counts)
    robust = mad[:, 0] > 0
    deviation[missing] = 0
    u = deviation / np.where(robust[:, None], 9 * mad, 1)
    z = deviation * np.square(np.maximum(1 - u * u, 0))
    z[~robust] = _centred(x[~robust], missing[~robust])
    return z
