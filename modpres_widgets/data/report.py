"""The input report: what was read, matched, dropped and doubted."""

from __future__ import annotations

from functools import cached_property
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from modpres_widgets.data.findings import (
    Finding,
    about_genes,
    about_labels,
    about_test_labels,
    about_values,
)
from modpres_widgets.data.ids import counted, listed
from modpres_widgets.data.mismatch import dates_among
from modpres_widgets.data.sample_checks import outlying_samples, repeated_samples

if TYPE_CHECKING:
    from modpres_widgets.data.match import Matched

_MOST_ROWS = 20


class InputReport:
    """What was read, matched, dropped and doubted. Each part is worked out when first used.

    `findings` has it in sentences, warnings first, and `tables` has every table by its title.

    >>> import modpres_widgets as mp
    >>> reference, test, labels = mp.simulate([30, 20])
    >>> report = mp.Preservation(reference, test.iloc[:, 5:], labels).report
    >>> report.modules[["listed", "used", "lost"]].loc["M1"].tolist()
    [30, 25, 5]
    """

    def __init__(self, data: Matched) -> None:
        self._data = data
        self._expression = dict(zip(data.names, data.tables, strict=False))

    @cached_property
    def sets(self) -> pd.DataFrame:
        """A row for each data set. `missing` is the share of gaps among the values used."""
        rows: dict[str, dict[str, object]] = {}
        for side in self._data.screenings:
            table = self._expression.get(side.name)
            rows[side.name] = {"genes": len(side.genes), "genes_used": len(self._data.genes)}
            if table is not None:
                gaps = np.isnan(table.to_numpy())
                rows[side.name] |= {
                    "samples": len(side.samples),
                    "samples_used": len(table),
                    "missing": gaps.mean(),
                    "genes_with_gaps": int(gaps.any(axis=0).sum()),
                }
            rows[side.name]["orientation"] = side.orientation
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("data")

    @cached_property
    def modules(self) -> pd.DataFrame:
        """A row for each module: its genes `listed`, `used` and `lost`, and the lost by cause."""
        data, causes = self._data, ["not_in_reference", "not_in_test", "dropped"]
        if data.modules is None or data.labels is None:
            return pd.DataFrame(columns=["listed", "used", "lost", *causes]).rename_axis("module")
        ids = data.labels.index
        absent = [~ids.isin(side.genes) for side in (data.screenings[0], data.screenings[-1])]
        cause = np.select([*absent, ~ids.isin(data.genes)], causes, "used")
        flags = pd.DataFrame({name: cause == name for name in ["used", *causes]})
        table = (
            flags.groupby(data.labels.to_numpy()).sum().reindex(data.modules.names, fill_value=0)
        )
        table.insert(0, "listed", table.sum(axis=1))
        table.insert(2, "lost", table["listed"] - table["used"])
        return table.rename_axis("module")

    @cached_property
    def dropped_genes(self) -> pd.DataFrame:
        """Every gene that a set has but that is not analysed: `data`, `gene`, `reason`."""
        sides, rows = self._data.screenings, []
        for side, other in zip(sides, reversed(sides), strict=True):
            rows += [(side.name, *entry) for entry in side.dropped_genes.items()]
            alone = side.genes[~side.genes.isin(other.genes.append(side.dropped_genes.index))]
            rows += [(side.name, gene, f"not in {other.name}") for gene in alone]
        table = pd.DataFrame(rows, columns=["data", "gene", "reason"])
        is_unshared = table["reason"].astype(str).str.startswith("not in")
        return pd.concat([table[~is_unshared], table[is_unshared]], ignore_index=True)

    @cached_property
    def dropped_samples(self) -> pd.DataFrame:
        """`data`, `sample`, `reason`."""
        sides = self._data.screenings
        rows = [(side.name, *entry) for side in sides for entry in side.dropped_samples.items()]
        return pd.DataFrame(rows, columns=["data", "sample", "reason"])

    @cached_property
    def outliers(self) -> pd.DataFrame:
        """Samples far from the rest, with their `distance` as a multiple of the median's."""
        rows = [
            (name, *entry)
            for name, table in self._expression.items()
            for entry in outlying_samples(table).items()
        ]
        return pd.DataFrame(rows, columns=["data", "sample", "distance"])

    @cached_property
    def repeated_samples(self) -> pd.DataFrame:
        """Pairs of samples that seem to be one, across sets or within, with the `evidence`."""
        return repeated_samples(self._expression)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that have rows, by title, with everything in columns."""
        tables = {
            "Data sets": self.sets.reset_index(),
            "Modules": self.modules.reset_index(),
            "Dropped genes": self.dropped_genes,
            "Dropped samples": self.dropped_samples,
            "Outlying samples": self.outliers,
            "Repeated samples": self.repeated_samples,
        }
        return {title: table for title, table in tables.items() if len(table)}

    @cached_property
    def findings(self) -> list[Finding]:
        """Each with a `level` ("warning" or "note"), a `topic` and its `text`; warnings first."""
        data = self._data
        findings = [
            *(Finding("warning", "reading", note) for note in self._reading_notes()),
            *about_genes(data),
            *about_labels(data),
            *about_test_labels(data),
            *about_values(data),
            *self._about_samples(),
        ]
        for name in self._expression:
            if gappy := self.sets.at[name, "genes_with_gaps"]:
                text = (
                    f"{name} has {self.sets.at[name, 'missing']:.1%} missing values, in "
                    f"{counted(gappy, 'gene')}. A correlation uses the samples both genes have."
                )
                findings.append(Finding("note", "missing values", text))
        return sorted(findings, key=lambda finding: finding.level != "warning")

    @property
    def warnings(self) -> list[str]:
        """The text of each finding that may change the result."""
        return [finding.text for finding in self.findings if finding.level == "warning"]

    def _reading_notes(self) -> list[str]:
        notes = [note for side in self._data.screenings for note in side.notes]
        for side in self._data.screenings:
            if dates := dates_among(side.genes):
                notes.append(
                    f"A spreadsheet turned {counted(len(dates), 'gene name')} of {side.name} into "
                    f"dates: {listed(dates, 3)}."
                )
        return list(dict.fromkeys(notes))

    def _about_samples(self) -> list[Finding]:
        findings = []
        for name, samples in self.outliers.groupby("data", sort=False)["sample"]:
            text = (
                f"{name} has {counted(len(samples), 'outlying sample')}: {listed(samples)}. "
                "Outliers stay in, and can make correlations by themselves: remove them, or "
                "compare with correlation='bicor'."
            )
            findings.append(Finding("warning", "outliers", text))
        pairs = self.repeated_samples
        within = pairs["data"] == pairs["other_data"]
        for name, samples in pairs[within].groupby("data", sort=False)["other_sample"]:
            text = f"In {name}, the values of {listed(samples)} are a copy of another sample's."
            findings.append(Finding("warning", "repeated samples", text))
        for evidence, samples in pairs[~within].groupby("evidence")["sample"]:
            is_copy = evidence == "same values"
            so = "So" if is_copy else "If they are the same individuals,"
            text = (
                f"Both sets have {counted(len(samples), 'sample')} with the {evidence}: "
                f"{listed(samples)}. {so} the sets are not independent, which overstates "
                "preservation."
            )
            findings.append(Finding("warning" if is_copy else "note", "repeated samples", text))
        return findings

    def _lines(self) -> list[str]:
        return [f"{finding.level.capitalize()}: {finding.text}" for finding in self.findings]

    def __repr__(self) -> str:
        parts = ["\n".join(["Input report", *self._lines()])]
        for title, table in self.tables.items():
            body = table.to_string(index=False, max_rows=_MOST_ROWS, float_format="{:.3g}".format)
            parts.append(f"{title} ({len(table):,})\n{body}")
        return "\n\n".join(parts)

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(line)}</li>" for line in self._lines())
        tables = "".join(
            f"<details{' open' * (title == 'Data sets')}>"
            f"<summary>{title} ({len(table):,})</summary>"
            + table.to_html(
                index=False, max_rows=5 * _MOST_ROWS, border=0, float_format="{:.3g}".format
            )
            + "</details>"
            for title, table in self.tables.items()
        )
        # The class keeps MathJax from reading dollar signs in names as formulas.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>Input report</strong></p><ul>{items}</ul>{tables}</div>"
        )
