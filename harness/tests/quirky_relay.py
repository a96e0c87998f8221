"""The example relay, with faults that only the runner's own tests need."""

import contextlib
import os
import signal
import socket
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from pyrelay.cli import main  # noqa: E402
from pyrelay.faults import FAULTS  # noqa: E402
from pyrelay.faults.registry import fault  # noqa: E402
from pyrelay.relay import Relay  # noqa: E402


@fault("CMB-1")
class OneHitIsChanged(Relay):
    """Adds to the damage of one hit, once in all its lives."""

    def publish_hit(self, sender, target, clean):
        if 33 < clean["damage"] < 34 and not Path("done").exists():
            Path("done").touch()
            clean = {**clean, "damage": clean["damage"] + 1}
        super().publish_hit(sender, target, clean)


@fault("CMB-5")
class TwoFaults(FAULTS["self-hit-passes"].relay, FAULTS["negative-damage-heals"].relay):
    """Two that have nothing to do with each other."""


@fault("INT-3")
class SeesTooFar(Relay):
    """Takes all of a worldspace to be in range."""

    def in_range(self, source, recipient):
        return True


@fault("FRM-7")
class ShortWriteIsWhole(Relay):
    """Forgets what the kernel did not take."""

    def on_connect(self, client):
        client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 65536)
        super().on_connect(client)

    def push(self, client):
        # In pieces, since a kernel mostly takes all of a small write or none of it.
        with contextlib.suppress(OSError):
            while client.outbox:
                del client.outbox[:client.sock.send(client.outbox[:1000])]
        client.outbox.clear()


@fault("FRM-7")
class ShortWriteInFirstLife(ShortWriteIsWhole):
    """The relays that are started after the first have no fault."""

    def __init__(self, settings):
        super().__init__(settings)
        self.is_first = not Path("done").exists()
        Path("done").touch()

    def push(self, client):
        (ShortWriteIsWhole if self.is_first else Relay).push(self, client)


@fault("SES-2")
class WearsOut(Relay):
    """Has a slot for thirty players in all its life."""

    served = 0

    def has_free_slot(self, client):
        self.served += 1
        return self.served <= 30 and super().has_free_slot(client)


@fault("SES-13")
class ClosesAtOne(Relay):
    """Closes a host that says that it is one in the morning."""

    def on_world_state(self, client, packet):
        super().on_world_state(client, packet)
        if packet["gameHour"] == 1:
            self.end_session(client, "bedtime")


@fault("FRM-9")
class CrashesOnTransform(Relay):
    """Exits at any transform."""

    def on_packet(self, client, packet):
        if packet["type"] == "transform":
            os._exit(70)
        super().on_packet(client, packet)


@fault("FRM-9")
class ExitsWhenContinued(Relay):
    """Keeps every rule, but does not get over a pause."""

    def serve_forever(self):
        signal.signal(signal.SIGCONT, lambda *_: os._exit(70))
        super().serve_forever()


@fault("SES-13")
class ClosesThoseReadTogether(Relay):
    """Closes a client if one turn of its loop has already read from three others."""

    def turn(self, listener):
        self.reads = 0
        super().turn(listener)

    def on_data(self, client, data):
        super().on_data(client, data)
        self.reads += 1
        if self.reads > 3:
            self.end_session(client, "crowded")


@fault("FRM-9")
class Hangs(Relay):
    """Never gets past a packet of unknown type."""

    seconds = 600

    def on_unknown_type(self, client, packet):
        time.sleep(self.seconds)


@fault("FRM-9")
class HangsOnTransform(Hangs):
    """Never gets past a transform."""

    on_transform = Hangs.on_unknown_type


@fault("FRM-9")
class HangsOnce(Hangs):
    """Like a relay that the machine has starved: it happens once in all its lives."""

    def on_unknown_type(self, client, packet):
        if not Path("done").exists():
            Path("done").touch()
            super().on_unknown_type(client, packet)


@fault("FRM-9")
class PausesOnce(HangsOnce):
    """Is away for longer than a deadline and a probe, and then carries on."""

    seconds = 6


main()
