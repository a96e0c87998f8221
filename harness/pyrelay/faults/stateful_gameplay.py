"""Faults in interest, snapshots, world state and combat that take several steps to show."""
from __future__ import annotations

from ..model import Client, Packet, Rejected, Scope, Settings
from ..relay import Relay
from .registry import fault


@fault("INT-3")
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


@fault("INT-1")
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


@fault("INT-3")
class PromotionForgetsScope(Relay):
    """Builds a promoted host a new record without its scope, so it hears everyone until it next moves."""

    def review_host(self, leaver: Client) -> None:
        handover = leaver is self.host
        super().review_host(leaver)
        if handover and self.host:
            self.host.scope = None


@fault("INT-3")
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
class SnapshotMovesHost(Relay):
    """Locates NPC entries with the function for transforms, which stores each place as the sender's scope."""

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        for npc in clean["npcs"]:
            sender.scope = self.scope_of(npc)
        super().publish_npc_state(sender, clean)


@fault("TRN-1")
class SwapRemoveLeavesStaleIndex(Relay):
    """Fills a leaver's place with the last player, whose broadcasts go on skipping the index that it had."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.dense: list[Client] = []
        self.indexes: dict[Client, int] = {}

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.indexes[client] = len(self.dense)
        self.dense.append(client)

    def release(self, client: Client) -> None:
        super().release(client)
        if self.indexes.pop(client, None) is not None:
            self.dense[self.dense.index(client)] = self.dense[-1]
            self.dense.pop()

    def transform_audience(self, sender: Client) -> list[Client]:
        return [peer for index, peer in enumerate(self.dense)
                if index != self.indexes[sender] and self.relevant(sender.scope, peer.scope)]


@fault("NPC-2")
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


@fault("NPC-1")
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


@fault("WLD-1")
class WorldAudienceMissesLegacyJoin(Relay):
    """Caches the audience of worldState until a hello or a leave, but not until a legacy activation."""

    audience: list[Client] | None = None

    def on_hello(self, client: Client, packet: Packet) -> None:
        super().on_hello(client, packet)
        self.audience = None

    def release(self, client: Client) -> None:
        super().release(client)
        self.audience = None

    def world_audience(self, sender: Client) -> list[Client]:
        if self.audience is None:
            self.audience = super().world_audience(sender)
        return self.audience


@fault("WLD-4")
class RefusedWorldStateLeavesWeather(Relay):
    """Decodes worldState into one struct that only forwarding clears, so a non-host's weather stays in it."""

    leftover: str | None = None

    def clean_world_state(self, packet: Packet) -> Packet:
        clean = super().clean_world_state(packet)
        if self.leftover and "weatherFormId" not in packet:
            clean["weatherFormId"] = self.leftover
        self.leftover = clean.get("weatherFormId")
        return clean

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        super().publish_world_state(sender, clean)
        self.leftover = None


@fault("TRN-2")
class SnapshotHeaderKeepsOldHost(Relay):
    """Builds the header of a recipient's snapshots once, so after a handover it names the former host."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.headers: dict[Client, Packet] = {}

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        header = self.headers.setdefault(recipient, {"playerId": snapshot["playerId"]})
        super().send_snapshot(recipient, {**snapshot, **header})


@fault("CMB-1", switches=["reuse-ids"])
class CachedTargetOutlivesItsId(Relay):
    """Keeps a pointer to each sender's last target, so hits on that id's next holder go to a dead socket."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.last_targets: dict[Client, Client] = {}

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        cached = self.last_targets.get(sender)
        if cached is None or cached.id != target.id:
            cached = self.last_targets[sender] = target
        if not cached.closed:
            super().publish_hit(sender, cached, clean)


@fault("CMB-1")
class MissedTargetStaysUnknown(Relay):
    """Memoizes the look-up of a target until a leave, failures too, so one hit while pending stays immune."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.targets: dict[int, Client | None] = {}

    def find_target(self, player_id: int) -> Client | None:
        return self.targets.setdefault(player_id, super().find_target(player_id))

    def release(self, client: Client) -> None:
        super().release(client)
        self.targets.clear()


@fault("CMB-3")
class VictimLeavingResetsSequence(Relay):
    """Keeps the sequence in the record of a sender's last hit, which it purges when that victim leaves."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.victims: dict[Client, Client] = {}

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        self.victims[sender] = target
        super().publish_hit(sender, target, clean)

    def release(self, client: Client) -> None:
        super().release(client)
        for sender in [sender for sender, victim in self.victims.items() if victim is client]:
            del self.victims[sender]
            sender.sequence = None


@fault("CMB-3")
class MissRollsSequenceTooFarBack(Relay):
    """Undoes the sequence of a hit that is out of reach before it was stored, and so undoes the last one."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.previous: dict[Client, int | None] = {}

    def record_hit(self, sender: Client, hit: Packet) -> None:
        self.previous[sender] = sender.sequence
        super().record_hit(sender, hit)

    def in_reach(self, sender: Client, target: Client) -> bool:
        reached = super().in_reach(sender, target)
        if not reached:
            sender.sequence = self.previous.get(sender)
        return reached


@fault("CMB-7")
class ReachIsLastAudience(Relay):
    """Lets a sender hit whoever got its last transform, though that target may have moved away since."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.audiences: dict[Client, list[Client]] = {}

    def transform_audience(self, sender: Client) -> list[Client]:
        self.audiences[sender] = super().transform_audience(sender)
        return self.audiences[sender]

    def in_reach(self, sender: Client, target: Client) -> bool:
        return target in self.audiences.get(sender, ()) or super().in_reach(sender, target)
