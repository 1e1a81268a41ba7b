"""The guesses of a generation as a stream of bytes, most confident first."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name

from kgcomplete.exchange.selection import Selection, why_outdated
from kgcomplete.model.errors import KgcompleteError, RequestError
from kgcomplete.model.view import PLAUSIBLE, View
from kgcomplete.model.wikidata import as_property
from kgcomplete.query.names import resolve
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters

log = logging.getLogger("kgcomplete")


@dataclass(frozen=True, slots=True)
class Format:
    media_type: str
    extension: str
    writer: str  # "module:function", from a Selection to pieces of text. It is imported only when used.


FORMATS = {
    "tsv": Format("text/tab-separated-values", "tsv", "tables:write_tsv"),
    "csv": Format("text/csv", "csv", "tables:write_csv"),
    "nquads": Format("application/n-quads", "nq", "rdf:write_nquads"),
    "reified": Format("text/turtle", "ttl", "rdf:write_reified"),
    "rdf12": Format("text/turtle; version=1.2", "ttl", "rdf:write_rdf12"),
    "owl": Format("application/rdf+xml", "owl", "owl:write_owl"),
    "ntriples": Format("application/n-triples", "nt", "rdf:write_ntriples"),
    "robot": Format("text/tab-separated-values", "tsv", "robot:write_robot"),
    "kgcl": Format("text/plain", "kgcl", "kgcl:write_kgcl"),
}


def export(
    generation: Generation,
    format: str = "tsv",
    *,
    min_confidence: float = PLAUSIBLE,
    predicate: str | None = None,
    direct: bool = False,
    accepted: bool = False,
    since: str | Path | bytes | None = None,
) -> Iterator[bytes]:
    """`since` is an earlier export, or its path. A bad request raises here, before any byte is written."""
    if format not in FORMATS:
        raise RequestError(f"{format!r} is not an export format. Use {', '.join(FORMATS)}.")
    View(threshold=min_confidence)  # It checks the threshold.
    wanted = None if predicate is None else as_property(resolve(generation, predicate))
    if wanted and wanted not in generation.terms:
        log.warning("No source mentions %s.", wanted)
    selection = Selection(generation, Filters(min_confidence, predicate=wanted, direct=direct), accepted)
    if not accepted and (problem := why_outdated(generation)):
        log.warning(problem)
    if since is None:
        return write(selection, format)
    if format not in ("tsv", "csv") or accepted:
        raise RequestError("Changes since an earlier export are listed as tsv or csv, and not for accepted facts.")
    from kgcomplete.exchange.changes import write_changes

    return _chunks(write_changes(selection, since, format), selection)


def write(selection: Selection, format: str) -> Iterator[bytes]:
    writer = resolve_name(f"{__package__}.{FORMATS[format].writer}")
    return _chunks(writer(selection), selection)


def format_for(path: Path) -> str:
    """By its extension. Of the formats that share one, the first."""
    names = {f".{format.extension}": name for name, format in reversed(FORMATS.items())}
    suffix = path.suffix.lower()
    if suffix not in (*names, ".txt", ""):
        raise RequestError(f"No format has the extension {suffix}. Use {', '.join(sorted(names))}, or name a format.")
    return names.get(suffix, "tsv")


def _chunks(pieces: Iterator[str], selection: Selection) -> Iterator[bytes]:
    """Holding the selection keeps its generation on disk until the last byte is read."""
    while some := list(islice(pieces, 500)):
        yield "".join(some).encode()


def save(chunks: Iterable[bytes], path: Path) -> None:
    """Writes the whole file, or leaves it as it was."""
    try:
        if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
            with path.open("wb") as stream:
                stream.writelines(chunks)
            return
        target = path.resolve()
        partial = target.with_name(f".export-{os.urandom(4).hex()}")
        try:
            with partial.open("wb") as stream:
                if target.exists():
                    partial.chmod(target.stat().st_mode)
                stream.writelines(chunks)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise KgcompleteError(f"{path} cannot be written: {error.strerror}.") from None
