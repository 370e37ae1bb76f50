"""What a user should know about matched data, in sentences. These checks are all quick."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from modpres_widgets.data.ids import as_ids, counted, listed
from modpres_widgets.data.labels import doubt_spellings
from modpres_widgets.data.mismatch import UNMAPPED, explain_mismatch
from modpres_widgets.data.modules import unassigned_labels

if TYPE_CHECKING:
    from modpres_widgets.data.match import Matched
    from modpres_widgets.data.usable import Screening

_FEW_SAMPLES = 15
_GOOD_MATCH = 0.8  # below this share of ids, look for the cause
_POOR_MATCH = 0.5
_OFTEN_UNASSIGNED = ("-1", "na", "nan", "none", "megrey", "me0", "not.correlated")
_LARGEST_LOGARITHM = 30


@dataclass(frozen=True)
class Finding:
    """A "warning" may change the result; a "note" only describes the input."""

    level: Literal["warning", "note"]
    topic: str
    text: str

    def __str__(self) -> str:
        return self.text


def about_genes(data: Matched) -> list[Finding]:
    """Genes that the sets do not share, and genes and samples that were dropped."""
    first, last = data.screenings[0], data.screenings[-1]
    findings = []
    if first is not last:
        common = int(first.genes.isin(last.genes).sum())
        text = (
            f"{first.name} ({counted(len(first.genes), 'gene')}) and {last.name} "
            f"({len(last.genes):,}) share {common:,}."
        )
        sides = {first.name: first.genes, last.name: last.genes}
        findings.append(about_match("shared genes", text, common, sides))
    for side in data.screenings:
        for noun, dropped in [("gene", side.dropped_genes), ("sample", side.dropped_samples)]:
            for reason in dropped.unique():
                ids = dropped.index[dropped == reason]
                text = f"Dropped {counted(len(ids), noun)}, {reason} in {side.name}: {listed(ids)}."
                findings.append(Finding("warning", f"dropped {noun}s", text))
    return findings


def about_match(topic: str, text: str, common: int, sides: dict[str, pd.Index]) -> Finding:
    share = common / max(1, min(map(len, sides.values())))
    if share >= _GOOD_MATCH:
        return Finding("note", topic, text)
    explanation = explain_mismatch(sides)
    is_poor = share < _POOR_MATCH or "would match" in explanation
    return Finding("warning" if is_poor else "note", topic, f"{text} {explanation}")


def about_labels(data: Matched) -> list[Finding]:
    """How well the labels fit the genes, and what became of each module."""
    return list(_about_labels(data))


def about_test_labels(data: Matched) -> list[Finding]:
    if data.test_labels is None:
        return []
    return [_about_label_ids("test labels", data.test_labels.index.unique(), data.screenings[-1])]


def _about_label_ids(role: str, ids: pd.Index, side: Screening) -> Finding:
    found = ids.isin(side.genes)
    text = f"{side.name} has {found.sum():,} of the {counted(len(ids), 'gene')} of the {role}."
    if not found.all():
        ids = ids[found | ~ids.str.endswith(UNMAPPED)]
    return about_match(role, text, int(found.sum()), {f"the {role}": ids, side.name: side.genes})


def _about_labels(data: Matched) -> Iterator[Finding]:
    modules, labels = data.modules, data.labels
    if modules is None or labels is None:
        return
    ids = labels.index.unique()
    yield _about_label_ids("labels", ids, data.screenings[0])

    kept, total = modules.sizes, np.array(modules.listed_sizes)
    if len(shrunk := np.flatnonzero(2 * kept < total)):
        cases = [f"{modules.names[m]!r} keeps {kept[m]:,} of {total[m]:,}" for m in shrunk[:3]]
        yield Finding(
            "warning",
            "lost genes",
            f"{counted(len(shrunk), 'module')} lost most genes in matching: {', '.join(cases)}"
            f"{', ...' if len(shrunk) > 3 else '.'} Results hold for the genes that are left.",
        )

    if len(total) > 9 and np.mean(total == 1) > 0.9:
        text = (
            f"Nearly every gene has a label of its own ({listed(modules.names, 3)}), so is this "
            "the right column? Lists of genes go in as a dict from module to genes."
        )
        yield Finding("warning", "labels", text)

    outside = unassigned_labels(pd.Index(labels.unique()), data.unassigned)
    if data.unassigned is not None and not outside and np.size(data.unassigned):
        text = (
            f"unassigned={data.unassigned!r} is none of the labels ({listed(modules.names)}), so "
            "each of them is a module."
        )
        yield Finding("warning", "unassigned", text)
    doubtful = [name for name in modules.names if name.lower() in _OFTEN_UNASSIGNED]
    if doubtful and data.unassigned is None:
        text = (
            f"{listed(doubtful)} is scored as a module, though that label often means none"
            f"{f', and {listed(outside)} is not' if outside else ''}. Say which labels mean "
            f"unassigned, as in unassigned={doubtful[0]!r}."
        )
        yield Finding("warning", "unassigned", text)
    unlisted = data.genes[~data.genes.isin(ids)]
    yield Finding(
        "note",
        "unassigned",
        f"Unassigned, in no module: {counted(len(modules.unassigned), 'gene')}, those with "
        f"{''.join(f'the label {name!r} or ' for name in outside)}no label. unassigned= changes "
        "which labels mean that.",
    )
    if 0 < len(unlisted) <= 0.05 * len(data.genes):
        yield Finding(
            "note",
            "unassigned",
            f"The labels do not list {listed(unlisted)}, which count as unassigned genes.",
        )
    if labels.index.has_duplicates:
        repeated = labels.index[labels.index.duplicated()].unique()
        # Among gene sets that is usual. In a partition it is a slip.
        is_slip = len(repeated) < 0.02 * len(ids) and len(unlisted) < 0.05 * len(data.genes)
        yield Finding(
            "warning" if is_slip else "note",
            "duplicates",
            f"{counted(len(repeated), 'gene')} with several labels ({listed(repeated, 3)}): each "
            "counts in all of its modules.",
        )
    if doubt := doubt_spellings(as_ids(modules.names)):
        yield Finding("warning", "labels", doubt)


def about_values(data: Matched) -> list[Finding]:
    """Raw counts, unlike scales and small cohorts."""
    findings, tops = [], {}
    for name, table in zip(data.names, data.tables, strict=False):
        values = table.to_numpy()[:: max(1, len(table) // 100), :: max(1, table.shape[1] // 500)]
        values = values[~np.isnan(values)]
        tops[name] = np.abs(values).max(initial=0)
        if _are_counts(values):
            text = (
                f"{name} looks like raw counts, whose correlations follow library size and a few "
                "large values. Nothing was transformed: consider log_cpm()."
            )
            findings.append(Finding("warning", "raw counts", text))
        if len(table) < _FEW_SAMPLES:
            text = f"{name} has only {len(table)} samples, so its correlations are noisy."
            findings.append(Finding("note", "few samples", text))
    low, high = sorted(tops, key=tops.__getitem__) if len(tops) == 2 else (None, None)
    if low and high and tops[low] < _LARGEST_LOGARITHM and tops[high] > 10 * _LARGEST_LOGARITHM:
        text = (
            f"{high} has values of {tops[high]:,.0f}, but {low} seems to be on a log scale. "
            "Unlike scales lower preservation: transform both sets the same way."
        )
        findings.append(Finding("warning", "scales", text))
    return findings


def _are_counts(values: np.ndarray) -> bool:
    """Also where some are estimated, and so fractional, or most are zero."""
    seen = values[values != 0]
    if not seen.size or seen.min() < 0 or np.mean(seen % 1 == 0) < 0.5:
        return False
    return seen.max() > 50 or (seen.max() > 2 and np.mean(seen) > np.median(seen) * 1.05)
