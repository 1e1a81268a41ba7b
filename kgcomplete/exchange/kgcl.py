"""Commands of the Knowledge Graph Change Language, one a line."""

from collections.abc import Iterator

from kgcomplete.editing.obo import obo_curie
from kgcomplete.editing.plan import plan
from kgcomplete.exchange.selection import Selection, between_iris
from kgcomplete.model.terms import Triple
from kgcomplete.model.vocabulary import SUBCLASS, SUBPROPERTY, TYPE

_CURIES = {TYPE: "rdf:type", SUBCLASS: "rdfs:subClassOf", SUBPROPERTY: "rdfs:subPropertyOf"}


def write_kgcl(selection: Selection) -> Iterator[str]:
    """What the reviewers decided, as `apply` would make it, and then the guesses.

    A replacement is two commands, since implementations of KGCL disagree on the grammar of `move`.
    """
    for verb, triple in between_iris(_edges(selection), lambda edge: edge[1]):
        names = (_CURIES.get(name) or obo_curie(name) or name for name in triple)
        yield f"{verb} edge {' '.join(names)}\n"


def _edges(selection: Selection) -> Iterator[tuple[str, Triple]]:
    for change in plan(selection.generation):
        if selection.filters.predicate in (None, change.predicate):
            if change.removed:
                yield "delete", change.removed
            if change.added:
                yield "create", change.added
    if not selection.accepted:
        yield from (("create", guess.triple) for guess in selection)
