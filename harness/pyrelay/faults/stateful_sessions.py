"""Faults in ids, slots and the host that take several steps to show."""
from __future__ import annotations

import heapq
from collections.abc import Iterable

from ..model import Client, Packet, Settings
from ..relay import Relay
from .registry import fault


@fault("HST-4")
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


@fault("HST-4")
class SuccessorSearchStartsAtLeaver(Relay):
    """Searches upward from the old host's id and wraps round, as if no lower id could have become active."""

    def successor(self) -> Client | None:
        above = [player_id for player_id in self.players if self.host and player_id > self.host.id]
        return self.players[min(above)] if above else super().successor()


@fault("HST-4")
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


@fault("HST-4")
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


@fault("HST-3")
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


@fault("HST-5")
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


@fault("SES-1")
class EmptiedRelayRestartsIds(Relay):
    """Restarts its id counter when the last player leaves, though pending connections still hold ids."""

    def release(self, client: Client) -> None:
        super().release(client)
        if client.active and not self.players:
            self.ids_issued = 0
            self.freed_ids.clear()


@fault("SES-1", switches=["reuse-ids"])
class RefusedIdIsFreedTwice(Relay):
    """Frees the id of a client that finds the relay full in the refusal, and again in the clean-up."""

    def end_session(self, client: Client, code: str) -> None:
        if code == "server_full" and not client.closed:
            self.freed_ids.append(client.id)
        super().end_session(client, code)


@fault("SES-2", switches=["full-leaves-pending"])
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


@fault("SES-6")
class HandoverSkipsFreeingSlot(Relay):
    """Returns from the clean-up as soon as it has promoted a successor, before it lowers the player count."""

    leaked_slots = 0

    def review_host(self, leaver: Client) -> None:
        self.leaked_slots += leaver is self.host and bool(self.players)
        super().review_host(leaver)

    def has_free_slot(self, client: Client) -> bool:
        return len(self.players) + self.leaked_slots < self.settings.max_players


@fault("SES-12")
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
class EmptiedRelayClosesPending(Relay):
    """Tears the room down when its last player leaves, and with it the connections that are still pending."""

    def on_leave(self, client: Client) -> None:
        super().on_leave(client)
        if client.active and not self.players:
            for pending in list(self.clients.values()):
                self.close(pending)
