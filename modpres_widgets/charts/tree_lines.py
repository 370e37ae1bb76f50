"""A dendrogram as few lines: snapped to a grid finer than a page, and joined where they touch.

A tree of 20,000 genes has 60,000 lines, most of them on top of each other.
"""

import numpy as np
import pandas as pd

COLUMNS = 1000
_ROWS = 460
_HANG = 0.04  # how far a leaf hangs below its merge, as a share of the tree's height


def tree_lines(linkage: np.ndarray) -> tuple[pd.DataFrame, np.ndarray, list[float]]:
    """The lines as one row of lists, the leaves from left to right, and the range of heights."""
    from scipy.cluster.hierarchy import leaves_list

    order = leaves_list(linkage)
    leaves = len(order)
    children, heights = linkage[:, :2].astype(np.intp), linkage[:, 2]
    places = np.argsort(order).tolist()
    for left, right in children.tolist():
        places.append((places[left] + places[right]) / 2)
    x = np.rint((np.array(places) + 0.5) * COLUMNS / leaves).astype(np.intp)[children]

    hang = _HANG * (np.ptp(heights) or 1)
    low, high = float(heights.min() - hang), float(heights.max())
    step = (high - low) / _ROWS
    below = heights[np.maximum(children - leaves, 0)]
    bottom = np.where(children < leaves, heights[:, None] - hang, below)
    top = np.rint((heights - low) / step).astype(np.intp)
    bottom = np.rint((bottom - low) / step).astype(np.intp)

    column, y, y2 = _joined(x.ravel(), bottom.ravel(), np.repeat(top, 2))
    row, start, stop = _joined(top, x.min(axis=1), x.max(axis=1))
    digits = int(np.ceil(-np.log10(step))) + 1
    lines = {
        "x": np.append(column, start),
        "x2": np.append(column, stop),
        "y": (low + step * np.append(y, row)).round(digits),
        "y2": (low + step * np.append(y2, row)).round(digits),
    }
    packed = pd.DataFrame({name: [values.tolist()] for name, values in lines.items()})
    return packed, order, [low - hang / 2, high + hang / 2]


def _joined(
    track: np.ndarray, start: np.ndarray, stop: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The union of the intervals on each track, as (track, start, stop)."""
    depth = np.zeros((track.max() + 1, stop.max() + 1), dtype=np.int32)
    np.add.at(depth, (track, start), 1)
    np.add.at(depth, (track, stop), -1)
    covered = (depth.cumsum(axis=1) > 0).astype(np.int8)
    edges = np.diff(covered, axis=1, prepend=0)
    tracks, starts = np.nonzero(edges == 1)
    return tracks, starts, np.nonzero(edges == -1)[1]
