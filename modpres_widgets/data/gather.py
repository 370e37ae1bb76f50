"""Copying part of a large array without large temporaries."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import DTypeLike, NDArray

_STRIP_VALUES = 1 << 16


def strips(rows: int, columns: int) -> Iterator[slice]:
    """Runs of rows that fit in cache."""
    height = max(16, _STRIP_VALUES // max(1, columns))
    return (slice(start, start + height) for start in range(0, rows, height))


def gather(
    source: np.ndarray, rows: NDArray[np.intp], columns: NDArray[np.intp], dtype: DTypeLike
) -> np.ndarray:
    """`source[rows][:, columns]` as a new array in C order."""
    result = target = np.empty((len(rows), len(columns)), dtype)
    if abs(source.strides[0]) < abs(source.strides[1]):  # read along memory
        source, target, rows, columns = source.T, result.T, columns, rows
    for strip in strips(len(rows), source.shape[1]):
        target[strip] = source[rows[strip]].take(columns, axis=1)
    return result
