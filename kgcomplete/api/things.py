"""What people see of a term: its name and its description."""

from typing import TYPE_CHECKING

from kgcomplete.model.terms import Term, text_of
from kgcomplete.model.vocabulary import DEFINITIONS
from kgcomplete.query.names import shorten
from kgcomplete.store.generation import Generation

if TYPE_CHECKING:
    from kgcomplete.model.snapshot import Snapshot
    from kgcomplete.model.triples import Triples


def name(generation: Generation, thing: Term) -> str:
    """A blank node is named by the class expression that it stands for."""
    if thing.startswith("_") and thing in generation.snapshot.terms:
        from kgcomplete.deduction.phrasing import Phrasing

        graph = generation.snapshot
        return graph.derive(Phrasing).name(graph.terms.id(thing))
    return generation.label(thing).strip() or thing


def prefixed(generation: Generation, thing: Term) -> str:
    """A prefixed name where there is one, and otherwise the term itself."""
    return shorten(generation, thing)


def description(generation: Generation, thing: Term) -> str:
    graph = generation.snapshot
    triples = graph.derive(_descriptions)
    own = triples[triples[:, 0] == graph.terms.id(thing)]
    best = graph.in_best_language(own) if len(own) else own
    return text_of(graph.terms[best[-1, 2]]) if len(best) else ""


def _descriptions(graph: "Snapshot") -> "Triples":
    triples = graph.having(*DEFINITIONS)
    return triples[triples[:, 2] >= graph.size]
