"""What lists of things show beside their names, and how they are ordered."""

import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, text_of
from kgcomplete.model.triples import Triples
from kgcomplete.model.vocabulary import term
from kgcomplete.web.context import current_kb

DESCRIPTIONS = tuple(map(term, ("skos:definition", "rdfs:comment", "schema:description", "dcterms:description")))


def description(thing: Term) -> str:
    graph = current_kb().generation.snapshot
    triples = graph.derive(_descriptions)
    own = triples[triples[:, 0] == graph.terms.id(thing)]
    best = graph.in_best_language(own) if len(own) else own
    return text_of(graph.terms[best[-1, 2]]) if len(best) else ""


def _descriptions(graph: Snapshot) -> Triples:
    triples = graph.having(*DESCRIPTIONS)
    return triples[triples[:, 2] >= graph.size]


def degrees(graph: Snapshot) -> NDArray[np.intp]:
    """The number of asserted triples that mention each term."""
    return np.bincount(graph.asserted.ravel(), minlength=len(graph.terms))
