"""The axioms from which the rules draw less than they say."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

import numpy as np

from kgcomplete.deduction.expressions import CARDINALITIES, LISTED, Expressions
from kgcomplete.deduction.rules import LONGEST_KEY
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.vocabulary import TYPE, term

_BELOW, _ABOVE = "a subclass", "a superclass"
#: The sides of a subclass axiom that the subject and the object of other axioms amount to.
_SIDES = {
    "rdfs:subClassOf": ((_BELOW,), (_ABOVE,)),
    "owl:equivalentClass": ((_BELOW, _ABOVE), (_BELOW, _ABOVE)),
    "owl:disjointWith": ((_BELOW,), (_BELOW,)),
    **dict.fromkeys(("rdf:type", "rdfs:domain", "rdfs:range"), ((), (_ABOVE,))),
}
_UNSUPPORTED = {("owl:unionOf", _ABOVE), ("owl:allValuesFrom", _BELOW), ("owl:complementOf", _BELOW)}
_WITH_ONE_OPERAND = ("owl:someValuesFrom", "owl:allValuesFrom", "owl:complementOf")
_WITH_LISTED_OPERANDS = ("owl:intersectionOf", "owl:unionOf")
_SWRL_RULE = "<http://www.w3.org/2003/11/swrl#Imp>"
_DEEPEST = 100


def unused_axioms(graph: Snapshot) -> dict[str, int]:
    """How many there are for each cause, the commonest first."""
    expressions = graph.derive(Theory.of).expressions
    causes = [*_in_expressions(graph, expressions), *_in_lists(expressions)]
    counts = Counter(filter(None, causes))
    if swrl_rules := np.count_nonzero(graph.having(TYPE)[:, 2] == graph.terms.id(_SWRL_RULE)):
        counts["a SWRL rule"] = int(swrl_rules)
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


def _in_expressions(graph: Snapshot, expressions: Expressions) -> Iterator[str | None]:
    """For each axiom with a class expression, one cause or None."""

    @cache
    def cause_in(node: int, side: str, depth: int = 0) -> str | None:
        parts = expressions.parts.get(node, ()) if depth < _DEEPEST else ()
        for word, part in parts:
            if cause := _unsupported(graph, expressions, word, part, side):
                return cause
            inner_side = _BELOW if word == "owl:complementOf" else side
            for operand in _operands(expressions, word, part):
                if graph.terms[operand][0] == "_" and (cause := cause_in(operand, inner_side, depth + 1)):
                    return cause
        return None

    ends = graph.asserted[:, ::2]
    is_anonymous = np.isin(ends, expressions.anonymous)
    has_expression = is_anonymous.any(axis=1)
    for word, (subject_sides, object_sides) in _SIDES.items():
        axioms = has_expression & (graph.asserted[:, 1] == graph.terms.id(term(word)))
        for subject, value in np.where(is_anonymous[axioms], ends[axioms], -1).tolist():
            causes = [cause_in(subject, side) for side in subject_sides]
            causes += [cause_in(value, side) for side in object_sides]
            yield min(filter(None, causes), default=None)
    for node in expressions.parts:
        if graph.terms.is_iri[node]:  # A named class may be defined in place, which is an equivalence.
            yield cause_in(node, _BELOW) or cause_in(node, _ABOVE)


def _unsupported(graph: Snapshot, expressions: Expressions, word: str, part: int, side: str) -> str | None:
    """Why the rules cannot use this constructor on this side of a subclass axiom."""
    if word in ("owl:onDatatype", "owl:datatypeComplementOf"):
        return "a derived datatype"
    is_a_choice = word == "owl:oneOf" and side == _ABOVE and len(expressions.members(part)) > 1
    if (word, side) in _UNSUPPORTED or is_a_choice:
        return f"{word} as {side}"
    if word in CARDINALITIES and side == _BELOW:
        return "a cardinality as a subclass"
    if word in CARDINALITIES and graph.label(part) not in ("0", "1"):
        return "a cardinality above 1"
    return None


def _operands(expressions: Expressions, word: str, part: int) -> list[int]:
    if word in _WITH_LISTED_OPERANDS:
        return expressions.members(part)
    return [part] if word in _WITH_ONE_OPERAND else []


def _in_lists(expressions: Expressions) -> Iterator[str]:
    for parts in expressions.parts.values():
        for word, part in parts:
            length = len(expressions.cells(part))
            shortest = 2 if word == "owl:propertyChainAxiom" else 1
            if word in LISTED and length < shortest:
                yield "an empty or broken list"
            elif word == "owl:hasKey" and length > LONGEST_KEY:
                yield f"a key of over {LONGEST_KEY} properties"
            elif word == "owl:disjointUnionOf":
                yield f"owl:unionOf as {_ABOVE}"
