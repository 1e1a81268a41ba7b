"""Edits to an OBO file, in which a triple is one line of its subject's stanza."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from kgcomplete.editing.blocks import Block, Order, cut, insert_among
from kgcomplete.editing.changes import Change, InexpressibleError
from kgcomplete.editing.context import Context
from kgcomplete.editing.statements import ANNOTATION_PROPERTY, CLASS, INDIVIDUAL, OBJECT_PROPERTY, OBO_ID
from kgcomplete.model.terms import Term, is_iri, text_of
from kgcomplete.model.vocabulary import DISJOINT, INVERSE, SUBCLASS, SUBPROPERTY, TYPE, WELL_KNOWN_PREFIXES, term

_OBO = "http://purl.obolibrary.org/obo/"
_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
_ANY_STANZA = {"replaced_by": f"<{_OBO}IAO_0100001>", "consider": f"<{_IN_OWL}consider>"}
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
class _Stanza:
    kind: str
    lines: list[Block] = field(default_factory=list)


class OboEditor:
    def __init__(self, text: str, context: Context) -> None:
        self._context = context
        lines = list(_LINE.finditer(text))
        self._blocks, self._end = cut(text, ((line.start(1), line.end()) for line in lines))
        stanzas = [_Stanza("")]  # The header comes first.
        for block, line in zip(self._blocks, lines, strict=True):
            if line[1].startswith("["):
                stanzas.append(_Stanza(line[1][1:-1]))
            else:
                value = _VALUE.match(line[2])
                block.kind, block.value = line[1].rstrip(" \t:"), " ".join(value[0].split()) if value else ""
                stanzas[-1].lines.append(block)

        header = stanzas[0].lines
        declared = (line.value.split() for line in header if line.kind == "idspace")
        self._idspaces = {words[0]: words[1] for words in declared if len(words) > 1}
        self._ontology = next((line.value for line in header if line.kind == "ontology"), "")
        ids = sorted((s, text_of(o)) for s, p, o in context.statements.triples if p == OBO_ID and o[0] == '"')
        self._ids = dict(ids)  # They show what a shorthand such as part_of stands for.
        self._terms = {id: name for name, id in self._ids.items()}

        self._stanzas: dict[Term, _Stanza] = {}
        self._orders = {kind: Order(_USUAL_ORDER.split()) for kind in _TAGS}
        self._general_tags: defaultdict[tuple[str, Term], Counter[str]] = defaultdict(Counter)
        self._commented: Counter[str] = Counter()  # By tag: the lines with a comment, less those without.
        for stanza in stanzas:
            id = next((line.value for line in stanza.lines if line.kind == "id"), None)
            if id and stanza.kind in _TAGS:
                self._learn(self._term(id), stanza)
                self._ids[self._term(id)] = id

    def _learn(self, subject: Term, stanza: _Stanza) -> None:
        self._stanzas.setdefault(subject, _Stanza(stanza.kind)).lines += stanza.lines  # An id may have several.
        self._orders[stanza.kind].learn(line.kind for line in stanza.lines)
        for line in stanza.lines:
            if said := self._said(subject, stanza, line):
                self._commented[line.kind] += 1 if "!" in line.body else -1
                self._general_tags[stanza.kind, said[0]][line.kind] += 1
                for id in line.value.split():
                    self._ids.setdefault(self._term(id), id)

    def _said(self, subject: Term, stanza: _Stanza, line: Block) -> tuple[Term, Term] | None:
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

    def _new_stanza(self, change: Change) -> _Stanza:
        """For a thing that the file only refers to."""
        kind, newline = _STANZAS.get(self._context.kind(change.subject) or CLASS, "Typedef"), self._context.newline
        line = Block(f"{newline}[{kind}]{newline}", "", f"id: {self._id(change.subject)}", newline, kind="id")
        self._blocks.append(line)
        self._stanzas[change.subject] = _Stanza(kind, [line])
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
        if id in self._terms:
            return self._terms[id]
        prefix, colon, local = id.replace("\\", "").partition(":")
        if not colon:
            return f"<{_OBO}{self._ontology}#{id}>"
        if prefix in ("http", "https", "ftp", "urn"):
            return f"<{prefix}:{local}>"
        namespace = self._idspaces.get(prefix) or self._context.prefixes.get(prefix) or WELL_KNOWN_PREFIXES.get(prefix)
        return f"<{namespace}{local}>" if namespace else f"<{_OBO}{prefix}_{local}>"

    def _id(self, name: Term) -> str:
        if name in self._ids:
            return self._ids[name]
        iri = name[1:-1]
        for prefix, namespace in sorted(self._idspaces.items(), key=lambda entry: -len(entry[1])):
            if iri.startswith(namespace):
                return f"{prefix}:{iri.removeprefix(namespace)}"
        return obo_curie(name) or iri


def obo_curie(name: Term) -> str | None:
    """As in PATO:0001450."""
    parts = re.fullmatch(rf"<{re.escape(_OBO)}([A-Za-z][A-Za-z0-9]*)_([A-Za-z0-9]+)>", name)
    return f"{parts[1]}:{parts[2]}" if parts else None
