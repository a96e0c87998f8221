"""Mistakes in handling NPC snapshots."""
from __future__ import annotations

from typing import Any

from ..model import Client, Packet, Rejected, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


@fault("NPC-1")
class AnyoneSendsSnapshots(Relay):
    """Checks the host for worldState, but not for npcState."""

    def require_host(self, client: Client, kind: str) -> None:
        if kind != "npcState":
            super().require_host(client, kind)


@fault("NPC-1")
class NpcAuthorityIsNotHandedOver(Relay):
    """Keeps the NPC authority in a variable of its own, which a handover leaves as it was."""

    authority: Client | None = None

    def becomes_host(self, newcomer: Client) -> bool:
        if self.host is None:
            self.authority = newcomer
        return super().becomes_host(newcomer)

    def require_host(self, client: Client, kind: str) -> None:
        if kind == "npcState" and client is not self.authority:
            raise Rejected("not the host")
        super().require_host(client, kind)


@fault("NPC-1")
class SnapshotIsEchoed(Relay):
    """The loop that filters for each recipient doesn't skip the host."""

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        super().publish_npc_state(sender, clean)
        self.send_snapshot(sender, clean)


@fault("NPC-1", origin=Origin.STATEFUL_SET)
class SnapshotClockOutlivesHost(Relay):
    """Drops snapshots older than the last host's final clientTime, though each host has its own clock."""

    newest = floor = float("-inf")

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        if clean.get("clientTime", self.floor) < self.floor:
            raise Rejected("from before the handover")
        self.newest = clean.get("clientTime", self.newest)
        super().publish_npc_state(sender, clean)

    def review_host(self, leaver: Client) -> None:
        if leaver is self.host:
            self.floor = self.newest if self.players else float("-inf")
            self.newest = self.floor
        super().review_host(leaver)


@fault("NPC-2")
class FilterEatsTheSnapshot(Relay):
    """Filters the list in place, so each recipient gets only what the ones before it left."""

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        snapshot["npcs"] = [npc for npc in snapshot["npcs"] if self.npc_is_relevant(npc, recipient)]
        super().send_snapshot(recipient, snapshot)


@fault("NPC-2")
class OneEntryCarriesAll(Relay):
    """Sends the whole snapshot to whoever finds any entry of it relevant."""

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        if any(self.npc_is_relevant(npc, recipient) for npc in snapshot["npcs"]):
            self.forward([recipient], snapshot)


@fault("NPC-2")
class DeathIsNotForwarded(Relay):
    """Rebuilds each entry from a list of members that lacks isDead."""

    def clean_npc(self, entry: Any) -> Packet:
        return {name: value for name, value in super().clean_npc(entry).items() if name != "isDead"}


@fault("NPC-2")
class UnscopedGetsNoNpcs(Relay):
    """Has the fallback for clients without a scope in the transform path only."""

    def npc_is_relevant(self, npc: Packet, recipient: Client) -> bool:
        return recipient.scope is not None and super().npc_is_relevant(npc, recipient)


@fault("NPC-2", origin=Origin.SECOND_SET)
class EntryInheritsWorldspace(Relay):
    """Decodes all entries into one variable, so an indoor NPC gets the worldspace of the one before it."""

    def clean_npcs(self, entries: Any) -> list[Packet]:
        npcs = super().clean_npcs(entries)
        for previous, npc in zip(npcs, npcs[1:]):
            if "worldspaceId" in previous:
                npc.setdefault("worldspaceId", previous["worldspaceId"])
        return npcs


@fault("NPC-2", origin=Origin.SECOND_SET)
class NpcsOfOneBaseCollapse(Relay):
    """Keys entries by baseFormId where there is one, so of two raiders only the last arrives."""

    def clean_npcs(self, entries: Any) -> list[Packet]:
        npcs = super().clean_npcs(entries)
        return list({npc.get("baseFormId", index): npc for index, npc in enumerate(npcs)}.values())


@fault("NPC-2", origin=Origin.SECOND_SET)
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


@fault("NPC-2", origin=Origin.STATEFUL_SET)
class NpcPlaceIsCachedPerCell(Relay):
    """Caches each NPC's place for filtering, and refreshes it only when its cell or worldspace changes."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.places: dict[str, Scope] = {}

    def npc_is_relevant(self, npc: Packet, recipient: Client) -> bool:
        return self.relevant(self.places[npc["sourceFormId"]], recipient.scope)

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        for npc in clean["npcs"]:
            cached, place = self.places.get(npc["sourceFormId"]), self.scope_of(npc)
            if cached is None or cached[:2] != place[:2]:
                self.places[npc["sourceFormId"]] = place
        super().publish_npc_state(sender, clean)


@fault("NPC-3")
class NpcAngleIsUnchecked(Relay):
    """Bounds an entry's position, which it needs for interest, but not its angle."""

    def clean_npc(self, entry: Any) -> Packet:
        if not isinstance(entry, dict):
            return super().clean_npc(entry)
        return {**super().clean_npc({**entry, "angleZ": 0}), "angleZ": self.number(entry.get("angleZ"))}


@fault("NPC-3")
class NpcCellMayBeZero(Relay):
    """Checks that an entry's cellId is a FormID, but not that it is non-zero."""

    def clean_npc(self, entry: Any) -> Packet:
        if isinstance(entry, dict) and not int(self.form_id(entry.get("cellId")), 16):
            return {**super().clean_npc({**entry, "cellId": "1"}), "cellId": "00000000"}
        return super().clean_npc(entry)


@fault("NPC-3")
class OnlyFirstEntryIsBounded(Relay):
    """Returns from the loop that checks the bounds after its first entry."""

    def clean_npcs(self, entries: Any) -> list[Packet]:
        if not isinstance(entries, list):
            return super().clean_npcs(entries)
        super().clean_npcs(entries[:1])
        bound, self.MAX_COORDINATE = self.MAX_COORDINATE, 10 ** 100
        try:
            return super().clean_npcs(entries)
        finally:
            self.MAX_COORDINATE = bound
