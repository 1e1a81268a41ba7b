"""A table of terms that someone wants to add: a label in each row, and perhaps a definition and an id."""

import re
from dataclasses import dataclass

from kgcomplete.model.errors import InputError
from kgcomplete.reading.cells import TITLE_ROWS, Row, cell_at, filled, is_decoration, split_rows
from kgcomplete.reading.content import Content, unpack

#: The headings that each column may have, the most fitting first.
_HEADINGS = {
    "label": ("label", "preflabel", "preferredlabel", "termlabel", "termname", "name", "term", "newterm", "title"),
    "definition": ("definition", "def", "textdefinition", "description", "scopenote", "comment"),
    "id": ("id", "iri", "uri", "curie", "termid", "identifier"),
}
_NO_VALUE = ("n/a", "#n/a", "null", "nan", "-")


@dataclass(frozen=True, slots=True)
class TermRow:
    line: int
    label: str
    definition: str
    id: str


def read_new_terms(data: bytes, name: str) -> list[TermRow]:
    text = Content(name, unpack(data, name)[0]).text()
    rows, _ = split_rows(text, name, least_columns=2)
    rows = [row for row in rows if not is_decoration(row[1], least_columns=2)]
    headers = [place for place, (_, cells) in enumerate(rows[:TITLE_ROWS]) if "label" in _columns(cells)]
    if not headers:
        raise InputError(name, "expected a header with a column 'label', and perhaps 'definition' and 'id'.", 1)
    start = max(headers, key=lambda place: len(_columns(rows[place][1])))  # A title above it may be "New terms".
    header = rows[start][1]
    body = [row for row in rows[start + 1 :] if row[1] != header]
    if len(header) == 1:  # Nothing is separated then, and a comma is part of a label.
        lines = re.split(r"\r\n?|\n", text)
        body = [(line, cells if len(cells) == 1 else [lines[line - 1].strip()]) for line, cells in body]
    columns = _columns(header)
    if body and cell_at(body[0][1], columns.get("id", 0)) == "ID":  # The second header of a template for ROBOT.
        body = body[1:]
    return [_term(row, header, columns, name) for row in body]


def _columns(headings: list[str]) -> dict[str, int]:
    """The places of the columns that a header has. "rdfs:label" and "Term label" count as "label" does."""
    plain = [re.sub(r"^\w+:|\(.*\)|@[\w-]+$|[\W_]|s$", "", heading.lower()) for heading in headings]
    places = {}
    for column, known in _HEADINGS.items():
        if found := [heading for heading in known if heading in plain]:
            places[column] = plain.index(found[0])
    return places


def _term(row: Row, header: list[str], columns: dict[str, int], name: str) -> TermRow:
    line, cells = row
    if (last := filled(cells)[-1]) >= len(header):
        cause = f"{cells[last][:60]!r} is in column {last + 1}, which has no heading."
        raise InputError(name, f"{cause} Put quotes around a cell that holds the separator.", line)
    label, definition, id = (cell_at(cells, columns[column]) if column in columns else "" for column in _HEADINGS)
    if not label:
        raise InputError(name, "this row has no label.", line)
    return TermRow(line, label, "" if definition.lower() in _NO_VALUE else definition, id)
