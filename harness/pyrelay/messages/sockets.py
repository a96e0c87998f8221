"""Stand-ins for a socket, a listener and a selector, with the methods that the relay's layers call."""
from __future__ import annotations

import selectors
import socket
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from .library import BROKEN, CLOSED_BY_PEER, CONNECTING, Library

BUSY_POLL = 0.003
IDLE_POLL = 0.020
QUIET_SECONDS = 1.0

# Sends whole lines, each with its LF, and returns how many bytes of them there was room for.
LineSender = Callable[["Connection", bytes], int]


class Connection:
    MAX_WRITE = 1 << 17  # so that a long backlog is not copied on every try

    def __init__(self, listener: Listener, handle: int, peer: tuple[str, int]) -> None:
        self.listener = listener
        self.library = listener.library
        self.handle = handle
        self.peer = peer
        self.linger = listener.linger
        self.accepted = False
        self.ended = False  # by the peer or the network; its last messages can still be read
        self.arrived: deque[bytes] = deque()
        self.unfinished = b""  # the start of a line that is being written in pieces
        self.retry_at = 0.0
        # The latest sequence numbers, by family.
        self.last_sent: dict[int, int] = {}
        self.last_taken: dict[int, int] = {}

    def accept(self) -> None:
        if not self.accepted:
            self.accepted = True
            self.ended |= not self.library.accept(self.handle)

    def fetch(self) -> bool:
        """Says whether `arrived` holds a message, after refilling it if it was empty."""
        if not self.arrived:
            self.arrived.extend(self.library.receive(self.handle))
        return bool(self.arrived)

    def ready(self, events: int, now: float) -> int:
        readable = events & selectors.EVENT_READ and (self.fetch() or self.ended)
        writable = events & selectors.EVENT_WRITE and now >= self.retry_at
        return (selectors.EVENT_READ if readable else 0) | (selectors.EVENT_WRITE if writable else 0)

    def send(self, data: bytes | bytearray) -> int:
        """Takes a stream of lines, as a socket would. A line leaves once its LF is there."""
        self.accept()
        self.retry_at = time.monotonic() + BUSY_POLL
        held = len(self.unfinished)
        stream = self.unfinished + data[:self.MAX_WRITE]
        end = stream.rfind(b"\n") + 1
        sent = self.listener.send_lines(self, stream[:end])
        if sent == end:
            self.unfinished = stream[end:]
            return len(stream) - held
        if not sent:
            raise BlockingIOError
        self.unfinished = b""
        return sent - held

    def setsockopt(self, level: int, option: int, value: int | bytes) -> None:
        """SO_LINGER is only ever set to ask for a reset. Other options keep the library's defaults."""
        if (level, option) == (socket.SOL_SOCKET, socket.SO_LINGER):
            self.linger = False

    def setblocking(self, blocking: bool) -> None:
        """Nothing in the library blocks."""

    def fileno(self) -> int:
        return self.handle

    def close(self) -> None:
        if self.listener.connections.pop(self.handle, None):
            self.library.close(self.handle, self.linger)


class Listener:
    def __init__(self, library: Library, send_lines: LineSender, linger: bool, accept_late: bool) -> None:
        """With `accept_late`, the peer's request stays unanswered until something is sent to it."""
        self.library = library
        self.send_lines = send_lines
        self.linger = linger
        self.accept_late = accept_late
        self.connections: dict[int, Connection] = {}
        self.waiting: deque[Connection] = deque()

    def note_changes(self) -> None:
        for handle in self.library.changes():
            if status := self.library.status(handle):
                self.on_status(handle, *status)

    def on_status(self, handle: int, state: int, address: str, port: int) -> None:
        if state == CONNECTING and handle not in self.connections:
            self.connections[handle] = Connection(self, handle, (address, port))
            self.waiting.append(self.connections[handle])
        elif state in (CLOSED_BY_PEER, BROKEN):
            if handle in self.connections:
                self.connections[handle].ended = True
            else:
                self.library.close(handle, linger=False)

    def ready(self, events: int, now: float) -> int:
        return selectors.EVENT_READ if self.waiting else 0

    def accept(self) -> tuple[Connection, tuple[str, int]]:
        if not self.waiting:
            raise BlockingIOError
        connection = self.waiting.popleft()
        if not self.accept_late:
            connection.accept()
        return connection, connection.peer


class Poller:
    """The library has nothing to wait on, so this asks it in turns, and less often when all is quiet."""

    def __init__(self, listener: Listener) -> None:
        self.listener = listener
        self.keys: dict[Connection | Listener, selectors.SelectorKey] = {}
        self.busy_at = time.monotonic()

    def register(self, source: Any, events: int, data: Any = None) -> None:
        self.keys[source] = selectors.SelectorKey(source, -1, events, data)

    modify = register

    def unregister(self, source: Any) -> None:
        del self.keys[source]

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        deadline = float("inf") if timeout is None else time.monotonic() + timeout
        while True:
            self.listener.note_changes()
            now = time.monotonic()
            ready = [(key, events) for source, key in self.keys.items()
                     if (events := source.ready(key.events, now))]
            if ready:
                self.busy_at = now
            if ready or now >= deadline:
                return ready
            time.sleep(min(deadline - now, BUSY_POLL if now - self.busy_at < QUIET_SECONDS else IDLE_POLL))
