"""Threads for long work. They never touch a comm, and end as soon as there is nothing to do."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Any

from modpres_widgets.work import Cancelled, watch


def describe_failure(error: BaseException) -> str:
    """Our own errors speak for themselves; any other needs its type."""
    ours = type(error).__module__.startswith("modpres_widgets")
    return str(error) if ours else f"{type(error).__name__}: {error}"


def politely(work: Callable[[], bool]) -> bool:
    """Do work that nobody is waiting for at a low priority, leaving the cores to the browser.

    It needs a thread of its own, because a priority cannot be raised again.
    """

    outcome = []

    def run() -> None:
        # Elsewhere a priority is the whole process's. A sandbox may refuse.
        if sys.platform == "linux":
            with suppress(OSError):
                os.nice(10)
        outcome.append(work())

    thread = Thread(target=run, name="modpres-ahead", daemon=True)
    thread.start()
    thread.join()
    return any(outcome)


class Worker:
    """Calls `step` on a thread of its own until it returns False, and again after each `wake`."""

    def __init__(self, step: Callable[[], bool]) -> None:
        self._step = step
        self._lock = Lock()
        self._woken = False
        self._thread: Thread | None = None

    def wake(self) -> None:
        with self._lock:
            self._woken = True
            if self._thread is None:
                self._thread = Thread(target=self._run, name="modpres-worker", daemon=True)
                self._thread.start()

    def join(self) -> None:
        if thread := self._thread:
            thread.join()

    def _run(self) -> None:
        while self._take_wake():
            while self._step():
                pass

    def _take_wake(self) -> bool:
        with self._lock:
            woken, self._woken = self._woken, False
            if not woken:
                self._thread = None
            return woken


class Job:
    """One piece of work that the user asked for, on its own thread so that sliders stay live."""

    def __init__(self, label: str, work: Callable[[], Any]) -> None:
        self.label = label
        self.progress: tuple[str, int, int] | None = None
        self.result: Any = None
        self.error: Exception | None = None
        self.done = Event()
        self.cancelled = Event()
        self._thread = Thread(target=self._run, args=(work,), name="modpres-job", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self.cancelled.set()
        self._thread.join()

    def _run(self, work: Callable[[], Any]) -> None:
        try:
            with watch(on_progress=self._advance, cancelled=self.cancelled.is_set):
                self.result = work()
        except Cancelled:
            pass
        except Exception as error:
            self.error = error
        finally:
            self.done.set()

    def _advance(self, label: str, done: int, total: int) -> None:
        self.progress = label, done, total
