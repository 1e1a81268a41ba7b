"""The parts of a query that differ from one run to the next, and would keep a row from being found again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

from kgcomplete.model.vocabulary import term
from kgcomplete.query.syntax import Assignment, Node, assignments, replaced, variables, walk
from kgcomplete.query.text import QueryText

_RANDOM = {"RAND", "UUID", "STRUUID", "BNODE"}


def with_time_fixed(query: QueryText) -> QueryText:
    """With the present moment in place of NOW()."""
    now = f' "{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"^^{term("xsd:dateTime")} '
    calls = [(name, brackets) for name, brackets in pairwise(walk(query.tree())) if name.word == "NOW"]
    return replace(query, text=replaced(query.text, [(name.start, brackets.end, now) for name, brackets in calls]))


def random_variables(query: QueryText) -> set[str]:
    """Those whose values come from chance, and owe nothing to the graph."""
    return _assigned(query, _is_random)


def changing_variables(query: QueryText) -> set[str]:
    """Those whose values depend in any way on chance or on the time."""
    return _assigned(query, _changes)


def without_sampling(query: QueryText) -> QueryText:
    """Without filters such as RAND() < 0.1, which only choose among the rows, as LIMIT does."""
    random = random_variables(query)
    edits = [
        (keyword.start, condition.end, " FILTER(true) ")
        for keyword, condition in pairwise(walk(query.tree()))
        if keyword.word == "FILTER" and condition.token == "(" and _is_chance(condition.children, random)
    ]
    return replace(query, text=replaced(query.text, edits))


def uses_chance(query: QueryText) -> bool:
    return any(node.word in _RANDOM for node in walk(query.tree()))


def _assigned(query: QueryText, qualifies: Callable[[Assignment, set[str]], bool]) -> set[str]:
    """The variables whose assignments qualify, given those that were found before."""
    found: set[str] = set()
    assigned = list(assignments(list(walk(query.tree()))))
    while more := {each.variable for each in assigned if qualifies(each, found)} - found:
        found |= more
    return found


def _changes(assignment: Assignment, changing: set[str]) -> bool:
    calls = any(node.word in (*_RANDOM, "NOW") for node in walk(assignment.expression))
    return calls or bool(variables(assignment.expression) & changing)


def _is_random(assignment: Assignment, random: set[str]) -> bool:
    return not assignment.aggregates and _is_chance(assignment.expression, random)


def _is_chance(expression: Sequence[Node], random: set[str]) -> bool:
    words = {node.word for node in walk(expression)}
    used = variables(expression)
    return bool(used or words & _RANDOM) and used <= random and "EXISTS" not in words
