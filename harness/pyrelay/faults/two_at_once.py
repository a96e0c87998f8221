"""Mistakes that show when a handover, join, leave or move meets a condition of another client.

Each undecorated class is a legal design, and the fault after it is that design with one mistake.
"""
from __future__ import annotations

import math
import socket
from collections import deque
from collections.abc import Iterable

from ..model import Client, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault

SEND_BUFFER = 1 << 16  # small, so that a backlog stays where the relay can manage it


class HostNewsGoesFirst(Relay):
    """Puts the packets that name the host ahead of a client's backlog, in their own order."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.urgent_end: dict[Client, int] = {}  # where in the outbox the last such packet ends

    def on_connect(self, client: Client) -> None:
        client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)
        super().on_connect(client)

    def first_gap(self, client: Client) -> int:
        """The outbox's first line may be partly sent, so nothing overtakes it."""
        return client.outbox.find(b"\n") + 1

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if packet["type"] not in ("welcome", "sessionReady", "worldStateHost"):
            super().deliver(recipient, packet, line)
            return
        place = max(self.urgent_end.get(recipient, 0), self.first_gap(recipient))
        recipient.outbox[place:place] = line
        self.urgent_end[recipient] = place + len(line)
        self.unflushed[recipient] = None

    def push(self, client: Client) -> None:
        before = len(client.outbox)
        super().push(client)
        if (end := self.urgent_end.pop(client, 0) - (before - len(client.outbox))) > 0:
            self.urgent_end[client] = end

    def release(self, client: Client) -> None:
        super().release(client)
        self.urgent_end.pop(client, None)


@fault("FRM-7", origin=Origin.PRODUCTION_SET)
class HandoverCutsIntoHalfSentLine(HostNewsGoesFirst):
    """Puts worldStateHost at the very front of the outbox, which for a client that is behind is the middle
    of a line."""

    def first_gap(self, client: Client) -> int:
        return 0


class SnapshotsWaitForRoom(Relay):
    """Holds back the snapshots of a client that is behind, and stamps and encodes them as it catches up."""

    MAX_HELD = 4096

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.held: dict[Client, deque[Packet]] = {}

    def on_connect(self, client: Client) -> None:
        client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER)
        super().on_connect(client)

    def forward(self, recipients: Iterable[Client], packet: Packet) -> None:
        ready = []
        for recipient in recipients:
            behind = self.held.get(recipient) or len(recipient.outbox) >= SEND_BUFFER
            if behind and packet["type"] == "npcState":
                self.held.setdefault(recipient, deque()).append(packet)
                self.unflushed[recipient] = None
            else:
                ready.append(recipient)
        if ready:
            super().forward(ready, packet)

    def author(self, snapshot: Packet) -> int:
        return int(snapshot["playerId"])

    def flush(self, client: Client) -> None:
        super().flush(client)
        held = self.held.get(client)
        while held and len(client.outbox) < SEND_BUFFER:
            snapshot = held.popleft()
            super().forward([client], {**snapshot, "playerId": self.author(snapshot)})
        if held and len(held) > self.MAX_HELD:
            self.on_backlog(client)

    def release(self, client: Client) -> None:
        super().release(client)
        self.held.pop(client, None)


@fault("TRN-2", origin=Origin.PRODUCTION_SET)
class HeldSnapshotsTakeNewHostsId(SnapshotsWaitForRoom):
    """Stamps a held snapshot with the current host, so a client that is behind at a handover gets the old
    host's snapshots under the new host's id."""

    def author(self, snapshot: Packet) -> int:
        return self.host.id if self.host else super().author(snapshot)


class QuietPlayersAreSetAside(Relay):
    """Moves players that have gone quiet to a table of their own, and checks only those for a timeout."""

    QUIET_AFTER = 5.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.lively: dict[int, Client] = {}
        self.quiet: dict[int, Client] = {}
        self.call_every(0.5, self.set_aside)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.lively[client.id] = client

    def note_activity(self, client: Client, kind: str) -> None:
        super().note_activity(client, kind)
        if client.id in self.quiet:
            self.lively[client.id] = self.quiet.pop(client.id)

    def set_aside(self) -> None:
        since = self.now - min(self.QUIET_AFTER, self.settings.idle_timeout / 2)
        for player in [player for player in self.lively.values() if player.heard_at <= since]:
            self.quiet[player.id] = self.lively.pop(player.id)

    def deadline(self, client: Client) -> float:
        return math.inf if client.id in self.lively else super().deadline(client)

    def candidates(self) -> list[int]:
        return [*self.lively, *self.quiet]

    def successor(self) -> Client | None:
        return self.players.get(min(self.candidates(), default=0))

    def release(self, client: Client) -> None:
        super().release(client)
        self.lively.pop(client.id, None)
        self.quiet.pop(client.id, None)


@fault("HST-4", waits=True, origin=Origin.PRODUCTION_SET)
class HandoverPassesOverQuietPlayer(QuietPlayersAreSetAside):
    """Looks among the quiet players only if there is no other, so the lowest id is passed over when it has
    sat in a menu for five seconds."""

    def candidates(self) -> list[int]:
        return list(self.lively or self.quiet)


class HostHasOwnReadBuffer(Relay):
    """Assembles the lines of the host, who sends the large snapshots, in a buffer set aside for the role."""

    host_inbox = b""

    def on_data(self, client: Client, data: bytes) -> None:
        if client is self.host:
            client.inbox = self.host_inbox
        super().on_data(client, data)
        if client is self.host:
            self.host_inbox, client.inbox = client.inbox, b""

    def hand_buffer_to(self, successor: Client) -> None:
        self.host_inbox = successor.inbox

    def review_host(self, leaver: Client) -> None:
        handover = leaver is self.host
        super().review_host(leaver)
        if handover and self.host:
            self.hand_buffer_to(self.host)


@fault("FRM-1", origin=Origin.PRODUCTION_SET)
class PromotionDropsHalfReadLine(HostHasOwnReadBuffer):
    """Hands a promoted host the buffer empty, so the packet that it was part-way through is lost."""

    def hand_buffer_to(self, successor: Client) -> None:
        self.host_inbox = b""


class SequencesInDenseArray(Relay):
    """Keeps players and their hit sequences in parallel arrays; the last row fills a leaver's gap."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rows: list[Client] = []
        self.sequences: list[int] = []

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.rows.append(client)
        self.sequences.append(0)

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        return bool(hit["sequence"] > self.sequences[self.rows.index(sender)])

    def record_hit(self, sender: Client, hit: Packet) -> None:
        self.sequences[self.rows.index(sender)] = hit["sequence"]

    def move_last_row(self, gap: int) -> None:
        self.rows[gap] = self.rows[-1]
        self.sequences[gap] = self.sequences[-1]

    def release(self, client: Client) -> None:
        super().release(client)
        if client.active:
            self.move_last_row(self.rows.index(client))
            del self.rows[-1], self.sequences[-1]


@fault("CMB-4", origin=Origin.PRODUCTION_SET)
class LastRowInheritsLeaversSequence(SequencesInDenseArray):
    """Moves the last player into a leaver's row without its sequence, so its hits count as old if the leaver
    had fought more."""

    def move_last_row(self, gap: int) -> None:
        self.rows[gap] = self.rows[-1]


class CatchUpIsSpreadOut(Relay):
    """Sends a newcomer its peers' latest transforms one at a time, so that it spawns one actor per frame."""

    STEP = 0.025

    def catch_up(self, client: Client, joined: bool) -> None:
        super().catch_up(client, joined)
        if joined:
            owed = deque((peer, peer.transform) for peer in self.peers(client) if peer.transform)
            self.send_next(client, owed)

    def is_current(self, peer: Client, transform: Packet) -> bool:
        return not peer.closed and peer.transform is transform

    def send_next(self, client: Client, owed: deque[tuple[Client, Packet]]) -> None:
        while owed and not client.closed:
            peer, transform = owed.popleft()
            if self.is_current(peer, transform) and self.relevant(self.scope_of(transform), client.scope):
                self.forward([client], transform)
                self.call_at(self.now + self.STEP, lambda: self.send_next(client, owed))
                return


@fault("TRN-1", origin=Origin.PRODUCTION_SET)
class CatchUpTrailsLiveTransform(CatchUpIsSpreadOut):
    """Checks that a peer is still there but not that it has stood still, so a newcomer gets a walking peer's
    old transform after its new one."""

    def is_current(self, peer: Client, transform: Packet) -> bool:
        return not peer.closed


class HitsGoOutOnTick(Relay):
    """Queues accepted hits under their target's place in the player list, and sends them 20 times a
    second."""

    TICK = 0.05

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.hits: list[tuple[int, Packet]] = []
        self.call_every(self.TICK, self.send_hits)

    def publish_hit(self, sender: Client, target: Client, clean: Packet) -> None:
        self.hits.append((list(self.players).index(target.id), clean))

    def send_hits(self) -> None:
        players, hits, self.hits = list(self.players.values()), self.hits, []
        for place, hit in hits:
            self.forward(players[place:place + 1], hit)

    def close_gap(self, gap: int) -> None:
        self.hits = [(place - (place > gap), hit) for place, hit in self.hits if place != gap]

    def release(self, client: Client) -> None:
        if client.active:
            self.close_gap(list(self.players).index(client.id))
        super().release(client)


@fault("CMB-1", origin=Origin.PRODUCTION_SET)
class LeaveRedirectsQueuedHit(HitsGoOutOnTick):
    """Drops the queued hits on a leaver but does not renumber the rest, so a hit on a player further down
    the list goes to the next one, or to nobody."""

    def close_gap(self, gap: int) -> None:
        self.hits = [(place, hit) for place, hit in self.hits if place != gap]


class CellsHaveRosters(Relay):
    """Finds a sender's cell mates in a roster per cell, which is freed when it is no longer needed."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rosters: dict[int, set[Client]] = {}

    def is_needed(self, roster: set[Client]) -> bool:
        return bool(roster)

    def unlist(self, client: Client, cell: int) -> None:
        roster = self.rosters.get(cell, set())
        roster.discard(client)
        if not self.is_needed(roster):
            self.rosters.pop(cell, None)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        old = client.scope.cell if client.scope else None
        super().move(client, clean, original)
        new = client.scope.cell if client.scope else None
        if old is not None and old != new:
            self.unlist(client, old)
        if new is not None and old != new:
            self.rosters.setdefault(new, set()).add(client)

    def transform_audience(self, sender: Client) -> list[Client]:
        here = sender.scope
        if here is None:
            return super().transform_audience(sender)
        mates = self.rosters.get(here.cell, set())
        return [peer for peer in self.peers(sender) if peer in mates or peer.scope is None
                or (self.same_worldspace(here, peer.scope) and self.in_range(here, peer.scope))]

    def release(self, client: Client) -> None:
        super().release(client)
        if client.scope:
            self.unlist(client, client.scope.cell)


@fault("INT-1", origin=Origin.PRODUCTION_SET)
class MoverUnlistsLastCellMate(CellsHaveRosters):
    """Frees a roster once nobody in it has company, so a player left alone indoors sees nobody who comes in
    later."""

    def is_needed(self, roster: set[Client]) -> bool:
        return len(roster) > 1


class OneHandshakeAlarm(Relay):
    """Keeps pending connections in order of arrival, with one alarm that is set for the oldest."""

    alarm = math.inf

    def oldest_pending(self) -> Client | None:
        return next((client for client in self.clients.values() if not client.active), None)

    def set_alarm(self) -> None:
        oldest = self.oldest_pending()
        self.alarm = oldest.opened_at + self.settings.handshake_timeout if oldest else math.inf

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        if client is self.oldest_pending():
            self.set_alarm()

    def on_handshake_done(self) -> None:
        self.set_alarm()

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.on_handshake_done()

    def release(self, client: Client) -> None:
        was_oldest = client is self.oldest_pending()
        super().release(client)
        if was_oldest:
            self.set_alarm()

    def deadline(self, client: Client) -> float:
        return super().deadline(client) if client.active else math.inf

    def enforce_deadlines(self) -> None:
        super().enforce_deadlines()
        while self.now >= self.alarm and (oldest := self.oldest_pending()):
            self.end_session(oldest, "handshake_timeout")


@fault("LIM-1", waits=True, origin=Origin.PRODUCTION_SET)
class JoinRestartsOthersHandshake(OneHandshakeAlarm):
    """Restarts the alarm with the full timeout after each handshake, so every join gives a connection that
    is still pending another 10 s."""

    def on_handshake_done(self) -> None:
        self.alarm = self.now + self.settings.handshake_timeout if self.oldest_pending() else math.inf


class FullRelayReclaimsSlot(Relay):
    """Before it refuses a newcomer, ends the quietest session if that is overdue and only awaits a sweep."""

    def is_overdue(self, player: Client) -> bool:
        return self.now - player.heard_at >= self.settings.idle_timeout

    def has_free_slot(self, client: Client) -> bool:
        if self.players and not super().has_free_slot(client):
            quietest = min(self.players.values(), key=lambda player: player.heard_at)
            if self.is_overdue(quietest):
                self.end_session(quietest, "idle_timeout")
        return super().has_free_slot(client)


@fault("LIM-2", waits=True, origin=Origin.PRODUCTION_SET)
class JoinEvictsQuietPlayer(FullRelayReclaimsSlot):
    """Uses the handshake code's own timeout there, so a join on a full relay ends a session that has been
    quiet for 10 s."""

    def is_overdue(self, player: Client) -> bool:
        return self.now - player.heard_at >= self.settings.handshake_timeout
