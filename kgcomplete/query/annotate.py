"""The confidence of whole rows, found by running the query again at other thresholds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import TypeAlias

import pyoxigraph as ox

from kgcomplete.model.errors import RequestError
from kgcomplete.query.paging import all_pages, earlier_pages
from kgcomplete.query.results import Result, evaluating, serialise
from kgcomplete.query.text import QueryText

Row: TypeAlias = tuple[object, ...]
#: Runs a query with the guesses at a threshold and over, or with none.
Rerun: TypeAlias = Callable[[str, float | None], Result]

COLUMN = "_confidence"
_CERTAIN = b'"1"^^<http://www.w3.org/2001/XMLSchema#decimal>'
_TENTHS = [tenth / 10 for tenth in range(9, -1, -1)]


class Annotator:
    """Adds a column: 1 if a row is returned without guesses, else the highest tenth that still returns it."""

    def __init__(self, query: QueryText, run: Callable[[str], Result], rerun: Rerun, threshold: float | None) -> None:
        """`run` runs a text as the query was run, at `threshold`."""
        self._query = query
        self._run = run
        self._rerun = rerun
        # A row such as a count can hold at the query's own threshold and at no tenth.
        self._ladder = [None, *_TENTHS] if threshold is None else [None, *_TENTHS, threshold]

    def annotated(self, result: Result, may_rest_on_guesses: bool) -> Result:
        if not isinstance(result, ox.QuerySolutions):
            raise RequestError("Only the rows of a SELECT query can be annotated.")
        names = [variable.value for variable in result.variables]
        if COLUMN in names:
            raise RequestError(f"?{COLUMN} is the column that annotate adds. Rename that variable.")
        table = serialise(result, "tsv")
        header, *lines = table.split(b"\n")[:-1]
        ratings = self._ratings(list(_rows(_parsed(table))), names) if may_rest_on_guesses else [_CERTAIN] * len(lines)
        tab = b"\t" if header else b""
        rated = (line + tab + rating for line, rating in zip(lines, ratings, strict=True))
        return _parsed(b"\n".join([header + tab + b"?" + COLUMN.encode(), *rated, b""]))

    def _ratings(self, rows: list[Row], names: list[str]) -> list[bytes]:
        """Guesses can repeat a known row, so the n-th copy of a row is rated by where there are n copies."""
        wanted = Counter(rows)
        before = Counter[Row]()
        if earlier := earlier_pages(self._query):
            before.update(row for row in _rows(self._run(earlier)) if row in wanted)
        wanted += before

        ratings = defaultdict[Row, list[bytes]](list)
        for threshold in self._ladder:
            if not wanted:
                break
            rating = _CERTAIN if threshold is None else _written(threshold)
            copies = Counter[Row]()
            for row in _rows(self._rerun(all_pages(self._query, names, wanted), threshold)):
                if row in wanted:
                    copies[row] += 1
                    if copies[row] > len(ratings[row]):
                        ratings[row].append(rating)
                    if len(ratings[row]) == wanted[row]:
                        del wanted[row]
                if not wanted:
                    break

        on_this_page = {row: iter(found[before[row] :]) for row, found in ratings.items()}
        return [next(on_this_page[row], b"") if row in on_this_page else b"" for row in rows]


def _written(threshold: float) -> bytes:
    return b"%.1f" % threshold if threshold in _TENTHS else b"%.2f" % threshold


def _rows(result: Result) -> Iterator[Row]:
    assert isinstance(result, ox.QuerySolutions)
    with evaluating():
        yield from map(tuple, result)


def _parsed(table: bytes) -> Result:
    return ox.parse_query_results(table, ox.QueryResultsFormat.TSV)
