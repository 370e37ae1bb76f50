"""Preservation in several cohorts, and from several references."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any, Self

import pandas as pd

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_text, listed
from modpres_widgets.data.match import match
from modpres_widgets.display import Displayed
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.work import Memo, progress, run_batches

Pair = tuple[str, str]
_LABEL = "Scoring cohorts"


class Cohorts(Displayed):
    """A `Preservation` study of every reference's modules in every test set.

    Each study is the one that `Preservation` alone would give, on the genes that its two data sets
    share. Those that have the same genes share the reference's work. A data set that is among both
    the references and the tests is not compared with itself.

    Parameters
    ----------
    references, tests : each one table, a list of them, or a dict from name to table.
    labels : the modules of every reference, or a dict from reference name to its own.
    executor : a `concurrent.futures.Executor` or Dask client, which gets a study a task.
    settings : `network`, `beta`, `correlation`, `seed` and the rest, as for `Preservation`.

    Examples
    --------
    >>> import modpres_widgets as mp
    >>> reference, same, labels = mp.simulate([100, 80])
    >>> other = mp.simulate([100, 80], test_correlation=[0.5, 0], seed=1)[1]
    >>> cohorts = mp.Cohorts(reference, {"same": same, "other": other}, labels)
    >>> cohorts.matrix("verdict").loc["M2"].to_dict()
    {'same': 'strong', 'other': 'no evidence'}
    >>> cohorts.at(beta=8).study("other").beta
    8
    """

    studies: Mapping[Pair, Preservation]
    """(reference name, test name) → study."""

    def __init__(
        self,
        references: Any,
        tests: Any,
        labels: Any,
        *,
        unassigned: Any = None,
        executor: Executor | None = None,
        **settings: Any,
    ) -> None:
        references, tests = _named(references, "reference"), _named(tests, "test")
        own_labels = _own_labels(labels, references)
        studies: dict[Pair, Preservation] = {}
        for reference, table in references.items():
            by_genes: dict[tuple[str, ...], Preservation] = {}
            for test, other in tests.items():
                if test == reference and other is table:
                    continue
                theirs = own_labels.get(test) if references.get(test) is other else None
                try:
                    data = match(
                        _called(table, reference),
                        _called(other, test),
                        own_labels.get(reference, labels),
                        test_labels=theirs,
                        unassigned=unassigned,
                    )
                except InputError as error:
                    raise InputError(f"{reference} → {test}: {error}") from None
                data, genes = replace(data, names=(reference, test)), tuple(data.genes)
                if genes in by_genes:
                    study = by_genes[genes].with_data(data)
                else:
                    study = by_genes[genes] = Preservation.from_matched(data, **settings)
                studies[reference, test] = study
        if not studies:
            raise InputError("There is nothing to compare: the only test set is the reference.")
        self._start(studies, executor)

    @classmethod
    def both_directions(cls, data_sets: Any, labels: Any, **options: Any) -> Self:
        """Each data set's modules in each of the others.

        `data_sets` and `labels` are dicts with the same names. Preservation is not symmetric: a
        module of one set may hold in the other, while being part of a looser one there.
        """
        data_sets = _named(data_sets, "data set")
        return cls(data_sets, data_sets, labels, **options)

    def _start(self, studies: dict[Pair, Preservation], executor: Executor | None) -> None:
        self.studies, self._tables = MappingProxyType(studies), Memo()
        if executor is not None:  # now, while it is sure to be running
            self._tables["table"] = self._tabulate(executor)

    def at(self, *, executor: Executor | None = None, **changes: Any) -> Self:
        """Every study with these settings changed; see `Preservation.at`."""
        studies = {pair: study.at(**changes) for pair, study in self.studies.items()}
        cohorts = object.__new__(type(self))
        cohorts._start(studies, executor)
        return cohorts

    def study(self, test: object, reference: object = None) -> Preservation:
        """The study of one test set; name the `reference` too if that leaves several."""
        found = [
            study
            for pair, study in self.studies.items()
            if pair[1] == as_text(test) and (reference is None or pair[0] == as_text(reference))
        ]
        if len(found) != 1:
            known = listed([" → ".join(pair) for pair in self.studies], 20)
            problem = "Several references were compared with" if found else "No such study has"
            raise InputError(f"{problem} the test set {test!r}. The studies are {known}.")
        return found[0]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each reference, test and module, with the columns of a study's `summary`."""
        return self._tables.recall("table", lambda: self._tabulate(None)).copy()

    def matrix(self, column: str = "z_summary") -> pd.DataFrame:
        """One column of `table` as modules × tests; by (reference, module) if there are several."""
        table = self.table.set_index(["reference", "module", "test"])
        if column not in table:
            raise InputError(f"There is no column {column!r}. Choose from {listed(table, 20)}.")
        rows, tests = table.index.droplevel("test").unique(), table.index.unique("test")
        wide = table[column].unstack("test").reindex(index=rows, columns=tests)
        return wide if len(rows.unique("reference")) > 1 else wide.droplevel("reference")

    def _tabulate(self, executor: Executor | None) -> pd.DataFrame:
        studies = list(self.studies.values())
        summaries: list[pd.DataFrame] = []
        if executor is not None:
            places = range(len(studies))
            summaries += run_batches(_summary, studies, places, label=_LABEL, executor=executor)
        else:
            # One after another, each on all threads, so that the first does the shared work.
            with progress(_LABEL, len(studies)) as advance:
                for study in studies:
                    summaries.append(study.summary)
                    advance()
        return pd.concat(summaries, keys=self.studies, names=["reference", "test"]).reset_index()

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        note = (
            "Zsummary grows with a module's size and a cohort's samples, so a lower one need not "
            "mean a weaker module. For every column see .table, and for one cohort .study(name)."
        )
        return "Zsummary by cohort", self.matrix(), [note]


def _summary(studies: list[Preservation], place: int) -> pd.DataFrame:
    return studies[place].summary


def _named(tables: Any, role: str) -> dict[str, Any]:
    if isinstance(tables, Mapping):
        pairs = [(as_text(name), table) for name, table in tables.items()]
    elif isinstance(tables, list | tuple):
        pairs = [(_name(table, f"{role} {at}"), table) for at, table in enumerate(tables, 1)]
    else:
        pairs = [(_name(tables, role), tables)]
    if not pairs:
        raise InputError(f"Give at least one {role}.")
    if len(dict(pairs)) < len(pairs):
        names = listed([name for name, _ in pairs], 20)
        raise InputError(f"Each {role} needs its own name, but they are {names}. Pass a dict.")
    return dict(pairs)


def _name(table: Any, default: str) -> str:
    if isinstance(table, str | PathLike):
        return Path(table).name.partition(".")[0]
    return as_text(getattr(table, "attrs", {}).get("name", default))


def _called(table: Any, name: str) -> Any:
    """The table under its cohort's name, for warnings and the input report."""
    if isinstance(table, pd.DataFrame):
        table = table.copy(deep=False)
        table.attrs["name"] = name
    return table


def _own_labels(labels: Any, references: dict[str, Any]) -> dict[str, Any]:
    """Each reference's labels, or nothing if `labels` is one labelling for all."""
    if not isinstance(labels, Mapping):
        return {}
    own = {as_text(name): value for name, value in labels.items()}
    if own.keys().isdisjoint(references):
        return {}
    if missing := [name for name in references if name not in own]:
        raise InputError(f"labels has none for the reference {listed(missing)}.")
    return own
