"""What must be known of a query before it runs. Oxigraph exposes no syntax tree."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import pyoxigraph as ox

from kgcomplete.model.errors import LimitError, RequestError
from kgcomplete.query.syntax import Node, nested, walk, where_clause

MAX_CHARACTERS = 2_000_000
# Oxigraph recurses over brackets, and over chains of UNIONs or operators, until it overflows the stack.
MAX_DEPTH = 200
MAX_TOKENS = 8_000

_TOKEN = re.compile(
    r'''\#[^\r\n]*
    | """(?:[^"\\]|\\.|"(?!""))*+(?:""")? | "(?:[^"\\\r\n]|\\.)*+"?
    | \'\'\'(?:[^'\\]|\\.|'(?!''))*+(?:\'\'\')? | '(?:[^'\\\r\n]|\\.)*+'?
    | <[^<>"{}|^`\x00-\x20]*+>
    | [?$@]\w+ | \d+
    | (?:[^\W\d]|:)(?:[\w:%\u00b7-\u167f\u2070-\ud7ff-]|\\.|\.++(?=[\w:%]))*+
    | <<|>>|\S''',
    re.VERBOSE,
)
_PROLOGUE = {"BASE": 2, "PREFIX": 3, "VERSION": 2}  # The number of tokens in each declaration.
_UPDATES = {"INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY", "WITH"}
NO_UPDATE = "There is no SPARQL Update. Change the source and load it again, or PUT it to /store."


@dataclass(frozen=True, slots=True)
class QueryText:
    text: str
    prefixes: dict[str, str]  # Those that need no declaration.

    def check_limits(self) -> None:
        if len(self.text) > MAX_CHARACTERS:
            raise LimitError(f"The query is longer than {MAX_CHARACTERS:,} characters.")
        if len(self.text) <= MAX_DEPTH:
            return
        depth = count = 0
        list_opener, list_depth = "", None  # VALUES and IN are flat, however long.
        for token in self._tokens():
            if token in ("{", "(", "[", "<<"):
                if token == list_opener and list_depth is None:
                    list_opener, list_depth = "", depth
                depth += 1
            elif token in ("}", ")", "]", ">>"):
                depth -= 1
                list_depth = None if depth == list_depth else list_depth
            elif len(token) in (2, 6):
                list_opener = {"VALUES": "{", "IN": "("}.get(token.upper(), list_opener)
            count += list_depth is None or token in "+-*/!|&"
            if depth > MAX_DEPTH:
                raise LimitError(f"The query nests more than {MAX_DEPTH} brackets deep.")
            if count > MAX_TOKENS:
                raise LimitError(f"The query has more than {MAX_TOKENS:,} terms and operators. Put lists in VALUES.")

    def uses(self, keyword: str) -> bool:
        """The real parser decides: if the query breaks when the word is misspelt everywhere, it was a keyword."""
        if keyword.lower() not in self.text.lower():
            return False
        self.check_syntax()

        def misspelt(text: str) -> str:
            # The first letter stays, since it may end an escape such as \f.
            return re.sub(keyword, lambda word: f"{word[0][:-1]}q{word[0][-1]}", text, flags=re.IGNORECASE)

        prefixes = {misspelt(prefix): iri for prefix, iri in self.prefixes.items()}
        return QueryText(misspelt(self.text), prefixes).syntax_error() is not None

    def dataset(self) -> tuple[list[ox.NamedNode], list[ox.NamedNode]] | None:
        """The graphs of FROM and of FROM NAMED; None if there are no such clauses."""
        if not self.uses("FROM"):
            return None
        default: list[str] = []
        named: list[str] = []
        matches, rest = self.matches(), list(self.text)
        for match in matches:
            if match[0].upper() == "FROM":
                name = next(matches)
                graphs, name = (named, next(matches)) if name[0].upper() == "NAMED" else (default, name)
                graphs.append(name[0])
                rest[match.start() : name.end()] = " " * (name.end() - match.start())
        with suppress(SyntaxError):
            if not QueryText("".join(rest), self.prefixes).uses("FROM"):
                return self._resolve(default), self._resolve(named)
        raise RequestError("Put white space around FROM and NAMED.")  # The parser reads FROMex:g as two tokens.

    def mentioned(self, iris: Sequence[ox.NamedNode]) -> list[ox.NamedNode]:
        """Those of the IRIs that the query spells, in full or with any prefix. Declaring a prefix spells none."""
        _, body = self._split()
        names = []
        for token in dict.fromkeys(body):
            is_iri = token[0] == "<" and token[-1] == ">"
            if is_iri or (":" in token and token[0] not in "\"'_"):
                ending = token[1:-1] if is_iri else token.partition(":")[2]
                if any(iri.value.endswith(ending) for iri in iris):
                    names.append(token)
        if not names:
            return []
        self.check_syntax()
        spelled = self._resolve(names)
        return [iri for iri in iris if iri in spelled]

    def iris(self) -> dict[ox.NamedNode, str]:
        """The IRIs that it looks for, as it spells them: not functions, datatypes, graphs or those of a template."""
        body = self.tree()[len(self._split()[0]) :]
        clause = where_clause(body)
        is_construct = bool(body) and body[0].word == "CONSTRUCT"
        nodes = list(walk(body[body.index(clause) :] if clause and is_construct else body))
        names = [
            node.token
            for before, node, after in zip(nodes, nodes[1:], [*nodes[2:], None], strict=False)
            if node.is_name and not _names_no_thing(before, node, after)
        ]
        different = list(dict.fromkeys(names))
        try:
            return dict(zip(self._resolve(different), different, strict=True))
        except SyntaxError:  # One is no name, as the middle of ?a<1&&?b>2 is not.
            return {}

    def tree(self) -> list[Node]:
        return nested(self.text, self.matches())

    def prologue(self) -> str:
        return " ".join(self._split()[0])

    def check_syntax(self) -> None:
        if error := self.syntax_error():
            raise self.explain(error)

    def syntax_error(self) -> SyntaxError | None:
        try:
            # Oxigraph rejects this pair of arguments after parsing and before running anything.
            _empty_store().query(self.text, prefixes=self.prefixes, use_default_graph_as_union=True, default_graph=[])
        except SyntaxError as error:
            return error
        except ValueError:
            return None
        raise AssertionError("Oxigraph ran a query that was only meant to be parsed.")

    def explain(self, error: SyntaxError) -> RequestError:
        """Oxigraph lists every character that could come next, which buries the cause."""
        prologue, body = self._split()
        if not body:
            return RequestError("The query is empty.")
        if body[0].upper() in _UPDATES:
            return RequestError(NO_UPDATE)
        declared = {"_", *self.prefixes, *(token[:-1] for token in prologue if token.endswith(":"))}
        for token in body:
            if (name := re.match(r"([\w.-]*):", token)) and name[1] not in declared:
                return RequestError(f"The prefix {name[1]}: is not declared in the query or in any source.")
        place = re.match(r"error at (\d+):(\d+): (.*)", str(error), re.DOTALL)
        if not place:
            return RequestError(f"The query does not parse: {error}")
        line, column = int(place[1]), int(place[2])
        near = self.text.split("\n")[line - 1][max(0, column - 40) : column + 20].strip()
        causes = re.findall(r"\b[A-Z][A-Za-z]*(?: [A-Za-z*]+){2,}", place[3])
        return RequestError(
            " ".join([f"Syntax error at line {line}, column {column}, near: {near}", *map("({})".format, causes)])
        )

    def matches(self) -> Iterator[re.Match[str]]:
        return (match for match in _TOKEN.finditer(self.text) if match[0][0] != "#")

    def _tokens(self) -> Iterator[str]:
        return (match[0] for match in self.matches())

    def _split(self) -> tuple[list[str], list[str]]:
        tokens, end = list(self._tokens()), 0
        while end < len(tokens) and tokens[end].upper() in _PROLOGUE:
            end += _PROLOGUE[tokens[end].upper()]
        return tokens[:end], tokens[end:]

    def _resolve(self, names: list[str]) -> list[ox.NamedNode]:
        """The parser expands the names, under the query's own BASE and PREFIX declarations."""
        query = " ".join([self.prologue(), "SELECT * { VALUES ?name {", *names, "} }"])
        rows = _empty_store().query(query, prefixes=self.prefixes)
        assert isinstance(rows, ox.QuerySolutions)
        return [row[0] for row in rows]


def _names_no_thing(before: Node, name: Node, after: Node | None) -> bool:
    is_function = after is not None and after.token == "("
    is_datatype = name.source.endswith("^^", 0, name.start)
    return is_function or is_datatype or before.word in ("FROM", "NAMED", "GRAPH", "SERVICE", "SILENT")


@cache
def _empty_store() -> ox.Store:
    return ox.Store()
