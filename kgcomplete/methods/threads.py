"""Keeps torch to one core: small batches gain nothing from more, and sums then do not depend on the cores."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


def keep_to_one_core() -> threadpool_limits:
    """In this thread, until the limits that it returns are restored."""
    import torch

    torch.get_num_threads()  # Starts torch's pool in this thread, which would otherwise undo the limit.
    return threadpool_limits(1, "openmp")


@contextmanager
def one_core() -> Iterator[None]:
    with keep_to_one_core():
        yield
