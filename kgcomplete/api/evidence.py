"""What speaks for or against one triple, in parts that a page can draw."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kgcomplete.answering.explain import Explanation, recorded
from kgcomplete.model.terms import Term, Triple
from kgcomplete.store.generation import Generation

if TYPE_CHECKING:
    from kgcomplete.methods.spaces.reasons import Profile


def on_record(generation: Generation, triple: Triple) -> Explanation | None:
    """What the store says of a triple, without asking the models. None if it never considered the triple."""
    return recorded(generation, triple)


def path_of(triple: Triple, evidence: Sequence[Triple]) -> list[tuple[Triple, Term]]:
    """Each step with the term that it reaches, if the evidence leads from the triple's subject to its object."""
    for steps in (evidence, evidence[::-1]):
        path = []
        at = triple[0]
        for step in steps:
            if at not in (step[0], step[2]):
                break
            at = step[2] if at == step[0] else step[0]
            path.append((step, at))
        if len(path) == len(steps) and at == triple[2]:
            return path
    return []


def profile(generation: Generation, triple: Triple) -> "Profile | None":
    """For a type, where the thing lies beside the class on the quality dimensions that weigh most."""
    from kgcomplete.answering.models import trained
    from kgcomplete.methods.tasks import task_for
    from kgcomplete.methods.types.spaces import Spaces

    predictor, graph = trained(generation, task_for(triple[1], generation.settings), [triple])
    spaces = predictor.ensemble.methods.get("spaces")
    if not isinstance(spaces, Spaces):
        return None
    return spaces.profile(graph, graph.terms.id(triple[0]), graph.terms.id(triple[2]))
