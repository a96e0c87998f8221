"""Lists a subject's mutants, under ids that unrelated edits leave alone."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from proof.mutation.c_tokens import Token, definitions
from proof.mutation.operators import Change, changes
from proof.mutation.subjects import Subject

CONTEXT_TOKENS = 4


@dataclass(frozen=True)
class Mutant:
    id: str  # FILE DEFINITION: before [old => new] after
    file: str
    start: int
    end: int
    replacement: str

    def apply(self, source: str) -> str:
        return source[: self.start] + self.replacement + source[self.end:]


def describe(source: str, tokens: list[Token], change: Change) -> str:
    start, end = tokens[change.first].start, tokens[change.last].end
    before = source[tokens[max(change.first - CONTEXT_TOKENS, 0)].start:start]
    after = source[end:tokens[min(change.last + CONTEXT_TOKENS, len(tokens) - 1)].end]
    text = f"{before}[{source[start:end]} => {change.replacement}]{after}"
    return " ".join(text.replace("\\\n", " ").split())


def mutants_of_file(file: str, source: str, unobservable: list[str]) -> Iterator[Mutant]:
    seen: Counter[str] = Counter()
    for name, tokens in definitions(source):
        if any(fnmatchcase(f"{file} {name}", pattern) for pattern in unobservable):
            continue
        for change in changes(tokens):
            label = f"{file} {name}: {describe(source, tokens, change)}"
            seen[label] += 1
            label += f" #{seen[label]}" if seen[label] > 1 else ""
            yield Mutant(label, file, tokens[change.first].start, tokens[change.last].end, change.replacement)


def list_mutants(subject: Subject, reference: Path) -> list[Mutant]:
    unobservable = [pattern for patterns in subject.unobservable.values() for pattern in patterns]
    return [
        mutant
        for file in subject.files_in(reference)
        for mutant in mutants_of_file(file, (reference / file).read_text(), unobservable)
    ]


def shuffled(mutants: Iterable[Mutant], seed: int) -> list[Mutant]:
    """Orders by a hash of the id, so that an edit to the source changes little of a sample."""
    return sorted(mutants, key=lambda mutant: hashlib.sha256(f"{seed} {mutant.id}".encode()).digest())
