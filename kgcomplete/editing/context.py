"""What an editor is given, and what it must do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from kgcomplete.editing.changes import Change
from kgcomplete.editing.statements import Statements
from kgcomplete.model.terms import Term


@dataclass(frozen=True, slots=True)
class FileContext:
    newline: str
    base: str
    prefixes: Mapping[str, str]
    statements: Statements  # What the text states before any change.
    kind: Callable[[Term], Term | None]  # As any source declares it: owl:Class, owl:ObjectProperty and so on.
    label: Callable[[Term], str | None]


class Editor(Protocol):
    """Made from a text, which has no byte order mark and ends with a line end, and a FileContext."""

    def change(self, change: Change) -> None:
        """Raises InexpressibleError if it cannot."""

    def text(self) -> str: ...
