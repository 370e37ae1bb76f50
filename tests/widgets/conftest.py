import pytest

import modpres_widgets as mp
from modpres_widgets.widgets.state import open_states


@pytest.fixture(scope="session")
def data():
    """M1 and M3 hold, and M2 is gone."""
    return mp.simulate([80, 50, 30], test_correlation=[0.5, 0, 0.5], background=120, samples=40)


@pytest.fixture(scope="session")
def study(data):
    return mp.Preservation(*data)


@pytest.fixture
def explorer(study):
    return mp.Explorer(study)


@pytest.fixture(autouse=True)
def _close_views():
    yield
    for view in [view for state in list(open_states) for view in state.views]:
        view.close()
