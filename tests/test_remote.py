import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections import Counter
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

import pandas as pd
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import modpres_widgets as mp
from modpres_widgets import remote
from modpres_widgets.remote import run_remotely
from modpres_widgets.work import Cancelled, watch

WORKERS = 2


class Traveller:
    """Shared data that log each process in which they arrive."""

    def __init__(self, log):
        self.log = log
        log.touch()

    def __setstate__(self, state):
        self.__dict__.update(state)
        with self.log.open("a") as file:
            print(os.getpid(), file=file)

    def arrivals(self):
        return Counter(map(int, self.log.read_text().split()))


def square(shared, item):
    time.sleep(0.03 if item % 3 == 0 else 0.01)  # so that tasks finish out of order
    return item * item, os.getpid()


def leave_mark(folder, item):
    (folder / str(item)).touch()
    time.sleep(0.05)


def fail_at(bad, item):
    if item == bad:
        raise mp.InputError(f"bad item {item}")
    return item


def blas_threads(*_):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def jobs_held():
    return len(remote._installed)


class OtherExecutor(Executor):
    """One of which nothing is known, as mpi4py's would be."""

    def __init__(self, pool):
        self.submit = pool.submit


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["threads", "processes", "other", "client", "client's executor"])
def executor(request):
    if request.param == "threads":
        with ThreadPoolExecutor(WORKERS) as pool:
            yield pool
    elif request.param == "other":
        yield OtherExecutor(request.getfixturevalue("processes"))
    elif request.param == "client's executor":
        yield request.getfixturevalue("client").get_executor()
    else:
        yield request.getfixturevalue(request.param)


def test_results_are_in_order_and_data_arrive_once(executor, tmp_path):
    shared = Traveller(tmp_path / "arrivals")
    values, workers = zip(*run_remotely(square, shared, range(40), executor), strict=True)
    assert values == tuple(item * item for item in range(40))
    assert all(shared.arrivals()[pid] == 1 for pid in set(workers) - {os.getpid()})
    assert sum(shared.arrivals().values()) <= WORKERS
    assert jobs_held() == 0


@pytest.mark.parametrize("kind", ["processes", "client"])
def test_tasks_do_not_carry_the_data(kind, request, monkeypatch):
    executor = request.getfixturevalue(kind)
    submit, sizes = executor.submit, []

    def measured(task, **options):
        sizes.append(len(pickle.dumps(task)))
        return submit(task, **options)

    monkeypatch.setattr(executor, "submit", measured)
    list(run_remotely(square, bytes(1_000_000), range(10), executor))
    assert len(sizes) == 10
    assert max(sizes) < 1000


def test_few_tasks_are_in_flight_and_closing_cancels_them(executor, tmp_path):
    items = iter(range(10_000))
    results = run_remotely(leave_mark, tmp_path, items, executor)
    next(results)
    results.close()
    taken = next(items)
    assert taken <= 3 * max(WORKERS, os.cpu_count())
    assert list(run_remotely(fail_at, None, [1], executor)) == [1]
    assert len(list(tmp_path.iterdir())) <= taken


def test_a_watcher_cancels_while_waiting_and_queued_tasks_never_run():
    release, begun = threading.Event(), []

    def block(shared, item):
        begun.append(item)
        release.wait(30)

    with ThreadPoolExecutor(1) as pool, watch(cancelled=lambda: bool(begun)):
        with pytest.raises(Cancelled):
            list(run_remotely(block, None, range(100), pool))
        release.set()
    assert begun == [0]


def test_an_error_comes_in_its_turn(executor):
    results = run_remotely(fail_at, 2, range(20), executor)
    assert [next(results), next(results)] == [0, 1]
    with pytest.raises(mp.InputError, match="bad item 2"):
        next(results)


def test_blas_has_one_thread_during_tasks():
    with threadpool_limits(2), ThreadPoolExecutor(WORKERS) as pool:
        assert all(1 in each for each in run_remotely(blas_threads, None, range(8), pool))
        assert blas_threads() == {2}


def test_what_is_no_executor_is_refused_at_once():
    with pytest.raises(mp.InputError, match="Executor or a Dask Client"):
        run_remotely(square, None, range(3), 4)


@pytest.mark.parametrize("kind", ["processes", "client"])
def test_analyses_give_the_local_numbers(kind, request):
    reference, test, labels = mp.simulate(
        [50, 40], samples=30, test_correlation=[0.5, 0.1], background=40, missing=0.02
    )
    study = mp.Preservation(reference, test, labels)
    tests = {"all": test, "some": test.iloc[:20]}
    for analysis in (
        lambda **on: study.permutation_test(300, **on),
        lambda **on: mp.ChangeTest(reference, test, labels, n_resamples=39, **on),
        lambda **on: mp.ChangeTest(reference, test, labels, n_resamples=99, independent=True, **on),
        lambda **on: mp.Cohorts(reference, tests, labels, **on),
    ):
        remotely = analysis(executor=request.getfixturevalue(kind)).table
        pd.testing.assert_frame_equal(remotely, analysis().table, check_exact=True)


def test_dask_workers_drop_the_data_afterwards(client):
    results = run_remotely(square, None, range(20), client)
    next(results)
    assert set(client.run(jobs_held).values()) == {1}
    results.close()
    assert set(client.run(jobs_held).values()) == {0}


def test_killing_every_dask_worker_loses_nothing(client, tmp_path):
    client.wait_for_workers(WORKERS)
    shared, values = Traveller(tmp_path / "arrivals"), []
    doomed = list(client.run(os.getpid).values())
    for value, _ in run_remotely(square, shared, range(60), client):
        values.append(value)
        if len(values) in (10, 20):
            os.kill(doomed.pop(), signal.SIGKILL)
    assert values == [item * item for item in range(60)]
    assert set(shared.arrivals().values()) == {1}
    assert len(shared.arrivals()) > WORKERS  # a replacement got the data too


def test_a_permutation_test_survives_a_killed_worker(client):
    client.wait_for_workers(WORKERS)
    study = mp.Preservation(*mp.simulate([50, 40], samples=30, background=40))
    doomed = list(client.run(os.getpid).values())[:1]

    def kill_once(label, done, total):
        if 0 < done < total and doomed:
            os.kill(doomed.pop(), signal.SIGKILL)

    with watch(on_progress=kill_once):
        survived = study.permutation_test(2000, executor=client)
    assert not doomed
    pd.testing.assert_frame_equal(survived.table, study.permutation_test(2000).table)
