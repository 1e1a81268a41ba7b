"""Triples packed into 64-bit integers, so that a set of them is one sorted array. From the high bits down:

    fact = predicate's slot | subject | object
    key  = fact | world | step bit

A world is one supposition: its facts are joined only with each other and with the facts that have no world. A table
without worlds has no bits for them. The step bit is set unless the fact is a shortcut, as `owl.rules` defines it.
"""

from collections.abc import Sequence
from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.errors import LimitError
from kgcomplete.model.triples import ANY, Mask, Terms, firsts
from kgcomplete.model.vocabulary import SAME_AS, TYPE, term

Ids: TypeAlias = NDArray[np.int64]
Keys: TypeAlias = NDArray[np.int64]

#: In a pattern: any id, and any shadow (see `owl.rules`).
FREE, SHADOW = -2, -3
#: The columns of a relation.
SUBJECT, PREDICATE, OBJECT, WORLD = range(4)

_STEP_BIT = 1
_USABLE_BITS = 62  # Without the sign and the step bit.
_PRIVATE_PREDICATES = 128
_KEYS_IN_CPU_CACHE = 30_000


def to_keys(facts: Keys, worlds: Ids | None = None, world_bits: int = 0, *, shortcut: bool = False) -> Keys:
    """A shortcut sorts just before the same fact as a step."""
    placed = facts if worlds is None else (facts << world_bits) | worlds
    return placed << 1 if shortcut else (placed << 1) | _STEP_BIT


def facts_of(keys: Keys, world_bits: int = 0) -> Keys:
    return keys >> (world_bits + 1)


def is_step(keys: Keys) -> Mask:
    steps: Mask = (keys & _STEP_BIT) != 0
    return steps


def as_shortcuts(keys: Keys) -> Keys:
    return keys & ~_STEP_BIT


def _without_step_bit(keys: Keys) -> Keys:
    return keys >> 1


def _worlds_of(keys: Keys, world_bits: int) -> Ids:
    return _bit_field(keys, offset=1, width=world_bits)


def _bit_field(numbers: Keys, offset: int, width: int) -> Ids:
    return (numbers >> offset) & ((1 << width) - 1)


class Pattern(NamedTuple):
    """Each place is an id, FREE or SHADOW."""

    subject: int
    predicate: int
    object: int
    skips_shortcuts: bool


class RowRanges(NamedTuple):
    """The rows of a relation that match question i are `order[starts[i] : starts[i] + counts[i]]`."""

    starts: Ids
    counts: Ids
    order: Ids


class _ColumnIndex(NamedTuple):
    """The rows of a relation, grouped by their values in some columns."""

    values: Keys  # Those of each group, packed and sorted.
    groups: RowRanges


class Universe:
    """The ids that facts may hold: the graph's terms, then a shadow of each, then the rules' own predicates."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.size = len(terms)  # The shadow of id x is x + size.
        self.count = 2 * self.size + _PRIVATE_PREDICATES
        self.bits = self.count.bit_length()  # Of one id.
        self.slots = np.full(self.count, ANY, np.int64)  # Few terms are predicates, so keys number those afresh.
        self.predicates: Ids = np.empty(0, np.int64)  # By slot.
        self._private: dict[str, int] = {}
        self._lock = Lock()
        self.same_as = terms.id(SAME_AS)

    def id(self, word: str) -> int:
        """The id of a term as rules write it."""
        if word[0] == ":":
            return self._private.setdefault(word, 2 * self.size + len(self._private))
        if word == "a":
            return self.terms.id(TYPE)
        return self.terms.id(word if word[0] == "<" else term(word))

    @property
    def private_words(self) -> list[str]:
        """The rules' own predicates, in the order of their ids."""
        return list(self._private)

    def is_literal(self, ids: Any) -> Mask:
        literal: Mask = (ids >= self.terms.resources) & (ids < self.size)
        return literal

    def pack(self, subjects: Any, predicates: Any, objects: Any) -> Keys:
        """Facts from three columns, of which two may be a single id. A new predicate gets the next slot."""
        slots = self.slots[predicates]
        if (slots < 0).any():
            with self._lock:
                new = np.unique(np.extract(self.slots[predicates] < 0, predicates))
                self.predicates = np.concatenate([self.predicates, new])
                self.slots[self.predicates] = np.arange(len(self.predicates))
            slots = self.slots[predicates]
        facts: Keys = (((slots << self.bits) | subjects) << self.bits) | objects  # NumPy reuses the temporary array.
        return facts

    def unpack(self, facts: Keys) -> list[Ids]:
        """The subjects, the predicates and the objects."""
        subjects = _bit_field(facts, offset=self.bits, width=self.bits)
        predicates = self.predicates[facts >> (2 * self.bits)]
        objects = facts & ((1 << self.bits) - 1)
        return [subjects, predicates, objects]

    @property
    def spare_bits(self) -> int:
        """How many bits of a key are left for worlds."""
        slot_bits = len(self.predicates).bit_length()
        return _USABLE_BITS - slot_bits - 2 * self.bits


class Relation:
    """The facts of one table that fit one pattern, as columns. Each set of columns is indexed when first searched."""

    def __init__(self, columns: list[Ids], table: "Table") -> None:
        self.columns = columns
        self.size = len(columns[SUBJECT])
        self.has_worlds = len(columns) > WORLD
        self._universe = table.universe
        self._world_bits = table.world_bits
        self._indexes: dict[tuple[int, ...], _ColumnIndex] = {}

    def find(self, bound: dict[int, Ids]) -> RowRanges:
        """`bound` gives some columns an array of values each. Each position in those arrays is one question."""
        columns = tuple(bound)
        if columns not in self._indexes:
            self._indexes[columns] = self._index(columns)
        values, groups = self._indexes[columns]
        wanted = self._packed(bound)
        at = nearest(values, wanted)
        is_present = values[at] == wanted
        return RowRanges(groups.starts[at], groups.counts[at] * is_present, groups.order)

    def _index(self, columns: tuple[int, ...]) -> _ColumnIndex:
        values = self._packed({column: self.columns[column] for column in columns})
        # The rows are sorted by predicate and subject already, and the stable sort is quick on what is nearly sorted.
        is_nearly_sorted = SUBJECT in columns or OBJECT not in columns
        order = values.argsort(kind="stable" if is_nearly_sorted else "quicksort")
        values = values[order]
        starts = firsts(values).nonzero()[0]
        ends = np.concatenate([starts[1:], [self.size]])
        return _ColumnIndex(values[starts], RowRanges(starts, ends - starts, order))

    def _packed(self, bound: dict[int, Ids]) -> Keys:
        """Several columns as one integer a row."""
        packed = self._universe.slots[bound[PREDICATE]] if PREDICATE in bound else None
        for column, ids in bound.items():
            if column != PREDICATE:
                width = self._world_bits if column == WORLD else self._universe.bits
                packed = ids if packed is None else (packed << width) | ids
        assert packed is not None
        return packed


class Table:
    """An unchanging set of facts. `keys` are sorted and distinct."""

    def __init__(self, keys: Keys, universe: Universe, world_bits: int = 0) -> None:
        if world_bits > universe.spare_bits:
            raise LimitError("The graph is too large to reason about: properties × terms² must stay below 2^58.")
        self.keys = keys
        self.universe = universe
        self.world_bits = world_bits
        self._relations: dict[Pattern, Relation | None] = {}

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def facts(self) -> Keys:
        return facts_of(self.keys, self.world_bits)

    @property
    def worlds(self) -> Ids:
        return _worlds_of(self.keys, self.world_bits)

    def keys_without_worlds(self) -> Keys:
        return to_keys(self.facts, shortcut=True) | (self.keys & _STEP_BIT)

    def lacks(self, keys: Keys, world_bits: int = 0) -> Mask:
        """Which keys are here neither as a step nor as a shortcut. What has no world holds in every world."""
        surplus_world_bits = world_bits - self.world_bits
        wanted = facts_of(keys, surplus_world_bits)
        # The last key is left out of the search, so that no place lies past the end.
        nearest_keys = self.keys[self.keys[:-1].searchsorted(to_keys(wanted, shortcut=True))]
        lacking: Mask = _without_step_bit(nearest_keys) != wanted
        return lacking

    @cached_property
    def spans(self) -> dict[int, slice]:
        """Where each predicate's facts lie."""
        predicates = self.universe.predicates
        bits_below_slot = 2 * self.universe.bits + self.world_bits + 1
        lowest_keys = np.arange(len(predicates)) << bits_below_slot
        edges = np.append(self.keys.searchsorted(lowest_keys), len(self))
        used = (edges[1:] > edges[:-1]).nonzero()[0]
        return dict(zip(predicates[used].tolist(), map(slice, edges[used], edges[used + 1]), strict=True))

    def select(self, pattern: Pattern) -> Relation | None:
        if pattern not in self._relations:
            self._relations[pattern] = self._select(pattern)
        return self._relations[pattern]

    def _select(self, pattern: Pattern) -> Relation | None:
        if pattern.predicate >= 0 and pattern.predicate not in self.spans:
            return None
        universe = self.universe
        keys = self._with_predicate(pattern.predicate)
        if pattern.skips_shortcuts:
            keys = keys[is_step(keys)]
        object_offset = self.world_bits + 1
        subject_offset = object_offset + universe.bits
        for wanted, offset in (pattern.subject, subject_offset), (pattern.object, object_offset):
            if wanted != FREE:
                ids = _bit_field(keys, offset, universe.bits)
                fits = ids >= universe.size if wanted == SHADOW else ids == wanted
                keys = keys[fits]
        if not len(keys):
            return None
        columns = universe.unpack(facts_of(keys, self.world_bits))
        if self.world_bits:
            columns.append(_worlds_of(keys, self.world_bits))
        return Relation(columns, self)

    def _with_predicate(self, predicate: int) -> Keys:
        """FREE stands for the graph's own predicates. Neither it nor SHADOW matches those of the rules."""
        if predicate >= 0:
            return self.keys[self.spans[predicate]]
        lowest = self.universe.size if predicate == SHADOW else 0
        ids = range(lowest, lowest + self.universe.size)
        parts = [self.keys[span] for id, span in self.spans.items() if id in ids]
        return np.concatenate([self.keys[:0], *parts])


def nearest(keys: Keys, wanted: Keys) -> Ids:
    """The place of each wanted key among sorted keys. One that is absent gets some other valid place."""
    if len(keys) < _KEYS_IN_CPU_CACHE or (wanted[1:] >= wanted[:-1]).all():
        return keys[:-1].searchsorted(wanted)
    order = wanted.argsort()  # Searching in order misses the cache less often.
    places = np.empty(len(wanted), np.int64)
    places[order] = keys[:-1].searchsorted(wanted[order])
    return places


def contains(tables: Sequence[Table], facts: Keys) -> Mask:
    held = np.zeros(facts.shape, bool)
    keys = to_keys(facts)
    for table in tables:
        held |= ~table.lacks(keys)
    return held


def unknown(parts: Sequence[Keys], tables: Sequence[Table], world_bits: int) -> Keys:
    """The distinct keys that no table holds. A fact that is among them as a shortcut stays a shortcut."""
    keys = np.concatenate([np.empty(0, np.int64), *parts])
    keys.sort()
    keys = keys[firsts(_without_step_bit(keys))]
    for table in tables:
        if len(table):
            keys = keys[table.lacks(keys, world_bits)]
    return keys
