"""Checks the members of `playerState`. Every method raises Malformed for a bad value."""
from __future__ import annotations

import contextlib
from typing import Any

from ..model import MAX_LINE, Malformed, Packet
from ..validation import Validation

STATE_MEMBERS = ("actionEvents", "equippedItems", "appearance", "characterName")
ENVELOPE = ("type", "playerId", "serverTime")
MELEE, UNARMED, RANGED = 1, 2, 3
EVENT_NAMES = {MELEE: "meleeattackStart", UNARMED: "meleeattackStart", RANGED: "fireSingle"}


class StateMembers(Validation):
    MAX_ACTIONS = 16
    MAX_ITEMS = 32
    MAX_SLOT_BYTES = 64
    MAX_NAME_BYTES = 128
    MAX_APPEARANCE_BYTES = MAX_LINE - 128  # leaves room for the envelope

    def check_size(self, size: int, largest: int) -> None:
        if size > largest * (4 if "unbounded-state" in self.switches else 1):
            raise Malformed("too long")

    def short_text(self, value: Any, most_bytes: int) -> str:
        if not isinstance(value, str):
            raise Malformed("not a string")
        self.check_size(len(value.encode(errors="surrogatepass")), most_bytes)
        self.vet_unknown({"text": value}, 1)  # NUL and lone surrogates fare as they do elsewhere (O-16)
        return value

    def objects(self, value: Any, most: int) -> list[Packet]:
        if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
            raise Malformed("not a list of objects")
        self.check_size(len(value), most)
        return value

    def clean_action(self, entry: Packet) -> Packet:
        kind = self.whole(entry.get("type"), MELEE, RANGED)
        if entry.get("eventName") != EVENT_NAMES[kind]:
            raise Malformed("eventName does not go with type")
        return {"sequence": self.whole(entry.get("sequence")), "type": kind, "eventName": EVENT_NAMES[kind]}

    def clean_actions(self, value: Any) -> list[Packet]:
        return [self.clean_action(entry) for entry in self.objects(value, self.MAX_ACTIONS)]

    def clean_item(self, entry: Packet) -> Packet:
        slot, spelled = self.short_text(entry.get("slot"), self.MAX_SLOT_BYTES), entry.get("formId")
        if not slot:
            raise Malformed("an empty slot name")
        form_id = "" if spelled == "" else self.form_id(spelled)
        return {"slot": slot, "formId": spelled if "items-as-spelled" in self.switches else form_id}

    def clean_items(self, value: Any) -> list[Packet]:
        items = [self.clean_item(entry) for entry in self.objects(value, self.MAX_ITEMS)]
        if len({item["slot"] for item in items}) < len(items):
            raise Malformed("a repeated slot")
        return items

    def clean_appearance(self, value: Any) -> Packet:
        if not isinstance(value, dict) or not self.vet_unknown(value, 2):
            raise Malformed("not an object that can be forwarded")
        if "empty-appearance" in self.switches:
            return {}
        if "flat-appearance" in self.switches:
            value = {name: part for name, part in value.items() if not isinstance(part, (dict, list))}
        if len(self.encode(value)) > self.MAX_APPEARANCE_BYTES:
            raise Malformed("too long")
        return dict(value)

    def clean_state(self, packet: Packet) -> Packet:
        """Returns the members of the table that are good. That is none, if there is just a bad appearance."""
        clean: Packet = {}
        self.copy_optional(packet, clean, "actionEvents", self.clean_actions)
        self.copy_optional(packet, clean, "equippedItems", self.clean_items)
        self.copy_optional(packet, clean, "characterName",
                           lambda value: self.short_text(value, self.MAX_NAME_BYTES))
        if "appearance" in packet:
            with contextlib.suppress(Malformed):
                clean["appearance"] = self.clean_appearance(packet["appearance"])
        elif not clean:
            raise Malformed("no member of playerState")
        return clean

    def further_members(self, packet: Packet) -> Packet:
        """Returns the unknown members that are to be forwarded (O-6)."""
        unknown = {name: value for name, value in packet.items() if name not in STATE_MEMBERS + ENVELOPE}
        return unknown if self.vet_unknown(unknown, 1) and "forward-unknown" in self.switches else {}
