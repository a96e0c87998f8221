"""A connection's life: admission, its id, activation, the host, deadlines and leaving."""
from __future__ import annotations

import time
from collections.abc import Iterable

from .framing import Framing
from .model import MAX_U32, Client, Packet, Rejected, Settings
from .validation import Validation


class Sessions(Framing, Validation):
    MAX_PENDING = 16

    def __init__(self, settings: Settings) -> None:
        Framing.__init__(self, settings)
        Validation.__init__(self, settings)
        self.clients: dict[int, Client] = {}  # every welcomed connection, by id
        self.players: dict[int, Client] = {}  # the active ones, in order of activation
        self.host: Client | None = None
        self.ids_issued = 0
        self.freed_ids: list[int] = []
        self.attempts: dict[str, list[float]] = {}
        self.call_every(0.1, self.enforce_deadlines)
        self.call_every(settings.attempt_window, self.forget_attempts)

    # Sending.

    def server_time(self) -> float:
        return round(time.time(), 3)

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        """Every packet leaves through here; `line` is its encoding."""
        self.write(recipient, line)

    def tell(self, recipients: Iterable[Client], packet: Packet) -> None:
        """Sends a packet of the relay's own."""
        packet["serverTime"] = self.server_time()
        line = self.encode(packet)
        for recipient in recipients:
            self.deliver(recipient, packet, line)

    # Admission.

    def on_connect(self, client: Client) -> None:
        if not self.admit_attempt(client.address):
            self.end_session(client, "too_many_attempts")
        elif not self.has_room_for_pending():
            self.end_session(client, "too_many_pending")
        else:
            client.id = self.new_id()
            self.clients[client.id] = client
            self.tell([client], self.welcome(client))

    def recent_attempts(self, address: str) -> list[float]:
        window = self.settings.attempt_window
        since = self.now - (self.now % window if "fixed-attempt-window" in self.switches else window)
        return [when for when in self.attempts.get(address, ()) if when >= since]

    def admit_attempt(self, address: str) -> bool:
        recent = self.attempts[address] = self.recent_attempts(address)[-self.settings.attempts:]
        admitted = len(recent) < self.settings.attempts
        if admitted or "free-refused-attempts" not in self.switches:
            recent.append(self.now)
        return admitted

    def forget_attempts(self) -> None:
        self.attempts = {address: times for address, times in self.attempts.items()
                         if self.recent_attempts(address)}

    def has_room_for_pending(self) -> bool:
        pending = len(self.clients) - len(self.players)
        return pending < self.MAX_PENDING or "limit-pending" not in self.switches

    def new_id(self) -> int:
        if self.freed_ids:
            return self.freed_ids.pop()
        index = self.settings.first_id - 1 + self.ids_issued
        self.ids_issued += 1
        if "descending-ids" in self.switches:
            index = -1 - index
        elif "scattered-ids" in self.switches:
            index = (index + 1) * 2654435761  # coprime to MAX_U32, so no id comes twice
        return index % MAX_U32 + 1

    def welcome(self, client: Client) -> Packet:
        packet: Packet = {"type": "welcome", "playerId": client.id, "protocolVersion": 2,
                          "serverName": "Example relay"}
        if self.host:
            packet["worldStateHostPlayerId"] = self.host.id
        elif "no-host-is-null" in self.switches:
            packet["worldStateHostPlayerId"] = None
        elif "no-host-is-zero" in self.switches:
            packet["worldStateHostPlayerId"] = 0
        return packet

    # Activation.

    def on_hello(self, client: Client, packet: Packet) -> None:
        self.check_hello(packet)
        if client.active:
            self.on_repeated_hello(client)
        else:
            self.activate(client, legacy=False)
        if "free-hello" in self.switches:
            client.meter.refund()

    def on_repeated_hello(self, client: Client) -> None:
        if "ready-on-every-hello" in self.switches:
            self.tell([client], self.session_ready(client))

    def has_free_slot(self, client: Client) -> bool:
        """`client.legacy` tells by which way the client asks for it."""
        return len(self.players) < self.settings.max_players

    def activate(self, client: Client, legacy: bool) -> None:
        """Raises Rejected if the relay is full."""
        client.legacy = legacy
        if not self.has_free_slot(client):
            if "full-leaves-pending" not in self.switches:
                self.end_session(client, "server_full")
            raise Rejected("the relay is full")
        client.active = True
        client.heard_at = self.now
        self.players[client.id] = client
        elected = self.becomes_host(client)
        if elected:
            self.host = client
        if not legacy or "ready-for-legacy" in self.switches:
            self.tell([client], self.session_ready(client))
        if elected or "repeat-host" in self.switches:
            self.announce_host()

    def session_ready(self, client: Client) -> Packet:
        packet = {"type": "sessionReady", "playerId": client.id, "protocolVersion": 2}
        if self.host:
            packet["worldStateHostPlayerId"] = self.host.id
        return packet

    # The host.

    def becomes_host(self, newcomer: Client) -> bool:
        return self.host is None

    def successor(self) -> Client | None:
        return self.players[min(self.players)] if self.players else None

    def host_audience(self) -> Iterable[Client]:
        return (self.clients if "host-to-pending" in self.switches else self.players).values()

    def announce_host(self) -> None:
        if self.host:
            packet = {"type": "worldStateHost", "worldStateHostPlayerId": self.host.id}
            self.tell(self.host_audience(), packet)

    def review_host(self, leaver: Client) -> None:
        if leaver is self.host:
            self.host = self.successor()
            self.announce_host()
        elif leaver.active and "repeat-host" in self.switches:
            self.announce_host()

    # Leaving.

    def deadline(self, client: Client) -> float:
        if client.active:
            return client.heard_at + self.settings.idle_timeout
        return client.opened_at + self.settings.handshake_timeout

    def enforce_deadlines(self) -> None:
        for client in [client for client in self.clients.values() if self.now >= self.deadline(client)]:
            self.end_session(client, "idle_timeout" if client.active else "handshake_timeout")

    def end_session(self, client: Client, code: str) -> None:
        if "no-session-ended" not in self.switches and not client.closed:
            if "odd-end-codes" in self.switches:
                self.tell([client], {"type": "sessionEnded", "code": f"Fin de session \u2116 {len(code)}"})
            else:
                self.tell([client], {"type": "sessionEnded", "code": code, "reason": code.replace("_", " ")})
        self.close(client)

    def on_leave(self, client: Client) -> None:
        if not client.id:
            return
        self.release(client)
        if "host-before-disconnect" in self.switches:
            self.review_host(client)
            self.announce_leave(client)
        else:
            self.announce_leave(client)
            self.review_host(client)

    def release(self, client: Client) -> None:
        self.clients.pop(client.id, None)
        self.players.pop(client.id, None)
        if "reuse-ids" in self.switches:
            self.freed_ids.append(client.id)

    def announce_leave(self, client: Client) -> None:
        if client.active:
            self.tell(self.players.values(), {"type": "disconnect", "playerId": client.id})
