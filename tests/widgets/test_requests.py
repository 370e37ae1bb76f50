"""Requests from a page: the worker, what is sent back, and when."""

import threading
from dataclasses import replace

import pytest

import modpres_widgets as mp
from modpres_widgets.widgets.cache import RESULTS_PER_FUNCTION
from modpres_widgets.widgets.panels.base import Panel, Text
from modpres_widgets.widgets.panels.module_table import ModuleTablePanel
from modpres_widgets.widgets.view import View
from modpres_widgets.work import checkpoint
from tests.widgets.fake_page import FakePage


def our_threads():
    return [thread for thread in threading.enumerate() if thread.name.startswith("modpres")]


@pytest.fixture
def page(explorer):
    return FakePage(explorer)


class Gate:
    """Holds `Preservation.at` at some β until it is opened, and notes each β that is asked for."""

    def __init__(self, monkeypatch, beta, *, cancellable):
        self.entered, self.opened, self.asked = threading.Event(), threading.Event(), []
        real = mp.Preservation.at

        def at(study, **changes):
            self.asked.append(changes.get("beta"))
            if changes.get("beta") == beta:
                self.entered.set()
                while not self.opened.wait(0.005):
                    if cancellable:
                        checkpoint()
            return real(study, **changes)

        monkeypatch.setattr(mp.Preservation, "at", at)


def test_a_request_is_answered_with_the_new_numbers(page, study):
    page.set(beta=9).settle()
    assert (page.beta, page.status["answered"]) == (9, {"page": page.last_id})
    expected = study.at(beta=9).summary["z_summary"].tolist()
    assert page.column("z_summary") == pytest.approx(expected, rel=1e-5)
    assert page.senders == {"MainThread"}


def test_only_what_changed_is_sent(page):
    page.set(selected=["M1"]).settle()
    page.updates.clear()
    page.set(beta=9).settle()
    sent = {name: text for update in page.updates for name, text in update.items()}
    assert not any('"layer"' in text for text in sent.values())
    assert sum(map(len, sent.values())) < 15_000
    assert {name: page.slots[name] for name in sent}.items() <= page.view.get_state().items()


def test_slow_work_frees_the_kernel_and_a_stale_result_is_never_shown(page, monkeypatch):
    gate = Gate(monkeypatch, 20, cancellable=False)
    page.set(beta=20)
    assert gate.entered.wait(30)
    assert (page.status["busy"], page.beta) == (True, 6)
    page.set(beta=25).set(beta=12)
    gate.opened.set()
    page.settle()
    assert page.beta == 12
    assert not any('"beta":20' in update.get("_heading", "") for update in page.updates)
    assert 25 not in gate.asked


def test_a_newer_request_cancels_the_work_unless_it_still_needs_it(page, monkeypatch):
    gate = Gate(monkeypatch, 20, cancellable=True)
    page.set(beta=20)
    assert gate.entered.wait(30)
    page.set(selected=["M1"])
    assert page.set(beta=12).settle().beta == 12
    assert gate.asked.count(20) == 1


def test_neighbours_are_computed_ahead_once_a_page_is_there(explorer, monkeypatch):
    gate = Gate(monkeypatch, -1, cancellable=True)
    explorer.beta = 10
    assert our_threads() == []
    page = FakePage(explorer).send()
    for thread in our_threads():
        thread.join()
    assert list(filter(None, gate.asked))[:5] == [10, 11, 9, 12, 8]
    assert page.set(beta=11).settle().beta == 11
    assert gate.asked.count(11) == 1


def test_the_cache_is_bounded(study):
    table = mp.ModuleTable(study)
    sizes = []
    for step in range(1, RESULTS_PER_FUNCTION + 6):
        table.cutoffs = (0, step)
        sizes.append(len(table.state.results.cache))
    assert sizes[0] < sizes[RESULTS_PER_FUNCTION] == sizes[-1]


def test_a_failure_is_a_message_over_the_last_good_result(page, monkeypatch):
    before = page.column("z_summary")
    monkeypatch.setattr(mp.Preservation, "at", lambda *_, **__: 1 / 0)
    page.set(beta=20).settle()
    assert page.status["error"] == "ZeroDivisionError: division by zero"
    assert (page.beta, page.status["values"]["beta"], page.column("z_summary")) == (6, 6, before)
    assert page.set().status["error"] == ""


def test_a_failing_panel_keeps_its_drawing_and_spares_the_others(page, monkeypatch):
    before = page.column("z_summary")
    monkeypatch.setattr(ModuleTablePanel, "render", lambda _, context: context.study and 1 / 0)
    page.set(beta=20).settle()
    assert page.status["panels"]["modules"]["error"].startswith("ZeroDivisionError")
    assert page.status["panels"]["preservation"] == {"stale": False, "error": ""}
    assert (page.beta, page.column("z_summary")) == (20, before)


def test_a_bad_value_is_a_message(page):
    page.set(beta=-1)
    assert "beta must be" in page.status["error"]
    assert page.status["values"]["beta"] == 6


def test_repeated_items_are_carried_out_once(page):
    items = [{"id": 1, "set": {"beta": 9}}]
    page.view.set_state({"_request": {"page": "other", "items": items}})
    page.view.beta = 7
    page.view.set_state({"_request": {"page": "other", "items": [*items, {"id": 2}]}})
    assert page.view.beta == 7


def test_the_permutation_test_shows_progress_and_keeps_its_work_when_cancelled(page):
    page.set(n_resamples=5_000_000).send(run="permutation_test")
    page.poll_until(lambda: (page.status["jobs"]["permutation_test"] or [0, 0])[1] > 0)
    assert page.set(selected=["M2"]).poll_until(lambda: not page.status["busy"])
    page.send(cancel="permutation_test").settle()
    test = page.view.permutation_test
    assert test.interrupted
    assert page.column("p_largest")[0] == pytest.approx(1 / (test.n_resamples + 1), rel=1e-5)
    assert page.senders == {"MainThread"}


def test_a_failing_action_is_a_message(page):
    actions = page.view.state.actions
    actions["permutation_test"] = replace(actions["permutation_test"], run=lambda _: 1 / 0)
    assert "division by zero" in page.send(run="permutation_test").settle().status["error"]


def test_closing_stops_the_threads(page, monkeypatch):
    gate = Gate(monkeypatch, 20, cancellable=True)
    page.set(n_resamples=5_000_000).send(run="permutation_test").set(beta=20)
    assert gate.entered.wait(30)
    assert len(our_threads()) >= 2
    page.view.close()
    assert our_threads() == []


def test_a_panel_is_drawn_again_only_for_what_it_read_and_slow_parts_come_later(study):
    drawn = []

    def slow(context):
        return f"slow {context['beta']}"

    class Reader(Panel):
        key, title = "reader", "Reader"

        def render(self, context):
            text = context.later(slow)
            if context["beta"] in (6, 25):  # and not their prefetched neighbours
                drawn.append((context["beta"], text))
            return [Text(str(text))]

    class ReaderView(View):
        panels = (Reader,)

    page = FakePage(ReaderView(study))
    page.set(cutoffs=[1, 3], selected=["M1"]).settle()
    assert drawn == [(6, "slow 6")]
    page.set(beta=25).settle()
    assert drawn[1:] == [(25, None), (25, "slow 25")]
    assert page.blocks("reader")[0]["text"] == "slow 25"
