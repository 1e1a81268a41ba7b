"""What people call a term, looked up in the database, for readers that need not load the whole graph."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from pyoxigraph import BlankNode, DefaultGraph, Literal, NamedNode, Store

from kgcomplete.model.terms import Term, is_iri, is_resource, local_name, text_of
from kgcomplete.model.vocabulary import LABELS
from kgcomplete.model.wikidata import as_labelled


class LabelLookup:
    def __init__(self, database: Store, languages: Sequence[str]) -> None:
        self._database = database
        self._languages = [*map(_language, languages), ""]
        properties = (NamedNode(label[1:-1]) for label in LABELS)
        self._properties = [p for p in properties if any(database.quads_for_pattern(None, p, None, DefaultGraph()))]

    def __call__(self, term: Term) -> str:
        """Its label, its local name, or a literal's text."""
        if not is_resource(term):
            return text_of(term) if term[0] == '"' else term
        for bearer in dict.fromkeys((term, as_labelled(term))):
            subject = NamedNode(bearer[1:-1]) if is_iri(bearer) else BlankNode(bearer[2:])
            for predicate in self._properties:
                if labels := self._find(subject, predicate):
                    return self._preferred(labels).value
        return local_name(term).replace("_", " ") if is_iri(term) else term

    def _find(self, subject: NamedNode | BlankNode | None, predicate: NamedNode) -> list[Literal]:
        found = self._database.quads_for_pattern(subject, predicate, None, DefaultGraph())
        return [quad.object for quad in found if isinstance(quad.object, Literal)]

    def _preferred(self, labels: list[Literal]) -> Literal:
        if len(labels) == 1:
            return labels[0]
        by_language = {_language(label.language): label for label in sorted(labels, key=str, reverse=True)}
        for language in self._languages:
            if language in by_language:
                return by_language[language]
        commonest = max(sorted(by_language), key=self._uses.__getitem__)
        return by_language[commonest]

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(_language(label.language) for p in self._properties for label in self._find(None, p))


def _language(tag: str | None) -> str:
    return (tag or "").lower().partition("-")[0]
