"""The admitted and the refused guesses of a generation, in SQLite: a layer, and a patch with the changes since."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeAlias

from kgcomplete.model.inference import Inference, Refusal
from kgcomplete.model.terms import Term, Triple

Order: TypeAlias = Literal["confidence", "doubt", "triple"]

_COLUMNS = "subject, predicate, object, confidence, task, method, reason, evidence, run, follows_from"
_KEY = "subject, predicate, object"
_IS_TRIPLE = "subject = ?1 AND predicate = ?2 AND object = ?3"
_ORDERS = {"confidence": f"confidence DESC, {_KEY}", "doubt": f"confidence, {_KEY}", "triple": _KEY}
_TABLES = f"""
    PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    CREATE TABLE inferences (key INTEGER PRIMARY KEY, {_COLUMNS});
    CREATE TABLE refusals (key INTEGER PRIMARY KEY, {_COLUMNS}, why, rivals);
    CREATE TABLE gone (key INTEGER PRIMARY KEY);
"""
# by_confidence holds every column that filters use, so that counting and paging need not read the long rows.
_INDEXES = f"""
    CREATE UNIQUE INDEX by_triple ON inferences ({_KEY});
    CREATE UNIQUE INDEX refusals_by_triple ON refusals ({_KEY});
    CREATE INDEX by_confidence ON inferences (confidence DESC, {_KEY}, task, method, follows_from);
    CREATE INDEX by_object ON inferences (object, confidence DESC);
    CREATE INDEX by_premise ON inferences (follows_from) WHERE follows_from != '';
"""


@dataclass(frozen=True, slots=True)
class Filters:
    """Which guesses to list. All that are given must hold."""

    min_confidence: float | None = None
    max_confidence: float | None = None
    subject: Term | None = None
    predicate: Term | None = None
    object: Term | None = None
    about: Term | None = None  # In any place.
    task: str | None = None
    method: str | None = None
    direct: bool = False  # Not those that only follow from another.
    follows_from: Triple | None = None
    predicates: tuple[Term, ...] | None = None  # Any of these.

    def _where(self) -> tuple[str, dict[str, Any]]:
        """The SQL condition, and the values of its parameters."""
        special = {
            "min_confidence": "confidence >= :min_confidence",
            "max_confidence": "confidence <= :max_confidence",
            "about": ":about IN (subject, predicate, object)",
            "predicates": "predicate IN (SELECT value FROM json_each(:predicates))",
            "direct": "follows_from = ''",
            "follows_from": "follows_from != '' AND follows_from = :follows_from",
        }
        given = {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if getattr(self, field.name) is not field.default
        }
        if self.predicates is not None:
            given["predicates"] = json.dumps(self.predicates)
        if self.follows_from:
            given["follows_from"] = _join([self.follows_from])
        conditions = [special.get(name, f"{name} = :{name}") for name in given]
        return " AND ".join(conditions) or "TRUE", given


ALL = Filters()


class InferenceTable:
    """Read-only, and safe to share between threads."""

    def __init__(self, layer: Path, patch: Path | None = None) -> None:
        self._layer = layer
        self._patch = patch if patch and patch.exists() else None

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        connection = sqlite3.connect(_address(self._layer), uri=True, check_same_thread=False, cached_statements=0)
        if self._patch:
            connection.execute("ATTACH ? AS patch", [_address(self._patch)])
        return connection

    def _select(self, columns: str, where: str, table: str = "inferences") -> str:
        """SQL for the rows that stand. A view would not let SQLite count from the indexes alone."""
        in_layer = f"SELECT {columns} FROM main.{table} WHERE {where}"
        if not self._patch:
            return in_layer
        return f"{in_layer} AND key NOT IN patch.gone UNION ALL SELECT {columns} FROM patch.{table} WHERE {where}"

    def _refusals(self, where: str, values: Sequence[str]) -> list[Refusal]:
        query = self._select(f"{_COLUMNS}, why, rivals", where, "refusals")
        return [_refusal(*row) for row in self._connection.execute(f"{query} ORDER BY {_ORDERS['confidence']}", values)]

    def get(self, triple: Triple) -> Inference | None:
        row = self._connection.execute(self._select(_COLUMNS, _IS_TRIPLE), triple).fetchone()
        return _inference(*row) if row else None

    def refusal(self, triple: Triple) -> Refusal | None:
        return next(iter(self._refusals(_IS_TRIPLE, triple)), None)

    def with_key(self, key: int) -> Inference:
        return _inference(*self._connection.execute(self._select(_COLUMNS, "key = ?1"), [key]).fetchone())

    def displaced_by(self, triple: Triple) -> list[Refusal]:
        """The guesses that were refused because they conflict with this one."""
        refusals = self._refusals("instr(rivals, ?1)", [_join([triple])])
        return [refusal for refusal in refusals if triple in refusal.rivals]

    def select(
        self,
        filters: Filters = ALL,
        order: Order = "confidence",
        limit: int | None = None,
        offset: int = 0,
        *,
        evidence: bool = True,
    ) -> Iterator[Inference]:
        """Streamed. Leaving out the evidence halves the time."""
        where, values = filters._where()
        columns = _COLUMNS if evidence else _COLUMNS.replace("evidence", "''")
        ordered = f"ORDER BY {_ORDERS[order]}"
        window = f"{ordered} LIMIT {-1 if limit is None else int(limit)} OFFSET {int(offset)}"
        if limit is None:
            query = f"{self._select(columns, where)} {window}"
        else:  # The page is found in an index first, or SQLite would fetch each row that it passes over.
            page = f"{self._select(f'key, confidence, {_KEY}', where)} {window}"
            query = f"WITH page AS ({page}) {self._select(columns, 'key IN (SELECT key FROM page)')} {ordered}"
        return (_inference(*row) for row in self._connection.execute(query, values))

    def count(self, filters: Filters = ALL) -> int:
        where, values = filters._where()
        return sum(count for (count,) in self._connection.execute(self._select("count(*)", where), values))

    def count_by(
        self, column: Literal["task", "method", "predicate", "object", "confidence"], filters: Filters = ALL
    ) -> dict[Any, int]:
        """The commonest first."""
        where, values = filters._where()
        query = f"SELECT {column}, count(*) FROM ({self._select(column, where)}) GROUP BY 1 ORDER BY 2 DESC, 1"
        return dict(self._connection.execute(query, values))


def _address(path: Path) -> str:
    return f"{path.absolute().as_uri()}?immutable=1"


def write(
    path: Path, inferences: Iterable[tuple[int, Inference]], refusals: dict[int, Refusal], gone: Iterable[int] = ()
) -> None:
    """A layer, or a patch. Rows go by their keys, and `gone` are those that a patch takes out of its layer."""
    inference_rows = ((key, *_row(guess)) for key, guess in inferences)
    refusal_rows = ((key, *_row(each.guess), each.why, _join(each.rivals)) for key, each in refusals.items())
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(_TABLES)
        with connection:
            connection.executemany(_insert("inferences", f"key, {_COLUMNS}"), inference_rows)
            connection.executemany(_insert("refusals", f"key, {_COLUMNS}, why, rivals"), refusal_rows)
            connection.executemany(_insert("gone", "key"), ([key] for key in gone))
        connection.executescript(_INDEXES)


def _insert(table: str, columns: str) -> str:
    parameters = ", ".join("?" for _ in columns.split(","))
    return f"INSERT INTO {table} ({columns}) VALUES ({parameters})"


def _row(guess: Inference) -> tuple[Any, ...]:
    """In the order of `_COLUMNS`."""
    evidence = zlib.compress(_join(guess.evidence).encode(), level=1) if guess.evidence else ""  # Half of a row.
    follows_from = _join([guess.follows_from]) if guess.follows_from else ""
    return (*guess.triple, guess.confidence, guess.task, guess.method, guess.reason, evidence, guess.run, follows_from)


def _inference(s: Term, p: Term, o: Term, confidence: float, *texts: Any) -> Inference:
    task, method, reason, evidence, run, premise = texts
    if isinstance(evidence, bytes):
        evidence = zlib.decompress(evidence).decode()
    follows_from = _split(premise)[0] if premise else None
    return Inference((s, p, o), confidence, task, method, reason, _split(evidence), run, follows_from)


def _refusal(*row: Any) -> Refusal:
    *guess, why, rivals = row
    return Refusal(_inference(*guess), why, _split(rivals))


def _join(triples: Iterable[Triple]) -> str:
    return "\t".join(chain.from_iterable(triples))


def _split(text: str) -> tuple[Triple, ...]:
    if not text:
        return ()
    terms = iter(text.split("\t"))
    return tuple(zip(terms, terms, terms))  # noqa: B905
