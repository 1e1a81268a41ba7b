"""Guesses and their provenance as RDF: `rdf:Statement`s that PROV-O ties to the run that made them."""

import hashlib
import json
from collections.abc import Iterable, Iterator

from kgcomplete.model.inference import Inference
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.vocabulary import PREFIXES, PROVENANCE, TYPE, term
from kgcomplete.store.thresholds import graphs_holding

# Making rdflib terms for each of a million guesses would take longer than storing them.
_STATEMENT, _SUBJECT, _PREDICATE, _OBJECT = map(term, ("rdf:Statement", "rdf:subject", "rdf:predicate", "rdf:object"))
_CONFIDENCE, _METHOD, _REASON = map(term, ("kgc:confidence", "kgc:method", "kgc:reason"))
_GENERATED_BY, _DERIVED_FROM, _DECIMAL = map(term, ("prov:wasGeneratedBy", "prov:wasDerivedFrom", "xsd:decimal"))
_KGC = PREFIXES["kgc"]
_quoted = json.JSONEncoder(ensure_ascii=False).encode  # N-Triples has all of JSON's escapes.


def fact_iri(triple: Triple, run: str) -> Term:
    return f"<{_KGC}fact:{hashlib.blake2b(' '.join((*triple, run)).encode(), digest_size=12).hexdigest()}>"


def describe(guess: Inference) -> list[Triple]:
    """What `kgc:provenance` says of one guess."""
    fact = fact_iri(guess.triple, guess.run)
    s, p, o = guess.triple
    triples = [
        (fact, TYPE, _STATEMENT),
        (fact, _SUBJECT, s),
        (fact, _PREDICATE, p),
        (fact, _OBJECT, o),
        (fact, _CONFIDENCE, f'"{guess.confidence:g}"^^{_DECIMAL}'),
        (fact, _METHOD, f"<{_KGC}{guess.method}>"),
        (fact, _REASON, _quoted(guess.reason)),
        (fact, _GENERATED_BY, f"<{_KGC}run:{guess.run}>"),
    ]
    if guess.follows_from:
        triples.append((fact, _DERIVED_FROM, fact_iri(guess.follows_from, guess.run)))
    return triples


def lines(triples: Iterable[Triple], end: str = ".") -> str:
    return f" {end}\n".join([*map(" ".join, triples), ""])


def nquads(triples: Iterable[Triple], graph: Term) -> bytes:
    return lines(triples, f"{graph} .").encode()


def described(guesses: Iterable[Inference]) -> Iterator[bytes]:
    """N-Quads for `kgc:provenance`."""
    return (nquads(describe(guess), PROVENANCE) for guess in guesses)


def stated(guesses: Iterable[Inference]) -> Iterator[bytes]:
    """N-Quads for `kgc:inferred`, and for the graphs that thresholds read."""
    for guess in guesses:
        triple = " ".join(guess.triple)
        yield "".join([f"{triple} {graph} .\n" for graph in graphs_holding(guess.confidence)]).encode()
