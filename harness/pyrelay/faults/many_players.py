"""Faults that take a crowd: many players walking about, or full snapshots whose entries differ.

Each derives from its legal twin, which has the same design and no mistake.
"""
from __future__ import annotations

import bisect
import math
from collections.abc import Iterable, Iterator

from ..model import Client, Packet, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault

Square = tuple[int | None, int, int]  # worldspace, column, row


def ground_distance(a: Scope, b: Scope) -> float:
    return math.hypot(a.x - b.x, a.y - b.y)


class IndexedRelay(Relay):
    """Narrows a transform's audience with an index, then applies the exact test to those that it finds."""

    def refile(self, client: Client, scope: Scope | None) -> None:
        """Brings the index up to date. None takes the client out."""
        raise NotImplementedError

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        """At least the players in range."""
        return self.players.values()

    def cellmates(self, scope: Scope) -> Iterable[Client]:
        """At least the players in the same cell."""
        return (peer for peer in self.players.values() if peer.scope and peer.scope.cell == scope.cell)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.refile(client, client.scope)

    def release(self, client: Client) -> None:
        self.refile(client, None)
        super().release(client)

    def transform_audience(self, sender: Client) -> list[Client]:
        scope = sender.scope
        if scope is None:
            return super().transform_audience(sender)
        found = {*self.nearby(sender, scope), *self.cellmates(scope)}
        return [peer for peer in self.peers(sender)
                if peer.scope is None or (peer in found and self.relevant(scope, peer.scope))]


class PackedSquares(IndexedRelay):
    """A grid whose squares hold dense arrays. The last player fills the gap that a leaver makes."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.squares: dict[Square, list[Client]] = {}
        self.seats: dict[Client, tuple[Square, int]] = {}

    def square_of(self, scope: Scope) -> Square:
        return scope.worldspace, int(scope.x // self.INTEREST_RADIUS), int(scope.y // self.INTEREST_RADIUS)

    def note_reseated(self, client: Client, square: Square, index: int) -> None:
        self.seats[client] = square, index

    def vacate(self, square: Square, index: int) -> None:
        members = self.squares[square]
        last = members.pop()
        if index < len(members):
            members[index] = last
            self.note_reseated(last, square, index)
        if not members:
            del self.squares[square]

    def refile(self, client: Client, scope: Scope | None) -> None:
        square = self.square_of(scope) if scope and scope.worldspace is not None else None
        if client in self.seats:
            if self.seats[client][0] == square:
                return
            self.vacate(*self.seats.pop(client))
        if square:
            members = self.squares.setdefault(square, [])
            self.seats[client] = square, len(members)
            members.append(client)

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        worldspace, column, row = self.square_of(scope)
        return [peer for across in (-1, 0, 1) for up in (-1, 0, 1)
                for peer in self.squares.get((worldspace, column + across, row + up), ())]


@fault("INT-2", origin=Origin.THIRD_PRODUCTION_SET)
class GapFillerKeepsOldSeatNumber(PackedSquares):
    """The player moved into a gap in a grid square's array keeps its old index. When it walks out in turn,
    a bystander is removed in its place and no longer sees players in other cells."""

    def note_reseated(self, client: Client, square: Square, index: int) -> None:
        pass


class NeighbourLists(IndexedRelay):
    """Links players whose anchors are near. A player is anchored anew once it has strayed SLACK."""

    SLACK = 1024

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.anchors: dict[Client, Scope] = {}
        self.neighbours: dict[Client, set[Client]] = {}

    def link_distance(self) -> float:
        return self.INTEREST_RADIUS + 2 * self.SLACK + 1  # both may stray

    def find_neighbours(self, scope: Scope) -> list[Client]:
        return [peer for peer, anchor in self.anchors.items()
                if self.same_worldspace(scope, anchor)
                and ground_distance(scope, anchor) <= self.link_distance()]

    def refile(self, client: Client, scope: Scope | None) -> None:
        anchor = self.anchors.get(client)
        if anchor and scope and anchor.worldspace == scope.worldspace:
            if ground_distance(anchor, scope) <= self.SLACK:
                return
        self.anchors.pop(client, None)
        for peer in self.neighbours.pop(client, ()):
            self.neighbours[peer].discard(client)
        if scope:
            self.neighbours[client] = set(self.find_neighbours(scope))
            self.anchors[client] = scope
            for peer in self.neighbours[client]:
                self.neighbours[peer].add(client)

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        return self.neighbours[sender]


@fault("INT-2", origin=Origin.THIRD_PRODUCTION_SET)
class NeighbourMarginCoversOneWalker(NeighbourLists):
    """Neighbour lists allow for one of a pair straying from its anchor, not both. Two players who walk
    toward each other in small steps can be in range and not linked."""

    def link_distance(self) -> float:
        return self.INTEREST_RADIUS + self.SLACK + 1


@fault("INT-2", origin=Origin.THIRD_PRODUCTION_SET)
class NeighbourSearchKeepsNearestDozen(NeighbourLists):
    """Neighbours come from a search for the 12 nearest, so in a bigger outdoor crowd the farthest players
    in other cells are left out."""

    def find_neighbours(self, scope: Scope) -> list[Client]:
        found = super().find_neighbours(scope)
        return sorted(found, key=lambda peer: ground_distance(scope, self.anchors[peer]))[:12]


class Quad:
    """A node of a quadtree: a leaf with players, or four children around (x, y)."""

    def __init__(self, x: float, y: float, half: float) -> None:
        self.x, self.y, self.half = x, y, half
        self.players: dict[Client, Scope] = {}
        self.children: list[Quad] = []

    def child_at(self, scope: Scope) -> Quad:
        return self.children[(scope.x >= self.x) + 2 * (scope.y >= self.y)]

    def around(self, scope: Scope, radius: float) -> Iterator[Client]:
        yield from self.players
        columns = scope.x - radius < self.x, scope.x + radius >= self.x
        rows = scope.y - radius < self.y, scope.y + radius >= self.y
        for index, child in enumerate(self.children):
            if columns[index % 2] and rows[index // 2]:
                yield from child.around(scope, radius)


class PlayerQuadtree(IndexedRelay):
    """Outdoor players are in a quadtree whose leaves split when crowded and fold when nearly empty."""

    SPLIT_ABOVE = 8
    FOLD_AT = 4
    SMALLEST_HALF = 1024

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.root = Quad(0, 0, 2 ** 24)
        self.planted: dict[Client, Scope] = {}

    def plant(self, node: Quad, client: Client, scope: Scope) -> None:
        while node.children:
            node = node.child_at(scope)
        node.players[client] = scope
        if len(node.players) > self.SPLIT_ABOVE and node.half > self.SMALLEST_HALF:
            half = node.half / 2
            node.children = [Quad(node.x + dx, node.y + dy, half)
                             for dy in (-half, half) for dx in (-half, half)]
            crowd, node.players = node.players, {}
            for player, place in crowd.items():
                self.plant(node, player, place)

    def uproot(self, node: Quad, client: Client, scope: Scope) -> None:
        if not node.children:
            node.players.pop(client, None)
            return
        self.uproot(node.child_at(scope), client, scope)
        if not any(child.children for child in node.children):
            if sum(len(child.players) for child in node.children) <= self.FOLD_AT:
                self.fold(node)

    def fold(self, node: Quad) -> None:
        for child in node.children:
            node.players.update(child.players)
        node.children = []

    def refile(self, client: Client, scope: Scope | None) -> None:
        if client in self.planted:
            self.uproot(self.root, client, self.planted.pop(client))
        if scope and scope.worldspace is not None:
            self.planted[client] = scope
            self.plant(self.root, client, scope)

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        return self.root.around(scope, self.INTEREST_RADIUS + 1)


@fault("INT-2", origin=Origin.THIRD_PRODUCTION_SET)
class FoldedQuadtreeKeepsOneQuadrant(PlayerQuadtree):
    """When a crowd of nine or more has thinned to four, folding its quadtree node assigns each quadrant's
    players instead of adding them. Those overwritten see nobody in other cells until they move."""

    def fold(self, node: Quad) -> None:
        for child in node.children:
            if child.players:
                node.players = child.players
        node.children = []


class WestToEastLine(IndexedRelay):
    """Players are kept in order of x, and a search runs outward from the sender until it is out of range."""

    STRIDE = 2048  # a longer move is filed from scratch

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.line: list[Client] = []
        self.eastings: dict[Client, float] = {}

    def swap_into_place(self, index: int) -> int | None:
        """Swaps a player with a neighbour that it has passed, if any, and returns its new index."""
        line, x = self.line, self.eastings[self.line[index]]
        if index and self.eastings[line[index - 1]] > x:
            other = index - 1
        elif index + 1 < len(line) and self.eastings[line[index + 1]] < x:
            other = index + 1
        else:
            return None
        line[index], line[other] = line[other], line[index]
        return other

    def settle(self, start: int) -> None:
        index: int | None = start
        while index is not None:
            index = self.swap_into_place(index)

    def refile(self, client: Client, scope: Scope | None) -> None:
        old = self.eastings.pop(client, None)
        if scope and old is not None and abs(scope.x - old) <= self.STRIDE:
            self.eastings[client] = scope.x
            self.settle(self.line.index(client))
            return
        if old is not None:
            self.line.remove(client)
        if scope:
            self.eastings[client] = scope.x
            bisect.insort(self.line, client, key=self.eastings.__getitem__)

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        index = self.line.index(sender)
        for side in (self.line[:index][::-1], self.line[index + 1:]):
            for peer in side:
                if abs(self.eastings[peer] - scope.x) > self.INTEREST_RADIUS:
                    break
                yield peer


@fault("INT-2", origin=Origin.THIRD_PRODUCTION_SET)
class WalkerPassesOnePlayerPerStep(WestToEastLine):
    """A step swaps a player with at most one neighbour in the order of x. One who walks past a cluster is
    left out of order, and ends a search before it has reached players that are in range."""

    def settle(self, start: int) -> None:
        self.swap_into_place(start)


class ProbedRooms(IndexedRelay):
    """Each occupied cell has a room in a hash table with linear probing."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.slots = 2 * settings.max_players + 5  # never full, so every probe ends
        self.rooms: dict[int, tuple[int, set[Client]]] = {}  # cell and occupants, by slot
        self.lodged: dict[Client, tuple[int, set[Client]]] = {}

    def probe(self, cell: int) -> int:
        """The slot of the cell's room, or the free one where it would go."""
        slot = cell % self.slots
        while slot in self.rooms and self.rooms[slot][0] != cell:
            slot = (slot + 1) % self.slots
        return slot

    def close_gap(self, slot: int) -> None:
        """Files anew the rooms that a probe might have reached through a slot that is now free."""
        while (slot := (slot + 1) % self.slots) in self.rooms:
            room = self.rooms.pop(slot)
            self.rooms[self.probe(room[0])] = room

    def refile(self, client: Client, scope: Scope | None) -> None:
        if room := self.lodged.get(client):
            if scope and scope.cell == room[0]:
                return
            del self.lodged[client]
            room[1].remove(client)
            if not room[1]:
                slot = next(slot for slot, other in self.rooms.items() if other is room)
                del self.rooms[slot]
                self.close_gap(slot)
        if scope:
            self.lodged[client] = self.rooms.setdefault(self.probe(scope.cell), (scope.cell, set()))
            self.lodged[client][1].add(client)

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        return (peer for peer in self.players.values() if peer.scope
                and self.same_worldspace(scope, peer.scope) and self.in_range(scope, peer.scope))

    def cellmates(self, scope: Scope) -> Iterable[Client]:
        room = self.rooms.get(self.probe(scope.cell))
        return room[1] if room else ()


@fault("INT-1", origin=Origin.THIRD_PRODUCTION_SET)
class EmptiedRoomBreaksProbeChain(ProbedRooms):
    """An emptied room is just cleared from the hash table of cells. A room that had collided with it can't
    be found any more, and the players in that cell stop seeing each other."""

    def close_gap(self, slot: int) -> None:
        pass


class CellHandles(Relay):
    """Snapshots are filtered by small handles for cells, of which the least recently used is recycled."""

    HANDLES = 64

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.cell_handles: dict[int, int] = {}  # by cell, least recently used first
        self.held_handles: dict[Client, int] = {}

    def recyclable_cell(self) -> int | None:
        held = set(self.held_handles.values())
        return next((cell for cell, handle in self.cell_handles.items() if handle not in held), None)

    def handle_of(self, cell: int) -> int:
        handle = self.cell_handles.pop(cell, None)
        if handle is None:
            old = self.recyclable_cell() if len(self.cell_handles) >= self.HANDLES else None
            handle = len(self.cell_handles) if old is None else self.cell_handles.pop(old)
        self.cell_handles[cell] = handle
        return handle

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        if client.scope:
            self.held_handles[client] = self.handle_of(client.scope.cell)

    def release(self, client: Client) -> None:
        self.held_handles.pop(client, None)
        super().release(client)

    def npc_is_relevant(self, npc: Packet, recipient: Client) -> bool:
        place, scope = self.scope_of(npc), recipient.scope
        if scope is None or self.handle_of(place.cell) == self.held_handles[recipient]:
            return True
        return self.same_worldspace(place, scope) and self.in_range(place, scope)


@fault("NPC-2", origin=Origin.THIRD_PRODUCTION_SET)
class FullSnapshotEvictsPlayersCellHandle(CellHandles):
    """Once players and NPCs have named more than 64 cells, the oldest handle is recycled even if a player
    stands in that cell. Until it moves, that player gets another cell's NPCs instead of its own."""

    def recyclable_cell(self) -> int | None:
        return next(iter(self.cell_handles))


class SharedSnapshotViews(Relay):
    """Recipients to which the same entries are relevant share one encoding of the snapshot."""

    def view_key(self, mask: int) -> float:
        return mask

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        self.npc_state = clean
        views: dict[float, tuple[list[Packet], list[Client]]] = {}
        for peer in self.peers(sender):
            seen = {index: npc for index, npc in enumerate(clean["npcs"]) if self.npc_is_relevant(npc, peer)}
            key = self.view_key(sum(1 << index for index in seen))
            views.setdefault(key, (list(seen.values()), []))[1].append(peer)
        for npcs, recipients in views.values():
            if npcs or "skip-empty-snapshots" not in self.switches:
                self.forward(recipients, {**clean, "npcs": npcs})


@fault("NPC-2", origin=Origin.THIRD_PRODUCTION_SET)
class SnapshotViewMaskIsADouble(SharedSnapshotViews):
    """The mask of relevant entries is kept in a double. With more than 53 entries its low bits round away,
    so a player gets the view of another that differs from its own only in the first entries."""

    def view_key(self, mask: int) -> float:
        return float(mask)


class BoxedNpcGroups(Relay):
    """A big group of NPCs in one cell is taken whole when its bounding box is in range."""

    WORTH_A_BOX = 8

    def corners(self, low: Scope, high: Scope) -> list[Scope]:
        return [low, high, low._replace(x=high.x), low._replace(y=high.y)]

    def box_in_range(self, group: list[Scope], scope: Scope) -> bool:
        if len(group) < self.WORTH_A_BOX or not self.same_worldspace(group[0], scope):
            return False
        xs, ys = [place.x for place in group], [place.y for place in group]
        low, high = group[0]._replace(x=min(xs), y=min(ys)), group[0]._replace(x=max(xs), y=max(ys))
        return all(self.in_range(corner, scope) for corner in self.corners(low, high))

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        places = [self.scope_of(npc) for npc in snapshot["npcs"]]
        groups: dict[tuple[int, int | None], list[Scope]] = {}
        for place in places:
            groups.setdefault(place[:2], []).append(place)
        scope = recipient.scope
        whole = {key for key, group in groups.items() if scope and self.box_in_range(group, scope)}
        npcs = [npc for npc, place in zip(snapshot["npcs"], places)
                if place[:2] in whole or self.npc_is_relevant(npc, recipient)]
        if npcs or "skip-empty-snapshots" not in self.switches:
            self.forward([recipient], {**snapshot, "npcs": npcs})


@fault("NPC-2", origin=Origin.THIRD_PRODUCTION_SET)
class NpcBoxTestedAtTwoCorners(BoxedNpcGroups):
    """The box around eight or more NPCs of one cell counts as in range when its lowest and highest corners
    are. A player to the north-west or south-east also gets the NPCs of the far corner, out of range."""

    def corners(self, low: Scope, high: Scope) -> list[Scope]:
        return [low, high]


class PackedDeathFlags(Relay):
    """A snapshot's `isDead` members pass through a bit set, one bit for each entry."""

    def death_bit(self, index: int) -> int:
        return 1 << index

    def clean_npcs(self, entries: object) -> list[Packet]:
        npcs = super().clean_npcs(entries)
        dead = 0
        for index, npc in enumerate(npcs):
            if npc.get("isDead"):
                dead |= self.death_bit(index)
        for index, npc in enumerate(npcs):
            if "isDead" in npc:
                npc["isDead"] = bool(dead & self.death_bit(index))
        return npcs


@fault("NPC-2", origin=Origin.THIRD_PRODUCTION_SET)
class DeathFlagsShiftIn32Bits(PackedDeathFlags):
    """The bit for `isDead` is made by a 32-bit shift, so entries 32 apart share it and a living NPC arrives
    dead when its counterpart is."""

    def death_bit(self, index: int) -> int:
        return 1 << index % 32
