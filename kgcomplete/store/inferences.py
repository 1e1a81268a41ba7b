"""The admitted and the refused guesses of a generation, in SQLite."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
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
_IS_TRIPLE = "subject = ? AND predicate = ? AND object = ?"
_REFUSALS = f"SELECT {_COLUMNS}, why, rivals FROM refusals"
_ORDERS = {"confidence": f"confidence DESC, {_KEY}", "doubt": f"confidence, {_KEY}", "triple": _KEY}
_TABLES = f"""
    PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS inferences (key INTEGER PRIMARY KEY, {_COLUMNS});
    CREATE TABLE IF NOT EXISTS refusals (key INTEGER PRIMARY KEY, {_COLUMNS}, why, rivals);
"""
# by_confidence holds every column that filters use, so that counting and paging need not read the long rows.
_INDEXES = f"""
    CREATE UNIQUE INDEX IF NOT EXISTS by_triple ON inferences ({_KEY});
    CREATE UNIQUE INDEX IF NOT EXISTS refusals_by_triple ON refusals ({_KEY});
    CREATE INDEX IF NOT EXISTS by_confidence ON inferences (confidence DESC, {_KEY}, task, method, follows_from);
    CREATE INDEX IF NOT EXISTS by_object ON inferences (object, confidence DESC);
    CREATE INDEX IF NOT EXISTS by_premise ON inferences (follows_from) WHERE follows_from != '';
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

    def __init__(self, path: Path) -> None:
        self._address = f"{path.absolute().as_uri()}?immutable=1"

    @cached_property
    def _connection(self) -> sqlite3.Connection:
        return sqlite3.connect(self._address, uri=True, check_same_thread=False, cached_statements=0)

    def get(self, triple: Triple) -> Inference | None:
        row = self._connection.execute(f"SELECT {_COLUMNS} FROM inferences WHERE {_IS_TRIPLE}", triple).fetchone()
        return _inference(*row) if row else None

    def refusal(self, triple: Triple) -> Refusal | None:
        row = self._connection.execute(f"{_REFUSALS} WHERE {_IS_TRIPLE}", triple).fetchone()
        return _refusal(*row) if row else None

    def keys(self, table: Literal["inferences", "refusals"]) -> Iterator[int]:
        return chain.from_iterable(self._connection.execute(f"SELECT key FROM {table}"))

    def with_key(self, key: int) -> Inference:
        row = self._connection.execute(f"SELECT {_COLUMNS} FROM inferences WHERE key = ?", [key]).fetchone()
        return _inference(*row)

    def displaced_by(self, triple: Triple) -> list[Refusal]:
        """The guesses that were refused because they conflict with this one."""
        rows = self._connection.execute(f"{_REFUSALS} WHERE instr(rivals, ?)", [_join([triple])])
        refusals = [_refusal(*row) for row in rows]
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
        chosen = f"FROM inferences WHERE {where} ORDER BY {_ORDERS[order]} LIMIT :limit OFFSET :offset"
        if limit is not None:  # Otherwise SQLite fetches each row that it passes over.
            chosen = f"FROM inferences WHERE ({_KEY}) IN (SELECT {_KEY} {chosen}) ORDER BY {_ORDERS[order]}"
        rows = self._connection.execute(
            f"SELECT {columns} {chosen}",
            values | {"limit": -1 if limit is None else limit, "offset": offset},
        )
        return (_inference(*row) for row in rows)

    def count(self, filters: Filters = ALL) -> int:
        where, values = filters._where()
        return int(self._connection.execute(f"SELECT count(*) FROM inferences WHERE {where}", values).fetchone()[0])

    def count_by(
        self, column: Literal["task", "method", "predicate", "object", "confidence"], filters: Filters = ALL
    ) -> dict[Any, int]:
        """The commonest first."""
        where, values = filters._where()
        query = f"SELECT {column}, count(*) FROM inferences WHERE {where} GROUP BY 1 ORDER BY 2 DESC, 1"
        return dict(self._connection.execute(query, values))


def update(
    path: Path, added: Iterable[tuple[int, Inference]], removed: Iterable[int], refused: dict[int, Refusal]
) -> None:
    """Add and remove inferences by their keys, and hold just these refusals. The file is made if it is not there."""
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(_TABLES)
        held = {key for (key,) in connection.execute("SELECT key FROM refusals")}
        new_inferences = ((key, *_row(guess)) for key, guess in added)
        new_refusals = (
            (key, *_row(refusal.guess), refusal.why, _join(refusal.rivals))
            for key, refusal in refused.items()
            if key not in held
        )
        with connection:
            connection.executemany("DELETE FROM inferences WHERE key = ?", ([key] for key in removed))
            connection.executemany("DELETE FROM refusals WHERE key = ?", ([key] for key in held - refused.keys()))
            connection.executemany(_insert("inferences", f"key, {_COLUMNS}"), new_inferences)
            connection.executemany(_insert("refusals", f"key, {_COLUMNS}, why, rivals"), new_refusals)
        connection.executescript(_INDEXES)


def _insert(table: str, columns: str) -> str:
    parameters = ", ".join("?" for _ in columns.split(","))
    return f"INSERT INTO {table} ({columns}) VALUES ({parameters})"


def _row(guess: Inference) -> tuple[Any, ...]:
    """In the order of `_COLUMNS`."""
    evidence = _join(guess.evidence)
    follows_from = _join([guess.follows_from]) if guess.follows_from else ""
    return (*guess.triple, guess.confidence, guess.task, guess.method, guess.reason, evidence, guess.run, follows_from)


def _inference(s: Term, p: Term, o: Term, confidence: float, *texts: str) -> Inference:
    task, method, reason, evidence, run, premise = texts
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
