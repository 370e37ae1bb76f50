"""Public files, as their authors published them."""

import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp

pytestmark = pytest.mark.filterwarnings("ignore::modpres_widgets.data.errors.InputWarning")


@pytest.mark.parametrize(
    ("file", "genes", "samples", "annotation"),
    [
        ("files/Leukemia_hgu95av2.gct", 12_564, 48, ["Description"]),
        ("files/GDS507.soft.gz", 22_645, 17, ["IDENTIFIER"]),
        (
            "files/human_chimp_as_published.csv.bz2",
            11_768,
            36,
            ["DiseaseGeneStatusMO", "Brain_variant_H"],
        ),
        ("files/r_write_table.txt", 49, 4, []),
        ("human_chimp/human.csv.gz", 4_000, 18, []),
    ],
)
def test_shape_and_annotation(reference_data, file, genes, samples, annotation):
    expression = mp.read_expression(reference_data / file)
    assert expression.shape == (samples, genes)
    assert mp.gene_annotation(expression).columns.tolist() == annotation


def test_numeric_annotation_on_both_sides(reference_data):
    path = reference_data / "mouse_liver/female.xls.bz2"
    with pytest.warns(mp.InputWarning, match="'LocusLinkID'.*'k.diff'.*samples="):
        expression = mp.read_expression(path)
    published = pd.read_csv(path, sep="\t", index_col=0)
    np.testing.assert_array_equal(expression.T, published.filter(like="F2_"))
    assert (expression.shape, expression.isna().sum().sum()) == ((135, 3421), 2282)
    assert mp.gene_annotation(expression)["gene_symbol"].equals(published["gene_symbol"])
    np.testing.assert_array_equal(mp.as_expression(published), expression)


def test_counts_in_a_workbook_with_dates_for_genes(reference_data):
    with pytest.warns(mp.InputWarning, match="25 gene names into dates"):
        counts = mp.read_expression(
            reference_data / "files/Diet 2m Raw Read Counts(for WGCNA).xlsx"
        )
    assert counts.shape == (23, 34_436)
    with pytest.warns(mp.InputWarning, match="raw counts"):
        mp.Quality(counts.iloc[:, :300], {"first": counts.columns[:100]})


def test_an_empty_geo_table(reference_data):
    with pytest.raises(mp.InputError, match=r"empty.*supplementary file"):
        mp.read_expression(reference_data / "files/GSE126848_series_matrix.txt.gz")


def test_labels(reference_data):
    colours = mp.read_labels(reference_data / "files/geneInfo.csv.gz", column="moduleColor")
    assert (len(colours), colours.nunique(), colours["MMT00030014"]) == (3600, 19, "black")
    nodes = mp.read_labels(reference_data / "files/CytoscapeInput-nodes-brown-red.txt")
    assert nodes.value_counts().to_dict() == {"brown": 409, "red": 221}


def test_sample_tables(reference_data):
    traits = mp.read_samples(reference_data / "mouse_liver/traits.csv")
    assert traits.at["F2_290", "weight_g"] == 36.9
    expression = mp.read_expression(reference_data / "files/Leukemia_hgu95av2.gct")
    classes = mp.read_samples(reference_data / "files/Leukemia.cls", samples=expression.index)
    assert classes["class"].tolist() == ["ALL"] * 24 + ["AML"] * 24
    states = mp.read_samples(reference_data / "files/GDS507.soft.gz")["disease state"]
    assert states.value_counts().to_dict() == {"RCC": 9, "normal": 8}


def test_rat_adipose_from_file_to_explorer(reference_data):
    folder = reference_data / "rat_adipose"
    proteins = mp.read_expression(folder / "proteins.csv.gz")
    sex = mp.read_samples(folder / "samples.csv")["sex"]
    female, male = mp.split_samples(proteins, sex, reference="Female", test="Male")
    labels = mp.read_labels(folder / "modules.csv", column="moduleColor")
    with pytest.warns(mp.InputWarning, match="mostly missing"):
        study = mp.Preservation(female, male, labels)
    sparse = (female.isna().mean() > 0.5) | (male.isna().mean() > 0.5)
    assert set(study.report.dropped_genes["gene"]) == set(proteins.columns[sparse])
    assert study.summary["z_summary"].notna().sum() == 11
    assert mp.Explorer(study).study.summary.equals(study.summary)


def test_hallmark_sets_from_file_to_explorer(reference_data):
    female, male = (
        mp.read_expression(reference_data / "mouse_liver" / file, samples="F2_*")
        for file in ("female.xls.bz2", "male.csv.bz2")
    )
    symbols = mp.gene_annotation(female)["gene_symbol"].str.upper()
    hallmark = mp.read_labels(reference_data / "files/h.all.v7.0.symbols.gmt")
    study = mp.Preservation(mp.map_genes(female, symbols), mp.map_genes(male, symbols), hallmark)
    sizes = hallmark[hallmark.index.isin(symbols)].value_counts()
    assert study.summary["size"].to_dict() == sizes.to_dict()
    assert len(sizes) == 50
    assert study.summary.at["HALLMARK_CHOLESTEROL_HOMEOSTASIS", "z_summary"] > 2
    assert mp.Explorer(study).study.summary.equals(study.summary)
