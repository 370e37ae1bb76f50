"""Running batches on an executor, with the data they share sent to each worker once.

A task is only a key and an item. The key names a job, the function and its shared data, which
the worker already holds. A worker that does not hold it says so, and the task goes out again
with the job enclosed, so that any executor gives the right answer.
"""

from __future__ import annotations

import os
import pickle
import sys
import tempfile
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    Executor,
    Future,
    InvalidStateError,
    ProcessPoolExecutor,
    wait,
)
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from modpres_widgets.data.errors import InputError
from modpres_widgets.work import checkpoint, run_one

_Job = tuple[Callable[[Any, Any], Any], Any]

_TASKS_PER_THREAD = 3  # enough that no worker idles behind one slow task
_POLL_SECONDS = 0.1
_JOBS_KEPT = 2

# Jobs that are put into this process, and taken out again, by the run that owns them.
_installed: dict[str, _Job] = {}
# Jobs that came with a task. Nobody tells such a worker that a run is over, so the newest stay.
_received: dict[str, _Job] = {}
_receiving = threading.Lock()


class _JobMissing:
    """A worker's answer when it does not hold the job."""


@dataclass
class _Task:
    item: Any
    future: Future


def run_remotely(
    function: Callable[[Any, Any], Any], shared: Any, items: Iterable[Any], executor: Any
) -> Iterator[Any]:
    """Yield ``function(shared, item)`` for each item, in order, computed on `executor`.

    `executor` is a `concurrent.futures.Executor` or a Dask ``Client``. A few tasks for each of
    its threads are in flight at a time, and closing the iterator cancels those not yet begun.

    >>> from concurrent.futures import ThreadPoolExecutor
    >>> with ThreadPoolExecutor(2) as pool:
    ...     list(run_remotely(pow, 2, range(4), pool))
    [1, 2, 4, 8]
    """
    client = _dask_client(executor)
    if client is not None:
        executor = _DaskExecutor(client, getattr(executor, "_kwargs", {}))
    if not callable(getattr(executor, "submit", None)):
        raise InputError(
            "executor must be a concurrent.futures.Executor or a Dask Client, "
            f"not {type(executor).__name__}. For a Dask cluster, pass Client(cluster)."
        )
    return _results((function, shared), iter(items), executor, client)


def _results(job: _Job, items: Iterator[Any], executor: Executor, client: Any) -> Iterator[Any]:
    key = f"modpres-{uuid.uuid4().hex}"
    pickled = cache(partial(pickle.dumps, job, pickle.HIGHEST_PROTOCOL))
    tasks: deque[_Task] = deque()

    def submit(item: Any, parcel: Path | bytes | None) -> Future:
        # Wrapped, because Dask looks into arguments for keys and tasks of its own.
        return executor.submit(partial(_run, key, parcel, item))

    with ExitStack() as cleanup:
        _install(key, job)
        cleanup.callback(_uninstall, key)
        path = None
        if client is not None:
            cleanup.enter_context(_installed_on_dask(client, key, job))
        elif isinstance(executor, ProcessPoolExecutor):
            path = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), "job")
            path.write_bytes(pickled())
        cleanup.callback(_cancel, tasks)

        while True:
            checkpoint()
            room = max(_TASKS_PER_THREAD * _threads(executor, client) - len(tasks), 0)
            tasks.extend(_Task(item, submit(item, path)) for item in islice(items, room))
            if not tasks:
                return
            finished = [task for task in tasks if task.future.done()]
            turned_down = [task for task in finished if _lacked_job(task.future)]
            for task in turned_down:
                task.future = submit(task.item, pickled())
            if finished and finished[0] is tasks[0] and not turned_down:
                yield tasks.popleft().future.result()
            elif not turned_down:
                running = {task.future for task in tasks} - {task.future for task in finished}
                wait(running, _POLL_SECONDS, FIRST_COMPLETED)


def _lacked_job(future: Future) -> bool:
    return future.exception() is None and isinstance(future.result(), _JobMissing)


def _cancel(tasks: Iterable[_Task]) -> None:
    for task in tasks:
        task.future.cancel()


def _run(key: str, parcel: Path | bytes | None, item: Any) -> Any:
    """One task, on a worker. `parcel` is the pickled job or a file that holds it."""
    with _receiving:
        job = _installed.get(key) or _received.get(key)
        if job is None:
            if parcel is None:
                return _JobMissing()
            job = pickle.loads(parcel.read_bytes() if isinstance(parcel, Path) else parcel)
            _received[key] = job
            while len(_received) > _JOBS_KEPT:
                del _received[next(iter(_received))]
    function, shared = job
    return run_one(function, shared, item)


def _install(key: str, job: _Job) -> None:
    _installed[key] = job


def _uninstall(key: str) -> None:
    _installed.pop(key, None)


def _dask_client(executor: Any) -> Any:
    """The Dask client behind `executor`, if there is one. Never imports Dask."""
    distributed = sys.modules.get("distributed")
    if distributed is None:
        return None
    client = getattr(executor, "_client", executor)  # where client.get_executor() keeps it
    return client if isinstance(client, distributed.Client) else None


class _DaskExecutor(Executor):
    """Dask's own executor fails a task whose worker dies just after handing over the result."""

    def __init__(self, client: Any, options: dict[str, Any]) -> None:
        self._submit = partial(client.submit, **options | {"pure": False})

    def submit(self, task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        on_cluster = self._submit(task, *args, **kwargs)
        future: Future = Future()

        def deliver(done: Any) -> None:
            with suppress(InvalidStateError):  # cancelled meanwhile
                try:
                    future.set_result(done.result())
                except BaseException as error:
                    future.set_exception(error)

        on_cluster.add_done_callback(deliver)
        # Dask cancels a task that nobody wants any more, and frees a finished one's result.
        future.add_done_callback(lambda _: on_cluster.release())
        return future


def _threads(executor: Executor, client: Any) -> int:
    """How many tasks can run at once. Asked again and again, since clusters grow."""
    if client is not None:
        return max(sum(client.nthreads().values()), 1)
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1


@contextmanager
def _installed_on_dask(client: Any, key: str, job: _Job) -> Iterator[None]:
    """Hold the job on every worker, also those that join or restart later.

    Scattered data would die with the workers that hold it. The scheduler keeps a plugin.
    """
    from distributed import WorkerPlugin

    class HoldJob(WorkerPlugin):
        def setup(self, worker: Any) -> None:
            _install(key, job)

        def teardown(self, worker: Any) -> None:
            _uninstall(key)

    # A worker that dies during either broadcast raises OSError here, and needs the job no more.
    try:
        with suppress(OSError):
            client.register_plugin(HoldJob(), name=key)
        yield
    finally:
        with suppress(OSError):
            client.unregister_worker_plugin(key)
