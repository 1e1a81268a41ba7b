"""The triple patterns that the rows of a query match, with a variable for every step of a path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from kgcomplete.query.syntax import Node, split, text_of, variables, walk, where_clause

_PATH_PREFIXES = ("^", "!")
_PATH_SUFFIXES = ("*", "+", "?")


@dataclass(slots=True)
class PatternBlock:
    """Triple patterns that stand together, and so match together or not at all."""

    graph: str  # The name after GRAPH, if they are inside one.
    bound: set[str]  # The variables that a solution of the query binds if they matched.
    patterns: list[str] = field(default_factory=list)  # For a WHERE clause.
    template: list[str] = field(default_factory=list)  # For CONSTRUCT: the triples that a match may have used.


def blocks(clause: Node) -> list[PatternBlock]:
    """Those under a negation are left out, since no row rests on what they match."""
    return list(_PatternParser().group(clause, graph="", visible=True))


class _PatternParser:
    def __init__(self) -> None:
        self._numbers = count()

    def group(self, group: Node, graph: str, visible: bool) -> Iterator[PatternBlock]:
        """`visible` says that the group's variables are in the query's solutions, as those of a subquery are not."""
        if group.children and group.children[0].word == "SELECT":
            if clause := where_clause(group.children):
                yield from self.group(clause, graph, visible=False)
            return
        triples: list[Node] = []
        nodes = iter(group.children)
        for node in nodes:
            if node.word not in ("{", "OPTIONAL", "UNION", "LATERAL", "GRAPH", "FILTER", "BIND", "VALUES", "MINUS"):
                triples.append(node)
                continue
            yield from self._block(triples, graph, visible)
            triples = []
            if node.token == "{":
                yield from self.group(node, graph, visible)
            elif node.word == "GRAPH":
                name = next(nodes).text
                yield from self.group(next(nodes), name, visible)
            elif node.word in ("VALUES", "MINUS"):
                _through(nodes, "{")
            elif node.word in ("FILTER", "BIND"):
                for inner in _existing(_through(nodes, "(", "{")):
                    yield from self.group(inner, graph, visible=False)
        yield from self._block(triples, graph, visible)

    def _block(self, nodes: Sequence[Node], graph: str, visible: bool) -> Iterator[PatternBlock]:
        block = PatternBlock(graph, variables(nodes) if visible else set())
        for subject, *properties in split(nodes, "."):
            self._properties(block, self._term(block, [subject]), properties)
        if block.template:
            yield block

    def _term(self, block: PatternBlock, nodes: Sequence[Node]) -> str:
        if nodes[0].token == "[":
            variable = self._new_variable()
            self._properties(block, variable, nodes[0].children)
            return variable
        if nodes[0].token.startswith("_:"):
            return f"?_blank_{nodes[0].token.encode().hex()}"
        return text_of(nodes)

    def _properties(self, block: PatternBlock, subject: str, nodes: Sequence[Node]) -> None:
        for part in split(nodes, ";"):
            length = _path_length(part)
            for value in split(part[length:], ","):
                self._path(block, subject, part[:length], self._term(block, value))

    def _path(self, block: PatternBlock, start: str, path: list[Node], end: str) -> None:
        steps = [path] if len(split(path, "|")) > 1 else split(path, "/")
        stops = [start, *(self._new_variable() for _ in steps[1:]), end]
        for step, before, after in zip(steps, stops, stops[1:], strict=False):
            block.patterns.append(f"{before} {text_of(step)} {after} .")
            turns = any(node.token == "^" for node in walk(step))
            for node in walk(step):
                if node.is_name or node.is_variable or node.token == "a":
                    block.template.append(f"{before} {node.token} {after} .")
                    if turns:
                        block.template.append(f"{after} {node.token} {before} .")

    def _new_variable(self) -> str:
        return f"?_step_{next(self._numbers)}"


def _through(nodes: Iterator[Node], *brackets: str) -> list[Node]:
    """Takes nodes up to and with the first of these brackets."""
    taken = []
    for node in nodes:
        taken.append(node)
        if node.token in brackets:
            break
    return taken


def _existing(expression: Sequence[Node]) -> Iterator[Node]:
    """The groups after EXISTS, unless NOT or ! comes before it."""
    words = ["", "", *(node.word for node in expression)]
    for node, two_before, one_before in zip(expression, words, words[1:], strict=False):
        if node.token == "{" and two_before not in ("NOT", "!"):
            yield node
        elif node.token == "(" and one_before != "!":
            yield from _existing(node.children)


def _path_length(nodes: Sequence[Node]) -> int:
    """How many of the nodes are the predicate or path, which its objects follow."""
    wants_step = True
    for length, node in enumerate(nodes):
        if wants_step:
            wants_step = node.token in _PATH_PREFIXES
        elif node.token in ("/", "|"):
            wants_step = True
        elif node.token not in _PATH_SUFFIXES:
            return length
    return len(nodes)
