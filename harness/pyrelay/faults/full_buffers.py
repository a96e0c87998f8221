"""Backpressure: faults that show only when a reader falls behind. Each derives from its legal twin."""
from __future__ import annotations

import selectors
import socket
from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from ..model import GAMEPLAY_TYPES, Client, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault


class MeasuredOutput(Relay):
    """What the designs share: a short kernel buffer, so that a backlog builds up where they can manage it."""

    SEND_BUFFER = 32 << 10
    STALL_SECONDS = 0.75

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.refused_since: dict[Client, float] = {}
        self.broken: set[Client] = set()  # `read` closes these, after their last packets

    def on_connect(self, client: Client) -> None:
        client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, self.SEND_BUFFER)
        super().on_connect(client)

    def backlog(self, client: Client) -> int:
        return len(client.outbox)

    def stalled(self, client: Client) -> bool:
        """Only a client that has stopped reading may lose packets or its session (O-21)."""
        return self.now - self.refused_since.get(client, self.now) >= self.STALL_SECONDS

    def send(self, client: Client, data: bytes | bytearray) -> int:
        """Returns how much the kernel took."""
        sent = 0
        try:
            sent = client.sock.send(data)
        except BlockingIOError:
            pass
        except OSError:
            self.broken.add(client)
        if sent:
            self.refused_since.pop(client, None)
        if sent < len(data):
            self.refused_since.setdefault(client, self.now)
        return sent

    def push(self, client: Client) -> None:
        del client.outbox[:self.send(client, client.outbox)]

    def watch(self, client: Client) -> None:
        events = 0
        if not client.closed:
            events |= 0 if client.paused else selectors.EVENT_READ
            events |= selectors.EVENT_WRITE if self.backlog(client) and client not in self.broken else 0
        if events != client.events:
            if client.events:
                self.selector.unregister(client.sock)
            if events:
                self.selector.register(client.sock, events, client)
            client.events = events

    def flush(self, client: Client) -> None:
        self.push(client)
        self.watch(client)
        if self.backlog(client) > self.MAX_BACKLOG:
            self.on_backlog(client)

    def close(self, client: Client) -> None:
        if not client.closed and self.backlog(client):
            self.push(client)
        super().close(client)
        self.refused_since.pop(client, None)
        self.broken.discard(client)


class Ring:
    def __init__(self, capacity: int) -> None:
        self.data = bytearray(capacity)
        self.head = self.size = 0

    def put(self, data: bytes) -> None:
        """The data must fit."""
        tail = (self.head + self.size) % len(self.data)
        first = min(len(data), len(self.data) - tail)
        self.data[tail:tail + first] = data[:first]
        self.data[:len(data) - first] = data[first:]
        self.size += len(data)

    def front(self) -> bytearray:
        """The oldest bytes, as far as they are contiguous."""
        return self.data[self.head:self.head + min(self.size, 1 << 16)]

    def consume(self, count: int) -> None:
        self.head = (self.head + count) % len(self.data)
        self.size -= count


class PooledOutputRings(MeasuredOutput):
    """Each connection borrows a ring buffer, which doubles when it is full."""

    CAPACITY = 128 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rings: dict[Client, Ring] = {}
        self.spare_rings: list[Ring] = []

    def on_connect(self, client: Client) -> None:
        self.rings[client] = self.spare_rings.pop() if self.spare_rings else Ring(self.CAPACITY)
        super().on_connect(client)

    def backlog(self, client: Client) -> int:
        return self.rings[client].size if client in self.rings else 0

    def write(self, client: Client, data: bytes) -> None:
        if ring := self.rings.get(client):
            while ring.size + len(data) > len(ring.data):
                self.grow(ring)
            ring.put(data)
            self.unflushed[client] = None

    def grow(self, ring: Ring) -> None:
        ring.data = ring.data[ring.head:] + ring.data[:ring.head] + bytes(len(ring.data))
        ring.head = 0

    def push(self, client: Client) -> None:
        ring = self.rings[client]
        while ring.size and (sent := self.send(client, ring.front())):
            ring.consume(sent)

    def on_leave(self, client: Client) -> None:
        self.give_back(self.rings.pop(client))
        super().on_leave(client)

    def give_back(self, ring: Ring) -> None:
        ring.head = ring.size = 0
        self.spare_rings.append(ring)


@fault("FRM-7", origin=Origin.THIRD_PRODUCTION_SET)
class OutputRingGrowsWithoutUnwrapping(PooledOutputRings):
    """A full output ring is extended in place. The part that had wrapped round stays at the start, and the
    reader gets the new, blank space instead."""

    def grow(self, ring: Ring) -> None:
        ring.data += bytes(len(ring.data))


@fault("SES-1", origin=Origin.THIRD_PRODUCTION_SET)
class NewcomerBorrowsUndrainedRing(PooledOutputRings):
    """A ring goes back to the pool on the assumption that the close drained it. After a client leaves with a
    backlog, the next connection gets that backlog ahead of its welcome."""

    def give_back(self, ring: Ring) -> None:
        self.spare_rings.append(ring)


class ParkedTransforms(MeasuredOutput):
    """For a stalled reader, only each sender's newest transform is kept. A sweep sends those later."""

    HIGH_WATER = 32 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.parked: defaultdict[Client, dict[int, Packet]] = defaultdict(dict)  # by recipient and sender
        self.call_every(0.5, self.sweep)

    def congested(self, client: Client) -> bool:
        return self.backlog(client) > self.HIGH_WATER and self.stalled(client)

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if packet["type"] == "transform":
            if self.congested(recipient):
                self.park(self.parked[recipient], packet)
                return
            self.supersede(self.parked[recipient], packet)
        super().deliver(recipient, packet, line)

    def park(self, parked: dict[int, Packet], packet: Packet) -> None:
        parked[packet["playerId"]] = packet

    def supersede(self, parked: dict[int, Packet], packet: Packet) -> None:
        parked.pop(packet["playerId"], None)

    def sweep(self) -> None:
        for client in [client for client in self.parked if not self.congested(client)]:
            for packet in self.parked.pop(client).values():
                self.forward([client], packet)

    def on_leave(self, client: Client) -> None:
        self.parked.pop(client, None)
        for parked in self.parked.values():
            parked.pop(client.id, None)
        super().on_leave(client)


@fault("TRN-1", origin=Origin.THIRD_PRODUCTION_SET)
class ParkedTransformFollowsNewerOnes(ParkedTransforms):
    """When a stalled reader resumes, fresh transforms go straight out but leave the parked one in place, so
    the next sweep sends an old position after newer ones."""

    def supersede(self, parked: dict[int, Packet], packet: Packet) -> None:
        pass


@fault("TRN-1", origin=Origin.THIRD_PRODUCTION_SET)
class ParkedTransformKeepsOldMembers(ParkedTransforms):
    """A newer transform is merged into the parked one instead of replacing it. A stalled reader gets the new
    position with members that the sender no longer sent, such as its old worldspaceId."""

    def park(self, parked: dict[int, Packet], packet: Packet) -> None:
        parked.setdefault(packet["playerId"], {}).update(packet)


class SheddingBySeat(MeasuredOutput):
    """A stalled player's seat is marked at high water, and gets no gameplay until it drains to low water."""

    HIGH_WATER = 96 << 10
    LOW_WATER = 16 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.seats: dict[Client, int] = {}
        self.shedding: set[int] = set()

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.seats[client] = min(set(range(len(self.seats) + 1)).difference(self.seats.values()))

    def release(self, client: Client) -> None:
        if client in self.seats:
            self.vacate(self.seats.pop(client))
        super().release(client)

    def vacate(self, seat: int) -> None:
        self.shedding.discard(seat)

    def push(self, client: Client) -> None:
        before = self.backlog(client)
        super().push(client)
        if client in self.seats:
            if before > self.LOW_WATER >= self.backlog(client):
                self.shedding.discard(self.seats[client])
            elif self.backlog(client) > self.HIGH_WATER and self.stalled(client):
                self.shedding.add(self.seats[client])

    def is_shed(self, client: Client) -> bool:
        return self.seats.get(client) in self.shedding

    def forward(self, recipients: Iterable[Client], packet: Packet) -> None:
        super().forward(self.served(recipients), packet)

    def served(self, recipients: Iterable[Client]) -> list[Client]:
        return [recipient for recipient in recipients if not self.is_shed(recipient)]


@fault("TRN-1", origin=Origin.THIRD_PRODUCTION_SET)
class SheddingMarkStaysOnVacatedSeat(SheddingBySeat):
    """Only draining clears a seat's mark. When a stalled player leaves, the next one in that seat has nothing
    to drain, and gets no gameplay packets."""

    def vacate(self, seat: int) -> None:
        pass


@fault("WLD-1", origin=Origin.THIRD_PRODUCTION_SET)
class FanOutEndsAtShedReader(SheddingBySeat):
    """The fan-out loop breaks at a reader that is being shed, where it should continue. Healthy players who
    joined after that reader lose the packet too."""

    def served(self, recipients: Iterable[Client]) -> list[Client]:
        served = []
        for recipient in recipients:
            if self.is_shed(recipient):
                break
            served.append(recipient)
        return served


class Queued(NamedTuple):
    kind: str
    sender: int  # 0 for the relay's own packets
    line: bytes


class LineQueue:
    def __init__(self) -> None:
        self.lines: deque[Queued] = deque()
        self.offset = 0  # how much of the first line is sent
        self.size = 0  # of all lines, whole


class EditedLineQueues(MeasuredOutput):
    """Output is a queue of lines. For a stalled reader, host notices move ahead of gameplay, and a leaver's
    transforms and snapshots are taken out."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.line_queues: defaultdict[Client, LineQueue] = defaultdict(LineQueue)

    def backlog(self, client: Client) -> int:
        return self.line_queues[client].size

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        queue, kind = self.line_queues[recipient], packet["type"]
        entry = Queued(kind, packet["playerId"] if kind in GAMEPLAY_TYPES else 0, line)
        if kind == "worldStateHost" and self.stalled(recipient):
            queue.lines.insert(self.place_for_notice(queue), entry)
        else:
            queue.lines.append(entry)
        queue.size += len(line)
        self.unflushed[recipient] = None

    def place_for_notice(self, queue: LineQueue) -> int:
        """Behind the line in progress and every line that names a host."""
        return 1 + max((index for index, entry in enumerate(queue.lines)
                        if entry.kind in ("welcome", "sessionReady", "worldStateHost")), default=0)

    def push(self, client: Client) -> None:
        queue = self.line_queues[client]
        while queue.lines:
            batch = bytearray()
            for entry in queue.lines:
                batch += entry.line
                if len(batch) - queue.offset >= self.SEND_BUFFER:
                    break
            sent = self.send(client, batch[queue.offset:])
            queue.offset += sent
            while queue.lines and queue.offset >= len(queue.lines[0].line):
                done = len(queue.lines.popleft().line)
                queue.offset -= done
                queue.size -= done
            if not sent:
                break

    def on_leave(self, client: Client) -> None:
        self.line_queues.pop(client, None)
        for reader, queue in self.line_queues.items():
            if client.active and self.stalled(reader):
                pinned = self.pinned_lines(queue)
                queue.lines = deque(
                    entry for index, entry in enumerate(queue.lines)
                    if index < pinned or entry.sender != client.id
                    or entry.kind not in ("transform", "npcState"))
                queue.size = sum(len(entry.line) for entry in queue.lines)
        super().on_leave(client)

    def pinned_lines(self, queue: LineQueue) -> int:
        """A line that is partly sent has to be finished."""
        return 1 if queue.offset else 0


@fault("FRM-7", origin=Origin.THIRD_PRODUCTION_SET)
class LeaverPurgeTakesHalfSentLine(EditedLineQueues):
    """Taking a leaver's packets out of a stalled reader's queue takes the half-sent line too. Its head is
    then continued from the middle of another line."""

    def pinned_lines(self, queue: LineQueue) -> int:
        return 0


@fault("HST-3", origin=Origin.THIRD_PRODUCTION_SET)
class UrgentHostNoticesOvertakeEachOther(EditedLineQueues):
    """A host notice goes right behind the line in progress, ahead of earlier notices. A reader that stalls
    through two handovers gets them in reverse, and is left with a host that has gone."""

    def place_for_notice(self, queue: LineQueue) -> int:
        return 1


class StallCountdown(MeasuredOutput):
    """A stall starts a countdown, at whose end the client is closed. Reading again calls it off."""

    GRACE = 6.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.evict_at: dict[Client, float] = {}
        self.call_every(0.1, self.count_down)

    def count_down(self) -> None:
        for client in list(self.clients.values()):
            if self.stalled(client):
                self.evict_at.setdefault(client, self.now + self.GRACE)
            elif self.has_recovered(client):
                self.evict_at.pop(client, None)
            if self.now >= self.evict_at.get(client, float("inf")):
                self.end_session(client, "too_slow")

    def has_recovered(self, client: Client) -> bool:
        return not self.stalled(client)

    def release(self, client: Client) -> None:
        self.evict_at.pop(client, None)
        super().release(client)


@fault("SES-13", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class StallCountdownSurvivesFullRecovery(StallCountdown):
    """Recovery is looked for only among clients that still have a backlog. One that drains it all between two
    checks keeps its countdown, and is closed seconds after it has caught up."""

    def has_recovered(self, client: Client) -> bool:
        return self.backlog(client) > 0 and super().has_recovered(client)


class SharedLine:
    def __init__(self) -> None:
        self.line = b""
        self.holders = 0


class CountedLineBuffers(MeasuredOutput):
    """A line is stored once, in a pooled buffer that counts the queues which hold it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.waiting: defaultdict[Client, deque[SharedLine]] = defaultdict(deque)
        self.waiting_bytes: defaultdict[Client, int] = defaultdict(int)
        self.spare_lines: list[SharedLine] = []
        self.newest_line = SharedLine()

    def backlog(self, client: Client) -> int:
        return len(client.outbox) + (self.waiting_bytes[client] if self.waiting[client] else 0)

    def write(self, client: Client, data: bytes) -> None:
        if self.newest_line.line is not data or self.newest_line.holders <= 0:
            self.newest_line = self.spare_lines.pop() if self.spare_lines else SharedLine()
            self.newest_line.line, self.newest_line.holders = data, 0
        self.newest_line.holders += 1
        self.waiting[client].append(self.newest_line)
        self.waiting_bytes[client] += len(data)
        self.unflushed[client] = None

    def let_go(self, shared: SharedLine) -> None:
        shared.holders -= 1
        if not shared.holders:
            self.spare_lines.append(shared)

    def push(self, client: Client) -> None:
        waiting = self.waiting[client]
        while waiting or client.outbox:
            while waiting and len(client.outbox) < self.SEND_BUFFER:
                shared = waiting.popleft()
                client.outbox += shared.line
                self.waiting_bytes[client] -= len(shared.line)
                self.let_go(shared)
            super().push(client)
            if client.outbox:
                break
        if not waiting:
            self.waiting_bytes[client] = 0
        elif client in self.broken:
            self.abandon(client)

    def abandon(self, client: Client) -> None:
        while self.waiting[client]:
            self.let_go(self.waiting[client].popleft())

    def on_leave(self, client: Client) -> None:
        for shared in self.waiting.pop(client, ()):
            self.let_go(shared)
        self.waiting_bytes.pop(client, None)
        super().on_leave(client)


@fault("TRN-1", origin=Origin.THIRD_PRODUCTION_SET)
class FailedWriteReleasesSharedLinesTwice(CountedLineBuffers):
    """A failed write releases the queue's buffers without emptying it, and the leave releases them again.
    Another reader that is behind then finds later packets, anyone's, in the place of its own."""

    def abandon(self, client: Client) -> None:
        for shared in self.waiting[client]:
            self.let_go(shared)
