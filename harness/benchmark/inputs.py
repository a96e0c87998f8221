"""The lines that are measured. They are the same in every run."""

from __future__ import annotations

import json
from collections.abc import Callable
from random import Random

MAX_LINE = 65536
SAMPLE_LINES = 4000


def transforms(rich: bool) -> bytes:
    """One line in a hundred is invalid. Rich lines have 17-digit numbers, spaces and unknown members."""
    random = Random(1)

    def number(least: float, most: float) -> float:
        return round(random.uniform(least, most), 17 if rich else 3)

    lines = []
    for index in range(SAMPLE_LINES):
        packet: dict[str, object] = {
            "type": "transform", "x": number(-2e5, 2e5), "y": number(-2e5, 2e5), "z": number(-9e3, 9e3),
            "angleZ": number(0, 6.28), "cellId": f"{random.randrange(1, 2**24):08X}",
            "worldspaceId": "0000003C", "animationDirection": number(0, 1), "aimPitch": number(-90, 90),
            "turnDelta": number(-5, 5)}
        if rich:
            packet |= {"characterName": random.choice(["Nora", "Nate", "Zoë"]), "isSneaking": index % 3 == 0,
                       "equipped": [{"slot": "head", "health": random.randrange(100)}]}
        if index % 100 == 99:
            packet |= random.choice([{"x": "1"}, {"cellId": "00000000"}, {"y": 1e30}])
        lines.append(json.dumps(packet, separators=None if rich else (",", ":")) + "\n")
    return "".join(lines).encode()


def filled(head: str, piece: Callable[[int], str], tail: str) -> bytes:
    """A line with as many pieces as fit."""
    pieces: list[str] = []
    room = MAX_LINE - 1 - len(head) - len(tail)
    while (room := room - len(following := piece(len(pieces)))) >= 0:
        pieces.append(following)
    return f"{head}{''.join(pieces)}{tail}\n".encode()


def worst_lines() -> dict[str, bytes]:
    head = '{"type":"keepAlive","a":'
    depth = (MAX_LINE - len(head)) // 2 - 1
    return {
        "thousands of members": filled(head + "0", lambda i: f',"{i * 7919 % 8191:x}_":0', "}"),
        "one name repeated": filled(head + "0", lambda _: ',"":0', "}"),
        "one deep nest": f"{head}{'[' * depth}{']' * depth}}}\n".encode(),
        "many nests of 100": filled(head + "[", lambda _: "[" * 100 + "]" * 100 + ",", "0]}"),
        "one long number": filled(head, lambda _: "7", "}"),
        "many long numbers": filled(head + "[", lambda _: "7" * 64 + "e-380,", "0]}"),
        "many tiny numbers": filled(head + "[", lambda _: "3e-320,", "0]}"),
        "most numbers, to repair": filled(head + "[", lambda _: "1,", "]}"),
        "many escapes": filled(head + "[", lambda _: '"\\u0000",', "0]}"),
        "many bad entries": filled('{"type":"npcState","npcs":[', lambda _: "{},", "0]}"),
    }
