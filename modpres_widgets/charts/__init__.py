"""One function a chart: tables in, a ``Figure`` out, whose ``to_altair()`` is plain Altair."""

from .against_chance import against_null, change, enrichment, expectations, in_group
from .against_size import preservation
from .colours import module_colour
from .curves import across_thresholds, in_group_curve
from .detection import dendrogram, soft_threshold
from .figure import Figure
from .matrices import overlap, separability
from .module_maps import cohorts, traits
from .module_networks import heat_maps, hub_network
from .scatter import eigengenes, gene_changes, membership, relationship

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
