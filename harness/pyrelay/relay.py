"""The whole relay: dispatches each line, answers rejections, and brings newcomers up to date."""
from __future__ import annotations

from collections.abc import Callable

from .gameplay import Gameplay
from .model import RELAY_TYPES, Client, Malformed, Packet, Rejected, Settings


class Relay(Gameplay):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.handlers: dict[str, Callable[[Client, Packet], None]] = {
            "hello": self.on_hello,
            "keepAlive": self.on_keep_alive,
            "transform": self.on_transform,
            "worldState": self.on_world_state,
            "npcState": self.on_npc_state,
            "combatHit": self.on_hit,
            **dict.fromkeys(RELAY_TYPES, self.on_relay_type),
        }
        if "extra-packets" in self.switches:
            self.call_every(0.25, lambda: self.send_status(list(self.clients.values())))

    # Dispatch.

    def on_line(self, client: Client, line: bytes) -> None:
        try:
            if line in (b"", b"\r"):
                self.on_empty_line(client)
            else:
                self.on_packet(client, self.decode(line))
        except Rejected as rejection:
            self.on_rejected(client, rejection)

    def on_packet(self, client: Client, packet: Packet) -> None:
        was_active, old_scope = client.active, client.scope
        self.handlers.get(packet["type"], self.on_unknown_type)(client, packet)
        self.note_activity(client, packet["type"])
        if client.closed or not client.active:
            return
        if not was_active:
            self.catch_up(client, joined=True)
            if "operator-sets-world" in self.switches and client is self.host:
                self.tell([client], {"type": "serverWorldState", "gameHour": 12})
        elif "catch-up-on-move" in self.switches and client.scope:
            if old_scope is None or old_scope[:2] != client.scope[:2]:
                self.catch_up(client, joined=False)

    def note_activity(self, client: Client, kind: str) -> None:
        client.heard_at = self.now

    def on_empty_line(self, client: Client) -> None:
        if "free-empty-lines" in self.switches:
            client.meter.refund()

    def on_keep_alive(self, client: Client, packet: Packet) -> None:
        """Being accepted is all that it is for."""

    def on_relay_type(self, client: Client, packet: Packet) -> None:
        if packet["type"] != "disconnect" or "disconnect-ends-session" not in self.switches:
            raise Malformed("only relays send this type")
        self.end_session(client, "goodbye")

    def on_unknown_type(self, client: Client, packet: Packet) -> None:
        raise Rejected("unknown type")  # not Malformed: the session must go on (FRM-13)

    def on_rejected(self, client: Client, rejection: Rejected) -> None:
        if client.closed:
            return
        if "rejected-is-activity" in self.switches:
            client.heard_at = self.now
        if "free-rejected-lines" in self.switches:
            client.meter.refund()
        if "reject-notice" in self.switches:
            self.tell([client], {"type": "packetRejected", "reason": str(rejection)})
        if "reject-closes" in self.switches and isinstance(rejection, Malformed):
            self.end_session(client, "malformed_packet")

    # Packets that a relay need not send (O-7, O-18).

    def catch_up(self, client: Client, joined: bool) -> None:
        if "catch-up-transforms" in self.switches:
            for peer in self.peers(client):
                if peer.transform and self.relevant(peer.scope, client.scope):
                    self.forward([client], peer.transform)
        if "catch-up-npcs" in self.switches and self.npc_state and self.npc_state["playerId"] != client.id:
            self.send_snapshot(client, self.npc_state)
        if "catch-up-world" in self.switches and joined:
            if self.world_state and self.world_state["playerId"] != client.id:
                self.forward([client], self.world_state)

    def review_host(self, leaver: Client) -> None:
        if leaver is self.host and "catch-up-outlives-host" not in self.switches:
            self.world_state = self.npc_state = None
        super().review_host(leaver)

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        if "extra-packets" in self.switches and not client.closed:
            self.send_status([client])

    def send_status(self, recipients: list[Client]) -> None:
        self.tell(recipients, {"type": "serverStatus", "players": len(self.players)})
