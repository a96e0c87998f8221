"""The relay over messages. It lies under every other layer, and those go on dealing in lines."""
from __future__ import annotations

import json
import random
import re
import selectors
import socket
from typing import cast

from ..model import MAX_LINE, MAX_U32, Client, Malformed, Packet, Rejected, Settings
from ..relay import Relay
from .header import FAMILIES, Header, advance, is_newer, split, unpack
from .library import NO_NAGLE, RELIABLE, UNRELIABLE, Library
from .sockets import Connection, Listener, Poller

_LEADING_TYPE = re.compile(rb'\{"type":"(\w*)"')


def connection_of(client: Client) -> Connection:
    return cast(Connection, client.sock)


def type_of(line: bytes) -> str:
    """Takes a line that the relay wrote. Returns "" if a fault has made it unreadable."""
    if match := _LEADING_TYPE.match(line):
        return match[1].decode()
    try:
        return str(json.loads(line.decode(errors="replace"))["type"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


class MessageRelay(Relay):
    MAX_STEP = 1000

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.library = Library(settings.gns_library)
        self.library.impair(settings.loss, settings.lag)
        self.listener = Listener(self.library, self.send_lines,
                                 linger="close-without-linger" not in self.switches,
                                 accept_late="refuse-without-accepting" in self.switches)
        self.selector.close()
        self.selector = cast(selectors.DefaultSelector, Poller(self.listener))
        self.steps = random.Random(settings.seed)
        self.arriving: dict[Client, Header | None] = {}  # the header of the message being handled

    def serve_forever(self) -> None:
        self.library.listen("127.0.0.1", self.settings.port)
        listener = cast(socket.socket, self.listener)
        self.selector.register(listener, selectors.EVENT_READ)
        while True:
            self.turn(listener)

    def can_accept(self, listener: socket.socket) -> bool:
        return bool(self.listener.waiting)

    def end_session(self, client: Client, code: str) -> None:
        if connection_of(client).accepted or client.id:
            super().end_session(client, code)
        else:
            self.close(client)

    # Receiving.

    def read(self, client: Client) -> None:
        connection = connection_of(client)
        if not connection.fetch() and connection.ended:
            self.on_end_of_stream(client)
        while connection.arrived and not client.closed and not client.paused:
            self.on_data(client, connection.arrived.popleft())

    def on_data(self, client: Client, data: bytes) -> None:
        """Takes one whole message."""
        head, text = split(data)
        line = text.removesuffix(b"\n")
        if self.is_oversized(line):
            self.on_oversized(client)
        elif self.within_rate(client, line):
            self.on_message(client, head, line)
        elif client.paused:
            connection_of(client).arrived.appendleft(data)

    def resume(self, client: Client) -> None:
        client.paused = False
        self.watch(client)

    def on_message(self, client: Client, head: bytes, line: bytes) -> None:
        try:
            header = unpack(head) if head else None
            if not line:
                raise Malformed("no JSON")
        except Malformed as rejection:
            self.on_rejected(client, rejection)
            return
        self.arriving[client] = header
        self.on_line(client, line)
        del self.arriving[client]

    def on_packet(self, client: Client, packet: Packet) -> None:
        header = self.arriving.get(client)
        if header is None:
            super().on_packet(client, packet)
            return
        connection = connection_of(client)
        self.check_family(header, packet)
        self.check_number(connection, header)
        if "rejected-uses-number" in self.switches:
            connection.last_taken[header.family] = header.number
        super().on_packet(client, packet)
        connection.last_taken[header.family] = header.number

    def check_family(self, header: Header, packet: Packet) -> None:
        if FAMILIES.get(packet["type"]) != header.family:
            raise Malformed("another type's family")

    def check_number(self, connection: Connection, header: Header) -> None:
        last = connection.last_taken.get(header.family)
        if last is not None and not is_newer(header.number, last):
            raise Rejected("old message")  # not Malformed: networks reorder (SES-13)

    # Sending. Numbers are given here, after every queue, so that they rise in the order of leaving.

    def send_lines(self, connection: Connection, lines: bytes) -> int:
        sent = 0
        for line in lines.split(b"\n")[:-1]:
            if not self.send_line(connection, type_of(line), line):
                break
            sent += len(line) + 1
        return sent

    def send_line(self, connection: Connection, kind: str, line: bytes) -> bool:
        """Returns False if the line has to wait for room."""
        header = self.header_for(connection, kind, line)
        flags = RELIABLE if self.is_reliable(kind, line) else UNRELIABLE
        if "no-nagle" in self.switches:
            flags |= NO_NAGLE
        message = (header.pack() if header else b"") + self.text_of(line)
        if not self.library.send(connection.handle, message, flags):
            return kind in FAMILIES and "full-buffer-drops-unreliable" in self.switches
        if header:
            connection.last_sent[header.family] = header.number
        return True

    def is_reliable(self, kind: str, line: bytes) -> bool:
        return kind not in FAMILIES

    def text_of(self, line: bytes) -> bytes:
        # A client may count the LF toward the size limit.
        return line + b"\n" if "final-lf" in self.switches and len(line) < MAX_LINE else line

    def header_for(self, connection: Connection, kind: str, line: bytes) -> Header | None:
        family = FAMILIES.get(kind)
        return Header(family, self.next_number(connection.last_sent.get(family))) if family else None

    def next_number(self, last: int | None) -> int:
        if last is None and "counter-near-wrap" in self.switches:
            return MAX_U32 - 2
        step = self.steps.randint(2, self.MAX_STEP) if "counter-skips" in self.switches else 1
        return advance(last or 0, step)
