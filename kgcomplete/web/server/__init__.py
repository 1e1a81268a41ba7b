"""The production server.

A query cannot be interrupted, and can crash its process. So granian hands each request to a small front, which
passes it to one of many single-threaded workers. Each runs the Flask app, and dies when its time is up.
"""

import logging
import os
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path

from granian.constants import HTTPModes, Interfaces, RuntimeModes
from granian.log import LogLevels
from granian.server.mp import MPServer

from kgcomplete.model.errors import KgcompleteError
from kgcomplete.web.config import ServerConfig
from kgcomplete.web.server.front import Front
from kgcomplete.web.server.worker import ONE_THREAD


class _Server(MPServer):
    def signal_handler_interrupt(self, *arguments: object) -> None:
        """A second signal inside this handler would deadlock on the lock that it holds."""
        if not self.interrupt_signal:
            super().signal_handler_interrupt(*arguments)  # type: ignore[no-untyped-call]


def find_address(host: str, port: int) -> tuple[str, int]:
    """A numeric address that is free. Granian would share a port with another server without a word."""
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        with socket.socket(family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(address)
            return probe.getsockname()[0], probe.getsockname()[1]
    except OSError as error:
        raise KgcompleteError(f"Cannot listen on {host}:{port}: {error.strerror}. Try --port or --host.") from None


def serve(store: Path, config: ServerConfig, on_ready: Callable[[], None]) -> None:
    """Returns after SIGTERM or Ctrl-C, once the requests in hand are answered."""
    os.environ["PYTHONSAFEPATH"] = "1"  # Child processes would import modules from the current folder.
    os.environ.update(ONE_THREAD)
    server = _Server(
        "kgcomplete",
        address=config.host,
        port=config.port,
        interface=Interfaces.RSGI,
        http=HTTPModes.http1,
        runtime_mode=RuntimeModes.st,
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=int(config.timeout) + 5,
        log_level=LogLevels.error,
        log_dictconfig={"handlers": {"console": {"class": "logging.StreamHandler"}}, "loggers": {}},
    )
    # A signal to the whole process group may stop the front first, which granian takes for a crash.
    logging.getLogger("_granian").addFilter(lambda _: not server.interrupt_signal)
    server.serve(target_loader=partial(Front, store, config, on_ready), wrap_loader=False)  # type: ignore[arg-type]
