"""One measurement each: a legal mix, a named fault, or a repeated quick run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from proof.suite import Report, python_relay, quick_scenarios, relaycheck
from pyrelay.faults import FAULTS
from pyrelay.switches import broken_shoulds, mix


@dataclass(frozen=True)
class Trial:
    name: str
    problem: str | None
    remark: str
    report: Report


def judge_legal(name: str, report: Report, shoulds: set[str], most_skipped: float = 0.10) -> Trial:
    problem = None
    if report.rules() != shoulds:
        problem = f"reported {sorted(report.rules())}, where {sorted(shoulds)} are broken"
    elif report.status != 0:
        problem = f"exit status {report.status}"
    elif report.skipped_share >= most_skipped:
        problem = "too many scenarios were skipped"
    remark = f"{report.skipped_share:.1%} skipped; broken: {' '.join(sorted(shoulds)) or 'none'}"
    return Trial(name, problem, remark, report)


def try_mix(seed: int) -> Trial:
    report = relaycheck("run", python_relay("--mix", str(seed)))
    return judge_legal(f"mix {seed}", report, broken_shoulds(mix(seed)))


def try_broken_should(name: str, options: Sequence[str] = ()) -> Trial:
    """One broken SHOULD, on the scenarios of its rule."""
    rules = broken_shoulds([name])
    report = relaycheck("run", [*python_relay("--switch", name), *options, *rules])
    return judge_legal(name, report, rules, most_skipped=1)


def try_fault(name: str, narrow: bool = False, reports: Path | None = None) -> Trial:
    """Runs every quick scenario, or with `narrow` those of the fault's rule; its slow ones if it waits."""
    fault = FAULTS[name]
    selectors = [] if fault.waits else ["--quick"]
    if narrow or fault.waits:
        selectors.append(fault.rule)
    if fault.waits and not narrow:
        selectors += quick_scenarios()
    report = relaycheck("run", ["--strict", "--no-shrink", *python_relay("--fault", name), *selectors],
                        keep_as=reports / f"{name}.json" if reports else None)
    problem = None
    if report.status != 1:
        problem = f"{fault.rule} is broken, but the exit status is {report.status}"
    elif fault.rule not in report.rules():
        problem = f"{fault.rule} is broken, but is not named"
    return Trial(name, problem, " ".join(sorted(report.rules())), report)


def try_quick_run(number: int) -> Trial:
    """Every fifth is on the Python relay, and the others on the reference."""
    target = [] if number % 5 else python_relay()
    return judge_legal(f"run {number}", relaycheck("run", ["--quick", "--strict", *target]), set())
