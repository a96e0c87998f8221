"""Fails if source files of the product use each other in a circle. It reads the symbols of a finished build.

Usage: call_circles.py BUILD FOLDER...
"""

from __future__ import annotations

import json
import shlex
import subprocess
import sys
from pathlib import Path

# For each file, the files whose symbols it uses, each with one of those symbols.
Uses = dict[Path, dict[Path, str]]


def objects_of(build: Path, folders: list[Path]) -> dict[Path, Path]:
    """The object of each source file in the folders, tests aside."""
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_text(encoding="utf-8")):
        source = Path(entry["directory"], entry["file"]).resolve()
        if any(source.is_relative_to(top) and not source.is_relative_to(top / "tests") for top in folders):
            words = shlex.split(entry["command"])
            objects[source] = Path(entry["directory"], words[words.index("-o") + 1])
    return objects


def symbols(objects: dict[Path, Path], which: str) -> list[tuple[Path, str]]:
    """Each global symbol that `which` picks, with its source file."""
    sources = {str(compiled): source for source, compiled in objects.items()}
    command = ["nm", "--portability", "--print-file-name", "--extern-only", which, *sources]
    listed = subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout
    rows = (line.rpartition(": ") for line in listed.splitlines())
    return [(sources[compiled], symbol.split()[0]) for compiled, _, symbol in rows]


def uses_of(objects: dict[Path, Path]) -> Uses:
    homes = {name: source for source, name in symbols(objects, "--defined-only")}
    uses: Uses = {source: {} for source in objects}
    for source, name in symbols(objects, "--undefined-only"):
        if name in homes:
            uses[source][homes[name]] = name
    return uses


def reached_from(start: Path, uses: Uses) -> set[Path]:
    reached: set[Path] = set()
    waiting = [start]
    while waiting:
        new = uses[waiting.pop()].keys() - reached
        reached |= new
        waiting += new
    return reached


def circles_in(uses: Uses) -> list[list[Path]]:
    """The largest groups of files in which each leads to every other."""
    reach = {source: reached_from(source, uses) for source in uses}
    groups = {frozenset(other for other in reach[source] if source in reach[other]) for source in uses}
    return sorted(sorted(group) for group in groups if group)


def main(arguments: list[str]) -> int:
    folders = [Path(name).resolve() for name in arguments[1:]]
    objects = objects_of(Path(arguments[0]), folders) if folders else {}
    if not objects:
        print(f"no source file to check\n{__doc__}", file=sys.stderr)
        return 2
    uses = uses_of(objects)
    circles = circles_in(uses)
    for circle in circles:
        print(f"These files use each other in a circle, in {circle[0].parent}:")
        for source in circle:
            used = (f"{other.name} ({uses[source][other]})" for other in circle if other in uses[source])
            print(f"  {source.name} uses {', '.join(used)}")
    return 1 if circles else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
