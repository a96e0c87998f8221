"""Measures `validate`, `run` and `audit`. Exits 1 if it misses a target, and 2 if it cannot measure."""

from __future__ import annotations

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path

from benchmark.audits import measure_audits
from benchmark.contenders import (
    AJV, BARE_CJSON, VALIDATE, CannotMeasure, Contender, all_contenders, peak_kibibytes)
from benchmark.inputs import transforms, worst_lines
from benchmark.runs import measure_runs

LEAST_OF_CJSON = 0.8
MOST_GROWTH_KIB = 1024
MOST_LINE_MS = 10
WORST_LINE_COPIES = 20
ONE_PACKET = b'{"type":"keepAlive"}\n'


class Bench:
    def __init__(self, build: Path, scratch: Path, rounds: int) -> None:
        self.input = scratch / "input.jsonl"
        self.rounds = rounds
        self.contenders = all_contenders(build, scratch)
        self.start_up = {each.name: min(self.run(each, ONE_PACKET, 1)[0] for _ in range(rounds))
                         for each in self.contenders}

    def write(self, sample: bytes, copies: int) -> Path:
        with self.input.open("wb") as file:
            file.writelines([sample] * copies)
        return self.input

    def run(self, contender: Contender, sample: bytes, copies: int) -> tuple[float, int]:
        return contender.run(self.write(sample, copies), sample.count(b"\n") * copies)

    def speed(self, title: str, sample: bytes) -> bool:
        count = sample.count(b"\n")
        rates = dict.fromkeys(self.start_up, 0.0)
        valid = self.run(self.contenders[0], sample, 1)[1]
        for each in self.contenders * self.rounds:
            copies = math.ceil(each.lines / count)
            seconds, passed = self.run(each, sample, copies)
            if each.name != BARE_CJSON and passed != valid * copies:
                raise CannotMeasure(f"{title}: {each.name} finds {passed} valid lines, not {valid * copies}")
            rates[each.name] = max(rates[each.name], count * copies / (seconds - self.start_up[each.name]))
        print(f"\n{title}: {len(sample) // count} bytes a line; all find {valid:,} of {count:,} valid")
        print(f"  {'':<28}{'lines/s':>12}{'of cJSON':>10}")
        for name, rate in rates.items():
            print(f"  {name:<28}{rate:>12,.0f}{rate / rates[BARE_CJSON]:>10.3f}")
        return rates[VALIDATE] > rates[AJV] and rates[VALIDATE] >= LEAST_OF_CJSON * rates[BARE_CJSON]

    def memory(self, sample: bytes) -> bool:
        print("\nPeak memory of validate")
        peaks = []
        for copies in (1, 200):
            peaks.append(peak_kibibytes(self.contenders[0], self.write(sample, copies)))
            print(f"  {f'a file of {len(sample) * copies / 1e6:.1f} MB':<28}{peaks[-1]:>8,} KiB")
        return peaks[1] - peaks[0] <= MOST_GROWTH_KIB

    def worst_line(self) -> bool:
        print("\nOne line of 64 KiB")
        times = []
        for name, line in worst_lines().items():
            runs = [self.run(self.contenders[0], line, WORST_LINE_COPIES)[0] for _ in range(self.rounds)]
            times.append(1000 * min(runs) / WORST_LINE_COPIES)
            print(f"  {name:<28}{times[-1]:>9.2f} ms")
        return max(times) < MOST_LINE_MS


def read_sample(path: Path) -> bytes:
    """Without the layout that `validate` skips and the others would count as invalid."""
    lines = [line for line in path.read_bytes().removeprefix(b"\xef\xbb\xbf").split(b"\n") if line.strip()]
    if not lines:
        raise CannotMeasure(f"{path} has no packets")
    return b"\n".join(lines) + b"\n"


def measure_validate(files: list[Path], build: Path, scratch: Path, rounds: int) -> dict[str, bool]:
    """Whether each target is met."""
    typical = transforms(rich=False)
    samples = {str(path): read_sample(path) for path in files} or {
        "Typical transforms": typical, "Rich transforms": transforms(rich=True)}
    bench = Bench(build, scratch, rounds)
    met = {f"speed on {title}": bench.speed(title, sample) for title, sample in samples.items()}
    return met | {"flat memory": bench.memory(typical), "the worst line": bench.worst_line()}


def measure(files: list[Path], only: str | None, rounds: int) -> list[str]:
    """Returns the targets that are missed."""
    build = Path(os.environ["BENCH_BUILD"])
    met: dict[str, bool] = {}
    with tempfile.TemporaryDirectory() as scratch:
        if only in (None, "validate"):
            met |= measure_validate(files, build, Path(scratch), rounds)
        if only in (None, "run") and not files:
            met |= measure_runs(build, Path(scratch), rounds)
        if only in (None, "audit") and not files:
            met |= measure_audits(build, Path(scratch), rounds)
    return [target for target in met if not met[target]]


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/bench", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="your own clients' packets")
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many runs counts (default: 3)")
    parser.add_argument("--only", choices=["validate", "run", "audit"], help="measure just this command")
    given = parser.parse_args()
    if given.files and given.only not in (None, "validate"):
        parser.error("files are for validate")
    if given.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        missed = measure(given.files, given.only, given.rounds)
    except (CannotMeasure, OSError) as failure:
        print(f"bench: {failure}", file=sys.stderr)
        return 2
    print(f"\nMissed: {', '.join(missed)}" if missed else "\nEvery target is met.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
