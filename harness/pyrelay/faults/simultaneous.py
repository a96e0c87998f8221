"""Faults that show only when one turn of the loop finds several joins, leaves or packets.

Each undecorated class is a legal design, and the twin of the faults that derive from it. A timer set for
`self.now` runs after the turn's events and before its output is flushed.
"""
from __future__ import annotations

import socket
from collections.abc import Hashable
from functools import partial

from ..model import Client, Packet, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


class BuriesLeaversAfterTheTurn(Relay):
    """Leaves closed connections in the tables until the turn's events are handled."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.leavers: list[Client] = []

    def on_leave(self, client: Client) -> None:
        if client.id:
            if not self.leavers:
                self.call_at(self.now, self.after_leaves)
            self.leavers.append(client)

    def after_leaves(self) -> None:
        leavers, self.leavers = self.leavers, []
        if self.host and self.host in leavers:
            self.review_host(self.host)
        self.bury(leavers)

    def successor(self) -> Client | None:
        return self.players.get(min((p.id for p in self.players.values() if not p.closed), default=0))

    def bury(self, leavers: list[Client]) -> None:
        for client in leavers:
            self.release(client)
            self.announce_leave(client)


@fault("HST-4", origin=Origin.THIRD_PRODUCTION_SET)
class HeirLeavingWithHostIsElected(BuriesLeaversAfterTheTurn):
    """The election excludes the old host but not the turn's other leavers. If the heir leaves together with
    the host, it is elected and never replaced."""

    def successor(self) -> Client | None:
        return self.players.get(min((p.id for p in self.players.values() if p is not self.host), default=0))


@fault("SES-6", origin=Origin.THIRD_PRODUCTION_SET)
class EverySecondLeaverOfATurnKeepsItsSlot(BuriesLeaversAfterTheTurn):
    """Entries are removed from the list of leavers while it is walked, so of those that leave in one turn
    every second is skipped and holds its slot for good."""

    def bury(self, leavers: list[Client]) -> None:
        for client in leavers:
            leavers.remove(client)
            super().bury([client])


class AdmitsFromATurnsCensus(Relay):
    """Counts free slots and looks for a host once a turn, and keeps both answers current by hand."""

    free_slots = 0
    needs_host = False

    def take_census(self) -> None:
        self.free_slots = self.settings.max_players - len(self.players)
        self.needs_host = self.host is None

    def turn(self, listener: socket.socket) -> None:
        self.take_census()
        super().turn(listener)

    def on_leave(self, client: Client) -> None:
        super().on_leave(client)
        if client.active:
            self.take_census()

    def has_free_slot(self, client: Client) -> bool:
        return self.free_slots > 0

    def becomes_host(self, newcomer: Client) -> bool:
        return self.needs_host

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.count_in(client)

    def count_in(self, newcomer: Client) -> None:
        self.free_slots -= 1
        self.needs_host = False


@fault("SES-6", origin=Origin.THIRD_PRODUCTION_SET)
class LegacyJoinsOfATurnShareTheLastSlot(AdmitsFromATurnsCensus):
    """Only `hello` is deducted from the turn's count of free slots, so whoever joins in the same turn as a
    legacy client is given that client's slot too."""

    def count_in(self, newcomer: Client) -> None:
        if not newcomer.legacy:
            self.free_slots -= 1
        self.needs_host = False


@fault("HST-5", origin=Origin.THIRD_PRODUCTION_SET)
class EachJoinOfTheFirstTurnTakesTheHost(AdmitsFromATurnsCensus):
    """The finding that there is no host stands for the whole turn, so clients that join an empty relay
    together are each made host in turn."""

    def count_in(self, newcomer: Client) -> None:
        self.free_slots -= 1


class AcceptsABatchThenWelcomes(Relay):
    """Empties the listener's queue first, then admits the batch with a block of ids reserved for it."""

    BATCH = 64
    next_block = 0

    def accept(self, listener: socket.socket) -> None:
        batch: list[tuple[socket.socket, str]] = []
        while len(batch) < self.BATCH:
            try:
                sock, (address, _) = listener.accept()
            except OSError:
                break
            batch.append((sock, address))
        if not batch:
            return
        self.ids_issued = self.reserve_ids(len(batch))
        for (sock, _), address in zip(batch, self.addresses(batch)):
            sock.setblocking(False)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client = Client(sock, address, self.now, self.new_meter())
            self.watch(client)
            self.on_connect(client)

    def reserve_ids(self, count: int) -> int:
        """Returns how many ids were reserved before."""
        self.next_block += count
        return self.next_block - count

    def addresses(self, batch: list[tuple[socket.socket, str]]) -> list[str]:
        return [address for _, address in batch]


@fault("SES-1", origin=Origin.THIRD_PRODUCTION_SET)
class IdsOfAnAcceptBatchAreIssuedAgain(AcceptsABatchThenWelcomes):
    """The id counter moves on by one for a batch of any size. Connections that arrive together get
    different ids, but the next to arrive gets one of theirs."""

    def reserve_ids(self, count: int) -> int:
        return super().reserve_ids(1)


@fault("LIM-9", origin=Origin.THIRD_PRODUCTION_SET)
class AcceptBatchIsChargedToItsLastAddress(AcceptsABatchThenWelcomes):
    """The accepts of a batch share one address buffer, so all count against the address of the last. Of
    nine that arrive together from different addresses, one is refused."""

    def addresses(self, batch: list[tuple[socket.socket, str]]) -> list[str]:
        return [batch[-1][1]] * len(batch)


class AnnouncesHostOnceATurn(Relay):
    """Notes that the host has changed, and names it once when the turn's events are handled."""

    host_changed = False

    def announce_host(self) -> None:
        self.host_changed = True
        self.call_at(self.now, self.announce_if_changed)

    def announce_if_changed(self) -> None:
        if self.host_changed:
            self.host_changed = False
            super().announce_host()

    def note_leave(self, was_host: bool) -> None:
        self.host_changed |= was_host

    def review_host(self, leaver: Client) -> None:
        self.note_leave(leaver is self.host)
        super().review_host(leaver)


@fault("HST-4", origin=Origin.THIRD_PRODUCTION_SET)
class LaterLeaveOfATurnCancelsHostNotice(AnnouncesHostOnceATurn):
    """Each leave overwrites the flag that says the host has changed. If another client leaves after the host
    in the same turn, nobody is told of the handover."""

    def note_leave(self, was_host: bool) -> None:
        self.host_changed = was_host


class GathersATurnsHitsByTarget(Relay):
    """Collects the hits of a turn for each target, and sends them together."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.gathered: dict[Client, dict[Hashable, Packet]] = {}

    def hit_key(self, sender: Client, hit: Packet) -> Hashable:
        return sender, hit["sequence"]

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        if not self.gathered:
            self.call_at(self.now, self.send_gathered)
        self.gathered.setdefault(target, {})[self.hit_key(sender, clean)] = clean

    def send_gathered(self) -> None:
        gathered, self.gathered = self.gathered, {}
        for target, hits in gathered.items():
            for hit in hits.values():
                self.forward([target], hit)

    def on_leave(self, client: Client) -> None:
        self.send_gathered()  # before the leaver's id can pass to another
        super().on_leave(client)


@fault("CMB-4", origin=Origin.THIRD_PRODUCTION_SET)
class HitsOfATurnWithOneSequenceMerge(GathersATurnsHitsByTarget):
    """A target's hits are filed by sequence alone. If two attackers hit it in one turn with the same
    number, only one hit arrives."""

    def hit_key(self, sender: Client, hit: Packet) -> Hashable:
        return int(hit["sequence"])


class FindsPeersInAPlaceIndex(Relay):
    """Looks for a transform's audience in an index by cell and worldspace, rebuilt when it is out of date."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.by_place: dict[Hashable, list[Client]] = {}
        self.index_is_old = False

    def places(self, scope: Scope | None) -> list[Hashable]:
        if scope is None:
            return [None]
        if scope.worldspace is None:
            return [("cell", scope.cell)]
        return [("cell", scope.cell), ("world", scope.worldspace)]

    def rebuild_index(self) -> None:
        self.by_place, self.index_is_old = {}, False
        for player in self.players.values():
            for place in self.places(player.scope):
                self.by_place.setdefault(place, []).append(player)

    def turn(self, listener: socket.socket) -> None:
        if self.index_is_old:
            self.rebuild_index()
        super().turn(listener)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.rebuild_index()

    def release(self, client: Client) -> None:
        super().release(client)
        self.rebuild_index()

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        before = self.places(client.scope)
        super().move(client, clean, original)
        self.index_is_old |= self.places(client.scope) != before

    def place_index(self) -> dict[Hashable, list[Client]]:
        if self.index_is_old:
            self.rebuild_index()
        return self.by_place

    def transform_audience(self, sender: Client) -> list[Client]:
        if sender.scope is None:
            return self.peers(sender)
        index = self.place_index()
        near = dict.fromkeys(peer for place in (None, *self.places(sender.scope))
                             for peer in index.get(place, ()))
        return [peer for peer in near if peer is not sender and self.relevant(sender.scope, peer.scope)]


@fault("INT-1", origin=Origin.THIRD_PRODUCTION_SET)
class PlayersEnteringACellTogetherMissEachOther(FindsPeersInAPlaceIndex):
    """Moves reach the index only between turns. When two players enter a cell in one turn, neither gets the
    other's transform, though one of them was there first."""

    def place_index(self) -> dict[Hashable, list[Client]]:
        return self.by_place


class SweepsOutputSlotsAfterTheTurn(Relay):
    """Writes through a table of slots. A leaver's slot is free at once, and is wiped after the turn."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.occupants: dict[int, Client] = {}
        self.slot_of: dict[Client, int] = {}
        self.vacant: list[int] = []
        self.unswept: list[tuple[int, Client]] = []

    def accept(self, listener: socket.socket) -> None:
        self.call_at(self.now, partial(super().accept, listener))  # those already connected come first

    def on_connect(self, client: Client) -> None:
        slot = self.vacant.pop() if self.vacant else len(self.slot_of)
        self.slot_of[client] = slot
        self.occupants[slot] = client
        super().on_connect(client)

    def write(self, client: Client, data: bytes) -> None:
        if self.occupants.get(self.slot_of.get(client, -1)) is client:
            super().write(client, data)

    def on_leave(self, client: Client) -> None:
        slot = self.slot_of.pop(client)
        self.vacant.append(slot)
        self.unswept.append((slot, client))
        super().on_leave(client)

    def turn(self, listener: socket.socket) -> None:
        super().turn(listener)
        while self.unswept:
            self.wipe(*self.unswept.pop())

    def wipe(self, slot: int, leaver: Client) -> None:
        if self.occupants.get(slot) is leaver:
            del self.occupants[slot]


@fault("SES-2", origin=Origin.THIRD_PRODUCTION_SET)
class SweepWipesNewcomerInLeaversSlot(SweepsOutputSlotsAfterTheTurn):
    """The sweep does not check that a slot is still the leaver's. A connection accepted in the turn in which
    another leaves gets its `welcome` and nothing after it."""

    def wipe(self, slot: int, leaver: Client) -> None:
        self.occupants.pop(slot, None)
