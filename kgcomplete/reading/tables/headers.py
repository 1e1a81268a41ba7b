"""The header of a table of triples: its row, and the columns of subject, relation and object."""

import re
from dataclasses import dataclass

from kgcomplete.reading.cells import TITLE_ROWS, Row, cell_at, filled
from kgcomplete.reading.tables.neo4j import field_of

Columns = tuple[int, int, int]  # Of the subject, the relation and the object.


@dataclass(frozen=True)
class Header:
    place: int  # Among the rows.
    columns: Columns


_RELATION = (
    "predicate|relation(ship)?|property|pr[eé]dicat[o]?|predicado|prädikat|predikaat"
    "|relación|relação|relazione|relatie|relacja|beziehung|предикат|отношение|关系|關係|谓词|谓语|関係|述語|관계"
)
#: For the subject, the relation and the object: the words that head its column, in groups with the clearest first.
_WORDS = (
    (
        "subject",
        "subj?|s|head|h|lhs|(entity|node|e|实体)[ _]?1|x"
        "|sujet|sujeto|sujeito|soggetto|subjekt|субъект|头实体|頭實體|主体|主语|主語|주어",
        "source|src|from|start|origen|origem|origine|quelle|von|bron|источник",
    ),
    ("predicate", f"{_RELATION}|pred|p|rel|r|metaedge", "edge|link|lien|type|typ|tipo|тип|label|interaction"),
    (
        "object",
        "obj|o|tail|t|rhs|(entity|node|e|实体)[ _]?2|y"
        "|objet|objeto|oggetto|objekt|объект|尾实体|尾實體|客体|宾语|目的語|목적어",
        "target|dst|destination|to|end|value|cible|destino|destinazione|ziel|nach|doel|цель",
    ),
)
_STANDARD_HEADERS = (
    {"subject", "predicate", "object"},
    {"subject", "relation", "object"},
    {"head", "relation", "tail"},
)
_ENDINGS = ("([ _-]?(id|iri|uri|curie|entity|node))?", "[ _-]?(name|label)", "[ _-]?type")
#: The same as patterns, the best first: `subject_id` goes before `subject_label`, and that before `source`.
_HEADINGS = [
    [re.compile(rf"(?i)[?#:~_]? ?({words}){ending}") for words in groups for ending in _ENDINGS] for groups in _WORDS
]


def find_header(rows: list[Row]) -> Header | None:
    for place, (_, cells) in enumerate(rows[:TITLE_ROWS]):
        columns = _neo4j_columns(cells) or _named_columns(cells) or _around_relation(rows, place)
        if columns and not _recurs(cells, columns[1], rows):
            return Header(place, columns)
    return None


def is_standard_header(cells: list[str]) -> bool:
    """Whether these are headings that no table of records has, such as those of SSSOM and of Neo4j's edges."""
    headings = {cell.lower().removesuffix("_id") for cell in cells}
    return any(headings >= standard for standard in _STANDARD_HEADERS) or is_neo4j_edge_header(cells)


def is_neo4j_edge_header(cells: list[str]) -> bool:
    return {"start_id", "end_id"} <= {field_of(cell).kind for cell in cells}


def _neo4j_columns(cells: list[str]) -> Columns | None:
    kinds = [field_of(cell).kind for cell in cells]
    if not {"start_id", "type", "end_id"} <= set(kinds):
        return None
    return kinds.index("start_id"), kinds.index("type"), kinds.index("end_id")


def _named_columns(cells: list[str]) -> Columns | None:
    columns = []
    for patterns in _HEADINGS:
        matching = (column for pattern in patterns for column, cell in enumerate(cells) if pattern.fullmatch(cell))
        columns.append(next(matching, None))
    subject, relation, value = columns
    if subject is None or relation is None or value is None:
        return None
    return subject, relation, value


def _around_relation(rows: list[Row], place: int) -> Columns | None:
    """For a header that names only the relation, such as "drug, relation, gene" or "drug, gene, relation"."""
    cells = rows[place][1]
    columns = filled(cells)
    relations = [column for column in columns if re.fullmatch(_RELATION, cells[column], re.IGNORECASE)]
    if len(columns) != 3 or len(relations) != 1 or any(len(filled(above)) > 2 for _, above in rows[:place]):
        return None
    [relation] = relations
    subject, value = (column for column in columns if column != relation)

    def variety(column: int) -> int:
        return len({cell_at(below, column) for _, below in rows[place + 1 :]})

    # Outside the middle, the word may be the object of a fact, as in "knows, is a, relation".
    if relation == columns[1] or variety(relation) < min(variety(subject), variety(value)):
        return subject, relation, value
    return None


def _recurs(cells: list[str], column: int, rows: list[Row]) -> bool:
    """In "x, r, y" the words may be names, and then other rows use the relation too."""
    return any(other != cells and cell_at(other, column) == cells[column] for _, other in rows[:1000])
