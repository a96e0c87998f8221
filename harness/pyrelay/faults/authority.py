"""Mistakes in choosing and naming the host."""
from __future__ import annotations

import heapq
from collections.abc import Iterable

from ..model import Client, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault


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


@fault("HST-3", origin=Origin.STATEFUL_SET)
class ReadyRepeatsHostOfWelcome(Relay):
    """Stores the host on a connection at welcome and repeats it in sessionReady, even after a handover."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.named: dict[Client, int] = {}

    def welcome(self, client: Client) -> Packet:
        if self.host:
            self.named[client] = self.host.id
        return super().welcome(client)

    def session_ready(self, client: Client) -> Packet:
        packet = super().session_ready(client)
        named = self.named.pop(client, None)
        if named and client is not self.host:
            packet["worldStateHostPlayerId"] = named
        return packet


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


@fault("HST-4", origin=Origin.SECOND_SET)
class ResetHostIsNotReplaced(Relay):
    """Has a copy of the clean-up in its socket error handler, which frees the host but elects nobody."""

    def on_reset(self, client: Client) -> None:
        if client is self.host:
            self.host = None
        super().on_reset(client)


@fault("HST-4", origin=Origin.SECOND_SET)
class LegacyIsPassedOver(Relay):
    """Sorts the candidates by protocol version first, so a lower id that sent no hello loses."""

    def successor(self) -> Client | None:
        candidates = sorted(self.players.values(), key=lambda player: (player.legacy, player.id))
        return candidates[0] if candidates else None


@fault("HST-4", origin=Origin.SECOND_SET)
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


@fault("HST-4", origin=Origin.STATEFUL_SET)
class HeapSkipsOneLeaver(Relay):
    """Deletes from its heap of candidates lazily, with if for while, so two dead entries leave no host."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.candidates: list[int] = []

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        if client is not self.host:
            heapq.heappush(self.candidates, client.id)

    def successor(self) -> Client | None:
        if not self.players:
            self.candidates.clear()
        if self.candidates and self.candidates[0] not in self.players:
            heapq.heappop(self.candidates)
        return self.players.get(heapq.heappop(self.candidates)) if self.candidates else None


@fault("HST-4", origin=Origin.STATEFUL_SET)
class SuccessorSearchStartsAtLeaver(Relay):
    """Searches upward from the old host's id and wraps round, as if no lower id could have become active."""

    def successor(self) -> Client | None:
        above = [player_id for player_id in self.players if self.host and player_id > self.host.id]
        return self.players[min(above)] if above else super().successor()


@fault("HST-4", origin=Origin.STATEFUL_SET)
class SuccessorHasLowestSlot(Relay):
    """Promotes the first player in its array of connections, where a newcomer fills an earlier gap."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.slots: dict[Client, int] = {}

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        if not client.closed:
            self.slots[client] = min(set(range(len(self.slots) + 1)) - set(self.slots.values()))

    def release(self, client: Client) -> None:
        super().release(client)
        self.slots.pop(client, None)

    def successor(self) -> Client | None:
        return min(self.players.values(), key=self.slots.__getitem__) if self.players else None


@fault("HST-4", origin=Origin.STATEFUL_SET)
class HandoverIsToldOncePerClient(Relay):
    """Marks each client that it has told of a handover, and does not clear the marks for the next one."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.told: set[Client] = set()

    def host_audience(self) -> Iterable[Client]:
        return [client for client in super().host_audience() if client is self.host
                or client not in self.told]

    def review_host(self, leaver: Client) -> None:
        handover = leaver is self.host
        super().review_host(leaver)
        self.told.discard(leaver)
        if handover:
            self.told.update(self.players.values())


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


@fault("HST-5", origin=Origin.STATEFUL_SET)
class VacancyIsNotedAtAccept(Relay):
    """Notes on accept that a connection is alone, and makes it host on activation though another now is."""

    founder: Client | None = None

    def welcome(self, client: Client) -> Packet:
        if len(self.clients) == 1:
            self.founder = client
        return super().welcome(client)

    def becomes_host(self, newcomer: Client) -> bool:
        return newcomer is self.founder or super().becomes_host(newcomer)


@fault("HST-6")
class VacancyIsNeverFilled(Relay):
    """Reopens the election only when no connection is left, so a pending one keeps it shut."""

    blocked = False

    def review_host(self, leaver: Client) -> None:
        super().review_host(leaver)
        self.blocked = bool(self.clients) and self.host is None and (self.blocked or leaver.active)

    def becomes_host(self, newcomer: Client) -> bool:
        return not self.blocked and super().becomes_host(newcomer)


@fault("HST-6", origin=Origin.STATEFUL_SET)
class PromotedHostLeavesNoVacancy(Relay):
    """Clears the host of an emptied relay only if that host was elected, not if it was promoted."""

    promoted: Client | None = None
    taken = False

    def review_host(self, leaver: Client) -> None:
        handover = leaver is self.host
        super().review_host(leaver)
        if handover:
            self.taken = self.host is None and leaver is self.promoted
            self.promoted = self.host

    def becomes_host(self, newcomer: Client) -> bool:
        return not self.taken and super().becomes_host(newcomer)


@fault("HST-7")
class HandoverResetsTheWorld(Relay):
    """Starts each new host's term by broadcasting a default time and weather."""

    def review_host(self, leaver: Client) -> None:
        handover = leaver is self.host
        super().review_host(leaver)
        if handover and self.host:
            self.tell(self.peers(self.host), {"type": "worldState", "playerId": self.host.id, "gameHour": 8,
                                              "gameDaysPassed": 0, "weatherFormId": "", "timeSync": True})
