"""Names as people write them in tables and conditionals, turned into terms."""

import logging
import re
from collections import defaultdict
from contextlib import suppress
from functools import cache
from typing import Protocol
from unicodedata import normalize
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import LABELS, THING, WELL_KNOWN_PREFIXES, term
from kgcomplete.reading.concepts import Namer

log = logging.getLogger("kgcomplete")

_PREFIXED = re.compile(r"([^\W\d][\w.-]*|):(\S+)")
_WRITTEN_LITERAL = re.compile(r'".*"(@[A-Za-z0-9-]+|\^\^<[^<>]*>)')
#: Properties whose objects are never things.
TEXT_PROPERTIES = {*LABELS, *map(term, ("rdfs:comment", "skos:altLabel", "skos:definition", "schema:description"))}


class Namespaces(Protocol):
    """A dictionary of prefixes, or what settles them on demand."""

    def get(self, prefix: str, /) -> str | None: ...


def iri_term(text: str) -> Term:
    try:
        return str(NamedNode(text))
    except ValueError as error:
        raise RequestError(f"{text[:100]!r} is not an IRI: {error}.") from None


def text_term(text: str) -> Term:
    return str(Literal(normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")))


def written_literal(cell: str) -> Term | None:
    """The literal, if the cell is one with a language or a datatype, as N-Triples writes it."""
    if cell[0] != '"' or not _WRITTEN_LITERAL.fullmatch(cell):
        return None
    try:
        [quad] = parse(f"<a:> <a:> {cell} .", RdfFormat.N_TRIPLES)
    except (SyntaxError, ValueError) as error:
        raise RequestError(f"{cell[:100]} is not a literal: {error}.") from None
    return str(quad.object)


def cell_namer(prefixes: Namespaces, base: str) -> Namer:
    """For tables, where a cell that is nothing else is a name, whatever its punctuation."""

    @cache
    def name(cell: str) -> Term:
        if re.fullmatch(r"_:\w+", cell, re.ASCII):
            return cell
        bracketed = cell[0] == "<" and cell[-1] == ">" and len(cell) > 2
        text = cell[1:-1] if bracketed else cell
        prefix, _, rest = text.partition(":")
        if rest.startswith("//") or (rest and prefix in ("urn", "mailto")):
            return iri_term(text.replace(" ", "%20"))
        namespace = _namespace(prefix, prefixes) if rest and " " not in rest else None
        with suppress(RequestError):
            if namespace:
                return iri_term(namespace + rest)
            if bracketed:
                return iri_term(text)
        return _bare(" ".join(text.split()), base)

    return name


def concept_namer(prefixes: Namespaces, base: str) -> Namer:
    """For concepts, where a prefix must be declared, and a name must not hide an operator."""
    bare: set[str] = set()
    phrases: defaultdict[str, list[str]] = defaultdict(list)  # By each word that could be an operand in them.
    spellings: dict[str, str] = {}

    def check_words(text: str) -> None:
        """`65 or older` is a name. `Cat or Dog` is not, in a file that also has Cat and Dog."""
        bare.add(text)
        first = spellings.setdefault(text.casefold(), text)
        if first != text:
            log.warning("'%s' and '%s' are read as two names.", first, text)
        for operand in _operands(text) - {text}:
            phrases[operand].append(text)
        for phrase in (text, *phrases[text]):
            operands = _operands(phrase)
            if phrase not in operands and operands <= bare:
                raise RequestError(f"'or' and 'not' are not part of EL. If it is one name, write '{phrase}' in quotes.")

    @cache
    def name(text: str) -> Term:
        if text[0] == "<" and text[-1] == ">":
            return iri_term(text[1:-1])
        if prefixed := _PREFIXED.fullmatch(text):
            if namespace := _namespace(prefixed[1], prefixes):
                return iri_term(namespace + prefixed[2])
            if prefixed[2].startswith("//") or prefixed[1] == "urn":
                return iri_term(text)
            raise RequestError(f"The prefix of {text[:60]} is not declared. Write the full <iri>, or a 'quoted name'.")
        if len(text) > 2 and text[0] == text[-1] in "'\"":
            text = text[1:-1]
        elif text.lower() == "thing":
            return THING
        else:
            check_words(text)
        return _bare(text, prefixes.get("") or base)

    return name


def _namespace(prefix: str, prefixes: Namespaces) -> str | None:
    return prefixes.get(prefix) or WELL_KNOWN_PREFIXES.get(prefix)


def _operands(phrase: str) -> set[str]:
    return set(phrase.removeprefix("not ").split(" or "))


def _bare(text: str, base: str) -> Term:
    return iri_term(base + quote(normalize("NFC", text), safe="", errors="replace"))
