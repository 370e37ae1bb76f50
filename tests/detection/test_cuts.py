import numpy as np
import pandas as pd
import pytest

from modpres_widgets.detection.cut_settings import CutSettings
from modpres_widgets.detection.names import label_numbers
from modpres_widgets.detection.steps import cut_branches
from modpres_widgets.detection.tree import GeneTree
from tests.detection.oracles import example, from_r, overlap, partition, without_diagonal

SIMILARITIES = {
    "simulated": lambda: overlap(from_r("simulated").corr().to_numpy() ** 6),
    "b_cell": lambda: overlap(((1 + np.corrcoef(example("b_cell", 4).T)) / 2) ** 12),
    "t_cell": lambda: without_diagonal(np.corrcoef(example("t_cell", 5).T) ** 2),
}


@pytest.fixture(scope="module", params=SIMILARITIES)
def tree_and_answers(request):
    similarity = SIMILARITIES[request.param]()
    genes = np.random.default_rng(0).permutation(len(similarity))
    return GeneTree.of(similarity[np.ix_(genes, genes)], genes), from_r(f"cuts_{request.param}")


def test_tree_is_that_of_hclust(tree_and_answers):
    tree, answers = tree_and_answers
    np.testing.assert_allclose(tree.linkage[:, 2], answers["height"][1:], atol=1e-12)
    np.testing.assert_array_equal(tree.leaf_order, answers["order"] - 1)


@pytest.mark.parametrize("cut", ["hybrid", "tree", "height"])
def test_partition_is_that_of_r_at_every_setting(tree_and_answers, cut):
    tree, answers = tree_and_answers
    answers = answers.filter(regex=f"^{cut}_")
    assert answers.to_numpy().max() > 1
    for name, expected in answers.items():
        _, size, split, assign, height = name.split("_")
        settings = CutSettings(
            cut=cut,
            min_size=int(size),
            deep_split=split == "True" or int(split),
            assign=assign,
            cut_height=None if height == "auto" else float(height),
        )
        numbers = label_numbers(cut_branches(tree, settings), tree.n_genes) + 1
        assert partition(pd.Series(numbers, expected.index)) == partition(expected), name
