"""Finds the ways in which facts satisfy the premises of a rule."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from kgcomplete.deduction.facts import WORLD, Ids, Relation
from kgcomplete.deduction.rules import Atom, Words
from kgcomplete.model.triples import Mask

#: Values of variables: one array for each, all equally long.
Rows: TypeAlias = dict[str, Ids]
Tests: TypeAlias = Mapping[str, Callable[..., Mask]]

_CHUNK = 1 << 20  # Rows held at once.


class Goal(NamedTuple):
    """A premise, and the facts that may satisfy it."""

    size: int
    atom: Atom
    relations: list[Relation]


class _Option(NamedTuple):
    goal: Goal
    matches: list[tuple[Ids, Ids, Ids]]  # For each relation, as `Relation.find` gives them.
    counts: Ids
    total: int


def length(rows: Rows) -> int:
    return len(next(iter(rows.values())))


def _take(rows: Rows, which: Ids | Mask | slice) -> Rows:
    return {name: ids[which] for name, ids in rows.items()}


def bind(atom: Atom, columns: Sequence[Ids] | Mapping[int, Ids], rows: Rows) -> Rows:
    """Adds the atom's unbound variables to the rows, from the facts that lie beside them in `columns`."""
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
        yield bind(goal.atom, columns, {"world": columns[WORLD]} if len(columns) > WORLD else {})


def join(rows: Rows, goals: list[Goal], pending: Sequence[Words], tests: Tests) -> Iterator[Rows]:
    """Extends the rows until every goal and pending test is met. `goals` come smallest first.

    The order is chosen as it goes, from true counts: the next goal is the one with the fewest matches.
    """
    later = []
    for test in pending:
        if all(name in rows for name in test[1:]):
            rows = _take(rows, tests[test[0]](*(rows[name] for name in test[1:])))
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
    parts: list[Mask] | list[slice] = []
    if best.total > 4 * count + 10_000 and len(options) > 1:
        # Data is skewed, so rows may differ in what is cheapest for them.
        counts = np.array([option.counts for option in options])
        if 2 * counts.min(axis=0).sum() < best.total:
            cheapest = counts.argmin(axis=0)
            parts = [cheapest == i for i in range(len(options))]
    if not parts and best.total > _CHUNK and count > 1:
        step = max(1, min(count // 2, count * _CHUNK // best.total // 2))
        parts = [slice(start, start + step) for start in range(0, count, step)]
    for part in parts:
        # The tests that were passed are put again, since whoever reads one part may want no more of its like.
        yield from join(_take(rows, part), goals, pending, tests)
    if not parts:
        yield from join(_extend(rows, best), [goal for goal in goals if goal is not best.goal], later, tests)


def _options(rows: Rows, goals: list[Goal], count: int) -> list[_Option]:
    """The goals that share a variable with the rows. The search ends at one that does not multiply them."""
    options = []
    checks = [goal for goal in goals if goal.atom.names <= rows.keys()]
    for goal in checks or goals:
        bound = {
            column: rows[name] + offset if offset else rows[name]
            for column, name, offset in goal.atom.variables
            if name in rows
        }
        if bound:
            matches = [
                relation.find(bound | {WORLD: rows["world"]} if len(relation.columns) > WORLD else bound)
                for relation in goal.relations
            ]
            counts = sum((counts for _, counts, _ in matches[1:]), matches[0][1])
            options.append(_Option(goal, matches, counts, int(np.add.reduce(counts))))
            if options[-1].total <= count:
                break
    return options


def _extend(rows: Rows, option: _Option) -> Rows:
    atom = option.goal.atom
    new = [column for column, name, _ in atom.variables if name not in rows]
    if not new:
        return _take(rows, option.counts.nonzero()[0])
    owners, found = [], []
    for relation, (starts, counts, order) in zip(option.goal.relations, option.matches, strict=True):
        owner = np.arange(len(counts)).repeat(counts)
        if len(owner):
            at = order[np.arange(len(owner)) + (starts + counts - counts.cumsum())[owner]]
            owners.append(owner)
            found.append({column: relation.columns[column][at] for column in new})
    if len(owners) == 1:
        return bind(atom, found[0], _take(rows, owners[0]))
    columns = {column: np.concatenate([part[column] for part in found]) for column in new}
    return bind(atom, columns, _take(rows, np.concatenate(owners)))
