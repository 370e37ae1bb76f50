"""Choose β by the scale-free topology criterion."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError
from modpres_widgets.detection.cut_settings import check_share
from modpres_widgets.detection.inputs import from_expression
from modpres_widgets.display import Displayed
from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.networks import CorrelationNetwork
from modpres_widgets.network.profiles import Profiles, check_correlation
from modpres_widgets.network.sweep import sweep

_BINS = 10


class SoftThreshold(Displayed):
    """How nearly scale-free the network is at each β, and the lowest β that will do.

    Connectivity k_i = Σ_j a_ij is cut into ten equal bins, and log10 of each bin's share of the
    genes is regressed on log10 of its mean k. The fit is −sign(slope)·R². All β take one pass
    over the correlations, and no genes × genes matrix is held.

    Parameters
    ----------
    expression
        Samples × genes; gaps are allowed.
    betas
        By default 1 to 10, then every other up to 20, or to 30 in a signed network.
    network, correlation, genes_in
        As for `detect_modules`.
    min_fit
        The fit that the suggested β must reach.

    Attributes
    ----------
    table
        A row a β: `fit`, `r_squared`, `slope`, `truncated_r_squared` (the adjusted R² with a term
        in k added), `mean_k`, `median_k` and `max_k`.
    beta
        The suggestion, or None if no β fits.
    note
        The outcome in words.

    References
    ----------
    Zhang and Horvath (2005), Stat Appl Genet Mol Biol 4: 17.

    Examples
    --------
    >>> import modpres_widgets as mp
    >>> choice = mp.SoftThreshold(mp.datasets.leukemia()[0])
    >>> bool(choice.table.loc[choice.beta, "fit"] >= 0.85)
    True
    """

    def __init__(
        self,
        expression: Any,
        *,
        betas: Iterable[float] | None = None,
        network: str = "unsigned",
        correlation: str = "pearson",
        min_fit: float = 0.85,
        genes_in: str | None = None,
    ) -> None:
        usual = Adjacency.of(network)
        self.network, self.correlation = usual.network, check_correlation(correlation)
        self.min_fit = check_share("min_fit", min_fit)
        powers = _checked(betas, self.network)
        profiles = from_expression(expression, self.correlation, genes_in)[1].profiles()
        if profiles.n_genes < _BINS:
            raise InputError(f"A scale-free fit needs {_BINS} genes, not {profiles.n_genes}.")

        k = _connectivities(profiles, self.network, powers)
        self.table = pd.DataFrame(map(scale_free_fit, k), pd.Index(powers, name="beta"))
        self.table["mean_k"], self.table["median_k"] = k.mean(axis=1), np.median(k, axis=1)
        self.table["max_k"] = k.max(axis=1)
        fits = self.table["fit"]
        self.beta = next((beta for beta in powers if fits.loc[beta] >= self.min_fit), None)
        if self.beta is not None:
            self.note = f"β = {self.beta:g} is the lowest with a fit of {self.min_fit:g} or more."
        else:
            best = (
                f" (the best is {fits.max():.2f}, at β = {fits.idxmax():g})" if fits.any() else ""
            )
            self.note = (
                f"No β reaches a fit of {self.min_fit:g}{best}. Look for a batch effect, an "
                "outlying sample or two very different groups of samples. If the data are sound, "
                f"the usual β = {usual.beta:g} is a fair choice."
            )

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        return f"Scale-free fit of the {self.network} network", self.table, [self.note]


def _checked(betas: Any, network: str) -> list[float]:
    if betas is None:
        return [*range(1, 11), *range(12, 31 if network == "signed" else 21, 2)]
    given = list(betas) if pd.api.types.is_list_like(betas) else [betas]
    if not given:
        raise InputError("betas is empty: give at least one β.")
    return sorted({Adjacency.of(network, beta).beta or 0 for beta in given})


def _connectivities(profiles: Profiles, network: str, betas: list[float]) -> Floats:
    """β × genes. In float64, since rounding that moves one gene across a bin's edge moves R²."""
    steps = np.diff(betas, prepend=0).tolist()

    def adjacencies(r: Floats) -> Iterator[Floats]:
        # Each β is the last times a step, and few steps differ: one multiplication apiece.
        factors = {step: Adjacency(network, step)(r) for step in set(steps)}
        a = np.ones_like(r)
        for step in steps:
            a *= factors[step]
            yield a

    whole = CorrelationNetwork(profiles, Adjacency.of(network))
    order = whole.quickest_order(np.arange(whole.size))
    k = sweep(whole.pairs(order, np.float64), adjacencies, label="Soft threshold")
    return k[:, np.argsort(order)]


def scale_free_fit(k: Floats) -> dict[str, float]:
    """The regression of log frequency on log connectivity; NaN if all genes have the same k."""
    names = ("fit", "r_squared", "slope", "truncated_r_squared")
    if np.ptp(k) <= 1e-12 * k.max():
        return dict.fromkeys(names, np.nan)
    edges = np.linspace(k.min(), k.max(), _BINS + 1)
    bins = np.searchsorted(edges[1:-1], k)
    counts, totals = np.bincount(bins, minlength=_BINS), np.bincount(bins, k, _BINS)
    centres = np.where(totals > 0, totals / np.maximum(counts, 1), (edges[:-1] + edges[1:]) / 2)
    log_share = np.log10(counts / len(k) + 1e-9)
    if np.ptp(log_share) == 0:
        return dict.fromkeys(names, 0.0)

    slope, r_squared = _regress(log_share, np.log10(centres))
    _, truncated = _regress(log_share, np.log10(centres), centres / centres.max())
    adjusted = 1 - (1 - truncated) * (_BINS - 1) / (_BINS - 3)
    return dict(zip(names, (-np.sign(slope) * r_squared, r_squared, slope, adjusted), strict=True))


def _regress(y: Floats, *predictors: Floats) -> tuple[float, float]:
    """The first predictor's coefficient, and R²."""
    x = np.column_stack([*predictors, np.ones(len(y))])
    coefficients = np.linalg.lstsq(x, y)[0]
    return float(coefficients[0]), float(1 - np.var(y - x @ coefficients) / np.var(y))
