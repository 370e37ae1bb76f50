"""Is the change test valid and sensitive, and does the gene ranking find scrambled genes?

Run it whole, or one part with `--part`. Calibration splits one cohort at random, so that no
module has changed, and finds the modules in the reference half, among a fresh sample of genes.
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans2
from scipy.stats import mannwhitneyu

import modpres_widgets as mp
from benchmarks.common import all_leukemia_probes, mouse_liver, print_table, seconds
from modpres_widgets.work import watch

GENES = 1000
# P-values in steps of 0.005, which is enough to count those of at most 0.05.
SHUFFLES = 399


def k_means(expression: pd.DataFrame) -> pd.Series:
    scores = ((expression - expression.mean()) / expression.std()).fillna(0)
    return pd.Series(
        kmeans2(scores.T.to_numpy(), 12, minit="points", seed=0)[1] + 1, scores.columns
    )


METHODS: dict[str, Callable[[pd.DataFrame], pd.Series]] = {
    "default": lambda expression: mp.detect_modules(expression).labels,
    "fine": lambda expression: (
        mp.detect_modules(
            expression, network="signed", min_size=10, deep_split=4, merge_height=0, assign="none"
        ).labels
    ),
    "k-means": k_means,
}
COHORTS: dict[str, Callable[[], pd.DataFrame]] = {
    "liver": lambda: mouse_liver()[0],
    "leukemia": lambda: mp.most_variable(all_leukemia_probes()[0], 4000),
    "simulated": lambda: mp.simulate([150] * 6, samples=1000, background=1100)[0],
}


def random_splits(
    cohort: pd.DataFrame, samples: int, rng: np.random.Generator, genes: int = GENES
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    while True:
        drawn = cohort.sample(genes, axis=1, random_state=rng).sample(2 * samples, random_state=rng)
        yield drawn.iloc[:samples], drawn.iloc[samples:]


def false_positives(
    cohort: pd.DataFrame, samples: int, method: str, tests: int, seed: int, genes: int = GENES
) -> dict[str, float]:
    """The percentage of unchanged modules with p ≤ 0.05."""
    rng, found = np.random.default_rng(seed), []
    for number, (reference, test) in enumerate(random_splits(cohort, samples, rng, genes)):
        labels = METHODS[method](reference)
        moved = test * rng.lognormal(0, 1, genes) + rng.normal(0, 5, genes)
        runs = {
            "default": (test, False),
            "shifted and rescaled": (moved, False),
            "modules held fixed": (test, True),
        }
        p_values = {
            name: mp.ChangeTest(
                reference, other, labels, n_resamples=SHUFFLES, seed=number, independent=fixed
            ).table["p_value"]
            for name, (other, fixed) in runs.items()
        }
        found.append(pd.DataFrame(p_values).dropna())
        if sum(map(len, found)) >= tests:
            break
    table = pd.concat(found)
    return {"splits": len(found), "tests": len(table), **(100 * (table <= 0.05).mean())}


def independent_false_positives(samples: int, tests: int, seed: int) -> dict[str, float]:
    """The same for `independent=True`: female modules in random splits of the males."""
    _, male, labels = mouse_liver()
    male = male[labels.index]
    rng, found = np.random.default_rng(seed), []
    for number, halves in enumerate(random_splits(male, samples, rng)):
        drawn = labels[halves[0].columns]
        change = mp.ChangeTest(*halves, drawn, n_resamples=SHUFFLES, seed=number, independent=True)
        found += change.table["p_value"].dropna().tolist()
        if len(found) >= tests:
            break
    return {"tests": len(found), "false positives": 100 * np.mean(np.array(found) <= 0.05)}


def power(runs: int, seed: int, *, detect: bool) -> dict[str, float]:
    """How often a module of 100 genes, halved from 0.6, is found among four that stay."""
    rows = []
    for number in range(seed * runs, (seed + 1) * runs):
        reference, test, truth = mp.simulate(
            [100] * 5, correlation=0.6, test_correlation=[0.3] + [0.6] * 4, seed=number
        )
        labels = mp.detect_modules(reference).labels if detect else truth
        halved = labels[truth.index[truth == "M1"]].mode()[0]
        table = mp.ChangeTest(reference, test, labels, seed=number).table
        rows.append(
            {
                "p ≤ 0.05": table.loc[halved, "p_value"] <= 0.05,
                "called weakened": table.loc[halved, "verdict"] == "weakened",
                "others called": (table.drop(halved)["verdict"] != "no evidence of change").mean(),
            }
        )
    return {"runs": runs, **(100 * pd.DataFrame(rows).mean())}


def ranking_auc(
    reference: pd.DataFrame, test: pd.DataFrame, labels: pd.Series, seed: int
) -> pd.Series:
    """By module: how well the ranking finds a third of its genes, scrambled in the test set."""
    rng = np.random.default_rng(seed)
    scrambled = labels.groupby(labels).sample(frac=1 / 3, random_state=rng).index
    test = test.copy()
    test[scrambled] = rng.permuted(test[scrambled].to_numpy(), axis=0)

    def auc(genes: pd.DataFrame) -> float:
        hit, place = genes["gene"].isin(scrambled).to_numpy(), np.arange(len(genes))
        return mannwhitneyu(place[~hit], place[hit]).statistic / hit.sum() / (~hit).sum()

    changes = mp.GeneChanges(mp.Preservation(reference, test, labels))
    return pd.Series({name: auc(genes) for name, genes in changes.table.groupby("module")})


def report_calibration(options: argparse.Namespace) -> None:
    cohorts = {name: COHORTS[name]() for name in options.cohort}
    print_table(
        "Unchanged modules with p ≤ 0.05, %; the target is at most 7.5",
        (
            {"cohort": name, "samples": samples, "found by": method}
            | false_positives(cohort, samples, method, options.tests, options.seed)
            for name, cohort in cohorts.items()
            for samples in options.samples
            for method in options.method
        ),
    )


def report_independent(options: argparse.Namespace) -> None:
    print_table(
        "independent=True, with modules from other mice: p ≤ 0.05, %",
        (
            {"samples": samples} | independent_false_positives(samples, options.tests, options.seed)
            for samples in options.samples
        ),
    )


def report_power(options: argparse.Namespace) -> None:
    print_table(
        "Correlations halved from 0.6, 100 genes, 60 samples a group, %; the target is 90",
        (
            {"labels": name} | power(options.runs, options.seed, detect=name == "detected")
            for name in options.labels
        ),
    )


def report_ranking(options: argparse.Namespace) -> None:
    female, male, labels = mouse_liver()
    data = {
        "simulated": mp.simulate([100] * 10, seed=options.seed),
        "liver, female halves": (female.iloc[::2], female.iloc[1::2], labels),
        "liver, female → male": (female, male, labels),
    }
    aucs = {name: ranking_auc(*each, options.seed) for name, each in data.items()}
    print_table(
        "AUC of the gene ranking, a third of each module scrambled; the target is 0.95",
        (
            {"data": name, "median": auc.median(), "lowest": auc.min()}
            | {"modules below 0.95": " ".join(auc.index[auc <= 0.95])}
            for name, auc in aucs.items()
        ),
    )


def report_time(_: argparse.Namespace) -> None:
    data = mouse_liver()
    study = mp.Preservation(*data)
    work = {
        "Preservation": lambda: study.summary,
        "ChangeTest": lambda: mp.ChangeTest(*data),
        "ChangeTest, independent": lambda: mp.ChangeTest(*data, independent=True),
        "Expectations": lambda: mp.Expectations(study),
        "Expectations, new β": lambda: mp.Expectations(study.at(beta=8)),
        "GeneChanges": lambda: mp.GeneChanges(study).table,
    }
    times = {name: seconds(each) for name, each in work.items()}
    print_table(
        "Mouse liver",
        (
            {"work": name, "seconds": time, "× Preservation": time / times["Preservation"]}
            for name, time in times.items()
        ),
    )


PARTS = {
    "calibration": report_calibration,
    "independent": report_independent,
    "power": report_power,
    "ranking": report_ranking,
    "time": report_time,
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = {"part": PARTS, "cohort": COHORTS, "method": METHODS, "labels": ["true", "detected"]}
    for name, known in choices.items():
        parser.add_argument(f"--{name}", nargs="+", choices=list(known), default=list(known))
    parser.add_argument("--samples", nargs="+", type=int, default=[20, 60], help="in each group")
    parser.add_argument("--tests", type=int, default=500, help="module tests in each condition")
    parser.add_argument("--runs", type=int, default=100, help="simulations for the power")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)
    with watch():
        for part in options.part:
            PARTS[part](options)


if __name__ == "__main__":
    main()
