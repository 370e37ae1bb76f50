"""Real data that ships with the package."""

from pathlib import Path

import pandas as pd

_FOLDER = Path(__file__).with_name("example")


def leukemia() -> tuple[pd.DataFrame, pd.DataFrame, pd.Series]:
    """`reference, test, labels`: adults with B-cell and with T-cell acute lymphoblastic leukemia.

    The tables hold log2 expression, patients × the 3,000 probes that vary most in the reference.
    R's WGCNA found the modules in the B-cell patients (unsigned, β 6). The data are those of
    Chiaretti et al. (2004), PubMed 14684422, from Bioconductor's ALL package (Artistic-2.0).

    >>> reference, test, labels = leukemia()
    >>> reference.shape, test.shape, labels["1005_at"]
    ((95, 3000), (33, 3000), 'blue')
    """
    labels = pd.read_csv(_FOLDER / "modules.csv", index_col=0)["module"].rename_axis("gene")
    return _patients("b_cell.csv.gz", "B-cell"), _patients("t_cell.csv.gz", "T-cell"), labels


def leukemia_traits() -> pd.DataFrame:
    """Clinical traits of the 128 patients of `leukemia`, a row a patient. Yes is 1 and no is 0.

    >>> leukemia_traits()["lineage"].value_counts().to_dict()
    {'B': 95, 'T': 33}
    """
    traits = pd.read_csv(_FOLDER / "traits.csv", dtype={"sample": str}).set_index("sample")
    yes_or_no = ["remission", "relapse", "multidrug_resistance", "hyperdiploid"]
    return traits.astype(dict.fromkeys(yes_or_no, float))


def _patients(file: str, name: str) -> pd.DataFrame:
    table = pd.read_csv(_FOLDER / file, index_col=0).T.rename_axis(index="sample", columns="gene")
    table.attrs["name"] = name
    return table
