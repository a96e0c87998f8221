"""`checked-combat`: a hit must match a recent action, the weapon in hand and where both players are."""
from __future__ import annotations

import math
from typing import NamedTuple

from ..meters import Meter, SlidingWindow, TokenBucket
from ..model import Client, Packet, Rejected, Settings
from .player_state import PlayerState
from .state_members import MELEE, RANGED, UNARMED


class Action:
    def __init__(self, kind: int, reported_at: float) -> None:
        self.kind = kind
        self.reported_at = reported_at
        self.hits = 0


class Sighting(NamedTuple):
    """Where and when a client's last accepted transform put it."""

    position: tuple[float, float, float]
    at: float


class Fighter:
    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.actions: dict[int, Action] = {}  # by sequence
        self.highest_action = 0
        self.sighting: Sighting | None = None


class CheckedCombat(PlayerState):
    ACTION_SECONDS = 2.0
    SIGHTING_SECONDS = 5.0
    HITS_PER_ACTION = {MELEE: 1, UNARMED: 1, RANGED: 16}
    DAMAGE_CAP = 75

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.action_ranges = {MELEE: 384, UNARMED: 256, RANGED: settings.radius}
        self.fighters: dict[Client, Fighter] = {}

    # What hits are checked against.

    def new_hit_meter(self) -> Meter:
        if "hit-bucket" in self.switches:
            return TokenBucket(30)
        if "hit-rate-30" in self.switches:
            return SlidingWindow(30)
        return SlidingWindow(60 if "hit-rate-60" in self.switches else 45)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.fighters[client] = Fighter(self.new_hit_meter())

    def release(self, client: Client) -> None:
        super().release(client)
        self.fighters.pop(client, None)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.fighters[client].sighting = Sighting((clean["x"], clean["y"], clean["z"]), self.now)

    def take_state(self, sender: Client, members: Packet, further: Packet) -> None:
        fighter = self.fighters[sender]
        fighter.actions = {sequence: action for sequence, action in fighter.actions.items()
                           if self.is_recent(action)}
        for event in members.get("actionEvents", ()):
            self.note_action(fighter, event)
        super().take_state(sender, members, further)

    def note_action(self, fighter: Fighter, event: Packet) -> None:
        if event["sequence"] > fighter.highest_action:
            fighter.highest_action = event["sequence"]
            fighter.actions[event["sequence"]] = Action(event["type"], self.now)

    # The checks.

    def is_recent(self, action: Action) -> bool:
        return self.now - action.reported_at <= self.ACTION_SECONDS

    def named_action(self, sender: Client, hit: Packet) -> Action | None:
        action = self.fighters[sender].actions.get(hit["attackSequence"])
        return action if action and self.is_recent(action) else None

    def right_hand(self, sender: Client) -> str | None:
        """Returns None if the sender has reported no such slot."""
        items = self.characters[sender].latest.get("equippedItems", ())
        return next((item["formId"] for item in items if item["slot"] == "rightHand"), None)

    def weapon_matches(self, sender: Client, action: Action, hit: Packet) -> bool:
        held, named = self.right_hand(sender), int(hit.get("weaponFormId", "0"), 16)
        if action.kind == UNARMED:
            return held == "" and not named
        return named != 0 and int(held or "0", 16) == named

    def fresh_sighting(self, client: Client) -> Sighting | None:
        sighting = self.fighters[client].sighting
        return sighting if sighting and self.now - sighting.at <= self.SIGHTING_SECONDS else None

    def hit_distance(self, sender: Client, target: Client) -> float | None:
        """Returns None unless both players have a recent transform."""
        here, there = self.fresh_sighting(sender), self.fresh_sighting(target)
        return math.dist(here.position, there.position) if here and there else None

    def has_hits_left(self, action: Action, target: Client) -> bool:
        return action.hits < self.HITS_PER_ACTION[action.kind]

    def count_hit(self, action: Action, target: Client) -> None:
        action.hits += 1

    def hit_objection(self, sender: Client, target: Client, action: Action, hit: Packet) -> str | None:
        """Returns why the hit is to be rejected, if it is."""
        if not self.weapon_matches(sender, action, hit):
            return "not the weapon in hand"
        distance = self.hit_distance(sender, target)
        if distance is None:
            return "no recent transform"
        if distance > self.action_ranges[action.kind]:
            return "out of range"
        if not self.has_hits_left(action, target):
            return "the action is used up"
        if not self.fighters[sender].meter.take(self.now) and "unmetered-hits" not in self.switches:
            return "too many hits"
        return None

    # The hit.

    def clean_hit(self, packet: Packet) -> Packet:
        return {**super().clean_hit(packet), "attackSequence": self.whole(packet.get("attackSequence"))}

    def record_hit(self, sender: Client, hit: Packet) -> None:
        """Left to `publish_hit`: no rejected hit uses up its number here, whatever O-15 allows (HIT-5)."""

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        action = self.named_action(sender, clean)
        if action is None:
            raise Rejected("no such action")
        objection = self.hit_objection(sender, target, action, clean)
        if not objection or "missed-hit-uses-action" in self.switches:
            self.count_hit(action, target)
        if objection:
            raise Rejected(objection)
        super().record_hit(sender, clean)
        if "drop-attack-sequence" in self.switches:
            del clean["attackSequence"]
        if "cap-damage" in self.switches:
            clean["damage"] = min(clean["damage"], self.DAMAGE_CAP)
        super().publish_hit(sender, target, clean)
