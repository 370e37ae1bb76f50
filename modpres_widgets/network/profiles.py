"""Genes as unit-length profiles, whose dot products are correlations."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from modpres_widgets.data.errors import InputError
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.gap_filling import predict_gaps
from modpres_widgets.work import Memo, single_threaded_blas

CORRELATIONS = ("pearson", "spearman", "bicor")


def check_correlation(correlation: object) -> str:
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
    gaps: NDArray[np.bool_] | None = None
    """True at the gaps, or None if there are none."""
    centred: bool = True
    """Whether rows are centred on their mean, and so again on the samples that a pair shares."""
    filled: Floats | None = None
    """`z` with its gaps predicted, if it has any."""
    memo: Memo = field(default_factory=Memo, repr=False)

    @classmethod
    def of(cls, values: ArrayLike, correlation: str = "pearson") -> "Profiles":
        """From samples × genes, with NaN for gaps. A constant gene gets a profile of zeros."""
        correlation = check_correlation(correlation)
        x: Floats = np.array(np.asarray(values).T, dtype=np.float64, order="C")
        missing = np.isnan(x)
        if correlation == "spearman":
            x = _ranks(x)
        z = _biweighted(x, missing) if correlation == "bicor" else _centred(x, missing)
        z, centred = unit_length(z), correlation != "bicor"
        if not missing.any():
            return cls(z, None, centred)
        with single_threaded_blas():
            filled = predict_gaps(z, missing)
        if centred:
            filled -= filled.mean(axis=1, keepdims=True)
        return cls(z, missing, centred, unit_length(filled))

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
        return self.memo.recall("gap counts", lambda: gaps.sum(axis=-1, dtype=self.z.dtype))

    def gappy_first(self) -> Positions:
        """The order in which to sweep the genes, so that most tiles need no care for gaps."""
        return np.argsort(self.gap_counts == 0, kind="stable")

    def take(self, genes: Positions | slice) -> "Profiles":
        """Some of the genes. Positions with leading axes give a stack of tables."""
        z = self.z[..., genes, :]
        if self.gaps is not None:
            counts = self.gap_counts[..., genes]
            if counts.any():
                filled = None if self.filled is None else self.filled[..., genes, :]
                memo = Memo({"gap counts": counts})
                return Profiles(z, self.gaps[..., genes, :], self.centred, filled, memo)
        return Profiles(z, None, self.centred)

    def astype(self, dtype: DTypeLike) -> "Profiles":
        if self.z.dtype == dtype:
            return self

        def convert() -> Profiles:
            filled = None if self.filled is None else self.filled.astype(dtype)
            return Profiles(self.z.astype(dtype), self.gaps, self.centred, filled)

        return self.memo.recall(np.dtype(dtype), convert)


def unit_length(vectors: Floats) -> Floats:
    """Vectors along the last axis scaled to length 1; zero stays zero."""
    length = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return vectors / np.where(length > 0, length, 1)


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
