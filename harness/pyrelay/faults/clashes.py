"""Faults that show only when a handover, join, leave or move meets a passing condition of another client.

Each undecorated class is a legal design, and the twin of the faults that derive from it.
"""
from __future__ import annotations

import selectors
import socket

from ..meters import Meter
from ..model import MAX_LINE, Client, Packet, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault

Area = tuple[int, int | None]  # cell and worldspace


def limit_send_buffer(client: Client) -> None:
    """Keeps a backlog in the relay, which can manage it, and out of the kernel."""
    client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 17)


def is_stalled(client: Client, backlog: int = 1 << 16) -> bool:
    return bool(client.events & selectors.EVENT_WRITE) and len(client.outbox) > backlog


def area_of(scope: Scope | None) -> Area | None:
    return None if scope is None else (scope.cell, scope.worldspace)


class ControlOvertakesBacklog(Relay):
    """Moves session packets ahead of the gameplay that a slow reader has still to get."""

    URGENT = (b'{"type":"sessionReady"', b'{"type":"worldStateHost"', b'{"type":"disconnect"')

    def on_connect(self, client: Client) -> None:
        limit_send_buffer(client)
        super().on_connect(client)

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        super().deliver(recipient, packet, line)
        if line.startswith(self.URGENT) and is_stalled(recipient):
            start = self.first_movable_byte(recipient)
            urgent: list[bytes] = []
            rest: list[bytes] = []
            *lines, tail = bytes(recipient.outbox[start:]).split(b"\n")
            for queued in lines:
                if queued.startswith(self.URGENT):
                    self.put_ahead(urgent, queued)
                else:
                    rest.append(queued)
            recipient.outbox[start:] = b"\n".join([*urgent, *rest, tail])

    def first_movable_byte(self, client: Client) -> int:
        """The first line stays, because the kernel may have taken part of it."""
        return client.outbox.find(b"\n") + 1

    def put_ahead(self, urgent: list[bytes], line: bytes) -> None:
        urgent.append(line)


@fault("FRM-7", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class UrgentNoticeSplitsHalfWrittenLine(ControlOvertakesBacklog):
    """A leave or handover is put at the very front of a stalled reader's backlog, which is the middle of
    the line that the kernel took only part of."""

    def first_movable_byte(self, client: Client) -> int:
        return 0


@fault("HST-3", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class StalledReaderGetsHandoversNewestFirst(ControlOvertakesBacklog):
    """An urgent packet overtakes the urgent ones before it too. A reader that stalls through two handovers
    is told last of the host that has left."""

    def put_ahead(self, urgent: list[bytes], line: bytes) -> None:
        urgent.insert(0, line)


class PackedConnectionColumns(Relay):
    """Keeps input state in parallel arrays without gaps: the last row moves into the place of a leaver."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.row_of: dict[Client, int] = {}
        self.row_owners: list[Client] = []
        self.row_fragments: list[bytes] = []
        self.row_meters: list[Meter] = []

    def on_connect(self, client: Client) -> None:
        self.row_of[client] = len(self.row_owners)
        self.row_owners.append(client)
        self.row_fragments.append(b"")
        self.row_meters.append(client.meter)
        super().on_connect(client)

    def on_data(self, client: Client, data: bytes) -> None:
        if client.closed:
            return
        row = self.row_of[client]
        client.inbox, client.meter = self.row_fragments[row], self.row_meters[row]
        super().on_data(client, data)
        if client in self.row_of:
            self.row_fragments[self.row_of[client]] = client.inbox

    def on_leave(self, client: Client) -> None:
        gap, last = self.row_of.pop(client), len(self.row_owners) - 1
        if gap != last:
            self.row_owners[gap] = self.row_owners[last]
            self.row_of[self.row_owners[gap]] = gap
            self.move_columns(last, gap)
        del self.row_owners[last], self.row_fragments[last], self.row_meters[last]
        super().on_leave(client)

    def move_columns(self, source: int, target: int) -> None:
        self.row_fragments[target] = self.row_fragments[source]
        self.row_meters[target] = self.row_meters[source]


@fault("FRM-1", origin=Origin.FOURTH_PRODUCTION_SET)
class RowMovedIntoGapLeavesHalfLineBehind(PackedConnectionColumns):
    """The row that fills a leaver's gap moves without its unfinished line, so the client in the last row
    loses the packet that it was in the middle of."""

    def move_columns(self, source: int, target: int) -> None:
        self.row_fragments[target] = b""
        self.row_meters[target] = self.row_meters[source]


@fault("LIM-6", origin=Origin.FOURTH_PRODUCTION_SET)
class RowMovedIntoGapTakesFloodersMeter(PackedConnectionColumns):
    """The row that fills a leaver's gap keeps the leaver's meter. When a throttled client leaves, the
    client in the last row is throttled in its place."""

    def move_columns(self, source: int, target: int) -> None:
        self.row_fragments[target] = self.row_fragments[source]


class ThrottledClientsOnBench(Relay):
    """Takes a client that is over its rate off the list of those served at once, and polls it instead."""

    BENCH_SECONDS = 1.5

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.benched_until: dict[Client, float] = {}

    def is_benched(self, client: Client) -> bool:
        return self.now < self.benched_until.get(client, 0.0)

    def served_at_once(self) -> list[Client]:
        return [player for player in self.players.values() if not self.is_benched(player)]

    def on_excess(self, client: Client) -> None:
        self.benched_until[client] = self.now + self.BENCH_SECONDS
        super().on_excess(client)

    def read(self, client: Client) -> None:
        super().read(client)
        if self.is_benched(client) and not client.closed and not client.paused:
            self.pause(client)

    def on_leave(self, client: Client) -> None:
        self.benched_until.pop(client, None)
        super().on_leave(client)


@fault("HST-4", origin=Origin.FOURTH_PRODUCTION_SET)
class BenchedHeirIsPassedOver(ThrottledClientsOnBench):
    """The search for a new host tries the bench last, so the lowest id is passed over if it has just been
    throttled."""

    def successor(self) -> Client | None:
        return min(self.served_at_once(), key=lambda player: player.id, default=super().successor())


@fault("HST-5", origin=Origin.FOURTH_PRODUCTION_SET)
class NewcomerUnseatsBenchedHost(ThrottledClientsOnBench):
    """A join looks for the host only among the clients served at once. While the host is throttled there
    seems to be none, and the newcomer takes over."""

    def becomes_host(self, newcomer: Client) -> bool:
        return self.host not in self.served_at_once()


class InputBuffersSizedByRole(Relay):
    """Input buffers start small and grow on demand. A promoted host gets a full one, for its snapshots."""

    SMALL = 1024

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.input_buffers: dict[Client, tuple[bytearray, int]] = {}  # with the number of bytes in use

    def on_data(self, client: Client, data: bytes) -> None:
        buffer, used = self.input_buffers.pop(client, (bytearray(self.SMALL), 0))
        client.inbox = bytes(buffer[:used])
        super().on_data(client, data)
        if not client.closed:
            buffer[:len(client.inbox)] = client.inbox
            self.input_buffers[client] = buffer, len(client.inbox)

    def on_leave(self, client: Client) -> None:
        self.input_buffers.pop(client, None)
        was_host = client is self.host
        super().on_leave(client)
        if was_host and self.host is not None and self.host in self.input_buffers:
            self.input_buffers[self.host] = self.enlarged(*self.input_buffers[self.host])

    def enlarged(self, buffer: bytearray, used: int) -> tuple[bytearray, int]:
        return buffer.ljust(MAX_LINE, b"\0"), used


@fault("FRM-1", origin=Origin.FOURTH_PRODUCTION_SET)
class HostSizedBufferStartsEmpty(InputBuffersSizedByRole):
    """A promoted host's larger buffer is allocated afresh, so the line that it was in the middle of at the
    handover is lost."""

    def enlarged(self, buffer: bytearray, used: int) -> tuple[bytearray, int]:
        return bytearray(MAX_LINE), 0


class StalledReadersGetLatestPose(Relay):
    """Holds back transforms from a stalled reader, one for each sender, until it reads again (O-21)."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.withheld: dict[Client, dict[int, Packet]] = {}

    def on_connect(self, client: Client) -> None:
        limit_send_buffer(client)
        super().on_connect(client)

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if packet["type"] == "transform" and (recipient in self.withheld or is_stalled(recipient, 1 << 18)):
            self.withheld.setdefault(recipient, {})[packet["playerId"]] = packet
        else:
            super().deliver(recipient, packet, line)

    def flush(self, client: Client) -> None:
        super().flush(client)
        if not is_stalled(client):
            for sender_id, packet in self.withheld.pop(client, {}).items():
                self.forward([client], self.pose_owed(sender_id, packet))

    def pose_owed(self, sender_id: int, withheld: Packet) -> Packet:
        return withheld

    def release(self, client: Client) -> None:
        self.withheld.pop(client, None)
        for poses in self.withheld.values():
            poses.pop(client.id, None)
        super().release(client)


@fault("INT-3", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class RecoveredReaderSeesPeerThatMovedAway(StalledReadersGetLatestPose):
    """A reader that recovers is sent the current transform of each peer that it missed, with no new check
    of relevance. It sees a peer that went to another cell during the stall."""

    def pose_owed(self, sender_id: int, withheld: Packet) -> Packet:
        return self.players[sender_id].transform or withheld


class WorldLogWithCursors(Relay):
    """Keeps each worldState once, in a log that every player reads at its own pace."""

    MAX_LAG = 512  # entries; beyond it they go to the reader's backlog, which has its own limit

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.world_log: list[tuple[Client, Packet]] = []
        self.log_cursors: dict[Client, int] = {}

    def on_connect(self, client: Client) -> None:
        limit_send_buffer(client)
        super().on_connect(client)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.log_cursors[client] = len(self.world_log)

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        self.world_state = clean
        self.world_log.append((sender, clean))
        for player in self.log_cursors:
            self.feed(player)
        self.rebase_cursors(self.trim_log())

    def feed(self, reader: Client) -> None:
        unread = self.world_log[self.log_cursors[reader]:]
        if not is_stalled(reader) or len(unread) > self.MAX_LAG:
            self.log_cursors[reader] += len(unread)
            for sender, packet in unread:
                if sender is not reader:
                    self.forward([reader], packet)

    def flush(self, client: Client) -> None:
        super().flush(client)
        if self.world_log and client in self.log_cursors:
            self.feed(client)
            self.rebase_cursors(self.trim_log())

    def trim_log(self) -> int:
        """Drops the entries that everyone has read, and returns their number."""
        count = min([len(self.world_log), *self.log_cursors.values()])
        del self.world_log[:count]
        return count

    def rebase_cursors(self, trimmed: int) -> None:
        for reader in self.log_cursors:
            self.log_cursors[reader] -= trimmed

    def release(self, client: Client) -> None:
        super().release(client)
        if self.log_cursors.pop(client, None) is not None:
            self.on_reader_gone()

    def on_reader_gone(self) -> None:
        self.rebase_cursors(self.trim_log())


@fault("WLD-1", waits=True, origin=Origin.FOURTH_PRODUCTION_SET)
class StalledLeaverMakesOthersSkipWorldStates(WorldLogWithCursors):
    """A leave trims the log and leaves the cursors where they were. When a stalled reader leaves, the
    others miss as many world states as it was behind."""

    def on_reader_gone(self) -> None:
        self.trim_log()


class NeighbourListsForBursts(Relay):
    """A read with several lines takes its audience from a list, kept for each area, of who may be near."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.neighbour_lists: dict[Area, list[Client]] = {}
        self.reading_burst = False

    def on_data(self, client: Client, data: bytes) -> None:
        self.reading_burst = data.count(b"\n") > 1
        super().on_data(client, data)

    def transform_audience(self, sender: Client) -> list[Client]:
        here, area = sender.scope, area_of(sender.scope)
        if not self.reading_burst or here is None or area is None:
            return super().transform_audience(sender)
        if area not in self.neighbour_lists:
            self.neighbour_lists[area] = [
                player for player in self.players.values() if player.scope is None
                or self.same_cell(here, player.scope) or self.same_worldspace(here, player.scope)]
        return [peer for peer in self.neighbour_lists[area]
                if peer is not sender and self.relevant(here, peer.scope)]

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        before = area_of(client.scope)
        super().move(client, clean, original)
        if area_of(client.scope) != before:
            self.on_area_change(client)

    def on_area_change(self, mover: Client) -> None:
        self.neighbour_lists.clear()

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.neighbour_lists.clear()

    def release(self, client: Client) -> None:
        super().release(client)
        self.neighbour_lists.clear()


@fault("TRN-1", origin=Origin.FOURTH_PRODUCTION_SET)
class BurstsMissPeerThatWalkedIn(NeighbourListsForBursts):
    """A change of area discards the lists that the mover was on, and not those that it now belongs on. It
    misses every transform there that arrives in one read with other packets."""

    def on_area_change(self, mover: Client) -> None:
        self.neighbour_lists = {area: players for area, players in self.neighbour_lists.items()
                                if mover not in players}
