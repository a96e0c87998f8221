"""Turns what a client sent into what may be forwarded. Every method raises Malformed for a bad value."""
from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .codec import Codec
from .model import MAX_U32, Malformed, Packet

HEX_DIGITS = frozenset("0123456789abcdefABCDEF")
POSE = ("x", "y", "z", "angleZ")
ANIMATION_BOUNDS = {"animationDirection": 360, "aimPitch": 180, "turnDelta": 10_000}

_ENVELOPE = {"type", "playerId", "serverTime"}
KNOWN_MEMBERS = {
    "transform": {*_ENVELOPE, *POSE, *ANIMATION_BOUNDS, "cellId", "worldspaceId", "clientTime"},
    "npcState": {*_ENVELOPE, "npcs", "clientTime"},
    "worldState": {*_ENVELOPE, "gameHour", "gameDaysPassed", "weatherFormId", "timeSync", "clientTime"},
    "combatHit": {*_ENVELOPE, "targetPlayerId", "sequence", "damage", "weaponFormId"},
    "npc": {*POSE, "sourceFormId", "cellId", "worldspaceId", "npcId", "baseFormId", "isDead"},
}
DEFAULTS: dict[str, Packet] = {
    "transform": {"worldspaceId": "", **dict.fromkeys(ANIMATION_BOUNDS, 0.0)},
    "worldState": {"weatherFormId": "", "timeSync": False},
    "npc": {"worldspaceId": "", "isDead": False},
}


class Validation(Codec):
    MAX_COORDINATE = 10_000_000
    MAX_DAYS = 10_000_000
    MAX_DAMAGE = 10_000
    MAX_NPCS = 64

    # Kinds of value.

    def number(self, value: Any) -> float:
        # In Python a bool is an int, and 1e999 parses as infinity.
        if isinstance(value, bool) or not isinstance(value, (int, float)) or not math.isfinite(value):
            raise Malformed("not a finite number")
        return value

    def between(self, value: Any, low: float, high: float) -> float:
        number = self.number(value)
        if not low <= number <= high:
            raise Malformed("out of range")
        return number

    def whole(self, value: Any, low: float = 1, high: float = MAX_U32) -> int:
        number = self.between(value, low, high)
        if number != int(number):
            raise Malformed("not a whole number")
        return int(number)

    def boolean(self, value: Any) -> bool:
        if not isinstance(value, bool):
            raise Malformed("not a boolean")
        return value

    def form_id(self, value: Any) -> str:
        """Returns 8 upper-case digits. int(value, 16) alone would let signs, spaces and more through."""
        if not isinstance(value, str) or not 1 <= len(value) <= 8 or not HEX_DIGITS.issuperset(value):
            raise Malformed("not a FormID")
        return value.upper().zfill(8)

    def nonzero(self, form_id: str) -> str:
        if not int(form_id, 16):
            raise Malformed("zero FormID")
        return form_id

    # Members.

    def present(self, source: Packet, name: str) -> bool:
        if source.get(name) is not None:
            return True
        if name in source:
            self.reject_unless("accept-null-optionals")
        return False

    def copy_optional(self, source: Packet, clean: Packet, name: str, check: Callable[[Any], Any],
                      forgiven_by: str = "") -> None:
        """Copies a member if it is there. The switch `forgiven_by` drops a bad one instead of raising."""
        if self.present(source, name):
            try:
                clean[name] = check(source[name])
            except Malformed:
                if forgiven_by not in self.switches:
                    raise

    def copy_client_time(self, source: Packet, clean: Packet) -> None:
        self.copy_optional(source, clean, "clientTime", self.number, "drop-bad-client-time")

    def complete(self, kind: str, source: Packet, clean: Packet) -> Packet:
        """Deals with unknown and absent members (O-6)."""
        known = KNOWN_MEMBERS[kind]
        if not known.issuperset(source):
            unknown = {name: value for name, value in source.items() if name not in known}
            if self.vet_unknown(unknown, 3 if kind == "npc" else 1) and "forward-unknown" in self.switches:
                clean.update(unknown)
        if "fill-defaults" in self.switches:
            for name, value in DEFAULTS.get(kind, {}).items():
                clean.setdefault(name, value)
        return clean

    def coordinate(self, value: Any) -> float:
        return self.between(value, -self.MAX_COORDINATE, self.MAX_COORDINATE)

    def pose(self, source: Packet) -> Packet:
        return {name: self.coordinate(source.get(name)) for name in POSE}

    def location(self, source: Packet, form_id: Callable[[Any], str]) -> Packet:
        clean = {"cellId": self.nonzero(form_id(source.get("cellId")))}
        if self.present(source, "worldspaceId"):
            clean["worldspaceId"] = "" if source["worldspaceId"] == "" else form_id(source["worldspaceId"])
        return clean

    # Packets.

    def check_hello(self, packet: Packet) -> None:
        self.whole(packet.get("protocolVersion"), 2, 2)

    def transform_form_id(self, value: Any) -> str:
        return self.form_id(value)

    def animation(self, value: Any, bound: float) -> float | None:
        """Returns None for a value that is to be dropped."""
        try:
            if "clamp-animation" in self.switches:
                return max(-bound, min(bound, self.number(value)))
            return self.between(value, -bound, bound)
        except Malformed:
            return None

    def clean_transform(self, packet: Packet) -> Packet:
        clean: Packet = {"type": "transform", **self.pose(packet),
                         **self.location(packet, self.transform_form_id)}
        for name, bound in ANIMATION_BOUNDS.items():
            if self.present(packet, name) and (value := self.animation(packet[name], bound)) is not None:
                clean[name] = value
        self.copy_client_time(packet, clean)
        return self.complete("transform", packet, clean)

    def game_hour(self, value: Any) -> float:
        return self.between(value, 0, 24)

    def game_days(self, value: Any) -> float:
        return self.between(value, 0, self.MAX_DAYS)

    def weather(self, value: Any) -> str:
        if value == "":
            return ""
        form_id = self.form_id(value)
        if len(value) < 8:
            self.reject_unless("pad-short-weather")
        return form_id

    def clean_world_state(self, packet: Packet) -> Packet:
        clean = {"type": "worldState", "gameHour": self.game_hour(packet.get("gameHour")),
                 "gameDaysPassed": self.game_days(packet.get("gameDaysPassed"))}
        self.copy_optional(packet, clean, "weatherFormId", self.weather, "drop-bad-weather")
        self.copy_optional(packet, clean, "timeSync", self.boolean, "drop-bad-time-sync")
        self.copy_client_time(packet, clean)
        return self.complete("worldState", packet, clean)

    def source_form_id(self, value: Any) -> str:
        return self.nonzero(self.form_id(value))

    def clean_npc(self, entry: Any) -> Packet:
        if not isinstance(entry, dict):
            raise Malformed("an entry is no object")
        clean = {"sourceFormId": self.source_form_id(entry.get("sourceFormId")),
                 **self.pose(entry), **self.location(entry, self.form_id)}
        self.copy_optional(entry, clean, "npcId", lambda value: self.whole(value, low=0))
        self.copy_optional(entry, clean, "baseFormId", self.form_id)
        self.copy_optional(entry, clean, "isDead", self.boolean)
        return self.complete("npc", entry, clean)

    def clean_npcs(self, entries: Any) -> list[Packet]:
        if not isinstance(entries, list):
            raise Malformed("npcs is no list")
        if len(entries) > self.MAX_NPCS:
            self.reject_unless("truncate-snapshots")
        npcs = []
        for entry in entries[:self.MAX_NPCS]:
            try:
                npcs.append(self.clean_npc(entry))
            except Malformed:
                self.reject_unless("drop-bad-entries")
        return npcs

    def clean_npc_state(self, packet: Packet) -> Packet:
        clean = {"type": "npcState", "npcs": self.clean_npcs(packet.get("npcs"))}
        self.copy_client_time(packet, clean)
        return self.complete("npcState", packet, clean)

    def target_id(self, value: Any) -> int:
        return self.whole(value)

    def sequence(self, value: Any) -> int:
        return self.whole(value)

    def damage(self, value: Any) -> float:
        damage = self.between(value, 0, self.MAX_DAMAGE)
        if not damage:
            raise Malformed("no damage")
        return damage

    def clean_hit(self, packet: Packet) -> Packet:
        clean = {"type": "combatHit", "targetPlayerId": self.target_id(packet.get("targetPlayerId")),
                 "sequence": self.sequence(packet.get("sequence")),
                 "damage": self.damage(packet.get("damage"))}
        self.copy_optional(packet, clean, "weaponFormId", self.form_id)
        return self.complete("combatHit", packet, clean)
