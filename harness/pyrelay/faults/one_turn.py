"""Bugs that show only when the relay finds several events in one turn of its loop.

A timer set for `self.now` runs after this turn's socket events and before its output is flushed.
"""
from __future__ import annotations

import socket
from collections.abc import Iterable

from ..model import Client, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault


class LeaversSweptTogether(Relay):
    """Closes a socket at once, and removes all the leavers of a turn at its end."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.leavers: list[Client] = []

    def on_leave(self, client: Client) -> None:
        if client.id:
            self.leavers.append(client)
            self.call_at(self.now, self.sweep)

    def has_free_slot(self, client: Client) -> bool:
        if not super().has_free_slot(client):
            self.sweep()
        return super().has_free_slot(client)

    def sweep(self) -> None:
        leavers, self.leavers = self.leavers, []
        if leavers:
            self.remove(leavers)
            if self.everyone_left():
                self.host = self.world_state = self.npc_state = None

    def remove(self, leavers: list[Client]) -> None:
        for leaver in leavers:
            self.release(leaver)
        for leaver in leavers:
            self.announce_leave(leaver)
        if self.host and self.host in leavers and not self.everyone_left():
            self.review_host(self.host)

    def everyone_left(self) -> bool:
        return not self.players


@fault("HST-4", origin=Origin.SECOND_PRODUCTION_SET)
class SweepElectsAnotherLeaver(LeaversSweptTogether):
    """The sweep holds its one election before removing the other leavers. If the host and the next in
    line leave in one turn, the relay is left with a host that has gone."""

    def remove(self, leavers: list[Client]) -> None:
        if self.host and self.host in leavers:
            self.release(self.host)
            self.review_host(self.host)
        for leaver in leavers:
            if self.clients.get(leaver.id) is leaver:
                self.release(leaver)
            self.announce_leave(leaver)


@fault("HST-6", origin=Origin.SECOND_PRODUCTION_SET)
class SweepResetsSessionAfterJoin(LeaversSweptTogether):
    """That nobody remains is noted at the leave and acted on in the sweep. A player that joins later in
    that turn is not made host, and the session has none."""

    emptied = False

    def on_leave(self, client: Client) -> None:
        self.emptied = all(player.closed for player in self.players.values())
        super().on_leave(client)

    def everyone_left(self) -> bool:
        return self.emptied


class JoinsCommittedTogether(Relay):
    """Approves each `hello` as it is read, and activates the approved together at the end of the turn."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.approved: list[Client] = []
        self.committing = False

    def slots_taken(self) -> int:
        return len(self.players) + len(self.approved)

    def on_hello(self, client: Client, packet: Packet) -> None:
        self.check_hello(packet)
        if client.active or self.slots_taken() >= self.settings.max_players:
            super().on_hello(client, packet)
        else:
            self.approved.append(client)
            self.call_at(self.now, self.commit)

    def on_line(self, client: Client, line: bytes) -> None:
        if client in self.approved:
            self.commit()  # its next packet must find it active
        super().on_line(client, line)

    def end_session(self, client: Client, code: str) -> None:
        if client in self.approved:
            self.commit()
        super().end_session(client, code)

    def activate(self, client: Client, legacy: bool) -> None:
        self.commit()
        super().activate(client, legacy)

    def has_free_slot(self, client: Client) -> bool:
        return self.committing or super().has_free_slot(client)

    def commit(self) -> None:
        approved, self.approved = self.approved, []
        self.committing = True
        for client in approved:
            if not client.closed:
                super().activate(client, legacy=False)
                self.catch_up(client, joined=True)
        self.committing = False


@fault("SES-6", origin=Origin.SECOND_PRODUCTION_SET)
class ApprovedJoinsNotCounted(JoinsCommittedTogether):
    """Approval counts only active players, so every `hello` of one turn gets the last slot."""

    def slots_taken(self) -> int:
        return len(self.players)


@fault("HST-5", origin=Origin.SECOND_PRODUCTION_SET)
class HostVacancyReadOncePerCommit(JoinsCommittedTogether):
    """Whether a host is needed is read before the loop. Players that join an empty relay in one turn are
    each made host, one after the other."""

    vacant = True

    def commit(self) -> None:
        self.vacant = self.host is None
        super().commit()

    def becomes_host(self, newcomer: Client) -> bool:
        return self.vacant if self.committing else super().becomes_host(newcomer)


class AcceptsInBatches(Relay):
    """Takes the waiting connections from the listener first, then admits each."""

    BATCH = 64

    def accept_waiting(self, listener: socket.socket) -> list[tuple[socket.socket, str]]:
        batch = []
        for _ in range(self.BATCH):
            try:
                sock, (address, _port) = listener.accept()
            except OSError:
                break
            batch.append((sock, address))
        return batch

    def accept(self, listener: socket.socket) -> None:
        for sock, address in self.accept_waiting(listener):
            sock.setblocking(False)
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client = Client(sock, address, self.now, self.new_meter())
            self.watch(client)
            self.on_connect(client)


@fault("LIM-9", origin=Origin.SECOND_PRODUCTION_SET)
class AcceptBatchSharesAddressBuffer(AcceptsInBatches):
    """Every entry points to the one buffer that `accept` fills, so all the connections of a turn count
    against the address of the last."""

    def accept_waiting(self, listener: socket.socket) -> list[tuple[socket.socket, str]]:
        batch = super().accept_waiting(listener)
        return [(sock, batch[-1][1]) for sock, _ in batch]


class WritesThrough(Relay):
    """Sends without waiting for the end of the turn. A failed send takes a player off the broadcast list."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.subscribers: list[Client] = []

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.subscribers.append(client)

    def unsubscribe(self, client: Client) -> None:
        if client in self.subscribers:
            self.subscribers.remove(client)

    def write(self, client: Client, data: bytes) -> None:
        waiting = bool(client.outbox)
        super().write(client, data)
        if not waiting and not client.closed:
            self.push(client)

    def push(self, client: Client) -> None:
        try:
            if client.outbox:
                del client.outbox[:client.sock.send(client.outbox)]
        except BlockingIOError:
            pass
        except OSError:
            client.outbox.clear()
            self.unsubscribe(client)  # `read` ends the session, after its last packets

    def broadcast_list(self) -> Iterable[Client]:
        return list(self.subscribers)

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        self.world_state = clean
        self.forward((client for client in self.broadcast_list() if client is not sender), clean)

    def on_leave(self, client: Client) -> None:
        self.unsubscribe(client)
        super().on_leave(client)


@fault("WLD-1", origin=Origin.SECOND_PRODUCTION_SET)
class FailedSendSkipsNextSubscriber(WritesThrough):
    """The broadcast walks the list that a failed send shortens. When a reset falls in the turn of a
    `worldState`, the player after the lost one misses it."""

    def broadcast_list(self) -> Iterable[Client]:
        return self.subscribers


class SlotsReturnedBySignal(Relay):
    """Admission counts free slots. Leavers signal it, and it collects the signals after each turn."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.free_slots = settings.max_players
        self.signals = 0

    def signal_leave(self) -> None:
        self.signals += 1

    def collect(self) -> None:
        self.free_slots += self.signals
        self.signals = 0

    def has_free_slot(self, client: Client) -> bool:
        self.collect()
        return self.free_slots > 0

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.free_slots -= 1

    def release(self, client: Client) -> None:
        super().release(client)
        if client.active:
            self.signal_leave()
            self.call_at(self.now, self.collect)


@fault("SES-6", origin=Origin.SECOND_PRODUCTION_SET)
class LeaveSignalsCoalesce(SlotsReturnedBySignal):
    """The signal is a flag, so players that leave in one turn give back one slot between them."""

    def signal_leave(self) -> None:
        self.signals = 1


class DescriptorTable(Relay):
    """Finds sessions by descriptor. Sockets are closed at once and their entries erased after the turn."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.by_descriptor: dict[int, Client] = {}

    def on_connect(self, client: Client) -> None:
        self.by_descriptor[client.sock.fileno()] = client
        super().on_connect(client)

    def read(self, client: Client) -> None:
        if client.sock.fileno() in self.by_descriptor:
            super().read(client)
        else:
            self.close(client)

    def erase(self, descriptor: int, leaver: Client) -> None:
        if self.by_descriptor.get(descriptor) is leaver:
            del self.by_descriptor[descriptor]

    def close(self, client: Client) -> None:
        if not client.closed:
            descriptor = client.sock.fileno()
            self.call_at(self.now, lambda: self.erase(descriptor, client))
        super().close(client)


@fault("SES-2", origin=Origin.SECOND_PRODUCTION_SET)
class LateEraseRemovesReusedDescriptor(DescriptorTable):
    """The entry is erased by number alone. A connection accepted in the turn of a leave gets the same
    descriptor, loses its entry, and is closed when it sends `hello`."""

    def erase(self, descriptor: int, leaver: Client) -> None:
        self.by_descriptor.pop(descriptor, None)


class HitsSortedEachTurn(Relay):
    """Collects the hits of a turn in an ordered map, and sends them by target and sequence."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.hits: dict[tuple[int, ...], tuple[Client, Packet]] = {}

    def hit_key(self, hit: Packet) -> tuple[int, ...]:
        return hit["targetPlayerId"], hit["sequence"], hit["playerId"]

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        if not self.hits:
            self.call_at(self.now, self.send_hits)
        self.hits[self.hit_key(clean)] = target, clean

    def send_hits(self) -> None:
        hits, self.hits = self.hits, {}
        for key in sorted(hits):
            target, hit = hits[key]
            if not target.closed:
                self.forward([target], hit)


@fault("CMB-4", origin=Origin.SECOND_PRODUCTION_SET)
class HitKeyOmitsAttacker(HitsSortedEachTurn):
    """The key has no attacker. Of two players that hit one target in one turn with the same sequence
    number, only one gets through."""

    def hit_key(self, hit: Packet) -> tuple[int, ...]:
        return hit["targetPlayerId"], hit["sequence"]


class WorldStateAfterReads(Relay):
    """Reads each socket more than once in a turn, and broadcasts world state when all are read."""

    READS = 2

    def read(self, client: Client) -> None:
        for _ in range(self.READS):
            if not client.closed and not client.paused:
                super().read(client)

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        def broadcast() -> None:
            self.forward([player for player in self.world_audience(sender) if player in present], clean)
        present = set(self.players.values())
        self.world_state = clean
        self.call_at(self.now, broadcast)


@fault("WLD-1", origin=Origin.SECOND_PRODUCTION_SET)
class LastWorldStateSkipsSuccessor(WorldStateAfterReads):
    """The broadcast leaves out the host rather than the sender. If the host sends and leaves in one turn,
    its successor misses that `worldState`."""

    def world_audience(self, sender: Client) -> list[Client]:
        return [player for player in self.players.values() if player is not self.host]
