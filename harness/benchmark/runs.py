"""Measures `relaycheck run` by the clock, on the Python relay."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmark.contenders import CannotMeasure
from proof.suite import CAPACITY, python_relay, python_relay_command, relaycheck

MOST_TICK_RATIO = 2.5
MOST_WHOLE_SECONDS = 180


def timed_run(title: str, arguments: Sequence[str]) -> float:
    began = time.monotonic()
    report = relaycheck("run", arguments)
    seconds = time.monotonic() - began
    if report.status != 0:
        raise CannotMeasure(f"{title}: the run did not pass:\n{report.output}")
    cases = report.content["scenarios"]
    shared = sum("stand_in" in case for case in cases)
    skipped = sum(case["verdict"] == "skip" for case in cases)
    counts = f"{len(cases):,} cases: {shared} in a shared wait, {skipped} skipped"
    print(f"  {title:<28}{seconds:>9.1f} s   {counts}", flush=True)
    return seconds


@contextlib.contextmanager
def running_relay() -> Iterator[str]:
    """Yields its HOST:PORT. The runner itself waits for it to listen."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with subprocess.Popen(python_relay_command("--port", str(port))) as relay:
        try:
            yield f"127.0.0.1:{port}"
        finally:
            relay.terminate()


def tick_ratio(rounds: int) -> float:
    print("\nrun --quick")
    plain, ticking = [], []
    for _ in range(rounds):
        plain.append(timed_run("no tick", ["--quick", *python_relay()]))
        ticking.append(timed_run("a 20 Hz tick", ["--quick", *python_relay("--switch", "tick")]))
    ratio = min(ticking) / min(plain)
    print(f"  {'ratio of the best':<28}{ratio:>9.2f}")
    return ratio


def measure_runs(build: Path, scratch: Path, rounds: int) -> dict[str, bool]:
    """Whether each target is met."""
    # A relay is compiled once, and not at each start.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.update(RELAYCHECK=str(build / "relaycheck"), PYTHONPYCACHEPREFIX=str(scratch / "bytecode"))
    met = {"--quick on a tick": tick_ratio(rounds) <= MOST_TICK_RATIO}
    print("\nThe whole run")
    timed_run("--launch", python_relay())
    met["--jobs 2"] = timed_run("--launch, --jobs 2", ["--jobs", "2", *python_relay()]) < MOST_WHOLE_SECONDS
    with running_relay() as endpoint:
        seconds = timed_run("--connect", ["--max-players", CAPACITY, "--connect", endpoint])
    return met | {"--connect": seconds < MOST_WHOLE_SECONDS}
