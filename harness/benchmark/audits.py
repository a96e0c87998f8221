"""Measures `relaycheck audit` on captures of the reference relay. Taking them with tcpdump needs root."""

from __future__ import annotations

import os
import resource
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmark.contenders import CannotMeasure
from proof import bots
from proof.captures import capture

LEAST_OF_TSHARK = 15
MOST_COST_GROWTH = 1.5


def processor_seconds(command: Sequence[str | Path]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if ended.returncode != 0:
        raise CannotMeasure(f"{command[0]} failed:\n{ended.stdout}{ended.stderr}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


class AuditBench:
    def __init__(self, build: Path, scratch: Path, rounds: int) -> None:
        self.program, self.file, self.rounds = build / "relaycheck", scratch / "capture.pcap", rounds

    def speed(self, title: str, command: Sequence[str | Path]) -> float:
        megabytes = self.file.stat().st_size / 1e6
        speed = megabytes / min(processor_seconds([*command, self.file]) for _ in range(self.rounds))
        print(f"  {title:<28}{megabytes:>7.1f} MB{speed:>9.1f} MB/s", flush=True)
        return speed

    def audit(self, title: str, play: Callable[[int], None]) -> float:
        capture([str(self.program), "serve", "--max-players", "64"], self.file, play)
        return self.speed(title, [self.program, "audit"])


def measure_audits(build: Path, scratch: Path, rounds: int) -> dict[str, bool]:
    """Whether each target is met."""
    if os.geteuid() != 0:
        raise CannotMeasure("tcpdump needs root; run it so, or use --only")
    bench = AuditBench(build, scratch, rounds)
    print("\naudit")
    usual = bench.audit("16 players", lambda port: bots.play(port, 16, 40))
    ratio = usual / bench.speed("the same, by tshark", ["tshark", "-q", "-z", "conv,tcp", "-r"])
    print(f"  {'ratio':<28}{ratio:>7.1f}")
    crowd = bench.audit("64 players", lambda port: bots.play(port, 64, 15))
    few = bench.audit("5,000 short visits", lambda port: bots.visit_briefly(port, 5000))
    many = bench.audit("20,000 short visits", lambda port: bots.visit_briefly(port, 20000))
    return {"audit against tshark": ratio >= LEAST_OF_TSHARK,
            "audit of a crowd": usual / crowd <= MOST_COST_GROWTH,
            "audit of short visits": few / many <= MOST_COST_GROWTH}
