"""Turns the names on the command line into layers and switches. Only the chosen layers are imported."""
from __future__ import annotations

import importlib

from ..relay import Relay
from ..switches import SWITCHES
from .switches import EXTENSION_SWITCHES, IMPLIED, extension_mix

# Each extension's class, from the top layer down. Its module has the extension's name.
LAYERS = {
    "game-client": "GameClient",
    "checked-combat": "CheckedCombat",
    "player-state": "PlayerState",
    "cell-authority": "CellAuthority",
    "movement-correction": "MovementCorrection",
}


class UsageError(Exception):
    """The names are unknown, or don't go together."""


def switches_for(extensions: frozenset[str], given: frozenset[str], seed: int | None) -> frozenset[str]:
    """Checks the names. Returns `given` with what it implies, and with the extensions' mix for `seed`."""
    if unknown := extensions - LAYERS.keys():
        raise UsageError(f"no extension is called {min(unknown)}; there are {', '.join(sorted(LAYERS))}")
    if "checked-combat" in extensions and "player-state" not in extensions:
        raise UsageError("--extension checked-combat needs --extension player-state")
    for name in sorted(given - SWITCHES.keys()):
        if name not in EXTENSION_SWITCHES:
            raise UsageError(f"no switch is called {name}; see --list" + "-extensions" * bool(extensions))
        if EXTENSION_SWITCHES[name].extension not in extensions:
            raise UsageError(f"--switch {name} needs --extension {EXTENSION_SWITCHES[name].extension}")
    switches = given.union(*(IMPLIED.get(name, ()) for name in given))
    return switches if seed is None else switches | extension_mix(seed, extensions)


def extension_layers(extensions: frozenset[str]) -> list[type[Relay]]:
    return [getattr(importlib.import_module(f".{name.replace('-', '_')}", __package__), layer)
            for name, layer in LAYERS.items() if name in extensions]
