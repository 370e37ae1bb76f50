import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import modpres_widgets as mp
from modpres_widgets import work


def blas_threads():
    return min(lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas")


def test_batches_come_in_order_with_blas_on_one_thread_and_leave_no_trace():
    mp.simulate()  # loads BLAS
    threads = threading.active_count()
    with threadpool_limits(2):
        found = list(work.run_batches(lambda base, n: (base + n, blas_threads()), 10, range(30)))
        assert found == [(10 + n, 1) for n in range(30)]
        assert blas_threads() == 2
    assert threading.active_count() <= threads


def test_a_failure_stops_the_batches_that_are_waiting():
    started = []

    def fail(_, item):
        started.append(item)
        raise ZeroDivisionError

    with threadpool_limits(2), pytest.raises(ZeroDivisionError):
        list(work.run_batches(fail, None, range(1000)))
    assert len(started) < 20


def test_a_cancelled_study_can_be_finished_later():
    data = mp.simulate([30, 20], background=40)
    study, checks = mp.Preservation(*data), iter(range(10**6))
    with work.watch(cancelled=lambda: next(checks) > 40), pytest.raises(work.Cancelled):
        _ = study.summary
    assert study.summary.equals(mp.Preservation(*data).summary)


def test_the_limit_is_lifted_when_another_thread_is_the_last_to_leave():
    entered, left = threading.Event(), threading.Event()

    def linger():
        with work.single_threaded_blas():
            entered.set()
            left.wait()

    other = threading.Thread(target=linger)
    with threadpool_limits(2):
        with work.single_threaded_blas():
            other.start()
            entered.wait()
        during = blas_threads()
        left.set()
        other.join()
        assert (during, blas_threads()) == (1, 2)
