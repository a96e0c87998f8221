"""The faults that take load, time or a coincidence, and their legal twins, each under a plain run."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from proof.suite import python_relay, relaycheck
from proof.trials import Trial, judge_legal
from pyrelay.faults import FAULTS

# By the module that a fault is filed in.
CASES_OF_KIND = {
    "backpressure": "backpressure", "slow_readers": "backpressure", "full_buffers": "backpressure",
    "wear": "wear", "long_use": "wear", "long_service": "wear",
    "crowds": "crowds", "full_house": "crowds", "many_players": "crowds",
    "long_times": "time", "slow_clocks": "time", "passing_time": "time",
    "two_at_once": "pairs", "coincidences": "pairs", "overlaps": "pairs",
    "same_instant": "instant", "one_turn": "instant", "simultaneous": "instant",
}


def kind_of(name: str) -> str:
    return FAULTS[name].relay.__module__.split(".")[2]


def try_fault(name: str, reports: Path) -> Trial:
    """A part of the run that fails saves playing the whole."""
    rule, target = FAULTS[name].rule, [*python_relay("--fault", name), "--no-shrink"]
    report = relaycheck("run", [*target, CASES_OF_KIND[kind_of(name)]], keep_as=reports / f"{name}.json")
    if report.status != 1:
        report = relaycheck("run", target, keep_as=reports / f"{name}.json")
    problem = None if report.status == 1 else f"{rule} is broken, but the exit status is {report.status}"
    naming = "named" if rule in report.rules() else "not named"
    found = " ".join(sorted(report.rules()))
    return Trial(name, problem, f"{kind_of(name)}; {rule} is {naming}: {found}", report)


def one_for_each_twin(names: Iterable[str]) -> list[str]:
    return list({(FAULTS[name].twin, FAULTS[name].switches): name for name in names}.values())


def try_twin(name: str) -> Trial:
    report = relaycheck("run", python_relay("--fault", name, "--twin"))
    return judge_legal(f"twin of {name}", report, set())
