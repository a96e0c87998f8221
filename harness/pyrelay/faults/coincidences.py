"""Bugs that show only when an event meets some condition of another client or of the relay."""
from __future__ import annotations

import selectors
import socket
from collections import deque
from dataclasses import dataclass, field
from enum import Enum, auto

from ..gameplay import without_unknown
from ..meters import Meter
from ..model import GAMEPLAY_TYPES, Client, Packet, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


def limit_send_buffer(client: Client) -> None:
    """Keeps most of a backlog in the relay, where it can still be managed."""
    client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 128 << 10)


def is_blocked(client: Client) -> bool:
    """Whether the socket took only part of the last flush."""
    return bool(client.events & selectors.EVENT_WRITE)


@dataclass
class Reader:
    size: int
    fragment: bytes = b""


class ReadersByRole(Relay):
    """Reads players in small pieces. The host, which sends snapshots, gets a larger reader."""

    PLAYER_READ = 16 << 10
    HOST_READ = 64 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.readers: dict[Client, Reader] = {}

    def on_connect(self, client: Client) -> None:
        self.readers[client] = Reader(self.PLAYER_READ)
        super().on_connect(client)

    def read(self, client: Client) -> None:
        try:
            data = client.sock.recv(self.readers[client].size)
        except BlockingIOError:
            return
        except OSError:
            self.on_reset(client)
            return
        if data:
            self.on_data(client, data)
        else:
            self.on_end_of_stream(client)

    def on_data(self, client: Client, data: bytes) -> None:
        if not client.closed:
            client.inbox = self.readers[client].fragment
            super().on_data(client, data)
        if not client.closed:
            self.readers[client].fragment = client.inbox

    def host_reader(self, old: Reader) -> Reader:
        return Reader(self.HOST_READ, old.fragment)

    def announce_host(self) -> None:
        if self.host and self.readers[self.host].size < self.HOST_READ:
            self.readers[self.host] = self.host_reader(self.readers[self.host])
        super().announce_host()

    def on_leave(self, client: Client) -> None:
        del self.readers[client]
        super().on_leave(client)


@fault("FRM-1", origin=Origin.SECOND_PRODUCTION_SET)
class PromotionDiscardsPartialLine(ReadersByRole):
    """The new host's reader starts empty, so a line that it had half sent at the handover is lost."""

    def host_reader(self, old: Reader) -> Reader:
        return Reader(self.HOST_READ)


class State(Enum):
    PENDING = auto()
    PLAYING = auto()
    THROTTLED = auto()


class SessionStates(Relay):
    """Each session is pending, playing or throttled. A player is warned once as it becomes throttled."""

    def state(self, client: Client) -> State:
        if not client.active:
            return State.PENDING
        return State.THROTTLED if self.now - client.meter.excess_at <= Meter.CALM else State.PLAYING

    def in_state(self, *states: State) -> list[Client]:
        return [client for client in self.clients.values() if self.state(client) in states]

    def on_excess(self, client: Client) -> None:
        if self.state(client) is State.PLAYING:
            self.tell([client], {"type": "rateWarning"})
        super().on_excess(client)

    def candidates(self) -> list[Client]:
        return self.in_state(State.PLAYING, State.THROTTLED)

    def successor(self) -> Client | None:
        ids = [client.id for client in self.candidates()]
        return self.players[min(ids)] if ids else None

    def has_free_slot(self, client: Client) -> bool:
        return len(self.in_state(State.PLAYING, State.THROTTLED)) < self.settings.max_players


@fault("HST-4", origin=Origin.SECOND_PRODUCTION_SET)
class ElectionOmitsThrottledState(SessionStates):
    """The election takes only the playing state, so it passes over a player that has just had a burst."""

    def candidates(self) -> list[Client]:
        return self.in_state(State.PLAYING)


@fault("SES-6", origin=Origin.SECOND_PRODUCTION_SET)
class CapacityOmitsThrottledState(SessionStates):
    """Only the playing state is counted, so a full relay admits one more while a player is throttled."""

    def has_free_slot(self, client: Client) -> bool:
        return len(self.in_state(State.PLAYING)) < self.settings.max_players


@dataclass
class OutboxFront:
    mid_line: bool = False  # the socket has taken part of the first line
    control_end: int = 0  # where the last control packet ends


class ControlAheadOfBacklog(Relay):
    """Control packets overtake the gameplay packets that wait for a slow reader, but not each other."""

    CONTROL = ("welcome", "sessionReady", "worldStateHost", "disconnect")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.fronts: dict[Client, OutboxFront] = {}

    def on_connect(self, client: Client) -> None:
        limit_send_buffer(client)
        self.fronts[client] = OutboxFront()
        super().on_connect(client)

    def insertion_point(self, client: Client, front: OutboxFront) -> int:
        if front.mid_line and not front.control_end:
            return client.outbox.find(b"\n") + 1
        return front.control_end

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if packet["type"] not in self.CONTROL:
            super().deliver(recipient, packet, line)
            return
        front = self.fronts[recipient]
        if is_blocked(recipient):
            at = self.insertion_point(recipient, front)
            recipient.outbox[at:at] = line
            front.control_end = at + len(line)
        else:
            super().deliver(recipient, packet, line)
            front.control_end = len(recipient.outbox)

    def push(self, client: Client) -> None:
        try:
            sent = client.sock.send(client.outbox)
        except BlockingIOError:
            return
        except OSError:
            sent = len(client.outbox)
        if sent:
            front = self.fronts[client]
            front.mid_line = client.outbox[sent - 1:sent] != b"\n"
            front.control_end = max(0, front.control_end - sent)
            del client.outbox[:sent]

    def on_leave(self, client: Client) -> None:
        super().on_leave(client)
        del self.fronts[client]


@fault("FRM-7", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class ControlPacketInsertedMidLine(ControlAheadOfBacklog):
    """A control packet goes to the very front of the backlog, even if the first line is partly sent.
    A player that is stalled when another leaves later reads two broken lines."""

    def insertion_point(self, client: Client, front: OutboxFront) -> int:
        return front.control_end


class PackedConnectionArrays(Relay):
    """Keeps connections in parallel arrays without gaps: the last entry moves into a leaver's place."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.connections: list[Client] = []
        self.fragments: list[bytes] = []
        self.meters: list[Meter] = []

    def on_connect(self, client: Client) -> None:
        self.connections.append(client)
        self.fragments.append(b"")
        self.meters.append(client.meter)
        super().on_connect(client)

    def on_data(self, client: Client, data: bytes) -> None:
        if not client.closed:
            index = self.connections.index(client)
            client.inbox, client.meter = self.fragments[index], self.meters[index]
            super().on_data(client, data)
        if not client.closed:
            self.fragments[self.connections.index(client)] = client.inbox

    def move_last_fragment(self, index: int) -> None:
        self.fragments[index] = self.fragments[-1]

    def move_last_meter(self, index: int) -> None:
        self.meters[index] = self.meters[-1]

    def on_leave(self, client: Client) -> None:
        index = self.connections.index(client)
        self.connections[index] = self.connections[-1]
        self.move_last_fragment(index)
        self.move_last_meter(index)
        del self.connections[-1], self.fragments[-1], self.meters[-1]
        super().on_leave(client)


@fault("FRM-1", origin=Origin.SECOND_PRODUCTION_SET)
class ArrayCompactionDiscardsPartialLine(PackedConnectionArrays):
    """The leaver's receive buffer is emptied and the last one is not copied in. The last connection
    loses a line that it had half sent when another left."""

    def move_last_fragment(self, index: int) -> None:
        self.fragments[index] = b""


@fault("LIM-6", origin=Origin.SECOND_PRODUCTION_SET)
class ArrayCompactionKeepsLeaversMeter(PackedConnectionArrays):
    """The meters are not moved. When a throttled player leaves, the last connection is throttled for
    the rest of that second."""

    def move_last_meter(self, index: int) -> None:
        pass


class PooledSendBuffers(Relay):
    """Lends each connection a send buffer from a pool, and takes it back when the connection ends."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.pool: list[bytearray] = []
        self.borrowers: set[Client] = set()

    def on_connect(self, client: Client) -> None:
        limit_send_buffer(client)
        if self.pool:
            client.outbox = self.pool.pop()
        self.borrowers.add(client)
        super().on_connect(client)

    def add_to_pool(self, buffer: bytearray) -> None:
        buffer.clear()
        self.pool.append(buffer)

    def take_back(self, client: Client) -> None:
        if client in self.borrowers:
            self.borrowers.remove(client)
            self.add_to_pool(client.outbox)
            client.outbox = bytearray()

    def on_reset(self, client: Client) -> None:
        self.take_back(client)  # nothing more can be sent
        super().on_reset(client)

    def on_leave(self, client: Client) -> None:
        self.take_back(client)
        super().on_leave(client)


@fault("SES-1", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class PooledSendBufferKeepsBacklog(PooledSendBuffers):
    """A returned buffer is assumed to be empty. After a stalled player leaves, the next connection gets
    its backlog ahead of `welcome`."""

    def add_to_pool(self, buffer: bytearray) -> None:
        self.pool.append(buffer)


class CombatPositionIndex(Relay):
    """Combat has its own index of positions, written after each read rather than for each transform."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.positions: dict[Client, Scope | None] = {}

    def on_data(self, client: Client, data: bytes) -> None:
        super().on_data(client, data)
        if not client.closed:
            self.positions[client] = client.scope

    def attacker_position(self, sender: Client) -> Scope | None:
        return sender.scope

    def in_reach(self, sender: Client, target: Client) -> bool:
        return self.relevant(self.attacker_position(sender), self.positions.get(target))

    def on_leave(self, client: Client) -> None:
        self.positions.pop(client, None)
        super().on_leave(client)


@fault("CMB-7", origin=Origin.SECOND_PRODUCTION_SET)
class HitIgnoresMoveInSameRead(CombatPositionIndex):
    """The attacker is looked up in the index too, so a hit that arrives in one read with a move is
    judged from the place before it."""

    def attacker_position(self, sender: Client) -> Scope | None:
        return self.positions.get(sender)


class PreparedHandshake(Relay):
    """Builds `sessionReady` together with `welcome`, and again if the host changes before `hello`."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.replies: dict[Client, Packet] = {}

    def welcome(self, client: Client) -> Packet:
        self.replies[client] = super().session_ready(client)
        return super().welcome(client)

    def rebuild_replies(self) -> None:
        for client in self.replies:
            self.replies[client] = super().session_ready(client)

    def session_ready(self, client: Client) -> Packet:
        prepared = self.replies.pop(client, None)
        return super().session_ready(client) if prepared is None or client is self.host else prepared

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.replies.pop(client, None)
        if client is self.host:
            self.rebuild_replies()

    def after_handover(self) -> None:
        self.rebuild_replies()

    def review_host(self, leaver: Client) -> None:
        self.replies.pop(leaver, None)
        was_host = leaver is self.host
        super().review_host(leaver)
        if was_host:
            self.after_handover()


@fault("HST-3", origin=Origin.SECOND_PRODUCTION_SET)
class PreparedReplyNamesFormerHost(PreparedHandshake):
    """Replies are rebuilt for a first host but not at a handover. A connection that is between `welcome`
    and `hello` when the host leaves is told of the former host."""

    def after_handover(self) -> None:
        pass


@dataclass
class SenderRecord:
    player_id: int = 0
    connected: bool = False
    references: int = 0  # from held packets


@dataclass
class HeldPackets:
    entries: deque[tuple[SenderRecord, Packet, int]] = field(default_factory=deque)
    size: int = 0


class LateEncoding(Relay):
    """Holds a slow reader's gameplay packets unencoded, each pointing to a pooled record of its sender."""

    REFILL = 64 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.records: list[SenderRecord] = []
        self.record_of: dict[int, SenderRecord] = {}
        self.held: dict[Client, HeldPackets] = {}

    def is_free(self, record: SenderRecord) -> bool:
        return not record.connected and not record.references

    def on_connect(self, client: Client) -> None:
        limit_send_buffer(client)
        super().on_connect(client)
        if client.closed:
            return
        record = next(filter(self.is_free, self.records), None)
        if record is None:
            record = SenderRecord()
            self.records.append(record)
        record.player_id, record.connected = client.id, True
        self.record_of[client.id] = record

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if packet["type"] not in GAMEPLAY_TYPES or not (recipient in self.held or is_blocked(recipient)):
            super().deliver(recipient, packet, line)
            return
        record = self.record_of.get(packet["playerId"]) or SenderRecord(packet["playerId"])
        record.references += 1
        held = self.held.setdefault(recipient, HeldPackets())
        held.entries.append((record, packet, len(line)))
        held.size += len(line)
        self.unflushed[recipient] = None

    def refill(self, client: Client, held: HeldPackets) -> None:
        while held.entries and len(client.outbox) < self.REFILL:
            record, packet, size = held.entries.popleft()
            record.references -= 1
            held.size -= size
            packet = {**packet, "playerId": record.player_id}
            line = self.encode(packet)
            if not self.fits(line):
                line = self.encode(without_unknown(packet["type"], packet))
            super().deliver(client, packet, line)

    def flush(self, client: Client) -> None:
        held = self.held.get(client)
        if held:
            self.refill(client, held)
        super().flush(client)
        if held is None or client.closed:
            return
        if not held.entries:
            del self.held[client]
        elif not client.outbox:
            self.unflushed[client] = None
        elif held.size > self.MAX_BACKLOG:
            self.on_backlog(client)

    def on_leave(self, client: Client) -> None:
        for record, _, _ in self.held.pop(client, HeldPackets()).entries:
            record.references -= 1
        if client.id in self.record_of:
            self.record_of.pop(client.id).connected = False
        super().on_leave(client)


@fault("TRN-2", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class HeldPacketsTakeNewcomersId(LateEncoding):
    """A leaver's record is reused while held packets point to it. A player that is stalled across a
    leave and a join gets the leaver's packets under the newcomer's id."""

    def is_free(self, record: SenderRecord) -> bool:
        return not record.connected
