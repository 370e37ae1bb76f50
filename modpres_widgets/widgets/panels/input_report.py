"""What was matched, dropped or doubted in the input."""

from collections.abc import Sequence

from modpres_widgets.widgets.panels.base import Block, Context, Panel, Text, Toggle

SHOW_REPORT = Toggle("show_report", "Input report", False)


class InputReportPanel(Panel):
    key, title = "input_report", "Input report"

    def render(self, context: Context) -> Sequence[Block]:
        return [Text(str(context.unscored.report))]
