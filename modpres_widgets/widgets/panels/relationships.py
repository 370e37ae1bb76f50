"""How well the approximations that tie the statistics together hold in these data."""

from collections.abc import Sequence
from dataclasses import replace

from modpres_widgets import charts
from modpres_widgets.statistics.relationships import RELATIONSHIPS, Relationships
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
from modpres_widgets.widgets.panels.common import MODULE

RELATIONSHIP = Choice(
    "relationship",
    "Approximation",
    "mean_adj",
    options={name: each.label for name, each in RELATIONSHIPS.items()},
    help="From Text S1 of Langfelder et al. (2011). Those with β in them follow the slider.",
)
_COLUMNS = (
    MODULE,
    Column("relative_error", "Error", formula="|left − right| / the larger side"),
    Column(
        "factorizability",
        "Factorizability",
        meaning="How nearly one factor accounts for the module. At 1 the approximation is best.",
    ),
)


class RelationshipPanel(Panel):
    key, title = "relationships", "Relationships"
    help = "How far do the statistics say the same thing?"
    settings = (RELATIONSHIP,)
    accepts = Relationships

    def controls(self, context: Context) -> Sequence[Setting | Action]:
        names = Relationships(context.unscored).names
        return [replace(RELATIONSHIP, options={name: RELATIONSHIPS[name].label for name in names})]

    def render(self, context: Context) -> Sequence[Block]:
        relationships, name = context.analysis(Relationships), context[RELATIONSHIP]
        chosen = RELATIONSHIPS[name if name in relationships.names else relationships.names[0]]
        rows = relationships.of(chosen.name)
        title = f"{chosen.label} (Eq. {chosen.equation})"
        figure = charts.relationship(rows, left=chosen.left, right=chosen.right, title=title)
        frame = rows[[column.name for column in _COLUMNS]]
        errors = Table(
            "relationship", frame, _COLUMNS, selects="module", noun="modules", min_width=300
        )
        notes = [
            Text(f"{_who(group['module'].tolist(), len(rows))}: {note}.", "note")
            for note, group in rows.groupby("note")
            if note
        ]
        return [Row(figure, errors), *notes]


def _who(modules: list[str], total: int) -> str:
    if len(modules) == total > 1:
        return "All modules"
    return ", ".join(modules) if len(modules) <= 4 else f"{len(modules)} modules"
