"""Faults that show only when one turn of the loop finds several joins, leaves or packets.

Each undecorated class is a legal design, and the twin of the faults that derive from it. A timer set for
`self.now` runs after the reads of this turn and before its writes.
"""
from __future__ import annotations

import socket
from collections.abc import Hashable

from ..model import Client, Packet, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


class LeaversSweptAfterTurn(Relay):
    """Closed connections stay in the tables until the turn ends, and are then removed together."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.unswept: list[Client] = []

    def on_leave(self, client: Client) -> None:
        if client.id:
            self.unswept.append(client)
            self.call_at(self.now, self.sweep)

    def sweep(self) -> None:
        leavers, self.unswept = self.unswept, []
        if leavers:
            self.remove_leavers(leavers)
        if self.host and not self.players:
            self.review_host(self.host)

    def remove_leavers(self, leavers: list[Client]) -> None:
        for leaver in leavers:
            self.release(leaver)
        for leaver in leavers:
            self.announce_leave(leaver)
        if self.host and self.host_is_among(leavers):
            self.review_host(self.host)

    def host_is_among(self, leavers: list[Client]) -> bool:
        return self.host in leavers


@fault("HST-4", origin=Origin.FOURTH_PRODUCTION_SET)
class SweepPromotesHeirThatItRemovesNext(LeaversSweptAfterTurn):
    """The sweep elects as soon as it comes to the old host, and only then. An heir that left just after
    the host, in the same turn, stays host."""

    def remove_leavers(self, leavers: list[Client]) -> None:
        old_host = self.host
        for leaver in leavers:
            self.release(leaver)
            self.announce_leave(leaver)
            if leaver is old_host:
                self.review_host(leaver)


@fault("HST-4", origin=Origin.FOURTH_PRODUCTION_SET)
class SweepAsksOnlyIfFirstLeaverWasHost(LeaversSweptAfterTurn):
    """The search for the host among a turn's leavers ends at the first player. A host that leaves just
    after another player, in the same turn, gets no successor."""

    def host_is_among(self, leavers: list[Client]) -> bool:
        for leaver in leavers:
            if leaver.active:
                return leaver is self.host
        return False


class RosterCommittedAfterTurn(Relay):
    """Newcomers wait on a list of arrivals, which is merged into the roster when the turn ends."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.committed: set[Client] = set()
        self.arrivals: set[Client] = set()

    def has_free_slot(self, client: Client) -> bool:
        return len(self.committed) + len(self.arrivals) < self.settings.max_players

    def becomes_host(self, newcomer: Client) -> bool:
        return self.host not in self.committed and self.host not in self.arrivals

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.arrivals.add(client)
        self.call_at(self.now, self.commit_roster)

    def commit_roster(self) -> None:
        self.committed |= self.arrivals
        self.arrivals.clear()

    def release(self, client: Client) -> None:
        self.committed.discard(client)
        self.arrivals.discard(client)
        super().release(client)


@fault("SES-6", origin=Origin.FOURTH_PRODUCTION_SET)
class ArrivalsOfOneTurnShareLastSlot(RosterCommittedAfterTurn):
    """The capacity check counts the roster and not the arrivals, so everyone who asks for the last slot in
    the same turn gets it."""

    def has_free_slot(self, client: Client) -> bool:
        return len(self.committed) < self.settings.max_players


@fault("HST-5", origin=Origin.FOURTH_PRODUCTION_SET)
class EachArrivalOfFirstTurnIsMadeHost(RosterCommittedAfterTurn):
    """A join looks for the host on the roster and not among the arrivals. Of several clients that join an
    empty relay in one turn, each unseats the one before."""

    def becomes_host(self, newcomer: Client) -> bool:
        return self.host not in self.committed


class HandoverFinishedAfterTurn(Relay):
    """Installs a new host when the turn ends, so that several leaves cost one announcement."""

    handover_due = False
    heir: Client | None = None

    def review_host(self, leaver: Client) -> None:
        if leaver is self.host:
            if "catch-up-outlives-host" not in self.switches:
                self.world_state = self.npc_state = None
            self.host, self.handover_due = None, True
            self.call_at(self.now, self.finish_handover)
        if self.handover_due:
            self.heir = self.successor()
        else:
            super().review_host(leaver)

    def finish_handover(self) -> None:
        if self.handover_due:
            self.host, self.heir, self.handover_due = self.heir, None, False
            self.announce_host()

    def on_connect(self, client: Client) -> None:
        self.finish_handover()  # `welcome` names the host
        super().on_connect(client)

    def activate(self, client: Client, legacy: bool) -> None:
        if self.has_free_slot(client):
            self.before_join()
        super().activate(client, legacy)

    def before_join(self) -> None:
        self.finish_handover()


@fault("HST-4", origin=Origin.FOURTH_PRODUCTION_SET)
class JoinInTurnOfHandoverTakesVacancy(HandoverFinishedAfterTurn):
    """A join calls off a handover that is due, as the newcomer will fill the vacancy. A client that joins
    in the turn in which the host left becomes host ahead of lower ids."""

    def before_join(self) -> None:
        self.handover_due = False


@fault("HST-6", origin=Origin.FOURTH_PRODUCTION_SET)
class HandoverToNobodyUnseatsNewcomer(HandoverFinishedAfterTurn):
    """A join finishes a due handover only if it has an heir. A client that joins in the turn in which the
    last player left is told that it is host, and the end of the turn then makes nobody host."""

    def before_join(self) -> None:
        if self.heir:
            self.finish_handover()


class FreedSeatsCoolForOneTurn(Relay):
    """Players hold numbered seats. One that was freed in this turn is reused only if no other is free."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.seat_of: dict[Client, int] = {}
        self.free_seats = list(range(settings.max_players))
        self.cooling_seats: list[int] = []

    def has_free_slot(self, client: Client) -> bool:
        return bool(self.free_seats or self.cooling_seats)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.seat_of[client] = (self.free_seats or self.cooling_seats).pop()

    def release(self, client: Client) -> None:
        super().release(client)
        if client in self.seat_of:
            self.cool(self.seat_of.pop(client))
            self.call_at(self.now, self.recycle_seats)

    def cool(self, seat: int) -> None:
        self.cooling_seats.append(seat)

    def recycle_seats(self) -> None:
        self.free_seats += self.cooling_seats
        self.cooling_seats = []
        if not self.seat_of:
            self.free_seats = list(range(self.settings.max_players))  # an empty relay starts in order


@fault("SES-6", origin=Origin.FOURTH_PRODUCTION_SET)
class LeaversOfOneTurnFreeOneSeat(FreedSeatsCoolForOneTurn):
    """Only the seat that was freed last is remembered until the turn ends. The seats of the others who
    left in that turn are lost until the relay is empty."""

    def cool(self, seat: int) -> None:
        self.cooling_seats = [seat]


class AcceptsInNumberedBatches(Relay):
    """Empties the accept queue in one go, numbers the batch from the id counter, and then advances that."""

    MAX_BATCH = 32

    def accept(self, listener: socket.socket) -> None:
        first = self.ids_issued
        for _ in range(self.MAX_BATCH):
            welcomed = len(self.clients)
            super().accept(listener)
            if len(self.clients) == welcomed:
                break
        self.ids_issued = self.counter_after(first, self.ids_issued - first)

    def counter_after(self, first: int, numbered: int) -> int:
        return first + numbered


@fault("SES-1", origin=Origin.FOURTH_PRODUCTION_SET)
class IdCounterAdvancesOncePerAcceptBatch(AcceptsInNumberedBatches):
    """The id counter advances by one for a whole batch. Connections accepted together get ids of their
    own, but the next one gets the id of the second of them."""

    def counter_after(self, first: int, numbered: int) -> int:
        return first + min(numbered, 1)


class HitsBundledByTarget(Relay):
    """Collects the hits of a turn for each target, and stamps and sends them together."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.hit_bundles: dict[Client, list[tuple[Client, Packet]]] = {}

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        if not self.hit_bundles:
            self.call_at(self.now, self.send_bundles)
        self.hit_bundles.setdefault(target, []).append((sender, clean))

    def send_bundles(self) -> None:
        bundles, self.hit_bundles = self.hit_bundles, {}
        for target, bundle in bundles.items():
            self.stamp_bundle(bundle)
            for _, hit in bundle:
                self.forward([target], hit)

    def stamp_bundle(self, bundle: list[tuple[Client, Packet]]) -> None:
        for attacker, hit in bundle:
            self.stamp(attacker, hit, hit)

    def close(self, client: Client) -> None:
        self.send_bundles()  # while the ids in them still have their holders
        super().close(client)


@fault("TRN-2", origin=Origin.FOURTH_PRODUCTION_SET)
class BundledHitsAllNameFirstAttacker(HitsBundledByTarget):
    """A bundle is stamped as if it had one sender. When two players hit the same target in one turn, both
    hits carry the id of the first."""

    def stamp_bundle(self, bundle: list[tuple[Client, Packet]]) -> None:
        attacker = bundle[0][0]
        for _, hit in bundle:
            self.stamp(attacker, hit, hit)


class AudiencesSharedWithinTurn(Relay):
    """Works out once a turn who can see a spot, for all the transforms that come from it."""

    MAX_SPOTS = 32  # every move updates them all

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.onlookers: dict[Hashable, tuple[Scope, dict[Client, bool]]] = {}

    def spot_of(self, scope: Scope) -> Hashable:
        return scope

    def transform_audience(self, sender: Client) -> list[Client]:
        here = sender.scope
        if here is None or len(self.onlookers) >= self.MAX_SPOTS:
            return super().transform_audience(sender)
        if not self.onlookers:
            self.call_at(self.now, self.onlookers.clear)
        origin, sees = self.onlookers.setdefault(self.spot_of(here), (here, {}))
        peers = self.peers(sender)
        for peer in peers:
            if peer not in sees:
                sees[peer] = self.relevant(origin, peer.scope)
        return [peer for peer in peers if sees[peer]]

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        for _, sees in self.onlookers.values():
            sees.pop(client, None)


@fault("INT-2", origin=Origin.FOURTH_PRODUCTION_SET)
class MoversInOneCellAndTurnShareAudience(AudiencesSharedWithinTurn):
    """A spot is known by its cell and worldspace, without the position. Of two transforms from one cell in
    one turn, the second goes to those in range of the first."""

    def spot_of(self, scope: Scope) -> Hashable:
        return scope.cell, scope.worldspace
