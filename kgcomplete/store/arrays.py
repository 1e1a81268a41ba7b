"""Models, scored guesses and graphs as NumPy archives, which hold no pickles."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kgcomplete.model.inference import Arrays


def save(path: Path, arrays: Arrays) -> None:
    np.savez(path, allow_pickle=False, **arrays)


def load(path: Path, prefix: str = "") -> Arrays:
    """Those whose names begin so. The others are not read."""
    with np.load(path) as archive:
        return {name: archive[name] for name in archive if name.startswith(prefix)}


def pack(texts: Iterable[str]) -> NDArray[np.uint8]:
    """Texts as bytes. 0xFF ends each, because UTF-8 never uses it."""
    return np.frombuffer(b"\xff".join([*map(str.encode, texts), b""]), np.uint8)


def unpack(packed: NDArray[Any]) -> list[str]:
    return list(map(bytes.decode, packed.tobytes().split(b"\xff")[:-1]))
