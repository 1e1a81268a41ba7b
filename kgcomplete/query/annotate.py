"""The confidence of whole rows, found by running the query again at other thresholds."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import pyoxigraph as ox

from kgcomplete.model.errors import RequestError
from kgcomplete.model.view import View
from kgcomplete.query.paging import all_pages
from kgcomplete.query.results import Result, evaluating, serialise
from kgcomplete.query.text import QueryText

Row: TypeAlias = tuple[object, ...]

COLUMN = "_confidence"
_ONE = b'"1"^^<http://www.w3.org/2001/XMLSchema#decimal>'


def annotated(result: Result, query: QueryText, view: View | None, rerun: Callable[[str, View], Result]) -> Result:
    """Add a column: 1 if the row is returned without guesses, else the highest tenth that still returns it.

    `rerun` must hide kgc:inferred and kgc:provenance. Thresholds do not apply to them, so a row that needs them
    has no value. `view` is None if the result cannot rest on a guess.
    """
    if not isinstance(result, ox.QuerySolutions):
        raise RequestError("Only the rows of a SELECT query can be annotated.")
    names = [variable.value for variable in result.variables]
    if COLUMN in names:
        raise RequestError(f"?{COLUMN} is the column that annotate adds. Rename that variable.")
    table = serialise(result, "tsv")
    header, *lines = table.split(b"\n")[:-1]
    ratings = _ratings(list(_rows(_parsed(table))), names, query, view, rerun) if view else [_ONE] * len(lines)
    tab = b"\t" if header else b""
    rated = (line + tab + rating for line, rating in zip(lines, ratings, strict=True))
    return _parsed(b"\n".join([header + tab + b"?" + COLUMN.encode(), *rated, b""]))


def _ratings(
    rows: list[Row], names: list[str], query: QueryText, view: View, rerun: Callable[[str, View], Result]
) -> list[bytes]:
    unrated, ratings = set(rows), {}
    for rating, rung in _ladder(view):
        if not unrated:
            break
        for row in _rows(rerun(all_pages(query, names, unrated), rung)):
            if row in unrated:
                ratings[row] = rating
                unrated.remove(row)
                if not unrated:
                    break
    return [ratings.get(row, b"") for row in rows]


def _ladder(view: View) -> Iterator[tuple[bytes, View]]:
    yield _ONE, View(view.infer)
    if view.infer:
        yield from ((b"0.%d" % tenth, View(True, tenth / 10)) for tenth in range(9, -1, -1))
    if view.threshold is not None:  # A row such as a count can hold here and at no tenth.
        yield b"%.2f" % view.threshold, view


def _rows(result: Result) -> Iterator[Row]:
    assert isinstance(result, ox.QuerySolutions)
    with evaluating():
        yield from map(tuple, result)


def _parsed(table: bytes) -> Result:
    return ox.parse_query_results(table, ox.QueryResultsFormat.TSV)
