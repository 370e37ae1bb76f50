"""From correlation to adjacency (Langfelder et al. 2011, Text S1, Eq. 8–12)."""

from dataclasses import dataclass
from numbers import Real

import numpy as np

from modpres_widgets.data.errors import InputError
from modpres_widgets.network.arrays import Floats

DEFAULT_BETA = {"unsigned": 6, "signed": 12, "signed hybrid": 6}
NETWORKS = tuple(DEFAULT_BETA)
MAX_BETA = 50

# Adjacencies are held above these, so that their squares stay out of the slow denormal range.
_FLOOR = {np.dtype(np.float32): 1e-18, np.dtype(np.float64): 1e-150}


@dataclass(frozen=True)
class Adjacency:
    """A kind of network with its soft threshold `beta`, or else its hard threshold `tau`.

    `tau` is a correlation: genes are linked where abs(r), or r in a signed network, reaches it.
    """

    network: str
    beta: float | None
    tau: float | None = None

    @classmethod
    def of(
        cls, network: str = "unsigned", beta: float | None = None, tau: float | None = None
    ) -> "Adjacency":
        """Check a user's settings, and fill in the network's default β."""
        kind = " ".join(str(network).lower().replace("_", " ").replace("-", " ").split())
        if kind not in NETWORKS:
            raise InputError(f"network must be one of {NETWORKS}, not {network!r}.")
        if tau is None:
            beta = DEFAULT_BETA[kind] if beta is None else beta
            return cls(kind, _positive("beta", beta, MAX_BETA))
        if beta is not None:
            raise InputError("Give beta (a soft threshold) or tau (a hard one), not both.")
        return cls(kind, None, _positive("tau", tau, 1))

    @property
    def signed(self) -> bool:
        return self.network != "unsigned"

    def __call__(self, r: Floats) -> Floats:
        """A new array of adjacencies, in the precision of `r`."""
        if self.beta is None:
            # Ranks give correlations that equal tau exactly, which rounding must not split.
            reach = (self.tau or 0) - 4 * np.finfo(r.dtype).eps
            return ((r if self.signed else np.abs(r)) >= reach).astype(r.dtype)
        exponent = self.beta
        if self.network == "signed":
            base = r * 0.5
            base += 0.5
        elif self.network == "signed hybrid":
            base = r.copy()
        elif exponent % 2 == 0:
            base, exponent = r * r, exponent / 2
        else:
            base = np.abs(r)
        # A row of floors, because NumPy's vector loop for `maximum` is slow with a scalar.
        floor = np.full(r.shape[-1:], _FLOOR[r.dtype] ** (1 / max(exponent, 1)), r.dtype)
        a = _power(np.maximum(base, floor, out=base), exponent)
        if self.network == "signed hybrid":
            a *= r > 0
        return a

    def needs_double_precision(self, n_samples: int) -> bool:
        """Whether unrelated genes have adjacencies too near float32's floor to tell apart."""
        similarity = 0.5 if self.network == "signed" else n_samples**-0.5
        return self.beta is not None and similarity**self.beta < 1e-14

    def __str__(self) -> str:
        threshold = f"τ = {self.tau:g}" if self.beta is None else f"β = {self.beta:g}"
        return f"{self.network}, {threshold}"


def _positive(name: str, value: object, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= most:
        raise InputError(f"{name} must be a number above 0 and at most {most}, not {value!r}.")
    number = float(value)
    return int(number) if number.is_integer() else number


def _power(base: Floats, exponent: float) -> Floats:
    """`base ** exponent`, overwriting `base`. Squaring is ten times quicker than `np.power`."""
    if exponent % 0.5:
        np.log(base, out=base)
        base *= exponent
        return np.exp(base, out=base)
    result = np.sqrt(base) if exponent % 1 else None
    whole = int(exponent)
    while whole:
        if whole & 1:
            if result is None:
                result, base = base, base * base if whole > 1 else base
                whole >>= 1
                continue
            result *= base
        whole >>= 1
        if whole:
            base *= base
    return base if result is None else result
