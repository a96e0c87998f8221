"""Mistakes in reading and writing JSON."""
from __future__ import annotations

import json
import re
from typing import Any

from ..model import Client, Malformed, Packet
from ..relay import Relay
from ..validation import KNOWN_MEMBERS
from .registry import Origin, fault


@fault("FRM-2")
class NamesAreNotUnescaped(Relay):
    """Compares member names as raw bytes, so an escaped name is a different one."""

    def parse(self, text: str) -> Any:
        return super().parse(re.sub(r'\\u00[0-7][0-9a-fA-F](?=[\w\\]{0,120}"\s*:)', "_", text))


@fault("FRM-2")
class CapitalExponentRefused(Relay):
    """A hand-written number scanner knows 1e3 but not 1E3."""

    def parse_float(self, text: str) -> Any:
        if "E" in text:
            raise Malformed("not a number")
        return super().parse_float(text)


@fault("FRM-2")
class TabIsNoWhitespace(Relay):
    """Refuses lines that hold control characters, forgetting that a tab is whitespace."""

    def decode(self, line: bytes) -> Packet:
        if b"\t" in line:
            raise Malformed("control character")
        return super().decode(line)


@fault("FRM-2")
class LineMustStartWithBrace(Relay):
    """Filters junk by the first byte, so leading whitespace costs the packet."""

    def decode(self, line: bytes) -> Packet:
        if not line.startswith(b"{"):
            raise Malformed("not an object")
        return super().decode(line)


@fault("FRM-2", origin=Origin.SECOND_SET)
class SurrogatePairsAreNotJoined(Relay):
    """Turns each escape into a character of its own, so an escaped emoji is two lone surrogates."""

    def parse(self, text: str) -> Any:
        if any(re.match("u[dD][89abAB]", escape) for escape in re.findall(r"\\(u....|.)", text)):
            self.reject_unless("accept-lone-surrogates")
        return super().parse(text)


@fault("FRM-5")
class IgnoresTextAfterObject(Relay):
    """Uses a streaming decoder that stops at the end of the first value, as Go's and cJSON do."""

    def parse(self, text: str) -> Any:
        return self.decoder.raw_decode(text.lstrip(" \t\r"))[0]


@fault("FRM-5")
class TypeIsCoerced(Relay):
    """Looks up handlers[packet.type] in JavaScript, where ["transform"] turns into "transform"."""

    def parse(self, text: str) -> Any:
        packet = super().parse(text)
        if isinstance(packet, dict) and isinstance(packet.get("type"), list):
            packet["type"] = ",".join(map(str, packet["type"]))
        return packet


@fault("FRM-6", switches=["accept-overflow"])
class NanOnlyCheckedWhereUsed(Relay):
    """Leaves Python's NaN and Infinity on, trusting the checks of the members that it uses."""

    def parse_constant(self, text: str) -> Any:
        return float(text)


@fault("FRM-6", switches=["accept-overflow"])
class MinusInfinitySlipsThrough(Relay):
    """Refuses the constants NaN and Infinity by name, and forgets the third."""

    def parse_constant(self, text: str) -> Any:
        return float(text) if text == "-Infinity" else super().parse_constant(text)


@fault("FRM-7", switches=["forward-unknown", "accept-overflow"])
class OverflowIsWrittenAsInfinity(Relay):
    """Reads 1e999 in an unknown member as infinity, and Python writes that as a bare Infinity."""

    def vet_unknown(self, members: Packet, depth: int) -> bool:
        super().vet_unknown(members, depth)
        return True

    def encode(self, packet: Packet) -> bytes:
        return json.dumps(packet).encode() + b"\n"


@fault("FRM-7")
class PlayerIdIsAppended(Relay):
    """Splices its playerId onto the sender's text, so a forged one leaves the name there twice."""

    def stamp(self, sender: Client, clean: Packet, original: Packet) -> None:
        if "playerId" in original:
            clean["\0forged"] = sender.id
        super().stamp(sender, clean, original)

    def encode(self, packet: Packet) -> bytes:
        return super().encode(packet).replace(b'"\\u0000forged"', b'"playerId"')


@fault("FRM-7")
class EmptyListIsNull(Relay):
    """Filters a snapshot into a nil slice, which Go writes as null."""

    def encode(self, packet: Packet) -> bytes:
        return super().encode({**packet, "npcs": None} if packet.get("npcs") == [] else packet)


@fault("FRM-7", switches=["forward-unknown"])
class WritesLatinOne(Relay):
    """Writes text in the system's code page instead of UTF-8."""

    def encode(self, packet: Packet) -> bytes:
        return json.dumps(packet, ensure_ascii=False).encode("latin-1", "replace") + b"\n"


@fault("FRM-7", switches=["forward-unknown"], origin=Origin.SECOND_SET)
class RareControlsAreWrittenRaw(Relay):
    """Its own JSON writer knows the short escapes, and writes any other control character as it is."""

    def encode(self, packet: Packet) -> bytes:
        def unescape(escape: re.Match[bytes]) -> bytes:
            return bytes([int(escape[1], 16)]) if escape[1] else escape[0]
        return re.sub(rb"\\(?:u00([01][0-9a-f])|.)", unescape, super().encode(packet))


@fault("FRM-8")
class NamesIgnoreCase(Relay):
    """Matches member names without regard to case, as Go's encoding/json does."""

    NAMES = {name.lower(): name for names in KNOWN_MEMBERS.values() for name in names}

    def parse_object(self, pairs: list[tuple[str, Any]]) -> Packet:
        members = super().parse_object(pairs)
        return {self.NAMES.get(name.lower(), name): value for name, value in members.items()}


@fault("FRM-8")
class StrictNpcEntries(Relay):
    """Builds each NPC with Npc(**entry), which throws on a member that it doesn't know."""

    def complete(self, kind: str, source: Packet, clean: Packet) -> Packet:
        if kind == "npc" and source.keys() - KNOWN_MEMBERS[kind]:
            raise Malformed("unexpected member")
        return super().complete(kind, source, clean)


@fault("FRM-8")
class NanIsFoundByTextSearch(Relay):
    """Looks for NaN and Infinity in the raw line, and so refuses a character of that name."""

    def decode(self, line: bytes) -> Packet:
        if b"NaN" in line or b"Infinity" in line:
            raise Malformed("not finite")
        return super().decode(line)


@fault("FRM-8", origin=Origin.SECOND_SET)
class FinalBackslashHidesQuote(Relay):
    """Takes any quote behind a backslash as escaped, so a string that ends in a backslash never ends."""

    def parse(self, text: str) -> Any:
        if '\\\\"' in text and len(re.findall(r'(?<!\\)"', text)) % 2:
            raise Malformed("unterminated string")
        return super().parse(text)


@fault("FRM-8", origin=Origin.SECOND_SET)
class NestedTypeIsDispatched(Relay):
    """Picks the handler by the first "type" in the text, though that may belong to an equipped item."""

    def decode(self, line: bytes) -> Packet:
        packet = super().decode(line)
        if first := re.search(rb'"type"\s*:\s*"(\w*)"', line):
            packet["type"] = first[1].decode()
        return packet


@fault("FRM-8", origin=Origin.SECOND_SET)
class OneStructForAllTypes(Relay):
    """Decodes every type into one Go struct, so a transform's "damage": "none" fails as a hit's would."""

    FIELDS: dict[str, tuple[type, ...]] = {
        **dict.fromkeys(("protocolVersion", "targetPlayerId", "sequence", "damage", "gameHour",
                         "gameDaysPassed", "x", "y", "z", "angleZ"), (int, float)),
        **dict.fromkeys(("cellId", "worldspaceId", "weatherFormId", "weaponFormId"), (str,)),
        "timeSync": (bool,),
        "npcs": (list,),
    }

    def decode(self, line: bytes) -> Packet:
        packet = super().decode(line)
        for name, kinds in self.FIELDS.items():
            if packet.get(name) is not None and not isinstance(packet[name], kinds):
                raise Malformed("a member does not fit its field")
        return packet


@fault("FRM-9")
class DeepNestingCrashes(Relay):
    """Catches the parser's syntax errors, but not its stack overflow."""

    def parse(self, text: str) -> Any:
        try:
            return super().parse(text)
        except RecursionError:
            raise SystemExit("RecursionError") from None


@fault("FRM-9")
class HugeIntegerCrashes(Relay):
    """Catches JSONDecodeError, but Python raises a plain ValueError for over 4,300 digits."""

    def parse_int(self, text: str) -> Any:
        if len(text) > 4300:
            raise SystemExit("ValueError")
        return super().parse_int(text)


@fault("FRM-9")
class BareNullCrashes(Relay):
    """Tests typeof packet === "object", which null passes, and then reads packet.type."""

    def parse(self, text: str) -> Any:
        packet = super().parse(text)
        if packet is None:
            raise SystemExit("TypeError")
        return packet


@fault("FRM-9", origin=Origin.SECOND_SET)
class IntegerBeyondFloatCrashes(Relay):
    """Python parses a 400-digit integer, and math.isfinite then raises an OverflowError that nobody catches.
    One of 5,000 digits is refused by the parser and does no harm."""

    def parse_int(self, text: str) -> Any:
        return int(text)
