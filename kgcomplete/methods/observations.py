"""What can be seen of each resource without looking at its types: words, values, relations and neighbours."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.background import as_stated
from kgcomplete.methods.sharing import observable, shared
from kgcomplete.methods.text import STOP_WORDS, head_noun, words
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, datatype_of, text_of
from kgcomplete.model.triples import ANY, IdTriple, Triples, stack
from kgcomplete.model.vocabulary import LABELS, PREFIXES

_LONGEST_TEXT = 3000  # Characters. What a thing is gets said early.
_OPENING_WORDS = 8
_YEAR = re.compile(r"-?\d{4}")
_SERIAL_NUMBER = re.compile(r" [A-Za-z]?\d+$")
_QUALIFIER = re.compile(r"\(([^()]+)\)$")  # As in "Mercury (planet)".
_DATES = tuple(f"<{PREFIXES['xsd']}{name}" for name in ("date", "gYear"))
_COPULAS = frozenset(("is", "are", "was", "were", "be"))


@dataclass(frozen=True)
class Observations:
    """A key is "kind property value", where the property is an id and either of the last two may be empty."""

    keys: list[str]
    triples: Triples
    sources: csr_array  # Resources × keys: one more than the row of `triples` in which it was seen.

    def evidence(self, graph: Snapshot, sources: csr_array, resource: int, columns: list[int]) -> tuple[IdTriple, ...]:
        """The triples behind some columns of `sources`, which may be a selection of `self.sources`."""
        span = slice(sources.indptr[resource], sources.indptr[resource + 1])
        pairs = zip(sources.indices[span].tolist(), sources.data[span].tolist(), strict=True)
        rows = sorted({row - 1 for column, row in pairs if column in columns})
        return as_stated(graph, ((s, p, o) for s, p, o in self.triples[rows].tolist() if p != ANY))


def observe(graph: Snapshot) -> Observations:
    return shared(graph, _observe)


def _observe(graph: Snapshot) -> Observations:
    triples = observable(graph)
    naming = np.isin(triples[:, 1], graph.terms.ids(LABELS))
    foreign = np.setdiff1d(graph.background[:, 0], triples[:, ::2])
    unnamed = np.setdiff1d(np.flatnonzero(graph.terms.is_iri), np.concatenate([triples[naming, 0], foreign]))
    triples = np.concatenate([triples, stack(unnamed, ANY, ANY)])  # These are named by their IRIs.
    keys: dict[str, int] = {}
    seen: list[int] = []
    names = {ANY, *graph.terms.ids(LABELS).tolist()}
    literal = np.flatnonzero((triples[:, 2] >= graph.size) | (triples[:, 2] == ANY))
    for row, (s, p, o) in zip(literal.tolist(), triples[literal].tolist(), strict=True):
        if o != ANY and graph.terms[o][0] != '"':
            continue
        found = _of_name(graph.label(s if o == ANY else o)) if p in names else _of_value(p, graph.terms[o])
        for key in found:
            seen += s, keys.setdefault(key, len(keys)), row
    parts = [np.array(seen, np.int64).reshape(-1, 3)]
    link = np.setdiff1d(np.arange(len(triples)), literal)
    s, p, o = triples[link].T.astype(np.int64)
    for kind, own, other in (("has", s, None), ("of", o, None), ("to", s, o), ("from", o, s)):
        every = p * graph.size + (0 if other is None else other)
        # Most of these are seen only once, and would be most of the keys.
        codes, column, counts = np.unique(every, return_inverse=True, return_counts=True)
        recurs = (counts > 1) | (other is None)
        pairs = (divmod(code, graph.size) for code in codes[recurs].tolist())
        ids = [keys.setdefault(f"{kind} {p} {'' if other is None else value}", len(keys)) for p, value in pairs]
        key_of = np.zeros(len(codes), np.int64)
        key_of[recurs] = ids
        parts.append(np.stack([own, key_of[column], link], axis=1)[recurs[column]])
    resources, columns, rows = np.concatenate(parts).T
    first = np.unique(resources * len(keys) + columns, return_index=True)[1]
    at = (resources[first].astype(np.int32), columns[first].astype(np.int32))
    return Observations(
        list(keys), triples, csr_array((rows[first].astype(np.int32) + 1, at), shape=(graph.size, len(keys)))
    )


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
    marks = ("0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in name[:60])
    return " ".join("".join(mark for mark, _ in groupby(marks)).split()[:4])


def _of_value(predicate: int, literal: Term) -> Iterator[str]:
    yield f"has {predicate} "
    text, datatype = text_of(literal)[:_LONGEST_TEXT], datatype_of(literal) or ""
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


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if number == 0 or 1e-300 < abs(number) < 1e300 else None
