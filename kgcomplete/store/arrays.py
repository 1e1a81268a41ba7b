"""Models, scored guesses and graphs as NumPy archives, which hold no pickles."""

import io
import math
import mmap
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from kgcomplete.model.inference import Arrays

_FEWEST_BYTES_TO_MAP = 1 << 22  # A map holds its file open, and a store may have thousands of small sources.
_LOCAL_HEADER = struct.Struct("<26xHH")  # Of a member: the lengths of its name and its extra field, which follow.
_EXTRA_FIELD = struct.Struct("<HH")
_PADDING_FIELD, _ZIP64_FIELD_BYTES = 0xD935, 20
_LONGEST_NPY_HEADER = 4096


def save(path: Path, arrays: Arrays) -> None:
    """As `np.savez` does, but with each array aligned, so that it can be used where it lies."""
    with path.open("wb") as file, ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            member = ZipInfo(f"{name}.npy")
            header = _LOCAL_HEADER.size + len(member.filename.encode()) + _EXTRA_FIELD.size + _ZIP64_FIELD_BYTES
            padding = -(file.tell() + header) % npy.ARRAY_ALIGN
            member.extra = _EXTRA_FIELD.pack(_PADDING_FIELD, padding) + bytes(padding)
            with archive.open(member, "w", force_zip64=True) as content:
                npy.write_array(content, np.asanyarray(array), version=(1, 0), allow_pickle=False)


def load(path: Path, prefix: str = "") -> Arrays:
    """Those whose names begin so. A large file is memory-mapped, so that the system can share it and page it out."""
    with path.open("rb") as file, ZipFile(file) as archive:
        members = [member for member in archive.infolist() if member.filename.startswith(prefix)]
        is_large = path.stat().st_size >= _FEWEST_BYTES_TO_MAP
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) if is_large else bytearray(path.read_bytes())
    return {member.filename.removesuffix(".npy"): _array(memoryview(content), member) for member in members}


def _array(content: memoryview, member: ZipInfo) -> NDArray[Any]:
    start = member.header_offset + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(content, member.header_offset))
    stored = content[start : start + member.file_size]
    if zlib.crc32(stored) != member.CRC:
        raise BadZipFile(f"{member.filename} is damaged")
    header = io.BytesIO(stored[:_LONGEST_NPY_HEADER])
    npy.read_magic(header)
    shape, by_columns, dtype = npy.read_array_header_1_0(header)
    array = np.frombuffer(stored, dtype, math.prod(shape), header.tell())
    return np.require(array, requirements="A").reshape(shape, order="F" if by_columns else "C")


def pack(texts: Iterable[str]) -> NDArray[np.uint8]:
    """Texts as bytes. 0xFF ends each, because UTF-8 never uses it."""
    return np.frombuffer(b"\xff".join([*map(str.encode, texts), b""]), np.uint8)


def unpack(packed: NDArray[Any]) -> list[str]:
    return list(map(bytes.decode, packed.tobytes().split(b"\xff")[:-1]))
