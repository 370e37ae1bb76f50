"""Results beside what chance gives: a module's statistics, expectations, change and enrichment."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd

from modpres_widgets.charts import dot_rows, grid
from modpres_widgets.charts.figure import Figure, definition
from modpres_widgets.charts.labels import short_names
from modpres_widgets.charts.style import BLUE, GREY, RED, layered, tooltip

_NULL = "With gene ids shuffled: mean ± 2 SD"
_RANDOM = "Gene sets of this size, drawn at random"
_SPLIT = "The module between two parts of the reference"
_SHUFFLED = "Shuffled samples (95%)"
_CUTOFFS = (("cutoff_low", RED), ("cutoff_high", BLUE))


def _height(rows: pd.DataFrame) -> int:
    return grid.grid_height(len(rows), most=26)


def _p(value: float) -> str:
    return f"{value:#.2g}" if value >= 0.001 else f"{value:.0e}".replace("e-0", "e-")


def against_null(statistics: pd.DataFrame, *, labels: Mapping[str, str] | None = None) -> Figure:
    """One module's rows of ``study.statistics()``: each observed value beside its null."""
    names = [(labels or {}).get(name, name) for name in statistics["statistic"]]
    mean, sd, z = (statistics[column].to_numpy(float) for column in ("null_mean", "null_sd", "z"))
    rows = grid.headings(
        names,
        modules=False,
        label=names,
        value=statistics["observed"].to_numpy(float),
        z=z,
        remark=[f"Z = {text}" if text else "no Z" for text in grid.numbers(z, 1)],
    )
    return Figure(
        definition=_against_null(_height(rows)),
        name="statistics",
        title="Each statistic against its null",
        description="Z is the distance of the dot from the middle of the band, in standard"
        " deviations (SD).",
        **dot_rows.layout(
            rows, dot_rows.bands(_NULL, mean - 2 * sd, mean, mean + 2 * sd), include=(0, 1)
        ),
    )


@definition(**dot_rows.SIGNALS)
def _against_null(height: int) -> alt.LayerChart:
    tips = tooltip(name="Statistic", value=("Observed", ".3f"), z=("Z", ".1f"))
    layers = dot_rows.row_layers("Observed value", tips, series=[_NULL], of_modules=False)
    return layered(*layers, height=height)


def expectations(table: pd.DataFrame, *, cutoffs: tuple[float, float] = (2, 10)) -> Figure:
    """``Expectations.table``: each Zsummary between what random genes and the reference score."""
    z = table["z_summary"].to_numpy(float)
    rows = grid.headings(list(table.index), modules=True, value=z, remark=grid.numbers(z, 1))
    behind = pd.concat(
        dot_rows.bands(series, table[f"{z}_low"], table[z], table[f"{z}_high"]).assign(
            outlined=series == _SPLIT
        )
        for series, z in ((_RANDOM, "z_random"), (_SPLIT, "z_split"))
    )
    parts = dot_rows.layout(rows, behind, include=(0, *cutoffs))
    parts["signals"] |= {"cutoff_low": cutoffs[0], "cutoff_high": cutoffs[1]}
    return Figure(
        definition=_expectations(_height(rows)),
        name="expectations",
        title="Zsummary, and what could have been expected",
        description="Bands are ranges, with a tick at the mean. Dashed lines are the cutoffs.",
        **parts,
    )


@definition(**dot_rows.SIGNALS)
def _expectations(height: int) -> alt.LayerChart:
    tips = tooltip(module="Module", value=("Zsummary", ".1f"))
    layers = dot_rows.row_layers("Zsummary", tips, series=[_RANDOM, _SPLIT], guides=_CUTOFFS)
    return layered(*layers, height=height)


def change(table: pd.DataFrame) -> Figure:
    """``ChangeTest.table``: the change in each module's mean correlation, and the verdict."""
    verdicts, fdr = table["verdict"].tolist(), table["fdr"].to_numpy(float)
    notable = [verdict in ("weakened", "strengthened") for verdict in verdicts]
    rows = grid.headings(
        list(table.index),
        modules=True,
        value=table["effect"].to_numpy(float),
        verdict=verdicts,
        fdr=fdr,
        notable=notable,
        remark=[
            verdict.removesuffix(" of change") + (f", FDR {_p(q)}" if q == q else "")
            for verdict, q in zip(verdicts, fdr, strict=True)
        ],
    )
    nothing = np.full(len(table), np.nan)
    return Figure(
        definition=_change(_height(rows)),
        name="change",
        title="Change in co-expression",
        description="A dot outside its band is a change that shuffling samples rarely gives. The"
        " verdict also allows for the number of modules tested.",
        **dot_rows.layout(
            rows, dot_rows.bands(_SHUFFLED, table["chance_low"], nothing, table["chance_high"])
        ),
    )


@definition(**dot_rows.SIGNALS)
def _change(height: int) -> alt.LayerChart:
    tips = tooltip(
        module="Module", value=("Change", "+.3f"), fdr=("FDR", ".2~g"), verdict="Verdict"
    )
    title = "Mean correlation, test − reference"
    layers = dot_rows.row_layers(title, tips, series=[_SHUFFLED], guides=[("0", GREY)])
    return layered(*layers, height=height)


def in_group(table: pd.DataFrame) -> Figure:
    """``InGroupProportion.table``: each module's proportion, and that of random centroids."""
    fdr, null = table["fdr"].to_numpy(float), table["null_mean"]
    rows = grid.headings(
        list(table.index),
        modules=True,
        value=table["igp"].to_numpy(float),
        assigned=table["assigned"].to_numpy(float),
        fdr=fdr,
        notable=fdr < 0.05,
        remark=[
            f"FDR {_p(q)}" if q == q else "" if genes else "no genes"
            for q, genes in zip(fdr, table["assigned"], strict=True)
        ],
    )
    parts = dot_rows.layout(rows, dot_rows.bands("Mean by chance", null, null, null))
    parts["signals"]["x_domain"] = [-0.03, 1.03]
    return Figure(
        definition=_in_group(_height(rows)),
        name="in_group",
        title="In-group proportion",
        description="Of the test genes nearest to a module's centroid, the share whose nearest"
        " neighbour is among them too.",
        **parts,
    )


@definition(**dot_rows.SIGNALS)
def _in_group(height: int) -> alt.LayerChart:
    title = "In-group proportion"
    tips = tooltip(
        module="Module",
        value=(title, ".3f"),
        assigned=("Genes assigned", ",d"),
        fdr=("FDR", ".2~g"),
    )
    layers = dot_rows.row_layers(title, tips, series=["Mean by chance"], symbol=dot_rows.TICK)
    return layered(*layers, height=height)


def enrichment(table: pd.DataFrame) -> Figure:
    """One module's rows of ``Enrichment.table``, such as ``.top(module, 10)``."""
    names, fdr = [str(name) for name in table["gene_set"]], table["fdr"].to_numpy(float)
    rows = grid.headings(
        names,
        modules=False,
        label=short_names(names, longest=32),
        value=np.abs(table["log10_p"].to_numpy(float)),
        fold=table["fold_enrichment"].to_numpy(float),
        fdr=fdr,
        notable=fdr < 0.05,
        hollow=~(fdr < 0.05),
        remark=[
            f"{hits} of {size}"
            for hits, size in zip(table["overlap"], table["set_size"], strict=True)
        ],
    )
    parts = dot_rows.layout(rows, include=(0, 2))
    top = parts["signals"]["x_domain"][1]
    parts["signals"]["x_domain"] = [-0.03 * top, top]
    return Figure(
        definition=_enrichment(_height(rows)),
        name="enrichment",
        title="Gene sets that are over-represented",
        description="Filled dots have FDR < 0.05. Counts are the set's analysed genes that are in"
        " the module.",
        **parts,
    )


@definition(**dot_rows.SIGNALS)
def _enrichment(height: int) -> alt.LayerChart:
    tips = tooltip(
        name="Gene set", remark="Genes", fold=("Fold enrichment", ".1f"), fdr=("FDR", ".2~g")
    )
    return layered(*dot_rows.row_layers("−log10 p", tips, of_modules=False), height=height)
