"""Small sets of conditionals that fix a bound, or that contradict each other."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from kgcomplete.model.concepts import Concept, Conditional, conjunction
from kgcomplete.model.vocabulary import NOTHING
from kgcomplete.statistical.bounds import Theory
from kgcomplete.statistical.logic import Logic, basics_of, is_certain
from kgcomplete.statistical.neighbours import mentions
from kgcomplete.statistical.programs import MAX_BASICS, TOLERANCE, Program, TooLargeError

Conditionals: TypeAlias = list[Conditional]

_MOST_GROUPS = 50  # Of exclusive shares under one condition. It keeps the search linear.


def grounds(theory: Theory, target: Concept, given: Concept) -> tuple[Conditionals, Conditionals]:
    """What fixes the lower bound, and what fixes the upper. For an empty condition, both are why it is empty."""
    bounds, logic = theory.bounds(target, given), theory.logic
    if logic.is_empty(basics_of(given)):
        return (_rules_behind(logic, Conditional(NOTHING, given, 1.0, 1.0)),) * 2
    program = theory.program(basics_of(target, given) - {NOTHING})
    if program and bounds.empty:
        return (_why_empty(logic, program, given, program.tolerance or 0.0),) * 2

    def fixing(side: int, bound: float) -> Conditionals:
        def reaches(smaller: Program) -> bool:
            limits = smaller.limits(target, given, bounds.tolerance)
            return limits is None or (limits[side] - bound) * (-1) ** side > -1e-7

        if bound == side:
            return []
        if logic.certain_share(target, given) == bound:
            return _rules_behind(logic, Conditional(target, given, bound, bound))
        stated = [c for c in theory.stated_about(target, given) if (c.lower, c.upper)[side] == bound]
        return stated[:1] or (_needed(logic, program, [target, given], reaches) if program else [])

    return fixing(0, bounds.lower), fixing(1, bounds.upper)


def contradictions(theory: Theory) -> Iterator[tuple[Concept, Conditionals]]:
    """Conditions that the stated conditionals force to be empty, and why. Each cause is given once.

    In a large knowledge base, each conditional is tested together with those nearest to it, and so are exclusive
    parts of one condition. See `partly_tested`.
    """
    logic, axioms_alone = theory.logic, Logic(theory.logic.axioms)
    blamed, tested = set[Conditional](), set[Conditional]()
    for conditional in sorted(theory.stated, key=lambda c: len(basics_of(c.given))):
        given, why = conditional.given, []
        if conditional in blamed or (conditional.target == NOTHING and conditional.lower == 1):
            continue
        if logic.is_empty(basics_of(given)):
            if not axioms_alone.is_empty(basics_of(given)):
                why = _rules_behind(logic, Conditional(NOTHING, given, 1.0, 1.0))
        elif conditional not in tested and not is_certain(conditional):
            program = theory.program(mentions(conditional))
            if program and program.tolerance is not None:
                tested.update(program.uncertain)
            elif program and not program.allows([given], TOLERANCE):
                why = _why_empty(logic, program, given, TOLERANCE)
        if why and not blamed.issuperset(why):
            blamed.update(why)
            yield given, why
    for parts in _overfull(theory):
        given = parts[0].given
        program = theory.program(frozenset().union(*map(mentions, parts)))
        if program and blamed.isdisjoint(parts) and not program.allows([given], TOLERANCE):
            yield given, _why_empty(logic, program, given, TOLERANCE)


def partly_tested(theory: Theory) -> int:
    """How many conditionals could hold a contradiction that `contradictions` does not find."""
    return sum(not theory.is_exact(mentions(c)) for c in theory.stated if not is_certain(c))


def _overfull(theory: Theory) -> Iterator[Conditionals]:
    """Shares of one condition that add up to more than all of it, although their targets exclude each other."""

    def excludes(one: Conditional, other: Conditional) -> bool:
        return theory.logic.is_empty(basics_of(one.target, other.target))

    def exceed_all(group: Conditionals) -> bool:
        return sum(c.lower - TOLERANCE for c in group) > 1

    groups = defaultdict[Concept, list[Conditionals]](list)
    shares = (c for c in theory.stated if TOLERANCE < c.lower < 1 and theory.logic.has_rivals(basics_of(c.target)))
    for new in sorted(shares, key=lambda c: -c.lower):
        fitting = (group for group in groups[new.given][:_MOST_GROUPS] if all(excludes(new, c) for c in group))
        if (group := next(fitting, None)) is None:
            groups[new.given].append([new])
        elif not exceed_all(group) and len(group) < MAX_BASICS - 1:
            group.append(new)
    for given, found in groups.items():
        if not theory.logic.is_empty(basics_of(given)):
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
    given, target = certain.given, certain.target
    if certain.upper == 0:
        given, target = conjunction(given, target), NOTHING
    rules = logic.rules_about(basics_of(given))
    return _minimal(rules, lambda chosen: logic.limited_to(chosen).entails(basics_of(given), target))


def _minimal(conditionals: Sequence[Conditional], enough: Callable[[Conditionals], bool]) -> Conditionals:
    """A subset that is enough, and from which nothing can go. Halves are tried first, then quarters, and so on."""
    kept, size = list(conditionals), 2 * len(conditionals)
    while size > 1:
        size, start = (size + 1) // 2, 0
        while start < len(kept):
            if enough(fewer := kept[:start] + kept[start + size :]):
                kept = fewer
            else:
                start += size
    return kept
