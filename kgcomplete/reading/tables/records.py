"""Tables with one thing a row and one property a column, among them the node files of Neo4j and KGX."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal

from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import TYPE
from kgcomplete.model.wording import counted
from kgcomplete.reading.cells import TITLE_ROWS, Row, cell_at, filled, is_decoration
from kgcomplete.reading.concepts import Namer
from kgcomplete.reading.names import TEXT_PROPERTIES, text_term, written_literal
from kgcomplete.reading.rdf import is_absolute
from kgcomplete.reading.tables.denials import NEGATION_HEADING, QUALIFIER_HEADING, without_denied
from kgcomplete.reading.tables.neo4j import ARRAY_SEPARATOR, Field, field_of
from kgcomplete.reading.tables.triples import predicate_term
from kgcomplete.reading.tables.values import DECIMAL_POINT, AmbiguousValueError, Literals, Readings, is_unknown

log = logging.getLogger("kgcomplete")

#: What spreadsheets and databases write for no value.
_NO_VALUE = re.compile(r"|#(N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)|[Nn]/[Aa]|NULL|null|NaN|\\N|-")
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum):?")
#: The columns of node files that say in words what a thing is.
_NODE_TEXTS = {"name": "rdfs:label", "description": "rdfs:comment", "synonym": "skos:altLabel"}
_LONGEST_NAME = 60
_MOST_WORDS = 8


@dataclass(frozen=True)
class _Column:
    place: int
    heading: str
    relation: str  # As a table of triples would write it.
    separator: str = ""  # Between several values in one cell.
    may_hold_values: bool = True  # Otherwise digits are no number.

    def cells(self, row: list[str]) -> list[str]:
        cell = cell_at(row, self.place)
        parts = map(str.strip, cell.split(self.separator)) if self.separator else [cell]
        return [part for part in parts if not _NO_VALUE.fullmatch(part)]


def record_statements(
    rows: list[Row], id_column: str | None, name: Namer, source: str, separator: str
) -> Iterator[str]:
    """The rows as lines of N-Triples."""
    (header_line, headings), *body = _from_header(rows, source)
    body = [row for row in body if row[1] != headings]  # Files that were joined repeat the header.
    dialect = _dialect(headings, body)
    unheaded = _unheaded(headings, body)
    key = _key_column(headings, unheaded, id_column, dialect)
    if key is None:
        known = ", ".join(filter(None, headings))[:200]
        raise InputError(source, f"no column is called {id_column!r}. The columns are {known}.", header_line)
    _refuse_unheaded(unheaded - {key}, body, source)

    qualifiers = [place for place, heading in enumerate(headings) if QUALIFIER_HEADING.fullmatch(heading)]
    body = without_denied(_without_total(body, key, source), headings, qualifiers, source)
    key_field = field_of(cell_at(headings, key)) if dialect == "neo4j" else Field("")
    things = {}
    for line, cells in body:
        if not cell_at(cells, key):
            cause = f"this row names no thing in column {key + 1}. Fill it in, or choose another column with --id."
            raise InputError(source, cause, line)
        things[line] = key_field.node(cells[key])

    columns = [_column(place, headings[place], dialect) for place in filled(headings) if place != key]
    literals = _literals([column for column in columns if column], body, source, separator)
    for column, values in literals.items():
        yield from _statements(column, values, body, things, name, source)


def _from_header(rows: list[Row], source: str) -> list[Row]:
    """The header is the first row that fills over half of the table's width. Titles above it fill less."""
    rows = [row for row in rows if not is_decoration(row[1], least_columns=2)]
    width = max((len(filled(cells)) for _, cells in rows[: 5 * TITLE_ROWS]), default=0)
    for place, (_, cells) in enumerate(rows):
        count = len(filled(cells))
        is_detail = count == 2 and cells[0].endswith(":") and not cell_at(cells, 1).endswith(":")  # "Exported:, May"
        is_comment = count < width and cells[0].startswith("# ")
        if width > 1 and 2 * count > width and not is_detail and not is_comment:
            return rows[place:]
    raise InputError(source, "expected a header, with a column that names things and at least one property.", 1)


_Dialect = Literal["neo4j", "kgx", "plain"]


def _dialect(headings: list[str], body: list[Row]) -> _Dialect:
    if any(field_of(heading).kind == "id" for heading in headings):
        return "neo4j"
    lowered = [heading.lower() for heading in headings]
    if "id" in lowered and "category" in lowered:
        category = lowered.index("category")
        if any("biolink" in cell_at(cells, category) for _, cells in body):
            return "kgx"
    return "plain"


def _unheaded(headings: list[str], body: list[Row]) -> set[int]:
    """The columns that have cells and no heading, apart from the row numbers that pandas and R write."""
    unheaded = {place for _, cells in body for place in filled(cells) if not cell_at(headings, place)}
    if 0 in unheaded and all(cells[0].isdigit() for _, cells in body):
        unheaded.remove(0)
    return unheaded


def _key_column(headings: list[str], unheaded: set[int], wanted: str | None, dialect: _Dialect) -> int | None:
    """The column that names the things, or None if the wanted one is missing."""
    if wanted in headings:
        return headings.index(wanted)
    fields = [field_of(heading) if dialect == "neo4j" else Field(heading) for heading in headings]
    if wanted or dialect == "kgx":
        folded = (wanted or "id").strip().casefold()
        return next((place for place, field in enumerate(fields) if field.property.casefold() == folded), None)
    if dialect == "neo4j":
        return [field.kind for field in fields].index("id")
    return 0 if 0 in unheaded else filled(headings)[0]


def _refuse_unheaded(unheaded: set[int], body: list[Row], source: str) -> None:
    for line, cells in body if unheaded else ():
        for place in unheaded.intersection(filled(cells)):
            cause = f"{cells[place][:60]!r} is in column {place + 1}, which has no heading."
            raise InputError(source, f"{cause} Add one, or put quotes around a cell that holds the separator.", line)


def _without_total(body: list[Row], key: int, source: str) -> list[Row]:
    """A spreadsheet's last row may hold sums. A firm called Total has more than numbers."""
    if len(body) < 2:
        return body
    line, cells = body[-1]
    words = [cell for cell in cells if any(map(str.isalpha, cell))]
    if len(words) == 1 and _TOTAL.fullmatch(words[0]) and cell_at(cells, key) in ("", words[0]):
        log.warning("%s:%d: skipped as a row of totals.", source, line)
        return body[:-1]
    return body


def _column(place: int, heading: str, dialect: _Dialect) -> _Column | None:
    """None for a column that is no property."""
    field = field_of(heading) if dialect == "neo4j" else Field(heading)
    word = field.property.lower()
    if field.kind == "label":
        return _Column(place, heading, "a", ARRAY_SEPARATOR, may_hold_values=False)
    if field.kind == "ignore" or not word or NEGATION_HEADING.fullmatch(heading):
        return None

    separator = ARRAY_SEPARATOR if field.is_array else ""
    if dialect == "kgx" and word not in ("name", "description"):
        separator = "|"
    if word in ("type", "class", "a", "rdf:type") or (dialect, word) == ("kgx", "category"):
        return _Column(place, heading, "a", separator, may_hold_values=False)
    if dialect != "plain" and word in _NODE_TEXTS:
        return _Column(place, heading, _NODE_TEXTS[word], separator, may_hold_values=False)
    return _Column(place, heading, field.property, separator, may_hold_values=field.kind not in ("string", "char"))


def _literals(columns: list[_Column], body: list[Row], source: str, separator: str) -> dict[_Column, Literals]:
    """For each column, its cells that are numbers, dates or truth values."""
    readings = {}
    literals = {}
    try:
        for column in columns:
            cells = dict.fromkeys(cell for _, row in body for cell in column.cells(row))
            readings[column] = Readings(cells if column.may_hold_values else ())
        conventions = set().union(*(reading.conventions() for reading in readings.values()))
        if separator == "comma":  # Where the comma is the decimal mark, spreadsheets separate with semicolons.
            conventions.add(DECIMAL_POINT)
        for column in columns:
            literals[column] = readings[column].literals(conventions)
    except AmbiguousValueError as error:
        line = next((line for line, row in body if error.cell in column.cells(row)), None)
        raise InputError(source, f"under {column.heading[:60]!r}, {error}", line) from None
    return literals


def _statements(
    column: _Column, literals: Literals, body: list[Row], things: dict[int, str], name: Namer, source: str
) -> Iterator[str]:
    facts = [(line, cell) for line, row in body for cell in column.cells(row)]
    if literals:
        facts = [(line, cell) for line, cell in facts if not is_unknown(cell)]
        _report_odd_cells([fact for fact in facts if fact[1] not in literals], column, source)
    keys = set(things.values())
    is_prose = 2 * sum(_is_text(cell) and cell not in keys for _, cell in facts) > len(facts)

    @cache
    def value(cell: str, predicate: Term) -> Term:
        if literal := written_literal(cell):
            return literal
        if predicate in TEXT_PROPERTIES:
            return text_term(cell)
        if cell in literals:
            return literals[cell]
        if predicate != TYPE and (is_prose or _is_text(cell)) and cell not in keys:
            return text_term(cell)
        return name(cell)

    for line, cell in facts:
        try:
            predicate = predicate_term(column.relation, name)
            yield f"{name(things[line])} {predicate} {value(cell, predicate)} .\n"
        except RequestError as error:
            raise InputError(source, f"under {column.heading[:60]!r}, {error}", line) from None


def _is_text(cell: str) -> bool:
    """Whether it is too long for a name, or has an address in it without being an IRI."""
    if "://" in cell:
        return not is_absolute(cell.strip("<>"))
    words = len(cell.split())
    return words > _MOST_WORDS or (words > 1 and len(cell) > _LONGEST_NAME) or "。" in cell


def _report_odd_cells(odd: list[tuple[int, str]], column: _Column, source: str) -> None:
    if odd:
        line, cell = odd[0]
        message = "%s:%d: %r holds numbers or dates, apart from %s read as a name or text, such as %r."
        log.warning(message, source, line, column.heading[:60], counted(len(odd), "cell"), cell[:60])
