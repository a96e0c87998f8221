"""Shows the verdict both ways: every broken relay is caught, and no legal one fails."""

from __future__ import annotations

import argparse
import multiprocessing
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from proof import audit_speed, exploring, extensions, mutation, naming, orders, production, shrinking
from proof.captures import FAULTY, LEGAL, try_capture
from proof.suite import HARNESS
from proof.trials import Trial, try_broken_should, try_fault, try_mix, try_quick_run
from pyrelay.extensions.faults import EXTENSION_FAULTS
from pyrelay.faults import FAULTS
from pyrelay.switches import SWITCHES

Subject = TypeVar("Subject")
BUSY_LOOPS = 2
# The first few, and others whose mixes keep only the newest packet, stall or activate too readily.
SEEDS = [1, 2, 3, 4, 5, 6, 7, 8, 13, 21, 45, 82, 95, 96]
PARTS = ["mixes", "broken-shoulds", "faults", "production-faults", "twins", "mutants", "flakes", "captures",
         "shrinking", "audit-speed", "explore-faults", "explore-legal", "orders", "extensions",
         "extension-faults"]
FORMER_NAMES = {"lapses": "broken-shoulds"}
FAULT_REPORTS = HARNESS.parent / "build" / "fault-reports"


def spin() -> None:
    parent = multiprocessing.parent_process()
    while parent is not None and parent.is_alive():
        sum(range(1_000_000))


@contextmanager
def busy_machine() -> Iterator[None]:
    loops = [multiprocessing.Process(target=spin, daemon=True) for _ in range(BUSY_LOOPS)]
    for loop in loops:
        loop.start()
    try:
        yield
    finally:
        for loop in loops:
            loop.terminate()


def measure(title: str, attempt: Callable[[Subject], Trial], subjects: Iterable[Subject], jobs: int) -> bool:
    right = total = 0
    with ThreadPoolExecutor(jobs) as pool:
        for trial in pool.map(attempt, subjects):
            total += 1
            right += trial.problem is None
            print(f"{trial.name}: {trial.problem or 'right'} ({trial.remark})", flush=True)
            if trial.problem is not None:
                print(trial.report.output, flush=True)
    print(f"{title}: {right} of {total} right", flush=True)
    return right == total


def measure_faults(names: list[str], narrow: bool, jobs: int) -> bool:
    first_rules = {}

    def attempt(name: str) -> Trial:
        trial = try_fault(name, narrow, FAULT_REPORTS)
        first_rules[name] = trial.report.first_rule
        return trial

    # Those that wait go first, so that their waiting overlaps the others' work.
    caught = measure("Faults", attempt, sorted(names, key=lambda name: not FAULTS[name].waits), jobs)
    # Naming a rule among its own scenarios shows little, so a narrow run has no score.
    return (narrow or naming.score(first_rules)) and caught


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/prove", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default, all")
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS, help="of the mixes")
    parser.add_argument("--faults", nargs="+", choices=FAULTS, default=list(FAULTS), metavar="NAME")
    parser.add_argument("--narrow", action="store_true", help="run only the scenarios of a fault's rule")
    parser.add_argument("--runs", type=int, default=100, help="quick runs in a row, beside busy loops")
    parser.add_argument("--jobs", type=int, default=multiprocessing.cpu_count() + 1, help="runs at once")
    given = parser.parse_args()
    chosen = [FORMER_NAMES.get(part, part) for part in given.parts] or PARTS
    if unknown := set(chosen) - set(PARTS):
        parser.error(f"there is no part '{unknown.pop()}'")

    long_faults = [name for name in given.faults if FAULTS[name].origin.has_twins]
    short_faults = [name for name in given.faults if name not in long_faults]
    FAULT_REPORTS.mkdir(parents=True, exist_ok=True)
    held = True
    if "mixes" in chosen:
        held &= measure("Legal mixes", try_mix, given.seeds, given.jobs)
    if "broken-shoulds" in chosen:
        switches = [name for name, switch in SWITCHES.items() if switch.breaks]
        held &= measure("Broken SHOULDs", try_broken_should, switches, given.jobs)
    if "faults" in chosen:
        held &= measure_faults(short_faults, given.narrow, given.jobs)
    if "production-faults" in chosen:
        held &= measure("Production faults", lambda name: production.try_fault(name, FAULT_REPORTS),
                        long_faults, given.jobs)
    if "twins" in chosen:
        twins = production.one_for_each_twin(long_faults)
        held &= measure("Legal twins", production.try_twin, twins, given.jobs)
    if "mutants" in chosen:
        held &= mutation.main([]) == 0
    if "flakes" in chosen:
        with busy_machine():
            held &= measure("Quick runs on a busy machine", try_quick_run, range(given.runs), 1)
    if "captures" in chosen:
        held &= measure("Captures", try_capture, [*LEGAL, *FAULTY], given.jobs)
    if "shrinking" in chosen:
        held &= measure("Shrunk captures", shrinking.try_shrinking, shrinking.FAULTS, given.jobs)
    if "audit-speed" in chosen:
        audit_speed.main()
    if "explore-faults" in chosen:
        held &= exploring.try_faults([name for name in short_faults if not FAULTS[name].waits], given.jobs)
    if "explore-legal" in chosen:
        targets = [None, *given.seeds[:exploring.LEGAL_MIXES]]
        held &= measure("Legal relays explored", exploring.try_legal, targets, given.jobs)
    if "orders" in chosen:
        held &= orders.try_seeds(given.jobs)
    if "extensions" in chosen:
        held &= measure("Legal relays with extensions", extensions.try_legal, extensions.LEGAL, given.jobs)
        held &= measure("Relays that lack one", extensions.try_lacking, extensions.TOPICS, given.jobs)
        held &= measure("Their broken SHOULDs", extensions.try_broken_should, extensions.BREAKING_SWITCHES,
                        given.jobs)
    if "extension-faults" in chosen:
        held &= measure("Faults in extensions", extensions.try_fault, EXTENSION_FAULTS, given.jobs)
    return 0 if held else 1


if __name__ == "__main__":
    sys.exit(main())
