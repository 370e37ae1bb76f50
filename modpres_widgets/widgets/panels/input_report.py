"""What was matched, dropped or doubted in the input."""

from collections.abc import Sequence

from modpres_widgets.widgets.panels.base import Block, Context, Panel, Row, Table, Text, Toggle

SHOW_REPORT = Toggle("show_report", "Input report", False)


class InputReportPanel(Panel):
    key, title = "input_report", "Input report"

    def render(self, context: Context) -> Sequence[Block]:
        report = context.unscored.report
        findings = [
            Text(f"Warning: {one.text}", "warning") if one.level == "warning" else Text(one.text)
            for one in report.findings
        ]
        tables = [
            Table(title.lower().replace(" ", "_"), frame, title=title, rows=5, min_width=480)
            for title, frame in report.tables.items()
        ]
        return [*findings, Row(*tables)]
