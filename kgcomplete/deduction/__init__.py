"""What follows from a graph for certain: OWL 2 RL, and OWL 2 EL between named classes."""

from collections.abc import Sequence
from itertools import compress

from kgcomplete.deduction.checkpoint import Checkpoint
from kgcomplete.deduction.findings import check, faults, has_clashes
from kgcomplete.deduction.guards import Guards
from kgcomplete.deduction.phrasing import Phrasing
from kgcomplete.deduction.proofs import Prover
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.proof import ASSERTED_RULE, Proof
from kgcomplete.model.settings import Settings
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import Terms, Triples, distinct

__all__ = ["check", "deduce", "faults", "grounds", "has_clashes", "prove", "sentence"]


def deduce(
    terms: Terms,
    asserted: Triples,
    settings: Settings,
    background: Triples | None = None,
    *,
    most: int | None = None,
    keep: bool = False,
    earlier: Checkpoint | None = None,
) -> Snapshot:
    """The graph with its entailed triples, of which there may be `most`. Nothing is deduced from the background.

    `keep` holds on to the engine's tables, which finding clashes and proofs would otherwise build again.
    """
    background = asserted[:0] if background is None else background
    theory = Theory(terms, asserted, most=most, earlier=earlier)
    graph = Snapshot(terms, asserted, distinct(theory.entailed()), settings, background)
    if keep:
        graph.remember(Theory.of, theory)
    return graph


def grounds(graph: Snapshot, triples: Sequence[Triple]) -> dict[Triple, frozenset[Triple]]:
    """The triples that the graph implies, each with the asserted ones that it rests on.

    Every type and hierarchy property counts, so that a chain of skos:broader implies its shortcut.
    """
    present = [triple for triple in triples if all(term in graph.terms for term in triple)]
    if not present:
        return {}
    guards = graph.derive(Guards)
    ids = guards.unaliased(graph.terms.encode(present))
    implied = guards.theory.holds(ids)
    if not implied.any():
        return {}
    prover = Prover(graph, guards.theory)
    facts = prover.theory.pack(ids[implied])
    proofs = prover.proofs(facts)
    return {
        triple: frozenset().union(*(proof.leaves() for proof in proofs[fact]))
        for triple, fact in zip(compress(present, implied), facts.tolist(), strict=True)
    }


def prove(graph: Snapshot, triple: Triple) -> Proof | None:
    """A short proof, or None if the triple is neither asserted nor entailed."""
    ids = graph.terms.encode([triple])
    if not graph.known.contains(ids)[0]:
        return None
    if not (graph.entailed == ids).all(axis=1).any():
        return Proof(triple, ASSERTED_RULE, text=sentence(graph, triple))
    prover = graph.derive(Prover)
    fact = prover.theory.pack(ids)
    return prover.proofs(fact)[fact.item()][0]


def sentence(graph: Snapshot, triple: Triple) -> str:
    """A triple in words, with class expressions in Manchester syntax."""
    if not all(term in graph.terms for term in triple):
        return " ".join(triple)
    return graph.derive(Phrasing).sentence(graph.terms.ids(triple).tolist())
