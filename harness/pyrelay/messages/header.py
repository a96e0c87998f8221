"""The 12 bytes before the JSON of a sequenced packet."""
from __future__ import annotations

import struct
from typing import NamedTuple

from ..model import MAX_U32, Malformed

MAGIC = b"COG2"
VERSION = 1
FAMILIES = {"transform": 1, "npcState": 2}

_LAYOUT = struct.Struct(">4sBBHI")


class Header(NamedTuple):
    family: int
    number: int

    def pack(self) -> bytes:
        return _LAYOUT.pack(MAGIC, VERSION, self.family, 0, self.number)


def split(message: bytes) -> tuple[bytes, bytes]:
    """Returns the header's bytes, if any, and the rest. No JSON text starts with MAGIC."""
    size = _LAYOUT.size if message.startswith(MAGIC) else 0
    return message[:size], message[size:]


def unpack(data: bytes) -> Header:
    """Raises Malformed if the header is bad."""
    if len(data) < _LAYOUT.size:
        raise Malformed("header cut short")
    _, version, family, reserved, number = _LAYOUT.unpack(data)
    if version != VERSION or family not in FAMILIES.values() or reserved or not number:
        raise Malformed("bad header")
    return Header(family, number)


def is_newer(number: int, last: int) -> bool:
    return 0 < (number - last) % 2 ** 32 < 2 ** 31


def advance(number: int, step: int) -> int:
    """Skips 0 at the wrap. As `number`, 0 stands for a counter that is not used yet."""
    return (number + step - 1) % MAX_U32 + 1
