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
from kgcomplete.model.terms import Term
from kgcomplete.model.view import PLAUSIBLE, View
from kgcomplete.model.vocabulary import term
from kgcomplete.model.wording import counted
from kgcomplete.reading.endpoint import PUSHED
from kgcomplete.reading.remote import Remote
from kgcomplete.store.generation import Generation
from kgcomplete.store.inferences import Filters
from kgcomplete.store.provenance import describe, lines

log = logging.getLogger("kgcomplete")

GUESSES_A_REQUEST = 5000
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
    query_url: str | None = None,
) -> Pushed:
    """`url` takes updates. `query_url` is needed only if it cannot be told from that."""
    View(threshold=min_confidence)
    if problem := why_outdated(generation):
        raise RequestError(problem)
    writer = Remote(url, _CREDENTIALS)
    target = _Target(Remote(query_url or _query_url(url), _CREDENTIALS), writer, *_graph_names(graph))
    replaced = target.inspect()
    selection = Selection(generation, Filters(min_confidence))
    count, digest = 0, hashlib.sha256()
    for guess in _named(selection):
        count += 1
        digest.update(f"{guess.triple} {guess.confidence} {guess.run} {guess.reason}".encode())
    if left_out := generation.inferences.count(selection.filters) - count:
        log.warning("Left out %s about blank nodes, which would be other nodes there.", counted(left_out, "guess"))
    if not dry_run:
        target.replace(selection, count, digest.hexdigest())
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


@dataclass(frozen=True)
class _Target:
    reader: Remote
    writer: Remote
    graph: Term
    provenance: Term
    staging: Term

    def inspect(self) -> int:
        """How many guesses are there now. Refuses to go on if anything there was written by someone else."""
        foreign = {self.graph: f"MINUS {{ GRAPH {self.provenance} {{ {_STATES} }} }}"}
        for graph in (self.provenance, self.staging):
            if not self.reader.count(f"GRAPH {graph} {{ {graph} a {PUSHED} }}"):
                foreign[graph] = ""
        for graph, condition in foreign.items():
            if self.reader.select(f"SELECT ?s WHERE {{ GRAPH {graph} {{ ?s ?p ?o }} {condition} }} LIMIT 1"):
                cause = f"holds triples in {graph} that kgcomplete did not write. Choose another graph, or empty it."
                raise RemoteError(f"{self.reader.name} {cause}")
        return self._size()

    def replace(self, selection: Selection, count: int, digest: str) -> None:
        mark = f'{self.graph} {term("kgc:digest")} "{digest}"'
        header = "".join(f"{graph} a {PUSHED} .\n" for graph in (self.graph, self.provenance, self.staging))
        guesses = _named(selection)
        batches = iter(lambda: lines(chain.from_iterable(map(describe, islice(guesses, GUESSES_A_REQUEST)))), "")
        drop = f"DROP SILENT GRAPH {self.staging}"
        start = f"{drop} ;\n" + self._stage(f"{header}{mark} .\n{lines(about_runs(selection))}")
        finish = f"{self._swap(mark, count)} ;\n{drop}"
        try:
            if count <= GUESSES_A_REQUEST:
                self.writer.update(" ;\n".join([start, *map(self._stage, batches), finish]))
            else:
                self.writer.update(start)
                for number, batch in enumerate(batches, 1):
                    self.writer.update(self._stage(batch))
                    log.info("Staged %s of %s guesses", f"{min(number * GUESSES_A_REQUEST, count):,}", f"{count:,}")
                self.writer.update(finish)
        except BaseException:
            with suppress(RemoteError):  # If this fails too, the next push drops it.
                self.writer.update(drop, retry=False)
            raise
        if not self.reader.count(f"GRAPH {self.provenance} {{ {mark} }}") or self._size() != count:
            cause = "took the update, but does not show its guesses. Is another push to this graph running?"
            raise RemoteError(f"{self.reader.name} {cause}")

    def _size(self) -> int:
        return self.reader.count(f"GRAPH {self.graph} {{ ?s ?p ?o }}")

    def _stage(self, triples: str) -> str:
        return f"INSERT DATA {{ GRAPH {self.staging} {{\n{triples}}} }}"

    def _swap(self, mark: str, count: int) -> str:
        """It does nothing unless all the guesses are staged, so a copy that arrives late cannot empty the graph."""
        guesses, provenance, staged = (f"GRAPH {g} {{ ?s ?p ?o }}" for g in (self.graph, self.provenance, self.staging))
        ready = f'GRAPH {self.staging} {{ {self.staging} {term("rdfs:comment")} "whole" }}'
        tally = f"SELECT (COUNT(*) AS ?n) WHERE {{ GRAPH {self.staging} {{ ?fact a {term('rdf:Statement')} }} }}"
        return f"""
            INSERT {{ {ready} }} WHERE {{ {{ {tally} }} GRAPH {self.staging} {{ {mark} }} FILTER(?n = {count}) }} ;
            DELETE {{ {guesses} }} WHERE {{ {ready} {guesses} }} ;
            DELETE {{ {provenance} }} WHERE {{ {ready} {provenance} }} ;
            INSERT {{ {guesses} }} WHERE {{ {ready} GRAPH {self.staging} {{ {_STATES} }} }} ;
            INSERT {{ {provenance} }} WHERE {{ {ready} {staged} FILTER(?s != {self.staging}) }}"""
