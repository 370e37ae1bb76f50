"""One function a chart: tables in, a ``Figure`` out, whose ``to_altair()`` is plain Altair."""

from modpres_widgets.charts.against_chance import (
    against_null,
    change,
    enrichment,
    expectations,
    in_group,
)
from modpres_widgets.charts.against_size import preservation
from modpres_widgets.charts.colours import module_colour
from modpres_widgets.charts.curves import across_thresholds, in_group_curve
from modpres_widgets.charts.detection import dendrogram, soft_threshold
from modpres_widgets.charts.figure import Figure
from modpres_widgets.charts.matrices import overlap, separability
from modpres_widgets.charts.module_maps import cohorts, traits
from modpres_widgets.charts.module_networks import heat_maps, hub_network
from modpres_widgets.charts.scatter import eigengenes, gene_changes, membership, relationship

__all__ = [
    "Figure",
    "across_thresholds",
    "against_null",
    "change",
    "cohorts",
    "dendrogram",
    "eigengenes",
    "enrichment",
    "expectations",
    "gene_changes",
    "heat_maps",
    "hub_network",
    "in_group",
    "in_group_curve",
    "membership",
    "module_colour",
    "overlap",
    "preservation",
    "relationship",
    "separability",
    "soft_threshold",
    "traits",
]
