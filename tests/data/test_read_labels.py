import pandas as pd
import pytest

import modpres_widgets as mp
from modpres_widgets.statistics.module_detail import find_gene
from tests.data.tables import saved

pytestmark = pytest.mark.filterwarnings("error::modpres_widgets.data.errors.InputWarning")

LABELS = {"0869": "blue", "NA": "grey", "Alb": "blue", "Ttr": "red", "Fos": "red", "Jun": "red"}
LABELS |= {"Myc": "red"}
ROWS = "".join(f"{gene},{module}\n" for gene, module in LABELS.items())


@pytest.mark.parametrize(
    "text",
    [
        "gene,module\n" + ROWS,
        "\ufeffprobe;net1\r\n" + ROWS.replace(",", ";").replace("\n", "\r\n"),
        ROWS,
        ROWS.replace(",", " "),
        ",0\n" + ROWS,
        '"x"\n' + ROWS.replace(",", " "),
        "Modules of the liver\nExported,Monday\n\nGene ID,Module\n" + ROWS,
        "# made by me, on Monday\n" + ROWS,
        "module,gene\n" + "".join(f"{m},{g}\n" for g, m in LABELS.items()),
        '"","gene","moduleColor","kME"\n'
        + "".join(f'"{n}","{g}","{m}",0.5\n' for n, (g, m) in enumerate(LABELS.items(), 1)),
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert mp.read_labels(saved(tmp_path, text)).to_dict() == LABELS


def test_numbers_are_names_and_gaps_are_missing(tmp_path):
    labels = mp.read_labels(saved(tmp_path, "gene,module\na,1.0\nb,NA\nc,\nd,10\ne,0\nf,1.5\n"))
    assert labels.fillna("?").tolist() == ["1", "?", "?", "10", "0", "1.5"]


def test_a_workbook(tmp_path):
    table = pd.DataFrame({"entrez": [7157, 672, 1], "cluster": [1, None, 2]})
    table.to_excel(tmp_path / "labels.xlsx", index=False)
    assert mp.read_labels(tmp_path / "labels.xlsx").dropna().to_dict() == {"7157": "1", "1": "2"}


def test_several_candidates_need_a_choice(tmp_path):
    path = saved(tmp_path, "probe,human,chimp\na,red,blue\nb,red,red\n")
    with pytest.raises(mp.InputError, match=r"column=.*'human', 'chimp'"):
        mp.read_labels(path)
    with pytest.raises(mp.InputError, match="no column 'gorilla'"):
        mp.read_labels(path, column="gorilla")
    assert mp.read_labels(path, column="Chimp").to_dict() == {"a": "blue", "b": "red"}


def test_slips_are_pointed_out(tmp_path):
    with pytest.warns(mp.InputWarning, match="'red', 'Red' look alike"):
        mp.read_labels(saved(tmp_path, "gene,module\na,red\nb,Red\n"))
    with pytest.warns(mp.InputWarning, match="'Total'"):
        assert mp.read_labels(saved(tmp_path, f"gene,module\n{ROWS}Total,7\n")).to_dict() == LABELS


def test_gene_sets_overlap(tmp_path):
    labels = mp.read_labels(saved(tmp_path, "A\tna\tx\tNA\tx\t\r\n\r\nB\t\tx\t007\r\n", "sets.gmt"))
    assert list(labels.items()) == [("x", "A"), ("NA", "A"), ("x", "B"), ("007", "B")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("A\tna\tx\nB x y\n", "line 2"), ("A\t\tx\nA\t\ty\n", "second set")],
)
def test_bad_gene_sets(tmp_path, text, cause):
    with pytest.raises(mp.InputError, match=cause):
        mp.read_labels(saved(tmp_path, text, "sets.gmt"))


def test_other_ids_beside_the_labels_are_annotation(tmp_path):
    reference, test, labels = mp.simulate([20, 10], background=10)
    symbols = pd.Series("Sym-" + labels.index, labels.index)
    columns = {"symbol": symbols, "EntrezID": range(7000, 7040), "module": labels, "kME": 0.5}
    table = pd.DataFrame(columns | {"probe": labels.index, "older": "M2"})
    table.iloc[::-1].rename_axis("gene").to_csv(tmp_path / "modules.csv")
    read = mp.read_labels(tmp_path / "modules.csv")
    assert mp.gene_annotation(read)["symbol"].to_dict() == symbols.to_dict()
    assert mp.map_genes(read, "symbol").to_dict() == dict(zip(symbols, labels, strict=True))

    study = mp.Preservation(reference, test, read).at(beta=3)
    assert list(study.data.annotation) == ["symbol", "EntrezID", "older"]
    assert find_gene(study, "7001")["gene"].tolist() == [labels.index[1]]
    assert find_gene(study, "M2").empty


def test_a_module_merged_down_over_its_genes(tmp_path):
    by_module = pd.Series(LABELS).rename_axis("gene").rename("module").sort_values().reset_index()
    path = tmp_path / "merged.xlsx"
    by_module.assign(size=0.5).set_index(["module", "gene"]).to_excel(path, startcol=2, startrow=1)
    assert mp.read_labels(path, id_column="gene").to_dict() == LABELS


def test_a_failed_formula_is_no_module(tmp_path):
    with pytest.raises(mp.InputError, match=r"'Alb' has '#REF!'"):
        mp.read_labels(saved(tmp_path, "gene,module\n" + ROWS.replace("Alb,blue", "Alb,#REF!")))
