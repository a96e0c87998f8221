"""Wear: mistakes that show after hundreds of joins or rejections, thousands of packets, or megabytes."""
from __future__ import annotations

import itertools
from weakref import WeakKeyDictionary

from ..model import MAX_LINE, Client, Malformed, Packet, Rejected, Scope, Settings
from ..relay import Relay
from .registry import Origin, fault


class WrappingIds(Relay):
    """Ids count from 1 to 255 and start again, passing over those in use."""

    LAST_ID = 255
    latest_id = 0

    def is_free(self, player_id: int) -> bool:
        return player_id not in self.clients

    def new_id(self) -> int:
        for _ in range(self.LAST_ID):
            self.latest_id = self.latest_id % self.LAST_ID + 1
            if self.is_free(self.latest_id):
                return self.latest_id
        return next(filter(self.is_free, itertools.count(self.LAST_ID + 1)))


@fault("SES-1", origin=Origin.SECOND_PRODUCTION_SET)
class WrappedIdStillInUse(WrappingIds):
    """Assumes that an id is long free when the counter comes round. After 255 connections a newcomer gets
    the id of a player who has stayed all along."""

    def is_free(self, player_id: int) -> bool:
        return True


@fault("HST-4", origin=Origin.SECOND_PRODUCTION_SET)
class OldestTakenForLowestId(WrappingIds):
    """Promotes the first player in the list of connections. That is the lowest id until the ids wrap."""

    def successor(self) -> Client | None:
        return next((client for client in self.clients.values() if client.active), None)


class AudienceBitmask(Relay):
    """Collects the recipients of a transform in a mask with a bit for each player slot."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.slots: dict[Client, int] = {}

    def activate(self, client: Client, legacy: bool) -> None:
        super().activate(client, legacy)
        self.slots[client] = min(set(range(len(self.slots) + 1)) - set(self.slots.values()))

    def release(self, client: Client) -> None:
        super().release(client)
        self.slots.pop(client, None)

    def bit(self, player: Client) -> int:
        return 1 << self.slots[player]

    def transform_audience(self, sender: Client) -> list[Client]:
        mask = 0
        for peer in super().transform_audience(sender):
            mask |= self.bit(peer)
        return [peer for peer in self.peers(sender) if mask & self.bit(peer)]


@fault("INT-3", origin=Origin.SECOND_PRODUCTION_SET)
class AudienceBitFromPlayerId(AudienceBitmask):
    """Shifts a 64-bit word by the id instead of the slot, and the shift count wraps. Two players whose ids
    differ by a multiple of 64 get each other's share of the transforms."""

    def bit(self, player: Client) -> int:
        return 1 << (player.id & 63)


class BoundedSequenceTable(Relay):
    """Keeps the last hit sequences in a table by id. Its bound is far above the number of players."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.table_size = max(256, settings.max_players)
        self.sequences: dict[int, int] = {}

    def is_new_hit(self, sender: Client, hit: Packet) -> bool:
        sender.sequence = self.sequences.get(sender.id)
        return super().is_new_hit(sender, hit)

    def record_hit(self, sender: Client, hit: Packet) -> None:
        self.sequences[sender.id] = hit["sequence"]
        if len(self.sequences) > self.table_size:
            del self.sequences[next(iter(self.sequences))]

    def forget_sequence(self, client: Client) -> None:
        self.sequences.pop(client.id, None)

    def release(self, client: Client) -> None:
        super().release(client)
        self.forget_sequence(client)


@fault("CMB-3", origin=Origin.SECOND_PRODUCTION_SET)
class LeaversFillSequenceTable(BoundedSequenceTable):
    """Leaves old entries to the table's bound. After 256 more players have landed a hit, the oldest entry
    goes though its player is still there, and an old sequence of that player is forwarded."""

    def forget_sequence(self, client: Client) -> None:
        pass


class AddressTable(Relay):
    """Counts connection attempts in a table that is swept only when it reaches its usual size."""

    TABLE_SIZE = 256

    def forget_attempts(self) -> None:
        """No timer sweeps the table."""

    def admit_attempt(self, address: str) -> bool:
        if address in self.attempts or len(self.attempts) < self.TABLE_SIZE:
            return super().admit_attempt(address)
        return self.admit_when_full(address)

    def admit_when_full(self, address: str) -> bool:
        super().forget_attempts()
        return super().admit_attempt(address)


@fault("LIM-10", origin=Origin.SECOND_PRODUCTION_SET)
class FullAddressTableAdmitsAll(AddressTable):
    """Lets an address in uncounted when the table is full, and never frees a row. Once 256 addresses have
    been seen, new ones have no connection limit."""

    def admit_when_full(self, address: str) -> bool:
        return True


class Block:
    def __init__(self, data: bytes = b"") -> None:
        self.data = bytearray(data)
        self.parsed = 0


class BlockInput(Relay):
    """Appends a connection's input to a block, and starts a new block when that one is full."""

    BLOCK_SIZE = 1 << 20

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.blocks: WeakKeyDictionary[Client, Block] = WeakKeyDictionary()

    def on_connect(self, client: Client) -> None:
        self.blocks[client] = Block()
        super().on_connect(client)

    def next_block(self, full: Block) -> Block:
        return Block(bytes(full.data[full.parsed:]))

    def on_data(self, client: Client, data: bytes) -> None:
        ready = b""
        while data:
            block = self.blocks[client]
            room = self.BLOCK_SIZE - len(block.data)
            block.data += data[:room]
            data = data[room:]
            end = max(block.parsed, block.data.rfind(b"\n", block.parsed) + 1)
            if len(block.data) - end > MAX_LINE:
                end = len(block.data)  # an oversized line, which the framing deals with
            ready += block.data[block.parsed:end]
            block.parsed = end
            if len(block.data) == self.BLOCK_SIZE:
                self.blocks[client] = self.next_block(block)
        super().on_data(client, ready)


@fault("FRM-1", origin=Origin.SECOND_PRODUCTION_SET)
class NewBlockLosesPartialLine(BlockInput):
    """Starts a new block without carrying over the unfinished line. One packet is lost at every megabyte
    of a connection's input."""

    def next_block(self, full: Block) -> Block:
        return Block()


class CountedOutput(Relay):
    """Counts the bytes that each client is owed, and closes one whose backlog passes a limit."""

    LIMIT = 6 << 20

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.owed: WeakKeyDictionary[Client, int] = WeakKeyDictionary()

    def write(self, client: Client, data: bytes) -> None:
        before = len(client.outbox)
        super().write(client, data)
        self.owed[client] = self.owed.get(client, 0) + len(client.outbox) - before

    def on_complete_write(self, client: Client) -> None:
        self.owed[client] = 0

    def flush(self, client: Client) -> None:
        before = len(client.outbox)
        super().flush(client)
        if client.outbox:
            self.owed[client] = self.owed.get(client, 0) - (before - len(client.outbox))
        else:
            self.on_complete_write(client)
        if not client.closed and self.owed.get(client, 0) > self.LIMIT:
            self.end_session(client, "backlog")


@fault("SES-13", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class CompleteWritesStayCounted(CountedOutput):
    """Lowers the count only after a partial write. A client that reads everything at once is closed as a
    slow reader when it has received 6 MiB in all."""

    def on_complete_write(self, client: Client) -> None:
        pass


class InternedCells(Relay):
    """Scopes hold a small handle for their cell. Handles are reused in turn, except those of players."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.handles: dict[int, int] = {}
        self.cells = [0] * max(1024, 2 * settings.max_players)
        self.turns = itertools.cycle(range(len(self.cells)))

    def is_held(self, handle: int) -> bool:
        return any(player.scope and player.scope.cell == handle for player in self.players.values())

    def scope_of(self, located: Packet) -> Scope:
        scope = super().scope_of(located)
        if scope.cell not in self.handles:
            handle = next(itertools.filterfalse(self.is_held, self.turns))
            self.handles.pop(self.cells[handle], None)
            self.cells[handle], self.handles[scope.cell] = scope.cell, handle
        return scope._replace(cell=self.handles[scope.cell])


@fault("INT-1", origin=Origin.SECOND_PRODUCTION_SET)
class CellHandleReusedWhileHeld(InternedCells):
    """Reuses the oldest handle though a scope still holds it. After 1,024 other cells have been seen, a
    player who has stood still is no longer in the same cell as those beside it."""

    def is_held(self, handle: int) -> bool:
        return False


class StrikeLimit(Relay):
    """Closes a client at its 300th malformed packet (O-1)."""

    STRIKES = 300

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.strikes: WeakKeyDictionary[Client, int] = WeakKeyDictionary()

    def is_strike(self, rejection: Rejected) -> bool:
        return isinstance(rejection, Malformed)

    def on_rejected(self, client: Client, rejection: Rejected) -> None:
        super().on_rejected(client, rejection)
        if not client.closed and self.is_strike(rejection):
            self.strikes[client] = self.strikes.get(client, 0) + 1
            if self.strikes[client] >= self.STRIKES:
                self.end_session(client, "too_many_errors")


@fault("SES-13", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class StateRejectionsCountAsStrikes(StrikeLimit):
    """Counts every rejection as a strike. An honest player is closed after 300 hits, over the whole
    session, on targets that had gone or were out of range."""

    def is_strike(self, rejection: Rejected) -> bool:
        return True


class MessagePool(Relay):
    """Holds each packet in a message from a fixed pool for as long as it is being handled."""

    POOL_SIZE = 512

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.messages: list[Packet] = [{} for _ in range(self.POOL_SIZE)]

    def give_back(self, message: Packet) -> None:
        message.clear()
        self.messages.append(message)

    def abandon(self, message: Packet) -> None:
        self.give_back(message)

    def on_packet(self, client: Client, packet: Packet) -> None:
        if not self.messages:
            raise Rejected("out of messages")
        message = self.messages.pop()
        message.update(packet)
        try:
            super().on_packet(client, message)
        except Rejected:
            self.abandon(message)
            raise
        self.give_back(message)


@fault("FRM-9", waits=True, origin=Origin.SECOND_PRODUCTION_SET)
class RejectionLeaksPooledMessage(MessagePool):
    """Returns early on a rejection without giving the message back. After 512 rejected packets, from
    anyone, the pool is empty and no client is served."""

    def abandon(self, message: Packet) -> None:
        pass
