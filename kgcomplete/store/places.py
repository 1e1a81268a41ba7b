"""Where a file was loaded from, in the ways by which it is known again.

A source is named by the real path of its file. That changes when a link is repointed, or when the project's folder is
renamed or cloned. What stays is the path as it was typed, or the way to the file from the store.
"""

import os
from pathlib import Path, PurePath

from kgcomplete.store.manifest import Source


def places_of(typed: str | Path, real: str | Path, store: Path) -> tuple[str, ...]:
    """Both paths are absolute. They differ if the first leads through a link."""
    from_store = (os.path.relpath(path, store.resolve()) for path in (typed, real))
    return tuple(dict.fromkeys([str(typed), str(real), *from_store]))


def places_of_path(path: str | Path, store: Path) -> tuple[str, ...]:
    typed = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100 - `resolve` would follow the links.
    return places_of(typed, typed.resolve(), store)


def path_within(source: Source, folders: tuple[str, ...]) -> PurePath | None:
    """The source's path from the folder that has these places, if it lies inside."""
    for place in map(PurePath, (source.name, *source.places)):
        for folder in folders:
            if place.is_relative_to(folder) and ".." not in (inner := place.relative_to(folder)).parts:
                return inner
    return None
