"""What the notebooks' prose states, worked out afresh.

Each function runs in its notebook's kernel after the last cell, takes that notebook's variables by
name, and yields sentences with `{}` for the values. The prose must hold each such sentence.
"""

import inspect
import re
from numbers import Integral
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp

# Zsummary is sampled, so a last digit may differ between versions of NumPy.
SAMPLING_ERROR = 0.03


def check(notebook, prose, variables):
    facts = FACTS[notebook[0]]
    claims = facts(**{name: variables[name] for name in inspect.signature(facts).parameters})
    stale = [text.format(*values) for text, *values in claims if not states(prose, text, values)]
    assert not stale, "The prose should say:\n" + "\n".join(stale)


def states(prose, text, values):
    pattern = r"(-?\d+(?:\.\d+)?|[a-z]+)".join(map(re.escape, text.split("{}")))
    found = re.finditer(pattern, prose, re.IGNORECASE)
    return any(all(map(agrees, match.groups(), values)) for match in found)


def agrees(written, value):
    if isinstance(value, str | Integral) or written.isalpha():
        return written.lower() == str(value).lower()
    rounding = 0.5 * 10 ** -len(written.partition(".")[2])
    return abs(float(written) - value) <= rounding + SAMPLING_ERROR * abs(value)


def z(study):
    return study.summary["z_summary"]


def quick_start(study, reference, test, explorer):
    summary, mean_cor = study.summary, study.observed["mean_cor"]
    yield "Here, {} adults with B-cell", len(reference)
    yield "Here, {} adults with the T-cell", len(test)
    for verdict, module in [
        ("strong", "turquoise"),
        ("moderate", "purple"),
        ("no evidence", "midnightblue"),
    ]:
        assert summary.loc[module, "verdict"] == verdict
        count = (summary["verdict"] == verdict).sum()
        yield f"| {verdict} | {{}} | {module}, at {{}} |", count, z(study)[module]
    random = study.controls.query("kind == 'random'").iloc[0]
    yield "control under the table scores {},", random.z_summary
    yield "** {} has the highest Zsummary", z(study).idxmax()
    yield "No: {} ranks first", summary["median_rank"].idxmin()
    pair = ["greenyellow", "turquoise"]
    yield "It has {} genes against turquoise's {},", *summary["size"][pair]
    yield "T-cell patients is {}, against {}.", *mean_cor[pair]
    before = study.quality.observed.loc["midnightblue", "mean_cor"]
    yield "mean correlation falls from {} to {}.", before, mean_cor["midnightblue"]

    steep = study.at(beta=12)
    assert steep.summary["verdict"].equals(summary["verdict"])
    assert ((steep.observed - study.observed).abs().max() > 1e-6).sum() == 2
    moved = (z(steep) - z(study)).abs().idxmax()
    yield "does. {} moves furthest, from {} to {}.", moved, z(study)[moved], z(steep)[moved]
    signed = study.at(network="signed")
    [flipped] = summary.index[signed.summary["verdict"] != summary["verdict"]]
    yield "\n{}, from {} to {}, and so", flipped, z(study)[flipped], z(signed)[flipped]
    assert len(explorer.genes) == summary.loc["greenyellow", "size"]


def your_own_files(choice, tree, report, spoiled, study, folder):
    assert choice.table.loc[16, "fit"] >= 0.85
    yield "The suggestion is β = {}.", int(choice.beta)
    yield "add up to {} on average, against {} at 7", *choice.table["mean_k"].loc[[16, 7]]
    yield "There are {} modules", len(tree.table)
    yield "There are {} at that level", len(tree.recut(deep_split=4).table)
    yield "The test lacks {} of the genes", len(tree.labels) - len(study.data.genes)
    yield "Patient {} is an outlier", report.outliers["sample"].item()
    yellow = z(spoiled)["yellow"], z(study)["yellow"]
    yield "yellow scores {} with this one sample, and {} without", *yellow
    for name in ["results.xlsx", "genes.csv", "report.html", "zsummary.svg"]:
        assert (folder / name).stat().st_size > 1000


def what_the_statistics_mean(experiment, sliders, result, small_study, no_change, change, changed):
    def yours(**settings):
        return experiment(**settings).loc["yours"]

    start, rewired = yours(), yours(new_hubs=True)
    yield "which falls from {} to {}.", start.z_connectivity, rewired.z_connectivity
    for row in (start, rewired):
        yield "Density stays near {}, and so the verdict is still {}.", row.z_density, row.verdict
    faint = yours(noise=0.9)
    yield "is only {}, yet Zsummary is {}.", faint.mean_cor, faint.z_summary
    yield "At 1 it is {},", yours(noise=1).z_summary
    yield "a Zsummary of {}, down from {}.", yours(scrambled=0.5).z_summary, start.z_summary
    few, many = yours(size=10), yours(size=150)
    yield "Zsummary climbs from {} to {},", few.z_summary, many.z_summary
    for row in (few, start, many):
        yield "medianRank stays at {},", row.median_rank
    assert experiment()["median_rank"].idxmin() == "small and tight"
    yield "Zsummary falls from {} to {},", yours(samples=100).z_summary, yours(samples=10).z_summary
    sliders["noise"].value = 1
    assert "no evidence" in result.value

    yield "Yet {} of them", (small_study.summary["verdict"] == "no evidence").sum()
    assert set(no_change.table["verdict"]) == {"no evidence of change"}
    assert list(change.table["verdict"]) == ["no evidence of change", "weakened", "weakened"]
    weakened = mp.Preservation(*changed).summary.loc["M3"]
    yield "It is {}, with a Zsummary of {}.", weakened.verdict, weakened.z_summary


def the_supplement(study, test_tree, signed, hard, three_ways):
    yellow = study.summary.loc["yellow"]
    yield "yellow, whose Zsummary is a {} {}.", yellow.verdict, yellow.z_summary
    yield "holds only {}% of", 100 * mp.Overlap(study).table.loc["yellow", "accuracy"]
    yield "\n{} of {}. The data", len(test_tree.recut(min_size=100).table), len(test_tree.table)
    for one in (study, signed, hard):
        yield "| {} | {} | {} |", *map(float, one.settings.adjacency(np.array([0.8, 0, -0.8])))
        assert set(z(one).nsmallest(3).index) == {"midnightblue", "salmon", "purple"}

    separability = mp.Separability(study)
    green = separability.matrix("eigengene", "reference")["green"][["yellow", "turquoise"]]
    closest = separability.to_merge()["separability"].nsmallest(2)
    assert sorted(green) == pytest.approx(list(closest))
    yield "separability is {} from yellow and {} from turquoise", *green
    yield "lists {} such pairs", len(separability.to_merge())
    assert np.ptp(list(three_ways.values())) < 1e-6

    errors = [mp.Relationships(study.at(beta=beta)).of("mean_adj") for beta in (2, 12)]
    yield "grows from {} to {}.", *(one["relative_error"].median() for one in errors)
    fits = mp.Relationships(study).of("correlation").sort_values("relative_error")
    yield "\n{}, with a factorizability of {} in", *fits.iloc[-1][["module", "factorizability"]]
    yield ". {}, at {}, fits best", *fits.iloc[0][["module", "factorizability"]]

    in_group = mp.InGroupProportion(study, n_resamples=0)
    cyan = in_group.table.loc["cyan"]
    assert study.summary.loc["cyan", "verdict"] == "strong"
    yield "It rises from {} to {}.", cyan.igp, in_group.at(cutoff=0.6).table.loc["cyan", "igp"]
    yield "cyan's {} genes become a group of {},", int(cyan["size"]), int(cyan.assigned)


def cohorts_pathways_anndata(cohorts, tests, ten, pathway_study, change, adata, b_cell, t_cell):
    medians = cohorts.matrix().median()
    assert medians.idxmin() == "ALL1/AF4"
    for name in ("ALL1/AF4", "BCR/ABL"):
        yield f" {{}} in {name}, which has {{}}", medians[name], len(tests[name])
    yield "its median falls to {},", z(ten).median()

    summary = pathway_study.summary
    assert list(summary.index[summary["verdict"] == "no evidence"]) == ["Pathway B", "Pathway C"]
    yield "Its `z_quality` is {},", summary.loc["Pathway B", "z_quality"]
    yield "C's is {}:", summary.loc["Pathway C", "z_quality"]
    assert list(change.table.query("verdict == 'weakened'").index) == ["Pathway B"]
    from_tables = z(mp.Preservation(b_cell, t_cell, adata.var["module"]))
    from_anndata = adata.var.groupby("module")["z_summary"].first()
    assert from_anndata.dropna().to_dict() == pytest.approx(from_tables.to_dict())


def coming_from_r(from_r, ours, study):
    saved = pd.read_csv(Path(__file__).parent / "r/preservation/leukemia_unsigned.csv", index_col=0)
    saved = saved.loc[from_r.index, from_r.columns]
    assert (saved.round({"cor.kIM": 6, "Zsummary.pres": 2}) == from_r).all(axis=None)
    here = ours.loc[from_r.index]
    assert list(here["cor.kIM"]) == pytest.approx(list(from_r["cor.kIM"]), abs=1e-6)
    theirs, mine = from_r["Zsummary.pres"], here["Zsummary.pres"]
    [differs] = from_r.index[np.digitize(theirs, [2, 10]) != np.digitize(mine, [2, 10])]
    yield "\n{}: {} in R and {} here", differs, theirs[differs], mine[differs]
    yield "There are only {} modules", len(study.summary)
    yield "midnightblue rank {}th", int(here.loc["midnightblue", "medianRank.pres"])
    yield "midnightblue's rank is {}.", int(study.summary.loc["midnightblue", "median_rank"])
    assert {"grey", "gold"} <= set(ours.index)


FACTS = {
    "1": quick_start,
    "2": your_own_files,
    "3": what_the_statistics_mean,
    "4": the_supplement,
    "5": cohorts_pathways_anndata,
    "6": coming_from_r,
}
