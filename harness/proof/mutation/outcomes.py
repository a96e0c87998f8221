"""Runs the suite against a mutant, and says what became of it."""

from __future__ import annotations

import json
import shlex
import signal
import subprocess
from enum import Enum
from pathlib import Path
from tempfile import TemporaryDirectory

from proof.mutation.mutants import Mutant
from proof.mutation.workshop import Workshop

# A clean run takes about a second. Processor time is what counts, so a busy machine kills no mutant.
PROCESSOR_SECONDS = 15
WALL_SECONDS = 300
CASES_OVER_GNS = 4
MEMORY_KILOBYTES = 2_000_000
LIMITED = f'ulimit -c 0; ulimit -v {MEMORY_KILOBYTES}; ulimit -S -t {PROCESSOR_SECONDS}; exec "$@"'


class Outcome(Enum):
    FINDING = "killed by a finding"
    CRASH = "killed by a crash"
    TIME_OUT = "killed by a time-out"
    NO_VERDICT = "ended without a verdict"
    SURVIVED = "survived"
    SURVIVED_GNS = "killed on the simulated link, but not over GameNetworkingSockets"
    NOT_COMPILED = "did not compile"
    SAME_CODE = "gave the same object code"


KILLED = (Outcome.FINDING, Outcome.CRASH, Outcome.TIME_OUT)
NOT_KILLED = (Outcome.NO_VERDICT, Outcome.SURVIVED, Outcome.SURVIVED_GNS)
UNCOUNTED = (Outcome.NOT_COMPILED, Outcome.SAME_CODE)


def run_suite(program: Path, arguments: tuple[str, ...]) -> Outcome:
    command = ["sh", "-c", LIMITED, "sh", str(program), *arguments]
    try:
        status = subprocess.run(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=WALL_SECONDS
        ).returncode
    except subprocess.TimeoutExpired:
        return Outcome.TIME_OUT
    if status < 0:
        return Outcome.TIME_OUT if status == -signal.SIGXCPU else Outcome.CRASH
    return {0: Outcome.SURVIVED, 1: Outcome.FINDING}.get(status, Outcome.NO_VERDICT)


def try_original(workshop: Workshop) -> Outcome:
    with TemporaryDirectory(dir=workshop.folder) as scratch:
        return run_suite(workshop.link({}, Path(scratch)), workshop.kill_arguments)


def fails_over_gns(workshop: Workshop, mutant: Path, simulated_report: Path) -> bool:
    """Plays the shortest of the cases that failed there, and if those pass, all quick ones."""
    # A crash leaves no report.
    cases = json.loads(simulated_report.read_text())["scenarios"] if simulated_report.exists() else []
    failed = sorted((case["seconds"], case["name"]) for case in cases if case["verdict"] in ("fail", "warn"))
    shortest = [name for _, name in failed[:CASES_OVER_GNS]] or ["basics"]
    serve = shlex.join([str(mutant), "serve", "--transport", "gns"]) + " --port {port}"
    command = [str(workshop.original), "run", "--transport", "gns", "--launch", serve, "--max-players", "16",
               "--strict", "--no-shrink"]
    return any(subprocess.run(command + selection, capture_output=True).returncode == 1
               for selection in (shortest, ["--quick"]))


def try_mutant(workshop: Workshop, mutant: Mutant) -> Outcome:
    with TemporaryDirectory(dir=workshop.folder) as scratch:
        changed = workshop.compile(mutant, Path(scratch))
        if changed is None:
            return Outcome.NOT_COMPILED
        if not changed:
            return Outcome.SAME_CODE
        program = workshop.link(changed, Path(scratch))
        if not (workshop.subject.is_confirmed_over_gns and workshop.has_gns):
            return run_suite(program, workshop.kill_arguments)
        report = Path(scratch) / "report.json"
        outcome = run_suite(program, (*workshop.kill_arguments, "--json", str(report)))
        is_unconfirmed = outcome in KILLED and not fails_over_gns(workshop, program, report)
        return Outcome.SURVIVED_GNS if is_unconfirmed else outcome
