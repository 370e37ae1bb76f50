"""Which genes and samples of one data set can carry a correlation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import counted, listed

MIN_SAMPLES = 4  # with three, every centred profile lies on one circle
_ROUNDING = 1e-12  # a range this small beside the values is noise from arithmetic


@dataclass(frozen=True, eq=False)
class Screening:
    """What a data set offered, and the reason for each gene and sample that is left out."""

    name: str
    genes: pd.Index
    samples: pd.Index
    dropped_genes: pd.Series
    dropped_samples: pd.Series
    orientation: str
    notes: tuple[str, ...]
    carrier: pd.DataFrame
    """No samples, only the genes and their annotation."""


def screen(
    expression: pd.DataFrame, name: str, orientation: str, notes: Sequence[str]
) -> Screening:
    """Find the constant genes, and the genes and samples that are mostly missing."""
    values = expression.to_numpy()
    present = ~np.isnan(values)
    # Empty samples go first and patchy ones after the genes, so that neither condemns the other.
    keep = present.any(axis=1)
    measured = _enough(present, keep)
    if measured.any():
        keep &= (
            2 * (present if measured.all() else present[:, measured]).sum(axis=1) >= measured.sum()
        )
    dropped_samples = pd.Series("mostly missing", index=expression.index[~keep], dtype=object)
    if keep.sum() < MIN_SAMPLES:
        lost = f" once {listed(dropped_samples.index)} (mostly missing) are left out"
        raise InputError(
            f"{name} has {counted(int(keep.sum()), 'sample')}{'' if keep.all() else lost}. "
            f"Correlations need at least {MIN_SAMPLES}, and are reliable from about 15."
        )

    rows = keep[:, None] if not keep.all() else True
    top = np.fmax.reduce(values, axis=0, where=rows, initial=-np.inf)
    bottom = np.fmin.reduce(values, axis=0, where=rows, initial=np.inf)
    is_sparse = ~(measured if keep.all() else _enough(present, keep))
    dropped = is_sparse | (top - bottom <= _ROUNDING * np.maximum(abs(top), abs(bottom)))
    reasons = np.where(is_sparse[dropped], "mostly missing", "constant").tolist()
    return Screening(
        name=name,
        genes=expression.columns,
        samples=expression.index,
        dropped_genes=pd.Series(reasons, index=expression.columns[dropped], dtype=object),
        dropped_samples=dropped_samples,
        orientation=orientation,
        notes=tuple(notes),
        carrier=expression.iloc[:0].copy(),
    )


def _enough(present: NDArray[np.bool_], samples: NDArray[np.bool_]) -> NDArray[np.bool_]:
    counts = (present if samples.all() else present[samples]).sum(axis=0)
    return (2 * counts >= samples.sum()) & (counts >= MIN_SAMPLES)
