"""Mistakes that show only when a client reads more slowly than the relay writes, or catches up."""
from __future__ import annotations

import selectors
import socket
from collections import deque
from collections.abc import Iterable

from ..gameplay import without_unknown
from ..model import MAX_LINE, Client, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault


def openings(*kinds: str) -> tuple[bytes, ...]:
    """How lines of these types start; the encoder writes `type` first."""
    return tuple(f'{{"type":"{kind}"'.encode() for kind in kinds)


class ShortKernelQueue(Relay):
    """Keeps the kernel's send buffer small, so that a backlog forms where the relay can see it."""

    SEND_BUFFER = 64 << 10

    def on_connect(self, client: Client) -> None:
        client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, self.SEND_BUFFER)
        super().on_connect(client)


class Backlog:
    """The whole lines that wait behind one client's outbox."""

    def __init__(self) -> None:
        self.lines: deque[bytes | bytearray] = deque()
        self.urgent: deque[bytes] = deque()
        self.size = 0


class LineBacklogs(ShortKernelQueue):
    """From a short write until all is sent, holds new lines in a backlog that refills the outbox."""

    BATCH = MAX_LINE

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.backlogs: dict[Client, Backlog] = {}

    def write(self, client: Client, data: bytes) -> None:
        if client in self.backlogs:
            self.hold(client, self.backlogs[client], data)
            self.unflushed[client] = None
        else:
            super().write(client, data)

    def hold(self, client: Client, backlog: Backlog, line: bytes) -> None:
        backlog.lines.append(line)
        backlog.size += len(line)

    def take(self, backlog: Backlog) -> bytes | bytearray:
        return backlog.lines.popleft()

    def push(self, client: Client) -> None:
        super().push(client)
        backlog = self.backlogs.pop(client, None) or Backlog()
        while not client.outbox and (backlog.lines or backlog.urgent):
            while len(client.outbox) < self.BATCH and (backlog.lines or backlog.urgent):
                client.outbox += self.take(backlog)
            backlog.size -= len(client.outbox)
            super().push(client)
        if client.outbox:
            self.backlogs[client] = backlog

    def flush(self, client: Client) -> None:
        super().flush(client)
        if client in self.backlogs and self.backlogs[client].size > self.MAX_BACKLOG:
            self.on_backlog(client)

    def on_leave(self, client: Client) -> None:
        self.backlogs.pop(client, None)
        super().on_leave(client)


class SpillingOutbox(LineBacklogs):
    """Fills a blocked client's outbox up to one batch before it spills lines to the backlog."""

    def hold(self, client: Client, backlog: Backlog, line: bytes) -> None:
        if self.goes_in_outbox(client, backlog, line):
            client.outbox += line
        else:
            super().hold(client, backlog, line)

    def goes_in_outbox(self, client: Client, backlog: Backlog, line: bytes) -> bool:
        return not backlog.lines and len(client.outbox) + len(line) <= self.BATCH


@fault("TRN-1", origin=Origin.PRODUCTION_SET)
class FreshLinesOvertakeSpilledOnes(SpillingOutbox):
    """Puts a line in the outbox whenever there is room, although older lines have spilled. While a reader
    works through its backlog, new transforms arrive before old ones."""

    def goes_in_outbox(self, client: Client, backlog: Backlog, line: bytes) -> bool:
        return len(client.outbox) + len(line) <= self.BATCH


class UrgentLane(LineBacklogs):
    """Lets hits and news of the session pass the movement that a blocked client is still owed."""

    URGENT = openings("combatHit", "sessionReady", "worldStateHost")

    def hold(self, client: Client, backlog: Backlog, line: bytes) -> None:
        if line.startswith(self.URGENT):
            self.expedite(backlog, line)
            backlog.size += len(line)
        else:
            super().hold(client, backlog, line)

    def expedite(self, backlog: Backlog, line: bytes) -> None:
        backlog.urgent.append(line)

    def take(self, backlog: Backlog) -> bytes | bytearray:
        return backlog.urgent.popleft() if backlog.urgent else super().take(backlog)


@fault("CMB-3", origin=Origin.PRODUCTION_SET)
class UrgentLinesPassEachOther(UrgentLane):
    """Puts each urgent line at the very front, so the hits that wait for a blocked client reach it newest
    first, with falling sequences."""

    def expedite(self, backlog: Backlog, line: bytes) -> None:
        backlog.urgent.appendleft(line)


class SharedLine(bytearray):
    readers = 0  # the backlogs that refer to it


class SharedLineRing(LineBacklogs):
    """Stores each outgoing line once, in a ring of buffers; backlogs hold references to them."""

    SLOTS = 1024

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.ring = [SharedLine() for _ in range(self.SLOTS)]
        self.slot = 0
        self.stored = b""

    def write(self, client: Client, data: bytes) -> None:
        if data is not self.stored:
            self.stored, self.slot = data, (self.slot + 1) % self.SLOTS
            if not self.is_reusable(self.ring[self.slot]):
                self.ring[self.slot] = SharedLine()
            self.ring[self.slot][:] = data
        super().write(client, data)

    def is_reusable(self, buffer: SharedLine) -> bool:
        return not buffer.readers

    def hold(self, client: Client, backlog: Backlog, line: bytes) -> None:
        self.ring[self.slot].readers += 1
        backlog.lines.append(self.ring[self.slot])
        backlog.size += len(line)

    def take(self, backlog: Backlog) -> bytes | bytearray:
        line = super().take(backlog)
        if isinstance(line, SharedLine):
            line.readers -= 1
        return line


@fault("INT-3", waits=True, origin=Origin.PRODUCTION_SET)
class RingLapsSlowReader(SharedLineRing):
    """Takes a buffer to be free once the ring has come round. A reader that is a lap behind is sent whatever
    its buffers hold now, including packets that were meant for others."""

    def is_reusable(self, buffer: SharedLine) -> bool:
        return True


class SendCursor(ShortKernelQueue):
    """Moves a cursor through the outbox after a short write, and shifts the bytes only now and then."""

    SHIFT_AT = 1 << 20

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.cursors: dict[Client, int] = {}

    def push(self, client: Client) -> None:
        cursor = self.cursors.pop(client, 0)
        try:
            with memoryview(client.outbox)[cursor:] as unsent:
                sent = client.sock.send(unsent)
        except BlockingIOError:
            self.cursors[client] = cursor
            return
        except OSError:
            client.outbox.clear()
            return
        if cursor + sent == len(client.outbox):
            client.outbox.clear()
        elif (cursor := self.advance(cursor, sent)) >= self.SHIFT_AT:
            del client.outbox[:cursor]
        else:
            self.cursors[client] = cursor

    def advance(self, cursor: int, sent: int) -> int:
        return cursor + sent

    def on_leave(self, client: Client) -> None:
        self.cursors.pop(client, None)
        super().on_leave(client)


@fault("FRM-7", origin=Origin.PRODUCTION_SET)
class SecondShortWriteRewinds(SendCursor):
    """Sets the cursor to the count that `send` returned instead of adding it. That is right for one short
    write; after a second in a row, bytes go out again from the middle of a line."""

    def advance(self, cursor: int, sent: int) -> int:
        return sent


class ShedsOldMovement(Relay):
    """Halves an overlong outbox by dropping its oldest transforms and snapshots (O-21)."""

    SHED_AT = 1 << 20
    RELIABLE = openings("welcome", "sessionReady", "worldStateHost", "disconnect", "worldState", "combatHit")

    def flush(self, client: Client) -> None:
        super().flush(client)
        if not client.closed and len(client.outbox) > self.SHED_AT:
            self.shed(client)

    def shed(self, client: Client) -> None:
        excess, kept = len(client.outbox) - self.SHED_AT // 2, []
        for index, line in enumerate(bytes(client.outbox).splitlines(keepends=True)):
            if excess > 0 and self.is_expendable(index, line):
                excess -= len(line)
            else:
                kept.append(line)
        client.outbox[:] = b"".join(kept)
        if excess > 0:
            self.end_session(client, "backlog")

    def is_expendable(self, index: int, line: bytes) -> bool:
        return index > 0 and not line.startswith(self.RELIABLE)  # the first may be half sent


@fault("FRM-7", waits=True, origin=Origin.PRODUCTION_SET)
class SheddingDropsHalfSentLine(ShedsOldMovement):
    """Sheds from the very start of the outbox, where the rest of a half-sent line waits. The reader gets
    that line's head joined to a later line."""

    def is_expendable(self, index: int, line: bytes) -> bool:
        return not line.startswith(self.RELIABLE)


class SnapshotWatermarks(Relay):
    """Withholds snapshots from a client whose outbox has passed a high mark, until it is under a low one."""

    HIGH_MARK = 256 << 10
    LOW_MARK = 16 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.congested: set[Client] = set()

    def flush(self, client: Client) -> None:
        super().flush(client)
        if not client.closed:
            self.review_congestion(client)

    def review_congestion(self, client: Client) -> None:
        if len(client.outbox) > self.HIGH_MARK:
            self.congested.add(client)
        elif len(client.outbox) < self.LOW_MARK:
            self.congested.discard(client)

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        if recipient not in self.congested:
            super().send_snapshot(recipient, snapshot)

    def on_leave(self, client: Client) -> None:
        self.congested.discard(client)
        super().on_leave(client)


@fault("NPC-2", waits=True, origin=Origin.PRODUCTION_SET)
class FullDrainLeavesClientCongested(SnapshotWatermarks):
    """Looks at the marks only after a write that left something over. A reader whose backlog goes out in
    one write stays congested, and gets no snapshots any more."""

    def review_congestion(self, client: Client) -> None:
        if client.outbox:
            super().review_congestion(client)


class BoundedOutboxes(ShortKernelQueue):
    """Drops gameplay packets for a client whose outbox is full (O-21), and counts the broadcasts it hits."""

    CAPACITY = 1 << 20
    incomplete_broadcasts = 0

    def forward(self, recipients: Iterable[Client], packet: Packet) -> None:
        line = self.encode(packet)
        if not self.fits(line):
            line = self.encode(without_unknown(packet["type"], packet))
        if self.fits(line) and not self.offer_to_all(recipients, packet, line):
            self.incomplete_broadcasts += 1

    def offer(self, recipient: Client, packet: Packet, line: bytes) -> bool:
        if len(recipient.outbox) >= self.CAPACITY:
            return False
        self.deliver(recipient, packet, line)
        return True

    def offer_to_all(self, recipients: Iterable[Client], packet: Packet, line: bytes) -> bool:
        taken = [self.offer(recipient, packet, line) for recipient in recipients]
        return all(taken)


@fault("WLD-1", origin=Origin.PRODUCTION_SET)
class FullOutboxEndsBroadcast(BoundedOutboxes):
    """Gathers the results of a broadcast with a short-circuiting `all`. While one client's outbox is full,
    everyone who joined after it misses the packet too."""

    def offer_to_all(self, recipients: Iterable[Client], packet: Packet, line: bytes) -> bool:
        return all(self.offer(recipient, packet, line) for recipient in recipients)


class StallWatchdog(ShortKernelQueue):
    """Closes a client whose socket has taken nothing of its backlog for ten seconds (O-21)."""

    PATIENCE = 10.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.stalled_since: dict[Client, float] = {}
        self.call_every(0.5, self.close_stalled)

    def push(self, client: Client) -> None:
        owed = len(client.outbox)
        super().push(client)
        if not client.outbox:
            self.on_drained(client)
        elif len(client.outbox) < owed or client not in self.stalled_since:
            self.stalled_since[client] = self.now

    def on_drained(self, client: Client) -> None:
        self.stalled_since.pop(client, None)

    def close_stalled(self) -> None:
        for client, since in list(self.stalled_since.items()):
            if self.now - since >= self.PATIENCE:
                self.end_session(client, "stalled")

    def on_leave(self, client: Client) -> None:
        self.stalled_since.pop(client, None)
        super().on_leave(client)


@fault("SES-13", waits=True, origin=Origin.PRODUCTION_SET)
class WatchdogOutlivesTheStall(StallWatchdog):
    """Restarts the watchdog at every short write and never stops it, so a client is closed ten seconds after
    it has caught up from a hiccup."""

    def on_drained(self, client: Client) -> None:
        pass


class ModifiedInterest(ShortKernelQueue):
    """Changes a blocked socket's registration in place, where it would be removed and added again."""

    def watch(self, client: Client) -> None:
        if client.closed or client.paused or not client.events:
            super().watch(client)
            return
        events = self.blocked_events() if client.outbox else selectors.EVENT_READ
        if events != client.events:
            self.selector.modify(client.sock, events, client)
            client.events = events

    def blocked_events(self) -> int:
        return selectors.EVENT_READ | selectors.EVENT_WRITE


@fault("CMB-1", origin=Origin.PRODUCTION_SET)
class WriteInterestReplacesRead(ModifiedInterest):
    """Modifies the registration to writing alone, as if that added to it. As long as a client is behind,
    nothing that it sends is read, and its hits and moves reach nobody."""

    def blocked_events(self) -> int:
        return selectors.EVENT_WRITE


class RecycledOutboxes(ShortKernelQueue):
    """Keeps an outbox that has grown for a backlog when its client leaves, for the next connection."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.grown: set[Client] = set()
        self.spare_outboxes: list[bytearray] = []

    def on_connect(self, client: Client) -> None:
        if self.spare_outboxes:
            client.outbox = self.spare_outboxes.pop()
        super().on_connect(client)

    def push(self, client: Client) -> None:
        try:
            del client.outbox[:client.sock.send(client.outbox)]
        except BlockingIOError:
            self.grown.add(client)
        except OSError:
            pass  # `read` finds the peer gone

    def on_leave(self, client: Client) -> None:
        if client in self.grown:
            self.grown.remove(client)
            self.recycle(client.outbox)
            client.outbox = bytearray()
        super().on_leave(client)

    def recycle(self, outbox: bytearray) -> None:
        outbox.clear()
        self.spare_outboxes.append(outbox)


@fault("SES-1", origin=Origin.PRODUCTION_SET)
class RecycledOutboxKeepsBacklog(RecycledOutboxes):
    """Trusts the last flush to have emptied the outbox. If a client leaves while it is behind, the next
    connection is sent its backlog ahead of `welcome`."""

    def recycle(self, outbox: bytearray) -> None:
        self.spare_outboxes.append(outbox)
