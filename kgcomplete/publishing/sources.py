"""Which sources a load replaces, and which an unload drops."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from kgcomplete.model.document import Document
from kgcomplete.model.errors import InputError, RequestError
from kgcomplete.publishing.blank_nodes import BlankNodes
from kgcomplete.store.draft import Draft
from kgcomplete.store.manifest import Source
from kgcomplete.store.places import SourcesByPlace, places_of, places_of_path

log = logging.getLogger("kgcomplete")


def add_sources(draft: Draft, documents: Iterable[Document], background: bool) -> list[Source]:
    replaceable = _Replaceable(draft)
    blank_nodes = BlankNodes(draft)
    added: dict[str, Source] = {}
    successors: dict[str, Source] = {}
    for document in documents:
        earlier = replaceable.take_versions_of(document)
        is_empty = not len(document.quads) and not document.conditionals
        if is_empty and any(source.triples or source.conditionals for source in earlier):
            raise InputError(
                document.name, "it is now empty, as after a failed download. To drop what it held, unload it."
            )
        document = blank_nodes.with_own_labels(document, earlier)
        added[document.name] = draft.save_source(document, background, replacing=earlier)
        for source in earlier:
            if source.name != document.name:
                log.info("Replacing %s, which was loaded from the same place", source.name)
            blank_nodes.move_reviews(source, document)
            successors[source.name] = added[document.name]
    draft.add_sources(list(added.values()), successors)
    return list(added.values())


def drop_departed(draft: Draft, folders: Sequence[Path], name: str | None, added: Sequence[Source]) -> None:
    """Unloads the sources that came from these folders, and that they no longer have."""
    if not folders:
        return
    sources = draft.manifest.sources
    loaded = {source.name for source in added}
    others = SourcesByPlace(source for source in sources.values() if source.name not in loaded)
    for folder in folders:
        places = (name,) if name else places_of_path(folder, draft.folder.parent)
        for source_name, inner in others.within(places).items():
            # A file that is still there was loaded by itself, since the folder's reader skips it.
            has_departed = name or not (folder / inner).exists()
            if has_departed and source_name in sources:
                log.info("Unloading %s, which is no longer there", source_name)
                del sources[source_name]


def drop_sources(draft: Draft, names: Iterable[str]) -> list[Source]:
    by_place = SourcesByPlace(draft.manifest.sources.values())
    gone = {source_name for name in names for source_name in _called(draft, name, by_place)}
    return [draft.manifest.sources.pop(name) for name in sorted(gone)]


def _called(draft: Draft, typed: str, by_place: SourcesByPlace) -> list[str]:
    """The source of this name; else those of this folder or path; else the only one with this file name."""
    names = draft.manifest.sources.keys()
    if typed in names:
        return [typed]
    if typed.strip():
        folder = typed.rstrip("/") + "/"
        found = [name for name in names if name.startswith(folder)]
        found = found or list(by_place.within(places_of_path(typed, draft.folder.parent)))
        if found:
            return found
    found = [name for name in names if name.rpartition("/")[2] == typed]
    if len(found) != 1:
        how_many = f"{len(found)} sources are" if found else "No source is"
        raise RequestError(f"{how_many} called '{typed}'. 'kgcomplete status' lists them.")
    return found


class _Replaceable:
    """The sources from before a load that none of its documents has replaced yet."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._left = dict(draft.manifest.sources)
        self._by_place = defaultdict[str, list[str]](list)
        self._format_1_by_file_name = defaultdict[str, list[Source]](list)
        for source in self._left.values():
            for place in source.places:
                self._by_place[place].append(source.name)
            if not source.checksum:
                self._format_1_by_file_name[Path(source.name).name].append(source)

    def take_versions_of(self, document: Document) -> list[Source]:
        """Those with its name, or that came from one of its places."""
        places = places_of(document.path, document.name, self._draft.folder.parent) if document.path else ()
        same_place = [name for place in places for name in self._by_place.get(place, ())]
        found = self._take([document.name, *same_place])
        if found or not document.path:
            return found
        namesakes = self._format_1_by_file_name.get(Path(document.name).name, ())
        return self._take([source.name for source in namesakes if _has_moved(self._draft, source, document)])

    def _take(self, names: list[str]) -> list[Source]:
        return [self._left.pop(name) for name in names if name in self._left]


def _has_moved(draft: Draft, source: Source, document: Document) -> bool:
    """Format 1 did not record where the store was, so a project that moved before its migration is told by evidence.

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
