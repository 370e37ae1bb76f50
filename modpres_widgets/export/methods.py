"""A methods paragraph that says what was done, in enough detail to do it again."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from modpres_widgets import __version__
from modpres_widgets.data.ids import counted

if TYPE_CHECKING:
    from modpres_widgets.detection.modules import ModuleTree
    from modpres_widgets.statistics.permutation import PermutationTest
    from modpres_widgets.statistics.preservation import Preservation

_REFERENCES = {
    "Kapp and Tibshirani 2007": "Kapp AV, Tibshirani R (2007). Are clusters found in one dataset "
    "present in another dataset? Biostatistics 8: 9–31.",
    "Langfelder et al. 2011": "Langfelder P, Luo R, Oldham MC, Horvath S (2011). Is my network "
    "module preserved and reproducible? PLoS Comput Biol 7(1): e1001057.",
    "Langfelder et al. 2008": "Langfelder P, Zhang B, Horvath S (2008). Defining clusters from a "
    "hierarchical cluster tree: the Dynamic Tree Cut package for R. Bioinformatics 24: 719–720.",
    "Zhang and Horvath 2005": "Zhang B, Horvath S (2005). A general framework for weighted gene "
    "co-expression network analysis. Stat Appl Genet Mol Biol 4: 17.",
}
_CORRELATIONS = {
    "pearson": "Pearson correlations",
    "spearman": "Spearman correlations",
    "bicor": "biweight midcorrelations",
}


def methods(
    study: Preservation,
    *,
    tree: ModuleTree | None = None,
    permutation_test: PermutationTest | None = None,
    analyses: Iterable[Any] = (),
) -> str:
    """A paragraph with the study's settings, seed and software version, and then its references.

    Pass the ``tree`` that the modules were cut from, a ``permutation_test``, and any other
    ``analyses`` that you report, such as a ``ChangeTest``, to have them described too.

    >>> import modpres_widgets as mp
    >>> text = methods(mp.Preservation(*mp.simulate([50]), beta=8, seed=3))
    >>> "β = 8" in text, "seed 3" in text
    (True, True)
    """
    sentences = [_detection(tree)] if tree is not None else []
    sentences += [_data(study), _networks(study), *_statistics(study)]
    if permutation_test is not None:
        side = {"two-sided": "two-sided"}.get(permutation_test.alternative, "one-sided")
        sentences.append(
            f"Permutation p-values ({side}) came from {permutation_test.n_resamples:,} random "
            "matchings of genes, with false discovery rates by the Benjamini–Hochberg procedure."
        )
    sentences += map(_analysis, analyses)
    paragraph = " ".join(sentences)
    cited = [entry for key, entry in _REFERENCES.items() if key in paragraph]
    return "\n".join([paragraph, "", "References", *cited, ""])


def _network(source: Any) -> str:
    threshold = (
        f"soft threshold β = {source.beta:g}"
        if source.tau is None
        else f"hard threshold τ = {source.tau:g}"
    )
    return f"{_CORRELATIONS[source.correlation]} ({source.network}, {threshold})"


def _detection(tree: ModuleTree) -> str:
    ready_made = tree.beta is None and tree.tau is None
    network = "a given adjacency matrix" if ready_made else f"a network of {_network(tree)}"
    distance = "topological overlap" if tree.dissimilarity == "tom" else "adjacency"
    cut = {
        "hybrid": "by the dynamic hybrid method (Langfelder et al. 2008)",
        "tree": "by the dynamic tree method (Langfelder et al. 2008)",
    }.get(tree.cut, "at a constant height")
    settings = f"cut height {tree.cut_height:.4g}, minimum size {tree.min_size}"
    if "dynamic" in cut:
        settings += f", split level {tree.deep_split}"
    sentence = (
        f"Modules were detected in {network}, by average-linkage clustering of 1 − {distance} "
        f"(Zhang and Horvath 2005). The tree was cut {cut}, with {settings}."
    )
    if tree.merge_height and (tree.table["branches"] > 1).any():
        sentence += f" Modules were merged at an eigengene dissimilarity of {tree.merge_height:g}."
    if tree.min_kme:
        sentence += f" Genes with a kME below {tree.min_kme:g} were left unassigned."
    return sentence


def _data(study: Preservation) -> str:
    reference, test = (
        name if network.profiles is None else f"{name} ({network.profiles.n_samples:,} samples)"
        for name, network in zip(study.data.names, (study.reference, study.test), strict=True)
    )
    return (
        f"Preservation of {counted(len(study.modules.names), 'module')} from {reference} to {test} "
        f"was assessed on the {len(study.data.genes):,} genes that they share, with "
        f"modpres_widgets {__version__} (random seed {study.seed})."
    )


def _networks(study: Preservation) -> str:
    if study.reference.profiles is None:
        return "Both networks were given as adjacency matrices."
    sentence = f"Both networks were built from {_network(study)}"
    sides = study.data.reference, study.data.test
    gaps = any(side.isna().any(axis=None) for side in sides if side is not None)
    pairwise = ", each over the samples in which both genes were measured" if gaps else ""
    return f"{sentence}{pairwise} (Zhang and Horvath 2005)."


def _statistics(study: Preservation) -> list[str]:
    if study.reference.profiles is None:
        parts = "mean adjacency and the correlations of connectivities and of adjacencies"
        nulls = "in closed form, given one sampled mean for the correlation of adjacencies"
    else:
        parts = "four density and three connectivity statistics"
        nulls = (
            "in closed form where one exists and otherwise by sampling, aiming at a Monte Carlo "
            f"error of {100 * study.precision:g}% of Zsummary (or of 5, if that is more)"
        )
    low, high = study.cutoffs
    cap = study.max_module_size
    return [
        f"Zsummary and medianRank (Langfelder et al. 2011) combined {parts}.",
        f"Their null means and variances, for genes matched at random, were found {nulls}.",
        f"Modules of more than {cap:,} genes were scored on {cap:,} of them, chosen at random."
        if cap
        else "Modules were scored on all their shared genes.",
        f"Zsummary above {high:g} was read as strong evidence of preservation, from {low:g} to "
        f"{high:g} as weak to moderate evidence, and below {low:g} as no evidence.",
    ]


def _analysis(analysis: Any) -> str:
    match type(analysis).__name__:
        case "ChangeTest":
            allowance = (
                "treating the modules as independent of these samples"
                if analysis.independent
                else "allowing for the modules having been found in the reference"
            )
            return (
                "Change in each module's mean correlation was tested, two-sided, by up to "
                f"{analysis.n_resamples:,} shuffles of samples between the groups (seed "
                f"{analysis.seed}), {allowance}, at a false discovery rate of {analysis.alpha:g}."
            )
        case "Expectations":
            splits = analysis.split_sizes
            return "Each Zsummary was compared with those of random gene sets of the same size" + (
                f", and with the module's own in {analysis.n_splits} random splits of the "
                f"reference into {splits[0]} and {splits[1]} samples."
                if splits
                else "."
            )
        case "InGroupProportion":
            cutoff = "no cutoff" if analysis.cutoff == -1 else f"a cutoff of {analysis.cutoff:g}"
            shuffles = f" and {analysis.n_resamples:,} shuffles" if analysis.n_resamples else ""
            return f"In-group proportions (Kapp and Tibshirani 2007) used {cutoff}{shuffles}."
        case "Overlap":
            return "Overlap with the test data's own modules was judged by Fisher's one-sided test."
        case "Separability":
            return f"Modules with a separability below {analysis.cutoff:g} were held not distinct."
        case "TraitCorrelation":
            return (
                "Eigengenes were correlated with sample traits in each data set, with "
                "Benjamini–Hochberg false discovery rates."
            )
        case "Enrichment":
            return (
                "Gene sets were tested for over-representation against the analysed genes by the "
                "hypergeometric test, with Benjamini–Hochberg false discovery rates."
            )
        case name:
            raise TypeError(f"methods cannot describe a {name}.")
