import os

import pytest

from tests.browser.harness import Tab, find_chromium, start_lab


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    if find_chromium() is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("the browser tests need chromium on PATH")
    with start_lab(tmp_path_factory.mktemp("lab")) as started:
        yield started


@pytest.fixture(scope="session")
def shared_notebook(lab):
    with lab.notebook() as opened:
        yield opened


@pytest.fixture
def notebook(shared_notebook):
    """An empty notebook at 1,400 px with `mp` imported. Its kernel outlives the test.

    The test fails on any console error, and on any request beyond loopback.
    """
    yield shared_notebook
    shared_notebook.clear()
    problems, shared_notebook.problems[:] = list(shared_notebook.problems), []
    assert problems == []


@pytest.fixture
def offline_tab(lab):
    tab = Tab(lab.browser, offline=True)
    yield tab
    tab.close()
    assert tab.problems == []


@pytest.fixture
def explorer(notebook):
    """An explorer of `study`, whose modules include white, lightyellow and black."""
    notebook.evaluate(
        """
reference, test, labels = mp.simulate(
    [120, 80, 60, 40, 30], test_correlation=[0.5, 0.5, 0.12, 0, 0.5], background=200, samples=40
)
colours = dict(M1="blue", M2="white", M3="black", M4="red", M5="lightyellow")
labels = labels.replace(colours)
study = mp.Preservation(reference, test, labels)
"""
    )
    return notebook.show("explorer = mp.Explorer(study); explorer")
