"""Mistakes in cutting the stream into lines, and in writing lines."""
from __future__ import annotations

from ..model import MAX_LINE, Client, Packet
from ..relay import Relay
from .registry import Origin, fault


@fault("FRM-1")
class ReadIsAPacket(Relay):
    """Splits each read into lines and forgets the unfinished one, which works until TCP cuts a packet."""

    def keep_fragment(self, client: Client, fragment: bytes) -> None:
        super().keep_fragment(client, b"")


@fault("FRM-1")
class DecodesEachRead(Relay):
    """Decodes UTF-8 read by read, so a cut inside a character costs the packet."""

    def on_data(self, client: Client, data: bytes) -> None:
        try:
            data.decode()
        except UnicodeDecodeError as error:
            if error.reason == "unexpected end of data":
                data += b"\xff"
        super().on_data(client, data)


@fault("FRM-1")
class HandshakeEatsBuffer(Relay):
    """Reads hello with a reader of its own, and what that one had buffered beyond hello is lost."""

    def on_data(self, client: Client, data: bytes) -> None:
        while not client.active and not client.closed and data:
            line, end, data = data.partition(b"\n")
            super().on_data(client, line + end)
            if client.active and not client.legacy:
                return
        super().on_data(client, data)


@fault("FRM-1")
class SharedReadBuffer(Relay):
    """Keeps the unfinished line in one static buffer for all clients."""

    fragment = b""

    def on_data(self, client: Client, data: bytes) -> None:
        client.inbox = self.fragment
        super().on_data(client, data)
        self.fragment = b"" if client.closed else client.inbox

    def on_leave(self, client: Client) -> None:
        if client.inbox:
            self.fragment = b""
        super().on_leave(client)


@fault("FRM-1")
class SplitsOnUnicodeBreaks(Relay):
    """Uses str.splitlines, which also cuts at U+0085, U+2028 and U+2029 inside a string."""

    def on_line(self, client: Client, line: bytes) -> None:
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\n")
        for piece in line.split(b"\n"):
            super().on_line(client, piece)


@fault("FRM-1", origin=Origin.SECOND_SET)
class FairnessStrandsLines(Relay):
    """Takes 32 lines from a client per wake-up, to be fair, but only new bytes wake it for the rest."""

    LINES_PER_TURN = 32

    def on_data(self, client: Client, data: bytes) -> None:
        buffer = client.inbox + data
        pieces = buffer.split(b"\n", self.LINES_PER_TURN)
        stranded = pieces[-1] if len(pieces) > self.LINES_PER_TURN else b""
        client.inbox = b""
        super().on_data(client, buffer[:len(buffer) - len(stranded)])
        client.inbox += stranded


@fault("FRM-3")
class LimitIsDecimal(Relay):
    """Takes 64 KiB for 64,000 bytes."""

    def is_oversized(self, line: bytes) -> bool:
        return len(line) > 64_000


@fault("FRM-3")
class LimitCountsTerminators(Relay):
    """Fits the line, its LF and a NUL into a 65,536-byte buffer, and so is one byte short."""

    def is_oversized(self, line: bytes) -> bool:
        return len(line) + 2 > MAX_LINE


@fault("FRM-3", origin=Origin.SECOND_SET)
class LimitCountsTheNextLine(Relay):
    """Measures its buffer before cutting it into lines, so the packets behind a long line count too."""

    def on_data(self, client: Client, data: bytes) -> None:
        if self.is_oversized((client.inbox + data).removesuffix(b"\n")):
            self.end_session(client, "line_too_long")
        else:
            super().on_data(client, data)


@fault("FRM-4")
class LimitCountsCharacters(Relay):
    """Measures the line after decoding it."""

    def is_oversized(self, line: bytes) -> bool:
        return len(line) > MAX_LINE and len(line.decode(errors="ignore")) > MAX_LINE


@fault("FRM-4")
class LimitOnFragmentsOnly(Relay):
    """Checks the size of what is left in the buffer, but not of a line that the last read completed."""

    def is_oversized(self, line: bytes) -> bool:
        return False

    def keep_fragment(self, client: Client, fragment: bytes) -> None:
        client.inbox = fragment
        if len(fragment) > MAX_LINE:
            self.on_oversized(client)


@fault("FRM-4", switches=["skip-oversized"])
class OversizedTailIsAPacket(Relay):
    """Empties the buffer when it overflows, and takes the rest of that line for a new one."""

    def on_data(self, client: Client, data: bytes) -> None:
        lines = (client.inbox + data).split(b"\n")
        client.inbox = b""
        tails = [line[len(line) - len(line) % (MAX_LINE + 1):] for line in lines]
        super().on_data(client, b"\n".join(tails))


@fault("FRM-4", switches=["skip-oversized"])
class OversizedHeadIsAPacket(Relay):
    """Truncates a long line to the buffer's size and parses that."""

    def on_data(self, client: Client, data: bytes) -> None:
        lines = (client.inbox + data).split(b"\n")
        client.inbox = b""
        super().on_data(client, b"\n".join(line[:MAX_LINE] for line in lines))


@fault("FRM-4", switches=["skip-oversized"], origin=Origin.SECOND_SET)
class SkippingLastsOneRead(Relay):
    """Clears its skip flag after the next read, LF or not, so a much longer line's tail is a packet."""

    def on_data(self, client: Client, data: bytes) -> None:
        if client.skipping and b"\n" not in data:
            client.skipping = False
        else:
            super().on_data(client, data)


@fault("FRM-5", origin=Origin.SECOND_SET)
class CarriageReturnEndsLine(Relay):
    """Strips CRLF by cutting the line at its first CR, and never sees the text behind that."""

    def decode_text(self, line: bytes) -> str:
        return super().decode_text(line.partition(b"\r")[0])


@fault("FRM-5", origin=Origin.SECOND_SET)
class NulByteEndsLine(Relay):
    """Hands the line to its parser as a C string, which hides a NUL byte and the text behind it."""

    def decode_text(self, line: bytes) -> str:
        return super().decode_text(line.partition(b"\0")[0])


@fault("FRM-7")
class InterleavedWrites(Relay):
    """Two senders' threads write to one socket without a lock, the text and the LF in separate calls.

    This really happened.
    """

    unfinished: dict[Client, Packet] = {}  # the transform whose LF is still to come

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        earlier = self.unfinished.get(recipient)
        if earlier and packet["type"] == "transform" and packet["playerId"] != earlier["playerId"]:
            super().deliver(recipient, packet, line)
            return
        if earlier:
            self.finish(recipient, earlier)
        if packet["type"] == "transform":
            self.unfinished[recipient] = packet
            self.call_at(self.now + 0.002, lambda: self.finish(recipient, packet))
            line = line[:-1]
        super().deliver(recipient, packet, line)

    def finish(self, recipient: Client, packet: Packet) -> None:
        if self.unfinished.get(recipient) is packet:
            del self.unfinished[recipient]
            self.write(recipient, b"\n")


@fault("FRM-7", switches=["forward-unknown"])
class IgnoresShortWrites(Relay):
    """Takes send() to have written everything, though it takes only 16 KiB of a long line."""

    def write(self, client: Client, data: bytes) -> None:
        super().write(client, data[:16384])


@fault("FRM-9")
class ResetKillsTheLoop(Relay):
    """Handles the end of a stream, but not the exception of a reset in mid-line."""

    def on_reset(self, client: Client) -> None:
        if client.inbox:
            raise SystemExit("ConnectionResetError")
        super().on_reset(client)


@fault("FRM-9", origin=Origin.SECOND_SET)
class PooledBufferKeepsFragment(Relay):
    """Recycles read buffers uncleared, so a leaver's unfinished line spoils the next client's first."""

    recycled = b""

    def on_end_of_stream(self, client: Client) -> None:
        self.recycled = client.inbox
        super().on_end_of_stream(client)

    def on_reset(self, client: Client) -> None:
        self.recycled = client.inbox
        super().on_reset(client)

    def on_connect(self, client: Client) -> None:
        client.inbox, self.recycled = self.recycled, b""
        super().on_connect(client)


@fault("FRM-14", switches=["forward-unknown"])
class ForwardedLineOverflows(Relay):
    """Assumes that a line which fitted still fits with playerId and serverTime added."""

    def fits(self, line: bytes) -> bool:
        return True


@fault("FRM-14", switches=["forward-unknown"])
class MeasuresBeforeEscaping(Relay):
    """Measures an outgoing packet as UTF-8, but sends it with everything beyond ASCII escaped."""

    def fits(self, line: bytes) -> bool:
        return super().fits(line) or len(line) - 3 * line.count(b"\\u") <= MAX_LINE


@fault("FRM-14", switches=["forward-unknown"], origin=Origin.SECOND_SET)
class SnapshotsAreNotMeasured(Relay):
    """Measures outgoing lines in its broadcast, which snapshots bypass because each recipient's differs."""

    def send_snapshot(self, recipient: Client, snapshot: Packet) -> None:
        own = {**snapshot, "npcs": [npc for npc in snapshot["npcs"] if self.npc_is_relevant(npc, recipient)]}
        self.deliver(recipient, own, self.encode(own))
