"""One page of a query's rows, or all pages."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile

from pyoxigraph import NamedNode

from kgcomplete.query.text import QueryText

_PAGING = re.compile(r"((LIMIT|OFFSET)\d*)+", re.IGNORECASE)
_ENDS_TRIPLES = re.compile(r"[{}(]|[A-Za-z][^:]+")  # A bracket, or any keyword but `a`.


def first_page(query: QueryText, rows: int) -> str:
    """The text with this LIMIT, unless it has one or can take none."""
    query.check_limits()
    limited = QueryText(f"{query.text}\nLIMIT {rows}", query.prefixes)
    return query.text if limited.syntax_error() else limited.text


def all_pages(query: QueryText, names: list[str], sought: Collection[Sequence[object]]) -> str:
    """A query that returns each sought row if `query` does on any page. `names` are its variables.

    That may be far more than the page that was asked for, so VALUES narrows it where this changes no row.
    """
    text = _unpaged(query)
    if text == query.text or not names:
        return text
    start, bound = _opening(query)
    keys = [at for at, name in enumerate(names) if name in bound and all(type(row[at]) is NamedNode for row in sought)]
    if not keys:
        return text
    variables = " ".join(f"?{names[at]}" for at in keys)
    values = {f"({' '.join(str(row[at]) for at in keys)})" for row in sought}
    return f"{text[:start]} VALUES ({variables}) {{ {' '.join(values)} }} {text[start:]}"


def earlier_pages(query: QueryText) -> str | None:
    """A query for the rows that its OFFSET passes over, if there are any."""
    start, end = _paging(query)
    clauses = "".join(match[0] for match in query.matches() if start <= match.start() < end)
    offset = re.search(r"OFFSET0*([1-9]\d*)", clauses, re.IGNORECASE)
    return f"{query.text[:start]} LIMIT {offset[1]} {query.text[end:]}" if offset else None


def _unpaged(query: QueryText) -> str:
    start, end = _paging(query)
    return query.text[:start] + " " * (end - start) + query.text[end:]


def _paging(query: QueryText) -> tuple[int, int]:
    """Where the outermost LIMIT and OFFSET start and end."""
    tokens: list[re.Match[str]] = []
    depth, follows_keyword = 0, False
    for match in query.matches():
        depth += (match[0] == "{") - (match[0] == "}")
        is_keyword = depth == 0 and bool(_PAGING.fullmatch(match[0]))
        if is_keyword or (follows_keyword and match[0].isdecimal()):
            tokens.append(match)
        follows_keyword = is_keyword
    return (tokens[0].start(), tokens[-1].end()) if tokens else (0, 0)


def _opening(query: QueryText) -> tuple[int, set[str]]:
    """Where the WHERE clause starts, and the variables of its first triple patterns, which every row binds.

    Grouped rows give none, since SAMPLE and GROUP_CONCAT depend on the order of evaluation.
    """
    matches = query.matches()
    start = next(match.end() for match in matches if match[0] == "{")
    if "EXISTS" in query.text[:start].upper() or query.uses("GROUP"):
        return start, set()
    leading = takewhile(lambda token: not _ENDS_TRIPLES.fullmatch(token), (match[0] for match in matches))
    return start, {token[1:] for token in leading if token[0] in "?$"}
