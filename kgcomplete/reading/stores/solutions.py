"""All the solutions of a pattern in another store, checked against its count, since stores cut long answers short."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from kgcomplete.reading.stores import virtuoso
from kgcomplete.reading.stores.remote import Remote

PAGE_ROWS = 100_000

#: One of Oxigraph's terms, or None, for each variable.
Row: TypeAlias = tuple[Any, ...]


def all_solutions(remote: Remote, variables: Sequence[str], pattern: str) -> set[Row]:
    """The distinct rows of `variables`, which are written with their question marks."""
    if remote.is_virtuoso:  # Its blank nodes keep their labels from one answer to the next.
        return _in_pages(remote, variables, pattern)
    has_blank = " || ".join(f"(BOUND({variable}) && isBlank({variable}))" for variable in variables)
    named = _in_pages(remote, variables, f"{pattern} FILTER(!({has_blank}))")
    return named | _at_once(remote, variables, f"{pattern} FILTER({has_blank})")


def _at_once(remote: Remote, variables: Sequence[str], pattern: str) -> set[Row]:
    """A blank node's label holds within one answer only, so their statements must come together."""
    query = _select(remote, variables, pattern)
    rows = _rows(remote, variables, query)
    if len(rows) != remote.count(query):
        cause = "cuts its answers short, and statements with blank nodes cannot be read in pages."
        raise remote.error(f"{cause} Raise its limit on rows, or load a dump.")
    return set(rows)


def _in_pages(remote: Remote, variables: Sequence[str], pattern: str) -> set[Row]:
    unsorted = _select(remote, variables, pattern)
    by_value = f"{unsorted} ORDER BY {' '.join(variables)}"
    if remote.is_virtuoso:  # It sorts only 10,000 rows in a query that has a LIMIT.
        by_value = f"SELECT * WHERE {{ {{ {by_value} }} }}"
    # Stores keep one order from page to page unless they change, and sorting is dear. The count shows if one did not.
    for query in (unsorted, by_value):
        expected = remote.count(unsorted)
        rows: set[Row] = set()
        may_recur: set[Row] = set()
        offset = overlap = 0
        while offset < expected:
            page = _rows(remote, variables, f"{query} LIMIT {PAGE_ROWS} OFFSET {offset}")
            if not page:
                break
            overlap += len(rows.intersection(page) - may_recur)
            rows.update(page)
            offset += len(page)  # A store may send fewer rows than were asked for.
            if query == by_value:  # Equal rows, such as those of "a" and "a"^^xsd:string, may span two pages.
                may_recur = {page[-1]}
        if offset == expected and not overlap:
            return rows
    raise remote.error(f"has {expected:,} statements but sent {len(rows):,}. It may be changing, or limit its answers.")


def _select(remote: Remote, variables: Sequence[str], pattern: str) -> str:
    # Virtuoso holds each statement once, and DISTINCT would have it compare the rows of all earlier pages.
    distinct = "" if remote.is_virtuoso else "DISTINCT"
    return f"SELECT {distinct} {' '.join(variables)} WHERE {{ {pattern} }}"


def _rows(remote: Remote, variables: Sequence[str], query: str) -> list[Row]:
    names = [variable[1:] for variable in variables]
    if not remote.is_virtuoso:
        return [tuple(row[name] for name in names) for row in remote.select(query)]
    columns = " ".join(f"?{name} ({virtuoso.lost_digits(f'?{name}')} AS ?{name}_lost_digits)" for name in names)
    rows = remote.select(f"SELECT {columns} WHERE {{ {{ {query} }} }}")
    return [tuple(_in_full(row[name], row[f"{name}_lost_digits"]) for name in names) for row in rows]


def _in_full(value: Any, digits: Any) -> Any:
    return virtuoso.unrounded(value, digits.value) if digits is not None and digits.value else value
