"""Plays all the selected cases of a command at once, when the first of them is asked for.

xdist's workers all collect the same items. They share a folder and a lock, so one of them plays the batch,
the others read its report, and no two runners ever meet on a relay.
"""

from __future__ import annotations

from pathlib import Path

from .known_failures import write_part
from .locking import locked
from .report import NOTHING_PASSED, Report, Result, read_report
from .runner import CannotTest, Case, Runner


class Batches:
    def __init__(self, runner: Runner, folder: Path) -> None:
        self.collected: list[Case] = []
        self.selected: list[Case] = []
        self._runner = runner
        self._folder = folder
        self._reports: dict[str, Report] = {}

    def result_of(self, case: Case) -> Result | None:
        """Once a batch has raised CannotTest, nothing more is played, and every case left raises it too."""
        return self._report_of(case.command).results.get(case.name)

    def other_failures(self) -> list[str]:
        """What fails the run, and is no selected case's result. A batch in which nothing passed does not,
        if a case of another one passed."""
        names = {case.name for case in self.selected}
        commands = sorted({case.command for case in self.selected})
        results = [each for command in commands for each in self._report_of(command).results.items()]
        made_up_for = NOTHING_PASSED if any(result.passed for _, result in results) else ()
        return list(dict.fromkeys(
            f"{name}: {result.failure}" for name, result in results
            if name not in names and result.failure and not any(why in result.failure for why in made_up_for)
        ))

    def first_to_report(self, subject: str, test: str) -> str:
        """The test that first called this with the subject, in any worker."""
        claim = self._folder / f"{subject}.reporter"
        with locked(self._folder / "lock"):
            if not claim.exists():
                claim.write_text(test, "utf-8")
            return claim.read_text("utf-8")

    def notes(self) -> list[str]:
        reports = filter(None, map(read_report, sorted(self._folder.glob("*.xml"))))
        return list(dict.fromkeys(note for report in reports for note in report.notes))

    def _report_of(self, command: str) -> Report:
        if command not in self._reports:
            with locked(self._folder / "lock"):
                self._reports[command] = self._read_or_play(command)
        return self._reports[command]

    def _read_or_play(self, command: str) -> Report:
        path, error = self._folder / f"{command}.xml", self._folder / "error"
        if not path.exists() and not error.exists():
            try:
                self._play(command, path)
            except CannotTest as problem:
                error.write_text(str(problem), "utf-8")
        report = read_report(path)
        if report is None:
            raise CannotTest(error.read_text("utf-8"))
        return report

    def _play(self, command: str, report: Path) -> None:
        batch = [case for case in self.selected if case.command == command]
        selectors = list(dict.fromkeys(case.selector for case in batch))
        known, part = self._runner.settings.known_failures, report.with_suffix(".known")
        if known is None:
            return self._runner.play(command, [], selectors, report)
        write_part(known, part, self.collected, batch)
        try:
            self._runner.play(command, ["--known-failures", str(part)], selectors, report)
        except CannotTest as problem:
            raise CannotTest(str(problem).replace(str(part), str(known))) from None
