"""Progress bars for long steps. They are drawn only on a terminal, and only for a program that asked for them."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("kgcomplete")

_FORMAT = "{desc} {percentage:3.0f}%|{bar:25}| {elapsed}, {remaining} left"
_INNER_DELAY = 1  # Seconds. A step within another gets its own bar only once it proves slow.

_wanted = False
_open_bars: set[int] = set()


def show_bars() -> None:
    """Like other reports of progress, they still stay away while the logger `kgcomplete` is set above INFO."""
    global _wanted
    _wanted = True


def tracked(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """The items, counted on a bar that estimates the time left. `total` is for items that have no length."""
    if not (_wanted and log.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        yield from items
        return
    from tqdm import tqdm

    delay = _INNER_DELAY if _open_bars else 0
    with tqdm(items, description, total, leave=False, bar_format=_FORMAT, delay=delay, smoothing=0) as bar:
        _open_bars.add(id(bar))
        try:
            yield from bar
        finally:
            _open_bars.discard(id(bar))


def bars_cleared() -> AbstractContextManager[None]:
    """For writing a line to the terminal. The bars are then drawn again below it."""
    if not _open_bars:
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode(sys.stderr)
