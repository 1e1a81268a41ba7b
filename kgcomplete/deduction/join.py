"""Finds the ways in which facts satisfy the premises of a rule."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from kgcomplete.deduction.facts import WORLD, Ids, Relation, RowRanges
from kgcomplete.deduction.rules import Atom, Words
from kgcomplete.model.triples import Mask

#: Values of variables: one array for each, all equally long.
Rows: TypeAlias = dict[str, Ids]
Tests: TypeAlias = Mapping[str, Callable[..., Mask]]

_CHUNK = 1 << 20  # Rows held at once.
_FEW_MATCHES = 10_000  # So few are not worth splitting the rows for.


class Goal(NamedTuple):
    """A premise, and the facts that may satisfy it."""

    size: int
    atom: Atom
    relations: list[Relation]


class _Option(NamedTuple):
    """A goal that could be joined next, and how many rows that would give."""

    goal: Goal
    matches: list[RowRanges]  # In each of its relations.
    counts: Ids  # For each row.
    total: int


def length(rows: Rows) -> int:
    return len(next(iter(rows.values())))


def _take(rows: Rows, which: Ids | Mask | slice) -> Rows:
    return {name: ids[which] for name, ids in rows.items()}


def bind(atom: Atom, columns: Sequence[Ids] | Mapping[int, Ids], rows: Rows) -> Rows:
    """Adds the atom's unbound variables to the rows, from `columns`, which hold one matching fact for each row.

    Where the atom has a variable twice, as `?x ?p ?x` does, only the rows in which both places agree are kept.
    """
    bound = rows.copy()
    agree = None
    for column, name, offset in atom.variables:
        if name not in bound:
            bound[name] = columns[column] - offset if offset else columns[column]
        elif name not in rows:
            agree = bound[name] == columns[column] - offset
    return bound if agree is None else _take(bound, agree)


def scan(goal: Goal) -> Iterator[Rows]:
    for relation in goal.relations:
        columns = relation.columns
        yield bind(goal.atom, columns, {"world": columns[WORLD]} if relation.has_worlds else {})


def join(rows: Rows, goals: list[Goal], pending: Sequence[Words], tests: Tests) -> Iterator[Rows]:
    """Extends the rows until every goal and pending test is met. `goals` come smallest first.

    The order is chosen as it goes, from true counts: the next goal is the one with the fewest matches.
    """
    later = []
    for test in pending:
        test_name, *variables = test
        if all(name in rows for name in variables):
            passed = tests[test_name](*(rows[name] for name in variables))
            rows = _take(rows, passed)
        else:
            later.append(test)
    count = length(rows)
    if not count:
        return
    if not goals:
        yield rows
        return
    options = _options(rows, goals, count)
    best = min(options, key=lambda option: option.total)
    if not best.total:
        return
    if parts := _parts(count, options, best):
        for part in parts:
            # All pending tests are run again, since a test may depend on what the caller got from earlier parts.
            yield from join(_take(rows, part), goals, pending, tests)
    else:
        remaining = [goal for goal in goals if goal is not best.goal]
        yield from join(_extend(rows, best), remaining, later, tests)


def _parts(count: int, options: list[_Option], best: _Option) -> list[Mask] | list[slice]:
    """How to split the rows before joining them. Empty if they are best joined together."""
    if best.total > 4 * count + _FEW_MATCHES and len(options) > 1:
        # Data is skewed, so rows may differ in what is cheapest for them.
        counts = np.array([option.counts for option in options])
        if 2 * counts.min(axis=0).sum() < best.total:
            cheapest = counts.argmin(axis=0)
            return [cheapest == i for i in range(len(options))]
    if best.total > _CHUNK and count > 1:
        rows_per_chunk = count * _CHUNK // best.total
        step = max(1, min(count, rows_per_chunk) // 2)
        return [slice(start, start + step) for start in range(0, count, step)]
    return []


def _options(rows: Rows, goals: list[Goal], count: int) -> list[_Option]:
    """The goals that share a variable with the rows. The search ends at one that does not multiply them."""
    options = []
    fully_bound = [goal for goal in goals if goal.atom.names <= rows.keys()]
    for goal in fully_bound or goals:
        bound = {
            column: rows[name] + offset if offset else rows[name]
            for column, name, offset in goal.atom.variables
            if name in rows
        }
        if bound:
            matches = [
                relation.find(bound | {WORLD: rows["world"]} if relation.has_worlds else bound)
                for relation in goal.relations
            ]
            counts = sum((found.counts for found in matches[1:]), start=matches[0].counts)
            options.append(_Option(goal, matches, counts, int(np.add.reduce(counts))))
            if options[-1].total <= count:
                break
    return options


def _extend(rows: Rows, option: _Option) -> Rows:
    """Each row once for each fact that matches it, with the variables that this fact binds."""
    atom = option.goal.atom
    new = [column for column, name, _ in atom.variables if name not in rows]
    if not new:
        return _take(rows, option.counts.nonzero()[0])
    owners, found = [], []
    for relation, (starts, counts, order) in zip(option.goal.relations, option.matches, strict=True):
        owner = np.arange(len(counts)).repeat(counts)  # The row that each match extends.
        if len(owner):
            matches_before = counts.cumsum() - counts
            at = order[np.arange(len(owner)) + (starts - matches_before)[owner]]
            owners.append(owner)
            found.append({column: relation.columns[column][at] for column in new})
    if len(owners) == 1:
        return bind(atom, found[0], _take(rows, owners[0]))
    columns = {column: np.concatenate([part[column] for part in found]) for column in new}
    return bind(atom, columns, _take(rows, np.concatenate(owners)))
