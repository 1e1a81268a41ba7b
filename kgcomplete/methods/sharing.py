"""Work that a trial's hiding leaves unchanged is done once, for all trials and the whole graph."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

import numpy as np

from kgcomplete.methods.background import borrowed
from kgcomplete.model.memo import Memo
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Triples

T = TypeVar("T")


def observable(graph: Snapshot) -> Triples:
    """Everything but types, the hierarchy and axioms."""
    return np.concatenate([graph.attributes, graph.links, borrowed(graph)])


def shared(graph: Snapshot, compute: Callable[[Snapshot], T]) -> T:
    """Like `graph.derive`, for what depends on the `observable` triples alone."""
    return graph.derive(_memo).get(compute, graph)


def shared_text(graph: Snapshot, compute: Callable[[Snapshot], T]) -> T:
    """Likewise, for what depends on the classes and their texts alone."""
    return graph.derive(_text_memo).get(compute, graph)


def _text_memo(graph: Snapshot) -> Memo:
    return graph.terms.memo.get(Memo, key=hash((graph.attributes.tobytes(), graph.classes.tobytes())))


def _memo(graph: Snapshot) -> Memo:
    return graph.terms.memo.get(_latest)(hash(observable(graph).tobytes()))


def _latest() -> Callable[[int], Memo]:
    """Where hiding changes which links are entailed, every trial differs, and their work must not pile up."""
    return lru_cache(1)(lambda digest: Memo())
