from pathlib import Path

import pandas as pd
import pytest

import modpres_widgets as mp

FOLDER = Path(mp.datasets.__file__).with_name("example")


@pytest.mark.filterwarnings("error")
def test_the_example_is_clean_and_shows_every_verdict():
    reference, test, labels = mp.datasets.leukemia()
    study = mp.Preservation(reference, test, labels)
    assert set(study.summary["verdict"]) == {"strong", "moderate", "no evidence"}
    assert study.report.warnings == []
    lineage = mp.datasets.leukemia_traits()["lineage"]
    assert (set(lineage[reference.index]), set(lineage[test.index])) == ({"B"}, {"T"})
    pd.testing.assert_frame_equal(mp.read_expression(FOLDER / "b_cell.csv.gz"), reference)


def test_the_example_is_small_and_licensed():
    assert sum(file.stat().st_size for file in FOLDER.iterdir()) < 2e6
    assert "Artistic License 2.0" in (FOLDER / "LICENSE").read_text()
