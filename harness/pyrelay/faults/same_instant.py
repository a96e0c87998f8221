"""Mistakes that show when one turn of the loop finds several joins or leaves.

Each fault derives from a legal design, which comes before it, and changes one thing.
"""
from __future__ import annotations

import math
import select
import selectors
import socket
import time

from ..model import Client, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault

LISTEN_BACKLOG = 512


class DrainingRelay(Relay):
    """Can take all waiting connections in one go."""

    def accept_all(self, listener: socket.socket) -> None:
        for _ in range(LISTEN_BACKLOG + 1):
            if not self.can_accept(listener):
                return
            super().accept(listener)


class FrameRelay(DrainingRelay):
    """Runs like a game: 60 times a second it reads every socket, accepts, tidies up and writes."""

    FRAME = 1 / 60
    BULK = 1 << 15  # a read this large suggests that more is waiting

    next_frame = 0.0

    def turn(self, listener: socket.socket) -> None:
        time.sleep(max(0.0, self.next_frame - time.monotonic()))
        self.next_frame = time.monotonic() + self.FRAME
        self.begin_frame()
        self.call_at(0, lambda: self.accept_all(listener))  # due already, so the poll does not block
        self.call_at(0, self.end_frame)
        super().turn(listener)

    def accept(self, listener: socket.socket) -> None:
        """Connections wait until the frame's reads are done."""

    def on_data(self, client: Client, data: bytes) -> None:
        if len(data) >= self.BULK:
            self.next_frame = 0.0
        super().on_data(client, data)

    def begin_frame(self) -> None:
        """Runs before the reads."""

    def end_frame(self) -> None:
        """Runs after the reads and accepts, and before the writes."""


class LeaversAreReapedTogether(Relay):
    """Takes a turn's leavers out of its tables at the end of the turn, and holds one election for all."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.leavers: list[Client] = []

    def on_leave(self, client: Client) -> None:
        if client.id:
            self.leavers.append(client)
            self.call_at(self.now, self.end_turn)

    def end_turn(self) -> None:
        leavers, self.leavers = self.leavers, []
        self.reap(leavers)

    def remove(self, leavers: list[Client]) -> None:
        for leaver in leavers:
            self.release(leaver)
        for leaver in leavers:
            self.announce_leave(leaver)

    def reap(self, leavers: list[Client]) -> None:
        self.remove(leavers)
        if self.host and self.host in leavers:
            self.review_host(self.host)


@fault("HST-4", origin=Origin.PRODUCTION_SET)
class SuccessorIsAmongTheLeavers(LeaversAreReapedTogether):
    """Deals with a leaving host first, so it can promote a player that it removes a moment later, and nobody
    replaces that one."""

    def reap(self, leavers: list[Client]) -> None:
        host = self.host
        if host and host in leavers:
            super().reap([host])
        self.remove([leaver for leaver in leavers if leaver is not host])


class HangUpsAreClosedByIndex(FrameRelay):
    """Marks hang-ups while it walks its array of connections, and closes them by index afterwards."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.hung_up: set[Client] = set()

    def on_end_of_stream(self, client: Client) -> None:
        self.hung_up.add(client)

    def on_reset(self, client: Client) -> None:
        self.hung_up.add(client)

    def closing_order(self, indices: list[int]) -> list[int]:
        return indices[::-1]

    def end_frame(self) -> None:
        indices = [index for index, client in enumerate(self.clients.values()) if client in self.hung_up]
        self.hung_up.clear()
        for index in self.closing_order(indices):
            if index < len(self.clients):
                self.close(list(self.clients.values())[index])


@fault("SES-13", origin=Origin.PRODUCTION_SET)
class SecondHangUpClosesNeighbour(HangUpsAreClosedByIndex):
    """Closes from the lowest index up while the array shrinks, so a frame's second hang-up costs the next
    connection its session."""

    def closing_order(self, indices: list[int]) -> list[int]:
        return indices


class AdmitsByFrameCensus(FrameRelay):
    """Counts the free slots and looks for a host as each frame begins, and admits against those notes."""

    free_slots = 0
    vacancy = True

    def begin_frame(self) -> None:
        self.free_slots = self.settings.max_players - len(self.players)
        self.vacancy = self.host is None

    def has_free_slot(self, client: Client) -> bool:
        return self.free_slots > 0

    def becomes_host(self, newcomer: Client) -> bool:
        return self.vacancy

    def note_slot_taken(self) -> None:
        self.free_slots -= 1

    def note_host_present(self) -> None:
        self.vacancy = False

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.note_slot_taken()
        self.note_host_present()

    def on_leave(self, client: Client) -> None:
        super().on_leave(client)
        self.free_slots += client.active
        self.vacancy = self.host is None


@fault("SES-6", origin=Origin.PRODUCTION_SET)
class JoinersShareTheLastSlot(AdmitsByFrameCensus):
    """Leaves a taken slot for the next frame's count to find, so all who ask for the last one in one frame
    get it."""

    def note_slot_taken(self) -> None:
        pass


@fault("HST-5", origin=Origin.PRODUCTION_SET)
class JoinersAllFillTheVacancy(AdmitsByFrameCensus):
    """Keeps its note of a vacancy until the next frame, so players that join an empty relay together each
    become host in turn."""

    def note_host_present(self) -> None:
        pass


class ListenerIsEdgeTriggered(DrainingRelay):
    """Has epoll report arrivals at the listener once, and then accepts until none is waiting."""

    def serve_forever(self) -> None:
        address = ("127.0.0.1", self.settings.port)
        with socket.create_server(address, backlog=LISTEN_BACKLOG) as listener, select.epoll() as edges:
            self.edges = edges
            listener.setblocking(False)
            edges.register(listener, select.EPOLLIN | select.EPOLLET)
            self.selector.register(edges, selectors.EVENT_READ)
            while True:
                self.turn(listener)

    def accept(self, listener: socket.socket) -> None:
        if self.edges.poll(0):
            self.on_arrival(listener)

    def on_arrival(self, listener: socket.socket) -> None:
        self.accept_all(listener)


@fault("SES-1", origin=Origin.PRODUCTION_SET)
class OneAcceptPerEdge(ListenerIsEdgeTriggered):
    """Accepts one connection per notification, so of two that arrive together one has no welcome until a
    third comes."""

    def on_arrival(self, listener: socket.socket) -> None:
        Relay.accept(self, listener)


class SessionsAreFoundByDescriptor(FrameRelay):
    """Routes input through a table by file descriptor, whose dead entries go at the end of the frame."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.by_descriptor: dict[int, Client] = {}
        self.dead_descriptors: set[int] = set()

    def on_connect(self, client: Client) -> None:
        self.by_descriptor[client.sock.fileno()] = client
        super().on_connect(client)

    def on_data(self, client: Client, data: bytes) -> None:
        if session := self.by_descriptor.get(client.sock.fileno()):
            super().on_data(session, data)

    def close(self, client: Client) -> None:
        if not client.closed:
            self.dead_descriptors.add(client.sock.fileno())
        super().close(client)

    def erase(self, descriptor: int) -> None:
        if self.by_descriptor[descriptor].closed:
            del self.by_descriptor[descriptor]

    def end_frame(self) -> None:
        while self.dead_descriptors:
            self.erase(self.dead_descriptors.pop())


@fault("SES-2", origin=Origin.PRODUCTION_SET)
class LeaverErasesHeirOfDescriptor(SessionsAreFoundByDescriptor):
    """Erases a leaver's entry unchecked, though a connection accepted in that frame may have been given the
    same descriptor. That one is welcomed and never heard."""

    def erase(self, descriptor: int) -> None:
        self.by_descriptor.pop(descriptor, None)


class EmptyWorldIsResetAfterFrame(FrameRelay):
    """Resets the world's state at the end of the frame in which its last player left."""

    emptied = False

    def on_leave(self, client: Client) -> None:
        super().on_leave(client)
        self.emptied |= client.active and not self.players

    def needs_reset(self) -> bool:
        return self.emptied and not self.players

    def end_frame(self) -> None:
        if self.needs_reset():
            self.host = self.world_state = self.npc_state = None
        self.emptied = False


@fault("HST-6", origin=Origin.PRODUCTION_SET)
class ResetUnseatsFreshHost(EmptyWorldIsResetAfterFrame):
    """Does not check that the world is still empty, so a player who joins in the frame in which the last one
    left is named host and then is not."""

    def needs_reset(self) -> bool:
        return self.emptied


class WorldAudienceIsCopiedOnWrite(Relay):
    """Broadcasts worldState to an immutable list. Joins and leaves build the next one, which takes over at
    the end of the turn, before any sessionReady is written."""

    audience: tuple[Client, ...] = ()
    next_audience: tuple[Client, ...] = ()

    def list_to_edit(self) -> tuple[Client, ...]:
        return self.next_audience

    def stage(self, audience: tuple[Client, ...]) -> None:
        self.next_audience = audience
        self.call_at(self.now, self.swap_audience)

    def swap_audience(self) -> None:
        self.audience = self.next_audience

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.stage((*self.list_to_edit(), client))

    def release(self, client: Client) -> None:
        super().release(client)
        if client.active:
            self.stage(tuple(player for player in self.list_to_edit() if not player.closed))

    def world_audience(self, sender: Client) -> list[Client]:
        return [player for player in self.audience if player is not sender and not player.closed]


@fault("WLD-1", origin=Origin.PRODUCTION_SET)
class LaterEditLosesJoiner(WorldAudienceIsCopiedOnWrite):
    """Starts each edit from the list in use, so a join is undone by another join or leave in the same turn,
    and that player never gets worldState."""

    def list_to_edit(self) -> tuple[Client, ...]:
        return self.audience


class HandshakesAreFiledByDeadline(FrameRelay):
    """Keeps handshake timeouts in an ordered map by deadline, taken from the frame's clock."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.handshakes: dict[float, list[Client]] = {}

    def file_handshake(self, due: float, client: Client) -> None:
        self.handshakes.setdefault(due, []).append(client)

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        if not client.closed:
            self.file_handshake(self.now + self.settings.handshake_timeout, client)

    def deadline(self, client: Client) -> float:
        return super().deadline(client) if client.active else math.inf

    def end_frame(self) -> None:
        while (due := next(iter(self.handshakes), math.inf)) <= self.now:
            for client in self.handshakes.pop(due):
                if not client.active:
                    self.end_session(client, "handshake_timeout")


@fault("LIM-1", waits=True, origin=Origin.PRODUCTION_SET)
class EqualDeadlinesOverwrite(HandshakesAreFiledByDeadline):
    """Stores one connection per deadline, so of those accepted in one frame only the last can time out."""

    def file_handshake(self, due: float, client: Client) -> None:
        self.handshakes[due] = [client]


class DisconnectsShareOneWrite(Relay):
    """Gathers the disconnect packets that a turn has for a client, and queues them as one block."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.notices: dict[Client, list[bytes]] = {}

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if packet["type"] == "disconnect":
            self.notices.setdefault(recipient, []).append(line.rstrip())
            self.call_at(self.now, lambda: self.write_notices(recipient))
        else:
            self.write_notices(recipient)
            super().deliver(recipient, packet, line)

    def block(self, objects: list[bytes]) -> bytes:
        return b"\n".join(objects) + b"\n"

    def write_notices(self, recipient: Client) -> None:
        if objects := self.notices.pop(recipient, None):
            self.write(recipient, self.block(objects))


@fault("FRM-7", origin=Origin.PRODUCTION_SET)
class DisconnectsShareOneLine(DisconnectsShareOneWrite):
    """Ends the block with LF but puts none between its packets, so two leaves in one turn make one line."""

    def block(self, objects: list[bytes]) -> bytes:
        return b"".join(objects) + b"\n"
