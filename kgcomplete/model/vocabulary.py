"""The namespaces and terms that have a fixed meaning."""

from kgcomplete.model.terms import Term

PREFIXES = {
    "kgc": "urn:kgcomplete:",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "prov": "http://www.w3.org/ns/prov#",
}
_OTHER_PREFIXES = {
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "schema": "http://schema.org/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "dcterms": "http://purl.org/dc/terms/",
}
WELL_KNOWN_PREFIXES = PREFIXES | _OTHER_PREFIXES

#: Where the bare names of tables live.
NAMES = PREFIXES["kgc"] + "name:"


def term(prefixed_name: str) -> Term:
    """`rdf:type` as a term."""
    prefix, name = prefixed_name.split(":", 1)
    return f"<{WELL_KNOWN_PREFIXES[prefix]}{name}>"


TYPE = term("rdf:type")
SUBCLASS = term("rdfs:subClassOf")
SUBPROPERTY = term("rdfs:subPropertyOf")
SAME_AS = term("owl:sameAs")
DISJOINT = term("owl:disjointWith")
INVERSE = term("owl:inverseOf")
THING = term("owl:Thing")
NOTHING = term("owl:Nothing")

ASSERTED = term("kgc:asserted")
ENTAILED = term("kgc:entailed")
INFERRED = term("kgc:inferred")
PROVENANCE = term("kgc:provenance")

#: Properties that name a thing, the most preferred first.
LABELS = (
    *map(term, ("skos:prefLabel", "rdfs:label", "schema:name", "foaf:name", "dcterms:title")),
    "<https://schema.org/name>",
)

OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
#: Properties that give a thing further names.
SYNONYMS = (
    *map(term, ("skos:altLabel", "skos:hiddenLabel", "skos:notation", "schema:alternateName", "dcterms:alternative")),
    "<https://schema.org/alternateName>",
    f"<{OBO}IAO_0000118>",
    *(f"<{OBO_IN_OWL}has{scope}Synonym>" for scope in ("Exact", "Related", "Narrow", "Broad")),
)

#: Properties that say in prose what a thing is, the most preferred first.
DEFINITIONS = (
    f"<{OBO}IAO_0000115>",
    *map(term, ("skos:definition", "schema:description", "dcterms:description", "rdfs:comment")),
)

BROADER = term("skos:broader")
NARROWER = term("skos:narrower")
RELATED = term("skos:related")
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"

#: Inverse properties that data uses without declaring them. A symmetric one is its own.
UNDECLARED_INVERSES = {NARROWER: BROADER, RELATED: RELATED}

#: Terms that SKOS lets deduction conclude, by a term that a source must mention for that.
CONCLUDED_IN_SKOS = {
    BROADER: NARROWER,
    term("skos:Concept"): NARROWER,
    **{f"<{_SKOS_XL}{name}>": term(f"skos:{name}") for name in ("prefLabel", "altLabel", "hiddenLabel")},
}

#: Terms that deduction can conclude although no source mentions them, so every dictionary holds them.
CONCLUDED = (
    *(TYPE, SUBCLASS, SUBPROPERTY, SAME_AS, THING, NOTHING),
    *map(term, ("owl:equivalentClass", "owl:equivalentProperty", "owl:differentFrom", "rdfs:domain", "rdfs:range")),
    BROADER,
)

#: The beginnings of terms that describe the schema or this product, and not the world.
BUILT_IN = (
    *(f"<{PREFIXES[prefix]}" for prefix in ("rdf", "rdfs", "owl", "xsd")),
    "<http://www.w3.org/2003/11/swrl",
    f"<{_SKOS_XL}",
    *map(term, ("skos:Concept", "skos:ConceptScheme", "skos:Collection", "kgc:Conditional")),
)
