"""Deliberate bugs in the message transport.

They show only over messages, so they are kept apart from `pyrelay.faults.FAULTS`.
"""
from __future__ import annotations

import itertools
import json
import re
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from ..model import MAX_LINE, MAX_U32, Client, Packet, Rejected, Settings
from .header import FAMILIES, Header
from .relay import MessageRelay, connection_of, type_of
from .sockets import Connection

FaultyRelay = TypeVar("FaultyRelay", bound=type[MessageRelay])


class MessageFault(NamedTuple):
    rule: str  # the rule that it breaks
    relay: type[MessageRelay]


MESSAGE_FAULTS: dict[str, MessageFault] = {}


def message_fault(rule: str) -> Callable[[FaultyRelay], FaultyRelay]:
    """Registers a subclass of MessageRelay, under its name in lower case with hyphens."""
    def register(relay: FaultyRelay) -> FaultyRelay:
        name = re.sub("(?<=.)(?=[A-Z])", "-", relay.__name__).lower()
        if name in MESSAGE_FAULTS or not relay.__doc__:
            raise ValueError(f"the fault {name} needs a name of its own and a docstring")
        MESSAGE_FAULTS[name] = MessageFault(rule, relay)
        return relay
    return register


@message_fault("MSG-1")
class SendsStringTerminator(MessageRelay):
    """Sends the whole buffer of a C string, with its NUL."""

    def text_of(self, line: bytes) -> bytes:
        return super().text_of(line) + b"\0"


@message_fault("MSG-1")
class MessageIsCutIntoLines(MessageRelay):
    """Keeps TCP's line splitter, so two objects in one message both count, and an indented one is lost."""

    def on_line(self, client: Client, line: bytes) -> None:
        for piece in line.split(b"\n"):
            if not client.closed:
                super().on_line(client, piece)


@message_fault("MSG-1")
class BurstSharesOneMessage(MessageRelay):
    """Saves calls by sending a run of reliable packets of one type as one message, with LFs between."""

    def send_lines(self, connection: Connection, lines: bytes) -> int:
        sent = 0
        for kind, group in itertools.groupby(lines.split(b"\n")[:-1], type_of):
            run = list(group)
            joined = b"\n".join(run)
            for text in run if kind in FAMILIES or len(joined) > MAX_LINE else [joined]:
                if not self.send_line(connection, kind, text):
                    return sent
                sent += len(text) + 1
        return sent


@message_fault("MSG-2")
class WorldStateIsUnreliable(MessageRelay):
    """Takes worldState for one more periodic update that the next one makes good."""

    def is_reliable(self, kind: str, line: bytes) -> bool:
        return kind != "worldState" and super().is_reliable(kind, line)


@message_fault("MSG-2")
class HitsGetHeader(MessageRelay):
    """Takes combatHit for a sequenced type, because it has a `sequence`, and gives it a third family."""

    def header_for(self, connection: Connection, kind: str, line: bytes) -> Header | None:
        if kind == "combatHit":
            return Header(3, self.next_number(connection.last_sent.get(3)))
        return super().header_for(connection, kind, line)


@message_fault("MSG-2")
class LeaveNoticeIsUnreliable(MessageRelay):
    """Sends disconnect with the broadcast helper of transforms, whose flags default to unreliable."""

    def is_reliable(self, kind: str, line: bytes) -> bool:
        return kind != "disconnect" and super().is_reliable(kind, line)


@message_fault("MSG-3")
class CounterForEachSender(MessageRelay):
    """Numbers each sender's transforms apart, so those of two senders collide at the recipient."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.counters: dict[tuple[int, int], int] = {}

    def header_for(self, connection: Connection, kind: str, line: bytes) -> Header | None:
        if kind != "transform":
            return super().header_for(connection, kind, line)
        pair = connection.handle, json.loads(line)["playerId"]
        self.counters[pair] = self.next_number(self.counters.get(pair))
        return Header(FAMILIES[kind], self.counters[pair])


@message_fault("MSG-3")
class HandoverRestartsSnapshotCounter(MessageRelay):
    """Clears the snapshot counters with the rest of a departed host's state."""

    def review_host(self, leaver: Client) -> None:
        if leaver is self.host:
            for client in self.clients.values():
                connection_of(client).last_sent.pop(FAMILIES["npcState"], None)
        super().review_host(leaver)


@message_fault("MSG-3")
class CounterWrapsToZero(MessageRelay):
    """Starts its counters just below the wrap, to exercise clients, and lets them overflow to 0."""

    def next_number(self, last: int | None) -> int:
        return MAX_U32 - 24 if last is None else (last + 1) & MAX_U32


@message_fault("MSG-4")
class FamilyIsNotMatchedToType(MessageRelay):
    """Checks the header in one layer and the JSON in another, and never compares the two."""

    def check_family(self, header: Header, packet: Packet) -> None:
        pass


@message_fault("MSG-4")
class NumbersComparedWithoutWrap(MessageRelay):
    """Takes the greater number for the newer, so one from before the wrap passes and one after it fails."""

    def check_number(self, connection: Connection, header: Header) -> None:
        if header.number <= connection.last_taken.get(header.family, 0):
            raise Rejected("old message")


@message_fault("MSG-4")
class OldMessageRewindsNumber(MessageRelay):
    """Remembers the last number seen, not the last accepted, so the second of two late messages passes."""

    def check_number(self, connection: Connection, header: Header) -> None:
        try:
            super().check_number(connection, header)
        except Rejected:
            connection.last_taken[header.family] = header.number
            raise


@message_fault("MSG-5")
class EverythingIsReliable(MessageRelay):
    """Has one send function, with the reliable flag in it."""

    def is_reliable(self, kind: str, line: bytes) -> bool:
        return True


@message_fault("MSG-5")
class LongSnapshotIsReliable(MessageRelay):
    """Believes that an unreliable message has to fit one datagram, and sends longer snapshots reliably."""

    DATAGRAM = 1200

    def is_reliable(self, kind: str, line: bytes) -> bool:
        return kind == "npcState" and len(line) > self.DATAGRAM or super().is_reliable(kind, line)


@message_fault("MSG-5")
class MissingHeaderIsNumberZero(MessageRelay):
    """Gives a packet with no header the number 0, which is old once its sender has sent a numbered one."""

    def on_packet(self, client: Client, packet: Packet) -> None:
        if self.arriving.get(client) is None and packet["type"] in FAMILIES:
            self.check_number(connection_of(client), Header(FAMILIES[packet["type"]], 0))
        super().on_packet(client, packet)
