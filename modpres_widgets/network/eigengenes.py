"""Eigengenes and kME (Langfelder et al. 2011, Text S1, Eq. 20–27), singly or in stacks."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.correlation import correlate
from modpres_widgets.network.profiles import Profiles, unit_length

# Residual, relative to the eigenvalue. Float32 serves null draws, whose spread is far wider.
_TOLERANCE = {np.dtype(np.float32): 2e-3, np.dtype(np.float64): 1e-10}
_LANCZOS_STEPS = {np.dtype(np.float32): 8, np.dtype(np.float64): 14}
_MOST_RESTARTS = 12
# Above this order a Gram matrix costs more than the products that it would save.
_LARGEST_GRAM = 1000


def eigengene(profiles: Profiles) -> Floats:
    """The first singular vector of the profiles (gaps filled), agreeing with their mean."""
    return next(nested_eigengenes(profiles, [profiles.n_genes]))


def kme(profiles: Profiles, eigengenes: Floats) -> Floats:
    """Correlations with one eigengene (→ genes), or with eigengenes × samples (→ genes × those)."""
    several = eigengenes.ndim == profiles.z.ndim
    vectors = (eigengenes if several else eigengenes[..., None, :]).astype(profiles.z.dtype)
    r = correlate(profiles, Profiles(vectors, None, profiles.centred))
    return r if several else r[..., 0]


def first_component(profiles: Profiles) -> Floats:
    """The eigengene of a whole data set, near which those of its random gene sets lie."""
    return profiles.memo.recall("first component", lambda: eigengene(profiles))


def nested_eigengenes(
    profiles: Profiles, sizes: Sequence[int], guess: Floats | None = None
) -> Iterator[Floats]:
    """The eigengene of the first n genes, for each n in ascending `sizes`.

    Sets with fewer genes than samples share one genes × genes Gram matrix. For the others, the
    samples × samples one grows from each set to the next.
    """
    stack_shape, n_samples = profiles.z.shape[:-2], profiles.n_samples
    complete = profiles.z if profiles.filled is None else profiles.filled
    z = complete.reshape(-1, profiles.n_genes, n_samples)
    # Some of every direction, or a start orthogonal to the answer would pass as converged.
    start = (
        _every_direction(n_samples) if guess is None else guess + _every_direction(n_samples) / 8
    )
    start = start.astype(z.dtype)

    few = z[:, : max((n for n in sizes if n < min(n_samples, _LARGEST_GRAM)), default=0)]
    gene_gram, gene_start = few @ few.mT, few @ start
    sample_gram, in_gram = None, 0
    for size in sizes:
        genes = z[:, :size]
        if size <= few.shape[1]:
            weights = _leading(gene_gram[:, :size, :size], gene_start[:, :size])
            vector = unit_length((weights[:, None] @ genes)[:, 0])
        elif n_samples > _LARGEST_GRAM:
            vector = _leading(genes, start, factor=True)
        else:
            added = z[:, in_gram:size].mT @ z[:, in_gram:size]
            sample_gram = added if sample_gram is None else np.add(added, sample_gram, out=added)
            in_gram = size
            vector = _leading(sample_gram, start)
        agreement = np.vecdot(np.ones(size, z.dtype) @ genes, vector)
        vector[agreement < 0] *= -1
        yield vector.reshape(*stack_shape, n_samples)


@lru_cache(maxsize=8)
def _every_direction(length: int) -> Floats:
    return unit_length(np.random.default_rng(0).standard_normal(length))


def _leading(matrices: Floats, start: Floats, *, factor: bool = False) -> Floats:
    """The leading eigenvector of each Gram matrix, or of MᵀM if `factor`, by restarted Lanczos."""
    count, order = len(matrices), matrices.shape[-1]
    vectors = np.array(np.broadcast_to(start, (count, order)))
    pending = np.arange(count)
    steps = _LANCZOS_STEPS[matrices.dtype]
    for restart in range(_MOST_RESTARTS if order > 1.5 * steps else 0):
        vectors[pending], residual = _lanczos(matrices, vectors[pending], steps + restart, factor)
        unsettled = residual > _TOLERANCE[matrices.dtype]
        if not unsettled.any():
            return vectors
        if not unsettled.all():
            pending, matrices = pending[unsettled], matrices[unsettled]
    vectors[pending] = np.linalg.eigh(matrices.mT @ matrices if factor else matrices)[1][..., -1]
    return vectors


def _lanczos(matrices: Floats, start: Floats, steps: int, factor: bool) -> tuple[Floats, Floats]:
    """Each matrix's best vector after some steps, and its true relative residual."""

    def times(vectors: Floats) -> Floats:
        product = (matrices @ vectors[..., None])[..., 0]
        return (product[:, None] @ matrices)[:, 0] if factor else product

    count, order = start.shape
    basis = np.empty((steps, count, order), start.dtype)
    tridiagonal = np.zeros((count, steps, steps), start.dtype)
    tiny = np.finfo(start.dtype).eps
    basis[0] = unit_length(start)
    for step in range(steps):
        onward = times(basis[step])
        if step:
            onward -= tridiagonal[:, step, step - 1, None] * basis[step - 1]
        tridiagonal[:, step, step] = along = np.vecdot(onward, basis[step])
        if step + 1 < steps:
            onward -= along[:, None] * basis[step]
            tridiagonal[:, step + 1, step] = length = np.sqrt(np.vecdot(onward, onward)) + tiny
            np.divide(onward, length[:, None], out=basis[step + 1])

    mix = np.linalg.eigh(tridiagonal)[1][..., -1]
    best = unit_length((np.ascontiguousarray(mix)[:, None] @ basis.swapaxes(0, 1))[:, 0])
    better = unit_length(times(best))
    return better, np.linalg.norm(better - best, axis=-1)
