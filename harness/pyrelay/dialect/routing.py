"""Who may send the relay's own packet types, and who gets them."""
from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..model import Client, Packet, Rejected, Settings
from ..relay import Relay
from .members import OwnMembers, known_part


class Route(NamedTuple):
    check: Callable[[Packet], None]
    audience: Callable[[Client, Packet], list[Client]]


class OwnTypesRelay(Relay, OwnMembers):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.routes = {
            "chat": Route(self.check_chat, self.chat_audience),
            "emote": Route(self.check_emote, self.emote_audience),
            "whisper": Route(self.check_whisper, self.whisper_audience),
            "telemetry": Route(self.check_telemetry, self.telemetry_audience),
            "announcement": Route(self.check_announcement, self.announcement_audience),
        }
        self.handlers.update(dict.fromkeys(self.routes, self.on_own_type))

    def on_own_type(self, client: Client, packet: Packet) -> None:
        route = self.routes[packet["type"]]
        route.check(packet)
        clean = self.forwardable(packet)
        if not client.active:
            raise Rejected("not active")  # O-10 lets none of these types activate
        if packet["type"] == "announcement" and not self.may_announce(client, clean):
            raise Rejected("not the host")
        self.stamp(client, clean, packet)
        self.publish_own(client, route.audience(client, clean), clean)

    def may_announce(self, sender: Client, announcement: Packet) -> bool:
        return sender is self.host

    def publish_own(self, sender: Client, audience: list[Client], clean: Packet) -> None:
        self.forward(audience, clean if self.fits(self.encode(clean)) else known_part(clean))  # FRM-14

    def chat_audience(self, sender: Client, chat: Packet) -> list[Client]:
        return self.peers(sender)

    def emote_audience(self, sender: Client, emote: Packet) -> list[Client]:
        return [peer for peer in self.peers(sender) if self.relevant(sender.scope, peer.scope)]

    def whisper_audience(self, sender: Client, whisper: Packet) -> list[Client]:
        """Any active client can be the target, at any distance; so can the sender."""
        target = self.find_target(int(whisper["targetPlayerId"]))
        if target is None:
            raise Rejected("no such target")
        return [target]

    def telemetry_audience(self, sender: Client, telemetry: Packet) -> list[Client]:
        return []

    def announcement_audience(self, sender: Client, announcement: Packet) -> list[Client]:
        return self.peers(sender)
