"""Wear: faults that show only after a relay has seen much use. Each derives from its legal twin."""
from __future__ import annotations

from collections import OrderedDict, deque

from ..model import MAX_LINE, Client, Packet, Rejected, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


class ProbedTargetTable(Relay):
    """Targets are looked up in an open-addressed table, by id modulo its size."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.buckets: list[Client | None] = [None] * max(128, 2 * settings.max_players)

    def bucket_of(self, player_id: int) -> int:
        """The bucket that holds the id, or the empty one that ends its probe."""
        index = player_id % len(self.buckets)
        while (player := self.buckets[index]) and player.id != player_id:
            index = (index + 1) % len(self.buckets)
        return index

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.buckets[self.bucket_of(client.id)] = client

    def find_target(self, player_id: int) -> Client | None:
        player = self.buckets[self.bucket_of(player_id)]
        return player if player and not player.closed else None

    def release(self, client: Client) -> None:
        if client.active:
            index = self.bucket_of(client.id)
            self.buckets[index] = None
            self.close_gap(index)
        super().release(client)

    def close_gap(self, index: int) -> None:
        while player := self.buckets[index := (index + 1) % len(self.buckets)]:
            self.buckets[index] = None
            self.buckets[self.bucket_of(player.id)] = player


@fault("CMB-1", origin=Origin.THIRD_PRODUCTION_SET)
class LeaverCutsTargetProbeChain(ProbedTargetTable):
    """A leaver's bucket is just emptied. Once ids have gone round the table, a player who collided with a
    veteran can't be hit after that veteran leaves."""

    def close_gap(self, index: int) -> None:
        pass


class CombatRecord:
    sequence = 0


class RotatingCombatRecords(Relay):
    """Combat state lives in preallocated records, of which the longest unused is handed out first."""

    RECORDS = 192

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.spare_records = deque(CombatRecord() for _ in range(max(self.RECORDS, settings.max_players)))
        self.records: dict[Client, CombatRecord] = {}

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.records[client] = self.take_record()

    def take_record(self) -> CombatRecord:
        record = self.spare_records.popleft()
        record.sequence = 0
        return record

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        return bool(hit["sequence"] > self.records[sender].sequence)

    def record_hit(self, sender: Client, hit: Packet) -> None:
        self.records[sender].sequence = hit["sequence"]

    def release(self, client: Client) -> None:
        if client in self.records:
            self.spare_records.append(self.records.pop(client))
        super().release(client)


@fault("CMB-4", origin=Origin.THIRD_PRODUCTION_SET)
class SecondLapCombatRecordKeepsSequence(RotatingCombatRecords):
    """Records are zeroed only at start-up. After 192 joins, a newcomer inherits the sequence of a player who
    left long ago, and its first hits are taken for old."""

    def take_record(self) -> CombatRecord:
        return self.spare_records.popleft()


class InternedCells(Relay):
    """A player's scope holds a small handle for its cell. The least recently named cell gives its up."""

    HANDLES = 1024

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.handles: OrderedDict[int, int] = OrderedDict()  # by cell

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        if client.scope:
            scope, client.scope = client.scope, None
            client.scope = scope._replace(cell=self.intern(scope.cell))

    def intern(self, cell: int) -> int:
        if cell not in self.handles:
            full = len(self.handles) >= max(self.HANDLES, self.settings.max_players)
            self.handles[cell] = self.handles.pop(self.cell_to_evict()) if full else len(self.handles)
        self.handles.move_to_end(cell)
        return self.handles[cell]

    def cell_to_evict(self) -> int:
        occupied = {player.scope.cell for player in self.players.values() if player.scope}
        return next(cell for cell, handle in self.handles.items() if handle not in occupied)

    def npc_is_relevant(self, npc: Packet, recipient: Client) -> bool:
        scope: Scope = self.scope_of(npc)
        return self.relevant(scope._replace(cell=self.handles.get(scope.cell, -1)), recipient.scope)


@fault("INT-1", origin=Origin.THIRD_PRODUCTION_SET)
class OccupiedCellLosesItsHandle(InternedCells):
    """Eviction doesn't ask whether anyone is in the cell. A player who stands still while others pass through
    1,024 cells stops seeing its own cell, and sees a strange one."""

    def cell_to_evict(self) -> int:
        return next(iter(self.handles))


class InputArena(Relay):
    """Reads are laid end to end in a per-connection arena, which is rewound when a full read might not fit.
    Only the write position and the unfinished line are kept here."""

    ARENA = 2 << 20

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.positions: dict[Client, int] = {}

    def on_data(self, client: Client, data: bytes) -> None:
        position = self.positions.get(client, 0)
        if position + MAX_LINE > self.ARENA:
            client.inbox = self.carry_over(client.inbox)
            position = len(client.inbox)
        if not client.closed:
            self.positions[client] = position + len(data)
        super().on_data(client, data)

    def carry_over(self, unfinished: bytes) -> bytes:
        return unfinished

    def on_leave(self, client: Client) -> None:
        self.positions.pop(client, None)
        super().on_leave(client)


@fault("FRM-1", origin=Origin.THIRD_PRODUCTION_SET)
class ArenaRewindLosesUnfinishedLine(InputArena):
    """Rewinding the input arena doesn't move the unfinished line to its start. About every 2 MiB of one
    connection, a packet that is cut across two reads at that point is lost."""

    def carry_over(self, unfinished: bytes) -> bytes:
        return b""


class PooledHitEvents(Relay):
    """A hit needs an event from a fixed pool while it is being handled."""

    free_events = 400

    def on_hit(self, client: Client, packet: Packet) -> None:
        self.clean_hit(packet)
        if not self.free_events:
            raise Rejected("no free event")
        self.free_events -= 1
        self.run_event(client, packet)

    def run_event(self, client: Client, packet: Packet) -> None:
        try:
            super().on_hit(client, packet)
        finally:
            self.free_events += 1


@fault("CMB-1", origin=Origin.THIRD_PRODUCTION_SET)
class RefusedHitsDrainEventPool(PooledHitEvents):
    """A hit that is rejected for its sequence or target never returns its event. After 400 of those, from
    anyone, no hit is forwarded again."""

    def run_event(self, client: Client, packet: Packet) -> None:
        Relay.on_hit(self, client, packet)
        self.free_events += 1


class CappedAuthorityLog(Relay):
    """Packets that only the host may send are logged when others send them, up to a cap."""

    LOG_LINES = 300

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.authority_log: list[tuple[int, str]] = []

    def require_host(self, client: Client, kind: str) -> None:
        if client is not self.host:
            if len(self.authority_log) < self.LOG_LINES:
                self.authority_log.append((client.id, kind))
            raise Rejected("not the host")


@fault("WLD-2", origin=Origin.THIRD_PRODUCTION_SET)
class FullAuthorityLogStopsRejecting(CappedAuthorityLog):
    """The rejection sits inside the test that caps the log. After 300 packets from non-hosts, anyone's
    worldState and npcState are forwarded."""

    def require_host(self, client: Client, kind: str) -> None:
        if client is not self.host and len(self.authority_log) < self.LOG_LINES:
            self.authority_log.append((client.id, kind))
            raise Rejected("not the host")


class SerialStampedTransforms(Relay):
    """Transforms get a relay-wide serial. As on an unordered transport, a sender's stale ones are dropped."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.serial = 0
        self.published: dict[Client, int] = {}

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        self.serial += 1
        if sender not in self.published or self.is_later(self.serial, self.published[sender]):
            self.published[sender] = self.serial
            super().publish_transform(sender, clean)

    def is_later(self, serial: int, last: int) -> bool:
        return serial > last

    def release(self, client: Client) -> None:
        self.published.pop(client, None)
        super().release(client)


@fault("TRN-1", origin=Origin.THIRD_PRODUCTION_SET)
class QuietPlayerFallsHalfASerialLapBehind(SerialStampedTransforms):
    """Serials are compared in 13 bits, as if each sender had its own. A player who stands still while others
    send 4,096 transforms has its next ones dropped as stale, until the serial comes round."""

    def is_later(self, serial: int, last: int) -> bool:
        return 0 < (serial - last) % 8192 < 4096


class ByteSizedIds(Relay):
    """Ids go round from 1 to 255, skipping those in use. Larger ones are given only when all are taken."""

    LAST_ID = 255
    cursor = 0

    def advance(self) -> None:
        self.cursor = self.cursor % self.LAST_ID + 1

    def new_id(self) -> int:
        if len(self.clients) >= self.LAST_ID:
            return max(self.clients) + 1
        self.advance()
        self.skip_ids_in_use()
        return self.cursor

    def skip_ids_in_use(self) -> None:
        while self.cursor in self.clients:
            self.advance()


@fault("SES-1", origin=Origin.THIRD_PRODUCTION_SET)
class WrappedIdSkipsOnlyOneVeteran(ByteSizedIds):
    """An id in use is skipped with `if` instead of `while`. After 255 connections, where two veterans have
    neighbouring ids, a newcomer is given the second."""

    def skip_ids_in_use(self) -> None:
        if self.cursor in self.clients:
            self.advance()


@fault("HST-4", origin=Origin.THIRD_PRODUCTION_SET)
class SeniorityPicksHostAfterIdsWrap(ByteSizedIds):
    """The successor is the player who connected first, on the assumption that ids only rise. After 255
    connections, a later one can have a lower id and is passed over."""

    def successor(self) -> Client | None:
        return next((client for client in self.clients.values() if client.active), None)


class OutputLedger(Relay):
    """A running count of each client's unsent bytes decides when it is too far behind."""

    ALLOWANCE = 6 << 20

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.unsent: dict[Client, int] = {}

    def write(self, client: Client, data: bytes) -> None:
        before = len(client.outbox)
        super().write(client, data)
        self.unsent[client] = self.unsent.get(client, 0) + len(client.outbox) - before

    def flush(self, client: Client) -> None:
        before = len(client.outbox)
        super().flush(client)
        if not client.closed:
            self.credit(client, before - len(client.outbox))
            if self.unsent.get(client, 0) > self.ALLOWANCE:
                self.end_session(client, "backlog")

    def credit(self, client: Client, sent: int) -> None:
        self.unsent[client] = max(0, self.unsent.get(client, 0) - sent)

    def on_leave(self, client: Client) -> None:
        self.unsent.pop(client, None)
        super().on_leave(client)


@fault("SES-13", origin=Origin.THIRD_PRODUCTION_SET)
class CompleteWritesNeverCreditLedger(OutputLedger):
    """Sent bytes are taken off the count only after a short write. A client that keeps up is closed as too
    far behind once it has received 6 MiB."""

    def credit(self, client: Client, sent: int) -> None:
        if client.outbox:
            super().credit(client, sent)
