"""The programs that are compared, and one measured run of each."""

from __future__ import annotations

import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
CRITERIA = ["--from", "client", "--strict"]
VALIDATE, BARE_CJSON, AJV = "relaycheck validate", "bare cJSON", "Node with ajv"


class CannotMeasure(Exception):
    pass


@dataclass(frozen=True)
class Contender:
    name: str
    command: list[str | Path]
    # How many lines make a run long enough to time.
    lines: int

    def run(self, path: Path, line_count: int) -> tuple[float, int]:
        """Its processor seconds, and how many of the file's lines it passed."""
        before = children_seconds()
        ended = subprocess.run([*self.command, path], capture_output=True, check=False)
        seconds = children_seconds() - before
        if ended.returncode not in ((0, 1) if self.name == VALIDATE else (0,)):
            raise CannotMeasure(f"{self.name} failed:\n{ended.stderr.decode(errors='replace')}")
        if self.name != VALIDATE:
            return seconds, int(ended.stdout)
        faults = (finding for finding in ended.stdout.splitlines() if not finding.endswith(b"(OPEN)"))
        return seconds, line_count - len({fault.split(b": ")[0] for fault in faults})


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def all_contenders(build: Path, scratch: Path) -> list[Contender]:
    """`validate` comes first."""
    schema = scratch / "schema.json"
    schema.write_bytes(subprocess.check_output([build / "relaycheck", "schema", *CRITERIA]))
    python: list[str | Path] = [sys.executable, HERE / "with_python.py"]
    return [
        Contender(VALIDATE, [build / "relaycheck", "validate", *CRITERIA], 300_000),
        Contender(BARE_CJSON, [build / "bare_cjson"], 300_000),
        Contender(AJV, ["node", HERE / "with_ajv.js", schema], 300_000),
        Contender("Python with fastjsonschema", [*python, "fastjsonschema", schema], 40_000),
        Contender("Python with jsonschema", [*python, "jsonschema", schema], 4000),
    ]


def peak_kibibytes(contender: Contender, path: Path) -> int:
    """Through GNU time, since a child of Python starts with Python's peak."""
    command: list[str | Path] = ["time", "--format", "%M", *contender.command, path]
    ended = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    return int(ended.stderr.split()[-1])
