"""Of the facts that clash, which is likeliest at fault."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass

import numpy as np

from kgcomplete.deduction.findings import faults
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple, is_iri
from kgcomplete.model.vocabulary import term


@dataclass(frozen=True, slots=True)
class Clash:
    text: str  # As `check` heads it.
    blame: dict[Triple, float]  # The chance of each of its facts being the one at fault, the likeliest first.
    unnamed: tuple[Triple, ...]  # Further axioms, such as a list of disjoint classes, that no term can point to.


def blamed(graph: Snapshot, suspicion: Callable[[Triple], float], wrong: Set[Triple]) -> list[Clash]:
    """The clashes that no fact known to be `wrong` accounts for. `suspicion` is a fact's odds of being wrong otherwise.

    Each is shared among its facts by suspicion × n × (n / uses)², for a fact that is in n clashes. So an axiom takes
    the blame if it fails wherever it is used, and not if thousands of things keep to it.
    """
    texts = {proof.leaves(): proof.text for proof in graph.derive(faults)}
    # The inner triples of a class expression are parts of an axiom, which the triple that uses it stands for.
    clashes = {
        frozenset(fact for fact in facts if is_iri(fact[0])): facts
        for facts in _minimal(texts)
        if facts.isdisjoint(wrong)
    }
    counts = Counter(fact for facts in clashes for fact in facts)
    objects = np.concatenate([graph.type_facts, graph.hierarchy_facts, graph.having(term("owl:onProperty"))])[:, 2]
    uses = np.bincount(np.concatenate([graph.known.triples[:, 1], objects]), minlength=len(graph.terms))

    def weight(fact: Triple) -> float:
        failing = counts[fact] / max(int(uses[graph.terms.id(fact[0])]), counts[fact])
        return suspicion(fact) * counts[fact] * failing**2

    found = []
    for facts, leaves in clashes.items():
        weights = {fact: weight(fact) for fact in sorted(facts)}
        if total := sum(weights.values()):
            ranked = sorted(weights, key=weights.__getitem__, reverse=True)
            found.append(Clash(texts[leaves], {fact: weights[fact] / total for fact in ranked}, _unnamed(leaves)))
    return found


def _unnamed(leaves: frozenset[Triple]) -> tuple[Triple, ...]:
    parts = {value for _, _, value in leaves}
    return tuple(sorted((s, p, o) for s, p, o in leaves if not is_iri(s) and s not in parts))


def _minimal(clashes: Iterable[frozenset[Triple]]) -> list[frozenset[Triple]]:
    """Without those that contain another, as that of a class under an unsatisfiable class does."""
    by_size = sorted(clashes, key=len)
    counts = Counter(fact for facts in by_size for fact in facts)
    by_rarest_fact = defaultdict[Triple, list[frozenset[Triple]]](list)
    minimal = []
    for facts in by_size:
        smaller = (other for fact in facts for other in by_rarest_fact[fact])
        if facts and not any(other < facts for other in smaller):
            by_rarest_fact[min(facts, key=counts.__getitem__)].append(facts)
            minimal.append(facts)
    return minimal
