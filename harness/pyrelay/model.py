"""The data that the relay's layers share."""
from __future__ import annotations

import socket
from typing import Any, NamedTuple

from .meters import Meter

Packet = dict[str, Any]

MAX_LINE = 65536
MAX_U32 = 0xFFFFFFFF
DEFAULT_RADIUS = 8192
DEFAULT_GNS_LIBRARY = "libGameNetworkingSockets.so"
GAMEPLAY_TYPES = ("transform", "npcState", "worldState", "combatHit")
RELAY_TYPES = ("welcome", "sessionReady", "worldStateHost", "disconnect", "sessionEnded")


class Rejected(Exception):
    """The packet has no effect. Raised as it is for reasons of state, which never cost the session."""


class Malformed(Rejected):
    """The packet is wrong in itself, so its sender may be closed (O-1)."""


class UnusableLibrary(Exception):
    """The library of the message transport cannot be loaded or started."""


class Settings(NamedTuple):
    port: int
    max_players: int = 16
    handshake_timeout: float = 10.0
    idle_timeout: float = 60.0
    attempt_window: float = 10.0
    attempts: int = 8
    first_id: int = 1
    switches: frozenset[str] = frozenset()
    seed: int = 0
    radius: int = DEFAULT_RADIUS
    password: str | None = None
    identities: bool = False
    own_types: bool = False
    extensions: frozenset[str] = frozenset()
    transport: str = "tcp"
    gns_library: str = DEFAULT_GNS_LIBRARY
    loss: float = 0.0  # percent, in each direction
    lag: int = 0  # milliseconds, in each direction


class Scope(NamedTuple):
    cell: int
    worldspace: int | None
    x: float
    y: float


class Client:
    """One connection, pending or active."""

    def __init__(self, sock: socket.socket, address: str, now: float, meter: Meter) -> None:
        self.sock = sock
        self.address = address
        self.closed = False
        self.events = 0  # what the selector watches for
        self.inbox = b""
        self.outbox = bytearray()
        self.skipping = False  # inside an oversized line
        self.paused = False  # not read until its rate allows

        self.meter = meter
        self.muted_until = 0.0

        self.id = 0  # 0 until welcomed
        self.active = False
        self.legacy = False
        self.opened_at = now
        self.heard_at = now

        self.scope: Scope | None = None
        self.transform: Packet | None = None  # the latest, as forwarded
        self.sequence: int | None = None  # of the last forwarded hit
