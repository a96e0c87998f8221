"""Plays every scenario against legal but awkward relays, with the program of conformance/tests/orders."""

from __future__ import annotations

import subprocess
from concurrent.futures import ThreadPoolExecutor

from proof.suite import HARNESS, binary

SEEDS = range(1, 201)
SEEDS_WITH_GENERATED_CASES = 20  # those take twenty times as long as the scripts
SCRIPTED_TOPICS = sorted(path.stem for path in (HARNESS.parent / "conformance" / "sessions").iterdir())


def play(seed: int) -> subprocess.CompletedProcess[str]:
    selectors = [] if seed <= SEEDS_WITH_GENERATED_CASES else SCRIPTED_TOPICS
    command = [str(binary().with_name("orders")), str(seed), str(seed), *selectors]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)


def try_seeds(jobs: int) -> bool:
    right = 0
    with ThreadPoolExecutor(jobs) as pool:
        for ended in pool.map(play, SEEDS):
            right += ended.returncode == 0
            print(ended.stdout.partition("\n")[0] if ended.returncode == 0 else ended.stdout, flush=True)
    print(f"Orders: {right} of {len(SEEDS)} right", flush=True)
    return right == len(SEEDS)
