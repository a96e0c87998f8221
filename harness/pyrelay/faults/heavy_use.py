"""Wear: bugs that show only after one process has seen much use. Each fault follows its legal twin."""
from __future__ import annotations

import itertools
import mmap
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

from ..model import Client, Malformed, Packet, Rejected, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


class QuarantinedIds(Relay):
    """A freed id is used again once 150 more have been freed. Combat sequences are kept by id."""

    QUARANTINE = 150

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.quarantine: deque[int] = deque()
        self.sequences: dict[int, int | None] = {}

    def new_id(self) -> int:
        return self.recycle_id() if len(self.quarantine) > self.QUARANTINE else super().new_id()

    def recycle_id(self) -> int:
        player_id = self.quarantine.popleft()
        self.sequences.pop(player_id, None)
        return player_id

    def release(self, client: Client) -> None:
        self.clients.pop(client.id, None)
        self.players.pop(client.id, None)
        self.quarantine.append(client.id)

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        sender.sequence = self.sequences.get(sender.id)
        return super().is_new_hit(sender, hit)

    def record_hit(self, sender: Client, hit: Packet) -> None:
        self.sequences[sender.id] = hit["sequence"]


@fault("CMB-4", origin=Origin.FOURTH_PRODUCTION_SET)
class IdLeavesQuarantineWithOldSequence(QuarantinedIds):
    """An id that comes round again, after 150 leaves, still has its last holder's combat sequence, so the
    new holder's first hits are taken for old."""

    def recycle_id(self) -> int:
        return self.quarantine.popleft()


@fault("HST-4", origin=Origin.FOURTH_PRODUCTION_SET)
class SuccessionByAgeOnceIdsComeRound(QuarantinedIds):
    """The oldest connection is taken to have the lowest id. That holds until ids are used again, after 150
    leaves."""

    def successor(self) -> Client | None:
        return next((client for client in self.clients.values() if client.active), None)


class InternedCells(Relay):
    """Scopes hold a token for their cell. The table of tokens forgets the cells least recently named."""

    TABLE_SIZE = 512

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.cell_tokens: OrderedDict[int, int] = OrderedDict()
        self.new_tokens = itertools.count(1)

    def is_pinned(self, token: int) -> bool:
        return any(player.scope and player.scope.cell == token for player in self.players.values())

    def intern_cell(self, cell: int) -> int:
        if cell in self.cell_tokens:
            self.cell_tokens.move_to_end(cell)
        else:
            if len(self.cell_tokens) >= self.TABLE_SIZE + self.settings.max_players:
                oldest = next(old for old, token in self.cell_tokens.items() if not self.is_pinned(token))
                del self.cell_tokens[oldest]
            self.cell_tokens[cell] = next(self.new_tokens)
        return self.cell_tokens[cell]

    def scope_of(self, located: Packet) -> Scope:
        scope = super().scope_of(located)
        return scope._replace(cell=self.intern_cell(scope.cell))


@fault("INT-1", origin=Origin.FOURTH_PRODUCTION_SET)
class OccupiedCellFallsOutOfTokenTable(InternedCells):
    """A cell is forgotten although a player stands still in it. After some 530 other cells have been named
    it gets a new token, and that player no longer sees those who come in."""

    def is_pinned(self, token: int) -> bool:
        return False


class ReceiveArena(Relay):
    """Each connection is read into an arena of 2 MiB. At its end, the unfinished line moves to the front."""

    ARENA = 2 << 20

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.arenas: defaultdict[Client, mmap.mmap] = defaultdict(lambda: mmap.mmap(-1, self.ARENA))

    def unfinished(self, arena: mmap.mmap, length: int) -> bytes:
        return arena[self.ARENA - length:self.ARENA]

    def on_data(self, client: Client, data: bytes) -> None:
        arena = self.arenas[client]
        room = self.ARENA - arena.tell()
        arena.write(data[:room])
        super().on_data(client, data[:room])
        if len(data) >= room and not client.closed:
            client.inbox = self.unfinished(arena, len(client.inbox))
            arena.seek(0)
            arena.write(client.inbox + data[room:])
            if client.paused:
                client.inbox += data[room:]
            else:
                super().on_data(client, data[room:])

    def on_leave(self, client: Client) -> None:
        self.arenas.pop(client, None)
        super().on_leave(client)


@fault("FRM-1", origin=Origin.FOURTH_PRODUCTION_SET)
class ArenaRewindCopiesFromWrongEnd(ReceiveArena):
    """The read position is reset before the unfinished line is copied, so the copy is of the arena's first
    bytes. The packet that straddles each 2 MiB of a connection is lost or garbled."""

    def unfinished(self, arena: mmap.mmap, length: int) -> bytes:
        return arena[:length]


class StrikeCount(Relay):
    """A client is closed at its 250th malformed packet (O-1)."""

    STRIKES = 250

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.strikes: Counter[Client] = Counter()

    def is_strike(self, rejection: Rejected) -> bool:
        return isinstance(rejection, Malformed)

    def on_rejected(self, client: Client, rejection: Rejected) -> None:
        super().on_rejected(client, rejection)
        if not client.closed and self.is_strike(rejection):
            self.strikes[client] += 1
            if self.strikes[client] >= self.STRIKES:
                self.end_session(client, "malformed_packet")

    def on_leave(self, client: Client) -> None:
        self.strikes.pop(client, None)
        super().on_leave(client)


@fault("SES-13", origin=Origin.FOURTH_PRODUCTION_SET)
class NotBeingHostEarnsStrikes(StrikeCount):
    """Host-only packets from another client count as malformed, so the 250th of a session closes it."""

    def is_strike(self, rejection: Rejected) -> bool:
        return super().is_strike(rejection) or str(rejection) == "not the host"


class PooledHitRecords(Relay):
    """A hit is worked on in a record from a fixed pool, and is dropped if there is none to be had."""

    POOL = 384

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.spare_records: list[Packet] = [{} for _ in range(self.POOL)]
        self.target_missed = False

    def may_hit(self, sender: Client, target: Client) -> bool:
        allowed = super().may_hit(sender, target)
        self.target_missed = not allowed
        return allowed

    def find_target(self, player_id: int) -> Client | None:
        target = super().find_target(player_id)
        self.target_missed = target is None
        return target

    def on_hit(self, client: Client, packet: Packet) -> None:
        if not self.spare_records:
            raise Rejected("busy")
        record = self.spare_records.pop()
        record.update(packet)
        self.target_missed = False
        try:
            super().on_hit(client, record)
        finally:
            self.return_record(record)

    def return_record(self, record: Packet) -> None:
        record.clear()
        self.spare_records.append(record)


@fault("CMB-1", origin=Origin.FOURTH_PRODUCTION_SET)
class MissedHitsDrainRecordPool(PooledHitRecords):
    """The early return for a target that is gone or out of reach keeps the record. After 384 such hits,
    from any clients, nobody's hits are forwarded."""

    def return_record(self, record: Packet) -> None:
        if not self.target_missed:
            super().return_record(record)


class TransformSerials(Relay):
    """Transforms carry a 10-bit serial inside the relay, and a peer is sent only those that are ahead of
    the last one that it got, as on a sequenced channel."""

    SERIALS = 1 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.serials: Counter[Client] = Counter()
        self.last_serials: defaultdict[Client, dict[Client, int]] = defaultdict(dict)  # by sender and peer

    def forget_absent(self, marks: dict[Client, int], audience: list[Client]) -> None:
        for peer in marks.keys() - audience:
            del marks[peer]

    def transform_audience(self, sender: Client) -> list[Client]:
        serial = self.serials[sender] = (self.serials[sender] + 1) % self.SERIALS
        audience, marks = super().transform_audience(sender), self.last_serials[sender]
        self.forget_absent(marks, audience)
        audience = [peer for peer in audience
                    if 0 < (serial - marks.get(peer, serial - 1)) % self.SERIALS < self.SERIALS // 2]
        marks.update(dict.fromkeys(audience, serial))
        return audience

    def release(self, client: Client) -> None:
        super().release(client)
        self.serials.pop(client, None)
        self.last_serials.pop(client, None)
        for marks in self.last_serials.values():
            marks.pop(client, None)


@fault("TRN-1", origin=Origin.FOURTH_PRODUCTION_SET)
class LongAbsenceMakesSerialsLookOld(TransformSerials):
    """A peer's last serial is kept while it is out of sight. If the two meet again after 511 to 1,023 of the
    sender's transforms, the new ones look old and are dropped until the serial has come round."""

    def forget_absent(self, marks: dict[Client, int], audience: list[Client]) -> None:
        pass


class CompactedRoster(Relay):
    """Players are appended to a roster, and a leaver leaves a hole. At 100 holes it is compacted."""

    HOLES = 100

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.roster: list[Client | None] = []
        self.rows: dict[Client, int] = {}

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.rows[client] = len(self.roster)
        self.roster.append(client)

    def peers(self, sender: Client) -> list[Client]:
        own_row = self.rows.get(sender)
        return [player for row, player in enumerate(self.roster) if player and row != own_row]

    def release(self, client: Client) -> None:
        super().release(client)
        if self.rows.pop(client, None) is not None:
            self.roster[self.roster.index(client)] = None
            if len(self.roster) - len(self.rows) >= self.HOLES:
                self.compact()

    def compact(self) -> None:
        self.roster = [player for player in self.roster if player]
        self.rows = {player: row for row, player in enumerate(self.roster) if player}


@fault("TRN-1", origin=Origin.FOURTH_PRODUCTION_SET)
class RosterCompactionKeepsOldRows(CompactedRoster):
    """Players that move up when the roster is compacted, at the 100th leave, keep their old row numbers.
    They get their own packets back, and whoever has that row now gets none of them."""

    def compact(self) -> None:
        self.roster = [player for player in self.roster if player]


class HandshakeGauge(Relay):
    """A gauge counts the connections that are pending, and no more than 200 are let in."""

    HANDSHAKES = 200
    handshakes = 0

    def has_room_for_pending(self) -> bool:
        return self.handshakes < self.HANDSHAKES and super().has_room_for_pending()

    def new_id(self) -> int:
        self.handshakes += 1
        return super().new_id()

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.handshakes -= 1

    def release(self, client: Client) -> None:
        super().release(client)
        if not client.active:
            self.on_handshake_abandoned(client)

    def on_handshake_abandoned(self, client: Client) -> None:
        self.handshakes -= 1


@fault("SES-1", origin=Origin.FOURTH_PRODUCTION_SET)
class EarlyHangUpsFillHandshakeGauge(HandshakeGauge):
    """The gauge falls on activation and on the handshake timeout, but not when a pending connection ends
    sooner. After 200 probes or refusals for a full relay, nobody is welcomed."""

    def on_handshake_abandoned(self, client: Client) -> None:
        if self.now >= self.deadline(client):
            super().on_handshake_abandoned(client)


class ValidatedNpcRing(Relay):
    """NPCs that stand still repeat their entries, so the last 4,096 that were validated are kept, in a ring
    with an index. Only short entries of plain values are kept."""

    RING = 4096
    LONGEST_KEY = 512

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.npc_ring: dict[int, tuple[str, Packet]] = {}
        self.npc_index: dict[str, int] = {}
        self.ring_places = itertools.cycle(range(self.RING))

    def clean_npc(self, entry: Any) -> Packet:
        plain = isinstance(entry, dict) and {str, int, float, bool}.issuperset(map(type, entry.values()))
        if not plain or len(key := repr(entry)) > self.LONGEST_KEY:
            return super().clean_npc(entry)
        if key not in self.npc_index:
            clean = super().clean_npc(entry)
            place = next(self.ring_places)
            if place in self.npc_ring:
                self.on_overwritten(self.npc_ring[place][0])
            self.npc_ring[place], self.npc_index[key] = (key, clean), place
        return dict(self.npc_ring[self.npc_index[key]][1])

    def on_overwritten(self, key: str) -> None:
        del self.npc_index[key]


@fault("NPC-2", origin=Origin.FOURTH_PRODUCTION_SET)
class StillNpcReadsOverwrittenRingPlace(ValidatedNpcRing):
    """An entry stays in the index when its place in the ring is overwritten. After 4,096 other entries, an
    NPC that has not moved is forwarded as some other entry."""

    def on_overwritten(self, key: str) -> None:
        pass
