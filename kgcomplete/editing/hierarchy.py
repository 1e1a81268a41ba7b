"""Which parents a new parent makes redundant."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import THING

Edge = tuple[Term, Term]  # A child and its parent.


class ParentGraph:
    def __init__(self, edges: Iterable[Edge]) -> None:
        self._parents: defaultdict[Term, set[Term]] = defaultdict(set)
        self._children: defaultdict[Term, set[Term]] = defaultdict(set)
        for edge in edges:
            self.add(edge)

    def add(self, edge: Edge) -> None:
        child, parent = edge
        self._parents[child].add(parent)
        self._children[parent].add(child)

    def remove(self, edge: Edge) -> None:
        child, parent = edge
        self._parents[child].discard(parent)
        self._children[parent].discard(child)

    def is_redundant(self, edge: Edge) -> bool:
        """Whether the child's other parents lead to this one. Every class leads to owl:Thing."""
        child, parent = edge
        others = self._parents[child] - {parent, child}
        return bool(others) and (parent == THING or parent in _reach(others, self._parents, avoiding=child))

    def spanning(self, edge: Edge) -> set[Edge]:
        """The edges from the child or below it to the parent or above it, which alone this one can make redundant."""
        child, parent = edge
        above = _reach({parent}, self._parents) | {THING}
        return {(lower, upper) for lower in _reach({child}, self._children) for upper in self._parents[lower] & above}


def _reach(starts: set[Term], steps: Mapping[Term, set[Term]], avoiding: Term | None = None) -> set[Term]:
    reached, pending = set(starts), list(starts)
    while pending:
        fresh = steps.get(pending.pop(), set()) - reached - {avoiding}
        reached |= fresh
        pending += fresh
    return reached
