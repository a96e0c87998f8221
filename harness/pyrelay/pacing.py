"""The timing switches: they change when bytes leave, as a game loop or a real network would."""
from __future__ import annotations

import random
from collections import deque

from .model import GAMEPLAY_TYPES, Client, Packet, Settings
from .relay import Relay

CONTROL = "control"
REPLACED_UNDER = {"transform": "newest-only", "npcState": "newest-snapshot-only"}


class PacedRelay(Relay):
    TICK = 0.05

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.random = random.Random(settings.seed)
        self.ticks = not self.switches.isdisjoint(("tick", *REPLACED_UNDER.values()))
        # By recipient and type. A line replaces an earlier one that has the same key.
        self.queues: dict[Client, dict[str, dict[object, bytes]]] = {}
        self.in_flight: dict[Client, deque[tuple[float, bytes]]] = {}
        if self.ticks:
            self.call_every(self.TICK, self.on_tick)

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if not self.ticks or packet["type"] == "welcome":
            super().deliver(recipient, packet, line)
            return
        # Control packets share a queue, so that the last host named is always the current one.
        kind = packet["type"] if packet["type"] in GAMEPLAY_TYPES else CONTROL
        queue = self.queues.setdefault(recipient, {}).setdefault(kind, {})
        key = object()
        if REPLACED_UNDER.get(kind) in self.switches:
            key = self.clients.get(packet["playerId"], key)
            queue.pop(key, None)
        queue[key] = line

    def on_tick(self) -> None:
        for client in list(self.queues):
            self.empty_queues(client)

    def empty_queues(self, client: Client) -> None:
        queues = self.queues.pop(client, {})
        for kind in (CONTROL, *self.random.sample(GAMEPLAY_TYPES, len(GAMEPLAY_TYPES))):
            if kind in queues:
                self.write(client, b"".join(queues[kind].values()))

    def write(self, client: Client, data: bytes) -> None:
        if self.switches.isdisjoint(("jitter", "odd-writes")):
            super().write(client, data)
            return
        if "backlog-drops" in self.switches and len(client.outbox) > self.MAX_BACKLOG:
            return
        due = self.now + (self.random.uniform(0.005, 0.040) if "jitter" in self.switches else 0)
        for piece in self.cut(data) if "odd-writes" in self.switches else [data]:
            self.in_flight.setdefault(client, deque()).append((due, piece))
            self.call_at(due, lambda: self.land(client, self.now))
            due += 0.001

    def cut(self, data: bytes) -> list[bytes]:
        """Three pieces, of which the first is tiny or the last is the LF alone."""
        edge = self.random.choice((1, 2, 7, len(data) - 1))
        first, second = sorted((edge, self.random.randrange(1, len(data))))
        return [data[:first], data[first:second], data[second:]]

    def land(self, client: Client, until: float) -> None:
        """Moves what is due to the outbox. A piece never overtakes an earlier one."""
        pieces = self.in_flight.get(client)
        while pieces and pieces[0][0] <= until:
            client.outbox += pieces.popleft()[1]
            self.unflushed[client] = None

    def close(self, client: Client) -> None:
        self.empty_queues(client)
        self.land(client, float("inf"))
        self.in_flight.pop(client, None)
        super().close(client)
