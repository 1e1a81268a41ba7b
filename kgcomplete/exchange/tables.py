"""Guesses as tables for people."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache

from kgcomplete.exchange.selection import Selection
from kgcomplete.model.terms import Term
from kgcomplete.store.generation import Generation

TRIPLE_COLUMNS = ("subject", "predicate", "object")
LABEL_COLUMNS = tuple(f"{column}_label" for column in TRIPLE_COLUMNS)


def write_tsv(selection: Selection) -> Iterator[str]:
    return map(LINE_WRITERS["tsv"], _rows(selection))


def write_csv(selection: Selection) -> Iterator[str]:
    return map(LINE_WRITERS["csv"], _rows(selection))


LINE_WRITERS: dict[str, Callable[[Sequence[str]], str]] = {
    "tsv": lambda cells: "\t".join(cells) + "\n",
    "csv": lambda cells: '"' + "\t".join(cells).replace('"', '""').replace("\t", '","') + '"\r\n',
}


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
