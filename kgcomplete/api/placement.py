"""A class among its parents, siblings and children."""

from dataclasses import dataclass

from scipy.sparse import csr_array

from kgcomplete.api.suspicions import suspicions
from kgcomplete.model.matrices import row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.vocabulary import TYPE
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

_MOST_PARENTS = 12
_MOST_SIBLINGS = 8  # Under each parent.
_MOST_CHILDREN = 60


@dataclass(frozen=True, slots=True)
class Edge:
    """From a class to one directly above it."""

    child: Term
    parent: Term
    fact: Triple  # The guess, or the triple that is known or stated.
    kind: str  # "known", "guessed", "doubted" or "marked wrong".
    chance: float | None  # The confidence of a guess, or the doubt.
    members: int  # Of the child.


@dataclass(frozen=True, slots=True)
class Edges:
    shown: list[Edge]
    more: int


@dataclass(frozen=True, slots=True)
class Branch:
    """One of a class's parents."""

    edge: Edge
    ancestors: list[Term]  # One line of descent, from the top down to just above the parent.
    siblings: Edges


@dataclass(frozen=True, slots=True)
class Placement:
    members: int
    parents: list[Branch]
    more_parents: int
    children: Edges


def placement(generation: Generation, kind: Term) -> Placement | None:
    """None for what is no class."""
    graph = generation.snapshot
    id = graph.terms.id(kind)
    if id not in graph.classes:
        return None
    upward = [_known_edge(generation, id, parent) for parent in row_of(graph.parents, id).tolist()]
    upward += _guessed_edges(generation, subject=kind)
    branches = [_branch(generation, edge) for edge in upward[:_MOST_PARENTS]]
    children = _below(generation, kind, _MOST_CHILDREN)
    return Placement(int(graph.class_sizes[id]), branches, len(upward) - len(branches), children)


def classifying_property(generation: Generation, is_class: bool) -> Term:
    """The one that the graph uses most to put a class under another, or a thing in a class."""
    settings = generation.settings
    properties = (settings.hierarchy_properties if is_class else settings.type_properties) or (TYPE,)
    return max(properties, key=lambda each: len(generation.snapshot.having(each)))


def _children(graph: Snapshot) -> csr_array:
    return graph.parents.T.tocsr()


def _branch(generation: Generation, edge: Edge) -> Branch:
    graph = generation.snapshot
    ancestors: list[Term] = []
    above = row_of(graph.parents, graph.terms.id(edge.parent))
    while len(above):
        ancestors.append(graph.terms[int(above[0])])
        above = row_of(graph.parents, int(above[0]))
    return Branch(edge, ancestors[::-1], _below(generation, edge.parent, _MOST_SIBLINGS, but=edge.child))


def _below(generation: Generation, parent: Term, most: int, but: Term = "") -> Edges:
    """The doubted and the largest known children, and then the surest guessed ones, in up to half of the room."""
    graph = generation.snapshot
    id = graph.terms.id(parent)
    known = [child for child in row_of(graph.derive(_children), id).tolist() if graph.terms[child] != but]
    suspect = {subject for subject, _, value in suspicions(generation) if value == parent}
    known.sort(key=lambda child: (graph.terms[child] not in suspect, -graph.class_sizes[child], graph.terms[child]))
    guessed = [edge for edge in _guessed_edges(generation, object=parent) if edge.child != but]
    guessed_shown = guessed[: max(most // 2, most - len(known))]
    shown = [_known_edge(generation, child, id) for child in known[: most - len(guessed_shown)]] + guessed_shown
    return Edges(shown, len(known) + len(guessed) - len(shown))


def _known_edge(generation: Generation, child: int, parent: int) -> Edge:
    graph = generation.snapshot
    ends = graph.terms[child], graph.terms[parent]
    members = int(graph.class_sizes[child])
    forms = [(ends[0], predicate, ends[1]) for predicate in graph.settings.hierarchy_properties]
    for form in forms:
        if suspicion := suspicions(generation).get(form):
            return Edge(*ends, suspicion.triple, suspicion.kind, suspicion.doubt, members)
    known = forms[int(graph.known.contains(graph.terms.encode(forms)).argmax())]
    return Edge(*ends, known, "known", None, members)


def _guessed_edges(generation: Generation, subject: Term | None = None, object: Term | None = None) -> list[Edge]:
    """The surest first."""
    graph = generation.snapshot
    edges = []
    for predicate in generation.settings.hierarchy_properties:
        filters = Filters(subject=subject, predicate=predicate, object=object, direct=True)
        for guess in generation.inferences.select(filters, evidence=False):
            members = int(graph.class_sizes[graph.terms.id(guess.triple[0])])
            edges.append(Edge(guess.triple[0], guess.triple[2], guess.triple, "guessed", guess.confidence, members))
    return sorted(edges, key=lambda edge: -(edge.chance or 0))
