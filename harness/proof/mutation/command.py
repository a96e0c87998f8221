"""Mutates a copy of the reference, and runs the scenarios or the client vectors against each mutant."""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

from proof.mutation.mutants import Mutant, list_mutants, shuffled
from proof.mutation.outcomes import KILLED, NOT_KILLED, UNCOUNTED, Outcome, try_mutant, try_original
from proof.mutation.subjects import SUBJECTS, Subject
from proof.mutation.survivors import read_survivors
from proof.mutation.workshop import BuildError, Workshop

PROJECT = Path(__file__).resolve().parents[3]


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m proof.mutation", description=__doc__)
    parser.add_argument("--subject", choices=SUBJECTS, help="by default, each in turn")
    parser.add_argument("--sample", type=int, default=350, metavar="N", help="mutants that count (350)")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="survivors are listed for seed 1")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, metavar="N", help="runs at once")
    parser.add_argument("--only", nargs="+", default=[], metavar="ID", help="ids, or parts of ids")
    parser.add_argument("--source", type=Path, default=PROJECT, metavar="FOLDER", help="another checkout")
    given = parser.parse_args(argv)
    if given.sample < 1 or given.jobs < 1:
        parser.error("--sample and --jobs must be 1 or more")
    if given.only and not given.subject:
        parser.error("--only needs --subject")
    return given


def choose(mutants: list[Mutant], parts: list[str]) -> list[Mutant]:
    for part in parts:
        if not any(part in mutant.id for mutant in mutants):
            raise ValueError(f"no mutant's id contains '{part}'")
    return [mutant for mutant in mutants if not parts or any(part in mutant.id for part in parts)]


def try_sample(workshop: Workshop, mutants: list[Mutant], size: int, jobs: int) -> dict[str, Outcome]:
    """Tries mutants in their order until `size` of them have counted."""
    outcomes: dict[str, Outcome] = {}
    untried = iter(mutants)
    with ThreadPoolExecutor(jobs) as pool:
        while batch := list(islice(untried, size)):
            for mutant, outcome in zip(batch, pool.map(partial(try_mutant, workshop), batch)):
                print(f"{outcome.value}: {mutant.id}", flush=True)
                outcomes[mutant.id] = outcome
                size -= outcome not in UNCOUNTED
    return outcomes


def print_score(outcomes: dict[str, Outcome], accounted: dict[str, str]) -> None:
    tally = Counter(outcomes.values())
    classes = Counter(accounted.get(name, "unaccounted") for name in outcomes if outcomes[name] in NOT_KILLED)
    for outcome in Outcome:
        print(f"{tally[outcome]:5} {outcome.value}")
    for kind, count in sorted(classes.items()):
        print(f"{count:5} of those not killed: {kind}")
    killed = sum(tally[outcome] for outcome in KILLED)
    counted = len(outcomes) - sum(tally[outcome] for outcome in UNCOUNTED)
    must_fail = killed + classes["unstartable"] + classes["unaccounted"]
    for title, total in ("Raw score", counted), ("Of those that break a rule", must_fail):
        if total > 0:
            print(f"{title}: {killed} of {total} killed ({killed / total:.1%})")


def note_needless_entries(outcomes: dict[str, Outcome], listed: dict[str, str],
                          mutants: list[Mutant]) -> None:
    existing = {mutant.id for mutant in mutants}
    for name in listed:
        if name not in existing or outcomes.get(name, Outcome.SURVIVED) not in NOT_KILLED:
            print(f"listed, but no survivor: {name}")


def check_accounts(outcomes: dict[str, Outcome], accounted: dict[str, str]) -> bool:
    """Whether every mutant was killed or is accounted for."""
    unaccounted = [name for name in outcomes if outcomes[name] in NOT_KILLED and name not in accounted]
    for name in unaccounted:
        print(f"UNACCOUNTED: {name}")
    return not unaccounted


def measure(subject: Subject, given: argparse.Namespace) -> bool:
    shared = read_survivors(subject.shares_survivors_of) if subject.shares_survivors_of else {}
    listed = read_survivors(subject.name)
    accounted = shared | listed
    workshop = Workshop(given.source, PROJECT / "build-mutation" / subject.name, subject, given.jobs)
    if try_original(workshop) is not Outcome.SURVIVED:
        raise BuildError(f"the unmutated {subject.name} does not pass, so a kill would prove nothing")
    mutants = list_mutants(subject, workshop.reference)
    print(f"The {subject.name} has {len(mutants)} mutants.")
    if subject.is_confirmed_over_gns and not workshop.has_gns:
        print("GameNetworkingSockets was not found, so they are tried on the simulated link alone.")
    if subject.unobservable:
        print("Not mutated:", *subject.unobservable, sep="\n  ")
    chosen = shuffled(choose(mutants, given.only), given.seed)
    outcomes = try_sample(workshop, chosen, given.sample, given.jobs)
    note_needless_entries(outcomes, listed, mutants)
    held = check_accounts(outcomes, accounted)
    print_score(outcomes, accounted)
    return held


def main(argv: list[str]) -> int:
    """0 if every survivor is accounted for, 1 if not, and 2 if nothing could be measured."""
    given = parse_arguments(argv)
    names = [given.subject] if given.subject else list(SUBJECTS)
    try:
        held = [measure(SUBJECTS[name], given) for name in names]
        return 0 if all(held) else 1
    except (BuildError, OSError, ValueError) as error:
        print(f"mutation: {error}", file=sys.stderr)
        return 2
