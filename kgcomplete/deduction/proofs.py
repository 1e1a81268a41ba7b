"""Short proofs. They are not recorded but found afterwards: a fact follows from facts of earlier rounds."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from kgcomplete.deduction.facts import Ids, Keys, facts_of
from kgcomplete.deduction.phrasing import Phrasing
from kgcomplete.deduction.rules import Rule
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.proof import ASSERTED_RULE, Proof
from kgcomplete.model.snapshot import Snapshot

#: A path is shown as one step, however long: each rule takes over the premises of the one that it is mapped to.
_PATHS = {
    "scm-sco": "scm-sco",
    "cax-sco": "scm-sco",
    "scm-spo": "scm-spo",
    "prp-trp": "prp-trp",
    "eq-trans": "eq-trans",
}


class _Derivation(NamedTuple):
    cost: int  # The sum of the rounds of its premises.
    premises: list[int]
    rule: Rule


class Prover:
    def __init__(self, graph: Snapshot, theory: Theory | None = None) -> None:
        self._terms = graph.terms
        self._phrasing = graph.derive(Phrasing)
        self.theory = (theory or graph.derive(Theory.of)).from_scratch()
        rounds = self.theory.rounds
        facts = facts_of(np.concatenate([np.empty(0, np.int64), *rounds]))
        numbers = np.arange(len(rounds)).repeat([len(keys) for keys in rounds])
        order = facts.argsort(kind="stable")
        self._facts = facts[order]
        self._rounds = numbers[order]

    def _round(self, facts: Keys) -> Ids:
        rounds: Ids = self._rounds[self._facts.searchsorted(facts)]
        return rounds

    def proofs(self, facts: Keys) -> dict[int, tuple[Proof, ...]]:
        """For each fact, its proof; or the proofs of its premises, if it is a step that would mean nothing to users."""
        theory = self.theory
        steps = self._steps(facts)
        used = np.unique(np.concatenate([facts, *(step.premises for step in steps.values())]))
        used = used[self._round(used).argsort(kind="stable")]
        triples = theory.as_stated(used)
        silent, trivial = theory.silent(triples), theory.trivial(triples)
        proofs: dict[int, tuple[Proof, ...]] = {}
        for fact, triple, is_silent, is_trivial in zip(used.tolist(), triples.tolist(), silent, trivial, strict=True):
            step = steps.get(fact)
            if step is None:
                proofs[fact] = () if is_silent else (self.proof(triple),)
            elif is_trivial and triple[0] == triple[2]:
                proofs[fact] = ()
            else:
                premises = gathered(step.rule, (proofs[premise] for premise in step.premises))
                skip = is_silent or is_trivial or (not premises and theory.private[triple].any())
                proofs[fact] = premises if skip else (self.proof(triple, step.rule, premises),)
        return proofs

    def proof(self, triple: list[int], rule: Rule | None = None, premises: tuple[Proof, ...] = ()) -> Proof:
        s, p, o = (self._terms[id] for id in triple)
        name, meaning = (rule.name, rule.meaning) if rule else (ASSERTED_RULE, "")
        return Proof((s, p, o), name, premises, self._phrasing.sentence(triple), meaning)

    def _steps(self, facts: Keys) -> dict[int, _Derivation]:
        """The derivation from the earliest premises, for these facts and then for their premises."""
        steps: dict[int, _Derivation] = {}
        facts = facts[self._round(facts) > 0]  # Those of round 0 are given.
        while len(facts):
            for rule, premises, rows in self.theory.closure.derivations(facts):
                rounds = self._round(premises)
                earlier = rounds.max(axis=1) < self._round(rows["fact"])
                concluded = rows["fact"][earlier].tolist()
                costs = rounds[earlier].sum(axis=1).tolist()
                for fact, cost, used in zip(concluded, costs, premises[earlier].tolist(), strict=True):
                    if fact not in steps or (cost, used) < (steps[fact].cost, steps[fact].premises):
                        steps[fact] = _Derivation(cost, used, rule)
            needed = {premise for fact in facts.tolist() for premise in steps[fact].premises}
            facts = np.array([premise for premise in needed if premise not in steps], np.int64)
            facts = facts[self._round(facts) > 0]
        return steps


def gathered(rule: Rule, groups: Iterable[tuple[Proof, ...]]) -> tuple[Proof, ...]:
    """The premises of one step, each once."""
    steps: list[Proof] = []
    for proof in chain.from_iterable(groups):
        continues_path = proof.rule == _PATHS.get(rule.name)
        steps += proof.premises if continues_path else [proof]
    return tuple({step.triple: step for step in steps}.values())
