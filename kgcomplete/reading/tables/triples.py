"""Tables with one fact a row."""

import logging
import re
from collections.abc import Iterator

from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.terms import Term, is_iri
from kgcomplete.model.vocabulary import TYPE
from kgcomplete.model.wording import counted
from kgcomplete.reading.cells import Row, cell_at, filled
from kgcomplete.reading.concepts import Namer
from kgcomplete.reading.names import TEXT_PROPERTIES, text_term, written_literal
from kgcomplete.reading.tables.denials import NEGATION_HEADING, QUALIFIER_HEADING, without_denied
from kgcomplete.reading.tables.headers import Columns, Header, is_neo4j_edge_header
from kgcomplete.reading.tables.headless import IF_RECORDS, find_triples
from kgcomplete.reading.tables.neo4j import field_of
from kgcomplete.reading.tables.sssom import NO_TERM_FOUND

log = logging.getLogger("kgcomplete")

#: The headings of columns that may say that a row is not true.
_DOUBTS = re.compile(
    r"(?i)confiden|score|probab|weight|^label$|^y$|tru(e|th)|false|valid|correct|negat|decision|status"
)


def triple_statements(rows: list[Row], header: Header | None, name: Namer, source: str) -> Iterator[str]:
    """The rows as lines of N-Triples."""
    if header:
        headings = rows[header.place][1]
        columns = header.columns
        rows = _below_header(rows, header, source)
    else:
        headings = []
        rows, columns = find_triples(rows, source)
    qualifiers = [column for column in range(len(headings)) if column not in columns]
    rows = without_denied(rows, headings, [columns[1], *qualifiers], source)
    if header:
        rows = _with_id_spaces(_without_unmapped(rows, columns, source), headings, columns, source)

    for line, cells in rows:
        triple = [cell_at(cells, column) for column in columns]
        is_overfull = any(cells[len(headings) :]) if header else len(cells) - cells.count("") > 3
        if is_overfull or "" in triple:
            raise InputError(source, _misshapen(cells, is_overfull, header), line)
        try:
            yield _statement(triple, name)
        except RequestError as error:
            raise InputError(source, f"in {str(cells)[:200]}, {error}", line) from None


def _statement(triple: list[str], name: Namer) -> str:
    subject, relation, value = triple
    predicate = predicate_term(relation, name)
    literal = written_literal(value) or (predicate in TEXT_PROPERTIES and text_term(value))
    return f"{name(subject)} {predicate} {literal or name(value)} .\n"


def predicate_term(relation: str, name: Namer) -> Term:
    predicate = TYPE if relation == "a" else name(relation)
    if not is_iri(predicate):
        raise RequestError("a relation cannot be a blank node.")
    return predicate


def _misshapen(cells: list[str], is_overfull: bool, header: Header | None) -> str:
    cause = f"expected a subject, a relation and an object, but found {str(cells)[:200]}."
    if is_overfull:
        cause += " Put quotes around a cell that holds the separator, or give each further column a heading."
    return f"{cause} A row is one fact." if header else f"{cause} {IF_RECORDS}"


def _below_header(rows: list[Row], header: Header, source: str) -> list[Row]:
    line, headings = rows[header.place]
    body = [row for row in rows[header.place :] if row[1] != headings]  # Files that were joined repeat the header.
    ignored = []
    for column in filled(headings):
        heading = headings[column]
        if column in header.columns or NEGATION_HEADING.fullmatch(heading):
            continue
        values = {cell_at(cells, column) for _, cells in body} - {""}
        if _may_mark_untrue(heading, values, headings):
            cause = f"every row is loaded as a fact, whatever its {heading[:60]!r} says."
            raise InputError(source, f"{cause} Keep the rows that are true, and remove that column.", line)
        is_heeded = QUALIFIER_HEADING.fullmatch(heading) and all(value.lower() == "not" for value in values)
        if not is_heeded:
            ignored.append(heading)
    if ignored:
        log.warning("%s: ignoring the columns %s.", source, ", ".join(ignored)[:200])
    if titles := [line for line, cells in rows[: header.place] if filled(cells) == sorted(header.columns)]:
        log.warning("%s:%d: skipped as a title, because the header follows.", source, titles[0])
    return body


def _may_mark_untrue(heading: str, values: set[str], headings: list[str]) -> bool:
    if "subject_id" in headings:  # In SSSOM, a confidence of 1 is the curator's word, and no rounded guess.
        values = values - {"1", "1.0"}
    if is_neo4j_edge_header(headings) and field_of(heading).property.lower() == "weight":
        return False  # Every edge is in the graph, however light.
    return bool(values and _DOUBTS.search(heading))


def _without_unmapped(rows: list[Row], columns: Columns, source: str) -> list[Row]:
    subject, _, value = columns
    mapped = [
        (line, cells)
        for line, cells in rows
        if cell_at(cells, subject) not in NO_TERM_FOUND and cell_at(cells, value) not in NO_TERM_FOUND
    ]
    if len(mapped) < len(rows):
        log.warning("%s: left out %s with sssom:NoTermFound.", source, counted(len(rows) - len(mapped), "row"))
    return mapped


def _with_id_spaces(rows: list[Row], headings: list[str], columns: Columns, source: str) -> list[Row]:
    """Names the ends of Neo4j's edges as its node files do."""
    ends = {column: field_of(headings[column]) for column in (columns[0], columns[2])}
    if not any(field.id_space for field in ends.values()):
        return rows
    id_spaces: dict[str, str] = {}
    renamed = []
    for line, cells in rows:
        named = [ends[column].node(cell) if column in ends else cell for column, cell in enumerate(cells)]
        for column, field in ends.items():
            node = cell_at(named, column)
            if node and id_spaces.setdefault(node, field.id_space) != field.id_space:
                cause = f"the id {node[:60]!r} is in two id spaces, and would be one thing. Rename one of them."
                raise InputError(source, cause, line)
        renamed.append((line, named))
    return renamed
