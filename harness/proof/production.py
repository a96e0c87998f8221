"""The faults that take load, time or a coincidence, and their legal twins, each under a plain run."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from proof.suite import python_relay, relaycheck
from proof.trials import Trial, judge_legal
from pyrelay.faults import FAULTS

# Each set of faults has a module for each kind.
MODULES_OF_KIND = {
    "backpressure": ("backpressure", "slow_readers", "full_buffers", "lagging_clients"),
    "wear": ("wear", "long_use", "long_service", "heavy_use"),
    "crowds": ("crowds", "full_house", "many_players", "busy_map"),
    "time": ("long_times", "slow_clocks", "passing_time", "elapsed_time"),
    "pairs": ("two_at_once", "coincidences", "overlaps", "clashes"),
    "instant": ("same_instant", "one_turn", "simultaneous", "same_turn"),
}


def kind_of(name: str) -> str:
    module = FAULTS[name].relay.__module__.split(".")[2]
    return next(kind for kind, modules in MODULES_OF_KIND.items() if module in modules)


def try_fault(name: str, reports: Path) -> Trial:
    """A part of the run that fails saves playing the whole."""
    rule, target = FAULTS[name].rule, [*python_relay("--fault", name), "--no-shrink"]
    report = relaycheck("run", [*target, kind_of(name)], keep_as=reports / f"{name}.json")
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
