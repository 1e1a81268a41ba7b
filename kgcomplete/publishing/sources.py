"""Which sources a load replaces, and which an unload drops."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.publishing.blank_nodes import reattach_reviews, with_own_blank_nodes
from kgcomplete.store.draft import Draft
from kgcomplete.store.manifest import Source
from kgcomplete.store.places import path_within, places_of, places_of_path

log = logging.getLogger("kgcomplete")


def add_sources(draft: Draft, documents: Iterable[Document], background: bool) -> list[Source]:
    added: dict[str, Source] = {}
    for document in documents:
        earlier = _earlier_versions(draft, document, others_of_this_load=added.keys() - {document.name})
        is_empty = not len(document.quads) and not document.conditionals
        if is_empty and any(source.triples or source.conditionals for source in earlier):
            raise InputError(
                document.name, "it is now empty, as after a failed download. To drop what it held, unload it."
            )
        own = with_own_blank_nodes(draft, document, earlier)
        for source in earlier:
            if source.name != own.name:
                log.info("Replacing %s, which was loaded from the same place", source.name)
            reattach_reviews(draft, source, own)
        added[own.name] = draft.add_source(own, background, replacing=[source.name for source in earlier])
    return list(added.values())


def drop_departed(draft: Draft, folder: Path, name: str | None, added: Sequence[Source]) -> None:
    """The sources that came from this folder, and that it no longer has."""
    places = (name,) if name else places_of_path(folder, draft.folder.parent)
    loaded = {source.name for source in added}
    for source in list(draft.manifest.sources.values()):
        inner = None if source.name in loaded else path_within(source, places)
        # A file that is still there was loaded by itself, since the folder's reader skips it.
        if inner and (name or not (folder / inner).exists()):
            log.info("Unloading %s, which is no longer there", source.name)
            del draft.manifest.sources[source.name]


def drop_sources(draft: Draft, names: Iterable[str]) -> list[Source]:
    gone = {source.name for name in names for source in _called(draft, name)}
    return [draft.manifest.sources.pop(name) for name in sorted(gone)]


def _called(draft: Draft, name: str) -> list[Source]:
    """The source of this name; else those of this folder or path; else the only one with this file name."""
    sources = draft.manifest.sources
    if name in sources:
        return [sources[name]]
    if name.strip():
        by_name = [source for source in sources.values() if source.name.startswith(name.rstrip("/") + "/")]
        places = places_of_path(name, draft.folder.parent)
        if found := by_name or [source for source in sources.values() if path_within(source, places)]:
            return found
    by_file = [source for source in sources.values() if Path(source.name).name == name]
    if len(by_file) != 1:
        how_many = f"{len(by_file)} sources are" if by_file else "No source is"
        raise RequestError(f"{how_many} called '{name}'. 'kgcomplete status' lists them.")
    return by_file


def _earlier_versions(draft: Draft, document: Document, others_of_this_load: set[str]) -> list[Source]:
    sources = [source for name, source in draft.manifest.sources.items() if name not in others_of_this_load]
    if not document.path:
        return [source for source in sources if source.name == document.name]
    places = set(places_of(document.path, document.name, draft.folder.parent))
    found = [source for source in sources if source.name == document.name or places.intersection(source.places)]
    return found or [source for source in sources if not source.checksum and _has_moved(draft, source, document)]


def _has_moved(draft: Draft, source: Source, document: Document) -> bool:
    """Format 1 did not record where the store was, so a project that moved before its migration is told by signs.

    The file lies in the project as the source lay in a folder that is gone or has a store too, and says much the same.
    """
    store = draft.folder.parent.resolve()
    if not Path(document.name).is_relative_to(store.parent):
        return False
    inner = Path(document.name).relative_to(store.parent)
    if not source.name.endswith(f"/{inner}"):
        return False
    old_project = Path(source.name).parents[len(inner.parts) - 1]
    if old_project.exists() and not (old_project / store.name).exists():
        return False
    old_terms = set(draft.statements(source)[0])
    return 2 * len(old_terms.intersection(document.terms)) > min(len(old_terms), len(document.terms))
