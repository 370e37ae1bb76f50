"""One table, saved or held in every form, gives one result."""

import copy
import csv
import pickle

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import modpres_widgets as mp
from tests.data.tables import assert_reads_as, saved, small_labels, small_table

pytestmark = pytest.mark.filterwarnings("error::modpres_widgets.data.errors.InputWarning")

TABLE, LABELS = small_table(), small_labels()
TEST = TABLE.T + np.random.default_rng(2).normal(size=(12, 40))
CSV, TSV = TABLE.to_csv(), TABLE.to_csv(sep="\t", na_rep="NA")
ANNOTATED = TABLE.assign(Description="a, b").iloc[:, [12, *range(12)]]
GEO = TABLE.rename_axis("ID_REF").to_csv(sep="\t", na_rep="null")
R_STYLE = {"quoting": csv.QUOTE_NONNUMERIC, "index_label": False}

TEXTS = {
    "plain.csv": CSV,
    "plain.tsv": TSV,
    "text.xls": TSV,
    "UPPER.CSV": CSV,
    "bom_crlf.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "cr.csv": CSV.replace("\n", "\r"),
    "unfinished_line.csv": CSV.rstrip(),
    "semicolons.csv": TABLE.to_csv(sep=";", decimal=","),
    "semicolons_points.csv": TABLE.to_csv(sep=";"),
    "tabs_commas.txt": TABLE.to_csv(sep="\t", decimal=","),
    "quoted_commas.csv": TABLE.to_csv(decimal=","),
    "spaced.csv": CSV.replace(",", ", "),
    "titles.csv": "Table S1. Liver, all mice\nExported,Monday\n\n" + CSV,
    "padded_title.csv": "Table S1" + "," * 12 + "\n" + "," * 12 + "\n" + CSV,
    "groups_above.csv": "," + ",".join(["liver"] * 12) + "\n" + CSV,
    "comments.tsv": "# made by a program; version 2\n#\n" + TSV + "# the end\n",
    "empty_rows.csv": CSV.replace("\nAkc", "\n\n  \n" + "," * 12 + "\nAkc") + ",,,\n\n",
    "trailing_separator.csv": CSV.replace("\n", ",\n"),
    "trailing_in_rows.csv": CSV.replace("\n", ",\n").replace(",\n", "\n", 1),
    "no_corner.csv": TABLE.rename_axis(None).to_csv(),
    "row_numbers.csv": TABLE.reset_index().rename(lambda row: row + 1).to_csv(),
    "write_table.txt": TABLE.to_csv(sep=" ", **R_STYLE).replace('""', "NA"),
    "write_table.tsv": TABLE.to_csv(sep="\t", index_label=False),
    "aligned.txt": TABLE.rename_axis(None).to_string(na_rep="NA") + "\n",
    "transposed.csv": TABLE.T.rename_axis("sample").to_csv(),
    "annotated.csv": ANNOTATED.to_csv(),
    "v2.gct": "#1.2\n40\t12\n" + ANNOTATED.to_csv(sep="\t"),
    "v3.gct": "#1.3\n40\t12\t1\t1\n"
    + ANNOTATED.to_csv(sep="\t").replace("\n", "\nage\tna" + "\t7" * 12 + "\n", 1),
    "series_matrix.txt": f'!Series_title\t"A"\n\n!series_matrix_table_begin\n{GEO}'
    "!series_matrix_table_end\n",
    "GDS1.soft": f"^DATABASE = Geo\n#ID_REF = id\n!dataset_table_begin\n{GEO}!dataset_table_end\n",
    **{
        f"missing_{number}.tsv": TABLE.to_csv(sep="\t", na_rep=spelling)
        for number, spelling in enumerate(["NaN", "n/a", "#N/A", "NULL", ".", "-", "None", "nd"])
    },
}


def as_anndata(matrix, **parts):
    obs, var = pd.DataFrame(index=TABLE.columns), LABELS.to_frame("module")
    return anndata.AnnData(matrix, obs=obs, var=var, **parts)


def titled_workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Liver"]}).to_excel(book, sheet_name="About", index=False)
        TABLE.to_excel(book, sheet_name="Data", startrow=3, startcol=1)
        book.sheets["Data"]["A1"] = "Table S1"


WRITERS = {
    **{f"packed.csv.{ending}": TABLE.to_csv for ending in ("gz", "bz2", "xz", "zip")},
    "plain.xlsx": TABLE.to_excel,
    "titled.xlsx": titled_workbook,
    "dense.h5ad": lambda path: as_anndata(TABLE.T.to_numpy()).write_h5ad(path),
    "sparse.h5ad": lambda path: as_anndata(sparse.csr_matrix(TABLE.T)).write_h5ad(path),
}

IN_MEMORY = {
    "genes in columns": TABLE.T,
    "genes in rows": TABLE,
    "unnamed axes": TABLE.rename_axis(None),
    "shuffled": TABLE.sample(frac=1, random_state=0).sample(frac=1, random_state=0, axis=1),
    "ids in a column": TABLE.reset_index(),
    "annotated": ANNOTATED,
    "with traits": TABLE.T.assign(sex=["F", "M"] * 6),
    "nullable": TABLE.T.astype("Float64"),
    "objects": TABLE.T.astype(object),
    "numbers as text": TABLE.astype(str),
    "dict of dicts": TABLE.T.to_dict(),
    "dict by sample": TABLE.to_dict(),
    "anndata": as_anndata(TABLE.T.to_numpy()),
    "sparse anndata": as_anndata(sparse.csc_matrix(TABLE.T)),
}


@pytest.fixture(scope="module")
def expected():
    return mp.Preservation(TABLE.T, TEST, LABELS).summary


def assert_same_result(expected, reference, labels=LABELS):
    summary = mp.Preservation(reference, TEST, labels).summary
    pd.testing.assert_frame_equal(summary, expected, check_exact=True)


@pytest.mark.parametrize("name", [*TEXTS, *WRITERS])
def test_every_file_gives_the_same_result(tmp_path, expected, name):
    if name in TEXTS:
        saved(tmp_path, TEXTS[name], name)
    else:
        WRITERS[name](tmp_path / name)
    expression = mp.read_expression(tmp_path / name)
    assert_reads_as(expression, TABLE)
    assert_same_result(expected, expression)


@pytest.mark.parametrize("form", IN_MEMORY)
def test_every_form_in_memory_gives_the_same_result_and_is_left_alone(expected, form):
    data = IN_MEMORY[form]
    before = copy.deepcopy(data)
    assert_same_result(expected, data)
    if isinstance(data, pd.DataFrame):
        pd.testing.assert_frame_equal(data, before)
        assert data.attrs == {}


@pytest.mark.parametrize("convert", [np.asarray, np.transpose, sparse.csr_array, np.ndarray.tolist])
def test_arrays_with_ids(convert):
    array = convert(TABLE.to_numpy())
    assert_reads_as(mp.as_expression(array, genes=TABLE.index, samples=TABLE.columns), TABLE)


def test_arrays_need_ids_that_settle_their_orientation():
    with pytest.raises(mp.InputError, match="never matched by position"):
        mp.Preservation(TABLE.to_numpy(), TEST, LABELS)
    with pytest.raises(mp.InputError, match="genes_in"):
        mp.as_expression(np.eye(3), genes=["a", "b", "c"])
    with pytest.raises(mp.InputError, match="neither axis"):
        mp.as_expression(np.eye(3), genes=["a", "b"])


def test_a_layer_and_labels_in_var(tmp_path, expected):
    data = as_anndata(np.zeros((12, 40)), layers={"log": sparse.csr_matrix(TABLE.T)})
    assert_same_result(expected, mp.as_expression(data, layer="log"), "module")
    data.write_h5ad(path := tmp_path / "liver.h5ad")
    labels = mp.read_labels(path, column="module")
    assert_same_result(expected, mp.read_expression(path, layer="log"), labels)
    assert mp.read_expression(path, samples="F2_1*", genes=["NA"]).shape == (4, 1)
    with pytest.raises(mp.InputError, match="'log'"):
        mp.read_expression(path, layer="counts")


def test_paths_and_label_forms(tmp_path, expected):
    sets = {name: list(genes) for name, genes in LABELS.groupby(LABELS).groups.items()}
    LABELS.to_csv(path := tmp_path / "labels.csv")
    for labels in [LABELS.to_dict(), sets, LABELS.astype("category"), LABELS.to_frame(), path]:
        assert_same_result(expected, saved(tmp_path, CSV), labels)


def test_results_share_no_memory_with_the_caller():
    table = TABLE.T.copy()
    study, converted = mp.Preservation(table, TEST, LABELS), mp.as_expression(table)
    assert not np.shares_memory(study.data.reference.to_numpy(), table.to_numpy())
    assert not np.shares_memory(converted.to_numpy(), table.to_numpy())


def test_annotation_survives_pandas(tmp_path):
    table = mp.read_expression(saved(tmp_path, ANNOTATED.to_csv()))
    derived = [
        pd.concat([table.iloc[:5], table.iloc[5:]]),
        table.T.T,
        np.log2(table).iloc[:, :3],
        pickle.loads(pickle.dumps(table)),
    ]
    for result in derived:
        assert mp.gene_annotation(result)["Description"].tolist() == ["a, b"] * result.shape[1]
    assert pd.concat([table, mp.as_expression(TEST)]).shape == (24, 40)
    assert table.iloc[:2].attrs["gene_annotation"] is table.attrs["gene_annotation"]
