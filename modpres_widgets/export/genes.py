"""The genes of modules as lists, and their links as edge lists for Cytoscape."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from modpres_widgets.data.errors import InputError
from modpres_widgets.export.tables import Destination, write_table
from modpres_widgets.statistics.module_detail import ModuleGenes
from modpres_widgets.statistics.preservation import Preservation

Chosen = str | Iterable[object] | None


def write_genes(study: Preservation, modules: Chosen, path: Destination) -> Path:
    """Write the genes of a module, of several, or with ``None`` of all; each module's hubs first.

    ``.txt`` has an id a line, to paste into other tools, and ``.gmt`` a module a line. ``.csv``,
    ``.tsv`` and ``.xlsx`` have a row a gene, with its module, kME, kIM and annotation.

    >>> import tempfile
    >>> import modpres_widgets as mp
    >>> study = mp.Preservation(*mp.simulate([50, 30]))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     len(write_genes(study, "M2", f"{folder}/M2.txt").read_text().split())
    30
    """
    path, names = Path(path), _names(study, modules)
    suffix = path.suffix.lower()
    if suffix not in (".txt", ".gmt", ".csv", ".tsv", ".xlsx"):
        raise InputError(f"End the name {path.name!r} in .txt, .gmt, .csv, .tsv or .xlsx.")
    tables = {name: ModuleGenes(study, name).table for name in names}
    if suffix == ".txt":
        lines = [[gene] for gene in dict.fromkeys(g for t in tables.values() for g in t.index)]
    elif suffix == ".gmt":
        lines = [[name, study.data.names[0], *table.index] for name, table in tables.items()]
    else:
        table = pd.concat(tables, names=["module", "gene"]).swaplevel()
        own = {name: f"{name} (annotation)" for name in table.index.names}
        return write_table(table.rename(columns=own), path)
    for field in (field for line in lines for field in line):
        if set(field) & set("\t\r\n"):
            raise InputError(f"{field!r} has a tab or a line break in it. Write .csv or .xlsx.")
    path.write_bytes("".join("\t".join(line) + "\n" for line in lines).encode())
    return path


def edge_list(
    study: Preservation,
    modules: Chosen,
    *,
    data: str = "reference",
    min_adjacency: float = 0,
    max_edges: int = 10_000,
) -> pd.DataFrame:
    """The strongest links within each module: ``source, target, weight, module``.

    ``weight`` is the adjacency in the ``"reference"`` or ``"test"`` data, at the study's β. Each
    module gives at most ``max_edges`` links.

    >>> import modpres_widgets as mp
    >>> edge_list(mp.Preservation(*mp.simulate([50, 30])), None, max_edges=100).shape
    (200, 4)
    """
    parts = [
        ModuleGenes(study, name)
        .edges(data, min_adjacency=min_adjacency, max_edges=max_edges)
        .assign(module=name)
        for name in _names(study, modules)
    ]
    edges = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
    return edges.rename(columns={"gene": "source", "gene_b": "target", "adjacency": "weight"})


def write_edges(
    study: Preservation,
    modules: Chosen,
    path: Destination,
    *,
    data: str = "reference",
    min_adjacency: float = 0,
    max_edges: int = 10_000,
) -> Path:
    """Write ``edge_list`` as a table, such as ``.tsv`` for Cytoscape's Import Network from File."""
    edges = edge_list(study, modules, data=data, min_adjacency=min_adjacency, max_edges=max_edges)
    return write_table(edges, path)


def _names(study: Preservation, modules: Chosen) -> list[str]:
    known = study.modules
    wanted = known.names if modules is None else modules
    several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    names = [known.names[known.position(name)] for name in (wanted if several else [wanted])]
    if not names:
        raise InputError("There is no module to write. Name one, or pass None for all.")
    return list(dict.fromkeys(names))
