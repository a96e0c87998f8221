"""Deliberate bugs in the relay's own packet types.

They show only under the dialect's profile, so they are kept apart from `pyrelay.faults.FAULTS`.
"""
from __future__ import annotations

import html
import re
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from ..model import Client, Malformed, Packet, Settings
from .routing import OwnTypesRelay

FaultyRelay = TypeVar("FaultyRelay", bound=type[OwnTypesRelay])


class OwnFault(NamedTuple):
    rule: str  # the rule that it breaks
    description: str
    relay: type[OwnTypesRelay]


OWN_FAULTS: dict[str, OwnFault] = {}


def own_fault(rule: str) -> Callable[[FaultyRelay], FaultyRelay]:
    """Registers a subclass of OwnTypesRelay. `ChatStaysLocal` is named chat-stays-local."""
    def register(relay: FaultyRelay) -> FaultyRelay:
        name = re.sub("(?<=.)(?=[A-Z])", "-", relay.__name__).lower()
        if name in OWN_FAULTS or not relay.__doc__:
            raise ValueError(f"the fault {name} needs a name of its own and a docstring")
        OWN_FAULTS[name] = OwnFault(rule, " ".join(relay.__doc__.split()), relay)
        return relay
    return register


@own_fault("CHAT-1")
class ChatStaysLocal(OwnTypesRelay):
    """Sends chat with the function for transforms, so only relevant peers get it."""

    def chat_audience(self, sender: Client, chat: Packet) -> list[Client]:
        return self.transform_audience(sender)


@own_fault("CHAT-1")
class ChatBatchIsReversed(OwnTypesRelay):
    """Collects the chat of one turn of the loop in a list, and empties that from its end."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.chat_batch: list[tuple[Client, list[Client], Packet]] = []

    def publish_own(self, sender: Client, audience: list[Client], clean: Packet) -> None:
        if clean["type"] == "chat":
            self.chat_batch.append((sender, audience, clean))
            self.call_at(self.now, self.send_chat_batch)
        else:
            super().publish_own(sender, audience, clean)

    def send_chat_batch(self) -> None:
        while self.chat_batch:
            super().publish_own(*self.chat_batch.pop())


@own_fault("CHAT-1")
class RepeatedChatIsDropped(OwnTypesRelay):
    """Takes a chat with the same text as its sender's last one for a retransmission."""

    last_said: dict[Client, str] = {}

    def chat_audience(self, sender: Client, chat: Packet) -> list[Client]:
        repeated = self.last_said.get(sender) == chat["text"]
        self.last_said[sender] = chat["text"]
        return [] if repeated else super().chat_audience(sender, chat)


@own_fault("CHAT-1")
class ChatLengthCountsBytes(OwnTypesRelay):
    """Measures the text in UTF-8 bytes, so it rejects a long one that is not ASCII."""

    def check_chat(self, packet: Packet) -> None:
        super().check_chat(packet)
        if len(packet["text"].encode(errors="replace")) > self.MAX_CHAT:
            raise Malformed("too long")


@own_fault("CHAT-1")
class OnlyFirstMentionIsChecked(OwnTypesRelay):
    """Returns from inside the loop over the mentions, so any later item passes."""

    def check_mentions(self, value: Any) -> None:
        self.check_list(value, self.MAX_MENTIONS, lambda item: None)
        if not self.vet_unknown({"mentions": value}, 1):
            raise Malformed("cannot be written again")
        super().check_mentions(value[:1])


@own_fault("CHAT-1")
class OneMentionTooMany(OwnTypesRelay):
    """Compares the last index of the mentions with the limit, so it accepts nine."""

    MAX_MENTIONS = OwnTypesRelay.MAX_MENTIONS + 1


@own_fault("EMOTE-1")
class EmoteKeepsDefaultRadius(OwnTypesRelay):
    """Has its own copy of the range test for emotes, with 8192 written in it, which --radius misses."""

    def emote_audience(self, sender: Client, emote: Packet) -> list[Client]:
        def sees(peer: Client) -> bool:
            a, b = sender.scope, peer.scope
            return a is None or b is None or self.same_cell(a, b) or (
                self.same_worldspace(a, b) and (a.x - b.x) ** 2 + (a.y - b.y) ** 2 <= 8192 ** 2)
        return list(filter(sees, self.peers(sender)))


@own_fault("EMOTE-1")
class EmoteArrivesTwice(OwnTypesRelay):
    """Joins the list of the cell to the list of those in range, so a peer on both gets two copies."""

    def emote_audience(self, sender: Client, emote: Packet) -> list[Client]:
        audience, here = super().emote_audience(sender, emote), sender.scope
        return audience + [peer for peer in audience
                           if here and peer.scope and self.same_cell(here, peer.scope)
                           and self.same_worldspace(here, peer.scope) and self.in_range(here, peer.scope)]


@own_fault("EMOTE-1")
class EmoteNameMayEndInNewline(OwnTypesRelay):
    """Gives the schema's pattern to re.match, whose $ also matches before a last newline."""

    def check_emote_name(self, value: Any) -> None:
        self.check_text(value, 2, 24)
        if not re.match("^[a-z][a-z0-9_]*$", value):
            raise Malformed("not of the right form")


@own_fault("EMOTE-1")
class ZeroDurationIsAccepted(OwnTypesRelay):
    """Takes the exclusive lower bound of the duration for an inclusive one."""

    def check_duration(self, value: Any) -> None:
        self.between(value, 0, 30)


@own_fault("EMOTE-1")
class FalsyEmoteMembersVanish(OwnTypesRelay):
    """Copies a member only if it is truthy, so a facing of 0 and a loop of false are lost."""

    def forwardable(self, packet: Packet) -> Packet:
        clean = super().forwardable(packet)
        return {name: value for name, value in clean.items() if value} if clean["type"] == "emote" else clean


@own_fault("WHISPER-1")
class WhisperTrustsPlayerId(OwnTypesRelay):
    """Merges a whisper over the relay's playerId instead of under it, so a sender can pose as another."""

    def stamp(self, sender: Client, clean: Packet, original: Packet) -> None:
        super().stamp(sender, clean, original)
        if clean["type"] == "whisper" and type(original.get("playerId")) is int:
            clean["playerId"] = original["playerId"]


@own_fault("WHISPER-1")
class StrayWhisperGoesToEveryone(OwnTypesRelay):
    """Hands the result of a failed look-up to a function for which no recipient means everyone."""

    def whisper_audience(self, sender: Client, whisper: Packet) -> list[Client]:
        target = self.find_target(int(whisper["targetPlayerId"]))
        return [target] if target else self.peers(sender)


@own_fault("WHISPER-1")
class WaypointNeedsNoCoordinates(OwnTypesRelay):
    """Reads a waypoint's coordinates with a default of 0, so one that lacks x or y is forwarded."""

    def check_waypoint(self, value: Any) -> None:
        super().check_waypoint({"x": 0, "y": 0, **value} if isinstance(value, dict) else value)


@own_fault("WHISPER-1")
class WhisperIsHtmlEscaped(OwnTypesRelay):
    """Escapes the text in place for a web log, so the target gets &lt; for < and &amp; for &."""

    def publish_own(self, sender: Client, audience: list[Client], clean: Packet) -> None:
        if clean["type"] == "whisper":
            clean["text"] = html.escape(clean["text"])
        super().publish_own(sender, audience, clean)


@own_fault("WHISPER-1")
class WhisperKeepsLastWaypoint(OwnTypesRelay):
    """Reuses one record for a sender's whispers, so one without a waypoint carries the last one's."""

    waypoints: dict[Client, Packet] = {}

    def publish_own(self, sender: Client, audience: list[Client], clean: Packet) -> None:
        if clean["type"] == "whisper":
            if "waypoint" in clean:
                self.waypoints[sender] = clean["waypoint"]
            elif sender in self.waypoints:
                clean["waypoint"] = self.waypoints[sender]
        super().publish_own(sender, audience, clean)


@own_fault("TELEMETRY-1")
class TelemetryReachesHost(OwnTypesRelay):
    """Takes "for the server" to mean the host, which then gets everyone else's telemetry."""

    def telemetry_audience(self, sender: Client, telemetry: Packet) -> list[Client]:
        return [peer for peer in self.peers(sender) if peer is self.host]


@own_fault("ANNOUNCE-1")
class PromotedHostCannotAnnounce(OwnTypesRelay):
    """Grants the right to announce when a client joins as host, and forgets to at a handover."""

    announcer: Client | None = None

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        if client is self.host:
            self.announcer = client

    def may_announce(self, sender: Client, announcement: Packet) -> bool:
        return sender is self.announcer


@own_fault("ANNOUNCE-1")
class AnyoneMayAnnounceUnlessSticky(OwnTypesRelay):
    """Has the test for the host inside the branch for sticky announcements."""

    def may_announce(self, sender: Client, announcement: Packet) -> bool:
        return not announcement.get("sticky") or super().may_announce(sender, announcement)


@own_fault("ANNOUNCE-1")
class TrueIsAPriority(OwnTypesRelay):
    """Tests the priority with `in (1, 2, 3)`, and in Python True equals 1."""

    def check_priority(self, value: Any) -> None:
        if value not in (1, 2, 3):
            raise Malformed("no such priority")
