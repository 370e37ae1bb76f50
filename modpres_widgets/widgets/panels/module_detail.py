"""The selected module: why it got its verdict, its network in both data sets, and its genes."""

from collections.abc import Sequence

import pandas as pd

from modpres_widgets import charts
from modpres_widgets.statistics.definitions import STATISTICS
from modpres_widgets.statistics.gene_changes import STATUSES, GeneChanges
from modpres_widgets.statistics.module_detail import ModuleGenes
from modpres_widgets.statistics.verdicts import verdict_sentence
from modpres_widgets.widgets.panels.base import (
    Block,
    Column,
    Context,
    GeneList,
    Panel,
    Row,
    Slider,
    Sources,
    Table,
    Text,
)
from modpres_widgets.widgets.panels.common import (
    about_module,
    gene_symbols,
    has_expression,
    symbol_column,
)
from modpres_widgets.widgets.panels.preservation import expectations

HUBS = Slider("hubs", "Hubs", 20, low=4, high=40, step=1, whole=True, help="Genes in the rings.")
_MOST_BINS = 60
_TOO_FEW = Text("The module has fewer than two genes in both data sets.", "empty")


def _genes(context: Context) -> ModuleGenes:
    return context.analysis(ModuleGenes, context.module)


def _too_small(context: Context) -> bool:
    return len(context.unscored.modules[context.module]) < 2


class SummaryPanel(Panel):
    key, title = "summary", "Summary"
    help = "Why did this module get its verdict?"
    shares = ("beta", "tau", "cutoffs")
    needs_module = True

    def render(self, context: Context) -> Sequence[Block]:
        expected = context.later(expectations)
        sentence = verdict_sentence(context.study, context.module, expected)
        if expected is None:
            sentence += " Comparing it with random gene sets of its size…"
        figures = [] if _too_small(context) else [context.remember(_evidence)]
        return [Text(sentence, "verdict"), *figures]


def _evidence(context: Context) -> Row:
    study, module = context.scored, context.module
    statistics = study.statistics("summary")
    labels = {name: statistic.label for name, statistic in STATISTICS.items()}
    measures = ("kme", "kim") if has_expression(context.sources) else ("kim",)
    figure = charts.against_null(statistics[statistics["module"] == module], labels=labels)
    return Row(
        about_module(context, figure),
        *(context.remember(_membership, measure) for measure in measures),
    )


def _membership(context: Context, measure: str) -> charts.Figure:
    study = context.scored if measure == "kim" else context.unscored
    # In a fixed order, so that a new β sends the page only the new kIM.
    genes = ModuleGenes(study, context.module).table.sort_index()
    symbols = context.remember(gene_symbols)
    figure = charts.membership(genes, measure, names=study.data.names, symbols=symbols)
    return about_module(context, figure)


class NetworkPanel(Panel):
    key, title = "network", "Network"
    help = "What does this module look like in each data set?"
    settings = (HUBS,)
    needs_module = True

    def render(self, context: Context) -> Sequence[Block]:
        if _too_small(context):
            return [_TOO_FEW]
        nodes, edges = _genes(context).hub_network(context[HUBS])
        symbols = context.remember(gene_symbols)
        rings = charts.hub_network(nodes, edges, names=context.unscored.data.names, symbols=symbols)
        figures = context.remember(_heat_maps), rings
        return [Row(*(about_module(context, figure) for figure in figures))]


def _heat_maps(context: Context) -> charts.Figure:
    study = context.unscored
    genes, size = ModuleGenes(study, context.module), len(study.modules[context.module])
    # Never some bins of one gene among bins of two: only those would have 1 on the diagonal.
    bins = size if size <= _MOST_BINS else min(_MOST_BINS, size // 2)
    return charts.heat_maps(
        genes.heat_maps(bins),
        genes.bins(bins),
        names=study.data.names,
        measure="Correlation" if has_expression(context.sources) else "Adjacency",
        symbols=context.remember(gene_symbols),
    )


class GenesPanel(Panel):
    key, title = "genes", "Genes"
    help = "Which genes are in this module, and which are its hubs?"
    lists_genes = True
    needs_module = True

    def render(self, context: Context) -> Sequence[Block]:
        frame = _genes(context).table.reset_index(allow_duplicates=True)
        frame = frame.loc[:, ~frame.columns.duplicated()].dropna(axis=1, how="all")
        if frame.empty:
            return [Text("None of the module's genes is in both data sets.", "empty")]
        meanings = {
            "kME": "The gene's correlation with the module's eigengene.",
            "kIM": "The gene's summed adjacency to the rest of the module.",
        }
        names = dict(zip(("reference", "test"), context.unscored.data.names, strict=True))
        measures = [
            Column(f"{label.lower()}_{data}", f"{label}, {name}", meaning=meaning)
            for label, meaning in meanings.items()
            for data, name in names.items()
            if f"{label.lower()}_{data}" in frame
        ]
        symbol = symbol_column(frame)
        others = frame.drop(columns=["gene", *(column.name for column in measures)])
        notes = {name: _annotation(name, values) for name, values in others.items()}
        first = [notes.pop(symbol)] if symbol else []
        columns = [Column("gene", "Gene"), *first, *measures, *notes.values()]
        return [Table("genes", frame, columns, finds="gene", noun="genes", rows=12)]


def _annotation(name: str, values: pd.Series) -> Column:
    """Whole numbers here are mostly ids, which must not be written with commas."""
    fractional = values.dtype.kind == "f" and (values % 1 > 0).any()
    return Column(name, name, kind="number" if fractional else "text")


def _gene_changes(context: Context) -> GeneChanges:
    return GeneChanges(context.unscored)


class GeneChangePanel(Panel):
    key, title = "gene_changes", "Changed genes"
    help = "Which genes keep or lose their place in this module, and which pairs change most?"
    shares = ()
    accepts = GeneChanges
    needs_module = True

    def applies_to(self, sources: Sources) -> bool:
        return has_expression(sources)

    def render(self, context: Context) -> Sequence[Block]:
        if _too_small(context):
            return [_TOO_FEW]
        changes, module = context.remember(_gene_changes), context.module
        names, symbols = context.unscored.data.names, context.remember(gene_symbols)
        genes = changes.genes(module)
        counts = genes["status"].value_counts()
        tally = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if status in counts)
        return [
            Text(f"Of {len(genes):,} genes: {tally}.", "verdict"),
            Text(changes.note, "note"),
            Row(
                about_module(context, charts.gene_changes(genes, names=names, symbols=symbols)),
                _changed_genes(genes, names, symbols),
            ),
            Row(
                GeneList("core", changes.core(module), title="The preserved core"),
                _changed_pairs(changes.pairs(module), names, symbols),
            ),
        ]


_Z = Column("z", "z", digits=1, meaning="The change in standard errors, given both sample sizes.")


def _changed_genes(genes: pd.DataFrame, names: tuple[str, str], symbols: dict[str, str]) -> Table:
    meaning = "The gene's correlation with the rest of the module."
    columns = [
        Column("gene", "Gene"),
        *([Column("symbol", "Symbol")] if symbols else []),
        Column("membership_reference", names[0], meaning=meaning),
        Column("membership_test", names[1], meaning=meaning),
        _Z,
        Column("status", "Status", kind="verdict"),
    ]
    frame = genes.assign(symbol=[symbols.get(gene) for gene in genes["gene"]])
    return Table(
        "gene_changes",
        frame[[column.name for column in columns]],
        columns,
        title="Membership, the most lost first",
        finds="gene",
        noun="genes",
        min_width=480,
    )


def _changed_pairs(pairs: pd.DataFrame, names: tuple[str, str], symbols: dict[str, str]) -> Table:
    columns = [
        Column("gene_a", "Gene"),
        Column("gene_b", "With"),
        *([Column("symbols", "Symbols")] if symbols else []),
        Column("cor_reference", names[0], meaning="The correlation of the two genes."),
        Column("cor_test", names[1], meaning="The correlation of the two genes."),
        _Z,
    ]
    both = zip(pairs["gene_a"], pairs["gene_b"], strict=True)
    frame = pairs.assign(symbols=[f"{symbols.get(a, a)} – {symbols.get(b, b)}" for a, b in both])
    return Table(
        "changed_pairs",
        frame[[column.name for column in columns]],
        columns,
        title="The pairs whose correlation changed most",
        noun="pairs",
        rows=6,
        min_width=480,
    )
