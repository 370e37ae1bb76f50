"""Whether the reference's modules are found again in the test data."""

from collections.abc import Sequence
from typing import Any

from modpres_widgets import charts
from modpres_widgets.detection.modules import detect_modules
from modpres_widgets.statistics.overlap import Overlap
from modpres_widgets.widgets.panels.base import (
    Action,
    Block,
    Column,
    Context,
    GeneList,
    Panel,
    Setting,
    Sources,
    Table,
    Text,
)
from modpres_widgets.widgets.panels.common import MODULE, MOST_MODULES, has_expression, within_room


class _Cell(Setting):
    def validate(self, value: Any) -> Any:
        if value is not None and (not isinstance(value, list | tuple) or len(value) != 2):
            raise self.refuse(value, "a reference module and a test module, or None")
        return value and tuple(map(str, value))


def _detect_in_test(context: Context) -> Overlap:
    study = context.unscored
    settings = {name: getattr(study, name) for name in ("network", "beta", "tau", "correlation")}
    if context.sources.tree is not None:
        # A height that suits one tree means nothing in another.
        settings = context.tree.settings | {"cut_height": None}
    tree = detect_modules(study.data.test, genes_in="columns", **settings)
    return Overlap(study.at(test_labels=tree.named_after(study.modules).labels))


CELL = _Cell("overlap_cell", "The reference and test module whose genes are listed", None)
DETECT = Action(
    "detect_in_test",
    "Detect modules in the test data",
    _detect_in_test,
    help="Finds modules in the test data alone, and names each after its best match.",
)
_COLUMNS = (
    MODULE,
    Column("test_module", "Test module", kind="module"),
    Column("count", "Shared genes"),
    Column("expected", "By chance", digits=1, meaning="The genes that they would share by chance."),
    Column("minus_log_p", "−log10 p", digits=1, meaning="From Fisher's one-sided exact test."),
    Column("cell", shown=False),
)


class OverlapPanel(Panel):
    key, title = "overlap", "Overlap"
    help = "Are the same modules found in the test data?"
    settings = (CELL, DETECT)
    shares = ()
    accepts = Overlap

    def applies_to(self, sources: Sources) -> bool:
        labelled = sources.study is not None and sources.study.data.test_modules is not None
        return self.given is not None or labelled or has_expression(sources)

    def controls(self, context: Context) -> Sequence[Setting | Action]:
        return [] if self._overlap(context) else [DETECT]

    def _overlap(self, context: Context) -> Overlap | None:
        if self.given is not None:
            return self.given
        study = context.unscored
        return context.result(DETECT) if study.data.test_modules is None else Overlap(study)

    def render(self, context: Context) -> Sequence[Block]:
        overlap = self._overlap(context)
        if overlap is None:
            advice = "This needs modules of the test data: detect them, or pass test_labels=."
            return [Text(advice, "empty")]
        counts, log10_p = overlap.counts, overlap.log10_p
        ranked = counts.iloc[:-1].sum(axis=1).sort_values(ascending=False, kind="stable").index
        rows, crowd = within_room(context, ranked)
        # Each test module goes under its best match, so that agreement shows as a diagonal.
        proper = log10_p.loc[rows].iloc[:, :-1]
        columns = list(proper.columns)
        if rows and columns:
            proper = proper.loc[:, proper.min().rank(method="first") <= MOST_MODULES]
            values = proper.to_numpy()
            places = zip(values.argmin(axis=0), values.min(axis=0), proper.columns, strict=True)
            columns = [name for *_, name in sorted(places)]
        # The unassigned genes come last, if there are any.
        rows += [counts.index[-1]] * bool(counts.iloc[-1].any())
        columns += [counts.columns[-1]] * bool(counts.iloc[:, -1].any())

        cell = context[CELL]
        if cell and not (cell[0] in counts.index and cell[1] in counts.columns):
            cell = None
        names = context.unscored.data.names if context.sources.study else ("reference", "test")
        figure = charts.overlap(
            counts.loc[rows, columns],
            log10_p,
            names=names,
            picked=cell,
            unassigned=counts.index[-1],
        )
        genes: Block = Text("Click a cell, or a row below, to list its genes.", "note")
        if cell:
            title = f"In both {cell[0]} ({names[0]}) and {cell[1]} ({names[1]})"
            genes = GeneList("overlap_genes", overlap.genes(*cell), title=title)
        return [figure, *crowd, genes, _cells(overlap)]


def _cells(overlap: Overlap) -> Table:
    cells = overlap.cells.query("count > 0").sort_values("log10_p", kind="stable")
    cells["minus_log_p"] = cells.pop("log10_p").abs()
    cells["cell"] = cells[["module", "test_module"]].to_numpy().tolist()
    return Table("overlap", cells, _COLUMNS, sets={CELL.name: "cell"}, noun="pairs", rows=5)
