"""Faults that show only when an event meets a client in a passing state: in mid-line, throttled or stalled.

Each undecorated class is a legal design, and the twin of the faults that derive from it.
"""
from __future__ import annotations

import socket
from collections import deque

from ..model import Client, Packet, Rejected, Scope, Settings
from ..relay import Relay
from ..switches import PACED
from .registry import Origin, fault


def cap_send_buffer(client: Client) -> None:
    """Keeps a backlog in the relay, where it can be managed, and out of the kernel."""
    client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 128 << 10)


class PackedCursorColumns(Relay):
    """Keeps the connections' buffer cursors in arrays without gaps: the last row fills a leaver's."""

    CHUNK = 256 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.row_of: dict[Client, int] = {}
        self.owners: list[Client] = []
        self.received: list[int] = []  # bytes of an unfinished line in the inbox
        self.sent: list[int] = []  # bytes of the outbox that the kernel has taken

    def on_connect(self, client: Client) -> None:
        cap_send_buffer(client)
        self.row_of[client] = len(self.owners)
        self.owners.append(client)
        self.received.append(0)
        self.sent.append(0)
        super().on_connect(client)

    def on_data(self, client: Client, data: bytes) -> None:
        if client.closed:
            return
        client.inbox = client.inbox[:self.received[self.row_of[client]]]
        super().on_data(client, data)
        if client in self.row_of:
            self.received[self.row_of[client]] = len(client.inbox)

    def push(self, client: Client) -> None:
        row = self.row_of[client]
        sent = self.sent[row]
        try:
            while sent < len(client.outbox):
                sent += client.sock.send(client.outbox[sent:sent + self.CHUNK])
        except BlockingIOError:
            pass
        except OSError:
            sent = len(client.outbox)
        if sent >= min(len(client.outbox), 4 * self.CHUNK):
            del client.outbox[:sent]
            sent = 0
        self.sent[row] = sent

    def columns_to_move(self) -> list[list[int]]:
        return [self.received, self.sent]

    def on_leave(self, client: Client) -> None:
        row = self.row_of[client]
        self.owners[row] = self.owners[-1]
        self.row_of[self.owners[row]] = row
        for column in self.columns_to_move():
            column[row] = column[-1]
        del self.row_of[client], self.owners[-1], self.received[-1], self.sent[-1]
        super().on_leave(client)


@fault("FRM-1", origin=Origin.THIRD_PRODUCTION_SET)
class LeaveCostsNewestClientItsHalfLine(PackedCursorColumns):
    """The row that fills a leaver's place moves without its count of received bytes. If the newest
    connection is in mid-line when an older one leaves, it loses that packet."""

    def columns_to_move(self) -> list[list[int]]:
        return [self.sent]


@fault("FRM-7", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class LeaveRewindsNewestClientsBacklog(PackedCursorColumns):
    """The row that fills a leaver's place moves without its count of sent bytes. If the newest connection
    is stalled when an older one leaves, its stream jumps back from the middle of a line."""

    def columns_to_move(self) -> list[list[int]]:
        return [self.received]


class HostNoticeJumpsBacklog(Relay):
    """Puts `worldStateHost` ahead of the gameplay that a slow reader is still owed."""

    NAMING_THE_HOST = ("welcome", "sessionReady", "worldStateHost")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.behind: set[Client] = set()
        self.fences: dict[Client, int] = {}  # where in the outbox the last packet that names a host ends

    def on_connect(self, client: Client) -> None:
        cap_send_buffer(client)
        self.fences[client] = 0
        super().on_connect(client)

    def push(self, client: Client) -> None:
        before = len(client.outbox)
        super().push(client)
        self.fences[client] = max(0, self.fences[client] - (before - len(client.outbox)))
        if client.outbox and not self.switches & PACED:  # a paced relay has queues outside the outbox
            self.behind.add(client)
        else:
            self.behind.discard(client)

    def place_for_notice(self, client: Client) -> int:
        """After the first line, which may be partly sent, and after earlier notices."""
        return max(client.outbox.find(b"\n") + 1, self.fences[client])

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if packet["type"] == "worldStateHost" and recipient in self.behind:
            place = self.place_for_notice(recipient)
            recipient.outbox[place:place] = line
            self.fences[recipient] = place + len(line)
            return
        super().deliver(recipient, packet, line)
        if packet["type"] in self.NAMING_THE_HOST:
            self.fences[recipient] = len(recipient.outbox)

    def on_leave(self, client: Client) -> None:
        self.behind.discard(client)
        del self.fences[client]
        super().on_leave(client)


@fault("FRM-7", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class HandoverSplitsStalledReadersLine(HostNoticeJumpsBacklog):
    """A host notice goes to the very front of a backlog, though the first line there is partly sent. A
    client that is stalled during a handover finds the notice inside another packet."""

    def place_for_notice(self, client: Client) -> int:
        return self.fences[client]


@fault("HST-3", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class StalledReaderGetsHandoversReversed(HostNoticeJumpsBacklog):
    """A host notice overtakes earlier notices too. A client that is stalled through two handovers is told
    last of the host that has left."""

    def place_for_notice(self, client: Client) -> int:
        return client.outbox.find(b"\n") + 1


class ThrottledPlayersSitApart(Relay):
    """Moves a player that is over its rate to a second table, which is served last, until it calms down."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.regulars: dict[int, Client] = {}
        self.benched: dict[int, Client] = {}
        self.call_every(0.25, self.pardon)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.regulars[client.id] = client

    def on_excess(self, client: Client) -> None:
        if self.regulars.pop(client.id, None):
            self.benched[client.id] = client
        super().on_excess(client)

    def pardon(self) -> None:
        for client in list(self.benched.values()):
            if self.now - client.meter.excess_at > client.meter.CALM:
                self.regulars[client.id] = self.benched.pop(client.id)

    def release(self, client: Client) -> None:
        self.regulars.pop(client.id, None)
        self.benched.pop(client.id, None)
        super().release(client)

    def peers(self, sender: Client) -> list[Client]:
        return [peer for peer in (*self.regulars.values(), *self.benched.values()) if peer is not sender]

    def has_free_slot(self, client: Client) -> bool:
        return len(self.regulars) + len(self.benched) < self.settings.max_players

    def successor(self) -> Client | None:
        return self.players.get(min([*self.regulars, *self.benched], default=0))


@fault("HST-4", origin=Origin.THIRD_PRODUCTION_SET)
class HandoverPassesOverThrottledHeir(ThrottledPlayersSitApart):
    """The election looks at the table of throttled players only if the other is empty, so an heir that has
    just sent a burst is passed over."""

    def successor(self) -> Client | None:
        return self.players.get(min(self.regulars or self.benched, default=0))


@fault("SES-6", origin=Origin.THIRD_PRODUCTION_SET)
class ThrottledPlayersSlotIsGivenAway(ThrottledPlayersSitApart):
    """The capacity check leaves out the table of throttled players, so a full relay admits one more just
    after a player's burst."""

    def has_free_slot(self, client: Client) -> bool:
        return len(self.regulars) < self.settings.max_players


class ContextPreparedForEachRead(Relay):
    """Looks up a sender's role and its peers' scopes once for all the lines of a read."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.may_publish: dict[Client, bool] = {}
        self.surroundings: dict[Client, list[tuple[Client, Scope | None]]] = {}

    def look_up_role(self, client: Client) -> None:
        self.may_publish[client] = client is self.host

    def look_up_peers(self, client: Client) -> None:
        self.surroundings[client] = [(peer, peer.scope) for peer in self.peers(client)]

    def prepare(self, client: Client) -> None:
        self.look_up_role(client)
        self.look_up_peers(client)

    def on_data(self, client: Client, data: bytes) -> None:
        if client.active and not client.closed:
            self.prepare(client)
        super().on_data(client, data)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.look_up_role(client)
        self.look_up_peers(client)

    def require_host(self, client: Client, kind: str) -> None:
        if not self.may_publish[client]:
            raise Rejected("not the host")

    def transform_audience(self, sender: Client) -> list[Client]:
        return [peer for peer, scope in self.surroundings[sender]
                if not peer.closed and self.relevant(sender.scope, scope)]

    def release(self, client: Client) -> None:
        self.may_publish.pop(client, None)
        self.surroundings.pop(client, None)
        super().release(client)


@fault("WLD-1", origin=Origin.THIRD_PRODUCTION_SET)
class HeirPromotedInMidLineKeepsOldRole(ContextPreparedForEachRead):
    """A read that continues a line keeps the role found for the read before. A client promoted in mid-line
    has the `worldState` of its next read rejected."""

    def prepare(self, client: Client) -> None:
        if not client.inbox:
            self.look_up_role(client)
        self.look_up_peers(client)


@fault("INT-5", origin=Origin.THIRD_PRODUCTION_SET)
class SenderInMidLineMissesPeersMove(ContextPreparedForEachRead):
    """A read that continues a line keeps the peers found for the read before. Its transforms go to those
    who have since moved away, and not to those who have arrived or joined."""

    def prepare(self, client: Client) -> None:
        self.look_up_role(client)
        if not client.inbox:
            self.look_up_peers(client)


class HoldsTransformsForStalledReaders(Relay):
    """Keeps one transform of each sender for a client that has stalled, and sends them once it has read."""

    STALLED_ABOVE = 64 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.held_for: dict[Client, dict[Client, Packet]] = {}  # by stalled recipient, then by sender

    def on_connect(self, client: Client) -> None:
        cap_send_buffer(client)
        super().on_connect(client)

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        sender.transform = clean
        readers = []
        for peer in self.transform_audience(sender):
            if peer in self.held_for:
                self.held_for[peer][sender] = clean
            else:
                readers.append(peer)
        self.forward(readers, clean)

    def send_held(self, recipient: Client, sender: Client, held: Packet) -> None:
        self.forward([recipient], held)

    def flush(self, client: Client) -> None:
        super().flush(client)
        if not client.outbox:
            for sender, held in self.held_for.pop(client, {}).items():
                self.send_held(client, sender, held)
        elif len(client.outbox) > self.STALLED_ABOVE and not client.closed:
            self.held_for.setdefault(client, {})

    def catch_up(self, client: Client, joined: bool) -> None:
        for held in self.held_for.pop(client, {}).values():  # so that none follows a newer one
            self.forward([client], held)
        super().catch_up(client, joined)

    def on_leave(self, client: Client) -> None:
        self.held_for.pop(client, None)
        for recipient, held in self.held_for.items():
            if client in held:
                self.send_held(recipient, client, held.pop(client))
        super().on_leave(client)


@fault("INT-3", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class StalledReaderLearnsWherePeerWent(HoldsTransformsForStalledReaders):
    """A client that reads again is sent each waiting sender's latest transform instead of the one held for
    it, even if that sender has moved out of its scope in the meantime."""

    def send_held(self, recipient: Client, sender: Client, held: Packet) -> None:
        self.forward([recipient], sender.transform or held)


class WorksOffBurstsInSlices(Relay):
    """Handles a few lines of a read at once and the rest on a timer, so that no burst holds up the loop."""

    SLICE = 8
    SLICE_SECONDS = 0.02

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.allowance = 0
        self.waiting: dict[Client, deque[bytes]] = {}
        self.call_every(self.SLICE_SECONDS, self.next_slices)

    def on_data(self, client: Client, data: bytes) -> None:
        self.allowance = self.SLICE
        super().on_data(client, data)

    def on_line(self, client: Client, line: bytes) -> None:
        if self.allowance and client not in self.waiting:
            self.allowance -= 1
            super().on_line(client, line)
        else:
            self.waiting.setdefault(client, deque()).append(line)

    def work_off(self, client: Client, limit: int | None = None) -> None:
        lines = self.waiting.pop(client, deque())
        for _ in range(min(len(lines), limit or len(lines))):
            if not client.closed:
                super().on_line(client, lines.popleft())
        if lines and not client.closed:
            self.waiting[client] = lines

    def next_slices(self) -> None:
        for client in list(self.waiting):
            self.work_off(client, self.SLICE)

    def settle_before_handover(self) -> None:
        """What was sent under the old host must not be judged under the new one."""
        for client in list(self.waiting):
            self.work_off(client)

    def on_end_of_stream(self, client: Client) -> None:
        self.work_off(client)
        if client is self.host:
            self.settle_before_handover()
        super().on_end_of_stream(client)

    def on_reset(self, client: Client) -> None:
        self.on_end_of_stream(client)

    def on_oversized(self, client: Client) -> None:
        self.work_off(client)
        super().on_oversized(client)


@fault("CMB-1", origin=Origin.THIRD_PRODUCTION_SET)
class HandoverDiscardsRestOfBurst(WorksOffBurstsInSlices):
    """Lines that wait from before a handover are thrown away as stale, whatever their type. A client that
    sent many hits in one write just before the host left loses the later ones."""

    def settle_before_handover(self) -> None:
        self.waiting.clear()
