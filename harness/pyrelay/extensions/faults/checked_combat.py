"""Bugs in `checked-combat`."""
from __future__ import annotations

import math
from collections import Counter

from ...model import Client, Packet, Settings
from ..checked_combat import Action, CheckedCombat, Fighter, Sighting
from ..state_members import MELEE, RANGED, UNARMED
from .registry import extension_fault


@extension_fault("HIT-1")
class ActionsExpireOnNextReport(CheckedCombat):
    """Removes old actions when a playerState arrives, and does not look at their age on a hit."""

    def named_action(self, sender: Client, hit: Packet) -> Action | None:
        return self.fighters[sender].actions.get(hit["attackSequence"])


@extension_fault("HIT-1")
class RepeatedActionCountsAgain(CheckedCombat):
    """Ignores a sequence only if it is below the highest, so repeating the last action renews it."""

    def note_action(self, fighter: Fighter, event: Packet) -> None:
        if event["sequence"] >= fighter.highest_action:
            fighter.highest_action = event["sequence"]
            fighter.actions[event["sequence"]] = Action(event["type"], self.now)


@extension_fault("HIT-1")
class ActionsShareOneTable(CheckedCombat):
    """Looks an action up by its sequence among everyone's, so a hit can name another player's."""

    def named_action(self, sender: Client, hit: Packet) -> Action | None:
        for player in (sender, *self.peers(sender)):
            if action := super().named_action(player, hit):
                return action
        return None


@extension_fault("HIT-2")
class AnySlotHoldsTheWeapon(CheckedCombat):
    """Searches all equipped items for the weapon, whatever their slot."""

    def weapon_matches(self, sender: Client, action: Action, hit: Packet) -> bool:
        if action.kind == UNARMED:
            return super().weapon_matches(sender, action, hit)
        items = self.characters[sender].latest.get("equippedItems", ())
        named = int(hit.get("weaponFormId", "0"), 16)
        return named != 0 and any(int(item["formId"] or "0", 16) == named for item in items)


@extension_fault("HIT-2")
class PunchesWithFullHands(CheckedCombat):
    """Asks of an unarmed hit only that it names no weapon, and not that the hand is empty."""

    def weapon_matches(self, sender: Client, action: Action, hit: Packet) -> bool:
        if action.kind == UNARMED:
            return not int(hit.get("weaponFormId", "0"), 16)
        return super().weapon_matches(sender, action, hit)


@extension_fault("HIT-2")
class UnnamedWeaponIsNotChecked(CheckedCombat):
    """Compares weaponFormId only if it is there, since the member is optional."""

    def weapon_matches(self, sender: Client, action: Action, hit: Packet) -> bool:
        return super().weapon_matches(sender, action, {"weaponFormId": self.right_hand(sender) or "0", **hit})


@extension_fault("HIT-3")
class ReachIgnoresHeight(CheckedCombat):
    """Measures a hit's range on the map, so a sword reaches any floor of a tower."""

    def hit_distance(self, sender: Client, target: Client) -> float | None:
        here, there = self.fresh_sighting(sender), self.fresh_sighting(target)
        return math.dist(here.position[:2], there.position[:2]) if here and there else None


@extension_fault("HIT-3")
class HitsAreCountedPerTarget(CheckedCombat):
    """Counts an action's hits for each target, so one swing hits everyone in reach."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.hit_counts: Counter[tuple[Action, Client]] = Counter()

    def has_hits_left(self, action: Action, target: Client) -> bool:
        return self.hit_counts[action, target] < self.HITS_PER_ACTION[action.kind]

    def count_hit(self, action: Action, target: Client) -> None:
        self.hit_counts[action, target] += 1


@extension_fault("HIT-3")
class FistsReachLikeSwords(CheckedCombat):
    """Picks the range by eventName, which melee and unarmed actions share."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.action_ranges[UNARMED] = self.action_ranges[MELEE]


@extension_fault("HIT-4")
class TargetMayBeStale(CheckedCombat):
    """Tests the age of the sender's transform twice, and that of the target's never."""

    def hit_distance(self, sender: Client, target: Client) -> float | None:
        here, there = self.fresh_sighting(sender), self.fighters[target].sighting
        return math.dist(here.position, there.position) if here and there else None


@extension_fault("HIT-4")
class AnyPacketKeepsPlaceFresh(CheckedCombat):
    """Takes the age of a transform from the idle clock, which any accepted packet restarts."""

    def fresh_sighting(self, client: Client) -> Sighting | None:
        return self.fighters[client].sighting if self.now - client.heard_at <= self.SIGHTING_SECONDS else None


@extension_fault("HIT-4")
class ShotsHitUnplacedTargets(CheckedCombat):
    """Leaves a shot's range to the test for interest if the target has no place, and that lets it pass."""

    def hit_objection(self, sender: Client, target: Client, action: Action, hit: Packet) -> str | None:
        unplaced = action.kind == RANGED and self.fighters[target].sighting is None
        return super().hit_objection(sender, sender if unplaced else target, action, hit)
