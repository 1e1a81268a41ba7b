"""How a task's folder declares itself. Classes are given as "module:Class", so that reading this imports none."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from kgcomplete.model.settings import Effort, Settings
from kgcomplete.model.terms import Term

DEFAULT = "default"  # Stands for the usual methods in a list of names.
ENCODER = "encoder"  # The method that is among the usual ones once the setting names a model.


@dataclass(frozen=True)
class TaskEntry:
    task: str  # Its `Task`.
    methods: dict[str, str]  # Each `Method`, by name.
    optional: tuple[str, ...] = ()  # Methods that run only when named.
    slow: tuple[str, ...] = ()  # Methods that a quick run leaves out, unless they are named.
    properties: Callable[[Settings], tuple[Term, ...]] | None = None  # What it guesses. None is all that is left.

    def chosen(self, names: Collection[str], effort: Effort, has_encoder: bool = False) -> tuple[str, ...]:
        """The methods to run, in the table's order. Naming none of them means the usual ones."""
        wanted = self.methods.keys() & names
        if DEFAULT in names or not wanted:
            usual = self.methods.keys() - self.optional
            if not has_encoder:
                usual.discard(ENCODER)
            wanted |= usual.difference(self.slow) if effort == "quick" else usual
        return tuple(name for name in self.methods if name in wanted)
