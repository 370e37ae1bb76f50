"""R's saved answers, and plain float64 versions of the formulas."""

from pathlib import Path

import numpy as np
import pandas as pd

import modpres_widgets as mp


def from_r(name):
    return pd.read_csv(Path(__file__).parents[1] / f"r/detection/{name}.csv.gz", index_col=0)


def example(name, step=1):
    table = mp.datasets.leukemia()[("b_cell", "t_cell").index(name)]
    return table[sorted(table.columns)[::step]]


def without_diagonal(matrix):
    return np.where(np.eye(len(matrix), dtype=bool), 0, matrix)


def overlap(adjacency):
    a = without_diagonal(adjacency)
    k = a.sum(axis=1)
    return without_diagonal((a @ a + a) / (np.minimum.outer(k, k) + 1 - a))


def partition(labels):
    """The modules as sets of genes, whatever their names."""
    assigned = labels[~labels.isin([0, "grey"])]
    return {frozenset(group.index) for _, group in assigned.groupby(assigned)}
