"""The confidence of whole rows, found by running the query again at other thresholds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import pyoxigraph as ox

from kgcomplete.model.errors import RequestError
from kgcomplete.query.paging import all_pages, earlier_pages
from kgcomplete.query.prepared import PreparedQuery
from kgcomplete.query.results import Result, evaluating, serialise
from kgcomplete.query.volatile import random_variables, with_time_fixed, without_sampling

#: The values of a solution, the terms of a triple, or the one answer to ASK.
Row: TypeAlias = tuple[Any, ...]

COLUMN = "_confidence"
_CERTAIN = b'"1"^^<http://www.w3.org/2001/XMLSchema#decimal>'
_TENTHS = [tenth / 10 for tenth in range(9, -1, -1)]


def annotated(prepared: PreparedQuery, column: str = COLUMN) -> Result:
    """The query's rows, with their ratings in one more column."""
    rater = Rater(prepared)
    if not isinstance(rater.result, ox.QuerySolutions):
        raise RequestError("Only the rows of a SELECT query can be annotated.")
    if column in rater.columns:
        raise RequestError(f"?{column} is the column that annotate adds. Rename that variable.")
    table = serialise(rater.result, "tsv")
    header, *lines = table.split(b"\n")[:-1]
    ratings = rater.ratings(list(rows_of(_parsed(table))))
    tab = b"\t" if header else b""
    rated = (line + tab + _written(rating) for line, rating in zip(lines, ratings, strict=True))
    return _parsed(b"\n".join([header + tab + b"?" + column.encode(), *rated, b""]))


def rows_of(result: Result) -> Iterator[Row]:
    if isinstance(result, ox.QueryBoolean):
        yield (bool(result),)
    else:
        with evaluating():
            yield from map(tuple, result)


class Rater:
    """Runs a query, and then rates the rows that were read from its `result`."""

    def __init__(self, prepared: PreparedQuery) -> None:
        prepared.query.check_syntax()
        self._prepared = replace(prepared, query=with_time_fixed(prepared.query))
        self.result = self._prepared.run()
        self._is_graph = isinstance(self.result, ox.QueryTriples)
        self.columns: list[str] = []
        if isinstance(self.result, ox.QuerySolutions):
            self.columns = [variable.value for variable in self.result.variables]
        random = random_variables(prepared.query)
        self._random_places = {place for place, name in enumerate(self.columns) if name in random}

    def ratings(self, rows: Sequence[Row]) -> list[float | None]:
        """1 for a row that is returned without guesses, else the highest tenth that still returns it, else None.

        Guesses can repeat a known row, so the n-th copy of a row is rated by where there are n copies.
        """
        if not self._prepared.may_rest_on_guesses:
            return [1] * len(rows)
        keys = list(map(self._key, rows))
        wanted = Counter(keys)
        passed_over = Counter[Row]()
        if earlier := earlier_pages(self._prepared.query):
            passed_over.update(key for key in map(self._key, rows_of(self._prepared.run(earlier))) if key in wanted)
        by_copy = self._rate_copies(wanted + passed_over)
        on_this_page = {key: iter(by_copy[key][passed_over[key] :]) for key in wanted}
        return [next(on_this_page[key], None) for key in keys]

    def _rate_copies(self, wanted: Counter[Row]) -> defaultdict[Row, list[float]]:
        query = without_sampling(self._prepared.query)
        ratings = defaultdict[Row, list[float]](list)
        for threshold in self._ladder():
            if not wanted:
                break
            copies = Counter[Row]()
            result = self._prepared.run_at(threshold, all_pages(query, self.columns, wanted))
            for key in map(self._key, rows_of(result)):
                if key in wanted:
                    copies[key] += 1
                    if copies[key] > len(ratings[key]):
                        ratings[key].append(1 if threshold is None else threshold)
                    if len(ratings[key]) == wanted[key]:
                        del wanted[key]
                if not wanted:
                    break
        return ratings

    def _ladder(self) -> list[float | None]:
        """A row such as a count can hold at the query's own threshold and at no tenth."""
        own = self._prepared.view.threshold
        return [None, *_TENTHS] if own is None else [None, *_TENTHS, own]

    def _key(self, row: Row) -> Row:
        """The row without what is new in each run: random values, and the blank nodes that a template makes."""
        if self._is_graph:
            return tuple(None if isinstance(term, ox.BlankNode) else term for term in row)
        if self._random_places:
            return tuple(None if place in self._random_places else term for place, term in enumerate(row))
        return row


def _written(rating: float | None) -> bytes:
    if rating is None:
        return b""
    if rating == 1:
        return _CERTAIN
    return b"%.1f" % rating if rating in _TENTHS else b"%.2f" % rating


def _parsed(table: bytes) -> Result:
    return ox.parse_query_results(table, ox.QueryResultsFormat.TSV)
