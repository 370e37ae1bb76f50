"""Samples that stand apart from their set, and samples that occur twice."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

_PROBE_VALUES = 2_000_000  # evenly spaced genes stand in for all, so that the cost is bounded
_DEVIATIONS = 5.0
_RATIO = 1.6
_MAD_TO_SD = 1.4826


def _probe(table: pd.DataFrame, most_genes: int) -> np.ndarray:
    genes = max(20, min(most_genes, _PROBE_VALUES // len(table)))
    return table.to_numpy()[:, :: max(1, table.shape[1] // genes)]


def outlying_samples(table: pd.DataFrame) -> pd.Series:
    """Each outlier's distance from the centre of its set, as a multiple of the median distance.

    Distance is the root mean square of a sample's standardised values. An outlier is at least 1.6
    times as far out as the median sample, and five robust standard deviations beyond it.
    """
    values = _probe(table, 4000)
    centred = values - np.nanmean(values, axis=0)
    squares = pd.DataFrame(centred**2 / np.nanmean(centred**2, axis=0), index=table.index)
    distance = np.sqrt(squares.mean(axis=1))
    ratio = distance / (distance.median() or 1.0)
    limit = max(_RATIO, 1 + _DEVIATIONS * _MAD_TO_SD * (ratio - 1).abs().median())
    return ratio[ratio > limit].sort_values(ascending=False)


def repeated_samples(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Pairs of samples with the same values, in one set or two, or with the same id in two."""
    pairs = {}
    first_seen: dict[int, tuple[str, str]] = {}
    for name, table in tables.items():
        values = table.to_numpy()
        for sample, row in zip(table.index, values, strict=True):
            # Adding zero makes −0.0 and 0.0 one; float32 forgives a save with fewer digits.
            rounded = np.nan_to_num(row, nan=np.inf).clip(-1e38, 1e38).astype(np.float32) + 0.0
            earlier = first_seen.setdefault(hash(rounded.tobytes()), (name, sample))
            if earlier != (name, sample):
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
