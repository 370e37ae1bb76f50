"""How bad or surprising input is announced."""

import inspect
import warnings
from collections.abc import Collection


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class InputWarning(UserWarning):
    """Input that was used, but not all of it, or not in the obvious way."""


def warn(message: str) -> None:
    """Issue an `InputWarning` that points at the user's line, not at ours."""
    package = __name__.partition(".")[0]
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == package:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, InputWarning, stacklevel=level)


def check_choice(option: str, value: object, choices: Collection[str | None]) -> None:
    """Raise unless `value` is one of `choices`."""
    if not isinstance(value, str | None) or value not in choices:
        allowed = ", ".join(repr(choice) for choice in choices if choice is not None)
        raise InputError(f"{option}={value!r} is unknown. Use one of {allowed}.")
