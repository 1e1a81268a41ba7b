"""Where a table's triples are: below which row, and in which columns."""

import logging
import re
from dataclasses import dataclass

from kgcomplete.model.errors import InputError
from kgcomplete.reading.cells import Row, cell_at

log = logging.getLogger("kgcomplete")

_RELATION = r"predicate|relation(ship)?|property"
_HEADINGS = tuple(
    re.compile(rf"(?i)[?#:]? ?({words})([ _-]?(id|name|label|type|iri|uri|entity|node))?")
    for words in (
        r"subject|subj?|s|head|h|lhs|source|src|from|start|(entity|node|e)[ _]?1|x",
        rf"{_RELATION}|pred|p|rel|r|edge|link|type|label|interaction",
        r"object|obj|o|tail|t|rhs|target|dst|destination|to|end|(entity|node|e)[ _]?2|y|value",
    )
)
#: The headings of columns that may say that a row is not true.
_DOUBTS = re.compile(
    r"(?i)confiden|score|probab|weight|^label$|^y$|tru(e|th)|false|valid|correct|negat|decision|status"
)
_KEY_HEADING = re.compile(r"(?i)(.*[ _])?(id|name|title|label)")
_TITLE_ROWS = 10


@dataclass(frozen=True)
class Body:
    rows: list[Row]
    columns: list[int]  # Of the subject, the relation and the object.
    header_width: int = 0  # 0 without a header.


def find_body(rows: list[Row], source: str) -> Body:
    rows = [(line, cells) for line, cells in rows if not _is_decoration(cells)]
    for place, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        if columns := _named_columns(cells, rows):
            return _below_header(rows, place, columns, source)
    return _without_header(rows, source)


def _is_decoration(cells: list[str]) -> bool:
    """A comment, or a rule of dashes as Markdown and database shells draw below a header."""
    if cells[0].startswith("#"):
        return len(_filled(cells)) < 3
    return all(not cell or (cell.strip("-:+") == "" and "--" in cell) for cell in cells)


def _named_columns(cells: list[str], rows: list[Row]) -> list[int] | None:
    """The columns of subject, relation and object, if these cells are a header."""
    filled = _filled(cells)
    columns = [next((c for c in filled if heading.fullmatch(cells[c])), -1) for heading in _HEADINGS]
    if -1 in columns:
        if len(filled) != 3 or not re.fullmatch(_RELATION, cells[filled[1]], re.IGNORECASE):
            return None
        columns = filled  # Such as "drug, relation, gene".
    # In "x, r, y" the same words may be names, and then other rows use them too.
    relation = cells[columns[1]]
    is_used = any(other != cells and cell_at(other, columns[1]) == relation for _, other in rows[:1000])
    return None if is_used else columns


def _below_header(rows: list[Row], place: int, columns: list[int], source: str) -> Body:
    line, header = rows[place]
    others = [header[column] for column in _filled(header) if column not in columns]
    if doubts := [heading for heading in others if _DOUBTS.search(heading)]:
        cause = f"every row is loaded as a fact, whatever its {doubts[0][:60]!r} says."
        raise InputError(source, f"{cause} Keep the rows that are true, and remove that column.", line)
    if others:
        log.warning("%s: ignoring the columns %s.", source, ", ".join(others)[:200])
    if titles := [line for line, cells in rows[:place] if _filled(cells) == sorted(columns)]:
        log.warning("%s:%d: skipped as a title, because the header follows.", source, titles[0])
    # Files that were joined repeat the header.
    return Body([row for row in rows[place:] if row[1] != header], columns, len(header))


def _without_header(rows: list[Row], source: str) -> Body:
    start = next((place for place, (_, cells) in enumerate(rows[:_TITLE_ROWS]) if len(_filled(cells)) > 1), 0)
    if not (rows := rows[start:]):
        raise InputError(source, "the table is empty.", 1)
    (line, first), *others = rows
    columns = _filled(first) if len(_filled(first)) == 3 else [0, 1, 2]
    if others and not any(cell and cell in first for _, cells in others for cell in cells):
        advice = "A row must be one fact. Put the header 'subject, relation, object' above such rows."
        if _looks_like_records(first, others, columns):
            raise InputError(source, f"this looks like a table with a column for each property. {advice}", line)
        if len(others) >= _TITLE_ROWS:
            advice = "If it is a header, name the columns subject, relation and object."
            log.warning("%s:%d: read as a triple, although no other row uses its names. %s", source, line, advice)
    return Body(rows, columns)


def _looks_like_records(first: list[str], others: list[Row], columns: list[int]) -> bool:
    """As in "name, age, city": the first column is headed like a key, or a word heads a column of numbers."""

    def is_number(cells: list[str]) -> bool:
        return cell_at(cells, columns[1])[:1].isdigit()

    is_keyed = bool(_KEY_HEADING.fullmatch(first[columns[0]]))
    return is_keyed or (not is_number(first) and all(is_number(cells) for _, cells in others))


def _filled(cells: list[str]) -> list[int]:
    return [column for column, cell in enumerate(cells) if cell]
