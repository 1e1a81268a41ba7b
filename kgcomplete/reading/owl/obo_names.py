"""The IRIs of OBO's ids and tags (OBO 1.4, sections 5.8 and 5.9)."""

import re
from urllib.parse import quote

from kgcomplete.model.terms import Term
from kgcomplete.model.vocabulary import OBO, OBO_IN_OWL, WELL_KNOWN_PREFIXES
from kgcomplete.reading.owl.constructs import STANDARD_PREFIXES, iri_term

_PREFIXES = STANDARD_PREFIXES | {"oboInOwl": OBO_IN_OWL, "obo": OBO, "dc": "http://purl.org/dc/elements/1.1/"}
_UNDECLARED = {name: WELL_KNOWN_PREFIXES[name] for name in ("skos", "foaf", "dcterms")}

#: The annotation property of each tag that has its own, with its label. Any other tag is a name in oboInOwl.
TAG_PROPERTIES = {
    "name": ("rdfs:label", None),
    "comment": ("rdfs:comment", None),
    "remark": ("rdfs:comment", None),
    "is_obsolete": ("owl:deprecated", None),
    "def": ("IAO:0000115", "definition"),
    "expand_expression_to": ("IAO:0000424", "expand expression to"),
    "expand_assertion_to": ("IAO:0000425", "expand assertion to"),
    "is_anti_symmetric": ("IAO:0000427", "antisymmetric property"),
    "replaced_by": ("IAO:0100001", "term replaced by"),
    "consider": ("oboInOwl:consider", "consider"),
    "shorthand": ("oboInOwl:shorthand", "shorthand"),
    "alt_id": ("oboInOwl:hasAlternativeId", "has_alternative_id"),
    "xref": ("oboInOwl:hasDbXref", "database_cross_reference"),
    "namespace": ("oboInOwl:hasOBONamespace", "has_obo_namespace"),
    "format-version": ("oboInOwl:hasOBOFormatVersion", "has_obo_format_version"),
    "namespace-id-rule": ("oboInOwl:NamespaceIdRule", "namespace-id-rule"),
    "subset": ("oboInOwl:inSubset", "in_subset"),
    "subsetdef": ("oboInOwl:SubsetProperty", "subset_property"),
    "synonymtypedef": ("oboInOwl:SynonymTypeProperty", "synonym_type_property"),
    "has_synonym_type": ("oboInOwl:hasSynonymType", "has_synonym_type"),
    "scope": ("oboInOwl:hasScope", "has_scope"),
    "EXACT": ("oboInOwl:hasExactSynonym", "has_exact_synonym"),
    "BROAD": ("oboInOwl:hasBroadSynonym", "has_broad_synonym"),
    "NARROW": ("oboInOwl:hasNarrowSynonym", "has_narrow_synonym"),
    "RELATED": ("oboInOwl:hasRelatedSynonym", "has_related_synonym"),
}


def is_iri(id: str) -> bool:
    return id.startswith(("http:", "https:", "ftp:", "urn:", "file:", "mailto:"))


def lenient_iri(text: str) -> Term:
    """OBO's ids may hold characters that IRIs may not."""
    address, mark, fragment = re.sub(r'[\x00-\x20"<>\\^`{|}\[\]]|%(?![0-9A-Fa-f]{2})', _encoded, text).partition("#")
    return iri_term(address + mark + fragment.replace("#", "%23"))


def _encoded(character: re.Match[str]) -> str:
    return quote(character[0])


class OboNames:
    def __init__(self) -> None:
        self.ontology = "TEMP"  # The OWL API's name for one that has none.
        self.id_spaces: dict[str, str] = {}  # Those that the file declares.
        self.shorthands: dict[str, str] = {}  # The ids that relations such as part_of stand for.
        self._foundry_spaces: dict[str, str] = {}
        self._known: dict[str, Term] = {}

    @property
    def prefixes(self) -> dict[str, str]:
        """The narrowest come first, so that terms are shown as PATO:0000001 and not as obo:PATO_0000001."""
        prefixes = self._foundry_spaces | self.id_spaces
        prefixes |= {prefix: iri for prefix, iri in _PREFIXES.items() if prefix not in prefixes}
        return {prefix: iri for prefix, iri in prefixes.items() if re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", prefix)}

    def term(self, id: str) -> Term:
        if id not in self._known:
            self._known[id] = lenient_iri(self._iri(self.shorthands.get(id, id)))
        return self._known[id]

    def _iri(self, id: str) -> str:
        if is_iri(id):
            return id
        space, colon, local = id.partition(":")
        if not colon:
            ontology = self.ontology.rstrip("#") if is_iri(self.ontology) else OBO + self.ontology
            return f"{ontology}#{quote(id, safe='*')}"
        if declared := self.id_spaces.get(space) or _PREFIXES.get(space) or _UNDECLARED.get(space):
            return declared + local
        if "_" in local:
            return f"{OBO}{space}#_{quote(local, safe='*')}"
        if local.isdigit():
            self._foundry_spaces[space] = f"{OBO}{space}_"
        return f"{OBO}{space}_{quote(local, safe='*')}"
