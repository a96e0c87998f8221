"""Mistakes in handling worldState."""
from __future__ import annotations

import contextlib
from typing import Any

from ..model import Client, Malformed, Packet, Settings
from ..relay import Relay
from .registry import Origin, fault


@fault("WLD-1")
class WeatherGoesToFirstPlayer(Relay):
    """Sends weather to player 1, whoever is host. This really happened."""

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        if clean.get("weatherFormId") and sender.id != 1:
            self.forward([peer for peer in self.peers(sender) if peer.id == 1], clean)
        else:
            super().publish_world_state(sender, clean)


@fault("WLD-1")
class WorldStateIsFiltered(Relay):
    """Sends worldState through the broadcast that filters by interest."""

    def world_audience(self, sender: Client) -> list[Client]:
        return self.transform_audience(sender)


@fault("WLD-1")
class WorldStateIsEchoed(Relay):
    """Broadcasts worldState to every player, the host too."""

    def world_audience(self, sender: Client) -> list[Client]:
        return list(self.players.values())


@fault("WLD-1")
class TimeOnlyRunsForward(Relay):
    """Takes a worldState with an earlier day for a stale one, though the host may have loaded a save."""

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        if not self.world_state or clean["gameDaysPassed"] >= self.world_state["gameDaysPassed"]:
            super().publish_world_state(sender, clean)


@fault("WLD-1", origin=Origin.STATEFUL_SET)
class WorldAudienceMissesLegacyJoin(Relay):
    """Caches the audience of worldState until a hello or a leave, but not until a legacy activation."""

    audience: list[Client] | None = None

    def on_hello(self, client: Client, packet: Packet) -> None:
        super().on_hello(client, packet)
        self.audience = None

    def release(self, client: Client) -> None:
        super().release(client)
        self.audience = None

    def world_audience(self, sender: Client) -> list[Client]:
        if self.audience is None:
            self.audience = super().world_audience(sender)
        return self.audience


@fault("WLD-2")
class ClaimedIdGrantsAuthority(Relay):
    """Compares the host's id with the packet's playerId, if it has one, instead of the connection's."""

    def on_world_state(self, client: Client, packet: Packet) -> None:
        claims = client.active and self.host and packet.get("playerId") == self.host.id
        if claims:
            clean = self.clean_world_state(packet)
            self.stamp(client, clean, packet)
            self.publish_world_state(client, clean)
        else:
            super().on_world_state(client, packet)


@fault("WLD-2")
class AnyoneSetsTheWorld(Relay):
    """Checks the host for snapshots, and trusts clients to send worldState only as host."""

    def require_host(self, client: Client, kind: str) -> None:
        if kind != "worldState":
            super().require_host(client, kind)


@fault("WLD-2", switches=["catch-up-world"], origin=Origin.SECOND_SET)
class RejectedWorldIsCached(Relay):
    """Caches a worldState for newcomers before it checks that the host sent it."""

    def on_world_state(self, client: Client, packet: Packet) -> None:
        if client.active:
            self.world_state = self.clean_world_state(packet)
            self.stamp(client, self.world_state, packet)
        super().on_world_state(client, packet)


@fault("WLD-2", switches=["reuse-ids"], origin=Origin.SECOND_SET)
class AuthorityOutlivesItsId(Relay):
    """Flags the host in a table by id and never clears it, so that id's next holder may set the world."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.flagged_ids: set[int] = set()

    def review_host(self, leaver: Client) -> None:
        if leaver is self.host:
            self.flagged_ids.add(leaver.id)
        super().review_host(leaver)

    def require_host(self, client: Client, kind: str) -> None:
        if kind != "worldState" or client.id not in self.flagged_ids:
            super().require_host(client, kind)


@fault("WLD-3")
class MidnightIsRefused(Relay):
    """Requires an hour below 24."""

    def game_hour(self, value: Any) -> float:
        if value == 24:
            raise Malformed("out of range")
        return super().game_hour(value)


@fault("WLD-3")
class HourIsCheckedAsInteger(Relay):
    """Truncates the hour before checking it, so 24.5 and -0.5 pass."""

    def game_hour(self, value: Any) -> float:
        super().game_hour(int(self.number(value)))
        return self.number(value)


@fault("WLD-3")
class MissingDaysAreZero(Relay):
    """Reads gameDaysPassed with a default of 0."""

    def clean_world_state(self, packet: Packet) -> Packet:
        return super().clean_world_state({"gameDaysPassed": 0, **packet})


@fault("WLD-4")
class WeatherSticks(Relay):
    """Merges each worldState into the last, so a host that goes indoors still has weather."""

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        if self.world_state and "weatherFormId" in self.world_state:
            clean.setdefault("weatherFormId", self.world_state["weatherFormId"])
        super().publish_world_state(sender, clean)


@fault("WLD-4")
class TimeSyncIsPresence(Relay):
    """Sets timeSync whenever the member is there, even if it is false."""

    def clean_world_state(self, packet: Packet) -> Packet:
        clean = super().clean_world_state(packet)
        return {**clean, "timeSync": "timeSync" in clean}


@fault("WLD-4")
class MidnightWraps(Relay):
    """Normalizes the hour modulo 24."""

    def game_hour(self, value: Any) -> float:
        return super().game_hour(value) % 24


@fault("WLD-4", origin=Origin.STATEFUL_SET)
class RefusedWorldStateLeavesWeather(Relay):
    """Decodes worldState into one struct that only forwarding clears, so a non-host's weather stays in it."""

    leftover: str | None = None

    def clean_world_state(self, packet: Packet) -> Packet:
        clean = super().clean_world_state(packet)
        if self.leftover and "weatherFormId" not in packet:
            clean["weatherFormId"] = self.leftover
        self.leftover = clean.get("weatherFormId")
        return clean

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        super().publish_world_state(sender, clean)
        self.leftover = None


@fault("WLD-5")
class ShortWeatherIsNotPadded(Relay):
    """Validates the weather as a FormID, and forwards the string that came."""

    def weather(self, value: Any) -> str:
        return self.form_id(value)[-len(value):] if value != "" else ""


@fault("WLD-5")
class TimeSyncMayBeANumber(Relay):
    """Tests timeSync in (True, False), which 0 and 1 pass."""

    def clean_world_state(self, packet: Packet) -> Packet:
        if packet.get("timeSync") in (True, False):
            sync = packet.pop("timeSync")
            return {**super().clean_world_state(packet), "timeSync": sync}
        return super().clean_world_state(packet)


class TrustsServerTime(Relay):
    """Lets the sender's own serverTime stand in packets of one type."""

    KIND = ""

    def stamp(self, sender: Client, clean: Packet, original: Packet) -> None:
        super().stamp(sender, clean, original)
        if clean["type"] == self.KIND:
            with contextlib.suppress(Malformed):
                clean["serverTime"] = self.number(original.get("serverTime"))


@fault("WLD-6")
class WorldStateKeepsForgedTime(TrustsServerTime):
    """Adds serverTime to worldState with setdefault."""

    KIND = "worldState"


@fault("WLD-6")
class HitKeepsForgedTime(TrustsServerTime):
    """Overwrites serverTime on the broadcast path, but only defaults it on the targeted one."""

    KIND = "combatHit"


@fault("WLD-7", waits=True)
class SilentHostIsClosed(Relay):
    """Takes a host that has sent no worldState for three seconds to be hung, and closes it."""

    watched: Client | None = None
    beat = 0.0

    def publish_world_state(self, sender: Client, clean: Packet) -> None:
        self.beat = self.now
        super().publish_world_state(sender, clean)

    def enforce_deadlines(self) -> None:
        super().enforce_deadlines()
        if self.host is not self.watched:
            self.watched, self.beat = self.host, self.now
        elif self.host and self.now - self.beat > 3:
            self.end_session(self.host, "host_silent")


@fault("WLD-7")
class HostMustSetTheWorldFirst(Relay):
    """Takes the host to be loading, and holds back its transforms, until it has sent a worldState."""

    def transform_audience(self, sender: Client) -> list[Client]:
        return [] if sender is self.host and not self.world_state else super().transform_audience(sender)
