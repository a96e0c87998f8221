"""Measures `relaycheck explore`: what it finds in faulty relays, and that it finds nothing in legal ones."""

from __future__ import annotations

import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from proof.suite import python_relay, relaycheck
from proof.trials import Trial
from pyrelay.faults import FAULTS
from pyrelay.switches import broken_shoulds, mix

SECONDS = 20
LEGAL_SECONDS = 120
LEGAL_MIXES = 5
WANTED_SHARE = 0.9
WANTED_STEPS = 10


@dataclass(frozen=True)
class Hunt:
    name: str
    problem: str | None
    rule: str = ""
    steps: int = 0
    seconds: float = 0


def hunt(name: str) -> Hunt:
    """Found means written in time, as a script that fails on the faulty relay and passes on a legal one."""
    faulty = python_relay("--fault", name)
    with tempfile.TemporaryDirectory() as folder:
        report = relaycheck("explore", [*faulty, "--seed", "1", "--seconds", str(SECONDS), "--strict",
                                        "--max-findings", "1", "--out", folder])
        scripts = [found for found in report.content.get("findings", []) if found["reproduced"]]
        if not scripts:
            return Hunt(name, "not reproduced" if report.rules() else "not found")
        found = scripts[0]
        problem = None
        if found["written_after"] > SECONDS:
            problem = f"too late; first seen after {found['seen_after']:.1f} s"
        elif relaycheck("run", ["--strict", *faulty, found["file"]]).status != 1:
            problem = "its script does not fail"
        elif relaycheck("run", ["--strict", *python_relay(), found["file"]]).status != 0:
            problem = "its script does not pass on a legal relay"
    return Hunt(name, problem, found["rule"], found["steps"], found["written_after"])


def try_faults(names: list[str], jobs: int) -> bool:
    found = []
    with ThreadPoolExecutor(jobs) as pool:
        for each in pool.map(hunt, names):
            figures = f" as {each.rule}, {each.steps} steps, {each.seconds:.1f} s" if each.rule else ""
            print(f"{each.name} ({FAULTS[each.name].rule}): {each.problem or 'found'}{figures}", flush=True)
            found += [each] if each.problem is None else []
    steps = statistics.median([each.steps for each in found] or [0])
    seconds = statistics.median([each.seconds for each in found] or [0])
    named = sum(each.rule == FAULTS[each.name].rule for each in found)
    print(f"Explored faults: {len(found)} of {len(names)} found, {named} under their own rule; "
          f"the median is {steps:g} steps and {seconds:.1f} s")
    return len(found) >= WANTED_SHARE * len(names) and steps <= WANTED_STEPS


def try_legal(seed: int | None) -> Trial:
    """The reference, or a mix of the Python relay, in which only the SHOULDs that it breaks may be found."""
    target = [] if seed is None else python_relay("--mix", str(seed))
    with tempfile.TemporaryDirectory() as folder:
        report = relaycheck("explore", [*target, "--seconds", str(LEGAL_SECONDS), "--out", folder])
    wrong = report.rules() - broken_shoulds([] if seed is None else mix(seed))
    problem = f"status {report.status}, and {sorted(wrong)}" if wrong or report.status != 0 else None
    remark = f"{report.content.get('sessions')} sessions; found: {' '.join(sorted(report.rules())) or 'none'}"
    return Trial("the reference" if seed is None else f"mix {seed}", problem, remark, report)
