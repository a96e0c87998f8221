"""Faults in lines and JSON, invented from the rules alone, without sight of the scenarios."""
from __future__ import annotations

import re
from typing import Any

from ..model import Client, Malformed, Packet
from ..relay import Relay
from .registry import fault


@fault("FRM-1")
class FairnessStrandsLines(Relay):
    """Takes 32 lines from a client per wake-up, to be fair, but only new bytes wake it for the rest."""

    LINES_PER_TURN = 32

    def on_data(self, client: Client, data: bytes) -> None:
        buffer = client.inbox + data
        pieces = buffer.split(b"\n", self.LINES_PER_TURN)
        stranded = pieces[-1] if len(pieces) > self.LINES_PER_TURN else b""
        client.inbox = b""
        super().on_data(client, buffer[:len(buffer) - len(stranded)])
        client.inbox += stranded


@fault("FRM-2")
class SurrogatePairsAreNotJoined(Relay):
    """Turns each escape into a character of its own, so an escaped emoji is two lone surrogates."""

    def parse(self, text: str) -> Any:
        if any(re.match("u[dD][89abAB]", escape) for escape in re.findall(r"\\(u....|.)", text)):
            self.reject_unless("accept-lone-surrogates")
        return super().parse(text)


@fault("FRM-3")
class LimitCountsTheNextLine(Relay):
    """Measures its buffer before cutting it into lines, so the packets behind a long line count too."""

    def on_data(self, client: Client, data: bytes) -> None:
        if self.is_oversized((client.inbox + data).removesuffix(b"\n")):
            self.end_session(client, "line_too_long")
        else:
            super().on_data(client, data)


@fault("FRM-4", switches=["skip-oversized"])
class SkippingLastsOneRead(Relay):
    """Clears its skip flag after the next read, LF or not, so a much longer line's tail is a packet."""

    def on_data(self, client: Client, data: bytes) -> None:
        if client.skipping and b"\n" not in data:
            client.skipping = False
        else:
            super().on_data(client, data)


@fault("FRM-5")
class CarriageReturnEndsLine(Relay):
    """Strips CRLF by cutting the line at its first CR, and never sees the text behind that."""

    def decode_text(self, line: bytes) -> str:
        return super().decode_text(line.partition(b"\r")[0])


@fault("FRM-5")
class NulByteEndsLine(Relay):
    """Hands the line to its parser as a C string, which hides a NUL byte and the text behind it."""

    def decode_text(self, line: bytes) -> str:
        return super().decode_text(line.partition(b"\0")[0])


@fault("FRM-7", switches=["forward-unknown"])
class RareControlsAreWrittenRaw(Relay):
    """Its own JSON writer knows the short escapes, and writes any other control character as it is."""

    def encode(self, packet: Packet) -> bytes:
        def unescape(escape: re.Match[bytes]) -> bytes:
            return bytes([int(escape[1], 16)]) if escape[1] else escape[0]
        return re.sub(rb"\\(?:u00([01][0-9a-f])|.)", unescape, super().encode(packet))


@fault("FRM-8")
class FinalBackslashHidesQuote(Relay):
    """Takes any quote behind a backslash as escaped, so a string that ends in a backslash never ends."""

    def parse(self, text: str) -> Any:
        if '\\\\"' in text and len(re.findall(r'(?<!\\)"', text)) % 2:
            raise Malformed("unterminated string")
        return super().parse(text)


@fault("FRM-8")
class NestedTypeIsDispatched(Relay):
    """Picks the handler by the first "type" in the text, though that may belong to an equipped item."""

    def decode(self, line: bytes) -> Packet:
        packet = super().decode(line)
        if first := re.search(rb'"type"\s*:\s*"(\w*)"', line):
            packet["type"] = first[1].decode()
        return packet


@fault("FRM-8")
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
class PooledBufferKeepsFragment(Relay):
    """Recycles read buffers uncleared, so a leaver's unfinished line spoils the next client's first."""

    recycled = b""

    def on_end_of_stream(self, client: Client) -> None:
        self.recycled = client.inbox
        super().on_end_of_stream(client)

    def on_reset(self, client: Client) -> None:
        self.recycled = client.inbox
        super().on_reset(client)

    def on_connect(self, client: Client) -> None:
        client.inbox, self.recycled = self.recycled, b""
        super().on_connect(client)


@fault("FRM-9")
class IntegerBeyondFloatCrashes(Relay):
    """Python parses a 400-digit integer, and math.isfinite then raises an OverflowError that nobody catches.
    One of 5,000 digits is refused by the parser and does no harm."""

    def parse_int(self, text: str) -> Any:
        return int(text)


@fault("FRM-14", switches=["forward-unknown"])
class SnapshotsAreNotMeasured(Relay):
    """Measures outgoing lines in its broadcast, which snapshots bypass because each recipient's differs."""

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        own = {**snapshot, "npcs": [npc for npc in snapshot["npcs"] if self.npc_is_relevant(npc, recipient)]}
        self.deliver(recipient, own, self.encode(own))
