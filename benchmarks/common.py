"""What the benchmarks share: timing, running R, the public data sets, printing."""

import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pandas as pd

import modpres_widgets as mp


def reference_data() -> Path:
    folder = os.environ.get("MODPRES_REFERENCE_DATA")
    if not folder:
        sys.exit("Set MODPRES_REFERENCE_DATA to the folder of public data sets.")
    return Path(folder)


def mouse_liver() -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """Female and male expression, with their gaps, and the female modules."""
    folder = reference_data() / "mouse_liver"
    return (
        mp.read_expression(folder / "female.xls.bz2", samples="F2_*"),
        mp.read_expression(folder / "male.csv.bz2", samples="F2_*"),
        mp.read_labels(folder / "female.xls.bz2", column="module"),
    )


def all_leukemia_probes() -> tuple[pd.DataFrame, pd.Series]:
    """Samples × 12,625 probes of Debian's r-bioc-all, and each sample's lineage, B or T."""
    with tempfile.TemporaryDirectory() as folder:
        run_r(
            """
            suppressMessages(library(ALL)); data(ALL)
            write.csv(cbind(lineage = substr(ALL$BT, 1, 1), t(exprs(ALL))), args[1])
            """,
            path := Path(folder, "all.csv"),
        )
        table = pd.read_csv(path, index_col=0, converters={0: str})
    return table.drop(columns="lineage"), table["lineage"]


def run_r(script: str, *arguments: object) -> str:
    """Run R as a program, with `args` set, and return what it prints."""
    command = ["Rscript", "-e", "source(file('stdin'))", *map(str, arguments)]
    source = f"args <- commandArgs(trailingOnly = TRUE)\n{script}"
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"R failed:\n{done.stderr}")
    return done.stdout


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median wall time of `work`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def print_table(title: str, rows: Iterable[Mapping[str, object]]) -> None:
    table = pd.DataFrame(list(rows)).to_string(
        index=False, na_rep="", float_format=lambda x: f"{x:,.0f}" if x >= 1000 else f"{x:.3g}"
    )
    print(f"\n{title} ({platform.machine()}, {os.cpu_count()} cores)\n{table}", flush=True)
