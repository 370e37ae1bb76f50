import numpy as np
import pandas as pd
import pytest

import modpres_widgets as mp
from modpres_widgets.data.modules import match_labels
from tests.data.tables import saved

pytestmark = pytest.mark.filterwarnings("ignore::modpres_widgets.data.errors.InputWarning")

PROBES = pd.DataFrame({"p1": [1, 5, 9], "p2": [10, 11, 12], "p3": [3, 2, 1], "p4": 7, "p5": 8})
SYMBOLS = {"p1": "A", "p2": "A", "p3": "B", "p4": "0", "p5": "C /// D"}


@pytest.mark.parametrize(
    ("rule", "merged"),
    [
        ("mean", [5.5, 8, 10.5]),
        ("sum", [11, 16, 21]),
        ("highest mean", [10, 11, 12]),
        ("most variable", [1, 5, 9]),
        ("drop", None),
    ],
)
def test_many_to_one(rule, merged):
    with pytest.warns(mp.InputWarning, match="1 with no target and 1 with several; 2 shared"):
        genes = mp.map_genes(PROBES, SYMBOLS, many_to_one=rule)
    assert genes.to_dict("list") == {"B": [3, 2, 1]} | ({"A": merged} if merged else {})


def test_a_gap_in_one_probe_does_not_shift_the_mean():
    probes = pd.DataFrame({"p1": [1, 2, 3], "p2": [101, np.nan, 103]})
    assert mp.map_genes(probes, SYMBOLS)["A"].tolist() == [51, 52, 53]


def test_every_form_of_mapping(tmp_path):
    pairs = pd.Series(SYMBOLS).rename_axis("probe").reset_index(name="symbol")
    annotated = PROBES.T.assign(symbol=SYMBOLS).rename_axis("probe")
    expected = mp.map_genes(PROBES, SYMBOLS)
    for data, mapping in [
        (PROBES.T, pairs),
        (PROBES.iloc[:, ::-1], saved(tmp_path, pairs.to_csv(index=False))),
        (annotated, "symbol"),
    ]:
        pd.testing.assert_frame_equal(mp.map_genes(data, mapping), expected)
    assert mp.gene_annotation(expected)["mapped_from"].tolist() == ["p1, p2", "p3"]
    with pytest.raises(mp.InputError, match="wrong way"):
        mp.map_genes(PROBES, {"A": "p1", "B": "p3"})


def test_a_partition_stays_one():
    labels = {"a1": "red", "a2": "red", "a3": "blue", "b1": "red", "b2": "blue", "c1": "grey"}
    mapped = mp.map_genes(labels, {probe: probe[0] for probe in labels})
    assert mapped.to_dict() == {"a": "red", "b": "grey", "c": "grey"}


def test_gene_sets_keep_their_overlap_and_count_their_losses():
    sets = {"X": ["p1", "p5"], "Y": ["p2", "p4"], "Z": ["p4"]}
    modules = match_labels(mp.map_genes(sets, SYMBOLS), pd.Index(list("ABCD")))
    assert [members.tolist() for members in modules.members] == [[0, 2, 3], [0], []]
    assert modules.listed_sizes == (3, 2, 1)
