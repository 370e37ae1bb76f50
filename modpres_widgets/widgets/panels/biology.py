"""Whether the modules matter: their eigengenes against traits, their genes against gene sets."""

from collections.abc import Sequence
from dataclasses import replace

from modpres_widgets import charts
from modpres_widgets.statistics.enrichment import Enrichment
from modpres_widgets.statistics.traits import TraitCorrelation
from modpres_widgets.widgets.panels.base import (
    Block,
    Column,
    Context,
    Panel,
    Row,
    Sources,
    Table,
    Text,
)
from modpres_widgets.widgets.panels.common import (
    FDR,
    MODULE,
    P_VALUE,
    about_module,
    in_order,
    largest_first,
    within_room,
)

_MOST_TRAITS = 30
_SETS_DRAWN, _SETS_LISTED = 10, 200
_TRAIT_COLUMNS = (
    MODULE,
    Column("trait", "Trait"),
    Column("data", "Data"),
    Column("correlation", "Correlation", meaning="Of the module's eigengene with the trait."),
    FDR,
    P_VALUE,
    Column("n_samples", "Samples"),
)
_SET_COLUMNS = (
    Column("gene_set", "Gene set"),
    FDR,
    Column("overlap", "In module", meaning="The set's genes that are in the module."),
    Column("set_size", "Analysed", meaning="The set's genes that are among those analysed."),
    Column("fold_enrichment", "Fold", digits=1, formula="in module / expected by chance"),
    P_VALUE,
    Column("genes", "Genes"),
)


def _trait_correlation(context: Context) -> TraitCorrelation:
    return TraitCorrelation(context.unscored, context.sources.traits)


class TraitPanel(Panel):
    key, title = "traits", "Traits"
    help = "Which modules go with the samples' traits, and in both data sets?"
    shares = ()
    accepts = TraitCorrelation

    def applies_to(self, sources: Sources) -> bool:
        return self.given is not None or sources.traits is not None

    def render(self, context: Context) -> Sequence[Block]:
        study = context.unscored
        names = dict(zip(("reference", "test"), study.data.names, strict=True))
        table = (self.given or context.remember(_trait_correlation)).table
        known = table.dropna(subset="correlation").sort_values("p_value", kind="stable")
        modules, notes = within_room(context, largest_first(study))
        traits = known["trait"].unique()
        if len(traits) > _MOST_TRAITS:
            note = f"The chart has the {_MOST_TRAITS} of {len(traits):,} traits with the lowest p."
            notes.append(Text(note, "note"))
        drawn = in_order(table[table["trait"].isin(traits[:_MOST_TRAITS])], modules)
        if known.empty:
            return [Text("No trait varies among the samples of either data set.", "empty")]
        for data in names.keys() - set(known["data"]):
            notes.append(Text(f"No trait varies among the samples of {names[data]}.", "note"))
        figure = charts.traits(drawn[drawn["data"].isin(known["data"])], names=study.data.names)
        frame = known.assign(data=known["data"].map(names))[[c.name for c in _TRAIT_COLUMNS]]
        return [figure, *notes, Table("traits", frame, _TRAIT_COLUMNS, noun="pairs", rows=4)]


def _enrichment(context: Context) -> Enrichment:
    sources = context.sources
    return Enrichment(context.unscored, sources.gene_sets, ids=sources.gene_set_ids)


class EnrichmentPanel(Panel):
    key, title = "enrichment", "Gene sets"
    help = "Which of your gene sets are over-represented in the module?"
    shares = ()
    accepts = Enrichment
    needs_module = True

    def applies_to(self, sources: Sources) -> bool:
        return self.given is not None or sources.gene_sets is not None

    def render(self, context: Context) -> Sequence[Block]:
        top = (self.given or context.remember(_enrichment)).top(context.module, _SETS_LISTED)
        top = top[top["overlap"] > 0]
        if top.empty:
            return [Text("No gene set has a gene of this module.", "empty")]
        figure = charts.enrichment(top.head(_SETS_DRAWN))
        title = "The best gene sets" if (top["fdr"] < 0.05).any() else "No gene set has FDR < 0.05"
        frame = top[[column.name for column in _SET_COLUMNS]]
        table = Table("enrichment", frame, _SET_COLUMNS, noun="gene sets", min_width=520)
        return [Row(about_module(context, replace(figure, title=title)), table)]
