"""The headings of Neo4j's import files, such as `id:ID(Person)`, `born:int` and `:START_ID`."""

import re
from dataclasses import dataclass

_HEADING = re.compile(
    r"""(?P<property>[^{]*?) : (?P<kind>
        id | start_id | end_id | label | type | ignore | string | char | boolean | byte | short | int | long
        | float | double | date | time | datetime | localtime | localdatetime | duration | point
    ) (?P<array>\[\])? (?:\((?P<id_space>[^()]*)\))? \s* (?:\{.*\})?""",
    re.IGNORECASE | re.VERBOSE,
)
ARRAY_SEPARATOR = ";"


@dataclass(frozen=True)
class Field:
    property: str
    kind: str = ""  # In lower case. Empty if the heading is not in Neo4j's form.
    is_array: bool = False
    id_space: str = ""

    def node(self, cell: str) -> str:
        """The name of the node with this id. Every id space has its own node 1, so a number alone names none."""
        return f"{self.id_space}_{cell}" if self.id_space and cell.isdigit() else cell


def field_of(heading: str) -> Field:
    parts = _HEADING.fullmatch(heading)
    if not parts:
        return Field(heading)
    return Field(parts["property"], parts["kind"].lower(), bool(parts["array"]), parts["id_space"] or "")
