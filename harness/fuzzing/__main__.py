"""Fuzzes the parsers, the judge and the reference relay. Exits 1 on a find, and 2 if it cannot fuzz."""

from __future__ import annotations

import argparse
import hashlib
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzzing.build import CORES, OWN_PARSER, WORK, CannotFuzz, Target, compile_programs, configure, target_in
from fuzzing.corpus import minimise_seeds, report_coverage
from fuzzing.engines import ENGINES, STALL_SECONDS, Engine, Outcome


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="ci/fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="a name, or `packet`; by default, all")
    parser.add_argument("--engine", choices=ENGINES, default="libfuzzer")
    parser.add_argument("--seconds", type=int, default=60, help="in all, shared among the targets")
    parser.add_argument("--jobs", type=int, default=CORES, help="by default, one for each core")
    parser.add_argument("--parser", type=Path, metavar="FILE.c", help="fuzz your own parser against ours")
    parser.add_argument("--cjson", type=Path, metavar="FOLDER", help="build and instrument this cJSON.c")
    parser.add_argument("--keep", action="store_true", help="renew corpus/fuzz from libFuzzer's inputs")
    parser.add_argument("--coverage", action="store_true", help="only report what corpus/fuzz covers")
    given = parser.parse_intermixed_args()
    if given.seconds < 1 or given.jobs < 1:
        parser.error("--seconds and --jobs must be at least 1")
    if given.keep and (given.engine != "libfuzzer" or given.parser or given.targets):
        parser.error("--keep is for a libFuzzer run of all targets")
    return given


def build(engine: Engine, given: argparse.Namespace) -> list[Target]:
    known = configure(engine.name, [
        *engine.cmake_options, "-DRELAYCHECK_SANITIZE=ON",
        f"-DRELAYCHECK_OWN_PARSER={given.parser.resolve() if given.parser else ''}",
        f"-DRELAYCHECK_CJSON_SOURCE={given.cjson.resolve() if given.cjson else ''}"])
    chosen = [target_in(engine.name, OWN_PARSER, "packet")] if given.parser else []
    for wanted in given.targets or ([] if given.parser else known):
        matching = [target for name, target in known.items() if wanted in (name, name.split("-")[0])]
        if not matching:
            raise CannotFuzz(f"there is no target '{wanted}'; there are: {' '.join(known)}")
        chosen += [target for target in matching if target not in chosen]
    compile_programs(engine.name, [target.program.name for target in chosen])
    return chosen


def show_find(engine: Engine, target: Target, find: Path) -> None:
    smaller = find.with_name("minimised")
    engine.minimise(target, find, smaller)
    content = (smaller if smaller.exists() else find).read_bytes()
    kept = WORK / "finds" / f"{target.name}-{hashlib.sha1(content).hexdigest()[:12]}"
    kept.parent.mkdir(exist_ok=True)
    kept.write_bytes(content)
    command = [str(target.program), str(kept)]
    try:
        ended = subprocess.run(command, capture_output=True, timeout=STALL_SECONDS, check=False)
        report = ended.stderr.decode("ascii", "backslashreplace").splitlines()
    except subprocess.TimeoutExpired:
        report = [f"SUMMARY: no end within {STALL_SECONDS} s"]
    print(f"\nFOUND in {target.name}")
    for line in report:
        if any(mark in line for mark in ("property broken", "SUMMARY", "runtime error", "judge: ")):
            print(f"  {ascii(line)[1:-1]}")
    print(f"  input      {content!r}\n  reproduce  {shlex.join(command)}")


def fuzz(given: argparse.Namespace) -> int:
    engine = ENGINES[given.engine]()
    targets = build(engine, given)
    # Every core has work until the end: the first targets run again to fill the last round.
    rounds = -(-len(targets) // given.jobs)
    runs = [targets[i % len(targets)] for i in range(rounds * given.jobs)]
    seconds = max(1, given.seconds // rounds)
    print(f"fuzz: {len(runs)} runs of {seconds} s, {given.jobs} at a time", file=sys.stderr)
    with ThreadPoolExecutor(given.jobs) as pool:
        outcomes = list(pool.map(engine.fuzz, runs, [seconds] * len(runs), range(len(runs))))

    print(f"{'target':<24}{'executions':>12}{'a second':>10}{'edges':>8}{'finds':>7}")
    finds: dict[Target, Path] = {}
    for target in targets:
        own: list[Outcome] = [outcome for run, outcome in zip(runs, outcomes) if run == target]
        executions = sum(outcome.executions for outcome in own)
        found = [find for outcome in own for find in outcome.finds]
        speed = "-" if found else executions // (seconds * len(own))
        edges = max(outcome.edges for outcome in own)
        print(f"{target.name:<24}{executions:>12}{speed:>10}{edges:>8}{len(found):>7}")
        if found:
            finds[target] = found[0]
    for target, find in finds.items():
        show_find(engine, target, find)
    if given.keep and not finds:
        minimise_seeds(targets)
    return 1 if finds else 0


def main() -> int:
    given = parse_arguments()
    try:
        if given.coverage:
            report_coverage()
            return 0
        return fuzz(given)
    except CannotFuzz as failure:
        print(f"fuzz: {failure}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
