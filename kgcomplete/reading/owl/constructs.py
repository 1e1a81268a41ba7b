"""What every syntax of OWL is parsed into: IRIs, literals, and constructs as functional syntax names them."""

import re
from json.encoder import encode_basestring
from typing import NamedTuple, TypeAlias
from urllib.parse import urljoin

import pyoxigraph as ox

from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import PREFIXES, term

MAX_DEPTH = 100
TOO_DEEP = f"expressions are nested more than {MAX_DEPTH} deep, which is the limit."
STANDARD_PREFIXES = {name: PREFIXES[name] for name in ("rdf", "rdfs", "xsd", "owl")}

#: Tokens that functional and Manchester syntax share.
COMMENT = r"\#[^\n]*+"
FULL_IRI = r"<[^<>\n]*+>"
STRING = r'"(?:[^"\\]++|\\.)*+"'
LITERAL = rf"{STRING}(?:\s*+@[\w-]++|\s*+\^\^\s*+(?:{FULL_IRI}|(?!_:)[\w.:-]++))?"

_LITERAL_PARTS = re.compile(rf"({STRING})\s*(?:@(.+)|\^\^\s*(.+))?", re.DOTALL)
_PLAIN_LITERAL = term("rdf:PlainLiteral")


class Construct(NamedTuple):
    """An axiom or an expression, such as SubClassOf(A B). Its annotations come first among its arguments."""

    name: str
    arguments: tuple["Part", ...]


Part: TypeAlias = Term | Construct  # The number of a cardinality is its digits.


class MalformedError(Exception):
    """The cause of a fault. The parser that catches it knows the line."""


def construct(name: str, *arguments: Part) -> Construct:
    return Construct(name, arguments)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def iri_term(iri: str) -> Term:
    try:
        return str(ox.NamedNode(iri))
    except ValueError as error:
        raise MalformedError(f"<{iri[:200]}> is not an IRI: {error}.") from None


def string_term(text: str) -> Term:
    return encode_basestring(text)  # Each of JSON's escapes is one of N-Triples' too.


def literal_term(text: str, datatype: Term | None = None, language: str | None = None) -> Term:
    if datatype == _PLAIN_LITERAL and not language and (tagged := re.fullmatch(r"(?s)(.*)@([\w-]*)", text)):
        return literal_term(tagged[1], language=tagged[2])
    if language:
        try:
            return str(ox.Literal(text, language=language))
        except ValueError:
            raise MalformedError(f"{language[:100]!r} is not a language tag.") from None
    if datatype in (None, _PLAIN_LITERAL):
        return string_term(text)
    if datatype in (term("rdf:langString"), term("rdf:dirLangString")):
        raise MalformedError("an rdf:langString needs a language tag.")
    return f"{string_term(text)}^^{datatype}"


class Names:
    """The terms that one document's tokens stand for."""

    def __init__(self, base: str) -> None:
        self.base = base
        self.prefixes = dict(STANDARD_PREFIXES)
        self._known: dict[str, Term] = {}

    def declare(self, prefix: str, iri: str) -> None:
        self.prefixes[prefix.removesuffix(":")] = self.absolute(iri)
        self._known.clear()

    def absolute(self, iri: str) -> str:
        if re.match(r"[A-Za-z][\w+.-]*:", iri):
            return iri
        if not iri or iri.startswith("#"):
            return self.base.partition("#")[0] + iri
        return urljoin(self.base, iri)

    def term(self, token: str) -> Term:
        return self._literal(token) if token.startswith('"') else self.resource(token)

    def resource(self, token: str) -> Term:
        if token not in self._known:
            self._known[token] = self._expand(token)
        return self._known[token]

    def _expand(self, token: str) -> Term:
        if token.startswith("<") and token.endswith(">"):
            return iri_term(self.absolute(token[1:-1]))
        if token.startswith("_:"):
            return f"_:named{token.encode().hex()}"
        prefix, colon, local = token.partition(":")
        if not colon:
            prefix, local = "", token
        if prefix not in self.prefixes:
            raise MalformedError(f"the prefix '{prefix[:100]}:' of {token[:100]!r} is not declared.")
        return iri_term(self.prefixes[prefix] + re.sub(r"\\(.)", r"\1", local))

    def _literal(self, token: str) -> Term:
        parts = _LITERAL_PARTS.fullmatch(token)
        if not parts:
            raise MalformedError("a quotation mark is not closed.")
        quoted, language, datatype = parts.groups()
        text = re.sub(r'\\(["\\])', r"\1", quoted[1:-1]) if "\\" in quoted else quoted[1:-1]
        return literal_term(text, datatype and self.resource(datatype), language)
