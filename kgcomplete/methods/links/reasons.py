"""Edges and rules in words."""

from collections.abc import Iterable
from typing import NamedTuple

from kgcomplete.deduction.phrasing import Phrasing
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import IdTriple
from kgcomplete.model.wording import counted


def as_triple(start: int, step: int, end: int) -> IdTriple:
    return (end, step // 2, start) if step % 2 else (start, step // 2, end)


def phrase(graph: Snapshot, start: int | str, step: int, end: int | str) -> str:
    """An edge in words. An end that is text stands for itself."""
    phrasing = graph.derive(Phrasing)
    first = start if isinstance(start, str) else phrasing.name(start)
    last = end if isinstance(end, str) else phrasing.name(end)
    if step % 2:
        first, last = last, first
    return f"{first} {phrasing.verb(step // 2)} {last}"


class RuleRecord(NamedTuple):
    """How a rule fares in the graph."""

    right: float
    checked: float  # Its cases among the things that have some value of the relation.
    unanswered: float  # The things that match it and have none. They may be gaps, or exceptions.

    @property
    def share(self) -> float:
        return self.right / max(self.checked, 1)


def argument(facts: Iterable[str], conditions: Iterable[str], conclusion: str, record: RuleRecord) -> str:
    """The facts at hand, the rule that applies to them, and its record."""
    rule = f"if {' and '.join(conditions)}, then {conclusion}"
    text = (
        f"{', and '.join(facts)}; the rule '{rule}' holds in {record.right:,.0f} of {record.checked:,.0f} cases checked"
    )
    if unanswered := round(record.unanswered):
        text += f", and matches {counted(unanswered, 'thing')} with no such value at all"
    return text + "."
