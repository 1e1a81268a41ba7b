"""Conditionals, read from .sel files, tables and RDF."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import takewhile

import numpy as np

from kgcomplete.model.concepts import Concept, Conditional
from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.model.terms import Term, text_of
from kgcomplete.model.vocabulary import NAMES, TYPE, term
from kgcomplete.reading.cells import TITLE_ROWS, Row
from kgcomplete.reading.concepts import Namer, class_expression, parse_concept, parse_question, tokens_of
from kgcomplete.reading.content import Content
from kgcomplete.reading.names import concept_namer, iri_term
from kgcomplete.reading.quads import number_quads

_PREFIX = re.compile(r"\s*@?prefix:?\s+([\w.-]*):\s*(<[^<>]*>)\s*(?:\.\s*)?(?:#.*)?", re.IGNORECASE)
_NUMBER = re.compile(r"([-+]?(?:\d{1,40}(?:[.,]\d{0,400})?|[.,]\d{1,400})(?:[eE][-+]?\d{1,3})?)\s?(%?)")
_SHARE_HEADING = re.compile(r"\b(?:probab|percent|share\b|proportion|fraction|pct\b)|%")
_COLUMNS = ("target", "given", "probability", "lower", "upper")
_HEADER = "target, given, and either probability or lower and upper"


def read_conditionals(content: Content) -> Document:
    conditionals, prefixes = read_sel(content.text(), content.name, content.names)
    return Document(content.name, "Statistical EL", *number_quads([]), conditionals, prefixes)


def read_sel(text: str, source: str, base: str = NAMES) -> tuple[tuple[Conditional, ...], dict[str, str]]:
    """The conditionals of a .sel file, and the prefixes that it declares."""
    conditionals = []
    prefixes: dict[str, str] = {}
    name = concept_namer(prefixes, base)
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        with _blaming(source, number):
            if declared := _PREFIX.fullmatch(line):
                prefixes[declared[1]] = iri_term(declared[2][1:-1])[1:-1]
                name = concept_namer(prefixes, base)
            elif tokens := list(takewhile(lambda token: token[0] != "#", tokens_of(line))):
                if "[" not in tokens or tokens[-1] != "]":
                    raise RequestError("Expected (D | C)[share], (D | C)[lower, upper] or PREFIX name: <iri>.")
                start = tokens.index("[")
                shares = " ".join(tokens[start + 1 : -1]).split(",")
                conditionals.append(_conditional(*parse_question(tokens[:start], name), shares))
    return tuple(dict.fromkeys(conditionals)), prefixes


def read_conditional_table(rows: list[Row], source: str, name: Namer) -> tuple[Conditional, ...] | None:
    """None for a table of something else."""
    headings = [[cell.lower() for cell in cells] for _, cells in rows[:TITLE_ROWS]]
    start = next((i for i, cells in enumerate(headings) if {"target", "given"} <= set(cells)), None)
    if start is None:
        if _holds_shares(rows):
            raise InputError(source, f"A table of shares needs the columns {_HEADER}.", rows[0][0])
        return None
    header = headings[start]
    ranged = "lower" in header and "upper" in header
    repeated = any(header.count(column) > 1 for column in _COLUMNS)
    if repeated or not (ranged or "probability" in header):
        raise InputError(source, f"Expected the columns {_HEADER}, each once.", rows[start][0])
    conditionals = []
    for line, cells in rows[start + 1 :]:
        row = defaultdict(str, zip(header, cells, strict=False))
        with _blaming(source, line):
            if any(cells[len(header) :]):
                raise RequestError("The row has more cells than the header. Put quotes around a cell with a comma.")
            shares = [row["probability"]]
            if ranged and (row["lower"] or row["upper"]):
                shares = [row["lower"] or "0", row["upper"] or "1"]
            conditionals.append(_conditional(_cell(row["target"], name), _cell(row["given"], name), shares))
    return tuple(dict.fromkeys(conditionals))


def read_rdf_conditionals(document: Document, base: str) -> tuple[Conditional, ...]:
    """The instances of kgc:Conditional. A concept is a class expression, or a string in Manchester syntax."""
    names = document.terms
    if term("kgc:Conditional") not in names:
        return ()
    values = defaultdict[tuple[Term, Term], list[Term]](list)
    for s, p, o in np.unique(document.quads[:, :3], axis=0).tolist():
        values[names[s], names[p]].append(names[o])
    name = concept_namer(document.prefixes, base)

    def one(node: Term, property: str) -> Term:
        if len(found := values.get((node, term(property)), [])) != 1:
            raise RequestError(f"It needs one {property}, and has {len(found)}.")
        return found[0]

    def concept(node: Term) -> Concept:
        if node[0] == '"':
            return parse_concept(text_of(node), name)
        return class_expression(node, lambda s, p: values.get((s, p), []))

    conditionals = []
    for node in [s for (s, p), objects in values.items() if p == TYPE and term("kgc:Conditional") in objects]:
        called = node if node[0] == "<" else f"about {' '.join(values.get((node, term('kgc:target')), ['nothing']))}"
        with _blaming(document.name, None, f"The kgc:Conditional {called}: "):
            limits = one(node, "kgc:lower"), one(node, "kgc:upper")
            shares = [text_of(limit) if limit[0] == '"' else limit for limit in limits]
            conditionals.append(_conditional(concept(one(node, "kgc:target")), concept(one(node, "kgc:given")), shares))
    return tuple(sorted(set(conditionals), key=str))


@contextmanager
def _blaming(source: str, line: int | None, context: str = "") -> Iterator[None]:
    try:
        yield
    except RequestError as error:
        raise InputError(source, f"{context}{error}", line) from None


def _conditional(target: Concept, given: Concept, shares: list[str]) -> Conditional:
    if len(shares) > 2:
        raise RequestError("Expected one share, or a lower and an upper one. Write decimals with a point.")
    lower, upper = _share(shares[0].strip()), _share(shares[-1].strip())
    if lower > upper:
        raise RequestError(f"The lower share {lower:g} is above the upper share {upper:g}.")
    return Conditional(target, given, lower, upper)


def _share(text: str) -> float:
    if not (number := _NUMBER.fullmatch(text)):
        raise RequestError(f"Expected a share such as 0.35 or 35% but found {repr(text[:60]) if text else 'none'}.")
    share = Decimal(number[1].replace(",", ".")) / (100 if number[2] else 1)
    if not 0 <= share <= 1:
        raise RequestError(f"The share {text} is not between 0 and 1. Write 0.35 or 35% for 35 in 100.")
    return abs(float(share))


def _holds_shares(rows: list[Row]) -> bool:
    """Whether most of some column is fractions or percentages. Whole numbers are ids, unless the header says not."""
    for column, heading in enumerate(rows[0][1] if rows else []):
        cells = [cells[column] for _, cells in rows[1:200] or rows if column < len(cells)]
        numbers = [number for number in map(_NUMBER.fullmatch, cells) if number]
        if not _SHARE_HEADING.search(heading.lower()):
            numbers = [number for number in numbers if number[2] or re.fullmatch(r"0?[.,]\d+|1[.,]0+|[01]", number[1])]
        elif numbers:
            return True
        if 2 * len(numbers) > len(cells) and any(number[0] not in "01" for number in numbers):
            return True
    return False


def _cell(text: str, name: Namer) -> Concept:
    if not text:
        raise RequestError("The target or the given is empty. Write Thing for the whole population.")
    # Without a keyword the cell is one name, whatever its punctuation: "Income (high)".
    plain = not re.search(r"""\s(?:and|some|value)\s|⊓|^[<('"]|:\S""", text, re.IGNORECASE)
    return name(" ".join(text.split())) if plain else parse_concept(text, name)
