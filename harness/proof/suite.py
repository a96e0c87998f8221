"""Runs relaycheck against the Python relay."""

from __future__ import annotations

import functools
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HARNESS = Path(__file__).resolve().parents[1]
CAPACITY = "16"


def binary() -> Path:
    return Path(os.environ.get("RELAYCHECK", HARNESS.parent / "build" / "relaycheck")).resolve()


def python_relay_command(*options: str) -> list[str]:
    return [sys.executable, "-S", str(HARNESS / "example_relay.py"), "--max-players", CAPACITY, *options]


def python_relay(*options: str) -> list[str]:
    """The options of relaycheck that make the Python relay its target."""
    command = python_relay_command(*options)
    return ["--max-players", CAPACITY, "--launch", shlex.join(command) + " --port {port}"]


@dataclass(frozen=True)
class Report:
    status: int
    output: str
    content: dict[str, Any]

    def rules(self, level: str | None = None) -> set[str]:
        findings = self.content.get("findings", [])
        return {finding["rule"] for finding in findings if level in (None, finding["level"])}

    @property
    def first_rule(self) -> str | None:
        return next((finding["rule"] for finding in self.content.get("findings", [])), None)

    @property
    def skipped_share(self) -> float:
        verdicts = [scenario["verdict"] for scenario in self.content.get("scenarios", [])]
        return verdicts.count("skip") / len(verdicts) if verdicts else 1.0


def relaycheck(command: str, arguments: Sequence[str], keep_as: Path | None = None) -> Report:
    with tempfile.TemporaryDirectory() as folder:
        path = keep_as or Path(folder, "report.json")
        path.unlink(missing_ok=True)
        ended = subprocess.run(
            [str(binary()), command, "--json", str(path), *arguments],
            capture_output=True, text=True, errors="replace", check=False,
        )
        written = path.read_text(encoding="utf-8") if path.exists() else ""
    return Report(ended.returncode, ended.stdout + ended.stderr, json.loads(written or "{}"))


@functools.cache
def quick_scenarios() -> list[str]:
    listed = subprocess.run([str(binary()), "list", "--json"], capture_output=True, check=True).stdout
    return [scenario["name"] for scenario in json.loads(listed) if not scenario["slow"]]
