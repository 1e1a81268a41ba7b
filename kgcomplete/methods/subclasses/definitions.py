"""A definition often names the parent: "A gear that is shaped like a cone"."""

from collections.abc import Hashable, Iterator
from textwrap import shorten

import numpy as np
import scipy
from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason
from kgcomplete.methods.sharing import shared_text
from kgcomplete.methods.subclasses.clues import Clue, Signals, best_under
from kgcomplete.methods.subclasses.hierarchy import Hierarchy
from kgcomplete.methods.subclasses.wording import LONGEST_NAME, MOST_NAMESAKES, Wording, bags, matrix_of, wording
from kgcomplete.methods.text import STOP_WORDS
from kgcomplete.model.matrices import entries, highest, overlap, products
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import local_name
from kgcomplete.model.triples import Ids, IdTriple

_FEWEST_USES = 5


class Definitions(Clue):
    def affinity(self, graph: Snapshot) -> csr_array:
        return graph.derive(_as_parent) + graph.derive(_as_child)

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        words, hierarchy, named = wording(graph), graph.derive(Hierarchy), graph.derive(_as_parent)
        texts, lengths = words.vectors(words.text), words.text.sum(axis=1)
        return [
            highest(products(named, lower, hierarchy.down, upper)),
            entries(named, lower, upper),
            entries(shared_text(graph, Mentions).earliness, lower, upper),
            entries(graph.derive(_as_child), lower, upper),
            highest(products(named, lower, hierarchy.ancestors, lower)),  # It names a class that it is already under.
            ((hierarchy.parents * named).sum(axis=0) / (hierarchy.fan + 1))[upper],  # Whether the children name it.
            np.bincount(named.indices, minlength=graph.size)[upper],
            overlap(words.name_shares, upper, words.text, lower),
            overlap(words.name_shares, lower, words.text, upper),
            highest(named - named * hierarchy.ancestors)[lower],
            overlap(texts, lower, texts, upper),
            lengths[lower],
            lengths[upper],
        ]

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        named, sources = graph.derive(_as_parent), shared_text(graph, Mentions).sources
        best = best_under(graph, named, lower, upper)[:1]
        if graph.derive(_as_child)[lower, upper] > (named[lower, best[0]] if best else 0):
            source = sources[upper, lower]
            return Reason(f"The definition of {graph.label(upper)} names it: {_quote(graph, source)}", (source,))
        for other in best:
            source, under = sources[lower, other], "" if other == upper else f", which is under {graph.label(upper)}"
            text = f"Its definition names {graph.label(other)}{under}: {_quote(graph, source)}"
            return Reason(text, (source, *graph.derive(Hierarchy).path(other, upper)))
        return None


class Mentions:
    """Each place where the definition of one class names another, and the words around it."""

    def __init__(self, graph: Snapshot) -> None:
        words, pairs, contexts = wording(graph), list[tuple[int, int]](), list[list[Hashable]]()
        self.sources: dict[tuple[int, int], IdTriple] = {}
        earliness: dict[tuple[int, int], float] = {}
        for source, text in words.definitions.items():
            for named, place, context in _mentions(words, source[0], text):
                pairs.append((source[0], named))
                verbatim = local_name(graph.terms[named]) in graph.terms[source[2]]
                contexts.append([*context, ("property", source[1]), ("class", named), ("verbatim", verbatim)])
                self.sources.setdefault(pairs[-1], source)
                earliness.setdefault(pairs[-1], 1 / (1 + place))
        self.defined, self.named = np.array(pairs, np.int32).reshape(-1, 2).T
        [keys] = bags(len(pairs), ((row, key, 1) for row, context in enumerate(contexts) for key in context))
        self.contexts = keys[:, keys.sum(axis=0) >= _FEWEST_USES]
        self.earliness = matrix_of(earliness, (graph.size, graph.size))


def _mentions(words: Wording, own: int, text: list[str]) -> Iterator[tuple[int, int, list[Hashable]]]:
    """Longer names win. In a context, any class's name counts as one word, and the defined class's as another."""
    tokens, found, start = ["^", "^"], [], 0
    while start < len(text):
        ends = range(min(start + LONGEST_NAME, len(text)), start, -1)
        end = next((end for end in ends if tuple(text[start:end]) in words.named), start + 1)
        classes = words.named.get(tuple(text[start:end]), [])
        if own not in classes:
            found += [(len(tokens), named, start, end - start) for named in classes[:MOST_NAMESAKES]]
        tokens.append("<own>" if own in classes else "<class>" if classes else text[start])
        start = end
    for rank, (at, named, place, length) in enumerate(found):
        before, after = tokens[at - 1], tokens[at + 1]
        lead = next(token for token in reversed(tokens[:at]) if token in STOP_WORDS or token in "^.")
        context: list[Hashable] = [("before", before), ("after", after), ("around", before, after), ("lead", lead)]
        context += [("two before", tokens[at - 2], before), ("rank", min(rank, 5)), ("length", min(length, 3))]
        yield named, place, [*context, ("clause", min(tokens[:at].count("."), 3))]


def _as_parent(graph: Snapshot) -> csr_array:
    mentions = shared_text(graph, Mentions)
    return _learned(graph, mentions.defined, mentions.named, mentions.contexts)


def _as_child(graph: Snapshot) -> csr_array:
    mentions = shared_text(graph, Mentions)
    return _learned(graph, mentions.named, mentions.defined, mentions.contexts)


def _learned(graph: Snapshot, lower: Ids, upper: Ids, contexts: csr_array) -> csr_array:
    """How often mentions in such contexts agree with the known hierarchy, by ridge regression; a pair's best."""
    placed = np.flatnonzero(np.diff(graph.parents.indptr)[lower])  # The others do not disagree: they do not say.
    agree = entries(graph.strict_ancestors, lower[placed], upper[placed])
    chances = (contexts @ scipy.sparse.linalg.lsqr(contexts[placed], agree, damp=3, iter_lim=20)[0]).clip(min=0.01)
    order = np.argsort(chances, kind="stable")
    pairs = zip(lower[order].tolist(), upper[order].tolist(), strict=True)
    return matrix_of(dict(zip(pairs, chances[order].tolist(), strict=True)), (graph.size, graph.size))


def _quote(graph: Snapshot, definition: IdTriple) -> str:
    return f'"{shorten(graph.label(definition[2]), 200, placeholder="…")}"'
