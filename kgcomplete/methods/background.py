"""Things borrow the descriptions of their counterparts in the background.

Source: Bouraoui, Jameel and Schockaert 2017, "Inductive ABox Reasoning".
"""

import re
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from kgcomplete.methods.text import words
from kgcomplete.model.matrices import ones_where, scale_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Ids, IdTriple, Mask, Triples, TripleSet, stack
from kgcomplete.model.vocabulary import LABELS, SAME_AS, term

MATCHES = (SAME_AS, term("skos:exactMatch"))
_QUALIFIER = re.compile(r"\s+\(.*\)$")
_SERIAL_NUMBER = re.compile(r"[A-Za-z]*[ _:-]?\d+")
_MOST_SENSES = 50  # A name that more things share does not say which one is meant.
_QUORUM = 5  # Linked peers that it takes to refuse a counterpart for its type.


def borrowed(graph: Snapshot) -> Triples:
    """Background triples, restated about the graph's own resources."""
    return graph.derive(_restate)[0].triples if len(graph.background) else graph.background


def as_stated(graph: Snapshot, triples: Iterable[IdTriple]) -> tuple[IdTriple, ...]:
    """The triples, each borrowed one as the background states it, so that a reader can look it up."""
    if not len(graph.background):
        return tuple(triples)
    restated, originals = graph.derive(_restate)
    given = np.array(list(triples), np.int32).reshape(-1, 3)
    rows = restated.find(given)
    given[rows >= 0] = originals[rows[rows >= 0]]
    return tuple((s, p, o) for s, p, o in given.tolist())


def _descriptive(graph: Snapshot) -> Triples:
    triples = graph.background[~graph.ignored[graph.background].any(axis=1)]
    return triples[~np.isin(triples[:, 1], graph.terms.ids(MATCHES))]


def _restate(graph: Snapshot) -> tuple[TripleSet, Triples]:
    triples, owner = _descriptive(graph), counterparts(graph)
    triples = triples[(owner[triples[:, ::2]] != ANY).any(axis=1)]
    literal = triples[:, 2] >= graph.size
    triples = np.concatenate([triples[~literal], graph.in_best_language(triples[literal])])
    renamed = np.where(owner == ANY, np.arange(len(owner)), owner)
    moved = stack(renamed[triples[:, 0]], triples[:, 1], renamed[triples[:, 2]])
    new = ~graph.known.contains(moved)
    restated = TripleSet(moved[new])
    return restated, triples[new][np.unique(restated.find(moved[new]), return_index=True)[1]]


def counterparts(graph: Snapshot) -> Ids:
    """For each term of the background, the graph's own resource that it stands for, or ANY."""
    background = Snapshot(graph.terms, _descriptive(graph), graph.background[:0], graph.settings)
    ids = np.arange(len(graph.terms), dtype=np.int32)
    own = np.isin(ids, graph.asserted[:, ::2]) & graph.guessable
    described = np.isin(ids, background.asserted[:, 0]) & graph.guessable
    owner = np.where(own, ids, ANY)
    stated = graph.background[np.isin(graph.background[:, 1], graph.terms.ids(MATCHES))]
    matches = np.concatenate([graph.having(*MATCHES), stated])[:, ::2]
    mine, theirs = np.concatenate([matches, matches[:, ::-1]]).T
    usable = own[mine] & described[theirs] & ~(own[theirs] & described[mine])
    owner[theirs[usable]] = mine[usable]
    linked = np.flatnonzero(described & (owner != ANY))
    seeking = own & ~np.isin(ids, [*linked, *owner[linked]])
    pairs = _namesakes(graph, seeking, background, free=described & (owner == ANY))
    for thing, counterpart in _settle(graph, background, np.column_stack([owner[linked], linked]), pairs):
        owner[counterpart] = thing
    return owner


def _namesakes(graph: Snapshot, seeking: Mask, background: Snapshot, free: Mask) -> Ids:
    """Pairs of a thing and a resource of the background with the same name, but for a qualifier in brackets."""

    def key(name: str) -> str:
        return "" if _SERIAL_NUMBER.fullmatch(name) else " ".join(words(name))

    names = [(thing, background.label(thing)) for thing in np.flatnonzero(free).tolist()]
    names += [(s, graph.label(o)) for s, _, o in background.having(*LABELS, term("skos:altLabel")).tolist() if free[s]]
    senses = defaultdict(set)
    for thing, name in names:
        for form in {key(form) for form in {name, _QUALIFIER.sub("", name)}} - {""}:
            senses[form].add(thing)
    found = ((thing, senses.get(key(graph.label(thing)), set())) for thing in np.flatnonzero(seeking).tolist())
    pairs = [(thing, other) for thing, others in found if len(others) <= _MOST_SENSES for other in sorted(others)]
    return np.array(pairs, np.int32).reshape(-1, 2)


def _settle(graph: Snapshot, background: Snapshot, linked: Ids, pairs: Ids) -> list[tuple[int, int]]:
    """Chooses the sense whose types the counterparts of the thing's peers have, and then the best described."""
    things, senses = pairs.T
    is_sole = np.bincount(things)[things] == 1
    peers, counterparts = np.concatenate([linked, pairs[is_sole]]).T
    kinds, types = graph.own_types, background.types
    typed = np.diff(types.indptr) > 0
    votes, voters = graph.types[peers].T @ types[counterparts], graph.types[peers].T @ typed[counterparts]
    majority = ones_where(scale_rows(votes.tocsr(), 1 / voters.clip(min=1)) > 0.5)
    # Types that a thing's narrowest classes expect count for more than those that its widest do.
    support = np.array((graph.types[things] @ majority).multiply(types[senses]).sum(axis=1))
    is_expected = kinds[things] @ ((voters >= _QUORUM) & (np.diff(majority.indptr) > 0)) > 0
    fit = np.flatnonzero((support > 0) | ~is_expected | ~typed[senses])
    lengths = [len(graph.terms[o]) for o in background.asserted[:, 2].tolist()]
    extent = np.bincount(background.asserted[:, 0], lengths, graph.size)
    chosen: dict[int, int] = {}
    taken = set()
    best_first = fit[np.lexsort((-extent[senses[fit]], -support[fit]))]
    for thing, sense in pairs[best_first].tolist():
        if thing not in chosen and sense not in taken:
            chosen[thing] = sense
            taken.add(sense)
    return list(chosen.items())
