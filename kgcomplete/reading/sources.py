"""One source, from its bytes to a Document."""

import hashlib
import logging
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from kgcomplete.model.document import DEFAULT_GRAPH, Document
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.terms import is_iri
from kgcomplete.model.triples import Ids, Mask
from kgcomplete.model.vocabulary import NAMES, PREFIXES, TYPE, term
from kgcomplete.reading.conditionals import read_rdf_conditionals
from kgcomplete.reading.content import Content, unpack
from kgcomplete.reading.prefixes import Lenders
from kgcomplete.reading.rdf import is_absolute
from kgcomplete.reading.syntaxes import Reader, extension_of, reader_for
from kgcomplete.reading.tables.kinds import read_table

if TYPE_CHECKING:
    import rdflib

log = logging.getLogger("kgcomplete")


@dataclass(frozen=True)
class ReadOptions:
    """How the user wants sources to be read."""

    base: str | None = None  # Of relative IRIs and of a table's bare names.
    records: bool = False  # Whether tables have one thing a row.
    id_column: str | None = None  # The heading of the column that names those things.


@dataclass(frozen=True)
class Unparsed:
    """A source that is unpacked, and whose syntax is known."""

    content: Content
    reader: Reader
    packing: str

    @property
    def is_table(self) -> bool:
        return self.reader is read_table

    def parse(self, lenders: Lenders | None = None) -> Document:
        try:
            document = self.reader(replace(self.content, lenders=lenders or Lenders()))
        except MemoryError as error:  # How Oxigraph's parser reports a term that outgrows its buffer.
            if "buffer" not in str(error):
                raise
            raise InputError(self.content.name, "one of its terms is longer than 16 MiB, which is the limit.") from None
        syntax = f"{document.syntax}, {self.packing}" if self.packing else document.syntax
        return finish(replace(document, syntax=syntax), self.content.names)


def recognise(
    data: bytes, name: str, options: ReadOptions, *, filename: str | None = None, media_type: str | None = None
) -> Unparsed:
    """The syntax follows from the media type, else the extension of `filename` or `name`, else the content."""
    base = options.base
    if base is not None and not is_absolute(base):
        raise RequestError(f"The base {base!r} is not an absolute IRI, such as http://example.org/.")
    data, packing = unpack(data, name)
    content = Content(
        name,
        data,
        base=base or Path("/", name).as_uri(),
        names=base or NAMES,
        records=options.records,
        id_column=options.id_column,
    )
    filename = filename or name
    # Two columns are enough for records, and too few to tell a table by its content.
    if options.records and not media_type and extension_of(filename) in ("", "txt"):
        return Unparsed(content, read_table, packing)
    return Unparsed(content, reader_for(content, filename, media_type), packing)


def read_bytes(
    data: bytes,
    name: str,
    *,
    media_type: str | None = None,
    filename: str | None = None,
    lenders: Lenders | None = None,
    **options: Any,
) -> Document:
    """One source by itself. The `options` are those of `ReadOptions`."""
    return recognise(data, name, ReadOptions(**options), filename=filename, media_type=media_type).parse(lenders)


def name_by_content(kind: str, data: bytes) -> str:
    """For a source with no name of its own, so that it never replaces another."""
    return f"{kind} {hashlib.sha256(data).hexdigest()[:8]}"


def read_graph(graph: "rdflib.Graph", name: str | None = None) -> Document:
    """An rdflib graph, or a dataset with its named graphs."""
    syntax = "nquads" if graph.context_aware else "nt"
    try:
        lines = graph.serialize(format=syntax, encoding="utf-8").splitlines(keepends=True)
    except Exception as error:  # What rdflib raises for a term that it cannot write.
        raise InputError(name or "rdflib graph", str(error)) from None
    # rdflib's order and its blank node labels change from one process to the next.
    lines.sort(key=lambda line: re.sub(rb"_:\w+", b"", line))
    data = b"".join(lines).replace(b" <urn:x-rdflib:default> .\n", b" .\n")
    name = name or name_by_content("rdflib graph", data)
    prefixes = {prefix: str(iri) for prefix, iri in graph.namespaces() if f"<{iri}".encode() in data}
    return replace(read_bytes(data, name, media_type="application/n-quads"), syntax="rdflib graph", prefixes=prefixes)


def finish(document: Document, base: str = NAMES) -> Document:
    """Checks what was parsed, and adds what it says of itself: its IRIs, imports and conditionals."""
    names, quads = document.terms, document.quads
    for graph in np.unique(quads[quads[:, 3] != DEFAULT_GRAPH, 3]).tolist():
        if names[graph].startswith(f"<{PREFIXES['kgc']}"):
            raise InputError(
                document.name, f"the graph {names[graph]} is kgcomplete's own; a source cannot write to it."
            )
    if not len(quads) and not document.conditionals:
        log.warning("%s holds no statements.", document.name)

    def having(column: int, name: str) -> Mask:
        return np.equal(quads[:, column], names.index(name) if name in names else -1)

    def iris(*ids: Ids) -> tuple[str, ...]:
        return tuple(sorted({names[id][1:-1] for id in np.concatenate(ids) if is_iri(names[id])}))

    declared = quads[having(1, TYPE) & having(2, term("owl:Ontology")), 0]
    return replace(
        document,
        conditionals=document.conditionals or read_rdf_conditionals(document, base),
        prefixes={prefix: iri for prefix, iri in document.prefixes.items() if is_absolute(iri)},
        imports=iris(quads[having(1, term("owl:imports")), 2]),
        ontologies=iris(declared, quads[having(1, term("owl:versionIRI")), 2]),
    )
