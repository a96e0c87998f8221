"""Reads the list of survivors that have been accounted for."""

from __future__ import annotations

from pathlib import Path

CLASSES = ("equivalent", "unobservable", "open", "tolerance", "undefined", "unstartable")


def read_survivors(subject_name: str) -> dict[str, str]:
    """Each id's class. In the file, an indented "CLASS: reason" accounts for the ids just above it."""
    path = Path(__file__).with_name(f"{subject_name}.survivors")
    classes: dict[str, str] = {}
    waiting: list[str] = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.startswith(" "):
            kind, _, reason = line.strip().partition(": ")
            if kind not in CLASSES or not reason or not waiting:
                raise ValueError(f"{path}:{number}: expected an id, then {'|'.join(CLASSES)}: REASON")
            classes.update(dict.fromkeys(waiting, kind))
            waiting = []
        elif line and not line.startswith("#"):
            waiting.append(line)
    if waiting:
        raise ValueError(f"{path}: no reason is given for {waiting[0]}")
    return classes
