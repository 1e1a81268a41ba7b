"""The next generation, while it is being written."""

import logging
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from kgcomplete.model.document import Document
from kgcomplete.model.errors import StoreError
from kgcomplete.model.inference import Arrays, Run
from kgcomplete.model.version import __version__
from kgcomplete.store import arrays, integrity, sources
from kgcomplete.store.directory import sync
from kgcomplete.store.generation import Generation
from kgcomplete.store.guesses import Guesses
from kgcomplete.store.manifest import (
    DERIVED,
    LEARNED,
    MANIFEST,
    REVIEWS,
    SOURCES,
    Manifest,
    Source,
    dump_review,
    guesses_file,
    model_file,
)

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
        self.folder, self.previous = folder, previous
        self.damaged = integrity.damaged(previous, thorough) if previous else set()
        if self.damaged & {REVIEWS}:
            raise StoreError(f"The store's {REVIEWS} is damaged. Restore it from a backup.")
        if self.damaged:
            log.warning("Rebuilding the store's damaged or missing files (%d)", len(self.damaged))
        old = previous.manifest if previous else Manifest()
        self.manifest = replace(old, version=__version__, sources=dict(old.sources), runs=dict(old.runs))
        self.reviews = {review.triple: review for review in previous.reviews} if previous else {}
        # Another release may deduce or describe differently.
        sound = old.version == __version__ and not any(name.startswith(DERIVED) for name in self.damaged)
        #: The generation whose derived files can be built upon.
        self.base = previous if sound else None
        for part in (SOURCES, LEARNED, DERIVED):
            (folder / part).mkdir()
        self.keep(SOURCES, LEARNED)

    def keep(self, *beginnings: str) -> None:
        """Share the previous generation's files whose paths begin so."""
        for name in self.previous.manifest.files if self.previous else ():
            if self.previous and name.startswith(beginnings) and name not in self.damaged:
                (self.folder / name).parent.mkdir(exist_ok=True)
                hard_link(self.previous.folder / name, self.folder / name)

    def drop_derived(self) -> None:
        log.warning("Rebuilding the store's damaged database")
        self.base = None
        shutil.rmtree(self.folder / DERIVED)
        (self.folder / DERIVED).mkdir()

    def add_source(self, document: Document, background: bool) -> Source:
        digest = sources.save(self.folder / SOURCES, document, background)
        earlier = self.manifest.sources.get(document.name)
        source = self.manifest.sources[document.name] = Source(
            name=document.name,
            syntax=document.syntax,
            triples=len(document.quads),
            conditionals=len(document.conditionals),
            background=background,
            time=earlier.time if earlier and earlier.digest == digest else now(),
            digest=digest,
            prefixes=document.prefixes,
            imports=document.imports,
            ontologies=document.ontologies,
            checksum=document.checksum,
            borrowed=document.borrowed,
        )
        return source

    def settle_sources(self) -> None:
        """Drop the files of sources that are gone, and see that the others have all of theirs."""
        folder, digests = self.folder / SOURCES, {s.digest: s.name for s in self.manifest.sources.values()}
        for path in folder.iterdir():
            if path.stem not in digests:
                path.unlink()
        for digest, name in digests.items():
            if not all((folder / f"{digest}.{suffix}").exists() for suffix in ("nq", "json")):
                raise StoreError(f"The store's copy of {name} is damaged. Load it again, or unload it.")
            if not (folder / f"{digest}.npz").exists():
                sources.restore(folder, digest)

    def add_run(self, run: Run, guesses: Guesses, model: Arrays) -> None:
        for path in (paths := self._learned(run.task)):
            path.unlink(missing_ok=True)
        guesses.save(paths[0])
        arrays.save(paths[1], model)
        self.manifest.runs[run.task] = run

    def lost_runs(self) -> list[Run]:
        return [run for task, run in self.manifest.runs.items() if not all(map(Path.exists, self._learned(task)))]

    def guesses(self) -> Guesses:
        """The scored guesses of every task."""
        runs = sorted(self.manifest.runs.items())
        return sum((Guesses.load(self.folder / guesses_file(task), run) for task, run in runs), Guesses.of([]))

    def _learned(self, task: str) -> tuple[Path, Path]:
        return self.folder / guesses_file(task), self.folder / model_file(task)

    @property
    def changed(self) -> bool:
        base = self.base
        return (
            not base or bool(self.damaged) or (self.manifest, [*self.reviews.values()]) != (base.manifest, base.reviews)
        )

    def seal(self) -> None:
        """Write the reviews and the manifest, and put every file safely on disk."""
        (self.folder / REVIEWS).write_text("".join(map(dump_review, self.reviews.values())), encoding="utf-8")
        known: dict[int, tuple[int, int]] = {}
        if previous := self.previous:
            sound = previous.manifest.files.keys() - self.damaged
            known = {(previous.folder / name).stat().st_ino: previous.manifest.files[name] for name in sound}
        self.manifest.files = {}
        for path in sorted(self.folder.rglob("*")):
            if (inode := path.stat().st_ino) not in known:
                sync(path)
            if path.is_file():
                known[inode] = known.get(inode) or integrity.fingerprint(path)
                self.manifest.files[path.relative_to(self.folder).as_posix()] = known[inode]
        (self.folder / MANIFEST).write_text(self.manifest.dump(), encoding="utf-8")
        sync(self.folder / MANIFEST)
        sync(self.folder)
