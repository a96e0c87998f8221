"""Cuts each client's stream into lines and holds them to the size and rate limits."""
from __future__ import annotations

from .meters import FixedWindow, Meter, SlidingWindow, TokenBucket
from .model import MAX_LINE, Client
from .transport import Transport


class Framing(Transport):
    RATE = 120
    FLOOD_SECONDS = 2.5  # an excess that lasts this long escalates (LIM-7)
    MUTE_SECONDS = 4.0
    TOLERATED_BURST = 200

    def on_line(self, client: Client, line: bytes) -> None:
        raise NotImplementedError

    def on_data(self, client: Client, data: bytes) -> None:
        buffer, start = client.inbox + data, 0
        while not client.closed and (end := buffer.find(b"\n", start)) >= 0:
            line = buffer[start:end]
            if client.skipping:
                client.skipping = False
            elif self.is_oversized(line):
                self.on_oversized(client)
            elif self.within_rate(client, line):
                self.on_line(client, line)
            elif client.paused:
                client.inbox = buffer[start:]
                return
            start = end + 1
        self.keep_fragment(client, buffer[start:])

    def keep_fragment(self, client: Client, fragment: bytes) -> None:
        """Holds the start of a line until its end arrives, unless it is too long already."""
        if not client.skipping and not client.closed and self.is_oversized(fragment):
            client.skipping = True
            self.on_oversized(client)
        client.inbox = b"" if client.skipping else fragment

    def is_oversized(self, line: bytes) -> bool:
        return len(line) > (MAX_LINE - 1 if "reject-65536" in self.switches else MAX_LINE)

    def on_oversized(self, client: Client) -> None:
        if "skip-oversized" not in self.switches:
            self.end_session(client, "line_too_long")

    def new_meter(self) -> Meter:
        if "sliding-window" in self.switches:
            return SlidingWindow(self.RATE)
        if "token-bucket" in self.switches:
            return TokenBucket(self.RATE)
        return FixedWindow(self.RATE)

    def within_rate(self, client: Client, line: bytes) -> bool:
        if self.now < client.muted_until:
            return False
        if client.meter.take(self.now):
            return True
        self.on_excess(client)
        return False

    def on_excess(self, client: Client) -> None:
        if client.meter.note_excess(self.now) >= self.FLOOD_SECONDS:
            self.escalate(client)
        elif "defer-excess" in self.switches:
            self.pause(client)
        elif "close-on-big-burst" in self.switches and client.meter.excess > self.TOLERATED_BURST:
            self.end_session(client, "rate_limited")

    def escalate(self, client: Client) -> None:
        if "mute-floods" in self.switches:
            client.muted_until = self.now + self.MUTE_SECONDS
        else:
            self.end_session(client, "rate_limited")

    def pause(self, client: Client) -> None:
        """Stops reading for a moment; the line that was over the rate is then tried again."""
        client.paused = True
        self.watch(client)
        self.call_at(self.now + 0.02, lambda: self.resume(client))

    def resume(self, client: Client) -> None:
        client.paused = False
        self.on_data(client, b"")
        self.watch(client)
