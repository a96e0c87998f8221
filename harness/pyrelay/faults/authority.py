"""Mistakes in choosing and naming the host."""
from __future__ import annotations

from collections.abc import Iterable

from ..model import Client, Packet
from ..relay import Relay
from .registry import fault


@fault("HST-1")
class LegacyHostIsNotTold(Relay):
    """Names the first host in sessionReady only, which a legacy client doesn't get."""

    activating = False

    def activate(self, client: Client, legacy: bool) -> None:
        self.activating = True
        try:
            super().activate(client, legacy)
        finally:
            self.activating = False

    def announce_host(self) -> None:
        if not self.activating:
            super().announce_host()


@fault("HST-1")
class OnlyHelloElects(Relay):
    """Elects the host in the hello handler, so a legacy client that comes first is passed over."""

    def becomes_host(self, newcomer: Client) -> bool:
        return not newcomer.legacy and super().becomes_host(newcomer)


@fault("HST-2")
class HostOnConnect(Relay):
    """Makes the first socket host before any valid traffic. This really happened."""

    def welcome(self, client: Client) -> Packet:
        self.host = self.host or client
        return super().welcome(client)

    def becomes_host(self, newcomer: Client) -> bool:
        return self.host in (None, newcomer)


@fault("HST-2")
class PendingInheritsHost(Relay):
    """Picks the successor from all connections."""

    def successor(self) -> Client | None:
        return self.clients[min(self.clients)] if self.players else None


@fault("HST-3")
class WelcomeNamesFormerHost(Relay):
    """Caches the welcome's host at the election, and not again at a handover."""

    elected = 0

    def becomes_host(self, newcomer: Client) -> bool:
        if self.host is None:
            self.elected = newcomer.id
        return super().becomes_host(newcomer)

    def welcome(self, client: Client) -> Packet:
        packet = super().welcome(client)
        return {**packet, "worldStateHostPlayerId": self.elected} if self.host else packet


@fault("HST-3")
class ReadyNamesLowestId(Relay):
    """Works the host out afresh for sessionReady, as the lowest active id."""

    def session_ready(self, client: Client) -> Packet:
        return {**super().session_ready(client), "worldStateHostPlayerId": min(self.players)}


@fault("HST-4")
class SuccessorIsOldest(Relay):
    """Takes the first entry of the player table, which is in order of activation."""

    def successor(self) -> Client | None:
        return next(iter(self.players.values()), None)


@fault("HST-4")
class IdsAreSortedAsText(Relay):
    """Uses JavaScript's default sort, which puts 10 before 9."""

    def successor(self) -> Client | None:
        return self.players[min(self.players, key=str)] if self.players else None


@fault("HST-4")
class SuccessorIsNotTold(Relay):
    """Announces a handover with the broadcast that leaves out its subject."""

    handing_over = False

    def host_audience(self) -> Iterable[Client]:
        return self.peers(self.host) if self.host and self.handing_over else super().host_audience()

    def review_host(self, leaver: Client) -> None:
        self.handing_over = True
        super().review_host(leaver)
        self.handing_over = False


@fault("HST-4")
class KickedHostIsNotReplaced(Relay):
    """Hands over when the host hangs up, but not when the relay itself closes it."""

    kicked: Client | None = None

    def end_session(self, client: Client, code: str) -> None:
        self.kicked = client
        super().end_session(client, code)

    def successor(self) -> Client | None:
        return None if self.host is self.kicked else super().successor()


@fault("HST-5")
class LowerIdTakesOver(Relay):
    """Elects the lowest active id again at every activation."""

    def becomes_host(self, newcomer: Client) -> bool:
        return self.host is None or newcomer.id < self.host.id


@fault("HST-5")
class AnyLeaveReelects(Relay):
    """Elects the lowest active id again whenever a player leaves."""

    def review_host(self, leaver: Client) -> None:
        if leaver.active and leaver is not self.host and self.host is not self.successor():
            self.host = self.successor()
            self.announce_host()
        super().review_host(leaver)


@fault("HST-6")
class VacancyIsNeverFilled(Relay):
    """Reopens the election only when no connection is left, so a pending one keeps it shut."""

    blocked = False

    def review_host(self, leaver: Client) -> None:
        super().review_host(leaver)
        self.blocked = bool(self.clients) and self.host is None and (self.blocked or leaver.active)

    def becomes_host(self, newcomer: Client) -> bool:
        return not self.blocked and super().becomes_host(newcomer)


@fault("HST-7")
class HandoverResetsTheWorld(Relay):
    """Starts each new host's term by broadcasting a default time and weather."""

    def review_host(self, leaver: Client) -> None:
        handover = leaver is self.host
        super().review_host(leaver)
        if handover and self.host:
            self.tell(self.peers(self.host), {"type": "worldState", "playerId": self.host.id, "gameHour": 8,
                                              "gameDaysPassed": 0, "weatherFormId": "", "timeSync": True})
