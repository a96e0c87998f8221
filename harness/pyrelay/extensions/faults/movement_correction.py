"""Bugs in `movement-correction`."""
from __future__ import annotations

import math

from ...model import Client, Packet, Settings
from ..movement_correction import ARRIVALS, Budget, MovementCorrection, Refused, Track, position
from .registry import extension_fault


@extension_fault("MOV-1")
class LaterLoadIsAJump(MovementCorrection):
    """Refuses a second spawn, but leaves load in the list of types that may go any distance."""

    def judge_move(self, client: Client, track: Track, place: Packet, kind: str) -> None:
        super().judge_move(client, track, place, "teleport" if kind == "load" else kind)


@extension_fault("MOV-1")
class NearbySpawnPasses(MovementCorrection):
    """Accepts any short move in the same cell before it looks at the type, a later spawn or load too."""

    def judge_move(self, client: Client, track: Track, place: Packet, kind: str) -> None:
        short = self.stays_in_area(track, place) and self.distance_moved(track, place) <= self.SLACK
        if not (short and kind in ARRIVALS):
            super().judge_move(client, track, place, kind)


@extension_fault("MOV-1", switches=["reuse-ids"])
class TrackOutlivesSession(MovementCorrection):
    """Keeps movement by player id and never clears it, so a reused id's first transform is not its first."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.tracks_by_id: dict[int, Track] = {}

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        if client.id in self.tracks_by_id:
            self.movement_tracks[client] = self.tracks_by_id[client.id]
        super().move(client, clean, original)
        self.tracks_by_id[client.id] = self.movement_tracks[client]


@extension_fault("MOV-2")
class WayBackIsFreeOnce(MovementCorrection):
    """Clears the cell just left on going back, so a player who walks along a border is soon refused."""

    def cross(self, track: Track, place: Packet) -> None:
        returning = self.scope_of(place).cell == track.left_cell
        super().cross(track, place)
        if returning:
            track.left_cell = None


@extension_fault("MOV-2")
class CrossingGapInWholeSeconds(MovementCorrection):
    """Keeps the least gap between crossings in an integer, where 0.25 becomes 0."""

    def start_track(self, client: Client, place: Packet, kind: str) -> Track:
        track = super().start_track(client, place, kind)
        track.crossings.gap = int(track.crossings.gap)
        return track


@extension_fault("MOV-2")
class CrossingsHaveJumpLimit(MovementCorrection):
    """Was copied from the code for jumps with the gap changed and the limit not, so it allows 12."""

    def start_track(self, client: Client, place: Packet, kind: str) -> Track:
        track = super().start_track(client, place, kind)
        track.crossings.limit = track.jumps.limit
        return track


@extension_fault("MOV-3")
class JumpBudgetPerType(MovementCorrection):
    """Keeps a budget for each movementType, so a fast_travel may follow a teleport at once."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.budgets: dict[tuple[Track, str], Budget] = {}

    def jump(self, track: Track, place: Packet, kind: str) -> None:
        track.jumps = self.budgets.setdefault((track, kind), Budget(track.jumps.gap, track.jumps.limit))
        super().jump(track, place, kind)


@extension_fault("MOV-3")
class ThirteenthJumpPasses(MovementCorrection):
    """Refuses once the count is above the limit, and counts the new jump only afterwards."""

    def start_track(self, client: Client, place: Packet, kind: str) -> Track:
        track = super().start_track(client, place, kind)
        track.jumps.limit += 1
        return track


@extension_fault("MOV-3")
class InteriorsShareAWorldspace(MovementCorrection):
    """Compares worldspaces without asking for one, so a door between interiors is only a crossing."""

    def is_crossing(self, track: Track, place: Packet) -> bool:
        return (self.scope_of(track.place).worldspace == self.scope_of(place).worldspace
                and self.distance_moved(track, place) <= self.allowance(track))


@extension_fault("MOV-4")
class ClimbingIsFree(MovementCorrection):
    """Measures a move with the function for interest, which leaves out z."""

    def distance_moved(self, track: Track, place: Packet) -> float:
        return math.dist(position(track.place)[:2], position(place)[:2])


@extension_fault("MOV-4")
class AllowanceGrowsForever(MovementCorrection):
    """Does not cap the elapsed time, so a client that waits can walk any distance in one step."""

    MAX_ELAPSED = math.inf


@extension_fault("MOV-4")
class WalksBetweenWorldspaces(MovementCorrection):
    """Compares only the cell of a normal move with the last one."""

    def stays_in_area(self, track: Track, place: Packet) -> bool:
        return self.same_cell(self.scope_of(track.place), self.scope_of(place))


@extension_fault("MOV-5")
class RefusedMoveSetsScope(MovementCorrection):
    """Updates the scope where it always did, which is before the new check."""

    def move(self, client: Client, clean: Packet, original: Packet) -> None:
        client.scope = self.scope_of(clean)
        super().move(client, clean, original)


@extension_fault("MOV-5")
class RefusedJumpRestartsWait(MovementCorrection):
    """Notes the time of every attempt at a jump, so a client that keeps trying never gets through."""

    def jump(self, track: Track, place: Packet, kind: str) -> None:
        try:
            super().jump(track, place, kind)
        except Refused:
            track.jumps.last = self.now
            raise


@extension_fault("MOV-5")
class CorrectionKeepsRefusedCell(MovementCorrection):
    """Makes the correction from the refused transform, and puts back only the position and the angle."""

    def on_refused(self, client: Client, packet: Packet, reason: str) -> None:
        if track := self.movement_tracks.get(client):
            self.correct(client, {**track.place, **self.location(packet, self.transform_form_id)}, reason)
