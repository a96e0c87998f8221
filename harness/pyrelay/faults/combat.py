"""Mistakes in handling combatHit."""
from __future__ import annotations

from typing import Any

from ..model import MAX_U32, Client, Malformed, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault


@fault("CMB-1")
class HitIsBroadcast(Relay):
    """Sends a hit to everyone near, and leaves it to clients to read targetPlayerId."""

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        self.forward(self.transform_audience(sender), clean)


@fault("CMB-1")
class DamageIsTruncated(Relay):
    """Keeps damage in an integer."""

    def damage(self, value: Any) -> float:
        damage = super().damage(value)
        return int(damage) or damage


@fault("CMB-1")
class SequenceIsAFloat(Relay):
    """Reads every number into a 32-bit float, which rounds a sequence above 2^24."""

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        lost = max(0, clean["sequence"].bit_length() - 24)
        super().publish_hit(sender, target, {**clean, "sequence": clean["sequence"] >> lost << lost})


@fault("CMB-1", origin=Origin.SECOND_SET)
class WeaponSticksToNextHit(Relay):
    """Reuses each client's hit struct, so an unarmed hit carries the weapon of the one before it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.last_hits: dict[Client, Packet] = {}

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        self.last_hits[sender] = {**self.last_hits.get(sender, {}), **clean}
        super().publish_hit(sender, target, self.last_hits[sender])


@fault("CMB-1", origin=Origin.SECOND_SET)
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


@fault("CMB-1", switches=["reuse-ids"], origin=Origin.STATEFUL_SET)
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


@fault("CMB-1", origin=Origin.STATEFUL_SET)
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


@fault("CMB-2")
class SequenceFractionIsCut(Relay):
    """Reads the sequence with int(), which turns 1.5 into 1."""

    def sequence(self, value: Any) -> int:
        return super().sequence(int(self.number(value)))


@fault("CMB-2")
class TargetMayBeAString(Relay):
    """Looks the target up in a JavaScript object, where "2" and 2 are one key."""

    def target_id(self, value: Any) -> int:
        digits = isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 11
        return super().target_id(int(value) if digits else value)


@fault("CMB-2")
class TrueIsASequence(Relay):
    """Tests isinstance(sequence, int), which True passes."""

    def sequence(self, value: Any) -> int:
        return super().sequence(1 if value is True else value)


@fault("CMB-2")
class NegativeDamageHeals(Relay):
    """Bounds damage with the helper for coordinates, which looks at the magnitude."""

    def damage(self, value: Any) -> float:
        super().damage(abs(self.number(value)))
        return self.number(value)


@fault("CMB-3")
class DuplicateHitPasses(Relay):
    """Compares the sequence with < where <= is meant."""

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        return hit["sequence"] == sender.sequence or super().is_new_hit(sender, hit)


@fault("CMB-3")
class SequenceIsPerTarget(Relay):
    """Keeps the last sequence for each pair of sender and target."""

    last: dict[tuple[Client, int], int] = {}

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        sender.sequence = self.last.get((sender, hit["targetPlayerId"]))
        return super().is_new_hit(sender, hit)

    def record_hit(self, sender: Client, hit: Packet) -> None:
        self.last[sender, hit["targetPlayerId"]] = hit["sequence"]


@fault("CMB-3")
class OldHitRewindsSequence(Relay):
    """Stores the sequence of a hit that it rejects as old, so a replay after it passes."""

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        if super().is_new_hit(sender, hit):
            return True
        self.record_hit(sender, hit)
        return False


@fault("CMB-3")
class NewCellResetsSequence(Relay):
    """Replaces the player's whole record on a change of cell, and the sequence with it."""

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        if client.scope and client.scope.cell != self.scope_of(clean).cell:
            client.sequence = None
        super().move(client, clean, original)


@fault("CMB-3", origin=Origin.SECOND_SET)
class PromotionResetsSequence(Relay):
    """Starts a promoted host's counters afresh, its combat sequence among them."""

    def review_host(self, leaver: Client) -> None:
        was_host = leaver is self.host
        super().review_host(leaver)
        if was_host and self.host:
            self.host.sequence = None


@fault("CMB-3", origin=Origin.STATEFUL_SET)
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


@fault("CMB-3", origin=Origin.STATEFUL_SET)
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


@fault("CMB-4")
class SequenceMayNotSkip(Relay):
    """Expects exactly the next sequence number."""

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        return sender.sequence in (None, hit["sequence"] - 1)


@fault("CMB-4")
class SequenceIsKeptOnTarget(Relay):
    """Also keeps the last sequence on the victim, so two attackers get in each other's way."""

    received: dict[Client | None, int] = {}

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        last = self.received.get(self.find_target(hit["targetPlayerId"]), 0)
        return super().is_new_hit(sender, hit) and hit["sequence"] > last

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        self.received[target] = clean["sequence"]
        super().publish_hit(sender, target, clean)


@fault("CMB-4", switches=["reuse-ids"])
class SequenceOutlivesItsId(Relay):
    """Keeps sequences in a table by id and never clears it."""

    sequences: dict[int, int | None] = {}

    def release(self, client: Client) -> None:
        self.sequences[client.id] = client.sequence
        super().release(client)

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        client.sequence = self.sequences.get(client.id)


@fault("CMB-5")
class SelfHitPasses(Relay):
    """Checks that the target exists and is in reach, which the sender always is."""

    def may_hit(self, sender: Client, target: Client) -> bool:
        return self.in_reach(sender, target)


@fault("CMB-6")
class PendingCanBeHit(Relay):
    """Looks the target up among all connections."""

    def find_target(self, player_id: int) -> Client | None:
        return self.clients.get(player_id)


@fault("CMB-6")
class HitWithoutTargetIsBroadcast(Relay):
    """Its send(packet, to) broadcasts when `to` is null, as it is for a target that has left."""

    def on_hit(self, client: Client, packet: Packet) -> None:
        clean = self.clean_hit(packet)
        if client.active and not self.find_target(clean["targetPlayerId"]) and self.is_new_hit(client, clean):
            self.stamp(client, clean, packet)
            self.forward(self.peers(client), clean)
        super().on_hit(client, packet)


@fault("CMB-6", origin=Origin.SECOND_SET)
class TargetWrapsAround(Relay):
    """Reads the target into 64 bits and casts it to 32, so the unknown id 2^32 + 2 hits player 2."""

    def target_id(self, value: Any) -> int:
        return self.whole(value, high=2 ** 63 - 1) & MAX_U32


@fault("CMB-7")
class HitsIgnoreDistance(Relay):
    """Has a second copy of the interest rule for hits, which stops at the worldspace."""

    def in_reach(self, sender: Client, target: Client) -> bool:
        if sender.scope and target.scope and self.same_worldspace(sender.scope, target.scope):
            return True
        return super().in_reach(sender, target)


@fault("CMB-7")
class ReachIsRemembered(Relay):
    """Checks the reach at the first hit of a fight, and not again after either has moved."""

    fights: set[tuple[Client, Client]] = set()

    def in_reach(self, sender: Client, target: Client) -> bool:
        if super().in_reach(sender, target):
            self.fights.add((sender, target))
        return (sender, target) in self.fights


@fault("CMB-7", origin=Origin.STATEFUL_SET)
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


@fault("CMB-8")
class WholeFloatSequenceRefused(Relay):
    """Requires an integer type, and so refuses "sequence": 3.0. This really happened."""

    def sequence(self, value: Any) -> int:
        if isinstance(value, float):
            raise Malformed("not an integer")
        return super().sequence(value)
