"""Zsummary and the permutation test beside R's WGCNA, and how precise Zsummary is."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

import modpres_widgets as mp
from benchmarks.common import all_leukemia_probes, mouse_liver, print_table, run_r, seconds
from modpres_widgets.work import watch

Data = tuple[pd.DataFrame, pd.DataFrame, pd.Series]
R_PERMUTATIONS = 200
SEEDS = 30


def time_r(data: Data, permutations: int) -> tuple[float, float]:
    """R's seconds for the observed values, and for each permutation, from a short run."""
    reference, test, labels = data
    genes = labels.index.intersection(reference.columns).intersection(test.columns)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.csv") for name in ("reference", "test", "labels")]
        for path, table in zip(paths, (reference[genes], test[genes], labels[genes]), strict=True):
            table.to_csv(path)
        printed = run_r(
            """
            suppressMessages(library(WGCNA))
            read <- function(i) read.csv(args[i], row.names = 1)
            sets <- list(a = list(data = read(1)), b = list(data = read(2)))
            labels <- list(a = read(3)[[1]])
            timed <- function(n) system.time(modulePreservation(sets, labels, nPermutations = n,
              quickCor = 0, savePermutedStatistics = FALSE, verbose = 0))[["elapsed"]]
            times <- c(timed(0), timed(0), timed(as.integer(args[4])))
            cat("\n", times[2:3])
            """,
            *paths,
            permutations,
        )
    observed, whole = map(float, printed.split()[-2:])
    return observed, (whole - observed) / permutations


def everything(study: mp.Preservation) -> object:
    """What R reports of Zsummary and quality: the modules, the unassigned and the random row."""
    return study.summary, study.controls


TABLES: dict[str, Callable[[mp.Preservation], object]] = {
    "summary": lambda study: study.summary,
    "summary, controls": everything,
    "to_wgcna()": mp.Preservation.to_wgcna,
}


def ours(data: Data, read: Callable[[mp.Preservation], object]) -> tuple[float, float]:
    """Seconds from the tables in memory, and for a β not seen before."""
    seeds, betas = count(), count(7)
    everything(study := mp.Preservation(*data))
    return (
        seconds(lambda: read(mp.Preservation(*data, seed=next(seeds))), 5),
        seconds(lambda: read(study.at(beta=next(betas))), 5),
    )


def zsummary_rows(name: str, data: Data, permutations: int) -> Iterator[dict[str, object]]:
    observed, each = time_r(data, permutations)
    r_seconds = observed + R_PERMUTATIONS * each
    for tables, read in TABLES.items():
        first, step = ours(data, read)
        yield {
            "data": name,
            "tables": tables,
            "R, scaled (s)": r_seconds,
            "ours (s)": first,
            "times faster": r_seconds / first,
            "new β (s)": step,
            "new β / first": step / first,
        }


def precision_row(name: str, data: Data) -> dict[str, object]:
    study = mp.Preservation(*data)
    runs = [study.at(seed=seed).scores[0].summary() for seed in range(SEEDS)]
    z, error = (np.array([run[column] for run in runs]) for column in ("z", "se"))
    spread = z.std(axis=0, ddof=1)
    relative = 100 * spread / np.maximum(np.abs(z.mean(axis=0)), 5)
    honesty = spread / np.sqrt(np.mean(error**2, axis=0))
    return {
        "data": name,
        "median SD (%)": np.median(relative),
        "largest SD (%)": relative.max(),
        "SD / reported error": np.median(honesty),
        "its range": f"{honesty.min():.2f}–{honesty.max():.2f}",
    }


def permutation_row(data: Data) -> dict[str, object]:
    _, r_each = time_r(data, 5)
    study = mp.Preservation(*data)
    study.permutation_test(100)
    seven, default = (
        seconds(lambda names=names: study.permutation_test(600, statistics=names), 3) / 600
        for names in ("summary", None)
    )
    return {
        "R (s)": r_each,
        "seven statistics (ms)": 1000 * seven,
        "times faster": r_each / seven,
        "default ten (ms)": 1000 * default,
    }


def all_probes() -> Data:
    table, lineage = all_leukemia_probes()
    b_cell, t_cell = table[lineage == "B"], table[lineage == "T"]
    return b_cell, t_cell, mp.detect_modules(b_cell, beta=6).labels


def main() -> None:
    mouse, probes = mouse_liver(), all_probes()
    print_table(
        f"Zsummary and quality against R at {R_PERMUTATIONS} permutations",
        [*zsummary_rows("mouse liver", mouse, 5), *zsummary_rows("12,625 probes", probes, 3)],
    )
    filled = (*(table.fillna(table.mean()) for table in mouse[:2]), mouse[2])
    print_table(
        "One permutation on mouse liver, gaps filled. R computes more statistics",
        [permutation_row(filled)],
    )
    print_table(
        f"Zsummary over {SEEDS} seeds, as a share of Zsummary or of 5 if that is more",
        [precision_row("mouse liver", mouse), precision_row("12,625 probes", probes)],
    )


if __name__ == "__main__":
    with watch():  # no progress bars
        main()
