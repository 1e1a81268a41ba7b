"""Guesses as tables for people."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache

from kgcomplete.exchange.selection import Selection
from kgcomplete.model.terms import Term
from kgcomplete.store.generation import Generation

TRIPLE_COLUMNS = ("subject", "predicate", "object")
LABEL_COLUMNS = tuple(f"{column}_label" for column in TRIPLE_COLUMNS)
_SIGN_IN_LITERAL = re.compile('\t"([=+@-])')


def write_tsv(selection: Selection) -> Iterator[str]:
    return map(_tsv_line, _rows(selection))


def write_csv(selection: Selection) -> Iterator[str]:
    return map(_csv_line, _rows(selection))


def _tsv_line(cells: Sequence[str]) -> str:
    """A spreadsheet takes the quotation marks off a literal, so a sign that would begin a formula is escaped."""
    return _SIGN_IN_LITERAL.sub(lambda sign: f'\t"\\u{ord(sign[1]):04X}', "\t".join(cells)) + "\n"


def _csv_line(cells: Sequence[str]) -> str:
    return '"' + "\t".join(cells).replace('"', '""').replace("\t", '","') + '"\r\n'


LINE_WRITERS = {"tsv": _tsv_line, "csv": _csv_line}


def _rows(selection: Selection) -> Iterator[Sequence[str]]:
    yield *TRIPLE_COLUMNS, "confidence", *LABEL_COLUMNS, "method", "reason"
    label, number = labeller(selection.generation), cache("{:.2f}".format)
    for guess in selection:
        s, p, o = guess.triple
        yield s, p, o, number(guess.confidence), label(s), label(p), label(o), guess.method, as_cell(guess.reason)


def labeller(generation: Generation) -> Callable[[Term], str]:
    return lru_cache(1 << 18)(lambda term: as_cell(generation.label(term)))


def as_cell(text: str) -> str:
    """On one line, and such that a spreadsheet takes it for text and not for a formula."""
    if not text.isprintable():
        text = " ".join(text.replace("\0", " ").split())
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", '"')) else text
