"""What the explorer and the single views have in common: their source, traits and fallback."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any, ClassVar

from traitlets import HasTraits

from modpres_widgets.data.errors import InputError
from modpres_widgets.detection.modules import ModuleTree
from modpres_widgets.statistics.cohorts import Cohorts
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.widgets.context import Sources, unpacked
from modpres_widgets.widgets.exports import Exports
from modpres_widgets.widgets.frame import Place, Region
from modpres_widgets.widgets.panels.base import Panel
from modpres_widgets.widgets.panels.module_table import PERMUTATION_TEST
from modpres_widgets.widgets.panels.shared_controls import DETECT, SharedControlsPanel
from modpres_widgets.widgets.parameters import CUT
from modpres_widgets.widgets.settings import Setting
from modpres_widgets.widgets.state import State
from modpres_widgets.widgets.widget import Computed, Shared, Status

__all__ = ["Shared", "View"]


def _error(view: View) -> str:
    shown = (view.state.results.shown.get(one) for one in view.visible_panels(view.state.values))
    return view.state.error or next((one.error for one in shown if one and one.error), "")


class View(Exports):
    """Some panels over a state, which it shares with every other view of the same study.

    Parameters
    ----------
    source
        A `Preservation`, `Cohorts` or `ModuleTree`, the computation that this view shows, or
        another view, such as an `Explorer`, to link to.
    traits, gene_sets, gene_set_ids
        Sample traits and gene sets, as for `TraitCorrelation` and `Enrichment(ids=)`.
    settings
        Starting values for any of its traits, such as `beta=8`, and ipywidgets' `layout`.
    """

    panels: ClassVar[tuple[type[Panel], ...]]

    beta = Shared("beta")
    tau = Shared("tau")
    network = Shared("network")
    correlation = Shared("correlation")
    cutoffs = Shared("cutoffs")
    cohort = Shared("cohort")
    selected = Shared("selected")
    gene = Shared("gene")

    study = Computed(lambda view: view.state.results.scene.study, help="The study on screen.")
    tree = Computed(lambda view: view.state.results.scene.tree, help="The tree as it is cut now.")
    genes = Computed(
        lambda view: view.state.results.scene.genes_of(view.state.values["selected"]),
        help="The genes of the selected modules.",
    )
    permutation_test = Computed(
        lambda view: view.state.results.context().result(PERMUTATION_TEST),
        help="The permutation test that was run at these settings, or None.",
    )
    error = Status(_error, help="The message on screen, if something has failed.")

    def __init__(
        self,
        source: Any,
        *,
        traits: Any = None,
        gene_sets: Any = None,
        gene_set_ids: str | None = None,
        **settings: Any,
    ) -> None:
        panels = [kind(source if _accepts(kind, source) else None) for kind in self.panels]
        state = self._state_for(source, is_given=any(one.given is not None for one in panels))
        extras = {"traits": traits, "gene_sets": gene_sets, "gene_set_ids": gene_set_ids}
        extras = {name: value for name, value in extras.items() if value is not None}
        sources = replace(state.sources, **extras)
        _check_extras(sources, extras)
        applicable = [panel for panel in panels if panel.applies_to(sources)]
        if not applicable:
            name, given = type(self).__name__, type(source).__name__
            raise InputError(f"{name} has nothing to show for this {given}: see help(mp.{name}).")
        regions = self._lay_out(applicable, sources)

        own = [control for region in regions for one in region.panels for control in one.settings]
        own += [PERMUTATION_TEST, *(CUT if sources.tree else ())]
        own += [DETECT] if sources.detect else []
        switches = {_switch_trait(region): region.switch for region in regions if region.switch}
        state.declare([*own, *switches.values()])
        named = {one.name: one for one in unpacked(own) if isinstance(one, Setting)} | switches
        # Past ipywidgets' own method, which has nothing to do for these and in version 7 warns.
        HasTraits.add_traits(self, **{name: Shared(one.name) for name, one in named.items()})

        options = {"layout": settings.pop("layout")} if "layout" in settings else {}
        initial = [panel.initial_values() for panel in applicable if panel.given is not None]
        changes = {name: value for values in initial for name, value in values.items()}
        state.change(changes | self._by_setting(settings))
        if extras:
            state.results.replace_sources(sources)
        super().__init__(state, regions, **options)

    def update(self, **settings: Any) -> None:
        """Set several traits at once, and compute only the result of all of them."""
        self.state.change(self._by_setting(settings))
        self.state.finish()

    def run(self, action: str, **settings: Any) -> Any:
        """Do what a button does, wait for it, show its result and return that.

        `action` is "permutation_test", "change_test" or "detect"; `settings` are as for `update`.
        """
        if action not in self.state.actions:
            known = ", ".join(map(repr, self.state.actions))
            raise InputError(f"action must be one of {known} here, not {action!r}.")
        self.state.change(self._by_setting(settings))
        return self.state.run(self.state.actions[action])

    def _by_setting(self, settings: dict[str, Any]) -> dict[str, Any]:
        traits = {name: one for name, one in self.traits().items() if isinstance(one, Shared)}
        if unknown := settings.keys() - traits.keys():
            known = ", ".join(sorted(traits))
            raise TypeError(
                f"{type(self).__name__} has no setting {min(unknown)!r}; it has {known}."
            )
        return {traits[name].setting: value for name, value in settings.items()}

    def _state_for(self, source: Any, *, is_given: bool) -> State:
        if isinstance(source, State):
            return source
        if isinstance(source, View):
            return source.state
        if is_given and isinstance(getattr(source, "study", None), Preservation):
            source = source.study
        elif not is_given and not isinstance(source, Preservation | Cohorts | ModuleTree):
            raise TypeError(
                f"{type(self).__name__} takes a study, as made by mp.Preservation(reference, test, "
                f"labels), or another view; not a {type(source).__name__}."
            )
        state = State.of(source)
        return state if state and self._joins(state) else State(_sources_of(source), source)

    def _joins(self, state: State) -> bool:
        return True

    def _lay_out(self, panels: Sequence[Panel], sources: Sources) -> list[Region]:
        shares = {"cohort", *(name for panel in panels for name in panel.shares)}
        shares |= {DETECT.name} if "beta" in shares else set()
        place: Place = "detail" if any(panel.needs_module for panel in panels) else "main"
        name = f"{panels[0].key}_tab"
        shown = Region.of_tabs(place, panels, name) if panels[1:] else Region(place, panels)
        return [Region("controls", [SharedControlsPanel(shares)]), shown]

    def __repr__(self) -> str:
        result = self._result()
        return f"{type(self).__name__} of {result!r}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """With the results as a table, for wherever widgets do not run."""
        bundle: Any = super()._repr_mimebundle_(**options)
        result = self._result()
        table = result._repr_html_() if hasattr(result, "_repr_html_") else escape(repr(result))
        hint = f"Run this cell for the interactive {type(self).__name__}."
        bundle[0]["text/plain"] = repr(self)
        bundle[0]["text/html"] = f"{table}<p><small>{hint}</small></p>"
        return bundle

    def _result(self) -> Any:
        scene = self.state.results.scene
        given = (one.given for one in self.visible_panels(self.state.values))
        return next((one for one in given if one is not None), scene.study or scene.tree)


def _accepts(panel: type[Panel], source: Any) -> bool:
    return panel.accepts is not None and isinstance(source, panel.accepts)


def _sources_of(source: Any) -> Sources:
    if isinstance(source, Cohorts):
        return Sources(study=next(iter(source.studies.values())), cohorts=source)
    if isinstance(source, ModuleTree):
        return Sources(tree=source)
    return Sources(study=source if isinstance(source, Preservation) else None)


def _check_extras(sources: Sources, extras: dict[str, Any]) -> None:
    """So that a wrong table is an error in this cell, and not a message on some tab later."""
    if not extras:
        return
    if sources.study is None:
        raise InputError(f"{min(extras)}= needs a study.")
    if "traits" in extras and sources.cohorts is None:
        from modpres_widgets.statistics.traits import TraitCorrelation

        TraitCorrelation(sources.study, sources.traits)
    if "gene_sets" in extras:
        from modpres_widgets.statistics.enrichment import Enrichment

        Enrichment(sources.study, sources.gene_sets, ids=sources.gene_set_ids)


def _switch_trait(region: Region) -> str:
    """A single view calls its tab `tab`, whatever name the state knows it by."""
    assert region.switch is not None
    return "tab" if region.switch.name == f"{region.panels[0].key}_tab" else region.switch.name
