"""Classes that are restricted alike, or used with the same properties, tend to belong together."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from kgcomplete.methods.base import Reason, Signals
from kgcomplete.methods.subclasses.bags import TfIdf
from kgcomplete.methods.subclasses.placing import Placing
from kgcomplete.methods.subclasses.taxonomy import Taxonomy
from kgcomplete.model.matrices import ones_where, overlap, row_of, strongest, unit_rows
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.triples import ANY, Ids, IdTriple
from kgcomplete.model.vocabulary import term
from kgcomplete.model.wording import listing

_CONJUNCTS = ("rdfs:subClassOf", "owl:equivalentClass", "owl:intersectionOf", "rdf:first", "rdf:rest")
_FILLERS = {"owl:someValuesFrom": "some", "owl:allValuesFrom": "only", "owl:hasValue": "value", "owl:onClass": "some"}
_SIGNATURES = ("rdfs:domain", "rdfs:range", "owl:disjointWith")
_HOLDERS = 30  # Of one trait, the classes that are offered as parents.


class Traits:
    """What is said of each class. A trait is a sentence with places for a property and a value, and those two."""

    def __init__(self, graph: Snapshot) -> None:
        self.of: dict[int, dict[tuple[str, int, int], IdTriple]] = {c: {} for c in graph.classes.tolist()}
        # Entailed domains and ranges would only repeat the hierarchy.
        signatures = np.isin(graph.asserted[:, 1], graph.terms.ids(map(term, _SIGNATURES)))
        said = np.concatenate([graph.links, graph.asserted[signatures]])
        said = said[np.isin(said[:, ::2], graph.classes).any(axis=1) & graph.terms.is_iri[said].all(axis=1)]
        for s, p, o in said.tolist():
            self.of.get(s, {}).update({("{} {}", p, o): (s, p, o), ("a {}", p, ANY): (s, p, o)})
            self.of.get(o, {}).update({("{} of {}", p, s): (s, p, o), ("{} of something", p, ANY): (s, p, o)})
        for c, trait, source in _restrictions(graph):
            self.of.get(c, {})[trait] = source
        self.vectors = TfIdf(graph.size, self.of).vectors
        self.held = ones_where(self.vectors)
        self.shares = self.vectors.power(2)
        links = graph.matrix(said)
        self.linked = links + links.T


class Properties(Placing):
    def affinity(self, graph: Snapshot) -> csr_array:
        vectors = graph.derive(Traits).vectors
        return strongest(vectors, 10) @ strongest(graph.derive(_typical).T.tocsr(), _HOLDERS)

    def signals(self, graph: Snapshot, lower: Ids, upper: Ids) -> Signals:
        traits, taxonomy = graph.derive(Traits), graph.derive(Taxonomy)
        vectors = traits.vectors
        counts = np.diff(traits.vectors.indptr)
        return {
            "likeness to it and its children": overlap(vectors, lower, graph.derive(_typical), upper),
            "likeness to it": overlap(vectors, lower, vectors, upper),
            "share of its traits": overlap(traits.held, lower, traits.shares, upper),
            "links to its children": overlap(traits.linked, lower, taxonomy.children, upper),
            "traits of lower": counts[lower],
            "traits of upper": counts[upper],
            "its children have traits": taxonomy.among_children(counts > 0)[upper],
        }

    def reason(self, graph: Snapshot, lower: int, upper: int) -> Reason | None:
        traits, taxonomy = graph.derive(Traits), graph.derive(Taxonomy)
        others = np.append(row_of(taxonomy.children, upper), upper)
        alike = overlap(traits.vectors, np.full_like(others, lower), traits.vectors, others)
        other = int(others[alike.argmax()])
        common = [t for t in traits.of.get(lower, ()) if t in traits.of.get(other, ()) and t[2] != ANY][:3]
        if not common:
            return None
        said = listing(f"'{form.format(graph.label(p), graph.label(value))}'" for form, p, value in common)
        under = "" if other == upper else f", which is under {graph.label(upper)}"
        evidence = [traits.of[c][trait] for trait in common for c in (lower, other)]
        return Reason(f"It shares {said} with {graph.label(other)}{under}.", (*evidence, *taxonomy.path(other, upper)))


def _typical(graph: Snapshot) -> csr_array:
    vectors = graph.derive(Traits).vectors
    return unit_rows(vectors + graph.derive(Taxonomy).children @ vectors).sorted_indices()


def _restrictions(graph: Snapshot) -> Iterator[tuple[int, tuple[str, int, int], IdTriple]]:
    """Those that a class is stated to be under or equal to, alone or in an intersection."""
    kinds = {graph.terms.id(term(name)): name for name in (*_CONJUNCTS, *_FILLERS, "owl:onProperty")}
    stated: dict[int, list[tuple[str, IdTriple]]] = defaultdict(list)
    for s, p, o in graph.asserted[np.isin(graph.asserted[:, 1], list(kinds))].tolist():
        stated[s].append((kinds[p], (s, p, o)))
    for c in graph.classes.tolist():
        nodes = [c]
        for node in nodes:
            about = stated.get(node, [])
            for kind, (_, _, part) in about:
                if kind in _CONJUNCTS and graph.terms[part][0] == "_" and part not in nodes:
                    nodes.append(part)
            for source in (triple for kind, triple in about if kind == "owl:onProperty"):
                yield c, ("a restriction on {}", source[2], ANY), source
                for kind, filler in about:
                    if kind in _FILLERS and graph.terms[filler[2]][0] != "_":
                        yield c, (f"{{}} {_FILLERS[kind]} {{}}", source[2], filler[2]), filler
