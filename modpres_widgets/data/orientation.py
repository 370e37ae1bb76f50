"""Whether a table has its genes in rows or in columns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from modpres_widgets.data.mismatch import ID_TYPES, id_type
from modpres_widgets.data.selection import select
from modpres_widgets.data.vocabulary import names_genes, names_samples, shape_of

_GENE_IDS = ID_TYPES | {"numbered": r"(?i:gene|probe|protein)[ ._-]?\d+|g\d+"}
del _GENE_IDS["UniProt ids"]  # P10001 may as well be a patient
_SAMPLE_IDS = {
    "archive": r"(GSM|[SED]RR|SAMN)\d+.*|(TCGA|GTEX)[-.].+|[ACGT]{12,}.*",
    "numbered": r"(?i:sample|patient|subject|donor|mouse|cell)[ ._-]?\d+|[sS]\d+",
}


@dataclass(frozen=True)
class Orientation:
    genes_in_rows: bool
    reason: str
    is_guess: bool = False

    def __str__(self) -> str:
        return f"genes in {'rows' if self.genes_in_rows else 'columns'}, {self.reason}"


def find_orientation(
    table: pd.DataFrame,
    *,
    from_file: bool,
    genes_in: str | None = None,
    samples: Any = None,
    genes: Any = None,
    label_ids: pd.Index | None = None,
) -> Orientation:
    """Go by the best evidence there is. The axes of `table` are text."""
    rows, columns = table.index, table.columns
    if genes_in is not None:
        return Orientation(genes_in == "rows", "as stated")
    for option, wanted, sign in [("samples", samples, -1), ("genes", genes, 1)]:
        if wanted is not None:
            in_rows, in_columns = select(rows, wanted), select(columns, wanted)
            lead = int(in_rows.sum()) - int(in_columns.sum())
            # A pattern may catch the odd gene, or both axes whole as "*" does.
            is_list = not isinstance(wanted, str)
            if lead and (is_list or not (in_rows.any() and in_columns.any())):
                return Orientation(sign * lead > 0, f"by {option}=")
    if label_ids is not None:
        lead = int(rows.isin(label_ids).sum()) - int(columns.isin(label_ids).sum())
        if lead:
            return Orientation(lead > 0, "by the ids of the labels")

    if {rows.name, columns.name} == {"gene", "sample"}:
        is_guess = bool(table.attrs.get("orientation_is_guess"))
        return Orientation(rows.name == "gene", "by the names of the axes", is_guess)
    if lead := _likeness_to_genes(rows) - _likeness_to_genes(columns):
        return Orientation(lead > 0, "by the look of the ids")
    if lead := _named_as_genes(rows) - _named_as_genes(columns):
        # Some portals write "sample" above the gene ids, meaning the header row.
        is_guess = lead < 0 and len(rows) > max(1000, 5 * len(columns))
        return Orientation(lead > 0, "by the heading of the ids", is_guess)
    if any(map(names_genes, columns[:10])) and not any(map(names_samples, columns[:10])):
        return Orientation(True, "by its annotation columns")
    return _by_shape(rows, columns, from_file)


def _likeness_to_genes(ids: pd.Index) -> int:
    return bool(id_type(ids, _GENE_IDS)) - bool(id_type(ids, _SAMPLE_IDS))


def _named_as_genes(ids: pd.Index) -> int:
    return names_genes(ids.name) - names_samples(ids.name)


def _by_shape(rows: pd.Index, columns: pd.Index, from_file: bool) -> Orientation:
    """Genes outnumber samples, as a rule. Files have them in rows, and DataFrames in columns."""
    in_rows = len(rows) > len(columns) or (from_file and len(rows) == len(columns))
    genes, samples = (rows, columns) if in_rows else (columns, rows)
    if from_file:
        is_lopsided = len(genes) >= max(500, 3 * len(samples))
        is_guess = not (is_lopsided or (in_rows and len(samples) < 200))
    else:
        is_guess = in_rows
    # Symbols differ in more than a number, and sample names seldom do.
    is_guess |= len(samples) >= 20 and _variety(samples) > 0.5 and _variety(genes) < 0.1
    return Orientation(in_rows, "by its shape", is_guess)


def _variety(ids: pd.Index) -> float:
    probe = ids[:: max(1, len(ids) // 100)]
    return len(set(map(shape_of, probe))) / len(probe)
