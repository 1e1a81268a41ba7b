"""What follows every write: deduce, admit, materialise, and make the result the current generation."""

import gc
import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

import numpy as np

from kgcomplete.deduction import deduce, has_clashes
from kgcomplete.learning.runs import train
from kgcomplete.model.document import DEFAULT_GRAPH
from kgcomplete.model.errors import StoreError
from kgcomplete.model.inference import Review
from kgcomplete.model.settings import Settings
from kgcomplete.model.snapshot import Snapshot
from kgcomplete.model.terms import Triple
from kgcomplete.model.triples import Terms, distinct
from kgcomplete.model.wording import counted
from kgcomplete.publishing.admit import admit
from kgcomplete.store import sources
from kgcomplete.store.directory import Store
from kgcomplete.store.draft import Draft
from kgcomplete.store.facts import save_graph
from kgcomplete.store.generation import Generation
from kgcomplete.store.layers import WORTH_A_WORD, index
from kgcomplete.store.manifest import GRAPH, SOURCES, TERMS, Manifest
from kgcomplete.store.thresholds import percent

log = logging.getLogger("kgcomplete")


@contextmanager
def publishing(store: Store, thorough: bool = False) -> Iterator[Draft]:
    """Lend a draft to change. It becomes the current generation, unless anything fails."""
    try:
        with store.drafting() as folder:
            draft = Draft(folder, store.current() if store.newest() else None, thorough)
            yield draft
            if draft.changed:
                try:
                    _derive(draft)
                except RuntimeError as error:
                    if not str(error).startswith("Corruption"):  # As Oxigraph reports a damaged table.
                        raise
                    draft.drop_derived()
                    _derive(draft)
                draft.seal()
                store.commit(folder)
                draft.base = draft.previous = None  # So that it can be removed.
                store.current()
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or str(error).rpartition(": ")[2]
        raise StoreError(f"The store cannot be written: {cause}.") from error


@contextmanager
def _without_collecting_cycles() -> Iterator[None]:
    """Python would search the growing lists of guesses for cycles again and again, which doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting_cycles()
def _derive(draft: Draft) -> None:
    draft.settle_sources()
    graph = _graph(draft)
    reviews = list(draft.reviews.values())
    for run in draft.lost_runs():
        conditionals = Generation(draft.folder, draft.manifest).conditionals
        draft.add_run(*train(run.task, run.options, graph, [*draft.manifest.sources.values()], reviews, conditionals))
    if len(guesses := draft.guesses()) > WORTH_A_WORD:
        log.info("Checking %s against what is known", counted(len(guesses), "guess"))
    admitted, refused = admit(graph, guesses, reviews)
    index(draft, admitted, refused)
    draft.manifest.confidences = tuple(map(percent, np.unique(guesses.confidences[admitted.owners]).tolist()))
    draft.manifest.counts = {
        "asserted": len(graph.asserted),
        "entailed": len(graph.entailed),
        "inferred": len(admitted),
    }


def _graph(draft: Draft) -> Snapshot:
    premises = _premises(draft.manifest, draft.reviews.values())
    if draft.base and premises == _premises(draft.base.manifest, draft.base.reviews):
        draft.keep(TERMS, GRAPH)
        return draft.base.snapshot
    settings, loaded, accepted = premises
    documents = [(sources.load(draft.folder / SOURCES, digest), background) for digest, background in loaded]
    terms = Terms.of(chain(*accepted, *(names for (names, _), _ in documents)))
    parts = {False: [np.empty((0, 4), np.int32)], True: [np.empty((0, 4), np.int32)]}
    for (names, quads), is_background in documents:
        parts[is_background].append(np.append(terms.ids(names), np.int32(DEFAULT_GRAPH))[quads])
    stated, background = np.concatenate(parts[False]), np.concatenate(parts[True])
    asserted = distinct(np.concatenate([stated[:, :3], terms.encode(accepted)]))
    graph = deduce(terms, asserted, settings, distinct(background[:, :3]), keep=True)
    if has_clashes(graph):
        log.warning("The known facts contradict each other. 'kgcomplete check' shows where.")
    named = stated[stated[:, 3] != DEFAULT_GRAPH]
    save_graph(draft.folder, graph, named)
    draft.manifest.user_graphs = tuple(terms[id] for id in np.unique(named[:, 3]))
    return graph


def _premises(manifest: Manifest, reviews: Iterable[Review]) -> tuple[Settings, set[tuple[str, bool]], set[Triple]]:
    """Everything that the snapshot depends on."""
    accepted = {review.triple for review in reviews if review.decision == "accept"}
    return manifest.settings, {(source.digest, source.background) for source in manifest.sources.values()}, accepted
