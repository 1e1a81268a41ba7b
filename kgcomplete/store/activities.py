"""Runs as PROV-O activities."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime, timedelta
from pathlib import PurePath

from rdflib import PROV, RDF, RDFS, Graph, Literal, Namespace

from kgcomplete.model.inference import Run
from kgcomplete.model.terms import Triple
from kgcomplete.model.vocabulary import PREFIXES

KGC = Namespace(PREFIXES["kgc"])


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
