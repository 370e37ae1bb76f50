"""Whether a module has really changed: the test that shuffles samples, run on request."""

from collections.abc import Sequence

from modpres_widgets import charts
from modpres_widgets.statistics.change_test import ChangeTest
from modpres_widgets.widgets.panels.base import (
    Action,
    Block,
    Column,
    Context,
    Panel,
    Setting,
    Sources,
    Table,
    Text,
    Toggle,
)
from modpres_widgets.widgets.panels.common import (
    FDR,
    MODULE,
    P_VALUE,
    has_expression,
    within_room,
    without_empty_note,
)

INDEPENDENT = Toggle(
    "independent",
    "The modules come from other data",
    False,
    help="For pathways and the like: quicker, but not valid for modules found in these samples.",
)
CHANGE_TEST = Action(
    "change_test",
    "Run the change test",
    lambda context: ChangeTest(context.unscored, independent=context[INDEPENDENT]),
    settings=(INDEPENDENT,),
    help="Shuffles samples between the two data sets. It takes seconds to minutes.",
)
_WHY = (
    "The change test has not been run. A low Zsummary does not show that a module has changed, and "
    "a high one does not rule it out: the test asks that, by shuffling samples between the sets."
)
_COLUMNS = (
    MODULE,
    Column("cor_reference", "r, reference", meaning="The mean correlation of the module's genes."),
    Column("cor_test", "r, test", meaning="The mean correlation of the module's genes."),
    Column("effect", "Change", digits=3, formula="r in the test − r in the reference"),
    P_VALUE,
    FDR,
    Column("verdict", "Verdict", kind="verdict"),
)


class ChangePanel(Panel):
    key, title = "change", "Change"
    help = "Has a module really weakened or strengthened?"
    settings = (CHANGE_TEST,)
    shares = ()
    accepts = ChangeTest

    def applies_to(self, sources: Sources) -> bool:
        return self.given is not None or has_expression(sources)

    def controls(self, context: Context) -> Sequence[Setting | Action]:
        return [] if self.given else super().controls(context)

    def render(self, context: Context) -> Sequence[Block]:
        test = self.given or context.result(CHANGE_TEST)
        if test is None:
            return [Text(_WHY, "empty")]
        table = test.table.sort_values("p_value", kind="stable")
        shown, crowd = within_room(context, table.index, "those with the lowest p")
        frame = table.reset_index()[[*(column.name for column in _COLUMNS), "note"]]
        return [
            charts.change(table.loc[shown].sort_values("effect")),
            *crowd,
            Text(test.note, "note"),
            Table(
                "change",
                without_empty_note(frame),
                _COLUMNS,
                selects="module",
                noun="modules",
                rows=5,
            ),
        ]
