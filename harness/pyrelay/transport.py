"""Sockets, timers and the event loop. Nothing here blocks, so no client can delay another (FRM-15)."""
from __future__ import annotations

import heapq
import itertools
import select
import selectors
import socket
import struct
import time
from collections.abc import Callable

from .meters import Meter
from .model import Client, Settings


class Transport:
    MAX_BACKLOG = 8 << 20

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.switches = settings.switches
        self.now = time.monotonic()
        self.selector = selectors.DefaultSelector()
        self.unflushed: dict[Client, None] = {}  # an ordered set
        self.timers: list[tuple[float, int, Callable[[], None]]] = []
        self.timer_order = itertools.count()

    # What the layers above provide.

    def new_meter(self) -> Meter:
        raise NotImplementedError

    def on_connect(self, client: Client) -> None:
        raise NotImplementedError

    def on_data(self, client: Client, data: bytes) -> None:
        raise NotImplementedError

    def on_leave(self, client: Client) -> None:
        raise NotImplementedError

    def end_session(self, client: Client, code: str) -> None:
        raise NotImplementedError

    # The loop.

    def serve_forever(self) -> None:
        with socket.create_server(("127.0.0.1", self.settings.port), backlog=512) as listener:
            listener.setblocking(False)
            self.selector.register(listener, selectors.EVENT_READ)
            while True:
                self.turn(listener)

    def turn(self, listener: socket.socket) -> None:
        timeout = max(0.0, self.timers[0][0] - time.monotonic()) if self.timers else None
        for key, events in self.selector.select(timeout):
            self.now = time.monotonic()
            client = key.data
            if client is None:
                self.accept(listener)
            elif not client.closed:
                if events & selectors.EVENT_WRITE:
                    self.unflushed[client] = None
                if events & selectors.EVENT_READ:
                    self.read(client)
        self.now = time.monotonic()
        while self.timers and self.timers[0][0] <= self.now:
            heapq.heappop(self.timers)[2]()
        while self.unflushed:
            batch, self.unflushed = self.unflushed, {}
            for client in batch:
                if not client.closed:
                    self.flush(client)

    def call_at(self, when: float, action: Callable[[], None]) -> None:
        heapq.heappush(self.timers, (when, next(self.timer_order), action))

    def call_every(self, period: float, action: Callable[[], None]) -> None:
        def repeat() -> None:
            self.call_at(self.now + period, repeat)
            action()
        self.call_at(self.now + period, repeat)

    # One connection.

    def can_accept(self, listener: socket.socket) -> bool:
        return bool(select.select([listener], [], [], 0)[0])

    def accept(self, listener: socket.socket) -> None:
        try:
            sock, (address, _) = listener.accept()
        except OSError:
            return
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client = Client(sock, address, self.now, self.new_meter())
        self.watch(client)
        self.on_connect(client)

    def watch(self, client: Client) -> None:
        """Makes the selector wait for what the client's state calls for."""
        events = 0
        if not client.closed:
            events |= 0 if client.paused else selectors.EVENT_READ
            events |= selectors.EVENT_WRITE if client.outbox else 0
        if events != client.events:
            if client.events:
                self.selector.unregister(client.sock)
            if events:
                self.selector.register(client.sock, events, client)
            client.events = events

    def read(self, client: Client) -> None:
        try:
            data = client.sock.recv(1 << 16)
        except BlockingIOError:
            return
        except OSError:
            self.on_reset(client)
            return
        if data:
            self.on_data(client, data)
        else:
            self.on_end_of_stream(client)

    def on_end_of_stream(self, client: Client) -> None:
        self.close(client)

    def on_reset(self, client: Client) -> None:
        self.close(client)

    def write(self, client: Client, data: bytes) -> None:
        """Queues whole lines; they go out at the end of this turn of the loop."""
        if "backlog-drops" in self.switches and len(client.outbox) > self.MAX_BACKLOG:
            return
        client.outbox += data
        self.unflushed[client] = None

    def flush(self, client: Client) -> None:
        self.push(client)
        self.watch(client)
        if len(client.outbox) > self.MAX_BACKLOG:
            self.on_backlog(client)

    def push(self, client: Client) -> None:
        """Hands the kernel as much of the outbox as it takes."""
        try:
            del client.outbox[:client.sock.send(client.outbox)]
        except BlockingIOError:
            pass
        except OSError:
            client.outbox.clear()  # The peer is gone; `read` finds that out after its last packets.

    def on_backlog(self, client: Client) -> None:
        if self.switches.isdisjoint(("backlog-drops", "backlog-grows")):
            self.end_session(client, "backlog")

    def close(self, client: Client) -> None:
        if client.closed:
            return
        if client.outbox:
            self.push(client)
        client.closed = True
        self.watch(client)
        if "close-with-reset" in self.switches:
            client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        client.sock.close()
        self.on_leave(client)
