"""Predicates, counts, lists and tables as plain text."""

import re
from collections.abc import Iterable, Sequence

from kgcomplete.model.inference import Review
from kgcomplete.model.vocabulary import term

VERBS = {
    term(name): verb
    for name, verb in {
        "rdf:type": "is an instance of",
        "wdt:P31": "is an instance of",
        "rdfs:subClassOf": "is a subclass of",
        "wdt:P279": "is a subclass of",
        "skos:broader": "is narrower than",
        "rdfs:subPropertyOf": "is a subproperty of",
        "rdfs:domain": "has the domain",
        "rdfs:range": "has the range",
        "owl:sameAs": "is the same as",
        "owl:differentFrom": "is different from",
        "owl:equivalentClass": "is equivalent to",
        "owl:equivalentProperty": "is equivalent to",
        "owl:disjointWith": "is disjoint with",
        "owl:propertyDisjointWith": "is disjoint with",
        "owl:inverseOf": "is the inverse of",
        "owl:disjointUnionOf": "is the disjoint union of",
        "owl:propertyChainAxiom": "follows from the chain",
        "owl:hasKey": "has the key",
    }.items()
}
DECIDED = {
    "accept": "accepted",
    "reject": "rejected",
    "wrong": "marked wrong",
    "right": "marked right",
    "undo": "undone",
}
_WIDEST_PADDING = 80  # One long cell must not push the next column of every row off the screen.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # Data must not move a terminal's cursor.


def counted(count: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def listing(phrases: Iterable[str]) -> str:
    """As in "a, b and c", without repeats."""
    different = list(dict.fromkeys(phrases))
    if len(different) < 2:
        return "".join(different)
    return f"{', '.join(different[:-1])} and {different[-1]}"


def decided(review: Review) -> str:
    return f"{DECIDED[review.decision].capitalize()} by {review.reviewer} on {review.time[:10]}."


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns."""
    lines = [list(header), *([cell(value) for value in row] for row in rows)]
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float) and abs(value) < 1000:
        return f"{value:.4g}"
    return _CONTROLS.sub(" ", str(value))
