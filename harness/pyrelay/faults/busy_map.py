"""Faults that take a crowd: many players spread over the map and moving, or full and varied snapshots.

Each undecorated design is legal, and is the twin of the fault that derives from it.
"""
from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..model import Client, Packet, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault

Square = tuple[int, int, int]  # worldspace, column, row
Point = tuple[float, float]


class Tracked(Relay):
    """Tells an index of every transform and every leave."""

    def place(self, client: Client, scope: Scope | None) -> None:
        """`scope` is None if the client has none, or has left."""

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.place(client, client.scope)

    def release(self, client: Client) -> None:
        self.place(client, None)
        super().release(client)


class BroadPhase(Tracked):
    """Tests distance only for the peers that a spatial index proposes."""

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        """At least everyone in range. Called only for a scope with a worldspace."""
        raise NotImplementedError

    def transform_audience(self, sender: Client) -> list[Client]:
        scope = sender.scope
        if scope is None or scope.worldspace is None:
            return super().transform_audience(sender)
        near = set(self.nearby(sender, scope))
        return [peer for peer in self.peers(sender)
                if peer.scope is None or self.same_cell(scope, peer.scope)
                or (peer in near and self.relevant(scope, peer.scope))]


class PackedGrid(BroadPhase):
    """Each grid square is a packed array. Players know their index, and the last one fills a hole."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.squares: dict[Square, list[Client]] = {}
        self.seats: dict[Client, tuple[Square, int]] = {}

    def square_of(self, scope: Scope | None) -> Square | None:
        if scope is None or scope.worldspace is None:
            return None
        return scope.worldspace, int(scope.x // self.INTEREST_RADIUS), int(scope.y // self.INTEREST_RADIUS)

    def fill_hole(self, square: Square, index: int, last: Client) -> None:
        self.squares[square][index] = last
        self.seats[last] = square, index

    def place(self, client: Client, scope: Scope | None) -> None:
        square = self.square_of(scope)
        if client in self.seats:
            if self.seats[client][0] == square:
                return
            old, index = self.seats.pop(client)
            members = self.squares[old]
            last = members.pop()
            if index < len(members):
                self.fill_hole(old, index, last)
            elif not members:
                del self.squares[old]
        if square:
            members = self.squares.setdefault(square, [])
            self.seats[client] = square, len(members)
            members.append(client)

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        world, column, row = self.seats[sender][0]
        return [peer for dx in (-1, 0, 1) for dy in (-1, 0, 1)
                for peer in self.squares.get((world, column + dx, row + dy), ())]


@fault("INT-2", origin=Origin.FOURTH_PRODUCTION_SET)
class GridHoleFillerKeepsOldIndex(PackedGrid):
    """The player moved into a hole in a grid square's array keeps its old index. When it walks out in
    turn, a bystander is removed in its place and no longer hears neighbours in other cells."""

    def fill_hole(self, square: Square, index: int, last: Client) -> None:
        self.squares[square][index] = last


class NeighbourLists(BroadPhase):
    """Keeps the pairs within the radius plus a margin, and redoes a player's once it has strayed."""

    MARGIN = 1024

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.anchors: dict[Client, Scope] = {}
        self.neighbours: dict[Client, set[Client]] = {}

    def leash(self) -> float:
        """Both players of a pair may stray, so each has under half of the margin."""
        return self.MARGIN / 2 - 1

    def place(self, client: Client, scope: Scope | None) -> None:
        anchor = self.anchors.get(client)
        if anchor and scope and anchor.worldspace == scope.worldspace:
            if math.dist(anchor[2:], scope[2:]) <= self.leash():
                return
        self.anchors.pop(client, None)
        for peer in self.neighbours.pop(client, ()):
            self.neighbours[peer].discard(client)
        if scope:
            self.neighbours[client] = {
                peer for peer, other in self.anchors.items() if self.same_worldspace(scope, other)
                and math.dist(scope[2:], other[2:]) <= self.INTEREST_RADIUS + self.MARGIN}
            for peer in self.neighbours[client]:
                self.neighbours[peer].add(client)
            self.anchors[client] = scope

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        return self.neighbours[sender]


@fault("INT-2", origin=Origin.FOURTH_PRODUCTION_SET)
class BothWalkersSpendTheWholeMargin(NeighbourLists):
    """A neighbour list is redone only once its player has strayed by the whole margin, not half. Two who
    walk toward each other come into range before either list is redone."""

    def leash(self) -> float:
        return self.MARGIN


class WestToEast(BroadPhase):
    """Keeps each worldspace's players sorted by x, and scans outward from the sender until out of range."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rows: dict[int, list[Client]] = {}
        self.row_of: dict[Client, int] = {}
        self.x: dict[Client, float] = {}

    def swap_once(self, row: list[Client], client: Client) -> bool:
        """Moves the client one place toward where it belongs; says whether it had to."""
        index = row.index(client)
        for left in (index - 1, index):
            if 0 <= left < len(row) - 1 and self.x[row[left]] > self.x[row[left + 1]]:
                row[left], row[left + 1] = row[left + 1], row[left]
                return True
        return False

    def settle(self, row: list[Client], client: Client) -> None:
        while self.swap_once(row, client):
            pass

    def place(self, client: Client, scope: Scope | None) -> None:
        old = self.row_of.get(client)
        if old is not None:
            if scope and scope.worldspace == old:
                self.x[client] = scope.x
                self.settle(self.rows[old], client)
                return
            self.rows[old].remove(client)
            del self.row_of[client], self.x[client]
            if not self.rows[old]:
                del self.rows[old]
        if scope and scope.worldspace is not None:
            self.row_of[client], self.x[client] = scope.worldspace, scope.x
            row = self.rows.setdefault(scope.worldspace, [])
            row.append(client)
            row.sort(key=self.x.__getitem__)

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        row = self.rows[self.row_of[sender]]
        index = row.index(sender)
        for side in (row[:index][::-1], row[index + 1:]):
            for peer in side:
                if abs(self.x[peer] - scope.x) > self.INTEREST_RADIUS:
                    break
                yield peer


@fault("INT-2", origin=Origin.FOURTH_PRODUCTION_SET)
class SortedRowOvertakesOnePerMove(WestToEast):
    """After a move, a player is swapped at most one place in the row sorted by x. One who passes several
    others at once is out of order, and scans stop at a far player before they reach a near one."""

    def settle(self, row: list[Client], client: Client) -> None:
        self.swap_once(row, client)


class SplitTree(BroadPhase):
    """Searches a worldspace as a k-d tree, split at the median wherever a node has over 12 players."""

    LEAF = 12

    def reaches_across(self, gap: float) -> bool:
        return gap ** 2 <= self.INTEREST_RADIUS ** 2

    def search(self, node: list[tuple[Point, Client]], centre: Point, axis: int) -> list[Client]:
        if len(node) <= self.LEAF:
            return [client for _, client in node]
        node.sort(key=lambda entry: entry[0][axis])
        middle = len(node) // 2
        gap = centre[axis] - node[middle][0][axis]
        near, far = (node[:middle], node[middle:]) if gap < 0 else (node[middle:], node[:middle])
        found = self.search(near, centre, 1 - axis)
        return found + self.search(far, centre, 1 - axis) if self.reaches_across(gap) else found

    def nearby(self, sender: Client, scope: Scope) -> Iterable[Client]:
        root = [((player.scope.x, player.scope.y), player) for player in self.players.values()
                if player.scope and self.same_worldspace(scope, player.scope)]
        return self.search(root, (scope.x, scope.y), 0)


@fault("INT-2", origin=Origin.FOURTH_PRODUCTION_SET)
class TreeSplitHidesTheFarHalf(SplitTree):
    """The search compares the squared distance to a split line with the plain radius. Once 13 players
    share a worldspace, neighbours in other cells across the median are missed."""

    def reaches_across(self, gap: float) -> bool:
        return gap ** 2 <= self.INTEREST_RADIUS


class NumberedRooms(Tracked):
    """Gives each occupied cell a small number, and compares players' cells by that."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rooms: dict[Client, tuple[int, int | None]] = {}  # cell and number

    def enter(self, cell: int) -> int | None:
        """Returns the cell's number, or None if the table is full."""
        raise NotImplementedError

    def vacate(self, number: int) -> None:
        """The last player has left that cell."""
        raise NotImplementedError

    def step_out(self, number: int | None) -> None:
        if number is not None and all(number != other for _, other in self.rooms.values()):
            self.vacate(number)

    def change_room(self, client: Client, cell: int, old: int | None) -> None:
        self.step_out(old)
        self.rooms[client] = cell, self.enter(cell)

    def place(self, client: Client, scope: Scope | None) -> None:
        cell, number = self.rooms.pop(client, (0, None))
        if scope is None:
            self.step_out(number)
        elif scope.cell == cell:
            self.rooms[client] = cell, number
        else:
            self.change_room(client, scope.cell, number)

    def transform_audience(self, sender: Client) -> list[Client]:
        scope = sender.scope
        if scope is None:
            return self.peers(sender)
        number = self.rooms[sender][1]
        return [peer for peer in self.peers(sender)
                if peer.scope is None or (number is not None and self.rooms[peer][1] == number)
                or (self.same_worldspace(scope, peer.scope) and self.in_range(scope, peer.scope))]


class RoomPool(NumberedRooms):
    """Has one room for each player slot, which is as many as can be occupied."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.pool = [0] * settings.max_players  # no cell is zero

    def enter(self, cell: int) -> int | None:
        if cell not in self.pool:
            if 0 not in self.pool:
                return None
            self.pool[self.pool.index(0)] = cell
        return self.pool.index(cell)

    def vacate(self, number: int) -> None:
        self.pool[number] = 0


@fault("INT-1", origin=Origin.FOURTH_PRODUCTION_SET)
class NewRoomTakenBeforeOldIsFreed(RoomPool):
    """A player takes its new cell's room before it frees the old one. On a full relay with everyone in a
    cell of their own none is free, so the mover has no room and is cut off from those who follow it."""

    def change_room(self, client: Client, cell: int, old: int | None) -> None:
        self.rooms[client] = cell, self.enter(cell)
        self.step_out(old)


class ProbedRooms(NumberedRooms):
    """A cell's number is its place in a hash table with linear probing and tombstones."""

    EMPTY, TOMBSTONE = 0, -1

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.table = [self.EMPTY] * (2 * settings.max_players)

    def enter(self, cell: int) -> int | None:
        mixed = (cell ^ cell >> 16) * 0x45D9F3B & 0xFFFFFFFF
        home = (mixed ^ mixed >> 16) % len(self.table)
        free: int | None = None
        for step in range(len(self.table)):
            index = (home + step) % len(self.table)
            if self.table[index] == cell:
                return index
            if free is None and self.table[index] in (self.EMPTY, self.TOMBSTONE):
                free = index
            if self.table[index] == self.EMPTY:
                break
        if free is not None:
            self.table[free] = cell
        return free

    def vacate(self, number: int) -> None:
        self.table[number] = self.TOMBSTONE


@fault("INT-1", origin=Origin.FOURTH_PRODUCTION_SET)
class EmptiedCellCutsProbeChain(ProbedRooms):
    """A cell that empties leaves no tombstone in the hash table. A cell that had collided with it is not
    found again, so its next visitor gets a second room and is cut off from those already there."""

    def vacate(self, number: int) -> None:
        self.table[number] = self.EMPTY


class ReachMatrix(Tracked):
    """Judges hits by a triangular matrix with a bit for each pair of seats, updated on every move."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.seats: dict[Client, int] = {}
        self.matrix = 0

    def bit(self, pair: int) -> int:
        return 1 << pair

    def pair_bit(self, a: Client, b: Client) -> int:
        low, high = sorted((self.seats[a], self.seats[b]))
        return self.bit(high * (high - 1) // 2 + low)

    def place(self, client: Client, scope: Scope | None) -> None:
        if scope is None:
            self.seats.pop(client, None)
            return
        if client not in self.seats:
            self.seats[client] = min(set(range(len(self.seats) + 1)) - set(self.seats.values()))
        for peer in self.seats:
            if peer is not client:
                bit = self.pair_bit(client, peer)
                self.matrix = self.matrix | bit if self.relevant(scope, peer.scope) else self.matrix & ~bit

    def in_reach(self, sender: Client, target: Client) -> bool:
        if sender is not target and sender in self.seats and target in self.seats:
            return bool(self.matrix & self.pair_bit(sender, target))
        return super().in_reach(sender, target)


@fault("CMB-7", origin=Origin.FOURTH_PRODUCTION_SET)
class ReachPairsShareOneWord(ReachMatrix):
    """The 120 pairs of a full house are kept in one 64-bit word, and the shift wraps. From the twelfth
    player on, pairs share bits, so a hit is judged by where two other players stand."""

    def bit(self, pair: int) -> int:
        return 1 << pair % 64


class SharedViews(Relay):
    """Encodes a snapshot once for all the recipients to whom the same entries are relevant."""

    def view_key(self, mask: int) -> int:
        return mask

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        self.npc_state = clean
        scopes = [self.scope_of(npc) for npc in clean["npcs"]]
        views: dict[int, tuple[int, list[Client]]] = {}
        for peer in self.peers(sender):
            mask = sum(1 << index for index, scope in enumerate(scopes) if self.relevant(scope, peer.scope))
            views.setdefault(self.view_key(mask), (mask, []))[1].append(peer)
        for mask, recipients in views.values():
            if mask or "skip-empty-snapshots" not in self.switches:
                npcs = [npc for index, npc in enumerate(clean["npcs"]) if mask >> index & 1]
                self.forward(recipients, {**clean, "npcs": npcs})


@fault("NPC-2", origin=Origin.FOURTH_PRODUCTION_SET)
class SnapshotViewsMatchedOnFirstHalf(SharedViews):
    """Recipients are grouped by the low 32 bits of their mask of relevant entries. Two whose views differ
    only past the 32nd entry both get the view of the first."""

    def view_key(self, mask: int) -> int:
        return mask & 0xFFFFFFFF


class Bounds(NamedTuple):
    west: float
    south: float
    east: float
    north: float


class BoxedHerds(Relay):
    """Boxes each worldspace's NPCs when they are many. A box wholly in range needs no test per entry."""

    WORTH_A_BOX = 24

    def corners(self, box: Bounds) -> list[Point]:
        return [(x, y) for x in (box.west, box.east) for y in (box.south, box.north)]

    def wholly_in_range(self, scopes: list[Scope], viewer: Scope) -> bool:
        herd = [scope for scope in scopes if self.same_worldspace(scope, viewer)]
        if len(herd) < self.WORTH_A_BOX:
            return False
        xs, ys = [scope.x for scope in herd], [scope.y for scope in herd]
        return all(self.in_range(viewer._replace(x=x, y=y), viewer)
                   for x, y in self.corners(Bounds(min(xs), min(ys), max(xs), max(ys))))

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        viewer = recipient.scope
        scopes = [self.scope_of(npc) for npc in snapshot["npcs"]]
        if viewer is None or not self.wholly_in_range(scopes, viewer):
            super().send_snapshot(recipient, snapshot)
            return
        npcs = [npc for npc, scope in zip(snapshot["npcs"], scopes)
                if self.same_worldspace(scope, viewer) or self.same_cell(scope, viewer)]
        self.forward([recipient], {**snapshot, "npcs": npcs})


@fault("NPC-2", origin=Origin.FOURTH_PRODUCTION_SET)
class HerdBoxJudgedByTwoCorners(BoxedHerds):
    """The box around 24 or more NPCs counts as wholly in range if its lowest and highest corners are. A
    player off that diagonal is also sent the NPCs in the far corner, out of range."""

    def corners(self, box: Bounds) -> list[Point]:
        return [(box.west, box.south), (box.east, box.north)]


class InternedSnapshots(Relay):
    """Stores each FormID of a snapshot once, in a table that the entries refer to by a one-byte index."""

    FORM_IDS = ("sourceFormId", "baseFormId", "cellId", "worldspaceId")  # 4 for 64 entries: a byte is enough

    def read_index(self, byte: int) -> int:
        return byte

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        indexes: dict[str, int] = {}
        rows = [{name: indexes.setdefault(npc[name], len(indexes)) for name in self.FORM_IDS if npc.get(name)}
                for npc in clean["npcs"]]
        table = list(indexes)
        npcs = [npc | {name: table[self.read_index(byte)] for name, byte in row.items()}
                for npc, row in zip(clean["npcs"], rows)]
        super().publish_npc_state(sender, {**clean, "npcs": npcs})


@fault("NPC-2", origin=Origin.FOURTH_PRODUCTION_SET)
class SnapshotFormIdIndexIsSignedByte(InternedSnapshots):
    """The index into a snapshot's table of FormIDs is read back as a signed byte. With more than 128
    different FormIDs in one snapshot, its last entries get those of others."""

    def read_index(self, byte: int) -> int:
        return byte - 256 if byte > 127 else byte
