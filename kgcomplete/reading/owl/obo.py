"""OBO's mapping to OWL (owlcollab.github.io/oboformat/doc/obo-syntax.html, section 5), as the OWL API applies it."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import urljoin

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError
from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import OBO, TYPE
from kgcomplete.model.wording import counted
from kgcomplete.reading.content import Content
from kgcomplete.reading.owl.constructs import (
    Construct,
    MalformedError,
    Part,
    construct,
    literal_term,
    string_term,
    unix_lines,
)
from kgcomplete.reading.owl.functional import FunctionalParser
from kgcomplete.reading.owl.mapping import ENTITIES, Ontology, word
from kgcomplete.reading.owl.obo_lines import (
    Clause,
    LineError,
    Qualifiers,
    Stanza,
    Xref,
    parse_quoted,
    parse_text,
    parse_words,
    parse_xref,
    stanzas,
    unescape,
    unquote,
)
from kgcomplete.reading.owl.obo_names import TAG_PROPERTIES, OboNames, is_iri, lenient_iri

log = logging.getLogger("kgcomplete")

_STANZAS = {"Term": "Class", "Typedef": "ObjectProperty", "Instance": "NamedIndividual"}
_SCOPES = ("EXACT", "BROAD", "NARROW", "RELATED")
_SYNONYMS = {"synonym": "RELATED"} | {f"{scope.lower()}_synonym": scope for scope in _SCOPES}
_TEXT_TAGS = {"id", "name", "namespace", "comment", "created_by", "creation_date"}
_HEADER_TEXT_TAGS = {
    "format-version",
    "date",
    "saved-by",
    "auto-generated-by",
    "default-namespace",
    "namespace-id-rule",
    "remark",
}
_CHARACTERISTICS = {
    "is_transitive": "owl:TransitiveProperty",
    "is_symmetric": "owl:SymmetricProperty",
    "is_asymmetric": "owl:AsymmetricProperty",
    "is_reflexive": "owl:ReflexiveProperty",
    "is_functional": "owl:FunctionalProperty",
    "is_inverse_functional": "owl:InverseFunctionalProperty",
}
_FLAGS = {
    "is_obsolete",
    "is_anonymous",
    "builtin",
    "is_cyclic",
    "is_anti_symmetric",
    "is_metadata_tag",
    "is_class_level",
}
#: For each kind of entity and each tag that names one other entity: the predicate, and the kind of that other.
_LINKS = {
    ("Class", "is_a"): ("rdfs:subClassOf", "Class"),
    ("Class", "equivalent_to"): ("owl:equivalentClass", "Class"),
    ("Class", "disjoint_from"): ("owl:disjointWith", "Class"),
    ("ObjectProperty", "is_a"): ("rdfs:subPropertyOf", "ObjectProperty"),
    ("ObjectProperty", "equivalent_to"): ("owl:equivalentProperty", "ObjectProperty"),
    ("ObjectProperty", "disjoint_from"): ("owl:propertyDisjointWith", "ObjectProperty"),
    ("ObjectProperty", "inverse_of"): ("owl:inverseOf", "ObjectProperty"),
    ("ObjectProperty", "domain"): ("rdfs:domain", "Class"),
    ("ObjectProperty", "range"): ("rdfs:range", "Class"),
    ("AnnotationProperty", "is_a"): ("rdfs:subPropertyOf", "AnnotationProperty"),
    ("NamedIndividual", "instance_of"): ("rdf:type", "Class"),
}
_CONDITIONS = ("gci_relation", "gci_filler")
_CARDINALITIES = {
    "cardinality": "ObjectExactCardinality",
    "minCardinality": "ObjectMinCardinality",
    "maxCardinality": "ObjectMaxCardinality",
}
_QUANTIFIERS = (*_CARDINALITIES, "all_some", "all_only")
_LONGEST_CHAIN = 100
_OBSOLESCENCE_REASON = "IAO:0000231"
_TERMS_MERGED = "IAO:0000227"
_TRUE = literal_term("true", word("xsd:boolean"))
_FALSE = literal_term("false", word("xsd:boolean"))

_AS_TEXT = "not understood, and kept only as text"
_LEFT_OUT = "not understood, and left out"
_WEAKENED = "read in one direction only"
_MOST_NAMED = 20


def read_obo(content: Content) -> Document:
    translation = _Translation(content.base)
    try:
        translation.translate(*stanzas(unix_lines(content.text())))
    except MalformedError as error:
        line = error.line if isinstance(error, LineError) else translation.line
        raise InputError(content.name, f"invalid OBO: {error}", line) from None
    for outcome, lines_of in translation.doubts.items():
        named = [
            f"{what} ({counted(len(lines), 'time')}, first on line {lines[0]})" for what, lines in lines_of.items()
        ]
        more = f"; and {len(named) - _MOST_NAMED:,} more" if len(named) > _MOST_NAMED else ""
        log.warning("%s: %s: %s%s.", content.name, outcome, "; ".join(named[:_MOST_NAMED]), more)
    return translation.ontology.document(content.name, "OBO", translation.names.prefixes)


class _Translation:
    def __init__(self, base: str) -> None:
        self.ontology = Ontology()
        self.names = OboNames()
        self.line = 1
        #: What became of the lines that were not fully understood, what they were, and their numbers.
        self.doubts: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._base = base
        self._declared: set[tuple[str, Term]] = set()
        self._tag_properties: dict[str, Term] = {}
        self._relations: dict[str, list[Clause]] = {}
        self._metadata: set[Term] = set()  # Relations that are annotation properties.
        self._class_level: set[Term] = set()  # Relations that hold between the classes themselves.

    def translate(self, header: Stanza, *others: Stanza) -> None:
        header = header._replace(clauses=self._with_values(header.clauses))
        frames = self._frames(others)
        settings = self._settings(header)
        self._relations = {id: clauses for (kind, id), clauses in frames.items() if kind == "ObjectProperty"}
        self._survey_relations()
        if "ontology" in settings:
            self._identify(settings["ontology"], settings.get("data-version"))
        for self.line, tag, value in header.clauses:
            self._header_clause(tag, value, is_named="ontology" in settings)
        for (kind, id), clauses in frames.items():
            self._frame(kind, id, clauses, settings.get("default-namespace"))

    def _frames(self, stanzas: Sequence[Stanza]) -> dict[tuple[str, str], list[Clause]]:
        """The clauses of each entity, by its kind and id. Several stanzas may describe one."""
        frames: dict[tuple[str, str], list[Clause]] = defaultdict(list)
        for self.line, kind, clauses in stanzas:
            if kind not in _STANZAS:
                self._doubt(_LEFT_OUT, f"[{kind}]")
                continue
            ids = [clause for clause in clauses if clause.tag == "id"]
            if len(ids) != 1:
                self.line = ids[1].line if ids else self.line
                raise MalformedError(f"each stanza begins with a line such as [{kind}], and has one id.")
            self.line = ids[0].line
            [id], _ = self._words(ids[0].value, 1)
            frames[_STANZAS[kind], id] += self._with_values(clauses)
        return frames

    def _with_values(self, clauses: list[Clause]) -> list[Clause]:
        for self.line, tag, value in clauses:
            if not value:
                self._doubt(_LEFT_OUT, f"{tag[:100]!r} with no value")
        return [clause for clause in clauses if clause.value]

    def _settings(self, header: Stanza) -> dict[str, str]:
        """Reads the header's clauses that others depend on."""
        settings = {}
        for self.line, tag, value in header.clauses:
            if tag == "idspace":
                [space, iri, *_], _ = self._words(value, 2, 3)
                self.names.id_spaces[space] = iri
            elif tag in ("ontology", "data-version", "default-namespace") and (text := parse_text(value)[0]):
                settings[tag] = text
            elif tag == "id":
                raise MalformedError("expected a line such as [Term] before the id.")
        self.names.ontology = settings.get("ontology", self.names.ontology)
        return settings

    def _survey_relations(self) -> None:
        """Finds what each relation is, since its stanza usually comes after its uses."""
        for id, clauses in self._relations.items():
            xrefs = [parse_xref(clause.value).id for clause in clauses if clause.tag == "xref"]
            if ":" not in id and xrefs:  # Section 5.9.3.
                preferred = [xref for xref in xrefs if xref.startswith(("BFO:", "RO:"))]
                self.names.shorthands[id] = preferred[-1] if preferred else xrefs[0]
        for id, clauses in self._relations.items():
            for self.line, tag, value in clauses:
                if tag in ("is_metadata_tag", "is_class_level") and _is_true(parse_text(value)[0]):
                    (self._metadata if tag == "is_metadata_tag" else self._class_level).add(self.names.term(id))

    def _identify(self, name: str, version: str | None) -> None:
        if is_iri(name):
            iri, version_iri = name, f"{name}/{version}"
        else:
            iri, version_iri = f"{OBO}{name}.owl", f"{OBO}{name}/{version}/{name}.owl"
        self.ontology.identify(lenient_iri(iri), version and lenient_iri(version if is_iri(version) else version_iri))

    def _header_clause(self, tag: str, value: str, *, is_named: bool) -> None:
        match tag:
            case "ontology" | "idspace":
                pass
            case "data-version":
                if not is_named:  # There is no version IRI to hold it.
                    self.ontology.state(self.ontology.iri, word("owl:versionInfo"), string_term(parse_text(value)[0]))
            case "import":
                name, _ = parse_text(value)
                iri = urljoin(self._base, name) if any(mark in name for mark in ":/.") else f"{OBO}{name}.owl"
                self.ontology.add(construct("Import", lenient_iri(iri)))
            case "owl-axioms":
                for part in FunctionalParser(unescape(value), self._base).parts():
                    if isinstance(part, Construct):
                        self.ontology.add(part)
            case "subsetdef" | "synonymtypedef":
                [id, *details], qualifiers = self._words(value, 1, 4)
                subject = self._entity("AnnotationProperty", id)
                self._state(subject, word("rdfs:subPropertyOf"), self._tag(tag), qualifiers)
                for detail in details[:1]:
                    self._state(subject, self._tag("comment" if tag == "subsetdef" else "name"), string_term(detail))
                for scope in details[1:2]:
                    self._state(subject, self._tag("scope"), self._tag(scope))
            case "property_value":
                self._property_value(self.ontology.iri, value)
            case _:
                self._text(self.ontology.iri, tag, value, is_understood=tag in _HEADER_TEXT_TAGS)

    def _frame(self, kind: str, id: str, clauses: list[Clause], namespace: str | None) -> None:
        self.line = clauses[0].line
        subject = self._entity(kind, id)
        if kind == "ObjectProperty":
            kind = "AnnotationProperty" if subject in self._metadata else kind
            if id in self.names.shorthands:
                self._state(subject, self._tag("shorthand"), string_term(id))
        if namespace and not any(clause.tag == "namespace" for clause in clauses):
            self._state(subject, self._tag("namespace"), string_term(namespace))
        definitions: dict[str, list[Clause]] = defaultdict(list)
        for clause in clauses:
            self.line, tag, value = clause
            if tag in _TEXT_TAGS:
                self._text(subject, tag, value, is_understood=True)
            elif tag in ("intersection_of", "union_of") and kind == "Class":
                definitions[tag].append(clause)
            elif not self._axiom(kind, subject, tag, value):
                self._annotation(kind, subject, tag, value)
        for tag, operands in definitions.items():
            self._definition(subject, tag, operands)

    def _axiom(self, kind: str, subject: Term, tag: str, value: str) -> bool:
        """States the clause if it is a logical one for this kind of entity."""
        if (kind, tag) in _LINKS:
            predicate, other_kind = _LINKS[kind, tag]
            [other], qualifiers = self._words(value, 1)
            subject = self._narrowed(subject, qualifiers) if kind == "Class" else subject
            self._state(subject, word(predicate), self._entity(other_kind, other), qualifiers)
        elif tag == "relationship":
            self._relationship(kind, subject, value)
        elif kind != "ObjectProperty":
            return False
        elif tag in _CHARACTERISTICS and _is_true(parse_text(value)[0]):
            self._state(subject, TYPE, word(_CHARACTERISTICS[tag]), parse_text(value)[1])
        elif tag in ("transitive_over", "holds_over_chain", "equivalent_to_chain"):
            self._chain(subject, tag, value)
        elif tag in ("intersection_of", "union_of"):
            [other], qualifiers = self._words(value, 1)
            operand = self._entity(kind, other)
            narrower, wider = (subject, operand) if tag == "intersection_of" else (operand, subject)
            self._state(narrower, word("rdfs:subPropertyOf"), wider, qualifiers)
            self._doubt(_WEAKENED, f"{tag} of a relation")
        else:
            return False
        return True

    def _relationship(self, kind: str, subject: Term, value: str) -> None:
        [relation, target], qualifiers = self._words(value, 2)
        if self.names.term(relation) in self._metadata:
            self._state(subject, self.names.term(relation), self.names.term(target), qualifiers)
        elif kind == "Class":
            subclass = self._narrowed(subject, qualifiers)
            restriction = self.ontology.resource(self._restriction(relation, target, qualifiers))
            self._state(subclass, word("rdfs:subClassOf"), restriction, qualifiers)
        elif kind == "NamedIndividual":
            self._state(subject, self._entity("ObjectProperty", relation), self.names.term(target), qualifiers)
        else:
            self._doubt(_LEFT_OUT, "relationship of a relation")

    def _chain(self, subject: Term, tag: str, value: str) -> None:
        ids, qualifiers = self._words(value, 1) if tag == "transitive_over" else self._words(value, 2, _LONGEST_CHAIN)
        chain = [self._entity("ObjectProperty", id) for id in ids]
        if tag == "transitive_over":
            chain.insert(0, subject)
        elif tag == "equivalent_to_chain":
            qualifiers.append(("IAO:isReversiblePropertyChain", "true"))
            self._doubt(_WEAKENED, tag)
        annotations = self._annotations(qualifiers)
        self.ontology.add(
            construct("SubObjectPropertyOf", *annotations, construct("ObjectPropertyChain", *chain), subject)
        )

    def _definition(self, subject: Term, tag: str, clauses: list[Clause]) -> None:
        operands: dict[Part, None] = {}
        annotations: Qualifiers = []
        for self.line, _, value in clauses:
            ids, qualifiers = self._words(value, 1, 2)
            operand = self._restriction(ids[0], ids[1], qualifiers) if len(ids) == 2 else self._entity("Class", ids[0])
            operands[operand] = None
            annotations += qualifiers
        if len(operands) > 1:
            operator = "ObjectIntersectionOf" if tag == "intersection_of" else "ObjectUnionOf"
            definition = self.ontology.resource(construct(operator, *operands))
            self._state(subject, word("owl:equivalentClass"), definition, annotations)
            return
        # OBO forbids this. The rest of the definition is missing, so only one direction is known.
        alone = self.ontology.resource(operand)
        subclass, superclass = (subject, alone) if tag == "intersection_of" else (alone, subject)
        self._state(subclass, word("rdfs:subClassOf"), superclass, annotations)
        self._doubt(_WEAKENED, f"a lone {tag}")

    def _narrowed(self, subject: Term, qualifiers: Qualifiers) -> Term:
        """The class, or the part of it to which the qualifiers confine a clause (section 5.2.2)."""
        condition = _remove(qualifiers, _CONDITIONS)
        if not condition:
            return subject
        if len(condition) == 1:
            raise MalformedError("gci_relation and gci_filler need each other.")
        restriction = self._restriction(condition["gci_relation"], condition["gci_filler"], [])
        return self.ontology.resource(construct("ObjectIntersectionOf", subject, restriction))

    def _restriction(self, relation: str, target: str, qualifiers: Qualifiers) -> Construct:
        """Section 5.3."""
        property, filler = self._entity("ObjectProperty", relation), self._entity("Class", target)
        given = _remove(qualifiers, _QUANTIFIERS)
        if "0" in (given.get("cardinality"), given.get("maxCardinality")):
            return construct("ObjectAllValuesFrom", property, construct("ObjectComplementOf", filler))
        parts = [construct(name, given[key], property, filler) for key, name in _CARDINALITIES.items() if key in given]
        for key, name in (("all_some", "ObjectSomeValuesFrom"), ("all_only", "ObjectAllValuesFrom")):
            if _is_true(given.get(key, "false")):
                parts.append(construct(name, property, filler))
        if not parts:
            name = "ObjectHasValue" if property in self._class_level else "ObjectSomeValuesFrom"
            return construct(name, property, filler)
        return parts[0] if len(parts) == 1 else construct("ObjectIntersectionOf", *parts)

    def _annotation(self, kind: str, subject: Term, tag: str, value: str) -> None:
        if tag == "xref":
            xref = parse_xref(value)
            self.ontology.state(subject, self._tag(tag), string_term(xref.id), self._about(xref))
        elif tag in ("def", "expand_expression_to", "expand_assertion_to"):
            text, words, xrefs, qualifiers = parse_quoted(value)
            if words:
                raise MalformedError(f"expected [sources] after the text, not {words[0][:100]!r}.")
            self.ontology.state(subject, self._tag(tag), string_term(text), self._annotations(qualifiers, xrefs))
        elif tag in _SYNONYMS:
            self._synonym(subject, _SYNONYMS[tag], value)
        elif tag == "property_value":
            self._property_value(subject, value)
        elif tag in ("subset", "replaced_by", "consider"):
            id, qualifiers = parse_text(value)
            other = self._entity("AnnotationProperty", id) if tag == "subset" else self.names.term(id)
            self._state(subject, self._tag(tag), other, qualifiers)
        elif tag in _FLAGS or tag in _CHARACTERISTICS:
            text, qualifiers = parse_text(value)
            self._state(subject, self._tag(tag), _TRUE if _is_true(text) else _FALSE, qualifiers)
        elif tag == "alt_id":
            self._text(subject, tag, value, is_understood=True)
            self._merged(self._entity(kind, parse_text(value)[0]), into=subject)
        else:
            self._text(subject, tag, value, is_understood=False)

    def _synonym(self, subject: Term, scope: str, value: str) -> None:
        text, words, xrefs, qualifiers = parse_quoted(value)
        if words and words[0].upper() in _SCOPES:
            scope = words.pop(0).upper()
        annotations = self._annotations(qualifiers, xrefs)
        for id in words:
            synonym_type = self._entity("AnnotationProperty", id)
            annotations.append(construct("Annotation", self._tag("has_synonym_type"), synonym_type))
        self.ontology.state(subject, self._tag(scope), string_term(text), annotations)

    def _property_value(self, subject: Term, value: str) -> None:
        words, qualifiers = parse_words(value)
        match words:
            case [relation, target] if not target.startswith('"'):
                stated = self.names.term(unescape(target))
            case [relation, text]:
                stated = string_term(unquote(text))
            case [relation, text, datatype] if ":" in datatype:
                stated = literal_term(unquote(text), self.names.term(unescape(datatype)))
            case _:
                self._text(subject, "property_value", value, is_understood=False)
                return
        id = unescape(relation).removesuffix(":")
        property = self.names.term(id) if id in self._relations else self._entity("AnnotationProperty", id)
        self._state(subject, property, stated, qualifiers)

    def _merged(self, former: Term, *, into: Term) -> None:
        self._state(former, self._tag("is_obsolete"), _TRUE)
        self._state(former, self._entity("AnnotationProperty", TAG_PROPERTIES["replaced_by"][0]), into)
        self._state(former, self._entity("AnnotationProperty", _OBSOLESCENCE_REASON), self.names.term(_TERMS_MERGED))

    def _text(self, subject: Term, tag: str, value: str, *, is_understood: bool) -> None:
        text, qualifiers = parse_text(value)
        self._state(subject, self._tag(tag), string_term(text), qualifiers)
        if not is_understood:
            self._doubt(_AS_TEXT, repr(tag[:100]))

    def _state(self, subject: Term, predicate: Term, value: Term, qualifiers: Qualifiers | None = None) -> None:
        annotations = self._annotations(qualifiers) if qualifiers else ()
        of = "owl:Annotation" if subject == self.ontology.iri else "owl:Axiom"
        self.ontology.state(subject, predicate, value, annotations, of)

    def _annotations(self, qualifiers: Qualifiers, xrefs: Sequence[Xref] = ()) -> list[Construct]:
        annotations = [construct("Annotation", self._tag(name), string_term(text)) for name, text in qualifiers]
        for xref in xrefs:
            annotations.append(construct("Annotation", *self._about(xref), self._tag("xref"), string_term(xref.id)))
        return annotations

    def _about(self, xref: Xref) -> list[Construct]:
        if xref.description is None:
            return self._annotations(xref.qualifiers) if xref.qualifiers else []
        return self._annotations([*xref.qualifiers, ("name", xref.description)])

    def _entity(self, kind: str, id: str) -> Term:
        """OBO has no declarations, so each entity is declared when it is first mentioned."""
        entity = self.names.term(id)
        if (kind, entity) not in self._declared:
            self._declared.add((kind, entity))
            is_metadata = kind == "ObjectProperty" and entity in self._metadata
            self.ontology.state(entity, TYPE, word(ENTITIES["AnnotationProperty" if is_metadata else kind]))
        return entity

    def _tag(self, tag: str) -> Term:
        if tag not in self._tag_properties:
            id, label = TAG_PROPERTIES.get(tag) or (tag if ":" in tag else f"oboInOwl:{tag}", None)
            self._tag_properties[tag] = self._entity("AnnotationProperty", id)
            if label:
                self.ontology.state(self._tag_properties[tag], word("rdfs:label"), string_term(label))
        return self._tag_properties[tag]

    def _words(self, value: str, fewest: int, most: int | None = None) -> tuple[list[str], Qualifiers]:
        words, qualifiers = parse_words(value)
        if not fewest <= len(words) <= (most or fewest):
            expected = f"{fewest} to {most} values" if most else counted(fewest, "id")
            raise MalformedError(f"expected {expected}, not {value[:100]!r}. A comment begins with '!'.")
        return [unquote(word) for word in words], qualifiers

    def _doubt(self, outcome: str, what: str) -> None:
        self.doubts[outcome][what].append(self.line)


def _is_true(flag: str) -> bool:
    if flag.lower() not in ("true", "false"):
        raise MalformedError(f"expected true or false, not {flag[:100]!r}.")
    return flag.lower() == "true"


def _remove(qualifiers: Qualifiers, names: Sequence[str]) -> dict[str, str]:
    """Takes out the qualifiers that change a clause's meaning. Those that are left become annotations."""
    if not qualifiers:
        return {}
    wanted = {_folded(name): name for name in names}
    removed = {wanted[_folded(name)]: value for name, value in qualifiers if _folded(name) in wanted}
    qualifiers[:] = [(name, value) for name, value in qualifiers if _folded(name) not in wanted]
    return removed


def _folded(qualifier: str) -> str:
    """As a mere annotation, max_cardinality="0" would leave its clause saying the opposite."""
    return qualifier.lower().replace("_", "").replace("-", "")
