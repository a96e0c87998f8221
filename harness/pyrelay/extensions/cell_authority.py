"""`cell-authority`: each area has an owner, who alone may describe its NPCs, and an epoch."""
from __future__ import annotations

from collections.abc import Iterable
from typing import Optional

from ..model import Client, Packet, Rejected, Scope, Settings
from ..relay import Relay

AreaKey = tuple[int, Optional[int]]  # cell and worldspace

CLAIM_MEMBERS = ("authorityEpoch", "authorityCellId", "authorityWorldspaceId")


class Area:
    def __init__(self, key: AreaKey) -> None:
        self.key = key
        self.owner: Client | None = None
        self.epoch = 0
        self.residents: list[Client] = []  # in order of entry


class CellAuthority(Relay):
    REMEMBERED_AREAS = 2048

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.known_areas: dict[AreaKey, Area] = {}  # empty ones too, for their epochs
        self.area_of: dict[Client, Area] = {}
        self.area_snapshots: dict[Area, Packet] = {}  # the latest, as forwarded
        self.handlers["npcAuthority"] = self.on_relay_type
        if "repeat-authority" in self.switches:
            self.call_every(0.25, self.repeat_authority)

    # Areas.

    def area_key(self, scope: Scope) -> AreaKey:
        return scope.cell, scope.worldspace

    def area_at(self, key: AreaKey) -> Area:
        if key not in self.known_areas:
            if "forget-empty-areas" in self.switches and len(self.known_areas) >= self.REMEMBERED_AREAS:
                self.forget_empty_area()
            self.known_areas[key] = Area(key)
        return self.known_areas[key]

    def forget_empty_area(self) -> None:
        if oldest := next((area for area in self.known_areas.values() if not area.residents), None):
            del self.known_areas[oldest.key]

    def owned_areas(self) -> list[Area]:
        return list(dict.fromkeys(self.area_of.values()))

    def relocate(self, client: Client) -> None:
        """Brings the areas in line with the client's scope. A second call does nothing."""
        old = self.area_of.pop(client, None)
        new = self.area_at(self.area_key(client.scope)) if client.scope and not client.closed else None
        if new:
            self.area_of[client] = new
        if new is not old:
            steps = [(self.leave_area, old), (self.enter_area, new)]
            for step, area in reversed(steps) if "new-area-first" in self.switches else steps:
                if area:
                    step(client, area)

    def enter_area(self, client: Client, area: Area) -> None:
        area.residents.append(client)
        if area.owner is None:
            self.change_owner(area, client)
        else:
            self.greet_entrant(client, area)

    def leave_area(self, client: Client, area: Area) -> None:
        area.residents.remove(client)
        if area.owner is client:
            self.change_owner(area, self.next_owner(area))

    def next_owner(self, area: Area) -> Client | None:
        return min(area.residents, key=lambda resident: resident.id) if area.residents else None

    def next_epoch(self, area: Area) -> int:
        return area.epoch + (2 if "epochs-step-by-two" in self.switches else 1)

    def change_owner(self, area: Area, owner: Client | None) -> None:
        area.epoch = self.next_epoch(area)
        area.owner = owner
        if "stale-snapshot-catch-up" not in self.switches:
            self.area_snapshots.pop(area, None)
        self.announce_owner(area)

    # Telling clients.

    def tell_authority(self, recipients: Iterable[Client], area: Area) -> None:
        terse = "terse-authority" in self.switches
        spelling = "x" if terse else "08X"
        cell, worldspace = area.key
        packet: Packet = {"type": "npcAuthority", "authorityPlayerId": area.owner.id if area.owner else 0,
                          "authorityEpoch": area.epoch, "authorityCellId": format(cell, spelling)}
        if worldspace is not None:
            packet["authorityWorldspaceId"] = format(worldspace, spelling)
        elif "fill-defaults" in self.switches:
            packet["authorityWorldspaceId"] = ""
        (self.forward if terse else self.tell)(recipients, packet)  # only `tell` adds serverTime

    def announce_owner(self, area: Area) -> None:
        self.tell_authority(self.players.values(), area)

    def greet_entrant(self, client: Client, area: Area) -> None:
        self.tell_authority(self.players.values() if "entry-told-to-all" in self.switches else [client], area)

    def repeat_authority(self) -> None:
        for area in self.owned_areas():
            self.tell_authority(area.residents, area)

    # What moves a client into or out of an area.

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        if "authority-after-transform" not in self.switches:
            self.relocate(client)

    def on_transform(self, client: Client, packet: Packet) -> None:
        super().on_transform(client, packet)
        self.relocate(client)
        if "authority-on-every-transform" in self.switches and client in self.area_of:
            self.tell_authority([client], self.area_of[client])

    def on_repeated_hello(self, client: Client) -> None:
        super().on_repeated_hello(client)
        self.relocate(client)  # `hello-resets-scope` takes it out of its area

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        if "authority-on-join" in self.switches:
            for area in self.owned_areas():
                self.tell_authority([client], area)

    def release(self, client: Client) -> None:
        super().release(client)
        if "authority-before-disconnect" in self.switches:
            self.relocate(client)

    def announce_leave(self, client: Client) -> None:
        super().announce_leave(client)
        if "authority-amid-disconnect" in self.switches:
            self.relocate(client)

    def review_host(self, leaver: Client) -> None:
        super().review_host(leaver)
        if "authority-amid-disconnect" in self.switches:
            self.relocate(leaver)

    def on_leave(self, client: Client) -> None:
        super().on_leave(client)
        self.relocate(client)

    # Snapshots.

    def clean_npc_state(self, packet: Packet) -> Packet:
        clean = super().clean_npc_state({name: value for name, value in packet.items()
                                         if name not in CLAIM_MEMBERS})
        clean["authorityEpoch"] = self.whole(packet.get("authorityEpoch"))
        clean["authorityCellId"] = self.nonzero(self.form_id(packet.get("authorityCellId")))
        self.copy_optional(packet, clean, "authorityWorldspaceId",
                           lambda value: "" if value == "" else self.form_id(value))
        return clean

    def stripped(self, packet: Packet) -> Packet:
        names = CLAIM_MEMBERS if packet["type"] == "npcState" else ()
        return {**super().stripped(packet), **{name: packet[name] for name in names if name in packet}}

    def named_area(self, snapshot: Packet) -> Area | None:
        place = {"cellId": snapshot["authorityCellId"], "worldspaceId": snapshot.get("authorityWorldspaceId")}
        return self.known_areas.get(self.area_key(self.scope_of({**place, "x": 0, "y": 0})))

    def has_authority(self, sender: Client, area: Area, epoch: int) -> bool:
        return area.owner is sender and area.epoch == epoch

    def is_inside(self, npc: Packet, area: Area) -> bool:
        return self.area_key(self.scope_of(npc)) == area.key

    def on_npc_state(self, client: Client, packet: Packet) -> None:
        clean = self.clean_npc_state(packet)
        self.require_active(client, "npcState")
        area = self.named_area(clean)
        if area is None or not self.has_authority(client, area, clean["authorityEpoch"]):
            raise Rejected("not the owner at that epoch")
        inside = [npc for npc in clean["npcs"] if self.is_inside(npc, area)]
        if len(inside) < len(clean["npcs"]) and "stray-entry-rejects" in self.switches:
            raise Rejected("an entry is outside the area")
        clean["npcs"] = inside
        self.stamp(client, clean, packet)
        self.keep_snapshot(area, clean)
        for peer in self.snapshot_audience(client, area):
            self.send_snapshot(peer, clean)

    def keep_snapshot(self, area: Area, snapshot: Packet) -> None:
        """Keeps one for each sender, so that catch-up is never older than what a client has got (O-7)."""
        self.area_snapshots = {other: kept for other, kept in self.area_snapshots.items()
                               if kept["playerId"] != snapshot["playerId"]}
        self.area_snapshots[area] = snapshot

    def snapshot_audience(self, sender: Client, area: Area) -> list[Client]:
        return self.peers(sender)

    def npc_is_relevant(self, npc: Packet, recipient: Client) -> bool:
        """Overrules the switches that break NPC-5, since they would break AUT-5 here."""
        return self.relevant(self.scope_of(npc), recipient.scope)

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        if recipient.scope or "no-snapshots-without-scope" not in self.switches:
            super().send_snapshot(recipient, snapshot)

    def catch_up(self, client: Client, joined: bool) -> None:
        super().catch_up(client, joined)
        if "catch-up-npcs" in self.switches:
            for snapshot in self.area_snapshots.values():
                if snapshot["playerId"] != client.id:
                    self.send_snapshot(client, snapshot)
