"""A view as one HTML file: the bundle, a recording of its results, and a stand-in for Python."""

import gzip
import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from itertools import product
from string import Template
from typing import Any

from modpres_widgets.data.errors import InputError
from modpres_widgets.widgets.cache import Values
from modpres_widgets.widgets.drawing import draw
from modpres_widgets.widgets.encoding import to_json
from modpres_widgets.widgets.frame import Region, frame_slots
from modpres_widgets.widgets.panels.base import Panel
from modpres_widgets.widgets.panels.common import gene_symbols
from modpres_widgets.widgets.parameters import BETA
from modpres_widgets.widgets.state import State
from modpres_widgets.widgets.widget import STATIC
from modpres_widgets.work import progress

_BETAS_EITHER_SIDE = 4
# Beyond this many modules × β, the details of each module are saved at the current β alone.
_MOST_DETAILS = 600


def saved_page(state: State, regions: Sequence[Region], betas: Iterable[float] | None) -> str:
    values = {**state.values, "gene": ""}
    steps = _steps(state, values, betas)
    recorder = _Recorder(state, values)
    scene = draw(state.results.context(values), None)
    modules = scene.modules or ()
    panels = [panel for region in regions for panel in region.panels]
    few = len(modules) * len(steps) <= _MOST_DETAILS
    with progress("Saving the page", len(steps) * len(panels)) as advance:
        for beta, panel in product(steps, panels):
            recorder.record(None, beta, ())
            if not panel.needs_module:
                recorder.record(panel, beta, values["selected"])
            elif few or beta == values["beta"]:
                for module in modules:
                    recorder.record(panel, beta, (module,))
            recorder.record(panel, beta, ())
            advance()

    with state.results.lock:
        slots = frame_slots(state, regions, {})
    status = json.loads(slots["_status"]) | {
        "busy": False,
        "drafts": False,
        "error": "",
        "jobs": {},
    }
    status["values"] = {name: values[name] for name in status["values"]}
    live = ["selected", "gene", "cutoffs", "columns", *(["beta"] if steps[1:] else [])]
    saved = {"live": live, "steps": {"beta": steps} if steps[1:] else {}}
    fixed = {"_regions": slots["_regions"], "_status": to_json(status), "_menu": "[]"}
    recording = {
        "fixed": fixed | {"_saved": saved},
        "texts": list(recorder.texts),
        "scenes": recorder.variants(None),
        "panels": {panel.key: recorder.variants(panel) for panel in panels},
        "genes": _gene_index(state, scene, values),
    }
    names = ("widget.js", "saved-page.js", "widget.css", "THIRD-PARTY-LICENSES.txt", "page.html")
    widget, stand_in, style, licences, page = ((STATIC / name).read_text("utf-8") for name in names)
    content = to_json({"widget": widget, "standIn": stand_in, "recording": recording})
    title = " → ".join(scene.study.data.names) if scene.study else panels[-1].title
    return Template(page).substitute(
        title=escape(title),
        style=style,
        fallback=scene.study._repr_html_() if scene.study else "",
        licences=escape(licences),
        # A quarter of the size, and no name in it can end the script element.
        content=b64encode(gzip.compress(content.encode(), 6, mtime=0)).decode(),
    )


def _steps(state: State, values: Values, betas: Iterable[float] | None) -> list[float]:
    study, current = state.sources.study, values["beta"]
    if study is None or study.network is None or values["tau"] is not None:
        if betas is not None:
            raise InputError("betas= needs a study with a soft threshold.")
        return [current]
    if betas is None:
        around = range(round(current) - _BETAS_EITHER_SIDE, round(current) + _BETAS_EITHER_SIDE + 1)
        betas = [beta for beta in around if BETA.low <= beta <= BETA.high]
    if not isinstance(betas, Iterable):
        raise InputError(f"betas must be several numbers, such as range(4, 13), not {betas!r}.")
    return sorted({current, *map(BETA.validate, betas)})


class _Recorder:
    """Draws a panel once for each set of values that makes a difference to it."""

    def __init__(self, state: State, values: Values) -> None:
        self.texts: dict[str, int] = {}
        self._state, self._values = state, values
        self._variants: dict[Panel | None, list[dict[str, Any]]] = {}
        self._free_of_beta: set[tuple[Panel | None, tuple[str, ...]]] = set()

    def record(self, panel: Panel | None, beta: float, selected: tuple[str, ...]) -> None:
        if (panel, selected) in self._free_of_beta:
            return
        context = self._state.results.context({**self._values, "beta": beta, "selected": selected})
        slots = draw(context, panel).slots
        when: dict[str, Any] = {}
        if "beta" in context.reads:
            when["beta"] = beta
        else:
            self._free_of_beta.add((panel, selected))
        if panel and panel.needs_module:
            when["module"] = context.module
        elif selected and "selected" in context.reads:
            when["selected"] = selected
        places = {
            slot: self.texts.setdefault(text, len(self.texts)) for slot, text in slots.items()
        }
        variants = self._variants.setdefault(panel, [])
        if all(variant["when"] != when for variant in variants):
            variants.append({"when": when, "slots": places})

    def variants(self, panel: Panel | None) -> list[dict[str, Any]]:
        """The most particular first, since the page takes the first that fits."""
        return sorted(self._variants[panel], key=lambda variant: -len(variant["when"]))


def _gene_index(state: State, scene: Any, values: Values) -> list[tuple[str, str, str]]:
    """Each id, and then each symbol, with its gene and module."""
    pairs = [(gene, module) for module in scene.modules or () for gene in scene.genes_of([module])]
    symbols = gene_symbols(state.results.context(values)) if scene.study else {}
    by_symbol = [(symbols[gene].lower(), gene, module) for gene, module in pairs if gene in symbols]
    return [(gene.lower(), gene, module) for gene, module in pairs] + by_symbol
