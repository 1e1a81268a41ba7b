"""A source on disk: its terms and quads as arrays, and its conditionals as JSON."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from kgcomplete.model.document import Document
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import Ids, Terms, TripleSet
from kgcomplete.store import arrays

SUFFIXES = ("npz", "json")


def nquads(terms: Sequence[Term], quads: Ids, rows: int = 20_000) -> Iterator[bytes]:
    """Whole lines, a few megabytes at a time. Tabs part the terms, which never hold one."""
    if not len(quads):
        return
    line_end = len(terms)
    no_graph = b"\t"  # It comes last, since DEFAULT_GRAPH is -1.
    cells = np.array([*(f"{term}\t".encode() for term in terms), b".\n", no_graph], object)
    for start in range(0, len(quads), rows):
        lines = np.insert(quads[start : start + rows], 4, line_end, axis=1)
        yield b"".join(cells[lines.ravel()].tolist())


def save(folder: Path, document: Document, background: bool) -> str:
    """Returns the digest, after which the files are named."""
    conditionals = json.dumps([asdict(conditional) for conditional in document.conditionals], ensure_ascii=False)
    hashed = hashlib.sha256(f"{background}{conditionals}".encode())
    for lines in nquads(document.terms, document.quads):
        hashed.update(lines)
    digest = hashed.hexdigest()
    (folder / "new.json").write_text(conditionals, encoding="utf-8")
    arrays.save(folder / "new.npz", {"terms": arrays.pack(document.terms), "quads": document.quads})
    for suffix in SUFFIXES:
        (folder / f"new.{suffix}").replace(folder / f"{digest}.{suffix}")
    return digest


def load(folder: Path, digest: str) -> tuple[list[Term], Ids]:
    """A document's terms and quads."""
    saved = arrays.load(folder / f"{digest}.npz")
    return arrays.unpack(saved["terms"]), saved["quads"]


def finder(folder: Path, digest: str) -> Callable[[Triple], bool]:
    """Tells whether a document states a triple."""
    names, quads = load(folder, digest)
    terms = Terms(names, resources=0)
    stated = TripleSet(quads[:, :3])

    def states(triple: Triple) -> bool:
        subject, _, value = triple
        is_mentioned = subject in terms and value in terms  # Far quicker, where there are thousands of sources.
        return is_mentioned and bool(stated.contains(terms.encode([triple]))[0])

    return states
