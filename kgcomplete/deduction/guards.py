"""What no guess may lead to, as rules for the same engine."""

import weakref
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kgcomplete.deduction.facts import Ids
from kgcomplete.deduction.growth import merges
from kgcomplete.deduction.join import Tests
from kgcomplete.deduction.rules import Rule, compile_rules
from kgcomplete.deduction.supposing import Supposer
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import Mask, Triples, TripleSet, stack
from kgcomplete.model.vocabulary import INVERSE, SAME_AS, SUBCLASS, SUBPROPERTY, TYPE, UNDECLARED_INVERSES

_NEVER_GUESS = """
[never-guess] the setting never-guess forbids that
    ?x ?p ?y, barred(?p ?y) -> false
"""
_REJECTED = """
[rejected] that was rejected in review
    ?x ?p ?y, rejected(?x ?p ?y) -> false
"""
_INCONSISTENT = """
[cycle] a hierarchy may have no cycle
    ?a rdfs:subClassOf ?b, ?b rdfs:subClassOf ?a, distinct(?a ?b), named(?a), named(?b) -> false
[cycle] a hierarchy may have no cycle
    ?a rdfs:subPropertyOf ?b, ?b rdfs:subPropertyOf ?a, distinct(?a ?b), named(?a), named(?b) -> false
[self-loop] that relation links nothing to itself in the sources
    ?x ?p ?x, loopless(?x ?p) -> false
[merge] a guess may not merge two things
    ?x owl:sameAs ?y, distinct(?x ?y) -> false
[skos-S27] a concept is not related to one above it
    ?a skos:related ?b, ?a rdfs:subClassOf ?b, distinct(?a ?b) -> false
[empty] a guess may not leave a class unable to have members
    ?c rdfs:subClassOf owl:Nothing, named(?c) -> false
"""


class _Alias(NamedTuple):
    predicate: Term
    meaning: Term  # rdf:type or rdfs:subClassOf.
    is_inverse: bool


class Guards:
    """The integrity constraints on a graph's guesses. Get them with `graph.derive(Guards)`.

    Other type and hierarchy properties, such as wdt:P31 and skos:broader, are aliases of rdf:type and rdfs:subClassOf.
    """

    def __init__(self, graph: Snapshot) -> None:
        self._graph: Snapshot = weakref.proxy(graph)  # The graph keeps this object, and must not be kept by it.
        meanings = dict.fromkeys(graph.settings.type_properties, TYPE)
        meanings |= dict.fromkeys(graph.settings.hierarchy_properties, SUBCLASS)
        forward = [_Alias(p, meaning, is_inverse=False) for p, meaning in meanings.items() if p != meaning]
        backward = [_Alias(p, meanings[q], is_inverse=True) for p, q in UNDECLARED_INVERSES.items() if q in meanings]
        aliases = [alias for alias in forward + backward if alias.predicate in graph.terms]
        # Every dictionary holds skos:broader, whether or not the sources use it.
        used = np.isin(graph.asserted, graph.terms.ids(alias.predicate for alias in aliases)).any()
        self._aliases = aliases if used else []

    @cached_property
    def theory(self) -> Theory:
        """What follows from the graph once the aliases count."""
        graph = self._graph
        if not self._aliases:
            return graph.derive(Theory.of)
        graph.ancestors  # noqa: B018 - It refuses a hierarchy that is too deep, far sooner than the engine would.
        rules = ""
        for alias, meaning, is_inverse in self._aliases:
            conclusion = f"?y {meaning} ?x" if is_inverse else f"?x {meaning} ?y"
            rules += f"\n[alias] the properties mean the same\n    ?x {alias} ?y -> {conclusion}\n"
        return Theory(graph.terms, graph.asserted, rules)

    def unaliased(self, triples: Triples) -> Triples:
        triples = triples.copy()
        id = self._graph.terms.id
        for alias, meaning, is_inverse in self._aliases:
            rows = (triples[:, 1] == id(alias)) & (triples[:, 2] < self._graph.size)
            if is_inverse:
                triples[rows] = triples[rows, ::-1]
            triples[rows, 1] = id(meaning)
        return triples

    @cached_property
    def _barred(self) -> Mask:
        """What never-guess names, and the classes and properties that imply those."""
        graph = self._graph
        barred = np.zeros(self.theory.universe.count, bool)
        barred[: len(graph.terms)] = graph.mask(graph.settings.never_guess)
        below = graph.having(SUBCLASS, SUBPROPERTY, SAME_AS, INVERSE)
        steps = np.concatenate([below, graph.hierarchy_facts, graph.having(INVERSE)[:, ::-1]])
        lower, _, upper = steps.T
        while True:
            newly_barred = lower[barred[upper] & ~barred[lower]]
            if not len(newly_barred):
                return barred
            barred[newly_barred] = True

    @cached_property
    def looping(self) -> Mask:
        """The properties that link something to itself."""
        graph = self._graph
        known = graph.known.triples
        looping = np.isin(np.arange(len(graph.terms)), known[known[:, 0] == known[:, 2], 1])
        looping[[graph.terms.id(p) for p in graph.settings.hierarchy_properties if p in graph.terms]] = False
        return looping

    def supposer(self, rejected: Sequence[Triple], *, consistent: bool) -> Supposer:
        """One that refuses what is rejected or never to be guessed and, if asked, what is not consistent."""
        graph, theory = self._graph, self.theory
        ids = graph.terms.encode(rejected)
        ids = ids[(ids >= 0).all(axis=1)]
        denied = TripleSet(np.concatenate([ids, self.unaliased(ids)]))
        same = theory.universe.same_as

        def loopless(x: Ids, p: Ids) -> Mask:
            return theory.worth_stating(stack(x, p, x)) & ~self.looping[p]

        def apart(x: Ids, y: Ids) -> Mask:
            literals = theory.universe.is_literal(x) & theory.universe.is_literal(y)
            return ~literals & ~theory.holds(stack(x, same, y))

        guards = compile_rules(_NEVER_GUESS, theory.universe) if graph.settings.never_guess else []
        if len(denied):
            guards += compile_rules(_REJECTED, theory.universe)
        rules = [rule for rule in theory.closure.rules if not merges(rule, theory.universe)]
        if consistent:
            guards += self._consistency_rules()
        tests: Tests = {
            "barred": lambda p, y: self._barred[p] | self._barred[y],
            "rejected": lambda x, p, y: denied.contains(stack(x, p, y)),
            "named": lambda c: ~theory.private[c],
            "loopless": loopless,
            "apart": apart,
        }
        return Supposer(theory, rules, guards, tests)

    def _consistency_rules(self) -> list[Rule]:
        """A rule that would merge things or empty a class says best what is wrong, so it precedes the general ones."""
        theory = self.theory
        guards = list(theory.clash_rules)
        for rule in theory.closure.rules:
            if rule.name == "el-disjoint":
                guards.append(_forbidding(rule, where="named"))
            elif merges(rule, theory.universe):
                guards.append(_forbidding(rule, where="apart"))
        return guards + compile_rules(_INCONSISTENT, theory.universe)


def _forbidding(rule: Rule, where: str) -> Rule:
    """The rule as a guard, which is broken where the variables of its conclusion pass this test."""
    variables = [variable.name for variable in rule.conclusions[0].variables]
    return replace(rule, conclusions=(), tests=(*rule.tests, (where, *variables)))
