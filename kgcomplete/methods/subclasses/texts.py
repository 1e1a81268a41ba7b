"""The names and definitions of classes, as words."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.excerpt import Excerpt
from kgcomplete.methods.text import STOP_WORDS, head_noun, is_identifier, words
from kgcomplete.model.matrices import matrix_of, ones_where, scale_columns, scale_rows, unit_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import datatype_of, language_of, local_name, text_of
from kgcomplete.model.triples import Floats, Ids, IdTriple, Triples
from kgcomplete.model.vocabulary import LABELS

Phrase: TypeAlias = tuple[str, ...]
Weighted: TypeAlias = Iterable[tuple[int, Hashable, float]]  # Row, key and weight.

LONGEST_NAME = 8  # Words.
MOST_NAMESAKES = 4  # Classes that one name is taken to refer to.
_LONGEST_TEXT = 600  # Characters. What a class is gets said early.
_COMMONPLACE = 0.3  # Of the classes.
_STEM = 5  # Letters, so that "religion" meets "religious" in any language that inflects at the end.
_PUNCTUATION = re.compile(r"[.,;:()]")


class ClassTexts(Excerpt):
    """Matrices have a row for every resource. `name`, `head` and `text` share their columns, which are stems."""

    @staticmethod
    def part(graph: Snapshot) -> tuple[Triples, Ids]:
        return graph.attributes, graph.classes

    def __init__(self, graph: Snapshot) -> None:
        super().__init__(graph)
        self.classes = graph.classes
        self.labels: dict[int, list[IdTriple]] = defaultdict(list)  # By class, the triples that name it.
        self.definitions: dict[IdTriple, list[str]] = {}  # The words of each, with "." for punctuation.
        self.texts: dict[int, dict[IdTriple, list[str]]] = defaultdict(dict)  # Labels and definitions, by class.
        self._read(graph)
        self.names = {c: self._names_of(c) for c in self.classes.tolist()}  # Each name, and its head noun.
        self.named: dict[Phrase, list[int]] = {}  # The classes that have each name.
        for c, names in self.names.items():
            for name in names:
                if not STOP_WORDS.issuperset(name):
                    self.named.setdefault(name, []).append(c)

        self.name, self.head, self.text = bags(self.size, self._name_stems(), self._head_stems(), self._text_stems())
        self.rarity = rarity(self.name + self.text)
        weighted = scale_columns(self.name, self.rarity)
        self.name_shares = scale_rows(weighted, 1 / weighted.sum(axis=1).clip(min=1e-9))
        self.spelling = tf_idf(self.size, {c: _letter_groups(next(iter(names))) for c, names in self.names.items()})

    def _read(self, graph: Snapshot) -> None:
        for s, p, o in _in_one_language(graph, graph.attributes[np.isin(graph.attributes[:, 0], graph.classes)]):
            text = self._text(o)
            if is_identifier(text) or datatype_of(graph.terms[o]):
                continue
            clauses = _PUNCTUATION.split(text.replace("&", " and "))
            self.texts[s][s, p, o] = [word for clause in clauses for word in (*words(clause), ".")]
            if graph.terms[p] in LABELS or graph.terms[p].endswith(("altLabel>", "ExactSynonym>")):
                self.labels[s].append((s, p, o))
            elif " " in text:
                self.definitions[s, p, o] = self.texts[s][s, p, o]

    def _text(self, literal: int) -> str:
        return text_of(self.terms[literal])[:_LONGEST_TEXT]

    def _names_of(self, c: int) -> dict[Phrase, str]:
        """The first is its label, or empty where that is only an identifier."""
        label = self.label(c)[:_LONGEST_TEXT]
        names = ["" if is_identifier(label) else label]
        names += [self._text(o) for _, _, o in self.labels.get(c, ())]
        if (local := local_name(self.terms[c])).isalpha():
            names.append(local)
        return {tuple(words(name.replace("&", " and "))): head_noun(name) for name in dict.fromkeys(names)}

    def _name_stems(self) -> Weighted:
        for c, names in self.names.items():
            for name in names:
                yield from ((c, stem, 1) for stem in _stems(name))

    def _head_stems(self) -> Weighted:
        for c, names in self.names.items():
            yield from ((c, head[:_STEM], 1) for head in names.values())

    def _text_stems(self) -> Weighted:
        """Early words weigh more."""
        for (c, _, _), definition in self.definitions.items():
            yield from ((c, stem, (1 + place / 10) ** -0.5) for place, stem in enumerate(_stems(definition)))

    @cached_property
    def commonplace(self) -> set[str]:
        """Words that so many classes use that sharing one says nothing, such as the name of the ontology."""
        uses = Counter(word for c in self.names for word in self.used_by(c))
        return {word for word, count in uses.items() if count > max(len(self.names) * _COMMONPLACE, 20)}

    def used_by(self, resource: int) -> dict[str, IdTriple | None]:
        """The words of its names and then its definitions, and where each stands. An IRI stands in no triple."""
        used: dict[str, IdTriple | None] = dict.fromkeys(w for name in self.names.get(resource, ()) for w in name)
        for source, text in reversed(self.texts.get(resource, {}).items()):
            used |= dict.fromkeys(text, source)
        return {word: source for word, source in used.items() if word not in STOP_WORDS and len(word) > 1}

    def vectors(self, stems: csr_array) -> csr_array:
        return unit_rows(scale_columns(stems, self.rarity))


def bags(height: int, *groups: Weighted) -> list[csr_array]:
    """A matrix for each group, all with the same column for the same key. A repeated key keeps its first weight."""
    columns: dict[Hashable, int] = {}
    cells: list[dict[tuple[int, int], float]] = [{} for _ in groups]
    for found, group in zip(cells, groups, strict=True):
        for row, key, weight in group:
            found.setdefault((row, columns.setdefault(key, len(columns))), weight)
    return [matrix_of(found, (height, len(columns) + 1)) for found in cells]


def rarity(bag: csr_array) -> Floats:
    """The inverse document frequency of each column."""
    uses = ones_where(bag).sum(axis=0)
    weights: Floats = np.log1p(np.count_nonzero(np.diff(bag.indptr)) / uses.clip(min=1))
    return weights


def tf_idf(height: int, rows: Mapping[int, Iterable[Hashable]]) -> csr_array:
    [bag] = bags(height, ((row, key, 1) for row, keys in rows.items() for key in keys))
    return unit_rows(scale_columns(bag, rarity(bag)))


def _in_one_language(graph: Snapshot, texts: Triples) -> list[IdTriple]:
    """Stray texts in another language would make their classes look alike."""
    tags = [language_of(graph.terms[o]).partition("-")[0] for o in texts[:, 2].tolist()]
    wanted = {"", *(tag for tag, count in Counter(tags).items() if count > len(tags) / 5)}
    return [(s, p, o) for (s, p, o), tag in zip(texts.tolist(), tags, strict=True) if tag in wanted]


def _letter_groups(name: Phrase) -> list[str]:
    """Each run of four characters."""
    spelled = f" {' '.join(name)} "
    return [spelled[start : start + 4] for start in range(len(spelled) - 3)]


def _stems(phrase: Iterable[str]) -> Iterator[str]:
    return (word[:_STEM] for word in phrase if word not in STOP_WORDS and word != ".")
