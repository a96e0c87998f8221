"""Plays all the selected cases of a command at once, when the first of them is asked for.

xdist's workers all collect the same items. They share a folder and a lock, so one of them plays the batch,
the others read its report, and no two runners ever meet on a relay.
"""

from __future__ import annotations

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .report import Report, Result, read_report
from .runner import CannotTest, Case, Runner


class Batches:
    def __init__(self, runner: Runner, folder: Path) -> None:
        self.selected: list[Case] = []
        self._runner = runner
        self._folder = folder
        self._reports: dict[str, Report] = {}

    def result_of(self, case: Case) -> Result | None:
        """Once a batch has raised CannotTest, nothing more is played, and every case left raises it too."""
        if case.command not in self._reports:
            with self._locked():
                self._reports[case.command] = self._report_of(case.command)
        return self._reports[case.command].results.get(case.name)

    def first_to_report_error(self, test: str) -> str:
        """The test that called this first, in any worker."""
        claim = self._folder / "reporter"
        with self._locked():
            if not claim.exists():
                claim.write_text(test, "utf-8")
            return claim.read_text("utf-8")

    def notes(self) -> list[str]:
        reports = filter(None, map(read_report, sorted(self._folder.glob("*.xml"))))
        return list(dict.fromkeys(note for report in reports for note in report.notes))

    def _report_of(self, command: str) -> Report:
        path, error = self._folder / f"{command}.xml", self._folder / "error"
        if not path.exists() and not error.exists():
            selectors = [case.selector for case in self.selected if case.command == command]
            try:
                self._runner.play(command, list(dict.fromkeys(selectors)), path)
            except CannotTest as problem:
                error.write_text(str(problem), "utf-8")
        report = read_report(path)
        if report is None:
            raise CannotTest(error.read_text("utf-8"))
        return report

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with open(self._folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
