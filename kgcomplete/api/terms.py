"""Terms as the verbs take and show them."""

import re
from urllib.parse import unquote

from kgcomplete.model.terms import Term, Triple, is_iri
from kgcomplete.model.vocabulary import NAMES, UNDECLARED_INVERSES, WELL_KNOWN_PREFIXES
from kgcomplete.query.names import resolve, shorten
from kgcomplete.store.generation import Generation

PLACES = ("subject", "predicate", "object")


def term_of(generation: Generation, given: str) -> Term:
    """rdflib's terms are strings too, and its literals must not be taken for labels."""
    return resolve(generation, given.n3() if hasattr(given, "n3") else given)


def as_held(generation: Generation, triple: Triple) -> Triple:
    """The form in which the store has a triple. Someone who types rdf:type also means wdt:P31, and a mirror image."""
    graph, settings = generation.snapshot, generation.settings
    subject, predicate, value = triple
    forms = [triple]
    if predicate in UNDECLARED_INVERSES:
        subject, predicate, value = value, UNDECLARED_INVERSES[predicate], subject
        forms.append((subject, predicate, value))
    for group in (settings.type_properties, settings.hierarchy_properties):
        if predicate in group:
            forms += [(subject, other, value) for other in group]
    forms += [(value, mirror, subject) for mirror, original in UNDECLARED_INVERSES.items() if original == predicate]
    reviewed = {review.triple for review in generation.reviews}
    for form in forms:
        if form in reviewed or generation.inferences.get(form) or graph.known.contains(graph.terms.encode([form]))[0]:
            return form
    return forms[1] if triple[1] in UNDECLARED_INVERSES and is_iri(triple[2]) else triple


def shown(generation: Generation, term: Term) -> str:
    """The shortest form that can be typed back: a table's bare name, or a prefixed name."""
    if term.startswith(NAMES, 1) and re.fullmatch(r"[^\W_][^:]*", name := unquote(term[len(NAMES) + 1 : -1])):
        return name
    if (short := shorten(generation, term)) == term:
        for prefix, iri in WELL_KNOWN_PREFIXES.items():
            if prefix not in generation.prefixes and (name_in := re.fullmatch(rf"<{re.escape(iri)}(\w+)>", term)):
                return f"{prefix}:{name_in[1]}"
    return short


def by_place(generation: Generation, triple: Triple) -> dict[str, object]:
    return {place: shown(generation, term) for place, term in zip(PLACES, triple, strict=True)}


def written(generation: Generation, triple: Triple) -> str:
    return " ".join(shown(generation, term) for term in triple)
