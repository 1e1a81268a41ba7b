"""Worker processes as the front sees them: started on demand, queued for, and replaced when they die."""

import asyncio
import multiprocessing
import pickle
import signal
import socket
from bisect import insort
from collections.abc import AsyncIterator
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


class Answer(NamedTuple):
    status: int
    route: str  # Empty if there is none.
    size: int
    headers: list[tuple[str, str]]
    unsent: bytes | None  # The body, unless it was streamed. The worker need not wait for the client to read it.


class RefusedError(Exception):
    """The front answers in place of the app. The cause is one word, for metrics."""

    def __init__(self, status: int, cause: str, message: str) -> None:
        super().__init__(message)
        self.status, self.cause = status, cause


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


@dataclass(frozen=True, slots=True)
class Worker:
    process: multiprocessing.process.BaseProcess
    born: float
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def relay(self, environ: dict[str, str], body: bytes, client: Client, timeout: float) -> Answer:
        self.writer.writelines([framed(environ, len(body)), body])
        (status, headers, route, whole), first = await self._receive()
        if whole:
            return Answer(status, route, len(first), headers, first)
        return Answer(status, route, await stream(client, status, headers, self._chunks(first), timeout), headers, None)

    async def _chunks(self, chunk: bytes) -> AsyncIterator[bytes]:
        while chunk:
            yield chunk
            _, chunk = await self._receive()

    async def _receive(self) -> tuple[Any, bytes]:
        head_length, body_length = LENGTHS.unpack(await self.reader.readexactly(LENGTHS.size))
        return pickle.loads(await self.reader.readexactly(head_length)), await self.reader.readexactly(body_length)


class Pool:
    def __init__(self, store: Path, config: ServerConfig, role: Role) -> None:
        self._store, self._config, self.role = store, config, role
        self._slots = asyncio.Semaphore(role.workers)
        self._idle: list[Worker] = []
        self.waiting = self.busy = 0

    async def start_one(self) -> None:
        self._idle.append(await self._start())

    def close(self) -> None:
        for worker in self._idle:
            worker.process.kill()

    async def relay(self, environ: dict[str, str], body: bytes, client: Client) -> Answer:
        """Have a worker answer. An answer of unknown length is streamed to the client."""
        await self._take_slot()
        self.busy += 1
        try:
            worker = await self._idle_worker()
            answer = await self._supervise(worker, environ, body, client)
            insort(self._idle, worker, key=lambda worker: -worker.born)
            return answer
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
            async with asyncio.timeout(self._config.timeout):
                await self._slots.acquire()
        except TimeoutError:
            raise RefusedError(503, "busy", "The server is busy: no worker came free in time.") from None
        finally:
            self.waiting -= 1

    async def _idle_worker(self) -> Worker:
        """The oldest, since it is the likeliest to hold loaded models."""
        while self._idle:
            if not (worker := self._idle.pop()).reader.at_eof():
                return worker
            worker.writer.close()
        return await self._start()

    async def _start(self) -> Worker:
        ours, theirs = socket.socketpair()
        with theirs:
            process = _processes.Process(target=work, args=(theirs, self._store, self._config, self.role))
            process.start()
        reader, writer = await asyncio.open_connection(sock=ours, limit=2**24)
        return Worker(process, asyncio.get_running_loop().time(), reader, writer)

    async def _supervise(self, worker: Worker, environ: dict[str, str], body: bytes, client: Client) -> Answer:
        watchers: list[asyncio.Task[None]] = []

        async def stop_if_abandoned() -> None:
            if self.role.stoppable:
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
            return RefusedError(503, "timeout", f"Stopped at the time limit of {self._config.timeout:g} s.")
        if worker.process.exitcode == -signal.SIGSEGV:
            return RefusedError(400, "crash", "The request crashed its worker: it is probably nested too deeply.")
        return RefusedError(503, "crash", "The request's worker failed or ran out of memory, and was replaced.")
