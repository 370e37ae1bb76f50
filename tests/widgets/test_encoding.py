import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from modpres_widgets.widgets.encoding import cells, to_json


@given(st.lists(st.floats(), min_size=1, max_size=8))
def test_numbers_keep_six_digits_at_any_scale_and_the_rest_is_null(numbers):
    sent = json.loads(to_json(cells(pd.Series(numbers, dtype=float))), parse_constant=pytest.fail)
    assert sent == [pytest.approx(x, rel=1e-5, abs=0) if np.isfinite(x) else None for x in numbers]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.Series(["a", None, np.nan]), ["a", None, None]),
        (pd.Series([1, None], dtype="Int64"), [1, None]),
        (pd.Series([0.5, None], dtype="Float64"), [0.5, None]),
        (pd.Series(["a", np.inf], dtype=object), ["a", None]),
        (pd.Series(["x", None], dtype="category"), ["x", None]),
        (pd.Series([True, False]), [True, False]),
        (pd.Series(pd.to_datetime(["2020-03-01", None])), ["2020-03-01 00:00:00", None]),
    ],
)
def test_an_annotation_of_any_dtype_can_be_sent(column, expected):
    assert json.loads(to_json(cells(column))) == expected
