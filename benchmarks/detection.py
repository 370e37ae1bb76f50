"""Module detection beside R's WGCNA and py-hdwgcna, each in a process of its own (Linux).

python -m benchmarks.detection [--quick] [--genes N] [--peer-python PATH]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

import modpres_widgets as mp
from benchmarks.common import all_leukemia_probes, print_table, reference_data, run_r, seconds
from modpres_widgets.work import watch

PEER = "py-hdwgcna[dtc]==0.1.0"

R_SCRIPT = """
suppressMessages(library(WGCNA))
invisible(capture.output(allowWGCNAThreads(parallel::detectCores())))
x <- as.matrix(read.csv(args[1], row.names = 1))
steps <- function() {
  d <- 1 - TOMsimilarity(adjacency(x, power = 6), verbose = 0)
  tree <- fastcluster::hclust(as.dist(d), "average")
  cut <- cutreeDynamic(tree, distM = d, deepSplit = 2, minClusterSize = 30,
                       pamRespectsDendro = FALSE, verbose = 0)
  mergeCloseModules(x, cut, cutHeight = 0.25, verbose = 0)$colors
}
blockwise <- function() {
  blockwiseModules(x, maxBlockSize = 46000, power = 6, TOMType = "unsigned", minModuleSize = 30,
                   deepSplit = 2, detectCutHeight = NULL, pamRespectsDendro = FALSE,
                   mergeCutHeight = 0.25, reassignThreshold = 0, minCoreKME = 0, minKMEtoStay = 0,
                   numericLabels = TRUE, verbose = 0)$colors
}
time <- system.time(labels <- get(args[2])())[["elapsed"]]
peak <- gsub("[^0-9]", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))
cat(sprintf('\\n{"seconds": %f, "kB": %s, "labels": [%s]}\\n', time, peak, toString(labels)))
"""

# The peer keeps its defaults of no assignment stage, which is less work than ours, and of
# n_threads=1, which leaves its BLAS every core; n_threads=2 took over ten times as long.
PEER_SCRIPT = """
import json, re, sys, time
import anndata, pandas as pd, py_hdWGCNA as peer
x = pd.read_csv(sys.argv[1], index_col=0, converters={0: str})
study = peer.HDWGCNA(anndata.AnnData(x, obs=pd.DataFrame({"group": "all"}, x.index)))
study.setup_for_wgcna(gene_select="custom", genes_use=list(x.columns))
study.set_dat_expr(group_name="all", group_by="group", use_metacells=False)
start = time.perf_counter()
study.construct_network(
    power=6, network_type="unsigned", tom_type="unsigned", minModuleSize=30, deepSplit=2,
    mergeCutHeight=0.25, verbose=0,
)
elapsed = time.perf_counter() - start
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print("\\n" + json.dumps({"seconds": elapsed, "kB": peak}))
"""


def measure_ours(path: str) -> None:
    """Print what one first call of `detect_modules` takes in this process."""
    expression = pd.read_csv(path, index_col=0, converters={0: str})
    # Loading libraries is timed for no program.
    detect, _ = mp.detect_modules, import_module("fastcluster")
    reports: dict[str, list[float]] = {}

    def note(label: str, *_: int) -> None:
        reports.setdefault(label, []).append(time.perf_counter())

    start = time.perf_counter()
    with watch(on_progress=note):
        tree = detect(expression, beta=6, genes_in="columns")
    labels = tree.labels
    elapsed = time.perf_counter() - start
    status = Path("/proc/self/status").read_text()
    changes = [{"min_size": 10}, {"deep_split": 4}, {"merge_height": 0.5}, {"cut_height": 0.98}]
    result = {
        "seconds": elapsed,
        "kB": int(status.split("VmHWM:")[1].split()[0]),
        "labels": labels.tolist(),
        "tom_flops": len(tree.genes) ** 3 / np.ptp(reports["Topological overlap"]),
        "recut": max(seconds(lambda c=change: tree.recut(**c).labels) for change in changes),
    }
    print(json.dumps(result))


def run(*command: object) -> dict:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode:
        print(f"{command[0]} failed ({done.returncode}): {done.stderr[-500:]}", file=sys.stderr)
        return {}
    return json.loads(done.stdout.splitlines()[-1])


def install_peer(folder: Path) -> Path:
    """The peer is GPL and has many dependencies, so it gets an environment of its own."""
    python = folder / "peer" / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", folder / "peer"], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", PEER], check=True)
    return python


def float32_peak() -> float:
    """Operations a second in a large float32 matrix product, at best."""
    a, b = np.ones((2, 4096, 4096), np.float32)
    out = np.empty_like(a)
    return 2 * len(a) ** 3 / min(seconds(lambda: np.matmul(a, b, out=out)) for _ in range(3))


def adjusted_rand_index(first: list, second: list) -> float:
    counts = pd.crosstab(np.array(first), np.array(second)).to_numpy()
    both, rows, columns, total = (
        np.sum(n * (n - 1.0)) for n in (counts, counts.sum(1), counts.sum(0), counts.sum())
    )
    chance = rows * columns / total
    return (both - chance) / ((rows + columns) / 2 - chance)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the 3,600 mouse liver genes")
    parser.add_argument("--genes", type=int, help="take this many genes of each data set")
    parser.add_argument("--peer-python", help=f"a Python with {PEER}; else it is installed")
    parser.add_argument("--measure", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure_ours(options.measure)
        return

    liver = pd.read_csv(reference_data() / "mouse_liver/tutorial_female.csv.gz", index_col=0).T
    # A name, the table, the R function to time, and whether to time the peer, which takes no gaps.
    cases = [
        ("mouse liver", liver, "steps", False),
        ("mouse liver, gaps filled", liver.fillna(liver.mean()), None, True),
    ]
    if not options.quick:
        simulated = mp.simulate(range(50, 1050, 40), samples=100, background=6750)[0]
        cases += [
            ("leukemia", all_leukemia_probes()[0], "blockwise", True),
            ("simulated", simulated, None, False),
        ]

    peak, ours_rows, rival_rows = float32_peak(), [], []
    with tempfile.TemporaryDirectory() as folder:
        peer_python = options.peer_python or install_peer(Path(folder))
        for name, table, r_function, with_peer in cases:
            table, path = table.iloc[:, : options.genes], Path(folder, "expression.csv")
            table.to_csv(path)
            ours = run(sys.executable, "-m", "benchmarks.detection", "--measure", path)
            if not ours:
                sys.exit(1)
            case = {"data": name, "genes": table.shape[1]}
            ours_rows.append(
                case
                | {
                    "seconds": ours["seconds"],
                    "peak GB": ours["kB"] * 1024e-9,
                    "slowest re-cut, ms": 1000 * ours["recut"],
                    "TOM GFLOP/s": ours["tom_flops"] / 1e9,
                    "share of peak": ours["tom_flops"] / peak,
                }
            )
            rivals = {}
            if r_function:
                printed = run_r(R_SCRIPT, path, r_function)
                rivals[f"R {r_function}"] = json.loads(printed.splitlines()[-1])
            if with_peer:
                rivals["py-hdwgcna"] = run(peer_python, "-c", PEER_SCRIPT, path)
            rival_rows += [
                case | {"program": program} | (compare(theirs, ours) if theirs else {})
                for program, theirs in rivals.items()
            ]
    print_table(f"detect_modules; the float32 peak is {peak / 1e9:.0f} GFLOP/s", ours_rows)
    print_table("Other programs on the same data", rival_rows)


def compare(theirs: dict, ours: dict) -> dict[str, float]:
    row = {
        "seconds": theirs["seconds"],
        "peak GB": theirs["kB"] * 1024e-9,
        "× our time": theirs["seconds"] / ours["seconds"],
        "× our memory": theirs["kB"] / ours["kB"],
    }
    if "labels" in theirs:
        row["adjusted Rand index"] = adjusted_rand_index(theirs["labels"], ours["labels"])
    return row


if __name__ == "__main__":
    main()
