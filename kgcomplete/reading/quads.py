"""Statements become numbered terms. Only the distinct terms are looked at in Python, which is what makes it fast."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice

import numpy as np
import pyoxigraph as ox

from kgcomplete.model.document import DEFAULT_GRAPH
from kgcomplete.model.literals import would_pass_for_valid
from kgcomplete.model.terms import Term
from kgcomplete.model.triples import Ids

#: A line as dumps write it: a subject, a predicate, and the rest. Every line that Oxigraph writes has this shape.
#: The last group takes all that remains after a line of another shape, which keeps the search linear.
_PLAIN_LINE = re.compile(rb'(<[^>]*+>|_:[^\s<#"]++)[ \t](<[^>]*+>)[ \t]([^\n]++)\s*+|(.+)', re.DOTALL)
_BLOCK_BYTES = 1 << 20
_BLOCK_QUADS = 10_000
_SOURCE_MARK = "\0"  # Stands for the source's digest in blank node labels. N-Triples escapes it everywhere else.


class IrregularLinesError(Exception):
    """The text needs the full parser, which either reads it or names the fault."""


def number_quads(quads: Iterable[ox.Quad]) -> tuple[list[Term], Ids]:
    stream = iter(quads)
    blocks = iter(lambda: ox.serialize(islice(stream, _BLOCK_QUADS), format=ox.RdfFormat.N_QUADS) or b"", b"")
    return _number(blocks, ox.RdfFormat.N_QUADS)


def number_statements(lines: Iterable[str]) -> tuple[list[Term], Ids]:
    """Valid lines of N-Quads, written with single spaces."""
    stream = iter(lines)
    return _number(iter(lambda: "".join(islice(stream, _BLOCK_QUADS)).encode(), b""), ox.RdfFormat.N_QUADS)


def number_lines(data: bytes, syntax: ox.RdfFormat) -> tuple[list[Term], Ids]:
    """N-Triples or N-Quads, without parsing a term each time that it occurs."""
    try:
        return _number(_whole_lines(data), syntax)
    except (SyntaxError, MemoryError) as error:
        raise IrregularLinesError from error


def _whole_lines(data: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + _BLOCK_BYTES) + 1 or len(data)
        yield data[start:end].replace(b"\r", b"\n")
        start = end


def _number(blocks: Iterable[bytes], syntax: ox.RdfFormat) -> tuple[list[Term], Ids]:
    """The distinct terms and quads of blocks of whole lines."""
    heads: defaultdict[bytes, int] = defaultdict(count().__next__)  # Subjects and predicates.
    rests: defaultdict[bytes, int] = defaultdict(count().__next__)  # An object, perhaps a graph, and the full stop.
    rows = [np.empty((0, 3), np.int32)]
    for block in blocks:
        parts = _PLAIN_LINE.split(block.lstrip())  # For each line: the text before it, and its four groups.
        if any(parts[4::5]):
            raise IrregularLinesError
        subjects = map(heads.__getitem__, parts[1::5])
        predicates = map(heads.__getitem__, parts[2::5])
        ends = map(rests.__getitem__, parts[3::5])
        rows.append(np.stack([np.fromiter(column, np.int32) for column in (subjects, predicates, ends)], axis=1))

    head_count = len(heads)
    spellings = chain(_drained(heads, b"<a:> <a:> %b .\n"), _drained(rests, b"<a:> <a:> %b\n"))
    # Oxigraph checks each distinct spelling once, as the object of a dummy statement, and makes it canonical.
    names, places = _name(chain.from_iterable(ox.parse(lines, syntax) for lines in spellings))
    first, second, rest = np.concatenate(rows).T
    del rows
    quads = np.column_stack([places[first, 0], places[second, 0], places[head_count + rest]])
    del first, second, rest
    quads = _sorted_without_repeats(quads)
    if any(_SOURCE_MARK in name for name in names):
        digest = hashlib.sha256("\n".join(names).encode() + quads.tobytes()).hexdigest()[:12]
        names = [name.replace(_SOURCE_MARK, digest) for name in names]
    return names, quads


def _drained(spellings: dict[bytes, int], statement: bytes) -> Iterator[bytes]:
    """Each in a statement, a block at a time. They are let go as they are read, which makes room for their names."""
    waiting = list(reversed(spellings))
    spellings.clear()
    while block := waiting[-_BLOCK_QUADS:]:
        del waiting[-_BLOCK_QUADS:]
        yield b"".join([statement % spelling for spelling in reversed(block)])


def _sorted_without_repeats(quads: Ids) -> Ids:
    quads = quads[np.lexsort(quads.T[::-1])]
    is_new = np.ones(len(quads), bool)
    is_new[1:] = (quads[1:] != quads[:-1]).any(axis=1)
    return quads[is_new]


def _name(quads: Iterable[ox.Quad]) -> tuple[list[Term], Ids]:
    """The distinct terms, and the places among them of each quad's object and graph."""
    blanks: defaultdict[str, int] = defaultdict(count().__next__)

    def name(term: object) -> Term:
        if isinstance(term, ox.BlankNode):
            return f"_:b{_SOURCE_MARK}n{blanks[term.value]}"
        if isinstance(term, ox.Triple):
            return f"<<( {name(term.subject)} {term.predicate} {name(term.object)} )>>"
        text = str(term)
        return _as_stored(term) if text[-1] == ">" and isinstance(term, ox.Literal) else text

    names: defaultdict[Term, int] = defaultdict(count().__next__)
    default = ox.DefaultGraph()
    places = (
        (names[name(quad.object)], DEFAULT_GRAPH if quad.graph_name == default else names[name(quad.graph_name)])
        for quad in quads
    )
    table = np.fromiter(chain.from_iterable(places), np.int32).reshape(-1, 2)
    return list(names), table


def _as_stored(literal: ox.Literal) -> Term:
    """The database keeps numbers and dates by value, so that "01"^^xsd:int comes back as "1"^^xsd:integer."""
    if would_pass_for_valid(str(literal)):
        return str(literal)
    store = ox.Store()
    store.add(ox.Quad(literal.datatype, literal.datatype, literal))
    return str(next(iter(store)).object)
