"""A frame: everything that the page of one view needs, as slots of JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from modpres_widgets.widgets.cache import Values
from modpres_widgets.widgets.drawing import slot_of
from modpres_widgets.widgets.encoding import Slots, to_json
from modpres_widgets.widgets.panels.base import Panel
from modpres_widgets.widgets.settings import Choice, Setting, Toggle
from modpres_widgets.widgets.state import State

Place = Literal["controls", "report", "side", "main", "detail"]


@dataclass(frozen=True)
class Region:
    """A part of the page, showing one of its panels. `switch` picks the tab, or opens a drawer."""

    place: Place
    panels: Sequence[Panel]
    switch: Setting | None = None

    @classmethod
    def of_tabs(cls, place: Place, panels: Sequence[Panel], name: str) -> "Region":
        options = {panel.key: panel.title for panel in panels}
        return cls(place, panels, Choice(name, "Views", panels[0].key, options=options))

    def showing(self, values: Values) -> Panel | None:
        if self.switch is None:
            return self.panels[0]
        choice = values[self.switch.name]
        if isinstance(self.switch, Toggle):
            return self.panels[0] if choice else None
        return next((panel for panel in self.panels if panel.key == choice), self.panels[0])

    def describe(self) -> dict[str, Any]:
        tabs = [
            {
                "key": panel.key,
                "title": panel.title,
                "help": panel.help,
                "slot": slot_of(panel),
                "listsGenes": panel.lists_genes,
            }
            for panel in self.panels
        ]
        return {"place": self.place, "switch": self.switch and self.switch.name, "tabs": tabs}


def frame_slots(state: State, regions: Sequence[Region], answered: Mapping[str, int]) -> Slots:
    results = state.results
    slots = dict(results.scene.slots)
    panels = {}
    for region in regions:
        if panel := region.showing(state.values):
            shown = results.shown.get(panel)
            slots |= shown.drawing.slots if shown and shown.drawing else {}
            panels[panel.key] = {"stale": results.is_stale(panel), "error": shown and shown.error}
    status = {
        "answered": answered,
        "values": {name: state.values[name] for name in state.settings},
        "busy": results.busy,
        "drafts": bool(results.drafts),
        "progress": results.progress,
        "error": state.error,
        "panels": panels,
        "jobs": {name: job.progress for name, (job, _) in state.jobs.items()},
    }
    layout = [region.describe() for region in regions]
    return slots | {"_regions": to_json(layout), "_status": to_json(status)}
