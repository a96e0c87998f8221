"""A client's packet, checked as a first attempt would check it. It trusts `json.loads` and `int` too far."""

import json
from typing import Any


def need(condition: bool) -> None:
    if not condition:
        raise ValueError("rejected")


def number(holder: Any, name: str, least: float, most: float) -> None:
    need(isinstance(holder.get(name), (int, float)) and least <= holder[name] <= most)


def form_id(value: Any, least: int) -> None:
    need(isinstance(value, str) and len(value) <= 8 and int(value, 16) >= least)


def place(holder: Any) -> None:
    need(isinstance(holder, dict))
    for name in ("x", "y", "z", "angleZ"):
        number(holder, name, -1e7, 1e7)
    form_id(holder.get("cellId"), 1)
    form_id(holder.get("worldspaceId") or "0", 0)


def parse(line: bytes) -> Any:
    """Raises ValueError for a line that a relay would reject."""
    packet = json.loads(line)
    need(isinstance(packet, dict))
    kind = packet.get("type")
    if kind == "hello":
        number(packet, "protocolVersion", 2, 2)
    elif kind == "transform":
        place(packet)
    elif kind == "npcState":
        need(isinstance(packet.get("npcs"), list) and len(packet["npcs"]) <= 64)
        for entry in packet["npcs"]:
            place(entry)
            form_id(entry.get("sourceFormId"), 1)
    elif kind == "worldState":
        number(packet, "gameHour", 0, 24)
        number(packet, "gameDaysPassed", 0, 1e7)
    elif kind == "combatHit":
        for name in ("targetPlayerId", "sequence"):
            number(packet, name, 1, 0xFFFFFFFF)
            need(packet[name] % 1 == 0)
        number(packet, "damage", 1e-300, 10000)
        form_id(packet.get("weaponFormId") or "0", 0)
    else:
        need(kind == "keepAlive")
    return packet
