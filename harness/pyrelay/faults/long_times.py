"""Mistakes that show only after sustained legal traffic or a long quiet."""
from __future__ import annotations

import math

from ..meters import Meter
from ..model import Client, Packet, Rejected, Scope, Settings
from ..relay import Relay
from ..validation import POSE
from .registry import Origin, fault


class DeadlineWheel(Relay):
    """Files deadlines on a wheel of 256 slots, an eighth of a second each. Far ones wait for their lap."""

    SLOTS = 256
    STEP = 0.125

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.wheel: list[set[Client]] = [set() for _ in range(self.SLOTS)]
        self.due_steps: dict[Client, int] = {}
        self.hand = int(self.now / self.STEP)

    def unfile(self, client: Client) -> None:
        if client in self.due_steps:
            self.wheel[self.due_steps.pop(client) % self.SLOTS].discard(client)

    def refile(self, client: Client) -> None:
        self.unfile(client)
        if not client.closed:
            step = self.due_steps[client] = max(self.hand + 1, math.ceil(self.deadline(client) / self.STEP))
            self.wheel[step % self.SLOTS].add(client)

    def on_connect(self, client: Client) -> None:
        super().on_connect(client)
        self.refile(client)

    def on_line(self, client: Client, line: bytes) -> None:
        super().on_line(client, line)
        self.refile(client)

    def release(self, client: Client) -> None:
        self.unfile(client)
        super().release(client)

    def due_in(self, slot: set[Client]) -> list[Client]:
        return [client for client in slot if self.due_steps[client] <= self.hand]

    def enforce_deadlines(self) -> None:
        while self.hand < int(self.now / self.STEP):
            self.hand += 1
            for client in self.due_in(self.wheel[self.hand % self.SLOTS]):
                self.end_session(client, "idle_timeout" if client.active else "handshake_timeout")


@fault("LIM-2", waits=True, origin=Origin.PRODUCTION_SET)
class WheelFiresALapEarly(DeadlineWheel):
    """Fires everything in the slot under the hand. The wheel turns in 32 s, so a deadline 60 s away is
    reached after 28 s of quiet."""

    def due_in(self, slot: set[Client]) -> list[Client]:
        return list(slot)


class ParkedPlayerList(Relay):
    """Moves players who sent no transform for 20 s to a list of their own, with the place they stopped at."""

    PARK_AFTER = 20.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.roaming: dict[Client, float] = {}  # with the time of the last move
        self.parked: dict[Client, Scope | None] = {}
        self.call_every(1.0, self.park_still_players)

    def parking_place(self, client: Client) -> Scope | None:
        return client.scope

    def park_still_players(self) -> None:
        for client, moved_at in list(self.roaming.items()):
            if self.now - moved_at >= self.PARK_AFTER:
                del self.roaming[client]
                self.parked[client] = self.parking_place(client)

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.roaming[client] = self.now

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        super().move(client, clean, original)
        self.parked.pop(client, None)
        self.roaming[client] = self.now

    def transform_audience(self, sender: Client) -> list[Client]:
        places = {**{client: client.scope for client in self.roaming}, **self.parked}
        return [peer for peer, place in places.items()
                if peer is not sender and self.relevant(sender.scope, place)]

    def candidates(self) -> list[Client]:
        return [*self.roaming, *self.parked]

    def successor(self) -> Client | None:
        ids = [client.id for client in self.candidates()]
        return self.players[min(ids)] if ids else None

    def release(self, client: Client) -> None:
        self.roaming.pop(client, None)
        self.parked.pop(client, None)
        super().release(client)


@fault("INT-2", waits=True, origin=Origin.PRODUCTION_SET)
class ParkedPlayerKeepsOnlyItsCell(ParkedPlayerList):
    """Parks a player under its cell alone. After 20 s in a menu, it no longer gets the transforms of peers
    in the cells around it."""

    def parking_place(self, client: Client) -> Scope | None:
        return client.scope._replace(worldspace=None) if client.scope else None


@fault("HST-4", waits=True, origin=Origin.PRODUCTION_SET)
class ParkedPlayerIsPassedOverAsHost(ParkedPlayerList):
    """Looks for a successor among the parked players only if nobody is roaming, so the lowest id is passed
    over after 20 s without a transform."""

    def candidates(self) -> list[Client]:
        return list(self.roaming or self.parked)


class RunningFightTable(Relay):
    """Keeps the sequences of running fights in a table. A lull of 15 s moves one back to its session."""

    LULL = 15.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.fights: dict[Client, tuple[int, float]] = {}  # the last hit's sequence and time
        self.call_every(1.0, self.end_quiet_fights)

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        if sender in self.fights:
            return bool(hit["sequence"] > self.fights[sender][0])
        return super().is_new_hit(sender, hit)

    def record_hit(self, sender: Client, hit: Packet) -> None:
        self.fights[sender] = hit["sequence"], self.now

    def end_fight(self, client: Client) -> None:
        client.sequence, _ = self.fights.pop(client)

    def end_quiet_fights(self) -> None:
        for client, (_, hit_at) in list(self.fights.items()):
            if self.now - hit_at >= self.LULL:
                self.end_fight(client)


@fault("CMB-3", waits=True, origin=Origin.PRODUCTION_SET)
class LullForgetsTheSequence(RunningFightTable):
    """Evicts a fight without writing its sequence back, so after 15 s without a hit an old one is new."""

    def end_fight(self, client: Client) -> None:
        del self.fights[client]


class ScheduleMeter(Meter):
    """Books `spacing` seconds for each packet, and lets a client book a second's packets ahead."""

    def __init__(self, rate: int, spacing: float) -> None:
        super().__init__(rate)
        self.spacing = spacing
        self.booked_until = float("-inf")

    def take(self, now: float) -> bool:
        start = max(now, self.booked_until)
        if start - now > (self.rate - 1) * self.spacing + 1e-6:
            return False
        self.booked_until = start + self.spacing
        return True

    def refund(self) -> None:
        self.booked_until -= self.spacing


class VirtualScheduleRate(Relay):
    """Meters packets by a virtual schedule, which is a token bucket held in one number."""

    def spacing(self) -> float:
        return 1 / self.RATE

    def new_meter(self) -> Meter:
        return ScheduleMeter(self.RATE, self.spacing())


@fault("LIM-4", waits=True, origin=Origin.PRODUCTION_SET)
class SpacingIsRoundedUpToMilliseconds(VirtualScheduleRate):
    """Books 9 whole milliseconds for a packet, which allows 111 a second. The burst allowance hides that
    until a client has kept near the full rate for a quarter of a minute or more."""

    def spacing(self) -> float:
        return math.ceil(1000 / self.RATE) / 1000


class ReclaimedReadBuffers(Relay):
    """Takes back the read buffer of a connection that was quiet for 10 s, and puts aside what it held."""

    RECLAIM_AFTER = 10.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.read_at: dict[Client, float] = {}  # of the connections that have a buffer
        self.put_aside: dict[Client, bytes] = {}
        self.call_every(1.0, self.reclaim_quiet_buffers)

    def on_data(self, client: Client, data: bytes) -> None:
        self.read_at[client] = self.now
        super().on_data(client, self.put_aside.pop(client, b"") + data)

    def reclaim(self, client: Client) -> None:
        self.put_aside[client], client.inbox = client.inbox, b""

    def reclaim_quiet_buffers(self) -> None:
        for client, read_at in list(self.read_at.items()):
            if self.now - read_at >= self.RECLAIM_AFTER:
                del self.read_at[client]
                self.reclaim(client)

    def release(self, client: Client) -> None:
        self.read_at.pop(client, None)
        self.put_aside.pop(client, None)
        super().release(client)


@fault("FRM-1", waits=True, origin=Origin.PRODUCTION_SET)
class ReclaimedBufferTakesHalfALine(ReclaimedReadBuffers):
    """Assumes that a quiet connection's buffer is empty. A link that stalls for 10 s in mid-line loses
    that packet."""

    def reclaim(self, client: Client) -> None:
        client.inbox = b""


class CachedAuthorityGrants(Relay):
    """Remembers for 30 s that a client may send a type that is the host's, and then checks again."""

    GRANT_LIFE = 30.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.grants: dict[tuple[Client, str], float] = {}

    def grant(self, client: Client, kind: str) -> None:
        super().require_host(client, kind)
        self.grants[client, kind] = self.now + self.GRANT_LIFE

    def on_lapsed_grant(self, client: Client, kind: str) -> None:
        self.grant(client, kind)

    def require_host(self, client: Client, kind: str) -> None:
        if (client, kind) not in self.grants:
            self.grant(client, kind)
        elif self.now >= self.grants[client, kind]:
            self.on_lapsed_grant(client, kind)

    def release(self, client: Client) -> None:
        self.grants = {key: until for key, until in self.grants.items() if key[0] is not client}
        super().release(client)


@fault("WLD-1", waits=True, origin=Origin.PRODUCTION_SET)
class LapsedGrantCostsOnePacket(CachedAuthorityGrants):
    """Evicts a lapsed grant and answers no, leaving the check to the next packet. The host loses one
    worldState every 30 s."""

    def on_lapsed_grant(self, client: Client, kind: str) -> None:
        del self.grants[client, kind]
        raise Rejected("no grant")


class ShortAttemptStamps(Relay):
    """Keeps connection attempts as 16-bit stamps, and forgets an address before its stamps can wrap."""

    WINDOW_TICKS = 10_000  # so a tick is a millisecond by default
    WINDOWS_KEPT = 5

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.stamps: dict[str, list[int]] = {}
        self.kept_until: dict[str, float] = {}

    def age(self, stamp: int, tick: int) -> int:
        return (tick - stamp) & 0xFFFF

    def admit_attempt(self, address: str) -> bool:
        window = self.settings.attempt_window
        tick = int(self.now / window * self.WINDOW_TICKS) & 0xFFFF
        known = self.stamps[address] if self.now < self.kept_until.get(address, 0) else []
        recent = [stamp for stamp in known if self.age(stamp, tick) < self.WINDOW_TICKS]
        self.stamps[address] = [*recent, tick][-self.settings.attempts:]
        self.kept_until[address] = self.now + self.WINDOWS_KEPT * window
        return len(recent) < self.settings.attempts

    def forget_attempts(self) -> None:
        self.kept_until = {address: until for address, until in self.kept_until.items() if self.now < until}
        self.stamps = {address: self.stamps[address] for address in self.kept_until}


@fault("LIM-9", waits=True, origin=Origin.PRODUCTION_SET)
class OldAttemptsLookRecentAgain(ShortAttemptStamps):
    """Takes the difference of two stamps as signed. After 33 s an attempt's age is negative, and it counts
    against its address again."""

    def age(self, stamp: int, tick: int) -> int:
        return ((tick - stamp + 0x8000) & 0xFFFF) - 0x8000


class QuarantinedIdReuse(Relay):
    """Keeps ids small by reusing the lowest one whose holder has left and was last heard 30 s ago."""

    QUARANTINE = 30.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.id_used_at: dict[int, float] = {}

    def is_reusable(self, player_id: int) -> bool:
        return player_id not in self.clients and self.now - self.id_used_at[player_id] >= self.QUARANTINE

    def new_id(self) -> int:
        self.freed_ids.clear()  # every reuse goes through the quarantine
        player_id = min(filter(self.is_reusable, self.id_used_at), default=0) or super().new_id()
        self.id_used_at[player_id] = self.now
        return player_id

    def note_activity(self, client: Client, kind: str) -> None:
        super().note_activity(client, kind)
        self.id_used_at[client.id] = self.now


@fault("SES-1", waits=True, origin=Origin.PRODUCTION_SET)
class QuietPlayersIdIsReissued(QuarantinedIdReuse):
    """Takes an id that was not heard for 30 s to be free, though a session may be quiet for 60 s. The next
    connection is welcomed with the id of a player who is still there."""

    def is_reusable(self, player_id: int) -> bool:
        return self.now - self.id_used_at[player_id] >= self.QUARANTINE


class SettledNpcCache(Relay):
    """Shares one stored entry between snapshots once an NPC has kept its pose for 10 s."""

    SETTLE_AFTER = 10.0

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.stored_npcs: dict[str, tuple[Packet, float]] = {}  # with the time that the pose was taken

    def same_pose(self, stored: Packet, npc: Packet) -> bool:
        return all(stored.get(name) == npc.get(name) for name in (*POSE, "cellId", "worldspaceId"))

    def stands_for(self, stored: Packet, npc: Packet) -> bool:
        return stored == npc

    def publish_npc_state(self, sender: Client, clean: Packet) -> None:
        before, self.stored_npcs = self.stored_npcs, {}
        npcs = []
        for npc in clean["npcs"]:
            stored, since = before.get(npc["sourceFormId"], (npc, self.now))
            if not self.same_pose(stored, npc):
                since = self.now
            settled = self.now - since >= self.SETTLE_AFTER and self.stands_for(stored, npc)
            npcs.append(stored if settled else npc)
            self.stored_npcs[npc["sourceFormId"]] = npcs[-1], since
        super().publish_npc_state(sender, {**clean, "npcs": npcs})


@fault("NPC-2", waits=True, origin=Origin.PRODUCTION_SET)
class SettledNpcCannotDie(SettledNpcCache):
    """Wakes a settled NPC only when its pose changes. One that is killed where it has stood for 10 s, such
    as a turret, is still forwarded as alive."""

    def stands_for(self, stored: Packet, npc: Packet) -> bool:
        return self.same_pose(stored, npc)
