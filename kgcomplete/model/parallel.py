"""Independent work, shared among cores or among the workers of a cluster."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from kgcomplete.model.progress import tracked

T = TypeVar("T")

_is_job = ContextVar("is_job", default=False)


def run_parallel(jobs: Sequence[Callable[[], T]], description: str = "") -> list[T]:
    """Each job gets one core, so the jobs that it starts itself run in turn. A lone job gets them all.

    With a description, a progress bar counts the jobs.
    """
    if len(jobs) < 2:
        return [job() for job in jobs]

    def collected(results: Iterable[T]) -> list[T]:
        return list(tracked(results, description, len(jobs)) if description else results)

    if _is_job.get():
        return collected(job() for job in jobs)
    with threadpool_limits(1):
        pool = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
        return collected(pool(delayed(_run)(job) for job in jobs))


def _run(job: Callable[[], T]) -> T:
    before = _is_job.set(True)
    try:
        return job()
    finally:
        _is_job.reset(before)
