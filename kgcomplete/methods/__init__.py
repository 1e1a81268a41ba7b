"""The ways of guessing. A task is a folder here and a line in the table, and a method is imported only when it runs."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from kgcomplete.methods import links, subclasses, types

if TYPE_CHECKING:
    from kgcomplete.methods.base import Method

TASK_TABLE = {
    "types": types.ENTRY,
    "subclasses": subclasses.ENTRY,
    "links": links.ENTRY,
}
GUESSING_TASKS = tuple(TASK_TABLE)


def methods_of(task: str) -> dict[str, str]:
    """The task's methods, from name to "module:Class". Adding an entry adds a method."""
    return TASK_TABLE[task].methods


def method_class(task: str, name: str) -> "type[Method]":
    found: type[Method] = resolve_name(methods_of(task)[name])
    return found
