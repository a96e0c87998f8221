"""Faults that take time: legal traffic kept up for many seconds, or a long quiet short of the idle timeout.

Each undecorated design is legal, and is the twin of the fault that derives from it.
"""
from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Iterable

from ..meters import FixedWindow, Meter
from ..model import Client, Packet, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


class IdleWheel(Relay):
    """Files each player's idle deadline in a wheel of 32 one-second slots."""

    SLOTS = 32

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.wheel: list[set[Client]] = [set() for _ in range(self.SLOTS)]
        self.filed: dict[Client, int] = {}  # the second of the deadline
        self.hand = int(self.now)

    def unfile(self, client: Client) -> None:
        if client in self.filed:
            self.wheel[self.filed.pop(client) % self.SLOTS].discard(client)

    def on_data(self, client: Client, data: bytes) -> None:
        super().on_data(client, data)
        self.file(client)

    def file(self, client: Client) -> None:
        self.unfile(client)
        if client.active and not client.closed:
            second = self.filed[client] = max(math.ceil(self.deadline(client)), self.hand + 1)
            self.wheel[second % self.SLOTS].add(client)

    def release(self, client: Client) -> None:
        self.unfile(client)
        super().release(client)

    def is_due(self, client: Client) -> bool:
        """A slot also holds deadlines of later laps."""
        return self.filed[client] <= self.hand

    def enforce_deadlines(self) -> None:
        for client in list(self.clients.values()):
            if not client.active and self.now >= self.deadline(client):
                self.end_session(client, "handshake_timeout")
        while self.hand < int(self.now):
            self.hand += 1
            for client in [client for client in self.wheel[self.hand % self.SLOTS] if self.is_due(client)]:
                self.end_session(client, "idle_timeout")


@fault("LIM-2", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class IdleWheelFiresOneLapEarly(IdleWheel):
    """Whatever is in the slot under the hand counts as due, though the wheel spans only 32 s. A player is
    closed after 28 s of silence instead of 60."""

    def is_due(self, client: Client) -> bool:
        return True


class DeadlineHeap(Relay):
    """Pushes a deadline on every activity, skips outdated ones, and rebuilds the heap when it is bloated."""

    BLOAT = 1500

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.heap: list[tuple[float, int, Client]] = []
        self.pushes = itertools.count()

    def survivors(self) -> Iterable[Client]:
        return self.clients.values()

    def schedule(self, client: Client) -> None:
        if len(self.heap) > self.BLOAT + len(self.clients):
            self.heap = sorted((self.deadline(other), next(self.pushes), other) for other in self.survivors())
        heapq.heappush(self.heap, (self.deadline(client), next(self.pushes), client))

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        self.schedule(client)

    def on_line(self, client: Client, line: bytes) -> None:
        before = self.deadline(client)
        super().on_line(client, line)
        if self.deadline(client) != before:
            self.schedule(client)

    def enforce_deadlines(self) -> None:
        while self.heap and self.heap[0][0] <= self.now:
            client = heapq.heappop(self.heap)[2]
            if not client.closed and self.now >= self.deadline(client):
                self.end_session(client, "idle_timeout" if client.active else "handshake_timeout")


@fault("LIM-1", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class HeapRebuildForgetsPendingDeadlines(DeadlineHeap):
    """The deadline heap, rebuilt after some 1,500 packets, is refilled from the players alone. A connection
    that is pending at that moment is never closed."""

    def survivors(self) -> Iterable[Client]:
        return self.players.values()


class RingLog(Meter):
    """A sliding window: a ring of arrival times, and a count of the places in use."""

    def __init__(self, rate: int) -> None:
        super().__init__(rate)
        self.times = [0.0] * rate
        self.head = self.tail = self.used = 0

    def expire_oldest(self) -> None:
        self.tail = (self.tail + 1) % self.rate
        self.used -= 1

    def take(self, now: float) -> bool:
        while self.used and now - self.times[self.tail] >= 1:
            self.expire_oldest()
        if self.used >= self.rate:
            return False
        self.times[self.head] = now
        self.head = (self.head + 1) % self.rate
        self.used += 1
        return True

    def refund(self) -> None:
        self.head = (self.head - 1) % self.rate
        self.used -= 1


class LeakingRingLog(RingLog):
    leaked = 0

    def expire_oldest(self) -> None:
        super().expire_oldest()
        self.leaked += self.tail == 0

    def take(self, now: float) -> bool:
        if not super().take(now):
            return False
        if self.used + self.leaked > self.rate:
            self.refund()
            return False
        return True


class RingMetered(Relay):
    """Meters each client with a ring of arrival times."""

    def new_meter(self) -> Meter:
        return RingLog(self.RATE)


@fault("LIM-4", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class RateRingLosesOnePlacePerLap(RingMetered):
    """When the tail of the ring of arrival times wraps, its place is not given back. The allowance shrinks
    by one per 120 packets, so a client at 100 a second starts to lose packets after about 25 s."""

    def new_meter(self) -> Meter:
        return LeakingRingLog(self.RATE)


class MillisecondWindow(FixedWindow):
    """A fixed window that counts its age in whole milliseconds."""

    def age(self, milliseconds: int) -> int:
        return milliseconds

    def take(self, now: float) -> bool:
        if math.isinf(self.started) or self.age(int((now - self.started) * 1000)) >= 1000:
            self.started, self.count = now, 0
        if self.count >= self.rate:
            return False
        self.count += 1
        return True


class ShortMillisecondWindow(MillisecondWindow):
    def age(self, milliseconds: int) -> int:
        return (milliseconds + 0x8000) % 0x10000 - 0x8000


class MillisecondMetered(Relay):
    """Meters each client by a millisecond clock."""

    def new_meter(self) -> Meter:
        return MillisecondWindow(self.RATE)


@fault("LIM-4", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class RateWindowAgeTurnsNegativeInQuiet(MillisecondMetered):
    """The age of the rate window is a signed 16-bit count of milliseconds. After 33 s of silence it is
    negative, so the old window stays open and the client has only what is left of its 120 packets."""

    def new_meter(self) -> Meter:
        return ShortMillisecondWindow(self.RATE)


class ExpiringAttemptCounters(Relay):
    """Counts an address's connections in a counter that expires one window after it was made."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.counters: dict[str, tuple[int, float]] = {}  # count and expiry

    def next_expiry(self, expiry: float) -> float:
        return expiry

    def admit_attempt(self, address: str) -> bool:
        count, expiry = self.counters.get(address, (0, self.now))
        if self.now >= expiry:
            count, expiry = 0, self.now + self.settings.attempt_window
        if count >= self.settings.attempts:
            return False
        self.counters[address] = count + 1, self.next_expiry(expiry)
        return True

    def forget_attempts(self) -> None:
        self.counters = {address: entry for address, entry in self.counters.items() if entry[1] > self.now}


@fault("LIM-9", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class EachConnectionRenewsAttemptCounter(ExpiringAttemptCounters):
    """Every admitted connection renews the expiry of its address's counter. An address that connects every
    few seconds is never reset, and its ninth connection is refused however slowly it got there."""

    def next_expiry(self, expiry: float) -> float:
        return self.now + self.settings.attempt_window


class SequenceGenerations(Relay):
    """Keeps combat sequences in two generations, aged every 12 s, to shed those of players who have left."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.young: dict[Client, int] = {}
        self.old: dict[Client, int] = {}
        self.call_every(12, self.age_sequences)

    def age_sequences(self) -> None:
        kept = {client: sequence for client, sequence in self.old.items() if not client.closed}
        self.old, self.young = kept | self.young, {}

    def record_hit(self, sender: Client, hit: Packet) -> None:
        self.young[sender] = hit["sequence"]

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        sender.sequence = self.young.get(sender, self.old.get(sender))
        return super().is_new_hit(sender, hit)


@fault("CMB-3", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class PeacefulPlayersSequenceAgesOut(SequenceGenerations):
    """The old generation of combat sequences is dropped whole, connected players included. After 12 to 24 s
    without a hit, a player can replay an old one."""

    def age_sequences(self) -> None:
        self.old, self.young = self.young, {}


class ReclaimedBuffers(Relay):
    """Sweeps up the receive buffers of connections from which no byte has come for 15 s."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.last_read: dict[Client, float] = {}  # of those that hold a buffer
        self.call_every(1, self.reclaim_buffers)

    def on_data(self, client: Client, data: bytes) -> None:
        self.last_read[client] = self.now
        super().on_data(client, data)

    def holds_nothing(self, client: Client) -> bool:
        return not client.inbox

    def reclaim_buffers(self) -> None:
        for client, when in list(self.last_read.items()):
            if client.closed or (self.now - when >= 15 and self.holds_nothing(client)):
                client.inbox = b""
                del self.last_read[client]


@fault("FRM-1", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class BufferSweepTakesUnfinishedLine(ReclaimedBuffers):
    """The sweep takes a receive buffer with no complete line for an empty one. A packet whose two halves
    arrive 16 s or more apart loses its head."""

    def holds_nothing(self, client: Client) -> bool:
        return b"\n" not in client.inbox


class LeasedHost(Relay):
    """The host holds a lease that its worldState and npcState renew. A lapse calls an election."""

    LEASE = 20
    renewed_at = 0.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.holder: Client | None = None
        self.call_every(0.5, self.check_lease)

    def require_host(self, client: Client, kind: str) -> None:
        super().require_host(client, kind)
        self.renewed_at = self.now

    def winner(self) -> Client | None:
        """A host that is still connected wins."""
        return self.host or self.successor()

    def check_lease(self) -> None:
        if self.holder is self.host:
            if self.now - self.renewed_at < self.LEASE:
                return
            self.host = self.winner()
            if self.host is not self.holder:
                self.announce_host()
        self.holder, self.renewed_at = self.host, self.now


@fault("HST-5", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class LapsedHostLeaseGoesToLowestId(LeasedHost):
    """When a host has sent no worldState or npcState for 20 s, the election is the one for a host that has
    left. A lower id that became active later takes over."""

    def winner(self) -> Client | None:
        return self.successor()


class ParkedPlayers(Relay):
    """Moves the scope of a player that has been silent for 20 s to cold storage, until it sends again."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.parked: dict[Client, Scope | None] = {}
        self.call_every(1, self.park_silent_players)

    def park_silent_players(self) -> None:
        for player in self.players.values():
            if player not in self.parked and self.now - player.heard_at >= 20:
                self.parked[player], player.scope = player.scope, None

    def wake(self, client: Client) -> None:
        client.scope = self.parked.pop(client)

    def on_packet(self, client: Client, packet: Packet) -> None:
        if client in self.parked:
            self.wake(client)
        super().on_packet(client, packet)

    def release(self, client: Client) -> None:
        self.parked.pop(client, None)
        super().release(client)

    def whereabouts(self, client: Client) -> Scope | None:
        return self.parked.get(client, client.scope)

    def transform_audience(self, sender: Client) -> list[Client]:
        return [peer for peer in self.peers(sender) if self.relevant(sender.scope, self.whereabouts(peer))]

    def npc_is_relevant(self, npc: Packet, recipient: Client) -> bool:
        return self.relevant(self.scope_of(npc), self.whereabouts(recipient))

    def in_reach(self, sender: Client, target: Client) -> bool:
        return super().in_reach(sender, target) and self.relevant(sender.scope, self.whereabouts(target))

    def catch_up(self, client: Client, joined: bool) -> None:
        for player, scope in self.parked.items():
            player.scope = scope
        super().catch_up(client, joined)
        for player in self.parked:
            player.scope = None


@fault("INT-3", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class ParkedPlayerWakesWithoutScope(ParkedPlayers):
    """Waking a player parked after 20 s of silence leaves its scope for the waking packet to set. If that
    is no transform, the player has none and is sent everyone's transforms."""

    def wake(self, client: Client) -> None:
        del self.parked[client]


class CompactedScopeTable(Relay):
    """Routes transforms by a table of scopes. Every 15 s a compact copy is begun, and a second later it
    takes over, with the moves made meanwhile replayed onto it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.table: dict[Client, Scope | None] = {}
        self.journal: dict[Client, Scope | None] = {}
        self.call_every(15, self.begin_compaction)

    def begin_compaction(self) -> None:
        copy = {client: scope for client, scope in self.table.items() if not client.closed}
        self.journal = {}
        self.call_at(self.now + 1, lambda: self.finish_compaction(copy))

    def finish_compaction(self, copy: dict[Client, Scope | None]) -> None:
        self.table = copy | self.journal

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.table[client] = self.journal[client] = client.scope

    def transform_audience(self, sender: Client) -> list[Client]:
        return [peer for peer in self.peers(sender) if self.relevant(sender.scope, self.table.get(peer))]


@fault("INT-5", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class CompactionUndoesMovesMadeMeanwhile(CompactedScopeTable):
    """The scope table's compact copy, begun every 15 s, wins over the journal of the second that it takes.
    A player that moved in that second receives as if at its old place until it moves again."""

    def finish_compaction(self, copy: dict[Client, Scope | None]) -> None:
        self.table = self.journal | copy
