"""What any of the sources says a term is, and calls it."""

from kgcomplete.editing.statements import KINDS
from kgcomplete.model.terms import Term, is_iri
from kgcomplete.model.vocabulary import LABELS, TYPE
from kgcomplete.store.generation import Generation


def kind_of(generation: Generation, name: Term) -> Term | None:
    """owl:Class, owl:ObjectProperty and so on, if it is declared."""
    graph = generation.snapshot
    declared = graph.known.contains(graph.terms.encode([(name, TYPE, kind) for kind in KINDS]))
    return KINDS[declared.argmax()] if declared.any() else None


def label_of(generation: Generation, name: Term) -> str | None:
    """Only a stated label, and no stand-in for one."""
    has_label = is_iri(name) and generation.database.query(f"ASK {{ {name} {'|'.join(LABELS)} ?label }}")
    return generation.label(name) if has_label else None
