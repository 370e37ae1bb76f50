"""How each module's eigengene goes with the samples' traits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import InputError, check_choice, warn
from modpres_widgets.data.ids import counted, listed
from modpres_widgets.display import Displayed
from modpres_widgets.network.correlation import correlate
from modpres_widgets.network.profiles import Profiles
from modpres_widgets.statistics import module_measures as measures
from modpres_widgets.statistics.preservation import Preservation
from modpres_widgets.statistics.significance import fdr
from modpres_widgets.statistics.trait_table import as_numbers, traits_by_sample
from modpres_widgets.work import Memo

_FEWEST_SAMPLES = 3
_VALUES = ("correlation", "n_samples", "p_value", "fdr")


class TraitCorrelation(Displayed):
    """The correlation of each module's eigengene with each trait, in the reference and the test.

    Pearson's r is over the n samples that have the trait, and its two-sided p is that of
    t = r·√((n − 2) / (1 − r²)), as in the module–trait tables of Langfelder and Horvath (2008),
    BMC Bioinformatics 9: 559. The FDR is Benjamini and Hochberg's, over all modules and traits of
    one set. The test eigengene is turned to agree with the reference's kME, so that a sign means
    the same in both.

    Parameters
    ----------
    traits
        A file, as for `read_samples`, or a table with a row for each sample, matched by id. Text
        with two values becomes one trait, such as "sex (M vs F)", and with up to eight, one for
        each against the rest. `skipped` names the other columns, each with its reason.
    test_traits
        The test's own table, where the same sample id means different samples in the two sets.
    sample_column
        The column of sample ids. By default, the index or column that holds most of them.

    Examples
    --------
    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.datasets.leukemia())
    >>> traits = mp.TraitCorrelation(study, mp.datasets.leukemia_traits()[["sex", "age"]])
    >>> list(traits.matrix("test"))
    ['sex (M vs F)', 'age']
    """

    def __init__(
        self,
        study: Preservation,
        traits: Any,
        *,
        test_traits: Any = None,
        sample_column: str | None = None,
    ) -> None:
        self.study = measures.check_study(study, "TraitCorrelation")
        self._profiles = {
            data: measures.profiles_of(getattr(study, data), "TraitCorrelation")
            for data in measures.DATA_SETS
        }
        samples = {data: getattr(study.data, data).index for data in measures.DATA_SETS}
        if test_traits is None:
            everyone = samples["reference"].union(samples["test"])
            parts = [traits_by_sample(traits, everyone, sample_column)] * 2
        else:
            parts = [
                traits_by_sample(table, ids, sample_column)
                for table, ids in zip((traits, test_traits), samples.values(), strict=True)
            ]
        for (data, ids), part in zip(samples.items(), parts, strict=True):
            if 0 < len(absent := ids.difference(part.index)) < len(ids):
                who = f"{counted(len(absent), 'sample')} of the {data}"
                warn(f"The traits have no row for {who}, which are left out: {listed(absent)}.")
        # Coded together, so that a text trait has the same contrast in both sets.
        rows = [part.reindex(ids) for part, ids in zip(parts, samples.values(), strict=True)]
        self.traits, self.skipped = as_numbers(_stacked(rows))
        self._memo = Memo()
        if self.traits.columns.empty:
            reasons = "".join(f" {name}: {why}." for name, why in list(self.skipped.items())[:5])
            raise InputError(f"None of the traits can be correlated.{reasons}")

    @property
    def table(self) -> pd.DataFrame:
        """`data, module, trait, correlation, n_samples, p_value, fdr, note`."""
        return pd.concat([self._in_set(data) for data in measures.DATA_SETS], ignore_index=True)

    def matrix(self, data: str = "reference", value: str = "correlation") -> pd.DataFrame:
        """Modules × traits: "correlation", "n_samples", "p_value" or "fdr" in one set."""
        check_choice("data", data, measures.DATA_SETS)
        check_choice("value", value, _VALUES)
        index, columns = measures.module_index(self.study.modules), self.traits.columns
        values = self._in_set(data)[value].to_numpy().reshape(len(index), len(columns))
        return pd.DataFrame(values, index, columns.rename("trait"), copy=True)

    def _in_set(self, data: str) -> pd.DataFrame:
        return self._memo.recall(data, lambda: self._correlate(data))

    def _correlate(self, data: str) -> pd.DataFrame:
        from scipy.special import stdtr

        modules, traits = self.study.modules, self.traits.loc[data]
        eigengenes = measures.module_eigengenes(self._profiles[data], modules).T
        if data == "test":
            profiles = self._profiles
            eigengenes = eigengenes * measures.agreeing_signs(
                profiles["reference"], profiles["test"], modules
            )
        n = traits.notna().sum().to_numpy()
        trait_notes = np.select(
            [n < _FEWEST_SAMPLES, ~(traits.max() > traits.min()).to_numpy()],
            [f"fewer than {_FEWEST_SAMPLES} samples have the trait", "the trait does not vary"],
            "",
        )
        module_notes = np.array(measures.size_notes(modules), dtype=str)[:, None]
        notes = np.where(module_notes != "", module_notes, trait_notes)
        r = correlate(Profiles.of(np.nan_to_num(eigengenes)), Profiles.of(traits))
        r = np.where(notes == "", np.clip(r, -1, 1), np.nan)
        freedom = np.maximum(n - 2, 1)
        with np.errstate(divide="ignore"):
            p = 2 * stdtr(freedom, -np.abs(r) * np.sqrt(freedom / (1 - r * r)))
        columns = dict(zip(_VALUES, (r, np.broadcast_to(n, r.shape), p, fdr(p)), strict=True))
        index = pd.MultiIndex.from_product(
            [[data], modules.names, traits.columns], names=["data", "module", "trait"]
        )
        flat = {name: values.ravel() for name, values in (columns | {"note": notes}).items()}
        return pd.DataFrame(flat, index).reset_index()

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        table = self.table.set_index(["module", "trait"])
        both = pd.concat(
            [
                table.loc[table["data"] == data, ["correlation", "fdr"]].add_suffix(f"_{data}")
                for data in measures.DATA_SETS
            ],
            axis=1,
        )
        order = np.argsort(both.filter(like="fdr").min(axis=1).to_numpy(), kind="stable")
        notes = [f"The strongest of {len(both):,} pairs. For all, see .table and .matrix()."]
        notes += [f"Skipped {name!r}: {reason}." for name, reason in self.skipped.items()]
        return "Eigengene–trait correlations", both.iloc[order[:15]], notes


def _stacked(rows: list[pd.DataFrame]) -> pd.DataFrame:
    """The two sets' rows in one table, where a trait that only one set has keeps its type."""
    index = pd.concat([part[[]] for part in rows], keys=measures.DATA_SETS).index
    columns = {}
    for name in rows[0].columns.union(rows[1].columns, sort=False):
        known = {
            data: part[name].dropna()
            for data, part in zip(measures.DATA_SETS, rows, strict=True)
            if name in part and part[name].notna().any()
        }
        columns[name] = pd.concat(known).reindex(index) if known else np.nan
    return pd.DataFrame(columns, index).rename_axis(["data", "sample"])
