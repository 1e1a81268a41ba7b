"""Delimited text, as spreadsheets and scripts save it, split into rows of cells."""

import csv
import re
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from sys import intern

from kgcomplete.model.errors import InputError

Row = tuple[int, list[str]]  # The line on which it starts, and its cells.

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}


def split_rows(text: str, source: str) -> tuple[list[Row], str]:
    """The rows that are not empty, with their cells trimmed, and the name of the separator."""
    separator = max(SEPARATORS, key=lambda separator: _fit(text[: 1 << 16], separator))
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


def _fit(sample: str, separator: str) -> tuple[int, int]:
    """How many of the first rows it splits into three cells or more, and how many it splits at all."""
    unquoted = sample if separator == "\t" else re.sub(r'(?<![^,;| \r\n])"[^"]*(?:""[^"]*)*"', "", sample)
    counts = [line.count(separator) for line in islice(filter(str.strip, unquoted.splitlines()), 50)]
    return sum(count >= 2 for count in counts), sum(count >= 1 for count in counts)


def _rows(text: str, source: str, separator: str, *, quoted: bool = True) -> Iterator[Row]:
    lines, quote = StringIO(text, newline=None), '"' if quoted else None
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and separator == "\t" and "\t" in "".join(cells):
                raise csv.Error("a quotation mark is not closed")
            if any(trimmed := [intern(cell.strip()) for cell in cells]):  # Names repeat.
                yield line, trimmed
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(source, f"invalid table: {error}. Check the quotation marks of this row.", line) from None
