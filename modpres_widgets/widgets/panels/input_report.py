"""What was matched, dropped or doubted in the input."""

from collections.abc import Sequence

import pandas as pd

from modpres_widgets.widgets.panels.base import (
    Block,
    Column,
    Context,
    Panel,
    Row,
    Table,
    Text,
    Toggle,
)

SHOW_REPORT = Toggle("show_report", "Input report", False)


class InputReportPanel(Panel):
    key, title = "input_report", "Input report"

    def render(self, context: Context) -> Sequence[Block]:
        report = context.unscored.report
        warnings = [Text(f"Warning: {text}", "warning") for text in report.warnings]
        notes = "\n".join(one.text for one in report.findings if one.level != "warning")
        return [*warnings, Text(notes), Row(*map(_table, report.tables, report.tables.values()))]


def _table(title: str, frame: pd.DataFrame) -> Table:
    name = "input_" + title.lower().replace(" ", "_")
    columns = [Column(one, kind="module" if one == "module" else None, digits=3) for one in frame]
    return Table(name, frame, columns, title=title, rows=5, min_width=580)
