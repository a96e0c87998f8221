"""The table of faults, and the decorator that adds to it."""
from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from ..relay import Relay

FaultyRelay = TypeVar("FaultyRelay", bound=type[Relay])


class Fault(NamedTuple):
    rule: str  # the rule that it breaks
    description: str
    waits: bool  # showing it takes 3 s or more of waiting
    switches: frozenset[str]  # legal switches that it needs; the relay turns them on itself
    module: str  # within this package, such as "combat"
    relay: type[Relay]


FAULTS: dict[str, Fault] = {}


def fault(rule: str, *, waits: bool = False,
          switches: Iterable[str] = ()) -> Callable[[FaultyRelay], FaultyRelay]:
    """Registers a subclass of Relay. `HostNeverChanges` is named host-never-changes."""
    def register(relay: FaultyRelay) -> FaultyRelay:
        name = "".join(f"-{c.lower()}" if c.isupper() else c for c in relay.__name__).lstrip("-")
        if name in FAULTS or not relay.__doc__:
            raise ValueError(f"the fault {name} needs a name of its own and a docstring")
        FAULTS[name] = Fault(rule, " ".join(relay.__doc__.split()), waits, frozenset(switches),
                             relay.__module__.rpartition(".")[2], relay)
        return relay
    return register
