"""Takes over a second off the first view.

Altair imports jsonschema, which imports rfc3987_syntax if JupyterLab has installed it, which builds
dozens of parsers on the spot. They check only the "iri" formats, which no chart uses.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

_SLOW = "rfc3987_syntax"


def import_jsonschema() -> None:
    """Import jsonschema such that it builds those parsers on their first use instead."""
    if "jsonschema" in sys.modules or _SLOW in sys.modules or find_spec(_SLOW) is None:
        return

    def is_valid_syntax(*arguments: Any) -> Any:
        return import_module(_SLOW).is_valid_syntax(*arguments)

    sys.modules[_SLOW] = deferring = ModuleType(_SLOW)
    vars(deferring)["is_valid_syntax"] = is_valid_syntax
    try:
        import_module("jsonschema")
    finally:
        del sys.modules[_SLOW]
