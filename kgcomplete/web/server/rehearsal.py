"""What an idle worker does, so that the first request after a write is as quick as the others."""

import gc
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kgcomplete.model.errors import StoreError
from kgcomplete.store.directory import Store

Environ = dict[str, Any]


class Rehearsal:
    """Asks each new generation the latest request of every route, which fills the caches that the next will need."""

    def __init__(self, store: Store, ask: Callable[[Environ], None]) -> None:
        self._store, self._ask, self._generation = store, ask, ""
        self._latest: dict[str, Environ] = {}
        self._due: list[str] = []

    def note(self, route: str, environ: Environ) -> None:
        self._latest[route] = environ

    def step(self) -> bool:
        """Asks one request. False if none is due."""
        # This also lets go of the old generation, which stays on disk for as long as any process refers to it.
        with suppress(StoreError, OSError):
            if (newest := self._store.current().id) != self._generation:
                self._generation, self._due = newest, list(self._latest)
                gc.collect()
        if not self._due:
            return False
        self._ask(self._latest[self._due.pop(0)])
        return True
