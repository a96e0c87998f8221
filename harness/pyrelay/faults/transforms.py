"""Mistakes in validating and forwarding transforms."""
from __future__ import annotations

import contextlib
import re
from collections.abc import Callable
from typing import Any

from ..model import Client, Malformed, Packet, Settings
from ..relay import Relay
from ..validation import ANIMATION_BOUNDS, POSE
from .registry import Origin, fault


@fault("TRN-1")
class TransformIsEchoed(Relay):
    """Broadcasts to everyone relevant, and the sender is relevant to itself."""

    def transform_audience(self, sender: Client) -> list[Client]:
        return [*super().transform_audience(sender), sender]


@fault("TRN-1")
class CellAndRangeBothDeliver(Relay):
    """Sends to the cell's members and then to those in range, so a peer that is both gets it twice."""

    def transform_audience(self, sender: Client) -> list[Client]:
        audience, here = super().transform_audience(sender), sender.scope
        return audience + [peer for peer in audience if here and peer.scope
                           and self.same_cell(here, peer.scope) and self.same_worldspace(here, peer.scope)
                           and self.in_range(here, peer.scope)]


@fault("TRN-1")
class SixSignificantDigits(Relay):
    """Prints z and angleZ with %g, which keeps six digits."""

    def clean_transform(self, packet: Packet) -> Packet:
        clean = super().clean_transform(packet)
        return {**clean, **{name: float(f"{clean[name]:g}") for name in ("z", "angleZ")}}


@fault("TRN-1")
class TurningOnTheSpotIsLost(Relay):
    """Saves bandwidth by skipping a transform whose position is the last one's, though its angle is new."""

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        last = sender.transform
        if not last or last["angleZ"] == clean["angleZ"] or any(
                last[name] != clean[name] for name in ("x", "y", "z", "cellId")):
            super().publish_transform(sender, clean)


@fault("TRN-1")
class BroadcastStopsAtStranger(Relay):
    """Has break where continue is meant, so peers after the first irrelevant one get nothing."""

    def transform_audience(self, sender: Client) -> list[Client]:
        audience = []
        for peer in self.peers(sender):
            if not self.relevant(sender.scope, peer.scope):
                break
            audience.append(peer)
        return audience


@fault("TRN-1", origin=Origin.SECOND_SET)
class EarlierClientTimeIsStale(Relay):
    """Orders transforms by clientTime, and so drops them once the sender's clock has been set back."""

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        before, now = (sender.transform or {}).get("clientTime"), clean.get("clientTime")
        if before is None or now is None or now >= before:
            super().publish_transform(sender, clean)


@fault("TRN-1", origin=Origin.SECOND_SET)
class StandingStillIsNotSent(Relay):
    """Skips a transform that equals the last, so whoever arrives later never sees a player who stands."""

    def publish_transform(self, sender: Client, clean: Packet) -> None:
        if {**(sender.transform or {}), "serverTime": 0} != {**clean, "serverTime": 0}:
            super().publish_transform(sender, clean)


@fault("TRN-1", origin=Origin.STATEFUL_SET)
class SwapRemoveLeavesStaleIndex(Relay):
    """Fills a leaver's place with the last player, whose broadcasts go on skipping the index that it had."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.dense: list[Client] = []
        self.indexes: dict[Client, int] = {}

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.indexes[client] = len(self.dense)
        self.dense.append(client)

    def release(self, client: Client) -> None:
        super().release(client)
        if self.indexes.pop(client, None) is not None:
            self.dense[self.dense.index(client)] = self.dense[-1]
            self.dense.pop()

    def transform_audience(self, sender: Client) -> list[Client]:
        return [peer for index, peer in enumerate(self.dense)
                if index != self.indexes[sender] and self.relevant(sender.scope, peer.scope)]


class TrustsPlayerId(Relay):
    """Lets the sender's own playerId stand in packets of one type."""

    KIND = ""

    def stamp(self, sender: Client, clean: Packet, original: Packet) -> None:
        super().stamp(sender, clean, original)
        if clean["type"] == self.KIND:
            with contextlib.suppress(Malformed):
                clean["playerId"] = self.whole(original.get("playerId"))


@fault("TRN-2")
class TransformKeepsForgedId(TrustsPlayerId):
    """Builds a transform as {playerId, ...packet}, so the sender's member wins."""

    KIND = "transform"


@fault("TRN-2")
class HitKeepsForgedId(TrustsPlayerId):
    """Overwrites playerId on the broadcast path, but only defaults it on the targeted one."""

    KIND = "combatHit"


@fault("TRN-2")
class SnapshotKeepsForgedId(TrustsPlayerId):
    """Builds each recipient's snapshot from the original packet, with the playerId that it came with."""

    KIND = "npcState"


@fault("TRN-2", origin=Origin.STATEFUL_SET)
class SnapshotHeaderKeepsOldHost(Relay):
    """Builds the header of a recipient's snapshots once, so after a handover it names the former host."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.headers: dict[Client, Packet] = {}

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        header = self.headers.setdefault(recipient, {"playerId": snapshot["playerId"]})
        super().send_snapshot(recipient, {**snapshot, **header})


@fault("TRN-3")
class BooleanIsACoordinate(Relay):
    """Tests isinstance(value, (int, float)), which True passes."""

    def clean_transform(self, packet: Packet) -> Packet:
        return super().clean_transform(
            {**packet, **{name: int(packet[name]) for name in POSE if isinstance(packet.get(name), bool)}})


@fault("TRN-3")
class StringIsACoordinate(Relay):
    """Validates with float(value), which takes "1.5"."""

    def clean_transform(self, packet: Packet) -> Packet:
        for name in POSE:
            if isinstance(packet.get(name), str):
                with contextlib.suppress(ValueError):
                    packet[name] = float(packet[name])
        return super().clean_transform(packet)


@fault("TRN-3")
class MissingAngleIsZero(Relay):
    """Reads into a struct and checks x, y and z for presence, so a missing angleZ is 0."""

    def clean_transform(self, packet: Packet) -> Packet:
        return super().clean_transform({"angleZ": 0, **packet})


@fault("TRN-3")
class BoundLacksAbs(Relay):
    """Compares the coordinate, not its magnitude, with the bound."""

    def coordinate(self, value: Any) -> float:
        return self.between(value, -1e100, self.MAX_COORDINATE)


@fault("TRN-3")
class ZeroIsMissing(Relay):
    """Tests if (!packet.z) for presence, which refuses a height of exactly 0."""

    def clean_transform(self, packet: Packet) -> Packet:
        if not packet.get("z"):
            raise Malformed("no z")
        return super().clean_transform(packet)


@fault("TRN-4")
class ZeroCellIsComparedAsText(Relay):
    """Refuses the cell "00000000" before padding, so "0" gets through."""

    def location(self, source: Packet, form_id: Callable[[Any], str]) -> Packet:
        cell = source.get("cellId")
        if source.get("type") == "transform" and isinstance(cell, str) and re.fullmatch("0{1,7}", cell):
            return {**super().location({**source, "cellId": "1"}, form_id), "cellId": form_id(cell)}
        return super().location(source, form_id)


@fault("TRN-4")
class CellIsSigned(Relay):
    """Parses cellId as a signed 32-bit integer, and refuses what comes out negative."""

    def clean_transform(self, packet: Packet) -> Packet:
        clean = super().clean_transform(packet)
        if int(clean["cellId"], 16) >= 2 ** 31:
            raise Malformed("negative cell")
        return clean


@fault("TRN-4")
class CellStopsAtJunk(Relay):
    """Uses parseInt or strtoul, which stop quietly at the first character that is no digit."""

    def clean_transform(self, packet: Packet) -> Packet:
        cell = packet.get("cellId")
        if isinstance(cell, str) and (digits := re.match("[0-9a-fA-F]+", cell)):
            packet["cellId"] = digits[0]
        return super().clean_transform(packet)


@fault("TRN-4")
class CellWrapsAround(Relay):
    """Parses cellId into 64 bits and casts it to 32."""

    def clean_transform(self, packet: Packet) -> Packet:
        cell = packet.get("cellId")
        if isinstance(cell, str) and re.fullmatch("[1-9a-fA-F][0-9a-fA-F]{8,15}", cell):
            packet["cellId"] = cell[-8:]
        return super().clean_transform(packet)


@fault("TRN-5")
class EmptyWorldspaceRefused(Relay):
    """Validates worldspaceId whenever the member is there, and "" is no FormID."""

    def clean_transform(self, packet: Packet) -> Packet:
        if "worldspaceId" in packet:
            self.form_id(packet["worldspaceId"])
        return super().clean_transform(packet)


@fault("TRN-5")
class BadWorldspaceIsNone(Relay):
    """Its FormID parser returns "" on failure, which is a legal worldspace."""

    def clean_transform(self, packet: Packet) -> Packet:
        if isinstance(packet.get("worldspaceId"), str):
            try:
                self.form_id(packet["worldspaceId"])
            except Malformed:
                packet["worldspaceId"] = ""
        return super().clean_transform(packet)


@fault("TRN-6")
class BadAnimationPassesThrough(Relay):
    """Normalizes the animation values that are numbers, and leaves a string as it is."""

    def clean_transform(self, packet: Packet) -> Packet:
        strings = {name: packet[name] for name in ANIMATION_BOUNDS if isinstance(packet.get(name), str)}
        return {**super().clean_transform(packet), **strings}


@fault("TRN-6")
class ZeroAnimationIsDropped(Relay):
    """Marks the animation members omitempty, so a value of 0 is left out."""

    def animation(self, value: Any, bound: float) -> float | None:
        return super().animation(value, bound) or None


@fault("TRN-6")
class DirectionIsAnInteger(Relay):
    """Keeps animationDirection in whole degrees."""

    def clean_transform(self, packet: Packet) -> Packet:
        clean = super().clean_transform(packet)
        if "animationDirection" in clean:
            clean["animationDirection"] = int(clean["animationDirection"])
        return clean
