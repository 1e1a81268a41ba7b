"""Facts in words, by label."""

import weakref
from collections.abc import Sequence

from kgcomplete.deduction.expressions import CARDINALITIES
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.literals import is_malformed
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import datatype_of, is_iri, is_resource, local_name
from kgcomplete.model.triples import stack
from kgcomplete.model.vocabulary import TYPE, term
from kgcomplete.model.wording import VERBS

_MEMBERS = (term("owl:members"), term("owl:distinctMembers"))
#: The keywords of Manchester syntax.
_CONNECTIVES = {"owl:intersectionOf": " and ", "owl:unionOf": " or ", "owl:oneOf": " or "}
_PREFIXES = {"owl:complementOf": "not", "owl:inverseOf": "inverse", "owl:onDatatype": "restricted"}
_QUANTIFIERS = {
    "owl:someValuesFrom": "some",
    "owl:allValuesFrom": "only",
    "owl:hasValue": "value",
    "owl:hasSelf": "Self",
}
_DEEPEST, _LONGEST = 4, 12  # More of an expression or a list would not be read.


class Phrasing:
    def __init__(self, graph: Snapshot) -> None:
        self._graph: Snapshot = weakref.proxy(graph)  # The graph keeps this object, and must not be kept by it.
        self._names: dict[int, str] = {}

    def sentence(self, triple: Sequence[int]) -> str:
        s, p, o = triple
        if self._graph.terms[p] in _MEMBERS:
            different = stack(s, *self._graph.terms.ids([TYPE, term("owl:AllDifferent")]))
            return f"{self.name(o)} are all {'different' if self._graph.known.contains(different)[0] else 'disjoint'}"
        return f"{self.name(s)} {self.verb(p)} {self.name(o)}"

    def verb(self, predicate: int) -> str:
        return VERBS.get(self._graph.terms[predicate]) or self.name(predicate)

    def name(self, id: int) -> str:
        if id not in self._names:
            self._names[id] = self._phrase(id, 0)
        return self._names[id]

    def _phrase(self, id: int, depth: int) -> str:
        graph = self._graph
        if is_iri(graph.terms[id]):
            return graph.label(id)
        if not is_resource(graph.terms[id]):
            datatype = datatype_of(graph.terms[id]) if is_malformed(graph.terms[id]) else None
            return f'"{graph.label(id)}"^^xsd:{local_name(datatype)}' if datatype else f'"{graph.label(id)}"'
        if depth > _DEEPEST:
            return "…"
        expressions = graph.derive(Theory.of).expressions
        parts = dict(expressions.parts.get(id, ()))

        def listed(cell: int, connective: str) -> str:
            names = [self._phrase(member, depth + 1) for member in expressions.members(cell)[: _LONGEST + 1]]
            if len(names) > _LONGEST:
                names[-1] = "…"
            return f"({connective.join(names)})"

        def words(*keys: str) -> str:
            """A key that the expression has, such as owl:onProperty, stands for its value. Any other is a keyword."""
            phrases = [self._phrase(parts[key], depth + 1) if key in parts else key for key in keys]
            return f"({' '.join(phrases)})"

        for word, part in parts.items():
            if word in _CONNECTIVES:
                return listed(part, _CONNECTIVES[word])
            if word in _PREFIXES:
                return words(_PREFIXES[word], word)
            if word in _QUANTIFIERS:
                return words("owl:onProperty", _QUANTIFIERS[word], word)
            if word in CARDINALITIES:
                filler = parts.keys() & {"owl:onClass", "owl:onDataRange"}
                return words("owl:onProperty", CARDINALITIES[word], graph.label(part), *sorted(filler))
        return listed(id, ", ") if expressions.cells(id) else graph.labels.get(id, "something unnamed")
