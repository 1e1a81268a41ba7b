"""The known members of concepts, and shares counted from them. Guesses are not counted."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.model.answer import Count
from kgcomplete.model.concepts import And, Concept, Nominal, Some
from kgcomplete.model.matrices import indicator, row_of
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Ids, ascending
from kgcomplete.model.vocabulary import THING, TYPE, term

_OBJECTS_OF = "<urn:kgcomplete:objects-of:"
_DECLARE_INDIVIDUALS = (THING, term("owl:NamedIndividual"), term("rdfs:Resource"))


def objects_of(role: Term) -> Term:
    """A name for the class of the role's objects, which EL cannot describe."""
    return _OBJECTS_OF + role[1:]


def is_class_name(concept: Concept) -> bool:
    return isinstance(concept, str) and not concept.startswith(_OBJECTS_OF)


class Population:
    def __init__(self, graph: Snapshot) -> None:
        self.graph = graph
        self.members = lru_cache(1024)(self._members_of)

    def _members_of(self, concept: Concept) -> Ids:
        """Sorted."""
        graph = self.graph
        if isinstance(concept, And):
            return reduce(_intersection, map(self.members, concept.parts))
        if isinstance(concept, Some):
            links = graph.having(concept.role)
            if concept.filler != THING:
                links = links[np.isin(links[:, 2], self.members(concept.filler))]
            return ascending(links[:, 0])
        if isinstance(concept, Nominal):
            return graph.terms.ids([concept.individual])
        if concept.startswith(_OBJECTS_OF):
            role = concept.replace(_OBJECTS_OF, "<", 1)
            return _intersection(ascending(graph.having(role)[:, 2]), self.members(THING))
        if concept == THING:
            return self._individuals()
        if 0 <= (class_id := graph.terms.id(concept)) < graph.size:
            return np.sort(row_of(graph.members, class_id))
        return np.empty(0, np.int32)

    def _individuals(self) -> Ids:
        """What has a class, and what has a link or a value without being part of the schema."""
        graph = self.graph
        types = graph.having(TYPE)
        is_declaration = graph.built_in[types[:, 2]] & ~np.isin(types[:, 2], graph.terms.ids(_DECLARE_INDIVIDUALS))
        schema = np.concatenate([graph.classes, types[is_declaration, 0]])
        with_values = graph.attributes[~graph.built_in[graph.attributes[:, 1]], 0]
        described = np.concatenate([graph.links[:, 0], graph.links[:, 2], with_values])
        described = described[~graph.built_in[described]]
        return ascending(np.concatenate([graph.type_facts[:, 0], described[~np.isin(described, schema)]]))

    def count(self, target: Concept, given: Concept) -> Count | None:
        base = self.members(given)
        if not len(base):
            return None
        inside = base if target == THING else _intersection(base, self.members(target))
        return Count(len(inside) / len(base), len(base))

    def matrix(self, concepts: Sequence[Concept]) -> csr_array:
        """Shape (concepts, individuals)."""
        members = [self.members(concept) for concept in concepts]
        rows = np.repeat(np.arange(len(concepts)), list(map(len, members)))
        return indicator(rows, np.concatenate(members), (len(concepts), self.graph.size))[:, self.members(THING)]

    def share_of_parents(self, basic: Concept) -> float:
        """How much a class takes of its parents, or `r value a` of all that have an r: by count, or in equal parts."""
        if isinstance(basic, Some):
            return (len(self.members(basic)) + 1) / (len(self.members(Some(basic.role, THING))) + 2)
        if not isinstance(basic, str) or basic not in self.graph.terms:
            return 0.5
        class_id = self.graph.terms.id(basic)
        sizes = self.graph.class_sizes
        parents = row_of(self.graph.parents, class_id)
        whole = (sizes[parents] + self._children[parents]).min() if len(parents) else len(self.members(THING)) + 1
        return min(1.0, float((sizes[class_id] + 1) / (whole + 1)))

    @cached_property
    def _children(self) -> Ids:
        return np.bincount(self.graph.parents.indices, minlength=self.graph.size).astype(np.int32)


def _intersection(one: Ids, other: Ids) -> Ids:
    """Of two sorted arrays. Its time follows the smaller, so that a query can rank thousands of classes."""
    smaller, larger = sorted((one, other), key=len)
    common: Ids = smaller[larger.take(np.searchsorted(larger, smaller), mode="clip") == smaller]
    return common
