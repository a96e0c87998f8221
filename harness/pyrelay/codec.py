"""Strict JSON in both directions. Python's parser is laxer than RFC 8259 until it is told otherwise."""
from __future__ import annotations

import json
import math
from typing import Any

from .model import Malformed, Packet, Settings

MAX_DEPTH = 32
MAX_NUMBER_LENGTH = 63


class LongNumber(float):
    """A number that was spelled with more than MAX_NUMBER_LENGTH characters."""


class Codec:
    def __init__(self, settings: Settings) -> None:
        self.switches = settings.switches
        self.decoder = self.new_decoder()
        self.encoder = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False)

    def new_decoder(self, strict: bool = True) -> json.JSONDecoder:
        return json.JSONDecoder(object_pairs_hook=self.parse_object, parse_constant=self.parse_constant,
                                parse_int=self.parse_int, parse_float=self.parse_float, strict=strict)

    def parse_object(self, pairs: list[tuple[str, Any]]) -> Packet:
        members = dict(pairs)
        if len(members) < len(pairs) and "accept-repeated-names" not in self.switches:
            raise Malformed("repeated member name")
        return members

    def parse_constant(self, text: str) -> Any:
        raise Malformed(f"{text} is not JSON")

    def parse_int(self, text: str) -> Any:
        return int(text) if len(text) <= MAX_NUMBER_LENGTH else LongNumber(text)

    def parse_float(self, text: str) -> Any:
        return float(text) if len(text) <= MAX_NUMBER_LENGTH else LongNumber(text)

    def decode_text(self, line: bytes) -> str:
        return line.decode("utf-8-sig" if "accept-bom" in self.switches else "utf-8")

    def parse(self, text: str) -> Any:
        return self.decoder.decode(text)

    def decode(self, line: bytes) -> Packet:
        """Returns an object with a string `type`, or raises Malformed."""
        try:
            packet = self.parse(self.decode_text(line))
        except (ValueError, RecursionError):
            raise Malformed("not JSON") from None
        if not isinstance(packet, dict) or not isinstance(packet.get("type"), str):
            raise Malformed("not a packet")
        return packet

    def encode(self, packet: Packet) -> bytes:
        """Returns one line, with its LF."""
        return self.encoder.encode(packet).encode() + b"\n"

    def vet_unknown(self, members: Packet, depth: int) -> bool:
        """Applies O-16 to the unknown members of an object at `depth`; says if they can be written again."""
        writable = True
        stack: list[tuple[Any, int]] = [(members, depth)]
        while stack:
            value, level = stack.pop()
            if isinstance(value, (dict, list)):
                if level > MAX_DEPTH:
                    self.reject_unless("accept-deep-nesting")
                    writable &= level < 200  # the encoder recurses
                children = [*value, *value.values()] if isinstance(value, dict) else value
                stack.extend((child, level + 1) for child in children)
            elif isinstance(value, str):
                if "\0" in value:
                    self.reject_unless("accept-nul-escapes")
                if not value.isascii() and any("\ud800" <= character <= "\udfff" for character in value):
                    self.reject_unless("accept-lone-surrogates")
            elif isinstance(value, float):
                if isinstance(value, LongNumber):
                    self.reject_unless("accept-long-numbers")
                if not math.isfinite(value):
                    self.reject_unless("accept-overflow")
                    writable = False
        return writable

    def reject_unless(self, switch: str) -> None:
        if switch not in self.switches:
            raise Malformed("unacceptable member")
