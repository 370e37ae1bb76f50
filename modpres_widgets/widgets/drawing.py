"""The two things that are computed for the page: the scene that all views share, and a panel."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from modpres_widgets.charts.colours import module_colour
from modpres_widgets.data.errors import InputError
from modpres_widgets.statistics.summary import BORDERLINE_ERRORS
from modpres_widgets.widgets.blocks import Block, Row, Text
from modpres_widgets.widgets.context import Context
from modpres_widgets.widgets.encoding import Encoder, Slots, cells, to_json
from modpres_widgets.widgets.panels.base import Panel

if TYPE_CHECKING:
    from modpres_widgets.detection.modules import ModuleTree
    from modpres_widgets.statistics.preservation import Preservation

HEADING = "_heading"


@dataclass(frozen=True, eq=False)
class Scene:
    """The result that is on screen. `modules` is None where no study or tree says what they are."""

    study: Preservation | None
    tree: ModuleTree | None
    modules: tuple[str, ...] | None
    slots: Slots

    def genes_of(self, modules: Sequence[str]) -> list[str]:
        """The genes of these modules, module by module and each gene once."""
        genes: list[str] = []
        for module in modules:
            if self.study is not None:
                genes.extend(self.study.modules.genes[self.study.modules[module]])
            elif self.tree is not None:
                genes.extend(self.tree.labels.index[self.tree.labels == module])
        return list(dict.fromkeys(genes))


def draw(context: Context, panel: Panel | None) -> Any:
    """The `Drawing` of a panel, or with None the `Scene`; from the cache if it is there."""
    if panel is None:
        return context.remember(_draw_scene)
    # The panel is the key, so that each has its own share of the cache.
    return context.recall(panel, (), lambda inner: _draw_panel(inner, panel)).value


def is_cached(context: Context, panel: Panel | None) -> bool:
    return context.cache.find(panel or _draw_scene, (), context.values) is not None


def _draw_scene(context: Context) -> Scene:
    tree = None if context.sources.tree is None else context.tree
    if context.sources.study is None:
        modules = None if tree is None else tuple(tree.table.index)
        return Scene(None, tree, modules, {HEADING: to_json(None)})
    study = context.study
    summary = study.summary
    encoder = Encoder()
    columns = {name: cells(summary[name]) for name in ("size", "z_summary")}
    columns["margin"] = cells(BORDERLINE_ERRORS * summary["z_summary_se"])
    columns |= {name: summary[name].tolist() for name in ("verdict", "borderline")}
    columns |= {"module": list(summary.index), "colour": list(map(module_colour, summary.index))}
    heading = {
        "names": study.data.names,
        "genes": len(study.modules.genes),
        "warnings": len(study.report.warnings),
        "beta": study.beta,
        "tau": study.tau,
        "cutoffs": study.cutoffs,
        "modules": {name: encoder.put(f"{HEADING}/{name}", data) for name, data in columns.items()},
    }
    encoder.put(HEADING, heading)
    return Scene(study, tree, tuple(summary.index), encoder.slots)


@dataclass(frozen=True, eq=False)
class Drawing:
    """A rendered panel: its blocks for Python, and the same as slots for the page."""

    blocks: Sequence[Block]
    slots: Slots

    def leaves(self) -> Iterator[Block]:
        return _leaves(self.blocks)


def _leaves(blocks: Sequence[Any]) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Row | list):
            yield from _leaves(block.blocks if isinstance(block, Row) else block)
        else:
            yield block


def slot_of(panel: Panel) -> str:
    return f"_panel/{panel.key}"


def _draw_panel(context: Context, panel: Panel) -> Drawing:
    blocks: Sequence[Block]
    if panel.needs_module and context.module is None:
        controls, blocks = [], [Text("Select a module, or find one by a gene.", "empty")]
    else:
        controls = [control.describe() for control in panel.controls(context)]
        try:
            blocks = panel.render(context)
        except InputError as error:
            blocks = [Text(str(error), "empty")]
    encoder, slot = Encoder(), slot_of(panel)
    encoder.put(slot, {"controls": controls, "blocks": encoder.blocks(slot, blocks)})
    return Drawing(blocks, encoder.slots)
