"""EL concepts, read from Manchester syntax and from OWL's class expressions in RDF."""

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

import pyoxigraph as ox

from kgcomplete.model.concepts import Concept, Some, conjunction, has_value
from kgcomplete.model.errors import LimitError, RequestError
from kgcomplete.model.terms import Term, is_iri
from kgcomplete.model.vocabulary import THING, term
from kgcomplete.reading.quads import number_quads

MAX_DEPTH = 32
MAX_NAMES = 256

#: Gives the term for a name as it was typed: `<iri>`, `prefix:name`, bare words, or words in their quotes.
Namer: TypeAlias = Callable[[str], Term]
#: Gives the concept for `r value a`, from the two as they were typed.
ValueReader: TypeAlias = Callable[[str, str], Concept]
#: Gives the objects of a subject and a predicate.
Objects: TypeAlias = Callable[[Term, Term], Sequence[Term]]

_STRING = r'"(?:[^"\\]|\\.)*+"'
_BARE = r"[^\s()|\[\]⊓]+"
_TOKEN = re.compile(rf"<[^<>\s]*>|'[^']*'|{_STRING}(?:\^\^<[^<>\s]*>|(?:@|\^\^){_BARE})?|[()|\[\]⊓]|{_BARE}")
_LITERAL = re.compile(rf"({_STRING}(?:@\S+)?|[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?|true|false)(?:\^\^(\S+))?")
_IDENTIFIER = re.compile(r"""<\S*>$|'.*'$|".*"(?:[@^]\S+)?$|(?:[^\W\d][\w.-]*)?:\S""")
_END = ""
_AND = {"and", "AND", "⊓"}
_SOME = {"some", "SOME"}
_VALUE = {"value", "VALUE"}
_AFTER_A_CONCEPT = {"(", ")", "|", "[", "]", _END, *_AND}

#: The keywords of Manchester syntax that EL lacks, each with what to do instead.
_OUTSIDE_EL = {
    "not": "The share of 'not A' is 1 minus that of A.",
    "or": "The share of 'A or B' is that of A plus that of B, minus that of 'A and B'.",
    **dict.fromkeys(("only", "min", "max", "exactly"), ""),
}


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def parse_concept(text: str, name: Namer) -> Concept:
    parser = _Parser(tokens_of(text), name)
    concept = parser.concept()
    parser.expect(_END)
    return concept


def parse_question(tokens: list[str], name: Namer, value: ValueReader | None = None) -> tuple[Concept, Concept]:
    """The target and the condition of `(D | C)`. The parentheses may be left out, and so may `| owl:Thing`."""
    if tokens[:2] in (["P", "("], ["p", "("]):  # As in P(D | C).
        tokens = tokens[1:]
    parser = _Parser(tokens, name, value)
    before_bar = tokens[: tokens.index("|")] if "|" in tokens else []
    enclosed = before_bar.count("(") > before_bar.count(")") and parser.skip({"("})
    target = parser.concept()
    given = parser.concept() if parser.skip({"|"}) else THING
    if enclosed:
        parser.expect(")")
    parser.expect(_END)
    return target, given


def parse_literal(text: str, name: Namer) -> Term | None:
    """A literal as Turtle writes it, in the form that a store keeps. None for text that is no literal."""
    if not (match := _LITERAL.fullmatch(text)):
        return None
    literal, datatype = match.groups()
    if datatype:
        literal += f"^^{name(datatype)}"
    try:
        terms, quads = number_quads(ox.parse(f"<a:> <a:> {literal} .".encode(), ox.RdfFormat.TURTLE))
    except (SyntaxError, ValueError):
        raise RequestError(f"{text[:60]!r} is not a valid literal.") from None
    return terms[int(quads[0, 2])]


def refuse_outside_el(words: Sequence[str]) -> None:
    """Raises an error that names the first of these words that is an operator which EL lacks."""
    for word in map(str.lower, words):
        if word in _OUTSIDE_EL:
            message = f"'{word}' is not part of EL. Build concepts with 'and', 'some' and 'value'. {_OUTSIDE_EL[word]}"
            raise RequestError(message.strip())


class _Parser:
    """Recursive descent, for this grammar:

    concept := unit ("and" unit)*
    unit    := "(" concept ")" | name "some" unit | name "value" (name | literal) | name
    """

    def __init__(self, tokens: list[str], name: Namer, value: ValueReader | None = None) -> None:
        self._unread = [_END, *reversed(tokens)]
        self._name = name
        self._value = value or self._value_as_written
        self._names_read = 0

    @property
    def _next(self) -> str:
        return self._unread[-1]

    def skip(self, choices: set[str]) -> bool:
        if self._next not in choices:
            return False
        self._unread.pop()
        return True

    def expect(self, token: str) -> None:
        if not self.skip({token}):
            raise self._unexpected("'and' or the end" if token == _END else f"'{token}'")

    def concept(self, depth: int = 0) -> Concept:
        parts = [self._unit(depth)]
        while self.skip(_AND):
            parts.append(self._unit(depth))
        return conjunction(*parts) if len(parts) > 1 else parts[0]

    def _unit(self, depth: int) -> Concept:
        _check_size(depth, self._names_read)
        if self.skip({"("}):
            concept = self.concept(depth + 1)
            self.expect(")")
            return concept
        words = self._words()
        self._names_read += 1
        if self.skip(_VALUE):
            return self._value(words, self._words())
        name = self._name(words)
        if not self.skip(_SOME):
            return name
        # A nested `some` is written out with parentheses, and the two must not count twice.
        return Some(name, self._unit(depth if self._next == "(" else depth + 1))

    def _value_as_written(self, role: str, value: str) -> Concept:
        return has_value(self._name(role), parse_literal(value, self._name) or self._name(value))

    def _words(self) -> str:
        """One identifier, or bare words up to a keyword. "Some college" and "net value" are names."""
        if self._next in _AFTER_A_CONCEPT:
            raise self._unexpected("a name")
        if _IDENTIFIER.match(self._next):
            return self._unread.pop()
        words = [self._unread.pop()]
        while not self._at_keyword():
            if _IDENTIFIER.match(self._next):
                refuse_outside_el(words[-1:])
                raise self._unexpected("'and', 'some' or 'value'")
            words.append(self._unread.pop())
        return " ".join(words)

    def _at_keyword(self) -> bool:
        if self._next in _VALUE:
            following = self._unread[-2]
            return not (following in _AFTER_A_CONCEPT or following in _SOME or following in _VALUE)
        return self._next in _AFTER_A_CONCEPT or self._next in _SOME

    def _unexpected(self, wanted: str) -> RequestError:
        refuse_outside_el([self._next])
        found = "the end" if self._next == _END else repr(self._next[:60])
        return RequestError(f"Expected {wanted} but found {found}.")


def _check_size(depth: int, names: int) -> None:
    if depth > MAX_DEPTH or names >= MAX_NAMES:
        raise LimitError(f"A concept may nest {MAX_DEPTH} deep, and hold {MAX_NAMES} names.")


def class_expression(node: Term, objects: Objects) -> Concept:
    """A named class, or a blank node built with owl:intersectionOf, owl:someValuesFrom and owl:hasValue."""
    visited = 0

    def read(node: Term, depth: int) -> Concept:
        nonlocal visited
        _check_size(depth, visited)
        visited += 1
        if is_iri(node):
            return node
        for members in objects(node, term("owl:intersectionOf")):
            return conjunction(*(read(member, depth + 1) for member in list_members(members, objects)))
        roles = objects(node, term("owl:onProperty"))
        if len(roles) == 1 and is_iri(roles[0]):
            match objects(node, term("owl:someValuesFrom")), objects(node, term("owl:hasValue")):
                case [filler], _:
                    return Some(roles[0], read(filler, depth + 1))
                case _, [value] if is_iri(value) or value.startswith('"'):
                    return has_value(roles[0], value)
        raise RequestError("Expected a named class, or an owl:intersectionOf, owl:someValuesFrom or owl:hasValue.")

    return read(node, 0)


def list_members(head: Term, objects: Objects) -> list[Term]:
    members: dict[Term, Term] = {}
    while head != term("rdf:nil"):
        first = objects(head, term("rdf:first"))
        rest = objects(head, term("rdf:rest"))
        if head in members or len(first) != 1 or len(rest) != 1:
            raise RequestError("An RDF list is broken or circular.")
        members[head] = first[0]
        head = rest[0]
    return list(members.values())
