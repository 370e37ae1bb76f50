"""What studies of preservation and of quality have in common."""

from abc import abstractmethod
from collections.abc import Iterable
from concurrent.futures import Executor
from typing import Any, Self

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.match import Matched
from modpres_widgets.data.modules import Modules
from modpres_widgets.data.report import InputReport
from modpres_widgets.display import Displayed
from modpres_widgets.network.networks import CorrelationNetwork, MatrixNetwork, Network
from modpres_widgets.network.profiles import Profiles
from modpres_widgets.statistics.permutation import PermutationTest
from modpres_widgets.statistics.rows import Rows
from modpres_widgets.statistics.scores import Scores
from modpres_widgets.statistics.settings import Settings
from modpres_widgets.statistics.significance import log10_bonferroni, log10_fdr, log10_normal_tail
from modpres_widgets.statistics.summary import reason_missing
from modpres_widgets.work import Memo

CONTROLS_EXPLAINED = (
    "The controls are not modules. The unassigned genes belong to none, and the random row shows "
    "what any large gene set scores, because pairs of genes tend to correlate alike in both sets."
)


class Study(Displayed):
    """Immutable. Each table is computed when first used, and every use gets its own copy."""

    data: Matched
    """The data as analysed: shared genes, sorted by id."""
    settings: Settings
    modules: Modules
    rows: tuple[Rows, Rows]
    """The proper modules, then the controls."""
    scores: tuple[Scores, ...]
    """The same two."""

    @classmethod
    def from_matched(cls, matched: Matched, **settings: Any) -> Self:
        """From data that are already matched."""
        return cls._build(matched, cls._settings_for(matched, settings), None)

    @staticmethod
    def _settings_for(matched: Matched, settings: dict[str, Any]) -> Settings:
        return (
            Settings().changed(**settings) if matched.reference is None else Settings.of(**settings)
        )

    @classmethod
    def _build(cls, data: Matched, settings: Settings, earlier: Self | None) -> Self:
        study = cls.__new__(cls)
        study._start(data, settings, earlier)
        return study

    def _start(self, data: Matched, settings: Settings, earlier: Self | None) -> None:
        if data.modules is None:
            raise InputError("Module labels are needed. If you have none, see detect_modules.")
        self.data, self.settings, self.modules = data, settings, data.modules
        self._tables = Memo()
        self._prepare(earlier)

    @abstractmethod
    def _prepare(self, earlier: Self | None) -> None:
        """Set `rows` and `scores`, taking over from `earlier` whatever still holds."""

    def _network(self, side: str, earlier: Self | None) -> Network:
        """The "reference" or "test" network."""
        table, adjacency = getattr(self.data, side), self.settings.adjacency
        before = getattr(earlier, side, None)
        if adjacency is None:
            matrix = self.data.matrices[side == "test"]
            same = isinstance(before, MatrixNetwork) and before.matrix is matrix
            return before if before and same else MatrixNetwork(matrix)
        if earlier and isinstance(before, CorrelationNetwork):
            known = getattr(earlier.data, side)
            if earlier.correlation == self.correlation and (known is table or known.equals(table)):
                same = before.adjacency == adjacency
                return before if same else CorrelationNetwork(before.profiles, adjacency)
        return CorrelationNetwork(Profiles.of(table, str(self.correlation)), adjacency)

    def at(self, **changes: Any) -> Self:
        """A new study with some settings changed, which shares the work that they do not touch.

        Takes `beta`, `tau`, `network`, `correlation`, `cutoffs`, `seed`, `precision`,
        `max_module_size`, `labels` and `test_labels`. A new β, τ or network samples nothing for
        Zsummary. Whatever is not named stays as it is: a new `network` keeps this study's β.
        """
        data = self.data
        if "labels" in changes or "test_labels" in changes:
            current = {"labels": data.modules, "test_labels": data.test_modules}
            data = data.with_labels(*(changes.pop(name, kept) for name, kept in current.items()))
        return self._build(data, self.settings.changed(**changes), self)

    def with_data(self, matched: Matched) -> Self:
        """The same settings on other data, sharing the work on either set that is unchanged."""
        return self._build(matched, self.settings, self)

    @property
    def network(self) -> str | None:
        return self.settings.adjacency.network if self.settings.adjacency else None

    @property
    def beta(self) -> float | None:
        return self.settings.adjacency.beta if self.settings.adjacency else None

    @property
    def tau(self) -> float | None:
        return self.settings.adjacency.tau if self.settings.adjacency else None

    @property
    def correlation(self) -> str | None:
        return self.settings.correlation

    @property
    def seed(self) -> int:
        return self.settings.seed

    @property
    def precision(self) -> float:
        return self.settings.precision

    @property
    def max_module_size(self) -> int | None:
        return self.settings.max_module_size

    @property
    def cutoffs(self) -> tuple[float, float]:
        return self.settings.cutoffs

    @property
    def report(self) -> InputReport:
        """What was matched, dropped or doubted in the input."""
        return self.data.report

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each proper module. `describe_statistics()` explains the columns."""
        return self._tables.recall("summary", lambda: self._summarise(0)).copy()

    @property
    def controls(self) -> pd.DataFrame:
        """The summary of the unassigned genes, and of a random sample of all genes.

        Neither is a module, and neither is ranked. The random row shows what any large gene set
        scores: that can be high, because pairs of genes tend to correlate alike in both sets.
        """
        table = self._tables.recall("controls", lambda: self._summarise(1))
        return table.assign(median_rank=np.nan, kind=["unassigned", "random"][-len(table) :])

    @abstractmethod
    def _summarise(self, part: int) -> pd.DataFrame: ...

    def _wide(self, field: str) -> pd.DataFrame:
        scores = self.scores[0]
        values = getattr(scores.table(scores.choose("summary")), field)
        return pd.DataFrame(values, self.rows[0].index, scores.family.summarised)

    @property
    def observed(self) -> pd.DataFrame:
        """Modules × the statistics of the summary."""
        return self._wide("observed")

    @property
    def z(self) -> pd.DataFrame:
        """(observed − null mean) / null standard deviation."""
        return self._wide("z")

    @property
    def null_mean(self) -> pd.DataFrame:
        return self._wide("null_mean")

    @property
    def null_sd(self) -> pd.DataFrame:
        return self._wide("null_sd")

    def statistics(
        self, names: Iterable[str] | None = None, *, controls: bool = False
    ) -> pd.DataFrame:
        """A long table, a row for each module and statistic; or for each control row.

        `names` are statistics, "summary" or "all"; the default leaves out the costly ones. The
        p-values are normal approximations, corrected over the rows of each statistic.
        """
        scores, rows = self.scores[controls], self.rows[controls]
        statistics = scores.choose(names)
        table = scores.table(statistics)
        log10_p = log10_normal_tail(table.z)
        columns = {
            "observed": table.observed,
            "null_mean": table.null_mean,
            "null_sd": table.null_sd,
            "z": table.z,
            "log10_p": log10_p,
            "log10_p_bonferroni": np.apply_along_axis(log10_bonferroni, 0, log10_p),
            "log10_fdr": np.apply_along_axis(log10_fdr, 0, log10_p),
        }
        reasons = [
            reason_missing(statistic, len(genes), table.observed[row, column], table.z[row, column])
            for row, genes in enumerate(rows.members)
            for column, statistic in enumerate(statistics)
        ]
        return pd.DataFrame(
            {
                "module": [name for name in rows.names for _ in statistics],
                "statistic": [statistic.name for statistic in statistics] * len(rows.names),
                **{name: values.ravel() for name, values in columns.items()},
                "note": reasons,
            }
        )

    def permutation_test(
        self,
        n_resamples: int = 10_000,
        *,
        statistics: Iterable[str] | None = None,
        alternative: str = "greater",
        executor: Executor | None = None,
    ) -> PermutationTest:
        """P-values without the normal approximation, by matching modules to random genes.

        `statistics` are names, "summary" or "all"; the default leaves out the costly ones.
        `alternative` is "greater", "less" or "two-sided". An interrupt keeps the finished work.
        """
        scores = self.scores[0]
        test = PermutationTest(scores, self.rows[0].index, scores.choose(statistics), alternative)
        return test.extend(n_resamples, executor=executor)

    def _describe_network(self) -> str:
        adjacency = self.settings.adjacency
        return f"{adjacency}, {self.correlation}" if adjacency else "adjacency matrices"
