"""From a question as people type it to two concepts, and from concepts back to names that can be typed."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import partial
from unicodedata import normalize

from kgcomplete.model.answer import UnknownNameError
from kgcomplete.model.concepts import Concept, has_value
from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term, is_iri, local_name, text_of
from kgcomplete.model.vocabulary import NAMES, NOTHING, THING
from kgcomplete.query.names import only_one, resolve, resolve_written, shorten
from kgcomplete.reading.concepts import parse_literal, parse_question, refuse_outside_el, tokens_of
from kgcomplete.statistical.axioms import axioms_of
from kgcomplete.statistical.signature import Signature
from kgcomplete.store.generation import Generation


def signature(generation: Generation) -> Signature:
    """For `generation.derive`."""
    graph = generation.snapshot
    return Signature(graph, graph.derive(axioms_of), generation.conditionals)


def read_question(generation: Generation, text: str) -> tuple[Concept, Concept]:
    """The target and the condition."""
    question = parse_question(tokens_of(text), partial(_term, generation), partial(_value_restriction, generation))
    for name, kind in generation.derive(signature).unknown(*question):
        raise UnknownNameError(f"{shorten(generation, name)} is not a known {kind}.")
    return question


def friendly_name(generation: Generation, term: Term) -> str:
    """The first of a class's label, local name and prefixed name that a question reads as that class."""
    label = generation.label(term).strip()
    for name in (label, _quoted(label), local_name(term), _quoted(local_name(term))):
        with suppress(RequestError):
            if read_question(generation, f"({name} | Thing)") == (term, THING):
                return name
    return shorten(generation, term)


def short_name(generation: Generation, term: Term) -> str:
    """As a .sel file would have it: a table's bare name, or a prefixed name."""
    if not term.startswith(f"<{NAMES}"):
        return shorten(generation, term)
    name = local_name(term)
    return name if name.isalpha() else _quoted(name)


def _quoted(name: str) -> str:
    return f'"{name}"' if "'" in name else f"'{name}'"


def _is_quoted(text: str) -> bool:
    return len(text) > 2 and text[0] == text[-1] and text[0] in "'\""


def _term(generation: Generation, text: str) -> Term:
    """Like `resolve`, but classes and properties come first, and names that only conditionals use are known too."""
    if _is_quoted(text):
        return _named(generation, text[1:-1])
    if text.lower() == "thing":
        return THING
    if text[0] != '"' and (written := resolve_written(generation.prefixes, text)):
        return written
    try:
        return _named(generation, text)
    except UnknownNameError:
        refuse_outside_el(text.split())  # Only now, because "65 or older" can be a name.
        raise


def _named(generation: Generation, name: str) -> Term:
    name = normalize("NFC", name)
    if alike := generation.derive(_by_local_name).get(name.casefold()):
        same_case = [term for term in alike if local_name(term) == name]
        return only_one(generation, name, same_case or alike)
    try:
        return resolve(generation, name)
    except RequestError as error:
        raise UnknownNameError(str(error)) from None


def _by_local_name(generation: Generation) -> dict[str, list[Term]]:
    known = generation.derive(signature)
    terms = defaultdict(list)
    for term in sorted((known.classes | known.roles) - {THING, NOTHING}):
        terms[local_name(term).casefold()].append(term)
    return terms


def _value_restriction(generation: Generation, role_text: str, value_text: str) -> Concept:
    """`r value a`, unless all the words together name a class, such as "high value customer"."""
    if re.fullmatch(r"[\w -]+", role_text + value_text):
        with suppress(RequestError):
            return _named(generation, f"{role_text} value {value_text}")
    role = _term(generation, role_text)
    return has_value(role, _value(generation, role, value_text))


def _value(generation: Generation, role: Term, text: str) -> Term:
    """The role's own values come first. So 1921 finds a year, and Georgia finds the country among citizenships."""
    literal = parse_literal(text, partial(_term, generation))
    if not literal and (written := resolve_written(generation.prefixes, text)):
        return written
    values = generation.derive(signature).values_of(role)
    if literal and literal in values:
        return literal
    name = normalize("NFC", text[1:-1] if _is_quoted(text) else text)
    alike = [value for value in values if name.casefold() in map(str.casefold, _spellings(generation, value))]
    if alike:
        same_case = [value for value in alike if name in _spellings(generation, value)]
        return only_one(generation, name, sorted(same_case or alike))
    return literal or _term(generation, text)


def _spellings(generation: Generation, value: Term) -> list[str]:
    if value.startswith('"'):
        return [text_of(value)]
    graph = generation.snapshot
    names = [local_name(value)] if is_iri(value) else []
    if value in graph.terms:
        names.append(graph.label(graph.terms.id(value)))
    return names
