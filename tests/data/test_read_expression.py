"""Files that can be misread are read rightly, or refused with the cause."""

import gzip
import re
import warnings
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import modpres_widgets as mp
from modpres_widgets.data import files, limits
from tests.data.tables import assert_reads_as, saved, small_table

pytestmark = pytest.mark.filterwarnings("error::modpres_widgets.data.errors.InputWarning")

TABLE = small_table()
CSV = TABLE.to_csv()
RNG = np.random.default_rng(3)
COUNTS = (2 ** TABLE.fillna(8)).round().astype(int)


def read(folder, table, **options):
    text = table.to_csv() if isinstance(table, pd.DataFrame) else table
    return mp.read_expression(saved(folder, text), **options)


def outcome(folder, table):
    """The table if it is read, and whatever was said about it."""
    try:
        with warnings.catch_warnings(record=True, action="always") as said:
            return read(folder, table), " ".join(str(warning.message) for warning in said)
    except mp.InputError as error:
        return None, str(error)


def replaced(old, new):
    assert old in CSV
    return CSV.replace(old, new, 1)


CELL = f",{TABLE.at['Akc', 'F2_2']},"
ANNOTATION = {
    "Length": RNG.integers(300, 9000, 40),
    "entrez": RNG.integers(1, 10**5, 40),
    "chr": RNG.integers(1, 20, 40),
    "baseMean": TABLE.mean(axis=1),
    "Average": TABLE.mean(axis=1),
    "padj": RNG.random(40),
    "flag": RNG.integers(0, 2, 40),
    "PC1": RNG.normal(size=40),
    "hg19": RNG.integers(10**6, 10**8, 40),
    "tau": RNG.random(40),
}
SAMPLE_NAMES = {
    "numbered": TABLE.columns,
    "groups": [f"{group}_{letter}" for group in ("wt", "ko", "het") for letter in "ABCD"],
    "words": [f"{a}{b}" for a in ("liver", "brain", "lung") for b in ("", "Old", "Fed", "Cold")],
}


@pytest.mark.parametrize("naming", SAMPLE_NAMES)
@pytest.mark.parametrize("position", [0, 6, 12])
@pytest.mark.parametrize("name", ANNOTATION)
def test_numeric_annotation_never_becomes_a_sample(tmp_path, name, position, naming):
    clean = TABLE.set_axis(SAMPLE_NAMES[naming], axis=1)
    table = clean.copy()
    table.insert(position, name, ANNOTATION[name])
    expression, message = outcome(tmp_path, table)
    assert repr(name) in message
    assert "samples=" in message
    if expression is not None:
        assert_reads_as(expression, clean)
        np.testing.assert_allclose(mp.gene_annotation(expression)[name], table[name])
    assert_reads_as(read(tmp_path, table, samples=list(clean.columns)), clean)


def test_featurecounts_output(tmp_path):
    places = {"Chr": "chr1", "Start": RNG.integers(10**6, size=40), "Strand": "+", "Length": 900}
    counts = COUNTS.iloc[:, :4].rename(columns=lambda name: f"bam/{name}.bam")
    table = pd.concat([pd.DataFrame(places, index=counts.index), counts], axis=1)
    text = "# Program:featureCounts v2.0.1\n" + table.rename_axis("Geneid").to_csv(sep="\t")
    with pytest.warns(mp.InputWarning, match="'Start', 'Length'"):
        assert_reads_as(read(tmp_path, text), counts)


def test_two_measures_of_each_sample_are_refused(tmp_path):
    table = pd.concat([COUNTS.add_suffix("_reads"), TABLE.add_suffix("_log")], axis=1)
    with pytest.raises(mp.InputError, match="samples="):
        read(tmp_path, table)
    assert_reads_as(read(tmp_path, table, samples="*_log"), TABLE.add_suffix("_log"))


@pytest.mark.parametrize(
    "names",
    [
        *SAMPLE_NAMES.values(),
        [f"{phase}_{number}" for phase in ("start", "end") for number in range(6)],
        [f"{number:05}" for number in (7, 3, 9, 1, 12, 5, 40, 2, 4, 6, 8)] + ["LAL5"],
        [str(number) for number in range(1, 13)],
        [str(number / 2) for number in range(12)],
    ],
    ids=lambda names: names[-1],
)
def test_true_samples_stay_whatever_their_names(tmp_path, names):
    for table in (TABLE.set_axis(names, axis=1), COUNTS.set_axis(names, axis=1)):
        assert_reads_as(read(tmp_path, table), table)


def test_a_sample_is_never_dropped_for_its_name_alone(tmp_path):
    table = TABLE.rename(columns={"F2_12": "End"})
    with pytest.raises(mp.InputError, match=r"'End'.*samples='\*'"):
        read(tmp_path, table)
    assert_reads_as(mp.as_expression(read(tmp_path, table, samples="*")), table)


def test_a_failed_or_outlying_sample_is_still_a_sample(tmp_path):
    table = TABLE.assign(F2_1=0, F2_12=TABLE["F2_12"] * 1000)
    assert_reads_as(read(tmp_path, table), table)


@pytest.mark.parametrize("name", ["age", "Batch", "weight_g", "RIN", "glucose", "Total Chol", "x9"])
@pytest.mark.parametrize("position", [0, 40])
def test_a_numeric_trait_never_becomes_a_gene(tmp_path, name, position):
    table = TABLE.T.rename_axis("sample")
    table.insert(position, name, RNG.integers(20, 70, 12) if name == "x9" else RNG.normal(8, 1, 12))
    expression, message = outcome(tmp_path, table)
    assert repr(name) in message
    assert "genes=" in message
    if expression is not None:
        assert_reads_as(expression, TABLE)
        np.testing.assert_allclose(mp.sample_annotation(expression)[name], table[name])
    assert_reads_as(read(tmp_path, table, genes=TABLE.index), TABLE)


def test_genes_named_like_traits_stay(tmp_path):
    table = TABLE.rename(index={"Akc": "Max", "Alc": "age-1", "Amc": "Bmi1", "Anc": "SET"})
    assert_reads_as(read(tmp_path, table), table)
    assert_reads_as(read(tmp_path, table.T.rename_axis("sample")), table)


def test_rows_of_traits_and_totals_are_not_genes(tmp_path):
    text = replaced("\n", "\nsex" + ",F,M" * 6 + "\n") + "__no_feature" + ",5" * 12 + "\n"
    with pytest.warns(mp.InputWarning, match="'sex', '__no_feature', 'Total'"):
        expression = read(tmp_path, text + "Total" + ",9" * 12 + "\n")
    assert_reads_as(expression, TABLE)
    assert mp.sample_annotation(expression)["sex"].tolist() == ["F", "M"] * 6


def test_a_row_of_means_is_not_a_sample(tmp_path):
    with pytest.warns(mp.InputWarning, match="'Mean' as annotation"):
        assert_reads_as(read(tmp_path, TABLE.assign(Mean=TABLE.mean(axis=1)).T), TABLE)


def test_choosing_by_list_pattern_or_regex(tmp_path):
    chosen = TABLE[["F2_1", "F2_10", "F2_11", "F2_12"]]
    for samples in [list(chosen.columns), "F2_1*", re.compile("_1")]:
        expression = read(tmp_path, TABLE, samples=samples)
        assert_reads_as(expression, chosen)
        assert mp.gene_annotation(expression).shape == (40, 0)
        assert_reads_as(read(tmp_path, TABLE.T, samples=samples), chosen)


def test_seventeen_digits_come_back_exactly(tmp_path):
    assert_reads_as(read(tmp_path, TABLE / 7000), TABLE / 7000)


@pytest.mark.parametrize(("group", "decimal"), [(",", "."), (".", ",")])
def test_grouped_counts_are_never_taken_for_decimals(tmp_path, group, decimal):
    text = COUNTS.map(lambda count: f"{count:,}".replace(",", group)).to_csv(sep="\t")
    with pytest.raises(mp.InputError, match="decimal="):
        read(tmp_path, text)
    assert_reads_as(read(tmp_path, text, decimal=decimal), COUNTS)


def test_a_table_of_samples_without_ids(tmp_path):
    for table in (TABLE.T, COUNTS.T):
        table = table.set_axis([f"ENSG{number:011}" for number in range(40)], axis=1)
        np.testing.assert_array_equal(read(tmp_path, table.to_csv(index=False)), table)


def test_counts_without_sample_ids_keep_their_first_gene(tmp_path):
    table = COUNTS.T.iloc[:, 4:]
    np.testing.assert_array_equal(read(tmp_path, table.to_csv(index=False)), table)


def test_entrez_ids_are_not_row_numbers(tmp_path):
    table = TABLE.set_axis([str(number**2) for number in range(1, 41)])
    assert_reads_as(
        read(tmp_path, table.assign(symbol=TABLE.index).iloc[:, ::-1]), table.iloc[:, ::-1]
    )


def test_duplicate_genes(tmp_path):
    with pytest.warns(mp.InputWarning, match="exact copies.*'Akc'"):
        assert_reads_as(read(tmp_path, pd.concat([TABLE, TABLE.loc[["Akc"]]])), TABLE)
    clashing = pd.concat([TABLE, TABLE.loc[["Akc"]] + 2])
    with pytest.raises(mp.InputError, match=r"table\.csv.*'Akc'.*duplicates="):
        read(tmp_path, clashing)
    with pytest.warns(mp.InputWarning, match="'mean'"):
        merged = read(tmp_path, clashing, duplicates="mean")
    np.testing.assert_allclose(merged["Akc"], TABLE.loc["Akc"] + 1)


def test_rows_without_an_id_are_counted(tmp_path):
    with pytest.warns(mp.InputWarning, match="line 6: left out 1 row"):
        assert_reads_as(read(tmp_path, replaced("Akc", "")), TABLE.drop("Akc"))


BAD_FILES = {
    "empty.csv": ("", "is empty"),
    "blank.csv": ("\n \n,,\n", "is empty"),
    "header.csv": (CSV.partition("\n")[0], "no rows"),
    "headless.csv": (CSV.partition("\n")[2], "no header"),
    "headless_counts.csv": (COUNTS.to_csv(header=False), "no header"),
    "one_column.csv": ("gene\na\nb\n", "one column"),
    "no_ids.csv": (TABLE.to_csv(index=False), "no column of gene ids"),
    "cut.csv": (CSV[:-30], r"line 41 \('Fpc'\).*truncated"),
    "long_row.csv": (replaced("Akc", "Ak,c"), "line 6.*14 cells"),
    "quote.csv": (replaced("Akc", '"Akc'), "line 6.*quotation mark"),
    "text.csv": (replaced(CELL, ",oops,"), "line 6: gene 'Akc' in sample 'F2_2' is 'oops'"),
    "stray_comma.csv": (replaced(CELL, ',"1,234",'), "line 6.*decimal="),
    "text_sample.csv": (TABLE.assign(F2_3="failed").to_csv(), "'F2_3' is 'failed'"),
    "mostly_text.csv": (TABLE.assign(pool=[1.5, 2.5] + ["low"] * 38).to_csv(), "'pool' is 'low'"),
    "quoted_comma.csv": (replaced(f"Akc,{TABLE.iat[4, 0]}", '"Ak,c"'), "12 cells"),
    "infinite.csv": (replaced(CELL, ",-Inf,"), "line 6: gene 'Akc' in sample 'F2_2' is infinite"),
    "twice.csv": (replaced("F2_2", "F2_1"), "several samples called 'F2_1'"),
    "nameless.csv": (replaced("F2_2", ""), "line 2 has .* in a column with no name"),
    "words.csv": ("gene,a,b\nx,p,q\ny,r,s\n", "no samples with numbers"),
    "latin.csv": (replaced("Akc", "Åkc").encode("cp1252"), "encoding="),
    "binary.xls": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xlsx"),
    "cut.csv.gz": (gzip.compress(CSV.encode())[:-200], "truncated"),
    "plain.csv.bz2": (CSV, "not what its ending says"),
    "cut.xlsx": (b"PK\x03\x04", "truncated"),
    "cut.h5ad": (b"\x89HDF", "truncated"),
    "cut.gct": ("#1.2\n41\t11\n" + TABLE.to_csv(sep="\t"), "announces 41 genes"),
    "huge.gct": ("#1.2\n3000000\t11\n", "limits are"),
    "cut.soft": ("^DATASET = x\n!dataset_table_begin\n" + TABLE.to_csv(sep="\t"), "truncated"),
    "family.soft": (
        "^SERIES = x\n" + "!sample_table_begin\na\tb\nc\t1\n!sample_table_end\n" * 2,
        "series matrix",
    ),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files_are_refused_by_name_and_cause(tmp_path, name):
    content, cause = BAD_FILES[name]
    with pytest.raises(mp.InputError, match=cause) as error:
        mp.read_expression(saved(tmp_path, content, name))
    assert name in str(error.value)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"samples": "M*"}, "matches nothing"),
        ({"samples": ["F2_1", "F2_99"]}, "'F2_99'"),
        ({"samples": 3}, "list of ids or a pattern"),
        ({"genes_in": "row"}, "'rows'"),
        ({"id_column": "probe"}, "no column 'probe'"),
        ({"duplicates": "first"}, "'mean'"),
        ({"decimal": ";"}, "decimal="),
        ({"header_line": 0}, "counted from 1"),
        ({"encoding": "klingon"}, "unknown"),
        ({"sheet": 1}, "xlsx"),
        ({"layer": "raw"}, "h5ad"),
    ],
)
def test_bad_options(tmp_path, options, cause):
    with pytest.raises(mp.InputError, match=cause):
        read(tmp_path, TABLE, **options)


def test_options_that_settle_a_file(tmp_path):
    assert_reads_as(read(tmp_path, CSV.encode("utf-16"), encoding="utf-16"), TABLE)
    assert_reads_as(
        read(tmp_path, "a," * 12 + "b\n" + TABLE.rename_axis("x").to_csv(), header_line=2), TABLE
    )
    relabelled = TABLE.reset_index().set_axis(["chr1"] * 40).rename_axis("place")
    assert_reads_as(read(tmp_path, relabelled, id_column="gene"), TABLE)


def test_several_tables_in_one_file_need_a_choice(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        COUNTS.to_excel(book, sheet_name="raw")
        TABLE.to_excel(book, sheet_name="log")
    with pytest.raises(mp.InputError, match=r"'raw', 'log'.*sheet="):
        mp.read_expression(path)
    assert_reads_as(mp.read_expression(path, sheet="log"), TABLE)
    with zipfile.ZipFile(path := tmp_path / "both.zip", "w") as archive:
        archive.writestr("a.csv", CSV)
        archive.writestr("b.csv", CSV)
    with pytest.raises(mp.InputError, match="2 files"):
        mp.read_expression(path)


def test_a_workbook_names_the_line_of_a_failed_formula_and_skips_empty_sheets(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        book.book.create_sheet("empty")
        TABLE.to_excel(book, sheet_name="log", startrow=3, startcol=2)
    assert_reads_as(mp.read_expression(path), TABLE)
    assert_reads_as(mp.read_expression(path, header_line=4), TABLE)
    with pytest.raises(mp.InputError, match="empty"):
        mp.read_expression(path, sheet=0)
    book = openpyxl.load_workbook(path)
    book["log"]["E7"] = "#DIV/0!"
    book.save(path)
    with pytest.raises(mp.InputError, match=r"line 7.*#DIV/0!"):
        mp.read_expression(path)
    book["log"]["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(mp.InputError, match="stray cell"):
        mp.read_expression(path)


@pytest.mark.parametrize("heading", ["gene", "gene.1"])
def test_tables_side_by_side_are_not_joined_by_row(tmp_path, heading):
    def beside(second):
        second = second.add_prefix("T").rename_axis(heading).reset_index()
        both = pd.concat([TABLE.reset_index(), second], axis=1)
        return saved(tmp_path, both.to_csv(index=False))

    assert mp.read_expression(beside(TABLE), samples="*F2*").shape == (2 * TABLE.shape[1], 40)
    with pytest.raises(mp.InputError, match=r"line 2.*two tables side by side"):
        mp.read_expression(path := beside(TABLE.iloc[::-1]))
    with pytest.raises(mp.InputError, match="two tables side by side"):
        mp.as_expression(pd.read_csv(path, index_col=0), genes_in="rows")


def test_a_margin_of_empty_columns_and_a_hidden_sheet_change_nothing(tmp_path):
    indented = "".join(f",,{line}\n" for line in CSV.splitlines())
    assert_reads_as(mp.read_expression(saved(tmp_path, indented)), TABLE)
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        TABLE.to_excel(book, sheet_name="log")
        COUNTS.to_excel(book, sheet_name="old")
        book.sheets["old"].sheet_state = "hidden"
    assert_reads_as(mp.read_expression(path), TABLE)
    assert_reads_as(mp.read_expression(path, sheet="old"), COUNTS)


def test_failed_lookups_are_no_genes_and_uncomputed_formulas_no_values(tmp_path):
    ids = ["#N/A", "#N/A", "#REF!", *TABLE.index[3:]]
    path = saved(tmp_path, TABLE.set_axis(ids).rename_axis("gene").to_csv())
    with pytest.warns(mp.InputWarning, match="3 rows with no id"):
        assert_reads_as(mp.read_expression(path), TABLE.iloc[3:])
    TABLE.map(lambda _: "=1+1").to_excel(path := tmp_path / "formulas.xlsx")
    with pytest.raises(mp.InputError, match="formulas"):
        mp.read_expression(path)


def test_a_missing_file(tmp_path):
    with pytest.raises(mp.InputError, match=r"no file.*liver\.csv"):
        mp.read_expression(tmp_path / "liver.csv")


def test_reading_stops_at_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUES", 120)
    with pytest.raises(mp.InputError, match="11 rows or more"):
        read(tmp_path, TABLE)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 100)
    with pytest.raises(mp.InputError, match="the limit is"):
        read(tmp_path, TABLE)
