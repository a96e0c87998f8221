"""Bugs that show only after time has passed: under sustained legal traffic, or after a long quiet."""
from __future__ import annotations

from collections.abc import Iterable

from ..meters import Meter
from ..model import Client, Packet, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


class IdleSweepRelay(Relay):
    """Checks deadlines when its poll for input times out, and at least twice a second."""

    POLL_TIMEOUT = 0.25
    LONGEST_GAP = 0.5

    input_at = swept_at = float("-inf")

    def on_data(self, client: Client, data: bytes) -> None:
        self.input_at = self.now
        super().on_data(client, data)

    def poll_timed_out(self) -> bool:
        return self.now - max(self.input_at, self.swept_at) >= self.POLL_TIMEOUT

    def sweep_is_due(self) -> bool:
        return self.poll_timed_out() or self.now - self.swept_at >= self.LONGEST_GAP

    def enforce_deadlines(self) -> None:
        if self.sweep_is_due():
            self.swept_at = self.now
            super().enforce_deadlines()


@fault("LIM-1", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class DeadlinesCheckedOnlyWhenIdle(IdleSweepRelay):
    """Checks deadlines only when the poll times out. While anybody plays without pause, nobody expires."""

    def sweep_is_due(self) -> bool:
        return self.poll_timed_out()


class IntegerBucket(Meter):
    """A token bucket that counts microseconds and millionths of a token."""

    TOKEN = 1_000_000

    def __init__(self, rate: int) -> None:
        super().__init__(rate)
        self.level = self.capacity = rate * self.TOKEN
        self.filled_at: int | None = None

    def earned(self, microseconds: int) -> int:
        return microseconds * self.rate

    def take(self, now: float) -> bool:
        clock = int(now * 1_000_000)
        if self.filled_at is not None:
            self.level = min(self.capacity, self.level + self.earned(clock - self.filled_at))
        self.filled_at = clock
        if self.level < self.TOKEN:
            return False
        self.level -= self.TOKEN
        return True

    def refund(self) -> None:
        self.level += self.TOKEN


class Int32Bucket(IntegerBucket):
    def earned(self, microseconds: int) -> int:
        return (super().earned(microseconds) + 2 ** 31) % 2 ** 32 - 2 ** 31


class IntegerBucketRelay(Relay):
    """Meters packets without floating point."""

    def new_meter(self) -> Meter:
        return IntegerBucket(self.RATE)


@fault("LIM-4", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class RefillOverflowsAfterQuiet(IntegerBucketRelay):
    """Multiplies the elapsed microseconds by the rate in a signed 32-bit integer. After 18 to 35 s of quiet
    the refill is negative, and the client's next packets count as excess."""

    def new_meter(self) -> Meter:
        return Int32Bucket(self.RATE)


class ExpiringCounterRelay(Relay):
    """Counts each address's connection attempts in an entry that expires one window after the first."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.counters: dict[str, tuple[int, float]] = {}  # the count, and when it expires

    def expiry_after_increment(self, expiry: float) -> float:
        return expiry

    def admit_attempt(self, address: str) -> bool:
        count, expiry = self.counters.get(address, (0, self.now))
        if self.now >= expiry:
            count, expiry = 0, self.now + self.settings.attempt_window
        if count >= self.settings.attempts:
            return False
        self.counters[address] = count + 1, self.expiry_after_increment(expiry)
        return True

    def forget_attempts(self) -> None:
        self.counters = {address: entry for address, entry in self.counters.items() if entry[1] > self.now}


@fault("SES-1", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class AttemptCounterExpiryRenewed(ExpiringCounterRelay):
    """Storing the new count renews its expiry. An address that connects every few seconds is refused the
    ninth time, however long ago the first was."""

    def expiry_after_increment(self, expiry: float) -> float:
        return self.now + self.settings.attempt_window


class PositionCacheRelay(Relay):
    """Routes transforms by a cache of positions, whose entries expire. A miss is filled from the session."""

    LIFETIME = 30.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.positions: dict[Client, tuple[Scope | None, float]] = {}
        self.call_every(1.0, self.expire_positions)

    def expire_positions(self) -> None:
        self.positions = {client: entry for client, entry in self.positions.items() if entry[1] > self.now}

    def store_position(self, client: Client) -> Scope | None:
        self.positions[client] = client.scope, self.now + self.LIFETIME
        return client.scope

    def on_cache_miss(self, client: Client) -> Scope | None:
        return self.store_position(client)

    def position(self, client: Client) -> Scope | None:
        return self.positions[client][0] if client in self.positions else self.on_cache_miss(client)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.store_position(client)

    def transform_audience(self, sender: Client) -> list[Client]:
        return [peer for peer in self.peers(sender) if self.relevant(sender.scope, self.position(peer))]


@fault("INT-3", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class ExpiredPositionMeansNoScope(PositionCacheRelay):
    """Takes a miss for a player that has no scope yet. One that has sent no transform for 30 s gets those of
    the whole map."""

    def on_cache_miss(self, client: Client) -> Scope | None:
        return None


class SequenceGenerationsRelay(Relay):
    """Keeps combat sequences in two maps that rotate, so that those of leavers need no deleting."""

    GENERATION = 15.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.newer: dict[Client, int] = {}
        self.older: dict[Client, int] = {}
        self.call_every(self.GENERATION, self.rotate)

    def survivors(self) -> dict[Client, int]:
        return {client: sequence for client, sequence in self.older.items() if not client.closed}

    def rotate(self) -> None:
        self.older, self.newer = {**self.survivors(), **self.newer}, {}

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        sender.sequence = self.newer.get(sender, self.older.get(sender))
        return super().is_new_hit(sender, hit)

    def record_hit(self, sender: Client, hit: Packet) -> None:
        self.newer[sender] = hit["sequence"]


@fault("CMB-3", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class SequenceRotatedOutBetweenFights(SequenceGenerationsRelay):
    """Drops the older map whole, connected players included. After 15 to 30 s without a hit, an old sequence
    is accepted again."""

    def survivors(self) -> dict[Client, int]:
        return {}


class HostLeaseRelay(Relay):
    """The host has a lease that each worldState renews. When it lapses, a connected host is chosen again."""

    LEASE = 20.0

    lease_ends = 0.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.lease_holder: Client | None = None
        self.call_every(0.5, self.check_lease)

    def grant_lease(self) -> None:
        self.lease_holder, self.lease_ends = self.host, self.now + self.LEASE

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        self.grant_lease()
        super().publish_world_state(sender, clean)

    def elect(self) -> Client | None:
        return self.host or self.successor()

    def check_lease(self) -> None:
        if self.lease_holder is not self.host:
            self.grant_lease()
        elif self.now >= self.lease_ends:
            if (elected := self.elect()) is not self.host:
                self.host = elected
                self.announce_host()
            self.grant_lease()


@fault("HST-5", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class LapsedLeaseGoesToLowestId(HostLeaseRelay):
    """Assumes that a connected host has the lowest id anyway, and elects as for a handover. After 20 s
    without worldState, a lower id that became active later takes over."""

    def elect(self) -> Client | None:
        return self.successor()


class WriteDeadlineRelay(Relay):
    """Closes a client whose pending output has made no progress for 30 s (O-21)."""

    WRITE_TIMEOUT = 30.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.write_deadlines: dict[Client, float] = {}

    def on_output_drained(self, client: Client) -> None:
        self.write_deadlines.pop(client, None)

    def flush(self, client: Client) -> None:
        waiting = len(client.outbox)
        if waiting and self.now > self.write_deadlines.setdefault(client, self.now + self.WRITE_TIMEOUT):
            self.end_session(client, "write_timeout")
            return
        super().flush(client)
        if client.closed:
            return
        if len(client.outbox) < waiting:
            self.write_deadlines[client] = self.now + self.WRITE_TIMEOUT
        if not client.outbox:
            self.on_output_drained(client)

    def on_leave(self, client: Client) -> None:
        self.write_deadlines.pop(client, None)
        super().on_leave(client)


@fault("SES-13", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class WriteDeadlineNeverCleared(WriteDeadlineRelay):
    """Leaves the deadline set once all is written. A client that had nothing to receive for 30 s is closed
    by the next packet for it."""

    def on_output_drained(self, client: Client) -> None:
        pass


class StagedOutput(Relay):
    """The part common to designs that hold output until the end of a turn of the loop."""

    drain_due = False

    def drain(self) -> None:
        raise NotImplementedError

    def drain_soon(self) -> None:
        def run() -> None:
            self.drain_due = False
            self.drain()
        if not self.drain_due:
            self.drain_due = True
            self.call_at(self.now, run)

    def close(self, client: Client) -> None:
        self.drain()
        super().close(client)


class SendRing:
    SIZE = 256 << 10

    def __init__(self) -> None:
        self.memory = bytearray(self.SIZE)
        self.start = self.used = 0

    def take(self) -> bytes:
        end = self.start + self.used
        data = self.memory[self.start:end] + self.memory[:max(0, end - self.SIZE)]
        self.start, self.used = end % self.SIZE, 0
        return bytes(data)


class SendRingRelay(StagedOutput):
    """Stages each player's output in a ring buffer."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rings: dict[Client, SendRing] = {}

    def wrapped_part(self, data: bytes, copied: int) -> bytes:
        return data[copied:]

    def write(self, client: Client, data: bytes) -> None:
        if client.active and not client.closed and client not in self.rings:
            self.rings[client] = SendRing()
        ring = self.rings.get(client)
        if ring is None or ring.used + len(data) > ring.SIZE:
            self.drain()
        if ring is None or len(data) > ring.SIZE:
            super().write(client, data)
            return
        end = (ring.start + ring.used) % ring.SIZE
        copied = min(len(data), ring.SIZE - end)
        ring.memory[end:end + copied] = data[:copied]
        ring.memory[:len(data) - copied] = self.wrapped_part(data, copied)
        ring.used += len(data)
        self.drain_soon()

    def drain(self) -> None:
        for client, ring in self.rings.items():
            if ring.used:
                super().write(client, ring.take())

    def on_leave(self, client: Client) -> None:
        self.rings.pop(client, None)
        super().on_leave(client)


@fault("FRM-7", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class RingWrapCopiesFromLineStart(SendRingRelay):
    """Where a line wraps around the ring, the second copy starts from the line's beginning again. Each
    256 KiB that a player receives has one garbled line."""

    def wrapped_part(self, data: bytes, copied: int) -> bytes:
        return data[:len(data) - copied]


class SharedJournalRelay(StagedOutput):
    """Appends all output to one circular journal. A connection is woken to read it from its own cursor."""

    ENTRIES = 2048

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.journal: list[tuple[Client | None, bytes]] = [(None, b"")] * self.ENTRIES
        self.head = self.drained = 0
        self.cursors: dict[Client, int] = {}
        self.woken: dict[Client, None] = {}

    def wake(self, client: Client) -> None:
        """Nothing that was written while the client slept is for it."""
        self.cursors[client] = self.head

    def write(self, client: Client, data: bytes) -> None:
        if client.closed:
            return
        if self.head - self.drained == self.ENTRIES:
            self.drain()
        if client not in self.woken:
            self.woken[client] = None
            self.wake(client)
        self.journal[self.head % self.ENTRIES] = client, data
        self.head += 1
        self.drain_soon()

    def read_journal(self, client: Client) -> None:
        cursor, self.cursors[client] = self.cursors[client], self.head
        if self.head - cursor > self.ENTRIES:
            self.call_at(self.now, lambda: self.end_session(client, "too_slow"))
            return
        for position in range(cursor, self.head):
            recipient, data = self.journal[position % self.ENTRIES]
            if recipient is client:
                super().write(client, data)

    def drain(self) -> None:
        woken, self.woken, self.drained = self.woken, {}, self.head
        for client in woken:
            self.read_journal(client)

    def on_leave(self, client: Client) -> None:
        self.cursors.pop(client, None)
        super().on_leave(client)


@fault("SES-13", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class SleepingCursorTakenForSlowReader(SharedJournalRelay):
    """A cursor advances only when its connection is sent something. A player who is alone while 2,048
    packets go to others seems to have fallen behind, and the next packet for it closes it."""

    def wake(self, client: Client) -> None:
        self.cursors.setdefault(client, self.head)


class MessagePoolRelay(StagedOutput):
    """Forwards each packet in a buffer from a pool, which returns there when its last recipient has it."""

    BUFFERS = 1024

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.free_buffers = self.BUFFERS
        self.messages: list[tuple[list[Client], Packet]] = []

    def on_no_recipient(self) -> None:
        self.free_buffers += 1

    def forward(self, recipients: Iterable[Client], packet: Packet) -> None:
        if not self.free_buffers:
            self.drain()  # which frees every buffer that has a recipient
        if not self.free_buffers:
            return
        self.free_buffers -= 1
        if readers := list(recipients):
            self.messages.append((readers, packet))
            self.drain_soon()
        else:
            self.on_no_recipient()

    def drain(self) -> None:
        messages, self.messages = self.messages, []
        for readers, packet in messages:
            super().forward(readers, packet)
            self.free_buffers += 1


@fault("TRN-1", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class BufferWithoutRecipientLeaks(MessagePoolRelay):
    """Only a recipient returns a buffer, so a packet for nobody leaks one. Once players have sent 1,024
    transforms with nobody near, nothing is forwarded any more."""

    def on_no_recipient(self) -> None:
        pass
