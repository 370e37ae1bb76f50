"""Which genes of a module keep their place in it, and which pairs change most."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from modpres_widgets.display import Displayed
from modpres_widgets.network.arrays import Floats, Positions
from modpres_widgets.network.correlation import correlate
from modpres_widgets.network.eigengenes import eigengene, kme
from modpres_widgets.network.profiles import Profiles, unit_length
from modpres_widgets.network.tiles import Pairs
from modpres_widgets.statistics.module_measures import check_study, profiles_of
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.settings import whole_number
from modpres_widgets.work import Memo, checkpoint, run_batches, single_threaded_blas

STATUSES = ("kept", "weakened", "lost", "unclear")
# A member correlates with the rest by this much, and by more than 99% of unrelated genes would.
_LEAST_MEMBERSHIP = 0.3
_MEMBER_Z = 2.33
# A fall is beyond sampling noise, and leaves less than this share of the membership.
_FALL_Z = -2
_FALL_TO = 0.75


class GeneChanges(Displayed):
    """Rank each module's genes, and gene pairs, by how far their correlations moved.

    A gene's membership is its correlation with the sum of the module's *other* genes, each
    weighted by its kME in the reference, and is signed so that the reference's is positive. It is
    close to kME, but stays near 0 where a module has dissolved. Genes and pairs are ranked by ::

        z = (atanh r_test − atanh r_reference) / √(1/(n_reference − 3) + 1/(n_test − 3))

    (Fisher 1921, Metron 1: 3), with n the samples in which they were measured. These rankings are
    descriptive: genes were put in a module because they fitted it, so z gives no p-value.

    A gene is a member in a data set if its membership is at least 0.3 and beyond chance there. It
    has fallen if z < −2 and it keeps under three quarters of its membership. Its `status` is
    "kept" (a member in both), "weakened" (fallen, but still a member), "lost" (fallen, and a
    member no more) or "unclear". The kept genes are the preserved core. β plays no part.

    >>> import modpres_widgets as mp
    >>> reference, test, labels = mp.simulate([30], correlation=0.6, scrambled=0.2, background=30)
    >>> changes = mp.GeneChanges(mp.Preservation(reference, test, labels))
    >>> set(changes.genes("M1")["gene"][:6]) == set(test.attrs["scrambled"])
    True
    >>> len(changes.core("M1")), len(changes.pairs("M1", top=5))
    (24, 5)
    """

    note = (
        "These rankings are descriptive, not tests: genes were put in a module because they "
        "fitted it in the reference, so some fall is to be expected. Genes that run against the "
        "module in the reference are reversed first."
    )

    def __init__(self, study: Preservation) -> None:
        self.study = check_study(study, "GeneChanges")
        self._modules, self._names = study.modules, study.data.names
        self._reference = profiles_of(study.reference, "A ranking of changed genes")
        self._test = profiles_of(study.test, "A ranking of changed genes")
        self._tables = Memo()

    def genes(self, module: object) -> pd.DataFrame:
        """The module's genes, the most lost first.

        Columns: `module, gene, membership_reference, membership_test, change, z, status, core`.
        """
        position = self._modules.position(module)
        return self._tables.recall(position, lambda: self._rank_genes(position)).copy()

    def core(self, module: object) -> list[str]:
        """The genes that keep their membership, the firmest in both data sets first."""
        genes = self.genes(module)
        firmness = genes[["membership_reference", "membership_test"]].min(axis=1)[genes["core"]]
        return genes["gene"][firmness.sort_values(ascending=False, kind="stable").index].tolist()

    def pairs(self, module: object, top: int = 100) -> pd.DataFrame:
        """The `top` pairs of the module's genes by the size of z.

        Columns: `gene_a, gene_b, cor_reference, cor_test, change, z`. No genes × genes matrix is
        held, however large the module.
        """
        top, genes = whole_number("top", top, 1), self._modules[module]
        first, second = (
            side.astype(np.float32).take(genes) for side in (self._reference, self._test)
        )
        shares = Pairs.of(first).shares()
        found = run_batches(
            _most_changed_pairs, (first, second, top), shares, label="Comparing pairs"
        )
        a, b, reference, test, z = _largest(np.hstack(list(found)), top)
        ids = self._modules.genes[genes]
        return pd.DataFrame(
            {
                "gene_a": ids[a.astype(int)],
                "gene_b": ids[b.astype(int)],
                "cor_reference": reference,
                "cor_test": test,
                "change": test - reference,
                "z": z,
            }
        )

    @property
    def table(self) -> pd.DataFrame:
        """`genes` of every module."""
        tables = [self.genes(name) for name in self._modules.names]
        filled = [table for table in tables if len(table)]
        return pd.concat(filled or [self._describe("", np.zeros(0, np.intp))], ignore_index=True)

    @property
    def summary(self) -> pd.DataFrame:
        """Modules × statuses: how many genes have each."""
        table = self.table
        counts = pd.crosstab(table["module"], table["status"]).rename_axis(columns=None)
        names = pd.Index(self._modules.names, name="module")
        return counts.reindex(index=names, columns=STATUSES, fill_value=0)

    def _rank_genes(self, position: int) -> pd.DataFrame:
        checkpoint()
        table = self._describe(self._modules.names[position], self._modules.members[position])
        return table.sort_values("z", kind="stable", ignore_index=True)

    def _describe(self, module: str, genes: Positions) -> pd.DataFrame:
        sides = self._reference.take(genes), self._test.take(genes)
        reference = test = np.full(len(genes), np.nan)
        if len(genes) > 1:
            with single_threaded_blas():
                weights = kme(sides[0], eigengene(sides[0]))
                reference, test = (_with_the_rest(side, weights) for side in sides)
            reference, test = np.abs(reference), np.where(reference < 0, -test, test)
        n_reference, n_test = (side.n_samples - side.gap_counts for side in sides)
        z = _fisher_z(reference, test, n_reference, n_test)
        was, stays = _is_member(reference, n_reference), _is_member(test, n_test)
        fallen = (z < _FALL_Z) & (test < _FALL_TO * reference)
        cases = [was & stays & ~fallen, was & stays, was & fallen]
        return pd.DataFrame(
            {
                "module": module,
                "gene": self._modules.genes[genes],
                "membership_reference": reference,
                "membership_test": test,
                "change": test - reference,
                "z": z,
                "status": np.select(cases, STATUSES[:3], STATUSES[3]),
                "core": cases[0],
            }
        )

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        more = "For one module, see .genes(module), .core(module) and .pairs(module)."
        return f"Genes by their fate, {' → '.join(self._names)}", self.summary, [self.note, more]


def _with_the_rest(profiles: Profiles, weights: Floats) -> Floats:
    """Each gene's correlation with the weighted sum of the others."""
    rest = unit_length(weights @ profiles.z - weights[:, None] * profiles.z)
    singly = profiles.take(np.arange(profiles.n_genes)[:, None])
    return correlate(singly, Profiles(rest[:, None], None, profiles.centred))[:, 0, 0]


def _fisher(r: Floats) -> Floats:
    return np.arctanh(r.clip(-0.9999, 0.9999))


def _variance(samples: Floats) -> Floats:
    """Of a correlation's atanh; infinite for three samples or fewer."""
    with np.errstate(divide="ignore"):
        return 1 / np.maximum(samples - 3, 0)


def _fisher_z(reference: Floats, test: Floats, n_reference: Floats, n_test: Floats) -> Floats:
    spread = np.sqrt(_variance(n_reference) + _variance(n_test))
    return (_fisher(test) - _fisher(reference)) / spread


def _is_member(membership: Floats, samples: Floats) -> np.ndarray:
    chance = np.tanh(_MEMBER_Z * np.sqrt(_variance(samples)))
    return membership > np.maximum(chance, _LEAST_MEMBERSHIP)


def _shared_samples(a: Profiles, b: Profiles) -> Floats:
    if a.gaps is None and b.gaps is None:
        return np.array(a.n_samples, a.z.dtype)
    shared = a.n_samples - a.gap_counts[:, None] - b.gap_counts
    if a.gaps is None or b.gaps is None:
        return shared
    return shared + np.matmul(a.gaps, b.gaps.T, dtype=a.z.dtype)


def _largest(pairs: Floats, top: int) -> Floats:
    """Of columns (a, b, r_reference, r_test, z), those with the largest |z|; ties by gene."""
    return pairs[:, np.lexsort((pairs[1], pairs[0], -np.abs(pairs[4])))[:top]]


def _most_changed_pairs(shared: tuple[Profiles, Profiles, int], strips: list[slice]) -> Floats:
    reference, test, top = shared
    best: Floats = np.empty((5, 0))
    least = 0.0
    for rows, columns, r_reference in Pairs.of(reference).tiles(strips):
        r_test = correlate(test.take(rows), test.take(columns))
        counts = (
            _shared_samples(each.take(rows), each.take(columns)) for each in (reference, test)
        )
        z = _fisher_z(r_reference, r_test, *counts)
        size = np.abs(z)
        if rows == columns:
            size[np.tri(len(size), dtype=bool)] = -1
        if not least and size.size > top:
            least = max(float(np.partition(size, -top, axis=None)[-top]), 0)
        a, b = at = np.nonzero(size >= least)
        found = [a + rows.start, b + columns.start, r_reference[at], r_test[at], z[at]]
        best = _largest(np.hstack([best, found]), top)
        if best.shape[1] == top:
            least = abs(best[4, -1])
    return best
