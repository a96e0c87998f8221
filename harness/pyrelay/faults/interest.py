"""Mistakes in deciding which peers are relevant."""
from __future__ import annotations

import contextlib
import math

from ..model import Client, Malformed, Packet, Scope
from ..relay import Relay
from .registry import fault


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
