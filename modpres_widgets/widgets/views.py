"""The single views. Each shows, in a cell of its own, panels that the explorer also has."""

from modpres_widgets.widgets.panels import DETAIL
from modpres_widgets.widgets.panels.biology import EnrichmentPanel, TraitPanel
from modpres_widgets.widgets.panels.change import ChangePanel
from modpres_widgets.widgets.panels.cohorts import CohortPanel
from modpres_widgets.widgets.panels.detection import DendrogramPanel, SoftThresholdPanel
from modpres_widgets.widgets.panels.in_group import InGroupPanel
from modpres_widgets.widgets.panels.module_detail import GeneChangePanel
from modpres_widgets.widgets.panels.module_table import ModuleTablePanel
from modpres_widgets.widgets.panels.overlap import OverlapPanel
from modpres_widgets.widgets.panels.preservation import PreservationPanel
from modpres_widgets.widgets.panels.relationships import RelationshipPanel
from modpres_widgets.widgets.panels.separability import SeparabilityPanel
from modpres_widgets.widgets.view import Shared, View


class ModuleTable(View):
    """The modules with their verdicts: sort, filter, choose columns, and select.

    >>> import modpres_widgets as mp
    >>> table = mp.ModuleTable(mp.Preservation(*mp.datasets.leukemia()), beta=8)
    >>> table.study.beta
    8
    """

    panels = (ModuleTablePanel,)


class PreservationPlot(View):
    """Zsummary and a second `statistic` against module size. Click or brush to select.

    `against="threshold"` shows Zsummary across β, and `"expected"` beside its expectations.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> plot = mp.PreservationPlot(study, statistic="cor_kim")
    >>> list(plot.figures())
    ['z_summary', 'cor_kim']
    """

    panels = (PreservationPanel,)


class ModuleDetail(View):
    """The module selected last: its verdict, statistics, network and genes. `gene` finds one.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> mp.ModuleDetail(study, gene=study.data.genes[0]).selected
    ['M1']
    """

    panels = DETAIL


class SeparabilityMatrix(View):
    """How distinct each pair of modules is. A selected pair has its eigengenes plotted.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> list(mp.SeparabilityMatrix(study, data="test", selected=["M1", "M2"]).figures())
    ['separability', 'eigengenes']
    """

    panels = (SeparabilityPanel,)
    data = Shared("separability_data")
    kind = Shared("separability_kind")
    clustered = Shared("separability_clustered")
    cutoff = Shared("separability_cutoff")


class OverlapMatrix(View):
    """The genes that reference and test modules share; those of one `cell` are listed.

    Give it an `Overlap`, or a study. One without `test_labels` gets a button to detect them.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> list(mp.OverlapMatrix(study.at(test_labels=study.modules.labels())).figures())
    ['overlap']
    """

    panels = (OverlapPanel,)
    cell = Shared("overlap_cell")


class InGroupPlot(View):
    """Each module's in-group proportion, at the `cutoff` c and across it.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> mp.InGroupPlot(mp.InGroupProportion(study, cutoff=0.3)).cutoff
    0.3
    """

    panels = (InGroupPanel,)
    cutoff = Shared("in_group_cutoff")


class RelationshipPlot(View):
    """Both sides of one `relationship` between the statistics, as β moves.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> mp.RelationshipPlot(study, relationship="cor_cor").figures()["relationship"].title
    'cor.cor ≈ cor.kME (Eq. 39)'
    """

    panels = (RelationshipPanel,)


class SoftThresholdPlot(View):
    """Scale-free fit and connectivity against β, of a `SoftThreshold` or a study's reference.

    A click sets `beta`.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> mp.SoftThresholdPlot(study, beta=8).study.beta
    8
    """

    panels = (SoftThresholdPanel,)


class Dendrogram(View):
    """A `ModuleTree`, with sliders that cut it again. `tree` is the current cut.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> view = mp.Dendrogram(mp.detect_modules(study.data.reference), min_size=50)
    >>> len(view.tree.table)
    1
    """

    panels = (DendrogramPanel,)


class ChangePlot(View):
    """A `ChangeTest`; or, given a study, a button that runs one.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> plot = mp.ChangePlot(study)
    >>> len(plot.run("change_test", independent=True).table)
    2
    """

    panels = (ChangePanel,)


class GeneChangePlot(View):
    """The selected module's genes and pairs that changed most, and its preserved core.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> len(mp.GeneChangePlot(study, selected="M2").tables()["gene_changes"])
    40
    """

    panels = (GeneChangePanel,)


class CohortMatrix(View):
    """Zsummary of `Cohorts`. A click sets `cohort` and selects the module in every linked view.

    >>> import modpres_widgets as mp
    >>> reference, test, labels = mp.simulate([60, 40], background=50)
    >>> cohorts = mp.Cohorts(reference, {"all": test, "half": test[:30]}, labels)
    >>> mp.CohortMatrix(cohorts, cohort="half").study.data.names
    ('reference', 'half')
    """

    panels = (CohortPanel,)


class TraitMatrix(View):
    """Eigengenes against traits in both data sets: a `TraitCorrelation`, or a study and `traits=`.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.datasets.leukemia())
    >>> list(mp.TraitMatrix(study, traits=mp.datasets.leukemia_traits()).figures())
    ['traits']
    """

    panels = (TraitPanel,)


class EnrichmentTable(View):
    """The selected module's gene sets: from an `Enrichment`, or a study and `gene_sets=`.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([60, 40], background=50))
    >>> sets = {"first ten": list(study.data.genes[:10])}
    >>> view = mp.EnrichmentTable(study, gene_sets=sets, selected="M1")
    >>> view.tables()["enrichment"]["overlap"].tolist()
    [10]
    """

    panels = (EnrichmentPanel,)
