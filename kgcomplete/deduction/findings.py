"""Clashes, unsatisfiable classes, and axioms that deduction cannot use in full."""

from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from kgcomplete.deduction.expressions import CARDINALITIES, LISTED
from kgcomplete.deduction.phrasing import Phrasing
from kgcomplete.deduction.proofs import Prover, gathered
from kgcomplete.deduction.rules import LONGEST_KEY, Rule
from kgcomplete.deduction.theory import Theory
from kgcomplete.deduction.thesaurus import thesaurus_faults
from kgcomplete.model.proof import MOST_CLASHES, Findings, Proof
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.vocabulary import NOTHING, SUBCLASS, TYPE, term

_BELOW, _ABOVE = "a subclass", "a superclass"
#: The sides of a subclass axiom that the subject and the object of other axioms amount to.
_SIDES = {
    "rdfs:subClassOf": ((_BELOW,), (_ABOVE,)),
    "owl:equivalentClass": ((_BELOW, _ABOVE), (_BELOW, _ABOVE)),
    "owl:disjointWith": ((_BELOW,), (_BELOW,)),
    **dict.fromkeys(("rdf:type", "rdfs:domain", "rdfs:range"), ((), (_ABOVE,))),
}
_BEYOND = {("owl:unionOf", _ABOVE), ("owl:allValuesFrom", _BELOW), ("owl:complementOf", _BELOW)}
_NESTED = ("owl:someValuesFrom", "owl:allValuesFrom", "owl:complementOf")
_DEEPEST = 100


def check(graph: Snapshot) -> Findings:
    """What is wrong with the graph, with proofs."""
    clashes, is_cut_short = _clashes(graph)
    return Findings(
        clashes + _thesaurus_clashes(graph), _unsatisfiable(graph), _unused(graph), more_clashes=is_cut_short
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


def _first_clashes(theory: Theory, rule: Rule) -> tuple[list[tuple[int, list[int]]], bool]:
    """Things and the facts by which they break a rule, a few for each thing; and whether any has more.

    n values of a functional property clash in n² ways, so a thing is passed over once it has had its share.
    """
    counts = np.zeros(theory.universe.count, np.int64)
    limited = replace(rule, tests=(("wanted", "?x"), *rule.tests))
    found: dict[tuple[int, ...], tuple[int, list[int]]] = {}
    for _, premises, rows in theory.closure.matches(
        [limited], {"wanted": lambda things: counts[things] <= MOST_CLASHES}
    ):
        order = rows["?x"].argsort(kind="stable")
        things = rows["?x"][order]
        place_among_its_own = np.arange(len(things)) - things.searchsorted(things)
        chosen = place_among_its_own <= 2 * MOST_CLASHES  # A symmetric rule finds each clash twice.
        for thing, used in zip(things[chosen].tolist(), premises[order[chosen]].tolist(), strict=True):
            if (key := tuple(sorted(used))) not in found:
                counts[thing] += 1
                if counts[thing] <= MOST_CLASHES:
                    found[key] = thing, used
    return list(found.values()), bool((counts > MOST_CLASHES).any())


def _clashes(graph: Snapshot) -> tuple[tuple[Proof, ...], bool]:
    prover, name = graph.derive(Prover), graph.derive(Phrasing).name
    found: dict[tuple[int, ...], tuple[int, Rule, list[int]]] = {}
    is_cut_short = False
    for rule in prover.theory.clash_rules:
        first, has_more = _first_clashes(prover.theory, rule)
        is_cut_short |= has_more
        for thing, used in first:
            found.setdefault(tuple(sorted(used)), (thing, rule, used))
    # A member of a class that disjointness empties has a plainer clash already.
    plain = {thing for thing, rule, _ in found.values() if rule.name != "cls-nothing2"}
    clashes = [clash for clash in found.values() if clash[1].name != "cls-nothing2" or clash[0] not in plain]
    proofs = prover.proofs(np.array([fact for *_, used in clashes for fact in used], np.int64))
    distinct: dict[frozenset[Triple], Proof] = {}
    for thing, rule, used in sorted(clashes, key=lambda clash: clash[::2]):
        steps = gathered(rule, (proofs[fact] for fact in used))
        clash = Proof((graph.terms[thing], TYPE, NOTHING), rule.name, steps, f"Clash at {name(thing)}", rule.meaning)
        distinct.setdefault(clash.leaves(), clash)
    return tuple(distinct.values()), is_cut_short


def _unused(graph: Snapshot) -> dict[str, int]:
    expressions = graph.derive(Theory.of).expressions

    @cache
    def beyond(node: int, side: str, depth: int = 0) -> str | None:
        """Why the rules draw less from an expression than it says."""
        parts = expressions.parts.get(node, ()) if depth < _DEEPEST else ()
        for word, part in parts:
            members = expressions.members(part) if word in LISTED else [part] if word in _NESTED else []
            if word in ("owl:onDatatype", "owl:datatypeComplementOf"):
                return "a derived datatype"
            if (word, side) in _BEYOND or (word, side, len(members) > 1) == ("owl:oneOf", _ABOVE, True):
                return f"{word} as {side}"
            if word in CARDINALITIES and (side == _BELOW or graph.label(part) not in ("0", "1")):
                return f"a cardinality {'as a subclass' if side == _BELOW else 'above 1'}"
            if word in (*_NESTED, "owl:intersectionOf", "owl:unionOf"):
                inner = _BELOW if word == "owl:complementOf" else side
                for member in members:
                    if graph.terms[member][0] == "_" and (cause := beyond(member, inner, depth + 1)):
                        return cause
        return None

    causes: list[str | None] = []
    anonymous = np.isin(graph.asserted[:, ::2], expressions.anonymous)
    for word, sides in _SIDES.items():
        axioms = (graph.asserted[:, 1] == graph.terms.id(term(word))) & anonymous.any(axis=1)
        for ends in np.where(anonymous[axioms], graph.asserted[axioms, ::2], -1).tolist():
            causes.append(
                min(filter(None, (beyond(e, s) for e, own in zip(ends, sides, strict=True) for s in own)), default=None)
            )
    for node, parts in expressions.parts.items():
        if graph.terms.is_iri[node]:
            causes.append(beyond(node, _BELOW) or beyond(node, _ABOVE))
        for word, part in parts:
            length = len(expressions.cells(part))
            if word in LISTED and length < 1 + (word == "owl:propertyChainAxiom"):
                causes.append("an empty or broken list")
            elif word == "owl:hasKey" and length > LONGEST_KEY:
                causes.append(f"a key of over {LONGEST_KEY} properties")
            elif word == "owl:disjointUnionOf":
                causes.append(f"owl:unionOf as {_ABOVE}")
    causes += ["a SWRL rule"] * int(
        (graph.having(TYPE)[:, 2] == graph.terms.id("<http://www.w3.org/2003/11/swrl#Imp>")).sum()
    )
    return dict(Counter(sorted(filter(None, causes))).most_common())
