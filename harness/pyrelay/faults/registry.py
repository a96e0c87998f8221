"""The table of faults, and the decorator that adds to it."""
from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from typing import NamedTuple, TypeVar

from ..relay import Relay

FaultyRelay = TypeVar("FaultyRelay", bound=type[Relay])


class Origin(Enum):
    """How a fault was thought of. docs/proof.md scores the sets apart."""

    FIRST_SET = "first set"  # to give every relay MUST a fault
    SECOND_SET = "second set"  # from the rules alone, without sight of the scenarios
    STATEFUL_SET = "stateful set"  # likewise, to take several steps to show
    PRODUCTION_SET = "production set"  # likewise, to take load, time or a coincidence; each has a legal twin
    SECOND_PRODUCTION_SET = "second production set"  # the same, written after the suite was tuned on those
    THIRD_PRODUCTION_SET = "third production set"  # the same, written after it was tuned on both
    FOURTH_PRODUCTION_SET = "fourth production set"  # the same, written after it was tuned on all three

    @property
    def has_twins(self) -> bool:
        return self not in (Origin.FIRST_SET, Origin.SECOND_SET, Origin.STATEFUL_SET)


class Fault(NamedTuple):
    rule: str  # the rule that it breaks
    description: str
    waits: bool  # showing it takes 3 s or more of waiting
    switches: frozenset[str]  # legal switches that it needs; the relay turns them on itself
    origin: Origin
    relay: type[Relay]

    @property
    def twin(self) -> type[Relay]:
        """The same design without the mistake: the class that the fault derives from."""
        return self.relay.__bases__[0]


FAULTS: dict[str, Fault] = {}


def fault(rule: str, *, waits: bool = False, switches: Iterable[str] = (),
          origin: Origin = Origin.FIRST_SET) -> Callable[[FaultyRelay], FaultyRelay]:
    """Registers a subclass of Relay. `HostNeverChanges` is named host-never-changes."""
    def register(relay: FaultyRelay) -> FaultyRelay:
        name = "".join(f"-{c.lower()}" if c.isupper() else c for c in relay.__name__).lstrip("-")
        if name in FAULTS or not relay.__doc__:
            raise ValueError(f"the fault {name} needs a name of its own and a docstring")
        FAULTS[name] = Fault(rule, " ".join(relay.__doc__.split()), waits, frozenset(switches), origin, relay)
        return relay
    return register
