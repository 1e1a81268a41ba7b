"""A query's tokens, nested by their brackets. That is as much of a syntax tree as marking its rows needs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

_CLOSERS = {"{": "}", "(": ")", "[": "]", "<<": ">>"}
_AGGREGATES = {"COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT"}


@dataclass(slots=True)
class Node:
    """A token, or an opening bracket with all that it encloses."""

    source: str = field(repr=False)
    token: str
    start: int
    end: int
    children: list["Node"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def word(self) -> str:
        """For comparing with keywords, whose case does not matter."""
        return self.token.upper()

    @property
    def is_variable(self) -> bool:
        return self.token[0] in "?$" and len(self.token) > 1

    @property
    def is_name(self) -> bool:
        """An `<iri>` or a prefixed name."""
        if self.token[0] == "<":
            return self.token[-1] == ">"
        return ":" in self.token and self.token[0] not in "\"'_"


@dataclass(frozen=True, slots=True)
class Assignment:
    """`(expression AS ?variable)`."""

    variable: str
    expression: list[Node]

    @property
    def aggregates(self) -> bool:
        return any(node.word in _AGGREGATES for node in walk(self.expression))


def nested(text: str, tokens: Iterator[re.Match[str]]) -> list[Node]:
    top = Node(text, "", 0, len(text))
    open_nodes = [top]
    for match in tokens:
        inner = open_nodes[-1]
        if match[0] == _CLOSERS.get(inner.token):
            open_nodes.pop().end = match.end()
        elif inner.children and _continues_number(inner.children[-1], match):
            inner.children[-1].end = match.end()
        else:
            inner.children.append(Node(text, match[0], match.start(), match.end()))
            if match[0] in _CLOSERS:
                open_nodes.append(inner.children[-1])
    return top.children


def _continues_number(before: Node, match: re.Match[str]) -> bool:
    """The point of 1.5 does not end a triple."""
    if not before.token.isdecimal() or before.end != match.start():
        return False
    return match[0].isdecimal() or (match[0] == "." and match.string[match.end() : match.end() + 1].isdecimal())


def walk(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.children)


def split(nodes: Sequence[Node], separator: str) -> list[list[Node]]:
    """Without empty parts."""
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if node.token == separator:
            parts.append([])
        else:
            parts[-1].append(node)
    return [part for part in parts if part]


def text_of(nodes: Sequence[Node]) -> str:
    return nodes[0].source[nodes[0].start : nodes[-1].end]


def variables(nodes: Sequence[Node]) -> set[str]:
    return {node.token[1:] for node in walk(nodes) if node.is_variable}


def assignments(nodes: Sequence[Node]) -> Iterator[Assignment]:
    """Those among these very nodes, and not inside them."""
    for node in nodes:
        if node.token == "(" and len(node.children) > 2 and node.children[-2].word == "AS":
            yield Assignment(node.children[-1].token[1:], node.children[:-2])


def where_clause(nodes: Sequence[Node]) -> Node | None:
    """It is the last group before any VALUES. A template of CONSTRUCT comes earlier."""
    clause = None
    for node in nodes:
        if node.word == "VALUES":
            break
        if node.token == "{":
            clause = node
    return clause


def replaced(text: str, edits: Sequence[tuple[int, int, str]]) -> str:
    """Each edit is a start, an end, and what to put between them."""
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text
