"""How time and memory grow with genes, samples and modules, and what hard cases cost."""

import multiprocessing
import resource
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np

import modpres_widgets as mp
from benchmarks.common import print_table, seconds
from modpres_widgets.network.adjacency import Adjacency
from modpres_widgets.network.networks import CorrelationNetwork
from modpres_widgets.network.profiles import Profiles

USUAL_SIZES = [600, 450, 350, 250, 200, 150, 120, 100, 80, 60, 45, 35]
SMALL_SIZES = [10 + (step * 7) % 31 for step in range(500)]

CURVES: dict[str, dict[str, Any]] = {
    "3,000 genes, 100 samples, 12 modules": {},
    "10,000 genes": {"genes": 10_000},
    "30,000 genes": {"genes": 30_000},
    "60,000 genes, 200 samples": {"genes": 60_000, "samples": 200},
    "10 samples": {"samples": 10},
    "1,000 samples": {"samples": 1000},
    "5,000 samples": {"samples": 5000},
    "13,000 genes, 50 small modules": {"genes": 13_000, "sizes": SMALL_SIZES[:50]},
    "13,000 genes, 500 small modules": {"genes": 13_000, "sizes": SMALL_SIZES},
    "13,000 genes, one module of 10,000": {"genes": 13_000, "sizes": [10_000]},
}
HARD_CASES: dict[str, dict[str, Any]] = {
    "plain": {},
    "5% missing": {"missing": 0.05},
    "30% missing": {"missing": 0.3},
    "spearman": {"correlation": "spearman"},
    "bicor": {"correlation": "bicor"},
    "signed": {"network": "signed"},
    "signed hybrid": {"network": "signed hybrid"},
    "β = 30": {"beta": 30},
    "β = 6.3": {"beta": 6.3},
    "τ = 0.4": {"tau": 0.4},
}


def time_case(
    genes: int = 3000,
    samples: int = 100,
    sizes: list[int] = USUAL_SIZES,
    missing: float = 0,
    **settings: Any,
) -> dict[str, float]:
    mp.Preservation(*mp.simulate([20], background=20, missing=0.01)).to_wgcna()
    data = mp.simulate(sizes, samples=samples, background=genes - sum(sizes), missing=missing)
    studies = []

    def first() -> object:
        studies[:] = [mp.Preservation(*data, **settings)]
        return studies[0].summary

    row = {"first (s)": seconds(first, 3 if genes * samples <= 300_000 else 1)}
    # The whole process, with Python, the libraries and the caller's own tables.
    row["peak (MB)"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    moved = {"tau": 0.5} if "tau" in settings else {"beta": studies[0].beta + 2}
    row["new β (s)"] = seconds(lambda: studies[0].at(**moved).summary)
    row["permutation (ms)"] = 10 * seconds(lambda: studies[0].permutation_test(100))
    return row


def in_fresh_process(case: dict[str, Any]) -> dict[str, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(time_case, **case).result()


def sweep_share_of_peak(genes: int = 20_000, samples: int = 200) -> dict[str, float]:
    rng = np.random.default_rng(0)
    square = rng.standard_normal((4000, 4000), dtype=np.float32)
    peak = 2 * 4000**3 / min(seconds(lambda: square @ square) for _ in range(3))
    network = CorrelationNetwork(Profiles.of(rng.normal(size=(samples, genes))), Adjacency.of())
    reached = genes**2 * samples / seconds(lambda: network.connectivity(np.arange(genes)), 3)
    return {"peak (GFLOP/s)": peak / 1e9, "sweep (GFLOP/s)": reached / 1e9, "share": reached / peak}


def import_seconds(statement: str) -> float:
    """What the statement adds to importing pandas and SciPy."""
    script = (
        "import pandas, scipy, time; start = time.perf_counter();"
        f"{statement}; print(time.perf_counter() - start)"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script]) for _ in range(5)]
    return float(np.median([float(printed) for printed in runs]))


def main() -> None:
    print_table(
        "Growth. Simulated data; .summary, quality included",
        ({"case": name, **in_fresh_process(case)} for name, case in CURVES.items()),
    )
    for genes in 3000, 12_000:
        rows = {
            name: in_fresh_process({"genes": genes, **case}) for name, case in HARD_CASES.items()
        }
        plain = rows["plain"]["first (s)"]
        print_table(
            f"Hard cases at {genes:,} genes",
            (
                {"case": name, "× plain": row["first (s)"] / plain, **row}
                for name, row in rows.items()
            ),
        )
    print_table("The sweep of 20,000 genes × 200 samples, in float32", [sweep_share_of_peak()])
    statements = ["import modpres_widgets"]
    statements += [f"from modpres_widgets import {name}" for name in ("Preservation", "Explorer")]
    print_table("Importing", ({"statement": s, "seconds": import_seconds(s)} for s in statements))


if __name__ == "__main__":
    main()
