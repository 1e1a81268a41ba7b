"""The verbs that change sources, settings and decisions. Each ends in one new generation, or changes nothing."""

import getpass
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from kgcomplete.api.settings import with_setting
from kgcomplete.api.status import Sources
from kgcomplete.model.document import Document
from kgcomplete.model.errors import ConflictError
from kgcomplete.model.inference import Review
from kgcomplete.model.terms import Triple
from kgcomplete.publishing.decisions import Recorder, Verdict
from kgcomplete.publishing.publish import publishing
from kgcomplete.publishing.sources import add_sources, drop_departed, drop_sources
from kgcomplete.store.directory import Store
from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import Manifest, Source

log = logging.getLogger("kgcomplete")


def load(
    store: Store, documents: list[Document], folders: Sequence[Path], name: str | None, background: bool
) -> Sources:
    """`folders` are those that some of the documents came from. The list of documents is emptied."""
    with publishing(store) as draft:
        added = add_sources(draft, documents, background)
        documents.clear()  # They are on disk now, and indexing needs the memory.
        drop_departed(draft, folders, name, added)
    _warn_of_missing_imports(added, draft.manifest)
    return Sources(added)


def _warn_of_missing_imports(added: list[Source], manifest: Manifest) -> None:
    present = {iri for source in manifest.sources.values() for iri in source.ontologies}
    for source in added:
        if absent := sorted(set(source.imports) - present):
            rest = f" and {len(absent) - 1} more, which are" if len(absent) > 1 else ", which is"
            log.warning("%s imports <%s>%s not loaded. Nothing is fetched: load a copy.", source.name, absent[0], rest)


def unload(store: Store, names: Iterable[str | Path]) -> Sources:
    store.current()  # Refuses a store that does not exist, which `publishing` would make.
    with publishing(store) as draft:
        return Sources(drop_sources(draft, map(str, names)))


def configure(store: Store, key: str, values: Sequence[str]) -> None:
    if not store.newest():  # A mistake must not leave a new store's folder behind.
        with_setting(Generation(store.path, Manifest()), key, values)
    with publishing(store) as draft:
        generation = draft.previous or Generation(draft.folder, draft.manifest)
        draft.manifest.settings = with_setting(generation, key, values)


def review(
    store: Store, verdicts: Sequence[Verdict], reviewer: str | None, *, sampled: bool, overrule: bool
) -> list[Review]:
    """Which decisions are in the way shows only once the new ones are tried, so overruling may take several tries."""
    store.current()  # Refuses a store that does not exist, which `publishing` would make.
    overruled: list[Triple] = []
    while True:
        try:
            with publishing(store) as draft:
                recorder = Recorder(draft, reviewer or _login(), sampled=sampled, overrule=overrule)
                recorder.withdraw(overruled)
                return [recorder.record(verdict) for verdict in verdicts]
        except ConflictError as conflict:
            if not overrule:
                raise
            overruled += [decision.triple for decision in conflict.decisions]
            log.info("Overruling. %s", conflict)


def _login() -> str:
    with suppress(OSError, KeyError):  # A container's user may have no name.
        return getpass.getuser()
    return "unknown"


def rebuild(store: Store, thorough: bool = True) -> list[str]:
    """Every write first rebuilds what is damaged and can be derived, and this one does nothing else."""
    with publishing(store, thorough) as draft:
        return sorted(draft.damaged)
