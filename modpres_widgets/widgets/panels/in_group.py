"""Whether a module's genes keep their nearest neighbours."""

from collections.abc import Sequence
from typing import Any

from modpres_widgets import charts
from modpres_widgets.statistics.in_group import InGroupProportion
from modpres_widgets.widgets.panels.base import Block, Context, Panel, Row, Slider, Sources
from modpres_widgets.widgets.panels.common import has_expression, within_room

CUTOFF = Slider(
    "in_group_cutoff",
    "Cutoff c",
    -1,
    low=-1,
    high=0.95,
    step=0.05,
    limits=(-1, 1),
    help="A gene that correlates less than this with every centroid is left out. −1 keeps all.",
)


class InGroupPanel(Panel):
    key, title = "in_group", "In-group"
    help = "Do a module's genes keep their nearest neighbours in the test data?"
    settings = (CUTOFF,)
    shares = ()
    accepts = InGroupProportion

    def applies_to(self, sources: Sources) -> bool:
        return has_expression(sources)

    def initial_values(self) -> dict[str, Any]:
        return {CUTOFF.name: self.given.cutoff}

    def render(self, context: Context) -> Sequence[Block]:
        shuffles = {"n_resamples": self.given.n_resamples} if self.given else {}
        cutoff = context[CUTOFF]
        in_group = InGroupProportion(context.unscored, cutoff=cutoff, **shuffles)
        table = in_group.table.sort_values("size", ascending=False, kind="stable")
        shown, crowd = within_room(context, table.index)
        curve = charts.in_group_curve(in_group.curve(), cutoff=cutoff)
        return [Row(charts.in_group(table.loc[shown]), curve), *crowd]
