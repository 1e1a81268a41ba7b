"""The names and definitions of classes, as words."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.sharing import shared_text
from kgcomplete.methods.text import STOP_WORDS, head_noun, is_identifier, words
from kgcomplete.model.matrices import ones_where, scale_columns, scale_rows, unit_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import datatype_of, language_of, local_name, text_of
from kgcomplete.model.triples import Floats, IdTriple, Triples
from kgcomplete.model.vocabulary import LABELS

Phrase: TypeAlias = tuple[str, ...]
Weighted: TypeAlias = Iterable[tuple[int, Hashable, float]]  # Row, key and weight.

LONGEST_NAME = 8  # Words.
MOST_NAMESAKES = 4  # Classes that one name is taken to refer to.
_LONGEST_TEXT = 600  # Characters. What a class is gets said early.
_COMMONPLACE = 0.3  # Of the classes.
_STEM = 5  # Letters, so that "religion" meets "religious" in any language that inflects at the end.
_PUNCTUATION = re.compile(r"[.,;:()]")


class Wording:
    """Matrices have a row for every resource. `name`, `head` and `text` share their columns, which are stems."""

    def __init__(self, graph: Snapshot) -> None:
        labels = {c: graph.label(c)[:_LONGEST_TEXT] for c in graph.classes.tolist()}
        names = {c: {"" if is_identifier(label) else label: None} for c, label in labels.items()}
        self.labels: dict[int, list[IdTriple]] = defaultdict(list)
        self.definitions: dict[IdTriple, list[str]] = {}
        self.texts: dict[int, dict[IdTriple, list[str]]] = defaultdict(dict)  # Labels and definitions, by class.
        for s, p, o in _in_one_language(graph, graph.attributes[np.isin(graph.attributes[:, 0], graph.classes)]):
            text = text_of(graph.terms[o])[:_LONGEST_TEXT]
            if is_identifier(text) or datatype_of(graph.terms[o]):
                continue
            self.texts[s][s, p, o] = [
                word for clause in _PUNCTUATION.split(text.replace("&", " and ")) for word in (*words(clause), ".")
            ]
            if graph.terms[p] in LABELS or graph.terms[p].endswith(("altLabel>", "ExactSynonym>")):
                names[s][text] = None
                self.labels[s].append((s, p, o))
            elif " " in text:
                self.definitions[s, p, o] = self.texts[s][s, p, o]
        for c in names:
            if (local := local_name(graph.terms[c])).isalpha():
                names[c][local] = None
        #: Each name of a class, and its head noun.
        self.names = {
            c: {tuple(words(name.replace("&", " and "))): head_noun(name) for name in own} for c, own in names.items()
        }
        self.named: dict[Phrase, list[int]] = {}
        for c, own in self.names.items():
            for name in own:
                if not STOP_WORDS.issuperset(name):
                    self.named.setdefault(name, []).append(c)

        own_names = [(c, name, head) for c, own in self.names.items() for name, head in own.items()]
        self.name, self.head, self.text = bags(
            graph.size,
            ((c, stem, 1) for c, name, _ in own_names for stem in _stems(name)),
            ((c, head[:_STEM], 1) for c, _, head in own_names),
            (
                (t[0], stem, (1 + i / 10) ** -0.5)
                for t, ws in self.definitions.items()
                for i, stem in enumerate(_stems(ws))
            ),
        )
        self.rarity = rarity(self.name + self.text)
        weighted = scale_columns(self.name, self.rarity)
        self.name_shares = scale_rows(weighted, 1 / weighted.sum(axis=1).clip(min=1e-9))
        spelled = {c: f" {' '.join(next(iter(own)))} " for c, own in self.names.items()}
        self.spelling = tf_idf(graph.size, {c: [s[i : i + 4] for i in range(len(s) - 3)] for c, s in spelled.items()})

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


def wording(graph: Snapshot) -> Wording:
    return shared_text(graph, Wording)


def bags(height: int, *groups: Weighted) -> list[csr_array]:
    """A matrix for each group, all with the same column for the same key. A repeated key keeps its first weight."""
    columns: dict[Hashable, int] = {}
    cells: list[dict[tuple[int, int], float]] = [{} for _ in groups]
    for found, group in zip(cells, groups, strict=True):
        for row, key, weight in group:
            found.setdefault((row, columns.setdefault(key, len(columns))), weight)
    return [matrix_of(found, (height, len(columns) + 1)) for found in cells]


def matrix_of(cells: Mapping[tuple[int, int], float], shape: tuple[int, int]) -> csr_array:
    places = np.array(list(cells), np.int32).reshape(-1, 2).T
    return csr_array((np.fromiter(cells.values(), np.float32), tuple(places)), shape=shape)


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


def _stems(phrase: Iterable[str]) -> Iterator[str]:
    return (word[:_STEM] for word in phrase if word not in STOP_WORDS and word != ".")
