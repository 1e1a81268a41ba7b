"""What `load` is given, read into documents. Nothing is written here."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from kgcomplete import reading
from kgcomplete.model.document import Document
from kgcomplete.model.errors import RequestError
from kgcomplete.store.directory import Store


def read_sources(
    store: Store, given: Sequence[Any], *, name: str | None, endpoint: str | None = None, base: str | None = None
) -> list[Document]:
    """Each of `given` is a path, an rdflib graph or a document."""
    paths = [Path(source).expanduser() for source in given if isinstance(source, str | Path)]
    graphs = [source for source in given if not isinstance(source, str | Path)]
    if any(isinstance(graph, list | tuple | set | Iterator | None) for graph in graphs):
        raise RequestError("A source is a path or an rdflib graph. For several, write load(*paths).")
    if name and len(given) + bool(endpoint) > 1:
        raise RequestError("A name is for one source. Load them one at a time, or load their folder.")
    if len(graphs) > 1:
        raise RequestError("Load graphs one at a time, each under a name of its own.")
    prefixes = store.current().prefixes if store.newest() else {}
    documents = reading.read(*paths, name=name, base=base, prefixes=prefixes)
    documents += [graph if isinstance(graph, Document) else reading.read_graph(graph, name) for graph in graphs]
    if endpoint:
        documents.append(reading.read_endpoint(endpoint, name=name))
    return documents
