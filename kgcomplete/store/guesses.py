"""Scored guesses as columns. Every write checks them all, and makes objects only of those that it changes."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.inference import Arrays, Inference, Run
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Ids, Mask, Triples
from kgcomplete.store import arrays

Keys = NDArray[np.int64]


def key_of(*texts: object) -> int:
    """A hash of 62 bits: SQLite can use it as a row's id, even after a count is added to it."""
    return int.from_bytes(hashlib.blake2b(repr(texts).encode(), digest_size=8).digest()) >> 2


@dataclass(frozen=True, eq=False)
class Guesses:
    terms: list[Term]
    rows: Triples  # Places in `terms`. Each guess's triple is followed by those of its evidence.
    cited: Ids  # How many triples of evidence each has.
    confidences: NDArray[np.float64]
    tasks: list[str]
    methods: list[str]
    reasons: list[str]
    runs: list[str]
    keys: Keys  # Stored guesses have the same key only if they are the same in every way.
    quotes_unloaded: Mask  # Whether its reason quotes text that has since left the sources.

    @classmethod
    def of(cls, guesses: Sequence[Inference]) -> Self:
        numbers: dict[Term, int] = {}
        terms = chain.from_iterable(triple for guess in guesses for triple in (guess.triple, *guess.evidence))
        rows = np.fromiter((numbers.setdefault(term, len(numbers)) for term in terms), np.int32).reshape(-1, 3)
        return cls(
            list(numbers),
            rows,
            np.array([len(guess.evidence) for guess in guesses], np.int32),
            np.array([guess.confidence for guess in guesses]),
            [guess.task for guess in guesses],
            [guess.method for guess in guesses],
            [guess.reason for guess in guesses],
            [guess.run for guess in guesses],
            np.arange(len(guesses)),
            np.zeros(len(guesses), bool),
        )

    def save(self, path: Path) -> None:
        texts = {"terms": self.terms, "methods": self.methods, "reasons": self.reasons}
        numbers: Arrays = {"triples": self.rows.ravel(), "evidence": self.cited, "confidences": self.confidences}
        numbers["quotes_unloaded"] = self.quotes_unloaded
        arrays.save(path, numbers | {name: arrays.pack(column) for name, column in texts.items()})

    @classmethod
    def load(cls, path: Path, run: Run) -> Self:
        saved = arrays.load(path)
        count = len(saved["evidence"])
        quotes_unloaded = saved.pop("quotes_unloaded", np.zeros(count, bool))  # Format 1 lacks it.
        checksums = [zlib.crc32(column.data) for column in saved.values()]
        return cls(
            arrays.unpack(saved["terms"]),
            saved["triples"].reshape(-1, 3),
            saved["evidence"],
            saved["confidences"],
            [run.task] * count,
            arrays.unpack(saved["methods"]),
            arrays.unpack(saved["reasons"]),
            [run.id] * count,
            key_of(run.id, run.task, checksums) + np.arange(count),
            quotes_unloaded,
        )

    def __add__(self, other: "Guesses") -> "Guesses":
        return Guesses(
            self.terms + other.terms,
            np.concatenate([self.rows, other.rows + len(self.terms)]),
            np.concatenate([self.cited, other.cited]),
            np.concatenate([self.confidences, other.confidences]),
            self.tasks + other.tasks,
            self.methods + other.methods,
            self.reasons + other.reasons,
            self.runs + other.runs,
            np.concatenate([self.keys, other.keys]),
            np.concatenate([self.quotes_unloaded, other.quotes_unloaded]),
        )

    def with_reason(self, reason: str, where: Mask) -> "Guesses":
        reasons, keys = list(self.reasons), self.keys.copy()
        for place in np.flatnonzero(where).tolist():
            reasons[place] = reason
            keys[place] = key_of(keys.item(place), reason)
        return replace(self, reasons=reasons, keys=keys)

    def __len__(self) -> int:
        return len(self.cited)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """The row of each guess's own triple."""
        lengths = self.cited + 1
        return np.cumsum(lengths, dtype=np.int64) - lengths

    def __getitem__(self, n: int) -> Inference:
        start = self.starts.item(n)
        rows = self.rows[start : start + 1 + self.cited.item(n)].tolist()
        terms = self.terms
        triple, *evidence = [(terms[s], terms[p], terms[o]) for s, p, o in rows]
        confidence = self.confidences.item(n)
        return Inference(
            triple, confidence, self.tasks[n], self.methods[n], self.reasons[n], tuple(evidence), self.runs[n]
        )
