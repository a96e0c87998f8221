"""Benchmarks `audit` on one recorded evening, repeated up to 100 MB and to 1 GB."""

from __future__ import annotations

import json
import subprocess
import tempfile
import time
from pathlib import Path

from proof import bots
from proof.captures import free_port, running
from proof.suite import binary


def record(path: Path, players: int = 16, seconds: float = 8) -> None:
    relay, proxy = free_port(), free_port()
    recorder = ["record", "--listen", f"127.0.0.1:{proxy}", "--connect", f"127.0.0.1:{relay}"]
    recorder += ["--out", str(path)]
    with running([str(binary()), "serve", "--port", str(relay)]), running([str(binary()), *recorder]):
        bots.play(proxy, players, seconds)


def repeat(evening: Path, path: Path, size: int) -> None:
    header, *lines = evening.read_text().splitlines(keepends=True)
    events = [(json.loads(line), line[line.index(',"event"'):]) for line in lines]
    period = events[-1][0]["t"] + 15
    connections = 1 + max(event["c"] for event, _ in events)
    with path.open("w") as out:
        out.write(header)
        for number in range(size // evening.stat().st_size + 1):
            start, first = number * period, number * connections
            out.writelines(f'{{"t":{event["t"] + start:.6f},"c":{event["c"] + first}{rest}'
                           for event, rest in events)


def measure(path: Path) -> tuple[float, float]:
    """Megabytes a second, and the peak of memory in megabytes."""
    began = time.perf_counter()
    ended = subprocess.run(["time", "-f", "%M", binary(), "audit", path], capture_output=True, check=True)
    return path.stat().st_size / 1e6 / (time.perf_counter() - began), int(ended.stderr.split()[-1]) / 1000


def parsing_speed(path: Path) -> float:
    began = time.perf_counter()
    with path.open("rb") as lines:
        for line in lines:
            json.loads(line)
    return path.stat().st_size / 1e6 / (time.perf_counter() - began)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        evening, long_one = Path(folder, "evening.jsonl"), Path(folder, "long.jsonl")
        record(evening)
        baseline = parsing_speed(evening)
        for megabytes in (100, 1000):
            repeat(evening, long_one, megabytes * 1_000_000)
            speed, memory = measure(long_one)
            print(f"audit of {megabytes} MB: {speed:.0f} MB/s, {speed / baseline:.1f} times as fast as "
                  f"Python's json reads the lines alone; {memory:.1f} MB of memory", flush=True)
