"""Names as people write them in tables and conditionals, turned into terms."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from unicodedata import normalize
from urllib.parse import quote

from pyoxigraph import NamedNode

from kgcomplete.model.errors import RequestError
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import THING, WELL_KNOWN_PREFIXES
from kgcomplete.reading.concepts import Namer

log = logging.getLogger("kgcomplete")

_PREFIXED = re.compile(r"([^\W\d][\w.-]*|):(\S+)")


def iri_term(text: str) -> Term:
    try:
        return str(NamedNode(text))
    except ValueError as error:
        raise RequestError(f"{text[:100]!r} is not an IRI: {error}.") from None


def cell_namer(prefixes: Mapping[str, str], base: str) -> Namer:
    """For a table of triples, where a cell that is nothing else is a name, whatever its punctuation."""
    known = {**WELL_KNOWN_PREFIXES, **prefixes}

    @cache
    def name(cell: str) -> Term:
        if re.fullmatch(r"_:\w+", cell, re.ASCII):
            return cell
        bracketed = cell[0] == "<" and cell[-1] == ">" and len(cell) > 2
        text = cell[1:-1] if bracketed else cell
        prefix, colon, rest = text.partition(":")
        if colon and (rest.startswith("//") or prefix in ("urn", "mailto")):
            return iri_term(text.replace(" ", "%20"))
        with suppress(RequestError):
            if colon and prefix in known and rest:
                return iri_term(known[prefix] + rest)
            if bracketed:
                return iri_term(text)
        return _bare(" ".join(text.split()), base)

    return name


def concept_namer(prefixes: Mapping[str, str], base: str) -> Namer:
    """For concepts, where a prefix must be declared, and a name must not hide an operator."""
    known, bare, phrases = {**WELL_KNOWN_PREFIXES, **prefixes}, set[str](), defaultdict[str, list[str]](list)
    spellings: dict[str, str] = {}

    def check_words(text: str) -> None:
        """`65 or older` is a name. `Cat or Dog` is not, in a file that also has Cat and Dog."""
        bare.add(text)
        if (first := spellings.setdefault(text.casefold(), text)) != text:
            log.warning("'%s' and '%s' are read as two names.", first, text)
        for operand in _operands(text) - {text}:
            phrases[operand].append(text)
        for phrase in (text, *phrases[text]):
            if phrase not in (operands := _operands(phrase)) and operands <= bare:
                raise RequestError(f"'or' and 'not' are not part of EL. If it is one name, write '{phrase}' in quotes.")

    @cache
    def name(text: str) -> Term:
        if text[0] == "<" and text[-1] == ">":
            return iri_term(text[1:-1])
        if prefixed := _PREFIXED.fullmatch(text):
            if prefixed[1] in known:
                return iri_term(known[prefixed[1]] + prefixed[2])
            if prefixed[2].startswith("//") or prefixed[1] == "urn":
                return iri_term(text)
            raise RequestError(f"The prefix of {text[:60]} is not declared. Write the full <iri>, or a 'quoted name'.")
        if len(text) > 2 and text[0] == text[-1] in "'\"":
            text = text[1:-1]
        elif text.lower() == "thing":
            return THING
        else:
            check_words(text)
        return _bare(text, known.get("", base))

    return name


def _operands(phrase: str) -> set[str]:
    return set(phrase.removeprefix("not ").split(" or "))


def _bare(text: str, base: str) -> Term:
    return iri_term(base + quote(normalize("NFC", text), safe="", errors="replace"))
