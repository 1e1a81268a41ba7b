"""Rows that a table marks as untrue. None may become a fact."""

import logging
import re
from collections.abc import Collection

from kgcomplete.model.errors import InputError
from kgcomplete.model.wording import counted
from kgcomplete.reading.cells import Row, cell_at

log = logging.getLogger("kgcomplete")

#: KGX's column `negated`, and its like.
NEGATION_HEADING = re.compile(r"(?i)(is[ _]?)?(negated|negation|not)(:boolean)?")
#: SSSOM's `predicate_modifier`, and the `qualifier` of gene and phenotype annotations.
QUALIFIER_HEADING = re.compile(r"(?i).*(modifier|qualifier)s?")
_NOT = re.compile(r"(?i)(^|[|;,] *)not *([|;,]|$)")
_YES = {"true", "t", "yes", "y", "1", "1.0", "x", "not", "negated"}
_NO = {"false", "f", "no", "n", "0", "0.0", "", "none", "null", "na", "nan"}


def says_not(cell: str) -> bool:
    """As `Not` and `NOT|enables` do."""
    return bool(_NOT.search(cell))


def without_denied(rows: list[Row], header: list[str], qualifiers: Collection[int], source: str) -> list[Row]:
    """Leaves out the rows that are negated, and those with NOT in one of the columns `qualifiers`."""
    flags = [column for column, heading in enumerate(header) if NEGATION_HEADING.fullmatch(heading)]
    denied = set[int]()
    for column in qualifiers:
        marks = set(filter(says_not, {cell_at(cells, column) for _, cells in rows}))
        if marks:
            denied.update(line for line, cells in rows if cell_at(cells, column) in marks)
    for column in flags:
        for line, cells in rows:
            flag = cell_at(cells, column)
            if flag.lower() in _YES:
                denied.add(line)
            elif flag.lower() not in _NO:
                raise InputError(source, f"expected true or false under {header[column]!r}, not {flag[:60]!r}.", line)
    if not denied:
        return rows
    log.warning("%s: left out %s marked NOT, the first on line %d.", source, counted(len(denied), "row"), min(denied))
    return [(line, cells) for line, cells in rows if line not in denied]
