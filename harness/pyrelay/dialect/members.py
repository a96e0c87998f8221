"""Checks the relay's own packet types, in step with `harness/dialect/packets.json`.

Every check raises Malformed for a bad value, and alters nothing.
"""
from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ..model import Malformed, Packet
from ..validation import Validation

COLOR = re.compile("#[0-9A-Fa-f]{6}")
EMOTE_NAME = re.compile("[a-z][a-z0-9_]*")

# By packet type or, for a nested object, by the member that holds it.
MEMBERS = {
    "chat": {"text", "channel", "color", "mentions"},
    "emote": {"name", "duration", "facing", "loop"},
    "whisper": {"targetPlayerId", "text", "waypoint"},
    "telemetry": {"fps", "pingMs", "frameTimes"},
    "announcement": {"text", "priority", "sticky"},
    "waypoint": {"x", "y", "label"},
}
ENVELOPE = {"type", "playerId", "serverTime"}


def known_part(packet: Packet) -> Packet:
    """Returns a copy of a checked packet without its unknown members."""
    names = MEMBERS[packet["type"]] | ENVELOPE
    known = {name: value for name, value in packet.items() if name in names}
    if "waypoint" in known:
        known["waypoint"] = {name: value for name, value in known["waypoint"].items()
                             if name in MEMBERS["waypoint"]}
    return known


class OwnMembers(Validation):
    MAX_CHAT = 200
    MAX_MENTIONS = 8

    # Kinds of value.

    def check_text(self, value: Any, shortest: int, longest: int) -> None:
        if not isinstance(value, str) or not shortest <= len(value) <= longest:
            raise Malformed("not a string of the right length")
        self.vet_unknown({"text": value}, 1)  # NUL and lone surrogates fare as they do elsewhere (O-16)

    def check_pattern(self, value: Any, pattern: re.Pattern[str]) -> None:
        # `match` with `$` would let a last newline through.
        if not isinstance(value, str) or not pattern.fullmatch(value):
            raise Malformed("not of the right form")

    def check_positive(self, value: Any, highest: float) -> None:
        if not 0 < self.number(value) <= highest:
            raise Malformed("out of range")

    def check_list(self, value: Any, longest: int, check: Callable[[Any], object]) -> None:
        if not isinstance(value, list) or len(value) > longest:
            raise Malformed("not a list of the right length")
        for item in value:
            check(item)

    # Packets. An optional member that is null is there, and of the wrong kind.

    def check_chat(self, packet: Packet) -> None:
        self.check_text(packet.get("text"), 1, self.MAX_CHAT)
        if "channel" in packet:
            self.whole(packet["channel"], 0, 9)
        if "color" in packet:
            self.check_pattern(packet["color"], COLOR)
        if "mentions" in packet:
            self.check_mentions(packet["mentions"])

    def check_mentions(self, value: Any) -> None:
        self.check_list(value, self.MAX_MENTIONS, self.whole)

    def check_emote(self, packet: Packet) -> None:
        self.check_emote_name(packet.get("name"))
        if "duration" in packet:
            self.check_duration(packet["duration"])
        if "facing" in packet and not 0 <= self.number(packet["facing"]) < 360:
            raise Malformed("out of range")
        if "loop" in packet:
            self.boolean(packet["loop"])

    def check_emote_name(self, value: Any) -> None:
        self.check_text(value, 2, 24)
        self.check_pattern(value, EMOTE_NAME)

    def check_duration(self, value: Any) -> None:
        self.check_positive(value, 30)

    def check_whisper(self, packet: Packet) -> None:
        self.whole(packet.get("targetPlayerId"))
        self.check_text(packet.get("text"), 1, 500)
        if "waypoint" in packet:
            self.check_waypoint(packet["waypoint"])

    def check_waypoint(self, value: Any) -> None:
        if not isinstance(value, dict):
            raise Malformed("a waypoint is no object")
        for axis in "xy":
            self.between(value.get(axis), -250_000, 250_000)
        if "label" in value:
            self.check_text(value["label"], 0, 32)

    def check_telemetry(self, packet: Packet) -> None:
        self.check_positive(packet.get("fps"), 1000)
        self.whole(packet.get("pingMs"), 0, 59_999)
        if "frameTimes" in packet:
            self.check_list(packet["frameTimes"], 16, lambda item: self.check_positive(item, 10_000))

    def check_announcement(self, packet: Packet) -> None:
        self.check_text(packet.get("text"), 3, 300)
        self.check_priority(packet.get("priority"))
        if "sticky" in packet:
            self.boolean(packet["sticky"])

    def check_priority(self, value: Any) -> None:
        self.whole(value, 1, 3)

    def forwardable(self, packet: Packet) -> Packet:
        """Returns a copy of a checked packet. Unknown members stay if they can be written again (O-16)."""
        known = known_part(packet)
        writable = self.vet_unknown({name: packet[name] for name in packet.keys() - known.keys()}, 1)
        if "waypoint" in known:
            waypoint = packet["waypoint"]
            unknown = {name: waypoint[name] for name in waypoint.keys() - MEMBERS["waypoint"]}
            writable &= self.vet_unknown(unknown, 2)
        return dict(packet) if writable else known
