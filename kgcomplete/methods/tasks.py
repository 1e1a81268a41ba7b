"""Finding a task, by its name or by a property that it guesses."""

from pkgutil import resolve_name

from kgcomplete.methods import TASK_TABLE
from kgcomplete.methods.task import Task
from kgcomplete.model.settings import Settings
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import UNDECLARED_INVERSES


def task_named(name: str) -> Task:
    task: Task = resolve_name(TASK_TABLE[name].task)()
    return task


def task_for(predicate: Term, settings: Settings) -> str:
    predicate = UNDECLARED_INVERSES.get(predicate, predicate)
    for name, entry in TASK_TABLE.items():
        if entry.properties and predicate in entry.properties(settings):
            return name
    return next(name for name, entry in TASK_TABLE.items() if not entry.properties)
