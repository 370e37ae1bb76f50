"""Reading a table and matching two, against bare pandas on the same file.

python -m benchmarks.reading
"""

import tempfile
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import modpres_widgets as mp
from benchmarks.common import print_table, seconds
from modpres_widgets.data.match import match

# Genes, samples and format.
CASES = [(3_400, 130, "csv"), (60_000, 200, "csv"), (3_000, 5_000, "csv"), (3_400, 130, "xlsx")]
PANDAS = {
    "csv": (pd.DataFrame.to_csv, pd.read_csv),
    "xlsx": (pd.DataFrame.to_excel, pd.read_excel),
}


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def measure(genes: int, samples: int, form: str, folder: str) -> dict[str, object]:
    reference, test, labels = mp.simulate(
        [genes // 20] * 10, background=genes // 2, samples=samples, missing=0.005
    )
    path, (write, read) = Path(folder, f"table.{form}"), PANDAS[form]
    write(reference.T.round(3), path)
    table_bytes = reference.to_numpy().nbytes
    bare = seconds(lambda: read(path, index_col=0), 3)
    reading = seconds(lambda: mp.read_expression(path), 3)
    matching = seconds(lambda: match(reference, test, labels), 3)
    return {
        "genes": genes,
        "samples": samples,
        "format": form,
        "pandas s": bare,
        "read_expression s": reading,
        "ratio": reading / bare,
        "peak, in tables": peak_bytes(lambda: mp.read_expression(path)) / table_bytes,
        "match s": matching,
        "match peak, in tables": peak_bytes(lambda: match(reference, test, labels)) / table_bytes,
        "report s": seconds(match(reference, test, labels).report.__repr__),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [measure(*case, folder) for case in CASES]
    print_table("Reading and matching", rows)


if __name__ == "__main__":
    main()
