"""Worker processes as the front sees them: started on demand, queued for, and replaced when they die."""

import asyncio
import multiprocessing
import pickle
import signal
import socket
from bisect import insort
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from kgcomplete.web.config import ServerConfig
from kgcomplete.web.server.roles import Role
from kgcomplete.web.server.worker import LENGTHS, framed, work

Client: TypeAlias = Any  # Granian's RSGI protocol object, which has no public type.

MAX_WAITING = 128
_PATIENCE = 0.5  # Seconds before a request is stopped for a client that has left.

# Workers are forked from a process that has imported the app, so replacing one takes milliseconds.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["kgcomplete.web.app", "kgcomplete.web.server.worker"])


class Reply(NamedTuple):
    status: int
    route: str  # Empty if there is none.
    size: int
    headers: list[tuple[str, str]]
    unsent: bytes | None  # The body, unless it was streamed. The worker need not wait for the client to read it.


class RefusedError(Exception):
    """The front answers in place of the app. The cause is one word, for metrics."""

    def __init__(self, status: int, cause: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.cause = cause


async def stream(
    client: Client, status: int, headers: list[tuple[str, str]], chunks: AsyncIterator[bytes], timeout: float
) -> int:
    """Send no faster than the client reads, and give up on one that stops. Returns the number of bytes."""
    writer, size = client.writer(status, headers), 0
    try:
        async for chunk in chunks:
            await asyncio.wait_for(writer.write_bytes(chunk), timeout)
            size += len(chunk)
    except Exception:
        writer.abort()  # Without its last chunk, the client cannot take the answer for a whole one.
        raise
    return size


@dataclass(slots=True)
class Worker:
    process: multiprocessing.process.BaseProcess
    born: float
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    ready: bool = False

    async def wait_until_ready(self) -> None:
        if not self.ready:
            try:
                await self._receive()
            except (OSError, EOFError):
                self.writer.close()
                raise
            self.ready = True

    async def relay(self, environ: dict[str, str], body: bytes, client: Client, timeout: float) -> Reply:
        self.writer.writelines([framed(environ, len(body)), body])
        (status, headers, route, whole), first = await self._receive()
        if whole:
            return Reply(status, route, len(first), headers, first)
        return Reply(status, route, await stream(client, status, headers, self._chunks(first), timeout), headers, None)

    async def _chunks(self, chunk: bytes) -> AsyncIterator[bytes]:
        while chunk:
            yield chunk
            _, chunk = await self._receive()

    async def _receive(self) -> tuple[Any, bytes]:
        head_length, body_length = LENGTHS.unpack(await self.reader.readexactly(LENGTHS.size))
        return pickle.loads(await self.reader.readexactly(head_length)), await self.reader.readexactly(body_length)


class Pool:
    def __init__(self, store: Path, config: ServerConfig, role: Role) -> None:
        self._store = store
        self._config = config
        self._role = role
        self._slots = asyncio.Semaphore(role.workers)
        self._idle: list[Worker] = []
        self._healthy = not role.eager  # A pool that starts with the server must first prove that it can.
        self.waiting = self.busy = 0

    async def open(self) -> None:
        if self._role.eager:
            self._idle.append(await self._start())

    def close(self) -> None:
        for worker in self._idle:
            worker.process.kill()

    async def check_health(self) -> None:
        """Refuses while workers cannot start. It tries another, since no request may come to a server that is ill."""
        if not self._healthy and not self.busy:
            async with self._lend_worker():
                pass
        if not self._healthy:
            raise RefusedError(503, "start", "The workers have not started.")

    async def relay(self, environ: dict[str, str], body: bytes, client: Client) -> Reply:
        """Have a worker answer. An answer of unknown length is streamed to the client."""
        async with self._lend_worker() as worker:
            return await self._supervise(worker, environ, body, client)

    @asynccontextmanager
    async def _lend_worker(self) -> AsyncIterator[Worker]:
        """It goes back to the pool unless the borrower fails."""
        await self._take_slot()
        self.busy += 1
        try:
            worker = await self._ready_worker()
            yield worker
            insort(self._idle, worker, key=lambda worker: -worker.born)
        finally:
            self.busy -= 1
            self._slots.release()

    async def _take_slot(self) -> None:
        if not self._slots.locked():
            await self._slots.acquire()
            return
        if self.waiting >= MAX_WAITING:
            raise RefusedError(503, "busy", f"The server is busy: {MAX_WAITING} requests are already waiting.")
        self.waiting += 1
        try:
            async with asyncio.timeout(self._role.timeout):
                await self._slots.acquire()
        except TimeoutError:
            raise RefusedError(503, "busy", "The server is busy: no worker came free in time.") from None
        finally:
            self.waiting -= 1

    async def _ready_worker(self) -> Worker:
        try:
            worker = self._oldest_idle() or await self._start()
            await worker.wait_until_ready()
        except (OSError, EOFError):
            self._healthy = False
            message = "A worker cannot start, perhaps for lack of memory. The server's log has the cause."
            raise RefusedError(503, "start", message) from None
        self._healthy = True
        return worker

    def _oldest_idle(self) -> Worker | None:
        """The oldest is the likeliest to hold loaded models."""
        while self._idle:
            worker = self._idle.pop()
            if not worker.reader.at_eof():
                return worker
            worker.writer.close()
        return None

    async def _start(self) -> Worker:
        ours, theirs = socket.socketpair()
        with theirs:
            process = _processes.Process(target=work, args=(theirs, self._store, self._config, self._role))
            process.start()
        reader, writer = await asyncio.open_connection(sock=ours, limit=2**24)
        return Worker(process, asyncio.get_running_loop().time(), reader, writer)

    async def _supervise(self, worker: Worker, environ: dict[str, str], body: bytes, client: Client) -> Reply:
        watchers: list[asyncio.Task[None]] = []

        async def stop_if_abandoned() -> None:
            if self._role.stoppable:
                await client.watch()
                worker.process.kill()

        loop = asyncio.get_running_loop()
        timer = loop.call_later(_PATIENCE, lambda: watchers.append(loop.create_task(stop_if_abandoned())))
        try:
            return await worker.relay(environ, body, client, self._config.timeout)
        except Exception as error:
            worker.writer.close()
            died = isinstance(error, asyncio.IncompleteReadError | ConnectionError)
            if not died:
                worker.process.kill()
            await asyncio.to_thread(worker.process.join)
            raise self._cause_of_death(worker, not died or any(watcher.done() for watcher in watchers)) from None
        finally:
            timer.cancel()
            for watcher in watchers:
                watcher.cancel()

    def _cause_of_death(self, worker: Worker, abandoned: bool) -> RefusedError:
        if abandoned:
            return RefusedError(499, "abandoned", "The client left.")
        if worker.process.exitcode == -signal.SIGALRM:
            return RefusedError(503, "timeout", f"Stopped at the time limit of {self._role.timeout:g} s.")
        if worker.process.exitcode == -signal.SIGSEGV:
            return RefusedError(400, "crash", "The request crashed its worker: it is probably nested too deeply.")
        return RefusedError(503, "crash", "The request's worker failed or ran out of memory, and was replaced.")
