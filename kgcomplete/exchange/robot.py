"""A template for ROBOT: a table whose second row says which axiom each column makes."""

from collections.abc import Iterator
from functools import cache, partial

from kgcomplete.editing.entities import kind_of
from kgcomplete.editing.statements import ANNOTATION_PROPERTY, CLASS, DATA_PROPERTY, INDIVIDUAL, OBJECT_PROPERTY
from kgcomplete.exchange.selection import Selection, between_iris
from kgcomplete.exchange.tables import as_cell
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import DISJOINT, INVERSE, SAME_AS, SUBCLASS, SUBPROPERTY, TYPE, term

#: Each predicate's template string, and what it takes its subject to be if that is not declared.
_AXIOMS = {
    TYPE: ("TI %", INDIVIDUAL),
    SUBCLASS: ("SC %", CLASS),
    term("owl:equivalentClass"): ("EC %", CLASS),
    DISJOINT: ("DC %", CLASS),
    SUBPROPERTY: ("SP %", OBJECT_PROPERTY),
    INVERSE: ("IP %", OBJECT_PROPERTY),
    SAME_AS: ("SI %", INDIVIDUAL),
    term("owl:differentFrom"): ("DI %", INDIVIDUAL),
}
_TYPES = {
    CLASS: "owl:Class",
    INDIVIDUAL: "owl:NamedIndividual",
    OBJECT_PROPERTY: "owl:ObjectProperty",
    DATA_PROPERTY: "owl:DataProperty",
    ANNOTATION_PROPERTY: "owl:AnnotationProperty",
}
_NOTES = ("subject_label", "object_label", "confidence", "reason")


def write_robot(selection: Selection) -> Iterator[str]:
    """One row a fact. IRIs are written in full, so that ROBOT needs no prefixes. It ignores the notes for people."""
    generation, predicates = selection.generation, selection.predicates()
    kind, label = cache(partial(kind_of, generation)), cache(generation.label)

    def template(predicate: Term) -> str:
        if predicate in _AXIOMS:
            return _AXIOMS[predicate][0]
        return f"{'AI' if kind(predicate) == ANNOTATION_PROPERTY else 'I'} {predicate[1:-1]}"

    def row_type(subject: Term, predicate: Term) -> Term:
        """ROBOT reads only those columns of a row that suit its type."""
        if predicate == SUBPROPERTY or kind(predicate) == ANNOTATION_PROPERTY:
            return kind(subject) or (OBJECT_PROPERTY if predicate == SUBPROPERTY else INDIVIDUAL)
        return _AXIOMS[predicate][1] if predicate in _AXIOMS else INDIVIDUAL

    yield _line("subject", "kind", *(_note(label(predicate)) or "object" for predicate in predicates), *_NOTES)
    yield _line("ID", "TYPE", *map(template, predicates), *("" for _ in _NOTES))
    for fact in between_iris(selection, lambda fact: fact.triple):
        s, p, o = fact.triple
        objects = (o[1:-1] if predicate == p else "" for predicate in predicates)
        notes = map(_note, (label(s), label(o), f"{fact.confidence:.2f}", fact.reason))
        yield _line(s[1:-1], _TYPES[row_type(s, p)], *objects, *notes)


def _note(text: str) -> str:
    """ROBOT's reader takes a quotation mark or a backslash anywhere in a cell as the start of quoting."""
    return as_cell(text.replace('"', "'").replace("\\", "/"))


def _line(*cells: str) -> str:
    return "\t".join(cells) + "\n"
