"""Faults in who gets what, invented from the rules alone, without sight of the scenarios."""
from __future__ import annotations

from typing import Any

from ..model import MAX_U32, Client, Packet, Scope, Settings
from ..relay import Relay
from .registry import fault


@fault("TRN-1")
class EarlierClientTimeIsStale(Relay):
    """Orders transforms by clientTime, and so drops them once the sender's clock has been set back."""

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        before, now = (sender.transform or {}).get("clientTime"), clean.get("clientTime")
        if before is None or now is None or now >= before:
            super().publish_transform(sender, clean)


@fault("TRN-1")
class StandingStillIsNotSent(Relay):
    """Skips a transform that equals the last, so whoever arrives later never sees a player who stands."""

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        if {**(sender.transform or {}), "serverTime": 0} != {**clean, "serverTime": 0}:
            super().publish_transform(sender, clean)


@fault("INT-3")
class LoadOrderByteIsIgnored(Relay):
    """Compares cells without the plugin's byte of the FormID, so those of two plugins are one."""

    def same_cell(self, a: Scope, b: Scope) -> bool:
        return a.cell & 0xFFFFFF == b.cell & 0xFFFFFF


@fault("INT-5")
class ZeroKeepsOldCoordinate(Relay):
    """Updates the scope with packet.x || scope.x, so a move to exactly 0 is no move."""

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        old = client.scope
        super().move(client, clean, original)
        if old and client.scope:
            client.scope = client.scope._replace(x=client.scope.x or old.x, y=client.scope.y or old.y)


@fault("INT-5")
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


@fault("INT-5")
class WorldspaceFollowsCellOnly(Relay):
    """Stores the worldspace in the branch for a change of cell, so it goes stale if it alone changes."""

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        old = client.scope
        super().move(client, clean, original)
        if old and client.scope and old.cell == client.scope.cell:
            client.scope = client.scope._replace(worldspace=old.worldspace)


@fault("WLD-2", switches=["catch-up-world"])
class RejectedWorldIsCached(Relay):
    """Caches a worldState for newcomers before it checks that the host sent it."""

    def on_world_state(self, client: Client, packet: Packet) -> None:
        if client.active:
            self.world_state = self.clean_world_state(packet)
            self.stamp(client, self.world_state, packet)
        super().on_world_state(client, packet)


@fault("NPC-2")
class EntryInheritsWorldspace(Relay):
    """Decodes all entries into one variable, so an indoor NPC gets the worldspace of the one before it."""

    def clean_npcs(self, entries: Any) -> list[Packet]:
        npcs = super().clean_npcs(entries)
        for previous, npc in zip(npcs, npcs[1:]):
            if "worldspaceId" in previous:
                npc.setdefault("worldspaceId", previous["worldspaceId"])
        return npcs


@fault("NPC-2")
class NpcsOfOneBaseCollapse(Relay):
    """Keys entries by baseFormId where there is one, so of two raiders only the last arrives."""

    def clean_npcs(self, entries: Any) -> list[Packet]:
        npcs = super().clean_npcs(entries)
        return list({npc.get("baseFormId", index): npc for index, npc in enumerate(npcs)}.values())


@fault("NPC-2")
class SnapshotIsFilteredPerCell(Relay):
    """Filters a snapshot once for each cell, by the position of the first recipient that is in it."""

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        self.npc_state = clean
        by_cell: dict[int | None, list[Packet]] = {}
        for peer in self.peers(sender):
            cell = peer.scope.cell if peer.scope else None
            if cell not in by_cell:
                by_cell[cell] = [npc for npc in clean["npcs"] if self.npc_is_relevant(npc, peer)]
            self.forward([peer], {**clean, "npcs": by_cell[cell]})


@fault("CMB-1")
class WeaponSticksToNextHit(Relay):
    """Reuses each client's hit struct, so an unarmed hit carries the weapon of the one before it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.last_hits: dict[Client, Packet] = {}

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        self.last_hits[sender] = {**self.last_hits.get(sender, {}), **clean}
        super().publish_hit(sender, target, self.last_hits[sender])


@fault("CMB-1")
class LeaverTakesLastHitAlong(Relay):
    """Queues hits on their sender until the next tick, and frees that queue when the sender leaves."""

    TICK = 0.05

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.queued_hits: list[tuple[Client, Client, Packet]] = []
        self.call_every(self.TICK, self.send_queued_hits)

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        self.queued_hits.append((sender, target, clean))

    def send_queued_hits(self) -> None:
        queued, self.queued_hits = self.queued_hits, []
        for sender, target, hit in queued:
            if not sender.closed and not target.closed:
                super().publish_hit(sender, target, hit)


@fault("CMB-3")
class PromotionResetsSequence(Relay):
    """Starts a promoted host's counters afresh, its combat sequence among them."""

    def review_host(self, leaver: Client) -> None:
        was_host = leaver is self.host
        super().review_host(leaver)
        if was_host and self.host:
            self.host.sequence = None


@fault("CMB-6")
class TargetWrapsAround(Relay):
    """Reads the target into 64 bits and casts it to 32, so the unknown id 2^32 + 2 hits player 2."""

    def target_id(self, value: Any) -> int:
        return self.whole(value, high=2 ** 63 - 1) & MAX_U32
