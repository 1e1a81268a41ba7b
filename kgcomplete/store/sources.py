"""A source on disk: its terms and quads as arrays, and its conditionals as JSON."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from kgcomplete.model.document import Document
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import Ids, Terms, TripleSet
from kgcomplete.store import arrays

SUFFIXES = ("npz", "json")


def save(folder: Path, document: Document, background: bool) -> str:
    """Returns the digest, after which the files are named."""
    conditionals, terms = _conditionals(document), arrays.pack(document.terms)
    hashed = hashlib.sha256(f"{background}{conditionals}{len(terms)}".encode())
    hashed.update(terms.data)
    hashed.update(document.quads.astype("<i4", order="C", copy=False).ravel().data)
    digest = hashed.hexdigest()
    (folder / "new.json").write_text(conditionals, encoding="utf-8")
    arrays.save(folder / "new.npz", {"terms": terms, "quads": document.quads})
    for suffix in SUFFIXES:
        (folder / f"new.{suffix}").replace(folder / f"{digest}.{suffix}")
    return digest


def holds(folder: Path, digest: str, document: Document) -> bool:
    """Whether the source with this digest, however an earlier format computed that, is just this document."""
    if not all((folder / f"{digest}.{suffix}").exists() for suffix in SUFFIXES):
        return False
    terms, quads = load(folder, digest)
    conditionals = (folder / f"{digest}.json").read_text(encoding="utf-8")
    return np.array_equal(quads, document.quads) and (terms, conditionals) == (document.terms, _conditionals(document))


def _conditionals(document: Document) -> str:
    return json.dumps([asdict(conditional) for conditional in document.conditionals], ensure_ascii=False)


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
