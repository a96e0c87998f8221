"""Mistakes in ids, activation, capacity and leaving."""
from __future__ import annotations

from ..model import Client, Malformed, Packet, Rejected
from ..relay import Relay
from .registry import fault


@fault("SES-1")
class IdIsConnectionCount(Relay):
    """Numbers a connection len(clients) + 1, which collides once an earlier one has left."""

    def new_id(self) -> int:
        return len(self.clients) + 1


@fault("SES-1")
class FullRelayDoesNotWelcome(Relay):
    """Checks the capacity on accept, and turns the connection away without welcome."""

    def has_room_for_pending(self) -> bool:
        return len(self.players) < self.settings.max_players


@fault("SES-2")
class ReadyNamesNewestId(Relay):
    """Fills sessionReady from the id counter, which is wrong if another connection came in between."""

    def session_ready(self, client: Client) -> Packet:
        return {**super().session_ready(client), "playerId": self.settings.first_id + self.ids_issued - 1}


@fault("SES-2")
class ReadyComesUnasked(Relay):
    """Sends sessionReady straight after welcome, as well as after hello."""

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        if not client.closed:
            self.tell([client], self.session_ready(client))


@fault("SES-3")
class LegacyNeedsWorldspace(Relay):
    """Takes a transform without a worldspace for too little to activate on."""

    def on_transform(self, client: Client, packet: Packet) -> None:
        if not client.active and not packet.get("worldspaceId"):
            raise Rejected("not active")
        super().on_transform(client, packet)


@fault("SES-3")
class HelloIsRequired(Relay):
    """Has no legacy way in."""

    def require_active(self, client: Client, kind: str) -> None:
        if not client.active:
            raise Rejected("not active")


@fault("SES-4")
class ActivatesBeforeValidating(Relay):
    """Activates on the type of a transform, and validates it afterwards."""

    def on_transform(self, client: Client, packet: Packet) -> None:
        self.require_active(client, "transform")
        super().on_transform(client, packet)


@fault("SES-4")
class InvalidHitActivates(Relay):
    """Validates before activating in every handler but that of combatHit."""

    def on_hit(self, client: Client, packet: Packet) -> None:
        self.require_active(client, "combatHit")
        super().on_hit(client, packet)


@fault("SES-5")
class PendingTakesASlot(Relay):
    """Counts connections, not players, against the capacity."""

    def has_free_slot(self, client: Client) -> bool:
        return len(self.clients) - 1 < self.settings.max_players


@fault("SES-6")
class NoPlayerLimit(Relay):
    """Reads the player limit from its configuration and never enforces it. This really happened."""

    def has_free_slot(self, client: Client) -> bool:
        return True


@fault("SES-6")
class OnePlayerTooMany(Relay):
    """Compares the count with > where >= is meant."""

    def has_free_slot(self, client: Client) -> bool:
        return len(self.players) <= self.settings.max_players


@fault("SES-6")
class LegacySkipsTheLimit(Relay):
    """Checks the capacity in the hello handler only."""

    def has_free_slot(self, client: Client) -> bool:
        return client.legacy or super().has_free_slot(client)


@fault("SES-6")
class PendingLeaverFreesASlot(Relay):
    """Lowers the player count on every close, even that of a connection that never raised it."""

    count = 0

    def has_free_slot(self, client: Client) -> bool:
        free = self.count < self.settings.max_players
        self.count += free
        return free

    def release(self, client: Client) -> None:
        self.count = max(0, self.count - 1)
        super().release(client)


@fault("SES-7")
class ForwardsClientDisconnect(Relay):
    """Passes on a client's disconnect as a goodbye, whomever it names."""

    def on_relay_type(self, client: Client, packet: Packet) -> None:
        if packet["type"] == "disconnect" and client.active:
            leaver = self.whole(packet.get("playerId", client.id))
            self.tell(self.peers(client), {"type": "disconnect", "playerId": leaver})
        else:
            super().on_relay_type(client, packet)


@fault("SES-7")
class ForwardsClientSessionEnded(Relay):
    """Its list of types that clients may not send lacks sessionEnded, which is broadcast."""

    def on_relay_type(self, client: Client, packet: Packet) -> None:
        if packet["type"] == "sessionEnded" and client.active:
            ended = {"type": "sessionEnded", "code": str(packet.get("code")), "playerId": client.id}
            self.tell(self.peers(client), ended)
        else:
            super().on_relay_type(client, packet)


@fault("SES-11")
class ProbeCausesDisconnect(Relay):
    """Broadcasts disconnect for every closed socket, even a bare TCP probe. This really happened."""

    def announce_leave(self, client: Client) -> None:
        self.tell(self.players.values(), {"type": "disconnect", "playerId": client.id})


@fault("SES-13")
class ClosesFalseHost(Relay):
    """Takes worldState from a non-host for cheating, and closes the sender."""

    def require_host(self, client: Client, kind: str) -> None:
        if client is not self.host and kind == "worldState":
            self.end_session(client, "not_host")
        super().require_host(client, kind)


@fault("SES-13")
class MissingTargetClosesSender(Relay):
    """Looks up players[target], and the KeyError ends the sender's thread."""

    def on_hit(self, client: Client, packet: Packet) -> None:
        if client.active and self.clean_hit(packet)["targetPlayerId"] not in self.players:
            self.close(client)
        else:
            super().on_hit(client, packet)


@fault("SES-13")
class ThreeStrikesCountState(Relay):
    """Closes after three rejections, and counts those that honest clients run into."""

    strikes: dict[Client, int] = {}

    def on_rejected(self, client: Client, rejection: Rejected) -> None:
        super().on_rejected(client, rejection)
        if not isinstance(rejection, Malformed) and client.active and str(rejection) != "unknown type":
            self.strikes[client] = self.strikes.get(client, 0) + 1
            if self.strikes[client] == 3:
                self.end_session(client, "too_many_errors")
