"""Bugs in `cell-authority`."""
from __future__ import annotations

from ...model import Client, Packet, Settings
from ..cell_authority import Area, CellAuthority
from .registry import extension_fault


@extension_fault("AUT-1")
class LowerIdTakesArea(CellAuthority):
    """Holds the election again whenever a client enters, so a lower id unseats an owner that stays."""

    def greet_entrant(self, client: Client, area: Area) -> None:
        if self.next_owner(area) is area.owner:
            super().greet_entrant(client, area)
        else:
            self.change_owner(area, self.next_owner(area))


@extension_fault("AUT-1")
class LongestResidentInherits(CellAuthority):
    """Takes the head of the list of residents, which is in order of entry and not of id."""

    def next_owner(self, area: Area) -> Client | None:
        return area.residents[0] if area.residents else None


@extension_fault("AUT-1")
class SameCellIsNoMove(CellAuthority):
    """Skips the work on areas while the cell is the same, and so misses a change of worldspace alone."""

    def relocate(self, client: Client) -> None:
        area = self.area_of.get(client)
        if client.closed or not (area and client.scope and area.key[0] == client.scope.cell):
            super().relocate(client)


@extension_fault("AUT-2")
class DisconnectKeepsEpoch(CellAuthority):
    """Has a handover of its own for a lost connection, which forgets to raise the epoch."""

    def next_epoch(self, area: Area) -> int:
        return area.epoch if area.owner and area.owner.closed else super().next_epoch(area)


@extension_fault("AUT-2")
class OnlyHeirIsTold(CellAuthority):
    """Treats npcAuthority as a grant: when an area is handed on, the others in it hear nothing."""

    def announce_owner(self, area: Area) -> None:
        bystanders = [resident for resident in area.residents if resident is not area.owner]
        self.tell_authority([player for player in self.players.values() if player not in bystanders], area)


@extension_fault("AUT-2")
class EmptyAreaIsErased(CellAuthority):
    """Frees an area's record as soon as it is empty, so its next owner starts at epoch 1 again."""

    def leave_area(self, client: Client, area: Area) -> None:
        super().leave_area(client, area)
        if not area.residents:
            del self.known_areas[area.key]


@extension_fault("AUT-3")
class OnlyFirstAreaIsTold(CellAuthority):
    """Tells the owner as part of spawning. A client that comes from another area is told nothing."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.spawned: set[Client] = set()

    def enter_area(self, client: Client, area: Area) -> None:
        super().enter_area(client, area)
        self.spawned.add(client)

    def greet_entrant(self, client: Client, area: Area) -> None:
        if client not in self.spawned:
            super().greet_entrant(client, area)


@extension_fault("AUT-3")
class GreetingIsCached(CellAuthority):
    """Builds the packet for entrants once for each area, and never again after a handover."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.greetings: dict[Area, Area] = {}

    def greet_entrant(self, client: Client, area: Area) -> None:
        if area not in self.greetings:
            copy = self.greetings[area] = Area(area.key)
            copy.owner, copy.epoch = area.owner, area.epoch
        super().greet_entrant(client, self.greetings[area])


@extension_fault("AUT-3")
class GreetingGoesToOwner(CellAuthority):
    """Addresses the packet for an entrant to the player that it names."""

    def greet_entrant(self, client: Client, area: Area) -> None:
        super().greet_entrant(area.owner or client, area)


@extension_fault("AUT-4")
class FutureEpochPasses(CellAuthority):
    """Guards only against stale epochs, so any higher one is accepted."""

    def has_authority(self, sender: Client, area: Area, epoch: int) -> bool:
        return area.owner is sender and epoch >= area.epoch


@extension_fault("AUT-4")
class HostStillOwnsAll(CellAuthority):
    """Adds the test for the owner beside the old one for the host, instead of in its place."""

    def has_authority(self, sender: Client, area: Area, epoch: int) -> bool:
        return sender in (area.owner, self.host) and epoch == area.epoch


@extension_fault("AUT-4")
class EpochIsTheOnlyProof(CellAuthority):
    """Takes the right epoch from a client in the area as proof of ownership, though all of them know it."""

    def has_authority(self, sender: Client, area: Area, epoch: int) -> bool:
        return sender in area.residents and epoch == area.epoch


@extension_fault("AUT-5")
class SnapshotsStayInArea(CellAuthority):
    """Sends a snapshot to the area's own clients, and so not to those just across the border."""

    def snapshot_audience(self, sender: Client, area: Area) -> list[Client]:
        return [peer for peer in self.peers(sender) if peer.scope is None or peer in area.residents]


@extension_fault("AUT-5")
class StrayCheckIgnoresWorldspace(CellAuthority):
    """Compares only an entry's cell with the named area."""

    def is_inside(self, npc: Packet, area: Area) -> bool:
        return self.scope_of(npc).cell == area.key[0]


@extension_fault("AUT-5")
class FirstEntryDecides(CellAuthority):
    """Reasons that all entries share an area, and lets the relevance of the first stand for the rest."""

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        npcs = snapshot["npcs"]
        if npcs and self.npc_is_relevant(npcs[0], recipient):
            self.forward([recipient], snapshot)


@extension_fault("AUT-6")
class OwnersSetTheWeather(CellAuthority):
    """Widens the one test for authority to owners of areas, and worldState uses it too."""

    def require_host(self, client: Client, kind: str) -> None:
        if not any(area.owner is client for area in self.owned_areas()):
            super().require_host(client, kind)


@extension_fault("AUT-6")
class HostGoesWithArea(CellAuthority):
    """Hands on everything that an owner had: when the host walks out of its area, the heir becomes host."""

    def change_owner(self, area: Area, owner: Client | None) -> None:
        if owner and self.host and area.owner is self.host and not self.host.closed:
            self.host = owner
            self.announce_host()
        super().change_owner(area, owner)


@extension_fault("AUT-6")
class GuestHostIsSilenced(CellAuthority):
    """Drops the host's worldState while the host stands in an area that another client owns."""

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        if sender not in self.area_of or self.area_of[sender].owner is sender:
            super().publish_world_state(sender, clean)
