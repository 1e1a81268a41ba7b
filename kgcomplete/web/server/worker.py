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

from kgcomplete.web.config import ServerConfig
from kgcomplete.web.server.rehearsal import Environ, Rehearsal
from kgcomplete.web.server.roles import Role

if TYPE_CHECKING:
    from flask import Flask

#: Each message is these two lengths, a pickled head, and a body.
LENGTHS = struct.Struct("!QQ")
OFF_THE_CLOCK_SECONDS = 1800
_IDLE_SECONDS = 0.5


def framed(head: object, body_length: int) -> bytes:
    pickled = pickle.dumps(head)
    return LENGTHS.pack(len(pickled), body_length) + pickled


def work(link: socket.socket, store: Path, config: ServerConfig, role: Role) -> None:
    """Returns when the front closes the link."""
    from kgcomplete.web.app import create_app  # The front imports this module too, and has no use for the app.

    _confine(config)
    app = create_app(store, config)
    rehearsal = Rehearsal(app.config["KB"].store, partial(_rehearse, app))
    for module in role.imports:
        import_module(module)
    gc.freeze()
    with link.makefile("rb") as incoming, suppress(ConnectionError):
        while True:
            pause = _IDLE_SECONDS
            while not select.select([link], [], [], pause)[0]:
                pause = 0 if rehearsal.step() else _IDLE_SECONDS
            if not (lengths := incoming.read(LENGTHS.size)):
                return
            head_length, body_length = LENGTHS.unpack(lengths)
            environ = pickle.loads(incoming.read(head_length))
            status, route = _answer(app, _with_streams(environ, incoming.read(body_length)), link, config.timeout)
            if role.rehearses and status == 200 and environ["REQUEST_METHOD"] == "GET":
                rehearsal.note(route, environ)


def _with_streams(environ: Environ, body: bytes) -> Environ:
    return environ | {"wsgi.input": io.BytesIO(body), "wsgi.errors": sys.stderr}


def _rehearse(app: "Flask", environ: Environ) -> None:
    with _clock(OFF_THE_CLOCK_SECONDS):
        app(_with_streams(environ, b""), lambda *_: None).close()  # type: ignore[arg-type, attr-defined]


def _answer(app: "Flask", environ: Environ, link: socket.socket, timeout: float) -> tuple[int, str]:
    """One message if the length is known. Otherwise one for each chunk, with its own time limit, and an empty one.

    Returns the status and the route.
    """
    started: list[Any] = []
    environ["kgcomplete.off_the_clock"] = partial(_clock, OFF_THE_CLOCK_SECONDS)
    with _clock(timeout):
        chunks = filter(None, app(environ, lambda *status_and_headers: started.extend(status_and_headers)))  # type: ignore[arg-type]
        whole = any(name == "Content-Length" for name, _ in started[1])
        body = b"".join(chunks) if whole else next(chunks, b"")
    status, route = int(started[0][:3]), environ.get("kgcomplete.route") or ""
    _send(link, (status, started[1], route, whole or not body), body)
    while body and not whole:
        with _clock(timeout):
            body = next(chunks, b"")
        _send(link, None, body)
    return status, route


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
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # A lower limit is already set, or the system has none.
        resource.setrlimit(resource.RLIMIT_DATA, (memory, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    with suppress(OSError):  # If Linux runs out of memory all the same, a worker goes first.
        Path("/proc/self/oom_score_adj").write_text("1000")
