"""A blank node's label comes from the content of its source. These are the two cases in which that is not enough."""

import logging
from collections import defaultdict
from dataclasses import replace
from itertools import chain, count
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


class BlankNodes:
    """Looks after them during one load. The labels of a source are one stem, then "n" and a number."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._reviewed = _reviewed_nodes(draft)
        self._users = defaultdict[str, set[str]](set)  # The names of the sources that use each stem.
        self._unread_by_size = defaultdict[int, list[Source]](list)
        for source in draft.manifest.sources.values():
            self._unread_by_size[source.triples].append(source)

    def with_own_labels(self, document: Document, replacing: list[Source]) -> Document:
        """Two sources with equal content have equal labels, but speak of different nodes."""
        stem = _stem_of(document.terms)
        if not stem:
            return document
        for source in self._unread_by_size.pop(len(document.quads), []):  # Only these can have its content.
            terms, _ = self._draft.statements(source)
            self._users[_stem_of(terms)].add(source.name)
        replaced = {document.name, *(source.name for source in replacing)}
        stems = chain([stem], (f"{stem}x{copy}" for copy in count(1)))
        free = next(each for each in stems if self._users[each] <= replaced)
        self._users[free] = {document.name}
        if free == stem:
            return document
        terms = [term.replace(stem, free) if term.startswith(("_:", "<<")) else term for term in document.terms]
        return replace(document, terms=terms)

    def move_reviews(self, earlier: Source, document: Document) -> None:
        """Any change to a source relabels its blank nodes, so the decisions about them are moved along."""
        if not self._reviewed:
            return
        draft = self._draft
        old_terms, old_quads = draft.statements(earlier)
        relabelled = self._reviewed.intersection(old_terms).difference(document.terms)
        if not relabelled:
            return
        old, new = _edges(old_terms, old_quads), _edges(document.terms, document.quads)
        moved = _alike(old, new)
        unmatched = {node: edges for node, edges in old.items() if node not in moved}
        moved |= _edited(unmatched, new, taken=set(moved.values()), wanted=relabelled)
        draft.history[:] = [_moved(review, moved) for review in draft.history]
        self._reviewed = _reviewed_nodes(draft)
        if loose := [triple for triple in draft.reviews if not relabelled.isdisjoint(triple)]:
            decisions = counted(len(loose), "decision")
            log.warning("%s no longer has the blank nodes of %s, which now have no effect.", document.name, decisions)


def _stem_of(terms: list[Term]) -> str:
    """Empty if there are no blank nodes."""
    label = next((term for term in terms if term.startswith("_:")), "")
    return label.rpartition("n")[0]


def _reviewed_nodes(draft: Draft) -> set[Term]:
    return {term for review in draft.history for term in review.triple if term.startswith("_:")}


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
        colours = {node: _colour(own, colours) for node, own in edges.items()}
    nodes = defaultdict(list)
    for node, colour in colours.items():
        nodes[colour].append(node)
    return nodes


def _colour(edges: set[Edge], colours: dict[Term, int]) -> int:
    """An end that is no blank node is its own colour."""
    coloured_edges = [hash((outgoing, predicate, colours.get(end, end))) for outgoing, predicate, end in edges]
    return hash(tuple(sorted(coloured_edges)))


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
