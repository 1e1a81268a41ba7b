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
        previous, handler = signal.set_wakeup_fd(signalled.fileno()), signal.signal(signal.SIGINT, lambda *_: None)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, handler)
            signal.set_wakeup_fd(previous)
