"""The relay's switches, and seeded mixes of them. No switch breaks a MUST."""
from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


class Switch(NamedTuple):
    rule: str  # the row that it concerns; "timing" if there is none
    description: str
    breaks: str | None = None  # the SHOULD that it breaks


# Choices that the rules leave to the relay.
_LEGAL = [
    ("O-1", "reject-notice", "answer a rejected packet with a notice"),
    ("O-1", "reject-closes", "close the sender of a malformed packet"),
    ("O-2", "skip-oversized", "skip an oversized line instead of closing"),
    ("O-2", "reject-65536", "take a line of exactly 65,536 bytes as oversized"),
    ("O-3", "no-session-ended", "close without sessionEnded"),
    ("O-3", "odd-end-codes", "send sessionEnded with unusual codes and no reason"),
    ("O-3", "close-with-reset", "close with a reset"),
    ("O-4", "descending-ids", "number players downward from 4,294,967,295"),
    ("O-4", "scattered-ids", "number players in no order, over all 32 bits"),
    ("O-4", "reuse-ids", "hand out the id that was freed last"),
    ("O-5", "no-host-is-null", "name the host as null while there is none"),
    ("O-5", "no-host-is-zero", "name the host as 0 while there is none"),
    ("O-6", "forward-unknown", "forward unknown members"),
    ("O-6", "fill-defaults", "fill in absent optional members"),
    ("O-7", "catch-up-transforms", "send a newcomer the latest transforms"),
    ("O-7", "catch-up-npcs", "send a newcomer the latest snapshot"),
    ("O-7", "catch-up-world", "send a newcomer the latest worldState"),
    ("O-7", "catch-up-on-move", "repeat the chosen catch-up on a change of cell or worldspace"),
    ("O-7", "catch-up-outlives-host", "keep the chosen catch-up after its host has left"),
    ("O-8", "repeat-host", "repeat worldStateHost whenever a player joins or leaves"),
    ("O-8", "host-to-pending", "send worldStateHost to pending connections too"),
    ("O-8", "host-before-disconnect", "send worldStateHost before disconnect"),
    ("O-9", "ready-for-legacy", "send sessionReady to a legacy client"),
    ("O-9", "ready-on-every-hello", "answer an active client's hello"),
    ("O-10", "only-transform-activates", "let no gameplay packet but a transform activate"),
    ("O-11", "full-leaves-pending", "leave a connection pending when full"),
    ("O-12", "sliding-window", "meter by sliding window"),
    ("O-12", "token-bucket", "meter by token bucket"),
    ("O-12", "defer-excess", "read the excess later instead of dropping it"),
    ("O-13", "skip-empty-snapshots", "send no snapshot that has no relevant entry"),
    ("O-13", "drop-bad-entries", "drop a bad entry and keep the snapshot"),
    ("O-14", "drop-bad-weather", "drop a bad weatherFormId and keep the packet"),
    ("O-14", "drop-bad-time-sync", "drop a bad timeSync and keep the packet"),
    ("O-14", "drop-bad-client-time", "drop a bad clientTime and keep the packet"),
    ("O-14", "pad-short-weather", "pad a short weatherFormId"),
    ("O-15", "reject-unscoped-hits", "reject a hit whose sender has no scope"),
    ("O-15", "missed-hit-uses-sequence", "let a hit rejected for its target use up its sequence"),
    ("O-15", "big-jump-is-old", "take a sequence jump of 2^31 or more as old"),
    ("O-16", "accept-repeated-names", "accept repeated member names; the last wins"),
    ("O-16", "accept-bom", "accept a byte-order mark"),
    ("O-16", "accept-lone-surrogates", "accept a lone surrogate escape"),
    ("O-16", "accept-nul-escapes", "accept an escaped NUL"),
    ("O-16", "accept-deep-nesting", "accept nesting deeper than 32"),
    ("O-16", "accept-overflow", "accept a number that overflows in an unknown member"),
    ("O-16", "accept-long-numbers", "accept a number of over 63 characters in an unknown member"),
    ("O-16", "accept-null-optionals", "take null for an optional member as absent"),
    ("O-17", "zero-is-a-worldspace", "take a worldspaceId of zero as a worldspace"),
    ("O-18", "extra-packets", "send a packet of another type after welcome and four times a second"),
    ("O-19", "rejected-is-activity", "let a rejected packet restart the idle time"),
    ("O-20", "vague-legacy-scope", "take a legacy transform without worldspaceId as relevant to everyone"),
    ("O-21", "backlog-drops", "drop what a client that has stopped reading is owed"),
    ("O-21", "backlog-grows", "go on buffering for a client that has stopped reading"),
    ("O-22", "free-hello", "don't count hello toward the rate"),
    ("O-22", "free-empty-lines", "don't count empty lines toward the rate"),
    ("O-22", "free-rejected-lines", "don't count rejected lines toward the rate"),
    ("O-22", "free-refused-attempts", "don't count refused attempts toward the connection limit"),
    ("O-22", "close-on-big-burst", "close a client that is more than 200 packets over the rate"),
    ("SES-1", "limit-pending", "refuse connections while 16 are pending"),
    ("SES-7", "disconnect-ends-session", "let a client's disconnect end its own session"),
    ("LIM-7", "mute-floods", "mute a flooding client instead of closing it"),
    ("LIM-10", "fixed-attempt-window", "count connection attempts in fixed windows"),
    ("TRN-9", "clamp-animation", "bring an animation value into range instead of dropping it"),
    ("NPC-4", "truncate-snapshots", "forward the first 64 entries of a longer snapshot"),
]

# A mix draws these last, so that adding one leaves the rest of every seed's mix as it is.
_FURTHER_LEGAL = [
    ("O-23", "operator-sets-world", "send serverWorldState to a client that joins as host"),
]

_TIMING = [
    ("tick", "queue by type and flush at 20 Hz"),
    ("odd-writes", "write in odd pieces"),
    ("jitter", "delay output by 5 to 40 ms, in order on each connection"),
]

_BREAKING_SHOULDS = [
    ("FRM-10", "accept-bad-utf8", "accept invalid UTF-8"),
    ("FRM-10", "accept-raw-controls", "accept raw control characters in a string"),
    ("FRM-10", "accept-leading-zeros", "accept 01"),
    ("FRM-10", "accept-bare-point", "accept 1."),
    ("FRM-10", "accept-trailing-commas", "accept trailing commas"),
    ("FRM-10", "accept-comments", "accept /* comments */"),
    ("FRM-11", "reject-crlf", "reject a line that ends in CRLF"),
    ("FRM-11", "empty-line-closes", "close the sender of an empty line"),
    ("FRM-12", "take-last-fragment", "take a last fragment without LF for a packet"),
    ("FRM-13", "forward-unknown-types", "forward packets of unknown type"),
    ("FRM-13", "unknown-type-closes", "close the sender of an unknown type"),
    ("FRM-15", "shared-writer", "hold all output for up to 4 s behind a client that does not read"),
    ("SES-8", "accept-missing-version", "accept hello without a version"),
    ("SES-8", "accept-string-version", 'accept hello with the version "2"'),
    ("SES-8", "accept-other-versions", "accept hello with any integer version"),
    ("SES-8", "keep-alive-activates", "let keepAlive activate"),
    ("SES-8", "unknown-type-activates", "let an unknown type activate"),
    ("SES-9", "swallow-first-transform", "don't forward the transform that activates"),
    ("SES-10", "transforms-to-pending", "send transforms to pending connections"),
    ("SES-10", "world-state-to-pending", "send worldState to pending connections"),
    ("SES-11", "no-disconnect", "never send disconnect"),
    ("SES-11", "disconnect-for-pending", "send disconnect when a pending connection leaves"),
    ("SES-12", "hello-resets-scope", "forget the scope on a second hello"),
    ("SES-12", "hello-resets-sequence", "forget the combat sequence on a second hello"),
    ("LIM-11", "keep-alive-is-no-activity", "don't let keepAlive restart the idle time"),
    ("LIM-11", "forward-keep-alive", "forward keepAlive"),
    ("TRN-7", "wide-bounds", "bound positions at 1e20"),
    ("TRN-7", "narrow-bounds", "bound positions at 1,000,000"),
    ("TRN-7", "exclusive-bounds", "reject a position of exactly 10,000,000"),
    ("TRN-8", "reject-short-form-ids", "reject FormIDs of fewer than 8 digits"),
    ("TRN-8", "accept-long-form-ids", "accept FormIDs with extra leading zeros"),
    ("TRN-8", "accept-numeric-form-ids", "accept FormIDs given as numbers"),
    ("TRN-8", "accept-loose-form-ids", "accept 0x, +, spaces, underscores and other scripts' digits"),
    ("TRN-8", "lower-case-form-ids", "forward FormIDs in lower case"),
    ("TRN-8", "unpadded-form-ids", "forward short FormIDs unpadded"),
    ("TRN-9", "unbounded-animation", "forward animation values that are out of range"),
    ("TRN-9", "bad-animation-rejects", "reject a transform for a bad animation value"),
    ("TRN-10", "newest-only", "tick, keeping only the newest transform per sender and recipient"),
    ("TRN-10", "newest-snapshot-only", "tick, keeping only the newest snapshot per sender and recipient"),
    ("HST-8", "welcome-hides-host", "leave the host out of welcome"),
    ("WLD-8", "no-server-time", "forward packets without serverTime"),
    ("WLD-8", "server-time-in-ms", "stamp forwarded packets in milliseconds"),
    ("WLD-8", "no-client-time", "drop the clientTime of worldState"),
    ("WLD-9", "accept-negative-days", "accept gameDaysPassed below 0"),
    ("WLD-9", "accept-huge-days", "accept gameDaysPassed above 10,000,000"),
    ("NPC-4", "small-snapshots", "accept only 63 entries"),
    ("NPC-4", "big-snapshots", "forward up to 256 entries"),
    ("NPC-4", "accept-zero-source", "forward entries whose sourceFormId is zero"),
    ("NPC-5", "npcs-follow-host", "judge every entry by where the host is"),
    ("NPC-5", "npcs-need-host", "send an entry only where the host is relevant too"),
    ("CMB-8", "sequence-must-be-int", "reject a sequence of 3.0"),
    ("CMB-8", "version-must-be-int", "reject a protocolVersion of 2.0"),
    ("CMB-8", "accept-zero-sequence", "accept a first sequence of 0"),
    ("CMB-8", "accept-huge-sequence", "accept a sequence of over 32 bits"),
    ("CMB-8", "accept-zero-damage", "accept damage of 0"),
    ("CMB-8", "accept-huge-damage", "accept damage of over 10,000"),
    ("CMB-8", "drop-bad-weapon", "forward a hit without its bad weaponFormId"),
    ("CMB-8", "malformed-hit-uses-sequence", "let a malformed hit use up its sequence"),
]

SWITCHES: dict[str, Switch] = {
    **{name: Switch(rule, description) for rule, name, description in _LEGAL + _FURTHER_LEGAL},
    **{name: Switch("timing", description) for name, description in _TIMING},
    **{name: Switch(rule, description, breaks=rule) for rule, name, description in _BREAKING_SHOULDS},
}

# The switches that need `pacing.PacedRelay`.
PACED = frozenset({*(name for name, _ in _TIMING), "newest-only", "newest-snapshot-only"})

# Showing these takes a whole idle timeout, so mixes leave them out.
_TOO_SLOW_TO_MIX = {"keep-alive-is-no-activity"}

# A switch, and the switches or broken SHOULDs that contradict it, hide it or are hidden by it.
_CLASHES = {
    "descending-ids": {"scattered-ids"},
    "no-host-is-null": {"no-host-is-zero"},
    "no-session-ended": {"odd-end-codes"},
    "sliding-window": {"token-bucket"},
    "defer-excess": {"close-on-big-burst"},
    "backlog-drops": {"backlog-grows"},
    "shared-writer": {"backlog-drops", "backlog-grows"},
    "reject-closes": {"malformed-hit-uses-sequence"},
    "big-jump-is-old": {"accept-huge-sequence"},
    "clamp-animation": {"bad-animation-rejects"},
    "catch-up-outlives-host": {"NPC-5"},  # needs a host to judge by
    "catch-up-npcs": {"NPC-5"},  # would be judged by where the host is later
    "unknown-type-closes": {"unknown-type-activates"},
    "version-must-be-int": {"SES-8"},
    "no-disconnect": {"FRM-12", "FRM-15"},
    # A probe that is replaced by the packet after it shows nothing.
    "newest-only": {"FRM-10", "FRM-11", "FRM-12", "FRM-15", "SES-9", "SES-10", "SES-12", "TRN-7", "TRN-8",
                    "TRN-9"},
    "newest-snapshot-only": {"FRM-15", "NPC-4", "NPC-5"},
}


def broken_shoulds(names: Iterable[str]) -> set[str]:
    return {rule for name in names if (rule := SWITCHES[name].breaks)}


def _consistent(names: set[str]) -> bool:
    chosen = names | broken_shoulds(names)
    return all(chosen.isdisjoint(_CLASHES.get(name, ())) for name in names)


def mix(seed: int) -> frozenset[str]:
    """Open choices at random, up to three broken SHOULDs that all show, and timing in a third of mixes."""
    import random  # here, because most starts of the relay don't need it

    chance = random.Random(seed)
    wanted = []
    for rule in chance.sample(sorted(broken_shoulds(SWITCHES)), chance.randint(0, 3)):
        wanted.append(chance.choice([name for broken, name, _ in _BREAKING_SHOULDS
                                     if broken == rule and name not in _TOO_SLOW_TO_MIX]))
    if chance.random() < 0.3:
        wanted += chance.sample([name for name, _ in _TIMING], chance.randint(1, len(_TIMING)))
    wanted += [name for _, name, _ in chance.sample(_LEGAL, len(_LEGAL)) if chance.random() < 0.4]
    wanted += [name for _, name, _ in _FURTHER_LEGAL if chance.random() < 0.4]

    chosen: set[str] = set()
    for name in wanted:
        if _consistent(chosen | {name}):
            chosen.add(name)
    return frozenset(chosen)
