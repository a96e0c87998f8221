"""Reads the runner's JUnit report."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree


@dataclass(frozen=True)
class Result:
    """A case passed if it has none of these."""

    failure: str | None
    warning: str | None
    skip_reason: str | None


@dataclass(frozen=True)
class Report:
    results: dict[str, Result]  # by the name of the case
    notes: list[str]


def findings_in(case: ElementTree.Element, tag: str) -> str | None:
    block = case.findtext(tag)
    return None if block is None else block.strip()


def result_of(case: ElementTree.Element) -> Result:
    skipped = case.find("skipped")
    reason = None if skipped is None else skipped.get("message", "")
    return Result(findings_in(case, "failure"), findings_in(case, "system-out"), reason)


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
