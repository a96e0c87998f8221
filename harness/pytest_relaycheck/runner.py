"""Calls the relaycheck program."""

from __future__ import annotations

import json
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .report import read_report
from .settings import Settings


class CannotTest(Exception):
    """The program reached no verdict. The message is its own."""


@dataclass(frozen=True)
class Case:
    command: str  # that plays it
    selector: str  # that picks it on the command line
    name: str  # in the report
    rules: dict[str, str]  # the level of each
    slow: bool


class Runner:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def rule_ids(self) -> list[str]:
        page = self._output("explain", "--markdown", *self.settings.profile)
        return re.findall(r"^\| ([A-Z]+-\d+) \| \w+ \|", page, re.MULTILINE)

    def built_in_cases(self) -> list[Case]:
        return [Case("run", name, name, rules, slow) for name, rules, slow in self._list()]

    def script_cases(self, path: Path) -> dict[str, Case]:
        """By their names within the file. The only case of a file may have none."""
        script = self._operand(path)
        cases = {}
        for name, rules, slow in self._list(script):
            part = name.removeprefix(script.removesuffix(".session")).removeprefix("/")
            cases[part] = Case("run", f"{script}:{part}" if part else script, name, rules, slow)
        return cases

    def capture_case(self, path: Path) -> Case:
        """Reads the whole capture, so that a bad one fails now and does not take its batch with it."""
        capture = self._operand(path)
        with tempfile.TemporaryDirectory() as folder:
            script = os.path.join(folder, "replay.session")
            self._output("replay", *self.settings.arguments, "--script", script, capture)
            [(_, rules, slow)] = self._list(script)
        return Case("replay", capture, capture, rules, slow)

    def play(self, command: str, options: list[str], selectors: list[str], report: Path) -> None:
        """Leaves a JUnit report, which is the one with a block for every finding, or none at all."""
        draft = report.with_suffix(".draft")
        if command == "run":
            # The names of all cases are longer than a command line may be on Windows.
            listed = report.with_suffix(".selectors")
            listed.write_bytes(b"\n".join(map(os.fsencode, selectors)))
            selectors = ["--selectors", str(listed)]
        ended = self._call(command, *self.settings.arguments, "--junit", str(draft), *options, *selectors)
        # The status does not tell: it is 2 both for a relay that never came up and for nothing but skips.
        if ended.returncode not in (0, 1, 2) or read_report(draft) is None:
            raise failure_of(ended)
        draft.replace(report)

    def _operand(self, path: Path) -> str:
        """The leading dot sets it apart from options and from the names of built-in scenarios."""
        return "./" + os.path.relpath(path.parent.resolve() / path.name, self.settings.folder.resolve())

    def _list(self, *selectors: str) -> list[tuple[str, dict[str, str], bool]]:
        options = [*self.settings.profile, *self.settings.transport]
        listed = json.loads(self._output("list", "--json", *options, *selectors))
        return [(entry["name"], dict(zip(entry["rules"], entry["levels"])), entry["slow"])
                for entry in listed]

    def _output(self, *arguments: str) -> str:
        ended = self._call(*arguments)
        if ended.returncode != 0:
            raise failure_of(ended)
        return ended.stdout

    def _call(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [self.settings.binary, *arguments]
        try:
            process = subprocess.Popen(
                command, cwd=self.settings.folder, encoding="utf-8", errors="backslashreplace",
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise CannotTest(f"cannot start relaycheck: {error}") from None
        try:
            stdout, stderr = process.communicate()
        except BaseException:
            # Unlike the kill of subprocess.run, this lets it end the relays that it launched.
            process.terminate()
            process.communicate()
            raise
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def failure_of(ended: subprocess.CompletedProcess[str]) -> CannotTest:
    return CannotTest(ended.stderr.strip() or f"{ended.args[0]} ended with status {ended.returncode}")
