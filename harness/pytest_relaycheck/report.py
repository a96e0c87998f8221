"""Reads the runner's JUnit report."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

KNOWN_FAILURE = "a known failure"
# How the runner says that a run has no fault but that of passing no case.
NOTHING_PASSED = ("no case passed", "no case reached its point")


@dataclass(frozen=True)
class Result:
    """A case passed if it has none of these."""

    failure: str | None
    warning: str | None
    skip_reason: str | None

    @property
    def is_known_failure(self) -> bool:
        return self.skip_reason == KNOWN_FAILURE

    @property
    def passed(self) -> bool:
        return self.failure is None and self.skip_reason is None


@dataclass(frozen=True)
class Report:
    results: dict[str, Result]  # by the name of the case
    notes: list[str]


def findings_in(case: ElementTree.Element, tag: str) -> str | None:
    block = case.find(tag)
    return None if block is None else (block.text or block.get("message") or "").strip()


def result_of(case: ElementTree.Element) -> Result:
    skipped = case.find("skipped")
    reason = None if skipped is None else skipped.get("message", "")
    failure = findings_in(case, "error" if case.find("failure") is None else "failure")
    return Result(failure, findings_in(case, "system-out"), reason)


def read_report(path: Path) -> Report | None:
    """None if the file is missing or unfinished."""
    try:
        root = ElementTree.parse(path).getroot()
    except (FileNotFoundError, ElementTree.ParseError):
        return None
    return Report(
        {case.attrib["name"]: result_of(case) for case in root.iter("testcase")},
        [note.attrib["value"] for note in root.iterfind(".//property[@name='note']")],
    )
