"""One small table, and ways to save it."""

import numpy as np
import pandas as pd


def small_table():
    """Genes × samples, with a gap and with ids that readers like to mangle."""
    rng = np.random.default_rng(1)
    genes = ["0869", "NA", "1e5", "TRUE", *(f"{a}{b}c" for a in "ABCDEF" for b in "klmnop")]
    factors = rng.normal(size=(2, 12)).repeat(20, axis=0)
    table = pd.DataFrame(
        (8 + factors + rng.normal(size=(40, 12))).round(4),
        index=pd.Index(genes, name="gene"),
        columns=[f"F2_{number}" for number in range(1, 13)],
    )
    table.iloc[5, 2] = np.nan
    return table


def small_labels():
    return pd.Series(["blue"] * 18 + ["grey"] * 4 + ["gold"] * 18, index=small_table().index)


def assert_reads_as(expression, table):
    """`expression` is exactly `table`, which has its genes in rows."""
    assert expression.columns.tolist() == table.index.tolist()
    assert expression.index.tolist() == table.columns.tolist()
    np.testing.assert_array_equal(expression.to_numpy(), table.to_numpy(float).T, strict=True)


def saved(folder, text, name="table.csv"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
