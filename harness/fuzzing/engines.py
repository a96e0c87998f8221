"""The two fuzzing engines, behind one interface."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from fuzzing.build import WORK, CannotFuzz, Target, build_tools

LONGEST_INPUT = 4096
STALL_SECONDS = 10
# Stack traces come from running a find again, so fuzzing need not pay for them at every allocation.
QUICK_ASAN = "malloc_context_size=0:quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1"


@dataclass(frozen=True)
class Outcome:
    executions: int
    edges: int
    finds: list[Path]


class Engine(Protocol):
    name: str
    cmake_options: Sequence[str]

    def fuzz(self, target: Target, seconds: int, instance: int) -> Outcome: ...

    def minimise(self, target: Target, find: Path, smaller: Path) -> None: ...


def run_logged(command: Sequence[str | Path], log: Path, **variables: str) -> int:
    with log.open("wb") as out:
        environment = {**os.environ, **variables}
        return subprocess.run(command, stdout=out, stderr=out, env=environment, check=False).returncode


def fresh_folder(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def last_number(pattern: str, text: str) -> int:
    return int(([0] + re.findall(pattern, text))[-1])


def grown_corpus(target: Target) -> Path:
    """What libFuzzer has added to the seeds; it is kept from run to run."""
    folder = WORK / "corpus" / target.seeds.name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


class LibFuzzer:
    name = "libfuzzer"
    cmake_options: Sequence[str] = [
        "-DCMAKE_C_COMPILER=clang", "-DRELAYCHECK_FUZZ_ENGINE=-fsanitize=fuzzer",
        "-DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,stack-depth"]

    def __init__(self) -> None:
        self.dictionary, _ = build_tools()

    def fuzz(self, target: Target, seconds: int, instance: int) -> Outcome:
        folder = fresh_folder(WORK / "runs" / self.name / f"{target.name}-{instance}")
        log = folder / "log"
        status = run_logged([target.program, f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUT}",
                             f"-timeout={STALL_SECONDS}", f"-dict={self.dictionary}", "-print_final_stats=1",
                             "-entropic_scale_per_exec_time=1", f"-artifact_prefix={folder}/find-",
                             grown_corpus(target), target.seeds], log, ASAN_OPTIONS=QUICK_ASAN)
        text = log.read_text(errors="replace")
        finds = [find for find in folder.glob("find-*") if "slow-unit" not in find.name]
        if status != 0 and not finds:
            raise CannotFuzz(f"{target.name} ended with status {status}:\n{text[-2000:]}")
        executions = last_number(r"number_of_executed_units: (\d+)", text)
        return Outcome(executions, last_number(r" cov: (\d+)", text), finds)

    def minimise(self, target: Target, find: Path, smaller: Path) -> None:
        run_logged([target.program, "-minimize_crash=1", "-max_total_time=2", f"-timeout={STALL_SECONDS}",
                    f"-exact_artifact_path={smaller}", find], find.with_name("minimise.log"))


def afl_length_limit() -> list[str]:
    """The options that keep inputs to LONGEST_INPUT. An older afl-fuzz has none, and makes longer ones."""
    usage = subprocess.run(["afl-fuzz", "-h"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    return ["-G", str(LONGEST_INPUT)] if re.search(rb"^\s*-G\s", usage.stdout, re.MULTILINE) else []


class Afl:
    name = "afl"
    cmake_options: Sequence[str] = [
        "-DCMAKE_C_COMPILER=afl-clang-fast", "-DRELAYCHECK_FUZZ_ENGINE=-fsanitize=fuzzer",
        "-DRELAYCHECK_FUZZ_MUTATOR=OFF"]
    SETTINGS = {"AFL_NO_UI": "1", "AFL_NO_AFFINITY": "1", "AFL_SKIP_CPUFREQ": "1", "AFL_FAST_CAL": "1",
                "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1", "AFL_DISABLE_TRIM": "1",
                "AFL_BENCH_UNTIL_CRASH": "1", "AFL_HANG_TMOUT": str(STALL_SECONDS * 1000),
                "ASAN_OPTIONS": f"abort_on_error=1:symbolize=0:detect_leaks=0:{QUICK_ASAN}",
                "UBSAN_OPTIONS": "abort_on_error=1:symbolize=0"}

    def __init__(self) -> None:
        self.dictionary, self.mutator = build_tools()

    def fuzz(self, target: Target, seconds: int, instance: int) -> Outcome:
        folder = fresh_folder(WORK / "runs" / self.name / f"{target.name}-{instance}")
        log = folder / "log"
        # AFL++ passes over a seed that crashes, and that would hide a regression.
        seeds = sorted(target.seeds.iterdir())
        if run_logged([target.program, *seeds], log, **self.SETTINGS) != 0:
            crashing = (seed for seed in seeds if run_logged([target.program, seed], log, **self.SETTINGS))
            return Outcome(0, 0, [Path(shutil.copy(next(crashing), folder / "find"))])
        run_logged(["afl-fuzz", "-i", target.seeds, "-o", folder, "-x", self.dictionary, "-V", str(seconds),
                    "-t", "1000", *afl_length_limit(), "--", target.program],
                   log, AFL_CUSTOM_MUTATOR_LIBRARY=str(self.mutator), **self.SETTINGS)
        stats = folder / "default" / "fuzzer_stats"
        if not stats.exists():
            raise CannotFuzz(f"afl-fuzz failed on {target.name}:\n{log.read_text(errors='replace')[-999:]}")
        text = stats.read_text()
        finds = sorted([*folder.glob("default/crashes/id*"), *folder.glob("default/hangs/id*")])
        executions = last_number(r"execs_done +: (\d+)", text)
        return Outcome(executions, last_number(r"edges_found +: (\d+)", text), finds)

    def minimise(self, target: Target, find: Path, smaller: Path) -> None:
        run_logged(["afl-tmin", "-i", find, "-o", smaller, "--", target.program],
                   find.with_name("minimise.log"), **self.SETTINGS)


ENGINES: dict[str, Callable[[], Engine]] = {"libfuzzer": LibFuzzer, "afl": Afl}
