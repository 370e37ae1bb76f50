import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import modpres_widgets as mp
from modpres_widgets.data.annotation import attach
from tests.statistics.analysis_data import R_FOLDER, awkward_study, from_r, matrix_study, r_study


@pytest.mark.parametrize("as_matrices", [False, True])
def test_matches_r(as_matrices):
    study = matrix_study(r_study()) if as_matrices else r_study()
    table = mp.Enrichment(study, R_FOLDER / "gene_sets.gmt").table
    expected = from_r("enrichment").set_index(["module", "gene_set"])
    found = table.set_index(["module", "gene_set"]).loc[expected.index, expected.columns]
    assert_allclose(found, expected, rtol=1e-7)
    assert table["log10_p"].is_monotonic_increasing


def test_symbols_count_once_and_probes_without_one_not_at_all():
    reference = from_r("reference")
    symbols = pd.Series([f"Sym{i // 2}" for i in range(120)], reference.columns)
    symbols.iloc[-20:] = ["0", "---", None, ""] * 5
    symbols.iloc[0] = "Sym0 /// Other"
    attach(reference, "gene_annotation", pd.DataFrame({"chromosome": 1, "symbol": symbols}))
    study = mp.Preservation(reference, from_r("test"), from_r("labels")["reference"])
    sets = {"0": [f"SYM{i}" for i in (0, 1, 2, 3, 40)] + ["ELSEWHERE"], "unrelated": ["X"]}
    for ids in None, "symbol", symbols:
        enrichment = mp.Enrichment(study, sets, ids=ids)
        [row] = enrichment.top("blue").itertuples()
        assert (enrichment.n_genes, row.module_size, row.set_size, row.overlap) == (50, 15, 5, 4)
        assert row.p_value == pytest.approx(stats.hypergeom.sf(3, 50, 5, 15))
        assert row.genes == "Sym0, Sym1, Sym2, Sym3"
        assert enrichment.n_skipped == 1
    assert "'symbol', ignoring case" in repr(mp.Enrichment(study, sets))
    with pytest.raises(mp.InputError, match="No gene of the sets"):
        mp.Enrichment(study, sets, ignore_case=False)


def test_hallmark_sets_on_mouse_liver(reference_data):
    female = reference_data / "mouse_liver" / "female.xls.bz2"
    expression = mp.read_expression(female, samples="F2_*")
    study = mp.Preservation(expression, expression, mp.read_labels(female, column="module"))
    gmt = reference_data / "files" / "h.all.v7.0.symbols.gmt"
    enrichment = mp.Enrichment(study, gmt)
    best = enrichment.table.iloc[0]

    table = pd.read_csv(female, sep="\t", dtype=str).dropna(subset="gene_symbol")
    table = table[table["gene_symbol"] != "0"]
    symbols = table["gene_symbol"].str.upper()
    sets = {line.split("\t")[0]: line.split("\t")[2:] for line in gmt.read_text().splitlines()}
    in_set = set(sets[best["gene_set"]]) & set(symbols)
    own = set(symbols[table["module"] == best["module"]])
    expected = stats.hypergeom.logsf(
        len(own & in_set) - 1, symbols.nunique(), len(in_set), len(own)
    )
    assert best["log10_p"] * 2.302585093 == pytest.approx(expected)
    assert enrichment.ids == "gene_symbol"


def test_overlapping_and_absent_modules():
    study = awkward_study()
    table = mp.Enrichment(study, {"set": study.modules.genes[395:405]}).table.set_index("module")
    assert table.loc[["large", "shared", "small"], "overlap"].tolist() == [5, 10, 5]
    assert table.index[table["p_value"].isna()].tolist() == ["absent"]
    assert "no analysed gene" in table.loc["absent", "note"]


def test_size_limits_and_bad_input():
    gmt = R_FOLDER / "gene_sets.gmt"
    assert set(mp.Enrichment(r_study(), gmt, min_size=31, max_size=35).table["gene_set"]) == {
        "last"
    }
    with pytest.raises(mp.InputError, match="from 30 to 36"):
        mp.Enrichment(r_study(), gmt, min_size=100)
    with pytest.raises(mp.InputError, match="no annotation column"):
        mp.Enrichment(r_study(), gmt, ids="symbol")
