"""What an idle worker does, so that the first request after a write is as quick as the others."""

import gc
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kgcomplete.model.errors import StoreError
from kgcomplete.store.directory import Store

Environ = dict[str, Any]


class Rehearsal:
    """Asks each new generation the latest request of every route, which fills the caches that the next will need.

    A request may have to wait for that, in vain if another write has come meanwhile. So a generation must first have
    lasted as long as the last rehearsal took.
    """

    def __init__(self, store: Store, ask: Callable[[Environ], None]) -> None:
        self._store, self._ask, self._generation = store, ask, ""
        self._latest: dict[str, Environ] = {}
        self._due: list[str] = []
        self._took: dict[str, float] = {}
        self._begin = 0.0

    def note(self, route: str, environ: Environ) -> None:
        self._latest[route] = environ

    def step(self) -> bool:
        """Asks one request. False if none is due."""
        # This also lets go of the old generation, which stays on disk for as long as any process refers to it.
        with suppress(StoreError, OSError):
            if (newest := self._store.current().id) != self._generation:
                self._generation, self._due = newest, list(self._latest)
                self._begin = time.monotonic() + sum(self._took.values())
                gc.collect()
        if not self._due or (start := time.monotonic()) < self._begin:
            return False
        route = self._due.pop(0)
        self._ask(self._latest[route])
        self._took[route] = time.monotonic() - start
        return True
