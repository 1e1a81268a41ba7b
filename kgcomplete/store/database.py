"""Writing Oxigraph databases, from N-Quads."""

import io
import shutil
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import chain
from pathlib import Path

from pyoxigraph import RdfFormat, Store, parse

from kgcomplete.store.draft import hard_link

_BATCH_BYTES = 150_000_000
_LOADERS = 2
_MOST_LOGGED = 3000  # Quads. Each reader replays the log as it opens the database.


def build(path: Path, start: Path | None, *parts: Iterable[bytes]) -> None:
    """Make a database from `start`, whose tables it shares, and these parts, which load in parallel.

    Each batch leaves its own tables, which a query has to search in turn. They are compacted only if some part takes
    several batches, since compacted tables are not shared, and small ones not compressed. That rewrites `start` too, so
    on top of a much larger one the merging is left to RocksDB, which does it as the batches come.
    """
    _share(start, path)
    if parts:
        shared_bytes = sum(file.stat().st_size for file in path.iterdir())
        _fill(Store(path), parts, shared_bytes)
        _drop_diagnostics(path)


def patch(path: Path, start: Path, added: bytes, removed: bytes) -> None:
    """Make a database from `start` without some quads, and then with others."""
    _share(start, path)
    if added or removed:
        _change(Store(path), added, removed)
        _drop_diagnostics(path)


def _share(start: Path | None, path: Path) -> None:
    path.mkdir()
    for file in start.iterdir() if start else ():
        if file.suffix == ".sst":  # RocksDB never changes a table once it is written.
            hard_link(file, path / file.name)
        else:
            shutil.copyfile(file, path / file.name)


def _drop_diagnostics(path: Path) -> None:
    for file in path.glob("LOG*"):
        file.unlink()


def _change(database: Store, added: bytes, removed: bytes) -> None:
    """A few changes stay in RocksDB's log, which is one file to write where tables would be ten."""
    for quad in parse(removed, RdfFormat.N_QUADS, lenient=True):
        database.remove(quad)
    if added.count(b"\n") + removed.count(b"\n") <= _MOST_LOGGED:
        database.extend(parse(added, RdfFormat.N_QUADS, lenient=True))
    else:
        database.flush()
        _load(database, added)


def _fill(database: Store, parts: Sequence[Iterable[bytes]], shared_bytes: int) -> None:
    count = 0
    with ThreadPoolExecutor(_LOADERS) as pool:
        loading: set[Future[None]] = set()
        for batch in chain.from_iterable(map(_batches, parts)):
            count += 1
            if len(loading) == _LOADERS:
                done, loading = wait(loading, return_when=FIRST_COMPLETED)
                for loader in done:
                    loader.result()
            loading.add(pool.submit(_load, database, batch))
        for loader in loading:
            loader.result()
    if count > len(parts) and count * _BATCH_BYTES > shared_bytes:
        database.optimize()


def _batches(chunks: Iterable[bytes]) -> Iterator[bytes]:
    batch = io.BytesIO()
    for chunk in chunks:
        batch.write(chunk)
        if batch.tell() > _BATCH_BYTES:
            yield batch.getvalue()
            batch = io.BytesIO()
    if batch.tell():
        yield batch.getvalue()


def _load(database: Store, lines: bytes) -> None:
    if b"_:" in lines:  # `bulk_load` lets other threads run, but renames blank nodes.
        database.bulk_extend(parse(lines, RdfFormat.N_QUADS, lenient=True))
    else:
        database.bulk_load(lines, RdfFormat.N_QUADS, lenient=True)
