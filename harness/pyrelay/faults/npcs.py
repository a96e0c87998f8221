"""Mistakes in handling NPC snapshots."""
from __future__ import annotations

from typing import Any

from ..model import Client, Packet, Rejected
from ..relay import Relay
from .registry import fault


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
