"""Results that are computed once, however many threads ask for them."""

from collections.abc import Callable, Hashable
from threading import RLock
from typing import Any, Self, TypeVar

from kgcomplete.model.clock import untimed

T = TypeVar("T")


class Memo:
    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, RLock] = {}

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        """A copy for another process starts empty."""
        return Memo, ()

    def get(self, compute: Callable[..., T], *arguments: object, key: Hashable = None) -> T:
        """`compute(*arguments)`, unless that function was already run for this key."""
        entry = compute, key
        if entry not in self._results:
            with self._locks.setdefault(entry, RLock()):
                if entry not in self._results:
                    with untimed():
                        self._results[entry] = compute(*arguments)
        result: T = self._results[entry]
        return result

    def put(self, compute: Callable[..., T], result: T) -> None:
        self._results[compute, None] = result


class Derivable:
    """Data that never changes, and so can keep what is computed from it alone.

    A result must not refer back to this object, or the two would stay in memory until the next garbage collection.
    """

    _memo: Memo

    def derive(self, compute: Callable[[Self], T]) -> T:
        """`compute(self)`, computed once and kept for as long as this object lives."""
        return self._memo.get(compute, self)

    def remember(self, compute: Callable[[Self], T], result: T) -> None:
        """Spares `derive` a result that is already at hand."""
        self._memo.put(compute, result)
