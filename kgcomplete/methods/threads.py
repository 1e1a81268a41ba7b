"""Keeps torch to one core: small batches gain nothing from more, and sums then do not depend on the cores."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_core() -> Iterator[None]:
    import torch

    torch.get_num_threads()  # Starts torch's pool in this thread, which would otherwise undo the limit.
    with threadpool_limits(1, "openmp"):
        yield
