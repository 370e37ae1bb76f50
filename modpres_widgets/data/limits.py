"""How large an input may be."""

from modpres_widgets.data.errors import InputError

MAX_GENES = 500_000
MAX_SAMPLES = 1_000_000
MAX_VALUES = 2_000_000_000  # 16 GB as float64
MAX_FILE_BYTES = 20 * 10**9
MAX_LIST_ROWS = 10_000_000  # labels and mappings, which may list a gene many times

_REMEDY = "Keep the genes and samples that you need, or sum single cells into pseudobulk samples."


def check_size(source: str, genes: int, samples: int) -> None:
    """Refuse an expression table beyond the limits."""
    for count, limit, what in [
        (genes, MAX_GENES, "genes"),
        (samples, MAX_SAMPLES, "samples"),
        (genes * samples, MAX_VALUES, "values"),
    ]:
        if count > limit:
            raise InputError(f"{source} has {count:,} {what}; the limit is {limit:,}. {_REMEDY}")


def check_shape(source: str, rows: int, columns: int) -> None:
    """Refuse a table that is beyond the limits whichever way round it is."""
    if max(rows, columns) > MAX_SAMPLES or rows * columns > MAX_VALUES:
        raise InputError(
            f"{source} has {rows:,} rows or more, and {columns:,} columns. The limits are "
            f"{MAX_GENES:,} genes, {MAX_SAMPLES:,} samples and {MAX_VALUES:,} values. {_REMEDY}"
        )
