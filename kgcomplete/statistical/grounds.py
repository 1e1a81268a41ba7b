"""Small sets of conditionals that fix a bound, or that contradict each other."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from kgcomplete.model.concepts import Concept, Conditional, conjunction
from kgcomplete.model.vocabulary import NOTHING
from kgcomplete.statistical.bounds import TBox
from kgcomplete.statistical.logic import Logic, as_implication, basics_of, is_certain, mentions
from kgcomplete.statistical.programs import MAX_BASICS, TOLERANCE, Program, TooLargeError

Conditionals: TypeAlias = list[Conditional]

_PRECISION = 1e-7  # Of the solver.
_MOST_GROUPS = 50  # Of exclusive shares under one condition. It keeps the search linear.


def grounds(tbox: TBox, target: Concept, given: Concept) -> tuple[Conditionals, Conditionals]:
    """What fixes the lower bound, and what fixes the upper. For an empty condition, both are why it is empty."""
    bounds = tbox.bounds(target, given)
    logic = tbox.logic
    if logic.is_empty(basics_of(given)):
        why = _rules_behind(logic, Conditional(NOTHING, given, 1.0, 1.0))
        return why, why
    program = tbox.program(basics_of(target, given) - {NOTHING})
    if program and bounds.empty:
        why = _why_empty(logic, program, given, program.tolerance or 0.0)
        return why, why

    def fixing(lower: float, upper: float) -> Conditionals:
        """What keeps the share within these limits, one of which says nothing."""
        if (lower, upper) == (0, 1):
            return []
        if (certain := logic.certain_share(target, given)) is not None:
            return _rules_behind(logic, Conditional(target, given, certain, certain))
        for stated in tbox.stated_about(target, given):
            if stated.lower == lower > 0 or stated.upper == upper < 1:
                return [stated]

        def keeps_within(smaller: Program) -> bool:
            limits = smaller.limits(target, given, bounds.tolerance)
            return limits is None or (limits[0] > lower - _PRECISION and limits[1] < upper + _PRECISION)

        return _needed(logic, program, [target, given], keeps_within) if program else []

    return fixing(bounds.lower, 1), fixing(0, bounds.upper)


def contradictions(tbox: TBox) -> Iterator[tuple[Concept, Conditionals]]:
    """Conditions that the stated conditionals force to be empty, and why. Each cause is given once.

    In a large knowledge base, each conditional is tested together with those nearest to it, and so are exclusive
    parts of one condition. See `partly_tested`.
    """
    logic = tbox.logic
    blamed = set[Conditional]()
    tested = set[Conditional]()
    for conditional in sorted(tbox.stated, key=lambda c: len(basics_of(c.given))):
        given = conditional.given
        why = []
        if conditional in blamed or (conditional.target == NOTHING and conditional.lower == 1):
            continue
        if logic.is_empty(basics_of(given)):
            if not tbox.without_stated.is_empty(basics_of(given)):
                why = _rules_behind(logic, Conditional(NOTHING, given, 1.0, 1.0))
        elif conditional not in tested and not is_certain(conditional):
            program = tbox.program(mentions(conditional))
            if program and program.tolerance is not None:
                tested.update(program.uncertain)
            elif program and not program.allows([given], TOLERANCE):
                why = _why_empty(logic, program, given, TOLERANCE)
        if why and not blamed.issuperset(why):
            blamed.update(why)
            yield given, why
    for parts in _overfull(tbox):
        given = parts[0].given
        program = tbox.program(frozenset().union(*map(mentions, parts)))
        if program and blamed.isdisjoint(parts) and not program.allows([given], TOLERANCE):
            yield given, _why_empty(logic, program, given, TOLERANCE)


def partly_tested(tbox: TBox) -> int:
    """How many conditionals could hold a contradiction that `contradictions` does not find."""
    return sum(not tbox.is_exact(mentions(c)) for c in tbox.stated if not is_certain(c))


def _overfull(tbox: TBox) -> Iterator[Conditionals]:
    """Shares of one condition that add up to more than all of it, although their targets exclude each other."""

    def excludes(one: Conditional, other: Conditional) -> bool:
        return tbox.logic.is_empty(basics_of(one.target, other.target))

    def exceed_all(group: Conditionals) -> bool:
        return sum(c.lower - TOLERANCE for c in group) > 1

    groups = defaultdict[Concept, list[Conditionals]](list)
    shares = (c for c in tbox.stated if TOLERANCE < c.lower < 1 and tbox.logic.has_rivals(basics_of(c.target)))
    for new in sorted(shares, key=lambda c: -c.lower):
        fitting = (group for group in groups[new.given][:_MOST_GROUPS] if all(excludes(new, c) for c in group))
        group = next(fitting, None)
        if group is None:
            groups[new.given].append([new])
        elif not exceed_all(group) and len(group) < MAX_BASICS - 1:
            group.append(new)
    for given, found in groups.items():
        if not tbox.logic.is_empty(basics_of(given)):
            yield from filter(exceed_all, found)


def _why_empty(logic: Logic, program: Program, concept: Concept, tolerance: float) -> Conditionals:
    return _needed(logic, program, [concept], lambda smaller: not smaller.allows([concept], tolerance))


def _needed(logic: Logic, program: Program, asked: list[Concept], holds: Callable[[Program], bool]) -> Conditionals:
    """Some of the program's conditionals, for which `holds` is still true."""

    def enough(chosen: Conditionals) -> bool:
        mentioned = basics_of(*asked, *(concept for c in chosen for concept in (c.target, c.given)))
        with suppress(TooLargeError):
            return holds(Program([basic for basic in program.basics if basic in mentioned], chosen))
        return False

    # The certain ones go last, since without them there are more atoms.
    certain = list(filter(is_certain, program.conditionals))
    uncertain = _minimal(program.uncertain, lambda chosen: enough(chosen + certain))
    certain = _minimal(certain, lambda chosen: enough(uncertain + chosen))
    return list(dict.fromkeys([*uncertain, *(rule for c in certain for rule in _rules_behind(logic, c))]))


def _rules_behind(logic: Logic, certain: Conditional) -> Conditionals:
    """The axioms and stated conditionals from which a share of 0 or 1 follows."""
    body, head = as_implication(certain)
    return _minimal(logic.rules_about(body), lambda chosen: logic.limited_to(chosen).entails(body, conjunction(*head)))


def _minimal(conditionals: Sequence[Conditional], enough: Callable[[Conditionals], bool]) -> Conditionals:
    """A subset that is enough, and from which nothing can go. Halves are tried first, then quarters, and so on."""
    kept = list(conditionals)
    size = 2 * len(conditionals)
    while size > 1:
        size = (size + 1) // 2
        start = 0
        while start < len(kept):
            fewer = kept[:start] + kept[start + size :]
            if enough(fewer):
                kept = fewer
            else:
                start += size
    return kept
