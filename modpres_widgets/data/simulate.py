"""Expression data with modules whose fate is known."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modpres_widgets.data.errors import InputError

PerModule = float | Sequence[float]


def simulate(
    sizes: Sequence[int] = (200, 100, 60, 40),
    *,
    samples: int = 60,
    test_samples: int | None = None,
    correlation: PerModule = 0.5,
    test_correlation: PerModule | None = None,
    spread: float = 0.5,
    negative: float = 0.2,
    scrambled: PerModule = 0.0,
    background: int = 400,
    missing: float = 0.0,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """Simulate `reference, test, labels`: two tables, samples × genes, and modules "M1", "M2", ...

    Each module follows its own factor E. Gene i is λᵢ·E + √(1 − λᵢ²)·noise, all standard normal,
    so two genes of a module correlate by λᵢ·λⱼ. This is the factor model behind the simulations
    of Langfelder et al. (2011), PLoS Comput Biol 7(1): e1001057.

    Parameters
    ----------
    sizes : genes in each module.
    samples, test_samples : samples in each set; the test has as many by default.
    correlation, test_correlation : the mean absolute correlation within a module, from 0 to 1; one
        number, or one for each module. The test has the reference's by default; 0 dissolves it.
    spread : how far the loadings differ, from 0 (all equal) to 1 (as far as 0 < |λ| < 1 allows).
        They fall evenly from a module's first gene to its last, in both sets.
    negative : the share of a module's genes with a negative loading.
    scrambled : the share of a module's genes that are mere noise in the test set; one number, or
        one for each module. Their ids are in `test.attrs["scrambled"]`.
    background : genes in no module, labelled "grey".
    missing : the share of values, chosen at random, that are missing.
    seed : the same seed gives the same data.

    Examples
    --------
    >>> reference, test, labels = simulate([50, 30], test_correlation=[0.5, 0], background=20)
    >>> reference.shape, labels.value_counts().to_dict()
    ((60, 100), {'M1': 50, 'M2': 30, 'grey': 20})
    """
    test_samples = samples if test_samples is None else test_samples
    test_correlation = correlation if test_correlation is None else test_correlation
    if np.ndim(sizes) != 1:
        raise InputError(f"sizes={sizes!r} must be a list with the size of each module.")
    for option, counts, least in [
        ("sizes", sizes, 1),
        ("samples", [samples], 1),
        ("test_samples", [test_samples], 1),
        ("background", [background], 0),
    ]:
        if not all(isinstance(count, int | np.integer) and count >= least for count in counts):
            raise InputError(f"{option} takes whole numbers of at least {least}, not {counts}.")
    for option, share in {"spread": spread, "negative": negative, "missing": missing}.items():
        _shares(option, share, 1)
    strengths = _shares("correlation", correlation, len(sizes))
    test_strengths = _shares("test_correlation", test_correlation, len(sizes))
    scrambled_shares = _shares("scrambled", scrambled, len(sizes))

    # Separate streams, so that a change to the test set leaves the reference as it was.
    sign_rng, scramble_rng, reference_rng, test_rng = np.random.default_rng(seed).spawn(4)
    module = np.repeat(np.arange(len(sizes) + 1), [*sizes, background])
    signs = np.where(_choose(sign_rng, module, np.full(len(sizes), negative)), -1.0, 1.0)
    is_scrambled = _choose(scramble_rng, module, scrambled_shares)
    loadings = signs * _loadings(sizes, strengths, spread, background)
    test_loadings = signs * _loadings(sizes, test_strengths, spread, background) * ~is_scrambled

    genes = _numbered("g", len(module), "gene")
    reference, test = (
        pd.DataFrame(_draw(rng, count, module, weights, missing), _numbered(prefix, count), genes)
        for rng, prefix, count, weights in [
            (reference_rng, "r", samples, loadings),
            (test_rng, "t", test_samples, test_loadings),
        ]
    )
    test.attrs["scrambled"] = tuple(genes[is_scrambled])
    names = np.array([*(f"M{number + 1}" for number in range(len(sizes))), "grey"], dtype=object)
    return reference, test, pd.Series(names[module], index=genes, name="module")


def _shares(option: str, value: PerModule, count: int) -> NDArray[np.float64]:
    shares = np.asarray(value)
    if shares.dtype.kind not in "iuf" or not ((shares >= 0) & (shares <= 1)).all():
        raise InputError(f"{option}={value!r} must lie between 0 and 1.")
    if shares.shape not in [(), (count,)]:
        raise InputError(f"{option} has {shares.size} values where 1 or {count} are needed.")
    return np.broadcast_to(shares.astype(float), count)


def _choose(
    rng: np.random.Generator, module: NDArray[np.intp], shares: NDArray[np.float64]
) -> NDArray[np.bool_]:
    chosen = np.zeros(len(module), dtype=bool)
    for number, share in enumerate(shares):
        members = rng.permutation(np.flatnonzero(module == number))
        chosen[members[: round(share * len(members))]] = True
    return chosen


def _loadings(
    sizes: Sequence[int], correlations: NDArray[np.float64], spread: float, background: int
) -> NDArray[np.float64]:
    parts = [
        centre + spread * min(centre, 1 - centre) * (1 - (2 * np.arange(size) + 1) / size)
        for size, centre in zip(sizes, np.sqrt(correlations), strict=True)
    ]
    return np.concatenate([*parts, np.zeros(background)])


def _draw(
    rng: np.random.Generator,
    samples: int,
    module: NDArray[np.intp],
    loadings: NDArray[np.float64],
    missing: float,
) -> NDArray[np.float64]:
    factors = rng.standard_normal((samples, module.max(initial=0) + 1))
    values = rng.standard_normal((samples, len(module)))
    values *= np.sqrt(1 - loadings**2)
    values += factors[:, module] * loadings
    if missing:
        values[rng.random(values.shape) < missing] = np.nan
    return values


def _numbered(prefix: str, count: int, name: str = "sample") -> pd.Index:
    width = len(str(count))
    return pd.Index([f"{prefix}{number:0{width}}" for number in range(1, count + 1)], name=name)
