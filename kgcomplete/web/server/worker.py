"""One worker process: it answers requests in turn with the Flask app, and the kernel ends it if one takes too long."""

import gc
import io
import logging
import os
import pickle
import resource
import select
import signal
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgcomplete.model import clock
from kgcomplete.model.errors import StoreError
from kgcomplete.web.config import ServerConfig
from kgcomplete.web.server.roles import LONG_TIMEOUT, Role

if TYPE_CHECKING:
    from flask import Flask

    from kgcomplete.api.knowledge_base import KnowledgeBase

#: Each message is these two lengths, a pickled head, and a body.
LENGTHS = struct.Struct("!QQ")
#: Libraries start a thread for each core, and reserve memory for it, which counts against --memory though it is never
#: used. They read these variables as they load.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT", "MALLOC_ARENA_MAX"), "1"
)
_THREAD_STACK = 8 * 2**20
_START_SECONDS = 120
_IDLE_SECONDS = 0.5


def framed(head: object, body_length: int) -> bytes:
    pickled = pickle.dumps(head)
    return LENGTHS.pack(len(pickled), body_length) + pickled


def work(link: socket.socket, store: Path, config: ServerConfig, role: Role) -> None:
    """Says when it is ready, and returns when the front closes the link."""
    from kgcomplete.web.app import create_app  # The front imports this module too, and has no use for the app.

    _confine(config)
    with _clock(_START_SECONDS):  # A library that is refused memory may try again for ever.
        app = create_app(store, config)
        for module in role.imports:
            import_module(module)
    gc.freeze()
    clock.suspender.set(partial(_clock, LONG_TIMEOUT))
    generation = None
    with link.makefile("rb") as incoming, suppress(ConnectionError):
        _send(link, "ready", b"")
        while True:
            while not select.select([link], [], [], _IDLE_SECONDS)[0]:
                generation = _leave_old_generations(app.config["KB"], generation)
            if not (lengths := incoming.read(LENGTHS.size)):
                return
            head_length, body_length = LENGTHS.unpack(lengths)
            environ = pickle.loads(incoming.read(head_length))
            environ |= {"wsgi.input": io.BytesIO(incoming.read(body_length)), "wsgi.errors": sys.stderr}
            _answer(app, environ, link, role.timeout)
            del environ  # An upload may be large.


def _leave_old_generations(kb: "KnowledgeBase", last_seen: str | None) -> str | None:
    """A generation stays on disk for as long as any process refers to it. Returns the id of the newest."""
    try:
        newest = kb.store.current().id
    except (StoreError, OSError):
        return last_seen
    if newest != last_seen:
        gc.collect()
    return newest


def _answer(app: "Flask", environ: dict[str, Any], link: socket.socket, timeout: float) -> None:
    """One message if the length is known. Otherwise one for each chunk, with its own time limit, and an empty one."""
    started: list[Any] = []
    with _clock(timeout):
        chunks = filter(None, app(environ, lambda *status_and_headers: started.extend(status_and_headers)))  # type: ignore[arg-type]
        status_line, headers = started[:2]
        whole = any(name == "Content-Length" for name, _ in headers)
        body = b"".join(chunks) if whole else next(chunks, b"")
    route = environ.get("kgcomplete.route") or ""
    _send(link, (int(status_line[:3]), headers, route, whole or not body), body)
    while body and not whole:
        with _clock(timeout):
            body = next(chunks, b"")
        _send(link, None, body)


def _send(link: socket.socket, head: object, body: bytes) -> None:
    start = framed(head, len(body))
    for part in (start + body,) if len(body) < 2**16 else (start, body):
        link.sendall(part)


@contextmanager
def _clock(seconds: float) -> Iterator[None]:
    """SIGALRM has no handler, so it ends the process even inside native code, and even if the front is gone."""
    left, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, left)


def _confine(config: ServerConfig) -> None:
    logging.basicConfig(format="%(message)s")
    # A stop signal may go to the whole process group, and the request in hand should still be answered.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    memory = config.memory * 2**20 if config.memory else os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    memory += (os.cpu_count() or 1) * _THREAD_STACK  # Oxigraph starts an idle thread for each core, and has no setting.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower limit is already set, or the system has none.
        resource.setrlimit(resource.RLIMIT_DATA, (memory, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    with suppress(OSError):  # If Linux runs out of memory all the same, a worker goes first.
        Path("/proc/self/oom_score_adj").write_text("1000")
