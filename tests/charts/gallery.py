"""One of every chart, on data whose names would break markup, expressions and field paths."""

from functools import cache

import numpy as np
import pandas as pd

import modpres_widgets as mp
from modpres_widgets import charts
from modpres_widgets.statistics.module_detail import ModuleGenes

MARKUP = "<img src=x onerror=a()>"
MODULES = [MARKUP, "a.b[0]", "=1+1", "模块", 'it\'s "width"', "white"]
NAMES = ("<b>ref</b>", "t'e\"st\\")


@cache
def awkward_data():
    reference, test, labels = mp.simulate(
        [60, 50, 40, 30, 25, 20],
        samples=40,
        test_correlation=[0.5, 0.5, 0.3, 0.5, 0, 0.5],
        scrambled=0.2,
        background=80,
    )
    labels = labels.replace({f"M{number}": name for number, name in enumerate(MODULES, 1)})
    ids = {labels.index[0]: "<i>gene</i>", labels.index[1]: "=A1", labels.index[2]: "基因"}
    reference, test = reference.rename(columns=ids), test.rename(columns=ids)
    reference.attrs["name"], test.attrs["name"] = NAMES
    return reference, test, labels.rename(index=ids)


@cache
def awkward_study():
    reference, test, labels = awkward_data()
    return mp.Preservation(reference, test, labels, test_labels=labels, precision=0.1)


def awkward_traits():
    samples = awkward_data()[0].index.union(awkward_data()[1].index)
    values = np.random.default_rng(0).normal(size=(len(samples), 2))
    return pd.DataFrame(values, samples, ["<u>weight</u>", "a.b"])


def awkward_gene_sets():
    labels = awkward_data()[2]
    return {"<s>set</s>": list(labels.index[:40]), "other": list(labels.index[50:120])}


@cache
def gallery():
    study, (reference, test, labels) = awkward_study(), awkward_data()
    separability, overlap = mp.Separability(study), mp.Overlap(study)
    in_group, genes = mp.InGroupProportion(study, n_resamples=20), ModuleGenes(study, MARKUP)
    statistics, relationships = study.statistics("summary"), mp.Relationships(study).table
    tree, soft = mp.detect_modules(reference, min_size=15), mp.SoftThreshold(reference)
    across = pd.concat(
        study.at(beta=beta).summary.reset_index().assign(beta=beta) for beta in (2, 6, 10)
    )
    cohorts = mp.Cohorts(reference, {NAMES[1]: test, MARKUP: test[:20]}, labels, precision=0.2)
    pair = tuple(MODULES[:2])
    return {
        "preservation": charts.preservation(study.summary, controls=study.controls),
        "median_rank": charts.preservation(study.summary, "median_rank"),
        "across_thresholds": charts.across_thresholds(across, current=6),
        "expectations": charts.expectations(mp.Expectations(study).table),
        "against_null": charts.against_null(statistics[statistics["module"] == MARKUP]),
        "change": charts.change(mp.ChangeTest(study, n_resamples=199).table),
        "separability": charts.separability(separability.matrix()),
        "difference": charts.separability(separability.matrix(data="difference"), difference=True),
        "eigengenes": charts.eigengenes(separability.eigengenes(*pair), pair, names=NAMES),
        "overlap": charts.overlap(overlap.counts, overlap.log10_p, names=NAMES, picked=pair),
        "in_group": charts.in_group(in_group.table),
        "in_group_curve": charts.in_group_curve(in_group.curve(), cutoff=0.3),
        "relationship": charts.relationship(relationships.query("relationship == 'mean_adj'")),
        "membership": charts.membership(genes.table, names=NAMES),
        "heat_maps": charts.heat_maps(genes.heat_maps(12), genes.bins(12), names=NAMES),
        "hub_network": charts.hub_network(*genes.hub_network(8), names=NAMES),
        "gene_changes": charts.gene_changes(mp.GeneChanges(study).genes(MARKUP), names=NAMES),
        "cohorts": charts.cohorts(cohorts.table),
        "traits": charts.traits(mp.TraitCorrelation(study, awkward_traits()).table),
        "enrichment": charts.enrichment(mp.Enrichment(study, awkward_gene_sets()).top(MARKUP)),
        "soft_threshold": charts.soft_threshold(soft.table, suggested=6, current=8),
        "connectivity": charts.soft_threshold(soft.table, "mean_k"),
        "dendrogram": charts.dendrogram(
            tree.linkage, {MARKUP: labels.loc[tree.genes]}, cut_height=tree.cut_height
        ),
    }
