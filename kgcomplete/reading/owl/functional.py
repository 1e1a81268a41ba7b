"""OWL's functional syntax (www.w3.org/TR/owl2-syntax)."""

import re
from collections.abc import Iterator

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.reading.content import Content
from kgcomplete.reading.owl.constructs import (
    COMMENT,
    FULL_IRI,
    LITERAL,
    MAX_DEPTH,
    TOO_DEEP,
    Construct,
    MalformedError,
    Names,
    Part,
    unix_lines,
)
from kgcomplete.reading.owl.mapping import Ontology

SYNTAX = "OWL functional syntax"

_TOKEN = re.compile(
    rf"""(?:\s++|{COMMENT})*+(?:
        Prefix\s*+\(\s*+(?P<prefix>[^\s=:()]*+):\s*+=\s*+(?P<namespace>{FULL_IRI})\s*+\)
      | (?P<opening>[A-Za-z]*+)\s*+\(
      | (?P<closing>\))
      | (?P<number>[0-9]++(?=[\s<]))
      | (?P<term>{LITERAL}|{FULL_IRI}|(?:[^\s()<"\\]++|\\.)++|.)
      | \Z
    )""",
    re.VERBOSE | re.DOTALL,
)


def read_functional(content: Content) -> Document:
    parser, ontology = FunctionalParser(unix_lines(content.text()), content.base), Ontology()
    try:
        iris: list[str] = []  # Of the ontology and of its version, which come before all else.
        for place, part in enumerate(parser.parts()):
            if isinstance(part, Construct):
                ontology.add(part)
            elif place == len(iris) < 2:
                iris.append(part)
                ontology.identify(*iris)
            else:
                raise MalformedError(f"expected an axiom, not {part[:100]}.")
    except MalformedError as error:
        raise InputError(content.name, f"invalid {SYNTAX}: {error}", parser.line) from None
    return ontology.document(content.name, SYNTAX, parser.names.prefixes)


class FunctionalParser:
    def __init__(self, text: str, base: str) -> None:
        self.names = Names(base)
        self._text = text
        self._offset = 0

    @property
    def line(self) -> int:
        return self._text.count("\n", 0, self._offset) + 1

    def parts(self) -> Iterator[Part]:
        """What stands directly in Ontology(…): its IRIs, imports, annotations and axioms."""
        unclosed: list[tuple[str, int, list[Part]]] = []  # The name, offset and arguments of each construct.
        has_ended = False
        for token in _TOKEN.finditer(self._text):
            kind = token.lastgroup
            if kind is None:
                continue
            self._offset = token.start(kind)
            part: Part
            if kind == "namespace" and not unclosed:
                self.names.declare(token["prefix"], token[kind][1:-1])
                continue
            if has_ended or kind == "namespace" or not (unclosed or token["opening"] == "Ontology"):
                raise MalformedError(f"expected prefixes and then one Ontology(…), not {token[kind][:100]!r}.")
            if kind == "opening":
                if len(unclosed) > MAX_DEPTH:
                    raise MalformedError(TOO_DEEP)
                unclosed.append((token[kind], self._offset, []))
                continue
            if kind == "closing":
                name, self._offset, arguments = unclosed.pop()
                part = Construct(name, tuple(arguments))
            else:
                part = token[kind] if kind == "number" else self.names.term(token[kind])
            if len(unclosed) > 1:
                unclosed[-1][2].append(part)
            elif unclosed:
                yield part
            else:
                has_ended = True
        if not has_ended:
            raise MalformedError("it ends before the bracket that closes Ontology(…). Is it cut short?")
