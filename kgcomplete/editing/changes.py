"""A change to what a source states."""

from dataclasses import dataclass

from kgcomplete.model.terms import Term, Triple


@dataclass(frozen=True, slots=True)
class Change:
    """Adds a triple if it has no `old` object, removes one if it has no `new`, and otherwise replaces its object."""

    subject: Term
    predicate: Term
    old: Term | None
    new: Term | None

    @property
    def removed(self) -> Triple | None:
        return (self.subject, self.predicate, self.old) if self.old else None

    @property
    def added(self) -> Triple | None:
        return (self.subject, self.predicate, self.new) if self.new else None


class InexpressibleError(Exception):
    """A file's text has no place for this change."""

    def __init__(self, change: Change) -> None:
        super().__init__(change)
        self.change = change
