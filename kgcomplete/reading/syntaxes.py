"""Which reader a source needs. Extensions such as .owl say little, so the first statement decides."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import PurePath

from pyoxigraph import RdfFormat

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.reading.conditionals import read_conditionals
from kgcomplete.reading.content import Content
from kgcomplete.reading.rdf import read_rdf
from kgcomplete.reading.tables.kinds import read_table

Reader = Callable[[Content], Document]


def _rdf(*syntaxes: RdfFormat) -> Reader:
    return lambda content: read_rdf(content, *syntaxes)


def _on_demand(module: str, function: str) -> Reader:
    """A reader that is imported only for the files that need it."""

    def read(content: Content) -> Document:
        reader: Reader = getattr(import_module(f"kgcomplete.reading.{module}"), function)
        return reader(content)

    return read


_XML = _on_demand("xml", "read_xml")
_TURTLE = _rdf(RdfFormat.TURTLE, RdfFormat.TRIG)
_BY_EXTENSION: dict[str, Reader] = {
    "nt": _rdf(RdfFormat.N_TRIPLES),
    "nq": _rdf(RdfFormat.N_QUADS),
    "ttl": _TURTLE,
    "trig": _rdf(RdfFormat.TRIG),
    "jsonld": _rdf(RdfFormat.JSON_LD),
    "owx": _XML,
    "ofn": _on_demand("owl.functional", "read_functional"),
    "omn": _on_demand("owl.manchester", "read_manchester"),
    "obo": _on_demand("owl.obo", "read_obo"),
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

#: Comments and any lines of a header, and then a line that only OBO has.
_OBO_BEGINNING = r"((!.*+|[a-z_-]++: .*+)\s*+)*?((format-version|data-version|ontology):|\[(Term|Typedef|Instance)])"
_ONTOLOGIES_BY_BEGINNING: dict[str, Reader] = {
    r"<\?xml|<!|<[\w.:-]+\s": _XML,
    r"(Prefix|Ontology)\s*\(": _BY_EXTENSION["ofn"],
    r"(Prefix|Ontology):(\s|<)": _BY_EXTENSION["omn"],
    _OBO_BEGINNING: _BY_EXTENSION["obo"],
}
#: The first match wins. Comments and empty lines are skipped first.
_BY_BEGINNING: dict[str, Reader] = {
    **_ONTOLOGIES_BY_BEGINNING,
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


def reader_for(content: Content, filename: str, media_type: str | None) -> Reader:
    extension = _MEDIA_TYPES.get((media_type or "").partition(";")[0].strip().lower()) or extension_of(filename)
    is_ontology = extension in ("owx", "ofn", "omn", "obo")  # Editors save any syntax under the name that a file had.
    if extension in _BY_EXTENSION and not is_ontology:
        return _BY_EXTENSION[extension]
    beginning = content.data[: 1 << 16].decode(content.encoding, "replace")
    beginning = re.sub(r"\A(\s|#.*)*+", "", re.sub(r"\r\n?", "\n", beginning))[:8192]
    if re.match(r"(?is)(<\?xml.*?>\s*)?<(!doctype )?html\b", beginning):
        raise InputError(content.name, "this is a web page. Download the raw file.", 1)
    for pattern, reader in (_ONTOLOGIES_BY_BEGINNING if is_ontology else _BY_BEGINNING).items():
        if re.match(pattern, beginning):
            return reader
    if is_ontology and beginning:
        return _BY_EXTENSION[extension]
    cause = "this is not RDF, OWL, OBO, conditionals or a table with three columns." if beginning else "it is empty."
    raise InputError(content.name, cause, 1)
