"""Faults that take time: legal traffic that goes on, or a long quiet within the idle timeout.

Each derives from its legal twin, which has the same design and no mistake.
"""
from __future__ import annotations

import math

from ..meters import Meter
from ..model import Client, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault


class FrameBucket(Meter):
    """A token bucket that is topped up by frames. It counts in parts, FRAMES to a token, to stay exact."""

    FRAMES = 45  # a second

    def __init__(self, rate: int, parts_per_frame: int) -> None:
        super().__init__(rate)
        self.parts_per_frame = parts_per_frame
        self.parts = rate * self.FRAMES
        self.frame = 0

    def take(self, now: float) -> bool:
        frame = int(now * self.FRAMES)
        self.parts = min(self.rate * self.FRAMES, self.parts + (frame - self.frame) * self.parts_per_frame)
        self.frame = frame
        if self.parts < self.FRAMES:
            return False
        self.parts -= self.FRAMES
        return True

    def refund(self) -> None:
        self.parts += self.FRAMES


class RefillByFrames(Relay):
    """Meters by a bucket that gets its share of the rate each frame."""

    def new_meter(self) -> Meter:
        return FrameBucket(self.RATE, self.RATE)


@fault("LIM-4", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class FrameRefillRoundsDown(RefillByFrames):
    """Each of 45 frames a second adds a whole number of tokens, 2 for 2.67. At 100 packets a second the
    bucket runs dry after 12 s."""

    def new_meter(self) -> Meter:
        return FrameBucket(self.RATE, self.RATE // FrameBucket.FRAMES * FrameBucket.FRAMES)


class HistoryMeter(Meter):
    """Counts each second's packets in a ring, which doubles as the client's recent history."""

    SECONDS = 20

    def __init__(self, rate: int) -> None:
        super().__init__(rate)
        self.counts = [0] * self.SECONDS
        self.second = 0

    def advance(self, second: int) -> None:
        for passed in range(max(self.second, second - self.SECONDS), second):
            self.counts[(passed + 1) % self.SECONDS] = 0

    def take(self, now: float) -> bool:
        self.advance(int(now))
        self.second = int(now)
        if self.counts[self.second % self.SECONDS] >= self.rate:
            return False
        self.counts[self.second % self.SECONDS] += 1
        return True

    def refund(self) -> None:
        self.counts[self.second % self.SECONDS] -= 1


class GapClearingHistoryMeter(HistoryMeter):
    def advance(self, second: int) -> None:
        if second - self.second > 1:
            super().advance(second)


class RateHistoryRing(Relay):
    """Meters by a ring of counts, one for each second."""

    def new_meter(self) -> Meter:
        return HistoryMeter(self.RATE)


@fault("LIM-4", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class RateHistoryAddsToLastLap(RateHistoryRing):
    """The ring of 20 counts is cleared only across a gap in the traffic. A client that never pauses has
    each second's packets added to those of 20 s before."""

    def new_meter(self) -> Meter:
        return GapClearingHistoryMeter(self.RATE)


class MillisecondWindow(Meter):
    """A fixed window whose age is taken in whole milliseconds."""

    started: float | None = None
    count = 0

    def age(self, seconds: float) -> int:
        return int(seconds * 1000)

    def take(self, now: float) -> bool:
        if self.started is None or self.age(now - self.started) >= 1000:
            self.started, self.count = now, 0
        if self.count >= self.rate:
            return False
        self.count += 1
        return True

    def refund(self) -> None:
        self.count -= 1


class ShortMillisecondWindow(MillisecondWindow):
    def age(self, seconds: float) -> int:
        return (super().age(seconds) + 0x8000) % 0x10000 - 0x8000


class WindowInMilliseconds(Relay):
    """Meters by a fixed window on an integer clock."""

    def new_meter(self) -> Meter:
        return MillisecondWindow(self.RATE)


@fault("LIM-4", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class RateWindowAgeOverflowsAfterQuiet(WindowInMilliseconds):
    """The rate window's age is a signed 16-bit count of milliseconds. After 33 s of quiet it is negative,
    the window does not turn over, and the client has 120 packets for the next half minute."""

    def new_meter(self) -> Meter:
        return ShortMillisecondWindow(self.RATE)


class DeadlineWheel(Relay):
    """Deadlines are in a timer wheel. Activity does not touch it: a client is filed anew when it comes up."""

    SPOKES = 256
    STEP = 0.125

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.wheel: list[dict[Client, float]] = [{} for _ in range(self.SPOKES)]
        self.spoke_of: dict[Client, int] = {}
        self.wheel_step = int(self.now / self.STEP)

    def unschedule(self, client: Client) -> None:
        if client in self.spoke_of:
            self.wheel[self.spoke_of.pop(client)].pop(client, None)

    def schedule(self, client: Client) -> None:
        self.unschedule(client)
        if not client.closed:
            deadline = self.deadline(client)
            spoke = max(math.ceil(deadline / self.STEP), self.wheel_step + 1) % self.SPOKES
            self.spoke_of[client] = spoke
            self.wheel[spoke][client] = deadline

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        self.schedule(client)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.schedule(client)

    def release(self, client: Client) -> None:
        self.unschedule(client)
        super().release(client)

    def has_expired(self, client: Client, filed_for: float) -> bool:
        return self.now >= self.deadline(client)

    def enforce_deadlines(self) -> None:
        while self.wheel_step < int(self.now / self.STEP):
            self.wheel_step += 1
            for client, filed_for in list(self.wheel[self.wheel_step % self.SPOKES].items()):
                if self.has_expired(client, filed_for):
                    self.end_session(client, "idle_timeout" if client.active else "handshake_timeout")
                else:
                    self.schedule(client)


@fault("LIM-2", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class DeadlineWheelIgnoresLaps(DeadlineWheel):
    """A client that comes up in the 32 s timer wheel is closed unless it has spoken since it was filed.
    Laps are not counted, so 28 s of quiet can end a session."""

    def has_expired(self, client: Client, filed_for: float) -> bool:
        return self.deadline(client) == filed_for


class AwayList(Relay):
    """A sweep lists the players that have sent no gameplay packet for a while, for the operator to see."""

    AWAY_AFTER = 20.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.playing: dict[Client, float] = {}  # with the time of the last gameplay packet
        self.away: set[Client] = set()
        self.call_every(1.0, self.sweep_away)

    def sweep_away(self) -> None:
        for client, played_at in list(self.playing.items()):
            if self.now - played_at >= self.AWAY_AFTER:
                del self.playing[client]
                self.away.add(client)

    def note_playing(self, client: Client) -> None:
        self.away.discard(client)
        self.playing[client] = self.now

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.note_playing(client)

    def stamp(self, sender: Client, clean: Packet, original: Packet) -> None:
        self.note_playing(sender)
        super().stamp(sender, clean, original)

    def release(self, client: Client) -> None:
        self.away.discard(client)
        self.playing.pop(client, None)
        super().release(client)

    def successor(self) -> Client | None:
        ids = [client.id for client in (*self.playing, *self.away)]
        return self.players[min(ids)] if ids else None


@fault("HST-4", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class ElectionPassesOverAwayPlayers(AwayList):
    """The election turns to the away list only if nobody is playing, so the lowest id is passed over when
    it has sent no gameplay packet for 20 s."""

    def successor(self) -> Client | None:
        ids = [client.id for client in self.playing or self.away]
        return self.players[min(ids)] if ids else None


class ExpiringCatchUp(Relay):
    """A sweep drops transforms that are too old to be worth repeating to a newcomer."""

    FRESH_FOR = 40.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.moved_at: dict[Client, float] = {}
        self.call_every(1.0, self.sweep_transforms)

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.moved_at[client] = self.now

    def release(self, client: Client) -> None:
        self.moved_at.pop(client, None)
        super().release(client)

    def expire_transform(self, client: Client) -> None:
        client.transform = None

    def sweep_transforms(self) -> None:
        for client, moved_at in list(self.moved_at.items()):
            if self.now - moved_at >= self.FRESH_FOR:
                del self.moved_at[client]
                self.expire_transform(client)


@fault("INT-3", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class ExpiredCatchUpTakesScopeAlong(ExpiringCatchUp):
    """The scope expires with the cached transform, so a player that has stood still for 40 s gets
    everybody's transforms."""

    def expire_transform(self, client: Client) -> None:
        client.transform = client.scope = None


class GenerationalSequences(Relay):
    """Combat sequences are in two generations of a small table, and then written back to the client."""

    GENERATION = 15.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.young_sequences: dict[Client, int] = {}
        self.old_sequences: dict[Client, int] = {}
        self.call_every(self.GENERATION, self.age_sequences)

    def write_back(self, client: Client, sequence: int) -> None:
        client.sequence = sequence

    def age_sequences(self) -> None:
        for client, sequence in self.old_sequences.items():
            self.write_back(client, sequence)
        self.old_sequences, self.young_sequences = self.young_sequences, {}

    def record_hit(self, sender: Client, hit: Packet) -> None:
        self.old_sequences.pop(sender, None)
        self.young_sequences[sender] = hit["sequence"]

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        last = self.young_sequences.get(sender, self.old_sequences.get(sender, sender.sequence))
        return last is None or bool(hit["sequence"] > last)


@fault("CMB-3", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class AgedOutSequenceIsNotWrittenBack(GenerationalSequences):
    """A combat sequence that ages out of the table is thrown away. After 15 to 30 s without a hit, an old
    sequence number is accepted again."""

    def write_back(self, client: Client, sequence: int) -> None:
        pass


class ReclaimedReadBuffers(Relay):
    """A sweep takes the read buffer from a quiet connection, and sets aside what was in it."""

    RECLAIM_AFTER = 15.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.read_at: dict[Client, float] = {}
        self.set_aside: dict[Client, bytes] = {}
        self.call_every(1.0, self.sweep_buffers)

    def on_data(self, client: Client, data: bytes) -> None:
        self.read_at[client] = self.now
        super().on_data(client, self.set_aside.pop(client, b"") + data)

    def release(self, client: Client) -> None:
        self.set_aside.pop(client, None)
        super().release(client)

    def reclaim(self, client: Client) -> None:
        self.set_aside[client], client.inbox = client.inbox, b""

    def sweep_buffers(self) -> None:
        for client, read_at in list(self.read_at.items()):
            if client.closed:
                del self.read_at[client]
            elif self.now - read_at >= self.RECLAIM_AFTER:
                del self.read_at[client]
                self.reclaim(client)


@fault("FRM-1", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class ReclaimedBufferHeldHalfALine(ReclaimedReadBuffers):
    """The sweep takes the read buffer of a connection that has been quiet for 15 s to be empty, so a packet
    that stalls in mid-line for that long is lost."""

    def reclaim(self, client: Client) -> None:
        client.inbox = b""


class SendRing(Relay):
    """Each connection's output is staged in a ring on its way to the socket."""

    RING = 256 << 10

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.rings: dict[Client, tuple[bytearray, int]] = {}  # each with its write position

    def wrapped_part(self, data: bytes, copied: int) -> bytes:
        return data[copied:]

    def write(self, client: Client, data: bytes) -> None:
        ring, position = self.rings.get(client) or (bytearray(), 0)
        staged = bytearray()
        while data:
            count = min(len(data), self.RING - position)
            ring[position:position + count] = data[:count]
            staged += ring[position:position + count]
            position = (position + count) % self.RING
            data = self.wrapped_part(data, count)
        if not client.closed:
            self.rings[client] = ring, position
        super().write(client, bytes(staged))

    def on_leave(self, client: Client) -> None:
        self.rings.pop(client, None)
        super().on_leave(client)


@fault("FRM-7", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class SendRingWrapCopiesHeadTwice(SendRing):
    """A line that straddles the end of the 256 KiB send ring has its second part copied from the line's
    start. One line is garbled in each lap, about every 20 s of steady transforms."""

    def wrapped_part(self, data: bytes, copied: int) -> bytes:
        return data[:len(data) - copied]


class SequencedLanes(Relay):
    """Transforms are numbered for each sender and recipient, as a sequenced transport would have them."""

    SERIALS = 1 << 11

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.lanes: dict[tuple[Client, Client], tuple[int, int]] = {}  # the serials last issued and passed

    def is_later(self, serial: int, passed: int) -> bool:
        return 0 < (serial - passed) % self.SERIALS < self.SERIALS // 2

    def pass_lane(self, sender: Client, recipient: Client) -> bool:
        issued, passed = self.lanes.get((sender, recipient), (0, 0))
        serial = (issued + 1) % self.SERIALS
        later = self.is_later(serial, passed)
        self.lanes[sender, recipient] = serial, serial if later else passed
        return later

    def transform_audience(self, sender: Client) -> list[Client]:
        return [peer for peer in super().transform_audience(sender) if self.pass_lane(sender, peer)]

    def release(self, client: Client) -> None:
        if client.active:
            self.lanes = {pair: lane for pair, lane in self.lanes.items() if client not in pair}
        super().release(client)


@fault("TRN-1", waits=True, origin=Origin.THIRD_PRODUCTION_SET)
class LaneSerialComparedWithoutWrap(SequencedLanes):
    """The 11-bit serials of transforms are compared as plain numbers. After 2,047 from one player to
    another, every further one looks stale."""

    def is_later(self, serial: int, passed: int) -> bool:
        return serial > passed
