"""Work that does not count against a request's time limit.

A server ends a worker whose time is up, and its caches go with it. If filling them counted, whatever is slow to load
would never be loaded.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

#: Whoever enforces a time limit sets this to a way of suspending it.
suspender: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar("suspender", default=nullcontext)


def untimed() -> AbstractContextManager[None]:
    """For work whose cost depends on the store alone, and whose result is kept."""
    return suspender.get()()
