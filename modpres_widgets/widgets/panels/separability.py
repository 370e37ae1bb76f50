"""Which modules are hardly distinct from each other."""

from collections.abc import Sequence
from typing import Any

from modpres_widgets import charts
from modpres_widgets.data.ids import listed
from modpres_widgets.statistics.separability import Separability
from modpres_widgets.widgets.panels.base import (
    Action,
    Block,
    Choice,
    Context,
    Panel,
    Row,
    Setting,
    Slider,
    Text,
    Toggle,
)
from modpres_widgets.widgets.panels.common import has_expression, largest_first, within_room

DATA = Choice(
    "separability_data",
    "Data",
    "reference",
    options={"reference": "reference", "test": "test", "difference": "test − reference"},
)
KIND = Choice(
    "separability_kind",
    "Kind",
    "eigengene",
    options={"eigengene": "eigengene", "average": "average"},
    help="1 − the correlation of the eigengenes, or 1 − adjacency between over adjacency within.",
)
CLUSTERED = Toggle(
    "separability_clustered", "Clustered", True, help="Put similar modules together, or by size."
)
CUTOFF = Slider(
    "separability_cutoff",
    "Merge below",
    0.25,
    low=0,
    high=1,
    step=0.01,
    limits=(0, 2),
    help="Marks the pairs that could be merged. It changes no module.",
)


class SeparabilityPanel(Panel):
    key, title = "separability", "Separability"
    help = "Are the modules distinct from each other?"
    settings = (DATA, KIND, CLUSTERED, CUTOFF)
    accepts = Separability

    def initial_values(self) -> dict[str, Any]:
        return {CUTOFF.name: self.given.cutoff}

    def controls(self, context: Context) -> Sequence[Setting | Action]:
        kind = [KIND] if has_expression(context.sources) else []
        return [DATA, *kind, CLUSTERED, *([] if context[DATA] == "difference" else [CUTOFF])]

    def render(self, context: Context) -> Sequence[Block]:
        data, expression = context[DATA], has_expression(context.sources)
        kind = context[KIND] if expression else "average"
        study = context.unscored if kind == "eigengene" else context.scored
        if len(study.modules.names) < 2:
            return [Text("Separability needs two modules or more.", "empty")]
        separability = Separability(study)
        order, crowd = within_room(context, largest_first(study))
        if context[CLUSTERED]:
            order = [name for name in separability.order(kind, data) if name in order]
        reference, test = study.data.names
        where = {"reference": f"in {reference}", "test": f"in {test}"}
        matrix = charts.separability(
            separability.matrix(kind, data).loc[order, order],
            cutoff=context[CUTOFF],
            difference=data == "difference",
            title=f"{kind.capitalize()} separability {where.get(data, f'({test} − {reference})')}",
        )
        blocks: list[Block] = [matrix]
        advice = []
        if data != "difference":
            close = separability.to_merge(context[CUTOFF], kind=kind, data=data)
            pairs = (close["module"] + " + " + close["module_b"]).tolist()
            advice.append(f"Pairs to merge: {listed(pairs, 8) or 'none'}.")
        pair = context["selected"]
        if expression and len(pair) == 2:
            samples = separability.eigengenes(*pair)
            blocks.append(charts.eigengenes(samples, pair, names=study.data.names))
        elif expression:
            advice.append("Click a cell, or select two modules, to plot their eigengenes.")
        return [*([Text(" ".join(advice))] if advice else []), Row(*blocks), *crowd]
