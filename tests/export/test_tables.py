import csv

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from modpres_widgets import InputError
from modpres_widgets.export import write_table, write_workbook

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1+1", "\t=1"]
PLAIN = ["<img src=x onerror=a()>", "a.b[0]", "模块", "0869", "MARCH1", "#N/A", "-1", 'a,"b"\nc']


def awkward():
    names = pd.Index(FORMULAS + PLAIN, name="module")
    return pd.DataFrame({"=z": np.linspace(-1, 1, len(names)), "text": names.array}, names)


def test_xlsx_keeps_every_text_as_it_is(tmp_path):
    sheet = load_workbook(write_table(awkward(), tmp_path / "t.xlsx")).active
    for column, heading in ((sheet["A"], "module"), (sheet["C"], "text")):
        assert [cell.value for cell in column] == [heading, *FORMULAS, *PLAIN]
        assert {cell.data_type for cell in column} == {"s"}
    heading, *numbers = sheet["B"]
    assert (heading.value, heading.data_type) == ("=z", "s")
    assert [cell.value for cell in numbers] == pytest.approx(awkward()["=z"].tolist())


@pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("tsv", "\t")])
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_files_disarm_formulas_and_nothing_else(tmp_path, suffix, separator, dtype):
    path = write_table(awkward().astype({"text": dtype}), tmp_path / f"t.{suffix}")
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, delimiter=separator)
    assert header == ["module", "'=z", "text"]
    expected = [f"'{text}" for text in FORMULAS] + PLAIN
    assert [row[0] for row in rows] == [row[2] for row in rows] == expected
    assert [float(row[1]) for row in rows] == awkward()["=z"].tolist()


def test_only_a_csv_that_needs_it_has_a_byte_order_mark(tmp_path):
    for text, start in (("blue", b"m\r\n"), ("模块", b"\xef\xbb\xbf")):
        path = write_table(pd.DataFrame({"m": [text]}), tmp_path / "t.csv")
        assert path.read_bytes().startswith(start)


def test_xlsx_takes_gaps_infinities_lists_and_control_characters(tmp_path):
    table = pd.DataFrame(
        {"a": [np.nan, np.inf], "b": [True, False], "c": [["x", "y"], "p\x01q"], "d": [pd.NA, 3]}
    )
    sheet = load_workbook(write_table(table, tmp_path / "t.xlsx")).active
    assert list(sheet.values)[1:] == [(None, True, "x, y", None), ("inf", False, "p\ufffdq", 3)]


def test_sheet_names_are_made_legal_and_distinct(tmp_path):
    names = ["a/b", "A:B", "x" * 40, "x" * 41, ""]
    path = write_workbook(dict.fromkeys(names, awkward()), tmp_path / "t.xlsx")
    assert load_workbook(path).sheetnames == ["a_b", "A_B 2", "x" * 31, "x" * 26 + " 2", "table"]


def test_an_empty_table_keeps_its_heading(tmp_path):
    assert write_table(awkward()[:0], tmp_path / "t.csv").read_text() == "module,'=z,text\n"


def test_a_refusal_leaves_an_existing_file_alone(tmp_path):
    path = tmp_path / "t.xlsx"
    path.write_text("mine")
    with pytest.raises(InputError, match=r"Write it as \.csv"):
        write_table(pd.DataFrame({"a": np.zeros(1_048_576)}), path)
    with pytest.raises(InputError, match=r"\.csv, \.tsv"):
        write_table(awkward(), tmp_path / "t.xls")
    assert path.read_text() == "mine"
