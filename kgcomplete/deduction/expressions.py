"""Restates class expressions and RDF lists in the form that the rules match."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from decimal import Decimal

import numpy as np

from kgcomplete.deduction.facts import Universe
from kgcomplete.deduction.rules import LONGEST_KEY
from kgcomplete.model.literals import Value, value_of
from kgcomplete.model.triples import IdTriple, Triples

#: With their keywords in Manchester syntax.
CARDINALITIES = {
    **dict.fromkeys(("owl:minCardinality", "owl:minQualifiedCardinality"), "min"),
    **dict.fromkeys(("owl:maxCardinality", "owl:maxQualifiedCardinality"), "max"),
    **dict.fromkeys(("owl:cardinality", "owl:qualifiedCardinality"), "exactly"),
}
_LISTED_CLASSES = ("owl:intersectionOf", "owl:unionOf", "owl:oneOf", "owl:withRestrictions")
_LISTED_AXIOMS = ("owl:members", "owl:distinctMembers", "owl:disjointUnionOf", "owl:propertyChainAxiom", "owl:hasKey")
LISTED = (*_LISTED_CLASSES, *_LISTED_AXIOMS)
#: A blank node with one of these is an expression, which they describe completely.
DEFINING = (
    *("owl:onProperty", "owl:someValuesFrom", "owl:allValuesFrom", "owl:hasValue", "owl:hasSelf", "owl:onClass"),
    *("owl:onDataRange", "owl:complementOf", "owl:inverseOf", "owl:onDatatype", "owl:datatypeComplementOf"),
    *CARDINALITIES,
    *_LISTED_CLASSES,
)
_DEEPEST = 100  # Deeper expressions still work, but are not compared.


class Expressions:
    """The class expressions and lists among the asserted triples. A `word` is a term as rules write it."""

    def __init__(self, universe: Universe, asserted: Triples) -> None:
        self._universe = universe
        self._asserted = asserted
        self._id = universe.id
        self._words = {self._id(word): word for word in (*DEFINING, *_LISTED_AXIOMS)}
        self._first = {s: o for s, _, o in self._having("rdf:first").tolist()}
        self._rest = {s: o for s, _, o in self._having("rdf:rest").tolist()}
        self._nil = self._id("rdf:nil")
        #: What is said of each node, by the predicate's prefixed name.
        self.parts: dict[int, list[tuple[str, int]]] = defaultdict(list)
        for s, p, o in self._having(*self._words.values()).tolist():
            self.parts[s].append((self._words[p], o))
        defined = np.unique(self._having(*DEFINING)[:, 0]).tolist()
        self.anonymous = [node for node in defined if universe.terms[node][0] == "_"]
        self._anonymous = set(self.anonymous)
        self._first_with_form: dict[Hashable, int] = {}
        self._merged: dict[int, int] = {}
        #: One id for all copies of an expression. Ontologies repeat them, and each pair of copies would cost work.
        self.representative = np.arange(universe.count, dtype=np.int32)
        self.representative[self.anonymous] = [self._merge(node, 0) for node in self.anonymous]

    def _having(self, *words: str) -> Triples:
        wanted = np.zeros(self._universe.size + 1, bool)
        wanted[[self._id(word) for word in words]] = True
        return self._asserted[wanted[self._asserted[:, 1]]]

    def cells(self, cell: int) -> list[int]:
        """The cells of a list, or none if it is broken or circular."""
        cells: dict[int, None] = {}
        while cell in self._first and cell in self._rest and cell not in cells:
            cells[cell] = None
            cell = self._rest[cell]
        return list(cells) if cell == self._nil else []

    def members(self, cell: int) -> list[int]:
        return [self._first[cell] for cell in self.cells(cell)]

    def _merge(self, node: int, depth: int) -> int:
        """The first expression that was seen with the same structure."""
        if node not in self._anonymous or depth > _DEEPEST:
            return node
        if node not in self._merged:
            self._merged[node] = node  # In case it contains itself.
            form = set()
            for word, part in self.parts[node]:
                members = self.members(part) if word in _LISTED_CLASSES else []
                operands = [self._merge(operand, depth + 1) for operand in members or [part]]
                form.add((word, *operands))
            self._merged[node] = self._first_with_form.setdefault(frozenset(form), node)
        return self._merged[node]

    def restated(self) -> tuple[Triples, Triples]:
        """The facts to reason from, and beside each the asserted triple that it stands for."""
        types = self._having("rdf:type")
        disjoint = set(types[types[:, 2] == self._id("owl:AllDisjointClasses"), 0].tolist())
        translations, origins = [], []
        for triple in self._having(*LISTED, *CARDINALITIES, "owl:hasSelf").tolist():
            node = triple[0]
            is_copy = self._merged.get(node, node) != node
            if not is_copy:
                for s, word, o in self._translate(triple, node in disjoint):
                    translations.append((s, self._id(word), o))
                    origins.append(triple)
        facts: Triples = self.representative[self._after_asserted(translations)]
        return facts, self._after_asserted(origins)

    def _after_asserted(self, triples: list[IdTriple]) -> Triples:
        return np.concatenate([self._asserted, np.array(triples, np.int32).reshape(-1, 3)])

    def _translate(self, triple: IdTriple, disjoint: bool) -> Iterator[tuple[int, str, int]]:
        """Facts in the rules' own predicates, which say what a list or a cardinality does."""
        node, predicate, value = triple
        word = self._words[predicate]
        cells = self.cells(value)
        members = [self._first[cell] for cell in cells]
        if word in CARDINALITIES or word == "owl:hasSelf":
            yield from self._restriction(node, word, value_of(self._universe.terms[value]))
        elif word == "owl:intersectionOf" and members:
            operands = members if len(members) > 1 else [members[0], members[0]]
            yield from _fold(node, cells, operands, ":left", ":right", ":defines")
        elif word == "owl:propertyChainAxiom" and len(members) > 1:
            yield from _fold(node, cells, members, ":first", ":then", ":implies")
        elif word == "owl:hasKey" and 0 < len(members) <= LONGEST_KEY:
            yield cells[0], ":identifies", node
            yield from ((cells[0], f":key{i}of{len(members)}", member) for i, member in enumerate(members))
        elif word == "owl:disjointUnionOf":
            yield from ((cells[0], ":separates", member) for member in members)
        elif word == "owl:oneOf" and len(members) == 1:
            yield node, ":only", members[0]
        if word in _MEMBERSHIP:
            yield from ((node, ":separates" if disjoint else _MEMBERSHIP[word], member) for member in members)

    def _restriction(self, node: int, word: str, value: Value | None) -> Iterator[tuple[int, str, int]]:
        parts = dict(self.parts[node])
        filler = parts.get("owl:onClass", parts.get("owl:onDataRange", self._id("owl:Thing")))
        if value == ("boolean", True) and word == "owl:hasSelf" and "owl:onProperty" in parts:
            yield node, ":loops", parts["owl:onProperty"]
        elif value and isinstance(value.value, Decimal):
            if value.value >= 1 and CARDINALITIES[word] != "max":
                yield node, ":someValueIn", filler
            if value.value <= 1 and CARDINALITIES[word] != "min":
                yield node, ":oneValueIn" if value.value else ":noValueIn", filler


_MEMBERSHIP = {
    "owl:unionOf": ":includes",
    "owl:disjointUnionOf": ":includes",
    "owl:oneOf": ":lists",
    "owl:members": ":member",
    "owl:distinctMembers": ":member",
}


def _fold(
    node: int, cells: list[int], members: list[int], left: str, right: str, whole: str
) -> Iterator[tuple[int, str, int]]:
    """A list as nested pairs. Each inner cell stands for the class or property that the rest of the list makes."""
    last = len(members) - 2
    for i, cell in enumerate(cells[: last + 1]):
        yield cell, left, members[i]
        yield cell, right, members[-1] if i == last else cells[i + 1]
        yield cell, whole, node if i == 0 else cell
