"""Bugs that show with many players, spread over the map or moving about it, or with full NPC snapshots."""
from __future__ import annotations

import math
import zlib

from ..model import Client, Packet, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault

Square = tuple[int, int, int]  # worldspace, column, row


class GridIndexRelay(Relay):
    """Finds a transform's possible recipients in an index by cell and another by grid square."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.index: dict[int | Square, list[Client]] = {}
        self.indexed_under: dict[Client, list[int | Square]] = {}

    def square(self, scope: Scope, east: int = 0, north: int = 0) -> Square:
        assert scope.worldspace is not None
        side = self.INTEREST_RADIUS
        return scope.worldspace, int(scope.x // side) + east, int(scope.y // side) + north

    def unindex(self, client: Client) -> None:
        for key in self.indexed_under.pop(client, ()):
            self.index[key].remove(client)
            if not self.index[key]:
                del self.index[key]

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.unindex(client)
        if client.scope:
            keys = self.indexed_under[client] = [client.scope.cell]
            if client.scope.worldspace is not None:
                keys.append(self.square(client.scope))
            for key in keys:
                self.index.setdefault(key, []).append(client)

    def release(self, client: Client) -> None:
        super().release(client)
        self.unindex(client)

    def candidates(self, sender: Client, scope: Scope) -> list[Client]:
        """A peer can be listed twice: by its cell and by its square."""
        found = list(self.index[scope.cell])
        if scope.worldspace is not None:
            for east in (0, -1, 1):
                for north in (0, -1, 1):
                    found += self.index.get(self.square(scope, east, north), ())
        found += [player for player in self.players.values() if player.scope is None]
        return [peer for peer in found if peer is not sender]

    def transform_audience(self, sender: Client) -> list[Client]:
        if sender.scope is None:
            return self.peers(sender)
        distinct = dict.fromkeys(self.candidates(sender, sender.scope))
        return [peer for peer in distinct if self.relevant(sender.scope, peer.scope)]


@fault("INT-2", origin=Origin.SECOND_PRODUCTION_SET)
class CandidatesCappedBeforeDeduplication(GridIndexRelay):
    """Collects candidates in an array of 16, one per player, although a peer in the sender's cell is found
    twice. From a crowded cell, transforms don't reach the peers in the cells around it."""

    def candidates(self, sender: Client, scope: Scope) -> list[Client]:
        return super().candidates(sender, scope)[:16]


class SortedByXRelay(Relay):
    """Keeps players sorted by x, and looks for those in range outward from the sender."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.by_x: list[Client] = []

    def x_at(self, place: int) -> float:
        scope = self.by_x[place].scope
        assert scope is not None
        return scope.x

    def step(self, place: int) -> int:
        """Swaps a player with a neighbour that is out of order, and returns its place."""
        for other in (place - 1, place + 1):
            if 0 <= other < len(self.by_x) and (self.x_at(other) - self.x_at(place)) * (other - place) < 0:
                self.by_x[place], self.by_x[other] = self.by_x[other], self.by_x[place]
                return other
        return place

    def sort_in(self, place: int) -> None:
        while (moved := self.step(place)) != place:
            place = moved

    def after_move(self, place: int) -> None:
        self.sort_in(place)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        if client.scope is None:
            self.unlist(client)
        elif client in self.by_x:
            self.after_move(self.by_x.index(client))
        else:
            self.by_x.append(client)
            self.sort_in(len(self.by_x) - 1)

    def unlist(self, client: Client) -> None:
        if client in self.by_x:
            self.by_x.remove(client)

    def release(self, client: Client) -> None:
        super().release(client)
        self.unlist(client)

    def transform_audience(self, sender: Client) -> list[Client]:
        scope = sender.scope
        if scope is None:
            return self.peers(sender)
        place, near = self.by_x.index(sender), set()
        for side in (range(place - 1, -1, -1), range(place + 1, len(self.by_x))):
            for other in side:
                if abs(self.x_at(other) - scope.x) > self.INTEREST_RADIUS:
                    break
                near.add(self.by_x[other])
        return [peer for peer in self.peers(sender) if peer.scope is None or self.same_cell(scope, peer.scope)
                or peer in near and self.relevant(scope, peer.scope)]


@fault("INT-2", origin=Origin.SECOND_PRODUCTION_SET)
class SortOrderRepairedByOneSwap(SortedByXRelay):
    """Assumes that a move passes at most one other player. After a fast travel past several, the list is out
    of order and the search stops before it gets to peers in range."""

    def after_move(self, place: int) -> None:
        self.step(place)


class NeighbourListRelay(Relay):
    """Lists the peers near each player, with a margin, and lists them anew once it has moved far enough."""

    SLACK = 1024

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.anchors: dict[Client, Scope] = {}  # where each player was when it was last listed
        self.neighbours: dict[Client, set[Client]] = {}

    def margin(self) -> float:
        return 2 * self.SLACK

    def distance(self, a: Scope, b: Scope) -> float:
        return math.hypot(a.x - b.x, a.y - b.y)

    def unlist(self, client: Client) -> None:
        self.anchors.pop(client, None)
        for peer in self.neighbours.pop(client, ()):
            self.neighbours[peer].discard(client)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        scope, anchor = client.scope, self.anchors.get(client)
        if scope and anchor and scope[:2] == anchor[:2] and self.distance(scope, anchor) < self.SLACK:
            return
        self.unlist(client)
        if scope:
            reach = self.INTEREST_RADIUS + self.margin()
            self.neighbours[client] = {
                peer for peer, there in self.anchors.items() if self.same_cell(scope, there)
                or self.same_worldspace(scope, there) and self.distance(scope, there) <= reach}
            for peer in self.neighbours[client]:
                self.neighbours[peer].add(client)
            self.anchors[client] = scope

    def release(self, client: Client) -> None:
        super().release(client)
        self.unlist(client)

    def transform_audience(self, sender: Client) -> list[Client]:
        if sender.scope is None:
            return self.peers(sender)
        return [peer for peer in self.peers(sender) if peer.scope is None
                or peer in self.neighbours[sender] and self.relevant(sender.scope, peer.scope)]


@fault("INT-2", origin=Origin.SECOND_PRODUCTION_SET)
class NeighbourMarginForOneMover(NeighbourListRelay):
    """The margin allows for the movement of one player of a pair. Two who walk toward each other come into
    range before either is listed anew."""

    def margin(self) -> float:
        return self.SLACK


class CellRoomRelay(Relay):
    """Has a room for each cell, which a player joins on entering. Rooms are cached for the next visitor."""

    CACHED_ROOMS = 64

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rooms: dict[int, set[Client]] = {}  # the one entered longest ago comes first
        self.joined: dict[Client, tuple[int, set[Client]]] = {}

    def evictable(self) -> list[int]:
        return [cell for cell, room in self.rooms.items() if not room]

    def leave_room(self, client: Client) -> None:
        if client in self.joined:
            self.joined.pop(client)[1].discard(client)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        if client.scope and client in self.joined and self.joined[client][0] == client.scope.cell:
            return
        self.leave_room(client)
        if client.scope:
            cell = client.scope.cell
            room = self.rooms[cell] = self.rooms.pop(cell, set())
            room.add(client)
            self.joined[client] = cell, room
            if len(self.rooms) > self.CACHED_ROOMS and (cells := self.evictable()):
                del self.rooms[cells[0]]

    def release(self, client: Client) -> None:
        super().release(client)
        self.leave_room(client)

    def transform_audience(self, sender: Client) -> list[Client]:
        scope = sender.scope
        if scope is None:
            return self.peers(sender)
        room = self.joined[sender][1]
        return [peer for peer in self.peers(sender) if peer.scope is None or peer in room
                or self.same_worldspace(scope, peer.scope) and self.in_range(scope, peer.scope)]


@fault("INT-1", origin=Origin.SECOND_PRODUCTION_SET)
class OccupiedRoomEvicted(CellRoomRelay):
    """Evicts the room that was entered longest ago, even if somebody is in it. Once others have toured 64
    cells, a player who stayed put and one who enters that cell are in different rooms."""

    def evictable(self) -> list[int]:
        return list(self.rooms)


class VisibilityMatrixRelay(Relay):
    """Keeps players in a dense array, each with a bit mask of the slots that are relevant to it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.slots: list[Client] = []
        self.masks: list[int] = []

    def refresh(self, slot: int) -> None:
        """Computes a slot's row and column."""
        self.masks[slot] = 0
        for other, peer in enumerate(self.slots):
            bit = self.relevant(self.slots[slot].scope, peer.scope)
            self.masks[other] = self.masks[other] & ~(1 << slot) | bit << slot
            self.masks[slot] |= bit << other

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.slots.append(client)
        self.masks.append(0)
        self.refresh(len(self.slots) - 1)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.refresh(self.slots.index(client))

    def fill_gap(self, slot: int, player: Client, mask: int) -> None:
        self.slots[slot] = player
        self.refresh(slot)

    def release(self, client: Client) -> None:
        super().release(client)
        if client in self.slots:
            last, mask = self.slots.pop(), self.masks.pop()
            if last is not client:
                self.fill_gap(self.slots.index(client), last, mask)

    def transform_audience(self, sender: Client) -> list[Client]:
        mask = self.masks[self.slots.index(sender)]
        return [peer for slot, peer in enumerate(self.slots) if mask >> slot & 1 and peer is not sender]

    def in_reach(self, sender: Client, target: Client) -> bool:
        if sender.scope is None:
            return super().in_reach(sender, target)
        return bool(self.masks[self.slots.index(sender)] >> self.slots.index(target) & 1)


@fault("CMB-7", origin=Origin.SECOND_PRODUCTION_SET)
class MatrixColumnNotMoved(VisibilityMatrixRelay):
    """Moves the last player into a leaver's slot with its row of the matrix, but not its column. Until one
    of the two moves, a hit on that player is judged by where the leaver stood."""

    def fill_gap(self, slot: int, player: Client, mask: int) -> None:
        self.slots[slot], self.masks[slot] = player, mask


class SharedSnapshotRelay(Relay):
    """Encodes a snapshot once for all recipients to which the same entries are relevant."""

    def group_key(self, mask: int) -> int:
        return mask

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        self.npc_state = clean
        scopes = [self.scope_of(npc) for npc in clean["npcs"]]
        groups: dict[int, tuple[int, list[Client]]] = {}
        for peer in self.peers(sender):
            mask = sum(self.relevant(scope, peer.scope) << place for place, scope in enumerate(scopes))
            groups.setdefault(self.group_key(mask), (mask, []))[1].append(peer)
        for mask, recipients in groups.values():
            if mask or "skip-empty-snapshots" not in self.switches:
                npcs = [npc for place, npc in enumerate(clean["npcs"]) if mask >> place & 1]
                self.forward(recipients, {**clean, "npcs": npcs})


@fault("NPC-2", origin=Origin.SECOND_PRODUCTION_SET)
class SnapshotGroupKeyTruncated(SharedSnapshotRelay):
    """Keys the groups by a 32-bit integer. Recipients that differ only in entries past the 32nd all get the
    selection of the first of them."""

    def group_key(self, mask: int) -> int:
        return mask & 0xFFFFFFFF


class GatheredWriteRelay(Relay):
    """Queues a player's short lines for up to 50 ms and writes them in batches. Long ones go out uncopied."""

    DELAY = 0.05
    BATCH = 128
    LONG_LINE = 4096

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.gathered: dict[Client, list[bytes]] = {}
        self.write_due = False

    def write(self, client: Client, data: bytes) -> None:
        if not client.active or len(data) >= self.LONG_LINE:
            self.write_directly(client, data)
            return
        self.gathered.setdefault(client, []).append(data)
        if not self.write_due:
            self.write_due = True
            self.call_at(self.now + self.DELAY, self.write_all)

    def emit(self, client: Client, data: bytes) -> None:
        super().write(client, data)

    def write_directly(self, client: Client, data: bytes) -> None:
        self.write_gathered(client)
        self.emit(client, data)

    def batches(self, lines: list[bytes]) -> list[list[bytes]]:
        return [lines[start:start + self.BATCH] for start in range(0, len(lines), self.BATCH)]

    def write_gathered(self, client: Client) -> None:
        for batch in self.batches(self.gathered.pop(client, [])):
            self.emit(client, b"".join(batch))

    def write_all(self) -> None:
        self.write_due = False
        for client in list(self.gathered):
            self.write_gathered(client)

    def close(self, client: Client) -> None:
        self.write_gathered(client)
        super().close(client)


@fault("NPC-1", origin=Origin.SECOND_PRODUCTION_SET)
class LongLineOvertakesQueue(GatheredWriteRelay):
    """Writes a long line without first writing what is queued. A full snapshot arrives before a short one
    that was sent just ahead of it."""

    def write_directly(self, client: Client, data: bytes) -> None:
        self.emit(client, data)


@fault("CMB-1", origin=Origin.SECOND_PRODUCTION_SET)
class QueueClearedAfterFirstBatch(GatheredWriteRelay):
    """Writes one batch and clears the whole queue. When a crowd sends a player more than 128 packets within
    50 ms, the rest are lost, hits included."""

    def batches(self, lines: list[bytes]) -> list[list[bytes]]:
        return super().batches(lines)[:1]


class SuccessorHeapRelay(Relay):
    """Keeps the active ids in a binary heap, so that the next host is at its top."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.heap: list[int] = []

    def sift_up(self, place: int) -> None:
        heap = self.heap
        while place and heap[place] < heap[parent := (place - 1) // 2]:
            heap[place], heap[parent] = heap[parent], heap[place]
            place = parent

    def sift_down(self, place: int) -> None:
        heap = self.heap
        while True:
            family = (place, *range(2 * place + 1, min(2 * place + 3, len(heap))))
            least = min(family, key=heap.__getitem__)
            if least == place:
                return
            heap[place], heap[least] = heap[least], heap[place]
            place = least

    def restore_order(self, place: int) -> None:
        self.sift_down(place)
        self.sift_up(place)

    def remove_id(self, player_id: int) -> None:
        place, last = self.heap.index(player_id), self.heap.pop()
        if place < len(self.heap):
            self.heap[place] = last
            self.restore_order(place)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.heap.append(client.id)
        self.sift_up(len(self.heap) - 1)

    def release(self, client: Client) -> None:
        super().release(client)
        if client.active:
            self.remove_id(client.id)

    def successor(self) -> Client | None:
        return self.players[self.heap[0]] if self.heap else None


@fault("HST-4", origin=Origin.SECOND_PRODUCTION_SET)
class HeapRemovalOnlySiftsDown(SuccessorHeapRelay):
    """Removes an id from the middle of the heap as if from the top, never sifting its replacement up. After
    several of a large party have left, a handover passes over the lowest id."""

    def restore_order(self, place: int) -> None:
        self.sift_down(place)


class ProbingTableRelay(Relay):
    """Looks up the target of a hit in a hash table with linear probing, which is never over half full."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.table: list[Client | None] = [None] * (2 * max(settings.max_players, 16) + 1)

    def probe(self, player_id: int) -> int:
        """Returns the bucket that has the id, or the empty one where it belongs."""
        bucket = zlib.crc32(b"%d" % player_id) % len(self.table)
        while (player := self.table[bucket]) and player.id != player_id:
            bucket = (bucket + 1) % len(self.table)
        return bucket

    def vacate(self, bucket: int) -> None:
        self.table[bucket] = None
        while player := self.table[bucket := (bucket + 1) % len(self.table)]:
            self.table[bucket] = None
            self.table[self.probe(player.id)] = player

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.table[self.probe(client.id)] = client

    def release(self, client: Client) -> None:
        super().release(client)
        if client.active:
            self.vacate(self.table.index(client))

    def find_target(self, player_id: int) -> Client | None:
        return self.table[self.probe(player_id)]


@fault("CMB-1", origin=Origin.SECOND_PRODUCTION_SET)
class DeletionBreaksProbeChain(ProbingTableRelay):
    """Only empties a leaver's bucket. A player whose id had collided with the leaver's is no longer found,
    and cannot be hit."""

    def vacate(self, bucket: int) -> None:
        self.table[bucket] = None
