"""Failures that are reported to users as a message, without a traceback."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kgcomplete.model.inference import Review


class KgcompleteError(Exception):
    """The message names the cause and, where there is one, the next step."""


class InputError(KgcompleteError):
    """A source cannot be read."""

    def __init__(self, source: str, cause: str, line: int | None = None) -> None:
        super().__init__(source, cause, line)
        self.source, self.cause, self.line = source, cause, line

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.cause}" if self.line else f"{self.source}: {self.cause}"


class RequestError(KgcompleteError):
    """A query, question, term or option is not understood."""


class LimitError(RequestError):
    """A request is past a stated limit of size or nesting."""


class ConflictError(RequestError):
    """A decision cannot stand beside earlier ones, unless it overrules them."""

    def __init__(self, message: str, decisions: Sequence["Review"] = ()) -> None:
        super().__init__(message)
        self.decisions = tuple(decisions)


class StoreError(KgcompleteError):
    """The store is missing, locked, damaged or from a newer release."""


class RemoteError(KgcompleteError):
    """Another server cannot be reached, or refused."""
