"""A source's bytes: unpacked, decoded and held to the limits."""

import bz2
import gzip
import json
import lzma
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BufferedIOBase, BytesIO
from pathlib import Path

import numpy as np

from kgcomplete.model.errors import InputError
from kgcomplete.model.vocabulary import NAMES
from kgcomplete.reading.prefixes import Lenders

MAX_UNPACKED_BYTES = 4 << 30
MAX_PACKING_RATIO = 300  # Dumps pack 10 to 60 times. The ratio applies past SMALL_BYTES.
SMALL_BYTES = 64 << 20
MAX_NESTING = 500

_PACKINGS: dict[bytes, tuple[str, Callable[[BytesIO], BufferedIOBase]]] = {
    b"\x1f\x8b": ("gzip", gzip.open),
    **{b"BZh%d" % level: ("bzip2", bz2.open) for level in range(1, 10)},
    b"\xfd7zXZ": ("xz", lzma.open),
}


@dataclass(frozen=True)
class Content:
    name: str
    data: bytes
    base: str = ""  # Relative IRIs are resolved against it.
    names: str = NAMES  # Where bare names go.
    lenders: Lenders = field(default_factory=Lenders)  # Of the prefixes in a table.
    records: bool = False  # Whether a table has one thing a row.
    id_column: str | None = None  # The heading of the column that names those things.

    @property
    def encoding(self) -> str:
        return json.detect_encoding(self.data)  # UTF-8, or UTF-16 or UTF-32 by the first bytes.

    def text(self) -> str:
        try:
            return self.data.decode(self.encoding)
        except UnicodeDecodeError as error:
            cause = "this is not UTF-8 text. Save the file as UTF-8 (in a spreadsheet, as 'CSV UTF-8')."
            raise self.error(cause, offset=error.start) from None

    def utf8(self) -> bytes:
        return self.data if self.encoding == "utf-8" else self.text().encode()

    def error(self, cause: str, *, offset: int) -> InputError:
        lines_so_far = (self.data[:offset] + b".").splitlines()  # The dot makes a line that has just begun count.
        return InputError(self.name, cause, len(lines_so_far))

    def limit_nesting(self, tokens: re.Pattern[bytes]) -> None:
        """Parsers that recurse would crash. `tokens` matches each bracket as its group, and skips quoted ones."""
        data = self.utf8()
        brackets = np.frombuffer(b"".join(tokens.findall(data)), np.uint8)
        is_opening = np.isin(brackets, list(b"([{"))
        too_deep = np.where(is_opening, 1, -1).cumsum() > MAX_NESTING
        if too_deep.any():
            offsets = [match.start() for match in tokens.finditer(data) if match[1]]
            cause = f"brackets are nested more than {MAX_NESTING} deep, which is the limit."
            raise self.error(cause, offset=offsets[too_deep.argmax()])


def bytes_of(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(str(file), f"{error.strerror}.") from None


def unpack(data: bytes, name: str) -> tuple[bytes, str]:
    """The plain bytes, and the name of their packing or ""."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(name, "this is an archive or a workbook. Unpack it, or save the sheet as 'CSV UTF-8'.")
    packing, open_packed = next((found for magic, found in _PACKINGS.items() if data.startswith(magic)), ("", None))
    if open_packed is None:
        return data, ""
    limit = min(MAX_UNPACKED_BYTES, max(SMALL_BYTES, MAX_PACKING_RATIO * len(data)))
    plain = BytesIO()
    try:
        with open_packed(BytesIO(data)) as stream:
            while plain.write(stream.read(1 << 20)):
                if plain.tell() > limit:
                    cause = f"it unpacks to over {limit >> 20:,} MiB, the limit for a packed file of its size."
                    raise InputError(name, f"{cause} If you trust it, unpack it first.")
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(name, f"the {packing} data is truncated or damaged ({error}).") from None
    return plain.getvalue(), packing
