"""Work that depends on neither types nor the hierarchy is done once, for all the trials that hide those."""

from collections.abc import Callable
from threading import RLock
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from kgcomplete.methods.background import borrowed
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Terms, Triples

T = TypeVar("T")

_remembered: WeakKeyDictionary[Terms, tuple[int, dict[Callable[..., Any], Any]]] = WeakKeyDictionary()
_remembering = RLock()


def shared(graph: Snapshot, compute: Callable[[Snapshot], T]) -> T:
    """Like `graph.derive`, but shared among all graphs with the same terms and `observable` triples."""
    with _remembering:
        results = graph.derive(_results)
        if compute not in results:
            results[compute] = compute(graph)
        result: T = results[compute]
        return result


def _results(graph: Snapshot) -> dict[Callable[..., Any], Any]:
    digest = hash(graph.derive(observable).tobytes())
    if _remembered.get(graph.terms, (None,))[0] != digest:
        _remembered[graph.terms] = digest, {}
    return _remembered[graph.terms][1]


def observable(graph: Snapshot) -> Triples:
    return np.concatenate([graph.attributes, graph.links, borrowed(graph)])
