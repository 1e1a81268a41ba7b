"""Exported tables, read back after a spreadsheet may have saved them."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import pyoxigraph as ox

from kgcomplete.exchange.tables import TRIPLE_COLUMNS
from kgcomplete.model.errors import InputError
from kgcomplete.model.terms import Term, Triple, is_iri, is_resource
from kgcomplete.reading.cells import cell_at, split_rows
from kgcomplete.reading.content import Content, bytes_of, unpack

_DECISIONS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "true"), "accept"),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false"), "reject"),
    **{decision: decision for decision in ("wrong", "right", "undo")},
}


def read_decisions(path: Path) -> list[tuple[Triple, str]]:
    """The triples of an exported table whose `decision` cell is filled, each with its decision."""
    decisions: dict[Triple, str] = {}
    for line, triple, cell in read_exported(path, "decision"):
        if not cell:
            continue
        decision = _DECISIONS.get(cell.lower())
        if not decision:
            cause = f"a decision is accept, reject, wrong, right, undo or empty, and not {cell[:60]!r}."
            raise InputError(str(path), cause, line)
        if decisions.setdefault(triple, decision) != decision:
            raise InputError(str(path), "an earlier row decides otherwise on the same triple.", line)
    return list(decisions.items())


def read_exported(table: Path | bytes, column: str, *, never: str = "") -> Iterator[tuple[int, Triple, str]]:
    """The line, the triple and one more cell of each row. `never` is a column that marks another kind of table."""
    name = name_of(table)
    data, _ = unpack(table if isinstance(table, bytes) else bytes_of(table.expanduser()), name)
    rows, _ = split_rows(Content(name, data, "").text(), name)
    wanted = (*TRIPLE_COLUMNS, column)
    headings = [[cell.lower() for cell in cells] for _, cells in rows[:10]]
    start = next((place for place, cells in enumerate(headings) if all(cells.count(c) == 1 for c in wanted)), None)
    if start is None:
        raise InputError(name, f"expected a header with the columns {', '.join(wanted)}, each once.", 1)
    if never and never in headings[start]:
        raise InputError(name, f"expected a whole export, which has no column {never!r}.", rows[start][0])
    places = [headings[start].index(heading) for heading in wanted]
    term = cache(_term)
    for line, cells in rows[start + 1 :]:
        s, p, o, cell = (cell_at(cells, place) for place in places)
        if cells != rows[start][1]:
            try:
                if not (is_resource(term(s)) and is_iri(term(p))):
                    raise ValueError
                # A plain literal's quotation marks look like those of a cell.
                yield line, (term(s), term(p), term(o if re.match(r'[<"]|_:|$', o) else f'"{o}"')), cell
            except (SyntaxError, ValueError):
                cause = f"expected a triple as it was exported, such as <s> <p> <o>, but found {[s, p, o]}"
                raise InputError(name, f"{cause[:300]}.", line) from None


def name_of(table: Path | bytes) -> str:
    return "the earlier export" if isinstance(table, bytes) else str(table)


def _term(cell: str) -> Term:
    if cell.count("<<") > 100:
        raise ValueError
    [quad] = ox.parse(f"<a:> <a:> {cell} .", ox.RdfFormat.N_TRIPLES)
    return cell if isinstance(quad.object, ox.Triple) else str(quad.object)
