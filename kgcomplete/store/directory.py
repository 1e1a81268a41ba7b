"""The store directory, in which the folder with the highest number is the current generation.

A writer fills a draft and renames it, so a generation is there whole or not at all. Readers hold a shared lock on
its manifest, and whoever leaves an old generation last removes it.
"""

import fcntl
import itertools
import logging
import os
import re
import shutil
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kgcomplete.model.errors import StoreError
from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import MANIFEST, Manifest

log = logging.getLogger("kgcomplete")

LOCK_WAIT = 600.0  # Seconds. Training holds no lock, so only a very large write takes this long.

_LOCK = "lock"
_GENERATION = re.compile(r"\d{8}-[0-9a-f]{8}")
_DRAFT = re.compile(r"draft-[0-9a-f]{8}")


class Store:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()
        self._current: Generation | None = None

    def newest(self) -> str | None:
        """The id of the current generation; None before the first write."""
        try:
            return max(filter(_GENERATION.fullmatch, os.listdir(self.path)), default=None)  # noqa: PTH208
        except (FileNotFoundError, NotADirectoryError):
            return None

    def current(self) -> Generation:
        while newest := self.newest():
            generation = self._current  # Read once, since another thread may replace it.
            if generation and generation.id == newest:
                return generation
            try:
                self._current = self._open(newest)
            except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
                if self.newest() == newest:  # Otherwise a writer has just replaced it.
                    raise StoreError(f"The store's {MANIFEST} is damaged. Restore the store from a backup.") from error
        raise StoreError(f"There is no store at {self.path}. Make one with 'kgcomplete load FILE', or pass --store.")

    def _open(self, id: str) -> Generation:
        path = self.path / id / MANIFEST
        pin = path.open("rb")
        try:
            fcntl.flock(pin, fcntl.LOCK_SH)
            generation = Generation(path.parent, Manifest.parse(path.read_bytes()))
        except BaseException:
            pin.close()
            raise
        if earlier := self._current:
            generation.take_over(earlier)
        weakref.finalize(generation, _leave, pin, self.path)
        return generation

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """Take the writer's lock, and lend an empty folder to fill and `commit`."""
        strangers = [path for path in self.path.glob("[!.]*") if path.name not in (_LOCK, "lost+found")]
        if self.path.is_file():
            raise StoreError(f"{self.path} is a file, and a store is a folder. Choose an empty or a new one.")
        if not all(_DRAFT.fullmatch(path.name) for path in strangers) and not self.newest():
            raise StoreError(f"{self.path} holds other files and is not a store. Choose an empty or a new folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        with _locked(self.path / _LOCK):
            for abandoned in self.path.iterdir():
                if _DRAFT.fullmatch(abandoned.name):
                    shutil.rmtree(abandoned)
            self.remove_old()
            draft = self.path / f"draft-{os.urandom(4).hex()}"
            try:
                draft.mkdir()
                yield draft
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def commit(self, draft: Path) -> None:
        number = int((self.newest() or "0")[:8]) + 1
        draft.rename(self.path / f"{number:08}-{draft.name[-8:]}")
        sync(self.path)
        sync(self.path.parent)

    def old_generations(self) -> list[Path]:
        return sorted(path for path in self.path.iterdir() if _GENERATION.fullmatch(path.name))[:-1]

    def remove_old(self) -> None:
        """Remove the earlier generations that nobody reads. A reader that may not write leaves them."""
        for folder in self.old_generations():
            with suppress(OSError):
                with suppress(FileNotFoundError), (folder / MANIFEST).open("r+b") as manifest:
                    fcntl.flock(manifest, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    (folder / MANIFEST).unlink()
                shutil.rmtree(folder)


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The lock that flock(1) takes too, so that a backup can hold writers off."""
    with path.open("ab") as lock:
        for tenths in itertools.count():
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if tenths == 5:
                log.info("Waiting: the store is locked by another command that is writing")
            if tenths >= LOCK_WAIT * 10:
                raise StoreError("The store is locked by another command that is writing. Try again later.")
            time.sleep(0.1)
        yield


def _leave(pin: BinaryIO, store: Path) -> None:
    pin.close()
    with suppress(OSError):
        Store(store).remove_old()


def sync(path: Path) -> None:
    """Put a file, or a folder's list of names, safely on disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
