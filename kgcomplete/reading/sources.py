"""One source, from its bytes to a Document."""

import hashlib
import logging
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kgcomplete.model.document import DEFAULT_GRAPH, Document
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.terms import is_iri
from kgcomplete.model.triples import Ids, Mask
from kgcomplete.model.vocabulary import NAMES, PREFIXES, TYPE, term
from kgcomplete.reading.conditionals import read_rdf_conditionals
from kgcomplete.reading.content import Content, unpack
from kgcomplete.reading.rdf import is_absolute
from kgcomplete.reading.syntaxes import reader_for

if TYPE_CHECKING:
    import rdflib

log = logging.getLogger("kgcomplete")


def read_bytes(
    data: bytes,
    name: str,
    *,
    media_type: str | None = None,
    base: str | None = None,
    filename: str | None = None,
    prefixes: Mapping[str, str] | None = None,
) -> Document:
    """The syntax follows from the media type, else the extension of `filename` or `name`, else the content."""
    if base is not None and not is_absolute(base):
        raise RequestError(f"The base {base!r} is not an absolute IRI, such as http://example.org/.")
    data, packing = unpack(data, name)
    content = Content(name, data, base or Path("/", name).as_uri(), base or NAMES, prefixes or {})
    document = reader_for(content, filename or name, media_type)(content)
    return finish(replace(document, syntax=", ".join(filter(None, (document.syntax, packing)))))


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


def finish(document: Document) -> Document:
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
        conditionals=document.conditionals or read_rdf_conditionals(document),
        prefixes={prefix: iri for prefix, iri in document.prefixes.items() if is_absolute(iri)},
        imports=iris(quads[having(1, term("owl:imports")), 2]),
        ontologies=iris(declared, quads[having(1, term("owl:versionIRI")), 2]),
    )
