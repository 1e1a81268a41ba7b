"""Facts that reviewers marked wrong stay in the sources, and are no evidence."""

from collections.abc import Iterable

from kgcomplete.deduction import deduce
from kgcomplete.model.inference import Review
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import ANY, Mask, Triples, TripleSet


def marked_wrong(reviews: Iterable[Review]) -> frozenset[Triple]:
    return frozenset(review.triple for review in reviews if review.decision == "wrong")


def is_among(graph: Snapshot, triples: Triples, facts: Iterable[Triple]) -> Mask:
    """Which triples are one of these facts, or its mirror image."""
    ids = graph.terms.encode(facts)
    present = ids[(ids != ANY).all(axis=1)]
    return TripleSet(graph.unmirrored(present)).contains(graph.unmirrored(triples))


def retracted(graph: Snapshot, facts: frozenset[Triple]) -> Snapshot:
    """The graph without these facts, and without what follows only from them."""
    if not facts:
        return graph
    gone = is_among(graph, graph.asserted, facts)
    return deduce(graph.terms, graph.asserted[~gone], graph.settings, graph.background) if gone.any() else graph
