"""The extensions' switches, and seeded mixes of them. No switch breaks a MUST."""
from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from ..switches import broken_shoulds, mix


class ExtensionSwitch(NamedTuple):
    extension: str
    description: str
    breaks: str | None = None  # the SHOULD that it breaks


# A mix draws in this order, so a new switch goes at the end of its extension's list.
_LEGAL = {
    "cell-authority": [
        ("repeat-authority", "repeat each area's npcAuthority to its clients four times a second"),
        ("authority-on-join", "tell a client that becomes active of every owned area"),
        ("authority-on-every-transform", "answer each accepted transform with its area's npcAuthority"),
        ("entry-told-to-all", "repeat npcAuthority to every active client when one enters an area"),
        ("authority-before-disconnect", "send npcAuthority before disconnect and worldStateHost"),
        ("authority-amid-disconnect", "send npcAuthority between disconnect and worldStateHost"),
        ("authority-after-transform", "send npcAuthority after the transform that causes it"),
        ("new-area-first", "announce the area that a client enters before the one that it leaves"),
        ("terse-authority", "send npcAuthority with unpadded lower-case FormIDs and no serverTime"),
        ("no-snapshots-without-scope", "send no snapshots to a client with no scope"),
        ("stray-entry-rejects", "reject a snapshot for an entry outside its area"),
        ("forget-empty-areas", "forget the oldest empty area once 2,048 are remembered"),
    ],
    "movement-correction": [
        ("refuse-far-places", "refuse a place beyond 393,216 on any axis"),
        ("far-place-closes", "refuse such a place and close its sender"),
        ("wild-move-closes", "close a client for a normal move of over four times the allowance"),
        ("terse-corrections", "correct with unpadded lower-case FormIDs, no reason and no serverTime"),
        ("drop-movement-type", "forward transforms without movementType, unless game-client needs it"),
        ("first-jump-counts", "count a session's first transform toward MOV-3, if it is of such a type"),
        ("return-restarts-gap", "start the 0.25 s anew when a client goes back to the cell just left"),
        ("jump-forgets-left-cell", "grant no free way back after a move under MOV-3"),
    ],
    "player-state": [
        ("skip-unchanged-state", "leave out a value that has not changed"),
        ("hold-state", "hold values for 0.3 s, and send only the latest"),
        ("split-state", "send each member in a packet of its own"),
        ("split-actions", "send each action in a packet of its own"),
        ("merge-state", "add the sender's other latest values to each packet"),
        ("hide-names", "never send characterName"),
        ("replace-names", "replace characterName with one made of the id"),
        ("names-stay-near", "send characterName to relevant peers alone, and never as catch-up"),
        ("flat-appearance", "drop the lists and objects within appearance"),
        ("empty-appearance", "drop every member of appearance"),
        ("repeat-state-on-move", "repeat the others' latest values to a client that changes cell"),
        ("skip-empty-actions", "leave out an empty actionEvents"),
        ("drop-repeated-actions", "leave out an action that repeats one lately forwarded"),
        ("items-as-spelled", "forward the FormIDs of equippedItems as they were spelled"),
        ("player-state-activates", "let a well-formed playerState activate a pending connection"),
    ],
    "checked-combat": [
        ("drop-attack-sequence", "forward hits without attackSequence"),
        ("cap-damage", "lower damage to 75"),
        ("hit-rate-30", "forward 30 hits in any second, instead of 45"),
        ("hit-rate-60", "forward 60 hits in any second, instead of 45"),
        ("hit-bucket", "meter hits by a token bucket of 30"),
        ("missed-hit-uses-action", "count a hit rejected under HIT-2 to HIT-5 toward its action's number"),
    ],
    "game-client": [
        ("fill-game-members", "fill in absent movement members with their defaults"),
        ("drop-mistyped-game-members", "drop a member of GAM-1 that is of the wrong kind"),
        ("transforms-keep-state", "keep the four members of playerState in transforms, with that too"),
        ("server-version-in-welcome", "put serverProtocolVersion in welcome too"),
    ],
}

_BREAKING_SHOULDS = [
    ("cell-authority", "AUT-7", "epochs-step-by-two", "add 2 to the epoch at each change, the first too"),
    ("cell-authority", "AUT-8", "stale-snapshot-catch-up", "repeat snapshots of earlier epochs as catch-up"),
    ("movement-correction", "MOV-6", "unknown-movement-is-normal", "take any other movementType as normal"),
    ("player-state", "PST-4", "appearance-stays-near", "send appearance as actions are sent"),
    ("player-state", "PST-5", "unbounded-state", "accept lists and strings of four times the table's size"),
    ("checked-combat", "HIT-5", "unmetered-hits", "forward hits at any rate"),
]

EXTENSION_SWITCHES: dict[str, ExtensionSwitch] = {
    **{name: ExtensionSwitch(extension, description)
       for extension, rows in _LEGAL.items() for name, description in rows},
    **{name: ExtensionSwitch(extension, description, rule)
       for extension, rule, name, description in _BREAKING_SHOULDS},
}

# A switch, and the base switches without which it would not show.
IMPLIED = {"stale-snapshot-catch-up": {"catch-up-npcs", "catch-up-on-move"}}

# A switch, and the earlier switches or broken base SHOULDs that contradict it, hide it or are hidden by it.
_CLASHES = {
    "authority-amid-disconnect": {"authority-before-disconnect"},
    "refuse-far-places": {"TRN-7"},
    "far-place-closes": {"TRN-7", "refuse-far-places"},
    "replace-names": {"hide-names"},
    "names-stay-near": {"hide-names"},
    "empty-appearance": {"flat-appearance"},
    "hit-rate-60": {"hit-rate-30"},
    "hit-bucket": {"hit-rate-30", "hit-rate-60"},
}


def extension_mix(seed: int, extensions: Iterable[str]) -> frozenset[str]:
    """Open choices at random. Each extension's share is the same whichever others are named."""
    import random  # here, because most starts of the relay don't need it

    broken = broken_shoulds(mix(seed))
    chosen: set[str] = set()
    for extension in extensions:
        chance = random.Random(f"{extension} {seed}")
        for name, _ in _LEGAL[extension]:
            if chance.random() < 0.4 and (chosen | broken).isdisjoint(_CLASHES.get(name, ())):
                chosen.add(name)
    return frozenset(chosen)
