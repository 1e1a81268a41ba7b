"""The one process that talks to clients. It bounds, routes, counts and logs requests, and runs none of them."""

import asyncio
import socket
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from granian.rsgi.types import RSGIProtocolClosed, RSGIProtocolError, RSGIReadError, Scope

from kgcomplete.web.config import Access, ServerConfig, bearer_token
from kgcomplete.web.server.metrics import Metrics
from kgcomplete.web.server.pool import Client, Pool, RefusedError, Reply, stream
from kgcomplete.web.server.roles import LONG_TIMEOUT, role_for, roles

MAX_BODY = 8 * 2**20
MAX_UPLOAD = 512 * 2**20
MAX_IN_TRANSIT = 1024 * 2**20  # Of all large requests and answers together, however slow their clients are.
_LARGE = 2**20


class Front:
    """An RSGI application, which is granian's own interface."""

    def __init__(self, store: Path, config: ServerConfig, on_ready: Callable[[], None]) -> None:
        self._config = config
        self._on_ready = on_ready
        self._pools = {name: Pool(store, config, role) for name, role in roles(config).items()}
        self._metrics = Metrics(self._pools)
        self._in_transit = 0

    def __rsgi_init__(self) -> None:
        loop = asyncio.get_event_loop()
        for pool in self._pools.values():
            loop.run_until_complete(pool.open())
        loop.call_soon(self._announce, loop)

    def _announce(self, loop: asyncio.AbstractEventLoop) -> None:
        """Granian starts to listen in a thread of its own, and has no hook for that."""
        try:
            socket.create_connection((self._config.host, self._config.port), timeout=1).close()
        except OSError:
            loop.call_later(0.02, self._announce, loop)
        else:
            self._on_ready()

    def __rsgi_del__(self) -> None:
        for pool in self._pools.values():
            pool.close()

    async def __rsgi__(self, scope: Scope, client: Client) -> None:
        start = time.perf_counter()
        pool = role_for(scope.method, scope.path, scope.query_string)
        try:
            with ExitStack() as held:
                body = await self._read_body(scope, client, held)
                environ = self._environ(scope, len(body))
                if scope.path == "/metrics":
                    environ["kgcomplete.metrics"] = self._metrics.render()
                elif scope.path == "/health":
                    for each in self._pools.values():
                        await each.check_health()
                sent = await self._relay(pool, environ, body, client)
                await self._send(sent, client, held)
        except RefusedError as refusal:
            self._metrics.count_refusal(refusal.cause)
            sent = _refuse(client, refusal, self._config.cross_origin_headers(scope.headers.get("origin")))
        seconds = time.perf_counter() - start
        self._metrics.count_request(sent.route or pool, sent.status, seconds)
        if self._config.log_requests:
            # The query string is left out, since it may hold a token.
            when = time.strftime("%FT%TZ", time.gmtime())
            what = f"{scope.method} {quote(scope.path)}"
            sys.stderr.write(f"{when} {scope.client} {what} {sent.status} {sent.size}B {1000 * seconds:.1f}ms\n")

    async def _relay(self, pool: str, environ: dict[str, str], body: bytes, client: Client) -> Reply:
        try:
            return await self._pools[pool].relay(environ, body, client)
        except RefusedError as refusal:
            if environ["PATH_INFO"] != "/query" or refusal.cause == "abandoned":
                raise
            # The editor is shown again with the cause, so that what was typed is not lost.
            self._metrics.count_refusal(refusal.cause)
            return await self._pools["pages"].relay(environ | {"kgcomplete.refusal": str(refusal)}, body, client)

    @contextmanager
    def _holding(self, size: int) -> Iterator[None]:
        if self._in_transit + size > MAX_IN_TRANSIT:
            raise RefusedError(503, "busy", "The server is busy: too many large requests and answers are under way.")
        self._in_transit += size
        try:
            yield
        finally:
            self._in_transit -= size

    async def _send(self, reply: Reply, client: Client, held: ExitStack) -> None:
        if reply.unsent is not None and reply.size <= _LARGE:
            client.write_bytes(reply.status, reply.headers, reply.unsent)
        elif reply.unsent:
            held.enter_context(self._holding(reply.size))
            try:
                await stream(client, reply.status, reply.headers, _pieces(reply.unsent), self._config.timeout)
            except (TimeoutError, RSGIProtocolClosed, RSGIProtocolError):
                raise RefusedError(499, "abandoned", "The client left.") from None

    async def _read_body(self, scope: Scope, client: Client, held: ExitStack) -> bytes:
        if scope.method in ("GET", "HEAD"):
            return b""
        limit, seconds = MAX_BODY, self._config.timeout
        if self._config.access(bearer_token(scope.headers.get("authorization", ""))) == Access.WRITE:
            limit, seconds = MAX_UPLOAD, LONG_TIMEOUT
        body = bytearray()
        stated = int(scope.headers.get("content-length", 0))
        try:
            async with asyncio.timeout(seconds):
                async for chunk in client.reader():
                    body += chunk
                    if max(stated, len(body)) > limit:
                        cause = f"The request is larger than {limit >> 20} MiB"
                        raise RefusedError(413, "size", cause + ("." if limit > MAX_BODY else ", and has no token."))
                    if len(body) > _LARGE:
                        held.enter_context(self._holding(len(chunk)))
        except (TimeoutError, RSGIReadError, RSGIProtocolClosed):
            raise RefusedError(408, "incomplete", "The request's body did not arrive in full and in time.") from None
        return bytes(body)

    def _environ(self, scope: Scope, length: int) -> dict[str, str]:
        environ = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in scope.headers.items()}
        environ.pop("HTTP_TRANSFER_ENCODING", None)
        return environ | {
            "REQUEST_METHOD": scope.method,
            "PATH_INFO": scope.path.encode().decode("latin-1"),
            "QUERY_STRING": scope.query_string.encode().decode("latin-1"),
            "CONTENT_TYPE": environ.get("HTTP_CONTENT_TYPE", ""),
            "CONTENT_LENGTH": str(length),
            "SERVER_NAME": self._config.host,
            "SERVER_PORT": str(self._config.port),
            "SERVER_PROTOCOL": "HTTP/1.1",
            "wsgi.url_scheme": "https" if environ.get("HTTP_X_FORWARDED_PROTO") == "https" else "http",
        }


async def _pieces(body: bytes) -> AsyncIterator[bytes]:
    for start in range(0, len(body), _LARGE):
        yield body[start : start + _LARGE]


def _refuse(client: Client, refusal: RefusedError, headers: list[tuple[str, str]]) -> Reply:
    headers.append(("Content-Type", "text/plain; charset=utf-8"))
    if refusal.cause == "busy":
        headers.append(("Retry-After", "1"))
    with suppress(RSGIProtocolError):  # The answer had begun, and was broken off.
        client.write_str(refusal.status, headers, f"{refusal}\n")
    return Reply(refusal.status, "", 0, headers, None)
