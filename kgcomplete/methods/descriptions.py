"""What can be seen of each resource without looking at its types: words, values, relations and neighbours."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import count, dropwhile, groupby, takewhile

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.arrivals import newcomers, per_subject
from kgcomplete.methods.background import as_stated, borrowed
from kgcomplete.methods.excerpt import Excerpt
from kgcomplete.methods.text import STOP_WORDS, head_noun, words
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, datatype_of, text_of
from kgcomplete.model.triples import ANY, Ids, IdTriple, Triples, stack
from kgcomplete.model.vocabulary import LABELS, PREFIXES

_LONGEST_TEXT = 3000  # Characters. What a thing is gets said early.
_OPENING_WORDS = 8
_YEAR = re.compile(r"-?\d{4}")
_SERIAL_NUMBER = re.compile(r" [A-Za-z]?\d+$")
_QUALIFIER = re.compile(r"\(([^()]+)\)$")  # As in "Mercury (planet)".
_DATES = tuple(f"<{PREFIXES['xsd']}{name}" for name in ("date", "gYear"))
_COPULAS = frozenset(("is", "are", "was", "were", "be"))
_DEFINING = re.compile(
    r"(?:^(?:An?|Any|The) (?![^.]*? (?:is|are) an? )|\b(?:is|are|was|were|be) (?:an?|the) )([^.,;:()]+)"
)
_HEDGES = frozenset(("kind", "type", "sort", "instance", "of"))


class Descriptions(Excerpt):
    """A key is "kind property value", where the property is an id and either of the last two may be empty."""

    keys: list[str]
    triples: Triples  # What was read. A resource that only its IRI names has a row with ANY in the other places.
    sources: csr_array  # Resources × keys: one more than the row of `triples` in which it was seen.

    @staticmethod
    def part(graph: Snapshot) -> tuple[Triples, ...]:
        """Everything but types, the hierarchy and axioms."""
        return graph.attributes, graph.links, borrowed(graph)

    def __init__(self, graph: Snapshot, only: Ids | None = None) -> None:
        """`only` are the resources to describe, if `graph` has no more than what surrounds them."""
        super().__init__(graph)
        triples = np.concatenate(self.part(graph))
        is_described = np.ones(len(graph.terms), bool) if only is None else np.isin(np.arange(len(graph.terms)), only)
        unlabelled = _unlabelled(graph, triples)
        triples = triples[is_described[triples[:, 0]] | is_described[triples[:, 2]]]
        self.triples = np.concatenate([triples, stack(unlabelled[is_described[unlabelled]], ANY, ANY)])
        keys = defaultdict[str, int](count().__next__)
        fewest = 2 if only is None else 1
        sightings = np.hstack([_in_literals(graph, self.triples, keys), *_in_links(graph, self.triples, keys, fewest)])
        resources, columns, rows = sightings.compress(is_described[sightings[0]], axis=1)
        first = np.unique(resources * np.int64(len(keys)) + columns, return_index=True)[1]
        self.keys = list(keys)
        self.sources = csr_array((rows[first] + 1, (resources[first], columns[first])), shape=(graph.size, len(keys)))

    def described(self) -> tuple[Ids, Triples]:
        resources = np.unique(self.triples[:, 0])
        return resources[self.terms.is_iri[resources]], self.triples[self.triples[:, 2] >= self.size]

    def evidence(self, graph: Snapshot, sources: csr_array, resource: int, columns: list[int]) -> tuple[IdTriple, ...]:
        """The triples behind some columns of `sources`, which may be a selection of `self.sources`."""
        span = slice(sources.indptr[resource], sources.indptr[resource + 1])
        pairs = zip(sources.indices[span].tolist(), sources.data[span].tolist(), strict=True)
        rows = sorted({row - 1 for column, row in pairs if column in columns})
        return as_stated(graph, ((s, p, o) for s, p, o in self.triples[rows].tolist() if p != ANY))


@per_subject
def asked_descriptions(graph: Snapshot) -> Descriptions:
    """Of the things whose types are sought."""
    new = newcomers(graph)
    return Descriptions(new, only=new.asked) if new else graph.derive(Descriptions)


def _unlabelled(graph: Snapshot, triples: Triples) -> Ids:
    """The IRIs that have no label, other than those that only the background describes."""
    is_unlabelled = graph.terms.is_iri.copy()
    is_unlabelled[graph.background[:, 0]] = False
    is_unlabelled[triples[:, ::2]] = graph.terms.is_iri[triples[:, ::2]]
    is_unlabelled[triples[np.isin(triples[:, 1], graph.terms.ids(LABELS)), 0]] = False
    return np.flatnonzero(is_unlabelled).astype(np.int32)


def _in_literals(graph: Snapshot, triples: Triples, keys: Mapping[str, int]) -> Ids:
    """Three rows: who was seen, with which key, and in which of the triples."""
    rows = np.flatnonzero((triples[:, 2] >= graph.size) | (triples[:, 2] == ANY))
    naming = set(graph.terms.ids(LABELS).tolist())
    columns, ends = array("i"), array("q")
    for s, p, o in zip(*triples[rows].T.tolist(), strict=True):
        if o == ANY:
            columns.extend(map(keys.__getitem__, _of_name(graph.label(s))))
        elif graph.terms[o][0] == '"':
            found = _of_name(graph.label(o)) if p in naming else _of_value(p, graph.terms[o])
            columns.extend(map(keys.__getitem__, found))
        ends.append(len(columns))
    rows = rows.repeat(np.diff(ends, prepend=0).astype(np.intp))
    return np.array([triples[rows, 0], columns, rows], np.int32)


def _in_links(graph: Snapshot, triples: Triples, keys: Mapping[str, int], fewest: int) -> Iterator[Ids]:
    """Likewise. A link's far end counts if it occurs `fewest` times: lone ones would be most of the keys."""
    rows = np.flatnonzero((triples[:, 2] < graph.size) & (triples[:, 2] != ANY))
    s, p, o = triples[rows].T.astype(np.int64)
    for kind, own in (("has", s), ("of", o)):
        predicates, place = np.unique(p, return_inverse=True)
        columns = np.array([keys[f"{kind} {predicate} "] for predicate in predicates.tolist()], np.int32)
        yield np.array([own, columns[place], rows], np.int32)
    for kind, own, far in (("to", s, o), ("from", o, s)):
        codes, place, counts = np.unique(p * graph.size + far, return_inverse=True, return_counts=True)
        recurs = counts >= fewest
        pairs = (divmod(code, graph.size) for code in codes[recurs].tolist())
        columns = np.zeros(len(codes), np.int32)
        columns[recurs] = [keys[f"{kind} {predicate} {end}"] for predicate, end in pairs]
        yield np.array([own, columns[place], rows], np.int32)[:, recurs[place]]


def _of_name(name: str) -> Iterator[str]:
    name = name[:_LONGEST_TEXT]
    parts = words(name)
    yield from (f"name  {word}" for word in parts if word not in STOP_WORDS)
    yield f"shape  {_shape(name)}"
    if (head := head_noun(_SERIAL_NUMBER.sub("", name))).isalpha():
        yield f"head  {head}"
        yield from (f"ending  {head[-length:]}" for length in (2, 3, 4) if len(head) > length + 1)
    if qualifier := _QUALIFIER.search(name):
        yield f"head  {head_noun(qualifier[1])}"
    if len(parts) > 1:
        yield f"first  {parts[0]}"


def _shape(name: str) -> str:
    """How its first words are written: "Aa Aa" for a person, "Aa a" for a species."""
    return " ".join("".join([mark for mark, _ in groupby(map(_mark, name[:60]))]).split()[:4])


@cache
def _mark(character: str) -> str:
    return "0" if character.isdigit() else "A" if character.isupper() else "a" if character.isalpha() else character


def _of_value(predicate: int, literal: Term) -> Iterator[str]:
    yield f"has {predicate} "
    text = text_of(literal)[:_LONGEST_TEXT]
    datatype = datatype_of(literal) or ""
    if datatype.startswith(_DATES) and (year := _YEAR.match(text)):
        yield from (f"value {predicate} in the {int(year[0]) // span * span}s" for span in (10, 100))
    elif (number := _number(text)) is not None:
        yield f"value {predicate} {text}"
        if number:
            for base in (2, 10):
                low = math.copysign(base ** math.floor(math.log(abs(number), base)), number)
                yield f"value {predicate} between {low:g} and {low * base:g}"
    else:
        parts = words(text)
        yield from (f"word  {word}" for word in parts if word not in STOP_WORDS)
        if len(parts) <= 3:
            yield f"value {predicate} {text}"
        else:
            # A description says "X is a small wild cat…", or begins with "A small wild cat".
            start = next((place for place, word in enumerate(parts[:30]) if word in _COPULAS), 0)
            yield from (f"opening  {word}" for word in parts[start : start + _OPENING_WORDS] if word not in STOP_WORDS)
            if genus := _genus(text):
                yield f"genus  {genus}"


def _genus(text: str) -> str:
    """The noun that a definition calls its subject: "cat" in "The lynx is a wild cat that hunts"."""
    found = _DEFINING.search(text[:300])
    phrase = dropwhile(_HEDGES.__contains__, words(found[1]) if found else ())
    return next(reversed(list(takewhile(lambda word: word not in STOP_WORDS, phrase))), "")


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if number == 0 or 1e-300 < abs(number) < 1e300 else None
