"""Replaces a graph of another store with the current guesses, by SPARQL 1.1 Update.

The guesses are first staged as `rdf:Statement`s, which assert nothing, in as many requests as they need. One last
request then swaps them in. Every request is safe to repeat, so one whose answer was lost is simply sent again.
"""

import hashlib
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from urllib.parse import urlsplit

from pyoxigraph import NamedNode

from kgcomplete.exchange.rdf import about_runs
from kgcomplete.exchange.selection import Selection, why_outdated
from kgcomplete.model.errors import RemoteError, RequestError
from kgcomplete.model.inference import Inference
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.view import PLAUSIBLE, View
from kgcomplete.model.vocabulary import TYPE, term
from kgcomplete.model.wording import counted
from kgcomplete.reading.stores import virtuoso
from kgcomplete.reading.stores.endpoint import PUSHED
from kgcomplete.reading.stores.remote import Remote
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters
from kgcomplete.store.provenance import describe, lines

log = logging.getLogger("kgcomplete")

TRIPLES_A_REQUEST = 45_000
_CREDENTIALS = "KGCOMPLETE_PUSH"
_STATES = f"?fact {term('rdf:subject')} ?s ; {term('rdf:predicate')} ?p ; {term('rdf:object')} ?o"


@dataclass(frozen=True, slots=True, repr=False)
class Pushed:
    url: str
    graph: str
    provenance: str
    guesses: int
    replaced: int  # How many the graph held before.
    dry_run: bool

    def __repr__(self) -> str:
        verb = "Would push" if self.dry_run else "Pushed"
        return (
            f"{verb} {counted(self.guesses, 'guess')} to <{self.graph}> at {self.url}, in place of {self.replaced:,}."
            f" Provenance: <{self.provenance}>."
        )


def push(
    generation: Generation,
    url: str,
    graph: str,
    *,
    min_confidence: float = PLAUSIBLE,
    dry_run: bool = False,
    allow_empty: bool = False,
    query_url: str | None = None,
) -> Pushed:
    """`url` takes updates. `query_url` is needed only if it cannot be told from that."""
    View(threshold=min_confidence)
    if problem := why_outdated(generation):
        raise RequestError(problem)
    selection = Selection(generation, Filters(min_confidence))
    count = sum(1 for _ in _named(selection))
    if left_out := generation.inferences.count(selection.filters) - count:
        log.warning("Left out %s about blank nodes, which would be other nodes there.", counted(left_out, "guess"))
    with Remote(url, _CREDENTIALS) as writer, Remote(query_url or _query_url(url), _CREDENTIALS) as reader:
        target = _Target(reader, writer, *_graph_names(graph))
        target.check_ownership()
        replaced = target.size(target.graph)
        if replaced and not count and not allow_empty:
            raise RequestError(
                f"There is no guess to push at a confidence of {min_confidence:g}, so {target.graph} would lose its"
                f" {counted(replaced, 'guess')}. Check the sources, or add --allow-empty if you mean to empty it."
            )
        if not dry_run:
            target.replace(selection, count)
    return Pushed(writer.name, target.graph[1:-1], target.provenance[1:-1], count, replaced, dry_run)


def _query_url(url: str) -> str:
    """Oxigraph and Fuseki pair /update with /query. GraphDB and RDF4J take updates at /statements."""
    parts = urlsplit(url)
    return parts._replace(path=re.sub(r"/statements/?$", "", re.sub(r"/update/?$", "/query", parts.path))).geturl()


def _graph_names(graph: str) -> list[Term]:
    iri = graph.removeprefix("<").removesuffix(">")
    try:
        return [str(NamedNode(iri + suffix)) for suffix in ("", "/provenance", "/staging")]
    except ValueError:
        raise RequestError(f"The graph {graph!r} is not an absolute IRI, such as urn:example:guesses.") from None


def _named(selection: Selection) -> Iterator[Inference]:
    """A blank node of ours would be a different node in the other store."""
    return (guess for guess in selection if guess.triple[0][0] != "_" and guess.triple[2][0] != "_")


def _digest(selection: Selection) -> Term:
    digest = hashlib.sha256()
    for guess in _named(selection):
        digest.update(f"{guess.triple} {guess.confidence} {guess.run} {guess.reason}".encode())
    return f'"{digest.hexdigest()}"'


def _triples_in(graph: Term) -> str:
    return f"GRAPH {graph} {{ ?s ?p ?o }}"


@dataclass(frozen=True)
class _Target:
    reader: Remote
    writer: Remote
    graph: Term
    provenance: Term
    staging: Term

    def size(self, graph: Term) -> int:
        return self.reader.count(_triples_in(graph))

    def check_ownership(self) -> None:
        """Refuses to go on if anything in the three graphs was written by someone else."""
        foreign = {self.graph: f"{_triples_in(self.graph)} MINUS {{ GRAPH {self.provenance} {{ {_STATES} }} }}"}
        for graph in (self.provenance, self.staging):
            if not self.reader.count(f"GRAPH {graph} {{ {graph} a {PUSHED} }}"):
                foreign[graph] = _triples_in(graph)
        for graph, pattern in foreign.items():
            if self.reader.select(f"SELECT ?s WHERE {{ {pattern} }} LIMIT 1"):
                cause = f"holds triples in {graph} that kgcomplete did not write. Choose another graph, or empty it."
                raise self.reader.error(cause)

    def replace(self, selection: Selection, count: int) -> None:
        version = (self.graph, term("kgc:digest"), _digest(selection))
        marks = [(graph, TYPE, PUSHED) for graph in (self.staging, self.graph, self.provenance)]
        descriptions = chain.from_iterable(map(describe, _named(selection)))
        drop_staging = f"DROP SILENT GRAPH {self.staging}"
        try:
            self.writer.update(drop_staging)
            log.info("Staging %s", counted(count, "guess"))
            staged = self._stage(chain(marks, [version], about_runs(selection), descriptions))
            self.writer.update(f"{self._swap(version, staged)} ;\n{drop_staging}")
        except BaseException:
            with suppress(RemoteError):  # If this fails too, the next push drops it.
                self.writer.update(drop_staging, retry=False)
            raise
        sizes = [self.size(graph) for graph in (self.graph, self.provenance, self.staging)]
        is_current = self.reader.count(f"GRAPH {self.provenance} {{ {lines([version])} }}")
        if not is_current or sizes != [count, staged - 1, 0]:  # The staging graph's own mark is not copied.
            cause = "took the update, but does not show its guesses. Is another push to this graph running?"
            raise self.reader.error(cause)

    def _stage(self, triples: Iterator[Triple]) -> int:
        """Returns how many were sent."""
        limit = virtuoso.TRIPLES_A_REQUEST if self.reader.is_virtuoso else TRIPLES_A_REQUEST
        sent = 0
        while part := list(islice(triples, limit)):
            self.writer.update(f"INSERT DATA {{ GRAPH {self.staging} {{\n{lines(part)}}} }}")
            sent += len(part)
        return sent

    def _swap(self, version: Triple, staged: int) -> str:
        """It does nothing unless all is staged, so a copy that arrives late cannot empty the graph.

        Virtuoso keeps what a request did before it failed. So the new comes before the old goes, and no guess is ever
        there without its provenance and marks: wherever the request stops, the next push can carry on.
        """
        guesses, provenance = _triples_in(self.graph), _triples_in(self.provenance)
        new_guesses = f"GRAPH {self.staging} {{ {_STATES} }}"
        new_provenance = _triples_in(self.staging)
        ready = f'GRAPH {self.staging} {{ {self.staging} {term("rdfs:comment")} "whole" }}'
        marks = f"GRAPH {self.provenance} {{ {self.graph} a {PUSHED} . {self.provenance} a {PUSHED} }}"
        tally = f"SELECT (COUNT(*) AS ?n) WHERE {{ {new_provenance} }}"
        return f"""
            INSERT {{ {ready} }}
                WHERE {{ {{ {tally} }} GRAPH {self.staging} {{ {lines([version])} }} FILTER(?n = {staged}) }} ;
            INSERT {{ {marks} }} WHERE {{ {ready} }} ;
            INSERT {{ {provenance} }} WHERE {{ {ready} {new_provenance} FILTER(?s != {self.staging}) }} ;
            INSERT {{ {guesses} }} WHERE {{ {ready} {new_guesses} }} ;
            DELETE {{ {guesses} }} WHERE {{ {ready} {guesses} MINUS {{ {new_guesses} }} }} ;
            DELETE {{ {provenance} }} WHERE {{ {ready} {provenance} MINUS {{ {new_provenance} }} }}"""
