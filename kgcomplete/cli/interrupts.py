"""Ctrl-C while Oxigraph is at work."""

import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import click


@contextmanager
def interruptible() -> Iterator[None]:
    """Python would notice Ctrl-C only once Oxigraph returns, so another thread listens for it."""
    listening, signalled = socket.socketpair()

    def listen() -> None:
        with listening:
            if listening.recv(1):
                click.echo("\nInterrupted.", err=True)
                os._exit(130)

    signalled.setblocking(False)
    Thread(target=listen, daemon=True).start()
    with signalled:
        previous_fd = signal.set_wakeup_fd(signalled.fileno())
        previous_handler = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous_handler)
            signal.set_wakeup_fd(previous_fd)
