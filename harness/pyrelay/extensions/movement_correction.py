"""`movement-correction`: refuses moves that are too far or too frequent, and sends the client back."""
from __future__ import annotations

import math
from collections import deque

from ..model import Client, Malformed, Packet, Rejected, Settings
from ..relay import Relay
from ..validation import POSE

ARRIVALS = ("spawn", "load")
JUMPS = ("teleport", "cell_change", "worldspace_change", "fast_travel")
MOVEMENT_TYPES = ("normal", *JUMPS, *ARRIVALS)


class Refused(Rejected):
    """The move is not allowed, and its sender is to be corrected (MOV-5)."""


class Budget:
    """Allows `limit` uses in any 60 s, at least `gap` seconds apart."""

    WINDOW = 60.0

    def __init__(self, gap: float, limit: int) -> None:
        self.gap = gap
        self.limit = limit
        self.last = float("-inf")
        self.uses: deque[float] = deque()

    def spend(self, now: float) -> None:
        """Raises Refused, and spends nothing, if the budget does not allow a use."""
        while self.uses and now - self.uses[0] >= self.WINDOW:
            self.uses.popleft()
        if now - self.last < self.gap or len(self.uses) >= self.limit:
            raise Refused("too often")
        self.last = now
        self.uses.append(now)


class Track:
    """A client's accepted movement."""

    def __init__(self, place: Packet, now: float) -> None:
        self.place = place  # the last accepted transform
        self.placed_at = now
        self.left_cell: int | None = None
        self.crossings = Budget(0.25, 30)
        self.jumps = Budget(1.0, 12)


def position(transform: Packet) -> tuple[float, float, float]:
    return transform["x"], transform["y"], transform["z"]


class MovementCorrection(Relay):
    SLACK = 512
    SPEED = 2500
    MAX_ELAPSED = 5.0
    WORLD_EDGE = 393_216

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.movement_tracks: dict[Client, Track] = {}
        self.handlers["positionCorrection"] = self.on_relay_type

    def release(self, client: Client) -> None:
        super().release(client)
        self.movement_tracks.pop(client, None)

    # The packet.

    def movement_type(self, packet: Packet) -> str:
        if self.present(packet, "movementType"):
            if packet["movementType"] in MOVEMENT_TYPES:
                return str(packet["movementType"])
            if "unknown-movement-is-normal" not in self.switches:
                raise Malformed("unknown movementType")
        return "normal"

    def clean_transform(self, packet: Packet) -> Packet:
        clean = super().clean_transform(packet)
        kind = self.movement_type(packet)
        clean.pop("movementType", None)
        if "movementType" in packet and "drop-movement-type" not in self.switches:
            clean["movementType"] = kind
        return clean

    def on_transform(self, client: Client, packet: Packet) -> None:
        try:
            if not self.switches.isdisjoint(("refuse-far-places", "far-place-closes")):
                self.check_edge(client, self.clean_transform(packet))  # first, so that it activates nothing
            super().on_transform(client, packet)
        except Refused as refusal:
            self.on_refused(client, packet, str(refusal))
            raise

    def check_edge(self, client: Client, place: Packet) -> None:
        if any(abs(value) > self.WORLD_EDGE for value in position(place)):
            if "far-place-closes" in self.switches:
                self.end_session(client, "out_of_bounds")
            raise Refused("out of bounds")

    # Judging a move. Each method raises Refused before it changes anything.

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        kind = self.movement_type(original)
        if track := self.movement_tracks.get(client):
            self.judge_move(client, track, clean, kind)
            track.place, track.placed_at = clean, self.now
        else:
            self.movement_tracks[client] = self.start_track(client, clean, kind)
        super().move(client, clean, original)

    def start_track(self, client: Client, place: Packet, kind: str) -> Track:
        track = Track(place, self.now)
        if kind in JUMPS and "first-jump-counts" in self.switches:
            track.jumps.spend(self.now)
        return track

    def judge_move(self, client: Client, track: Track, place: Packet, kind: str) -> None:
        if kind in ARRIVALS:
            raise Refused("already in the world")
        if kind == "normal":
            self.walk(client, track, place)
        elif kind == "cell_change" and self.is_crossing(track, place):
            self.cross(track, place)
        else:
            self.jump(track, place, kind)

    def allowance(self, track: Track) -> float:
        return self.SLACK + self.SPEED * min(self.now - track.placed_at, self.MAX_ELAPSED)

    def distance_moved(self, track: Track, place: Packet) -> float:
        return math.dist(position(track.place), position(place))

    def stays_in_area(self, track: Track, place: Packet) -> bool:
        return self.scope_of(track.place)[:2] == self.scope_of(place)[:2]

    def walk(self, client: Client, track: Track, place: Packet) -> None:
        if not self.stays_in_area(track, place):
            raise Refused("another cell or worldspace")
        distance, allowance = self.distance_moved(track, place), self.allowance(track)
        if distance > allowance:
            if distance > 4 * allowance and "wild-move-closes" in self.switches:
                self.end_session(client, "impossible_movement")
            raise Refused("too far")

    def is_crossing(self, track: Track, place: Packet) -> bool:
        return (self.same_worldspace(self.scope_of(track.place), self.scope_of(place))
                and self.distance_moved(track, place) <= self.allowance(track))

    def cross(self, track: Track, place: Packet) -> None:
        old, new = self.scope_of(track.place).cell, self.scope_of(place).cell
        if new == old:
            return
        if new != track.left_cell:
            track.crossings.spend(self.now)
        elif "return-restarts-gap" in self.switches:
            track.crossings.last = self.now
        track.left_cell = old

    def jump(self, track: Track, place: Packet, kind: str) -> None:
        track.jumps.spend(self.now)
        old = self.scope_of(track.place).cell
        if "jump-forgets-left-cell" in self.switches:
            track.left_cell = None
        elif self.scope_of(place).cell != old:
            track.left_cell = old

    # Corrections.

    def on_refused(self, client: Client, packet: Packet, reason: str) -> None:
        """A client that was closed for the move, or has no place to go back to, gets no correction."""
        if track := self.movement_tracks.get(client):
            self.correct(client, track.place, reason)

    def correct(self, client: Client, place: Packet, reason: str) -> None:
        members = (*POSE, "cellId", "worldspaceId")
        packet = {"type": "positionCorrection", **{name: place[name] for name in members if name in place}}
        if "terse-corrections" in self.switches:
            for name in ("cellId", "worldspaceId"):
                if packet.get(name):
                    packet[name] = f"{int(packet[name], 16):x}"
            self.forward([client], packet)
        else:
            self.tell([client], {**packet, "reason": reason})
