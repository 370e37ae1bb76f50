"""Refuse a tree that would not fit in memory, rather than have the kernel killed."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

from modpres_widgets.data.errors import InputError

# Two float32 matrices at a time; at the end, one of them and the condensed float64 distances.
BYTES_PER_PAIR = 8
_SPARE_BYTES = 300e6
_MEMBERSHIP, _CONTROL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def check_memory(n_genes: int) -> None:
    needed, free = BYTES_PER_PAIR * n_genes**2, free_memory()
    usable = max(free - _SPARE_BYTES, free / 2, 0)
    if needed > usable:
        fitting = int(math.sqrt(usable / BYTES_PER_PAIR)) // 100 * 100
        raise InputError(
            f"Clustering {n_genes:,} genes needs {needed / 1e9:.1f} GB of memory, and "
            f"{usable / 1e9:.1f} GB can be spared: enough for {fitting:,} genes. Keep the most "
            f"variable with mp.most_variable(expression, {fitting}), or use a larger machine."
        )


def free_memory() -> int:
    """Bytes that this process may still take, on the machine and within any limit set on it."""
    held = psutil.Process().memory_info().rss
    return min([psutil.virtual_memory().available, *(limit - held for limit in _limits())])


def _limits() -> Iterator[int]:
    """Containers, JupyterHub and SLURM set their limits by control groups, which psutil ignores."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controller, path = line.split(":", 2)
        name = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller)
        group = Path(path.lstrip("/"))
        for level in (group, *group.parents) if name else ():
            file = _CONTROL_GROUPS / controller / level / str(name)
            if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdigit():
                yield int(limit)
