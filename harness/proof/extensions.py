"""The extensions: legal relays pass, and those that lack one or have a fault in one fail."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from proof.suite import Report, python_relay, relaycheck
from proof.trials import Trial, judge_legal
from pyrelay.extensions.faults import EXTENSION_FAULTS
from pyrelay.extensions.switches import EXTENSION_SWITCHES

TOPICS = {"cell-authority": "AUT", "movement-correction": "MOV", "player-state": "PST",
          "checked-combat": "HIT", "game-client": "GAM"}
ALONE = {name: ["player-state", name] if name == "checked-combat" else [name] for name in TOPICS}
CHOICES = {**ALONE, "all": list(TOPICS)}
MOST_SKIPPED = 0.15
# Those of the first seeds whose base switches break no SHOULD.
MIX_SEEDS = [2, 6]


class Legal(NamedTuple):
    choice: str
    options: list[str] | None  # of the Python relay; None for the reference


LEGAL = [*(Legal(choice, None) for choice in CHOICES), *(Legal(choice, []) for choice in CHOICES),
         *(Legal("all", ["--mix", str(seed)]) for seed in MIX_SEEDS)]
BREAKING_SWITCHES = [name for name, switch in EXTENSION_SWITCHES.items() if switch.breaks]


def relay_with(extensions: Sequence[str], *options: str) -> list[str]:
    return python_relay(*(word for name in extensions for word in ("--extension", name)), *options)


def run_under(extensions: Sequence[str], arguments: Sequence[str], command: str = "run") -> Report:
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "relay.profile")
        profile.write_text(f"extensions = {' '.join(extensions)}\n", encoding="utf-8")
        return relaycheck(command, ["--profile", str(profile), *arguments])


def try_legal(legal: Legal) -> Trial:
    extensions = CHOICES[legal.choice]
    target = [] if legal.options is None else relay_with(extensions, *legal.options)
    relay = "the reference" if legal.options is None else " ".join(["the Python relay", *legal.options])
    outcome = run_under(extensions, ["--strict", *target])
    return judge_legal(f"{legal.choice} on {relay}", outcome, set(), MOST_SKIPPED)


def try_lacking(name: str) -> Trial:
    report = run_under(ALONE[name], ["--quick", "--no-shrink", *relay_with(ALONE[name][:-1]), name])
    own = sorted(rule for rule in report.rules("MUST") if rule.startswith(TOPICS[name]))
    problem = None if report.status == 1 and own else "none of its rules is reported"
    return Trial(f"without {name}", problem, " ".join(own), report)


def try_fault(name: str) -> Trial:
    """Parts of the plain run are played first, since one that fails saves playing the whole."""
    rule, extensions = EXTENSION_FAULTS[name].rule, sorted(EXTENSION_FAULTS[name].extensions)
    target = ["--no-shrink", *python_relay("--extension-fault", name)]
    parts: list[list[str]] = [["--quick", rule], [rule], []]
    for part in parts:
        report = run_under(extensions, [*target, *part])
        if report.status == 1:
            break
    problem = None if report.status == 1 else f"{rule} is broken, but the exit status is {report.status}"
    naming = "named" if rule in report.rules() else "not named"
    return Trial(name, problem, f"{rule} is {naming}: {' '.join(sorted(report.rules()))}", report)


def try_broken_should(name: str) -> Trial:
    extension, rule = EXTENSION_SWITCHES[name].extension, str(EXTENSION_SWITCHES[name].breaks)
    report = run_under(ALONE[extension], [*relay_with(ALONE[extension], "--switch", name), extension])
    return judge_legal(name, report, {rule}, most_skipped=1)
