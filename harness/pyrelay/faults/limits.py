"""Mistakes in deadlines, the packet rate and the connection limit."""
from __future__ import annotations

from ..meters import FixedWindow, Meter, TokenBucket
from ..model import GAMEPLAY_TYPES, Client, Packet
from ..relay import Relay
from .registry import Origin, fault


@fault("LIM-1", waits=True)
class BytesExtendHandshake(Relay):
    """Implements the handshake deadline as a read timeout, which each byte restarts."""

    def on_data(self, client: Client, data: bytes) -> None:
        client.opened_at = self.now
        super().on_data(client, data)


@fault("LIM-1", waits=True)
class PendingGetsIdleTimeout(Relay):
    """Has one timeout for all connections, the idle one."""

    def deadline(self, client: Client) -> float:
        return client.heard_at + self.settings.idle_timeout


@fault("LIM-1", waits=True)
class HandshakeTimeoutIsHalved(Relay):
    """Both of its two housekeeping paths age a pending connection, so it is closed in half the time."""

    def deadline(self, client: Client) -> float:
        return super().deadline(client) - (0 if client.active else self.settings.handshake_timeout / 2)


@fault("LIM-1", waits=True, switches=["reuse-ids"], origin=Origin.SECOND_SET)
class HandshakeTimerOutlivesItsId(Relay):
    """Never cancels a leaver's handshake timer, which looks its id up and closes the next holder early."""

    def on_connect(self, client: Client) -> None:
        def expire() -> None:
            holder = self.clients.get(client.id)
            if holder and not holder.active:
                self.end_session(holder, "handshake_timeout")
        super().on_connect(client)
        self.call_at(self.now + self.settings.handshake_timeout, expire)


@fault("LIM-1", waits=True, origin=Origin.SECOND_SET)
class WrongHelloExtendsHandshake(Relay):
    """Restarts the handshake timer at the top of the hello handler, before it looks at the version."""

    def on_hello(self, client: Client, packet: Packet) -> None:
        client.opened_at = self.now
        super().on_hello(client, packet)


@fault("LIM-2", waits=True)
class ReceivingIsActivity(Relay):
    """Uses a socket timeout that writes restart too, as Node's setTimeout does."""

    def write(self, client: Client, data: bytes) -> None:
        client.heard_at = self.now
        super().write(client, data)


@fault("LIM-2", waits=True)
class LegacyKeepsHandshakeTimer(Relay):
    """Cancels the handshake timer in the hello handler only, so a quiet legacy client goes after 10 s."""

    def deadline(self, client: Client) -> float:
        if client.active and client.legacy:
            return client.heard_at + self.settings.handshake_timeout
        return super().deadline(client)


@fault("LIM-3", waits=True)
class OnlyTransformsAreActivity(Relay):
    """Restarts the idle time in the handlers of transform and keepAlive, and forgets the others."""

    def note_activity(self, client: Client, kind: str) -> None:
        if kind in ("transform", "keepAlive"):
            super().note_activity(client, kind)


@fault("LIM-3", waits=True)
class HitsAreNoActivity(Relay):
    """The combat handler returns before the line that restarts the idle time."""

    def note_activity(self, client: Client, kind: str) -> None:
        if kind != "combatHit":
            super().note_activity(client, kind)


@fault("LIM-3", waits=True, origin=Origin.SECOND_SET)
class UnseenTransformIsNoActivity(Relay):
    """Returns early from a transform that nobody is near enough to get, before the idle time restarts."""

    def note_activity(self, client: Client, kind: str) -> None:
        if kind != "transform" or self.transform_audience(client):
            super().note_activity(client, kind)


@fault("LIM-4")
class BucketIsTooSmall(Relay):
    """Refills 120 tokens a second into a bucket that holds only 60."""

    class SmallBucket(TokenBucket):
        def take(self, now: float) -> bool:
            self.tokens = min(60, self.tokens + (now - self.filled_at) * self.rate)
            self.filled_at = now
            return super().take(now)

    def new_meter(self) -> Meter:
        return self.SmallBucket(self.RATE)


@fault("LIM-4", waits=True)
class WindowEndsOnlyInSilence(Relay):
    """Moves the start of the window with every packet, so a steady sender's count is never reset."""

    class CreepingWindow(FixedWindow):
        def take(self, now: float) -> bool:
            allowed = super().take(now)
            if allowed:
                self.started = now
            return allowed

    def new_meter(self) -> Meter:
        return self.CreepingWindow(self.RATE)


@fault("LIM-5")
class RateIsPerType(Relay):
    """Gives each packet type a limiter of its own."""

    meters: dict[tuple[Client, str], Meter] = {}

    def within_rate(self, client: Client, line: bytes) -> bool:
        kind = next((kind for kind in self.handlers if f'"{kind}"'.encode() in line), "")
        client.meter = self.meters.setdefault((client, kind), self.new_meter())
        return super().within_rate(client, line)


@fault("LIM-5")
class RateCountsReads(Relay):
    """Charges the limiter once for each read, however many packets it holds."""

    paid = False

    def on_data(self, client: Client, data: bytes) -> None:
        self.paid = False
        super().on_data(client, data)

    def within_rate(self, client: Client, line: bytes) -> bool:
        self.paid = self.paid or super().within_rate(client, line)
        return self.paid


@fault("LIM-5")
class HitsAreNotMetered(Relay):
    """Exempts combatHit from the rate, because hits must be reliable."""

    def within_rate(self, client: Client, line: bytes) -> bool:
        return b'"combatHit"' in line or super().within_rate(client, line)


@fault("LIM-5", waits=True)
class BucketHasNoBrim(Relay):
    """Never caps its tokens, so a quiet client saves up for a flood."""

    class BottomlessBucket(TokenBucket):
        saved = 0.0

        def take(self, now: float) -> bool:
            if self.filled_at > 0:
                self.saved += max(0.0, self.tokens + (now - self.filled_at) * self.rate - self.rate)
            if super().take(now):
                return True
            if self.saved < 1:
                return False
            self.saved -= 1
            return True

    def new_meter(self) -> Meter:
        return self.BottomlessBucket(self.RATE)


@fault("LIM-5", origin=Origin.SECOND_SET)
class HelloRefillsTheMeter(Relay):
    """Gives a client a fresh limiter with every hello, so that the handshake doesn't count against it."""

    def on_repeated_hello(self, client: Client) -> None:
        client.meter = self.new_meter()
        super().on_repeated_hello(client)


@fault("LIM-6")
class RateIsPerAddress(Relay):
    """Keys the packet limiter by address, like the connection limiter beside it."""

    def on_connect(self, client: Client) -> None:
        for other in self.clients.values():
            if other.address == client.address:
                client.meter = other.meter
        super().on_connect(client)


@fault("LIM-6", origin=Origin.SECOND_SET)
class ReceivingUsesUpTheRate(Relay):
    """Meters the counter that it keeps for statistics, which counts a client's packets in both directions."""

    def deliver(self, recipient: Client, packet: Packet, line: bytes) -> None:
        if packet["type"] in GAMEPLAY_TYPES:
            recipient.meter.take(self.now)
        super().deliver(recipient, packet, line)


@fault("LIM-7", waits=True)
class FloodNeverEscalates(Relay):
    """Drops the excess and does no more."""

    def escalate(self, client: Client) -> None:
        pass


@fault("LIM-8")
class FirstExcessCloses(Relay):
    """Closes a client at its 121st packet in a second."""

    FLOOD_SECONDS = 0.0


@fault("LIM-8", waits=True)
class BurstMutesForLong(Relay):
    """Answers the first excess with a penalty of ten seconds."""

    def on_excess(self, client: Client) -> None:
        client.muted_until = self.now + 10


@fault("LIM-9")
class EighthAttemptRefused(Relay):
    """Records the attempt first and then compares with >=, so only seven get in."""

    def admit_attempt(self, address: str) -> bool:
        return super().admit_attempt(address) and len(self.attempts[address]) < self.settings.attempts


@fault("LIM-9")
class RefusalLocksEveryoneOut(Relay):
    """Keeps the cool-down that follows a refusal in one variable for all addresses."""

    locked_until = 0.0

    def admit_attempt(self, address: str) -> bool:
        if self.now < self.locked_until:
            return False
        admitted = super().admit_attempt(address)
        if not admitted:
            self.locked_until = self.now + 1
        return admitted


@fault("LIM-9", waits=True)
class AttemptsExpireLate(Relay):
    """Leaves the expiry of attempts to a clean-up that keeps them for a minute."""

    def recent_attempts(self, address: str) -> list[float]:
        since = self.now - 6 * self.settings.attempt_window
        return [when for when in self.attempts.get(address, ()) if when >= since]


@fault("LIM-10")
class NinthAttemptAdmitted(Relay):
    """Compares the earlier attempts with > where >= is meant."""

    def admit_attempt(self, address: str) -> bool:
        recent = self.attempts[address] = [*self.recent_attempts(address), self.now]
        return len(recent) - 1 <= self.settings.attempts


@fault("LIM-10")
class LimitsOpenConnections(Relay):
    """Counts an address's open connections, not its attempts."""

    def release(self, client: Client) -> None:
        if client.opened_at in self.attempts.get(client.address, ()):
            self.attempts[client.address].remove(client.opened_at)
        super().release(client)


@fault("LIM-10")
class HelloForgivesAttempts(Relay):
    """Clears an address's attempts after a good handshake, as a login limiter would."""

    def on_hello(self, client: Client, packet: Packet) -> None:
        super().on_hello(client, packet)
        self.attempts.pop(client.address, None)


@fault("LIM-10", origin=Origin.SECOND_SET)
class NewAddressClearsAttempts(Relay):
    """Starts a new address's record by assigning a new table, and so forgets every other address."""

    def admit_attempt(self, address: str) -> bool:
        if address not in self.attempts:
            self.attempts = {address: []}
        return super().admit_attempt(address)
