"""The table of the extensions' faults, and the decorator that adds to it."""
from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from ...relay import Relay
from ..selection import LAYERS

FaultyRelay = TypeVar("FaultyRelay", bound=type[Relay])


class ExtensionFault(NamedTuple):
    rule: str  # the rule that it breaks
    description: str
    extensions: frozenset[str]  # those whose layers it derives from
    switches: frozenset[str]  # legal switches that it needs; the relay turns them on itself
    relay: type[Relay]


EXTENSION_FAULTS: dict[str, ExtensionFault] = {}


def extension_fault(rule: str, *, switches: Iterable[str] = ()) -> Callable[[FaultyRelay], FaultyRelay]:
    """Registers a subclass of an extension's layer. `OwnerNeverChanges` is named owner-never-changes."""
    def register(relay: FaultyRelay) -> FaultyRelay:
        name = re.sub("(?<=.)(?=[A-Z])", "-", relay.__name__).lower()
        if name in EXTENSION_FAULTS or not relay.__doc__:
            raise ValueError(f"the fault {name} needs a name of its own and a docstring")
        bases = {base.__name__ for base in relay.__mro__}
        extensions = frozenset(extension for extension, layer in LAYERS.items() if layer in bases)
        description = " ".join(relay.__doc__.split())
        EXTENSION_FAULTS[name] = ExtensionFault(rule, description, extensions, frozenset(switches), relay)
        return relay
    return register
