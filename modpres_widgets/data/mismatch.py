"""Why two lists of gene ids fail to match."""

import re
from collections.abc import Callable, Mapping

import pandas as pd

from modpres_widgets.data.errors import warn
from modpres_widgets.data.ids import counted, listed

UNMAPPED = " (unmapped)"  # ends the id of a labelled gene that map_genes could not translate

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d(?: 00:00:00)?|\d{{1,2}}[/.]\d{{1,2}}[/.](?:\d\d){{1,2}}"
    rf"|\d{{1,2}}[- ]{_MONTH}(?:[- ]\d{{2,4}})?|{_MONTH}-\d\d",
    re.IGNORECASE,
)

ID_TYPES = {
    "Ensembl human gene ids": r"ENSG\d{11}(\.\d+)?",
    "Ensembl mouse gene ids": r"ENSMUSG\d{11}(\.\d+)?",
    "Ensembl gene ids": r"ENS[A-Z]{3,4}G\d{11}(\.\d+)?",
    "Ensembl transcript or protein ids": r"ENS[A-Z]*[TP]\d{11}(\.\d+)?",
    "RefSeq ids": r"[ANXY][MRP]_\d+(\.\d+)?",
    "Affymetrix probe ids": r".+_(at|st)",
    "Illumina probe ids": r"ILMN_\d+|cg\d{8}",
    "Agilent probe ids": r"A_\d+_P\d+",
    "UniProt ids": r"[OPQ]\d[A-Z0-9]{3}\d(-\d+)?|[A-NR-Z]\d([A-Z][A-Z0-9]{2}\d){1,2}(-\d+)?",
}
_LOOSE_ID_TYPES = {
    "plain numbers (Entrez ids, or row positions)": r"\d+",
    "gene symbols": r"(?!.*\d{5})[A-Za-z][A-Za-z0-9.-]{1,14}",
}


def _as_r_name(name: str) -> str:
    return re.sub(r"^X(?=[\d._])", "", re.sub(r"[^\w.]", ".", name))


# Each cause with the change that undoes it.
_CAUSES: dict[str, Callable[[str], str]] = {
    "they differ in case (use table.rename(columns=str.upper) and labels.rename(str.upper))": (
        str.upper
    ),
    "version suffixes such as '.12' differ (remove them: ids.str.replace(r'\\.\\d+$', '', "
    "regex=True))": lambda name: re.sub(r"\.\d+$", "", name),
    "R rewrote them, with an X prefix or dots for other signs (read them in R with "
    "check.names=FALSE, or rename them)": _as_r_name,
    "leading zeros were lost (read the ids as text)": lambda name: name.lstrip("0"),
}


def dates_among(ids: pd.Index) -> list[str]:
    """The ids that a spreadsheet turned into dates, such as MARCH1 into 1-Mar."""
    return list(filter(_DATE.fullmatch, ids.tolist()))


def id_type(ids: pd.Index, types: Mapping[str, str]) -> str | None:
    """The kind of id that most of these are, among `types`."""
    probe = ids[:: max(1, len(ids) // 100)].tolist()
    for name, pattern in types.items():
        if sum(map(bool, map(re.compile(pattern).fullmatch, probe))) > 0.7 * len(probe):
            return name
    return None


def spelling_causes(first: pd.Index, second: pd.Index) -> list[tuple[str, int]]:
    """Differences in spelling that keep ids apart, each with the number of ids it affects."""
    ours, theirs = set(first.tolist()), set(second.tolist())
    ours, theirs = ours - theirs, theirs - ours
    if not ours or not theirs:
        return []
    gains = {
        cause: len(set(map(undo, ours)) & set(map(undo, theirs))) for cause, undo in _CAUSES.items()
    }
    return sorted(((c, gain) for c, gain in gains.items() if gain), key=lambda item: -item[1])


def explain_mismatch(sides: Mapping[str, pd.Index], *, advise_mapping: bool = True) -> str:
    """Examples of the unmatched ids of two named sides, and the likely cause."""
    (first_name, first), (second_name, second) = sides.items()
    unmatched = {
        first_name: first.difference(second, sort=False),
        second_name: second.difference(first, sort=False),
    }
    sentences = [
        f"Only in {name}: {listed(ids, 3)}." for name, ids in unmatched.items() if len(ids)
    ]
    causes = spelling_causes(first, second)
    sentences += [f"{counted(gain, 'id')} would match, but {cause}." for cause, gain in causes]
    for name, ids in unmatched.items():
        if dates := dates_among(ids):
            sentences.append(
                f"A spreadsheet turned gene names in {name} into dates ({listed(dates, 3)})."
            )
    if not causes:
        kinds = [id_type(ids, ID_TYPES | _LOOSE_ID_TYPES) for ids in (first, second)]
        if kinds[0] != kinds[1]:
            first_kind, second_kind = (kind or "something else" for kind in kinds)
            sentences.append(
                f"These look like different id types: {first_kind} in {first_name}, "
                f"{second_kind} in {second_name}."
            )
        if advise_mapping:
            sentences.append("To translate between id types or species, use map_genes().")
    return " ".join(sentences)


def warn_of_dates(name: str, genes: pd.Index) -> None:
    if dates := dates_among(genes):
        warn(
            f"{name}: a spreadsheet turned {counted(len(dates), 'gene name')} into dates "
            f"({listed(dates, 3)}). Restore them from the original file."
        )
