"""Backpressure: bugs that show only when a reader falls behind. Each fault follows its legal twin.

Designs that drop or close (O-21) leave the kernel's send buffer alone, so that a burst to a client that is
reading costs it nothing.
"""
from __future__ import annotations

import itertools
import selectors
import socket
from collections import defaultdict, deque
from dataclasses import dataclass

from ..model import Client, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault

CHUNK = 32 << 10
HIGH_WATER = 256 << 10
LOW_WATER = 64 << 10


def is_blocked(client: Client) -> bool:
    """Whether the last flush ended in a short write."""
    return bool(client.events & selectors.EVENT_WRITE)


class AbandonedBacklog(Relay):
    """A base for designs that make no last attempt to write to a blocked client when it is closed."""

    def close(self, client: Client) -> None:
        if is_blocked(client):
            client.outbox.clear()
        super().close(client)


class QueuedOutput(AbandonedBacklog):
    """A base for designs that keep a queue behind the outbox. It holds lines only for a blocked client."""

    SEND_BUFFER: int | None = 128 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.queued_bytes: defaultdict[Client, int] = defaultdict(int)

    def dequeue(self, client: Client) -> bytes:
        """Returns the next bytes to send, or none if the queue is empty."""
        raise NotImplementedError

    def note_queued(self, client: Client, size: int) -> None:
        self.queued_bytes[client] += size
        self.unflushed[client] = None

    def on_connect(self, client: Client) -> None:
        if self.SEND_BUFFER:
            client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, self.SEND_BUFFER)
        super().on_connect(client)

    def push(self, client: Client) -> None:
        super().push(client)
        while not client.outbox:
            while len(client.outbox) < CHUNK and (data := self.dequeue(client)):
                self.queued_bytes[client] -= len(data)
                client.outbox += data
            if not client.outbox:
                return
            super().push(client)

    def flush(self, client: Client) -> None:
        super().flush(client)
        if self.queued_bytes.get(client, 0) > self.MAX_BACKLOG:
            self.on_backlog(client)

    def on_leave(self, client: Client) -> None:
        self.queued_bytes.pop(client, None)
        super().on_leave(client)


class SharedLinePool(QueuedOutput):
    """A line that waits for several clients is stored once, in a pooled buffer with a reference count."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.buffers: list[bytes] = []
        self.references: list[int] = []
        self.free_buffers: list[int] = []
        self.newest_buffer = -1
        self.held_buffers: defaultdict[Client, deque[int]] = defaultdict(deque)

    def hold(self, data: bytes) -> int:
        index = self.newest_buffer
        if index < 0 or self.references[index] <= 0 or self.buffers[index] != data:
            if not self.free_buffers:
                self.free_buffers.append(len(self.buffers))
                self.buffers.append(b"")
                self.references.append(0)
            index = self.newest_buffer = self.free_buffers.pop()
            self.buffers[index], self.references[index] = data, 0
        self.references[index] += 1
        return index

    def let_go(self, index: int) -> None:
        self.references[index] -= 1
        if self.references[index] == 0:
            self.free_buffers.append(index)

    def write(self, client: Client, data: bytes) -> None:
        if is_blocked(client):
            self.held_buffers[client].append(self.hold(data))
            self.note_queued(client, len(data))
        else:
            super().write(client, data)

    def dequeue(self, client: Client) -> bytes:
        if not (held := self.held_buffers.get(client)):
            return b""
        index = held.popleft()
        self.let_go(index)
        return self.buffers[index]

    def on_leave(self, client: Client) -> None:
        super().on_leave(client)
        for index in self.held_buffers.pop(client, ()):
            self.let_go(index)


@fault("WLD-1", origin=Origin.FOURTH_PRODUCTION_SET)
class LeavingLaggardFreesSharedLinesTwice(SharedLinePool):
    """A leaver's queued buffers are released with its session and again with its socket. Another client
    that is behind still points at them, and gets later packets in their place: twice, and out of order."""

    def release(self, client: Client) -> None:
        super().release(client)
        for index in self.held_buffers.get(client, ()):
            self.let_go(index)


@dataclass
class WaitingLine:
    line: bytes
    mover: Client | None  # the sender, if the line is a transform that a later one may replace


class CoalescingQueue(QueuedOutput):
    """A transform takes the place of the same sender's transform that is still queued."""

    SEND_BUFFER = None

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.waiting: defaultdict[Client, deque[WaitingLine]] = defaultdict(deque)
        self.replaceable: defaultdict[Client, dict[Client, WaitingLine]] = defaultdict(dict)

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        mover = self.clients.get(packet["playerId"]) if packet["type"] == "transform" else None
        if mover and (entry := self.replaceable[recipient].get(mover)):
            self.note_queued(recipient, len(line) - len(entry.line))
            entry.line = line
        elif is_blocked(recipient):
            entry = WaitingLine(line, mover)
            self.waiting[recipient].append(entry)
            if mover:
                self.replaceable[recipient][mover] = entry
            self.note_queued(recipient, len(line))
        else:
            self.write(recipient, line)

    def dequeue(self, client: Client) -> bytes:
        if not (waiting := self.waiting.get(client)):
            return b""
        entry = waiting.popleft()
        if entry.mover:
            self.unlist(client, entry.mover)
        return entry.line

    def unlist(self, client: Client, mover: Client) -> None:
        self.replaceable[client].pop(mover, None)

    def on_leave(self, client: Client) -> None:
        self.waiting.pop(client, None)
        self.replaceable.pop(client, None)
        super().on_leave(client)


@fault("TRN-1", origin=Origin.FOURTH_PRODUCTION_SET)
class CoalescesIntoTransformAlreadySent(CoalescingQueue):
    """A transform that leaves the queue is struck off the index with sender and recipient swapped. Later
    ones overwrite the entry that has gone, so whoever moved while a client was behind stays frozen for it."""

    def unlist(self, client: Client, mover: Client) -> None:
        self.replaceable.get(mover, {}).pop(client, None)


class OverflowList(QueuedOutput):
    """A blocked client's outbox is bounded; what comes on top waits in an overflow list."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.overflow: defaultdict[Client, deque[bytes]] = defaultdict(deque)

    def must_overflow(self, client: Client) -> bool:
        return len(client.outbox) >= HIGH_WATER or bool(self.overflow.get(client))

    def write(self, client: Client, data: bytes) -> None:
        if is_blocked(client) and self.must_overflow(client):
            self.overflow[client].append(data)
            self.note_queued(client, len(data))
        else:
            super().write(client, data)

    def dequeue(self, client: Client) -> bytes:
        lines = self.overflow.get(client)
        return lines.popleft() if lines else b""

    def on_leave(self, client: Client) -> None:
        self.overflow.pop(client, None)
        super().on_leave(client)


@fault("WLD-1", origin=Origin.FOURTH_PRODUCTION_SET)
class FreshLinesOvertakeOverflowList(OverflowList):
    """A line goes into the outbox whenever that has room, so what is sent while a client is catching up
    overtakes the older lines in its overflow list."""

    def must_overflow(self, client: Client) -> bool:
        return len(client.outbox) >= HIGH_WATER


class UrgentLane(QueuedOutput):
    """Packets that name the host go ahead of whatever else a blocked client is waiting for."""

    URGENT = ("sessionReady", "worldStateHost")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.urgent: defaultdict[Client, deque[bytes]] = defaultdict(deque)
        self.ordinary: defaultdict[Client, deque[bytes]] = defaultdict(deque)

    def expedite(self, client: Client, line: bytes) -> None:
        self.urgent[client].append(line)

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if not is_blocked(recipient):
            self.write(recipient, line)
            return
        if packet["type"] in self.URGENT:
            self.expedite(recipient, line)
        else:
            self.ordinary[recipient].append(line)
        self.note_queued(recipient, len(line))

    def dequeue(self, client: Client) -> bytes:
        lane = self.urgent.get(client) or self.ordinary.get(client)
        return lane.popleft() if lane else b""

    def on_leave(self, client: Client) -> None:
        self.urgent.pop(client, None)
        self.ordinary.pop(client, None)
        super().on_leave(client)


@fault("HST-3", origin=Origin.FOURTH_PRODUCTION_SET)
class LaggardHearsHandoversBackwards(UrgentLane):
    """Each urgent packet is put at the very front. A client that is behind during two handovers hears of
    them in reverse, and is left with a host that has gone."""

    def expedite(self, client: Client, line: bytes) -> None:
        self.urgent[client].appendleft(line)


class ByteRing:
    def __init__(self) -> None:
        self.storage = bytearray(HIGH_WATER)
        self.head = 0
        self.size = 0

    def put(self, data: bytes) -> None:
        """The caller has made room."""
        tail = (self.head + self.size) % len(self.storage)
        first = min(len(data), len(self.storage) - tail)
        self.storage[tail:tail + first] = data[:first]
        self.storage[:len(data) - first] = data[first:]
        self.size += len(data)

    def take(self, most: int) -> bytes:
        data = bytes(self.storage[self.head:self.head + min(most, self.size)])
        self.size -= len(data)
        self.head = (self.head + len(data)) % len(self.storage) if self.size else 0
        return data


class GrowingOutputRing(QueuedOutput):
    """A blocked client's output waits in a ring of bytes that doubles when it is full."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rings: defaultdict[Client, ByteRing] = defaultdict(ByteRing)

    def grow(self, ring: ByteRing) -> None:
        ring.storage = ring.storage[ring.head:] + ring.storage[:ring.head] + bytes(len(ring.storage))
        ring.head = 0

    def write(self, client: Client, data: bytes) -> None:
        if not is_blocked(client):
            super().write(client, data)
            return
        ring = self.rings[client]
        while ring.size + len(data) > len(ring.storage):
            self.grow(ring)
        ring.put(data)
        self.note_queued(client, len(data))

    def dequeue(self, client: Client) -> bytes:
        ring = self.rings.get(client)
        return ring.take(CHUNK) if ring else b""

    def on_leave(self, client: Client) -> None:
        self.rings.pop(client, None)
        super().on_leave(client)


@fault("FRM-7", origin=Origin.FOURTH_PRODUCTION_SET)
class SecondStallEnlargesWrappedRingInPlace(GrowingOutputRing):
    """The ring is enlarged in place even when its content wraps round. A client that reads part of its
    backlog and then falls further behind gets zero bytes for the part that had wrapped."""

    def grow(self, ring: ByteRing) -> None:
        ring.storage += bytes(len(ring.storage))


class SheddingBySeat(AbandonedBacklog):
    """Each player has a seat in a table. From the high-water mark until its backlog falls through the low
    one, the seat is flagged and is sent no transforms or snapshots."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.seats: dict[Client, int] = {}
        self.shedding: set[int] = set()

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        taken = set(self.seats.values())
        self.seats[client] = next(seat for seat in itertools.count() if seat not in taken)

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if packet["type"] not in ("transform", "npcState") or self.seats.get(recipient) not in self.shedding:
            super().deliver(recipient, packet, line)

    def push(self, client: Client) -> None:
        before = len(client.outbox)
        super().push(client)
        if client in self.seats:
            if len(client.outbox) > HIGH_WATER:
                self.shedding.add(self.seats[client])
            elif before > LOW_WATER >= len(client.outbox):
                self.shedding.discard(self.seats[client])

    def release(self, client: Client) -> None:
        super().release(client)
        if client in self.seats:
            self.vacate(client)

    def vacate(self, client: Client) -> None:
        self.shedding.discard(self.seats.pop(client))


@fault("TRN-1", origin=Origin.FOURTH_PRODUCTION_SET)
class NewcomerInheritsLaggardsShedding(SheddingBySeat):
    """A seat keeps its flag when a client leaves while behind. The next player in that seat has no backlog
    to fall through the low-water mark, and never gets a transform or a snapshot."""

    def vacate(self, client: Client) -> None:
        del self.seats[client]


class PositionsOnRecovery(Relay):
    """A client that is far behind is sent no transforms. The relay notes who has moved, and sends their
    latest transforms once the backlog has gone."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.moved: dict[Client, set[Client]] = {}  # has an entry for each client that is far behind

    def transform_audience(self, sender: Client) -> list[Client]:
        audience = super().transform_audience(sender)
        for laggard, movers in self.moved.items():
            if laggard in audience:
                audience.remove(laggard)
                movers.add(sender)
            else:
                self.on_out_of_sight(sender, movers)
        return audience

    def on_out_of_sight(self, sender: Client, movers: set[Client]) -> None:
        movers.discard(sender)

    def flush(self, client: Client) -> None:
        super().flush(client)
        if client.closed:
            return
        if len(client.outbox) > HIGH_WATER:
            self.moved.setdefault(client, set())
        elif not client.outbox:
            for mover in self.moved.pop(client, ()):
                if mover.transform and not mover.closed:
                    self.forward([client], mover.transform)

    def release(self, client: Client) -> None:
        super().release(client)
        self.moved.pop(client, None)


@fault("INT-3", origin=Origin.FOURTH_PRODUCTION_SET)
class RecoveryRevealsPeerThatMovedAway(PositionsOnRecovery):
    """A peer stays noted when it goes out of sight, so the client that catches up is sent its latest
    transform from wherever it has gone."""

    def on_out_of_sight(self, sender: Client, movers: set[Client]) -> None:
        pass


class HeartbeatSweep(Relay):
    """The worldState broadcast, which visits every player about once a second, closes those far behind."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.listeners: list[Client] = []

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.listeners.append(client)

    def release(self, client: Client) -> None:
        super().release(client)
        if client in self.listeners:
            self.listeners.remove(client)

    def listeners_to_visit(self) -> list[Client]:
        return list(self.listeners)

    def world_audience(self, sender: Client) -> list[Client]:
        audience = []
        for listener in self.listeners_to_visit():
            if listener is sender:
                continue
            if len(listener.outbox) > 2 * HIGH_WATER:
                self.end_session(listener, "backlog")
            else:
                audience.append(listener)
        return audience


@fault("WLD-1", origin=Origin.FOURTH_PRODUCTION_SET)
class EvictingLaggardSkipsNextListener(HeartbeatSweep):
    """The broadcast walks the very list that a close removes from. The player after an evicted one, which
    has kept up, misses that worldState."""

    def listeners_to_visit(self) -> list[Client]:
        return self.listeners


class WriteDeadline(Relay):
    """A client is closed when output has been waiting and the kernel has taken none of it for a while."""

    PATIENCE = 6.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.write_deadlines: dict[Client, float] = {}

    def push(self, client: Client) -> None:
        before = len(client.outbox)
        super().push(client)
        if not client.outbox:
            self.on_drained(client)
        elif len(client.outbox) < before or client not in self.write_deadlines:
            self.write_deadlines[client] = self.now + self.PATIENCE

    def on_drained(self, client: Client) -> None:
        self.write_deadlines.pop(client, None)

    def enforce_deadlines(self) -> None:
        super().enforce_deadlines()
        for client in [client for client, due in self.write_deadlines.items() if self.now >= due]:
            self.end_session(client, "backlog")

    def on_leave(self, client: Client) -> None:
        self.write_deadlines.pop(client, None)
        super().on_leave(client)


@fault("SES-13", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class WriteDeadlineOutlivesBacklog(WriteDeadline):
    """The write that empties the outbox renews the deadline like any other progress, instead of cancelling
    it. A client that was once behind is closed at the first 6 s in which it is sent nothing."""

    def on_drained(self, client: Client) -> None:
        if client in self.write_deadlines:
            self.write_deadlines[client] = self.now + self.PATIENCE


class OutputBudget(Relay):
    """All backlogs share one budget. While it is overdrawn, the client that is furthest behind is closed."""

    BUDGET = 4 << 20

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.charges: dict[Client, int] = {}
        self.charged = 0

    def flush(self, client: Client) -> None:
        super().flush(client)
        if client.closed:
            return
        self.charged += len(client.outbox) - self.charges.get(client, 0)
        self.charges[client] = len(client.outbox)
        if self.charged > self.BUDGET:
            self.end_session(max(self.charges, key=self.charges.__getitem__), "backlog")

    def refund_backlog(self, client: Client) -> None:
        self.charged -= self.charges.pop(client, 0)

    def on_leave(self, client: Client) -> None:
        self.refund_backlog(client)
        super().on_leave(client)


@fault("SES-13", origin=Origin.FOURTH_PRODUCTION_SET)
class DiscardedBacklogStaysOnBudget(OutputBudget):
    """Only bytes that are sent are refunded, not those that go with a leaver. Once leavers have used up the
    budget, clients with no backlog at all are closed to make room."""

    def refund_backlog(self, client: Client) -> None:
        self.charges.pop(client, None)
