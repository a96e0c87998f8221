"""The choices that the message rules leave open, and seeded mixes of them. None breaks a rule."""
from __future__ import annotations

from ..switches import Switch

# A mix draws these in order, so that adding one at the end leaves the rest of every seed's mix as it is.
MESSAGE_SWITCHES = {
    "final-lf": Switch("MSG-1", "end the JSON of each sent message with LF"),
    "counter-near-wrap": Switch("MSG-3", "start each counter three numbers before its wrap"),
    "counter-skips": Switch("MSG-3", "raise each counter in steps of 2 to 1,000"),
    "rejected-uses-number": Switch("MSG-4", "let a packet that another rule rejects use up its number"),
    "close-without-linger": Switch("O-3", "close without waiting for what was sent to arrive"),
    "refuse-without-accepting": Switch("O-3", "refuse an attempt before the library's handshake ends"),
    "full-buffer-drops-unreliable": Switch("O-21", "drop an unreliable packet when the send buffer is full"),
    "no-nagle": Switch("timing", "send each message at once"),
}


def message_mix(seed: int) -> frozenset[str]:
    import random  # here, because most starts of the relay don't need it

    chance = random.Random(f"messages {seed}")
    return frozenset(name for name in MESSAGE_SWITCHES if chance.random() < 0.4)
