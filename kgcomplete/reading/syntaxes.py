"""Which reader a source needs. Extensions such as .owl say little, so the first statement decides."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Literal

from pyoxigraph import RdfFormat

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.reading.conditionals import read_conditionals
from kgcomplete.reading.content import Content
from kgcomplete.reading.rdf import read_rdf
from kgcomplete.reading.tables import read_table

Reader = Callable[[Content], Document]


def _rdf(*syntaxes: RdfFormat) -> Reader:
    return lambda content: read_rdf(content, *syntaxes)


# libxml2 and Horned-OWL are imported only for the files that need them.
def _xml(content: Content) -> Document:
    from kgcomplete.reading.xml import read_xml

    return read_xml(content)


def _owl(serialisation: Literal["ofn", "omn", "obo"], content: Content) -> Document:
    from kgcomplete.reading.owl import read_owl

    return read_owl(content, serialisation)


_TURTLE = _rdf(RdfFormat.TURTLE, RdfFormat.TRIG)
_BY_EXTENSION: dict[str, Reader] = {
    "nt": _rdf(RdfFormat.N_TRIPLES),
    "nq": _rdf(RdfFormat.N_QUADS),
    "ttl": _TURTLE,
    "trig": _rdf(RdfFormat.TRIG),
    "jsonld": _rdf(RdfFormat.JSON_LD),
    "owx": _xml,
    "ofn": partial(_owl, "ofn"),
    "omn": partial(_owl, "omn"),
    "obo": partial(_owl, "obo"),
    "sel": read_conditionals,
    "tsv": read_table,
    "csv": read_table,
}
#: The files of a folder that are read.
EXTENSIONS = (*_BY_EXTENSION, "owl", "rdf", "rdfs", "xml", "n3")

_MEDIA_TYPES = {
    "application/n-triples": "nt",
    "application/n-quads": "nq",
    "text/turtle": "ttl",
    "application/trig": "trig",
    "application/ld+json": "jsonld",
    "text/tab-separated-values": "tsv",
    "text/csv": "csv",
}

#: The first match wins. Comments and empty lines are skipped first.
_BY_BEGINNING: dict[str, Reader] = {
    r"<\?xml|<!|<[\w.:-]+\s": _xml,
    r"(Prefix|Ontology)\s*\(": _BY_EXTENSION["ofn"],
    r"(Prefix|Ontology):\s": _BY_EXTENSION["omn"],
    r"(format-version|data-version|ontology):\s|\[(Term|Typedef|Instance)]": _BY_EXTENSION["obo"],
    r'(\[\s*)?\{\s*"': _BY_EXTENSION["jsonld"],
    # Prefixes and comments, and then "(D | C)[".
    r"(?i)(@?prefix\b.*+\s*+|#.*+\s*+)*+\(.*\|.*\)\s*+\[": read_conditionals,
    # IRIs in cells: like N-Triples, but with a separator or without the full stop.
    r"<[^\t\n]*+\t[^\t\n]++\t[^\t\n]*[^\s.;,] *(\n|$)|<[^>]*>[,;]": read_table,
    r"<|_:": _rdf(RdfFormat.N_TRIPLES, RdfFormat.N_QUADS, RdfFormat.TURTLE, RdfFormat.TRIG),
    r"(?i)@?(prefix\s+\S*:|base\s*<|version\s*['\"]|graph\s+<)|[\[{]": _TURTLE,
    # One of the first lines has the same separator twice.
    r"(.*+\n){0,10}?[^\n]*?([\t,;|]).*\2": read_table,
}


def extension_of(filename: str) -> str:
    return PurePath(re.sub(r"\.(gz|bz2|xz)$", "", filename.lower())).suffix[1:]


def reader_for(content: Content, filename: str, media_type: str | None = None) -> Reader:
    extension = _MEDIA_TYPES.get((media_type or "").partition(";")[0].strip().lower()) or extension_of(filename)
    if extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension]
    beginning = content.data[: 1 << 16].decode(content.encoding, "replace")
    beginning = re.sub(r"\A(\s|#.*)*+", "", re.sub(r"\r\n?", "\n", beginning))[:8192]
    if re.match(r"(?is)(<\?xml.*?>\s*)?<(!doctype )?html\b", beginning):
        raise InputError(content.name, "this is a web page. Download the raw file.", 1)
    for pattern, reader in _BY_BEGINNING.items():
        if re.match(pattern, beginning):
            return reader
    cause = "this is not RDF, OWL, OBO, conditionals or a table with three columns." if beginning else "it is empty."
    raise InputError(content.name, cause, 1)
