"""Which kind of table a source is: of triples, of records or of conditionals."""

import logging
import re
from unicodedata import normalize
from urllib.parse import unquote

import numpy as np

from kgcomplete.model.concepts import Conditional
from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.model.terms import Term
from kgcomplete.reading.cells import TITLE_ROWS, Row, is_decoration, split_rows
from kgcomplete.reading.conditionals import read_conditional_table
from kgcomplete.reading.content import Content
from kgcomplete.reading.names import cell_namer, concept_namer
from kgcomplete.reading.prefixes import TablePrefixes
from kgcomplete.reading.quads import number_quads, number_statements
from kgcomplete.reading.tables.headers import find_header, is_standard_header
from kgcomplete.reading.tables.headless import IF_RECORDS
from kgcomplete.reading.tables.records import record_statements
from kgcomplete.reading.tables.sssom import split_metadata
from kgcomplete.reading.tables.triples import triple_statements

log = logging.getLogger("kgcomplete")


def declared_prefixes(content: Content) -> dict[str, str]:
    return split_metadata(content.text(), content.name)[0]


def read_table(content: Content) -> Document:
    source = content.name
    declared, text = split_metadata(content.text(), source)
    rows, separator = split_rows(text, source, least_columns=2 if content.records else 3)
    syntax = f"{separator}-separated table"
    prefixes = TablePrefixes(source, declared, content.lenders)
    name = cell_namer(prefixes, content.names)

    if _holds_records(rows, content):
        syntax += " of records"
        statements = record_statements(rows, content.id_column, name, source, separator)
    else:
        plain_rows = [row for row in rows if not is_decoration(row[1])]
        header = find_header(plain_rows)
        if not header or _has_headings(rows, "target", "given"):
            # Another source's empty prefix must not move this table's bare names.
            lent = TablePrefixes(source, declared | {"": content.names}, content.lenders)
            if (conditionals := _conditionals(rows, lent, content)) is not None:
                terms, quads = number_quads([])
                syntax += " of conditionals"
                return Document(source, syntax, terms, quads, conditionals, declared, borrowed=lent.borrowed)
        syntax += " with a header" if header else " without a header"
        statements = triple_statements(plain_rows, header, name, source)

    terms, quads = number_statements(statements)
    _report_unknown_prefix(terms, content)
    # The relation `stadium` beside the class `Stadium` is no slip.
    for places in (quads[:, 1], quads[:, [0, 2]]):
        _report_near_names([terms[place] for place in np.unique(places).tolist()], content)
    return Document(source, syntax, terms, quads, prefixes=declared, borrowed=prefixes.borrowed)


def _holds_records(rows: list[Row], content: Content) -> bool:
    """Edges and conditionals under their standard headers stay what they are, so one command can load them all."""
    if not content.records:
        return False
    if content.id_column and _has_headings(rows, content.id_column.lower()):
        return True
    return not (
        any(is_standard_header(cells) for _, cells in rows[:TITLE_ROWS])
        or _has_headings(rows, "target", "given", "probability")
        or _has_headings(rows, "target", "given", "lower", "upper")
    )


def _has_headings(rows: list[Row], *headings: str) -> bool:
    return any(set(headings) <= set(map(str.lower, cells)) for _, cells in rows[:TITLE_ROWS])


def _conditionals(rows: list[Row], prefixes: TablePrefixes, content: Content) -> tuple[Conditional, ...] | None:
    try:
        return read_conditional_table(rows, content.name, concept_namer(prefixes, content.names))
    except InputError as error:
        if _has_headings(rows, "target", "given"):
            raise
        raise InputError(error.source, f"{error.cause} {IF_RECORDS}", error.line) from None


def _report_unknown_prefix(terms: list[Term], content: Content) -> None:
    prefixed = re.compile(rf"<{re.escape(content.names)}([A-Za-z]\w*%3A[\w.-]+)>")
    if found := next(filter(None, map(prefixed.fullmatch, terms)), None):
        advice = "If it is a prefixed name, load this table together with a file that declares the prefix."
        log.warning("%s: '%s' is read as a plain name. %s", content.name, unquote(found[1]), advice)


def _report_near_names(terms: list[Term], content: Content) -> None:
    """Names that differ only in case, width or a final full stop are often a slip."""
    beginning = f"<{content.names}"
    spellings: dict[str, str] = {}
    for term in terms:
        if term.startswith(beginning):
            name = unquote(term[len(beginning) : -1])
            first = spellings.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
            if first != name:
                log.warning("%s: '%s' and '%s' are read as two names.", content.name, first[:60], name[:60])
                return
