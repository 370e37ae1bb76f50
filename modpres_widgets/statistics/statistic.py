"""What defines a statistic, and the kinds of null that it can have."""

from collections.abc import Callable
from dataclasses import dataclass

from modpres_widgets.network.arrays import Floats
from modpres_widgets.statistics.measures import ACROSS_SETS, FOLLOW_THRESHOLD, FROM_BLOCK, Side


class Null:
    """Where a statistic's null mean and standard deviation come from: here, from nowhere else."""

    def __str__(self) -> str:
        return "permutation test"


@dataclass(frozen=True)
class PairMean(Null):
    """A mean over pairs of `quantity` in the test network, times the reference's `weights`."""

    quantity: str
    weights: str | None = None

    def __str__(self) -> str:
        return "exact"


@dataclass(frozen=True)
class GeneCorrelation(Null):
    """A correlation over genes, which has mean 0 and variance 1 / (n − 1)."""

    values: Callable[[Side], Floats]

    def __str__(self) -> str:
        return "exact"


@dataclass(frozen=True)
class PairCorrelation(Null):
    """A correlation over pairs of `quantity`."""

    quantity: str

    def __str__(self) -> str:
        return "exact, given one sampled mean"


@dataclass(frozen=True)
class Sampled(Null):
    """An eigengene statistic. It tracks the set's mean of `control`(kME to the first component)."""

    control: Callable[[Floats], Floats]

    def __str__(self) -> str:
        return "sampled"


@dataclass(frozen=True)
class Column:
    """A column of a result table."""

    name: str
    label: str
    r_name: str
    meaning: str
    formula: str


@dataclass(frozen=True)
class Statistic(Column):
    """`compute(reference, test)` reads the quantities in `needs` (see `measures`)."""

    compute: Callable[[Side, Side], Floats]
    needs: tuple[str, ...]
    null: Null
    fewest_genes: int = 2

    @property
    def costly(self) -> bool:
        return bool((FROM_BLOCK | ACROSS_SETS) & set(self.needs))

    @property
    def follows_threshold(self) -> bool:
        return bool(FOLLOW_THRESHOLD & set(self.needs))
