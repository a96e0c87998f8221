"""`game-client`: the members and the quiet handshake that the game's own client needs.

The base relay already writes ids as plain digits (GAM-2) and keeps `npcId` and `baseFormId` (GAM-4).
"""
from __future__ import annotations

from typing import Any

from ..model import Client, Packet, Settings
from ..relay import Relay

FLAGS = ("isMoving", "isSprinting", "isSneaking", "isJumping", "isCrouching", "weaponDrawn")
MOVEMENT_DEFAULTS: Packet = {"movementType": "normal", "movementSpeed": 0.0, **dict.fromkeys(FLAGS, False)}

# The members that a transform keeps, each with the kinds of value that the game sends in it.
Kinds = dict[str, tuple[type, ...]]
MOVEMENT_KINDS: Kinds = {"movementType": (str,), "movementSpeed": (int, float),
                         **dict.fromkeys(FLAGS, (bool,))}
STATE_KINDS: Kinds = {"actionEvents": (list,), "equippedItems": (list,), "appearance": (dict,),
                      "characterName": (str,)}


class GameClient(Relay):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.game_members = dict(MOVEMENT_KINDS)
        if "player-state" not in settings.extensions or "transforms-keep-state" in self.switches:
            self.game_members.update(STATE_KINDS)

    # Transforms.

    def keeps_member(self, name: str, value: Any) -> bool:
        if "drop-mistyped-game-members" in self.switches and type(value) not in self.game_members[name]:
            return False
        return self.vet_unknown({name: value}, 1)

    def clean_transform(self, packet: Packet) -> Packet:
        clean = super().clean_transform(packet)
        for name in self.game_members:
            if name in packet and self.keeps_member(name, packet[name]):
                clean[name] = packet[name]
        return {**MOVEMENT_DEFAULTS, **clean} if "fill-game-members" in self.switches else clean

    def stripped(self, packet: Packet) -> Packet:
        """Puts back as many of the game's members as fit, the shortest first."""
        known = super().stripped(packet)
        if packet["type"] == "transform":
            members = [{name: packet[name]} for name in self.game_members if name in packet]
            for member in sorted(members, key=lambda member: len(self.encode(member))):
                if self.fits(self.encode({**known, **member})):
                    known.update(member)
        return known

    # The handshake.

    def welcome(self, client: Client) -> Packet:
        packet = super().welcome(client)
        if "server-version-in-welcome" in self.switches:
            packet["serverProtocolVersion"] = 2
        return packet

    def session_ready(self, client: Client) -> Packet:
        return {**super().session_ready(client), "serverProtocolVersion": 2}

    def may_receive(self, recipient: Client, kind: str) -> bool:
        """Any pending connection may yet say hello, so none is sent more than GAM-3 allows."""
        return recipient.active or kind in ("welcome", "sessionEnded")

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if self.may_receive(recipient, packet["type"]):
            super().deliver(recipient, packet, line)
