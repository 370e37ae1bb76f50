"""How well defined the modules of one network are."""

from collections.abc import Sequence
from typing import Any, Self

import pandas as pd

from modpres_widgets.data.match import match
from modpres_widgets.data.matrices import match_adjacency
from modpres_widgets.network.networks import Network
from modpres_widgets.statistics.definitions import quality_family
from modpres_widgets.statistics.gene_sets import GeneSets
from modpres_widgets.statistics.rows import control_rows, proper_rows
from modpres_widgets.statistics.scores import Scores, median_of_known
from modpres_widgets.statistics.settings import DEFAULT_PRECISION, Settings
from modpres_widgets.statistics.study import Study
from modpres_widgets.statistics.summary import notes, ranks

# No verdict hangs on quality, so it makes do with about the precision of R.
_COARSER = 3


class Quality(Study):
    """How much tighter than random genes each module is, in one network with no test set.

    `z_quality` (R's Zsummary.qual) is the median Z of variance explained, mean abs(kME), mean
    correlation and mean adjacency (Langfelder et al. 2011, PLoS Comput Biol 7(1): e1001057, Text
    S1, Eq. 13–19). It flatters modules that were found in these same samples. The settings are
    those of `Preservation`, whose `.quality` is this for its reference.

    >>> import modpres_widgets as mp
    >>> expression, _, labels = mp.simulate([60, 30])
    >>> bool((mp.Quality(expression, labels).summary["z_quality"] > 2).all())
    True
    """

    reference: Network

    def __init__(
        self,
        expression: Any,
        labels: Any,
        *,
        network: str = "unsigned",
        beta: float | None = None,
        tau: float | None = None,
        correlation: str = "pearson",
        seed: int = 0,
        precision: float = DEFAULT_PRECISION,
        max_module_size: int | None = None,
        unassigned: Any = None,
    ) -> None:
        settings = Settings.of(
            network,
            beta,
            tau,
            correlation,
            seed=seed,
            precision=precision,
            max_module_size=max_module_size,
        )
        self._start(match(expression, None, labels, unassigned=unassigned), settings, None)

    @classmethod
    def from_adjacency(
        cls,
        adjacency: Any,
        labels: Any,
        *,
        genes: Any = None,
        unassigned: Any = None,
        **settings: Any,
    ) -> Self:
        """For a network given as a matrix; see `Preservation.from_adjacency`."""
        matched = match_adjacency(adjacency, None, labels, genes=genes, unassigned=unassigned)
        return cls.from_matched(matched, **settings)

    def _prepare(self, earlier: Self | None) -> None:
        settings, adjacency = self.settings, self.settings.adjacency
        self.reference = self._network("reference", earlier)
        self.rows = proper_rows(self.modules, settings), control_rows(self.modules, settings)
        family = quality_family(
            expression=bool(adjacency), signed=bool(adjacency and adjacency.signed)
        )
        every = (
            GeneSets(
                self.reference,
                rows.members,
                self.rows[0].members,
                earlier=earlier.scores[part].test if earlier else None,
            )
            for part, rows in enumerate(self.rows)
        )
        precision = _COARSER * settings.precision
        self.scores = tuple(Scores(sets, sets, family, settings.seed, precision) for sets in every)

    def _summarise(self, part: int) -> pd.DataFrame:
        scores, rows = self.scores[part], self.rows[part]
        summary = scores.summary()
        observed = scores.observed(scores.choose("summary"))
        columns = {
            "size": rows.sizes,
            "z_quality": summary["z"],
            "z_quality_se": summary["se"],
            "median_rank": median_of_known(ranks(observed, summary["z"])),
            **dict(zip(scores.family.summarised, observed.T, strict=True)),
            "note": notes(scores, rows),
        }
        return pd.DataFrame(columns, rows.index)

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        title = f"Module quality in {self.data.names[0]} ({self._describe_network()})"
        return title, self.summary, ["Quality flatters modules that were found in these samples."]
