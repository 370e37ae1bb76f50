"""A module's result in one sentence."""

import pandas as pd

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import counted
from modpres_widgets.statistics.expectations import Expectations
from modpres_widgets.statistics.preservation import Preservation

_EVIDENCE = {
    "strong": "strong evidence",
    "moderate": "weak to moderate evidence",
    "no evidence": "no evidence",
}
# Below this share of its mean score within the reference, a module falls "well short" of it.
_WELL_SHORT = 0.5


def verdict_sentence(
    study: Preservation, module: object, expectations: Expectations | None = None
) -> str:
    """What Zsummary says of one module, as plain text; with `expectations`, set against both.

    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([100]))
    >>> verdict_sentence(study, "M1")  # doctest: +ELLIPSIS
    'M1 (100 genes) shows strong evidence of preservation in test (Zsummary ...).'
    """
    row = study.summary.iloc[study.modules.position(module)]
    subject = f"{row.name} ({counted(int(row['size']), 'gene')})"
    if row["verdict"] == "not scored":
        return f"{subject} was not scored: {row['note']}."
    reference, test = study.data.names
    doubt = ", within Monte Carlo error of a cutoff" if row["borderline"] else ""
    sentence = (
        f"{subject} shows {_EVIDENCE[row['verdict']]} of preservation in {test} "
        f"(Zsummary {row['z_summary']:.1f}{doubt})"
    )
    preserved = row["verdict"] != "no evidence"
    if expectations is None:
        return sentence + ("." if preserved else ", which does not show that it has changed.")

    if not expectations.table["z_summary"].equals(study.summary["z_summary"]):
        raise InputError("These expectations are of another study. Use Expectations(study).")
    expected = expectations.table.loc[row.name]
    sentence += _against_random(expected, preserved)
    if pd.notna(expected["z_split"]):
        return f"{sentence}; {_against_split(expected, preserved, reference, study.cutoffs[0])}."
    return sentence + ("." if preserved else "; that does not show that it has changed.")


def _against_random(expected: pd.Series, preserved: bool) -> str:
    if pd.isna(expected["z_random"]):
        return ""
    score = f"{expected['z_random']:.1f} on average"
    if not preserved:
        return f", where random gene sets of its size score {score}"
    if expected["z_summary"] > expected["z_random_high"]:
        return f", more than random gene sets of its size ({score})"
    return (
        f", but no more than random gene sets of its size can reach ({score}, "
        f"up to {expected['z_random_high']:.1f})"
    )


def _against_split(expected: pd.Series, preserved: bool, reference: str, cutoff: float) -> str:
    z, split = expected["z_summary"], expected["z_split"]
    score = f"the {split:.1f} that it scores between parts of {reference} (an optimistic yardstick)"
    if not preserved and split < cutoff:
        return f"{score} is no better, so these samples could hardly have shown preservation"
    if not preserved:
        return f"it falls short of {score}, but only a change test can show that it has changed"
    if z >= split:
        return f"it reaches {score}"
    if z >= expected["z_split_low"]:
        return f"it is within the spread of {score}"
    return f"it falls {'well ' if z < _WELL_SHORT * split else ''}short of {score}"
