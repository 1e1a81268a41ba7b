"""`serve`."""

import logging
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

import kgcomplete
from kgcomplete.api.knowledge_base import KnowledgeBase
from kgcomplete.cli.options import with_kb
from kgcomplete.model.errors import RequestError
from kgcomplete.web.config import Access, ServerConfig, is_loopback

log = logging.getLogger("kgcomplete")


def address_options(command: Callable[..., Any]) -> Callable[..., Any]:
    host = click.option("--host", default="127.0.0.1", help="The address to listen on.")
    port = click.option("--port", type=click.IntRange(0, 65535), default=7880, help="0 for any that is free.")
    return host(port(command))


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE...]")
@address_options
@click.option("--timeout", type=click.FloatRange(0.1, 86400), default=30, help="Seconds that a request may run.")
@click.option("--workers", type=click.IntRange(1), default=8, help="Queries that may run at once.")
@click.option(
    "--memory", type=click.IntRange(256), metavar="MIB", help="For each worker.  [default: half of the machine's]"
)
@click.option("--review", is_flag=True, help="Print a link that allows reviewing. Loopback only.")
@click.option("--allow-service", is_flag=True, help="Let SERVICE contact other hosts.")
@click.option(
    "--allow-origin", "allowed_origins", multiple=True, metavar="ORIGIN", help="Let this site's scripts read."
)
@click.option("--allow-host", "allowed_hosts", multiple=True, metavar="NAME", help="Also answer to this host name.")
@with_kb
def serve(kb: KnowledgeBase, files: tuple[str, ...], review: bool, **options: Any) -> None:
    """Serve SPARQL and the pages.

    Files, if given, are loaded first, and completed if they have changed. Writing needs $KGCOMPLETE_TOKEN as a
    bearer token. If $KGCOMPLETE_READ_TOKEN is set, reading needs one too.
    """
    config = configure(review, log_requests=log.isEnabledFor(logging.INFO), **options)
    if Access.WRITE in config.tokens and not files:
        kb.create()
    _prepare(kb.store.path, files)
    announce_and_serve(kb.store.path, config)


def _prepare(store: Path, files: Sequence[str]) -> None:
    kb = kgcomplete.open(store)  # One that outlived this call would keep its generation from being removed.
    if files:
        log.info("%s", kb.load(*files))
    if files and (kb.generation.stale or not kb.generation.runs):
        log.info("%s", kb.complete())
    elif kb.generation.outdated:
        log.warning("%s", kb.generation.outdated)


def configure(review: bool, host: str, port: int, **options: Any) -> ServerConfig:
    from secrets import token_urlsafe

    from kgcomplete.web.server import find_address

    host, port = find_address(host, port)
    if review and not is_loopback(host):
        raise RequestError("--review is for loopback. Elsewhere, set $KGCOMPLETE_TOKEN and open /?token=TOKEN.")
    tokens = {
        Access.READ: os.environ.get("KGCOMPLETE_READ_TOKEN", "").strip(),
        Access.REVIEW: token_urlsafe(18) if review else "",
        Access.WRITE: os.environ.get("KGCOMPLETE_TOKEN", "").strip(),
    }
    return ServerConfig(host, port, tokens={level: token for level, token in tokens.items() if token}, **options)


def announce_and_serve(store: Path, config: ServerConfig, more: str = "") -> None:
    from kgcomplete.web import server

    token = f"?token={config.tokens[Access.REVIEW]}" if Access.REVIEW in config.tokens else ""
    greeting = f"Open {config.url}/{token}\nSPARQL is at {config.url}/sparql\n{more}"
    server.serve(store, config, partial(click.echo, greeting, nl=False))
