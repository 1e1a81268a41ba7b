"""A class is often named after its parent: a bevel gear is a gear."""

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason
from kgcomplete.methods.sharing import shared_text
from kgcomplete.methods.subclasses.clues import Clue, Signals, best_under
from kgcomplete.methods.subclasses.hierarchy import Hierarchy
from kgcomplete.methods.subclasses.wording import LONGEST_NAME, MOST_NAMESAKES, Phrase, matrix_of, wording
from kgcomplete.model.matrices import entries, highest, ones_where, overlap, products, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Ids

# How one name holds another. To _HEAD is added the share of the longer name that the shorter one covers.
_ALTERNATIVE, _MODIFIER, _COMPOUND, _HEAD = 0.1, 0.2, 0.5, 1.0
_MOST_NAMED = 20  # Classes considered for one stem.


class Names(Clue):
    def affinity(self, graph: Snapshot) -> csr_array:
        return shared_text(graph, _containment) + shared_text(graph, _all_words_within)

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        words, hierarchy, holds = wording(graph), graph.derive(Hierarchy), shared_text(graph, _containment)
        explained, inherited = hierarchy.parents * holds, ones_where(hierarchy.ancestors @ words.name)
        return [
            entries(holds, lower, upper),
            highest(products(holds, lower, hierarchy.down, upper)),
            highest(products(holds, lower, hierarchy.ancestors, lower)),  # A name that a known ancestor accounts for.
            (explained.sum(axis=0) / (hierarchy.fan + 1))[upper],  # Whether the children are named after it.
            overlap(words.name_shares, upper, words.name, lower),
            overlap(words.name_shares, lower, words.name, upper),
            entries(shared_text(graph, _all_words_within), lower, upper),
            highest(products(shared_text(graph, _all_words_within), lower, hierarchy.down, upper)),
            entries(holds, upper, lower),
            overlap(words.name_shares - words.name_shares * inherited, lower, words.name, upper),
            overlap(words.head, lower, words.head, upper),
            overlap(words.spelling, lower, words.spelling, upper),
            np.diff(words.name.indptr)[upper],
        ]

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        holds, labels = shared_text(graph, _containment), wording(graph).labels
        for named in best_under(graph, holds, lower, upper)[:1]:
            how = "is built on" if holds[lower, named] >= _HEAD else "contains"
            under = "" if named == upper else f", which is under {graph.label(upper)}"
            evidence = (*labels.get(lower, ()), *labels.get(named, ()), *graph.derive(Hierarchy).path(named, upper))
            own, theirs = _matching_names(graph, lower, named)
            return Reason(f"{own} {how} {theirs} {graph.label(named)}{under}.", evidence)
        return None


def _matching_names(graph: Snapshot, lower: int, named: int) -> tuple[str, str]:
    """How to refer to the two names. A reader who sees only the labels cannot follow a match between synonyms."""
    own, theirs = ([" ".join(name) for name in wording(graph).names[c]] for c in (lower, named))
    matches = [(i, j) for i, name in enumerate(own) for j, part in enumerate(theirs) if part and part in name]
    i, j = min(matches, key=sum, default=(0, 0))
    return f"Its other name '{own[i]}'" if i else "Its name", f"'{theirs[j]}', another name of" if j else "the name of"


def _containment(graph: Snapshot) -> csr_array:
    """From each class to those whose whole name is part of its own."""
    words, found = wording(graph), dict[tuple[int, int], float]()
    for own, names in words.names.items():
        for name, head in names.items():
            parts: dict[Phrase, float] = {(head[start:],): _COMPOUND for start in range(2, len(head) - 3)}
            for end in range(1, len(name) + 1):
                for start in range(max(end - LONGEST_NAME, 0), end):
                    parts[name[start:end]] = _HEAD + (end - start) / len(name) if head in name[start:end] else _MODIFIER
            if "and" in name or "or" in name:  # "Fruit or vegetable" is wider than "vegetable".
                parts = dict.fromkeys(parts, _ALTERNATIVE)
            for part, strength in parts.items():
                for other in words.named.get(part, [])[:MOST_NAMESAKES]:
                    if other != own:
                        found[own, other] = max(strength, found.get((own, other), 0))
    return matrix_of(found, (graph.size, graph.size))


def _all_words_within(graph: Snapshot) -> csr_array:
    """From each class to those whose stems are all in its name, in any order: the share of its name that they are."""
    words = wording(graph)
    # A name is within another only if its rarest stem is, which keeps the pairs few.
    lower, upper = (words.name @ strongest(strongest(words.name_shares, 1).T.tocsr(), _MOST_NAMED)).nonzero()
    within = (overlap(words.name_shares, upper, words.name, lower) > 0.8) & (lower != upper)
    lower, upper = lower[within], upper[within]
    shares = overlap(words.name_shares, lower, words.name, upper)
    return csr_array((shares, (lower, upper)), shape=(graph.size, graph.size))
