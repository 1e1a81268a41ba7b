"""Where a file was loaded from, in the ways by which it is known again.

A source is named by the real path of its file. That changes when a link is repointed, or when the project's folder is
renamed or cloned. What stays is the path as it was typed, or the way to the file from the store.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePath

from kgcomplete.store.manifest import Source


def places_of(typed: str | Path, real: str | Path, store: Path) -> tuple[str, ...]:
    """Both paths are absolute. They differ if the first leads through a link."""
    from_store = (os.path.relpath(path, store.resolve()) for path in (typed, real))
    return tuple(dict.fromkeys([str(typed), str(real), *from_store]))


def places_of_path(path: str | Path, store: Path) -> tuple[str, ...]:
    typed = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100 - `resolve` would follow the links.
    return places_of(typed, typed.resolve(), store)


class SourcesByPlace:
    """Finds the sources that lie at a place, or at any depth in a folder."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self._within = defaultdict[PurePath, dict[str, PurePath]](dict)
        for source in sources:
            for place in map(PurePath, (source.name, *source.places)):
                for folder in (place, *place.parents):
                    inner = place.relative_to(folder)
                    if ".." not in inner.parts:
                        self._within[folder].setdefault(source.name, inner)

    def within(self, places: Iterable[str]) -> dict[str, PurePath]:
        """The name of each source, with its path from the folder that has these places."""
        return {name: inner for place in places for name, inner in self._within.get(PurePath(place), {}).items()}
