"""Which guesses each reviewer has on screen, so that others are given different ones.

This is a hint that expires, and no part of any generation. It is one small file of hashes, shared by all processes.
"""

import fcntl
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

_FILE = ".claims"
_EXCLUSIVE_SECONDS = 3600
_KEPT_SECONDS = 7 * 86400  # A tab may stay open over a weekend.


@dataclass(frozen=True, slots=True)
class Claim:
    keys: list[str]  # Of the guesses.
    sampled: bool  # They were drawn at random.
    time: float

    @property
    def is_exclusive(self) -> bool:
        return time.time() < self.time + _EXCLUSIVE_SECONDS


@contextmanager
def claims(store: Path) -> Iterator[dict[str, Claim]]:
    """Lends the claims by their holders, to read and change. In a store that cannot be written there are none."""
    try:
        file = (store / _FILE).open("a+")
    except OSError:
        yield {}
        return
    with file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        saved = {}
        with suppress(ValueError):  # It is new, or a write was cut short.
            saved = {holder: Claim(**fields) for holder, fields in json.load(file).items()}
        held = {holder: claim for holder, claim in saved.items() if time.time() < claim.time + _KEPT_SECONDS}
        yield held
        if held != saved:
            file.truncate(0)
            json.dump({holder: asdict(claim) for holder, claim in held.items()}, file)


def drop_claims(store: Path) -> None:
    (store / _FILE).unlink(missing_ok=True)
