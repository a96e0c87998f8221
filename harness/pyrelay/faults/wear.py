"""Mistakes that show only after many joins, packets, bytes or rejections in one process."""
from __future__ import annotations

from ..meters import Meter
from ..model import Client, Packet, Rejected, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


class ReceiveRing(Relay):
    """Passes each connection's bytes through a ring on their way to the line splitter."""

    RING = 256 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rings: dict[Client, tuple[bytearray, int]] = {}

    def on_data(self, client: Client, data: bytes) -> None:
        if client.closed:
            return
        ring, start = self.rings.get(client) or (bytearray(self.RING), 0)
        before_end = min(len(data), self.RING - start)
        ring[start:start + before_end] = data[:before_end]
        ring[:len(data) - before_end] = data[before_end:]
        self.rings[client] = ring, (start + len(data)) % self.RING
        super().on_data(client, self.unread(ring, start, len(data)))

    def unread(self, ring: bytearray, start: int, length: int) -> bytes:
        return bytes(ring[start:start + length] + ring[:max(0, start + length - self.RING)])

    def on_leave(self, client: Client) -> None:
        self.rings.pop(client, None)
        super().on_leave(client)


@fault("FRM-1", origin=Origin.PRODUCTION_SET)
class ReadAcrossRingEndLosesTail(ReceiveRing):
    """Takes the unread bytes as one slice. Once in every 256 KiB of a connection, a read wraps round the end
    of the ring and loses its second part, and packets with it."""

    def unread(self, ring: bytearray, start: int, length: int) -> bytes:
        return bytes(ring[start:start + length])


class ByteSizedIds(Relay):
    """Numbers connections from 1 to 255 and round again, passing over the ids that are in use (O-4)."""

    LAST_ID = 255
    latest_id = 0

    def has_room_for_pending(self) -> bool:
        return len(self.clients) < self.LAST_ID and super().has_room_for_pending()

    def new_id(self) -> int:
        while True:
            self.latest_id = self.latest_id % self.LAST_ID + 1
            if self.is_free(self.latest_id):
                return self.latest_id

    def is_free(self, player_id: int) -> bool:
        return player_id not in self.clients


@fault("SES-1", origin=Origin.PRODUCTION_SET)
class WrappedIdIsStillInUse(ByteSizedIds):
    """Takes whoever had an id 255 connections ago to be gone, so a newcomer gets a long-stayer's id."""

    def is_free(self, player_id: int) -> bool:
        return True


class StampRing(Meter):
    """A sliding window: a packet passes if the stamp that it would overwrite is a second old."""

    def __init__(self, rate: int, modulus: int) -> None:
        super().__init__(rate)
        self.stamps = [float("-inf")] * rate
        self.modulus = modulus
        self.count = 0

    def take(self, now: float) -> bool:
        if now - self.stamps[self.count % self.rate] < 1:
            return False
        self.stamps[self.count % self.rate] = now
        self.count = (self.count + 1) % self.modulus
        return True

    def refund(self) -> None:
        self.count = (self.count - 1) % self.modulus
        self.stamps[self.count % self.rate] = float("-inf")


class StampRingLimiter(Relay):
    """Meters each client with a ring of the times of its last 120 packets."""

    def new_meter(self) -> Meter:
        return StampRing(self.RATE, modulus=self.RATE)


@fault("LIM-4", waits=True, origin=Origin.PRODUCTION_SET)
class StampCounterWrapsMidRing(StampRingLimiter):
    """Indexes the ring with a free-running byte, and 256 is no multiple of 120. At each wrap the limiter
    meets a stamp only 16 packets old, and drops everything until that is a second old."""

    def new_meter(self) -> Meter:
        return StampRing(self.RATE, modulus=256)


class ChargedOutboxes(Relay):
    """Charges a client for its queued lines, bookkeeping included, and closes it over a budget (O-21)."""

    BUDGET = 2 << 20
    LINE_OVERHEAD = 128

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.charges: dict[Client, int] = {}

    def cost(self, size: int, lines: int) -> int:
        return size + lines * self.LINE_OVERHEAD

    def credit(self, size: int, lines: int) -> int:
        return self.cost(size, lines)

    def write(self, client: Client, data: bytes) -> None:
        self.charges[client] = self.charges.get(client, 0) + self.cost(len(data), data.count(b"\n"))
        super().write(client, data)

    def push(self, client: Client) -> None:
        try:
            sent = client.sock.send(client.outbox)
        except BlockingIOError:
            return
        except OSError:
            sent = len(client.outbox)  # `read` finds the peer gone
        credit = self.credit(sent, client.outbox.count(b"\n", 0, sent))
        self.charges[client] = self.charges.get(client, 0) - credit
        del client.outbox[:sent]

    def flush(self, client: Client) -> None:
        super().flush(client)
        if self.charges.get(client, 0) > self.BUDGET:
            self.on_backlog(client)

    def on_leave(self, client: Client) -> None:
        self.charges.pop(client, None)
        super().on_leave(client)


@fault("SES-13", waits=True, origin=Origin.PRODUCTION_SET)
class LineOverheadIsNeverCredited(ChargedOutboxes):
    """Credits only the bytes that were sent, so each line's overhead stays on the account. After 16,384
    packets, a client that has read them all is closed for its backlog."""

    def credit(self, size: int, lines: int) -> int:
        return size


class PooledDocuments(Relay):
    """Bounds the parser's memory: each line borrows one of a fixed pool of documents while it is handled."""

    free_documents = 512

    def on_line(self, client: Client, line: bytes) -> None:
        if line in (b"", b"\r"):
            super().on_line(client, line)
        elif self.free_documents:
            self.free_documents -= 1
            try:
                self.on_packet(client, self.decode(line))
            except Rejected as rejection:
                self.abandon_document()
                self.on_rejected(client, rejection)
            else:
                self.free_documents += 1

    def abandon_document(self) -> None:
        self.free_documents += 1


@fault("FRM-9", waits=True, origin=Origin.PRODUCTION_SET)
class RejectionLeaksItsDocument(PooledDocuments):
    """Returns a document to the pool only when its packet was accepted. After 512 rejections, such as hits
    on a target out of reach, nobody's lines are parsed any more."""

    def abandon_document(self) -> None:
        pass


class NumberedCells(Relay):
    """Gives players' cells small numbers for comparison, and starts the numbering again when it is full."""

    NUMBERS = 1024

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.cell_numbers: dict[int, int] = {}
        self.rooms: dict[Client, int] = {}

    def number_of(self, cell: int) -> int:
        return self.cell_numbers.setdefault(cell, len(self.cell_numbers))

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        if client.scope:
            if len(self.cell_numbers) >= self.NUMBERS and client.scope.cell not in self.cell_numbers:
                self.cell_numbers.clear()
                self.renumber_players()
            self.rooms[client] = self.number_of(client.scope.cell)

    def renumber_players(self) -> None:
        self.rooms = {player: self.number_of(player.scope.cell)
                      for player in self.players.values() if player.scope}

    def outdoors_together(self, a: Scope, b: Scope) -> bool:
        return self.same_worldspace(a, b) and self.in_range(a, b)

    def transform_audience(self, sender: Client) -> list[Client]:
        return [peer for peer in self.peers(sender)
                if sender.scope is None or peer.scope is None or self.rooms[sender] == self.rooms[peer]
                or self.outdoors_together(sender.scope, peer.scope)]

    def release(self, client: Client) -> None:
        self.rooms.pop(client, None)
        super().release(client)


@fault("INT-1", waits=True, origin=Origin.PRODUCTION_SET)
class RenumberingForgetsStandingPlayers(NumberedCells):
    """Leaves players their old numbers when the numbering restarts, after 1,024 cells. Until it next sends
    a transform, a player misses those of its own cell and may get another's."""

    def renumber_players(self) -> None:
        pass


class SequenceLedger(Relay):
    """Opens a record of the last hit sequence at each activation, and makes room only when it has to."""

    RECORDS = 64

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.ledger: dict[Client, int | None] = {}

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        if len(self.ledger) >= max(self.RECORDS, self.settings.max_players):
            del self.ledger[self.record_to_evict()]
        self.ledger[client] = None

    def record_to_evict(self) -> Client:
        return next(owner for owner in self.ledger if owner.closed)

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        sender.sequence = self.ledger.get(sender)
        return super().is_new_hit(sender, hit)

    def record_hit(self, sender: Client, hit: Packet) -> None:
        if sender in self.ledger:
            self.ledger[sender] = hit["sequence"]


@fault("CMB-3", origin=Origin.PRODUCTION_SET)
class LedgerEvictsLongStayer(SequenceLedger):
    """Evicts the oldest record without asking whether its owner has left. Once 64 others have joined after
    a player, its repeated and old hits are forwarded."""

    def record_to_evict(self) -> Client:
        return next(iter(self.ledger))


class ProbedTargetTable(Relay):
    """Finds a hit's target in a hash table with linear probing, whose home bucket is the id's low bits."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.buckets: list[Client | None] = [None] * max(32, 2 * settings.max_players)

    def bucket_of(self, player_id: int) -> int:
        """The bucket that holds the id, or else the empty one that ends its run."""
        index = player_id % len(self.buckets)
        while (holder := self.buckets[index]) and holder.id != player_id:
            index = (index + 1) % len(self.buckets)
        return index

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.buckets[self.bucket_of(client.id)] = client

    def find_target(self, player_id: int) -> Client | None:
        return self.buckets[self.bucket_of(player_id)]

    def release(self, client: Client) -> None:
        if client in self.buckets:
            index = self.buckets.index(client)
            self.buckets[index] = None
            self.close_gap(index)
        super().release(client)

    def close_gap(self, index: int) -> None:
        while follower := self.buckets[index := (index + 1) % len(self.buckets)]:
            self.buckets[index] = None
            self.buckets[self.bucket_of(follower.id)] = follower


@fault("CMB-1", origin=Origin.PRODUCTION_SET)
class LeaverBreaksProbeRun(ProbedTargetTable):
    """Just empties a leaver's bucket, which does no harm until ids have gone round the table. Then a player
    that had collided with the leaver is no longer found, and cannot be hit."""

    def close_gap(self, index: int) -> None:
        pass


class SweptRoster(Relay):
    """Appends players to a roster, knows the host by its row, and sweeps leavers out 32 at a time."""

    SWEEP_AT = 32

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.roster: list[Client] = []
        self.host_row: int | None = None

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.roster.append(client)
        self.note_host_row()

    def note_host_row(self) -> None:
        self.host_row = self.roster.index(self.host) if self.host else None

    def on_leave(self, client: Client) -> None:
        super().on_leave(client)
        self.note_host_row()
        if len(self.roster) - len(self.players) >= self.SWEEP_AT:
            self.sweep()
            row = self.host_row
            self.host = self.roster[row] if row is not None and row < len(self.roster) else None

    def sweep(self) -> None:
        self.roster = [player for player in self.roster if not player.closed]
        self.note_host_row()


@fault("HST-5", origin=Origin.PRODUCTION_SET)
class SweepShiftsHostRow(SweptRoster):
    """Keeps the host's row number across a sweep. That holds for the first host, in row 0; a later one
    silently loses its role at the 32nd leave, to another player or to the next newcomer."""

    def sweep(self) -> None:
        self.roster = [player for player in self.roster if not player.closed]


class NpcRegister(Relay):
    """Keeps the latest entry of up to 1,024 NPCs, and forwards the entries that it has registered."""

    CAPACITY = 1024

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.register: dict[str, Packet] = {}  # by sourceFormId, least recently seen first

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        super().publish_npc_state(sender, {**clean, "npcs": [n for n in clean["npcs"] if self.enrol(n)]})

    def enrol(self, npc: Packet) -> bool:
        self.register.pop(npc["sourceFormId"], None)
        if len(self.register) >= self.CAPACITY:
            if (spare := self.spare_record()) is None:
                return False
            del self.register[spare]
        self.register[npc["sourceFormId"]] = npc
        return True

    def spare_record(self) -> str | None:
        return next(iter(self.register))


@fault("NPC-2", origin=Origin.PRODUCTION_SET)
class OnlyDeadNpcsLeaveRegister(NpcRegister):
    """Reclaims only the records of dead NPCs, not of those that the host has left behind. Once 1,024 have
    been seen, new NPCs are missing from every snapshot."""

    def spare_record(self) -> str | None:
        return next((form_id for form_id, npc in self.register.items() if npc.get("isDead")), None)
