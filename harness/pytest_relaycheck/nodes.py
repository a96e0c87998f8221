"""The collectors, and the item that gives a case's result to pytest."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import pytest

from . import BrokenShould
from .batches import Batches
from .markers import Markers
from .runner import CannotTest, Case, Runner

RUNNER = pytest.StashKey[Runner]()
BATCHES = pytest.StashKey[Batches]()
MARKERS = pytest.StashKey[Markers]()


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, **node: Any) -> None:
        super().__init__(**node)
        self.case = case
        for marker in self.config.stash[MARKERS].of(case):
            self.add_marker(marker)

    def setup(self) -> None:
        try:
            result = self.config.stash[BATCHES].result_of(self.case)
        except CannotTest as error:
            problem = str(error)
        else:
            self.result = result or pytest.fail(f"relaycheck did not report {self.case.name}", pytrace=False)
            return
        self._give_up(problem)

    def runtest(self) -> None:
        if self.result.failure is not None:
            pytest.fail(self.result.failure, pytrace=False)
        if self.result.is_known_failure:
            pytest.xfail(self.result.skip_reason or "")
        if self.result.skip_reason is not None:
            pytest.skip(self.result.skip_reason)
        if self.result.warning is not None:
            warnings.warn_explicit(self.result.warning, BrokenShould, self.nodeid, 0)

    def teardown(self) -> None:
        """One item has, as an error, the failures that belong to none: a stale list's, for example."""
        batches = self.config.stash[BATCHES]
        if not hasattr(self, "result") or self.get_closest_marker("xfail"):
            return
        if batches.first_to_report("other-failures", self.nodeid) == self.nodeid:
            # The items of a batch that cannot be played say so themselves.
            with suppress(CannotTest):
                if failures := batches.other_failures():
                    pytest.fail("\n".join(["relaycheck fails the run as a whole:", *failures]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.case.selector

    def _give_up(self, problem: str) -> NoReturn:
        """One item has the error, and the rest point to it. One that may fail would hide it."""
        if not self.get_closest_marker("xfail"):
            reporter = self.config.stash[BATCHES].first_to_report("error", self.nodeid)
            if reporter != self.nodeid:
                pytest.skip(f"relaycheck could not test: see the error of {reporter}")
        pytest.fail(problem, pytrace=False)


class CaseCollector(pytest.Collector):
    def cases(self, runner: Runner) -> dict[str, Case]:
        """By the names of their items."""
        raise NotImplementedError

    def collect(self) -> Iterator[CaseItem]:
        try:
            cases = self.cases(self.config.stash[RUNNER])
        except CannotTest as error:
            raise self.CollectError(str(error)) from None
        self.config.stash[BATCHES].collected.extend(cases.values())
        for name, case in cases.items():
            yield CaseItem.from_parent(self, name=name, case=case)


class BuiltInScenarios(CaseCollector):
    def __init__(self, *, topics: list[str], **node: Any) -> None:
        """A topic is a name, or a leading part of one up to a slash; an empty one picks all."""
        super().__init__(**node)
        self.topics = topics

    def cases(self, runner: Runner) -> dict[str, Case]:
        all_cases = runner.built_in_cases()
        picked = {}
        for topic in self.topics:
            under = [case for case in all_cases if not topic or f"{case.name}/".startswith(f"{topic}/")]
            if not under:
                raise CannotTest(f"there is no scenario {topic}; `relaycheck list` shows them all")
            picked.update({case.name: case for case in under})
        return picked


class Script(CaseCollector, pytest.File):
    def cases(self, runner: Runner) -> dict[str, Case]:
        return {part or self.path.stem: case for part, case in runner.script_cases(self.path).items()}


class Capture(CaseCollector, pytest.File):
    def cases(self, runner: Runner) -> dict[str, Case]:
        return {"replay": runner.capture_case(self.path)}
