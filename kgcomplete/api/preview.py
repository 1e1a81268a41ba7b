"""The first rows of a query, marked where they rest on guesses, and the whole result for a spreadsheet."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import pyoxigraph as ox

from kgcomplete.api.terms import PLACES
from kgcomplete.model.terms import Term
from kgcomplete.model.view import View
from kgcomplete.query.annotate import COLUMN
from kgcomplete.query.paging import first_page
from kgcomplete.query.results import evaluating, serialise
from kgcomplete.query.sparql import run_query
from kgcomplete.query.text import QueryText
from kgcomplete.store.generation import Generation

_MOST_ROWS = 500
_CELL = re.compile(rb'"(?:[^"]|"")*+"|[^,\r\n]+')
_FORMULA = re.compile(rb'^("?)(?=\s*[=+@-])(?![+-]?[\d.]+(?:[eE][+-]?\d+)?$)')  # A signed number is none.


@dataclass(frozen=True, slots=True)
class Preview:
    truth: bool | None = None  # The answer to ASK.
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[list[Term | None], float | None]] = field(default_factory=list)
    cut: bool = False


def preview(generation: Generation, text: str, view: View, allow_service: bool = False) -> Preview:
    query = QueryText(text, generation.prefixes)
    annotate = query.is_select() and COLUMN not in query.text
    if annotate:
        text = first_page(query, _MOST_ROWS + 1)
    result = run_query(generation, text, view, annotate=annotate, allow_service=allow_service)
    if isinstance(result, ox.QueryBoolean):
        return Preview(bool(result))
    columns = list(PLACES)
    if isinstance(result, ox.QuerySolutions):
        columns = [variable.value for variable in result.variables[: -1 if annotate else None]]
    with evaluating():
        found: list[Any] = list(islice(result, _MOST_ROWS + 1))
    rows = [
        ([cell and str(cell) for cell in row][: len(columns)], _rating(generation, row, columns))
        for row in found[:_MOST_ROWS]
    ]
    return Preview(None, columns, rows, len(found) > _MOST_ROWS)


def download(generation: Generation, text: str, view: View, allow_service: bool = False) -> tuple[str, bytes]:
    """The format and the bytes: Turtle, or CSV with an apostrophe before each cell that would be a formula."""
    result = run_query(generation, text, view, allow_service=allow_service)
    if isinstance(result, ox.QueryTriples):
        return "turtle", serialise(result, "turtle")
    return "csv", _CELL.sub(lambda cell: _FORMULA.sub(rb"\1'", cell[0]), serialise(result, "csv"))


def _rating(generation: Generation, row: ox.QuerySolution | ox.Triple, columns: list[str]) -> float | None:
    """1 for a row that needs no guess; None for one that needs guesses, but no threshold."""
    if isinstance(row, ox.Triple):
        guess = generation.inferences.get((str(row.subject), str(row.predicate), str(row.object)))
        return guess.confidence if guess else 1
    added: list[Any] = list(row)[len(columns) :]
    return 1 if not added else added[0] and float(added[0].value)
