"""Finding the files of a generation that are not as they were written."""

import zlib
from pathlib import Path

from kgcomplete.store.generation import Generation
from kgcomplete.store.manifest import MANIFEST

_LARGE = (".npz", ".sst", ".sqlite")


def fingerprint(path: Path) -> tuple[int, int]:
    """Size and CRC-32."""
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
        return file.tell(), checksum


def missing(generation: Generation) -> set[str]:
    """Files that are gone or have another size: quick enough for every reader."""
    found = set()
    for name, (size, _) in generation.manifest.files.items():
        path = generation.folder / name
        if not path.is_file() or path.stat().st_size != size:
            found.add(name)
    return found


def damaged(generation: Generation, thorough: bool = True) -> set[str]:
    """Unless `thorough`, a large file is read only if it was touched after the manifest was written.

    Arrays and RocksDB's tables have checksums of their own, which are compared when they are used, and no write
    copies from SQLite. So damage that goes unseen here does not spread, and `repair` still finds it.
    """
    found = missing(generation)
    sealed = (generation.folder / MANIFEST).stat().st_mtime_ns
    by_inode: dict[int, tuple[int, int]] = {}  # The layers of the database share most of their files.
    for name in generation.manifest.files.keys() - found:
        path = generation.folder / name
        status = path.stat()
        if thorough or not name.endswith(_LARGE) or status.st_mtime_ns >= sealed:
            if status.st_ino not in by_inode:
                by_inode[status.st_ino] = fingerprint(path)
            if by_inode[status.st_ino] != generation.manifest.files[name]:
                found.add(name)
    return found
