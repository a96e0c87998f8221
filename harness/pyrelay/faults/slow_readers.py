"""Backpressure: mistakes that show when a client falls behind, reads slowly, or catches up (O-21)."""
from __future__ import annotations

import fcntl
import socket
import struct
import termios
from collections import deque
from selectors import EVENT_READ, EVENT_WRITE
from weakref import WeakKeyDictionary

from ..model import GAMEPLAY_TYPES, Client, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault

UNRELIABLE = ("transform", "npcState")
BATCH = 16 << 10


# What the designs have in common.

class Progress:
    """How a client's socket has been taking output."""

    def __init__(self, now: float) -> None:
        self.moved_at = now
        self.in_kernel = 0
        self.stopped = False


class SmallSendBuffer(Relay):
    """Keeps the kernel's share of a backlog small, and notices when a client has stopped reading."""

    SEND_BUFFER = 64 << 10
    STOPPED_AFTER = 1.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.progress: WeakKeyDictionary[Client, Progress] = WeakKeyDictionary()

    def on_connect(self, client: Client) -> None:
        client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, self.SEND_BUFFER)
        self.progress[client] = Progress(self.now)
        super().on_connect(client)

    def push(self, client: Client) -> None:
        before = len(client.outbox)
        super().push(client)
        progress, in_kernel = self.progress[client], 0
        if client.outbox:
            in_kernel, = struct.unpack("i", fcntl.ioctl(client.sock, termios.TIOCOUTQ, bytes(4)))
        if not client.outbox or len(client.outbox) < before or in_kernel != progress.in_kernel:
            progress.moved_at, progress.in_kernel = self.now, in_kernel
        progress.stopped = self.now - progress.moved_at >= self.STOPPED_AFTER

    def has_stopped(self, client: Client) -> bool:
        return self.progress[client].stopped

    def flush(self, client: Client) -> None:
        super().flush(client)
        if not client.closed and not client.outbox:
            self.on_drained(client)

    def on_drained(self, client: Client) -> None:
        """The kernel has taken everything that was queued."""


class QueuedOutput(SmallSendBuffer):
    """Output waits in a queue of the subclass; the outbox holds the batch that is being sent."""

    def next_batch(self, client: Client) -> bytes:
        raise NotImplementedError

    def queued_bytes(self, client: Client) -> int:
        raise NotImplementedError

    def push(self, client: Client) -> None:
        super().push(client)
        while not client.outbox and (batch := self.next_batch(client)):
            client.outbox += batch
            super().push(client)

    def flush(self, client: Client) -> None:
        super().flush(client)
        if not client.closed and self.queued_bytes(client) > self.MAX_BACKLOG:
            self.end_session(client, "backlog")

    def close(self, client: Client) -> None:
        if not client.closed:
            self.push(client)
        super().close(client)


class Lines:
    """A queue of whole lines, each marked if it may be dropped."""

    def __init__(self) -> None:
        self.items: deque[tuple[bytes, bool]] = deque()
        self.size = 0

    def put(self, line: bytes, droppable: bool = False) -> None:
        self.items.append((line, droppable))
        self.size += len(line)

    def take(self) -> bytes:
        batch = bytearray()
        while self.items and len(batch) < BATCH:
            batch += self.items.popleft()[0]
        self.size -= len(batch)
        return bytes(batch)

    def drop_oldest(self) -> bool:
        for index, (line, droppable) in enumerate(self.items):
            if droppable:
                del self.items[index]
                self.size -= len(line)
                return True
        return False


class LineQueues(QueuedOutput):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.lines: WeakKeyDictionary[Client, Lines] = WeakKeyDictionary()

    def on_connect(self, client: Client) -> None:
        self.lines[client] = Lines()
        super().on_connect(client)

    def next_batch(self, client: Client) -> bytes:
        return self.lines[client].take()

    def queued_bytes(self, client: Client) -> int:
        return self.lines[client].size


# The designs and their faults.

class Ring:
    def __init__(self) -> None:
        self.data = bytearray(32 << 10)
        self.head = self.size = 0


class GrowingOutputRing(QueuedOutput):
    """Each client's output is a circular buffer that doubles when it is full."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rings: WeakKeyDictionary[Client, Ring] = WeakKeyDictionary()

    def on_connect(self, client: Client) -> None:
        self.rings[client] = Ring()
        super().on_connect(client)

    def grow(self, ring: Ring) -> None:
        ring.data = ring.data[ring.head:] + ring.data[:ring.head] + bytes(len(ring.data))
        ring.head = 0

    def write(self, client: Client, data: bytes) -> None:
        ring = self.rings[client]
        while ring.size + len(data) > len(ring.data):
            self.grow(ring)
        tail = (ring.head + ring.size) % len(ring.data)
        first = min(len(data), len(ring.data) - tail)
        ring.data[tail:tail + first] = data[:first]
        ring.data[:len(data) - first] = data[first:]
        ring.size += len(data)
        self.unflushed[client] = None

    def next_batch(self, client: Client) -> bytes:
        ring = self.rings[client]
        batch = bytes(ring.data[ring.head:ring.head + min(ring.size, BATCH)])
        ring.size -= len(batch)
        ring.head = (ring.head + len(batch)) % len(ring.data) if ring.size else 0
        return batch

    def queued_bytes(self, client: Client) -> int:
        return self.rings[client].size


@fault("FRM-7", origin=Origin.SECOND_PRODUCTION_SET)
class OutputRingGrowsWhileWrapped(GrowingOutputRing):
    """Grows the ring as realloc does, without moving the part that has wrapped round. A client that reads
    slowly while its backlog grows is sent unwritten memory."""

    def grow(self, ring: Ring) -> None:
        ring.data += bytes(len(ring.data))


class DropOldestQueue(LineQueues):
    """A client that has stopped reading loses its oldest gameplay packets once its queue is full."""

    LIMIT = 256 << 10

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        lines = self.lines[recipient]
        if lines.size > self.LIMIT and self.has_stopped(recipient):
            self.make_room(recipient)
        lines.put(line, droppable=packet["type"] in GAMEPLAY_TYPES)
        self.unflushed[recipient] = None

    def make_room(self, client: Client) -> None:
        lines = self.lines[client]
        while lines.size > self.LIMIT and lines.drop_oldest():
            pass


@fault("FRM-7", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class DropOldestCutsLineInProgress(DropOldestQueue):
    """Drops the oldest output first, which is the batch that the socket has taken only part of. The client
    later reads the start of one line joined to another."""

    def make_room(self, client: Client) -> None:
        client.outbox.clear()
        super().make_room(client)


class WatermarkShedding(SmallSendBuffer):
    """Sheds a stopped client's transforms and snapshots from a high watermark down to a low one."""

    HIGH = 192 << 10
    LOW = 48 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.charged: WeakKeyDictionary[Client, int] = WeakKeyDictionary()
        self.shedding: set[Client] = set()

    def charge(self, client: Client, size: int) -> None:
        self.charged[client] = self.charged.get(client, 0) + size

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        level = self.charged.get(recipient, 0)
        if level < self.LOW:
            self.shedding.discard(recipient)
        elif level > self.HIGH and self.has_stopped(recipient):
            self.shedding.add(recipient)
        self.charge(recipient, len(line))
        if recipient in self.shedding and packet["type"] in UNRELIABLE:
            self.shed(recipient, line)
        else:
            super().deliver(recipient, packet, line)

    def shed(self, recipient: Client, line: bytes) -> None:
        self.charge(recipient, -len(line))

    def push(self, client: Client) -> None:
        before = len(client.outbox)
        super().push(client)
        self.charge(client, len(client.outbox) - before)

    def on_leave(self, client: Client) -> None:
        self.shedding.discard(client)
        super().on_leave(client)


@fault("TRN-1", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class ShedBytesStayCharged(WatermarkShedding):
    """A packet that is shed still counts as queued. After a long stall the count never falls to the low
    watermark, so a client that has caught up gets no more transforms or snapshots."""

    def shed(self, recipient: Client, line: bytes) -> None:
        pass


class OverflowList(LineQueues):
    """Lines go into a send buffer of limited size, and wait in a list while that is full."""

    BUFFER = 64 << 10

    def may_buffer(self, client: Client) -> bool:
        return len(client.outbox) < self.BUFFER and not self.lines[client].size

    def write(self, client: Client, data: bytes) -> None:
        if self.may_buffer(client):
            client.outbox += data
        else:
            self.lines[client].put(data)
        self.unflushed[client] = None


@fault("WLD-1", origin=Origin.SECOND_PRODUCTION_SET)
class NewLinesOvertakeOverflow(OverflowList):
    """Asks only if the send buffer has room. While a client works off its backlog, new packets pass the
    older ones in the overflow list."""

    def may_buffer(self, client: Client) -> bool:
        return len(client.outbox) < self.BUFFER


class HeldTransformsBySlot(SmallSendBuffer):
    """For a client that has stopped reading, holds the newest transform of each player slot, and encodes
    those when its socket has drained."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.slots: list[Client | None] = [None] * settings.max_players
        self.held: dict[Client, dict[int, Packet]] = {}

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.slots[self.slots.index(None)] = client
        self.held[client] = {}

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        sender.transform = clean
        slot, ready = self.slots.index(sender), []
        for peer in self.transform_audience(sender):
            if self.has_stopped(peer):
                self.held[peer][slot] = clean
                self.unflushed[peer] = None
            else:
                self.held[peer].pop(slot, None)
                ready.append(peer)
        self.forward(ready, clean)

    def on_drained(self, client: Client) -> None:
        if held := self.held.get(client):
            self.held[client] = {}
            for slot, transform in held.items():
                if owner := self.slots[slot]:
                    self.forward([client], {**transform, "playerId": owner.id})

    def forget_slot(self, slot: int) -> None:
        for held in self.held.values():
            held.pop(slot, None)

    def release(self, client: Client) -> None:
        super().release(client)
        if client.active:
            slot = self.slots.index(client)
            self.slots[slot] = None
            del self.held[client]
            self.forget_slot(slot)


@fault("TRN-2", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class HeldTransformOutlivesSlotOwner(HeldTransformsBySlot):
    """Leaves a leaver's held transforms in place, since empty slots are skipped. If a newcomer takes the
    slot before the slow client catches up, the leaver's position goes out under the newcomer's id."""

    def forget_slot(self, slot: int) -> None:
        pass


class WriteInterestOnDemand(SmallSendBuffer):
    """Changes a socket's event mask when output is left over, and changes it back when that has gone."""

    def mask_while_blocked(self) -> int:
        return EVENT_READ | EVENT_WRITE

    def watch(self, client: Client) -> None:
        if client.closed or client.paused or not client.events:
            super().watch(client)
            return
        events = self.mask_while_blocked() if client.outbox else EVENT_READ
        if events != client.events:
            self.selector.modify(client.sock, events, client)
            client.events = events


@fault("CMB-1", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class BlockedClientIsNotRead(WriteInterestOnDemand):
    """Sets the mask to writable instead of adding that bit. While a client is behind, what it sends is not
    read, so its hits and transforms don't reach the others."""

    def mask_while_blocked(self) -> int:
        return EVENT_WRITE


class EvictOnReliableOverflow(SmallSendBuffer):
    """With a stopped client's queue full, drops unreliable packets and evicts it for a reliable one.
    Broadcasts walk an array of the players."""

    LIMIT = 128 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.roster: list[Client] = []

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.roster.append(client)

    def release(self, client: Client) -> None:
        super().release(client)
        if client.active:
            self.roster.remove(client)

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        self.world_state = clean
        audience = (player for player in self.roster if player is not sender)
        self.forward(audience, clean)

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        full = len(recipient.outbox) > self.LIMIT and self.has_stopped(recipient)
        if not full or packet["type"] not in GAMEPLAY_TYPES:
            super().deliver(recipient, packet, line)
        elif packet["type"] not in UNRELIABLE:
            self.evict(recipient)

    def evict(self, client: Client) -> None:
        self.call_at(self.now, lambda: self.end_session(client, "backlog"))


@fault("WLD-1", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class EvictionSkipsNextRecipient(EvictOnReliableOverflow):
    """Evicts in the middle of a broadcast. The array closes up under the loop, and the player after the
    slow one misses that worldState."""

    def evict(self, client: Client) -> None:
        self.end_session(client, "backlog")


class WriteTimeout(SmallSendBuffer):
    """Closes a client whose blocked socket has taken nothing for some seconds."""

    TIMEOUT = 8.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.write_deadlines: dict[Client, float] = {}
        self.call_every(0.25, self.enforce_write_deadlines)

    def push(self, client: Client) -> None:
        super().push(client)
        if client.outbox:
            self.write_deadlines[client] = self.progress[client].moved_at + self.TIMEOUT

    def on_drained(self, client: Client) -> None:
        self.write_deadlines.pop(client, None)

    def enforce_write_deadlines(self) -> None:
        for client in list(self.write_deadlines):
            if client.outbox:
                self.flush(client)
            if self.now >= self.write_deadlines.get(client, float("inf")):
                self.end_session(client, "write_timeout")

    def on_leave(self, client: Client) -> None:
        self.write_deadlines.pop(client, None)
        super().on_leave(client)


@fault("SES-13", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class WriteTimeoutNotCancelled(WriteTimeout):
    """Does not cancel the write timer when the backlog has gone. A client that was briefly behind is
    closed 8 s later, in the middle of normal play."""

    def on_drained(self, client: Client) -> None:
        pass


class PooledSendBuffers(SmallSendBuffer):
    """Takes each connection's send buffer from a pool, and returns it when the connection ends."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.pool: list[bytearray] = []

    def on_connect(self, client: Client) -> None:
        if self.pool:
            client.outbox = self.pool.pop()
        super().on_connect(client)

    def push(self, client: Client) -> None:
        try:
            del client.outbox[:client.sock.send(client.outbox)]
        except OSError:
            pass  # Either the socket is full, or `read` is about to find that the peer has gone.

    def recycle(self, buffer: bytearray) -> None:
        buffer.clear()
        self.pool.append(buffer)

    def on_leave(self, client: Client) -> None:
        buffer, client.outbox = client.outbox, bytearray()
        self.recycle(buffer)
        super().on_leave(client)


@fault("SES-1", origin=Origin.SECOND_PRODUCTION_SET)
class PooledBufferKeepsBacklog(PooledSendBuffers):
    """Takes a returned buffer to be empty. When a client leaves while behind, the next connection is sent
    the rest of its backlog ahead of welcome."""

    def recycle(self, buffer: bytearray) -> None:
        self.pool.append(buffer)


class RefreshAfterStall(SmallSendBuffer):
    """Sends a stopped client no transforms. It marks the peers that moved, and sends their latest
    transforms when the socket has drained."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.moved: dict[Client, set[Client]] = {}

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.moved[client] = set()

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        sender.transform = clean
        ready = []
        for peer in self.peers(sender):
            if not self.relevant(sender.scope, peer.scope):
                self.on_out_of_range(sender, peer)
            elif self.has_stopped(peer):
                self.moved[peer].add(sender)
                self.unflushed[peer] = None
            else:
                self.moved[peer].discard(sender)
                ready.append(peer)
        self.forward(ready, clean)

    def on_out_of_range(self, sender: Client, peer: Client) -> None:
        self.moved[peer].discard(sender)

    def on_drained(self, client: Client) -> None:
        moved = self.moved.get(client)
        while moved:
            if transform := moved.pop().transform:
                self.forward([client], transform)

    def release(self, client: Client) -> None:
        super().release(client)
        self.moved.pop(client, None)
        for moved in self.moved.values():
            moved.discard(client)


@fault("INT-3", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class RefreshIncludesDepartedPeers(RefreshAfterStall):
    """Keeps the mark on a peer that has since gone out of range. On catching up, the slow client is sent
    that peer's transform from another cell."""

    def on_out_of_range(self, sender: Client, peer: Client) -> None:
        pass
