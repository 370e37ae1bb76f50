"""Which modules are preserved: against size, across β, and against what could be expected."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from modpres_widgets import charts
from modpres_widgets.statistics.definitions import COLUMNS, STATISTICS
from modpres_widgets.statistics.expectations import Expectations
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.widgets.panels.base import (
    Action,
    Block,
    Choice,
    Column,
    Context,
    Panel,
    Row,
    Setting,
    Table,
    Text,
)
from modpres_widgets.widgets.panels.common import MODULE, has_expression, within_room
from modpres_widgets.work import checkpoint, progress

_SUMMARIES = ("median_rank", "z_density", "z_connectivity", "z_quality")
_BETAS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 20)
_SIGNED_BETAS = (2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30)
_TAUS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def _plottable(statistics: Sequence[str]) -> dict[str, str]:
    options = {name: COLUMNS[name].label for name in _SUMMARIES}
    for name in statistics:
        label = STATISTICS[name].label
        options[name] = label
        if str(STATISTICS[name].null) != "permutation test":
            options[f"z_{name}"] = f"{label}: Z"
    return options


_VIEWS = {"size": "against size", "threshold": "across β", "expected": "against expectations"}
AGAINST = Choice(
    "against",
    "Zsummary",
    "size",
    options=_VIEWS,
    help="Z grows with size, may hang on the threshold, and is above 0 even for random genes.",
)
STATISTIC = Choice(
    "statistic",
    "Second chart",
    "median_rank",
    options=_plottable(list(STATISTICS)),
    help="Any statistic to plot against module size, as observed or as Z.",
)


class PreservationPanel(Panel):
    key, title = "preservation", "Preservation"
    help = "Which modules hold in the test data?"
    settings = (AGAINST, STATISTIC)
    shares = ("beta", "tau", "cutoffs")

    def controls(self, context: Context) -> Sequence[Setting | Action]:
        views = dict(_VIEWS)
        if not has_expression(context.sources):
            del views["threshold"]
        elif context["threshold"] == "hard":
            views["threshold"] = "across τ"
        against = replace(AGAINST, options=views)
        if context[AGAINST] != "size":
            return [against]
        return [against, replace(STATISTIC, options=_plottable(_statistics(context.unscored)))]

    def render(self, context: Context) -> Sequence[Block]:
        if context[AGAINST] == "threshold":
            return _across_thresholds(context)
        if context[AGAINST] == "expected":
            return _against_expectations(context)
        study = context.study
        z_summary = charts.preservation(
            study.summary, controls=study.controls, cutoffs=study.cutoffs
        )
        return [Row(z_summary, _second_chart(study, context[STATISTIC]))]


def _statistics(study: Preservation) -> list[str]:
    return list(study.scores[0].family.statistics)


def _second_chart(study: Preservation, choice: str) -> charts.Figure:
    summary = study.summary
    if choice in _SUMMARIES:
        controls = None if choice == "median_rank" else study.controls
        return charts.preservation(summary, choice, controls=controls, cutoffs=study.cutoffs)
    name = choice.removeprefix("z_")
    values = study.statistics([name])["observed" if name == choice else "z"].to_numpy()
    label = _plottable([name])[choice]
    table = summary[["size"]].assign(**{choice: values})
    return charts.preservation(table, choice, cutoffs=study.cutoffs, label=label)


def _z_across(context: Context, setting: str, values: tuple[float, ...]) -> pd.DataFrame:
    study, parts = context.unscored, []
    with progress("Scoring each threshold", len(values)) as advance:
        for value in values:
            checkpoint()
            z = study.at(**{setting: value}).summary["z_summary"]
            parts.append(z.reset_index().assign(**{setting: value}))
            advance()
    return pd.concat(parts, ignore_index=True)


def _across_thresholds(context: Context) -> list[Block]:
    study = context.study
    setting, current = ("beta", study.beta) if study.tau is None else ("tau", study.tau)
    values = _TAUS if study.tau else _SIGNED_BETAS if study.network == "signed" else _BETAS
    table = context.remember(_z_across, setting, values)
    if current not in values:
        here = study.summary["z_summary"].reset_index().assign(**{setting: current})
        table = pd.concat([table, here], ignore_index=True)
    return [charts.across_thresholds(table, current=current, cutoffs=study.cutoffs)]


def expectations(context: Context) -> Expectations:
    return Expectations(context.scored)


def _against_expectations(context: Context) -> list[Block]:
    expected = context.remember(expectations)
    table = expected.table.sort_values("z_summary", ascending=False)
    shown, crowd = within_room(context, table.index, "the best preserved")
    columns = [
        MODULE,
        Column("z_summary", "Zsummary", digits=1),
        Column("z_random", "Random sets", digits=1, meaning="Their mean Zsummary, at this size."),
        Column("z_split", "Within reference", digits=1, meaning="Between two parts of it."),
    ]
    frame = table.reset_index()[[column.name for column in columns]]
    return [
        charts.expectations(table.loc[shown], cutoffs=context["cutoffs"]),
        *crowd,
        Text(expected.note, "note"),
        Table("expectations", frame, columns, selects="module", noun="modules", rows=5),
    ]
