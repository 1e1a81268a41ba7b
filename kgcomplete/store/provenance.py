"""Guesses and their provenance as RDF: `rdf:Statement`s that PROV-O ties to the run that made them."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import cache
from pathlib import PurePath

from rdflib import PROV, RDF, RDFS, XSD, Graph, Literal, Namespace

from kgcomplete.model.inference import Inference, Run
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.vocabulary import PREFIXES, PROVENANCE
from kgcomplete.store.thresholds import graphs_holding

KGC = Namespace(PREFIXES["kgc"])

# Making rdflib terms for each of a million guesses would take longer than storing them, so they are made once.
_TYPE, _STATEMENT, _SUBJECT, _PREDICATE, _OBJECT = (
    RDF[name].n3() for name in ("type", "Statement", "subject", "predicate", "object")
)
_CONFIDENCE, _METHOD, _REASON = KGC.confidence.n3(), KGC.method.n3(), KGC.reason.n3()
_GENERATED_BY, _DERIVED_FROM = PROV.wasGeneratedBy.n3(), PROV.wasDerivedFrom.n3()
_FACT = PREFIXES["kgc"] + "fact:"
_quoted = json.JSONEncoder(ensure_ascii=False).encode  # N-Triples has all of JSON's escapes.


def fact_iri(triple: Triple, run: str) -> Term:
    return f"<{_FACT}{hashlib.blake2b(' '.join((*triple, run)).encode(), digest_size=12).hexdigest()}>"


def describe(guess: Inference) -> list[Triple]:
    """What `kgc:provenance` says of one guess."""
    fact = fact_iri(guess.triple, guess.run)
    s, p, o = guess.triple
    triples = [
        (fact, _TYPE, _STATEMENT),
        (fact, _SUBJECT, s),
        (fact, _PREDICATE, p),
        (fact, _OBJECT, o),
        (fact, _CONFIDENCE, _decimal(guess.confidence)),
        (fact, _METHOD, _named(guess.method)),
        (fact, _REASON, _quoted(guess.reason)),
        (fact, _GENERATED_BY, _named(f"run:{guess.run}")),
    ]
    if guess.follows_from:
        triples.append((fact, _DERIVED_FROM, fact_iri(guess.follows_from, guess.run)))
    return triples


def describe_runs(runs: Iterable[Run]) -> list[Triple]:
    """What `kgc:provenance` says of the runs, their sources and this program."""
    graph = Graph()
    for run in runs:
        activity, agent = KGC[f"run:{run.id}"], KGC[f"release:{run.version}"]
        started = datetime.fromisoformat(run.time)
        settings = json.dumps(asdict(run.options) | asdict(run.settings))
        graph += [
            (activity, RDF.type, PROV.Activity),
            (activity, RDFS.comment, Literal(run.report.summary)),
            (activity, PROV.startedAtTime, Literal(started)),
            (activity, PROV.endedAtTime, Literal(started + timedelta(seconds=round(run.seconds)))),
            (activity, PROV.wasAssociatedWith, agent),
            (activity, KGC.task, Literal(run.task)),
            (activity, KGC.version, Literal(run.version)),
            (activity, KGC.settings, Literal(settings, datatype=RDF.JSON)),
            (agent, RDF.type, PROV.SoftwareAgent),
            (agent, RDFS.label, Literal(f"kgcomplete {run.version}")),
        ]
        if run.report.basis:
            graph.add((activity, KGC.calibration, Literal(run.report.basis)))
        for name, digest in run.sources.items():
            source = KGC[f"source:{digest}"]
            graph += [
                (activity, PROV.used, source),
                (source, RDF.type, PROV.Entity),
                (source, RDFS.label, Literal(PurePath(name).name)),  # Clients have no business with the whole path.
                (source, KGC.digest, Literal(digest)),
            ]
    triples = []
    for line in filter(None, graph.serialize(format="nt").split("\n")):
        s, p, o = line.removesuffix(" .").split(" ", 2)
        triples.append((s, p, o))
    return sorted(triples)


def lines(triples: Iterable[Triple], end: str = ".") -> str:
    return f" {end}\n".join([*map(" ".join, triples), ""])


def nquads(triples: Iterable[Triple], graph: Term) -> bytes:
    return lines(triples, f"{graph} .").encode()


def quads(guesses: Iterable[Inference]) -> Iterator[bytes]:
    """N-Quads for `kgc:provenance`, for `kgc:inferred`, and for the graphs that thresholds read."""
    for guess in guesses:
        triple = " ".join(guess.triple)
        yield nquads(describe(guess), PROVENANCE)
        yield "".join([f"{triple} {graph} .\n" for graph in graphs_holding(guess.confidence)]).encode()


@cache
def _decimal(value: float) -> Term:
    return Literal(f"{value:g}", datatype=XSD.decimal).n3()


@cache
def _named(name: str) -> Term:
    return KGC[name].n3()
