"""Independent work, shared among cores or among the workers of a cluster."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

T = TypeVar("T")

_is_job = ContextVar("is_job", default=False)


def run_parallel(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Each job gets one core, so the jobs that it starts itself run in turn. A lone job gets them all."""
    if len(jobs) < 2 or _is_job.get():
        return [job() for job in jobs]
    with threadpool_limits(1):
        return list(Parallel(n_jobs=-1, prefer="threads")(delayed(_run)(job) for job in jobs))


def _run(job: Callable[[], T]) -> T:
    before = _is_job.set(True)
    try:
        return job()
    finally:
        _is_job.reset(before)
