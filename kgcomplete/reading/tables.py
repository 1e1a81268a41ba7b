"""Tables of triples, and of conditionals."""

import logging
import re
from collections.abc import Iterator
from urllib.parse import unquote

import pyoxigraph as ox

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import LABELS, TYPE, term
from kgcomplete.reading.cells import cell_at, split_rows
from kgcomplete.reading.conditionals import read_conditional_table
from kgcomplete.reading.content import Content
from kgcomplete.reading.headers import Body, find_body
from kgcomplete.reading.names import cell_namer, concept_namer
from kgcomplete.reading.quads import number_quads, number_statements

log = logging.getLogger("kgcomplete")

_OVERFULL = "Put quotes around a cell that holds the separator, or give each further column a heading."
_TEXT_PROPERTIES = {*LABELS, *map(term, ("rdfs:comment", "skos:altLabel", "skos:definition", "schema:description"))}


def read_table(content: Content) -> Document:
    rows, separator = split_rows(content.text(), content.name)
    syntax = f"{separator}-separated table"
    # Another source's empty prefix must not move this table's bare names.
    name = concept_namer({prefix: iri for prefix, iri in content.prefixes.items() if prefix}, content.names)
    if (conditionals := read_conditional_table(rows, content.name, name)) is not None:
        return Document(content.name, f"{syntax} of conditionals", *number_quads([]), conditionals)
    body = find_body(rows, content.name)
    terms, quads = number_statements(_lines(body, content))
    _report_unknown_prefix(terms, content)
    return Document(content.name, f"{syntax} {'with' if body.header_width else 'without'} a header", terms, quads)


def _lines(body: Body, content: Content) -> Iterator[str]:
    """The rows as N-Triples."""
    name = cell_namer(content.prefixes, content.names)
    for line, cells in body.rows:
        subject, relation, value = wanted = [cell_at(cells, column) for column in body.columns]
        is_overfull = any(cells[body.header_width :]) if body.header_width else len(cells) - cells.count("") > 3
        if is_overfull or "" in wanted:
            cause = f"expected a subject, a relation and an object, but found {str(cells)[:200]}."
            advice = _OVERFULL if is_overfull else "A row is one fact."
            raise InputError(content.name, f"{cause} {advice}", line)
        try:
            predicate = TYPE if relation == "a" else name(relation)
            if predicate[0] != "<":
                raise RequestError("a relation cannot be a blank node.")
            yield f"{name(subject)} {predicate} {_literal(value, predicate) or name(value)} .\n"
        except (RequestError, SyntaxError) as error:
            raise InputError(content.name, f"invalid term in {str(cells)[:200]}: {error}", line) from None


def _literal(cell: str, predicate: Term) -> Term | None:
    """An object is text if it has a language or a datatype, or if its property takes nothing else."""
    if cell[0] == '"' and re.fullmatch(r'".*"(@[A-Za-z0-9-]+|\^\^<[^<>]*>)', cell):
        [quad] = ox.parse(f"<a:> <a:> {cell} .", ox.RdfFormat.N_TRIPLES)
        return str(quad.object)
    return str(ox.Literal(cell)) if predicate in _TEXT_PROPERTIES else None


def _report_unknown_prefix(terms: list[Term], content: Content) -> None:
    prefixed = re.compile(rf"<{re.escape(content.names)}([a-z]\w*%3A[\w.-]+)>")
    if found := next(filter(None, map(prefixed.fullmatch, terms)), None):
        advice = "If it is a prefixed name, load this table together with a file that declares the prefix."
        log.warning("%s: '%s' is read as a plain name. %s", content.name, unquote(found[1]), advice)
