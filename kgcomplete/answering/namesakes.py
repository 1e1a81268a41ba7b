"""Whether a term that someone wants to add seems to be in the graph already."""

import re
from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from unicodedata import normalize

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import NewTerm
from kgcomplete.methods.text import head_noun, is_identifier, is_prose, words
from kgcomplete.model.matrices import indicator, largest
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, text_of
from kgcomplete.model.vocabulary import LABELS, SYNONYMS, term

_MOST_MATCHES = 5
_SHORTLIST = 20
_NEARLY = 0.9  # The share of their letters that two spellings have in common, in order.
_SHORTEST_MISSPELT = 6  # Letters. Shorter words that differ by one are mostly other words.
_HASHED_TRIGRAMS = 1 << 20
_FILLERS = frozenset(("a", "an", "the", "of"))
_ACCENTS = re.compile("[\u0300-\u036f]")
_NUMBERING = re.compile(r"\d+|\b(?:[a-z]|[ivx]+)\b")  # "Type II" is not a slip for "type I".


@dataclass(frozen=True, slots=True)
class Namesake:
    term: Term
    reason: str


@dataclass(frozen=True, slots=True)
class _Name:
    resource: int
    text: str
    kind: str


def namesakes(graph: Snapshot, new: NewTerm) -> list[Namesake]:
    """Terms with the same name, synonym or definition, and then those whose name is nearly the same."""
    index = graph.derive(_Index)
    reasons: dict[int, str] = {}
    for name in index.spelled_as(new.label):
        reasons.setdefault(name.resource, f"It has the {name.kind} '{name.text}'.")
    for resource in index.defined_as(new.definition):
        reasons.setdefault(resource, "It has the same definition.")
    for name in index.spelled_like(new.label):
        reasons.setdefault(name.resource, f"Its {name.kind} '{name.text}' is nearly the same.")
    return [
        Namesake(graph.terms[resource], f"{reason} It is obsolete." if graph.obsolete[resource] else reason)
        for resource, reason in list(reasons.items())[:_MOST_MATCHES]
    ]


class _Index:
    """Names and definitions in every language, whatever their case, accents, punctuation and plurals."""

    def __init__(self, graph: Snapshot) -> None:
        self._names: dict[str, list[_Name]] = defaultdict(list)
        for name in _names(graph):
            if plain := _plain(name.text):
                self._names[plain.replace(" ", "")].append(name)
        self._keys = list(self._names)
        trigrams = _trigrams(self._keys)
        self._lengths = np.diff(trigrams.indptr)
        self._holders = trigrams.T.tocsr()
        self._definitions: dict[str, list[int]] = defaultdict(list)
        for resource, _, literal in graph.attributes[graph.terms.is_iri[graph.attributes[:, 0]]].tolist():
            if is_prose(graph.terms[literal]):
                self._definitions[_wording(graph.label(literal))].append(resource)

    def spelled_as(self, label: str) -> list[_Name]:
        return self._names.get(_plain(label).replace(" ", ""), [])

    def defined_as(self, definition: str) -> list[int]:
        return self._definitions.get(_wording(definition), []) if definition else []

    def spelled_like(self, label: str) -> list[_Name]:
        """With a slip of the pen, or with the same words in another order."""
        plain = _plain(label)
        own = _trigrams([plain.replace(" ", "")])
        shared = np.bincount(self._holders[own.indices].indices, minlength=len(self._keys))
        dice = (2 * shared / (self._lengths + own.nnz)).astype(np.float32)
        shortlist = sorted(largest(dice, _SHORTLIST).tolist(), key=lambda place: -dice[place])
        names = (name for place in shortlist for name in self._names[self._keys[place]][:_MOST_MATCHES])
        return [name for name in names if _is_reordered(label, name.text) or _is_misspelt(plain, _plain(name.text))]


def _names(graph: Snapshot) -> list[_Name]:
    """Labels come before synonyms. A resource without a label is called by the end of its IRI."""
    is_named = graph.terms.is_iri & ~graph.built_in & ~graph.ignored

    def stated(kind: str, *properties: Term) -> list[_Name]:
        triples = graph.having(*properties)
        triples = triples[is_named[triples[:, 0]]].tolist()
        return [_Name(s, text_of(graph.terms[o]), kind) for s, _, o in triples if graph.terms[o][0] == '"']

    mentioned = np.unique(graph.asserted[:, ::2])
    unlabelled = (resource for resource in mentioned[is_named[mentioned]].tolist() if resource not in graph.labels)
    by_iri = (_Name(resource, graph.label(resource), "name") for resource in unlabelled)
    synonyms = stated("synonym", *(name for name in SYNONYMS if name != term("skos:notation")))
    return [*stated("label", *LABELS), *(name for name in by_iri if not is_identifier(name.text)), *synonyms]


def _plain(name: str) -> str:
    """Signs that tell chemicals and cells apart stay, as in "CD4+"."""
    unaccented = _ACCENTS.sub("", normalize("NFKD", name))
    return " ".join(words(unaccented.replace("&", " and ").replace("+", " plus ")))


def _wording(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".")


def _is_reordered(first: str, second: str) -> bool:
    """A "tap of water" is a "water tap", and "tap water" is not."""
    same_words = set(_plain(first).split()) - _FILLERS == set(_plain(second).split()) - _FILLERS
    return same_words and head_noun(first) == head_noun(second)


def _is_misspelt(first: str, second: str) -> bool:
    if _NUMBERING.findall(first) != _NUMBERING.findall(second):
        return False
    # Only the words that differ are compared, or every long name would be near its siblings.
    own = "".join(word for word in first.split() if word not in second.split())
    other = "".join(word for word in second.split() if word not in first.split())
    if own[:1] != other[:1] or own.endswith(other) or other.endswith(own):  # As "anaerobic" and "aerobic".
        return False
    return min(len(own), len(other)) >= _SHORTEST_MISSPELT and SequenceMatcher(None, own, other).ratio() >= _NEARLY


def _trigrams(keys: list[str]) -> csr_array:
    """Keys × hashed runs of three characters, of ones."""
    characters = np.frombuffer("".join(f"^{key}$" for key in keys).encode("utf-32-le"), np.uint32)
    rows = np.repeat(np.arange(len(keys)), [len(key) + 2 for key in keys])
    hashes = (characters[:-2] * 10007 + characters[1:-1]) * 101 + characters[2:]
    is_within = rows[:-2] == rows[2:]
    return indicator(rows[2:][is_within], hashes[is_within] % _HASHED_TRIGRAMS, (len(keys), _HASHED_TRIGRAMS))
