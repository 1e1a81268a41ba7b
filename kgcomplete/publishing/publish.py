"""The steps that every write ends with: deduce, check the decisions, admit the guesses, and commit."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from zipfile import BadZipFile

import numpy as np

from kgcomplete.model.errors import StoreError
from kgcomplete.model.garbage import without_collecting_cycles
from kgcomplete.publishing.admit import admit
from kgcomplete.publishing.contradictions import check_decisions
from kgcomplete.publishing.known import known_graph
from kgcomplete.publishing.redaction import WITHHELD, redact
from kgcomplete.store.directory import Store
from kgcomplete.store.draft import Draft
from kgcomplete.store.guesses import Guesses, key_of
from kgcomplete.store.layers import write_database

log = logging.getLogger("kgcomplete")


@contextmanager
def publishing(store: Store, thorough: bool = False) -> Iterator[Draft]:
    """Lend a draft to change. It becomes the current generation, unless anything fails."""
    try:
        with store.drafting() as folder:
            draft = Draft(folder, store.current() if store.newest() else None, thorough)
            yield draft
            if draft.changed:
                _derive_or_rebuild(draft)
                draft.seal()
                store.commit(folder)
                draft.base = draft.previous = draft.trained_on = None  # So that they can be removed.
                store.current()
    except BadZipFile as error:
        raise StoreError("A file of the store is damaged. Run 'kgcomplete repair'.") from error
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or str(error).rpartition(": ")[2]
        raise StoreError(f"The store cannot be written: {cause}.") from error


def _derive_or_rebuild(draft: Draft) -> None:
    try:
        _derive(draft)
    except RuntimeError:  # Oxigraph raises it for a damaged table, which only it checks.
        if not draft.base:
            raise
        log.warning("Rebuilding the store's damaged database")
        draft.drop_derived()
        _derive(draft)


@without_collecting_cycles()
def _derive(draft: Draft) -> None:
    draft.settle_sources()
    graph = known_graph(draft)
    check_decisions(draft, graph)
    redact(draft, graph)
    admitted, refusals = admit(graph, _scored_guesses(draft), list(draft.reviews.values()))
    write_database(draft, graph.terms, admitted, refusals)
    draft.manifest.counts = {
        "asserted": len(graph.asserted),
        "entailed": len(graph.entailed),
        "inferred": len(admitted),
    }


def _scored_guesses(draft: Draft) -> Guesses:
    """Those of every run, and those that it would have made had they not been accepted at the time."""
    runs = draft.manifest.runs
    run_ids = {run.id for run in runs.values()}
    restored = [review.origin for review in draft.history if review.origin and review.restored_to in run_ids]
    scored = replace(Guesses.of(restored), keys=np.array([key_of(guess) for guess in restored], np.int64))
    for task, guesses in draft.guesses(runs).items():
        has_its_sources = draft.manifest.has_sources_of(runs[task])
        scored += guesses if has_its_sources else guesses.with_reason(WITHHELD, where=guesses.quotes_unloaded)
    return scored
