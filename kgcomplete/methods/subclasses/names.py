"""A class is often named after its parent: a bevel gear is a gear."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import per_subject
from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.subclasses.placing import Placing, best_under
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.methods.subclasses.texts import LONGEST_NAME, MOST_NAMESAKES, ClassTexts, Phrase, asked_texts
from kgcomplete.model.matrices import entries, highest, matrix_of, ones_where, overlap, products, strongest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import Floats, Ids

# How one name holds another. To _HEAD is added the share of the longer name that the shorter one covers.
_ALTERNATIVE, _MODIFIER, _COMPOUND, _HEAD = 0.1, 0.2, 0.5, 1.0
_MOST_NAMED = 20  # Classes considered for one stem.


class NameMatching(Placing):
    @per_subject
    def affinity(self, graph: Snapshot) -> csr_array:
        asked = graph.derive(asked_texts)
        return asked.derive(_containment) + asked.derive(_all_words_within)

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        asked = graph.derive(asked_texts)
        known = graph.derive(ClassTexts)
        taxonomy = graph.derive(Taxonomy)
        holds = asked.derive(_containment)
        within = asked.derive(_all_words_within)
        is_held = _holding(known, np.unique(upper).tolist(), asked) if asked.are_new else holds
        return {
            "holds its name": entries(holds, lower, upper),
            "holds a name at or under it": highest(products(holds, lower, taxonomy.down, upper)),
            "holds the name of a known ancestor": highest(products(holds, lower, taxonomy.ancestors, lower)),
            "its children are named after it": graph.derive(_in_names_of_children)[upper],
            "upper words in lower name": overlap(known.name_shares, upper, asked.name, lower),
            "lower words in upper name": overlap(asked.name_shares, lower, known.name, upper),
            "has all its words": entries(within, lower, upper),
            "has all the words of a name at or under it": highest(products(within, lower, taxonomy.down, upper)),
            "is held by its name": entries(is_held, upper, lower),
            "shared words that no ancestor has": overlap(graph.derive(_unexplained), lower, known.name, upper),
            "same head noun": overlap(asked.head, lower, known.head, upper),
            "likeness of spelling": overlap(asked.spelling.vectors, lower, known.spelling.vectors, upper),
            "length of upper name": np.diff(known.name.indptr)[upper],
        }

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        asked = graph.derive(asked_texts)
        holds = asked.derive(_containment)
        for named in best_under(graph, holds, lower, upper)[:1]:
            how = "is built on" if holds[lower, named] >= _HEAD else "contains"
            under = "" if named == upper else f", which is under {graph.label(upper)}"
            labels = (*asked.labels.get(lower, ()), *asked.known.labels.get(named, ()))
            own, theirs = _matching_names(graph, lower, named)
            text = f"{own} {how} {theirs} {graph.label(named)}{under}."
            return Reason(text, (*labels, *graph.derive(Taxonomy).path(named, upper)))
        return None


def _in_names_of_children(graph: Snapshot) -> Floats:
    taxonomy = graph.derive(Taxonomy)
    holds = graph.derive(ClassTexts).derive(_containment)
    shares: Floats = (taxonomy.parents * holds).sum(axis=0) / (taxonomy.child_counts + 1)
    return shares


@per_subject
def _unexplained(graph: Snapshot) -> csr_array:
    """The stems of each name that no ancestor's name has. A new class has no ancestors."""
    asked = graph.derive(asked_texts)
    if asked.are_new:
        return asked.name_shares
    return asked.name_shares - asked.name_shares * ones_where(graph.derive(Taxonomy).ancestors @ asked.name)


def _matching_names(graph: Snapshot, lower: int, named: int) -> tuple[str, str]:
    """How to refer to the two names. A reader who sees only the labels cannot follow a match between synonyms."""
    own, theirs = ([" ".join(name) for name in graph.derive(asked_texts).of(c).names[c]] for c in (lower, named))
    matches = [(i, j) for i, name in enumerate(own) for j, part in enumerate(theirs) if part and part in name]
    i, j = min(matches, key=sum, default=(0, 0))
    return f"Its other name '{own[i]}'" if i else "Its name", f"'{theirs[j]}', another name of" if j else "the name of"


def _containment(texts: ClassTexts) -> csr_array:
    """From each class to the known ones whose whole name is part of its own."""
    return _holding(texts, texts.names, texts.known)


def _holding(texts: ClassTexts, classes: Iterable[int], others: ClassTexts) -> csr_array:
    found: dict[tuple[int, int], float] = {}
    for own in classes:
        for name, head in texts.names.get(own, {}).items():
            parts: dict[Phrase, float] = {(head[start:],): _COMPOUND for start in range(2, len(head) - 3)}
            for end in range(1, len(name) + 1):
                for start in range(max(end - LONGEST_NAME, 0), end):
                    parts[name[start:end]] = _HEAD + (end - start) / len(name) if head in name[start:end] else _MODIFIER
            if "and" in name or "or" in name:  # "Fruit or vegetable" is wider than "vegetable".
                parts = dict.fromkeys(parts, _ALTERNATIVE)
            for part, strength in parts.items():
                for other in others.named.get(part, [])[:MOST_NAMESAKES]:
                    if other != own:
                        found[own, other] = max(strength, found.get((own, other), 0))
    return matrix_of(found, (texts.size, texts.size))


def _all_words_within(texts: ClassTexts) -> csr_array:
    """From each class to those whose stems are all in its name, in any order: the share of its name that they are."""
    known = texts.known
    lower, upper = (texts.name @ known.derive(_by_rarest_stem)).nonzero()
    within = (overlap(known.name_shares, upper, texts.name, lower) > 0.8) & (lower != upper)
    lower, upper = lower[within], upper[within]
    shares = overlap(texts.name_shares, lower, known.name, upper)
    return csr_array((shares, (lower, upper)), shape=(texts.size, texts.size))


def _by_rarest_stem(texts: ClassTexts) -> csr_array:
    """A name is within another only if its rarest stem is, which keeps the pairs few."""
    return strongest(strongest(texts.name_shares, 1).T.tocsr(), _MOST_NAMED)
