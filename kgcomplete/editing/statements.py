"""What one source states, apart from how it is written."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from kgcomplete.model.document import Document
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.vocabulary import OBO_IN_OWL, TYPE, term

CLASS = term("owl:Class")
INDIVIDUAL = term("owl:NamedIndividual")
OBJECT_PROPERTY = term("owl:ObjectProperty")
DATA_PROPERTY = term("owl:DatatypeProperty")
ANNOTATION_PROPERTY = term("owl:AnnotationProperty")
#: The kinds of entity that OWL declares.
KINDS = (CLASS, OBJECT_PROPERTY, DATA_PROPERTY, ANNOTATION_PROPERTY, INDIVIDUAL)

#: How an annotation of an axiom names that axiom's subject, predicate and object.
ANNOTATED = tuple(map(term, ("owl:annotatedSource", "owl:annotatedProperty", "owl:annotatedTarget")))
REIFIES = term("rdf:reifies")
OBO_ID = f"<{OBO_IN_OWL}id>"
_LABEL = term("rdfs:label")


def is_declaration(triple: Triple) -> bool:
    return triple[1] == TYPE and triple[2] in KINDS


def is_blank(name: Term) -> bool:
    return name.startswith("_:")


def triples_of(document: Document) -> set[Triple]:
    names = document.terms
    return {(names[s], names[p], names[o]) for s, p, o in document.quads[:, :3].tolist()}


def annotations(triples: Iterable[Triple]) -> dict[Term, Triple]:
    """The nodes that annotate a triple, as OWL or RDF 1.2 writes them, each with that triple."""
    parts: defaultdict[Term, dict[Term, Term]] = defaultdict(dict)
    found: dict[Term, Triple] = {}
    for node, predicate, value in triples:
        if predicate in ANNOTATED:
            parts[node][predicate] = value
        elif predicate == REIFIES and value.startswith("<<( "):
            s, p, o = value.removeprefix("<<( ").removesuffix(" )>>").split(" ", 2)
            found[node] = s, p, o
    for node, values in parts.items():
        if len(values) == len(ANNOTATED):
            s, p, o = (values[predicate] for predicate in ANNOTATED)
            found[node] = s, p, o
    return found


class Statements:
    def __init__(self, triples: set[Triple]) -> None:
        self.triples = triples

    @cached_property
    def described(self) -> set[Term]:
        """The subjects that it does more than declare."""
        return {triple[0] for triple in self.triples if not is_declaration(triple)}

    @cached_property
    def mentioned(self) -> set[Term]:
        return {name for triple in self.triples for name in triple}

    def differences(self, other: "Statements") -> tuple[Counter[Triple], Counter[Triple]]:
        """The triples that only this has, and those that only the other has.

        Blank nodes are all alike here, since each reading labels them anew. What a reader supplies for every term
        that is used does not count.
        """
        ours, theirs = self._comparable(), other._comparable()
        return ours - theirs, theirs - ours

    def _comparable(self) -> Counter[Triple]:
        return Counter(without_labels(triple) for triple in self.triples if not self._is_supplied(triple))

    def _is_supplied(self, triple: Triple) -> bool:
        subject, predicate, _ = triple
        names_a_tag = predicate == _LABEL and (subject, TYPE, ANNOTATION_PROPERTY) in self.triples
        return is_declaration(triple) or predicate == OBO_ID or names_a_tag


def without_labels(triple: Triple) -> Triple:
    """With the same name for every blank node, and for every triple term that holds one."""
    s, p, o = ("_:" if is_blank(name) or (name.startswith("<<") and " _:" in name) else name for name in triple)
    return s, p, o
