"""In which cohorts each module holds. A click puts that cohort in all the other views."""

from collections.abc import Sequence
from dataclasses import replace

from modpres_widgets import charts
from modpres_widgets.widgets.panels.base import Block, Context, Panel, Row, Sources, Text
from modpres_widgets.widgets.panels.common import in_order, within_room


class CohortPanel(Panel):
    key, title = "cohorts", "Cohorts"
    help = "In which cohorts does each module hold?"
    shares = ("beta", "tau", "cutoffs", "cohort")

    def applies_to(self, sources: Sources) -> bool:
        return sources.cohorts is not None

    def render(self, context: Context) -> Sequence[Block]:
        table = context.cohorts.table
        references = table["reference"].unique()
        figures, notes = [], []
        # A map a reference, since the blue module of one is not the blue module of another.
        for number, reference in enumerate(references, 1):
            own = table[table["reference"] == reference]
            own = own.sort_values("size", ascending=False, kind="stable")
            shown, crowd = within_room(context, own["module"].unique())
            figure = charts.cohorts(
                in_order(table[table["reference"] == reference], shown),
                cutoffs=context["cutoffs"],
                current=context["cohort"],
            )
            name = f"cohorts_{number}" if len(references) > 1 else "cohorts"
            figures.append(
                replace(figure, name=name, title=f"Zsummary of the modules of {reference}")
            )
            notes += crowd
        hint = Text("Click a cell to see that module and cohort in the other views.", "note")
        return [Row(*figures), hint, *notes[:1]]
