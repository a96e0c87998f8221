"""Runs the suite against a mutant, and says what became of it."""

from __future__ import annotations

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
MEMORY_KILOBYTES = 2_000_000
LIMITED = f'ulimit -c 0; ulimit -v {MEMORY_KILOBYTES}; ulimit -S -t {PROCESSOR_SECONDS}; exec "$@"'


class Outcome(Enum):
    FINDING = "killed by a finding"
    CRASH = "killed by a crash"
    TIME_OUT = "killed by a time-out"
    NO_VERDICT = "ended without a verdict"
    SURVIVED = "survived"
    NOT_COMPILED = "did not compile"
    SAME_CODE = "gave the same object code"


KILLED = (Outcome.FINDING, Outcome.CRASH, Outcome.TIME_OUT)
NOT_KILLED = (Outcome.NO_VERDICT, Outcome.SURVIVED)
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


def try_mutant(workshop: Workshop, mutant: Mutant) -> Outcome:
    with TemporaryDirectory(dir=workshop.folder) as scratch:
        changed = workshop.compile(mutant, Path(scratch))
        if changed is None:
            return Outcome.NOT_COMPILED
        if not changed:
            return Outcome.SAME_CODE
        return run_suite(workshop.link(changed, Path(scratch)), workshop.kill_arguments)
