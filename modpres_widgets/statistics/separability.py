"""How distinct each pair of modules is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from modpres_widgets.data.errors import check_choice
from modpres_widgets.data.ids import listed
from modpres_widgets.data.modules import Modules
from modpres_widgets.display import Displayed
from modpres_widgets.network.arrays import Floats
from modpres_widgets.network.networks import Network
from modpres_widgets.statistics import module_measures as measures
from modpres_widgets.statistics.preservation import Preservation

KINDS = ("eigengene", "average")


def average_separability(network: Network, modules: Modules) -> Floats:
    """Modules × modules (Eq. 43). A gene that is in both is not paired with itself."""
    return measures.memo_for(modules, network).recall(
        "average separability", lambda: 1 - network.relative_densities(modules.members)
    )


class Separability(Displayed):
    """How distinct each pair of modules is, in the reference and in the test.

    ::

        eigengene   1 − cor(E₁, E₂)
        average     1 − (mean adjacency between the two) / √(meanAdj₁ · meanAdj₂)

    (Langfelder et al. 2011, PLoS Comput Biol 7(1): e1001057, Text S1, Eq. 19 and 43.) Near 0, two
    modules are one. `cutoff` is the separability below which they should be merged; 0.25 is the
    usual merge height. A study of adjacency matrices has only the average kind. Wherever `kind`
    is left out, it is the first of `kinds`.

    >>> import modpres_widgets as mp
    >>> reference, test, labels = mp.simulate([60, 30], negative=0)
    >>> labels[labels.index[labels == "M1"][:25]] = "half of M1"
    >>> separability = mp.Separability(mp.Preservation(reference, test, labels))
    >>> separability.to_merge()[["module", "module_b"]].to_numpy().tolist()
    [['half of M1', 'M1']]
    """

    def __init__(self, study: Preservation, *, cutoff: float = 0.25) -> None:
        self.study = measures.check_study(study, "Separability")
        self.cutoff = measures.check_between("cutoff", cutoff, 0, 2)
        self.kinds = KINDS[1:] if study.reference.profiles is None else KINDS
        self._names = measures.module_index(study.modules)

    def _values(self, kind: str | None, data: str) -> Floats:
        kind = kind or self.kinds[0]
        check_choice("kind", kind, KINDS)
        check_choice("data", data, (*measures.DATA_SETS, "difference"))
        if data == "difference":
            return self._values(kind, "test") - self._values(kind, "reference")
        network, modules = getattr(self.study, data), self.study.modules
        if kind == "average":
            values = average_separability(network, modules).copy()
        else:
            profiles = measures.profiles_of(network, "Eigengene separability")
            values = 1 - measures.eigengene_correlations(profiles, modules)
        np.fill_diagonal(values, 0 * np.abs(values.diagonal()))
        return values

    def matrix(self, kind: str | None = None, data: str = "reference") -> pd.DataFrame:
        """Modules × modules, in the "reference", the "test" or their "difference" (test − ref)."""
        return pd.DataFrame(self._values(kind, data), self._names, self._names.rename("module_b"))

    def order(self, kind: str | None = None, data: str = "reference") -> list[str]:
        """The modules as average linkage lines them up; for the difference, as in the reference."""
        from scipy.cluster.hierarchy import leaves_list, linkage

        values = self._values(kind, "reference" if data == "difference" else data)
        missing = np.isnan(values.diagonal())
        known = np.flatnonzero(~missing)
        if len(known) > 2:
            distances = values[np.ix_(known, known)][np.triu_indices(len(known), 1)]
            known = known[leaves_list(linkage(distances - distances.min(), "average"))]
        return [*self._names[known], *self._names[missing]]

    def to_merge(
        self, cutoff: float | None = None, *, kind: str | None = None, data: str = "reference"
    ) -> pd.DataFrame:
        """The pairs below `cutoff`, closest first: `module, module_b, separability`."""
        cutoff = self.cutoff if cutoff is None else measures.check_between("cutoff", cutoff, 0, 2)
        check_choice("data", data, measures.DATA_SETS)
        values = self._values(kind, data)
        close = self._pair_table(np.triu(values < cutoff, 1), {"separability": values})
        return close.sort_values("separability", kind="stable", ignore_index=True)

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair of modules, with each kind of separability in each set."""
        columns = {
            f"{kind}_{data}": self._values(kind, data)
            for kind in self.kinds
            for data in measures.DATA_SETS
        }
        return self._pair_table(~np.tri(len(self._names), dtype=bool), columns)

    def _pair_table(self, chosen: np.ndarray, matrices: dict[str, Floats]) -> pd.DataFrame:
        first, second = np.nonzero(chosen)
        columns = {name: values[first, second] for name, values in matrices.items()}
        return pd.DataFrame(
            {"module": self._names[first], "module_b": self._names[second], **columns}
        )

    def eigengenes(self, module: str, module_b: str) -> pd.DataFrame:
        """Two modules' eigengenes, to plot: `data, sample, eigengene, eigengene_b`."""
        modules, parts = self.study.modules, []
        for data in measures.DATA_SETS:
            profiles = measures.profiles_of(getattr(self.study, data), "An eigengene")
            vectors = measures.module_eigengenes(profiles, modules)
            columns = {
                "data": data,
                "sample": getattr(self.study.data, data).index,
                "eigengene": vectors[modules.position(module)],
                "eigengene_b": vectors[modules.position(module_b)],
            }
            parts.append(pd.DataFrame(columns))
        return pd.concat(parts, ignore_index=True)

    @property
    def table(self) -> pd.DataFrame:
        """By module: the separability from its closest module (at most 1), and which that is."""
        modules = self.study.modules
        table = pd.DataFrame({"size": modules.sizes}, self._names)
        notes = pd.Series(measures.size_notes(modules), self._names, dtype=str)
        for kind in self.kinds:
            for data in measures.DATA_SETS:
                values = self._values(kind, data)
                unlinked = np.isnan(values.diagonal())
                np.fill_diagonal(values, np.nan)
                others = pd.DataFrame(values, self._names, self._names).dropna(how="all")
                table[f"{kind}_{data}"] = others.min(axis=1).clip(upper=1)
                table[f"closest_{kind}_{data}"] = others.idxmin(axis=1)
                alone = table[f"{kind}_{data}"].isna()
                notes[(notes == "") & unlinked] = f"its genes have no links in the {data}"
                notes[(notes == "") & alone] = "there is no other module to compare it with"
        return table.assign(note=notes)

    def _display(self) -> tuple[str, pd.DataFrame, Sequence[str]]:
        close = self.to_merge()
        named = [f"{a} + {b}" for a, b in zip(close["module"], close["module_b"], strict=True)]
        advice = (
            f"Pairs to merge, with {self.kinds[0]} separability below {self.cutoff:g} in the "
            f"reference: {listed(named, 10) or 'none'}."
        )
        return "Separability from the closest module", self.table, [advice]
