"""The page of one triple, with everything that speaks for or against it."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from flask import redirect, render_template, request
from werkzeug import Response

from kgcomplete.answering.explain import explain, recorded
from kgcomplete.api.terms import as_held
from kgcomplete.model.terms import Term, Triple
from kgcomplete.store.generation import Generation
from kgcomplete.web.context import current_kb, preload_to_explain
from kgcomplete.web.pages.display import asked_term, this_url

if TYPE_CHECKING:
    from kgcomplete.methods.spaces.reasons import Profile


def fact() -> str | Response:
    """Only `full=true` asks the models, and the server keeps workers for that. A guess is first shown as stored."""
    generation = current_kb().generation
    triple = as_held(generation, (asked_term("s"), asked_term("p"), asked_term("o")))
    page = partial(render_template, "fact.html", generation=generation, path_of=path_of)
    if request.args.get("full") == "true":
        preload_to_explain(triple)
        weighed = explain(generation, triple)
        return page(found=weighed, profile=_profile(generation, triple) if weighed.contributions else None)
    found = recorded(generation, triple)
    return page(found=found, deferred=found.is_direct_guess) if found else redirect(this_url(full="true"))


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
    from kgcomplete.answering.models import trained
    from kgcomplete.methods.tasks import task_for
    from kgcomplete.methods.types.spaces import Spaces

    predictor, graph = trained(generation, task_for(triple[1], generation.settings))
    if isinstance(spaces := predictor.ensemble.methods.get("spaces"), Spaces):
        return spaces.profile(graph, graph.terms.id(triple[0]), graph.terms.id(triple[2]))
    return None
