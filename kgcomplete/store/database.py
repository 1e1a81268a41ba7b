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
_LOADERS = 3


def write(path: Path, start: Path | None, *added: Iterable[bytes], removed: bytes = b"") -> None:
    """Make a database from `start`, whose tables it shares, without some quads and then with others.

    The parts of `added` load in parallel. Each batch leaves its own tables, which a query has to search in turn. They
    are compacted only if some part takes several batches, since compacted tables are neither compressed nor shared.
    """
    if start:
        path.mkdir()
        for file in start.iterdir():  # RocksDB never changes a table once it is written.
            if file.suffix == ".sst":
                hard_link(file, path / file.name)
            else:
                shutil.copyfile(file, path / file.name)
    if added or removed:
        _fill(Store(path), added, removed)
        for log in path.glob("LOG*"):
            log.unlink()


def _fill(database: Store, added: Sequence[Iterable[bytes]], removed: bytes) -> None:
    if removed:
        for quad in parse(removed, RdfFormat.N_QUADS, lenient=True):
            database.remove(quad)
        database.flush()
    count = 0
    with ThreadPoolExecutor(_LOADERS) as pool:
        loading: set[Future[None]] = set()
        for batch in chain.from_iterable(map(_batches, added)):
            count += 1
            if len(loading) == _LOADERS:
                done, loading = wait(loading, return_when=FIRST_COMPLETED)
                for loader in done:
                    loader.result()
            loading.add(pool.submit(_load, database, batch))
        for loader in loading:
            loader.result()
    if count > len(added):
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
