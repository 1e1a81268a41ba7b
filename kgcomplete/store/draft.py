"""The next generation, while it is being written."""

import logging
import shutil
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from kgcomplete.model.document import Document
from kgcomplete.model.errors import StoreError
from kgcomplete.model.inference import Arrays, Review, Run, standing
from kgcomplete.model.terms import Term, Triple
from kgcomplete.model.triples import Ids
from kgcomplete.store import arrays, integrity, sources
from kgcomplete.store.directory import sync
from kgcomplete.store.generation import Generation
from kgcomplete.store.guesses import Guesses
from kgcomplete.store.manifest import (
    DERIVED,
    GRAPH,
    LEARNED,
    MANIFEST,
    REVIEWS,
    SOURCES,
    TERMS,
    Manifest,
    Source,
    dump_review,
    guesses_file,
    model_file,
    training_files,
)
from kgcomplete.store.migration import migrate_sources, migrated
from kgcomplete.store.places import places_of

log = logging.getLogger("kgcomplete")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def hard_link(path: Path, copy: Path) -> None:
    try:
        copy.hardlink_to(path)
    except OSError:  # Not every file system has hard links.
        shutil.copyfile(path, copy)


class Draft:
    """Starts as the previous generation's sound files, hard-linked. A linked file is replaced, never written to."""

    def __init__(self, folder: Path, previous: Generation | None, thorough: bool) -> None:
        self.folder = folder
        self.previous = previous
        self.damaged = integrity.damaged(previous, thorough) if previous else set()
        if REVIEWS in self.damaged:
            raise StoreError(f"The store's {REVIEWS} is damaged. Restore it from a backup.")
        if self.damaged:
            log.warning("Rebuilding the store's damaged or missing files (%d)", len(self.damaged))
        old = previous.manifest if previous else Manifest()
        self.manifest = migrated(old, store=folder.parent)
        self.history = list(previous.history) if previous else []
        #: The generation that the added runs were trained on. Other writes may have come between it and `previous`.
        self.trained_on: Generation | None = None
        self._learned_anew = False
        # Another release may deduce or describe differently.
        same_release = (old.version, old.format) == (self.manifest.version, self.manifest.format)
        sound = not any(name.startswith(DERIVED) for name in self.damaged)
        #: The generation whose derived files can be built upon.
        self.base = previous if same_release and sound else None
        for part in (SOURCES, LEARNED, DERIVED):
            (folder / part).mkdir()
        self.keep(SOURCES, LEARNED)
        migrate_sources(folder / SOURCES)

    @property
    def reviews(self) -> dict[Triple, Review]:
        return standing(self.history)

    def keep(self, *beginnings: str) -> None:
        """Hard-link the previous generation's sound files whose paths begin so."""
        if not self.previous:
            return
        for name in self.previous.manifest.files:
            if name.startswith(beginnings) and name not in self.damaged:
                (self.folder / name).parent.mkdir(exist_ok=True)
                hard_link(self.previous.folder / name, self.folder / name)

    def drop_derived(self) -> None:
        """Build on nothing of the previous generation's databases."""
        self.base = None
        shutil.rmtree(self.folder / DERIVED)
        (self.folder / DERIVED).mkdir()

    def save_source(self, document: Document, background: bool, replacing: Sequence[Source]) -> Source:
        """Writes its files, unless it is unchanged. It counts only once it is given to `add_sources`."""
        folder = self.folder / SOURCES
        alike = (each for each in replacing if (each.triples, each.background) == (len(document.quads), background))
        earlier = next((each for each in alike if sources.holds(folder, each.digest, document)), None)
        digest = earlier.digest if earlier else sources.save(folder, document, background)
        return Source(
            name=document.name,
            syntax=document.syntax,
            triples=len(document.quads),
            conditionals=len(document.conditionals),
            background=background,
            time=earlier.time if earlier else now(),
            digest=digest,
            prefixes=document.prefixes,
            imports=document.imports,
            ontologies=document.ontologies,
            places=places_of(document.path, document.name, self.folder.parent) if document.path else (),
            checksum=document.checksum,
            borrowed=document.borrowed,
        )

    def add_sources(self, added: Sequence[Source], successors: Mapping[str, Source]) -> None:
        """`successors` is keyed by the names of those replaced. They keep the order, since prefixes go by it."""
        in_order = [successors.get(name, source) for name, source in self.manifest.sources.items()]
        self.manifest.sources = {source.name: source for source in (*in_order, *added)}

    @property
    def earlier_generations(self) -> list[Generation]:
        return [generation for generation in (self.previous, self.trained_on) if generation]

    def statements(self, source: Source) -> tuple[list[Term], Ids]:
        """The terms and quads of a source, also one that this draft has dropped. Empty if its files are damaged."""
        name = f"{SOURCES}/{source.digest}.npz"
        if (self.folder / name).exists():
            return sources.load(self.folder / SOURCES, source.digest)
        for generation in self.earlier_generations:
            if name in generation.manifest.files and name not in self.damaged:
                return sources.load(generation.folder / SOURCES, source.digest)
        return [], np.empty((0, 4), np.int32)

    def settle_sources(self) -> None:
        """Drop the files of sources that are gone, and see that the others have all of theirs."""
        for task, run in self.manifest.runs.items():
            if not self.manifest.has_sources_of(run):
                self._drop(*training_files(task))
        folder = self.folder / SOURCES
        digests = {source.digest: source.name for source in self.manifest.sources.values()}
        for path in folder.iterdir():
            if path.stem not in digests:
                path.unlink()
        for digest, name in digests.items():
            if not all((folder / f"{digest}.{suffix}").exists() for suffix in sources.SUFFIXES):
                raise StoreError(f"The store's copy of {name} is damaged. Load it again, or unload it.")

    def add_run(self, run: Run, guesses: Guesses, model: Arrays) -> None:
        self.drop_learned(run.task)
        self.save_guesses(run.task, guesses)
        arrays.save(self.folder / model_file(run.task), model)
        if self.trained_on:
            for name, kept in zip((TERMS, GRAPH), training_files(run.task), strict=True):
                hard_link(self.trained_on.folder / name, self.folder / kept)
        self.manifest.runs[run.task] = run
        self._learned_anew = True

    def drop_learned(self, task: str) -> None:
        """The run is then lost, as if to damage, until it is trained again."""
        self._drop(guesses_file(task), model_file(task), *training_files(task))

    def _drop(self, *names: str) -> None:
        for name in names:
            (self.folder / name).unlink(missing_ok=True)

    def save_guesses(self, task: str, guesses: Guesses) -> None:
        self._drop(guesses_file(task))
        guesses.save(self.folder / guesses_file(task))

    def guesses(self, tasks: Iterable[str]) -> dict[str, Guesses]:
        """The scored guesses by task, but for those whose file was lost."""
        paths = {task: self.folder / guesses_file(task) for task in sorted(tasks)}
        return {task: Guesses.load(path, self.manifest.runs[task]) for task, path in paths.items() if path.exists()}

    @property
    def changed(self) -> bool:
        if not self.base or self.damaged or self._learned_anew:
            return True
        return self.manifest != self.base.manifest or self.history != self.base.history

    def seal(self) -> None:
        """Write the reviews and the manifest, and put every file safely on disk."""
        (self.folder / REVIEWS).write_text("".join(map(dump_review, self.history)), encoding="utf-8")
        fingerprints = self._fingerprints_by_inode()  # A hard-linked file is neither synced nor read again.
        self.manifest.files = {}
        for path in sorted(self.folder.rglob("*")):
            if path.is_dir():
                sync(path)
                continue
            inode = path.stat().st_ino
            if inode not in fingerprints:
                sync(path)
                fingerprints[inode] = integrity.fingerprint(path)
            self.manifest.files[path.relative_to(self.folder).as_posix()] = fingerprints[inode]
        (self.folder / MANIFEST).write_text(self.manifest.dump(), encoding="utf-8")
        sync(self.folder / MANIFEST)
        sync(self.folder)

    def _fingerprints_by_inode(self) -> dict[int, tuple[int, int]]:
        """Those of the previous generation's sound files."""
        if not self.previous:
            return {}
        files = self.previous.manifest.files
        return {(self.previous.folder / name).stat().st_ino: files[name] for name in files.keys() - self.damaged}
