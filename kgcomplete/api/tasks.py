"""The name of a task, as a filter."""

from kgcomplete.methods import GUESSING_TASKS
from kgcomplete.model.errors import RequestError


def check_task(task: str | None) -> None:
    """A mistyped one would match nothing, without a word."""
    if task and task not in GUESSING_TASKS:
        raise RequestError(f"There is no task '{task}'. Choose from {', '.join(GUESSING_TASKS)}.")
