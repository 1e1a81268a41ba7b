"""The names and definitions of classes, as words."""

import re
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import newcomers, per_subject
from kgcomplete.methods.excerpt import Excerpt
from kgcomplete.methods.subclasses.bags import Bags, TfIdf, Weighted, rarity
from kgcomplete.methods.text import STOP_WORDS, head_noun, is_identifier, words
from kgcomplete.model.matrices import mean_rows, scale_columns, unit_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import datatype_of, language_of, local_name, text_of
from kgcomplete.model.triples import Floats, Ids, IdTriple, Mask, Triples
from kgcomplete.model.vocabulary import LABELS

Phrase: TypeAlias = tuple[str, ...]

LONGEST_NAME = 8  # Words.
MOST_NAMESAKES = 4  # Classes that one name is taken to refer to.
_LONGEST_TEXT = 600  # Characters. What a class is gets said early.
_OPENING_WORDS = 14
_COMMONPLACE = 0.3  # Of the classes.
_STEM = 5  # Letters, so that "religion" meets "religious" in any language that inflects at the end.
_PUNCTUATION = re.compile(r"[.,;:()]")


class ClassTexts(Excerpt):
    """Matrices have a row for every resource. `name`, `head` and `text` share their columns, which are stems.

    The texts of new classes are read on their own, with the columns and weights of the `known` ones.
    """

    @staticmethod
    def part(graph: Snapshot) -> tuple[Triples, Ids]:
        return graph.attributes, graph.classes

    def __init__(self, graph: Snapshot, known: "ClassTexts | None" = None) -> None:
        super().__init__(graph)
        self._known = known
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

        stems = self._name_stems(), self._head_stems(), self._text_stems()
        self._stems: Bags = Bags(self.size, *stems, known=known._stems if known else None)
        self.name, self.head, self.text = self._stems.matrices
        self.rarity: Floats = known.rarity if known else rarity(self.name + self.text)
        self.name_shares = mean_rows(scale_columns(self.name, self.rarity))
        letters = {c: _letter_groups(next(iter(names))) for c, names in self.names.items()}
        self.spelling: TfIdf = TfIdf(self.size, letters, known.spelling if known else None)
        openings = {
            c: pairwise(["^", *text[:_OPENING_WORDS]]) for (c, _, _), text in reversed(self.definitions.items())
        }
        self.openings: TfIdf = TfIdf(self.size, openings, known.openings if known else None)

    def described(self) -> tuple[Ids, Triples]:
        return self.classes, np.array(list(self.definitions), np.int32).reshape(-1, 3)

    @property
    def are_new(self) -> bool:
        return self._known is not None

    @property
    def known(self) -> "ClassTexts":
        """The texts of the classes that these may go under."""
        return self._known or self

    def of(self, c: int) -> "ClassTexts":
        """The texts that include those of this class."""
        return self if c in self.names else self.known

    def named_beside(self, c: int) -> Mapping[Phrase, list[int]]:
        """The classes that have each name, among the known ones and this one."""
        if not self.are_new:
            return self.named
        known = self.known.named
        return ChainMap({name: [c, *known.get(name, ())] for name in self.names[c] if name in self.named}, known)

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


@per_subject
def asked_texts(graph: Snapshot) -> ClassTexts:
    """Of the classes whose parents are sought."""
    known = graph.derive(ClassTexts)
    new = newcomers(graph)
    return ClassTexts(new, known) if new else known


def have_same_label(graph: Snapshot, lower: Ids, upper: Ids) -> Mask:
    numbers = graph.derive(asked_texts).derive(_label_numbers)
    same: Mask = numbers[lower] == graph.derive(ClassTexts).derive(_label_numbers)[upper]
    return same


def _label_numbers(texts: ClassTexts) -> Ids:
    """For each class, the first known one with the same label, or else itself."""
    first = texts.known.derive(_first_by_label)
    numbers = np.arange(texts.size, dtype=np.int32)
    numbers[texts.classes] = [first.get(tuple(words(texts.label(c))), c) for c in texts.classes.tolist()]
    return numbers


def _first_by_label(texts: ClassTexts) -> dict[Phrase, int]:
    return {tuple(words(texts.label(c))): c for c in reversed(texts.classes.tolist())}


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
