"""Edits to an OBO file, in which a triple is one line of its subject's stanza."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from kgcomplete.editing.blocks import Block, Order, cut, insert_among
from kgcomplete.editing.changes import Change, InexpressibleError
from kgcomplete.editing.context import FileContext
from kgcomplete.editing.statements import ANNOTATION_PROPERTY, CLASS, INDIVIDUAL, OBJECT_PROPERTY, OBO_ID
from kgcomplete.model.terms import Term, is_iri, text_of
from kgcomplete.model.vocabulary import DISJOINT, INVERSE, OBO, OBO_IN_OWL, SUBCLASS, SUBPROPERTY, TYPE, term
from kgcomplete.reading.owl.obo_lines import unescape
from kgcomplete.reading.owl.obo_names import OboNames

_ANY_STANZA = {"replaced_by": f"<{OBO}IAO_0100001>", "consider": f"<{OBO_IN_OWL}consider>"}
#: In each kind of stanza, the tags that stand for a predicate. Other predicates are named after one of `_GENERAL`.
_TAGS = {
    "Term": {"is_a": SUBCLASS, "disjoint_from": DISJOINT, "equivalent_to": term("owl:equivalentClass")} | _ANY_STANZA,
    "Typedef": {"is_a": SUBPROPERTY, "inverse_of": INVERSE, "domain": term("rdfs:domain"), "range": term("rdfs:range")}
    | _ANY_STANZA,
    "Instance": {"instance_of": TYPE} | _ANY_STANZA,
}
_GENERAL = ("relationship", "property_value")
_STANZAS = {CLASS: "Term", OBJECT_PROPERTY: "Typedef", ANNOTATION_PROPERTY: "Typedef", INDIVIDUAL: "Instance"}
_USUAL_ORDER = """id name namespace alt_id def comment subset synonym xref instance_of domain range is_a intersection_of
union_of equivalent_to disjoint_from inverse_of relationship property_value is_obsolete replaced_by consider
created_by creation_date"""

_LINE = re.compile(r"(?<![^\r\n])[ \t]*(\[\w+]|\w+[ \t]*:)([^\r\n]*)")
_VALUE = re.compile(r"(?:[^!{\\]|\\.)*")  # Qualifiers and a comment may follow.


@dataclass(slots=True)
class _StanzaLines:
    kind: str
    lines: list[Block] = field(default_factory=list)


class OboEditor:
    def __init__(self, text: str, context: FileContext) -> None:
        self._context = context
        lines = list(_LINE.finditer(text))
        self._blocks, self._end = cut(text, ((line.start(1), line.end()) for line in lines))
        stanzas = [_StanzaLines("")]  # The header comes first.
        for block, line in zip(self._blocks, lines, strict=True):
            if line[1].startswith("["):
                stanzas.append(_StanzaLines(line[1][1:-1]))
            else:
                value = _VALUE.match(line[2])
                block.kind = line[1].rstrip(" \t:")
                block.value = " ".join(value[0].split()) if value else ""
                stanzas[-1].lines.append(block)

        self._names = _names_of(header=stanzas[0].lines)
        ids = sorted((s, text_of(o)) for s, p, o in context.statements.triples if p == OBO_ID and o[0] == '"')
        self._ids = dict(ids)  # They show what a shorthand such as part_of stands for.
        self._terms = {id: name for name, id in self._ids.items()}

        self._stanzas: dict[Term, _StanzaLines] = {}
        self._orders = {kind: Order(_USUAL_ORDER.split()) for kind in _TAGS}
        self._general_tags: defaultdict[tuple[str, Term], Counter[str]] = defaultdict(Counter)
        self._commented: Counter[str] = Counter()  # By tag: the lines with a comment, less those without.
        for stanza in stanzas:
            id = next((line.value for line in stanza.lines if line.kind == "id"), None)
            if id and stanza.kind in _TAGS:
                self._learn(self._term(id), stanza)
                self._ids[self._term(id)] = id

    def _learn(self, subject: Term, stanza: _StanzaLines) -> None:
        self._stanzas.setdefault(subject, _StanzaLines(stanza.kind)).lines += stanza.lines  # An id may have several.
        self._orders[stanza.kind].learn(line.kind for line in stanza.lines)
        for line in stanza.lines:
            if said := self._said(subject, stanza, line):
                self._commented[line.kind] += 1 if "!" in line.body else -1
                self._general_tags[stanza.kind, said[0]][line.kind] += 1
                for id in line.value.split():
                    self._ids.setdefault(self._term(id), id)

    def _said(self, subject: Term, stanza: _StanzaLines, line: Block) -> tuple[Term, Term] | None:
        """A line's predicate and object. In a term, a relationship is usually a restriction, and so has none."""
        words = line.value.split()
        if line.kind in _TAGS[stanza.kind] and len(words) == 1:
            said = _TAGS[stanza.kind][line.kind], self._term(words[0])
        elif line.kind in _GENERAL and len(words) == 2:
            said = self._term(words[0]), self._term(words[1])
        else:
            return None
        return said if (subject, *said) in self._context.statements.triples else None

    def change(self, change: Change) -> None:
        stanza = self._stanzas.get(change.subject) or self._new_stanza(change)
        lines = []
        if change.old:
            wanted = change.predicate, change.old
            lines = [line for line in stanza.lines if self._said(change.subject, stanza, line) == wanted]
            if not lines:
                raise InexpressibleError(change)
        for line in lines:
            line.body = ""
        if change.new:
            if not is_iri(change.new):
                raise InexpressibleError(change)
            tag = lines[0].kind if lines else self._tag(stanza.kind, change.predicate)
            value = f"{self._id(change.predicate)} {self._id(change.new)}" if tag in _GENERAL else self._id(change.new)
            body = f"{tag}: {value}{self._comment(tag, change.new)}"
            if lines:
                lines[0].body = body
            else:
                insert_among(stanza.lines, tag, value, body, self._orders[stanza.kind], self._context.newline)

    def text(self) -> str:
        return "".join(map(str, self._blocks)) + self._end

    def _new_stanza(self, change: Change) -> _StanzaLines:
        """For a thing that the file only refers to."""
        kind = _STANZAS.get(self._context.kind(change.subject) or CLASS, "Typedef")
        newline = self._context.newline
        line = Block(f"{newline}[{kind}]{newline}", "", f"id: {self._id(change.subject)}", newline, kind="id")
        self._blocks.append(line)
        self._stanzas[change.subject] = _StanzaLines(kind, [line])
        return self._stanzas[change.subject]

    def _tag(self, stanza: str, predicate: Term) -> str:
        for tag, meaning in _TAGS[stanza].items():
            if meaning == predicate:
                return tag
        if used := self._general_tags[stanza, predicate]:
            return used.most_common(1)[0][0]
        is_link = stanza == "Instance" and self._context.kind(predicate) == OBJECT_PROPERTY
        return "relationship" if is_link else "property_value"

    def _comment(self, tag: str, name: Term) -> str:
        """OBO tools repeat the object's name, except after the tags that are mere annotations."""
        is_usual = tag not in ("property_value", *_ANY_STANZA)
        is_wanted = self._commented[tag] > 0 if self._commented[tag] else is_usual
        label = self._context.label(name) if is_wanted else None
        return f" ! {' '.join(label.split())}" if label else ""

    def _term(self, id: str) -> Term:
        return self._terms.get(id) or self._names.term(unescape(id))

    def _id(self, name: Term) -> str:
        """As the file already writes it; else by the longest id space that fits, as a CURIE, or as the whole IRI."""
        if name in self._ids:
            return self._ids[name]
        iri = name[1:-1]
        for space, namespace in sorted(self._names.id_spaces.items(), key=lambda entry: -len(entry[1])):
            if iri.startswith(namespace):
                return f"{space}:{iri.removeprefix(namespace)}"
        curie = obo_curie(name)
        return curie if curie and self._term(curie) == name else iri


def _names_of(header: list[Block]) -> OboNames:
    names = OboNames()
    for line in header:
        words = line.value.split()
        if line.kind == "idspace" and len(words) > 1:
            names.id_spaces[words[0]] = words[1]
        elif line.kind == "ontology" and line.value:
            names.ontology = line.value
    return names


def obo_curie(name: Term) -> str | None:
    """As in PATO:0001450."""
    parts = re.fullmatch(rf"<{re.escape(OBO)}([A-Za-z][A-Za-z0-9]*)_([A-Za-z0-9]+)>", name)
    return f"{parts[1]}:{parts[2]}" if parts else None
