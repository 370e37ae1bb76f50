"""Taking away what a view shows, from Python and from its export menu."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from modpres_widgets import export
from modpres_widgets.charts.figure import Figure
from modpres_widgets.data.errors import InputError
from modpres_widgets.widgets.blocks import Table
from modpres_widgets.widgets.drawing import draw
from modpres_widgets.widgets.panels.module_table import PERMUTATION_TEST
from modpres_widgets.widgets.saved_page import saved_page
from modpres_widgets.widgets.widget import Widget

if TYPE_CHECKING:
    import altair as alt

    from modpres_widgets.statistics.preservation import Preservation

Destination = str | PathLike[str]


@dataclass(frozen=True)
class _Entry:
    group: str
    label: str
    file: str
    write: Callable[[Path], Any]
    needs_selection: bool = False


class Exports(Widget):
    """Everything here is at the current settings. `tab` picks a tab that is not on screen."""

    def figures(self, tab: str | None = None) -> dict[str, Figure]:
        """The figures on screen, by name, with the selection and the cutoffs as they are now."""
        values = self.state.values
        live = {name: value for name, value in values.items() if value is not None}
        live["selected"] = list(values["selected"])
        live["cutoff_low"], live["cutoff_high"] = values["cutoffs"]
        figures = {}
        for figure in self._blocks(Figure, tab):
            names = {parameter["name"] for parameter in figure.spec()["params"]} & live.keys()
            signals = figure.signals | {name: live[name] for name in names}
            figures[figure.name] = replace(figure, signals=signals)
        return figures

    def tables(self, tab: str | None = None) -> dict[str, pd.DataFrame]:
        """The tables on screen, by name, with all their rows."""
        return {table.name: table.frame.copy() for table in self._blocks(Table, tab)}

    def to_altair(self, name: str | None = None, *, tab: str | None = None) -> alt.LayerChart:
        """A figure, by default the first, as a plain Altair chart that holds its data."""
        return _pick(self.figures(tab), name, "figure").to_altair()

    def save_figure(
        self, path: Destination, name: str | None = None, *, tab: str | None = None
    ) -> Path:
        """Write a figure, by default the first, as .svg, .png or .pdf. Needs the `images` extra."""
        _pick(self.figures(tab), name, "figure").save(path)
        return Path(path)

    def save_table(
        self, path: Destination, name: str | None = None, *, tab: str | None = None
    ) -> Path:
        """Write a table, by default the first, as .csv, .tsv or .xlsx."""
        return export.write_table(_pick(self.tables(tab), name, "table"), path)

    def save_workbook(self, path: Destination) -> Path:
        """Write .xlsx with the summary, controls and statistics, and the tables on screen."""
        sheets = {}
        if self.state.sources.study is not None:
            study = self._study()
            sheets = {"summary": study.summary, "controls": study.controls}
            sheets["statistics"] = study.statistics()
        if test := self.state.results.context().result(PERMUTATION_TEST):
            sheets["permutation test"] = test.table
        return export.write_workbook(sheets | self.tables(), path)

    def save_genes(self, path: Destination) -> Path:
        """Write the genes of the selected modules, or else of all: .txt, .gmt, .csv or .xlsx."""
        return export.write_genes(self._study(), self._modules(), path)

    def save_edges(self, path: Destination, **options: Any) -> Path:
        """Write the selected modules' edges, or else those of all, as .tsv for Cytoscape.

        The options are `data` ("reference" or "test"), `min_adjacency` and `max_edges`.
        """
        return export.write_edges(self._study(), self._modules(), path, **options)

    def methods(self) -> str:
        """A methods paragraph with the settings, seed, version and citations."""
        context = self.state.results.context()
        actions = [one for one in self.state.actions.values() if one is not PERMUTATION_TEST]
        return export.methods(
            self._study(),
            tree=context.tree if context.sources.tree else None,
            permutation_test=context.result(PERMUTATION_TEST),
            analyses=[result for result in map(context.result, actions) if result is not None],
        )

    def to_html(self, path: Destination, *, betas: Iterable[float] | None = None) -> Path:
        """Write one file that works in a browser with no kernel and no network.

        Its tabs, selection, gene search and cutoffs work, and β over `betas`: by default the
        current one and four either side. The other settings stay as they are now.
        """
        path = Path(path)
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {str(path.parent)!r} to write {path.name} in.")
        path.write_text(saved_page(self.state, self.regions, betas), "utf-8")
        return path

    def menu(self) -> list[dict[str, Any]]:
        return [
            {
                "key": entry.file,
                "group": entry.group,
                "label": entry.label,
                "format": Path(entry.file).suffix[1:].upper(),
                "needsSelection": entry.needs_selection,
            }
            for entry in self._entries()
        ]

    def export_for_page(self, key: str) -> Callable[[], tuple[str, bytes]]:
        entry = _pick({entry.file: entry for entry in self._entries()}, key, "export")

        def work() -> tuple[str, bytes]:
            with TemporaryDirectory() as folder:
                entry.write(path := Path(folder, entry.file))
                return entry.file, path.read_bytes()

        return work

    def _entries(self) -> list[_Entry]:
        shown = map(self.state.results.shown.get, self.visible_panels(self.state.values))
        entries = [
            _Entry(
                "Tables",
                block.name.replace("_", " ").capitalize(),
                f"{block.name}.csv",
                lambda path, frame=block.frame: export.write_table(frame, path),  # type: ignore[misc]
            )
            for one in shown
            if one and one.drawing
            for block in one.drawing.leaves()
            if isinstance(block, Table)
        ]
        has_study = self.state.sources.study is not None
        if entries or has_study:
            entries.append(_Entry("Tables", "All results", "results.xlsx", self.save_workbook))
        if has_study:
            entries += self._study_entries()
        return [*entries, _Entry("To share", "Interactive page", "explorer.html", self.to_html)]

    def _study_entries(self) -> list[_Entry]:
        def edges(data: str) -> _Entry:
            label, file = f"Cytoscape edges, {data}", f"edges_{data}.tsv"
            return _Entry(group, label, file, lambda path: self.save_edges(path, data=data), True)

        def all_genes(path: Path) -> None:
            export.write_genes(self._study(), None, path)

        def methods(path: Path) -> None:
            path.write_text(self.methods(), "utf-8")

        group = "Selected modules"
        return [
            _Entry("Tables", "Every gene with its module", "module_genes.csv", all_genes),
            _Entry(group, "Gene list", "genes.txt", self.save_genes, True),
            edges("reference"),
            edges("test"),
            _Entry("To share", "Methods paragraph", "methods.txt", methods),
        ]

    def _study(self) -> Preservation:
        return self.state.results.context().study

    def _modules(self) -> list[str] | None:
        return list(self.state.values["selected"]) or None

    def _blocks(self, kind: type, tab: str | None) -> list[Any]:
        context = self.state.results.context()
        panels = self.visible_panels(context.values)
        if tab is not None:
            tabs = {one.key: one for region in self.regions[1:] for one in region.panels}
            panels = [_pick(tabs, tab, "tab")]
        leaves = (block for panel in panels for block in draw(context, panel).leaves())
        return [block for block in leaves if isinstance(block, kind)]


def _pick(items: dict[str, Any], name: str | None, noun: str) -> Any:
    if not items:
        raise InputError(f"There is no {noun} here. Select a module, or name another tab.")
    if name is not None and name not in items:
        raise InputError(f"There is no {noun} {name!r} here. Choose from: {', '.join(items)}.")
    return items[name or next(iter(items))]
