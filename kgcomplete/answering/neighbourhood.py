"""After a small addition, a thing's types are judged from its own surroundings, against the graph of the last run.

What the methods counted in that graph then stays loaded from write to write, and a question costs what its thing has.
"""

from collections.abc import Callable, Collection
from functools import lru_cache

import numpy as np

from kgcomplete.deduction.retraction import marked_wrong
from kgcomplete.learning.parts import is_too_large
from kgcomplete.methods.arrivals import Vacancies
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Question, Term
from kgcomplete.model.triples import Ids, Triples
from kgcomplete.model.vocabulary import LABELS
from kgcomplete.store.generation import Generation

_TASK = "types"
_MOST_GROWTH = 0.05  # Beyond this the counts are worth taking again.


def joined_to_training(generation: Generation, questions: Collection[Question]) -> Snapshot | None:
    """None if the graph is as it was, or if the questions or the changes are such that it must be counted again."""
    things = {thing for thing, _, _ in questions}
    if not things or None in things or not generation.derive(_has_grown_a_little):
        return None
    then = generation.of_runs.get(_training_graph, generation)
    if not then or any(kind and kind not in then.terms for _, _, kind in questions):
        return None
    return generation.derive(_joining)(tuple(sorted(filter(None, things))))


def _joining(generation: Generation) -> Callable[[tuple[Term, ...]], Snapshot | None]:
    """The latest is kept, since its reasons are asked for next."""
    present = generation.snapshot
    vacancies = generation.of_runs.get(_vacancies, generation)

    @lru_cache(maxsize=1)
    def joined(things: tuple[Term, ...]) -> Snapshot | None:
        return vacancies.joined(things, present.terms.decode(_surroundings(present, present.terms.ids(things))))

    return joined


def _has_grown_a_little(generation: Generation) -> bool:
    """Nothing may have left it, or a reason could quote what is gone."""
    present = generation.snapshot
    if is_too_large(present) or len(present.background) or marked_wrong(generation.reviews):
        return False
    then = generation.of_runs.get(_training_graph, generation)
    if not then or then.settings != present.settings or not generation.manifest.has_sources_of(generation.runs[_TASK]):
        return False
    if not len(then.asserted) < len(present.asserted) <= (1 + _MOST_GROWTH) * len(then.asserted):
        return False
    ever_accepted = {review.triple for review in generation.history if review.decision == "accept"}
    withdrawn = ever_accepted - {review.triple for review in generation.reviews if review.decision == "accept"}
    if then.known.contains(then.terms.encode(withdrawn)).any():
        return False
    hierarchy = present.settings.hierarchy_properties
    return len(present.having(*hierarchy)) == len(then.having(*hierarchy))


def _training_graph(generation: Generation) -> Snapshot | None:
    return generation.training_graph(_TASK)


def _vacancies(generation: Generation) -> Vacancies:
    graph = generation.of_runs.get(_training_graph, generation)
    assert graph
    return Vacancies(graph, graph.type_facts)


def _surroundings(graph: Snapshot, things: Ids) -> Triples:
    """Their own triples and the links to them, with the classes and labels of the things at the other ends."""
    terms = graph.terms
    typing = terms.ids(graph.settings.type_properties)
    own = _about(graph, things, end=0)
    incoming = _about(graph, things, end=2)
    incoming = incoming[~np.isin(incoming[:, 1], typing)]
    of_neighbours = _about(graph, np.concatenate([own[:, 2], incoming[:, 0]]), end=0)
    is_outline = np.isin(of_neighbours[:, 1], np.concatenate([typing, terms.ids(LABELS)]))
    return np.concatenate([own, incoming, of_neighbours[is_outline]])


def _about(graph: Snapshot, things: Ids, end: int) -> Triples:
    is_wanted = np.zeros(len(graph.terms), bool)
    is_wanted[things] = True
    return np.concatenate([tier[is_wanted.take(tier[:, end])] for tier in (graph.asserted, graph.entailed)])
