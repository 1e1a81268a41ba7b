from functools import partial
from threading import Barrier, BrokenBarrierError, Event, Lock

import pytest

from kgcomplete.model.parallel import run_parallel, side_by_side

PATIENCE = 60  # Seconds. Only a failing test waits that long.


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)


def test_nested_jobs_keep_their_order_and_never_outnumber_the_cores():
    lock, running, counts = Lock(), set(), []

    def leaf(number):
        with lock:
            running.add(number)
            counts.append(len(running))
        Event().wait(0.001)
        with lock:
            running.remove(number)
        return number

    groups = [list(range(first, first + 10)) for first in range(0, 50, 10)]
    assert run_parallel([partial(run_parallel, [partial(leaf, n) for n in group]) for group in groups]) == groups
    assert max(counts) <= 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_core_that_falls_idle_joins_the_jobs_of_another_job(order):
    met = Event()
    meeting = Barrier(2, action=met.set)
    begun = Barrier(2)

    def try_to_meet():
        if not met.is_set():
            try:
                meeting.wait(0.01)
            except BrokenBarrierError:
                meeting.reset()

    def long_job():
        begun.wait(PATIENCE)
        run_parallel([try_to_meet] * 100 * PATIENCE)

    side_by_side(*[long_job, partial(begun.wait, PATIENCE)][::order])
    assert met.is_set()


@pytest.mark.parametrize("failing", [0, 1, 7])
def test_a_failure_in_any_thread_reaches_the_caller(failing):
    with pytest.raises(ZeroDivisionError):
        run_parallel([partial(divmod, 1, number - failing) for number in range(8)])
