"""Finding the files of a generation that are not as they were written."""

import zlib
from pathlib import Path

from kgcomplete.store.generation import Generation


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
    """Reads every byte; unless `thorough`, not those of RocksDB's tables, which it checks itself when it reads them."""
    found = missing(generation)
    by_inode: dict[int, tuple[int, int]] = {}
    for name, written in generation.manifest.files.items():
        if name not in found and (thorough or not name.endswith(".sst")):
            path = generation.folder / name
            inode = path.stat().st_ino  # The layers of the database share most of their files.
            if inode not in by_inode:
                by_inode[inode] = fingerprint(path)
            if by_inode[inode] != written:
                found.add(name)
    return found
