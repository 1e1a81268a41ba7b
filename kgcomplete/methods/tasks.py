"""The three things that get guessed."""

from pkgutil import resolve_name

from kgcomplete.methods.task import Task
from kgcomplete.model.settings import Settings
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import UNDECLARED_INVERSES


def task_named(name: str) -> Task:
    task: Task = resolve_name(f"{__package__}.{name}.task:{name.title()}")()
    return task


def task_for(predicate: Term, settings: Settings) -> str:
    predicate = UNDECLARED_INVERSES.get(predicate, predicate)
    if predicate in settings.type_properties:
        return "types"
    return "subclasses" if predicate in settings.hierarchy_properties else "links"
