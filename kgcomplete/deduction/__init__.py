"""What follows from a graph for certain: OWL 2 RL, and OWL 2 EL between named classes."""

from kgcomplete.deduction.findings import check, has_clashes
from kgcomplete.deduction.phrasing import Phrasing
from kgcomplete.deduction.proofs import Prover
from kgcomplete.deduction.theory import Theory
from kgcomplete.model.proof import ASSERTED_RULE, Proof
from kgcomplete.model.settings import Settings
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import Terms, Triples

__all__ = ["check", "deduce", "has_clashes", "prove", "sentence"]


def deduce(
    terms: Terms, asserted: Triples, settings: Settings, background: Triples | None = None, *, keep: bool = False
) -> Snapshot:
    """The graph with its entailed triples. Nothing is deduced from the background.

    `keep` holds on to the engine's tables, which finding clashes and proofs would otherwise build again.
    """
    theory = Theory(terms, asserted)
    graph = Snapshot(terms, asserted, theory.entailed(), settings, asserted[:0] if background is None else background)
    if keep:
        graph.remember(Theory.of, theory)
    return graph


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
    """A triple of the graph's terms in words, with class expressions in Manchester syntax."""
    return graph.derive(Phrasing).sentence(graph.terms.ids(triple).tolist())
