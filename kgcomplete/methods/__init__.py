"""The ways of guessing. Each task has a table of them, and a method is imported only when it runs."""

from importlib import import_module
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from kgcomplete.model.settings import Effort

if TYPE_CHECKING:
    from kgcomplete.methods.base import Method

GUESSING_TASKS = ("types", "subclasses", "links")


def methods_of(task: str) -> dict[str, str]:
    """The task's table, from name to "module:Class". Adding an entry to it adds a method."""
    table: dict[str, str] = import_module(f"{__name__}.{task}").METHODS
    return table


def default_methods(task: str, effort: Effort = "normal") -> tuple[str, ...]:
    """Those listed beside the table as OPTIONAL run only when named, and so do the SLOW ones in a quick run."""
    table = import_module(f"{__name__}.{task}")
    left_out = *getattr(table, "OPTIONAL", ()), *(getattr(table, "SLOW", ()) if effort == "quick" else ())
    return tuple(name for name in table.METHODS if name not in left_out)


def method_class(task: str, name: str) -> "type[Method]":
    found: type[Method] = resolve_name(methods_of(task)[name])
    return found
