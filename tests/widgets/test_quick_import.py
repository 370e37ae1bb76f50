import subprocess
import sys
from importlib.util import find_spec

import pytest


@pytest.mark.skipif(find_spec("rfc3987_syntax") is None, reason="there is nothing slow to put off")
def test_the_iri_parsers_are_put_off_and_still_work():
    code = """
import sys, modpres_widgets.widgets, jsonschema
print("rfc3987_syntax" in sys.modules)
print([jsonschema.FormatChecker().conforms(text, "iri") for text in ("a:b", "no iri")])
"""
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.splitlines() == ["False", "[True, False]"]
