"""Files, folders, rdflib graphs and other stores, read into Documents."""

from kgcomplete.reading.files import read
from kgcomplete.reading.prefixes import Lenders
from kgcomplete.reading.sources import read_bytes, read_graph
from kgcomplete.reading.stores.endpoint import read_endpoint

__all__ = ["Lenders", "read", "read_bytes", "read_endpoint", "read_graph"]
