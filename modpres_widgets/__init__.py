"""Do the gene modules found in one data set hold in another?

>>> import modpres_widgets as mp
>>> study = mp.Preservation(*mp.datasets.leukemia())
>>> verdicts = study.summary["verdict"]
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that computing never imports Altair or the widgets.
_HOMES = {
    "data.errors": ["InputError"],
    "data.read_expression": ["read_expression"],
    "data.read_labels": ["read_labels"],
    "data.prepare": ["as_expression", "log_cpm", "map_genes", "most_variable", "split_samples"],
    "data.simulate": ["simulate"],
    "detection.soft_threshold": ["SoftThreshold"],
    "detection.modules": ["ModuleTree", "detect_modules"],
    "statistics.preservation": ["Preservation"],
    "statistics.quality": ["Quality"],
    "statistics.definitions": ["describe_statistics"],
    "statistics.membership": ["Membership"],
    "statistics.overlap": ["Overlap"],
    "statistics.separability": ["Separability"],
    "statistics.in_group": ["InGroupProportion"],
    "statistics.relationships": ["Relationships"],
    "statistics.gene_changes": ["GeneChanges"],
    "statistics.change_test": ["ChangeTest"],
    "statistics.expectations": ["Expectations"],
    "statistics.cohorts": ["Cohorts"],
    "statistics.traits": ["TraitCorrelation"],
    "statistics.enrichment": ["Enrichment"],
    "widgets.explorer": ["Explorer"],
    "widgets.views": [
        "ChangePlot",
        "CohortMatrix",
        "Dendrogram",
        "EnrichmentTable",
        "GeneChangePlot",
        "InGroupPlot",
        "ModuleDetail",
        "ModuleTable",
        "OverlapMatrix",
        "PreservationPlot",
        "RelationshipPlot",
        "SeparabilityMatrix",
        "SoftThresholdPlot",
        "TraitMatrix",
    ],
}
_SUBMODULES = {"charts": "charts", "datasets": "data.datasets"}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}

__all__ = sorted([*_HOME_OF, *_SUBMODULES])


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{_SUBMODULES[name]}")
    if name in _HOME_OF:
        return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
