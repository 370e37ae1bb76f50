"""One function a chart: tables in, a ``Figure`` out, whose ``to_altair()`` is plain Altair."""

from .against_size import preservation
from .colours import module_colour
from .figure import Figure

__all__ = ["Figure", "module_colour", "preservation"]
