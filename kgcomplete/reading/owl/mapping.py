"""OWL 2's mapping to RDF graphs (www.w3.org/TR/owl2-mapping-to-rdf, section 2), and SWRL's for rules."""

from collections.abc import Sequence
from functools import cache
from itertools import count, pairwise

from kgcomplete.model.document import Document
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import PREFIXES, TYPE
from kgcomplete.model.wording import counted
from kgcomplete.reading.owl.constructs import Construct, MalformedError, Part
from kgcomplete.reading.quads import number_statements

_VOCABULARIES = PREFIXES | {"swrl": "http://www.w3.org/2003/11/swrl#"}
_ANONYMOUS = "_:ontology"

ENTITIES = {
    "Class": "owl:Class",
    "Datatype": "rdfs:Datatype",
    "ObjectProperty": "owl:ObjectProperty",
    "DataProperty": "owl:DatatypeProperty",
    "AnnotationProperty": "owl:AnnotationProperty",
    "NamedIndividual": "owl:NamedIndividual",
}
CHARACTERISTICS = (
    "Functional",
    "InverseFunctional",
    "Reflexive",
    "Irreflexive",
    "Symmetric",
    "Asymmetric",
    "Transitive",
)
_TYPINGS = {f"{name}ObjectProperty": f"owl:{name}Property" for name in CHARACTERISTICS} | {
    "FunctionalDataProperty": "owl:FunctionalProperty"
}
_PAIRS = {
    "SubClassOf": "rdfs:subClassOf",
    "InverseObjectProperties": "owl:inverseOf",
    "DatatypeDefinition": "owl:equivalentClass",
    **{f"Sub{kind}PropertyOf": "rdfs:subPropertyOf" for kind in ("Object", "Data", "Annotation")},
    **{f"{kind}PropertyDomain": "rdfs:domain" for kind in ("Object", "Data", "Annotation")},
    **{f"{kind}PropertyRange": "rdfs:range" for kind in ("Object", "Data", "Annotation")},
}
_EQUIVALENCES = {
    "EquivalentClasses": "owl:equivalentClass",
    "EquivalentObjectProperties": "owl:equivalentProperty",
    "EquivalentDataProperties": "owl:equivalentProperty",
    "SameIndividual": "owl:sameAs",
}
#: The predicate for two members, and the class for more.
_DIFFERENCES = {
    "DisjointClasses": ("owl:disjointWith", "owl:AllDisjointClasses"),
    "DisjointObjectProperties": ("owl:propertyDisjointWith", "owl:AllDisjointProperties"),
    "DisjointDataProperties": ("owl:propertyDisjointWith", "owl:AllDisjointProperties"),
    "DifferentIndividuals": ("owl:differentFrom", "owl:AllDifferent"),
}
#: The predicates for a count of anything, and for a count of a class's members.
_CARDINALITIES = {
    "MinCardinality": ("owl:minCardinality", "owl:minQualifiedCardinality"),
    "MaxCardinality": ("owl:maxCardinality", "owl:maxQualifiedCardinality"),
    "ExactCardinality": ("owl:cardinality", "owl:qualifiedCardinality"),
}
#: The class of each atom of a rule, and the predicates of its arguments.
_ATOMS = {
    "ClassAtom": ("swrl:ClassAtom", "swrl:classPredicate", "swrl:argument1"),
    "DataRangeAtom": ("swrl:DataRangeAtom", "swrl:dataRange", "swrl:argument1"),
    "ObjectPropertyAtom": ("swrl:IndividualPropertyAtom", "swrl:propertyPredicate", "swrl:argument1", "swrl:argument2"),
    "DataPropertyAtom": ("swrl:DatavaluedPropertyAtom", "swrl:propertyPredicate", "swrl:argument1", "swrl:argument2"),
    "SameIndividualAtom": ("swrl:SameIndividualAtom", "swrl:argument1", "swrl:argument2"),
    "DifferentIndividualsAtom": ("swrl:DifferentIndividualsAtom", "swrl:argument1", "swrl:argument2"),
}


@cache
def word(name: str) -> Term:
    """A prefixed name of the vocabularies that the mapping writes."""
    prefix, local = name.split(":")
    return f"<{_VOCABULARIES[prefix]}{local}>"


class Ontology:
    """The triples of the axioms that are added to it."""

    def __init__(self) -> None:
        self.iri: Term = _ANONYMOUS
        self._lines: list[str] = []
        self._blanks = count()
        self._added: set[Construct] = set()  # A repeated axiom would repeat its blank nodes.

    def document(self, name: str, syntax: str, prefixes: dict[str, str]) -> Document:
        if self._lines or self.iri != _ANONYMOUS:  # Else the file is as good as empty.
            self.state(self.iri, TYPE, word("owl:Ontology"))
        return Document(name, syntax, *number_statements(self._lines), prefixes=prefixes)

    def identify(self, iri: Term, version: Term | None = None) -> None:
        self.iri = self._iri(iri)
        if version:
            self.state(iri, word("owl:versionIRI"), self._iri(version))

    def state(
        self, subject: Term, predicate: Term, value: Term, annotations: Sequence[Construct] = (), of: str = "owl:Axiom"
    ) -> None:
        """One triple, and its reification if it has annotations (section 2.3.1)."""
        self._lines.append(f"{subject} {predicate} {value} .\n")
        if annotations:
            triple = {"owl:annotatedSource": subject, "owl:annotatedProperty": predicate, "owl:annotatedTarget": value}
            self._node(of, triple, annotations)

    def add(self, axiom: Construct) -> None:
        """An axiom, an import, or an annotation of the ontology."""
        if axiom in self._added:
            return
        self._added.add(axiom)
        annotations, arguments = _annotations_apart(axiom)
        name, resource = axiom.name, self.resource

        def state(subject: Part, predicate: str, value: Term) -> None:
            self.state(resource(subject), word(predicate), value, annotations)

        match name, arguments:
            case "AnnotationAssertion" | "DataPropertyAssertion", [property, subject, value]:
                self.state(resource(subject), self._iri(property), self._value(value), annotations)
            case "ObjectPropertyAssertion", [Construct("ObjectInverseOf", [property]), subject, value]:
                self.state(resource(value), self._iri(property), resource(subject), annotations)
            case "ObjectPropertyAssertion", [property, subject, value]:
                self.state(resource(subject), self._iri(property), resource(value), annotations)
            case "ClassAssertion", [kind, individual]:
                state(individual, "rdf:type", resource(kind))
            case "Declaration", [Construct(kind, [entity])] if kind in ENTITIES:
                state(self._iri(entity), "rdf:type", word(ENTITIES[kind]))
            case "SubObjectPropertyOf", [Construct("ObjectPropertyChain", [_, *_] as chain), property]:
                state(property, "owl:propertyChainAxiom", self._resources(chain))
            case _, [first, second] if name in _PAIRS:
                state(first, _PAIRS[name], resource(second))
            case _, [property] if name in _TYPINGS:
                state(property, "rdf:type", word(_TYPINGS[name]))
            case _, [_, *_] if name in _EQUIVALENCES:
                for first, second in pairwise([resource(member) for member in arguments]):
                    state(first, _EQUIVALENCES[name], second)
            case _, [first, second] if name in _DIFFERENCES:
                state(first, _DIFFERENCES[name][0], resource(second))
            case _, [_, *_] if name in _DIFFERENCES:
                self._node(_DIFFERENCES[name][1], {"owl:members": self._resources(arguments)}, annotations)
            case "DisjointUnion", [whole, *parts] if parts:
                state(whole, "owl:disjointUnionOf", self._resources(parts))
            case "HasKey", [kind, Construct("", object_properties), Construct("", data_properties)]:
                state(kind, "owl:hasKey", self._resources([*object_properties, *data_properties]))
            case "HasKey", [kind, *properties] if properties:
                state(kind, "owl:hasKey", self._resources(properties))
            case "NegativeObjectPropertyAssertion" | "NegativeDataPropertyAssertion", [property, subject, value]:
                target = "owl:targetValue" if "Data" in name else "owl:targetIndividual"
                fact = {"owl:sourceIndividual": resource(subject), "owl:assertionProperty": resource(property)}
                self._node("owl:NegativePropertyAssertion", fact | {target: self._value(value)}, annotations)
            case "DLSafeRule", [Construct("Body", body), Construct("Head", head)]:
                self._node("swrl:Imp", {"swrl:body": self._atoms(body), "swrl:head": self._atoms(head)}, annotations)
            case "Import", [imported]:
                state(self.iri, "owl:imports", self._iri(imported))
            case "Annotation", _:
                self._annotate(self.iri, axiom)
            case _:
                raise _misfit(axiom, "an axiom")

    def resource(self, part: Part) -> Term:
        """A name, or the node of a new copy of an expression."""
        match part:
            case str() if part.startswith(("<", "_:")):
                return part
            case Construct(kind, [entity]) if kind in ENTITIES:
                return self._iri(entity)
            case Construct("ObjectInverseOf", [property]):
                return self._node(None, {"owl:inverseOf": self._iri(property)})
            case Construct("Variable", [variable]):
                self.state(self._iri(variable), TYPE, word("swrl:Variable"))
                return self._iri(variable)
            case Construct("DatatypeRestriction", [datatype, *facets]) if facets and len(facets) % 2 == 0:
                return self._restricted_datatype(datatype, facets)
            case Construct(name) if name.startswith(("Object", "Data")):
                return self._expression(part)
        raise _misfit(part, "a name or an expression")

    def _expression(self, expression: Construct) -> Term:
        is_data = expression.name.startswith("Data")
        operator = expression.name.removeprefix("Data" if is_data else "Object")
        kind = "rdfs:Datatype" if is_data else "owl:Class"
        match operator, expression.arguments:
            case "SomeValuesFrom" | "AllValuesFrom", [property, filler]:
                predicate = "owl:someValuesFrom" if operator == "SomeValuesFrom" else "owl:allValuesFrom"
                return self._restriction(property, {predicate: self.resource(filler)})
            case "IntersectionOf", [_, *_] as operands:
                return self._node(kind, {"owl:intersectionOf": self._resources(operands)})
            case "UnionOf", [_, *_] as operands:
                return self._node(kind, {"owl:unionOf": self._resources(operands)})
            case "OneOf", members:
                return self._node(kind, {"owl:oneOf": self._list([self._value(member) for member in members])})
            case "ComplementOf", [operand]:
                predicate = "owl:datatypeComplementOf" if is_data else "owl:complementOf"
                return self._node(kind, {predicate: self.resource(operand)})
            case "HasValue", [property, value]:
                return self._restriction(property, {"owl:hasValue": self._value(value)})
            case "HasSelf", [property]:
                return self._restriction(property, {"owl:hasSelf": f'"true"^^{word("xsd:boolean")}'})
            case _, [number, property, *fillers] if operator in _CARDINALITIES and len(fillers) < 2:
                unqualified, qualified = _CARDINALITIES[operator]
                filler = self.resource(fillers[0]) if fillers else word("owl:Thing")
                if filler in (word("owl:Thing"), word("rdfs:Literal")):  # How Protégé writes a count of anything.
                    return self._restriction(property, {unqualified: _count(number)})
                of_filler = "owl:onDataRange" if is_data else "owl:onClass"
                return self._restriction(property, {qualified: _count(number), of_filler: filler})
        raise _misfit(expression, "an expression")

    def _restriction(self, property: Part, condition: dict[str, Term]) -> Term:
        return self._node("owl:Restriction", {"owl:onProperty": self.resource(property)} | condition)

    def _restricted_datatype(self, datatype: Part, facets: Sequence[Part]) -> Term:
        nodes = []
        for facet, limit in zip(facets[::2], facets[1::2], strict=True):
            nodes.append(self._node(None, {}))
            self.state(nodes[-1], self._iri(facet), self._value(limit))
        values = {"owl:onDatatype": self._iri(datatype), "owl:withRestrictions": self._list(nodes)}
        return self._node("rdfs:Datatype", values)

    def _atoms(self, atoms: Sequence[Part]) -> Term:
        return self._list([self._atom(atom) for atom in atoms], "swrl:AtomList")

    def _atom(self, atom: Part) -> Term:
        match atom:
            case Construct("BuiltInAtom", [built_in, *arguments]):
                values = self._list([self._value(argument) for argument in arguments])
                return self._node("swrl:BuiltinAtom", {"swrl:builtin": self._iri(built_in), "swrl:arguments": values})
            case Construct(name, parts) if name in _ATOMS and len(parts) == len(_ATOMS[name]) - 1:
                kind, *predicates = _ATOMS[name]
                return self._node(kind, dict(zip(predicates, map(self._value, parts), strict=True)))
        raise _misfit(atom, "an atom of a rule")

    def _annotate(self, subject: Term, annotation: Construct) -> None:
        match _annotations_apart(annotation):
            case annotations, [property, value]:
                self.state(subject, self._iri(property), self._value(value), annotations, of="owl:Annotation")
            case _:
                raise _misfit(annotation, "an annotation")

    def _node(self, kind: str | None, values: dict[str, Term], annotations: Sequence[Construct] = ()) -> Term:
        node = f"_:n{next(self._blanks)}"
        if kind:
            self._lines.append(f"{node} {TYPE} {word(kind)} .\n")
        for predicate, value in values.items():
            self._lines.append(f"{node} {word(predicate)} {value} .\n")
        for annotation in annotations:
            self._annotate(node, annotation)
        return node

    def _list(self, members: Sequence[Term], kind: str | None = None) -> Term:
        rest = word("rdf:nil")
        for member in reversed(members):
            rest = self._node(kind, {"rdf:first": member, "rdf:rest": rest})
        return rest

    def _resources(self, parts: Sequence[Part]) -> Term:
        return self._list(list(map(self.resource, parts)))

    def _value(self, part: Part) -> Term:
        return part if isinstance(part, str) and part.startswith(('"', "<")) else self.resource(part)

    def _iri(self, part: Part) -> Term:
        iri = self._value(part)
        if iri[0] != "<":
            raise _misfit(part, "an IRI")
        return iri


def _annotations_apart(axiom: Construct) -> tuple[list[Construct], Sequence[Part]]:
    annotations = []
    for argument in axiom.arguments:
        if isinstance(argument, str) or argument.name != "Annotation":
            break
        annotations.append(argument)
    return annotations, axiom.arguments[len(annotations) :]


def _count(number: Part) -> Term:
    if not (isinstance(number, str) and number.isascii() and number.isdigit()):
        raise _misfit(number, "a whole number")
    return f'"{number}"^^{word("xsd:nonNegativeInteger")}'


def _misfit(part: Part, expected: str) -> MalformedError:
    if isinstance(part, str):
        return MalformedError(f"expected {expected}, not {part[:100]}.")
    arguments = len(_annotations_apart(part)[1])
    found = f"{part.name[:100]}(…) with {counted(arguments, 'argument')}"
    return MalformedError(f"expected {expected}, not {found}. Check its name and its arguments.")
