"""From the formats of earlier releases to this one's. Readers take those as they are, and the first write migrates."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from kgcomplete.model.document import DEFAULT_GRAPH
from kgcomplete.model.terms import Term
from kgcomplete.model.version import __version__
from kgcomplete.store import arrays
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


def migrate_sources(folder: Path) -> None:
    """Formats 1 and 2 kept each source as N-Quads too, and its arrays could be missing."""
    for text in folder.glob("*.nq"):
        if not text.with_suffix(".npz").exists():
            numbers: dict[Term, int] = {}
            with text.open(encoding="utf-8", newline="\n") as lines:
                cells = (cell for line in lines for cell in line.split("\t")[:4])
                ids = [numbers.setdefault(cell, len(numbers)) if cell else DEFAULT_GRAPH for cell in cells]
            quads = np.array(ids, np.int32).reshape(-1, 4)
            arrays.save(text.with_suffix(".npz"), {"terms": arrays.pack(numbers), "quads": quads})
        text.unlink()
