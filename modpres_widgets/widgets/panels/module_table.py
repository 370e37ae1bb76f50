"""The module table, with any statistic as a column, and the permutation test that adds p-values."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import Any

import pandas as pd

from modpres_widgets.statistics import definitions
from modpres_widgets.statistics.permutation import PermutationTest
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.study import CONTROLS_EXPLAINED
from modpres_widgets.widgets.panels.base import (
    Action,
    Block,
    Choice,
    Column,
    Context,
    Panel,
    Setting,
    Slider,
    Table,
    Text,
)
from modpres_widgets.widgets.settings import Names

_SUMMARY_STYLES: dict[str, dict[str, Any]] = {
    "size": {"kind": "integer"},
    "z_summary": {"kind": "bar", "digits": 1, "error": "z_summary_se"},
    "verdict": {"kind": "evidence"},
    "median_rank": {"digits": 1},
    "z_density": {"digits": 1},
    "z_connectivity": {"digits": 1},
    "z_quality": {"digits": 1},
    "borderline": {"kind": "text"},
}
_LARGEST_P = Column(
    "p_largest",
    "Largest p",
    kind="p",
    meaning="The largest permutation p among the statistics of Zsummary: if small, all agree.",
    formula="p = (1 + draws at least as large as observed) / (1 + draws)",
    group="Permutation test",
)


def _column(defined: definitions.Column, group: str, **style: Any) -> Column:
    column = Column(defined.name, defined.label, meaning=defined.meaning, formula=defined.formula)
    return replace(column, group=group, shown=False, **style)


def _statistic_columns(statistics: Sequence[definitions.Statistic]) -> list[Column]:
    observed = [_column(statistic, "Observed", digits=3) for statistic in statistics]
    z = [
        _column(
            statistic,
            "Against random genes",
            name=f"z_{statistic.name}",
            label=f"{statistic.label}: Z",
            formula=f"({statistic.formula} − null mean) / null SD",
            digits=1,
        )
        for statistic in statistics
        if type(statistic.null) is not definitions.Null
    ]
    return observed + z


def _p_column(name: str) -> Column:
    statistic = definitions.STATISTICS[name]
    style = {"name": f"p_{name}", "label": f"{statistic.label}: p", "formula": _LARGEST_P.formula}
    return _column(statistic, _LARGEST_P.group, kind="p", **style)


_SUMMARY = [
    _column(definitions.COLUMNS[name], "Summary", **style)
    for name, style in _SUMMARY_STYLES.items()
]
_EVERY_COLUMN = (
    *_SUMMARY,
    *_statistic_columns(list(definitions.STATISTICS.values())),
    *map(_p_column, definitions.STATISTICS),
)
COLUMNS = Names(
    "columns",
    "Columns",
    ("size", "z_summary", "verdict", "median_rank"),
    options=tuple(column.name for column in _EVERY_COLUMN),
)
N_RESAMPLES = Slider("n_resamples", "Permutations", 1000, low=1, high=inf, step=1, whole=True)


def _permute(context: Context) -> PermutationTest | None:
    test = context.scored.permutation_test(context[N_RESAMPLES], statistics="summary")
    return test if test.n_resamples else None


PERMUTATION_TEST = Action(
    "permutation_test",
    "Run the permutation test",
    _permute,
    settings=(N_RESAMPLES,),
    help="P-values without the normal approximation. Cancelling keeps what has finished.",
)


class ModuleTablePanel(Panel):
    key, title = "modules", "Modules"
    settings = (COLUMNS, PERMUTATION_TEST)
    shares = ("beta", "tau", "cutoffs")

    def controls(self, context: Context) -> Sequence[Setting | Action]:
        current = context[N_RESAMPLES]
        options = {n: f"{n:,}" for n in sorted({200, 1000, 10_000, 100_000, current})}
        return [
            Choice(N_RESAMPLES.name, N_RESAMPLES.label, current, options=options),
            PERMUTATION_TEST,
        ]

    def render(self, context: Context) -> Sequence[Block]:
        study, test = context.study, context.result(PERMUTATION_TEST)
        statistics = study.scores[0].family.statistics
        columns = [
            Column("module", "Module"),
            *_SUMMARY,
            *_statistic_columns([*statistics.values()]),
        ]
        wanted = [name for name in statistics if {name, f"z_{name}"} & set(context[COLUMNS])]
        frame = _with_statistics(study, wanted, controls=False)
        notes = []
        if test is not None:
            p_values = test.p_values
            frame = frame.join(p_values.add_prefix("p_")).assign(p_largest=p_values.max(axis=1))
            columns.insert(4, _LARGEST_P)
            columns += map(_p_column, p_values)
            early = ", stopped early" if test.interrupted else ""
            least = f"p is at least {1 / (test.n_resamples + 1):.2g}"
            ran = f"{test.n_resamples:,} permutations{early}: {least}."
            notes.append(Text(f"{ran} Largest p is that of the weakest statistic.", "note"))
        note = _column(definitions.COLUMNS["note"], "Summary")
        if frame["note"].any():
            columns.append(replace(note, shown=True))
        else:
            frame = frame.drop(columns="note")
        footer = _with_statistics(study, wanted, controls=True)
        table = Table(
            "modules",
            frame.reset_index(),
            columns,
            rows=15,
            noun="modules",
            selects="module",
            footer=footer.assign(module=footer["kind"], verdict="control", note=CONTROLS_EXPLAINED),
            chosen_by=COLUMNS.name,
            descending_by="z_summary",
        )
        return [table, *notes]


def _with_statistics(study: Preservation, names: list[str], *, controls: bool) -> pd.DataFrame:
    summary = study.controls if controls else study.summary
    if not names:
        return summary
    long = study.statistics(names, controls=controls)
    columns = {}
    for name, rows in long.groupby("statistic", sort=False):
        columns[name] = rows["observed"].to_numpy()
        if type(definitions.STATISTICS[name].null) is not definitions.Null:
            columns[f"z_{name}"] = rows["z"].to_numpy()
    return summary.assign(**columns)
