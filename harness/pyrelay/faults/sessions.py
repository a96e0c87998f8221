"""Mistakes in ids, activation, capacity and leaving."""
from __future__ import annotations

from ..model import Client, Malformed, Packet, Rejected, Settings
from ..relay import Relay
from .registry import Origin, fault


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


@fault("SES-1", origin=Origin.SECOND_SET)
class ProbesUseUpPendingPlaces(Relay):
    """Lowers its count of pending connections on activation and timeout, but not when one hangs up."""

    leaked_places = 0

    def on_end_of_stream(self, client: Client) -> None:
        self.leaked_places += not client.active
        super().on_end_of_stream(client)

    def has_room_for_pending(self) -> bool:
        return len(self.clients) - len(self.players) + self.leaked_places < self.MAX_PENDING


@fault("SES-1", origin=Origin.STATEFUL_SET)
class EmptiedRelayRestartsIds(Relay):
    """Restarts its id counter when the last player leaves, though pending connections still hold ids."""

    def release(self, client: Client) -> None:
        super().release(client)
        if client.active and not self.players:
            self.ids_issued = 0
            self.freed_ids.clear()


@fault("SES-1", switches=["reuse-ids"], origin=Origin.STATEFUL_SET)
class RefusedIdIsFreedTwice(Relay):
    """Frees the id of a client that finds the relay full in the refusal, and again in the clean-up."""

    def end_session(self, client: Client, code: str) -> None:
        if code == "server_full" and not client.closed:
            self.freed_ids.append(client.id)
        super().end_session(client, code)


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


@fault("SES-2", switches=["full-leaves-pending"], origin=Origin.STATEFUL_SET)
class RefusedHelloCountsAsHandled(Relay):
    """Marks a hello as seen before it checks the capacity, so a retry for a freed slot is a duplicate."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.greeted: set[Client] = set()

    def on_hello(self, client: Client, packet: Packet) -> None:
        self.check_hello(packet)
        if client.active or client not in self.greeted:
            self.greeted.add(client)
            super().on_hello(client, packet)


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


@fault("SES-6", origin=Origin.SECOND_SET)
class KickedPlayerKeepsSlot(Relay):
    """Lowers the player count where it reads a hang-up, which it never does for a client that it closed."""

    leaked_slots = 0

    def end_session(self, client: Client, code: str) -> None:
        self.leaked_slots += client.active and not client.closed
        super().end_session(client, code)

    def has_free_slot(self, client: Client) -> bool:
        return len(self.players) + self.leaked_slots < self.settings.max_players


@fault("SES-6", origin=Origin.STATEFUL_SET)
class HandoverSkipsFreeingSlot(Relay):
    """Returns from the clean-up as soon as it has promoted a successor, before it lowers the player count."""

    leaked_slots = 0

    def review_host(self, leaver: Client) -> None:
        self.leaked_slots += leaver is self.host and bool(self.players)
        super().review_host(leaver)

    def has_free_slot(self, client: Client) -> bool:
        return len(self.players) + self.leaked_slots < self.settings.max_players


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


@fault("SES-12", origin=Origin.SECOND_SET)
class SecondHelloFindsRelayFull(Relay):
    """Checks the capacity at the top of the hello handler, even for a client that has a slot already."""

    def on_repeated_hello(self, client: Client) -> None:
        if self.has_free_slot(client):
            super().on_repeated_hello(client)
        else:
            self.end_session(client, "server_full")


@fault("SES-12", origin=Origin.STATEFUL_SET)
class LateHelloTakesSecondSlot(Relay):
    """Counts legacy and hello clients in two sets, so one that sends hello after a transform fills both."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.in_both: set[Client] = set()

    def on_repeated_hello(self, client: Client) -> None:
        if client.legacy:
            self.in_both.add(client)
        super().on_repeated_hello(client)

    def release(self, client: Client) -> None:
        super().release(client)
        self.in_both.discard(client)

    def has_free_slot(self, client: Client) -> bool:
        return len(self.players) + len(self.in_both) < self.settings.max_players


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


@fault("SES-13", origin=Origin.STATEFUL_SET)
class EmptiedRelayClosesPending(Relay):
    """Tears the room down when its last player leaves, and with it the connections that are still pending."""

    def on_leave(self, client: Client) -> None:
        super().on_leave(client)
        if client.active and not self.players:
            for pending in list(self.clients.values()):
                self.close(pending)
