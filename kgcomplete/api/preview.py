"""A query's result for people: its first rows, marked where they rest on guesses, and the guesses behind a mark."""

import re
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Literal

import pyoxigraph as ox

from kgcomplete.api.terms import PLACES
from kgcomplete.model.errors import RequestError
from kgcomplete.model.inference import Inference
from kgcomplete.model.terms import Term, local_name
from kgcomplete.model.view import View
from kgcomplete.model.vocabulary import INFERRED, NAMES, PREFIXES
from kgcomplete.query.annotate import COLUMN, Rater, annotated, rows_of
from kgcomplete.query.grounds import behind_row, behind_triple
from kgcomplete.query.names import resolve_written, shorten
from kgcomplete.query.paging import first_page
from kgcomplete.query.prepared import PreparedQuery
from kgcomplete.query.results import Result, serialise
from kgcomplete.query.syntax import replaced, variables, walk
from kgcomplete.query.volatile import uses_chance
from kgcomplete.store.generation import Generation

_MOST_ROWS = 500
_MOST_GUESSES = 100
_MOST_MISSPELT = 5
_CELL = re.compile(rb'"(?:[^"]|"")*+"|[^,\r\n]+')
_FORMULA = re.compile(rb'^("?)(?=\s*[=+@-])(?![+-]?[\d.]+(?:[eE][+-]?\d+)?$)')  # A signed number is none.


@dataclass(frozen=True, slots=True)
class RatedRow:
    cells: list[Term | None]
    rating: float | None  # 1 if it needs no guess, else the highest threshold that returns it, if any does.


@dataclass(frozen=True, slots=True)
class Preview:
    columns: list[str]
    rows: list[RatedRow]  # For ASK, one without cells.
    cut: bool  # There are more rows.
    truth: bool | None  # The answer to ASK.
    uses_chance: bool  # A row without a rating may then need no guess, and only be impossible to find again.


@dataclass(frozen=True, slots=True)
class Misspelling:
    written: str
    meant: dict[str, str]  # Names in the graph that are like it, each with the query that has it instead.


@dataclass(frozen=True, slots=True)
class RowGrounds:
    columns: list[str]
    cells: list[Term | None]
    guesses: list[Inference]  # The weakest first.
    cut: bool


class Inspection:
    """One query under one view."""

    def __init__(self, generation: Generation, text: str, view: View, allow_service: bool = False) -> None:
        self._generation = generation
        self._prepared = PreparedQuery.of(generation, text, view, allow_service=allow_service)

    def preview(self) -> Preview:
        query = self._prepared.query
        rater = Rater(replace(self._prepared, query=replace(query, text=first_page(query, _MOST_ROWS + 1))))
        found = list(islice(rows_of(rater.result), _MOST_ROWS + 1))
        rows = found[:_MOST_ROWS]
        ratings = rater.ratings(rows)
        if isinstance(rater.result, ox.QueryBoolean):
            return Preview([], [RatedRow([], ratings[0])], False, bool(rater.result), uses_chance(query))
        columns = list(PLACES) if isinstance(rater.result, ox.QueryTriples) else rater.columns
        rated = [RatedRow(list(map(_as_term, row)), rating) for row, rating in zip(rows, ratings, strict=True)]
        return Preview(columns, rated, len(found) > _MOST_ROWS, None, uses_chance(query))

    def grounds(self, cells: list[str]) -> RowGrounds:
        """The guesses behind the row with these cells, each in N-Triples syntax or empty."""
        result = self._prepared.run(first_page(self._prepared.query, 0))
        terms = [resolve_written({}, cell) for cell in cells]
        if isinstance(result, ox.QueryTriples):
            if len(terms) != 3 or not (terms[0] and terms[1] and terms[2]):
                raise RequestError("A row of this query is a triple.")
            columns = list(PLACES)
            found = behind_triple(self._prepared, (terms[0], terms[1], terms[2]))
        else:
            columns = [each.value for each in result.variables] if isinstance(result, ox.QuerySolutions) else []
            terms = terms[: len(columns)]
            found = behind_row(self._prepared, dict(zip(columns, terms, strict=False)))
        guesses = list(islice(found, _MOST_GUESSES + 1))
        weakest_first = sorted(guesses[:_MOST_GUESSES], key=lambda guess: guess.confidence)
        return RowGrounds(columns, terms, weakest_first, len(guesses) > _MOST_GUESSES)

    def download(self) -> tuple[Literal["csv", "turtle", "trig"], bytes]:
        """The whole result with its marks: a column of ratings, or the graph kgc:inferred for marked triples."""
        prepared = self._prepared
        rater = Rater(prepared)
        if isinstance(rater.result, ox.QueryTriples):
            if not prepared.may_rest_on_guesses:
                return "turtle", serialise(rater.result, "turtle")
            return "trig", _marked_graph(rater)
        result: Result = rater.result
        if isinstance(result, ox.QuerySolutions) and prepared.may_rest_on_guesses:
            column = COLUMN
            while column in variables(prepared.query.tree()):
                column = f"_{column}"
            result = annotated(prepared, column)
        # A spreadsheet shows a cell as text if an apostrophe comes first.
        return "csv", _CELL.sub(lambda cell: _FORMULA.sub(rb"\1'", cell[0]), serialise(result, "csv"))

    def unknown_names(self) -> list[str]:
        """The first few that no triple has, as they are spelled."""
        spelled = self._prepared.query.iris()
        return list(islice((name for iri, name in spelled.items() if not self._is_used(iri)), _MOST_MISSPELT))

    def misspellings(self) -> list[Misspelling]:
        unknown = self.unknown_names()
        if not unknown:
            return []
        from kgcomplete.api.search import similar  # Only now is the whole graph loaded.

        query = self._prepared.query
        found = []
        for iri, written in query.iris().items():
            if written in unknown:
                places = [(node.start, node.end) for node in walk(query.tree()) if node.token == written]
                alike = similar(self._generation, local_name(str(iri)))
                names = [in_sparql(self._generation, term) for term in alike if term != str(iri)]
                meant = {name: replaced(query.text, [(*place, name) for place in places]) for name in names}
                found.append(Misspelling(written, meant))
        return found

    def _is_used(self, iri: ox.NamedNode) -> bool:
        if iri.value.startswith((PREFIXES["kgc"], PREFIXES["xsd"])) and not iri.value.startswith(NAMES):
            return True
        find = self._generation.database.quads_for_pattern
        if any(find(iri, None, None)) or any(find(None, iri, None)) or any(find(None, None, iri)):
            return True
        return any(str(iri) in str(conditional) for conditional in self._generation.conditionals)


def in_sparql(generation: Generation, term: Term) -> str:
    """A prefixed name, where SPARQL would read it without escapes."""
    short = shorten(generation, term)
    return short if re.fullmatch(r"[\w-]*:\w([\w.-]*[\w-])?", short, re.ASCII) else term


def _as_term(value: Any) -> Term | None:
    if isinstance(value, ox.Triple):
        return f"<<( {value} )>>"
    return None if value is None else str(value)


def _marked_graph(rater: Rater) -> bytes:
    written = serialise(rater.result, "ntriples")  # Which refuses a result that is too large.
    triples = [tuple(quad.triple) for quad in ox.parse(written, ox.RdfFormat.N_TRIPLES)]
    ratings = rater.ratings(triples)
    known = [ox.Quad(*triple) for triple, rating in zip(triples, ratings, strict=True) if rating == 1]
    graph = ox.NamedNode(INFERRED[1:-1])
    marked = [ox.Quad(s, p, o, graph) for (s, p, o), rating in zip(triples, ratings, strict=True) if rating != 1]
    return ox.serialize(known + marked, format=ox.RdfFormat.TRIG) or b""
