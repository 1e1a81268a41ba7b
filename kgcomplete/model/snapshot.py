"""The graph as integer ids and sparse matrices: what all learning works on."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat

import numpy as np
from scipy.sparse import csr_array, diags_array

from kgcomplete.model import vocabulary
from kgcomplete.model.errors import LimitError
from kgcomplete.model.matrices import TooManyReachedError, indicator, ones_where, transitive_closure
from kgcomplete.model.memo import Derivable, Memo
from kgcomplete.model.settings import Settings
from kgcomplete.model.terms import Term, is_iri, language_of, local_name, text_of
from kgcomplete.model.triples import ANY, Floats, Ids, Mask, Terms, Triples, TripleSet, distinct
from kgcomplete.model.wikidata import as_labelled

MOST_ANCESTORS = 1000  # Of one class. Memory grows with their number, and so with the square of a chain's length.

_CLASS_DECLARATIONS = ("owl:Class", "rdfs:Class", "skos:Concept")


@dataclass(frozen=True, eq=False)
class Snapshot(Derivable):
    """Matrices are `size` × `size`, indexed by term id, and hold float32 ones. Masks cover every term."""

    terms: Terms
    asserted: Triples
    entailed: Triples  # Disjoint from `asserted`.
    settings: Settings = field(default_factory=Settings)
    background: Triples = field(default_factory=lambda: np.empty((0, 3), np.int32))  # Evidence that no query sees.
    _memo: Memo = field(default_factory=Memo, init=False, repr=False)

    @property
    def size(self) -> int:
        return self.terms.resources

    def renumbered(self, first: list[Term]) -> "Snapshot":
        """The same graph with `first` as its first resources: the ids that a model was trained on."""
        if first == self.terms.names[: self.size]:
            return self
        kept = set(first)
        names = first + [name for name in self.terms.names if name not in kept]
        terms = Terms(names, len(names) - (len(self.terms) - self.size))
        new = terms.ids(self.terms.names)
        return Snapshot(terms, new[self.asserted], new[self.entailed], self.settings, new[self.background])

    @cached_property
    def known(self) -> TripleSet:
        return TripleSet(np.concatenate([self.asserted, self.entailed]))

    def having(self, *predicates: Term) -> Triples:
        """The known triples with any of these predicates."""
        return self.known.having(*map(self.terms.id, predicates))

    def declared(self, *kinds: str) -> Ids:
        """What has any of these built-in classes, given by prefixed name, as an `rdf:type`."""
        types = self.having(vocabulary.TYPE)
        return np.unique(types[np.isin(types[:, 2], self.terms.ids(map(vocabulary.term, kinds))), 0])

    def mask(self, terms: Iterable[Term]) -> Mask:
        """Marks these terms. An IRI that ends in / # or : marks its whole namespace."""
        return self.terms.starting_with(tuple(term[:-1] if term[-2] in "/#:" else term for term in terms))

    @cached_property
    def built_in(self) -> Mask:
        """Terms of RDF, RDFS and OWL themselves."""
        return self.terms.starting_with(vocabulary.BUILT_IN)

    @cached_property
    def ignored(self) -> Mask:
        return self.mask(self.settings.ignore)

    @cached_property
    def obsolete(self) -> Mask:
        """Terms that one of the `obsolete_properties` marks as such, or that are declared deprecated."""
        marks = self.having(*self.settings.obsolete_properties).tolist()
        obsolete = np.zeros(len(self.terms), bool)
        obsolete[[s for s, _, o in marks if self.terms[o].lower().startswith(('"true"', '"1"'))]] = True
        obsolete[self.declared("owl:DeprecatedClass", "owl:DeprecatedProperty")] = True
        return obsolete

    @cached_property
    def guessable(self) -> Mask:
        """Terms that a guess may have as its subject or object."""
        return self.terms.is_iri & ~(self.built_in | self.ignored | self.obsolete)

    @cached_property
    def mirrors(self) -> dict[int, int]:
        """Properties that only restate another backwards, and that other. A symmetric one mirrors itself."""
        id, settings = self.terms.id, self.settings
        special = self.terms.ids(settings.type_properties + settings.hierarchy_properties).tolist()
        uses = Counter(dict(enumerate(np.bincount(self.asserted[:, 1]).tolist())))
        mirrors = {id(p): id(q) for p, q in vocabulary.UNDECLARED_INVERSES.items() if p in self.terms}
        for s, _, o in self.having(vocabulary.INVERSE).tolist():
            if self.terms.is_iri[s] and self.terms.is_iri[o]:
                lesser, greater = sorted((s, o), key=lambda p: (p in special, uses[p], self.terms[p]))
                mirrors[lesser] = greater
        return mirrors | {p: p for p in self.declared("owl:SymmetricProperty").tolist()}

    def unmirrored(self, triples: Triples) -> Triples:
        """Each triple in the one form that it shares with its mirror image."""
        opposite = np.full(len(self.terms), -1, np.int32)
        opposite[list(self.mirrors)] = list(self.mirrors.values())
        s, p, o = triples.T
        turn = (opposite[p] >= 0) & (o < self.size) & ((opposite[p] != p) | (s > o))
        return np.where(turn[:, None], np.stack([o, opposite[p], s], axis=1), triples)

    @cached_property
    def stated(self) -> TripleSet:
        """The asserted triples, a fact and its mirror image counted once."""
        return TripleSet(self.unmirrored(self.asserted))

    @cached_property
    def evidence(self) -> TripleSet:
        """The known triples that may be learned from, a fact and its mirror image counted once."""
        triples = self.known.triples
        return TripleSet(self.unmirrored(triples[~self.ignored[triples].any(axis=1)]))

    def _between_named(self, predicates: Iterable[Term]) -> Triples:
        triples = self.evidence.having(*map(self.terms.id, predicates))
        named = self.terms.is_iri & ~self.built_in
        return triples[named[triples[:, 0]] & named[triples[:, 2]]]

    @cached_property
    def type_facts(self) -> Triples:
        """Memberships of named things in named classes, in any of the type properties."""
        return self._between_named(self.settings.type_properties)

    @cached_property
    def hierarchy_facts(self) -> Triples:
        """Named classes under named classes, in any of the hierarchy properties."""
        return self._between_named(self.settings.hierarchy_properties)

    @cached_property
    def links(self) -> Triples:
        """Relations between two resources, other than types, the hierarchy and axioms."""
        triples, settings = self.evidence.triples, self.settings
        special = self.built_in | self.mask(settings.type_properties + settings.hierarchy_properties)
        return triples[(triples[:, 2] < self.size) & ~special[triples[:, 1]]]

    @cached_property
    def attributes(self) -> Triples:
        """Literal values. Of a thing's texts for one property, those in its most preferred language."""
        return self.in_best_language(self.evidence.triples[self.evidence.triples[:, 2] >= self.size])

    def in_best_language(self, attributes: Triples) -> Triples:
        """Of each subject's values for a property, those in the best language: a preferred one, none, the commonest."""
        attributes = distinct(attributes)
        names = self.terms.names
        tags = [language_of(names[o]) if names[o][0] == '"' else None for o in attributes[:, 2].tolist()]
        rank_of = _language_ranks(Counter(tags), self.settings.languages)
        rank = np.fromiter(map(rank_of.get, tags, repeat(ANY)), np.int32)
        attributes, rank = attributes[rank != ANY], rank[rank != ANY]
        first = np.diff(attributes[:, :2], axis=0, prepend=-1).any(axis=1)
        best = np.minimum.reduceat(rank, np.flatnonzero(first))
        kept: Triples = attributes[rank == best[first.cumsum() - 1]]
        return kept

    def matrix(self, triples: Triples) -> csr_array:
        """A one from each subject to its object."""
        return indicator(triples[:, 0], triples[:, 2], (self.size, self.size))

    @cached_property
    def ancestors(self) -> csr_array:
        """From each class to the classes above it at any distance, without itself."""
        try:
            closure = transitive_closure(self.matrix(self.hierarchy_facts), MOST_ANCESTORS)
        except TooManyReachedError as error:
            predicate = self.hierarchy_facts[self.hierarchy_facts[:, 0] == error.row][0, 1]
            raise LimitError(
                f"{self.terms[error.row]} has more than {MOST_ANCESTORS:,} classes above it, by "
                f"{self.terms[predicate]}. Look for a long chain or a cycle there. If that property is no hierarchy "
                "of classes, take it out of the setting 'hierarchy-properties'."
            ) from None
        return ones_where(closure - diags_array(closure.diagonal()))

    @cached_property
    def strict_ancestors(self) -> csr_array:
        """`ancestors` without equivalent classes."""
        return ones_where(self.ancestors - self.ancestors.T)

    @cached_property
    def parents(self) -> csr_array:
        """From each class to the nearest classes strictly above it."""
        return self.most_specific(self.strict_ancestors)

    @cached_property
    def types(self) -> csr_array:
        """From each thing to all its classes, inherited ones included."""
        return self.with_ancestors(self.matrix(self.type_facts))

    @cached_property
    def own_types(self) -> csr_array:
        """From each thing to its narrowest classes."""
        return self.most_specific(self.types)

    @cached_property
    def members(self) -> csr_array:
        """From each class to all its members."""
        return self.types.T.tocsr()

    @cached_property
    def class_sizes(self) -> Floats:
        """By id, the number of members."""
        return np.bincount(self.types.indices, minlength=self.size).astype(np.float32)

    def with_ancestors(self, classes: csr_array) -> csr_array:
        return ones_where(classes + classes @ self.ancestors)

    def most_specific(self, classes: csr_array) -> csr_array:
        """In each row, the classes that lie above no other class of that row."""
        return ones_where(classes - classes @ self.strict_ancestors)

    @cached_property
    def classes(self) -> Ids:
        """Named classes: those with members, with a place in the hierarchy, or declared."""
        declared = self.declared(*_CLASS_DECLARATIONS)
        placed = self.having(*self.settings.hierarchy_properties)[:, ::2].ravel()
        used = np.unique(np.concatenate([declared, self.type_facts[:, 2], placed]))
        classes: Ids = used[self.terms.is_iri[used] & ~self.built_in[used] & ~self.ignored[used]]
        return classes

    @cached_property
    def labels(self) -> dict[int, str]:
        labels: dict[int, str] = {}
        for predicate in reversed(vocabulary.LABELS):
            borrowed = self.background[self.background[:, 1] == self.terms.id(predicate)]
            named = self.having(predicate)
            named = np.concatenate([named, borrowed[~np.isin(borrowed[:, 0], named[:, 0])]])
            best = self.in_best_language(named[named[:, 2] >= self.size])
            labels |= {s: text_of(self.terms.names[o]) for s, _, o in best[::-1].tolist()}
        return labels

    def label(self, id: int) -> str:
        return label_of(self.terms, self.labels, id)


def label_of(terms: Terms, labels: dict[int, str], id: int) -> str:
    """What people call a term: its label, its local name, or a literal's text."""
    term = terms[id]
    if is_iri(term):
        label = labels.get(id) or labels.get(terms.id(as_labelled(term)))
        return label or local_name(term).replace("_", " ")
    return text_of(term) if term[0] == '"' else labels.get(id, term)


def _language_ranks(uses: Counter[str | None], preferred: Iterable[str]) -> dict[str | None, int]:
    """By tag, where en-GB counts as en. None stands for what is no literal, and has no rank."""
    languages = {tag: tag.partition("-")[0] for tag in uses if tag is not None}
    totals = Counter(dict.fromkeys(sorted(languages.values()), 0))
    for tag, language in languages.items():
        totals[language] += uses[tag]
    order = [*(tag.lower().partition("-")[0] for tag in preferred), "", *(tag for tag, _ in totals.most_common())]
    return {tag: order.index(language) for tag, language in languages.items()}
