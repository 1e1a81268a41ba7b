"""Delimited text, as spreadsheets and scripts save it, split into rows of cells."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from sys import intern

from kgcomplete.model.errors import InputError

Row = tuple[int, list[str]]  # The line on which it starts, and its cells.

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}
TITLE_ROWS = 10  # A header is looked for among this many rows.


def split_rows(text: str, source: str, least_columns: int = 3) -> tuple[list[Row], str]:
    """The rows that are not empty, with their cells trimmed, and the name of the separator."""
    separator = max(SEPARATORS, key=lambda separator: _fit(text[: 1 << 16], separator, least_columns))
    try:
        rows = list(_rows(text, source, separator))
    except InputError:
        if separator != "\t":
            raise
        # Spreadsheets quote the cells of a TSV file. Scripts do not, and their cells may begin with a quotation mark.
        rows = list(_rows(text, source, separator, quoted=False))
    return rows, SEPARATORS[separator]


def cell_at(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def filled(cells: list[str]) -> list[int]:
    """The columns whose cells are not empty."""
    return [column for column, cell in enumerate(cells) if cell]


def is_decoration(cells: list[str], least_columns: int = 3) -> bool:
    """A comment, a code fence, or a rule of dashes as Markdown and database shells draw below a header."""
    if cells[0].startswith(("#", "```")):
        return len(filled(cells)) < least_columns
    return all(not cell or (cell.strip("-:+") == "" and "--" in cell) for cell in cells)


def _fit(sample: str, separator: str, least_columns: int) -> tuple[int, int]:
    """How many of the first rows it splits into enough cells, and how many it splits at all."""
    unquoted = sample if separator == "\t" else re.sub(r'(?<![^,;| \r\n])"[^"]*(?:""[^"]*)*"', "", sample)
    lines = [line for line in unquoted.splitlines() if line.strip()]
    uncommented = [line for line in lines if not line.startswith("# ")]
    widths = [line.count(separator) + 1 for line in (uncommented or lines)[:50]]
    return sum(width >= least_columns for width in widths), sum(width > 1 for width in widths)


def _rows(text: str, source: str, separator: str, *, quoted: bool = True) -> Iterator[Row]:
    lines = StringIO(text, newline=None)
    quote = '"' if quoted else None
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and separator == "\t" and "\t" in "".join(cells):
                raise csv.Error("a quotation mark is not closed")
            trimmed = [intern(cell.strip()) for cell in cells]  # Names repeat.
            if any(trimmed):
                yield line, trimmed
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(source, f"invalid table: {error}. Check the quotation marks of this row.", line) from None
