"""The text syntaxes of RDF, which Oxigraph parses."""

import logging
import re
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from itertools import islice

import pyoxigraph as ox

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.reading.content import Content
from kgcomplete.reading.quads import IrregularLinesError, number_lines, number_quads

log = logging.getLogger("kgcomplete")

_STRING = rb'"(?:[^"\\]|\\.)*+"?'
_JSON_BRACKETS = re.compile(_STRING + rb"|([][{}])", re.DOTALL)
_TRIPLE_TERM_BRACKETS = re.compile(
    rb'"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?|' + rb"'''(?:[^'\\]|\\.|'(?!''))*+(?:''')?|"
    + _STRING + rb"|'(?:[^'\\]|\\.)*+'?|<[^<>\s]*+>|#[^\r\n]*|\\.|([(){}])",
    re.DOTALL,
)  # fmt: skip
_REMOTE_CONTEXT = re.compile(rb'"@(?:context|import)"\s*:\s*\[?\s*"')


def read_rdf(content: Content, *syntaxes: ox.RdfFormat) -> Document:
    """In the first of the syntaxes that fits. If none does, the error is that of the one that got furthest."""
    data = content.utf8()
    errors = []
    if ox.RdfFormat.JSON_LD in syntaxes:
        content.limit_nesting(_JSON_BRACKETS)
    elif b"<<" in data:
        content.limit_nesting(_TRIPLE_TERM_BRACKETS)
    for syntax in syntaxes:
        if syntax in (ox.RdfFormat.N_TRIPLES, ox.RdfFormat.N_QUADS):
            with suppress(IrregularLinesError):
                return Document(content.name, syntax.name, *number_lines(data, syntax))
        try:
            parser = ox.parse(data, syntax, base_iri=content.base)
            document = Document(content.name, syntax.name, *number_quads(parser), prefixes=parser.prefixes)
            if syntax == ox.RdfFormat.JSON_LD:
                _report_dropped(content, document)
            return document
        except SyntaxError as error:
            errors.append(_explain(error, content, syntax))
    raise max(errors, key=lambda error: error.line or 0)


def _report_dropped(content: Content, document: Document) -> None:
    """The standard has parsers drop, without a word, each statement with a bad IRI or a key that is not defined."""
    is_empty = not len(document.quads)
    if is_empty and re.search(rb'"(graphs|nodes)"\s*:\s*\[', content.utf8()):
        cause = "this is OBO Graphs JSON, or like it, and not JSON-LD. Load the ontology's .owl or .obo file"
        raise InputError(content.name, f"{cause}, which `robot convert` can make from this one.")
    with suppress(SyntaxError):
        quads = ox.parse(content.utf8(), ox.RdfFormat.JSON_LD, base_iri=content.base, lenient=True)
        iris = {term.value for quad in quads for term in quad if isinstance(term, ox.NamedNode)}
        if bad := sorted(iri for iri in iris if not is_absolute(iri)):
            cause = f"{len(bad)} keys or IRIs are invalid or not in the context, such as {bad[0][:100]!r}"
            if is_empty:
                raise InputError(content.name, f"as JSON-LD, it states nothing: {cause}.")
            log.warning("%s: %s. JSON-LD leaves out their statements.", content.name, cause)


def is_absolute(iri: str) -> bool:
    try:
        ox.NamedNode(iri)
    except ValueError:
        return False
    return True


def _explain(error: SyntaxError, content: Content, syntax: ox.RdfFormat) -> InputError:
    if "LoadDocumentCallback" in error.msg:
        remote = _REMOTE_CONTEXT.search(content.data)
        cause = "the JSON-LD context is in another document, and nothing is fetched. Paste it into this file."
        return content.error(cause, offset=remote.start() if remote else 0)
    cause = re.sub(r"^Parser error (at|between) line .*?: ", "", error.msg)
    lines = TextIOWrapper(BytesIO(content.data), content.encoding, "replace")
    line = next(islice(lines, (error.lineno or 1) - 1, None), "")
    column = (error.offset or 1) - 1
    near = line[max(column - 20, 0) : column + 40].strip() if error.lineno else ""
    place = f", near {near!r}" if near else ""
    return InputError(content.name, f"invalid {syntax.name}{place}: {cause[:300]}", error.lineno)
