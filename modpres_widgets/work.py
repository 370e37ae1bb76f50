"""Long work: threads, progress and cancelling, shared by every computation."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_BEFORE_PROGRESS_SHOWS = 2
# Beyond this, threads mostly queue for the interpreter lock between NumPy calls.
_MOST_THREADS = 8


class Cancelled(Exception):
    """The watcher asked for the work to stop."""


@dataclass(frozen=True)
class _Watcher:
    on_progress: Callable[[str, int, int], None] | None
    cancelled: Callable[[], bool] | None


_watcher: ContextVar[_Watcher | None] = ContextVar("watcher", default=None)
_inside_batch: ContextVar[bool] = ContextVar("inside_batch", default=False)
_bar_line = threading.Lock()


@contextmanager
def watch(
    *,
    on_progress: Callable[[str, int, int], None] | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Iterator[None]:
    """Observe and cancel whatever is computed inside the block, in place of a progress bar."""
    token = _watcher.set(_Watcher(on_progress, cancelled))
    try:
        yield
    finally:
        _watcher.reset(token)


def checkpoint() -> None:
    """Raise `Cancelled` if the watcher wants the work stopped."""
    watcher = _watcher.get()
    if watcher and watcher.cancelled and watcher.cancelled():
        raise Cancelled


@contextmanager
def progress(label: str | None, total: int) -> Iterator[Callable[..., None]]:
    """Give `advance(steps=1)`, which reports to the watcher, or to a bar once the work is slow."""
    watcher = _watcher.get()
    done = 0
    with ExitStack() as stack:
        shown = label is not None and not _inside_batch.get()
        bar = None
        # One bar at a time: a notebook cannot redraw the line above.
        if shown and watcher is None and _bar_line.acquire(blocking=False):
            from tqdm import tqdm

            stack.callback(_bar_line.release)
            # Jupyter paints standard error red, like a failure.
            in_kernel = type(sys.stderr).__module__.startswith("ipykernel")
            stream = sys.stdout if in_kernel else sys.stderr
            delay = _SECONDS_BEFORE_PROGRESS_SHOWS
            bar = tqdm(desc=label, total=total, delay=delay, leave=False, file=stream)
            stack.enter_context(bar)

        def advance(steps: int = 1) -> None:
            nonlocal done
            done += steps
            if bar is not None:
                bar.update(steps)
            elif shown and watcher and watcher.on_progress:
                watcher.on_progress(str(label), done, total)
            checkpoint()

        advance(0)
        yield advance


def thread_count() -> int:
    """Threads for local work: as many as BLAS may use, so `OMP_NUM_THREADS` limits both."""
    return min(_blas.allowed_threads(), _MOST_THREADS)


@cache
def _blas_libraries(_with_scipy: bool) -> list[Any]:
    """Searching is slow, so it is repeated only once SciPy has loaded its own BLAS."""
    import numpy  # noqa: F401  (loads the BLAS that is to be found)

    return ThreadpoolController().select(user_api="blas").lib_controllers


def _blas_threads() -> dict[Any, int]:
    libraries = _blas_libraries("scipy.linalg._fblas" in sys.modules)
    return {library: library.num_threads for library in libraries}


def _set_blas_threads(counts: dict[Any, int]) -> None:
    for library, count in counts.items():
        # From threadpoolctl 3.8, OpenBLAS obeys only the thread that last claimed it.
        release = getattr(library, "clear_controlling_thread", lambda force: None)
        release(force=True)
        library.set_num_threads(count)
        release(force=True)


class _BlasLimit:
    """Holds BLAS to one thread while any batch runs. The limit is process-wide, hence the count."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._before: dict[Any, int] = {}

    def allowed_threads(self) -> int:
        with self._lock:
            counts = self._before if self._holders else _blas_threads()
        return min(counts.values(), default=os.cpu_count() or 1)

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._before = _blas_threads()
            # By every holder, because some libraries keep a limit for each thread.
            _set_blas_threads(dict.fromkeys(self._before, 1))
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                _set_blas_threads(self._before)


_blas = _BlasLimit()


def single_threaded_blas() -> _BlasLimit:
    """For small products between batches, after which idle BLAS threads would spin on a core."""
    return _blas


def run_one(function: Callable[[Shared, Item], Result], shared: Shared, item: Item) -> Result:
    """Run one batch on this thread alone: BLAS and nested `run_batches` calls stay on it."""
    token = _inside_batch.set(True)
    try:
        checkpoint()
        with _blas:
            return function(shared, item)
    finally:
        _inside_batch.reset(token)


def run_batches(
    function: Callable[[Shared, Item], Result],
    shared: Shared,
    items: Sequence[Item],
    *,
    label: str | None = None,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """Yield `function(shared, item)` for each item, in order, from threads or from `executor`."""
    if executor is not None:
        from modpres_widgets.remote import run_remotely

        results: Any = run_remotely(function, shared, items, executor)
    elif _inside_batch.get() or len(items) <= 1 or thread_count() == 1:
        results = (run_one(function, shared, item) for item in items)
    else:
        results = _run_on_threads(function, shared, items)
    with closing(results), progress(label, len(items)) as advance:
        for result in results:
            yield result
            advance()


def _run_on_threads(
    function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]
) -> Iterator[Result]:
    threads = thread_count()
    stopped = threading.Event()
    outer = _watcher.get() or _Watcher(None, None)

    def run(item: Item) -> Result:
        # An interrupt reaches only the calling thread; this passes it on to running batches.
        with watch(
            cancelled=lambda: stopped.is_set() or bool(outer.cancelled and outer.cancelled())
        ):
            return run_one(function, shared, item)

    with _blas, ThreadPoolExecutor(threads, thread_name_prefix="modpres-batch") as pool:
        running: deque[Future[Result]] = deque()
        try:
            for item in items:
                running.append(pool.submit(copy_context().run, run, item))
                if len(running) >= 4 * threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            stopped.set()


class Memo(dict[Hashable, Any]):
    """Results kept by key. Threads may race to compute one, but never wait for each other."""

    def recall(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        if key not in self:
            self.setdefault(key, compute())
        return self[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()  # what can be computed again is not sent to workers
