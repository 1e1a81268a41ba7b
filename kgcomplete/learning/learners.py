"""What `complete` can train: each guessing task, and the boxes that answer probabilities. Light to import."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from kgcomplete.methods import GUESSING_TASKS, methods_of
from kgcomplete.methods.entry import DEFAULT
from kgcomplete.model.errors import RequestError
from kgcomplete.model.settings import Options
from kgcomplete.statistical import BOX_METHODS

if TYPE_CHECKING:
    from kgcomplete.model.concepts import Conditional
    from kgcomplete.model.inference import Learned, Review
    from kgcomplete.model.snapshot import Snapshot


@dataclass(frozen=True)
class Inputs:
    graph: "Snapshot"
    reviews: "Sequence[Review]"
    conditionals: "Sequence[Conditional]"


class Learner(Protocol):
    def methods(self) -> Collection[str]:
        """The names that `Options.methods` may have."""

    def learn(self, inputs: Inputs, options: Options) -> "Learned": ...


@dataclass(frozen=True)
class _Guessing:
    task: str

    def methods(self) -> Collection[str]:
        return methods_of(self.task)

    def learn(self, inputs: Inputs, options: Options) -> "Learned":
        from kgcomplete.learning.learn import learn

        return learn(self.task, inputs.graph, options, inputs.reviews, doubting=True)


class _BoxLearner:
    def methods(self) -> Collection[str]:
        return BOX_METHODS

    def learn(self, inputs: Inputs, options: Options) -> "Learned":
        from kgcomplete.statistical.learn import learn_boxes

        return learn_boxes(inputs.graph, inputs.conditionals, options)


LEARNERS: dict[str, Learner] = {**{task: _Guessing(task) for task in GUESSING_TASKS}, "boxes": _BoxLearner()}
TASKS = tuple(LEARNERS)


def methods_by_task(
    tasks: Sequence[str], methods: Sequence[str], among: Sequence[str] = TASKS
) -> dict[str, tuple[str, ...]]:
    """The tasks to run, each with its own of the named methods. One that has none of them is skipped.

    No names at all stand for the usual methods, which each learner chooses by the effort.
    """
    if unknown := [task for task in tasks if task not in among]:
        raise RequestError(f"There is no task '{unknown[0]}'. Choose from {', '.join(among)}.")
    if not tasks:
        raise RequestError(f"Name at least one task: {', '.join(among)}.")
    offered = {task: LEARNERS[task].methods() for task in among if task in tasks}
    choices = sorted(set().union(*offered.values()))
    if unknown := [name for name in methods if name != DEFAULT and name not in choices]:
        raise RequestError(
            f"There is no method '{unknown[0]}' for {', '.join(offered)}. Choose from {', '.join(choices)}."
        )
    with_usual = not methods or DEFAULT in methods
    chosen: dict[str, tuple[str, ...]] = {}
    for task, names in offered.items():
        named = tuple(name for name in names if name in methods)
        if named:
            chosen[task] = (DEFAULT, *named) if with_usual else named
        elif with_usual:
            chosen[task] = ()
    return chosen
