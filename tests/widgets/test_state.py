"""The views as Python sees them."""

import gc
import weakref

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from traitlets import TraitError

import modpres_widgets as mp


@pytest.mark.parametrize(
    "change",
    [
        {"beta": 9},
        {"beta": 7.5},
        {"tau": 0.4},
        {"network": "signed"},
        {"correlation": "bicor"},
        {"cutoffs": (5, 30)},
    ],
)
def test_a_trait_gives_the_study_at_that_setting(explorer, study, change):
    ((name, value),) = change.items()
    setattr(explorer, name, value)
    assert (explorer.busy, explorer.error, getattr(explorer, name)) == (False, "", value)
    assert_frame_equal(explorer.study.summary, study.at(**change).summary)


def test_it_starts_from_the_settings_of_the_study(study):
    hard = study.at(tau=0.3, network="signed", cutoffs=(3, 8))
    explorer = mp.Explorer(hard)
    assert explorer.study is hard
    assert (explorer.tau, explorer.network, explorer.cutoffs) == (0.3, "signed", (3, 8))
    explorer.beta = 10
    assert (explorer.tau, explorer.study.tau, explorer.study.beta) == (None, None, 10)


def test_the_selection_gives_its_genes(explorer, data):
    labels = data[2]
    assert (explorer.selected, explorer.genes) == ([], [])
    explorer.selected = "M2"
    assert explorer.selected == ["M2"]
    explorer.selected = np.array(["M3", "M2", "M3"])
    assert explorer.selected == ["M3", "M2"]
    assert explorer.genes == [
        *sorted(labels.index[labels == "M3"]),
        *sorted(labels.index[labels == "M2"]),
    ]


def test_numbered_modules_are_selected_by_number(data):
    reference, test, labels = data
    numbered = labels.map({"M1": 1, "M2": 2, "M3": 3}).fillna(0).astype(int)
    assert mp.ModuleTable(mp.Preservation(reference, test, numbered), selected=2).selected == ["2"]


def test_a_gene_finds_its_module(explorer, data):
    labels = data[2]
    gene = labels.index[labels == "M3"][4]
    explorer.gene = gene.lower()
    assert (explorer.gene, explorer.selected) == (gene, ["M3"])
    explorer.selected = ["M1"]
    assert explorer.gene == ""
    with pytest.raises(mp.InputError, match="in no module"):
        explorer.gene = labels.index[~labels.isin(["M1", "M2", "M3"])][0]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("beta", 0, "above 0"),
        ("beta", "6", "beta must be a number"),
        ("beta", float("nan"), "beta must be a number"),
        ("tau", 2, "from 0 to 1"),
        ("network", "directed", "signed hybrid"),
        ("cutoffs", (10, 2), "lower"),
        ("cutoffs", 5, "pair"),
        ("selected", ["M9"], "M1, M2, M3"),
        ("gene", "no such gene", "no such gene"),
        ("columns", ["size", "zsummary"], "z_summary"),
        ("tab", "nothing", "preservation"),
        ("cohort", "other", "cohort"),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(explorer, study, name, value, message):
    before = getattr(explorer, name)
    with pytest.raises(TraitError, match=message) as caught:
        setattr(explorer, name, value)
    assert isinstance(caught.value, mp.InputError)
    assert (getattr(explorer, name), explorer.study) == (before, study)


def test_bad_arguments_are_named(study, data):
    with pytest.raises(TypeError, match=r"no setting 'power'.*beta"):
        mp.Explorer(study, power=6)
    with pytest.raises(TypeError, match=r"mp\.Preservation.*DataFrame"):
        mp.Explorer(data[0])
    with pytest.raises(mp.InputError, match="sample"):
        mp.Explorer(study, traits=pd.DataFrame({"age": [1, 2, 3]}, ["x", "y", "z"]))
    with pytest.raises(TraitError, match="result"):
        mp.Explorer(study).study = study


def test_observers_see_each_change_with_its_result(explorer):
    seen = []
    explorer.observe(lambda c: seen.append((c.name, c.old, c.new, explorer.study.beta)), "beta")
    explorer.observe(lambda c: seen.append((c.name, c.new.beta)), "study")
    explorer.observe(lambda c: seen.append((c.name, len(c.new))), "genes")
    explorer.beta = 8
    explorer.beta = 8
    explorer.selected = ["M2"]
    assert seen == [("beta", 6, 8, 8), ("study", 8), ("genes", 50)]


def test_traits_link_to_ipywidgets_both_ways(explorer):
    slider, pair = ipywidgets.IntSlider(min=1, max=20), ipywidgets.FloatRangeSlider(max=50)
    ipywidgets.link((explorer, "beta"), (slider, "value"))
    ipywidgets.link((explorer, "cutoffs"), (pair, "value"))
    slider.value, pair.value = 11, (1.5, 12)
    assert (explorer.study.beta, explorer.study.cutoffs) == (11, (1.5, 12))
    explorer.update(beta=4, cutoffs=(3, 9))
    assert (slider.value, pair.value) == (4, (3, 9))


def test_views_of_one_study_share_everything(study):
    table = mp.ModuleTable(study, selected="M1")
    explorer = mp.Explorer(study)
    explorer.beta = 9
    others = mp.PreservationPlot(explorer), mp.ModuleDetail(study), mp.ModuleTable(explorer.study)
    matrix = mp.SeparabilityMatrix(mp.Separability(study))
    heard = []
    table.observe(lambda change: heard.append(change.new), "selected")
    assert explorer.selected == ["M1"]
    matrix.selected = ["M3"]
    assert heard == [["M3"]]
    for view in (table, explorer, *others):
        assert (view.beta, view.selected, view.study) == (9, ["M3"], matrix.study)


def test_a_second_explorer_starts_afresh_and_takes_the_later_views(explorer, study):
    explorer.beta = 9
    second = mp.Explorer(study)
    mp.ModuleTable(study).selected = ["M2"]
    assert (second.beta, second.selected, explorer.selected) == (6, ["M2"], [])


def test_a_failure_is_raised_and_the_last_good_result_stays(explorer, study, monkeypatch):
    def fail(*_, **__):
        raise MemoryError("no room")

    monkeypatch.setattr(mp.Preservation, "at", fail)
    with pytest.raises(MemoryError):
        explorer.tau = 0.5
    assert (explorer.tau, explorer.study, explorer.error) == (None, study, "MemoryError: no room")
    monkeypatch.undo()
    explorer.beta = 9
    assert (explorer.study.beta, explorer.error) == (9, "")


def test_a_permutation_test_belongs_to_its_settings(explorer, study):
    test = explorer.run("permutation_test", n_resamples=99)
    assert_frame_equal(test.p_values, study.permutation_test(99, statistics="summary").p_values)
    largest = explorer.tables()["modules"].set_index("module")["p_largest"]
    assert largest["M1"] == 0.01 < largest["M2"]
    explorer.update(cutoffs=(1, 5), n_resamples=500)
    assert explorer.permutation_test is test
    explorer.beta = 7
    assert explorer.permutation_test is None
    assert "p_largest" not in explorer.tables()["modules"]
    explorer.beta = 6
    assert explorer.permutation_test is test


def test_any_statistic_can_be_a_column(explorer, study):
    explorer.columns = ["z_cor_kim", "cor_adj"]
    table = explorer.tables()["modules"].set_index("module")
    assert table["z_cor_kim"].tolist() == study.z["cor_kim"].tolist()
    assert table["cor_adj"].tolist() == study.statistics(["cor_adj"])["observed"].tolist()


def test_a_recut_flows_on_and_beta_only_rescores_until_asked(data):
    reference, test, _ = data
    explorer = mp.Explorer.from_data(reference, test, beta=4, min_size=20, seed=3)
    tree = mp.detect_modules(reference, beta=4, min_size=20)
    assert_frame_equal(
        explorer.study.summary,
        mp.Preservation(reference, test, tree.labels, beta=4, seed=3).summary,
    )
    explorer.selected = ["turquoise", "brown"]
    explorer.min_size = 60
    labels = tree.recut(min_size=60).labels
    assert "brown" not in set(labels)
    assert explorer.selected == ["turquoise"]
    with pytest.raises(mp.InputError, match="leaves no module"):
        explorer.min_size = 270
    explorer.beta = 9
    assert_frame_equal(
        explorer.study.summary, mp.Preservation(reference, test, labels, beta=9, seed=3).summary
    )
    assert explorer.tree.beta == 4
    explorer.run("detect")
    assert explorer.tree.labels.equals(mp.detect_modules(reference, beta=9, min_size=60).labels)
    assert "β = 9" in explorer.methods()


def test_the_selection_follows_its_genes_through_a_recut():
    rng = np.random.default_rng(0)
    alone, common, second, third = rng.normal(size=(4, 100, 1))
    # The two smaller modules are alike enough to merge, and then outgrow the first.
    drivers = [(alone, 90), (0.7 * (common + second), 60), (0.7 * (common + third), 50)]
    signal = np.hstack([np.tile(driver, size) for driver, size in drivers])
    noisy = (signal + 0.5 * rng.normal(size=signal.shape) for _ in range(2))
    reference, test = (mp.as_expression(x, genes=[f"g{n}" for n in range(200)]) for x in noisy)
    explorer = mp.Explorer.from_data(reference, test, merge_height=0, min_size=45)
    explorer.selected = ["turquoise"]
    genes = explorer.genes
    assert set(genes) == set(reference.columns[:90])
    explorer.merge_height = 0.7
    assert (explorer.selected, explorer.genes) == (["blue"], genes)
    explorer.update(merge_height=0, selected=["brown"])
    assert explorer.selected == ["brown"]
    genes = explorer.genes
    explorer.merge_height = 0.7
    assert explorer.selected == ["turquoise"]
    explorer.merge_height = 0
    assert (explorer.selected, explorer.genes) == (["brown"], genes)
    explorer.merge_height = 0.7
    explorer.gene = genes[0]
    explorer.merge_height = 0
    assert (explorer.selected, explorer.gene) == (["brown"], genes[0])


def test_from_data_refuses_before_detecting(data, monkeypatch):
    monkeypatch.setattr("modpres_widgets.detection.modules.grow", None)
    with pytest.raises(TypeError, match="power"):
        mp.Explorer.from_data(*data[:2], power=6)
    with pytest.raises(mp.InputError, match="Only in test"):
        mp.Explorer.from_data(data[0], data[1].add_prefix("other "))


def test_a_tree_alone_can_be_cut_and_selected_in(data):
    tree = mp.detect_modules(data[0], min_size=20)
    view = mp.Dendrogram(tree, selected="blue")
    assert view.tree is tree
    assert view.genes == list(tree.labels.index[tree.labels == "blue"])
    view.min_size = 60
    assert view.tree.labels.equals(tree.recut(min_size=60).labels)


def test_a_cohort_switches_the_study(data):
    reference, test, labels = data
    other = mp.simulate([80, 50, 30], background=120, samples=40, seed=5)[1]
    cohorts = mp.Cohorts(reference, {"first": test, "second": other}, labels)
    explorer = mp.Explorer(cohorts, beta=8)
    explorer.update(cohort="second", selected="M2")
    assert (explorer.cohort[1], explorer.selected, explorer.error) == ("second", ["M2"], "")
    assert_frame_equal(explorer.study.summary, cohorts.study("second").at(beta=8).summary)


def test_ready_made_networks_have_no_threshold(data):
    reference, test = (table.corr().abs() ** 6 for table in data[:2])
    explorer = mp.Explorer(mp.Preservation.from_adjacency(reference, test, data[2]), selected="M1")
    assert explorer.error == ""
    with pytest.raises(mp.InputError, match="no threshold"):
        explorer.beta = 8


def test_only_the_last_view_to_close_frees_the_results(study):
    explorer = mp.Explorer(study)
    table = mp.ModuleTable(explorer, beta=9)
    explorer.close()
    table.beta = 10
    cache, shown = table.state.results.cache, weakref.ref(table.study)
    assert len(cache) > 0
    table.close()
    assert len(cache) == 0
    with pytest.raises(mp.InputError, match="closed"):
        table.beta = 3
    del explorer, table
    gc.collect()
    assert shown() is None
    assert mp.ModuleTable(study).beta == 6
