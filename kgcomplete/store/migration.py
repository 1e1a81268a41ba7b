"""From the formats of earlier releases to this one's. Readers take those as they are, and the first write migrates."""

from dataclasses import replace
from pathlib import Path

from kgcomplete.model.version import __version__
from kgcomplete.store.manifest import FORMAT, Manifest, Source
from kgcomplete.store.places import places_of


def migrated(manifest: Manifest, store: Path) -> Manifest:
    """A copy that may be changed."""
    sources = dict(manifest.sources)
    if manifest.format == 1:
        sources = {name: _with_places(source, store) for name, source in sources.items()}
    return replace(manifest, format=FORMAT, version=__version__, sources=sources, runs=dict(manifest.runs))


def _with_places(source: Source, store: Path) -> Source:
    if not Path(source.name).is_absolute():
        return source
    return replace(source, places=places_of(source.name, source.name, store))
