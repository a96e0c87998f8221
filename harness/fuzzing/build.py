"""Builds of the fuzz targets, each in a folder of its own under build-fuzz/."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK = ROOT / "build-fuzz"
CORES = len(os.sched_getaffinity(0))
OWN_PARSER = "own-parser"


class CannotFuzz(Exception):
    pass


@dataclass(frozen=True)
class Target:
    name: str
    program: Path
    seeds: Path


def run_quietly(command: Sequence[str | Path]) -> str:
    ended = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if ended.returncode != 0:
        raise CannotFuzz(f"{command[0]} failed:\n{ended.stdout}{ended.stderr}")
    return ended.stdout


def configure(kind: str, options: Sequence[str]) -> dict[str, Target]:
    """Returns the targets that the build has, the user's own parser aside."""
    folder = WORK / kind
    run_quietly(["cmake", "-S", ROOT, "-B", folder, "-DRELAYCHECK_FUZZ=ON", *options])
    rows = (row.split() for row in (folder / "fuzz" / "targets.txt").read_text().splitlines())
    return {name: target_in(kind, name, seeds) for name, seeds in rows}


def target_in(kind: str, name: str, seeds: str) -> Target:
    return Target(name, WORK / kind / "fuzz" / f"fuzz-{name}", ROOT / "corpus" / "fuzz" / seeds)


def compile_programs(kind: str, names: Sequence[str]) -> None:
    print(f"fuzz: building in {(WORK / kind).relative_to(ROOT)}/", file=sys.stderr)
    run_quietly(["cmake", "--build", WORK / kind, "--parallel", str(CORES), "--target", *names])


def build_tools() -> tuple[Path, Path]:
    """The dictionary, and the mutator as a library for AFL++."""
    configure("tools", [])
    compile_programs("tools", ["fuzz_dictionary", "afl_mutator"])
    folder = WORK / "tools" / "fuzz"
    dictionary = folder / "packets.dict"
    dictionary.write_text("".join(sorted(set(run_quietly([folder / "fuzz_dictionary"]).splitlines(True)))))
    return dictionary, folder / "libafl_mutator.so"
