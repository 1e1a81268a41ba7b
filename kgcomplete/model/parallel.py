"""Independent work, shared among cores or among the workers of a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from threading import Lock, Thread
from typing import Any, TypeVar

from kgcomplete.model.progress import tracked

T = TypeVar("T")
U = TypeVar("U")


class _Cores:
    """Counts the cores that no job is using. Nobody ever waits for one."""

    def __init__(self, spare: int) -> None:
        self._spare = spare
        self._lock = Lock()

    def take(self) -> bool:
        with self._lock:
            is_free = self._spare > 0
            self._spare -= is_free
            return is_free

    def give_back(self) -> None:
        with self._lock:
            self._spare += 1

    @contextmanager
    def lent(self) -> Iterator[None]:
        """The caller's own core, while it has nothing to do."""
        self.give_back()
        try:
            yield
        finally:
            with self._lock:
                self._spare -= 1


_cores: ContextVar[_Cores | None] = ContextVar("cores", default=None)  # Within a job, those of the outermost call.


def run_parallel(jobs: Sequence[Callable[[], T]], description: str = "") -> list[T]:
    """On the cluster if there is one, and else on this machine. With a description, a progress bar counts the jobs."""
    if len(jobs) < 2 or _cores.get() or not _has_cluster():
        return run_locally(jobs, description)
    from joblib import Parallel, delayed

    results = Parallel(n_jobs=-1, return_as="generator")(delayed(_run_on_worker)(job) for job in jobs)
    return _collected(results, description, len(jobs))


def run_locally(jobs: Sequence[Callable[[], T]], description: str = "") -> list[T]:
    """Each job gets one core, and the jobs that it starts also get any that fall idle. A lone job gets them all."""
    if len(jobs) < 2:
        return [job() for job in jobs]
    with _sharing() as cores:
        return _collected(_results(jobs, cores), description, len(jobs))


def side_by_side(first: Callable[[], T], second: Callable[[], U]) -> tuple[T, U]:
    """Two unlike jobs. With a cluster they run here in turn, so that each can send its own jobs there."""
    jobs: list[Callable[[], Any]] = [first, second]
    one, other = [job() for job in jobs] if _has_cluster() else run_locally(jobs)
    return one, other


@contextmanager
def idle_cores(prepare: Callable[[], object]) -> Iterator[Callable[[Callable[[], T]], Future[T]]]:
    """A way to start jobs one by one: on an idle core, in a thread that has run `prepare`, or else here and now."""
    with _sharing() as cores, ThreadPoolExecutor(initializer=prepare) as threads:

        def on_taken_core(job: Callable[[], T]) -> T:
            try:
                return job()
            finally:
                cores.give_back()

        def start(job: Callable[[], T]) -> Future[T]:
            if cores.take():
                return threads.submit(on_taken_core, job)
            result: Future[T] = Future()
            result.set_result(job())
            return result

        yield start


def _collected(results: Iterable[T], description: str, count: int) -> list[T]:
    return list(tracked(results, description, count) if description else results)


def _has_cluster() -> bool:
    from joblib.parallel import get_active_backend

    backend, _ = get_active_backend(prefer="threads")
    return not getattr(backend, "uses_threads", False)


@contextmanager
def _sharing() -> Iterator[_Cores]:
    from joblib import cpu_count  # A single question is one job, and is spared these imports.
    from threadpoolctl import threadpool_limits

    outer = _cores.get()
    cores = outer or _Cores(cpu_count() - 1)
    before = _cores.set(cores)
    try:
        with nullcontext() if outer else threadpool_limits(1):
            yield cores
    finally:
        _cores.reset(before)


def _run_on_worker(job: Callable[[], T]) -> T:
    """A cluster's worker gets a job for each of its cores, so none is spare."""
    before = _cores.set(_Cores(0))
    try:
        return job()
    finally:
        _cores.reset(before)


def _results(jobs: Sequence[Callable[[], T]], cores: _Cores) -> Iterator[T]:
    """In order. The calling thread works through the jobs, and a further thread joins in for each idle core."""
    results: list[Future[T]] = [Future() for _ in jobs]
    waiting = deque(zip(jobs, results, strict=True))

    def run_next() -> None:
        try:
            job, result = waiting.popleft()
        except IndexError:
            return
        if waiting and cores.take():
            Thread(target=help_out, daemon=True).start()
        try:
            result.set_result(job())
        except BaseException as error:
            waiting.clear()
            result.set_exception(error)
            raise

    def help_out() -> None:
        _cores.set(cores)
        with suppress(BaseException):  # The calling thread raises it.
            while waiting:
                run_next()
        cores.give_back()

    try:
        for result in results:
            while waiting and not result.done():
                run_next()
            if not result.done():
                with cores.lent():
                    wait([result])
            yield result.result()
    finally:
        waiting.clear()
