"""Choosing genes or samples by a list or a pattern."""

import re
from fnmatch import translate
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_list_like

from modpres_widgets.data.errors import InputError
from modpres_widgets.data.ids import as_ids, listed


def select(ids: pd.Index, wanted: Any) -> NDArray[np.bool_]:
    """Which ids are in a list, fit a pattern such as "F2_*", or hold a compiled regex."""
    if isinstance(wanted, str):
        wanted = re.compile(rf"\A(?:{translate(wanted)}|{re.escape(wanted)}\Z)")
    if isinstance(wanted, re.Pattern):
        return np.array([bool(wanted.search(name)) for name in ids.tolist()], dtype=bool)
    if not is_list_like(wanted):
        raise InputError(f"Choose by a list of ids or a pattern such as 'F2_*', not by {wanted!r}.")
    return ids.isin(as_ids(wanted))


def select_all(ids: pd.Index, wanted: Any, option: str, source: str) -> NDArray[np.bool_]:
    """As `select`, but every id of a list must be there, and a pattern must fit something."""
    chosen = select(ids, wanted)
    if is_list_like(wanted) and len(absent := as_ids(wanted).difference(ids, sort=False)):
        raise InputError(
            f"{option}= lists {listed(absent)}, which {source} lacks. It has {listed(ids, 10)}."
        )
    if not chosen.any():
        raise InputError(
            f"{option}={wanted!r} matches nothing in {source}, which has {listed(ids, 10)}. In a "
            "pattern, * stands for any text; for a regular expression, pass re.compile(...)."
        )
    return chosen
