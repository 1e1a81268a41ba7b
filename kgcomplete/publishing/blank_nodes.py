"""A blank node's label comes from the content of its source. These are the two cases in which that is not enough."""

import logging
from collections import defaultdict
from dataclasses import replace
from itertools import count
from typing import TypeAlias

import numpy as np

from kgcomplete.model.document import Document
from kgcomplete.model.inference import Review
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import Ids
from kgcomplete.model.wording import counted
from kgcomplete.store.draft import Draft
from kgcomplete.store.manifest import Source

log = logging.getLogger("kgcomplete")

#: A statement as one of its ends sees it: whether that end is the subject, the predicate, and the other end.
Edge: TypeAlias = tuple[bool, Term, Term]

_ROUNDS = 4  # Nodes are told apart by what lies within so many steps.


def with_own_blank_nodes(draft: Draft, document: Document, replacing: list[Source]) -> Document:
    """Two sources with equal content have equal labels, but speak of different nodes."""
    label = next((term for term in document.terms if term.startswith("_:")), None)
    twins = [s for s in draft.manifest.sources.values() if s.triples == len(document.quads) and s not in replacing]
    if not label or not twins:
        return document
    taken = {term for source in twins for term in draft.statements(source)[0] if term.startswith("_:")}
    stem = label.rpartition("n")[0]  # All its labels are this, "n" and a number.
    stems = (f"{stem}x{copy}" if copy else stem for copy in count())
    free = next(each for each in stems if label.replace(stem, each) not in taken)
    terms = [term.replace(stem, free) if term.startswith(("_:", "<<")) else term for term in document.terms]
    return replace(document, terms=terms)


def reattach_reviews(draft: Draft, earlier: Source, document: Document) -> None:
    """Any change to a source relabels its blank nodes, so the decisions about them are moved along."""
    reviewed = {term for review in draft.history for term in review.triple if term.startswith("_:")}
    if not reviewed:
        return
    old_terms, old_quads = draft.statements(earlier)
    relabelled = reviewed.intersection(old_terms).difference(document.terms)
    if not relabelled:
        return
    old, new = _edges(old_terms, old_quads), _edges(document.terms, document.quads)
    moved = _alike(old, new)
    moved |= _edited({node: old[node] for node in old.keys() - moved.keys()}, new, set(moved.values()), relabelled)
    draft.history[:] = [_moved(review, moved) for review in draft.history]
    if loose := [triple for triple in draft.reviews if not relabelled.isdisjoint(triple)]:
        decisions = counted(len(loose), "decision")
        log.warning("%s no longer has the blank nodes of %s, which now have no effect.", document.name, decisions)


def _edges(terms: list[Term], quads: Ids) -> dict[Term, set[Edge]]:
    is_blank = np.array([term.startswith("_:") for term in terms], bool)
    edges = defaultdict[Term, set[Edge]](set)
    for s, p, o in quads[is_blank[quads[:, 0]] | is_blank[quads[:, 2]], :3].tolist():
        if is_blank[s]:
            edges[terms[s]].add((True, terms[p], terms[o]))
        if is_blank[o]:
            edges[terms[o]].add((False, terms[p], terms[s]))
    return dict(edges)


def _alike(old: dict[Term, set[Edge]], new: dict[Term, set[Edge]]) -> dict[Term, Term]:
    """Pairs of nodes with the same surroundings. Among several that nothing tells apart, any pairing is right."""
    before, after = _by_colour(old), _by_colour(new)
    return {
        node: counterpart
        for colour, nodes in before.items()
        for node, counterpart in zip(nodes, after.get(colour, ()), strict=False)
    }


def _by_colour(edges: dict[Term, set[Edge]]) -> dict[int, list[Term]]:
    """Colour refinement: each round colours a node by its edges and the colours at their other ends."""
    colours = dict.fromkeys(edges, 0)
    for _ in range(_ROUNDS):
        colours = {
            node: hash(tuple(sorted(hash((outgoing, p, colours.get(end, end))) for outgoing, p, end in own)))
            for node, own in edges.items()
        }
    nodes = defaultdict(list)
    for node, colour in colours.items():
        nodes[colour].append(node)
    return nodes


def _edited(
    old: dict[Term, set[Edge]], new: dict[Term, set[Edge]], taken: set[Term], wanted: set[Term]
) -> dict[Term, Term]:
    """Nodes that only gained statements or only lost some, where no other could be meant."""

    def unlabelled(edges: set[Edge]) -> set[Edge]:
        return {(outgoing, p, "_:" if end.startswith("_:") else end) for outgoing, p, end in edges}

    def fitting(edges: set[Edge], others: dict[Term, set[Edge]]) -> list[Term]:
        return [node for node, theirs in others.items() if edges <= theirs or theirs <= edges]

    before = {node: unlabelled(edges) for node, edges in old.items()}
    after = {node: unlabelled(edges) for node, edges in new.items() if node not in taken}
    moved = {}
    for node in wanted & before.keys():
        candidates = fitting(before[node], after)
        if len(candidates) == 1 and fitting(after[candidates[0]], before) == [node]:
            moved[node] = candidates[0]
    return moved


def _moved(review: Review, moved: dict[Term, Term]) -> Review:
    def relabelled(triple: Triple) -> Triple:
        s, p, o = triple
        return moved.get(s, s), p, moved.get(o, o)

    origin = review.origin
    if origin:
        origin = replace(origin, triple=relabelled(origin.triple), evidence=tuple(map(relabelled, origin.evidence)))
    return replace(review, triple=relabelled(review.triple), origin=origin)
