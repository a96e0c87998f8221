"""Mistakes in deciding which peers are relevant."""
from __future__ import annotations

import contextlib
import math

from ..model import Client, Malformed, Packet, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


@fault("INT-1")
class CellsAreComparedAsText(Relay):
    """Normalizes the cellId that it forwards, but compares the spelling that came in."""

    spelling: dict[Client, str] = {}

    def transform_audience(self, sender: Client) -> list[Client]:
        here = sender.scope
        return [peer for peer in super().transform_audience(sender)
                if not here or not peer.scope or self.spelling[peer] == self.spelling[sender]
                or self.same_worldspace(here, peer.scope) and self.in_range(here, peer.scope)]

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        self.spelling[client] = original["cellId"]
        super().move(client, clean, original)


@fault("INT-1")
class DistanceOverridesCell(Relay):
    """Decides by distance whenever two peers share a worldspace, even in one cell."""

    def same_cell(self, a: Scope, b: Scope) -> bool:
        return super().same_cell(a, b) and not self.same_worldspace(a, b)


@fault("INT-1")
class WorldspaceOverridesCell(Relay):
    """Returns early when the worldspaces differ, before it looks at the cell."""

    def same_cell(self, a: Scope, b: Scope) -> bool:
        return super().same_cell(a, b) and a.worldspace == b.worldspace


@fault("INT-1", origin=Origin.STATEFUL_SET)
class ReturnerJoinsDeletedRoom(Relay):
    """Deletes a cell's room once it is empty, but a client that returns uses the handle that it cached."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rooms: dict[int, set[Client]] = {}
        self.handles: dict[tuple[Client, int], set[Client]] = {}

    def leave_room(self, client: Client, cell: int) -> None:
        self.handles[client, cell].discard(client)
        if not self.rooms.get(cell):
            self.rooms.pop(cell, None)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        old = client.scope
        super().move(client, clean, original)
        new = client.scope
        if old and not (new and new.cell == old.cell):
            self.leave_room(client, old.cell)
        if new:
            if (client, new.cell) not in self.handles:
                self.handles[client, new.cell] = self.rooms.setdefault(new.cell, set())
            self.handles[client, new.cell].add(client)

    def release(self, client: Client) -> None:
        super().release(client)
        if client.scope:
            self.leave_room(client, client.scope.cell)

    def transform_audience(self, sender: Client) -> list[Client]:
        audience, scope = super().transform_audience(sender), sender.scope
        if scope is None:
            return audience
        return [peer for peer in audience if peer.scope is None or peer in self.handles[sender, scope.cell]
                or (self.same_worldspace(scope, peer.scope) and self.in_range(scope, peer.scope))]


@fault("INT-2")
class RadiusIsExclusive(Relay):
    """Compares the distance with < where <= is meant."""

    def in_range(self, a: Scope, b: Scope) -> bool:
        return math.hypot(a.x - b.x, a.y - b.y) < self.INTEREST_RADIUS


@fault("INT-2")
class DistanceIncludesHeight(Relay):
    """Uses the vector library's distance, which has three dimensions."""

    def transform_audience(self, sender: Client) -> list[Client]:
        def near(peer: Client) -> bool:
            a, b = sender.transform, peer.transform
            return not a or not b or a["cellId"] == b["cellId"] or math.dist(
                [a[axis] for axis in "xyz"], [b[axis] for axis in "xyz"]) <= self.INTEREST_RADIUS
        return list(filter(near, super().transform_audience(sender)))


@fault("INT-2")
class GridIsTooFine(Relay):
    """Searches the neighbouring squares of a grid of 4096, the size of the game's cells."""

    def in_range(self, a: Scope, b: Scope) -> bool:
        return super().in_range(a, b) and max(abs(a.x // 4096 - b.x // 4096),
                                              abs(a.y // 4096 - b.y // 4096)) <= 1


@fault("INT-3")
class RangeIsASquare(Relay):
    """Tests each axis on its own."""

    def in_range(self, a: Scope, b: Scope) -> bool:
        return max(abs(a.x - b.x), abs(a.y - b.y)) <= self.INTEREST_RADIUS


@fault("INT-3")
class DistanceIsTruncated(Relay):
    """Stores the distance in an integer, so 8192.9 is in range."""

    def in_range(self, a: Scope, b: Scope) -> bool:
        return int(math.hypot(a.x - b.x, a.y - b.y)) <= self.INTEREST_RADIUS


@fault("INT-3")
class SquaredDistanceOverflows(Relay):
    """Squares the distance in 32 bits, so some peers that are far apart come out near."""

    def in_range(self, a: Scope, b: Scope) -> bool:
        squared = (a.x - b.x) ** 2 + (a.y - b.y) ** 2
        return (squared + 2 ** 31) % 2 ** 32 - 2 ** 31 <= self.INTEREST_RADIUS ** 2


@fault("INT-3")
class InteriorsShareAWorldspace(Relay):
    """Finds two empty worldspaces equal, so players in different interiors see each other."""

    def same_worldspace(self, a: Scope, b: Scope) -> bool:
        return a.worldspace == b.worldspace


@fault("INT-3", origin=Origin.SECOND_SET)
class LoadOrderByteIsIgnored(Relay):
    """Compares cells without the plugin's byte of the FormID, so those of two plugins are one."""

    def same_cell(self, a: Scope, b: Scope) -> bool:
        return a.cell & 0xFFFFFF == b.cell & 0xFFFFFF


@fault("INT-3", origin=Origin.STATEFUL_SET)
class OldCellKeepsTraveller(Relay):
    """Unlists a mover from its old cell under its new worldspace, which misses whenever that changed too."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.listings: dict[Client, set[tuple[int, int | None]]] = {}

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        old, new = client.scope, self.scope_of(clean)
        super().move(client, clean, original)
        listings = self.listings.setdefault(client, set())
        if old:
            listings.discard((old.cell, new.worldspace))
        listings.add((new.cell, new.worldspace))

    def transform_audience(self, sender: Client) -> list[Client]:
        scope = sender.scope
        return [peer for peer in self.peers(sender) if self.relevant(scope, peer.scope)
                or (scope and scope[:2] in self.listings.get(peer, ()))]


@fault("INT-3", origin=Origin.STATEFUL_SET)
class PromotionForgetsScope(Relay):
    """Builds a promoted host a new record without its scope, so it hears everyone until it next moves."""

    def review_host(self, leaver: Client) -> None:
        handover = leaver is self.host
        super().review_host(leaver)
        if handover and self.host:
            self.host.scope = None


@fault("INT-3", origin=Origin.STATEFUL_SET)
class SeenPeerGetsWiderRadius(Relay):
    """Adds a quarter to the radius for a peer that got the sender's last transform, to stop flicker."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.watchers: dict[Client, list[Client]] = {}

    def lingers(self, a: Scope | None, b: Scope | None) -> bool:
        if a is None or b is None or not self.same_worldspace(a, b):
            return False
        return (a.x - b.x) ** 2 + (a.y - b.y) ** 2 <= (1.25 * self.INTEREST_RADIUS) ** 2

    def transform_audience(self, sender: Client) -> list[Client]:
        before = self.watchers.get(sender, [])
        self.watchers[sender] = [peer for peer in self.peers(sender)
                                 if self.relevant(sender.scope, peer.scope)
                                 or (peer in before and self.lingers(sender.scope, peer.scope))]
        return self.watchers[sender]


@fault("INT-4")
class UnscopedSeesNobody(Relay):
    """Skips a peer that has no transform yet."""

    def transform_audience(self, sender: Client) -> list[Client]:
        return [peer for peer in super().transform_audience(sender) if peer.scope]


@fault("INT-4", switches=["reuse-ids"])
class ScopeOutlivesItsId(Relay):
    """Keeps scopes in a table by id and never clears it, so a newcomer starts where the last holder was."""

    scopes: dict[int, Scope | None] = {}

    def release(self, client: Client) -> None:
        self.scopes[client.id] = client.scope
        super().release(client)

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        client.scope = self.scopes.get(client.id)


@fault("INT-4", origin=Origin.STATEFUL_SET)
class PooledRecordKeepsScope(Relay):
    """Recycles the records of closed connections first in, first out, and resets all but the scope."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.pool: list[Scope | None] = []

    def release(self, client: Client) -> None:
        super().release(client)
        self.pool.append(client.scope)

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        if client.id and self.pool:
            client.scope = self.pool.pop(0)


@fault("INT-5")
class JudgedByPreviousScope(Relay):
    """Forwards a transform first and stores its scope afterwards."""

    previous: Scope | None = None

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        self.previous = client.scope
        super().move(client, clean, original)

    def transform_audience(self, sender: Client) -> list[Client]:
        scope = self.previous or sender.scope
        return [peer for peer in self.peers(sender) if self.relevant(scope, peer.scope)]


@fault("INT-5")
class WorldspaceSticks(Relay):
    """Merges each transform into the stored one, so an absent worldspaceId keeps its old value."""

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        old = client.scope
        super().move(client, clean, original)
        if old and client.scope and "worldspaceId" not in original:
            client.scope = client.scope._replace(worldspace=old.worldspace)


@fault("INT-5")
class RejectedTransformMoves(Relay):
    """Stores the cell as soon as it has parsed, before the position is checked."""

    def on_transform(self, client: Client, packet: Packet) -> None:
        if client.scope:
            with contextlib.suppress(Malformed):
                cell = int(self.nonzero(self.form_id(packet.get("cellId"))), 16)
                client.scope = client.scope._replace(cell=cell)
        super().on_transform(client, packet)


@fault("INT-5")
class ScopeUpdatesOnCellChange(Relay):
    """Stores a new scope only when the cell changes, so the position within a cell goes stale."""

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        if not client.scope or client.scope[:2] != self.scope_of(clean)[:2]:
            super().move(client, clean, original)


@fault("INT-5", origin=Origin.SECOND_SET)
class ZeroKeepsOldCoordinate(Relay):
    """Updates the scope with packet.x || scope.x, so a move to exactly 0 is no move."""

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        old = client.scope
        super().move(client, clean, original)
        if old and client.scope:
            client.scope = client.scope._replace(x=client.scope.x or old.x, y=client.scope.y or old.y)


@fault("INT-5", origin=Origin.SECOND_SET)
class AudienceIgnoresPeersWalking(Relay):
    """Caches each sender's audience until it moves, or anyone joins, leaves or changes cell, but not until
    a peer walks into range or out of it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.audiences: dict[int, tuple[object, list[Client]]] = {}

    def transform_audience(self, sender: Client) -> list[Client]:
        basis = (sender.scope, [(peer, peer.scope and peer.scope[:2]) for peer in self.players.values()])
        if sender.id not in self.audiences or self.audiences[sender.id][0] != basis:
            self.audiences[sender.id] = (basis, super().transform_audience(sender))
        return self.audiences[sender.id][1]


@fault("INT-5", origin=Origin.SECOND_SET)
class WorldspaceFollowsCellOnly(Relay):
    """Stores the worldspace in the branch for a change of cell, so it goes stale if it alone changes."""

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        old = client.scope
        super().move(client, clean, original)
        if old and client.scope and old.cell == client.scope.cell:
            client.scope = client.scope._replace(worldspace=old.worldspace)


@fault("INT-5", origin=Origin.STATEFUL_SET)
class SnapshotMovesHost(Relay):
    """Locates NPC entries with the function for transforms, which stores each place as the sender's scope."""

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        for npc in clean["npcs"]:
            sender.scope = self.scope_of(npc)
        super().publish_npc_state(sender, clean)
