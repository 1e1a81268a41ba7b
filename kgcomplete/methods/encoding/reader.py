"""The texts of a graph, read by its encoder."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcomplete.methods.encoding.cache import EncodedTexts, text_key
from kgcomplete.methods.encoding.files import EXAMPLE
from kgcomplete.methods.encoding.meanings import Meanings, unit
from kgcomplete.methods.excerpt import Excerpt
from kgcomplete.methods.text import is_identifier, is_prose, spaced
from kgcomplete.model.errors import RequestError
from kgcomplete.model.matrices import scale_rows
from kgcomplete.model.terms import Term, datatype_of, text_of
from kgcomplete.model.triples import Floats
from kgcomplete.model.vocabulary import DEFINITIONS, LABELS, SYNONYMS

_LONGEST_TEXT = 500  # Characters. The encoder reads fewer.


@dataclass(frozen=True, eq=False)
class Reader:
    """What a method keeps of the texts that it was trained on. A passage is a name together with its definition."""

    texts: EncodedTexts
    centre: Floats  # What all the texts share, which is taken from each.
    passage_keys: NDArray[np.uint64]  # By resource, to tell which passages have changed since.
    neighbours: csr_array  # See `nearest`.

    @classmethod
    def of_passages(cls, excerpt: Excerpt) -> Self:
        return cls._trained_on(excerpt, [*excerpt.derive(_passages).values()])

    @classmethod
    def of_passages_and_names(cls, excerpt: Excerpt) -> Self:
        return cls._trained_on(excerpt, [*excerpt.derive(_passages).values(), *excerpt.derive(_names).values()])

    @classmethod
    def _trained_on(cls, excerpt: Excerpt, texts: list[str]) -> Self:
        if not excerpt.settings.encoder:
            raise RequestError(f"The method 'encoder' needs a model. Run 'kgcomplete config encoder {EXAMPLE}'.")
        encoded = EncodedTexts.of(excerpt.settings.encoder, texts)
        centre = unit(encoded.codes).sum(axis=0) / (len(encoded.codes) + 1)
        passages = _meanings(encoded, centre, excerpt.size, excerpt.derive(_passages))
        return cls(encoded, centre, excerpt.derive(_passage_keys), passages.nearest(passages.ids, passages))

    def passages(self, excerpt: Excerpt) -> Meanings:
        return excerpt.derive(self._of_passages)

    def names(self, excerpt: Excerpt) -> Meanings:
        return excerpt.derive(self._of_names)

    def nearest(self, asked: Excerpt, known: Excerpt) -> csr_array:
        """From each resource that is asked about to the known ones whose passages are most like its own."""
        if asked is known:
            return known.derive(self._nearest_within)
        passages = self.passages(asked)
        return passages.nearest(passages.ids, self.passages(known))

    def _nearest_within(self, excerpt: Excerpt) -> csr_array:
        """Only passages that are new or changed are looked up again."""
        trained = len(self.passage_keys)
        is_unchanged = np.zeros(excerpt.size, bool)
        is_unchanged[:trained] = excerpt.derive(_passage_keys)[:trained] == self.passage_keys
        kept = scale_rows(self.neighbours, is_unchanged[:trained])
        kept.resize(excerpt.size, excerpt.size)
        passages = self.passages(excerpt)
        return kept + passages.nearest(passages.ids[~is_unchanged[passages.ids]], passages)

    def _of_passages(self, excerpt: Excerpt) -> Meanings:
        return _meanings(self.texts, self.centre, excerpt.size, excerpt.derive(_passages))

    def _of_names(self, excerpt: Excerpt) -> Meanings:
        return _meanings(self.texts, self.centre, excerpt.size, excerpt.derive(_names))


def _meanings(encoded: EncodedTexts, centre: Floats, size: int, texts: dict[int, str]) -> Meanings:
    vectors = unit(encoded.encode(list(texts.values())))
    return Meanings(size, np.array(list(texts), np.int32), unit(vectors - centre))


def _passage_keys(excerpt: Excerpt) -> NDArray[np.uint64]:
    passages = excerpt.derive(_passages)
    keys = np.zeros(excerpt.size, np.uint64)
    keys[list(passages)] = np.array([text_key(text) for text in passages.values()], np.uint64)
    return keys


def _names(excerpt: Excerpt) -> dict[int, str]:
    resources, _ = excerpt.described()
    labels = {resource: excerpt.label(resource)[:_LONGEST_TEXT] for resource in resources.tolist()}
    return {resource: spaced(label) for resource, label in labels.items() if label and not is_identifier(label)}


def _passages(excerpt: Excerpt) -> dict[int, str]:
    names = excerpt.derive(_names)
    definitions = _definitions(excerpt)
    parts = {resource: (names.get(resource), definitions.get(resource)) for resource in sorted({*names, *definitions})}
    return {resource: ": ".join(filter(None, both)) for resource, both in parts.items()}


def _definitions(excerpt: Excerpt) -> dict[int, str]:
    """Of a resource's prose, that in a property for definitions, or else in the one that most often holds prose."""
    resources, triples = excerpt.described()
    terms = excerpt.terms
    triples = triples[np.isin(triples[:, 0], resources) & ~np.isin(triples[:, 1], terms.ids(LABELS + SYNONYMS))]
    texts = [(s, p, text_of(terms[o])) for s, p, o in triples.tolist() if _is_plain_prose(terms[o])]
    prose = [(s, p, text) for s, p, text in texts if text != excerpt.label(s)]
    commonest_first = (p for p, _ in Counter(p for _, p, _ in prose).most_common())
    properties = dict.fromkeys([*terms.ids(DEFINITIONS).tolist(), *commonest_first])
    rank = {p: place for place, p in enumerate(properties)}
    best_last = sorted(prose, key=lambda said: (-rank[said[1]], len(said[2])))
    return {s: spaced(text[:_LONGEST_TEXT]) for s, _, text in best_last}


def _is_plain_prose(literal: Term) -> bool:
    return literal.startswith('"') and is_prose(literal) and not datatype_of(literal)
