"""A source that arrives as bytes, as the Graph Store Protocol sends it."""

from dataclasses import replace

from pyoxigraph import NamedNode

from kgcomplete.api.loading import read_upload
from kgcomplete.model.document import DEFAULT_GRAPH, Document
from kgcomplete.store.directory import Store


def uploaded_source(store: Store, name: str, content: bytes, media_type: str | None) -> Document:
    """For `load`. If the source is named by an IRI, its triples are also that named graph."""
    document = read_upload(store, content, name, media_type)
    try:
        graph = str(NamedNode(document.name))
    except ValueError:
        return document
    if not len(document.quads) or (document.quads[:, 3] != DEFAULT_GRAPH).any():
        return document
    terms = document.terms if graph in document.terms else [*document.terms, graph]
    quads = document.quads.copy()
    quads[:, 3] = terms.index(graph)
    return replace(document, terms=terms, quads=quads)
