"""The controls that act on all views, and what β does where the modules are detected here."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.widgets.panels.base import Action, Block, Context, Panel, Setting, Text
from modpres_widgets.widgets.parameters import BETA, COHORT, CUT, CUTOFFS, DETECTED, SCORING, TAU

ALL_CONTROLS = (COHORT, *SCORING, CUTOFFS)


def _detect(context: Context) -> Any:
    assert context.sources.detect is not None
    cut = {setting.name: context[setting] for setting in CUT}
    return context.sources.detect(**context.adjacency, correlation=context["correlation"], **cut)


DETECT = Action(
    "detect",
    "Detect modules again",
    _detect,
    help="Builds a new tree from the reference with these settings. The modules will change.",
    sets=DETECTED.name,
)


class SharedControlsPanel(Panel):
    key, title = "controls", "Settings"

    def __init__(self, names: Collection[str]) -> None:
        super().__init__()
        self.names = names

    def controls(self, context: Context) -> Sequence[Setting | Action]:
        sources = context.sources
        controls: list[Setting | Action] = []
        if sources.cohorts is not None:
            options = {pair: " → ".join(pair) for pair in sources.cohorts.studies}
            controls.append(replace(COHORT, options=options))
        if sources.study is None or sources.study.network is not None:
            unused = TAU if context["threshold"] == "soft" else BETA
            controls += [setting for setting in SCORING if setting is not unused]
        controls.append(CUTOFFS)
        detection = [DETECT] if sources.detect else []
        return [one for one in (*controls, *detection) if one.name in self.names]

    def render(self, context: Context) -> Sequence[Block]:
        if context.sources.detect is None or not {"beta", "tau"} & set(self.names):
            return []
        tree = context[DETECTED]
        found = Adjacency(tree.network, tree.beta, tree.tau), tree.correlation
        scored = Adjacency.of(**context.adjacency), context["correlation"]
        if found == scored:
            return [
                Text(
                    f"The modules were detected with these settings ({_words(*found)}). "
                    "Changing them re-scores the same modules until you detect again.",
                    "note",
                )
            ]
        return [
            Text(
                f"Re-scoring fixed modules: they were detected with {_words(*found)}, "
                f"and are now scored with {_words(*scored)}.",
                "warning",
            )
        ]


def _words(adjacency: Adjacency, correlation: str) -> str:
    return f"{adjacency}, {correlation}"
