"""The switches that break a SHOULD. Each leaves every MUST and every other SHOULD intact."""
from __future__ import annotations

import contextlib
import json
import re
import socket
from typing import Any

from .model import MAX_U32, Client, Malformed, Packet, Rejected, Settings
from .relay import Relay

# What to replace, outside strings, to make JSON of each kind of near-JSON.
REPAIRS = {
    "accept-leading-zeros": r"(?<![\d.eE+])0+(?=\d)",
    "accept-bare-point": r"(?<=\d)\.(?!\d)",
    "accept-trailing-commas": r",(?=\s*[}\]])",
    "accept-comments": r"/\*[^*]*\*/",
}


class LaxFraming(Relay):
    STALL_SECONDS = 4.0
    stalled: Client | None = None
    stalled_at = 0.0

    def new_decoder(self, strict: bool = True) -> json.JSONDecoder:
        return super().new_decoder(strict="accept-raw-controls" not in self.switches)

    def decode_text(self, line: bytes) -> str:
        if "accept-bad-utf8" in self.switches:
            line = line.decode(errors="replace").encode()
        return super().decode_text(line)

    def parse(self, text: str) -> Any:
        try:
            return super().parse(text)
        except ValueError:
            if not text.rstrip().endswith("}"):  # text after the object stays rejected (FRM-5)
                raise
        for switch in sorted(self.switches & REPAIRS.keys()):
            text = re.sub(r'("(?:[^"\\]|\\.)*"?)|' + REPAIRS[switch], r"\1", text)
        return super().parse(text)

    def decode(self, line: bytes) -> Packet:
        if "reject-crlf" in self.switches and line.endswith(b"\r"):
            raise Malformed("CR before LF")
        return super().decode(line)

    def on_empty_line(self, client: Client) -> None:
        if "empty-line-closes" in self.switches:
            self.end_session(client, "malformed_packet")
        else:
            super().on_empty_line(client)

    def on_end_of_stream(self, client: Client) -> None:
        if "take-last-fragment" in self.switches and client.inbox:
            self.on_data(client, b"\n")
        super().on_end_of_stream(client)

    def on_connect(self, client: Client) -> None:
        if "shared-writer" in self.switches:
            client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 17)
        super().on_connect(client)

    def flush(self, client: Client) -> None:
        """With `shared-writer`, all output waits behind a full socket, while reading goes on."""
        if "shared-writer" not in self.switches:
            super().flush(client)
        elif self.stalled in (None, client):
            self.push(client)
            self.watch(client)
            if client.outbox and not self.stalled:
                self.stalled, self.stalled_at = client, self.now
            elif self.stalled and not client.outbox:
                self.end_stall()

    def end_stall(self) -> None:
        self.stalled = None
        self.unflushed.update((client, None) for client in self.clients.values() if client.outbox)

    def enforce_deadlines(self) -> None:
        super().enforce_deadlines()
        if self.stalled and (self.stalled.closed or self.now - self.stalled_at > self.STALL_SECONDS):
            self.end_session(self.stalled, "backlog")
            self.end_stall()


class LaxSessions(Relay):
    def check_hello(self, packet: Packet) -> None:
        version = packet.get("protocolVersion")
        if "version-must-be-int" in self.switches and isinstance(version, float):
            raise Malformed("not an integer")
        if not ("accept-missing-version" in self.switches and "protocolVersion" not in packet
                or "accept-string-version" in self.switches and version == "2"
                or "accept-other-versions" in self.switches and type(version) is int):
            super().check_hello(packet)

    def on_repeated_hello(self, client: Client) -> None:
        if "hello-resets-scope" in self.switches:
            client.scope = client.transform = None
        if "hello-resets-sequence" in self.switches:
            client.sequence = None
        super().on_repeated_hello(client)

    def on_keep_alive(self, client: Client, packet: Packet) -> None:
        if "keep-alive-activates" in self.switches and not client.active:
            self.activate(client, legacy=True)
        if "forward-keep-alive" in self.switches:
            self.pass_on(client, packet)

    def on_unknown_type(self, client: Client, packet: Packet) -> None:
        if "unknown-type-activates" in self.switches and not client.active:
            self.activate(client, legacy=True)
        if "forward-unknown-types" in self.switches:
            self.pass_on(client, packet)
        if "unknown-type-closes" in self.switches:
            self.end_session(client, "unknown_type")
        super().on_unknown_type(client, packet)

    def pass_on(self, client: Client, packet: Packet) -> None:
        if client.active and self.vet_unknown(packet, 1):
            self.stamp(client, packet, packet)
            self.forward(self.peers(client), packet)

    def note_activity(self, client: Client, kind: str) -> None:
        if kind != "keepAlive" or "keep-alive-is-no-activity" not in self.switches:
            super().note_activity(client, kind)

    def welcome(self, client: Client) -> Packet:
        packet = super().welcome(client)
        if self.host and "welcome-hides-host" in self.switches:
            del packet["worldStateHostPlayerId"]
        return packet

    def announce_leave(self, client: Client) -> None:
        if not client.active and "disconnect-for-pending" in self.switches:
            self.tell(self.players.values(), {"type": "disconnect", "playerId": client.id})
        elif "no-disconnect" not in self.switches:
            super().announce_leave(client)


class LaxValidation(Relay):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if "wide-bounds" in self.switches:
            self.MAX_COORDINATE = 10 ** 20
        if "narrow-bounds" in self.switches:
            self.MAX_COORDINATE = 1_000_000
        if "accept-huge-days" in self.switches:
            self.MAX_DAYS = 10 ** 30
        if "accept-huge-damage" in self.switches:
            self.MAX_DAMAGE = 10 ** 30
        if "small-snapshots" in self.switches:
            self.MAX_NPCS = 63
        if "big-snapshots" in self.switches:
            self.MAX_NPCS = 256

    def coordinate(self, value: Any) -> float:
        coordinate = super().coordinate(value)
        if "exclusive-bounds" in self.switches and abs(coordinate) == self.MAX_COORDINATE:
            raise Malformed("out of range")
        return coordinate

    def transform_form_id(self, value: Any) -> str:
        if isinstance(value, str):
            if "reject-short-form-ids" in self.switches and len(value) < 8:
                raise Malformed("short FormID")
            if "accept-long-form-ids" in self.switches and not value[:-8].strip("0"):
                value = value[-8:]
            if "accept-loose-form-ids" in self.switches and not re.fullmatch("[0-9a-fA-F]*", value):
                with contextlib.suppress(ValueError):
                    value = value if "-" in value else f"{int(value, 16):X}"
        elif "accept-numeric-form-ids" in self.switches:
            value = f"{self.whole(value, low=0):X}"
        form_id = super().transform_form_id(value)
        if "unpadded-form-ids" in self.switches:
            return form_id[-len(value):]
        return form_id.lower() if "lower-case-form-ids" in self.switches else form_id

    def animation(self, value: Any, bound: float) -> float | None:
        if "bad-animation-rejects" in self.switches:
            return self.between(value, -bound, bound)
        return super().animation(value, 1e30 if "unbounded-animation" in self.switches else bound)

    def game_days(self, value: Any) -> float:
        if "accept-negative-days" in self.switches:
            return self.between(value, -1e30, self.MAX_DAYS)
        return super().game_days(value)

    def source_form_id(self, value: Any) -> str:
        return self.form_id(value) if "accept-zero-source" in self.switches else super().source_form_id(value)

    def sequence(self, value: Any) -> int:
        if "sequence-must-be-int" in self.switches and isinstance(value, float):
            raise Malformed("not an integer")
        return self.whole(value, 0 if "accept-zero-sequence" in self.switches else 1,
                          2 ** 53 if "accept-huge-sequence" in self.switches else MAX_U32)

    def damage(self, value: Any) -> float:
        if "accept-zero-damage" in self.switches:
            return self.between(value, 0, self.MAX_DAMAGE)
        return super().damage(value)

    def clean_hit(self, packet: Packet) -> Packet:
        if "drop-bad-weapon" in self.switches:
            try:
                self.form_id(packet.get("weaponFormId"))
            except Malformed:
                packet.pop("weaponFormId", None)
        return super().clean_hit(packet)


class LaxGameplay(Relay):
    def on_transform(self, client: Client, packet: Packet) -> None:
        if client.active or "swallow-first-transform" not in self.switches:
            super().on_transform(client, packet)
        else:
            clean = self.clean_transform(packet)
            self.require_active(client, "transform")
            self.move(client, clean, packet)

    def pending_if(self, switch: str) -> list[Client]:
        return [client for client in self.clients.values() if not client.active and switch in self.switches]

    def transform_audience(self, sender: Client) -> list[Client]:
        return super().transform_audience(sender) + self.pending_if("transforms-to-pending")

    def world_audience(self, sender: Client) -> list[Client]:
        return super().world_audience(sender) + self.pending_if("world-state-to-pending")

    def stamp(self, sender: Client, clean: Packet, original: Packet) -> None:
        super().stamp(sender, clean, original)
        if "server-time-in-ms" in self.switches:
            clean["serverTime"] = round(clean["serverTime"] * 1000)
        if "no-server-time" in self.switches:
            del clean["serverTime"]
        if "no-client-time" in self.switches and clean["type"] == "worldState":
            clean.pop("clientTime", None)

    def npc_is_relevant(self, npc: Packet, recipient: Client) -> bool:
        near_host = self.relevant(self.host.scope if self.host else None, recipient.scope)
        if "npcs-follow-host" in self.switches:
            return near_host
        if "npcs-need-host" in self.switches and not near_host:
            return False
        return super().npc_is_relevant(npc, recipient)

    def on_hit(self, client: Client, packet: Packet) -> None:
        try:
            super().on_hit(client, packet)
        except Malformed:
            if "malformed-hit-uses-sequence" in self.switches and client.active:
                with contextlib.suppress(Rejected):
                    client.sequence = max(client.sequence or 0, self.sequence(packet.get("sequence")))
            raise


class LaxRelay(LaxFraming, LaxSessions, LaxValidation, LaxGameplay):
    """Behaves as `Relay` until a switch says otherwise."""
