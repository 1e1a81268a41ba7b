"""A definition often names the parent: "A gear that is shaped like a cone"."""

from collections.abc import Hashable, Iterator
from textwrap import shorten

import numpy as np
import scipy
from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.subclasses.placing import Placing, best_under
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.methods.subclasses.texts import LONGEST_NAME, MOST_NAMESAKES, ClassTexts, bags
from kgcomplete.methods.text import STOP_WORDS
from kgcomplete.model.matrices import entries, highest, matrix_of, overlap, products
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import local_name
from kgcomplete.model.triples import Ids, IdTriple

_FEWEST_USES = 5


class Definitions(Placing):
    def affinity(self, graph: Snapshot) -> csr_array:
        return graph.derive(_as_parent) + graph.derive(_as_child)

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        texts, taxonomy = graph.derive(ClassTexts), graph.derive(Taxonomy)
        named = graph.derive(_as_parent)
        vectors = texts.vectors(texts.text)
        lengths = texts.text.sum(axis=1)
        named_by_children = (taxonomy.parents * named).sum(axis=0) / (taxonomy.child_counts + 1)
        return {
            "names it or a class under it": highest(products(named, lower, taxonomy.down, upper)),
            "names it": entries(named, lower, upper),
            "names it early": entries(texts.derive(MentionedClasses).earliness, lower, upper),
            "is named by it as a child": entries(graph.derive(_as_child), lower, upper),
            "names a known ancestor": highest(products(named, lower, taxonomy.ancestors, lower)),
            "its children name it": named_by_children[upper],
            "definitions that name it": np.bincount(named.indices, minlength=graph.size)[upper],
            "upper name in lower text": overlap(texts.name_shares, upper, texts.text, lower),
            "lower name in upper text": overlap(texts.name_shares, lower, texts.text, upper),
            "names any new parent": highest(named - named * taxonomy.ancestors)[lower],
            "likeness of texts": overlap(vectors, lower, vectors, upper),
            "length of lower text": lengths[lower],
            "length of upper text": lengths[upper],
        }

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        named = graph.derive(_as_parent)
        sources = graph.derive(ClassTexts).derive(MentionedClasses).sources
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


class MentionedClasses:
    """Each place where the definition of one class names another, and the words around it."""

    def __init__(self, texts: ClassTexts) -> None:
        pairs: list[tuple[int, int]] = []
        contexts: list[list[Hashable]] = []
        self.sources: dict[tuple[int, int], IdTriple] = {}
        earliness: dict[tuple[int, int], float] = {}
        for source, text in texts.definitions.items():
            for named, place, context in _mentions(texts, source[0], text):
                pairs.append((source[0], named))
                verbatim = local_name(texts.terms[named]) in texts.terms[source[2]]
                contexts.append([*context, ("property", source[1]), ("class", named), ("verbatim", verbatim)])
                self.sources.setdefault(pairs[-1], source)
                earliness.setdefault(pairs[-1], 1 / (1 + place))
        self.defined, self.named = np.array(pairs, np.int32).reshape(-1, 2).T
        [keys] = bags(len(pairs), ((row, key, 1) for row, context in enumerate(contexts) for key in context))
        self.contexts = keys[:, keys.sum(axis=0) >= _FEWEST_USES]
        self.earliness = matrix_of(earliness, (texts.size, texts.size))


def _mentions(texts: ClassTexts, own: int, text: list[str]) -> Iterator[tuple[int, int, list[Hashable]]]:
    """Longer names win. In a context, any class's name counts as one word, and the defined class's as another."""
    tokens = ["^", "^"]
    found = []
    start = 0
    while start < len(text):
        ends = range(min(start + LONGEST_NAME, len(text)), start, -1)
        end = next((end for end in ends if tuple(text[start:end]) in texts.named), start + 1)
        classes = texts.named.get(tuple(text[start:end]), [])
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
    mentions = graph.derive(ClassTexts).derive(MentionedClasses)
    return _learned(graph, mentions.defined, mentions.named, mentions.contexts)


def _as_child(graph: Snapshot) -> csr_array:
    mentions = graph.derive(ClassTexts).derive(MentionedClasses)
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
