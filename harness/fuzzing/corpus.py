"""The seeds: how much of the reference they cover, and keeping them few."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Sequence

from fuzzing.build import ROOT, WORK, CannotFuzz, Target, compile_programs, configure, run_quietly
from fuzzing.engines import fresh_folder, grown_corpus, run_logged


def report_coverage() -> None:
    flags = "-DCMAKE_C_FLAGS=-fprofile-instr-generate -fcoverage-mapping"
    targets = configure("coverage", ["-DCMAKE_C_COMPILER=clang", "-DCMAKE_BUILD_TYPE=None", flags]).values()
    compile_programs("coverage", ["fuzz_targets"])
    folder = fresh_folder(WORK / "coverage" / "profiles")
    for target in targets:
        log, profile = folder / "log", f"{folder}/{target.name}.raw"
        if run_logged([target.program, target.seeds], log, LLVM_PROFILE_FILE=profile) != 0:
            raise CannotFuzz(f"a seed of {target.name} fails:\n{log.read_text(errors='replace')[-2000:]}")
    run_quietly(["llvm-profdata", "merge", "-o", folder / "all", *folder.glob("*.raw")])
    first, *others = (str(target.program) for target in targets)
    subject = [f"-instr-profile={folder / 'all'}", first, *(f"-object={other}" for other in others),
               str(ROOT / "reference")]
    html = WORK / "coverage" / "html"
    run_quietly(["llvm-cov", "show", "-format=html", "-show-branches=count", f"-output-dir={html}", *subject])
    totals = json.loads(run_quietly(["llvm-cov", "export", "-summary-only", *subject]))["data"][0]["totals"]
    for kind in ("lines", "branches"):
        print(f"reference/: {totals[kind]['percent']:.1f}% of {totals[kind]['count']} {kind}")
    print(f"report: {html / 'index.html'}")


def minimise_seeds(targets: Sequence[Target]) -> None:
    """Replaces the seeds by the fewest inputs that reach every edge. Named ones stay."""
    # Of the targets that share seeds, the first takes any line.
    for target in {target.seeds: target for target in reversed(targets)}.values():
        for seed in target.seeds.iterdir():
            if re.fullmatch("[0-9a-f]{40}", seed.name):
                shutil.move(seed, grown_corpus(target) / seed.name)
        run_quietly([target.program, "-set_cover_merge=1", "-use_counters=0", target.seeds,
                     grown_corpus(target)])
