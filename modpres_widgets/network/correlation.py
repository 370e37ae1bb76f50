"""Correlations between profiles, each pair over the samples that both genes have."""

from typing import Any

import numpy as np

from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.profiles import Profiles

# Below this share of gaps, a sparse product beats BLAS.
_SPARSE_SHARE = 0.1


def correlate(a: Profiles, b: Profiles) -> Floats:
    """Correlations of the genes of `a` (rows) with those of `b`, over the samples both have.

    A pair of which one gene does not vary over those samples gets 0.
    """
    if a.gaps is None and b.gaps is not None:
        return correlate(b, a).mT
    r = a.z @ b.z.mT
    if a.gaps is None or not r.size:
        return r

    # Each gene is centred and scaled again, without the samples that the other lacks.
    weight = _one_over_root_of_shared(a, b) if a.centred else None
    offset_b, scale = _outside_gaps(a, b, weight)
    if b.gaps is not None:
        if a is b:
            offset_a, scale_a = offset_b.mT, scale.mT
        else:
            offset_a, scale_a = _outside_gaps(b, a, weight, turned=True)
        scale *= scale_a
        if weight is not None:
            r -= np.multiply(offset_b, offset_a, out=weight)
    r /= np.sqrt(scale, out=scale)
    return r


def _outside_gaps(
    a: Profiles, b: Profiles, weight: Floats | None, *, turned: bool = False
) -> tuple[Floats, Floats]:
    """For each gene of `b` outside `a`'s gaps: −√n × its mean, and its squares about that mean."""
    kept = offset = _sums_over_gaps(a, b, 2, turned)
    np.subtract(1, kept, out=kept)
    if weight is not None:
        offset = _sums_over_gaps(a, b, 1, turned)
        offset *= weight
        kept -= np.square(offset)
    rounding = 30 * np.finfo(kept.dtype).eps
    if kept.min() < rounding:
        kept[kept < rounding] = np.inf
    return offset, kept


def _one_over_root_of_shared(a: Profiles, b: Profiles) -> Floats:
    if b.gaps is None:
        return np.maximum(a.n_samples - a.gap_counts[..., None], 1) ** -0.5
    shared = _sums_over_gaps(a, b, 0, False)
    np.subtract(b.n_samples - b.gap_counts[..., None, :], shared, out=shared)
    if a.gap_counts.max() + b.gap_counts.max() >= a.n_samples:
        np.maximum(shared, 1, out=shared)
    return np.divide(1, np.sqrt(shared, out=shared), out=shared)


def _sums_over_gaps(a: Profiles, b: Profiles, power: int, turned: bool) -> Floats:
    """Genes of `a` × genes of `b`, or `turned`: Σ z^power of the one, over the gaps of the other.

    Power 0 counts the samples that the gene of `b` has.
    """

    def values() -> Floats:
        if power == 1:
            return b.z
        return np.square(b.z) if power or b.gaps is None else (~b.gaps).astype(b.z.dtype)

    matrix = a.memo.recall("gap matrix", lambda: _gap_matrix(a))
    if isinstance(matrix, np.ndarray):
        rows = b.memo.recall(("rows", power), values)
        return rows @ matrix.mT if turned else matrix @ rows.mT
    columns = b.memo.recall(("columns", power), lambda: np.ascontiguousarray(values().mT))
    sums = (matrix @ columns.reshape(-1, b.n_genes)).reshape(*a.z.shape[:-1], -1)
    return np.ascontiguousarray(sums.mT) if turned else sums


def _gap_matrix(a: Profiles) -> Any:
    """The gaps as numbers. Where they are few, sparse, with a stack along the diagonal."""
    from scipy.sparse import csr_array

    assert a.gaps is not None
    ends = np.concatenate([[0], np.cumsum(a.gap_counts, axis=None, dtype=np.int64)])
    if ends[-1] > _SPARSE_SHARE * a.gaps.size:
        return a.gaps.astype(a.z.dtype)
    flat = np.flatnonzero(a.gaps)
    columns = flat // (a.n_genes * a.n_samples) * a.n_samples + flat % a.n_samples
    shape = (len(ends) - 1, a.gaps.size // a.n_genes)
    return csr_array((np.ones(len(flat), a.z.dtype), columns, ends), shape)
