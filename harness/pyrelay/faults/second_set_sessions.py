"""Faults in sessions, limits and the host, invented from the rules alone, without sight of the scenarios."""
from __future__ import annotations

from ..model import GAMEPLAY_TYPES, Client, Packet, Settings
from ..relay import Relay
from .registry import fault


@fault("SES-1")
class ProbesUseUpPendingPlaces(Relay):
    """Lowers its count of pending connections on activation and timeout, but not when one hangs up."""

    leaked_places = 0

    def on_end_of_stream(self, client: Client) -> None:
        self.leaked_places += not client.active
        super().on_end_of_stream(client)

    def has_room_for_pending(self) -> bool:
        return len(self.clients) - len(self.players) + self.leaked_places < self.MAX_PENDING


@fault("SES-6")
class KickedPlayerKeepsSlot(Relay):
    """Lowers the player count where it reads a hang-up, which it never does for a client that it closed."""

    leaked_slots = 0

    def end_session(self, client: Client, code: str) -> None:
        self.leaked_slots += client.active and not client.closed
        super().end_session(client, code)

    def has_free_slot(self, client: Client) -> bool:
        return len(self.players) + self.leaked_slots < self.settings.max_players


@fault("SES-12")
class SecondHelloFindsRelayFull(Relay):
    """Checks the capacity at the top of the hello handler, even for a client that has a slot already."""

    def on_repeated_hello(self, client: Client) -> None:
        if self.has_free_slot(client):
            super().on_repeated_hello(client)
        else:
            self.end_session(client, "server_full")


@fault("HST-4")
class ResetHostIsNotReplaced(Relay):
    """Has a copy of the clean-up in its socket error handler, which frees the host but elects nobody."""

    def on_reset(self, client: Client) -> None:
        if client is self.host:
            self.host = None
        super().on_reset(client)


@fault("HST-4")
class LegacyIsPassedOver(Relay):
    """Sorts the candidates by protocol version first, so a lower id that sent no hello loses."""

    def successor(self) -> Client | None:
        candidates = sorted(self.players.values(), key=lambda player: (player.legacy, player.id))
        return candidates[0] if candidates else None


@fault("HST-4")
class SuccessorIsChosenInAdvance(Relay):
    """Picks a deputy when there is none and keeps it while it stays, though a lower id becomes active."""

    deputy: Client | None = None

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.appoint_deputy()

    def on_leave(self, client: Client) -> None:
        super().on_leave(client)
        self.appoint_deputy()

    def appoint_deputy(self) -> None:
        if self.deputy is None or self.deputy.closed or self.deputy is self.host:
            others = [player.id for player in self.players.values() if player is not self.host]
            self.deputy = self.players[min(others)] if others else None

    def successor(self) -> Client | None:
        return self.deputy


@fault("LIM-1", waits=True, switches=["reuse-ids"])
class HandshakeTimerOutlivesItsId(Relay):
    """Never cancels a leaver's handshake timer, which looks its id up and closes the next holder early."""

    def on_connect(self, client: Client) -> None:
        def expire() -> None:
            holder = self.clients.get(client.id)
            if holder and not holder.active:
                self.end_session(holder, "handshake_timeout")
        super().on_connect(client)
        self.call_at(self.now + self.settings.handshake_timeout, expire)


@fault("LIM-1", waits=True)
class WrongHelloExtendsHandshake(Relay):
    """Restarts the handshake timer at the top of the hello handler, before it looks at the version."""

    def on_hello(self, client: Client, packet: Packet) -> None:
        client.opened_at = self.now
        super().on_hello(client, packet)


@fault("LIM-3", waits=True)
class UnseenTransformIsNoActivity(Relay):
    """Returns early from a transform that nobody is near enough to get, before the idle time restarts."""

    def note_activity(self, client: Client, kind: str) -> None:
        if kind != "transform" or self.transform_audience(client):
            super().note_activity(client, kind)


@fault("LIM-5")
class HelloRefillsTheMeter(Relay):
    """Gives a client a fresh limiter with every hello, so that the handshake doesn't count against it."""

    def on_repeated_hello(self, client: Client) -> None:
        client.meter = self.new_meter()
        super().on_repeated_hello(client)


@fault("LIM-6")
class ReceivingUsesUpTheRate(Relay):
    """Meters the counter that it keeps for statistics, which counts a client's packets in both directions."""

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if packet["type"] in GAMEPLAY_TYPES:
            recipient.meter.take(self.now)
        super().deliver(recipient, packet, line)


@fault("LIM-10")
class NewAddressClearsAttempts(Relay):
    """Starts a new address's record by assigning a new table, and so forgets every other address."""

    def admit_attempt(self, address: str) -> bool:
        if address not in self.attempts:
            self.attempts = {address: []}
        return super().admit_attempt(address)


@fault("WLD-2", switches=["reuse-ids"])
class AuthorityOutlivesItsId(Relay):
    """Flags the host in a table by id and never clears it, so that id's next holder may set the world."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.flagged_ids: set[int] = set()

    def review_host(self, leaver: Client) -> None:
        if leaver is self.host:
            self.flagged_ids.add(leaver.id)
        super().review_host(leaver)

    def require_host(self, client: Client, kind: str) -> None:
        if kind != "worldState" or client.id not in self.flagged_ids:
            super().require_host(client, kind)
