"""A study as one flat table under the names of R's `WGCNA::modulePreservation`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modpres_widgets.network.arrays import Floats
from modpres_widgets.statistics.gene_sets import GeneSets
from modpres_widgets.statistics.measures import FROM_BLOCK
from modpres_widgets.statistics.overlap import Overlap
from modpres_widgets.statistics.permutation import PermutationTest
from modpres_widgets.statistics.rows import free_name
from modpres_widgets.statistics.scores import Scores, group_medians, median_of_known, summary_z
from modpres_widgets.statistics.settings import whole_number
from modpres_widgets.statistics.significance import log10_bonferroni, log10_normal_tail
from modpres_widgets.statistics.statistic import Null, Statistic
from modpres_widgets.statistics.study import Study
from modpres_widgets.statistics.summary import ranks
from modpres_widgets.work import Cancelled

if TYPE_CHECKING:
    from modpres_widgets.statistics.preservation import Preservation

_OVERLAP_NAMES = {
    "accuracy": "accuracy",
    "minus_log_p": "minusLogFisherP",
    "co_clustering": "coClustering",
    "z_accuracy": "Z.accuracy",
    "z_minus_log_p": "Z.minusLogFisherP",
    "z_co_clustering": "Z.coClustering",
}


def wgcna_table(study: "Preservation", n_resamples: int, costly: bool) -> pd.DataFrame:
    """See `Preservation.to_wgcna`."""
    whole_number("n_resamples", n_resamples, 0)
    proper, controls = study.rows
    numbered = all(name.isdecimal() for name in proper.names)
    random = free_name("0.1" if numbered else "gold", study.modules)
    index = pd.Index([*proper.names, *controls.names[:-1], random], name="module")
    sizes = np.array([len(genes) for genes in (*proper.members, *controls.members)])

    columns: dict[str, ArrayLike] = {"moduleSize": sizes}
    for part, suffix in (study, "pres"), (study.quality, "qual"):
        found = _columns(part, suffix, index, n_resamples, costly)
        columns |= found
        if study.settings.adjacency is None:
            columns[f"meanKIM.{suffix}"] = found[f"meanAdj.{suffix}"] * (sizes - 1)
            columns[f"Z.meanKIM.{suffix}"] = columns[f"Z.meanAdj.{suffix}"]
    table = pd.DataFrame(columns, index)
    if study.data.test_modules is not None:
        table = table.join(
            Overlap(study).table[list(_OVERLAP_NAMES)].rename(columns=_OVERLAP_NAMES)
        )
    return table


def _columns(
    study: Study, suffix: str, index: pd.Index, n_resamples: int, costly: bool
) -> dict[str, Floats]:
    family = study.scores[0].family
    statistics = [each for each in family.statistics.values() if each.r_name]
    closed = [each for each in statistics if type(each.null) is not Null]
    tables = [scores.table(closed) for scores in study.scores]
    observed = dict(zip(closed, np.vstack([table.observed for table in tables]).T, strict=True))
    z = dict(zip(closed, np.vstack([table.z for table in tables]).T, strict=True))

    others = [each for each in statistics if each not in closed]
    observed |= zip(others, np.vstack([s.observed(others) for s in study.scores]).T, strict=True)
    together, separability = _all_rows(study), family.statistics["separability"]
    if study.settings.adjacency is None:
        observed[separability] = together.observed([separability])[:, 0]
    permuted = [each for each in others if costly or not FROM_BLOCK & set(each.needs)]
    if n_resamples:
        test = PermutationTest(together, index, permuted, "greater").extend(n_resamples)
        if test.interrupted:
            raise Cancelled("The table is not finished.")
        z |= zip(permuted, test.z.to_numpy().T, strict=True)

    def summarised(values: dict[Statistic, Floats]) -> Floats:
        table = np.column_stack([values[family.statistics[name]] for name in family.summarised])
        return np.where(together.test.sizes[:, None] >= family.fewest_genes, table, np.nan)

    z_summary = summary_z(summarised(z), family)
    rank = ranks(summarised(observed), z_summary)
    log_p = {each: log10_normal_tail(values) for each, values in z.items()}
    corrected = {each: log10_bonferroni(values) for each, values in log_p.items()}

    columns = {f"medianRank.{suffix}": median_of_known(rank)}
    if suffix == "pres":
        for group, values in group_medians(rank, family).items():
            columns[f"medianRank{group.removeprefix('z_').title()}.pres"] = values
    columns |= _named("", observed, statistics)
    for prefix, found in ("Z", z), ("log.p", log_p), ("log.p.Bonf", corrected):
        columns[f"{prefix}summary.{suffix}"] = summary_z(summarised(found), family)
        if suffix == "pres":
            for group, values in group_medians(summarised(found), family).items():
                columns[f"{prefix}{group.removeprefix('z_')}.pres"] = values
        columns |= _named(f"{prefix}.", found, statistics)
    return columns


def _named(
    prefix: str, values: dict[Statistic, Floats], order: Sequence[Statistic]
) -> dict[str, Floats]:
    return {prefix + each.r_name: values[each] for each in order if each in values}


def _all_rows(study: Study) -> Scores:
    """The proper modules and the controls in one list, so that they share each permutation."""
    proper, controls = study.rows
    members, neighbours = [*proper.members, *controls.members], proper.members
    if study.settings.adjacency is None:
        neighbours = members[:-1]  # for matrices, R counts the unassigned genes as a neighbour
    scores = study.scores[0]
    test = GeneSets(scores.test.network, members, neighbours)
    same = scores.reference is scores.test
    reference = test if same else GeneSets(scores.reference.network, members, neighbours)
    return Scores(reference, test, scores.family, scores.seed, scores.precision)
