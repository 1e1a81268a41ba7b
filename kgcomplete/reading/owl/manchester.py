"""OWL's Manchester syntax (www.w3.org/TR/owl2-manchester-syntax), with the rules and sections that Protégé adds."""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import PREFIXES, term
from kgcomplete.reading.content import Content
from kgcomplete.reading.owl.constructs import (
    COMMENT,
    FULL_IRI,
    LITERAL,
    MAX_DEPTH,
    TOO_DEEP,
    Construct,
    MalformedError,
    Names,
    Part,
    construct,
    iri_term,
    literal_term,
    unix_lines,
)
from kgcomplete.reading.owl.mapping import CHARACTERISTICS, Ontology

Item = TypeVar("Item")

SYNTAX = "Manchester syntax"

#: The axiom that each section of each frame states, of the frame's subject and one item of the section.
_FRAMES: dict[str, dict[str, str]] = {
    "Class:": {
        "SubClassOf:": "SubClassOf",
        "SuperClassOf:": "SubClassOf",
        "EquivalentTo:": "EquivalentClasses",
        "DisjointWith:": "DisjointClasses",
        "DisjointUnionOf:": "DisjointUnion",
        "HasKey:": "HasKey",
    },
    **{
        f"{kind}Property:": {
            "Domain:": f"{kind}PropertyDomain",
            "Range:": f"{kind}PropertyRange",
            "SubPropertyOf:": f"Sub{kind}PropertyOf",
            "SuperPropertyOf:": f"Sub{kind}PropertyOf",
            "EquivalentTo:": f"Equivalent{kind}Properties",
            "DisjointWith:": f"Disjoint{kind}Properties",
            "InverseOf:": f"Inverse{kind}Properties",
            "SubPropertyChain:": f"Sub{kind}PropertyOf",
            "Characteristics:": f"{kind}Property",
        }
        for kind in ("Object", "Data", "Annotation")
    },
    "Individual:": {
        "Types:": "ClassAssertion",
        "Facts:": "PropertyAssertion",
        "SameAs:": "SameIndividual",
        "DifferentFrom:": "DifferentIndividuals",
    },
    "Datatype:": {"EquivalentTo:": "DatatypeDefinition"},
}
#: Axioms that stand outside frames. Object and data properties give the same triples.
_GROUPS = {
    "EquivalentClasses:": "EquivalentClasses",
    "DisjointClasses:": "DisjointClasses",
    "EquivalentProperties:": "EquivalentObjectProperties",
    "DisjointProperties:": "DisjointObjectProperties",
    "SameIndividual:": "SameIndividual",
    "DifferentIndividuals:": "DifferentIndividuals",
}
_KEYWORDS = {"Prefix:", "Ontology:", "Import:", "Annotations:", "Rule:", *_GROUPS, *_FRAMES}.union(*_FRAMES.values())
_KEYWORDS_IN_LOWER_CASE = {keyword.lower(): keyword for keyword in _KEYWORDS}  # The OWL API reads any case.
_QUANTIFIERS = {"some": "SomeValuesFrom", "only": "AllValuesFrom"}
_CARDINALITIES = {"min": "MinCardinality", "max": "MaxCardinality", "exactly": "ExactCardinality"}
_FACETS = {
    "<": "xsd:maxExclusive",
    "<=": "xsd:maxInclusive",
    ">": "xsd:minExclusive",
    ">=": "xsd:minInclusive",
    "langRange": "rdf:langRange",
    **{
        name: f"xsd:{name}" for name in ("length", "minLength", "maxLength", "pattern", "totalDigits", "fractionDigits")
    },
}
_DATATYPES = {
    term(name)
    for name in ("rdfs:Literal", "rdf:PlainLiteral", "rdf:XMLLiteral", "rdf:langString", "owl:real", "owl:rational")
}
_DATA_RANGES = ("DataIntersectionOf", "DataUnionOf", "DataComplementOf", "DataOneOf", "DatatypeRestriction")
_BARE_LITERAL = re.compile(
    r"(?P<integer>[+-]?[0-9]+)|(?P<decimal>[+-]?[0-9]+\.[0-9]+)|(?P<boolean>true|false)"
    r"|(?P<float>[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[fF]"
    r"|(?P<double>[+-]?[0-9]+(?:\.[0-9]+)?[eE][+-]?[0-9]+)"
)
_NAME = r"""(?:[^\s()\[\]{},<>"'\\]++|\\.)++"""
_TOKEN = re.compile(
    rf"(?:\s++|{COMMENT})*+({LITERAL}|->|<=|>=|<(?=[\s\d\"+-])|\??{FULL_IRI}|{'|'.join(sorted(_KEYWORDS))}|{_NAME}|.|\Z)",
    re.DOTALL,
)
_BUILT_INS = "http://www.w3.org/2003/11/swrlb#"
_END = ""


def read_manchester(content: Content) -> Document:
    parser, ontology = _ManchesterParser(unix_lines(content.text()), content.base), Ontology()
    try:
        if iris := parser.header():
            ontology.identify(*iris)
        for axiom in parser.axioms():
            ontology.add(axiom)
    except MalformedError as error:
        raise InputError(content.name, f"invalid {SYNTAX}: {error}", parser.line) from None
    return ontology.document(content.name, SYNTAX, parser.names.prefixes)


class _ManchesterParser:
    """Recursive descent. Classes, data ranges, properties and individuals share one grammar of expressions."""

    def __init__(self, text: str, base: str) -> None:
        self.names = Names(base)
        self._text = text
        self._tokens: list[str] = _TOKEN.findall(text)
        for place, token in enumerate(self._tokens):
            if token.endswith(":") and self._tokens[place - 1] != "Prefix:":
                self._tokens[place] = _KEYWORDS_IN_LOWER_CASE.get(token.lower(), token)
        self._place = 0
        self._depth = 0
        self._datatypes = set(_DATATYPES)
        self._data_properties: set[Part] = set()

    @property
    def line(self) -> int:
        """Of the token that was taken last."""
        offsets = [token.start(1) for token in _TOKEN.finditer(self._text)]
        return self._text.count("\n", 0, offsets[max(self._place - 1, 0)]) + 1

    def header(self) -> list[Term]:
        """Reads the prefixes, and returns the IRIs of the ontology and of its version."""
        while self._accept("Prefix:"):
            prefix, iri = self._take(), self._take()
            if not (prefix.endswith(":") and iri.startswith("<")):
                raise MalformedError("expected a prefix and its IRI, as in 'Prefix: ex: <http://example.org/>'.")
            self.names.declare(prefix, iri[1:-1])
        iris: list[Term] = []
        if self._accept("Ontology:"):
            while len(iris) < 2 and self._has_item():
                iris.append(self._name())
        if "" not in self.names.prefixes:
            self.names.declare("", (iris[0][1:-1] if iris else self.names.base).rstrip("#") + "#")
        return iris

    def axioms(self) -> Iterator[Construct]:
        self._find_declarations()
        while (keyword := self._peek()) != _END:
            if keyword == "Annotations:":
                yield from self._annotations()
                continue
            self._take()
            if keyword in _FRAMES:
                yield from self._frame(keyword)
            elif keyword in _GROUPS:
                yield construct(_GROUPS[keyword], *self._annotations(), *self._list(self._expression))
            elif keyword == "Import:":
                yield construct("Import", self._name())
            elif keyword == "Rule:":
                yield self._rule()
            else:
                raise MalformedError(f"expected a comma, or a keyword that fits here, not {keyword[:100]!r}.")

    def _find_declarations(self) -> None:
        """Only a frame tells a datatype from a class, and it may come after the first use."""
        start = self._place
        for place, keyword in enumerate(self._tokens):
            if keyword in ("Datatype:", "DataProperty:"):
                self._place = place + 1
                self._annotations()
                (self._datatypes if keyword == "Datatype:" else self._data_properties).add(self._name())
        self._place = start

    def _frame(self, keyword: str) -> Iterator[Construct]:
        annotations = self._annotations()
        subject = self._expression()
        if isinstance(subject, str) and subject.startswith("<"):
            kind = "NamedIndividual" if keyword == "Individual:" else keyword.removesuffix(":")
            yield construct("Declaration", *annotations, construct(kind, subject))
        sections = _FRAMES[keyword] | {"Annotations:": "AnnotationAssertion"}
        while self._peek() in sections:
            section = self._take()
            if self._peek() in _KEYWORDS - {"Annotations:"}:
                continue  # The section is empty.
            while True:
                annotations = self._annotations()
                axiom = self._axiom(section, sections[section], subject)
                yield construct(axiom.name, *annotations, *axiom.arguments)
                if not self._accept(","):
                    break

    def _axiom(self, section: str, name: str, subject: Part) -> Construct:
        match section:
            case "Annotations:":
                return construct(name, self._name(), subject, self._value())
            case "Characteristics:":
                return construct(self._expect(*CHARACTERISTICS) + name, subject)
            case "SubPropertyChain:":
                return construct(name, construct("ObjectPropertyChain", *self._list(self._property, "o")), subject)
            case "DisjointUnionOf:":
                return construct(name, subject, *self._list(self._expression))
            case "HasKey:":
                properties = [self._property()]
                while self._accept(",") or self._has_item():
                    properties.append(self._property())
                return construct(name, subject, *properties)
            case "Facts:":
                negation = "Negative" if self._accept("not") else ""
                property, value = self._property(), self._value()
                return construct(negation + self._kind(value) + name, property, subject, value)
            case "Types:" | "SuperClassOf:" | "SuperPropertyOf:":
                return construct(name, self._expression(), subject)
        return construct(name, subject, self._expression())

    def _annotations(self) -> list[Construct]:
        if not self._accept("Annotations:"):
            return []
        return self._list(
            lambda: construct("Annotation", *self._nested(self._annotations), self._name(), self._value())
        )

    def _expression(self) -> Part:
        alternatives: list[Part] = []
        while not alternatives or self._accept("or"):
            alternatives.append(self._joined("IntersectionOf", self._list(self._primary, "and", "that")))
        return self._joined("UnionOf", alternatives)

    def _joined(self, operator: str, operands: list[Part]) -> Part:
        return operands[0] if len(operands) == 1 else construct(self._kind(operands[0]) + operator, *operands)

    def _primary(self) -> Part:
        if self._accept("not"):
            operand = self._nested(self._primary)
            return construct(f"{self._kind(operand)}ComplementOf", operand)
        if self._accept("{"):
            members = self._list(self._value)
            self._expect("}")
            return construct(f"{self._kind(members[0])}OneOf", *members)
        if self._accept("("):
            first = self._nested(self._expression)
            self._expect(")")
        else:
            first = self._property()
        if self._accept("["):
            facets = self._list(lambda: (term(_FACETS[self._expect(*_FACETS)]), self._value()))
            self._expect("]")
            return construct("DatatypeRestriction", first, *(part for facet in facets for part in facet))
        return self._restriction(first) or first

    def _restriction(self, property: Part) -> Construct | None:
        if self._accept("Self", "self"):
            return construct("ObjectHasSelf", property)
        if self._accept("value"):
            value = self._value()
            return construct(f"{self._kind(value)}HasValue", property, value)
        if quantifier := self._accept(*_QUANTIFIERS):
            if quantifier == "some" and self._accept("Self"):
                return construct("ObjectHasSelf", property)
            filler = self._nested(self._primary)
            return construct(self._kind(filler) + _QUANTIFIERS[quantifier], property, filler)
        if bound := self._accept(*_CARDINALITIES):
            number = self._take()
            if not self._has_item():
                return construct(f"Object{_CARDINALITIES[bound]}", number, property)
            filler = self._nested(self._primary)
            return construct(self._kind(filler) + _CARDINALITIES[bound], number, property, filler)
        return None

    def _rule(self) -> Construct:
        self.names.prefixes.setdefault("swrlb", _BUILT_INS)  # The OWL API writes it without declaring it.
        annotations = self._annotations()
        body = [] if self._peek() == "->" else self._list(self._atom, ",", "^")
        self._expect("->")
        head = self._list(self._atom, ",", "^") if self._has_item() else []
        return construct("DLSafeRule", *annotations, construct("Body", *body), construct("Head", *head))

    def _atom(self) -> Construct:
        comparison = self._accept("SameAs", "DifferentFrom", "sameAs", "differentFrom")
        predicate = comparison or self._primary()
        self._expect("(")
        arguments = self._list(self._argument)
        self._expect(")")
        if comparison:
            return construct(
                "SameIndividualAtom" if comparison.lower() == "sameas" else "DifferentIndividualsAtom", *arguments
            )
        if isinstance(predicate, str) and predicate.startswith(f"<{_BUILT_INS}"):
            name = "BuiltInAtom"
        elif len(arguments) == 1:
            name = "DataRangeAtom" if self._kind(predicate) == "Data" else "ClassAtom"
        elif len(arguments) == 2:
            name = "DataPropertyAtom" if predicate in self._data_properties else "ObjectPropertyAtom"
        else:
            name = "BuiltInAtom"
        return construct(name, predicate, *arguments)

    def _argument(self) -> Part:
        if not self._peek().startswith("?"):
            return self._value()
        name = self._take()[1:]
        return construct("Variable", self.names.resource(name) if ":" in name else iri_term(f"urn:swrl:var#{name}"))

    def _property(self) -> Part:
        if not self._accept("inverse"):
            return self._name()
        if not self._accept("("):
            return construct("ObjectInverseOf", self._name())
        inverse = construct("ObjectInverseOf", self._name())
        self._expect(")")
        return inverse

    def _value(self) -> Term:
        if self._peek().startswith('"'):
            return self.names.term(self._take())
        if bare := _BARE_LITERAL.fullmatch(self._peek()):
            self._take()
            datatype = str(bare.lastgroup)
            return literal_term(bare[datatype], term(f"xsd:{datatype}"))
        return self._name()

    def _name(self) -> Term:
        token = self._take()
        if token in _KEYWORDS or not re.fullmatch(rf"{FULL_IRI}|{_NAME}", token):
            raise MalformedError(f"expected a name or an IRI, not {_shown(token)}.")
        if token in ("integer", "decimal", "float", "string"):
            return term(f"xsd:{token}")
        return self.names.resource(token)

    def _kind(self, part: Part) -> str:
        """How the name of a construct begins that has this operand."""
        if isinstance(part, Construct):
            is_data = part.name in _DATA_RANGES
        else:
            is_data = part in self._datatypes or part.startswith(('"', f"<{PREFIXES['xsd']}"))
        return "Data" if is_data else "Object"

    def _nested(self, parse: Callable[[], Item]) -> Item:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise MalformedError(TOO_DEEP)
        parsed = parse()
        self._depth -= 1
        return parsed

    def _list(self, parse: Callable[[], Item], *separators: str) -> list[Item]:
        items = [parse()]
        while self._accept(*separators or ","):
            items.append(parse())
        return items

    def _has_item(self) -> bool:
        token = self._peek()
        return token not in _KEYWORDS and token not in (_END, ",", ")", "and", "or", "that", "AND", "OR", "THAT")

    def _peek(self) -> str:
        return self._tokens[self._place] if self._place < len(self._tokens) else _END

    def _take(self) -> str:
        token = self._peek()
        self._place = min(self._place + 1, len(self._tokens))
        return token

    def _accept(self, *tokens: str) -> str | None:
        """Takes the next token if it is one of these. People also write operators in capitals."""
        token = self._peek()
        if token.isupper() and len(token) > 1:
            token = token.lower()
        if token not in tokens:
            return None
        self._take()
        return token

    def _expect(self, *tokens: str) -> str:
        token = self._take()
        if token not in tokens:
            raise MalformedError(f"expected {' or '.join(map(repr, tokens))}, not {_shown(token)}.")
        return token


def _shown(token: str) -> str:
    return repr(token[:100]) if token else "the end of the file"
