"""Bugs in `game-client`."""
from __future__ import annotations

from typing import Any

from ...model import Client, Packet, Settings
from ..game_client import GameClient
from .registry import extension_fault


@extension_fault("GAM-1")
class CrouchingIsLeftOut(GameClient):
    """Takes isCrouching for another name of isSneaking, and copies only the latter."""

    def keeps_member(self, name: str, value: Any) -> bool:
        return name != "isCrouching" and super().keeps_member(name, value)


@extension_fault("GAM-1")
class WholeSpeedIsDropped(GameClient):
    """Copies movementSpeed if it is a float, which a number spelled without a point is not."""

    def keeps_member(self, name: str, value: Any) -> bool:
        return (name != "movementSpeed" or isinstance(value, float)) and super().keeps_member(name, value)


@extension_fault("GAM-1")
class ObjectsAreNotCopied(GameClient):
    """Copies members with a function that knows scalars and lists, so appearance is lost."""

    def keeps_member(self, name: str, value: Any) -> bool:
        return not isinstance(value, dict) and super().keeps_member(name, value)


@extension_fault("GAM-2")
class ServerVersionIsText(GameClient):
    """Takes serverProtocolVersion for the version of the server's software, and sends that as text."""

    def session_ready(self, client: Client) -> Packet:
        return {**super().session_ready(client), "serverProtocolVersion": "2.0"}


@extension_fault("GAM-2")
class WelcomeHasServerVersionOnly(GameClient):
    """Renames protocolVersion in welcome, where it was only to add the new name in sessionReady."""

    def welcome(self, client: Client) -> Packet:
        packet = super().welcome(client)
        packet["serverProtocolVersion"] = packet.pop("protocolVersion")
        return packet


@extension_fault("GAM-2")
class ForwardedIdIsADouble(GameClient):
    """Stamps the id with the setter for serverTime, so forwarded packets name player 1.0."""

    def stamp(self, sender: Client, clean: Packet, original: Packet) -> None:
        super().stamp(sender, clean, original)
        clean["playerId"] = float(sender.id)


@extension_fault("GAM-3")
class HostIsNamedBeforeReady(GameClient):
    """Announces the first host as it elects it, which is before it answers the hello."""

    def session_ready(self, client: Client) -> Packet:
        if client is self.host and len(self.players) == 1:
            self.announce_host()
        return super().session_ready(client)


@extension_fault("GAM-3")
class PromotionRepeatsReady(GameClient):
    """Tells a promoted host in the way that it tells the first one, with a sessionReady."""

    def review_host(self, leaver: Client) -> None:
        handover = leaver is self.host
        super().review_host(leaver)
        if handover and self.host and not self.host.legacy:
            self.tell([self.host], self.session_ready(self.host))


@extension_fault("GAM-3")
class DisconnectReachesPending(GameClient):
    """Writes disconnect to every socket, those in mid-handshake too."""

    def announce_leave(self, client: Client) -> None:
        if client.active:
            self.tell(self.clients.values(), {"type": "disconnect", "playerId": client.id})

    def may_receive(self, recipient: Client, kind: str) -> bool:
        return kind == "disconnect" or super().may_receive(recipient, kind)


@extension_fault("GAM-4")
class BaseFormIsNotCopied(GameClient):
    """Rebuilds each entry from the members that it checks, and baseFormId is not among them."""

    def clean_npc(self, entry: Any) -> Packet:
        return {name: value for name, value in super().clean_npc(entry).items() if name != "baseFormId"}


@extension_fault("GAM-4")
class NpcIdIsSixteenBits(GameClient):
    """Holds npcId in 16 bits, since a snapshot has so few entries."""

    def clean_npc(self, entry: Any) -> Packet:
        clean = super().clean_npc(entry)
        if "npcId" in clean:
            clean["npcId"] &= 0xFFFF
        return clean


@extension_fault("GAM-4")
class NpcIdentityIsSentOnce(GameClient):
    """Saves bytes by sending an NPC's npcId and baseFormId to each client only the first time."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.introduced: set[tuple[Client, str]] = set()

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        npcs = []
        for npc in snapshot["npcs"]:
            key = recipient, npc["sourceFormId"]
            if key in self.introduced:
                npc = {name: value for name, value in npc.items() if name not in ("npcId", "baseFormId")}
            elif self.npc_is_relevant(npc, recipient):
                self.introduced.add(key)
            npcs.append(npc)
        super().send_snapshot(recipient, {**snapshot, "npcs": npcs})
