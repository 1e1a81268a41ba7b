"""A table with no known header is read as subject, relation, object, unless its cells show that it is not that."""

import logging
import re
from collections import Counter
from itertools import combinations

from kgcomplete.model.errors import InputError
from kgcomplete.reading.cells import TITLE_ROWS, Row, cell_at, filled
from kgcomplete.reading.tables.headers import Columns, is_neo4j_edge_header
from kgcomplete.reading.tables.neo4j import field_of

log = logging.getLogger("kgcomplete")

_Cells = tuple[str, str, str]

IF_RECORDS = "If each row describes one thing, load the table with --records."
_IF_TRIPLES = "If each row is one fact, head its columns with the words subject, relation and object."

_IF_ANOTHER_ORDER = "If it is not, head the columns with the words subject, relation and object, in their order."
_KEY_HEADING = re.compile(
    r"(?i)(.*[ _~])?(id|name|title|label|nom|nombre|nome|naam|имя|название|名称|姓名|名前|氏名|이름)|(?-i:[a-z]+I[Dd])"
)
_PROPERTY = re.compile(r"<?(rdfs?|owl|skos|wdt|schema|foaf|dcterms):|<?https?://.*(#type|/prop/direct/)")
_ENOUGH_ROWS = 10  # To tell a header from a fact that happens to stand alone.


def find_triples(rows: list[Row], source: str) -> tuple[list[Row], Columns]:
    """The rows below any title, and their columns."""
    start = next((place for place, (_, cells) in enumerate(rows[:TITLE_ROWS]) if len(filled(cells)) > 1), 0)
    rows = rows[start:]
    if not rows:
        raise InputError(source, "the table is empty.", 1)
    line, first = rows[0]
    if is_neo4j_edge_header(first):
        raise InputError(source, "these edges have no relation. Add a column :TYPE.", line)
    width = len(filled(first))
    if width > 3 and all(len(cells) > 3 for _, cells in rows[:_ENOUGH_ROWS]):
        cause = f"this looks like a table with a column for each property, since it has {width} columns."
        raise InputError(source, f"{cause} {IF_RECORDS} {_IF_TRIPLES}", line)
    if width != 3:
        return rows, (0, 1, 2)  # Reading the first row names the fault.
    subject, relation, value = filled(first)
    triples = [
        (cell_at(cells, subject), cell_at(cells, relation), cell_at(cells, value))
        for _, cells in rows
        if cells is first or cells != first
    ]
    if doubt := _why_not_triples(triples):
        raise InputError(source, f"{doubt} {IF_RECORDS} {_IF_TRIPLES}", line)
    if _may_be_in_another_order(triples):
        log.warning("%s:%d: %r is read as the relation. %s", source, line, first[relation][:60], _IF_ANOTHER_ORDER)
    return rows, (subject, relation, value)


def _why_not_triples(triples: list[_Cells]) -> str | None:
    first, *others = triples
    columns = [{triple[column] for triple in others} for column in range(3)]
    is_apart = all(column.isdisjoint(first) for column in columns)
    if others and is_apart and _heads_records(first, columns):
        return "this looks like a table with a column for each property."
    if _is_middle_misplaced(columns, len(others)):
        return f"the middle column holds {len(columns[1]):,} different names, and does not look like the relation."
    if is_apart and _is_header(first, others, columns):
        return "the first row looks like a header, since no other row uses its words."
    return None


def _heads_records(first: _Cells, columns: list[set[str]]) -> bool:
    """As in "name, age, city": a column is headed like a key, or a word heads a column of numbers or dates."""
    if _KEY_HEADING.fullmatch(first[0]) or any(field_of(cell).kind == "id" for cell in first):
        return True
    subjects, relations, objects = columns
    if _heads_numbers(first[1], relations):
        return True
    # One relation with a number in each row, as below "Ann, likes, tea", is a graph.
    return len(relations) > 1 and len(subjects) > 2 and _heads_numbers(first[2], objects)


def _heads_numbers(heading: str, cells: set[str]) -> bool:
    return not heading[0].isdigit() and any(cells) and all(cell[0].isdigit() for cell in cells if cell)


def _is_middle_misplaced(columns: list[set[str]], row_count: int) -> bool:
    """Subjects and objects are often the same things, while relations are few and are seldom things."""
    first, middle, last = columns
    if len(middle) < 3 or any(map(_PROPERTY.match, middle)):
        return False
    with_first, between_ends, with_last = (_overlap(*pair) for pair in combinations(columns, 2))
    if max(with_first, between_ends, with_last) >= 0.3:
        if between_ends >= max(with_first, with_last):
            return False
        unshared = last if with_first >= with_last else first
        if len(unshared) < len(middle):
            return True
    if len(middle) > 1.5 * len(last) + 2:
        return True
    # A few subjects may have many relations, but then they share them.
    seldom_repeats = len(first) > 1 and len(middle) > 0.8 * row_count
    return len(middle) > (2 if seldom_repeats else 5) * len(first) + 15


def _may_be_in_another_order(triples: list[_Cells]) -> bool:
    """Whether another column looks more like the relation than the middle does. A few rows cannot settle it."""
    first, middle, last = columns = [set(column) for column in zip(*triples, strict=True)]
    if len(middle) < min(len(first), len(last)) or any(map(_PROPERTY.match, middle)):
        return False
    if all(map(_PROPERTY.match, first)) or all(map(_PROPERTY.match, last)):
        return True
    with_first, between_ends, with_last = (_overlap(*pair) for pair in combinations(columns, 2))
    if with_first or between_ends or with_last:
        return between_ends < max(with_first, with_last)
    return min(len(first), len(last)) < len(middle)


def _overlap(one: set[str], other: set[str]) -> float:
    """The Jaccard index."""
    return len(one & other) / len(one | other)


def _is_header(first: _Cells, triples: list[_Cells], columns: list[set[str]]) -> bool:
    """Whether the first row, which shares no name with the other triples, is likelier a header than a fact."""
    uses = Counter(cell for triple in triples for cell in set(triple))
    alone = sum(all(uses[cell] == 1 for cell in triple) for triple in triples)
    subjects, relations, objects = columns
    is_keyed = len(subjects) == len(triples) and subjects.isdisjoint(objects) and len(relations) > 1
    if len(triples) < _ENOUGH_ROWS:
        return is_keyed and len(triples) >= 3 and not alone
    if is_keyed and len(relations) > len(triples) / 4 and not any(map(str.isdigit, first[0])):
        return True  # Records, with a value in the middle.
    return alone <= len(triples) / 300
