"""Terms as the verbs take and show them."""

import re
from urllib.parse import unquote

from kgcomplete.model.terms import Term, Triple, is_iri, local_name
from kgcomplete.model.vocabulary import NAMES, NARROWER, UNDECLARED_INVERSES, WELL_KNOWN_PREFIXES
from kgcomplete.query.names import resolve, short_id, shorten
from kgcomplete.store.generation import Generation

PLACES = ("subject", "predicate", "object")


def term_of(generation: Generation, given: str) -> Term:
    """rdflib's terms are strings too, and its literals must not be taken for labels."""
    return resolve(generation, given.n3() if hasattr(given, "n3") else given)


def as_held(generation: Generation, triple: Triple) -> Triple:
    """The form in which the store has a triple. Someone who types rdf:type also means wdt:P31, and a mirror image."""
    graph, reviewed = generation.snapshot, generation.review_by_triple
    forms = _forms(generation, triple)
    for form in forms:
        if form in reviewed or generation.inferences.get(form) or graph.known.contains(graph.terms.encode([form]))[0]:
            return form
    return forms[1] if triple[1] == NARROWER and is_iri(triple[2]) else triple


def as_decided(generation: Generation, triple: Triple) -> Triple:
    """The form that has a decision, for an undo. The others may be known only because that one was accepted."""
    decided = (form for form in _forms(generation, triple) if form in generation.review_by_triple)
    return next(decided, None) or as_held(generation, triple)


def _forms(generation: Generation, triple: Triple) -> list[Triple]:
    settings = generation.settings
    subject, predicate, value = triple
    forms = [triple]
    if predicate in UNDECLARED_INVERSES:
        subject, predicate, value = value, UNDECLARED_INVERSES[predicate], subject
        forms.append((subject, predicate, value))
    for group in (settings.type_properties, settings.hierarchy_properties):
        if predicate in group:
            forms += [(subject, other, value) for other in group]
    forms += [(value, mirror, subject) for mirror, original in UNDECLARED_INVERSES.items() if original == predicate]
    return forms


def shown(generation: Generation, term: Term) -> str:
    """The shortest form that can be typed back: a table's bare name, or a prefixed name."""
    return _undeclared_name(generation, term) or shorten(generation, term)


def _undeclared_name(generation: Generation, term: Term) -> str | None:
    """A table's bare name or, where no prefix of the sources fits, a name with a well-known one."""
    if term.startswith(f"<{NAMES}"):
        bare_name = unquote(term[len(NAMES) + 1 : -1])
        if re.fullmatch(r"[^\W_][^:]*", bare_name):
            return bare_name
    for prefix, iri in WELL_KNOWN_PREFIXES.items():
        if prefix not in generation.prefixes and term.startswith(iri, 1):
            local = term[len(iri) + 1 : -1]
            if re.fullmatch(r"\w+", local) and is_iri(term) and shorten(generation, term) == term:
                return f"{prefix}:{local}"
    return None


def by_place(generation: Generation, triple: Triple) -> dict[str, object]:
    return {place: shown(generation, term) for place, term in zip(PLACES, triple, strict=True)}


def written(generation: Generation, triple: Triple) -> str:
    return " ".join(shown(generation, term) for term in triple)


def readable(generation: Generation, term: Term) -> str:
    """For people: the label, and an id that tells it from its namesakes. An id that spells the label stands alone."""
    if not is_iri(term):
        return term
    label = generation.label(term)
    id = _undeclared_name(generation, term) or short_id(generation, term)
    return id if _caseless_letters(label) == _caseless_letters(local_name(term)) else f"{label} ({id})"


def in_words(generation: Generation, triple: Triple) -> str:
    return " ".join(readable(generation, term) for term in triple)


def labelled(generation: Generation, triple: Triple) -> dict[str, object]:
    return {f"{place}_label": generation.label(term) for place, term in zip(PLACES, triple, strict=True)}


def _caseless_letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()
