"""Clashes and unsatisfiable classes, with their proofs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kgcomplete.deduction.phrasing import Phrasing
from kgcomplete.deduction.proofs import Prover, gathered
from kgcomplete.deduction.rules import Rule
from kgcomplete.deduction.theory import Theory
from kgcomplete.deduction.thesaurus import thesaurus_faults
from kgcomplete.deduction.unused import unused_axioms
from kgcomplete.model.proof import MOST_CLASHES, Findings, Proof
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.vocabulary import NOTHING, SUBCLASS, TYPE

_MEMBER_OF_NOTHING = "cls-nothing2"


class _Violation(NamedTuple):
    thing: int
    rule: Rule
    facts: list[int]


def check(graph: Snapshot) -> Findings:
    """What is wrong with the graph, with proofs."""
    clashes, is_cut_short = _clashes(graph)
    return Findings(
        clashes + _thesaurus_clashes(graph), _unsatisfiable(graph), unused_axioms(graph), more_clashes=is_cut_short
    )


def faults(graph: Snapshot) -> tuple[Proof, ...]:
    """The clashes and the unsatisfiable classes."""
    clashes = _clashes(graph)[0] if has_clashes(graph) else ()
    return clashes + _thesaurus_clashes(graph) + _unsatisfiable(graph)


def _thesaurus_clashes(graph: Snapshot) -> tuple[Proof, ...]:
    found = list(thesaurus_faults(graph))
    if not found:
        return ()
    prover, name = graph.derive(Prover), graph.derive(Phrasing).name
    facts = [prover.theory.pack(np.array(fault.facts, np.int32)) for fault in found]
    proofs = prover.proofs(np.concatenate(facts))
    clashes = []
    for fault, used in zip(found, facts, strict=True):
        steps = tuple(step for fact in used.tolist() for step in proofs[fact])
        at_fault = graph.terms[fault.concept], TYPE, NOTHING
        clashes.append(Proof(at_fault, fault.rule, steps, f"Clash at {name(fault.concept)}", fault.meaning))
    return tuple(clashes)


def _unsatisfiable(graph: Snapshot) -> tuple[Proof, ...]:
    axioms = graph.having(SUBCLASS)
    lower, _, upper = axioms.T
    empty = axioms[(upper == graph.terms.id(NOTHING)) & graph.terms.is_iri[lower] & (lower != upper)]
    if not len(empty):
        return ()
    prover, name = graph.derive(Prover), graph.derive(Phrasing).name
    facts = prover.theory.pack(empty)
    proofs = prover.proofs(facts)
    return tuple(
        replace(proofs[fact][0], text=f"{name(named)} can have no members")
        for fact, named in zip(facts.tolist(), empty[:, 0].tolist(), strict=True)
    )


def has_clashes(graph: Snapshot) -> bool:
    theory = graph.derive(Theory.of)
    return any(len(premises) for _, premises, _ in theory.closure.matches(theory.clash_rules))


def _first_clashes(theory: Theory, rule: Rule) -> tuple[list[_Violation], bool]:
    """A few violations of the rule for each thing, and whether any thing has more.

    n values of a functional property clash in n² ways, so a thing is passed over once it has had its share.
    """
    counts = np.zeros(theory.universe.count, np.int64)
    limited = replace(rule, tests=(("wanted", "?x"), *rule.tests))
    tests = {"wanted": lambda things: counts[things] <= MOST_CLASHES}
    found: dict[tuple[int, ...], _Violation] = {}
    for _, premises, rows in theory.closure.matches([limited], tests):
        order = rows["?x"].argsort(kind="stable")
        things = rows["?x"][order]
        place_among_its_own = np.arange(len(things)) - things.searchsorted(things)
        chosen = place_among_its_own <= 2 * MOST_CLASHES  # A symmetric rule finds each clash twice.
        for thing, used in zip(things[chosen].tolist(), premises[order[chosen]].tolist(), strict=True):
            key = tuple(sorted(used))
            if key not in found:
                counts[thing] += 1
                if counts[thing] <= MOST_CLASHES:
                    found[key] = _Violation(thing, rule, used)
    return list(found.values()), bool((counts > MOST_CLASHES).any())


def _clashes(graph: Snapshot) -> tuple[tuple[Proof, ...], bool]:
    """Their proofs, and whether some were left out."""
    prover, name = graph.derive(Prover), graph.derive(Phrasing).name
    found: dict[tuple[int, ...], _Violation] = {}
    is_cut_short = False
    for rule in prover.theory.clash_rules:
        first, has_more = _first_clashes(prover.theory, rule)
        is_cut_short |= has_more
        for violation in first:
            found.setdefault(tuple(sorted(violation.facts)), violation)
    # A member of a class that disjointness empties has a plainer clash already.
    plain = {each.thing for each in found.values() if each.rule.name != _MEMBER_OF_NOTHING}
    violations = [each for each in found.values() if each.rule.name != _MEMBER_OF_NOTHING or each.thing not in plain]
    proofs = prover.proofs(np.array([fact for each in violations for fact in each.facts], np.int64))
    distinct: dict[frozenset[Triple], Proof] = {}
    for thing, rule, used in sorted(violations, key=lambda each: (each.thing, each.facts)):
        steps = gathered(rule, (proofs[fact] for fact in used))
        clash = Proof((graph.terms[thing], TYPE, NOTHING), rule.name, steps, f"Clash at {name(thing)}", rule.meaning)
        distinct.setdefault(clash.leaves(), clash)
    return tuple(distinct.values()), is_cut_short
