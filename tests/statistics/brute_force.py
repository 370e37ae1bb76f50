"""The statistics straight from their formulas, on dense matrices, sharing no code with ours."""

import numpy as np
import pandas as pd


def adjacency(r, network="unsigned", beta=None, tau=None):
    if tau is not None:
        return ((abs(r) if network == "unsigned" else r) >= tau).astype(float)
    base = {"unsigned": abs(r), "signed": (1 + r) / 2, "signed hybrid": np.maximum(r, 0)}
    return base[network] ** beta


def correlation(x, y):
    """Along the last axis."""
    x, y = x - x.mean(-1, keepdims=True), y - y.mean(-1, keepdims=True)
    with np.errstate(invalid="ignore"):
        return (x * y).sum(-1) / np.sqrt((x * x).sum(-1) * (y * y).sum(-1))


class Dense:
    """One data set. `genes` are positions, with a leading axis for many draws."""

    def __init__(self, table, **network):
        self.x = table.to_numpy().T
        self.r = table.corr().to_numpy().copy()
        self.a = adjacency(self.r, **network)
        np.fill_diagonal(self.a, 0)

    def block(self, matrix, genes):
        return matrix[genes[..., :, None], genes[..., None, :]]

    def pairs(self, matrix, genes):
        return self.block(matrix, genes)[..., *np.triu_indices(genes.shape[-1], 1)]

    def eigengene(self, genes):
        z = np.nan_to_num(self.x - np.nanmean(self.x, axis=1, keepdims=True))
        z /= np.linalg.norm(z, axis=1, keepdims=True)
        _, d, directions = np.linalg.svd(z, full_matrices=False)
        shrinkage = d**2 / (d**2 + len(z) / z.shape[1])
        for _ in range(4):
            z = np.where(np.isnan(self.x), z @ directions.T * shrinkage @ directions, z)
        z -= z.mean(axis=1, keepdims=True)
        z = (z / np.linalg.norm(z, axis=1, keepdims=True))[genes]
        vector = np.linalg.svd(z, full_matrices=False)[2][..., 0, :]
        return vector * np.sign((z.mean(-2) * vector).sum(-1, keepdims=True))

    def kme(self, genes, of=None):
        x = self.x[genes if of is None else of]
        e = np.where(np.isnan(x), np.nan, self.eigengene(genes)[..., None, :])
        x, e = (np.nan_to_num(v - np.nanmean(v, -1, keepdims=True)) for v in (x, e))
        return correlation(x, e)


def statistics(reference, test, genes, partners):
    """Each statistic with the reference's `genes` matched to the test's `partners`."""
    sides = [(reference, genes), (test, partners)]
    r, a = ([side.pairs(getattr(side, name), at) for side, at in sides] for name in "ra")
    kim = [side.block(side.a, at).sum(-1) for side, at in sides]
    kme = [side.kme(at) for side, at in sides]
    return pd.DataFrame(
        {
            "prop_var_explained": (kme[1] ** 2).mean(-1),
            "mean_kme": abs((np.sign(kme[0]) * kme[1]).mean(-1)),
            "mean_cor": (np.sign(r[0]) * r[1]).mean(-1),
            "mean_adj": a[1].mean(-1),
            "cor_kim": correlation(*kim),
            "cor_kme": abs(correlation(*kme)),
            "cor_cor": correlation(*r),
            "cor_adj": correlation(*a),
        },
        range(len(np.atleast_2d(partners))),
    )


def random_partners(draws, size, total, seed=0):
    return np.random.default_rng(seed).random((draws, total)).argsort(axis=1)[:, :size]
