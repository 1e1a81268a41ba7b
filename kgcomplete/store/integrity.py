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
    paths = {name: generation.folder / name for name in generation.manifest.files}
    return {
        n for n, path in paths.items() if not path.is_file() or path.stat().st_size != generation.manifest.files[n][0]
    }


def damaged(generation: Generation, thorough: bool = True) -> set[str]:
    """Reads every byte; unless `thorough`, not those of RocksDB's tables, which it checks itself when it reads them."""
    found, seen = missing(generation), dict[int, tuple[int, int]]()
    for name, written in generation.manifest.files.items():
        if name not in found and (thorough or not name.endswith(".sst")):
            path = generation.folder / name
            inode = path.stat().st_ino  # The two databases share most of their files.
            if seen.setdefault(inode, seen.get(inode) or fingerprint(path)) != written:
                found.add(name)
    return found
