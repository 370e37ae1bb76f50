"""The one expression table that detection works on."""

from typing import Any

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.match import Matched, match


def usable_expression(expression: Any, genes_in: str | None) -> Matched:
    """The usable genes and samples, sorted by id, so that their order in the table is moot."""
    if genes_in == "rows":
        expression = expression.T
    data = match(expression, None, None)
    n_samples, n_genes = data.reference.shape
    if genes_in is None and n_samples >= 200 and n_samples > 2 * n_genes and n_genes < 1500:
        raise InputError(
            f"This table would have {n_samples:,} samples and only {n_genes:,} genes, so it looks "
            'transposed. Pass genes_in="rows" if each row is a gene, or genes_in="columns" if '
            "the table is right as it is."
        )
    return data
