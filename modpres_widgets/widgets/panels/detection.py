"""Finding modules: the choice of β, and the tree with its cut."""

import math
from collections.abc import Sequence
from dataclasses import replace

from modpres_widgets import charts
from modpres_widgets.detection.soft_threshold import SoftThreshold
from modpres_widgets.widgets.panels.base import (
    Action,
    Block,
    Context,
    Panel,
    Row,
    Setting,
    Sources,
    Text,
)
from modpres_widgets.widgets.panels.common import has_expression
from modpres_widgets.widgets.parameters import CUT, CUT_HEIGHT, DEEP_SPLIT, MERGE_HEIGHT, MIN_SIZE


def _soft_threshold(context: Context) -> SoftThreshold:
    study = context.unscored
    return SoftThreshold(
        study.data.reference,
        network=context["network"],
        correlation=context["correlation"],
        genes_in="columns",
    )


class SoftThresholdPanel(Panel):
    key, title = "soft_threshold", "Choose β"
    help = "At which β is the reference network nearly scale-free?"
    shares = ("beta",)
    accepts = SoftThreshold

    def applies_to(self, sources: Sources) -> bool:
        return self.given is not None or has_expression(sources)

    def initial_values(self) -> dict[str, object]:
        return {} if self.given.beta is None else {"beta": self.given.beta}

    def render(self, context: Context) -> Sequence[Block]:
        choice = self.given or context.remember(_soft_threshold)
        current = context["beta"] if context["tau"] is None else None
        figures = (
            charts.soft_threshold(
                choice.table, column, min_fit=choice.min_fit, suggested=choice.beta, current=current
            )
            for column in ("fit", "mean_k")
        )
        return [Row(*figures), Text(f"{choice.note} Click a point to set β.")]


class DendrogramPanel(Panel):
    key, title = "dendrogram", "Tree"
    help = "How were the modules found? Cut the tree again."
    settings = CUT
    shares = ()

    def applies_to(self, sources: Sources) -> bool:
        return sources.tree is not None

    def controls(self, context: Context) -> Sequence[Setting | Action]:
        tree = context.tree
        heights = tree.linkage[:, 2]
        low = min(math.floor(heights.min() * 100) / 100, 0.99)
        step = 0.001 if low < 0.95 else 0.0001
        cut = replace(CUT_HEIGHT, low=low, step=step, automatic=round(tree.cut_height, 4))
        return [cut, DEEP_SPLIT, MIN_SIZE, MERGE_HEIGHT]

    def render(self, context: Context) -> Sequence[Block]:
        tree = context.tree
        modules, branches = (
            labels.loc[tree.genes] for labels in (tree.labels, tree.unmerged_labels)
        )
        bands = {"Branches": branches, "Modules": modules}
        sizes = tree.table
        outcome = (
            f"{len(sizes):,} modules from {sizes['branches'].sum():,} branches; "
            f"{len(tree.genes) - sizes['size'].sum():,} genes are in none (grey)."
        )
        return [charts.dendrogram(tree.linkage, bands, cut_height=tree.cut_height), Text(outcome)]
