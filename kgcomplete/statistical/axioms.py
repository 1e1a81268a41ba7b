"""The EL axioms of a graph, as conditionals with shares of 0 and 1."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, product

from kgcomplete.model.concepts import And, Concept, Conditional, Some
from kgcomplete.model.errors import RequestError
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, is_iri
from kgcomplete.model.triples import Triples
from kgcomplete.model.vocabulary import DISJOINT, NOTHING, SUBCLASS, SUBPROPERTY, THING, term
from kgcomplete.reading.concepts import class_expression, list_members
from kgcomplete.statistical.logic import Axioms

_DISJOINT_UNION = term("owl:disjointUnionOf")


def axioms_of(graph: Snapshot) -> Axioms:
    """Axioms outside EL are left out, which can only widen a bound."""
    schema = _Schema(graph)
    rules = {
        Conditional(wider, narrower, 1.0, 1.0)
        for narrower, wider in schema.inclusions()
        if narrower not in (wider, NOTHING) and wider != THING
    }
    exclusive = []
    for group in schema.disjoint_groups():
        if len(group) > 2 and not any(isinstance(member, And | Some) for member in group):
            exclusive.append(frozenset(group))  # Kept whole, since its pairs can number millions.
        else:
            rules.update(Conditional(a, b, 0.0, 0.0) for a, b in combinations(group, 2))
    super_roles = {role: set(above) for role, above in schema.table(SUBPROPERTY).items()}
    return Axioms(sorted(rules, key=str), exclusive, super_roles, schema.by_role(term("rdfs:range")))


class _Schema:
    """Reads concepts from a graph's triples, and skips those outside EL."""

    def __init__(self, graph: Snapshot) -> None:
        self._graph = graph
        self.table = cache(self._table)

    def inclusions(self) -> Iterator[tuple[Concept, Concept]]:
        """Pairs of a narrower and a wider concept."""
        graph = self._graph
        equivalents = graph.ancestors - graph.strict_ancestors
        for narrower, wider in zip(*(graph.parents + equivalents).nonzero(), strict=True):
            yield graph.terms[narrower], graph.terms[wider]
        yield from self._pairs(self._beyond_hierarchy(SUBCLASS))
        for one, other in self._pairs(self._beyond_hierarchy(term("owl:equivalentClass"))):
            yield one, other
            yield other, one
        for role, domains in self.by_role(term("rdfs:domain")).items():
            yield from product([Some(role, THING)], domains)
        for union, heads in self.table(_DISJOINT_UNION).items():
            for head in heads:
                yield from product(self._list(head), self._concepts([union]))

    def disjoint_groups(self) -> Iterator[Sequence[Concept]]:
        graph = self._graph
        yield from self._pairs(graph.having(DISJOINT))
        for node in graph.declared("owl:AllDisjointClasses"):
            yield from map(self._list, self._objects(graph.terms[node], term("owl:members")))
        for heads in self.table(_DISJOINT_UNION).values():
            yield from map(self._list, heads)

    def by_role(self, predicate: Term) -> dict[Term, set[Concept]]:
        return {role: set(self._concepts(nodes)) for role, nodes in self.table(predicate).items() if is_iri(role)}

    def _table(self, predicate: Term) -> dict[Term, list[Term]]:
        objects = defaultdict(list)
        for subject, _, object in self._graph.terms.decode(self._graph.having(predicate)):
            objects[subject].append(object)
        return objects

    def _objects(self, subject: Term, predicate: Term) -> list[Term]:
        return self.table(predicate).get(subject, [])

    def _concepts(self, nodes: Iterable[Term]) -> Iterator[Concept]:
        for node in nodes:
            with suppress(RequestError):
                yield class_expression(node, self._objects)

    def _list(self, head: Term) -> list[Concept]:
        try:
            return list(self._concepts(list_members(head, self._objects)))
        except RequestError:
            return []

    def _beyond_hierarchy(self, predicate: Term) -> Triples:
        """Those between two named classes are in the graph's own hierarchy."""
        triples = self._graph.having(predicate)
        is_named = self._graph.terms.is_iri & ~self._graph.built_in
        beyond: Triples = triples[~(is_named[triples[:, 0]] & is_named[triples[:, 2]])]
        return beyond

    def _pairs(self, triples: Triples) -> Iterator[tuple[Concept, Concept]]:
        for subject, _, object in self._graph.terms.decode(triples):
            yield from product(self._concepts([subject]), self._concepts([object]))
