"""Scores naming: how often a report's first finding is the rule that the fault breaks."""

from __future__ import annotations

from collections.abc import Mapping

from pyrelay.faults import FAULTS, Origin

WANTED_SHARE = 0.9


def score(first_rules: Mapping[str, str | None]) -> bool:
    """Takes the first rule of each fault's report. Prints the misses and the scores; says if they suffice."""
    hits = {name for name, first in first_rules.items() if first == FAULTS[name].rule}
    for name in sorted(first_rules.keys() - hits):
        print(f"{name}: {FAULTS[name].rule} is broken, but {first_rules[name] or 'nothing'} comes first")
    for origin in Origin:
        if names := {name for name in first_rules if FAULTS[name].origin is origin}:
            print(f"Named first, {origin.value}: {len(names & hits)} of {len(names)}")
    share = len(hits) / len(first_rules)
    print(f"Named first: {len(hits)} of {len(first_rules)} ({share:.1%})", flush=True)
    return share >= WANTED_SHARE
