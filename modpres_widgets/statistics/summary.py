"""From Z to what a reader wants: verdicts, ranks, and the reason for anything missing."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from modpres_widgets.network.arrays import Floats
from modpres_widgets.statistics.gene_sets import LARGEST_BLOCK
from modpres_widgets.statistics.measures import FROM_BLOCK
from modpres_widgets.statistics.rows import Rows
from modpres_widgets.statistics.scores import Scores
from modpres_widgets.statistics.statistic import Null, Statistic

VERDICTS = ("strong", "moderate", "no evidence", "not scored")
BORDERLINE_ERRORS = 2


def verdicts(z: ArrayLike, cutoffs: tuple[float, float]) -> NDArray[np.object_]:
    """Strong above the upper cutoff, no evidence below the lower, moderate between."""
    z, (low, high) = np.asarray(z), cutoffs
    return np.select([z > high, z >= low, z < low], VERDICTS[:3], VERDICTS[3]).astype(object)


def borderline(z: ArrayLike, error: ArrayLike, cutoffs: tuple[float, float]) -> NDArray[np.bool_]:
    """Whether a cutoff lies within two Monte Carlo errors."""
    distance = np.abs(np.asarray(z)[..., None] - np.array(cutoffs)).min(axis=-1)
    return distance < BORDERLINE_ERRORS * np.asarray(error)


def ranks(observed: Floats, z_summary: Floats) -> Floats:
    """Each statistic's ranks among the scored rows, 1 for the largest value."""
    scored = np.where(np.isnan(z_summary)[:, None], np.nan, observed)
    # Rounded, so that values which differ only in their last bits tie.
    return pd.DataFrame(scored.astype(np.float32)).rank(ascending=False).to_numpy()


def reason_missing(statistic: Statistic, size: int, observed: float, z: float) -> str:
    """Why a statistic has no value or no Z; empty if it has both."""
    if np.isfinite(z):
        return ""
    if size == 0:
        return "none of its genes is in the analysis"
    if size < statistic.fewest_genes:
        return f"needs {statistic.fewest_genes} genes"
    if np.isfinite(observed):
        if type(statistic.null) is Null:
            return "its null needs the permutation test"
        return "random gene sets of this size all score the same"
    if size > LARGEST_BLOCK and FROM_BLOCK & set(statistic.needs):
        return f"computed for at most {LARGEST_BLOCK:,} genes; set max_module_size="
    if "closeness" in statistic.needs:
        return "there is no other module to compare it with"
    return "in one of the sets its genes are all linked alike, or not at all"


def notes(scores: Scores, rows: Rows) -> list[str]:
    """For each row, what is missing from its summary and why, and which genes it rests on."""
    statistics = scores.choose("summary")
    table = scores.table(statistics)
    fewest = scores.family.fewest_genes
    result = []
    for row, (size, listed) in enumerate(zip(rows.sizes, rows.listed_sizes, strict=True)):
        scored, parts = len(rows.members[row]), []
        if size == 0:
            parts.append(f"none of its {listed:,} genes is in the analysis; see the input report")
        elif 2 * size < listed:
            parts.append(f"only {size:,} of its {listed:,} genes are in the analysis")
        if 0 < size < fewest:
            parts.append(f"too small to score: needs {fewest} genes")
        elif size:
            names_by_reason: dict[str, list[str]] = {}
            for column in np.flatnonzero(np.isnan(table.z[row])):
                statistic = statistics[column]
                reason = reason_missing(statistic, scored, table.observed[row, column], np.nan)
                names_by_reason.setdefault(reason, []).append(statistic.name)
            parts += [
                f"no Z for {', '.join(names)}: {why}" for why, names in names_by_reason.items()
            ]
            if np.isnan(scores.summary().get("z_connectivity", scores.summary()["z"])[row]):
                parts.append("the summary rests on density alone")
        if scored < size:
            parts.append(f"scored on {scored:,} of its genes, chosen at random")
        result.append("; ".join(parts))
    return result
