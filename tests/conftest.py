import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data sets with R's answers, which the project may not redistribute."""
    folder = os.environ.get("MODPRES_REFERENCE_DATA")
    if not folder:
        pytest.skip("set MODPRES_REFERENCE_DATA to the folder of public data sets with R's answers")
    return Path(folder)
