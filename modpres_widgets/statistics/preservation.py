"""Do the modules of a reference network hold in a test network?"""

from collections.abc import Sequence
from typing import Any, Self

import pandas as pd

from modpres_widgets.data.errors import InputError, warn
from modpres_widgets.data.match import match
from modpres_widgets.data.matrices import match_adjacency
from modpres_widgets.network.arrays import Positions
from modpres_widgets.network.networks import Network
from modpres_widgets.statistics.definitions import preservation_family
from modpres_widgets.statistics.gene_sets import GeneSets
from modpres_widgets.statistics.quality import Quality
from modpres_widgets.statistics.scores import Scores, median_of_known
from modpres_widgets.statistics.settings import DEFAULT_CUTOFFS, DEFAULT_PRECISION, Settings
from modpres_widgets.statistics.study import CONTROLS_EXPLAINED, Study
from modpres_widgets.statistics.summary import borderline, notes, ranks, verdicts


class Preservation(Study):
    """How well each module of the reference holds in the test data.

    Seven statistics compare a module's genes in the two sets. Each gets a Z against the null that
    those genes are matched to random test genes, and ::

        Zsummary = (median of the four density Z + median of the three connectivity Z) / 2

    (Langfelder, Luo, Oldham and Horvath 2011, PLoS Comput Biol 7(1): e1001057).

    Parameters
    ----------
    reference, test
        Expression tables, either way round. Genes are matched by id.
    labels
        Gene → module, or module → genes. Modules may overlap.
    test_labels
        Modules found in the test data, for `Overlap`.
    network
        "unsigned", "signed" or "signed hybrid".
    beta, tau
        A soft threshold (by default 6, or 12 if signed), or else a hard one on the correlation.
    correlation
        "pearson", "spearman" or "bicor".
    seed
        The same seed gives the same result, whatever the order of the input.
    precision
        The Monte Carlo error to reach, as a share of Zsummary, or of 5 where Zsummary is less.
    max_module_size
        Score larger modules on this many random genes, as R does with 1,000.
    cutoffs
        The Zsummary below which there is no evidence, and above which it is strong.
    unassigned
        The labels that mean "in no module", if not 0 and "grey".

    Examples
    --------
    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([100, 60]))
    >>> study.summary["verdict"].tolist()
    ['strong', 'strong']
    >>> study.at(beta=8).beta
    8
    """

    reference: Network
    test: Network
    quality: Quality
    """The quality of the modules in the reference."""

    def __init__(
        self,
        reference: Any,
        test: Any,
        labels: Any,
        *,
        test_labels: Any = None,
        network: str = "unsigned",
        beta: float | None = None,
        tau: float | None = None,
        correlation: str = "pearson",
        seed: int = 0,
        precision: float = DEFAULT_PRECISION,
        max_module_size: int | None = None,
        cutoffs: tuple[float, float] = DEFAULT_CUTOFFS,
        unassigned: Any = None,
    ) -> None:
        settings = Settings.of(network, beta, tau, correlation).changed(
            seed=seed, precision=precision, max_module_size=max_module_size, cutoffs=cutoffs
        )
        _check_given(test)
        _check_same_network(labels, settings)
        data = match(reference, test, labels, test_labels=test_labels, unassigned=unassigned)
        self._start(data, settings, None)

    @classmethod
    def from_adjacency(
        cls,
        reference: Any,
        test: Any,
        labels: Any,
        *,
        genes: Any = None,
        test_genes: Any = None,
        test_labels: Any = None,
        unassigned: Any = None,
        **settings: Any,
    ) -> Self:
        """For networks given as symmetric matrices of values from 0 to 1, such as interactions.

        Each is a DataFrame labelled by gene, or an array or sparse matrix with its ids in `genes`
        (and `test_genes`, if they differ). Zdensity is the Z of mean adjacency, and Zconnectivity
        the mean Z of cor_kim and cor_adj. Takes `seed`, `max_module_size` and `cutoffs`.
        """
        _check_given(test)
        matched = match_adjacency(
            reference,
            test,
            labels,
            genes=genes,
            test_genes=test_genes,
            test_labels=test_labels,
            unassigned=unassigned,
        )
        return cls.from_matched(matched, **settings)

    def _prepare(self, earlier: Self | None) -> None:
        self.quality = Quality._build(
            self.data, self.settings, earlier.quality if earlier else None
        )
        self.reference, self.rows = self.quality.reference, self.quality.rows
        self.test = self._network("test", earlier)
        self.scores = tuple(
            self._against_test(
                quality.test, self.precision, earlier.scores[part] if earlier else None
            )
            for part, quality in enumerate(self.quality.scores)
        )

    def score(
        self, gene_sets: Sequence[Positions], *, precision: float, earlier: Scores | None = None
    ) -> Scores:
        """Score other sets, given as positions in `data.genes`, in this study's two networks.

        `earlier` is the same sets' result at another threshold, whose sampling is kept.
        """
        sets = GeneSets(
            self.reference, gene_sets, (), earlier=earlier.reference if earlier else None
        )
        return self._against_test(sets, precision, earlier)

    def _against_test(self, sets: GeneSets, precision: float, earlier: Scores | None) -> Scores:
        test = GeneSets(
            self.test,
            sets.members,
            sets.neighbours,
            reference=self.reference,
            earlier=earlier.test if earlier else None,
        )
        family = preservation_family(expression=self.test.profiles is not None)
        return Scores(sets, test, family, self.seed, precision)

    def _summarise(self, part: int) -> pd.DataFrame:
        scores, rows = self.scores[part], self.rows[part]
        summary = scores.summary()
        z, error = summary["z"], summary["se"]
        columns = {
            "size": rows.sizes,
            "z_summary": z,
            "z_summary_se": error,
            "verdict": verdicts(z, self.cutoffs),
            "borderline": borderline(z, error, self.cutoffs),
            "median_rank": median_of_known(ranks(scores.observed(scores.choose("summary")), z)),
            "z_density": summary["z_density"],
            "z_connectivity": summary["z_connectivity"],
            "z_quality": self.quality.scores[part].summary()["z"],
            "note": notes(scores, rows),
        }
        return pd.DataFrame(columns, rows.index)

    def to_wgcna(self, *, n_resamples: int = 0, costly: bool = False) -> pd.DataFrame:
        """One flat table under the column names of R's `modulePreservation`, a row a module.

        As in R, the unassigned and random rows ("gold" or "0.1") are included and ranked. Every
        observed value is there, and every Z that needs no permutation test. `n_resamples=200` adds
        the Z of meanMAR, cor.kMEall and separability. With `costly` too come Z.meanClusterCoeff
        and, for adjacency matrices, Z.propVarExplained and Z.cor.kME.
        """
        from modpres_widgets.statistics.wgcna import wgcna_table

        key = ("wgcna", n_resamples, costly)
        return self._tables.recall(key, lambda: wgcna_table(self, n_resamples, costly)).copy()

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        summary = self.summary
        counts = summary["verdict"].value_counts()
        title = (
            f"{' → '.join(self.data.names)}: {len(self.data.genes):,} shared genes "
            f"({self._describe_network()}); "
            + ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        )
        controls = ", ".join(
            f"{row.kind} genes ({row.size:,}) {row.z_summary:.1f}"
            for row in self.controls.dropna(subset="z_summary").itertuples()
        )
        lines = [f"Zsummary of the controls: {controls}. {CONTROLS_EXPLAINED}"] if controls else []
        lines += [f"Input: {warning}" for warning in self.report.warnings]
        if not summary["note"].any():
            summary = summary.drop(columns="note")
        return title, summary.sort_values("z_summary", ascending=False), lines


def _check_same_network(labels: Any, settings: Settings) -> None:
    found_in = getattr(labels, "attrs", {}).get("detection", {}).get("network")
    if found_in and settings.adjacency and found_in != settings.adjacency.network:
        warn(
            f"These modules were found in the {found_in} network, but are scored in the "
            f"{settings.adjacency.network} one. To score them as found, pass network={found_in!r} "
            "and their beta."
        )


def _check_given(test: Any) -> None:
    if test is None:
        raise InputError("Preservation needs test data. For one network alone, use Quality.")
