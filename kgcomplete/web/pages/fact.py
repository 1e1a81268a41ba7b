"""The page of one triple, with everything that speaks for or against it."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from flask import render_template, request

from kgcomplete.model.terms import Term, Triple
from kgcomplete.store.generation import Generation
from kgcomplete.web.context import current_kb, off_the_clock
from kgcomplete.web.pages.display import asked_term

if TYPE_CHECKING:
    from kgcomplete.methods.spaces.reasons import Profile


def fact() -> str:
    """Models may take seconds to load, so a guess is first shown as it is stored. The page then fetches `full=true`."""
    generation, triple = current_kb().generation, (asked_term("s"), asked_term("p"), asked_term("o"))
    guess = generation.inferences.get(triple)
    page = partial(render_template, "fact.html", generation=generation, path_of=path_of)
    if guess and not guess.follows_from and request.args.get("full") != "true":
        stored = {"triple": triple, "summary": guess.reason, "confidence": guess.confidence, "guess": guess}
        return page(found=stored | {"status": "guessed"}, deferred=True)
    with off_the_clock():  # The time goes to loading models, whichever the triple.
        found = current_kb().explain(*triple)
        profile = _profile(generation, triple) if found.contributions else None
    return page(found=found, profile=profile)


def path_of(triple: Triple, evidence: Sequence[Triple]) -> list[tuple[Triple, Term]]:
    """Each step with the term that it reaches, if the evidence leads from the triple's subject to its object."""
    for steps in (evidence, evidence[::-1]):
        path, at = [], triple[0]
        for step in steps:
            if at not in (step[0], step[2]):
                break
            at = step[2] if at == step[0] else step[0]
            path.append((step, at))
        if len(path) == len(steps) and at == triple[2]:
            return path
    return []


def _profile(generation: Generation, triple: Triple) -> "Profile | None":
    from kgcomplete.completion.models import trained
    from kgcomplete.completion.tasks import task_for
    from kgcomplete.methods.types.spaces import Spaces

    predictor, graph = trained(generation, task_for(triple[1], generation.settings))
    if isinstance(spaces := predictor.ensemble.methods.get("spaces"), Spaces):
        return spaces.profile(graph, graph.terms.id(triple[0]), graph.terms.id(triple[2]))
    return None
