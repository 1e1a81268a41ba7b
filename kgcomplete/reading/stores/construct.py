"""The answer to a user's CONSTRUCT from another store."""

import re

import pyoxigraph as ox

from kgcomplete.model.errors import RequestError
from kgcomplete.model.vocabulary import PREFIXES
from kgcomplete.reading.stores.remote import Remote
from kgcomplete.reading.stores.solutions import Row, all_solutions

#: The parts of a query in which a brace or a keyword is only text: strings, IRIs, escapes and comments.
_TEXT = re.compile(
    r"""(\"\"\"|''')(?:\\.|(?!\1)[^\\])*+\1|(["'])(?:\\.|(?!\2)[^\\\n])*+\2|<[^<>"{}\s]*+>|\\.|\#[^\n\r]*+""", re.DOTALL
)
_KEYWORD = re.compile(r"(?<![\w:?$.-])(CONSTRUCT|DESCRIBE|SELECT|ASK)(?![\w:.-])", re.IGNORECASE)
_TEMPLATE = re.compile(r"\{[^{}]*\}")
_ROW = ox.NamedNode("urn:row")


def construct(remote: Remote, query: str) -> list[ox.Quad]:
    skeleton = _TEXT.sub(lambda text: " " * len(text[0]), query)
    keyword = _KEYWORD.search(skeleton)
    template = _TEMPLATE.search(skeleton, keyword.end()) if keyword else None
    if not keyword or not template or keyword[0].upper() != "CONSTRUCT":
        raise RequestError("The query must be a CONSTRUCT, such as CONSTRUCT WHERE { ?s a ?class }.")
    if not remote.is_virtuoso:
        return remote.construct(query)

    # Virtuoso cuts a CONSTRUCT short and rounds its numbers, and says neither. So its solutions are read, which can
    # be counted, and the template is filled in here.
    prologue = query[: keyword.start()]
    before_template = skeleton[keyword.end() : template.start()]
    is_template_also_pattern = "WHERE" in before_template.upper()
    body = query[keyword.end() :] if is_template_also_pattern else query[template.end() :]
    pattern = f"{{ SELECT * {body}\n}}"
    with remote.declaring(prologue):
        variables = [f"?{name}" for name in remote.variables(pattern)]
        rows = all_solutions(remote, variables, pattern)
    return _fill(f"{prologue} CONSTRUCT {query[template.start() : template.end()]}", variables, rows)


def _fill(template: str, variables: list[str], rows: set[Row]) -> list[ox.Quad]:
    """The rows go through a store, because VALUES cannot hold a blank node."""
    columns = {variable: ox.NamedNode(f"urn:column:{place}") for place, variable in enumerate(variables)}
    table = ox.Store()
    for row in rows:
        node = ox.BlankNode()
        table.add(ox.Quad(node, _ROW, _ROW))
        for column, value in zip(columns.values(), row, strict=True):
            if value is not None:
                table.add(ox.Quad(node, column, value))
    cells = " ".join(f"OPTIONAL {{ ?row_of_table {column} {variable} }}" for variable, column in columns.items())
    try:
        triples = table.query(f"{template} WHERE {{ ?row_of_table {_ROW} {_ROW} {cells} }}", prefixes=PREFIXES)
    except SyntaxError as error:
        raise RequestError(f"The template must be standard SPARQL, with its prefixes declared: {error}") from None
    assert isinstance(triples, ox.QueryTriples)
    return [ox.Quad(*triple) for triple in triples]
