"""Answers to questions of the form `(D | C)`. Nothing is imported or loaded until one is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kgcomplete.model.answer import Answer, Basis, Contradiction, Grounds
from kgcomplete.model.concepts import Conditional, conjuncts, manchester
from kgcomplete.model.view import View
from kgcomplete.store.generation import Generation

if TYPE_CHECKING:
    from kgcomplete.statistical.plausible import World
    from kgcomplete.statistical.reasoner import Reasoner

_COMPLETE = "Run 'kgcomplete complete'."


def probability(generation: Generation, question: str, *, plausible: bool | float = False) -> Answer:
    """With `plausible`, the share in the world. Every guess counts by its confidence, so a threshold has no effect."""
    from kgcomplete.query.concepts import read_question

    target, given = read_question(generation, question)
    world = world_of(generation, View.of(plausible))
    answer = generation.derive(reasoner).answer(" ".join(question.split()), target, given, world)
    return replace(answer, notes=(*answer.notes, *_notes_on_training(generation, answer)))


def explain_probability(generation: Generation, question: str, *, plausible: bool | float = False) -> Grounds:
    from kgcomplete.query.concepts import read_question
    from kgcomplete.statistical.grounds import grounds

    lower, upper = grounds(generation.derive(reasoner).tbox, *read_question(generation, question))
    answer = probability(generation, question, plausible=plausible)
    return Grounds(answer, _lines(generation, lower), _lines(generation, upper))


def contradictions(generation: Generation) -> list[Contradiction]:
    if not generation.conditionals:
        return []
    from kgcomplete.query.concepts import short_name
    from kgcomplete.statistical import grounds

    return [
        Contradiction(manchester(concept, partial(short_name, generation)), _lines(generation, conditionals))
        for concept, conditionals in grounds.contradictions(generation.derive(reasoner).tbox)
    ]


def partly_tested(generation: Generation) -> int:
    """How many conditionals could hold a contradiction that `contradictions` does not find."""
    if not generation.conditionals:
        return 0
    from kgcomplete.statistical import grounds

    return grounds.partly_tested(generation.derive(reasoner).tbox)


def plot(generation: Generation, concepts: Sequence[str], *, plausible: bool | float = False) -> str:
    """An SVG picture of a few concepts as boxes. A question stands for the concepts that it joins with `and`."""
    from kgcomplete.query.concepts import read_question
    from kgcomplete.statistical.plot import draw

    labels = {}
    for text in concepts:
        target, given = read_question(generation, text)
        for part in (*conjuncts(given), *conjuncts(target)):
            labels[part] = manchester(part, generation.label)
    world = world_of(generation, View.of(plausible))
    return draw(labels, lambda target, given: generation.derive(reasoner).estimate(target, given, world).share)


def reasoner(generation: Generation) -> "Reasoner":
    """For `generation.derive`."""
    from kgcomplete.statistical.reasoner import Reasoner

    return Reasoner(generation.snapshot, generation.conditionals, generation.model("boxes"))


def world_of(generation: Generation, view: View) -> "World | None":
    """None for a view without guesses."""
    return None if view.threshold is None else generation.derive(_world)


def _world(generation: Generation) -> "World":
    import numpy as np

    from kgcomplete.statistical.plausible import Guessed, World

    terms = generation.snapshot.terms
    guesses = list(generation.inferences.select(evidence=False))
    guessed = Guessed(
        terms.encode(guess.triple for guess in guesses),
        np.array([guess.confidence for guess in guesses], np.float32),
        rejected=terms.encode(review.triple for review in generation.reviews if review.decision == "reject"),
        cut=min((run.options.min_confidence for task, run in generation.runs.items() if task != "boxes"), default=0),
    )
    known = generation.derive(reasoner)
    return World(known.population, known.tbox.logic, guessed)


def _notes_on_training(generation: Generation, answer: Answer) -> Iterator[str]:
    """What `complete` would change. Counts and bounds are always up to date."""
    if answer.basis == Basis.GUESSES:
        if unlearned := [task for task in ("types", "links") if task not in generation.runs]:
            yield f"No {' or '.join(unlearned)} were guessed yet, so their gaps may be underrated. {_COMPLETE}"
        if any(_sources_changed(generation, task) for task in generation.runs if task != "boxes"):
            yield f"The guesses are stale: the sources have changed since they were made. {_COMPLETE}"
    elif answer.basis in (Basis.BOXES, Basis.COUNT_AND_BOXES):
        if _boxes_are_stale(generation):
            yield f"The boxes are stale: the facts have changed since they were fitted. {_COMPLETE}"
    elif answer.basis in (Basis.NOTHING, Basis.STATED):
        is_open = answer.upper - answer.lower > 0.01 and not answer.counted
        if is_open and ("boxes" not in generation.runs or _boxes_are_stale(generation)):
            yield f"No boxes are fitted to the present facts, and they may give a better estimate. {_COMPLETE}"


def _sources_changed(generation: Generation, task: str) -> bool:
    return generation.manifest.sources_changed_since(generation.runs[task])


def _boxes_are_stale(generation: Generation) -> bool:
    """Accepting a guess adds a fact, and leaves the sources as they are."""
    asserted = len(generation.snapshot.asserted)
    fitted_to = generation.runs["boxes"].report.figures.get("asserted", asserted)
    return fitted_to != asserted or _sources_changed(generation, "boxes")


def _lines(generation: Generation, conditionals: Sequence[Conditional]) -> tuple[str, ...]:
    from kgcomplete.query.concepts import short_name

    return tuple(conditional.written(partial(short_name, generation)) for conditional in conditionals)
