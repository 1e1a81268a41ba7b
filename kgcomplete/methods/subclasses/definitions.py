"""A definition often names the parent: "A gear that is shaped like a cone"."""

from collections.abc import Hashable, Iterator, Mapping
from textwrap import shorten
from typing import NamedTuple

import numpy as np
import scipy
from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import per_subject
from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.subclasses.bags import Bags
from kgcomplete.methods.subclasses.placing import Placing, best_under
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.methods.subclasses.texts import LONGEST_NAME, MOST_NAMESAKES, ClassTexts, Phrase, asked_texts
from kgcomplete.methods.text import STOP_WORDS
from kgcomplete.model.matrices import entries, highest, matrix_of, overlap, products, row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import local_name
from kgcomplete.model.triples import Floats, Ids, IdTriple, Mask

_FEWEST_USES = 5
_MOST_SEARCHED = 15  # Of the known classes whose definitions may name a new one.


class Definitions(Placing):
    @per_subject
    def affinity(self, graph: Snapshot) -> csr_array:
        return graph.derive(_as_parent) + graph.derive(_as_child)

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        asked = graph.derive(asked_texts)
        known = graph.derive(ClassTexts)
        taxonomy = graph.derive(Taxonomy)
        named = graph.derive(_as_parent)
        named_by_children, times_named = graph.derive(_how_often_named)
        return {
            "names it or a class under it": highest(products(named, lower, taxonomy.down, upper)),
            "names it": entries(named, lower, upper),
            "names it early": entries(asked.derive(MentionedClasses).earliness, lower, upper),
            "is named by it as a child": entries(graph.derive(_as_child), lower, upper),
            "names a known ancestor": highest(products(named, lower, taxonomy.ancestors, lower)),
            "its children name it": named_by_children[upper],
            "definitions that name it": times_named[upper],
            "upper name in lower text": overlap(known.name_shares, upper, asked.text, lower),
            "lower name in upper text": overlap(asked.name_shares, lower, known.text, upper),
            "names any new parent": highest(named[lower] - products(named, lower, taxonomy.ancestors, lower)),
            "likeness of texts": overlap(asked.derive(_vectors), lower, known.derive(_vectors), upper),
            "length of lower text": asked.derive(_lengths)[lower],
            "length of upper text": known.derive(_lengths)[upper],
        }

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        named = graph.derive(_as_parent)
        sources = graph.derive(asked_texts).derive(MentionedClasses).sources
        best = best_under(graph, named, lower, upper)[:1]
        if graph.derive(_as_child)[lower, upper] > (named[lower, best[0]] if best else 0):
            source = sources[upper, lower]
            return Reason(f"The definition of {graph.label(upper)} names it: {_quote(graph, source)}", (source,))
        for other in best:
            source = sources[lower, other]
            under = "" if other == upper else f", which is under {graph.label(upper)}"
            text = f"Its definition names {graph.label(other)}{under}: {_quote(graph, source)}"
            return Reason(text, (source, *graph.derive(Taxonomy).path(other, upper)))
        return None


def _vectors(texts: ClassTexts) -> csr_array:
    return texts.vectors(texts.text)


def _lengths(texts: ClassTexts) -> Floats:
    lengths: Floats = texts.text.sum(axis=1)
    return lengths


def _how_often_named(graph: Snapshot) -> tuple[Floats, Ids]:
    """By class: the share of its children that name it, and the number of all that do."""
    taxonomy = graph.derive(Taxonomy)
    named = graph.derive(_as_parent)
    by_children = (taxonomy.parents * named).sum(axis=0) / (taxonomy.child_counts + 1)
    return by_children, np.bincount(named.indices, minlength=graph.size).astype(np.int32)


class MentionedClasses:
    """Each place where the definition of one class names another, and the words around it."""

    def __init__(self, texts: ClassTexts) -> None:
        pairs: list[tuple[int, int]] = []
        contexts: list[list[Hashable]] = []
        self.sources: dict[tuple[int, int], IdTriple] = {}
        earliness: dict[tuple[int, int], float] = {}
        for source, (named, place, context) in _all_mentions(texts):
            pairs.append((source[0], named))
            verbatim = local_name(texts.terms[named]) in texts.terms[source[2]]
            contexts.append([*context, ("property", source[1]), ("class", named), ("verbatim", verbatim)])
            self.sources.setdefault(pairs[-1], source)
            earliness.setdefault(pairs[-1], 1 / (1 + place))
        self.defined, self.named = np.array(pairs, np.int32).reshape(-1, 2).T
        self.earliness = matrix_of(earliness, (texts.size, texts.size))
        known = texts.known.derive(MentionedClasses) if texts.are_new else None
        cells = ((row, key, 1) for row, context in enumerate(contexts) for key in context)
        self._keys: Bags = Bags(len(pairs), cells, known=known._keys if known else None)
        [keys] = self._keys.matrices
        self._is_common: Mask = known._is_common if known else keys.sum(axis=0) >= _FEWEST_USES
        self.contexts = keys[:, self._is_common]


class _Mention(NamedTuple):
    named: int
    place: int  # Of its first word.
    context: list[Hashable]


def _all_mentions(texts: ClassTexts) -> Iterator[tuple[IdTriple, _Mention]]:
    """Those in the definitions of these classes. If they are new, also those of them in known definitions."""
    for source, text in texts.definitions.items():
        yield from ((source, mention) for mention in _mentions(texts.named_beside(source[0]), source[0], text))
    for new in texts.classes.tolist() if texts.are_new else ():
        names = texts.named_beside(new)
        for source, text in _definitions_with(texts.known, row_of(texts.name, new)):
            yield from ((source, mention) for mention in _mentions(names, source[0], text) if mention.named == new)


def _definitions_with(texts: ClassTexts, stems: Ids) -> Iterator[tuple[IdTriple, list[str]]]:
    """Those of a few classes that use all the stems."""
    users, counts = np.unique(texts.derive(_users_of_stems)[stems].indices, return_counts=True)
    for c in users[counts == len(stems)][:_MOST_SEARCHED].tolist():
        yield from ((source, text) for source, text in texts.texts[c].items() if source in texts.definitions)


def _users_of_stems(texts: ClassTexts) -> csr_array:
    return texts.text.T.tocsr()


def _mentions(names: Mapping[Phrase, list[int]], own: int, text: list[str]) -> Iterator[_Mention]:
    """Longer names win. In a context, any class's name counts as one word, and the defined class's as another."""
    tokens = ["^", "^"]
    found = []
    start = 0
    while start < len(text):
        ends = range(min(start + LONGEST_NAME, len(text)), start, -1)
        end = next((end for end in ends if tuple(text[start:end]) in names), start + 1)
        classes = names.get(tuple(text[start:end]), [])
        if own not in classes:
            found += [(len(tokens), named, start, end - start) for named in classes[:MOST_NAMESAKES]]
        tokens.append("<own>" if own in classes else "<class>" if classes else text[start])
        start = end
    for rank, (at, named, place, length) in enumerate(found):
        before, after = tokens[at - 1], tokens[at + 1]
        lead = next(token for token in reversed(tokens[:at]) if token in STOP_WORDS or token in "^.")
        context: list[Hashable] = [("before", before), ("after", after), ("around", before, after), ("lead", lead)]
        context += [("two before", tokens[at - 2], before), ("rank", min(rank, 5)), ("length", min(length, 3))]
        yield _Mention(named, place, [*context, ("clause", min(tokens[:at].count("."), 3))])


@per_subject
def _as_parent(graph: Snapshot) -> csr_array:
    mentions = graph.derive(asked_texts).derive(MentionedClasses)
    return _rated(graph, mentions.defined, mentions.named, mentions.contexts @ graph.derive(_weights_as_parent))


@per_subject
def _as_child(graph: Snapshot) -> csr_array:
    mentions = graph.derive(asked_texts).derive(MentionedClasses)
    return _rated(graph, mentions.named, mentions.defined, mentions.contexts @ graph.derive(_weights_as_child))


def _weights_as_parent(graph: Snapshot) -> Floats:
    mentions = graph.derive(ClassTexts).derive(MentionedClasses)
    return _learned(graph, mentions.defined, mentions.named, mentions.contexts)


def _weights_as_child(graph: Snapshot) -> Floats:
    mentions = graph.derive(ClassTexts).derive(MentionedClasses)
    return _learned(graph, mentions.named, mentions.defined, mentions.contexts)


def _learned(graph: Snapshot, lower: Ids, upper: Ids, contexts: csr_array) -> Floats:
    """How far each part of a context makes a mention agree with the known hierarchy, by ridge regression."""
    placed = np.flatnonzero(np.diff(graph.parents.indptr)[lower])  # The others do not disagree: they do not say.
    agree = entries(graph.strict_ancestors, lower[placed], upper[placed])
    weights: Floats = scipy.sparse.linalg.lsqr(contexts[placed], agree, damp=3, iter_lim=20)[0]
    return weights


def _rated(graph: Snapshot, lower: Ids, upper: Ids, chances: Floats) -> csr_array:
    """Each pair by its best mention."""
    chances = chances.clip(min=0.01)
    order = np.argsort(chances, kind="stable")
    pairs = zip(lower[order].tolist(), upper[order].tolist(), strict=True)
    return matrix_of(dict(zip(pairs, chances[order].tolist(), strict=True)), (graph.size, graph.size))


def _quote(graph: Snapshot, definition: IdTriple) -> str:
    return f'"{shorten(graph.label(definition[2]), 200, placeholder="…")}"'
