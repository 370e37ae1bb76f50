"""Samples that stand apart from their set, and samples that occur twice."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

_PROBE_VALUES = 2_000_000  # evenly spaced genes stand in for all, so that the cost is bounded
_DEVIATIONS = 5.0
_RATIO = 1.6
_SHARE_OF_VARIANCE = 0.01  # among thousands of samples, a few far ones are expected and harmless
_MAD_TO_SD = 1.4826


def _probe(table: pd.DataFrame) -> np.ndarray:
    genes = max(20, min(4000, _PROBE_VALUES // len(table)))
    return table.to_numpy()[:, :: max(1, table.shape[1] // genes)]


def outlying_samples(table: pd.DataFrame) -> pd.Series:
    """Each outlier's distance from the centre of its set, as a multiple of the median distance.

    Distance is the root mean square of a sample's standardised values. An outlier is at least 1.6
    times as far out as the median sample, five robust standard deviations beyond it, and far enough
    to carry about 1% of the variance.
    """
    values = _probe(table)
    centred = values - np.nanmean(values, axis=0)
    squares = pd.DataFrame(centred**2 / np.nanmean(centred**2, axis=0), index=table.index)
    distance = np.sqrt(squares.mean(axis=1))
    ratio = distance / (distance.median() or 1.0)
    unusual = 1 + _DEVIATIONS * _MAD_TO_SD * (ratio - 1).abs().median()
    limit = max(_RATIO, unusual, np.sqrt(_SHARE_OF_VARIANCE * len(table)))
    return ratio[ratio > limit].sort_values(ascending=False)


def repeated_samples(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Pairs of samples with the same values, in one set or two, or with the same id in two."""
    pairs = {}
    first_seen: dict[bytes, tuple[str, str, np.ndarray]] = {}
    stride = max(1, next(iter(tables.values()), pd.DataFrame()).shape[1] // 200)
    for name, table in tables.items():
        values = table.to_numpy()
        # Adding zero makes −0.0 and 0.0 one; float32 forgives a save with fewer digits.
        marks = np.nan_to_num(values[:, ::stride]).clip(-1e38, 1e38).astype(np.float32) + 0.0
        for sample, mark, row in zip(table.index.tolist(), marks, values, strict=True):
            *earlier, other = first_seen.setdefault(mark.tobytes(), (name, sample, row))
            if other is not row and np.allclose(row, other, rtol=1e-6, atol=0, equal_nan=True):
                pairs[(*earlier, name, sample)] = "same values"
    if len(tables) == 2:
        (first, a), (second, b) = tables.items()
        common = a.index.intersection(b.index)
        if not all(_is_numbered_from_start(table.index) for table in (a, b)):
            for sample in common:
                pairs.setdefault((first, sample, second, sample), "same id")
    rows = [(*pair, evidence) for pair, evidence in pairs.items()]
    return pd.DataFrame(rows, columns=["data", "sample", "other_data", "other_sample", "evidence"])


def _is_numbered_from_start(samples: pd.Index) -> bool:
    """Row numbers say nothing about who a sample is."""
    return all(name.isdecimal() and int(name) <= 2 * len(samples) for name in samples)
