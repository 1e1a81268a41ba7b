"""What `load` is given, read into documents. Nothing is written here."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from kgcomplete import reading
from kgcomplete.model.document import Document
from kgcomplete.model.errors import RequestError
from kgcomplete.reading.content import Content, bytes_of
from kgcomplete.store.directory import Store
from kgcomplete.store.places import places_of


def read_sources(
    store: Store,
    given: Sequence[Any],
    *,
    name: str | None = None,
    endpoint: str | None = None,
    query: str | Path | None = None,
    base: str | None = None,
    records: bool = False,
    id: str | None = None,
) -> list[Document]:
    """Each of `given` is a path, an rdflib graph or a document. The options are those of the command."""
    paths = [Path(source).expanduser() for source in given if isinstance(source, str | Path)]
    graphs = [source for source in given if not isinstance(source, str | Path)]
    if any(isinstance(graph, list | tuple | set | Iterator | None) for graph in graphs):
        raise RequestError("A source is a path or an rdflib graph. For several, write load(*paths).")
    if name and len(given) + bool(endpoint) > 1:
        raise RequestError("A name is for one source. Load them one at a time, or load their folder.")
    if len(graphs) > 1:
        raise RequestError("Load graphs one at a time, each under a name of its own.")
    if query is not None and not endpoint:
        raise RequestError("A query says what to read from another store. Name that with --endpoint.")
    construct = None if query is None else _query_text(query)

    in_memory = [graph if isinstance(graph, Document) else reading.read_graph(graph, name) for graph in graphs]
    lenders = _lenders(store, alongside=in_memory)
    documents = reading.read(*paths, name=name, lenders=lenders, base=base, records=records or bool(id), id_column=id)
    documents += in_memory
    if endpoint:
        documents.append(reading.read_endpoint(endpoint, name=name, query=construct))
    return documents


def read_upload(store: Store, data: bytes, name: str, media_type: str | None) -> Document:
    """A source that is sent to the server."""
    return reading.read_bytes(data, name, media_type=media_type, lenders=_lenders(store))


def _lenders(store: Store, alongside: Sequence[Document] = ()) -> reading.Lenders:
    sources = store.current().sources if store.newest() else []
    by_place = {place: source.name for source in sources for place in source.places}

    def former_names(name: str, path: str) -> list[str]:
        places = places_of(path, name, store.path) if path else ()
        return [by_place[place] for place in places if place in by_place]

    return reading.Lenders(
        alongside={document.name: document.prefixes for document in alongside},
        stored={source.name: source.prefixes for source in sources},
        earlier={source.name: source.borrowed for source in sources},
        former_names=former_names,
    )


def _query_text(query: str | Path) -> str:
    """Every CONSTRUCT has a brace, so anything else names a file."""
    if isinstance(query, str) and "{" in query:
        return query
    file = Path(query).expanduser()
    return Content(str(file), bytes_of(file)).text()
