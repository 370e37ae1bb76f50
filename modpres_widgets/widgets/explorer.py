"""All the views of a study in one widget."""

from collections.abc import Sequence
from functools import partial
from inspect import signature
from typing import Any, Self

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.match import match
from modpres_widgets.detection.modules import detect_modules
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.settings import Settings
from modpres_widgets.widgets.context import Sources
from modpres_widgets.widgets.frame import Region
from modpres_widgets.widgets.panels import DETAIL, OVERVIEW
from modpres_widgets.widgets.panels.base import Panel
from modpres_widgets.widgets.panels.input_report import SHOW_REPORT, InputReportPanel
from modpres_widgets.widgets.panels.module_table import ModuleTablePanel
from modpres_widgets.widgets.panels.shared_controls import ALL_CONTROLS, DETECT, SharedControlsPanel
from modpres_widgets.widgets.state import State
from modpres_widgets.widgets.view import View

_NETWORK_SETTINGS = {"network", "beta", "tau", "correlation"}


class Explorer(View):
    """The module table, the charts and the selected module's details, linked and live.

    Parameters
    ----------
    source
        A `Preservation` or `Cohorts`. The explorer starts from its settings, and single views made
        from it are linked to the explorer.
    traits, gene_sets, gene_set_ids
        Sample traits and gene sets, as for `TraitCorrelation` and `Enrichment(ids=)`; each adds a
        tab.
    settings
        Starting values for any of its traits, and ipywidgets' `layout`.

    Every control is a trait that works with `observe` and `ipywidgets.link`: `beta`, `tau`,
    `network`, `correlation`, `cutoffs`, `selected`, `gene`, `tab`, and those of the tabs. Setting
    one waits for the result. `study` and `genes` are what is on screen.

    Examples
    --------
    >>> import modpres_widgets as mp
    >>> explorer = mp.Explorer(mp.Preservation(*mp.simulate([100, 60])))
    >>> explorer.beta, explorer.selected = 8, ["M2"]
    >>> explorer.study.beta, len(explorer.genes)
    (8, 60)
    >>> explorer.close()
    """

    panels = (*OVERVIEW, *DETAIL)

    @classmethod
    def from_data(
        cls,
        reference: Any,
        test: Any,
        *,
        traits: Any = None,
        gene_sets: Any = None,
        gene_set_ids: str | None = None,
        **settings: Any,
    ) -> Self:
        """Detect modules in the reference, and explore them with their tree.

        `settings` are those of `detect_modules` and of `Preservation`. Cutting the tree again flows
        on to every view. β only re-scores the modules, until `run("detect")` or its button.

        >>> import modpres_widgets as mp
        >>> reference, test, _ = mp.simulate([120, 80, 40], background=0)
        >>> explorer = mp.Explorer.from_data(reference, test)
        >>> explorer.min_size = 60
        >>> list(explorer.study.summary.index)
        ['blue', 'turquoise']
        >>> explorer.close()
        """
        of_tree = signature(detect_modules).parameters.keys() - _NETWORK_SETTINGS
        detection = {name: settings.pop(name) for name in of_tree & settings.keys()}
        network = {name: settings[name] for name in _NETWORK_SETTINGS & settings.keys()}
        # Both checks come before the slow part.
        Settings.of(**settings)
        if test is None:
            raise InputError("The explorer needs test data. For one set alone, see Dendrogram.")
        data = match(reference, test, None)
        detect = partial(detect_modules, reference, **detection)
        tree = detect(**network)
        study = Preservation.from_matched(data.with_labels(tree.labels), **settings)
        state = State(Sources(study=study, tree=tree, detect=detect), study)
        return cls(state, traits=traits, gene_sets=gene_sets, gene_set_ids=gene_set_ids)

    def _joins(self, state: State) -> bool:
        # Running its cell again should not bring back the settings of the last run.
        return not any(isinstance(view, Explorer) for view in state.views)

    def _lay_out(self, panels: Sequence[Panel], sources: Sources) -> list[Region]:
        if sources.study is None:
            raise InputError("Explorer needs a study. With no labels yet, use Explorer.from_data.")
        controls = SharedControlsPanel({one.name for one in (*ALL_CONTROLS, DETECT)})
        return [
            Region("controls", [controls]),
            Region("report", [InputReportPanel()], SHOW_REPORT),
            Region("side", [ModuleTablePanel()]),
            Region.of_tabs("main", [one for one in panels if type(one) in OVERVIEW], "tab"),
            Region.of_tabs("detail", [one for one in panels if type(one) in DETAIL], "detail_tab"),
        ]
