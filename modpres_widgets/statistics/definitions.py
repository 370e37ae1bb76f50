"""Every statistic in one place: formula, meaning, R's name, null, and how it is computed.

Observed values, null draws, tables, tooltips and exports all come from these definitions.
Equation numbers are those of Text S1 of Langfelder, Luo, Oldham and Horvath (2011).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modpres_widgets.network.arrays import Floats
from modpres_widgets.statistics import formulas
from modpres_widgets.statistics.measures import Side
from modpres_widgets.statistics.statistic import (
    Column,
    GeneCorrelation,
    Null,
    PairCorrelation,
    PairMean,
    Sampled,
    Statistic,
)


def _gene_correlation(
    column: Column, values: Callable[[Side], Floats], needs: tuple[str, ...]
) -> Statistic:
    compute = formulas.GeneCorrelationOf(values)
    null = GeneCorrelation(values)
    return Statistic(**vars(column), compute=compute, needs=needs, null=null, fewest_genes=3)


_ALL = (
    Statistic(
        "prop_var_explained",
        "Variance explained",
        "propVarExplained.pres",
        "The share of the module's variance that one profile, its eigengene, explains.",
        "mean(kME_test²)",
        formulas.prop_var_explained,
        ("kme",),
        Sampled(np.square),
    ),
    Statistic(
        "mean_kme",
        "Mean kME",
        "meanSignAwareKME.pres",
        "How closely the genes follow the eigengene, in the direction they had in the reference.",
        "|mean(sign(kME_ref) · kME_test)|",
        formulas.mean_kme,
        ("kme",),
        Sampled(np.positive),
    ),
    Statistic(
        "mean_cor",
        "Mean correlation",
        "meanSignAwareCorDat.pres",
        "How strongly pairs of genes correlate, in the direction they had in the reference.",
        "mean over pairs of sign(r_ref) · r_test",
        formulas.mean_cor,
        ("cor", "sign_product"),
        PairMean("cor", weights="sign"),
    ),
    Statistic(
        "mean_adj",
        "Mean adjacency",
        "meanAdj.pres",
        "How densely the genes are connected.",
        "mean over pairs of a_test",
        formulas.PairMeanOf("adj"),
        ("adj",),
        PairMean("adj"),
    ),
    _gene_correlation(
        Column(
            "cor_kim",
            "Correlation of kIM",
            "cor.kIM",
            "Whether the hub genes of the reference are still the hubs.",
            "cor(kIM_ref, kIM_test)",
        ),
        formulas.kim,
        ("adj",),
    ),
    Statistic(
        "cor_kme",
        "Correlation of kME",
        "cor.kME",
        "Whether the genes nearest the eigengene in the reference are still the nearest.",
        "|cor(kME_ref, kME_test)|",
        formulas.AbsoluteCorrelationOf("kme"),
        ("kme",),
        Sampled(np.square),
        3,
    ),
    Statistic(
        "cor_cor",
        "Correlation of correlations",
        "cor.cor",
        "Whether the same pairs of genes correlate most.",
        "cor over pairs of (r_ref, r_test)",
        formulas.PairCorrelationOf("cor"),
        ("cor", "cor_squared", "cor_product"),
        PairCorrelation("cor"),
        3,
    ),
    Statistic(
        "cor_adj",
        "Correlation of adjacencies",
        "cor.adj",
        "Whether the same pairs of genes are the most strongly connected.",
        "cor over pairs of (a_ref, a_test)",
        formulas.PairCorrelationOf("adj"),
        ("adj", "adj_squared", "adj_product"),
        PairCorrelation("adj"),
        3,
    ),
    Statistic(
        "mean_mar",
        "Mean MAR",
        "meanMAR.pres",
        "Whether genes have a few strong links rather than many weak ones.",
        "mean(MAR_test), where MAR = Σ a² / Σ a",
        formulas.GeneMeanOf(formulas.mar),
        ("adj", "adj_squared"),
        Null(),
    ),
    _gene_correlation(
        Column(
            "cor_mar",
            "Correlation of MAR",
            "cor.MAR",
            "Whether the same genes have the strongest links.",
            "cor(MAR_ref, MAR_test)",
        ),
        formulas.mar,
        ("adj", "adj_squared"),
    ),
    Statistic(
        "mean_conformity",
        "Mean conformity",
        "",
        "Mean kME's counterpart in a network that has no expression data.",
        "mean(CF_test), where CF = kIM / √Σ kIM",
        formulas.GeneMeanOf(formulas.conformity),
        ("adj",),
        Null(),
    ),
    _gene_correlation(
        Column(
            "cor_conformity",
            "Correlation of conformity",
            "",
            "The counterpart of the correlation of kME. It equals the correlation of kIM.",
            "cor(CF_ref, CF_test)",
        ),
        formulas.conformity,
        ("adj",),
    ),
    Statistic(
        "mean_cluster_coeff",
        "Mean clustering coefficient",
        "meanClusterCoeff.pres",
        "How strongly each gene's neighbours are connected to each other.",
        "mean(C_test), where C_i = Σ a_ij a_jk a_ki / Σ a_ij a_ik over j ≠ k",
        formulas.GeneMeanOf(formulas.clustering),
        ("clustering",),
        Null(),
        3,
    ),
    _gene_correlation(
        Column(
            "cor_cluster_coeff",
            "Correlation of clustering coefficients",
            "cor.clusterCoeff",
            "Whether the same genes sit in the most tightly knit neighbourhoods.",
            "cor(C_ref, C_test)",
        ),
        formulas.clustering,
        ("clustering",),
    ),
    Statistic(
        "cor_kme_all",
        "Correlation of kME, all genes",
        "cor.kMEall",
        "Whether all genes, inside the module or not, keep their relation to its eigengene.",
        "|cor(kME_ref, kME_test)| over all genes",
        formulas.AbsoluteCorrelationOf("kme_all"),
        ("kme_all",),
        Null(),
    ),
    Statistic(
        "separability",
        "Separability",
        "separability.pres",
        "How distinct the module is from the proper module most like it.",
        "1 − max(0, largest cor(E, E_other)); with no expression data, by mean adjacencies",
        formulas.separability,
        ("closeness",),
        Null(),
    ),
    Statistic(
        "leading_share",
        "Leading share",
        "propVarExplained.pres",
        "How far one pattern accounts for the module's adjacency matrix.",
        "d_1 / Σ d, over the singular values of A_test with a unit diagonal",
        formulas.leading_share,
        ("leading_share",),
        Null(),
    ),
    Statistic(
        "cor_centrality",
        "Correlation of centrality",
        "cor.kME",
        "Whether the same genes have the highest eigenvector centrality.",
        "|cor(u_ref, u_test)|, where u is the first singular vector of A",
        formulas.AbsoluteCorrelationOf("centrality"),
        ("centrality",),
        Null(),
        3,
    ),
)
STATISTICS = {statistic.name: statistic for statistic in _ALL}

COLUMNS = {
    column.name: column
    for column in (
        Column("size", "Genes", "moduleSize", "The module's genes that both data sets have.", "n"),
        Column(
            "z_summary",
            "Zsummary",
            "Zsummary.pres",
            "The evidence that the module is better preserved than random genes. Grows with size.",
            "(Zdensity + Zconnectivity) / 2",
        ),
        Column(
            "z_summary_se",
            "Monte Carlo error",
            "",
            "How much Zsummary would vary with another seed; not with other samples.",
            "standard error of Zsummary",
        ),
        Column(
            "verdict",
            "Verdict",
            "",
            "The evidence of preservation. No evidence is not evidence of change.",
            "strong above the upper cutoff, no evidence below the lower, moderate between",
        ),
        Column(
            "borderline",
            "Borderline",
            "",
            "Whether another seed could give another verdict.",
            "Zsummary is within two Monte Carlo errors of a cutoff",
        ),
        Column(
            "median_rank",
            "medianRank",
            "medianRank.pres",
            "How the module compares with the others: 1 is best preserved. Hardly tied to size.",
            "median of the module's ranks on the statistics of Zsummary",
        ),
        Column(
            "z_density",
            "Zdensity",
            "Zdensity.pres",
            "The evidence that the genes are still tightly connected.",
            "median Z of variance explained, mean kME, mean correlation and mean adjacency",
        ),
        Column(
            "z_connectivity",
            "Zconnectivity",
            "Zconnectivity.pres",
            "The evidence that the pattern of connections is the same.",
            "median Z of the correlations of kIM, of kME and of correlations",
        ),
        Column(
            "z_quality",
            "Zsummary.qual",
            "Zsummary.qual",
            "How much tighter than random genes the module is in the reference itself.",
            "median Z of the density statistics in the reference",
        ),
        Column("note", "Note", "", "Why a value is missing, or rests on part of the module.", ""),
    )
}


@dataclass(frozen=True)
class Family:
    """The statistics that a kind of study has, and those that make up its summary."""

    statistics: dict[str, Statistic]
    groups: dict[str, tuple[str, ...]]
    """The summary is the mean of these groups' median Z."""

    @property
    def summarised(self) -> list[str]:
        return [name for group in self.groups.values() for name in group]

    @property
    def fewest_genes(self) -> int:
        """How many genes a summary needs."""
        return max(self.statistics[name].fewest_genes for name in self.summarised)


_DENSITY = ("prop_var_explained", "mean_kme", "mean_cor", "mean_adj")
_NEED_EXPRESSION = {*_DENSITY[:3], "cor_kme", "cor_cor", "cor_kme_all"}
_STAND_INS = {"mean_conformity", "cor_conformity", "leading_share", "cor_centrality"}


def preservation_family(*, expression: bool) -> Family:
    """The preservation statistics of correlation networks, or of networks given as matrices."""
    absent = _STAND_INS if expression else _NEED_EXPRESSION
    return Family(
        {name: statistic for name, statistic in STATISTICS.items() if name not in absent},
        {
            "z_density": _DENSITY if expression else ("mean_adj",),
            "z_connectivity": ("cor_kim", "cor_kme", "cor_cor")
            if expression
            else ("cor_kim", "cor_adj"),
        },
    )


def quality_family(*, expression: bool, signed: bool) -> Family:
    """Density and separability, with one network on both sides (Eq. 13–19)."""
    preservation = preservation_family(expression=expression)
    statistics = {
        name: replace(
            statistic,
            r_name=statistic.r_name.replace(".pres", ".qual"),
            formula=statistic.formula.replace("_test", ""),
        )
        for name, statistic in preservation.statistics.items()
        if not name.startswith("cor_")
    }
    if expression:
        strength = "cor" if signed else "abs_cor"
        statistics["mean_kme"] = replace(
            statistics["mean_kme"],
            formula="mean(|kME|)",
            compute=formulas.mean_absolute_kme,
            null=Sampled(np.abs),
        )
        statistics["mean_cor"] = replace(
            statistics["mean_cor"],
            formula="mean over pairs of " + ("r" if signed else "|r|"),
            compute=formulas.PairMeanOf(strength),
            needs=(strength,),
            null=PairMean(strength),
        )
    return Family(statistics, {"z_quality": preservation.groups["z_density"]})


def describe_statistics() -> pd.DataFrame:
    """Each summary column and statistic with its meaning, formula, name in R, and null.

    >>> describe_statistics().loc["cor_kim", "r_name"]
    'cor.kIM'
    """
    rows = {
        name: {
            "meaning": column.meaning,
            "formula": column.formula,
            "r_name": column.r_name,
            "null": str(getattr(column, "null", "")),
        }
        for name, column in (COLUMNS | STATISTICS).items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("statistic")
