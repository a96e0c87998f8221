"""Mistakes that show only with a full house, players spread over the map, or large snapshots."""
from __future__ import annotations

import itertools
import math
from collections.abc import Iterator

from ..model import GAMEPLAY_TYPES, Client, Packet, Rejected, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


class PackedSectorGrid(Relay):
    """Files each player under a sector as wide as the radius, and measures only in the nine around it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.sectors: dict[Client, int] = {}

    def sector_key(self, scope: Scope, east: int = 0, north: int = 0) -> int:
        column, row = int(scope.x // self.INTEREST_RADIUS), int(scope.y // self.INTEREST_RADIUS)
        return ((column + east) & 0xFFFF) << 16 | (row + north) & 0xFFFF

    def keys_around(self, scope: Scope) -> set[int]:
        return {self.sector_key(scope, east, north) for east in (-1, 0, 1) for north in (-1, 0, 1)}

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        if client.scope:
            self.sectors[client] = self.sector_key(client.scope)

    def transform_audience(self, sender: Client) -> list[Client]:
        here = sender.scope
        if not here:
            return self.peers(sender)
        around = self.keys_around(here)
        return [peer for peer in self.peers(sender)
                if not peer.scope or self.same_cell(here, peer.scope)
                or self.sectors[peer] in around and self.relevant(here, peer.scope)]

    def release(self, client: Client) -> None:
        self.sectors.pop(client, None)
        super().release(client)


@fault("INT-2", origin=Origin.PRODUCTION_SET)
class SectorRowCarriesIntoColumn(PackedSectorGrid):
    """Finds the neighbouring sectors by adding to the packed key. Between rows -1 and 0 the sum carries
    into the column, so some peers that are diagonally across the X axis are not found."""

    def keys_around(self, scope: Scope) -> set[int]:
        key = self.sector_key(scope)
        return {(key + (east << 16) + north) & 0xFFFFFFFF for east in (-1, 0, 1) for north in (-1, 0, 1)}


class Quadrant:
    """A square of the map. It holds players until it is split, and then only its four parts do."""

    def __init__(self, x: float, y: float, half: float) -> None:
        self.x, self.y, self.half = x, y, half
        self.members: dict[Client, Scope] = {}
        self.parts: list[Quadrant] = []

    def near(self, scope: Scope, radius: float) -> Iterator[Client]:
        if max(abs(scope.x - self.x), abs(scope.y - self.y)) <= self.half + radius:
            yield from self.members
            for part in self.parts:
                yield from part.near(scope, radius)


class PlayerQuadtree(Relay):
    """Finds nearby players in a quadtree, whose leaves split when they hold more than eight."""

    LEAF_SIZE = 8

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.root = Quadrant(0, 0, 1 << 24)
        self.leaves: dict[Client, Quadrant] = {}

    def must_split(self, leaf: Quadrant) -> bool:
        return len(leaf.members) > self.LEAF_SIZE and leaf.half > self.INTEREST_RADIUS

    def insert(self, node: Quadrant, client: Client, scope: Scope) -> None:
        while node.parts:
            node = node.parts[2 * (scope.x >= node.x) + (scope.y >= node.y)]
        node.members[client] = scope
        self.leaves[client] = node
        if self.must_split(node):
            half = node.half / 2
            node.parts = [Quadrant(node.x + dx, node.y + dy, half)
                          for dx in (-half, half) for dy in (-half, half)]
            members, node.members = node.members, {}
            for member, place in members.items():
                self.insert(node, member, place)

    def remove(self, client: Client) -> None:
        if leaf := self.leaves.pop(client, None):
            del leaf.members[client]
        if not self.leaves:
            self.root.parts = []

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.remove(client)
        if client.scope and client.scope.worldspace is not None:
            self.insert(self.root, client, client.scope)

    def transform_audience(self, sender: Client) -> list[Client]:
        here = sender.scope
        if not here:
            return self.peers(sender)
        near = set(self.root.near(here, self.INTEREST_RADIUS))
        return [peer for peer in self.peers(sender)
                if not peer.scope or self.same_cell(here, peer.scope)
                or peer in near and self.relevant(here, peer.scope)]

    def release(self, client: Client) -> None:
        self.remove(client)
        super().release(client)


@fault("FRM-9", origin=Origin.PRODUCTION_SET)
class CrowdOnOneMarkerSplitsForever(PlayerQuadtree):
    """Has no smallest leaf. When a ninth player arrives on one fast-travel marker, no split can part them,
    and the stack overflows."""

    def must_split(self, leaf: Quadrant) -> bool:
        return len(leaf.members) > self.LEAF_SIZE


class OdometerVerdicts(Relay):
    """Measures a pair's distance again only when they have walked enough to have crossed the radius."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.odometers: dict[Client, float] = {}
        self.positions: dict[Client, Scope] = {}
        # By sender and peer: the verdict, the distance to the radius, and both odometers at that time.
        self.verdicts: dict[tuple[Client, Client], tuple[bool, float, float, float]] = {}

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        if new := client.scope:
            old = self.positions.get(client, new)
            self.odometers[client] = self.odometers.get(client, 0) + math.hypot(new.x - old.x, new.y - old.y)
            self.positions[client] = new

    def greatest_change(self, first_walked: float, second_walked: float) -> float:
        return first_walked + second_walked

    def is_near(self, sender: Client, peer: Client) -> bool:
        own, other = self.odometers[sender], self.odometers[peer]
        near, slack, own_then, other_then = self.verdicts.get((sender, peer), (False, 0, own, other))
        if self.greatest_change(own - own_then, other - other_then) >= slack:
            a, b = self.positions[sender], self.positions[peer]
            near = self.in_range(a, b)
            slack = abs(math.hypot(a.x - b.x, a.y - b.y) - self.INTEREST_RADIUS) - 1  # 1 covers rounding
            self.verdicts[sender, peer] = near, slack, own, other
        return near

    def transform_audience(self, sender: Client) -> list[Client]:
        here = sender.scope
        return [peer for peer in self.peers(sender)
                if not here or not peer.scope or self.same_cell(here, peer.scope)
                or self.same_worldspace(here, peer.scope) and self.is_near(sender, peer)]

    def release(self, client: Client) -> None:
        self.odometers.pop(client, None)
        self.positions.pop(client, None)
        self.verdicts = {pair: verdict for pair, verdict in self.verdicts.items() if client not in pair}
        super().release(client)


@fault("INT-3", origin=Origin.PRODUCTION_SET)
class TwoWalkersShareOneSlack(OdometerVerdicts):
    """Holds each player's walk against the slack, not their sum. Two who both walk keep the old verdict
    well past the radius."""

    def greatest_change(self, first_walked: float, second_walked: float) -> float:
        return max(first_walked, second_walked)


class ByteCellHandles(Relay):
    """Interns every cell that it sees as a one-byte handle. Handles are recycled in turn, if unoccupied."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.handle_of: dict[int, int] = {}
        self.cell_of: dict[int, int] = {}
        self.handle_ring = itertools.cycle(range(max(256, settings.max_players + 1)))

    def next_handle(self) -> int:
        occupied = {player.scope.cell for player in self.players.values() if player.scope}
        return next(handle for handle in self.handle_ring if handle not in occupied)

    def scope_of(self, located: Packet) -> Scope:
        scope = super().scope_of(located)
        if scope.cell not in self.handle_of:
            handle = self.next_handle()
            if handle in self.cell_of:
                del self.handle_of[self.cell_of[handle]]
            self.handle_of[scope.cell], self.cell_of[handle] = handle, scope.cell
        return scope._replace(cell=self.handle_of[scope.cell])


@fault("INT-1", origin=Origin.PRODUCTION_SET)
class OccupiedCellHandleIsRecycled(ByteCellHandles):
    """Recycles the oldest handle even if a player is still in that cell. Once others have been through
    256 cells, a player who stayed put is parted from its own cell until its next transform."""

    def next_handle(self) -> int:
        return next(self.handle_ring)


class NumberedSeats(Relay):
    """Gives each active client the lowest free seat, from 0."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.seats: dict[Client, int] = {}

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.seats[client] = next(seat for seat in itertools.count() if seat not in self.seats.values())

    def release(self, client: Client) -> None:
        self.seats.pop(client, None)
        super().release(client)


class SeatMaskAudience(NumberedSeats):
    """Holds a transform's audience as a word with one bit for each seat."""

    def seat_bit(self, client: Client) -> int:
        return 1 << self.seats[client]

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        sender.transform = clean
        mask = sum(self.seat_bit(peer) for peer in self.transform_audience(sender))
        mask &= (1 << self.settings.max_players) - 1
        self.forward([player for player in self.seats if mask & self.seat_bit(player)], clean)


@fault("TRN-1", origin=Origin.PRODUCTION_SET)
class LastSeatFallsOffTheMask(SeatMaskAudience):
    """Shifts by the seat's number counted from 1. The last seat's bit is outside the word, so the player
    who fills the house is seen by all and sees nobody."""

    def seat_bit(self, client: Client) -> int:
        return 1 << (self.seats[client] + 1)


class FlatReachTable(NumberedSeats):
    """Keeps who can hit whom in a flat table by seat, and renews a player's row and column as it moves."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.reach = [False] * settings.max_players ** 2

    def pair_index(self, sender: Client, target: Client) -> int:
        return self.seats[sender] * self.settings.max_players + self.seats[target]

    def renew_reach(self, client: Client) -> None:
        for peer in self.peers(client):
            self.reach[self.pair_index(client, peer)] = super().in_reach(client, peer)
            self.reach[self.pair_index(peer, client)] = super().in_reach(peer, client)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.renew_reach(client)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.renew_reach(client)

    def in_reach(self, sender: Client, target: Client) -> bool:
        return self.reach[self.pair_index(sender, target)]


@fault("CMB-7", origin=Origin.PRODUCTION_SET)
class ReachRowsOverlapWhenFull(FlatReachTable):
    """Makes a row as long as a player has peers, one less than the seats. In a full house, a player's
    reach to the last seat and the next player's reach to the first seat overwrite each other."""

    def pair_index(self, sender: Client, target: Client) -> int:
        return self.seats[sender] * (self.settings.max_players - 1) + self.seats[target]


class BatchedLeaveNotices(Relay):
    """Collects the notices of a leave in a batch with a place per seat, and sends it when full or done."""

    notices: list[tuple[Client, Packet, bytes]] | None = None  # None outside a leave

    def on_leave(self, client: Client) -> None:
        self.notices = []
        super().on_leave(client)
        self.send_notices()
        self.notices = None

    def send_notices(self) -> None:
        while self.notices:
            super().deliver(*self.notices.pop(0))

    def make_room(self) -> bool:
        self.send_notices()
        return True

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if self.notices is None:
            super().deliver(recipient, packet, line)
        elif len(self.notices) < self.settings.max_players or self.make_room():
            self.notices.append((recipient, packet, line))


@fault("HST-4", origin=Origin.PRODUCTION_SET)
class HandoverOverfillsNoticeBatch(BatchedLeaveNotices):
    """Takes one notice per seat to be enough, and drops the rest. A host's leave takes two for each player,
    so in a house that is over half full the latest arrivals never hear of the new host."""

    def make_room(self) -> bool:
        return False


class SnapshotEntryMask(Relay):
    """Marks a recipient's entries in a 64-bit word, then copies the marked ones."""

    def entry_bit(self, index: int) -> int:
        return 1 << index

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        mask = 0
        for index, npc in enumerate(snapshot["npcs"]):
            if self.npc_is_relevant(npc, recipient):
                mask |= self.entry_bit(index)
        npcs = [npc for index, npc in enumerate(snapshot["npcs"]) if mask & self.entry_bit(index)]
        if npcs or "skip-empty-snapshots" not in self.switches:
            self.forward([recipient], {**snapshot, "npcs": npcs})


@fault("NPC-2", origin=Origin.PRODUCTION_SET)
class EntryBitIsShiftedAsInt(SnapshotEntryMask):
    """Shifts a 32-bit 1, so entries that are 32 places apart share a bit. In a large snapshot, a relevant
    entry brings a faraway one along."""

    def entry_bit(self, index: int) -> int:
        return 1 << (index & 31)


class ScratchLineBuffer(Relay):
    """Formats each line in one 8 KiB buffer, and allocates only for a line that is longer."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.scratch = bytearray(8192)

    def long_line(self, text: bytes) -> bytes:
        return text + b"\n"

    def encode(self, packet: Packet) -> bytes:
        text = super().encode(packet)[:-1]
        length = min(len(text), len(self.scratch) - 1)
        self.scratch[:length + 1] = text[:length] + b"\n"
        return bytes(self.scratch[:length + 1]) if length == len(text) else self.long_line(text)


@fault("FRM-7", origin=Origin.PRODUCTION_SET)
class BigSnapshotIsCutAtScratchEnd(ScratchLineBuffer):
    """Sends what the buffer holds when a line did not fit. A snapshot of some fifty full entries goes out
    as cut-off JSON."""

    def long_line(self, text: bytes) -> bytes:
        return bytes(self.scratch)


class RelayWideFuse(Relay):
    """Backs the clients' own meters with a ceiling on the gameplay packets of a second, for all together."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.fuse_since = self.now
        self.fuse_load = 0
        self.fuse_senders: set[Client] = set()

    def ceiling(self) -> int:
        """More than the meters can pass: a second overlaps at most two windows of each sender."""
        return 2 * self.RATE * len(self.fuse_senders) + 1

    def on_packet(self, client: Client, packet: Packet) -> None:
        if self.now - self.fuse_since >= 1:
            self.fuse_since, self.fuse_load, self.fuse_senders = self.now, 0, set()
        counted = packet["type"] in GAMEPLAY_TYPES
        if counted:
            self.fuse_senders.add(client)
            if self.fuse_load >= self.ceiling():
                raise Rejected("the relay is overloaded")
        super().on_packet(client, packet)
        self.fuse_load += counted


@fault("LIM-4", origin=Origin.PRODUCTION_SET)
class FuseIsSizedForFrameRate(RelayWideFuse):
    """Sizes the ceiling for a full house at 60 packets a second, not at the rate that each is allowed.
    A busy full house loses the end of every second."""

    def ceiling(self) -> int:
        return 60 * self.settings.max_players
