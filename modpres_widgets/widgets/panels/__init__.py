"""The explorer's tabs, in order: those about all modules, and those about the selected one."""

from modpres_widgets.widgets.panels.base import Panel
from modpres_widgets.widgets.panels.biology import EnrichmentPanel, TraitPanel
from modpres_widgets.widgets.panels.change import ChangePanel
from modpres_widgets.widgets.panels.cohorts import CohortPanel
from modpres_widgets.widgets.panels.detection import DendrogramPanel, SoftThresholdPanel
from modpres_widgets.widgets.panels.in_group import InGroupPanel
from modpres_widgets.widgets.panels.module_detail import (
    GeneChangePanel,
    GenesPanel,
    NetworkPanel,
    SummaryPanel,
)
from modpres_widgets.widgets.panels.overlap import OverlapPanel
from modpres_widgets.widgets.panels.preservation import PreservationPanel
from modpres_widgets.widgets.panels.relationships import RelationshipPanel
from modpres_widgets.widgets.panels.separability import SeparabilityPanel

OVERVIEW: tuple[type[Panel], ...] = (
    CohortPanel,
    PreservationPanel,
    ChangePanel,
    TraitPanel,
    SeparabilityPanel,
    OverlapPanel,
    InGroupPanel,
    RelationshipPanel,
    SoftThresholdPanel,
    DendrogramPanel,
)
DETAIL: tuple[type[Panel], ...] = (
    SummaryPanel,
    NetworkPanel,
    GenesPanel,
    GeneChangePanel,
    EnrichmentPanel,
)
