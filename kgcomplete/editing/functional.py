"""Edits to a file in OWL's functional syntax, in which a triple is one axiom."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from kgcomplete.editing.blocks import Block, Order, cut, insert_among
from kgcomplete.editing.changes import Change, InexpressibleError
from kgcomplete.editing.context import FileContext
from kgcomplete.editing.names import Scope
from kgcomplete.editing.statements import ANNOTATION_PROPERTY, DATA_PROPERTY, OBJECT_PROPERTY
from kgcomplete.model.terms import Term, datatype_of, is_iri, language_of, text_of
from kgcomplete.model.vocabulary import DISJOINT, INVERSE, SAME_AS, SUBCLASS, SUBPROPERTY, TYPE, term

#: The axioms of the form Keyword(subject object), each with its predicate.
_BINARY = {
    "EquivalentClasses": term("owl:equivalentClass"),
    "SubClassOf": SUBCLASS,
    "DisjointClasses": DISJOINT,
    "SubObjectPropertyOf": SUBPROPERTY,
    "SubDataPropertyOf": SUBPROPERTY,
    "SubAnnotationPropertyOf": SUBPROPERTY,
    "InverseObjectProperties": INVERSE,
    "SameIndividual": SAME_AS,
    "DifferentIndividuals": term("owl:differentFrom"),
}
_SUBPROPERTY = {DATA_PROPERTY: "SubDataPropertyOf", ANNOTATION_PROPERTY: "SubAnnotationPropertyOf"}
#: Those of the form Keyword(predicate subject object), by the kind of the predicate.
_ASSERTIONS = {
    ANNOTATION_PROPERTY: "AnnotationAssertion",
    OBJECT_PROPERTY: "ObjectPropertyAssertion",
    DATA_PROPERTY: "DataPropertyAssertion",
}
_USUAL_ORDER = ("AnnotationAssertion", "ClassAssertion", *_BINARY, "ObjectPropertyAssertion", "DataPropertyAssertion")

_NAME = r'<[^<>\s]*+>|[^\s()<"#]++'
_TOKEN = re.compile(rf'#[^\r\n]*|"(?:[^"\\]|\\.)*+"(?:@[\w-]+|\^\^(?:{_NAME}))?|[()]|{_NAME}', re.DOTALL)


@dataclass(frozen=True, slots=True)
class _Axiom:
    start: int
    end: int
    keyword: str
    arguments: list[str]  # As written, without its annotations.

    def parts(self) -> tuple[str, str | None, str] | None:
        """Its subject, its predicate if that is an argument, and its object."""
        match self.arguments:
            case [subject, value] if self.keyword in _BINARY:
                return subject, None, value
            case [value, subject] if self.keyword == "ClassAssertion":
                return subject, None, value
            case [predicate, subject, value] if self.keyword in _ASSERTIONS.values():
                return subject, predicate, value
        return None


def _axioms(text: str) -> Iterator[_Axiom]:
    """All that stands directly inside Ontology(…) with brackets of its own."""
    previous = None
    open_brackets: list[tuple[re.Match[str], list[str]]] = []  # The keyword and the arguments of each.
    for token in _TOKEN.finditer(text):
        if token[0] == "(":
            assert previous
            if open_brackets:
                open_brackets[-1][1].pop()  # It was a keyword, and no argument.
            open_brackets.append((previous, []))
        elif token[0] == ")":
            keyword, arguments = open_brackets.pop()
            if len(open_brackets) == 1:
                yield _Axiom(keyword.start(), token.end(), keyword[0], arguments)
            elif open_brackets and keyword[0] != "Annotation":
                open_brackets[-1][1].append(f"{keyword[0]}()")
        elif not token[0].startswith("#"):
            previous = token
            if open_brackets:
                open_brackets[-1][1].append(token[0])


class FunctionalEditor:
    def __init__(self, text: str, context: FileContext) -> None:
        self._context = context
        self._scope = Scope(context.prefixes, context.base)
        axioms = list(_axioms(text))
        self._blocks, self._end = cut(text, ((axiom.start, axiom.end) for axiom in axioms))
        self._about: defaultdict[Term, list[Block]] = defaultdict(list)
        self._said: dict[Block, tuple[Term | None, Term]] = {}  # The predicate and the object.
        self._written: dict[Term, str] = {}
        for block, axiom in zip(self._blocks, axioms, strict=True):
            self._written |= {name: written for written in axiom.arguments if (name := self._scope.iri(written))}
            parts = axiom.parts()
            if parts and (subject := self._scope.iri(parts[0])):
                _, predicate, value = parts
                block.kind = axiom.keyword
                block.value = f"{predicate} {value}" if predicate else value
                meaning = self._scope.iri(predicate) if predicate else _BINARY.get(axiom.keyword, TYPE)
                self._said[block] = meaning, self._scope.iri(value) or value
                self._about[subject].append(block)
        self._order = Order(_USUAL_ORDER)
        for blocks in self._about.values():
            self._order.learn(block.kind for block in blocks)

    def change(self, change: Change) -> None:
        about = self._about[change.subject]
        stating = []
        if change.old:
            old = change.old if is_iri(change.old) else self._write(change.old)
            stating = [block for block in about if self._said[block] == (change.predicate, old)]
            if not stating:
                raise InexpressibleError(change)
        for block in stating:
            block.body = ""
        if not change.new:
            return
        keyword = stating[0].kind if stating else self._keyword(change.subject, change.predicate, change.new)
        subject, predicate, value = map(self._write, (change.subject, change.predicate, change.new))
        if keyword in _BINARY:
            body = f"{keyword}({subject} {value})"
        elif keyword == "ClassAssertion":
            body = f"{keyword}({value} {subject})"
        else:
            body = f"{keyword}({predicate} {subject} {value})"
            value = f"{predicate} {value}"
        if stating:
            stating[0].body = body
        elif about:
            insert_among(about, keyword, value, body, self._order, self._context.newline)
        else:
            self._blocks[-1].insert_after(body, self._context.newline)

    def text(self) -> str:
        return "".join(map(str, self._blocks)) + self._end

    def _keyword(self, subject: Term, predicate: Term, value: Term) -> str:
        if predicate == TYPE:
            return "ClassAssertion"
        if predicate == SUBPROPERTY:
            return _SUBPROPERTY.get(self._context.kind(subject) or "", "SubObjectPropertyOf")
        for keyword, meaning in _BINARY.items():
            if meaning == predicate:
                return keyword
        # A property that nobody declared is used as the file uses it.
        used = (block.kind for block, said in self._said.items() if said[0] == predicate)
        fallback = "ObjectPropertyAssertion" if is_iri(value) else "AnnotationAssertion"
        return _ASSERTIONS.get(self._context.kind(predicate) or "") or next(used, fallback)

    def _write(self, name: Term) -> str:
        if not name.startswith('"'):
            return self._scope.write(name, self._written.get(name))
        quoted = '"' + re.sub(r'["\\]', r"\\\g<0>", text_of(name)) + '"'
        if datatype := datatype_of(name):
            return f"{quoted}^^{self._write(datatype)}"
        return f"{quoted}@{language_of(name)}" if language_of(name) else quoted
