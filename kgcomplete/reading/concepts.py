"""EL concepts, read from Manchester syntax and from OWL's class expressions in RDF."""

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from kgcomplete.model.concepts import Concept, Some, conjunction
from kgcomplete.model.errors import LimitError, RequestError
from kgcomplete.model.terms import Term, is_iri
from kgcomplete.model.vocabulary import THING, term

MAX_DEPTH = 32
MAX_NAMES = 256

#: Gives the term for a name as it was typed: `<iri>`, `prefix:name`, bare words, or words in their quotes.
Namer: TypeAlias = Callable[[str], Term]
#: Gives the objects of a subject and a predicate.
Objects: TypeAlias = Callable[[Term, Term], Sequence[Term]]

_TOKEN = re.compile(r"""<[^<>\s]*>|'[^']*'|"[^"]*"|[()|\[\]⊓]|[^\s()|\[\]⊓]+""")
_AND, _SOME = {"and", "AND", "⊓"}, {"some", "SOME"}
_MARKS = {"(", ")", "|", "[", "]", ""}
_IDENTIFIER = re.compile(r"""<\S*>$|['"].*['"]$|(?:[^\W\d][\w.-]*)?:\S""")
OUTSIDE_EL = {"or", "not", "only", "min", "max", "exactly", "value"}


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def parse_concept(text: str, name: Namer) -> Concept:
    parser = _Parser(tokens_of(text), name)
    concept = parser.concept()
    parser.expect("")
    return concept


def parse_question(tokens: list[str], name: Namer) -> tuple[Concept, Concept]:
    """The target and the condition of `(D | C)`. The parentheses may be left out, and so may `| owl:Thing`."""
    if tokens[:2] in (["P", "("], ["p", "("]):  # As in P(D | C).
        tokens = tokens[1:]
    parser = _Parser(tokens, name)
    before_bar = tokens[: tokens.index("|")] if "|" in tokens else []
    enclosed = before_bar.count("(") > before_bar.count(")") and parser.skip({"("})
    target = parser.concept()
    given = parser.concept() if parser.skip({"|"}) else THING
    if enclosed:
        parser.expect(")")
    parser.expect("")
    return target, given


class _Parser:
    """concept := unit ("and" unit)*    unit := "(" concept ")" | name ["some" unit]"""

    def __init__(self, tokens: list[str], name: Namer) -> None:
        self._left, self._name, self._names = ["", *reversed(tokens)], name, 0

    def skip(self, choices: set[str]) -> bool:
        return self._left[-1] in choices and bool(self._left.pop())

    def expect(self, token: str) -> None:
        if self._left[-1] != token:
            raise self._unexpected(f"'{token}'" if token else "'and' or the end")
        self._left.pop()

    def concept(self, depth: int = 0) -> Concept:
        parts = [self._unit(depth)]
        while self.skip(_AND):
            parts.append(self._unit(depth))
        return conjunction(*parts) if len(parts) > 1 else parts[0]

    def _unit(self, depth: int) -> Concept:
        # Written out, each `some` adds a pair of parentheses, so that they must not count twice.
        _check_size(depth, self._names)
        if self.skip({"("}):
            concept = self.concept(depth + 1)
            self.expect(")")
            return concept
        name = self._name(self._words())
        self._names += 1
        if not self.skip(_SOME):
            return name
        return Some(name, self._unit(depth if self._left[-1] == "(" else depth + 1))

    def _words(self) -> str:
        """One identifier, or bare words up to a keyword. A name may begin with one: "some college"."""
        left = self._left
        if left[-1] in _MARKS or left[-1] in _AND:
            raise self._unexpected("a name")
        if _IDENTIFIER.match(left[-1]):
            return left.pop()
        words = [left.pop()]
        while not (left[-1] in _MARKS or left[-1] in _AND or left[-1] in _SOME):
            if _IDENTIFIER.match(left[-1]):
                left.append(words[-1])
                raise self._unexpected("a name")
            words.append(left.pop())
        return " ".join(words)

    def _unexpected(self, wanted: str) -> RequestError:
        found = self._left[-1]
        if found in OUTSIDE_EL:
            return RequestError(f"'{found}' is not part of EL. Build concepts with 'and' and 'some'.")
        return RequestError(f"Expected {wanted} but found {repr(found[:60]) if found else 'the end'}.")


def _check_size(depth: int, names: int) -> None:
    if depth > MAX_DEPTH or names >= MAX_NAMES:
        raise LimitError(f"A concept may nest {MAX_DEPTH} deep, and hold {MAX_NAMES} names.")


def class_expression(node: Term, objects: Objects) -> Concept:
    """A named class, or a blank node built with owl:intersectionOf and owl:someValuesFrom."""
    visited = 0

    def read(node: Term, depth: int) -> Concept:
        nonlocal visited
        _check_size(depth, visited)
        visited += 1
        if is_iri(node):
            return node
        for members in objects(node, term("owl:intersectionOf")):
            return conjunction(*(read(member, depth + 1) for member in list_members(members, objects)))
        roles, fillers = objects(node, term("owl:onProperty")), objects(node, term("owl:someValuesFrom"))
        if len(roles) == len(fillers) == 1 and is_iri(roles[0]):
            return Some(roles[0], read(fillers[0], depth + 1))
        raise RequestError("Expected a named class, an owl:intersectionOf or an owl:someValuesFrom restriction.")

    return read(node, 0)


def list_members(head: Term, objects: Objects) -> list[Term]:
    members: dict[Term, Term] = {}
    while head != term("rdf:nil"):
        first, rest = objects(head, term("rdf:first")), objects(head, term("rdf:rest"))
        if head in members or len(first) != 1 or len(rest) != 1:
            raise RequestError("An RDF list is broken or circular.")
        members[head], head = first[0], rest[0]
    return list(members.values())
